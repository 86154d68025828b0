# SPDX-License-Identifier: GPL-2.0

board: $(O)/peemu

# With -Os, the memory benchmark would read the stack for each word that it writes.
$(O)/obj/peemu/bench/stream.o: override CFLAGS += -O2

$(O)/peemu: $(call objects,peemu peemu/* peemu/*/*) $(O)/libcommon.a
	$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^ $(LDLIBS)

# COLD_CFLAGS are for the code that neither runs for each sample or cell, nor is measured.
# On ARMv6, "make static" builds it as Thumb code, which is smaller and slower.
cold := $(call objects,peemu peemu/agent peemu/cmd peemu/doctor peemu/sensors \
	$(addprefix common/,events findings output remote table util))
cold += $(addprefix $(O)/obj/peemu/,loop/options.o loop/child.o loop/findings.o \
	source/ceiling.o source/cores.o source/ddr-events.o source/groups.o \
	source/perf/plan.o bench/bench.o bench/ceiling.o \
	record/tracer-child.o record/tracer-session.o record/tracer-summary.o)
# Thumb lacks the instructions of workload.c and the atomics of signals.c. The rest
# write the cells of "peemu stat".
not_cold := doctor/workload util/signals util/number table/csv table/json table/table table/text
$(filter-out $(addprefix %/,$(not_cold:=.o)),$(cold)): override CFLAGS += $(COLD_CFLAGS)
