# SPDX-License-Identifier: GPL-2.0
TEST_PROGS := graphs.py traces.py profiles.py workbook.py page-data.py page.py selection.py \
	      access.py
TEST_GEN_FILES := long-recording long-sheet
TEST_FILES := browser.py marionette.py pages.py fixtures.py readers.py perfetto.proto \
	      ../lines/binaries.py ../lines/subject.c \
	      $(wildcard ../harness/*.py)

include ../harness/common.mk

$(OUTPUT)/long-recording: ../report/long-recording.c $(TOOLS)/libcommon.a
	$(LINK.c) $^ -o $@

$(OUTPUT)/long-sheet: $(addprefix $(TOOLS)/obj/report/,format/workbook.o format/xlsxwriter.o \
		      format/text.o util/alloc.o util/progress.o) \
		      $(TOOLS)/libcommon.a
