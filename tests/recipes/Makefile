# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := recipes.sh
TEST_FILES := board.sh codec.c player.c

include ../harness/common.mk
