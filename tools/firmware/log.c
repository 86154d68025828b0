// SPDX-License-Identifier: MIT
/* Function entries, exits and task switches, logged in TI's elemlog layout. */
#include <stddef.h>

#include "port.h"
#if HAS_PMU
#include "pmu.h"
#endif

#ifndef PEEMU_FW_LOG_RECORDS
#define PEEMU_FW_LOG_RECORDS 8192
#endif

#ifdef PEEMU_FW_LOG_SECTION
#define LOG_PLACE __attribute__((__section__(PEEMU_FW_LOG_SECTION)))
#else
#define LOG_PLACE
#endif

/* The last record is reserved for the note of how many were lost. */
#define LAST_RECORD (PEEMU_FW_LOG_RECORDS - 1)

#if PEEMU_FW_LOG_RECORDS < 8
#error "PEEMU_FW_LOG_RECORDS must be at least 8"
#endif

enum record_kind {
	KIND_EXIT,
	KIND_ENTRY,
	KIND_NOTE,
	KIND_SWITCH,
};

/* What a note holds, in its call_site. TI's tools know the first two. */
enum note_subject {
	NOTE_ENTRY_COST = 1,
	NOTE_EXIT_COST,
	NOTE_DROPPED,
};

/* A note's this_fn. Readers halve the stamps of TI's code for the M4. */
#define CORE_ARM 1

#define CALIBRATION_ROUNDS 8

enum log_state {
	NEVER_STARTED,
	STOPPED,
	LOGGING,
	IN_HOOK,
};

struct peemu_fw_record elemlog[PEEMU_FW_LOG_RECORDS] LOG_PLACE;
uint32_t log_idx;

static struct {
	enum log_state state;
	uint32_t (*clock)(void);
	uint32_t dropped;
} logger;

#if HAS_PMU
static UNTRACED uint32_t arm11_clock(void)
{
	return peemu_read_arm11_cycles();
}

static UNTRACED int start_cycle_counter(void)
{
	struct peemu_pmu_id id;

	peemu_fw_cycles_are_clock = 1;
	peemu_identify(&id);
	if (is_arm11(&id))
		logger.clock = arm11_clock;
	return id.version != PEEMU_PMU_NONE && pmu_start(&id);
}

#define read_cycles peemu_read_pmccntr
#elif defined(HAS_TSCL)
/* Any write starts a C6000's time stamp counter, and none changes its count. */
static UNTRACED int start_cycle_counter(void)
{
	TSCL = 0;
	return 1;
}

#define read_cycles() TSCL
#else
static UNTRACED int start_cycle_counter(void)
{
	return 0;
}

#define read_cycles() 0
#endif

static inline UNTRACED void store(uint32_t index, enum record_kind kind,
				  uintptr_t this_fn, uintptr_t call_site,
				  uint32_t timestamp)
{
	elemlog[index].kind = kind;
	elemlog[index].this_fn = this_fn;
	elemlog[index].call_site = call_site;
	elemlog[index].timestamp = timestamp;
}

static NOT_INLINED UNTRACED void drop(void)
{
	if (logger.dropped != UINT32_MAX)
		logger.dropped++;
	/* Keep the note current, since a debugger may save the log any time. */
	if (logger.state == LOGGING) {
		store(LAST_RECORD, KIND_NOTE, CORE_ARM, NOTE_DROPPED,
		      logger.dropped);
		log_idx = PEEMU_FW_LOG_RECORDS;
	}
}

/*
 * Call this with interrupts masked, so that the timestamps rise along the log.
 * A hook that runs meanwhile, from an unmaskable interrupt or an instrumented
 * clock, sees IN_HOOK and logs nothing. The compiler barriers keep the record's
 * stores between the two stores to the state. Returns 0 if the log is full.
 */
static INLINED UNTRACED int append(uintptr_t this_fn, uintptr_t call_site,
				   enum record_kind kind,
				   uint32_t (*clock)(void))
{
	uint32_t index;

	logger.state = IN_HOOK;
	barrier();
	index = log_idx;
	if (index < LAST_RECORD) {
		store(index, kind, this_fn, call_site,
		      clock ? clock() : (uint32_t)read_cycles());
		log_idx = index + 1;
	}
	barrier();
	logger.state = LOGGING;
	return index < LAST_RECORD;
}

static NOT_INLINED UNTRACED void
hook_slow_path(uintptr_t this_fn, uintptr_t call_site, enum record_kind kind)
{
	unsigned long irqs;

	if (logger.state == NEVER_STARTED && kind != KIND_EXIT)
		peemu_fw_log_start(NULL);

	irqs = irq_save();
	if (logger.state == LOGGING) {
		if (!append(this_fn, call_site, kind, logger.clock))
			drop();
	} else if (logger.state == IN_HOOK &&
		   this_fn != (uintptr_t)logger.clock) {
		drop();
	}
	irq_restore(irqs);
}

/* The usual case makes no call, and so saves almost no register. */
static INLINED UNTRACED void hook(uintptr_t this_fn, uintptr_t call_site,
				  enum record_kind kind)
{
	if (HAS_PMU) {
		unsigned long irqs = irq_save();

		if (logger.state == LOGGING && !logger.clock &&
		    append(this_fn, call_site, kind, NULL)) {
			irq_restore(irqs);
			return;
		}
		irq_restore(irqs);
	}
	hook_slow_path(this_fn, call_site, kind);
}

