// SPDX-License-Identifier: GPL-2.0
/*
 * TI's elemlog: function entries, exits and task switches with 32-bit cycle
 * stamps. The reports match them up and take off the hooks' cost.
 */
#include "report/import/logs/elemlog.h"

#define CORE_DSP 2
#define CORE_M4 3 /* whose stamps count twice each cycle */
#define DSP_CORE_RECORDS 524288 /* each core's share of a DSP's log */
#define ARM_LOG_RECORDS 1048576

/* A calibration record's call site says what its stamp holds. */
enum {
	ENTRY_OFFSET = 1,
	EXIT_OFFSET,
	DROPPED
};

/* Calibration leaves its own calls in this many records at the log's start. */
#define CALIBRATION_RECORDS 22
#define CALIBRATION_CYCLES (1U << 24)
/* An interrupt inside a hook can put a stamp this far before the last. */
#define MAX_BACKSTEP (1U << 16)

struct elemlog {
	struct import *import;
	struct elemlog_dump dump;
	uint64_t cycles, entries, misplaced, unnamed, backsteps, dropped;
	bool uncalibrated;

	/* The rest is about the core that is being read. */
	unsigned int core;
	uint64_t code;
	uint64_t offsets[2];
	bool calibrated, started, task_known;
	uint64_t divisor;
	uint64_t first_task;
	uint32_t stamp;
	uint64_t elapsed;
	struct call_writer calls;
};

static bool is_call(const struct elemlog_record *record)
{
	return record->kind == ELEMLOG_ENTRY || record->kind == ELEMLOG_EXIT;
}

static bool is_unused(const struct elemlog_record *record)
{
	return !record->kind && !record->function && !record->stamp;
}

static void start_calls(struct elemlog *log, uint32_t stamp)
{
	const struct import_options *options = &log->import->options;
	const uint64_t *offsets = log->offsets;
	struct rec_stream header = { .tid = log->core,
				     .flags = REC_STREAM_IDLE,
				     .clock = REC_CLOCK_CYCLES };

	log->divisor = options->divisor;
	if (!log->divisor)
		log->divisor = log->code == CORE_M4 ? 2 : 1;
	if (options->has_overhead)
		offsets = options->overhead;
	else if (!log->calibrated)
		log->uncalibrated = true;
	header.call_cost.inner[0] = (offsets[0] << REC_COST_SHIFT) /
				    log->divisor;
	header.call_cost.outer[0] = (offsets[1] << REC_COST_SHIFT) /
				    log->divisor;
	snprintf(header.name, sizeof(header.name), "core %u", log->core);
	log->calls.clock = 0;
	calls_open(&log->calls, log->import, &header);
	log->started = true;
	log->stamp = stamp;
	log->elapsed = 0;
}

/* Subtracting modulo 2^32 handles a wrap, for steps under one whole turn. */
static void advance(struct elemlog *log, uint32_t stamp)
{
	uint32_t step = stamp - log->stamp;

	if (step > UINT32_MAX - MAX_BACKSTEP) {
		log->backsteps++;
		return;
	}
	log->stamp = stamp;
	log->elapsed += step;
	log->calls.clock = log->divisor == 1 ? log->elapsed :
					       log->elapsed / log->divisor;
}

static void take_call(struct elemlog *log, const struct elemlog_record *record)
{
	struct code_symbol unnamed = { .address = record->function & ~1ULL };
	bool entry = record->kind == ELEMLOG_ENTRY;
	struct code_symbol *function;
	uint64_t limit;

	if (!log->started)
		start_calls(log, record->stamp);
	advance(log, record->stamp);
	function = layout_find(log->import->layout, unnamed.address, &limit);
	if (entry) {
		log->entries++;
		log->unnamed += !function;
		log->misplaced += function &&
				  function->address != unnamed.address;
	}
	calls_event(&log->calls, entry ? REC_ENTER : REC_EXIT,
		    function ? origin_of(function) : &unnamed);
}

