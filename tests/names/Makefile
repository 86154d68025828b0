# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := boards.py host.py
TEST_FILES := $(wildcard ../harness/*.py)

include ../harness/common.mk
