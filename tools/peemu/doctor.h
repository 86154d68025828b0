/* SPDX-License-Identifier: GPL-2.0 */
/* peemu doctor: known work, what the counters made of it, and the verdicts. */
#ifndef PEEMU_DOCTOR_H
#define PEEMU_DOCTOR_H

#include "common/counts.h"
#include "common/util.h"
#include "peemu/cores.h"

#define DEVICE_TREE "/sys/firmware/devicetree/base"

#if defined(__arm__) || defined(__aarch64__)
#define IS_ARM 1
#else
#define IS_ARM 0
#endif

/* doctor.c: one line of the output each. */
__printf(1, 2) void say_ok(const char *format, ...);
/* What could not be tested, and why. */
__printf(1, 2) void say_skip(const char *format, ...);
__printf(1, 2) void say_note(const char *format, ...);
/* A cause and a remedy follow each failure. */
__printf(1, 2) void say_fail(const char *format, ...);
__printf(1, 2) void say_cause(const char *format, ...);
__printf(1, 2) void say_remedy(const char *format, ...);

/* doctor-work.c */
#define LOOP_TURNS 5000000UL
#define LOOP_INSTRUCTIONS (2 * LOOP_TURNS)
#define STREAM_PASSES 4
/* No core has a longer cache line, so each load of the walk has its own. */
#define WALK_STRIDE 64

/* The size of the memory that the work uses, or 0 if there is too little. */
size_t work_memory(void);
void work_free(void);
void work_loop(void);
/* One load from every WALK_STRIDE bytes, in an order no prefetcher follows. */
void work_walk(void);
/* STREAM_PASSES passes over the memory. */
void work_read(void);
void work_write(void);
void work_nothing(void);

/* doctor-meter.c. Value 0 is cycles, then come the events, then the DDR's. */
struct reading {
	uint64_t count[MAX_COUNTS];
	uint8_t state[MAX_COUNTS]; /* enum peemu_state */
	int error; /* perf's errno, for PEEMU_STATE_FAILED */
	uint64_t ns; /* for which they counted */
	bool crowded; /* other tasks' work is in the counts */
};

/* Count @work on the calling CPU, which is @core's. 0, or -1 after a message. */
int meter_run(const struct core *core, const unsigned int *codes,
	      unsigned int nr_codes, void (*work)(void),
	      struct reading *reading);

/* doctor-driver.c */
struct pmu_node {
	bool has_tree, found, disabled, has_interrupt, secure_access;
	char path[128];
	char compatible[64];
};

const struct pmu_node *pmu_node(void);
/* Whether something can count on @core. It reports what is missing. */
bool check_driver(const struct core *core);

/* doctor-cpu.c and doctor-ddr.c. 0, or -1 after a message. */
int check_counters(const struct core *core);
int check_ddr(const struct core *core, const struct peemu_ddr_info *ddr);

#endif /* PEEMU_DOCTOR_H */
