/* SPDX-License-Identifier: GPL-2.0 */
/* A terminal's size, and text that is wrapped or shortened to fit it. */
#ifndef COMMON_TERMINAL_H
#define COMMON_TERMINAL_H

#include <stdio.h>

/* The size that @fd reports; or LINES and COLUMNS; or 24 by 80. */
void terminal_size(int fd, unsigned int *rows, unsigned int *columns);
/*
 * How many columns a line to @out may fill, or 0 if @out is not a terminal.
 * Here COLUMNS comes before the reported size.
 */
unsigned int terminal_width(FILE *out);

/*
 * Writes @text, escaped, and a newline. The line holds @indent columns already.
 * Unless @width is 0, the text is broken between words so that no line is
 * wider, and later lines are indented too. Returns the number of lines.
 */
unsigned int wrap_text(FILE *out, unsigned int width, unsigned int indent,
		       const char *text);

/* The same, for the width that @out has. Use it for sentences. */
static inline void terminal_print(FILE *out, unsigned int indent,
				  const char *text)
{
	wrap_text(out, terminal_width(out), indent, text);
}

/* The same for a sentence that is written in pieces. */
struct sentence {
	FILE *out, *pieces;
	char *text;
	size_t size;
};

/* Returns the stream for the pieces, which are escaped and have no newline. */
FILE *sentence_begin(struct sentence *sentence, FILE *out);
void sentence_end(struct sentence *sentence, unsigned int indent);

/*
 * Shortens @name, which is escaped already, to @width columns or fewer. It keeps
 * both ends, and as much of an indent as it can. Returns the new width.
 */
size_t shorten_name(char *name, size_t width);

#endif /* COMMON_TERMINAL_H */
