# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := beside-perf.py beside-perf-all.py
TEST_FILES := compare.py $(wildcard ../harness/*.py)

include ../harness/common.mk
