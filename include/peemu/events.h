/* SPDX-License-Identifier: MIT */
/*
 * The events of ARM cores by name, for the module, the tools and firmware. The
 * code is in tools/common/events. It needs no library and allocates nothing.
 *
 * cores.c identifies a core. names.c holds the tables, and maps names to codes
 * and back. list.c parses lists of events. The module links those three alone,
 * and leaves describe.c and spelling.c to the tools.
 */
#ifndef PEEMU_EVENTS_H
#define PEEMU_EVENTS_H

#include "event-cores.h"

/* The cycle counter's name. It is not an event, and has no code. */
#define PEEMU_CYCLES "cycles"

/* No set has more members on any core. */
#define PEEMU_SET_MAX 15

/* Every name in the tables is shorter than this. */
#define PEEMU_WORD_MAX 32

/* As the length of a word, this means that the word ends at its NUL. */
#define PEEMU_WHOLE (~0U)

struct peemu_event_row {
	unsigned short code;
	unsigned short owner; /* enum peemu_event_owner */
};

/*
 * These tables hold no pointers, whose relocations would triple their size in a
 * module. Each list of words is one string: a NUL ends each word, and an empty
 * word ends the list.
 */
extern const struct peemu_event_row peemu_event_rows[];
/* The name of each row. */
extern const char peemu_event_names[];
/* Pairs of an alias and its event. */
extern const char peemu_event_aliases[];
/* For each set: its name, its members and an empty word. */
extern const char peemu_event_sets[];

/* The word that follows @word in its list. */
PEEMU_COLD const char *peemu_word_next(const char *word);
/* @c in lower case, with '_' for '-'. */
PEEMU_COLD char peemu_word_fold(char c);
/* Whether the first @len bytes of @word, once folded, spell @name. */
PEEMU_COLD int peemu_word_is(const char *word, unsigned int len,
			     const char *name);

/* The highest code that the PMU takes. */
PEEMU_COLD unsigned int peemu_event_max(const struct peemu_pmu_id *id);
/* Whether @row is one of this core's events. */
PEEMU_COLD int peemu_event_row_applies(const struct peemu_pmu_id *id,
				       const struct peemu_event_row *row);
/* The name of @code on this core, or NULL. */
PEEMU_COLD const char *peemu_event_name(const struct peemu_pmu_id *id,
					unsigned int code);
/* The code of the name @canonical on this core, or -1. */
PEEMU_COLD int peemu_event_code(const struct peemu_pmu_id *id,
				const char *canonical);
/* True only if the core is known not to implement @code. */
PEEMU_COLD int peemu_event_missing(const struct peemu_pmu_id *id,
				   unsigned int code);

/*
 * The canonical name of the first @len bytes of @word, or NULL. If an alias has
 * several meanings, this is the first that the core has. @id may be NULL.
 */
PEEMU_COLD const char *peemu_event_resolve(const struct peemu_pmu_id *id,
					   const char *word, unsigned int len);
/* The name that outputs use for @name, or NULL if no core has it. */
PEEMU_COLD const char *peemu_event_canonical(const char *name);

/* The set that follows @set in peemu_event_sets. */
PEEMU_COLD const char *peemu_event_set_next(const char *set);
/* The set that the first @len bytes of @word name, or NULL. */
PEEMU_COLD const char *peemu_event_set_find(const char *word, unsigned int len);
/*
 * Stores up to @max members of the set @name: those that the core has, while
 * its counters last. Returns how many, or -1 if @name is not a set.
 */
PEEMU_COLD int peemu_event_set(const struct peemu_pmu_id *id, const char *name,
			       const char **names, unsigned int max);

/* The event, alias or set that is close to @len bytes of @word, or NULL. */
PEEMU_COLD const char *peemu_event_nearest_n(const char *word,
					     unsigned int len);
PEEMU_COLD const char *peemu_event_nearest(const char *name);

#endif /* PEEMU_EVENTS_H */
