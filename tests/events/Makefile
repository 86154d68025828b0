# SPDX-License-Identifier: GPL-2.0

TEST_GEN_PROGS := table_test list_test
TEST_PROGS := reference_test.py list.sh board.sh topdown_test.py topdown.sh
TEST_FILES := $(wildcard ../harness/*.py)

ifeq ($(TARGET),host)
CFLAGS += -fsanitize=address,undefined -fno-sanitize-recover=all
endif

include ../harness/common.mk

EVENTS := $(wildcard $(TOP)/tools/common/events/*.c)
$(OUTPUT)/list_test: SOURCES := $(EVENTS)
$(OUTPUT)/table_test: SOURCES := $(filter-out %/names.c,$(EVENTS))
$(TEST_GEN_PROGS): $(OUTPUT)/%: %.c $(EVENTS) $(LOCAL_HDRS)
	$(LINK.c) $< $(SOURCES) -o $@
