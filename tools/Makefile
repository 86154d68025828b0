# SPDX-License-Identifier: GPL-2.0
# Builds the programs into O. Each folder's build.mk adds its own targets.

O ?= ../build/host
override O := $(abspath $(O))
ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif

CFLAGS ?= -O2 -g
override CFLAGS += -std=gnu11 -Wall -Wextra -ffunction-sections -fdata-sections
override CPPFLAGS += -I../include -I. -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64
override LDFLAGS += -Wl,--gc-sections
# GCC 7 has no "#pragma GCC unroll", so -fpeel-loops unrolls the short loops. It also
# warns wrongly of fields that a designated initializer leaves out.
ifneq ($(filter 7 7.%,$(shell $(CC) -dumpversion)),)
override CFLAGS += -fpeel-loops -Wno-unknown-pragmas -Wno-missing-field-initializers
endif

# $(call objects,FOLDERS): an object for each C file in them
objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))

# "board" needs libc alone; "all" adds what needs the host's libraries.
.PHONY: all board
all: board
board:

# The dependency file names its target through $(O). ccache would turn an absolute
# path there into a relative one, which make would not match.
$(O)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(if $(TIDY),$(TIDY) --quiet $< -- $(CPPFLAGS) \
		$(filter-out -fno-%,$(CFLAGS)) -w -fno-caret-diagnostics)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -MT '$$(O)/obj/$*.o' -c -o $@ $<

$(O)/libcommon.a: $(call objects,common/*)
	@mkdir -p $(@D)
	$(RM) $@
	$(AR) rcs $@ $^

include $(wildcard */build.mk)
-include $(wildcard $(O)/obj/*/*.d $(O)/obj/*/*/*.d $(O)/obj/*/*/*/*.d)
