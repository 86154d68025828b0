# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := chaos.sh
TEST_GEN_PROGS := loads_test
TEST_GEN_FILES := counted
TEST_FILES := ddr-model.sh ../module/module.sh

include ../harness/common.mk

$(OUTPUT)/counted: $(TOOLS)/libpeemu.a
