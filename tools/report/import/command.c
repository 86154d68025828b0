// SPDX-License-Identifier: GPL-2.0
/* peemu import: options, the kind of input, and the output file. */
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/output/outfile.h"
#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/options.h"
#include "report/import/command.h"
#include "report/import/coresight/coresight.h"
#include "report/import/logs/logs.h"
#include "report/util/progress.h"

static const char usage[] =
	"Usage: peemu import INPUT -o FILE [OPTIONS]\n"
	"Turn another tool's trace into a recording, for peemu report.\n"
	"\n"
	"INPUT is a TI elemlog dump, a CoreSight snapshot's folder, a DS-5 trace\n"
	"report or a Hexagon pctrace; - is standard input.\n"
	"\n"
	"  -o, --output FILE      the recording to write\n"
	"      --type TYPE        elemlog, coresight, ds5 or pctrace (else by content)\n"
	"      --source ID        one CoreSight trace ID or Hexagon thread\n"
	"      --hz RATE          cycles a second, for timelines in real time\n"
	"      --timestamp-hz RATE  the same for a CoreSight trace's timestamps\n"
	"Symbols; the first two can be repeated:\n"
	"      --elf FILE[@ADDR]  an ELF file, and where its .text was loaded\n"
	"      --symbols FILE     System.map, nm's output, or edk2's log or script\n"
	"      --offsets          load addresses are added to an ELF file's own\n"
	"      --sysroot DIR      where debug files, and those that edk2 names, are\n"
	"elemlog:\n"
	"      --records N        read N records, as log_idx gives\n"
	"      --divisor N        stamps to a cycle (default: 2 for core code 3, else 1)\n"
	"      --overhead E,X     the hooks' entry and exit offsets, not the log's\n"
	"\nExamples:\n"
	"  peemu import log.dat --elf firmware.elf -o firmware.rec\n"
	"  peemu import snapshot --source 0x10 --symbols System.map -o cpu0.rec\n";

struct importer {
	const char *name;
	bool (*matches)(char *head);
	void (*import)(struct input *in);
};

/* The loosest test comes last. */
static const struct importer kinds[] = {
	{ "coresight", is_snapshot, import_coresight },
	{ "pctrace", is_pctrace, import_pctrace },
	{ "ds5", is_ds5, import_ds5 },
	{ "elemlog", is_elemlog_text, import_elemlog },
};

#define ELEMLOG_KIND (&kinds[ARRAY_SIZE(kinds) - 1])

struct import_request {
	struct import import;
	struct layout layout;
	const struct importer *kind;
	const char *input, *output;
	const char **symbols;
	size_t nr_symbols;
};

enum {
	OPT_TYPE = 256,
	OPT_SOURCE,
	OPT_HZ,
	OPT_TIMESTAMP_HZ,
	OPT_SYMBOLS,
	OPT_OFFSETS,
	OPT_SYSROOT,
	OPT_RECORDS,
	OPT_DIVISOR,
	OPT_OVERHEAD,
};

/* --elf and --symbols are the same: the file's content decides. */
static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "help", no_argument, NULL, 'h' },
	{ "type", required_argument, NULL, OPT_TYPE },
	{ "source", required_argument, NULL, OPT_SOURCE },
	{ "hz", required_argument, NULL, OPT_HZ },
	{ "timestamp-hz", required_argument, NULL, OPT_TIMESTAMP_HZ },
	{ "elf", required_argument, NULL, OPT_SYMBOLS },
	{ "symbols", required_argument, NULL, OPT_SYMBOLS },
	{ "offsets", no_argument, NULL, OPT_OFFSETS },
	{ "sysroot", required_argument, NULL, OPT_SYSROOT },
	{ "records", required_argument, NULL, OPT_RECORDS },
	{ "divisor", required_argument, NULL, OPT_DIVISOR },
	{ "overhead", required_argument, NULL, OPT_OVERHEAD },
	{},
};

static int parse_number(const char *option, const char *text, uint64_t least,
			uint64_t most, uint64_t *value)
{
	const char *why = peemu_parse_count(text, value);

	if (why)
		return option_refuse(option, text, why);
	if (*value < least || *value > most)
		return msg_usage("%s '%s': expected %" PRIu64 " to %" PRIu64,
				 option, text, least, most);
	return 0;
}

