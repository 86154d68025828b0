# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := install.sh demo.sh static.sh built-in.sh deb.sh real-board.sh
TEST_FILES := debian-guest.sh

include ../common.mk
