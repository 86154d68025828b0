/* SPDX-License-Identifier: GPL-2.0 */
/* The DDR's events, as -e takes them and peemu list shows them. */
#ifndef PEEMU_DDR_EVENTS_H
#define PEEMU_DDR_EVENTS_H

#include <stdbool.h>
#include <stddef.h>

#include "peemu/source/device.h"

#define DDR_SET "ddr"
#define DDR_CLOCK "ddr_cycles"

struct ddr_event {
	const char *name;
	const char *description;
};

/* Ends with a NULL name. */
extern const struct ddr_event ddr_events[];

/* Whether this word of an event list is the DDR's, be it spelt rightly or not. */
bool is_ddr_word(const char *word, size_t len);

/* Whether the board's controller can count @event, such as "ddr_reads@cpu". */
bool ddr_can_count(const char *event);

/*
 * Turns the DDR's @words, with commas between them, into the text for
 * PEEMU_IOC_EVENTS. Returns 0, or -1 after a message.
 */
int ddr_events_choose(const char *words, char text[PEEMU_TEXT_LEN]);
/* The members of DDR_SET on this board. It is empty if there are none. */
void ddr_set_members(char text[PEEMU_TEXT_LEN]);

#endif /* PEEMU_DDR_EVENTS_H */