static int parse_type(struct import_request *request, const char *name)
{
	struct peemu_guess guess;

	if (!strcasecmp(name, "ds-5"))
		name = "ds5";
	peemu_guess_init(&guess, name, PEEMU_WHOLE);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!strcasecmp(name, kinds[i].name)) {
			request->kind = &kinds[i];
			return 0;
		}
		peemu_guess_try(&guess, kinds[i].name);
	}
	return msg_usage("--type '%s': expected elemlog, coresight, ds5 or pctrace%s",
			 name, did_you_mean(guess.best));
}

static int parse_overhead(struct import *im, const char *arg)
{
	char *second = import_text(im, arg), *first = strsep(&second, ",");
	uint64_t *costs = im->options.overhead;

	if (!second)
		return option_refuse("--overhead", arg,
				     "expected two numbers, as in 10,6");
	im->options.has_overhead = true;
	return parse_number("--overhead", first, 0, MAX_HOOK_COST, costs) ?:
		       parse_number("--overhead", second, 0, MAX_HOOK_COST,
				    costs + 1);
}

static int take_option(void *context, int option, const char *arg)
{
	struct import_request *request = context;
	struct import_options *to = &request->import.options;
	uint64_t value = 0;
	int status;

	switch (option) {
	case 'o':
		request->output = arg;
		return 0;
	case OPT_TYPE:
		return parse_type(request, arg);
	case OPT_SOURCE:
		status = parse_number("--source", arg, 0, TRACE_IDS - 1,
				      &value);
		to->source = value;
		return status;
	case OPT_HZ:
		return parse_number("--hz", arg, 1, 100 * NSEC_PER_SEC,
				    &to->hz);
	case OPT_TIMESTAMP_HZ:
		return parse_number("--timestamp-hz", arg, 1,
				    100 * NSEC_PER_SEC, &to->timestamp_hz);
	case OPT_SYMBOLS:
		request->symbols[request->nr_symbols++] = arg;
		return 0;
	case OPT_OFFSETS:
		to->offsets = true;
		return 0;
	case OPT_SYSROOT:
		to->sysroot = arg;
		return 0;
	case OPT_RECORDS:
		return parse_number("--records", arg, 1, INT64_MAX,
				    &to->records);
	case OPT_DIVISOR:
		return parse_number("--divisor", arg, 1, 1024, &to->divisor);
	case OPT_OVERHEAD:
		return parse_overhead(&request->import, arg);
	default:
		return EXIT_USAGE;
	}
}

static int check_request(struct import_request *request, int argc, char **argv)
{
	if (optind == argc)
		return msg_usage("give the trace to import");
	if (optind + 1 < argc)
		return msg_usage("'%s': one trace is imported at a time; symbols go with --elf",
				 argv[optind + 1]);
	request->input = argv[optind];
	outfile_protect(request->input);
	if (!request->output)
		return msg_usage("give the recording to write, with -o FILE");
	if (!strcmp(request->output, "-") && isatty(STDOUT_FILENO))
		return msg_usage("a recording is binary; give -o FILE");
	return 0;
}

static bool is_elf(const char *head, size_t size)
{
	return size >= SELFMAG && !memcmp(head, ELFMAG, SELFMAG);
}

/* @argument is FILE or FILE@ADDRESS, unless a file has that very name. */
static void load_symbols(struct import *im, const char *argument)
{
	char *path = import_text(im, argument), *at = strrchr(path, '@');
	size_t before = im->layout->nr_symbols, size;
	enum placement how = PLACE_AS_LINKED;
	const char *head, *end;
	uint64_t address = 0;
	struct input in;

	if (at && access(path, F_OK)) {
		end = scan_hex(at + 1, &address);
		if (!end || *end) {
			import_fail(im,
				    "%s is no file, and '%s' is no hex address",
				    path, at + 1);
			return;
		}
		*at = '\0';
		how = im->options.offsets ? PLACE_OFFSET : PLACE_TEXT;
	}
	if (!input_open_text(&in, im, path, NULL)) {
		size = input_peek(&in, &head);
		if (how != PLACE_AS_LINKED || is_elf(head, size))
			layout_load_elf(im, path, how, address);
		else
			layout_load_text(&in);
	}
	input_close(&in);
	if (im->layout->nr_symbols == before)
		import_warn(im, "%s has no function's symbol; is it stripped?",
			    path);
}

