# SPDX-License-Identifier: GPL-2.0
$(O)/remote: $(call objects,report/remote report/symbols report/util) $(O)/libcommon.a
$(O)/remote: LDLIBS += $(REPORT_LIBS) -Wl,--wrap=link_wait
