/* SPDX-License-Identifier: GPL-2.0 */
/* The DDR's events, as -e takes them and peemu list shows them. */
#ifndef PEEMU_DDR_EVENTS_H
#define PEEMU_DDR_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#include "peemu/source/cores.h"

#define DDR_SET "ddr"
#define DDR_MASTERS_SET "ddr_masters"
#define DDR_CLOCK "ddr_cycles"

struct ddr_event {
	const char *name;
	const char *description;
};

/* Ends with a NULL name. */
extern const struct ddr_event ddr_events[];
/* The same for the names that may follow "@", on an SoC that has them. */
extern const struct ddr_event ddr_masters[];

/* Whether this word of an event list is the DDR's, be it spelt rightly or not. */
bool is_ddr_word(const char *word, size_t len);

/* Whether the board's controller can count @event, such as "ddr_reads@cpu". */
bool ddr_can_count(const char *event);

/* If nothing here can count the DDR: the CPU's events that DDR_SET means, or NULL. */
const char *ddr_stand_ins(const struct cores *cores);
/* The same with a note, if the DDR's @words are DDR_SET alone. */
const char *ddr_set_stand_ins(const char *words);
/* The events that give the traffic of all masters, or NULL if the DDR has none. */
const char *ddr_traffic_events(void);

/*
 * Turns the DDR's @words, with commas between them, into the text for
 * PEEMU_IOC_EVENTS. Returns 0, or -1 after a message.
 */
int ddr_events_choose(const char *words, char text[PEEMU_TEXT_LEN]);
/* The members of one of the two sets on this board. It is empty if there are none. */
void ddr_set_members(const char *set, char text[PEEMU_TEXT_LEN]);

#endif /* PEEMU_DDR_EVENTS_H */
