// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <peemu/events.h>
#include <peemu/parse.h>

#include "lib/counters/group.h"

#define DEVICES PEEMU_PMU_DEVICES

#define MIDR_PART 0xfff0
#define MIDR_KIND (0xff000000 | MIDR_PART)

/* Codes 0, 3, 4, 8 and 0x10 to 0x12, which every core since ARMv7 counts. */
#define COMMON_EVENTS 0x70119ULL

/* config1 of the PMUv3 driver: let the thread read the counter itself. */
#define PMUV3_USER_ACCESS 0x2

static unsigned int midr_from_cpuinfo(unsigned int cpu)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	unsigned int at = 0, midr = 0, value;
	char line[256];

	if (!file)
		return 0;
	while (fgets(line, sizeof(line), file)) {
		const char *colon = strchr(line, ':');

		value = colon ? strtoul(colon + 1, NULL, 0) : 0;
		if (peemu_starts_with(line, "processor"))
			at = value;
		else if (at != cpu)
			continue;
		else if (peemu_starts_with(line, "CPU implementer"))
			midr |= value << 24 | 0xf << 16;
		else if (peemu_starts_with(line, "CPU variant"))
			midr |= value << 20;
		else if (peemu_starts_with(line, "CPU part"))
			midr |= value << 4;
		else if (peemu_starts_with(line, "CPU revision"))
			midr |= value;
	}
	fclose(file);
	return midr;
}

static void identify_core(unsigned int cpu, struct peemu_pmu_id *id)
{
	const struct peemu_core *core;
	char path[96], text[32];
	unsigned int midr;

	snprintf(path, sizeof(path),
		 "/sys/devices/system/cpu/cpu%u/regs/identification/midr_el1",
		 cpu);
	if (peemu_read_text(path, text, sizeof(text)))
		midr = strtoull(text, NULL, 16);
	else
		midr = IS_ARM ? midr_from_cpuinfo(cpu) : 0;

	memset(id, 0, sizeof(*id));
	core = peemu_core_find(midr);
	if (core)
		peemu_core_id(core, id);
	id->midr = midr;
}

/* The PMUv3 driver lists just the events that PMCEID reports. */
static void read_ceid(struct peemu_perf_pmu *pmu)
{
	char path[sizeof(DEVICES) + 64 + NAME_MAX], text[32];
	const struct dirent *entry;
	unsigned long code;
	size_t len;
	DIR *dir;

	len = snprintf(path, sizeof(path), DEVICES "/%s/events/", pmu->name);
	dir = opendir(path);
	if (!dir)
		return;
	while ((entry = readdir(dir))) {
		snprintf(path + len, sizeof(path) - len, "%s", entry->d_name);
		peemu_read_text(path, text, sizeof(text));
		if (!peemu_starts_with(text, "event="))
			continue;
		code = strtoul(text + strlen("event="), NULL, 0);
		if (code < 0x40)
			pmu->id.ceid |= 1ULL << code;
		else if (code - 0x4000 < 0x40)
			pmu->id.ceid_ext |= 1ULL << (code - 0x4000);
		pmu->id.has_ceid = 1;
	}
	closedir(dir);

	/* sw_incr is mandatory, but newer kernels hide it. */
	pmu->id.ceid |= pmu->id.has_ceid;
}

/* The driver may be an older one than the core: a Pi 3 can pose as an A7. */
static void identify_driver(struct peemu_perf_pmu *pmu)
{
	bool v6 = peemu_starts_with(pmu->name, "armv6");
	bool v3 = !v6 && !peemu_starts_with(pmu->name, "armv7");

	pmu->cycles = v3 ? 0x11 : 0xff;
	pmu->max_code = v3 ? 0xffff : 0xff;
	if (v3)
		read_ceid(pmu);
	if (pmu->id.version != PEEMU_PMU_NONE)
		return;
	pmu->id.version = v3 ? PEEMU_PMU_V3P1 :
			  v6 ? PEEMU_PMU_ARM11 :
			       PEEMU_PMU_V2;
	pmu->id.counters = v3 ? 6 : v6 ? 2 : 4;
}

static bool describe(const char *name, struct peemu_perf_pmu *pmu)
{
	char path[sizeof(DEVICES) + 64], text[16];
	size_t len = strlen(name);

	/* Apple's PMU has events of its own numbering. */
	if (len >= sizeof(pmu->name) || peemu_starts_with(name, "apple"))
		return false;
	memset(pmu, 0, sizeof(*pmu));
	memcpy(pmu->name, name, len);

	/* Only a CPU's PMU has "cpus"; the others have "cpumask". */
	snprintf(path, sizeof(path), DEVICES "/%s/cpus", pmu->name);
	if (!peemu_read_text(path, pmu->cpus, sizeof(pmu->cpus)))
		return false;
	snprintf(path, sizeof(path), DEVICES "/%s/type", pmu->name);
	if (!peemu_read_text(path, text, sizeof(text)))
		return false;
	pmu->type = strtoul(text, NULL, 10);
	return true;
}