NOT_INLINED UNTRACED void __cyg_profile_func_enter(void *function,
						   void *call_site)
{
	hook((uintptr_t)function, (uintptr_t)call_site, KIND_ENTRY);
}

NOT_INLINED UNTRACED void __cyg_profile_func_exit(void *function,
						  void *call_site)
{
	hook((uintptr_t)function, (uintptr_t)call_site, KIND_EXIT);
}

UNTRACED void ti_utils_entry(void (*function)(void))
{
	hook((uintptr_t)function, 0, KIND_ENTRY);
}

UNTRACED void ti_utils_exit(void (*function)(void))
{
	hook((uintptr_t)function, 0, KIND_EXIT);
}

UNTRACED void peemu_fw_log_switch(const void *prev, const void *next)
{
	hook((uintptr_t)next, (uintptr_t)prev, KIND_SWITCH);
}

/* A hook set's ID only finds its data in a task, and the log keeps none there. */
WEAK UNTRACED void TaskRegisterId(int32_t hook_set)
{
	(void)hook_set;
}

WEAK UNTRACED void mySwitch(const void *prev, const void *next)
{
	peemu_fw_log_switch(prev, next);
}

/* This does what the compiler generates for an empty instrumented function. */
static NOT_INLINED UNTRACED void empty(void)
{
	__cyg_profile_func_enter((void *)(uintptr_t)empty,
				 __builtin_return_address(0));
	__cyg_profile_func_exit((void *)(uintptr_t)empty,
				__builtin_return_address(0));
}

static UNTRACED uint32_t least_gap(uint32_t least, uint32_t index)
{
	uint32_t gap = elemlog[index + 1].timestamp - elemlog[index].timestamp;

	return gap < least ? gap : least;
}

/* A reader stops at the first empty record. */
static UNTRACED void erase(uint32_t records)
{
	while (records--) {
		/* The barrier stops the compiler from calling memset() here. */
		barrier();
		store(records, KIND_EXIT, 0, 0, 0);
	}
	log_idx = 0;
}

/* Keeps the least cost of several rounds, since the first have cold caches. */
static UNTRACED void calibrate(void)
{
	uint32_t entry_cost = UINT32_MAX, exit_cost = UINT32_MAX;
	unsigned int round;

	for (round = 0; round < CALIBRATION_ROUNDS; round++) {
		logger.state = LOGGING;
		empty();
		empty();
		logger.state = STOPPED;
		barrier();
		/* More records than these came from an unmaskable interrupt. */
		if (log_idx == 4) {
			entry_cost = least_gap(entry_cost, 0);
			exit_cost = least_gap(exit_cost, 1);
		}
		erase(log_idx);
	}
	store(log_idx++, KIND_NOTE, CORE_ARM, NOTE_ENTRY_COST, entry_cost);
	store(log_idx++, KIND_NOTE, CORE_ARM, NOTE_EXIT_COST, exit_cost);
}

UNTRACED int peemu_fw_log_start(uint32_t (*clock)(void))
{
	unsigned long irqs;

	logger.state = STOPPED;
	erase(PEEMU_FW_LOG_RECORDS);
	logger.dropped = 0;
	logger.clock = clock;
	if (!clock && !start_cycle_counter())
		return -1;

	irqs = irq_save();
	calibrate();
	logger.dropped = 0;
	barrier();
	logger.state = LOGGING;
	irq_restore(irqs);
	return 0;
}

UNTRACED void peemu_fw_log_stop(void)
{
	unsigned long irqs = irq_save();
	enum log_state was = logger.state;

	logger.state = STOPPED;
	barrier();
	if (was == LOGGING && logger.dropped && log_idx <= LAST_RECORD)
		store(log_idx++, KIND_NOTE, CORE_ARM, NOTE_DROPPED,
		      logger.dropped);
	irq_restore(irqs);
}

UNTRACED uint32_t peemu_fw_log_dropped(void)
{
	return logger.dropped;
}

static UNTRACED void put_hex(void (*put)(char c), uint32_t word)
{
	int shift;

	for (shift = 28; shift >= 0; shift -= 4)
		put("0123456789abcdef"[word >> shift & 15]);
}

/* Prints a line for each 32 bits, the low ones first. */
static UNTRACED void put_field(void (*put)(char c), uintptr_t field)
{
	unsigned int bytes;

	for (bytes = 0; bytes < sizeof(field); bytes += 4) {
		put_text(put, "0x");
		put_hex(put, field);
		put_text(put, "\r\n");
		field = field >> 16 >> 16;
	}
}

/* The text of Code Composer Studio's memory save, in its hex format. */
UNTRACED void peemu_fw_log_dump(void (*put)(char c))
{
	uint32_t index;

	peemu_fw_log_stop();
	put_text(put, "1651 1 ");
	put_hex(put, (uintptr_t)elemlog);
	put_text(put, " 0 ");
	put_hex(put, log_idx * (sizeof(elemlog[0]) / 4));
	put_text(put, "\r\n");
	for (index = 0; index < log_idx; index++) {
		put_field(put, elemlog[index].kind);
		put_field(put, elemlog[index].this_fn);
		put_field(put, elemlog[index].call_site);
		put_field(put, elemlog[index].timestamp);
	}
}
