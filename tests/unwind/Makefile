# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := $(wildcard *_test.py)
TEST_GEN_FILES := compare-rules
TEST_FILES := sites.py subject.c $(wildcard ../harness/*.py)

include ../harness/common.mk

$(OUTPUT)/compare-rules: LDLIBS += -Wl,--gc-sections -ldw -lelf
$(OUTPUT)/compare-rules: \
		$(patsubst $(TOP)/tools/%.c,$(TOOLS)/obj/%.o,$(wildcard $(TOP)/tools/report/unwind/*.c)) \
		$(patsubst %,$(TOOLS)/obj/report/util/%.o,alloc capstone map progress) \
		$(TOOLS)/libcommon.a