/* A recording's first task must be 0, so it swaps numbers with task 0. */
static void take_switch(struct elemlog *log,
			const struct elemlog_record *record)
{
	uint64_t next = record->function, previous = record->call_site;

	/* With no task before it, the next one carries on with this stack. */
	if (!log->started || !log->task_known)
		log->first_task = log->started && previous ? previous : next;
	log->task_known = true;
	if (!log->started)
		return;
	advance(log, record->stamp);
	if (next == log->first_task)
		next = 0;
	else if (!next)
		next = log->first_task;
	calls_op(&log->calls, REC_OP_TASK, next);
}

static void take(struct elemlog *log, const struct elemlog_record *record)
{
	if (is_call(record)) {
		take_call(log, record);
	} else if (record->kind == ELEMLOG_SWITCH) {
		take_switch(log, record);
	} else if (record->call_site == DROPPED) {
		log->dropped += record->stamp;
		if (log->started)
			calls_op(&log->calls, REC_OP_LOST, record->stamp);
	} else if (!log->started) {
		log->code = record->function;
		log->offsets[record->call_site - ENTRY_OFFSET] = record->stamp;
		log->calibrated = true;
	}
}

/* As elemlog_read(), but it ends at --records. */
static int read_record(struct elemlog *log, struct elemlog_record *record)
{
	uint64_t most = log->import->options.records;
	int got;

	if (most && log->dump.nr_records == most)
		return 0;
	got = elemlog_read(&log->dump, record);
	if (!got && most)
		import_mark(log->import, REC_META_INCOMPLETE,
			    "%s ends after %" PRIu64 " of the %" PRIu64
			    " %s, so later calls are missing",
			    log->dump.in->path, log->dump.nr_records, most,
			    plural(most, "record", "records"));
	return got;
}

/* Returns 1 or -1. */
static int check_record(const struct elemlog_dump *dump,
			const struct elemlog_record *record)
{
	if (record->kind > ELEMLOG_SWITCH)
		return elemlog_fail(dump,
				    "record %" PRIu64
				    " is of kind %#x, not 0 to 3; save from the log's first byte, and give its length with --records",
				    dump->nr_records - 1, record->kind);
	if (record->kind != ELEMLOG_CALIBRATION || record->call_site == DROPPED)
		return 1;
	if (record->call_site != ENTRY_OFFSET &&
	    record->call_site != EXIT_OFFSET)
		return elemlog_fail(dump,
				    "a calibration record has %#" PRIx64
				    " where 1 or 2 belongs; is this an elemlog?",
				    record->call_site);
	if (record->stamp > MAX_HOOK_COST)
		return elemlog_fail(dump,
				    "a hook cannot cost %u cycles; was the counter running?",
				    record->stamp);
	return 1;
}

/* Returns 1 for a valid record, 0 at the end of the dump, or -1. */
static int next_record(struct elemlog *log, struct elemlog_record *record)
{
	int got = read_record(log, record);

	return got > 0 ? check_record(&log->dump, record) : got;
}

/*
 * A short log does not overwrite all of the calibration's calls, so it ends in
 * them. They enter and leave one function in turn, and are older than the log's
 * first stamp. Returns the number of records before them.
 */
static size_t drop_stale(const struct elemlog_record *records, size_t count)
{
	size_t first = 0, end = count;

	while (first < count && records[first].kind == ELEMLOG_CALIBRATION)
		first++;
	for (; first && end > first + 1; end--) {
		const struct elemlog_record *record = &records[end - 1];
		uint32_t age = records[first].stamp - record->stamp;

		if (!is_call(record) || !age || age > CALIBRATION_CYCLES ||
		    record->function != records[count - 1].function ||
		    (end < count && record->kind == records[end].kind))
			break;
	}
	return end;
}

