// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <peemu/utf8.h>

#include "common/util/escape.h"

/* The longest escaped character has three bytes, each shown as \xNN. */
#define MAX_SHOWN 12
/* No character before the Hangul Jamo fills two columns. */
#define FIRST_WIDE 0x1100
#define UTF8_REPLACEMENT "\xef\xbf\xbd"

static const char hex[] = "0123456789abcdef";

/* The length of the printable ASCII that @text starts with, up to @most. */
static size_t plain_length(const char *text, size_t most)
{
	size_t len = 0;

	while (len < most && text[len] >= ' ' && text[len] <= '~')
		len++;
	return len;
}

bool is_plain(const char *text)
{
	return !text[plain_length(text, SIZE_MAX)];
}

/* Copies the next character to @shown, escaped if needed. Returns its size. */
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

/* The text is UTF-8 whatever the user's locale is, so use a locale for that. */
static size_t character_width(uint32_t c)
{
	static locale_t utf8;
	locale_t before;
	int width;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL) ?:
			       LC_GLOBAL_LOCALE;
	before = uselocale(utf8);
	width = wcwidth(c);
	uselocale(before);
	/* A bare image has no locales. The guess is never too narrow. */
	if (width < 0)
		return c < FIRST_WIDE ? 1 : 2;
	return width;
}

size_t escape_next(FILE *out, const char **text)
{
	const char *from = *text;
	char shown[MAX_SHOWN];
	size_t len = show_next(shown, text);

	if (out)
		fwrite_unlocked(shown, 1, len, out);
	return shown[0] & 0x80 ? character_width(utf8_next(&from)) : len;
}

size_t escape_terminal(FILE *out, const char *text)
{
	size_t width = plain_length(text, SIZE_MAX);

	if (out)
		fwrite_unlocked(text, 1, width, out);
	for (text += width; *text;)
		width += escape_next(out, &text);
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

void escape_csv(FILE *out, const char *text, const char *separator)
{
	bool formula = is_formula(text);
	char shown[MAX_SHOWN];

	/* In many locales a spreadsheet splits at semicolons. */
	if (!formula && !strpbrk(text, "\",;") &&
	    !(separator && strpbrk(text, separator))) {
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