static const struct importer *recognize(struct input *in)
{
	const char *head, *why = "";
	size_t size = input_peek(in, &head);

	if (is_elemlog_raw(head, size))
		return ELEMLOG_KIND;
	for (size_t i = 0; i < ARRAY_SIZE(kinds) && !memchr(head, 0, size);
	     i++) {
		if (kinds[i].matches(pool_text(&in->import->pool, head, size)))
			return &kinds[i];
	}
	if (!size)
		why = "it is empty";
	else if (is_elf(head, size))
		why = "it is an ELF file, which goes with --elf";
	else if (size >= 8 && !memcmp(head, REC_MAGIC, 8))
		why = "it is a recording already, for peemu report";
	else if (memchr(head, 0, size))
		why = "it is no raw elemlog, and no text; of a snapshot, give the folder";
	else
		why = "it is like no elemlog, snapshot, DS-5 report or pctrace; try --type";
	import_fail(in->import, "cannot import %s: %s", in->path, why);
	return NULL;
}

/* Refuses an option that would have no effect, so that no one relies on it. */
static int check_options(struct import *im, const struct importer *kind)
{
	const struct import_options *given = &im->options;

	if (kind != ELEMLOG_KIND &&
	    (given->records || given->divisor || given->has_overhead))
		return import_fail(im,
				   "--records, --divisor and --overhead are for an elemlog, and this is of type %s",
				   kind->name);
	if (given->timestamp_hz && kind->import != import_coresight)
		return import_fail(im,
				   "--timestamp-hz is for a snapshot, and this is of type %s",
				   kind->name);
	if (given->source >= 0 &&
	    (kind == ELEMLOG_KIND || kind->import == import_ds5))
		return import_fail(im,
				   "--source is for a snapshot or a pctrace, and this is of type %s",
				   kind->name);
	return 0;
}

static void read_trace(struct import_request *request)
{
	struct import *im = &request->import;
	const struct importer *kind = request->kind;
	bool piped = !strcmp(request->input, "-");
	const char *path = piped ? "standard input" : request->input;
	struct input in;
	struct stat st;

	rec_meta(im->writer, "input", path);
	if (!piped && !stat(path, &st) && S_ISDIR(st.st_mode))
		path = pool_printf(&im->pool, "%s/" SNAPSHOT_FILE, path);
	if (!input_open_text(&in, im, path, piped ? stdin : NULL)) {
		kind = kind ?: recognize(&in);
		if (kind && !check_options(im, kind))
			kind->import(&in);
	}
	input_close(&in);
}

static int convert(struct import_request *request, int fd)
{
	struct import *im = &request->import;

	im->writer = fd < 0 ? NULL : rec_create_fd(fd);
	if (!im->writer)
		return -errno;
	for (size_t i = 0; i < request->nr_symbols && !im->failed; i++)
		load_symbols(im, request->symbols[i]);
	layout_finish(im);
	if (!im->failed)
		read_trace(request);
	progress_clear();
	if (!im->failed)
		return rec_close(im->writer);
	rec_abandon(im->writer);
	msg_error("%s", im->error);
	return -ECANCELED;
}

static int run(struct import_request *request, int argc, char **argv)
{
	static const struct options options = { usage, ":o:h", long_options,
						take_option };
	struct outfile output;
	int status;

	status = options_parse(&options, request, argc, argv) ?:
			 check_request(request, argc, argv)   ?:
			 outfile_open(&output, request->output,
				      OUTFILE_RECORDING);
	if (status)
		return status;
	progress_mute(isatty(fileno(output.file)));
	status = convert(request, dup(fileno(output.file)));
	progress_mute(false);
	status = outfile_close(&output, status);
	if (!status)
		msg_note("%s", request->import.outcome);
	return status;
}

int cmd_import(int argc, char **argv)
{
	struct import_request request = {};
	int status;

	import_init(&request.import);
	request.import.layout = &request.layout;
	request.symbols = zalloc(argc, sizeof(*request.symbols));
	status = run(&request, argc, argv);
	free(request.symbols);
	layout_free(&request.layout);
	import_free(&request.import);
	return status;
}
