// SPDX-License-Identifier: GPL-2.0
/*
 * A struct request, then a recording, for peemu report or peemu diff. The
 * checksums are put right first, and the mutator works on whole parts.
 */
#include <stdio.h>
#include <string.h>
#include <getopt.h>

#include "report/commands.h"
#include "report/format/formats.h"
#include "lib/recording.h"

#define MAX_WORDS 40
#define VALUE_SIZE 24
#define OPTION_SIZE (VALUE_SIZE + 16)

/* Beside the VIEW_* options. */
#define GIVE_FROM 0x10000
#define GIVE_TO 0x20000
#define GIVE_REVERSE 0x40000
#define GIVE_SYSROOT 0x80000
#define GIVE_WHOLE_BOARD 0x100000

struct request {
	uint8_t view; /* past the last: none, then peemu diff */
	uint8_t format;
	uint8_t count, runs;
	uint32_t options;
	char from[VALUE_SIZE], to[VALUE_SIZE], name[VALUE_SIZE];
	char column[VALUE_SIZE], gate[VALUE_SIZE];
};

const size_t recording_offset = sizeof(struct request);

static char words[MAX_WORDS][OPTION_SIZE];
static int nr_words;
static bool is_text;

static void give(bool wanted, const char *option, const char *value)
{
	if (wanted)
		snprintf(words[nr_words++], OPTION_SIZE, "%s%.*s", option,
			 VALUE_SIZE, value);
}

static void run(int (*command)(int argc, char **argv))
{
	char *argv[MAX_WORDS + 2] = { "fuzz" };
	int argc = 1 + nr_words;

	for (int i = 1; i < argc; i++)
		argv[i] = words[i - 1];
	nr_words = 0;
	optind = 0;
	command(argc, argv);
	fflush(stdout);
}

static void give_shared(const struct request *r, unsigned int options)
{
	const char count[] = { '1' + r->count % 9, '\0' };

	give(options & GIVE_FROM, "--from=", r->from);
	give(options & GIVE_TO, "--to=", r->to);
	give(options & GIVE_SYSROOT, "--sysroot=.", "");
	give(options & VIEW_FILTER, "--filter=", r->name);
	give(options & VIEW_PROFILE,
	     r->options & GIVE_WHOLE_BOARD ? "-a" : "--profile=samples", "");
	give(options & VIEW_TOP, "--top=", count);
	give(options & VIEW_DEPTH, "--depth=", count);
}

/* Only with options that apply, since any other ends the command at once. */
static void report(const struct request *r, const struct view *view,
		   const struct format *format)
{
	unsigned int takes = format->takes, options;

	if (format->table)
		takes = (view ?: &view_tree)->takes;
	options = r->options & (takes | GIVE_FROM | GIVE_TO | GIVE_SYSROOT);
	give(true, "new.rec", "");
	give(true, "--format=", format->name);
	if (view && (format->table || takes & VIEW_SORT))
		give(true, "--view=", view->name);
	give_shared(r, options);
	give(options & VIEW_SORT, "--sort=", r->column);
	give(r->options & GIVE_REVERSE && takes & VIEW_SORT, "--reverse", "");
	give(options & VIEW_MERGE, "--merge", "");
	give(options & VIEW_THREADS, "--threads", "");
	give(options & VIEW_HISTOGRAM, "--histogram=", r->name);
	give(options & VIEW_PER_CPU, "--per-cpu", "");
	give(options & VIEW_RATES, "--rates", "");
	give(options & VIEW_WEIGHT, "--weight=", r->column);
	give(options & VIEW_PROCESS, "--process=", r->name);
	give(options & VIEW_PHASES, "--phases", "");
	run(cmd_report);
}

/* old.rec may lack the last few parts of samples or calls. */
static void diff(const struct request *r, const struct format *format)
{
	give(true, "old.rec", "");
	give(r->runs & 1, "new.rec", "");
	give(true, "--", "");
	give(true, "new.rec", "");
	give(r->runs & 2, "old.rec", "");
	give(true, "--format=", format->table ? format->name : "table");
	give_shared(r, r->options & ~VIEW_DEPTH);
	give(r->gate[0], "--fail=", r->gate);
	run(cmd_diff);
}

/* No text of a recording or of an option may reach a terminal as it is. */
static ssize_t check_output(void *always_text, const char *data, size_t size)
{
	if ((always_text || is_text) && memchr(data, '\033', size))
		abort();
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const cookie_io_functions_t checked = { .write = check_output };
	FILE *out = stdout, *err = stderr;
	size_t nr_views = 0, nr_formats = 0, view;
	const struct format *format;
	struct request request;

	if (size < sizeof(request))
		return 0;
	memcpy(&request, data, sizeof(request));
	data += sizeof(request);
	size -= sizeof(request);
	while (views[nr_views])
		nr_views++;
	while (formats[nr_formats])
		nr_formats++;
	view = request.view % (nr_views + 2);
	format = formats[request.format % nr_formats];
	is_text = !format->binary || view > nr_views;

	save_recording("new.rec", data, size, 0);
	stdout = fopencookie(NULL, "w", checked);
	stderr = fopencookie(&is_text, "w", checked);
	if (view <= nr_views) {
		report(&request, views[view], format);
	} else {
		save_recording("old.rec", data, size, request.runs >> 2 & 3);
		diff(&request, format);
	}
	fclose(stdout);
	fclose(stderr);
	stdout = out;
	stderr = err;
	return 0;
}
