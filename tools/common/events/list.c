// SPDX-License-Identifier: MIT
#include <peemu/event-list.h>

int peemu_event_is_cycles(const struct peemu_event *event)
{
	return event->name && !event->mode &&
	       peemu_word_is(event->name, PEEMU_WHOLE, PEEMU_CYCLES);
}

static PEEMU_COLD int is_separator(char c)
{
	return c == ',' || c == ';' || c == ' ' || (c >= '\t' && c <= '\r');
}

/* Moves @at to the next word. Returns its length, which is 0 at the end. */
static PEEMU_COLD unsigned int next_word(struct peemu_event_error *at)
{
	at->word += at->len;
	while (is_separator(*at->word))
		at->word++;
	for (at->len = 0; at->word[at->len]; at->len++)
		if (is_separator(at->word[at->len]))
			break;
	return at->len;
}

/* The mode that the word at @at ends in. Sets @len to the length without it. */
static PEEMU_COLD enum peemu_event_mode
split_mode(const struct peemu_event_error *at, unsigned int *len)
{
	char letter = peemu_word_fold(at->word[at->len - 1]);

	*len = at->len;
	if (at->len < 3 || at->word[at->len - 2] != ':' ||
	    (letter != 'u' && letter != 'k'))
		return PEEMU_MODE_BOTH;
	*len -= 2;
	return letter == 'u' ? PEEMU_MODE_USER : PEEMU_MODE_KERNEL;
}

static PEEMU_COLD const char *find_set(const struct peemu_event_error *at,
				       enum peemu_event_mode *mode)
{
	unsigned int len;

	*mode = split_mode(at, &len);
	return peemu_event_set_find(at->word, len);
}

unsigned int peemu_list_number(const char *word, unsigned int len)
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

/* Parses the name or code at @at. Returns 0, or -1 with @at->kind set. */
static PEEMU_COLD int parse_entry(const struct peemu_pmu_id *id,
				  struct peemu_event_error *at,
				  struct peemu_event *event)
{
	char first = peemu_word_fold(at->word[0]);
	unsigned int len;

	event->mode = split_mode(at, &len);
	event->name = peemu_event_resolve(id, at->word, len);
	event->code = event->name ?
			      (unsigned int)peemu_event_code(id, event->name) :
			      peemu_list_number(at->word, len);
	if (event->mode && event->name &&
	    peemu_word_is(event->name, PEEMU_WHOLE, PEEMU_CYCLES))
		event->code = peemu_event_code(id, "cpu_cycles");
	if (event->name || event->code != PEEMU_NO_CODE)
		return 0;
	at->len = len;
	at->kind = first >= 'a' && first <= 'z' ? PEEMU_EVENT_UNKNOWN_NAME :
						  PEEMU_EVENT_BAD_NUMBER;
	return -1;
}

/*
 * Inserts up to @room members of @set at @list[@at], and skips those that are
 * among the list's @count entries. Returns how many, or -1 if the core has none.
 */
static PEEMU_COLD int insert_set(const struct peemu_pmu_id *id, const char *set,
				 enum peemu_event_mode mode,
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
			if (list[i].code == (unsigned int)code &&
			    list[i].mode == mode)
				break;
		if (i < count || added == room)
			continue;
		for (i = count++; i > at + added; i--) {
			list[i].name = list[i - 1].name;
			list[i].code = list[i - 1].code;
			list[i].mode = list[i - 1].mode;
		}
		list[i].name = set;
		list[i].code = code;
		list[i].mode = mode;
		added++;
	}
	return known ? (int)added : -1;
}

int peemu_event_list_parse(const struct peemu_pmu_id *id, const char *text,
			   struct peemu_event *list, unsigned int max,
			   struct peemu_event_error *err)
{
	unsigned int count = 0, sets = 0, at = 0, room;
	int added, left = id->counters;
	enum peemu_event_mode mode;
	const char *set;

	err->word = text;
	for (err->len = 0; next_word(err);) {
		err->kind = PEEMU_EVENT_TOO_MANY;
		if (count + sets >= max)
			return -1;
		if (find_set(err, &mode))
			sets++;
		else if (parse_entry(id, err, &list[count]))
			return -1;
		else if (!peemu_event_is_cycles(&list[count++]))
			left--;
	}
	err->kind = PEEMU_EVENT_EMPTY;
	if (!count && !sets)
		return -1;
	if (left > (int)(max - count))
		left = max - count;

	/* Without a PMU every set is empty, which is not an error. */
	for (err->word = text; id->counters && next_word(err);) {
		set = find_set(err, &mode);
		if (!set) {
			at++;
			continue;
		}
		/* This is left / sets. A division would need libgcc. */
		for (room = 1; (int)((room + 1) * sets) <= left; room++)
			;
		added = insert_set(id, set, mode, list, count, at, room);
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

int peemu_event_list_parse_turns(struct peemu_pmu_id *id, const char *text,
				 struct peemu_event *list, unsigned int max,
				 struct peemu_event_error *err)
{
	int count = peemu_event_list_parse(id, text, list, max, err);
	int left = id->counters, i;
	enum peemu_event_mode mode;
	const char *set;

	if (count < 0 || !id->counters)
		return count;
	for (i = 0; i < count; i++)
		left -= !peemu_event_is_cycles(&list[i]);
	for (err->word = text, err->len = 0; next_word(err);) {
		set = find_set(err, &mode);
		if (set && peemu_word_is(set, PEEMU_WHOLE, "topdown"))
			left = -1;
	}
	if (left >= 0)
		return count;
	id->counters = max;
	return peemu_event_list_parse(id, text, list, max, err);
}
