/* SPDX-License-Identifier: GPL-2.0 */
/*
 * peemu doctor runs known work and judges the counts. doctor.c visits each CPU.
 * There driver.c checks that something can count, with node.c for the device
 * tree. Then cpu.c and ddr.c have meter.c count the work of workload.c, and
 * print their verdicts through print.c.
 */
#ifndef PEEMU_DOCTOR_H
#define PEEMU_DOCTOR_H

#include "common/rows/counts.h"
#include "common/util/util.h"
#include "peemu/source/cores.h"

int cmd_doctor(int argc, char **argv);

#define DEVICE_TREE "/sys/firmware/devicetree/base"

/* print.c */
enum line_kind {
	LINE_HEADING,
	LINE_OK,
	LINE_SKIP, /* what could not be tested, and why */
	LINE_NOTE,
	LINE_FAIL, /* a cause and a remedy follow */
	LINE_CAUSE,
	LINE_REMEDY,
};

/* One line of the output. */
__printf(2, 3) void print_line(enum line_kind kind, const char *format, ...);
#define print_heading(...) print_line(LINE_HEADING, __VA_ARGS__)
#define print_ok(...) print_line(LINE_OK, __VA_ARGS__)
#define print_skip(...) print_line(LINE_SKIP, __VA_ARGS__)
#define print_note(...) print_line(LINE_NOTE, __VA_ARGS__)
#define print_fail(...) print_line(LINE_FAIL, __VA_ARGS__)
#define print_cause(...) print_line(LINE_CAUSE, __VA_ARGS__)
#define print_remedy(...) print_line(LINE_REMEDY, __VA_ARGS__)
/* Prints how many checks passed and failed. Returns the exit status. */
int print_verdict(void);

/* workload.c */
#define LOOP_TURNS 5000000UL
#define LOOP_INSTRUCTIONS (2 * LOOP_TURNS)
#define KERNEL_INSTRUCTIONS 50000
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
/* Runs at least KERNEL_INSTRUCTIONS in the kernel, and far fewer outside it. */
void work_kernel(void);
void work_nothing(void);

/* meter.c. Value 0 is cycles, then come the events, then the DDR's. */
struct measurement {
	uint64_t count[MAX_COUNTS];
	uint8_t state[MAX_COUNTS]; /* enum peemu_state */
	int error; /* perf's errno, for PEEMU_STATE_FAILED */
	uint64_t ns; /* how long the counters ran */
	bool other_tasks; /* other tasks' work is in the counts */
};

/* Counts @work on @core, which the caller runs on. Returns 0 or -1. */
int meter_run(const struct core *core, const unsigned int *codes,
	      unsigned int nr_codes, void (*work)(void),
	      struct measurement *reading);

/* The same for one event, through perf alone and with the kernel's part. */
void meter_run_on_perf(const struct core *core, unsigned int code,
		       void (*work)(void), struct measurement *reading);

/* node.c */
struct pmu_node {
	unsigned int cpu;
	bool has_tree, imx6;
	char binding[32]; /* the compatible that this core's node should have */

	bool found, disabled, has_interrupt, secure_access;
	char path[128];
	char compatible[64];
};

/* The node that fits @core best. It is valid until the next call. */
const struct pmu_node *pmu_node(const struct core *core);

/* driver.c */
/* Whether something can count on @core. It reports what is missing. */
bool check_driver(const struct core *core);

/* cpu.c and ddr.c. These return 0, or print a message and return -1. */
int check_counters(const struct core *core);
int check_ddr(const struct core *core, const struct peemu_ddr_info *ddr);

#endif /* PEEMU_DOCTOR_H */
