/* SPDX-License-Identifier: MIT */
/* What identifies a PMU, and the cores that the event table knows. */
#ifndef PEEMU_EVENT_CORES_H
#define PEEMU_EVENT_CORES_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#else
#include <stddef.h>
#endif

/*
 * Events are looked up at set-up only, so this code is built for size. It is
 * never instrumented, because the function hooks of firmware may use it.
 */
#define PEEMU_COLD __attribute__((__cold__, __no_instrument_function__))

#ifdef __cplusplus
extern "C" {
#endif

enum peemu_pmu_version {
	PEEMU_PMU_NONE,
	PEEMU_PMU_ARM11,
	PEEMU_PMU_V1,
	PEEMU_PMU_V2,
	PEEMU_PMU_V3,
	PEEMU_PMU_V3P1,
};

struct peemu_pmu_id {
	unsigned int midr; /* the core's main ID register */
	unsigned int version; /* enum peemu_pmu_version */
	unsigned int counters; /* how many it has, besides the cycle counter */
	unsigned int has_ceid; /* whether the next two are known */
	unsigned long long ceid; /* PMCEID's bits for events 0x00 to 0x3f */
	unsigned long long ceid_ext; /* those for events 0x4000 to 0x403f */
};

/* Who gives a code its meaning: the architecture, or a core by MIDR's part number. */
enum peemu_event_owner {
	PEEMU_ARCH = 1, /* PMCEID says whether a core has it */
	PEEMU_RECOMMENDED, /* only the core's manual does */

	PEEMU_ARM1176 = 0xb76,
	PEEMU_A5 = 0xc05,
	PEEMU_A7 = 0xc07,
	PEEMU_A8 = 0xc08,
	PEEMU_A9 = 0xc09,
	PEEMU_A12 = 0xc0d,
	PEEMU_A15 = 0xc0f,
	PEEMU_A17 = 0xc0e,
	PEEMU_A32 = 0xd01,
	PEEMU_A34 = 0xd02,
	PEEMU_A35 = 0xd04,
	PEEMU_A53 = 0xd03,
	PEEMU_A55 = 0xd05,
	PEEMU_A57 = 0xd07,
	PEEMU_A65 = 0xd06,
	PEEMU_A72 = 0xd08,
	PEEMU_A73 = 0xd09,
	PEEMU_A75 = 0xd0a,
	PEEMU_A76 = 0xd0b,
	PEEMU_A77 = 0xd0d,
	PEEMU_A78 = 0xd41,
	PEEMU_A510 = 0xd46,
	PEEMU_A710 = 0xd47,
	PEEMU_X1 = 0xd44,
	PEEMU_X2 = 0xd48,
	PEEMU_N1 = 0xd0c,
	PEEMU_N2 = 0xd49,
	PEEMU_V1 = 0xd40,
	PEEMU_V2 = 0xd4f,
};

/*
 * A core has all the events that it owns. Of those that the architecture or
 * @like owns, it has the ones in @codes.
 */
struct peemu_core {
	unsigned short part;
	unsigned char version;
	unsigned char counters;
	char name[14];
	unsigned short like; /* the part number of a related core, or 0 */
	const char *codes; /* ranges in lower-case hex, as in "00-1a 1d" */
};

/* The last entry's part is 0. */
extern const struct peemu_core peemu_cores[];

/* MIDR's implementer field on Arm's own cores. */
#define PEEMU_IMPLEMENTER_ARM 0x41U

/* The core that @midr identifies, or NULL. */
PEEMU_COLD const struct peemu_core *peemu_core_find(unsigned int midr);
/* Whether @core has the event that @owner gives @code. */
PEEMU_COLD int peemu_core_has(const struct peemu_core *core, unsigned int owner,
			      unsigned int code);
/* "Cortex-A8", or NULL for an unknown core. */
PEEMU_COLD const char *peemu_cpu_model_name(const struct peemu_pmu_id *id);
/* Fills @id from @core's manual, for callers that cannot read its registers. */
PEEMU_COLD void peemu_core_id(const struct peemu_core *core,
			      struct peemu_pmu_id *id);

#ifdef __cplusplus
}
#endif

#endif /* PEEMU_EVENT_CORES_H */
