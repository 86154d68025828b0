// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "common/util/escape.h"
#include "common/util/terminal.h"

#define DOTS "..."
#define DOTS_LEN 3
/* An indent gives way, so that this much of the name is left. */
#define MIN_NAME 16U

/* The length of "operator<<", "operator()" or "->" at @at, or else 1. */
static size_t token_length(const char *at)
{
	if (*at == 'o' && !strncmp(at, "operator", 8))
		return 8 +
		       (strncmp(at + 8, "()", 2) ? strspn(at + 8, "<>=-") : 2);
	return at[0] == '-' && at[1] == '>' ? 2 : 1;
}

/* The bracket that closes the one at @at, or NULL. */
static const char *find_closing(const char *at)
{
	for (size_t depth = 0; *at; at += token_length(at)) {
		if (*at == '<' || *at == '(')
			depth++;
		else if ((*at == '>' || *at == ')') && !--depth)
			return at;
	}
	return NULL;
}

/*
 * A C++ method's own name is often in the middle, between long lists of template
 * arguments and parameters. So these go first: each one inside @keep others.
 */
static void drop_arguments(char *name, unsigned int keep)
{
	const char *from = name;
	unsigned int depth = 0;

	while (*from) {
		bool opens = *from == '<' || *from == '(';
		const char *end = from + token_length(from), *closing = NULL;

		if (opens && depth == keep)
			closing = find_closing(from);
		if (opens)
			depth++;
		else if (depth && (*from == '>' || *from == ')'))
			depth--;
		while (from < end)
			*name++ = *from++;
		if (closing && closing - from > DOTS_LEN) {
			name = mempcpy(name, DOTS, DOTS_LEN);
			from = closing;
		}
	}
	*name = '\0';
}

/* @name is @whole columns wide, which is more than @width. */
static void drop_middle(char *name, size_t whole, size_t width)
{
	size_t keep = width - DOTS_LEN, head = 0, passed;
	const char *cut = name, *tail = name;
	char *end;

	for (;;) {
		passed = head + escape_next(NULL, &tail);
		if (passed > keep / 2)
			break;
		head = passed;
		cut = tail;
	}
	while (head + whole - passed > keep)
		passed += escape_next(NULL, &tail);
	/* Over three columns are dropped, so their bytes have room for the dots. */
	end = mempcpy(name + (cut - name), DOTS, DOTS_LEN);
	memmove(end, tail, strlen(tail) + 1);
}

size_t shorten_name(char *name, size_t width)
{
	size_t whole = escape_terminal(NULL, name), indent;
	char *text;

	width = MAX(width, DOTS_LEN);
	if (whole <= width)
		return whole;
	text = name + strspn(name, " ");
	indent = MIN((size_t)(text - name), width - MIN(width, MIN_NAME));
	whole -= text - name;
	text = memmove(name + indent, text, strlen(text) + 1);
	width -= indent;
	for (int keep = 1; keep >= 0 && whole > width; keep--) {
		drop_arguments(text, keep);
		whole = escape_terminal(NULL, text);
	}
	if (whole > width)
		drop_middle(text, whole, width);
	return escape_terminal(NULL, name);
}
