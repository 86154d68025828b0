# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := splits.py
TEST_FILES := subject.c $(wildcard ../harness/*.py)

include ../harness/common.mk
