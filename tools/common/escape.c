// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/escape.h"

/* Three bytes, each as \xNN. */
#define MAX_SHOWN 12

static const char hex[] = "0123456789abcdef";

uint32_t utf8_next(const char **text)
{
	static const uint32_t least[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *p = (const unsigned char *)(*text)++;
	unsigned int more, i;
	uint32_t c = *p;

	if (c < 0x80)
		return c;
	if (c < 0xc0 || c > 0xf4)
		return UTF8_INVALID;
	more = 1 + (c >= 0xe0) + (c >= 0xf0);
	c &= 0x3f >> more;
	for (i = 1; i <= more; i++) {
		if ((p[i] & 0xc0) != 0x80)
			return UTF8_INVALID;
		c = c << 6 | (p[i] & 0x3f);
	}
	if (c < least[more] || c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff))
		return UTF8_INVALID;
	*text += more;
	return c;
}

bool is_control(uint32_t c)
{
	return c < 0x20 || (c >= 0x7f && c < 0xa0) ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
	       c == 0xfffe || c == 0xffff;
}

/* The length of the printable ASCII that @text starts with, up to @most. */
static size_t plain_length(const char *text, size_t most)
{
	size_t len = 0;

	while (len < most && text[len] >= ' ' && text[len] <= '~')
		len++;
	return len;
}

/* Puts the next character in @shown as a terminal may see it. */
static size_t show_next(char shown[MAX_SHOWN], const char **text)
{
	const char *from = *text;
	uint32_t c = utf8_next(text);
	bool hide = c == UTF8_INVALID || is_control(c);
	size_t len = 0;

	do {
		if (hide) {
			shown[len++] = '\\';
			shown[len++] = 'x';
			shown[len++] = hex[(unsigned char)*from >> 4];
			shown[len++] = hex[*from & 15];
		} else {
			shown[len++] = *from;
		}
	} while (++from < *text);
	return len;
}

size_t escape_terminal(FILE *out, const char *text)
{
	size_t width = plain_length(text, SIZE_MAX);
	char shown[MAX_SHOWN];

	if (out)
		fwrite_unlocked(text, 1, width, out);
	for (text += width; *text;) {
		size_t len = show_next(shown, &text);

		width += shown[0] == '\\' ? len : 1;
		if (out)
			fwrite_unlocked(shown, 1, len, out);
	}
	return width;
}

bool escape_terminal_copy(char *to, size_t size, const char *text)
{
	char shown[MAX_SHOWN];

	for (;;) {
		size_t len = plain_length(text, size - 1);

		to = mempcpy(to, text, len);
		*to = '\0';
		text += len;
		size -= len;
		if (!*text)
			return true;
		len = show_next(shown, &text);
		if (len >= size)
			return false;
		to = mempcpy(to, shown, len);
		size -= len;
	}
}

void escape_csv(FILE *out, const char *text)
{
	char first = text[strspn(text, " ")];
	bool formula = first && strchr("=+-@", first);
	char shown[MAX_SHOWN];

	/* In many locales a spreadsheet splits at semicolons. */
	if (!formula && !strpbrk(text, "\",;")) {
		escape_terminal(out, text);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	while (*text) {
		if (*text == '"')
			putc_unlocked('"', out);
		fwrite_unlocked(shown, 1, show_next(shown, &text), out);
	}
	putc_unlocked('"', out);
}

void escape_json(FILE *out, const char *text)
{
	const char *run = text;

	putc_unlocked('"', out);
	while (*text) {
		const char *at = text;
		uint32_t c = utf8_next(&text);

		if (c != UTF8_INVALID && c != '"' && c != '\\' && c != '<' &&
		    !is_control(c))
			continue;
		fwrite_unlocked(run, 1, at - run, out);
		run = text;
		if (c == UTF8_INVALID)
			fputs(UTF8_REPLACEMENT, out);
		else if (c == '"')
			fputs("\\\"", out);
		else if (c == '\\')
			fputs("\\\\", out);
		else if (c == '<') /* C++ names are full of them */
			fputs("\\u003c", out);
		else
			fprintf(out, "\\u%04x", (unsigned int)c);
	}
	fwrite_unlocked(run, 1, text - run, out);
	putc_unlocked('"', out);
}
