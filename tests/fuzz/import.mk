# SPDX-License-Identifier: GPL-2.0
IMPORTERS := $(addprefix $(O)/,coresight ds5 elemlog pctrace snapshot symbols)

$(IMPORTERS): $(FUZZ)/lib/import.o $(FUZZ)/lib/guards.o $(REPORT)
$(IMPORTERS): LDLIBS += $(REPORT_LIBS) \
	-Wl,--wrap=import_keep,--wrap=import_text,--wrap=import_keep_file
