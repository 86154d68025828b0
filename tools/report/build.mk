# SPDX-License-Identifier: GPL-2.0

all: $(O)/peemu-report

REPORT_LIBS := -ldw -lelf -liberty -lm
-include $(wildcard report/*/*.mk)

$(O)/peemu-report: $(call objects,report report/*) $(O)/libcommon.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(O)/libcommon.a \
		$(REPORT_LIBS) $(LDLIBS)
