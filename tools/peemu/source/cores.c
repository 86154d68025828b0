// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <string.h>
#include <peemu/events.h>

#include "common/util/message.h"
#include "common/util/options.h"
#include "peemu/source/cores.h"

#define CPU_FOLDER "/sys/devices/system/cpu/"

static bool read_cpus(const char *path, struct cpu_list *cpus)
{
	char text[4096];

	if (peemu_read_text(path, text, sizeof(text)) &&
	    !peemu_parse_cpus(text, cpus))
		return true;
	msg_error("cannot read %s; run 'mount -t sysfs none /sys'", path);
	return false;
}

bool cores_read_lists(struct cpu_list *present, struct cpu_list *online)
{
	return read_cpus(CPU_FOLDER "present", present) &&
	       read_cpus(CPU_FOLDER "online", online);
}

bool cores_is_online(unsigned int cpu)
{
	struct cpu_list online;

	return read_cpus(CPU_FOLDER "online", &online) &&
	       cpu_list_has(&online, cpu);
}

int cores_open(struct cores *cores)
{
	cores->device = (struct device){ .fd = -1 };
	if (!cores_read_lists(&cores->present, &cores->online))
		return -1;
	return device_usable() ? device_open(&cores->device) : 0;
}

static struct peemu_pmu_id id_of(const struct peemu_cpu_info *info)
{
	return (struct peemu_pmu_id){
		.midr = info->midr,
		.version = info->version,
		.counters = info->counters,
		.has_ceid = !!(info->flags & PEEMU_CPU_HAS_CEID),
		.ceid = info->ceid,
		.ceid_ext = info->ceid_ext,
	};
}

void cores_describe(const struct cores *cores, unsigned int cpu,
		    struct core *core)
{
	const struct device *device = &cores->device;
	const struct peemu_cpu_info *info;

	*core = (struct core){ .cpu = cpu };
	peemu_pmu_of_cpu(cpu, &core->pmu);
	if (cpu >= device->info.nr_cpus || !device->cpus[cpu].midr)
		return;

	info = &device->cpus[cpu];
	core->module = info;
	core->pmu.id = id_of(info);
}

/* A core that has events for a further cache may have that cache. */
static uint32_t last_cache_of(const struct peemu_pmu_id *id)
{
	if (!peemu_cpu_model_name(id))
		return 0;
	if (peemu_event_code(id, "l3d_cache_refill") >= 0)
		return DDR_BEHIND_L3;
	return peemu_event_code(id, "ll_cache_miss_rd") < 0 ? DDR_BEHIND_L2 : 0;
}

const char *cores_memory_events(const struct cores *cores)
{
	uint32_t flags = DDR_BEHIND_L2 | DDR_BEHIND_L3;
	bool l2_wb = true;
	struct core core;

	for (unsigned int cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpu_list_has(&cores->online, cpu))
			continue;
		cores_describe(cores, cpu, &core);
		flags &= last_cache_of(&core.pmu.id);
		l2_wb &= peemu_event_code(&core.pmu.id, "l2d_cache_wb") >= 0;
	}
	if (flags == DDR_BEHIND_L3)
		return "l3d_cache_refill";
	return flags == DDR_BEHIND_L2 && l2_wb ?
		       "l2d_cache_refill,l2d_cache_wb" :
		       NULL;
}

uint32_t cores_last_cache(const struct device *device)
{
	uint32_t flags = DDR_BEHIND_L2 | DDR_BEHIND_L3;
	bool any = false;

	for (unsigned int cpu = 0; cpu < device->info.nr_cpus; cpu++) {
		const struct peemu_pmu_id id = id_of(&device->cpus[cpu]);

		if (!cpu_is_running(&device->cpus[cpu]))
			continue;
		flags &= last_cache_of(&id);
		any = true;
	}
	return any ? flags : 0;
}

int cores_want(struct cpu_list *wanted, const char *arg)
{
	struct cpu_list before = *wanted, all;

	peemu_parse_cpus("all", &all);
	if (option_refuse("-C", arg, peemu_parse_cpus(arg, wanted)))
		return EXIT_USAGE;
	if (memcmp(&before, &all, sizeof(all)))
		for (size_t i = 0; i < ARRAY_SIZE(all.bits); i++)
			wanted->bits[i] |= before.bits[i];
	return 0;
}

bool cores_have(const struct cores *cores, const struct cpu_list *wanted)
{
	unsigned int cpu;

	for (cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpu_list_has(wanted, cpu) &&
		    cpu_list_has(&cores->present, cpu))
			return true;
	msg_usage("-C names no CPU of this board; " CPU_FOLDER
		  "present lists them");
	return false;
}

int pin_to_cpu(pid_t pid, unsigned int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(pid, sizeof(set), &set);
}
