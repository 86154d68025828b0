// SPDX-License-Identifier: MIT
/* Cycles and events by name, as 64-bit totals. This file needs a PMU. */
#include <stddef.h>

#include <peemu/event-list.h>

#include "pmu.h"

#define NAME_COLUMNS 26
/* The digits of 2^64, and a NUL. */
#define NUMBER_LEN 21

/* This subtracts, because dividing 64 bits would need the compiler's library. */
static UNTRACED const char *decimal(char text[NUMBER_LEN], uint64_t value)
{
	uint64_t powers[NUMBER_LEN - 1], power = 1;
	unsigned int digits = 0;
	char *digit = text;

	do {
		powers[digits++] = power;
		power *= 10;
	} while (digits < NUMBER_LEN - 1 && power <= value);

	for (; digits--; digit++)
		for (*digit = '0'; value >= powers[digits]; (*digit)++)
			value -= powers[digits];
	*digit = '\0';
	return text;
}

/* Add up to @len bytes of @text to the error. Returns -1. */
static UNTRACED int fail_n(struct peemu_fw_counters *counters, const char *text,
			   unsigned int len)
{
	char *to = counters->error;

	while (*to)
		to++;
	for (; len-- && *text && to < counters->error + PEEMU_FW_ERROR_LEN - 1;
	     text++)
		*to++ = *text >= ' ' && *text <= '~' ? *text : '?';
	*to = '\0';
	return -1;
}

static UNTRACED int fail(struct peemu_fw_counters *counters, const char *text)
{
	return fail_n(counters, text, PEEMU_WHOLE);
}

static UNTRACED int fail_too_many(struct peemu_fw_counters *counters)
{
	unsigned int most = counters->id.counters;
	char number[NUMBER_LEN];

	if (most > PEEMU_FW_MAX_EVENTS)
		most = PEEMU_FW_MAX_EVENTS;
	fail(counters, "too many events: there are counters for ");
	return fail(counters, decimal(number, most));
}

static UNTRACED int fail_list(struct peemu_fw_counters *counters,
			      const struct peemu_event_error *error)
{
	const char *meant;

	if (error->kind == PEEMU_EVENT_TOO_MANY)
		return fail_too_many(counters);
	if (!error->len)
		return fail(counters, "no events; \"none\" counts cycles only");

	fail(counters, "'");
	fail_n(counters, error->word,
	       error->len < PEEMU_WORD_MAX ? error->len : PEEMU_WORD_MAX);
	if (error->kind == PEEMU_EVENT_EMPTY)
		return fail(counters, "': this core has no event of that set");
	if (error->kind == PEEMU_EVENT_BAD_NUMBER)
		return fail(counters, "' is no code; write 68, 0x44 or r44");
	meant = peemu_event_nearest_n(error->word, error->len);
	if (!meant)
		return fail(counters, "' is no event");
	fail(counters, "' is no event; the nearest is ");
	return fail(counters, meant);
}

static UNTRACED int add_event(struct peemu_fw_counters *counters,
			      const struct peemu_event *event)
{
	const struct peemu_pmu_id *id = &counters->id;
	struct peemu_fw_count *count = &counters->event[counters->nr_events];
	char number[NUMBER_LEN];

	if (event->mode)
		return fail(counters,
			    "firmware counts all modes; leave out :u and :k");
	if (counters->nr_events == id->counters ||
	    counters->nr_events == PEEMU_FW_MAX_EVENTS)
		return fail_too_many(counters);
	if (!event->name && event->code > peemu_event_max(id)) {
		fail(counters, "this core's event codes end at ");
		return fail(counters, decimal(number, peemu_event_max(id)));
	}

	count->code = event->code;
	count->name = event->name ? event->name :
				    peemu_event_name(id, event->code);
	count->state = PEEMU_FW_COUNTING;
	if (event->code == PEEMU_NO_CODE ||
	    peemu_event_missing(id, event->code))
		count->state = PEEMU_FW_NO_EVENT;
	counters->nr_events++;
	return 0;
}

static UNTRACED int add_events(struct peemu_fw_counters *counters,
			       const char *text)
{
	struct peemu_event list[PEEMU_FW_MAX_EVENTS + 1];
	struct peemu_event_error error;
	int entries, i;

	if (peemu_word_is(text, PEEMU_WHOLE, "none"))
		return 0;
	entries = peemu_event_list_parse(&counters->id, text, list,
					 PEEMU_FW_MAX_EVENTS + 1, &error);
	if (entries < 0)
		return fail_list(counters, &error);
	for (i = 0; i < entries; i++)
		if (!peemu_event_is_cycles(&list[i]) &&
		    add_event(counters, &list[i]))
			return -1;
	return 0;
}

/* The secure state can hold event counters at zero, so try each on work. */
static UNTRACED void start_event(const struct peemu_pmu_id *id,
				 unsigned int counter,
				 struct peemu_fw_count *count)
{
	const char *known = is_arm11(id) ? "instructions" : "cpu_cycles";

	if (count->state != PEEMU_FW_COUNTING)
		return;
	pmu_program(id, counter, peemu_event_code(id, known));
	if (!pmu_moves(id, counter))
		count->state = PEEMU_FW_DEAD;
	pmu_program(id, counter, count->code);
}

