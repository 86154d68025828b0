// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/util/escape.h"
#include "common/util/terminal.h"

#define MIN_COLUMNS 20U
#define MAX_SIZE 10000U
/* Text that starts further right goes on at the left, on its later lines. */
#define MIN_ROOM 16

/* Returns 0 unless @variable holds a number. */
static unsigned int size_from(const char *variable)
{
	const char *text = getenv(variable);
	uint64_t size;

	return !text || peemu_parse_count(text, &size) ? 0 :
							 MIN(size, MAX_SIZE);
}

void terminal_size(int fd, unsigned int *rows, unsigned int *columns)
{
	struct winsize size = {};

	/* A serial console reports a size of 0. */
	ioctl(fd, TIOCGWINSZ, &size);
	*rows = size.ws_row ?: size_from("LINES") ?: 24;
	*columns = size.ws_col ?: size_from("COLUMNS") ?: 80;
}

unsigned int terminal_width(FILE *out)
{
	unsigned int rows, columns;
	int saved = errno;

	/* errno may hold the cause of a failed write, which is not yet reported. */
	if (!isatty(fileno(out))) {
		errno = saved;
		return 0;
	}
	terminal_size(fileno(out), &rows, &columns);
	columns = size_from("COLUMNS") ?: columns;
	/* Some terminals wrap on a write to the last column. */
	return MAX(columns, MIN_COLUMNS) - 1;
}

/* A list may break after a comma, but a number such as 1,000 may not. */
static bool follows_list_comma(const char *text, const char *at)
{
	return at[-1] == ',' &&
	       !(at - text > 1 && isdigit((unsigned char)at[-2]) &&
		 isdigit((unsigned char)*at));
}

/* Where the line that starts at @text ends, if it has @room columns. */
static const char *find_break(const char *text, size_t room)
{
	const char *at = text, *word_end = NULL;
	size_t used = 0;

	while (*at) {
		const char *next = at;

		if (at > text && (*at == ' ' || follows_list_comma(text, at)))
			word_end = at;
		used += escape_next(NULL, &next);
		if (used > room)
			return word_end ?: at > text ? at : next;
		at = next;
	}
	return at;
}

unsigned int wrap_text(FILE *out, unsigned int width, unsigned int indent,
		       const char *text)
{
	unsigned int lines = 1;

	if (width && indent + MIN_ROOM > width &&
	    indent + escape_terminal(NULL, text) > width) {
		putc('\n', out);
		indent = 0;
		lines++;
	}
	for (;; lines++) {
		const char *end = find_break(text,
					     width ? width - indent : SIZE_MAX);

		while (text < end)
			escape_next(out, &text);
		putc('\n', out);
		text += strspn(text, " ");
		if (!*text)
			return lines;
		fprintf(out, "%*s", (int)indent, "");
	}
}

FILE *sentence_begin(struct sentence *sentence, FILE *out)
{
	*sentence = (struct sentence){ .out = out };
	if (terminal_width(out))
		sentence->pieces = open_memstream(&sentence->text,
						  &sentence->size);
	return sentence->pieces ?: out;
}

void sentence_end(struct sentence *sentence, unsigned int indent)
{
	if (sentence->pieces)
		fclose(sentence->pieces);
	terminal_print(sentence->out, indent, sentence->text ?: "");
	free(sentence->text);
}
