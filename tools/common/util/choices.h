/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For the message that refuses a word: the names that it could have been, and
 * the one that was probably meant.
 */
#ifndef COMMON_CHOICES_H
#define COMMON_CHOICES_H

#include <peemu/spelling.h>

struct choices {
	struct peemu_guess guess;
	char list[2048]; /* "a, b, c"; what does not fit is left out */
};

/* @word and the names must last as long as @choices. */
void choices_init(struct choices *choices, const char *word);
void choices_add(struct choices *choices, const char *name);
/* Prints "OPTION 'WORD' is none of LIST" and a hint. Returns EXIT_USAGE. */
int choices_refuse(const struct choices *choices, const char *option);

/* "; did you mean NAME?", or "" for NULL. It lasts until the next call. */
const char *did_you_mean(const char *name);
/* The same for the one of @names that is close to @word. A NULL ends them. */
const char *did_you_mean_one_of(const char *word, const char *const *names);

#endif /* COMMON_CHOICES_H */
