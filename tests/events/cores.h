/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TESTS_EVENTS_CORES_H
#define TESTS_EVENTS_CORES_H

#include <peemu/events.h>

enum part {
	ARM1176 = 0xb76,
	A5 = 0xc05,
	A8 = 0xc08,
	A9 = 0xc09,
	A15 = 0xc0f,
	A35 = 0xd04,
	A53 = 0xd03,
	A55 = 0xd05,
	A72 = 0xd08,
	A73 = 0xd09,
	A75 = 0xd0a,
};

/* Valid until the next call. */
static inline struct peemu_pmu_id *core(enum part part)
{
	static struct peemu_pmu_id id;

	peemu_core_id(peemu_core_find(0x412f0003 | part << 4), &id);
	return &id;
}

/* A core that no table knows, whose PMCEID reports @ceid. */
static inline struct peemu_pmu_id *stranger(unsigned long long ceid)
{
	static struct peemu_pmu_id id;

	id = (struct peemu_pmu_id){ 0x410fdff0, PEEMU_PMU_V3P1, 6, 1, ceid, 0 };
	return &id;
}

#endif /* TESTS_EVENTS_CORES_H */
