// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/options.h"
#include "report/commands.h"
#include "report/format/formats.h"
#include "report/format/weight.h"
#include "report/util/progress.h"

enum {
	OPTION_VIEW = OPTION_OWN,
	OPTION_REVERSE,
	OPTION_MERGE,
	OPTION_THREADS,
	OPTION_HISTOGRAM,
	OPTION_FUNCTION,
	OPTION_DEPTH,
	OPTION_RATES,
	OPTION_WEIGHT,
	OPTION_PROCESS,
	OPTION_PHASES,
};

static const struct option long_options[] = {
	{ "view", required_argument, NULL, OPTION_VIEW },
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "input", required_argument, NULL, 'i' },
	{ "output", required_argument, NULL, 'o' },
	{ "from", required_argument, NULL, OPTION_FROM },
	{ "to", required_argument, NULL, OPTION_TO },
	{ "sysroot", required_argument, NULL, OPTION_SYSROOT },
	{ "sort", required_argument, NULL, 's' },
	{ "columns", required_argument, NULL, OPTION_COLUMNS },
	{ "reverse", no_argument, NULL, OPTION_REVERSE },
	{ "top", required_argument, NULL, OPTION_TOP },
	{ "filter", required_argument, NULL, OPTION_FILTER },
	{ "merge", no_argument, NULL, OPTION_MERGE },
	{ "threads", no_argument, NULL, OPTION_THREADS },
	{ "histogram", required_argument, NULL, OPTION_HISTOGRAM },
	{ "function", required_argument, NULL, OPTION_FUNCTION },
	{ "depth", required_argument, NULL, OPTION_DEPTH },
	{ "per-cpu", no_argument, NULL, 'A' },
	{ "rates", no_argument, NULL, OPTION_RATES },
	{ "weight", required_argument, NULL, OPTION_WEIGHT },
	{ "process", required_argument, NULL, OPTION_PROCESS },
	{ "phases", no_argument, NULL, OPTION_PHASES },
	{ "profile", required_argument, NULL, OPTION_PROFILE },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char usage[] =
	"Usage: peemu report FILE [--view VIEW] [--format FORMAT] [-o OUT] [OPTION]...\n"
	"Analyse a recording. FILE may be - for standard input.\n"
	"\n"
	"  -o, --output OUT      write to OUT, whose ending chooses the format\n"
	"      --from PLACE      start at a time (1.5s), a mark, a function, a region\n"
	"                        or \"trigger\"\n"
	"      --to PLACE        end there; NAME#3 is the third time that NAME occurs\n"
	"      --sysroot DIR     look here for the board's binaries; may be repeated\n"
	"  -A, --per-cpu         do not sum over CPUs\n"
	"      --rates           samples: counts per second\n"
	"  -s, --sort COLUMN     sort by any column; --reverse turns the order round\n"
	"      --columns LIST    only these columns; +NAME adds one; or all\n"
	"      --top N           only the first N rows\n"
	"      --filter TEXT     only names that hold TEXT, or match it as a wildcard\n"
	"      --process NAME    only this process; a PID works too\n"
	"  -a, --all-cpus        the functions of the whole board, not only the command's\n"
	"      --profile KIND    functions from calls (default, if traced) or samples\n"
	"      --phases          rows for each phase between marks\n"
	"      --merge           join functions of one name, across modules\n"
	"      --threads         split by thread\n"
	"      --histogram NAME  how long the calls of one function or region took\n"
	"      --function NAME   lines, instructions: only this function\n"
	"      --depth N         tree: only N levels\n"
	"      --weight MEASURE  weigh functions by time (default), an event, calls\n"
	"                        or samples\n";

static const char examples[] =
	"\nExamples:\n"
	"  peemu report run.rec\n"
	"  peemu report run.rec --view functions --top 10 --columns +self_cycles\n"
	"  peemu report run.rec --view samples -o samples.csv\n"
	"  peemu report run.rec --from 1.5s --to 2s -o run.html\n";

struct report_request {
	struct report_options options;
	const char *input;
	const struct format *format;
};