static bool starts_core(const struct elemlog *log,
			const struct elemlog_record *record)
{
	return (log->dump.nr_records - 1) % DSP_CORE_RECORDS == 0 &&
	       record->kind == ELEMLOG_CALIBRATION &&
	       record->function == CORE_DSP &&
	       record->call_site == ENTRY_OFFSET;
}

/* Reads from @record on. Returns as next_record(), for the one after. */
static int read_core(struct elemlog *log, struct elemlog_record *record)
{
	struct elemlog_record head[CALIBRATION_RECORDS];
	size_t count = 0;
	int got = 1;

	log->core = (log->dump.nr_records - 1) / DSP_CORE_RECORDS;
	log->offsets[0] = 0;
	log->offsets[1] = 0;
	log->calibrated = false;
	log->task_known = false;
	for (; got > 0 && !is_unused(record) && count < ARRAY_SIZE(head);
	     got = next_record(log, record))
		head[count++] = *record;
	if ((got <= 0 || is_unused(record)) && !log->import->options.records)
		count = drop_stale(head, count);
	for (size_t i = 0; i < count; i++)
		take(log, &head[i]);
	for (; got > 0 && !is_unused(record) && !starts_core(log, record);
	     got = next_record(log, record))
		take(log, record);
	if (log->started) {
		log->cycles += log->calls.clock;
		calls_close(&log->calls);
	}
	log->started = false;
	return got;
}

static void sum_up(struct elemlog *log)
{
	struct import *im = log->import;

	rec_meta(im->writer, REC_META_SOURCE, "TI elemlog");
	import_total(im, "cycles", log->cycles);
	im->outcome = pool_printf(&im->pool, "%" PRIu64 " %s in %" PRIu64 " %s",
				  log->entries,
				  plural(log->entries, "call", "calls"),
				  log->cycles,
				  plural(log->cycles, "cycle", "cycles"));
	if (!im->layout->nr_symbols)
		import_warn(im, "functions have no names; give --elf FILE");
	else if (log->unnamed + log->misplaced > log->entries / 2)
		import_warn(im,
			    "%" PRIu64 " of %" PRIu64
			    " %s %s at no function's start; are the symbols from this build?",
			    log->unnamed + log->misplaced, log->entries,
			    plural(log->entries, "entry", "entries"),
			    plural(log->unnamed + log->misplaced, "is", "are"));
	if (log->uncalibrated)
		import_warn(im,
			    "the log has no calibration, so cycles include the hooks' cost; --overhead gives it");
	if (log->backsteps)
		import_warn(im, "%" PRIu64 " %s as equal to it", log->backsteps,
			    plural(log->backsteps,
				   "stamp lies just before the one ahead of it, and counts",
				   "stamps lie just before the one ahead of them, and count"));
	if (log->dropped)
		import_mark(im, REC_META_INCOMPLETE,
			    "the log filled, and its last %" PRIu64 " %s lost",
			    log->dropped,
			    plural(log->dropped, "record was", "records were"));
}

void import_elemlog(struct input *in)
{
	struct import *im = in->import;
	struct elemlog *log = import_keep(im, sizeof(*log));
	struct elemlog_record record = {};
	int got;

	log->import = im;
	elemlog_open(&log->dump, in);
	got = next_record(log, &record);
	while (got > 0) {
		got = read_core(log, &record);
		if (log->code != CORE_DSP)
			break;
		/* The rest of a core's share may hold anything. */
		while (got > 0 && !starts_core(log, &record))
			got = read_record(log, &record);
		if (got > 0)
			got = check_record(&log->dump, &record);
	}
	if (!log->entries)
		import_fail(im,
			    "%s: the log holds no function entry; was it saved after the program ran?",
			    in->path);
	if (im->failed)
		return;
	if (!got && log->dump.nr_records == ARM_LOG_RECORDS &&
	    !is_unused(&record) && !log->dropped)
		import_mark(im, REC_META_INCOMPLETE,
			    "the log is full, so later calls are missing");
	sum_up(log);
}
