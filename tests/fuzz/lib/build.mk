# SPDX-License-Identifier: GPL-2.0
# Builds each harness NAME.c into $(O)/NAME, by the tools' own rules and in
# their folder. $(O)/obj/PATH.o is made of PATH.c there, or at the tree's top.

CC := clang
CFLAGS := $(OPTIMIZE) -gline-tables-only -Wno-c2x-extensions \
	  -Werror=incompatible-pointer-types \
	  -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
vpath %.c ..
include Makefile

FUZZ := $(O)/obj/tests/fuzz
HARNESSES := $(patsubst ../tests/fuzz/%.c,$(O)/%,$(wildcard ../tests/fuzz/*.c))
# All of peemu-report but main(), for a harness to link with REPORT_LIBS.
REPORT := $(filter-out %/main.o,$(call objects,report report/* report/*/*)) \
	  $(O)/obj/report/format/assets.o $(O)/libcommon.a

$(HARNESSES): $(O)/%: $(FUZZ)/%.o $(FUZZ)/lib/budget.o
	$(CC) $(CFLAGS) -o $@ $^ $(LDLIBS)

# glibc's obstack.h aligns an address as an offset from NULL.
$(O)/obj/report/util/alloc.o: override CFLAGS += -fno-sanitize=pointer-overflow

# These add each harness's objects, flags and libraries.
include $(wildcard ../tests/fuzz/*.mk)
-include $(wildcard $(FUZZ)/*/*.d)
