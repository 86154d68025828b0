/* SPDX-License-Identifier: MIT */
/* The parser of event lists, such as "1, 0x44; r8 l2-miss cache". */
#ifndef PEEMU_EVENT_LIST_H
#define PEEMU_EVENT_LIST_H

#include "events.h"

/* The code of a name that the core lacks, and of PEEMU_CYCLES. */
#define PEEMU_NO_CODE (~0U)

/* After a name, a code or a set, ":u" counts user mode only and ":k" the kernel. */
enum peemu_event_mode {
	PEEMU_MODE_BOTH,
	PEEMU_MODE_USER,
	PEEMU_MODE_KERNEL,
};

/* One entry of a list. "cycles:u" takes an event counter, with cpu_cycles's code. */
struct peemu_event {
	const char *name; /* canonical, or NULL if the list gave a code */
	unsigned int code; /* that code, or the name's code on this core */
	enum peemu_event_mode mode;
};

enum peemu_event_error_kind {
	PEEMU_EVENT_EMPTY, /* no words, or the core has no event of the set @word */
	PEEMU_EVENT_UNKNOWN_NAME,
	PEEMU_EVENT_BAD_NUMBER,
	PEEMU_EVENT_TOO_MANY,
};

struct peemu_event_error {
	enum peemu_event_error_kind kind;
	const char *word; /* the word at fault, within the list's text */
	unsigned int len;
};

/* Whether the entry is the cycle counter, which takes no event counter. */
PEEMU_COLD int peemu_event_is_cycles(const struct peemu_event *event);

/* The value of "68", "0x44" or "r44", or PEEMU_NO_CODE. */
PEEMU_COLD unsigned int peemu_list_number(const char *word, unsigned int len);

/*
 * Parses @text into up to @max entries. Returns their count, or -1 with @err.
 *
 * Sets share the counters that the other entries leave, and each takes at
 * least one. The caller checks the codes' width and the number of counters.
 */
PEEMU_COLD int peemu_event_list_parse(const struct peemu_pmu_id *id,
				      const char *text,
				      struct peemu_event *list,
				      unsigned int max,
				      struct peemu_event_error *err);

/*
 * The same for a caller whose events can take turns. Sets keep all their members
 * if the list has topdown, which says little in part, or cannot fit anyway. That
 * raises @id->counters.
 */
PEEMU_COLD int peemu_event_list_parse_turns(struct peemu_pmu_id *id,
					    const char *text,
					    struct peemu_event *list,
					    unsigned int max,
					    struct peemu_event_error *err);

#endif /* PEEMU_EVENT_LIST_H */
