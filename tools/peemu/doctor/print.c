// SPDX-License-Identifier: GPL-2.0
/* Prints the doctor's lines, and counts them. */
#include <stdarg.h>
#include <string.h>

#include "common/util/message.h"
#include "common/util/terminal.h"
#include "peemu/doctor/doctor.h"

static const char *const labels[] = {
	[LINE_HEADING] = "",
	[LINE_OK] = "  ok    ",
	[LINE_SKIP] = "  skip  ",
	[LINE_NOTE] = "  note  ",
	[LINE_FAIL] = "  FAIL  ",
	[LINE_CAUSE] = "        cause: ",
	[LINE_REMEDY] = "        remedy: ",
};

static unsigned int printed[ARRAY_SIZE(labels)];

/* Each line goes out at once: a board that hangs shows how far it got. */
void print_line(enum line_kind kind, const char *format, ...)
{
	char text[512];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fputs(labels[kind], stdout);
	terminal_print(stdout, strlen(labels[kind]), text);
	fflush(stdout);
	printed[kind]++;
}

int print_verdict(void)
{
	printf("\nChecks: %u ok, %u failed, %u skipped\n", printed[LINE_OK],
	       printed[LINE_FAIL], printed[LINE_SKIP]);
	if (!printed[LINE_OK] && !printed[LINE_FAIL])
		return msg_error(
			"nothing could be tested, for the reasons above");
	return printed[LINE_FAIL] ? EXIT_FAILURE : 0;
}
