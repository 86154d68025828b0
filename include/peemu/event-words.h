/* SPDX-License-Identifier: MIT */
/* Comparing what users type with the event table's names, without libc. */
#ifndef PEEMU_EVENT_WORDS_H
#define PEEMU_EVENT_WORDS_H

/* As a word's length: up to its NUL. */
#define PEEMU_WHOLE (~0U)

/* Every name in the tables is shorter. */
#define PEEMU_WORD_MAX 32

/* Names are looked up at set-up only, so size matters more than speed. */
#define PEEMU_COLD \
	static inline __attribute__((__cold__, __no_instrument_function__))

/* The kernel has no <stddef.h> to offer. */
#ifdef __cplusplus
#define PEEMU_NULL 0
#else
#define PEEMU_NULL ((void *)0)
#endif

/* The word packed after @word. */
PEEMU_COLD const char *peemu_word_next(const char *word)
{
	while (*word++)
		;
	return word;
}

PEEMU_COLD char peemu_word_fold(char c)
{
	if (c >= 'A' && c <= 'Z')
		return c - 'A' + 'a';
	return c == '-' ? '_' : c;
}

/* Whether @word, in any letter case and with '-' for '_', spells @name. */
PEEMU_COLD int peemu_word_is(const char *word, unsigned int len,
			     const char *name)
{
	for (; len && *word; len--)
		if (peemu_word_fold(*word++) != *name++)
			return 0;
	return !*name;
}

/* A search for the name that @word was meant to be. */
struct peemu_guess {
	const char *word;
	unsigned int len;
	unsigned int distance;
	const char *best;
};

/* Keep @name if it is fewer edits away than the best so far. */
PEEMU_COLD void peemu_guess_try(struct peemu_guess *guess, const char *name)
{
	unsigned int size = peemu_word_next(name) - name - 1;
	unsigned char edits[PEEMU_WORD_MAX];
	unsigned int i, j, diagonal, cost;

	for (j = 0; j < PEEMU_WORD_MAX; j++)
		edits[j] = j;
	for (i = 0; i < guess->len && i < PEEMU_WORD_MAX && guess->word[i];
	     i++) {
		char c = peemu_word_fold(guess->word[i]);

		diagonal = edits[0]++;
		for (j = 1; j <= size; j++) {
			cost = diagonal + (c != name[j - 1]);
			diagonal = edits[j];
			if (diagonal < cost)
				cost = diagonal + 1;
			if (edits[j - 1] < cost)
				cost = edits[j - 1] + 1;
			edits[j] = cost;
		}
	}
	if (edits[size] < guess->distance) {
		guess->distance = edits[size];
		guess->best = name;
	}
}

#endif /* PEEMU_EVENT_WORDS_H */
