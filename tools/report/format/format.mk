# SPDX-License-Identifier: GPL-2.0
# The formats' part of peemu-report. The page's files are built into it.

DYGRAPHS ?= /usr/share/javascript/dygraphs

$(O)/peemu-report: $(O)/obj/report/format/assets.o

$(O)/obj/report/format/assets.o: report/format/assets.S \
		$(wildcard report/format/page/*) \
		$(DYGRAPHS)/dygraph.min.js $(DYGRAPHS)/dygraph.min.css
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -Wa,-Ireport/format/page,-I$(DYGRAPHS) -c -o $@ $<

$(DYGRAPHS)/dygraph.min.js $(DYGRAPHS)/dygraph.min.css:
	$(error $@ is missing: install libjs-dygraphs, or set DYGRAPHS to its folder)
