# SPDX-License-Identifier: GPL-2.0
# Ends each collection's Makefile. tests/run sets, so that they can be used
# above the include too:
#
#   TOP     the source tree          KSRC    Linux's source, for kselftest
#   TARGET  host, arm64, armhf...    TOOLS   the tools, built for TARGET
#   OUTPUT  where the collection is built and installed

ifndef TARGET
$(error Collections are built by tests/run)
endif

# A program is built only for the kind of machine that "runs" gives it.
listed := $(shell sed -n '/^\#/d; s/^slow //; /^host *:/$(if $(filter host,$(TARGET)),!)d; s/^[^:]*://p' runs)
TEST_PROGS := $(filter $(listed),$(TEST_PROGS))
TEST_GEN_PROGS := $(filter $(listed),$(TEST_GEN_PROGS))
TEST_FILES += $(TOP)/tests/harness/lib.sh

CFLAGS := -O2 -g -std=gnu11 -Wall -Werror $(CFLAGS)
CPPFLAGS += -I$(TOP)/include -I$(TOP)/tools -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 \
	    -isystem $(KSRC)/tools/testing/selftests
LOCAL_HDRS += $(wildcard *.h $(addprefix $(TOP)/,include/*.h include/*/*.h \
	      module/*.h module/*/*.h tools/*/*.h tools/*/*/*.h tools/*/*/*/*.h))
CXX := $(CROSS_COMPILE)g++

include $(KSRC)/tools/testing/selftests/lib.mk
