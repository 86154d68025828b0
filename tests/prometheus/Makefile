# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := prometheus.sh dashboard.py
TEST_FILES := snapshots.sh scrapes.sh ../harness/tap.py \
	      $(wildcard $(TOP)/tools/examples/prometheus/*)

include ../harness/common.mk
