/* SPDX-License-Identifier: GPL-2.0 */
/* Users' text (labels, symbols, paths) stays text in every output. */
#ifndef COMMON_ESCAPE_H
#define COMMON_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

/* Room for @len bytes of text once they are escaped, and a NUL. */
#define ESCAPED_SIZE(len) (4 * (len) + 1)

/*
 * Writes control characters and invalid bytes as \xNN. Returns the columns that
 * the text fills on a terminal; with a NULL @out it only counts them.
 */
size_t escape_terminal(FILE *out, const char *text);
/* Whether @text is all printable ASCII, and so needs no escaping. */
bool is_plain(const char *text);
/* As escape_terminal(), for one character that is not the NUL. It steps on. */
size_t escape_next(FILE *out, const char **text);
/*
 * Escapes @text into @to, whose @size is at least 1. Returns false if the text had
 * to be cut, which is done at a whole character.
 */
bool escape_terminal_copy(char *to, size_t size, const char *text);

/*
 * One CSV cell, quoted where needed. Text that a spreadsheet would run as a
 * formula gets a leading apostrophe. Control characters are as on a terminal,
 * so a row is always one line. @separator is NULL for the comma.
 */
void escape_csv(FILE *out, const char *text, const char *separator);

/*
 * A JSON string with its quotes, safe inside an HTML script element too.
 * Invalid bytes become U+FFFD.
 */
void escape_json(FILE *out, const char *text);

#endif /* COMMON_ESCAPE_H */
