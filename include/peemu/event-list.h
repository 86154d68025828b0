/* SPDX-License-Identifier: MIT */
/* The one parser of event lists, such as "1, 0x44; r8 l2-miss cache". */
#ifndef PEEMU_EVENT_LIST_H
#define PEEMU_EVENT_LIST_H

#include "events.h"

/* The code of a name that the core lacks, and of PEEMU_CYCLES. */
#define PEEMU_NO_CODE (~0U)

/**
 * struct peemu_event - one entry of a list
 * @name: canonical, or NULL where the list gave a code
 * @code: that code, or the name's on the core that the list was parsed for
 */
struct peemu_event {
	const char *name;
	unsigned int code;
};

enum peemu_event_error_kind {
	PEEMU_EVENT_EMPTY,
	PEEMU_EVENT_UNKNOWN_NAME,
	PEEMU_EVENT_BAD_NUMBER,
	PEEMU_EVENT_TOO_MANY,
};

/**
 * struct peemu_event_error - why a list was refused
 * @kind: PEEMU_EVENT_EMPTY with a word is a set of which the core has nothing
 * @word: the word at fault, within the list's text
 * @len: its length
 */
struct peemu_event_error {
	enum peemu_event_error_kind kind;
	const char *word;
	unsigned int len;
};

/* Whether the entry is the cycle counter, which takes no event counter. */
PEEMU_COLD int peemu_event_is_cycles(const struct peemu_event *event)
{
	return event->name &&
	       peemu_word_is(event->name, PEEMU_WHOLE, PEEMU_CYCLES);
}

PEEMU_COLD int peemu_list_separates(char c)
{
	return c == ',' || c == ';' || c == ' ' || (c >= '\t' && c <= '\r');
}

/* Step @at to the next word; its length is 0 at the end. */
PEEMU_COLD unsigned int peemu_list_advance(struct peemu_event_error *at)
{
	at->word += at->len;
	while (peemu_list_separates(*at->word))
		at->word++;
	for (at->len = 0; at->word[at->len]; at->len++)
		if (peemu_list_separates(at->word[at->len]))
			break;
	return at->len;
}

/* The value of "68", "0x44" or "r44", or PEEMU_NO_CODE. */
PEEMU_COLD unsigned int peemu_list_number(const char *word, unsigned int len)
{
	unsigned int i = 0, value = 0, base, digit;

	if (peemu_word_fold(word[0]) == 'r')
		i++;
	if (word[i] == '0' && peemu_word_fold(word[i + 1]) == 'x')
		i += 2;
	if (i >= len)
		return PEEMU_NO_CODE;

	for (base = i ? 16 : 10; i < len; i++) {
		char c = peemu_word_fold(word[i]);

		if (c >= '0' && c <= '9')
			digit = c - '0';
		else if (c >= 'a' && c <= 'f')
			digit = c - 'a' + 10;
		else
			return PEEMU_NO_CODE;
		if (digit >= base || value >> 27)
			return PEEMU_NO_CODE;
		value = value * base + digit;
	}
	return value;
}

/* Read the word @at, which is no set. Returns 0, or -1 with its kind set. */
PEEMU_COLD int peemu_list_entry(const struct peemu_pmu_id *id,
				struct peemu_event_error *at,
				struct peemu_event *event)
{
	char first = peemu_word_fold(at->word[0]);

	event->name = peemu_event_resolve(id, at->word, at->len);
	event->code = event->name ?
			      (unsigned int)peemu_event_code(id, event->name) :
			      peemu_list_number(at->word, at->len);
	if (event->name || event->code != PEEMU_NO_CODE)
		return 0;
	at->kind = first >= 'a' && first <= 'z' ? PEEMU_EVENT_UNKNOWN_NAME :
						  PEEMU_EVENT_BAD_NUMBER;
	return -1;
}

/*
 * Insert up to @room members of @set at @list[@at], but none that the list's
 * @count entries hold already. Returns how many, or -1 if the core has none.
 */
PEEMU_COLD int peemu_list_insert(const struct peemu_pmu_id *id, const char *set,
				 struct peemu_event *list, unsigned int count,
				 unsigned int at, unsigned int room)
{
	unsigned int added = 0, known = 0, i;

	while (*(set = peemu_word_next(set))) {
		int code = peemu_event_code(id, set);

		if (code < 0)
			continue;
		known++;
		for (i = 0; i < count; i++)
			if (list[i].code == (unsigned int)code)
				break;
		if (i < count || added == room)
			continue;
		for (i = count++; i > at + added; i--) {
			list[i].name = list[i - 1].name;
			list[i].code = list[i - 1].code;
		}
		list[i].name = set;
		list[i].code = code;
		added++;
	}
	return known ? (int)added : -1;
}

/*
 * Parse @text into up to @max entries. Returns their count, or -1 with @err.
 *
 * Sets share the counters that the other entries leave, and each takes at
 * least one. The caller checks the codes' width and the number of counters.
 */
PEEMU_COLD int peemu_event_list_parse(const struct peemu_pmu_id *id,
				      const char *text,
				      struct peemu_event *list,
				      unsigned int max,
				      struct peemu_event_error *err)
{
	unsigned int count = 0, sets = 0, at = 0, room;
	int added, left = id->counters;
	const char *set;

	err->word = text;
	for (err->len = 0; peemu_list_advance(err);) {
		err->kind = PEEMU_EVENT_TOO_MANY;
		if (count + sets >= max)
			return -1;
		if (peemu_event_set_find(err->word, err->len))
			sets++;
		else if (peemu_list_entry(id, err, &list[count]))
			return -1;
		else if (!peemu_event_is_cycles(&list[count++]))
			left--;
	}
	err->kind = PEEMU_EVENT_EMPTY;
	if (!count && !sets)
		return -1;
	if (left > (int)(max - count))
		left = max - count;

	/* Where there is no PMU, a set is empty and that is no fault. */
	for (err->word = text; id->counters && peemu_list_advance(err);) {
		set = peemu_event_set_find(err->word, err->len);
		if (!set) {
			at++;
			continue;
		}
		/* left / sets, without libgcc's division. */
		for (room = 1; (int)((room + 1) * sets) <= left; room++)
			;
		added = peemu_list_insert(id, set, list, count, at, room);
		if (added < 0 && set != peemu_event_sets)
			return -1;
		if (added > 0) {
			count += added;
			at += added;
			left -= added;
		}
		sets--;
	}
	return count;
}

#endif /* PEEMU_EVENT_LIST_H */
