// SPDX-License-Identifier: MIT
/* Finds the name that a misspelt word is close to, by edit distance. */
#include <peemu/spelling.h>

/* A longer word gets no suggestion. */
#define MAX_WORD 63
#define MAX_EDITS 3
/* From this length on, the start of a name is taken to be short for it. */
#define MIN_PREFIX 4

void peemu_guess_init(struct peemu_guess *guess, const char *word,
		      unsigned int len)
{
	guess->word = word;
	guess->best = NULL;
	for (guess->len = 0; guess->len < len && word[guess->len];)
		guess->len++;
	/* About one letter in four may be wrong. */
	guess->most = (guess->len + 2) / 4;
	if (guess->most > MAX_EDITS)
		guess->most = MAX_EDITS;
}

static PEEMU_COLD int same(char a, char b)
{
	return peemu_word_fold(a) == peemu_word_fold(b);
}

static PEEMU_COLD unsigned int least(unsigned int a, unsigned int b)
{
	return a < b ? a : b;
}

/* An edit adds, drops or changes a letter, or swaps two neighbours. */
static PEEMU_COLD unsigned int count_edits(const char *word, unsigned int len,
					   const char *name)
{
	unsigned char rows[3][MAX_WORD + 1];
	unsigned char *older = rows[0], *old = rows[1], *row = rows[2];
	unsigned int i, j;

	for (j = 0; j <= len; j++)
		row[j] = j;
	for (i = 0; name[i] && i <= len + MAX_EDITS; i++) {
		unsigned char *spare = older;

		older = old;
		old = row;
		row = spare;
		row[0] = i + 1;
		for (j = 0; j < len; j++) {
			unsigned int cost = old[j] + !same(name[i], word[j]);

			cost = least(cost, least(old[j + 1], row[j]) + 1);
			if (i && j && same(name[i], word[j - 1]) &&
			    same(name[i - 1], word[j]))
				cost = least(cost, older[j - 1] + 1);
			row[j + 1] = cost;
		}
	}
	return row[len];
}

static PEEMU_COLD int is_short_for(const struct peemu_guess *guess,
				   const char *name)
{
	unsigned int i = 0;

	while (i < guess->len && same(guess->word[i], name[i]))
		i++;
	return i == guess->len && i >= MIN_PREFIX;
}

void peemu_guess_try(struct peemu_guess *guess, const char *name)
{
	unsigned int edits;

	if (guess->len > MAX_WORD)
		return;
	edits = count_edits(guess->word, guess->len, name);
	if (edits <= guess->most) {
		guess->best = name;
		guess->most = edits ? edits - 1 : 0;
	} else if (!guess->best && is_short_for(guess, name)) {
		guess->best = name;
	}
}

const char *peemu_event_nearest_n(const char *word, unsigned int len)
{
	struct peemu_guess guess;
	const char *name;

	peemu_guess_init(&guess, word, len);
	for (name = peemu_event_aliases; *name;
	     name = peemu_word_next(peemu_word_next(name)))
		peemu_guess_try(&guess, name);
	for (name = peemu_event_sets; *name; name = peemu_event_set_next(name))
		peemu_guess_try(&guess, name);
	for (name = peemu_event_names; *name; name = peemu_word_next(name))
		peemu_guess_try(&guess, name);
	return guess.best;
}

const char *peemu_event_nearest(const char *name)
{
	return peemu_event_nearest_n(name, PEEMU_WHOLE);
}
