# SPDX-License-Identifier: GPL-2.0
$(O)/pmu: $(patsubst %,$(O)/obj/peemu/sensors/%.o,pmu-parse pmu-list) $(O)/libcommon.a
