/* SPDX-License-Identifier: GPL-2.0 */
/* Each CPU's PMU, as the module knows it, or failing that as sysfs does. */
#ifndef PEEMU_CORES_H
#define PEEMU_CORES_H

#include <stdbool.h>
#include <peemu/parse.h>

#include "lib/shared.h"
#include "peemu/source/device.h"

struct core {
	unsigned int cpu;
	struct peemu_perf_pmu
		pmu; /* its name is empty where perf has no driver */
	/* The module's view, in which the ID registers were read; or NULL. */
	const struct peemu_cpu_info *module;
};

/* Only the module can count an unknown core's counters. */
static inline bool counters_assumed(const struct core *core)
{
	return !core->module && !peemu_cpu_model_name(&core->pmu.id);
}

struct cores {
	struct cpu_list present, online;
	struct device device; /* its fd is -1 if we cannot use the module */
};

/* If sysfs cannot be read, these two print a message and return false. */
bool cores_read_lists(struct cpu_list *present, struct cpu_list *online);
bool cores_is_online(unsigned int cpu);

/* Returns 0, or prints a message and returns -1. Close @device afterwards. */
int cores_open(struct cores *cores);
void cores_describe(const struct cores *cores, unsigned int cpu,
		    struct core *core);
/* DDR_BEHIND_L2 or DDR_BEHIND_L3, if that holds for all sampled CPUs; else 0. */
uint32_t cores_last_cache(const struct device *device);
/* The events that give cpu_mem_mb_s on all online CPUs, or NULL. */
const char *cores_memory_events(const struct cores *cores);
/* Parses -C. The first one replaces "all", and later ones add to the list. */
int cores_want(struct cpu_list *wanted, const char *arg);
/* Whether @wanted names a CPU of the board. If not, it prints a message. */
bool cores_have(const struct cores *cores, const struct cpu_list *wanted);
/* Returns 0, or -1 with errno set. A @pid of 0 is the caller. */
int pin_to_cpu(pid_t pid, unsigned int cpu);

#endif /* PEEMU_CORES_H */
