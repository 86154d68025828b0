# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := lines.py pprof.py
TEST_FILES := binaries.py subject.c ../export/browser.py ../export/marionette.py ../export/fixtures.py \
	      $(wildcard ../harness/*.py)

include ../harness/common.mk
