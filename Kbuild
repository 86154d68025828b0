# SPDX-License-Identifier: GPL-2.0

CONFIG_PEEMUPERF ?= m
obj-$(CONFIG_PEEMUPERF) += peemuperf.o

# What runs for each sample is built for speed, and the rest for size.
hot := stream/sample.o task/account.o task/stack.o pmu/direct.o pmu/perf.o ddr/mmio.o

parts-y := main.o params.o text.o \
	   $(addprefix core/,config.o core.o counters.o events.o marks.o \
		monitor.o sampler.o snapshot.o) \
	   $(addprefix stream/,buffer.o cpu-source.o ddr-source.o memory.o \
		peaks.o ring.o rotation.o sample.o source.o stream.o timer.o \
		trigger.o) \
	   $(addprefix task/,account.o culprit.o probes.o stack.o targets.o \
		totals.o tracker.o) \
	   $(addprefix ui/,device.o history.o log.o metrics.o period.o proc.o \
		reader.o status.o) \
	   $(addprefix pmu/,direct.o node.o pmu.o) \
	   $(addprefix ddr/,ddr.o emif.o k3.o mmio.o trial.o)
parts-$(CONFIG_PERF_EVENTS) += pmu/bound.o pmu/perf.o ddr/uncore.o ddr/uncore-plan.o
# The tools build these too.
common := $(addprefix tools/common/,util/parse.o events/cores.o events/list.o \
		events/names.o)
peemuperf-y := $(addprefix module/,$(parts-y)) $(common)

# $(call set-flags,VARIABLE,OBJECTS,FLAGS). Before Linux 5.4, kbuild looks for an
# object's flags under its base name.
set-flags = $(foreach object,$(2) $(notdir $(2)),$(eval $(1)_$(object) := $(3)))

$(call set-flags,CFLAGS,$(filter-out $(addprefix module/,$(hot)),$(peemuperf-y)),-Os)
# The tracer's hooks would be a tax on every sample.
$(call set-flags,CFLAGS_REMOVE,$(peemuperf-y),$(CC_FLAGS_FTRACE))

# Before Linux 6.10, $(src) is relative when built in the kernel's tree.
here := $(firstword $(wildcard $(src)/module $(srctree)/$(src)/module))
ccflags-y := -I$(here) -I$(here)/../include -include $(here)/compat.h
