# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := report_test.py page.py board.sh recorded.sh
TEST_GEN_PROGS := top_test
TEST_FILES := make-recordings.sh frames.c made_board.py ../export/browser.py ../export/marionette.py ../peemu/helpers.sh $(wildcard ../harness/*.py)

include ../harness/common.mk
