# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := host.py ssh.py ssh-rare.py
TEST_FILES := frames.py mock.py rig.py $(wildcard ../harness/*.py)

include ../harness/common.mk
