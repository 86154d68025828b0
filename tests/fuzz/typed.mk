# SPDX-License-Identifier: GPL-2.0
$(O)/typed: $(patsubst %,$(O)/obj/peemu/%.o,loop/options cmd/list) \
	$(call objects,peemu/source peemu/source/perf peemu/sensors) \
	$(O)/libpeemu.a $(O)/libcommon.a
$(O)/typed: LDLIBS += -lm
