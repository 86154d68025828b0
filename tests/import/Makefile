# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := elemlog.py traces.py symbol_files.py snapshots.py limits.py decoder.py names.py text.py \
	      detail.py
TEST_FILES := imported.py made.py made_log.py $(wildcard ../harness/*.py) \
	      ../export/readers.py ../export/perfetto.proto

include ../harness/common.mk