/* free() the result. */
static char *make_usage(void)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		out_of_memory();
	fprintf(out, "%s\nViews:\n", usage);
	for (const struct view *const *v = views; *v; v++)
		fprintf(out, "  %-14s%s\n", (*v)->name, (*v)->help);
	fputs("\nFormats:\n", out);
	for (const struct format *const *f = formats; *f; f++)
		fprintf(out, "  %-10s%-13s%s\n", (*f)->name,
			(*f)->endings[0] ?: "", (*f)->help);
	fputs(examples, out);
	if (fclose(out))
		out_of_memory();
	return text;
}

static int take_view(struct report_options *options, const char *name)
{
	struct choices choices;

	choices_init(&choices, name);
	for (const struct view *const *v = views; *v; v++) {
		if (!strcasecmp(name, (*v)->name)) {
			options->view = *v;
			return 0;
		}
		choices_add(&choices, (*v)->name);
	}
	return choices_refuse(&choices, "--view");
}

static int take_input(struct report_request *r, const char *path)
{
	if (r->input)
		return msg_usage("'%s' is a second recording; peemu diff compares several",
				 path);
	r->input = path;
	return 0;
}

static int take_option(void *context, int option, const char *arg)
{
	struct report_request *r = context;
	struct report_options *o = &r->options;

	switch (option) {
	case OPTION_VIEW:
		return take_view(o, arg);
	case 'i':
		return take_input(r, arg);
	case 's':
		o->sort = arg;
		break;
	case OPTION_REVERSE:
		o->reverse = true;
		break;
	case OPTION_MERGE:
		o->merge = true;
		break;
	case OPTION_THREADS:
		o->threads = true;
		break;
	case OPTION_HISTOGRAM:
		o->histogram = arg;
		break;
	case OPTION_FUNCTION:
		o->function = arg;
		break;
	case OPTION_DEPTH:
		return option_count("--depth", arg, &o->depth);
	case 'A':
		o->per_cpu = true;
		break;
	case OPTION_RATES:
		o->rates = true;
		break;
	case OPTION_WEIGHT:
		o->weight = arg;
		break;
	case OPTION_PROCESS:
		o->process = arg;
		return option_refuse("--process", arg,
				     *arg ? NULL : "expected a name or a PID");
	case OPTION_PHASES:
		o->phases = true;
		break;
	default:
		return options_take(o, option, arg);
	}
	return 0;
}

static const struct format *choose_format(const struct report_request *r)
{
	const struct format *format = format_choose(r->options.format,
						    r->options.output);
	struct choices choices;

	if (format)
		return format;
	choices_init(&choices, r->options.format ?: "");
	for (const struct format *const *f = formats; *f; f++)
		choices_add(&choices, (*f)->name);
	if (r->options.format)
		choices_refuse(&choices, "--format");
	else
		msg_usage("the ending of '%s' names no format; give --format one of %s",
			  r->options.output, choices.list);
	return NULL;
}

/* Returns the first view that takes all the options that were @given. */
static const struct view *likely_view(unsigned int given)
{
	static const struct view *const likely[] = { &view_summary,
						     &view_samples,
						     &view_functions,
						     &view_tree, &view_lines };

	if (given & (VIEW_PROCESS | VIEW_PHASES) &&
	    !(given & ~view_processes.takes))
		return &view_processes;
	for (size_t i = 0; i < ARRAY_SIZE(likely); i++)
		if (!(given & ~likely[i]->takes))
			return likely[i];
	return &view_summary;
}

