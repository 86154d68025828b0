# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := report_test.py recorded.sh board.sh
TEST_GEN_PROGS := top_test
TEST_FILES := make-recordings.sh ../peemu/helpers.sh $(wildcard ../harness/*.py)

include ../harness/common.mk
