# SPDX-License-Identifier: GPL-2.0

TEST_PROGS := firmware_test.py

include ../common.mk