UNTRACED int peemu_fw_counters_init(struct peemu_fw_counters *counters,
				    const char *events)
{
	struct peemu_pmu_id *id = &counters->id;
	static int started;
	unsigned int i;

	counters->error[0] = '\0';
	counters->nr_events = 0;
	counters->cycles.name = PEEMU_CYCLES;
	counters->cycles.code = PEEMU_NO_CODE;
	counters->cycles.state = PEEMU_FW_DEAD;

	peemu_identify(id);
	if (id->version == PEEMU_PMU_NONE)
		return fail(counters, "this core has no PMU");
	if (add_events(counters, events ? events : "default")) {
		counters->nr_events = 0;
		return -1;
	}

	if (!started && pmu_cycles_enabled(id))
		peemu_fw_cycles_are_clock = 1;
	started = 1;
	pmu_flag_wraps(id);
	if (pmu_start(id))
		counters->cycles.state = PEEMU_FW_COUNTING;
	for (i = 0; i < counters->nr_events; i++)
		start_event(id, i, &counters->event[i]);
	peemu_fw_counters_reset(counters);
	return 0;
}

static UNTRACED void reset_count(const struct peemu_pmu_id *id,
				 unsigned int counter,
				 struct peemu_fw_count *count)
{
	if (count->state == PEEMU_FW_WRAPPED)
		count->state = PEEMU_FW_COUNTING;
	count->total = 0;
	/* Read first, or a wrap between the two would leave its flag set. */
	count->last = pmu_read(id, counter);
	pmu_clear_overflow(id, counter);
}

/* The counters start from zero, so the first read detects any wrap. */
UNTRACED void peemu_fw_counters_reset(struct peemu_fw_counters *counters)
{
	const struct peemu_pmu_id *id = &counters->id;
	unsigned long irqs, zero = PEEMU_PMCR_ZERO_EVENTS;
	unsigned int i;

	if (counters->error[0])
		return;
	irqs = irq_save();
	if (!peemu_fw_cycles_are_clock)
		zero |= PEEMU_PMCR_ZERO_CYCLES;
	pmu_control(id, zero, 0);
	reset_count(id, PEEMU_CYCLE_COUNTER, &counters->cycles);
	for (i = 0; i < counters->nr_events; i++)
		reset_count(id, i, &counters->event[i]);
	irq_restore(irqs);
}

static UNTRACED void read_count(const struct peemu_pmu_id *id,
				unsigned int counter,
				struct peemu_fw_count *count)
{
	int flagged = pmu_overflowed(id, counter);
	unsigned long now = pmu_read(id, counter);

	if (sizeof(now) == 8 && counter == PEEMU_CYCLE_COUNTER) {
		count->total += now - count->last;
	} else {
		count->total += (uint32_t)(now - count->last);
		/* A wrap with no fall in the value means 2^32 counts or more. */
		if (flagged && now >= count->last &&
		    count->state == PEEMU_FW_COUNTING)
			count->state = PEEMU_FW_WRAPPED;
		if (flagged || now < count->last)
			pmu_clear_overflow(id, counter);
	}
	count->last = now;
}

UNTRACED void peemu_fw_counters_read(struct peemu_fw_counters *counters)
{
	const struct peemu_pmu_id *id = &counters->id;
	unsigned long irqs;
	unsigned int i;

	if (counters->error[0])
		return;
	irqs = irq_save();
	read_count(id, PEEMU_CYCLE_COUNTER, &counters->cycles);
	for (i = 0; i < counters->nr_events; i++)
		read_count(id, i, &counters->event[i]);
	irq_restore(irqs);
}

static UNTRACED const char *value_text(const struct peemu_fw_count *count,
				       char text[NUMBER_LEN])
{
	switch (count->state) {
	case PEEMU_FW_COUNTING:
		return decimal(text, count->total);
	case PEEMU_FW_NO_EVENT:
		return "n/a (this core does not implement the event)";
	case PEEMU_FW_WRAPPED:
		return "n/a (2^32 counts between two reads; read more often)";
	default:
		return "n/a (the counter stands still; secure state may forbid counting)";
	}
}

static UNTRACED void print_count(const struct peemu_fw_count *count,
				 void (*put)(char c))
{
	char text[NUMBER_LEN], *end = text + NUMBER_LEN - 1;
	const char *name = count->name;
	unsigned int code = count->code;
	int pad;

	if (!name) {
		*end = '\0';
		do {
			*--end = "0123456789abcdef"[code & 15];
		} while (code >>= 4);
		*--end = 'r';
		name = end;
	}
	for (pad = peemu_word_next(name) - name; pad <= NAME_COLUMNS; pad++)
		put(' ');
	put_text(put, name);
	put_text(put, " = ");
	put_text(put, value_text(count, text));
	put_text(put, "\r\n");
}

UNTRACED void peemu_fw_counters_print(const struct peemu_fw_counters *counters,
				      void (*put)(char c))
{
	unsigned int i;

	if (counters->error[0]) {
		put_text(put, "peemu: ");
		put_text(put, counters->error);
		put_text(put, "\r\n");
		return;
	}
	print_count(&counters->cycles, put);
	for (i = 0; i < counters->nr_events; i++)
		print_count(&counters->event[i], put);
}
