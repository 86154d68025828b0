# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := install.sh demo.sh static.sh built-in.sh clone.sh deb.sh real-board.sh
TEST_FILES := conversions.c debian.sh guest-clone.sh guest-packages.sh

include ../harness/common.mk
