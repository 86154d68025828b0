/* SPDX-License-Identifier: MIT */
/*
 * Finds the name that a misspelt word was meant to be, if one is close. The
 * code is in tools/common/events/spelling.c.
 */
#ifndef PEEMU_SPELLING_H
#define PEEMU_SPELLING_H

#include "events.h"

struct peemu_guess {
	const char *word;
	unsigned int len;
	unsigned int most; /* the edits that a better name may still need */
	const char *best; /* NULL while no name is close */
};

/* @len may be PEEMU_WHOLE. Letter case does not count, and '-' equals '_'. */
PEEMU_COLD void peemu_guess_init(struct peemu_guess *guess, const char *word,
				 unsigned int len);
/* Keeps @name if it is close, and closer than each name before it. */
PEEMU_COLD void peemu_guess_try(struct peemu_guess *guess, const char *name);

#endif /* PEEMU_SPELLING_H */
