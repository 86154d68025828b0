# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := tracing.sh mishaps.sh unusual.sh boards.sh bench.sh bench-board.sh bench-ddr.sh
TEST_GEN_PROGS := regions_test counters_test module_test bound_test
TEST_FILES := views.sh columns.sh

ifeq ($(TARGET),host)
TEST_GEN_FILES := subject subject-linked subject-static subject-bare \
		  subject-clang plugin-a.so plugin-b.so throws throws-clang \
		  bzip2 echo-service subject-mishaps model own-hooks slow-mmap.so \
		  children children-static loads
endif

include ../harness/common.mk
include subjects.mk

$(addprefix $(OUTPUT)/,regions_test counters_test module_test bound_test): $(TOOLS)/libpeemu.a
