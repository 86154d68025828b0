// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "common/util/escape.h"
#include "report/format/text.h"

#define ELLIPSIS "..."

char *text_show(char to[TEXT_SIZE], const char *text)
{
	if (!escape_terminal_copy(to, TEXT_SIZE - strlen(ELLIPSIS), text))
		strcat(to, ELLIPSIS);
	return to;
}

void text_json(FILE *out, const char *text)
{
	char shown[TEXT_SIZE];

	escape_json(out, text_show(shown, text));
}

void text_xml(FILE *out, const char *text)
{
	char shown[TEXT_SIZE];

	for (text = text_show(shown, text); *text; text++) {
		if (*text == '&')
			fputs("&amp;", out);
		else if (*text == '<')
			fputs("&lt;", out);
		else if (*text == '>')
			fputs("&gt;", out);
		else if (*text == '"')
			fputs("&quot;", out);
		else
			putc_unlocked(*text, out);
	}
}
