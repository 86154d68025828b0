/* SPDX-License-Identifier: MIT */
/*
 * Counters and a function log for code that runs without Linux: see
 * Documentation/guide/firmware.rst. Call these in a privileged mode, on one core.
 *
 * counters.c and log.c work alone or together. Both reach the PMU through
 * pmu.h, and mask interrupts through port.h.
 */
#ifndef PEEMU_FW_H
#define PEEMU_FW_H

#include <stdint.h>

#include <peemu/event-cores.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PEEMU_FW_MAX_EVENTS 8
#define PEEMU_FW_ERROR_LEN 112

enum peemu_fw_state {
	PEEMU_FW_COUNTING,
	PEEMU_FW_NO_EVENT, /* the core does not implement it */
	PEEMU_FW_DEAD, /* the counter stood still on known work */
	PEEMU_FW_WRAPPED, /* 2^32 counts passed between two reads */
};

struct peemu_fw_count {
	const char *name; /* NULL for a code that has no name on this core */
	unsigned int code;
	enum peemu_fw_state state;
	uint64_t total; /* since the reset; valid only while COUNTING */
	unsigned long last; /* the register at the last read */
};

struct peemu_fw_counters {
	struct peemu_pmu_id id;
	struct peemu_fw_count cycles;
	unsigned int nr_events;
	struct peemu_fw_count event[PEEMU_FW_MAX_EVENTS];
	char error[PEEMU_FW_ERROR_LEN]; /* why the set-up failed, or empty */
};

/*
 * Take the PMU, test it and count @events, a list such as "instructions,0x03"
 * or "cache". NULL is the default list, and "none" counts cycles alone.
 * Returns 0, or -1 with the cause in @counters->error.
 */
int peemu_fw_counters_init(struct peemu_fw_counters *counters,
			   const char *events);
/* Start every total again from zero. */
void peemu_fw_counters_reset(struct peemu_fw_counters *counters);
/* Bring the totals up to date. Counting goes on. */
void peemu_fw_counters_read(struct peemu_fw_counters *counters);
/* Print the totals of the last read, or the error. Lines end in CR LF. */
void peemu_fw_counters_print(const struct peemu_fw_counters *counters,
			     void (*put)(char c));

/* One record, laid out as in TI's Processor SDK. */
struct peemu_fw_record {
	uintptr_t kind;
	uintptr_t this_fn;
	uintptr_t call_site;
	uintptr_t timestamp;
};

/* The log and the records in use, under TI's names, for a debugger to save. */
extern struct peemu_fw_record elemlog[];
extern uint32_t log_idx;

/*
 * Empty the log, measure the hooks' cost and start logging. @clock counts up
 * through all 32 bits; NULL is the core's cycle counter, with which the first
 * function entry starts the log by itself. Returns 0, or -1 if @clock is NULL
 * and no cycle counter runs.
 */
int peemu_fw_log_start(uint32_t (*clock)(void));
/* Log nothing more until the next start. */
void peemu_fw_log_stop(void);
/* Call as the scheduler switches. @prev is NULL for the first task. */
void peemu_fw_log_switch(const void *prev, const void *next);
/* How many records were lost; not 0 once the log has filled. */
uint32_t peemu_fw_log_dropped(void);
/* Stop, and print the log as text that "peemu import" reads. */
void peemu_fw_log_dump(void (*put)(char c));

/*
 * The hooks of -finstrument-functions, and of TI's compilers. log.c also has
 * TI's task hooks, mySwitch() and TaskRegisterId().
 */
void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);
void ti_utils_entry(void (*function)(void));
void ti_utils_exit(void (*function)(void));

/*
 * Define these two on a core other than Arm's or a C6000, or with
 * PEEMU_FW_PORTABLE. The first masks interrupts and returns the old state, and
 * the second restores it.
 */
unsigned long peemu_fw_irq_save(void);
void peemu_fw_irq_restore(unsigned long state);

#ifdef __cplusplus
}
#endif

#endif /* PEEMU_FW_H */