static bool covers(const struct peemu_perf_pmu *pmu, unsigned int cpu)
{
	struct cpu_list cpus;

	return !peemu_parse_cpus(pmu->cpus, &cpus) && cpu_list_has(&cpus, cpu);
}

static void add_kind(struct peemu_perf_pmu *pmu, const struct peemu_core *core)
{
	unsigned int i;

	for (i = 0; core && i < PEEMU_MAX_PMUS; i++) {
		if (!pmu->kinds[i] || pmu->kinds[i] == core) {
			pmu->kinds[i] = core;
			return;
		}
	}
	pmu->unknown_kind = true;
}

/* One PMU may cover two kinds of core. Their own events then have no names. */
static void identify_cores(struct peemu_perf_pmu *pmu)
{
	struct peemu_pmu_id id;
	struct cpu_list cpus;
	bool mixed = false;
	unsigned int cpu;

	peemu_parse_cpus(pmu->cpus, &cpus);
	for (cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpu_list_has(&cpus, cpu))
			continue;
		identify_core(cpu, &id);
		/* An offline CPU has no MIDR to show. */
		if (!id.midr)
			continue;
		if (!pmu->id.midr)
			pmu->id = id;
		if ((id.midr ^ pmu->id.midr) & MIDR_KIND) {
			mixed = true;
			add_kind(pmu, peemu_core_find(pmu->id.midr));
			add_kind(pmu, peemu_core_find(id.midr));
		}
		if (id.counters && id.counters < pmu->id.counters)
			pmu->id.counters = id.counters;
	}
	if (mixed)
		pmu->id.midr |= MIDR_PART;
}

/* The driver asks only one CPU for its events, and a core counts others as 0. */
bool peemu_pmu_lacks(const struct peemu_perf_pmu *pmu, unsigned int code)
{
	struct peemu_pmu_id id;
	unsigned int i;

	if (pmu->unknown_kind && (code >= 64 || !(COMMON_EVENTS >> code & 1)))
		return true;
	for (i = 0; i < PEEMU_MAX_PMUS && pmu->kinds[i]; i++) {
		peemu_core_id(pmu->kinds[i], &id);
		if (peemu_event_missing(&id, code))
			return true;
	}
	return peemu_event_missing(&pmu->id, code);
}

unsigned int peemu_pmu_scan(struct peemu_perf_pmu *pmus)
{
	DIR *dir = IS_ARM ? opendir(DEVICES) : NULL;
	const struct dirent *entry;
	unsigned int nr = 0;

	if (!dir)
		return 0;
	while (nr < PEEMU_MAX_PMUS && (entry = readdir(dir))) {
		if (!describe(entry->d_name, &pmus[nr]))
			continue;
		identify_cores(&pmus[nr]);
		identify_driver(&pmus[nr++]);
	}
	closedir(dir);
	return nr;
}

bool peemu_pmu_of_cpu(unsigned int cpu, struct peemu_perf_pmu *pmu)
{
	DIR *dir = IS_ARM ? opendir(DEVICES) : NULL;
	const struct dirent *entry;
	struct peemu_pmu_id own;
	bool found = false;

	while (dir && !found && (entry = readdir(dir)))
		found = describe(entry->d_name, pmu) && covers(pmu, cpu);
	if (dir)
		closedir(dir);
	if (!found)
		memset(pmu, 0, sizeof(*pmu));
	identify_cores(pmu);
	identify_core(cpu, &own);
	/* An offline CPU shows no MIDR, so it is taken to be like the others. */
	if (own.midr)
		pmu->id = own;
	if (found)
		identify_driver(pmu);

	/* What sysfs lists may be another kind's events, so trust the manual. */
	if (pmu->kinds[0] && peemu_core_find(pmu->id.midr))
		pmu->id.has_ceid = 0;
	return found;
}

int peemu_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu,
		    int leader)
{
	int fd;

	attr->size = sizeof(*attr);
	fd = syscall(SYS_perf_event_open, attr, pid, cpu, leader,
		     PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int peemu_pmu_open(uint32_t type, uint32_t code, bool kernel, int leader)
{
	struct perf_event_attr attr = {
		.type = type,
		.config = code,
		.read_format = PEEMU_PERF_FORMAT,
		.disabled = leader < 0,
		.pinned = leader < 0,
		.exclude_kernel = !kernel,
		.exclude_hv = !kernel,
	};

#ifdef __aarch64__
	attr.config1 = PMUV3_USER_ACCESS;
#endif
	return peemu_perf_open(&attr, 0, -1, leader);
}
