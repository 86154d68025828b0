# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := firmware_test.py
TEST_GEN_PROGS := wraps_test log_test c6000_test
TEST_FILES := $(wildcard ../harness/*.py)

include ../harness/common.mk

# Each includes the file that it tests, to put a model under it.
$(TEST_GEN_PROGS): CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all
# GCC 12 supposes that an event may have the cycle counter's number.
$(OUTPUT)/wraps_test: CFLAGS += -Wno-array-bounds
$(OUTPUT)/c6000_test: CPPFLAGS += -Ic6000
EVENTS := $(wildcard $(TOP)/tools/common/events/*.c)
$(TEST_GEN_PROGS): $(OUTPUT)/%: %.c $(wildcard $(TOP)/tools/firmware/*) $(EVENTS) $(LOCAL_HDRS)
	$(LINK.c) $< $(EVENTS) -o $@
