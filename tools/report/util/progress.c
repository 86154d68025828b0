// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "common/util/escape.h"
#include "common/util/number.h"
#include "common/util/terminal.h"
#include "common/util/util.h"
#include "report/util/progress.h"

#define QUIET_NS (500 * NSEC_PER_MSEC)
#define REDRAW_NS (200 * NSEC_PER_MSEC)
#define LINE_SIZE 512

static uint64_t next_ns;
static const char *job;
static bool muted;
static int shown;

void progress_clear(void)
{
	/* Write spaces, since a serial console may not know escape codes. */
	if (shown)
		fprintf(stderr, "\r%*s\r", shown, "");
	shown = 0;
}

bool progress_mute(bool mute)
{
	bool before = muted;

	progress_clear();
	muted = mute;
	return before;
}

void progress_job(const char *name)
{
	job = name;
}

static void draw(const char *what, uint64_t done, uint64_t total)
{
	char bytes[NUMBER_LEN], share[NUMBER_LEN] = "";
	char line[LINE_SIZE], safe[ESCAPED_SIZE(LINE_SIZE)];

	if (total)
		snprintf(share, sizeof(share), "%.0f%% of ",
			 100.0 * done / total);
	snprintf(line, sizeof(line), "%s%s%s: %s%s", job ?: "", job ? ", " : "",
		 what, share, human_bytes(bytes, total ?: done));
	/* @what may be a file's name. A line that wraps could not be wiped. */
	escape_terminal_copy(safe, sizeof(safe), line);
	progress_clear();
	shown = shorten_name(safe, terminal_width(stderr));
	fputs(safe, stderr);
}

void progress_show(const char *what, uint64_t done, uint64_t total)
{
	uint64_t now = monotonic_ns();

	if (!next_ns)
		next_ns = isatty(STDERR_FILENO) ? now + QUIET_NS : UINT64_MAX;
	if (muted || now < next_ns)
		return;
	next_ns = now + REDRAW_NS;
	draw(what, done, total);
}
