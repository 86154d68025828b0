/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Names and labels as the formats show them: valid UTF-8, with control
 * characters and stray bytes as \xNN, just as on a terminal.
 */
#ifndef FORMAT_TEXT_H
#define FORMAT_TEXT_H

#include <stddef.h>
#include <stdio.h>

/* This includes the NUL. It is the limit of a spreadsheet's cell. */
#define TEXT_SIZE 32768

/* Returns @to. Text that does not fit ends in an ellipsis. */
char *text_show(char to[TEXT_SIZE], const char *text);
/* Writes a JSON string, with its quotes. */
void text_json(FILE *out, const char *text);
/* Writes the content of an XML or HTML element, or an attribute's value. */
void text_xml(FILE *out, const char *text);

/* What goes before item @index of a JSON list. */
static inline const char *comma(size_t index)
{
	return index ? "," : "";
}

#endif /* FORMAT_TEXT_H */