/* An option that would be ignored is refused. */
static int check_options(struct report_options *o, const struct format *format)
{
	const struct {
		const char *name;
		unsigned int flag;
		bool given;
	} uses[] = {
		{ "--sort", VIEW_SORT, o->sort },
		{ "--reverse", VIEW_SORT, o->reverse },
		{ "--top", VIEW_TOP, o->top },
		{ "--filter", VIEW_FILTER, o->nr_filters },
		{ "--merge", VIEW_MERGE, o->merge },
		{ "--threads", VIEW_THREADS, o->threads },
		{ "--histogram", VIEW_HISTOGRAM, o->histogram },
		{ "--function", VIEW_FUNCTION, o->function },
		{ "--depth", VIEW_DEPTH, o->depth },
		{ "--per-cpu", VIEW_PER_CPU, o->per_cpu },
		{ "--rates", VIEW_RATES, o->rates },
		{ "--weight", VIEW_WEIGHT, o->weight },
		{ "--all-cpus", VIEW_PROFILE, o->whole_board },
		{ "--profile", VIEW_PROFILE, o->profile },
		{ "--process", VIEW_PROCESS, o->process },
		{ "--phases", VIEW_PHASES, o->phases },
	};
	unsigned int given = 0;

	for (size_t i = 0; i < ARRAY_SIZE(uses); i++)
		given |= uses[i].given ? uses[i].flag : 0;
	if (o->view && !format->table && (format->takes & VIEW_ANY) != VIEW_ANY)
		return msg_usage("--view does not apply to the %s format",
				 format->name);
	if (o->columns && !format->table)
		return msg_usage("--columns does not apply to the %s format",
				 format->name);
	if (format->table && !o->view)
		o->view = likely_view(given);
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		unsigned int flag = uses[i].flag;

		if (!uses[i].given)
			continue;
		if (!(flag & (format->table ? VIEW_ANY : format->takes)))
			return msg_usage("%s does not apply to the %s format",
					 uses[i].name, format->name);
		if (format->table && !(flag & o->view->takes))
			return msg_usage("%s does not apply to the %s view",
					 uses[i].name, o->view->name);
	}
	return 0;
}

static int parse(struct report_request *r, int argc, char **argv)
{
	char *help = make_usage();
	const struct options options = { help, ":i:o:s:aAh", long_options,
					 take_option };
	int ret = options_parse(&options, r, argc, argv);

	free(help);
	while (!ret && optind < argc)
		ret = take_input(r, argv[optind++]);
	if (ret)
		return ret;
	if (!r->input) {
		msg_usage("name a recording, as written by peemu record");
		return EXIT_USAGE;
	}
	r->format = choose_format(r);
	if (!r->format)
		return EXIT_USAGE;
	r->options.threads |= r->format->by_thread;
	outfile_source(r->input);
	return check_options(&r->options, r->format);
}

/* Graphs check --weight themselves, and may also be weighed by calls. */
static int check_weight(const struct report_request *r, struct report *report)
{
	struct weight weight;
	int ret;

	if (!r->options.weight ||
	    (!r->format->table && r->format != &format_xlsx))
		return 0;
	ret = weight_choose(report, &weight);
	if (ret)
		return ret == VIEW_USAGE ? EXIT_USAGE : EXIT_FAILURE;
	if (weight.measure == WEIGHT_CALLS)
		return msg_usage("--weight calls does not apply to the %s format; use --sort calls",
				 r->format->name);
	return 0;
}

static int write_report(const struct report_request *r, struct report *report)
{
	const struct view *view = r->options.view;
	struct outfile output;
	int ret;

	if (view && !view->applies(report))
		return msg_error("%s has%s%s no %s", r->input,
				 r->options.process ? ", for that --process," :
						      "",
				 report_is_cut(report) ?
					 ", between --from and --to," :
					 "",
				 view->needs);
	ret = check_weight(r, report) ?:
		      outfile_open(&output, r->options.output, 0);
	if (ret)
		return ret;
	progress_job(r->options.output ? basename(r->options.output) : NULL);
	progress_mute(isatty(fileno(output.file)));
	if (r->format->binary && isatty(fileno(output.file))) {
		msg_usage("%s is not text; give -o FILE", r->format->name);
		ret = VIEW_USAGE;
	} else {
		ret = r->format->write(report, &output);
	}
	progress_mute(false);
	if (ret != VIEW_USAGE)
		return outfile_close(&output, ret);
	outfile_close(&output, -ECANCELED);
	return EXIT_USAGE;
}

static int run(const struct report_request *r)
{
	struct report *report = report_open(r->input, &r->options);
	int status;

	if (!report)
		return EXIT_FAILURE;
	status = write_report(r, report);
	/* Print warnings last, or the data would scroll them out of sight. */
	for (size_t i = 0; i < report->nr_warnings; i++)
		if (!report->warnings[i].calls_only ||
		    r->options.view != &view_samples)
			msg_warn("%s", report->warnings[i].text);
	report_close(report);
	return status;
}

int cmd_report(int argc, char **argv)
{
	struct report_request request = {};
	int status = parse(&request, argc, argv) ?: run(&request);

	options_free(&request.options);
	return status;
}
