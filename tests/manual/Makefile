# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := manual.sh examples_test.py
TEST_FILES := board.sh examples.py made-trace.sh $(TOP)/tests/harness/tap.py

include ../harness/common.mk
