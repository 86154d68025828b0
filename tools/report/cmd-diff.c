// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/output/outfile.h"
#include "common/util/message.h"
#include "common/util/options.h"
#include "report/commands.h"
#include "report/diff/output.h"
#include "report/diff/tree.h"
#include "report/util/progress.h"

#define EXIT_UNDECIDED 3

#define OPTION_FAIL OPTION_OWN

static const struct option long_options[] = {
	{ "fail", required_argument, NULL, OPTION_FAIL },
	{ "format", required_argument, NULL, OPTION_FORMAT },
	{ "columns", required_argument, NULL, OPTION_COLUMNS },
	{ "output", required_argument, NULL, 'o' },
	{ "from", required_argument, NULL, OPTION_FROM },
	{ "to", required_argument, NULL, OPTION_TO },
	{ "sysroot", required_argument, NULL, OPTION_SYSROOT },
	{ "top", required_argument, NULL, OPTION_TOP },
	{ "filter", required_argument, NULL, OPTION_FILTER },
	{ "profile", required_argument, NULL, OPTION_PROFILE },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

static const char usage[] =
	"Usage: peemu diff OLD NEW [OPTION]...\n"
	"       peemu diff OLD... -- NEW... [OPTION]...\n"
	"Compare totals, regions and functions. OLD and NEW are recordings, or folders\n"
	"of them. Several runs a side give 95% confidence intervals.\n"
	"\n"
	"      --fail [NAME.]METRIC:LIMIT%\n"
	"                        a limit on the rise of a total, or of a region's or a\n"
	"                        function's metric: decode.instructions:1%. A negative\n"
	"                        one limits a fall. May be repeated. A total is the\n"
	"                        command's own; board.METRIC is the whole board's.\n"
	"                        decode.instructions_per_call limits a call's cost.\n"
	"      --format FORMAT   table, csv, json, html, markdown (.md) or junit (.xml)\n"
	"  -o, --output OUT      write to OUT, whose ending chooses the format\n"
	"      --from PLACE, --to PLACE, --sysroot DIR, --filter TEXT,\n"
	"      --profile KIND, -a\n"
	"                        as for peemu report\n"
	"      --columns LIST    only these columns; +NAME adds one; or all\n"
	"      --top N           the N regions and N functions that changed most\n"
	"\n"
	"Exit status: 0; 1 for a regression, a new run that failed, or an error; 2 for\n"
	"bad usage; 3 if --fail cannot be decided, since the runs are too noisy or not\n"
	"comparable.\n"
	"\nExamples:\n"
	"  peemu diff before.rec after.rec\n"
	"  peemu diff before.rec after.rec -o diff.html\n"
	"  peemu diff main branch --fail instructions:1% -o comment.md\n"
	"  peemu diff main branch --fail decode.time:5% -o junit.xml\n";

struct diff_request {
	struct report_options options;
	struct obstack pool;
	const char **paths;
	size_t nr_paths, nr_old;
	struct gate *gates;
	size_t nr_gates;
	const struct diff_format *format;
	struct diff_tree tree;
};

static int take_option(void *context, int option, const char *arg)
{
	struct diff_request *r = context;

	switch (option) {
	case 1:
		array_add(r->paths, r->nr_paths, arg);
		return 0;
	case OPTION_FAIL:
		r->gates = grow(r->gates, r->nr_gates, sizeof(*r->gates));
		return gate_parse(&r->gates[r->nr_gates++], &r->pool, arg);
	}
	return options_take(&r->options, option, arg);
}

/* Takes options and paths up to the end, or up to a "--". */
static int take_options(struct diff_request *r, int argc, char **argv)
{
	static const struct options options = { usage, "-:o:ah", long_options,
						take_option };

	optind = 0;
	return options_parse(&options, r, argc, argv);
}

static int parse(struct diff_request *r, int argc, char **argv)
{
	int ret = take_options(r, argc, argv);

	if (!ret && optind < argc) {
		int last = optind - 1;

		r->nr_old = r->nr_paths;
		ret = take_options(r, argc - last, argv + last);
		if (!ret && last + optind < argc)
			return msg_usage("there is more than one '--'");
	}
	if (ret)
		return ret;
	if (!r->nr_old && r->nr_paths == 2)
		r->nr_old = 1;
	if (r->nr_paths < 2 || r->nr_old == r->nr_paths)
		return msg_usage("name an old and a new recording");
	if (!r->nr_old)
		return msg_usage("which of the %zu recordings are old? Put -- between the old and the new",
				 r->nr_paths);
	r->format = diff_format_choose(&r->options);
	return r->format ? 0 : EXIT_USAGE;
}

/* FILE.old is an earlier run, which peemu record has put aside. */
static int may_be_run(const struct dirent *entry)
{
	const char *ending = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && (!ending || strcmp(ending, ".old"));
}

/*
 * A folder of runs may also hold the program and its logs, which are skipped.
 * But a recording that was cut off must be reported, even if it has only the
 * name or the start of the magic number.
 */
static bool is_recording(const char *path)
{
	char magic[sizeof(REC_MAGIC) - 1] = "";
	const char *ending = strrchr(path, '.');
	struct stat st;
	ssize_t got;
	int fd;

	if (ending && !strcasecmp(ending, ".rec"))
		return true;
	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	/* report_open() will say why it cannot be read. */
	if (fd < 0)
		return true;
	got = read(fd, magic, sizeof(magic));
	close(fd);
	return got < 0 || (got && !memcmp(magic, REC_MAGIC, got));
}

static int add_run(struct diff *diff, enum side side, const char *path)
{
	outfile_source(path);
	progress_job(path);
	return diff_add(diff, side, path);
}

static int add_path(struct diff_request *r, struct diff *diff, enum side side,
		    const char *path)
{
	unsigned int before = diff->runs[side];
	struct dirent **entries;
	int nr = scandir(path, &entries, may_be_run, alphasort), ret = 0;

	if (nr < 0)
		return add_run(diff, side, path);
	for (int i = 0; i < nr; i++) {
		const char *file = pool_printf(&r->pool, "%s/%s", path,
					       entries[i]->d_name);

		if (!ret && is_recording(file))
			ret = add_run(diff, side, file);
		free(entries[i]);
	}
	free(entries);
	if (!ret && diff->runs[side] == before)
		return msg_error("the folder %s holds no recording", path);
	return ret;
}

static int run(struct diff_request *r, struct diff *diff)
{
	int ret = 0;

	if (r->format->write == diff_write_html)
		diff->tree = &r->tree;
	for (size_t i = 0; i < r->nr_gates; i++)
		diff->per_call |= r->gates[i].per_call;
	for (size_t i = 0; !ret && i < r->nr_paths; i++)
		ret = add_path(r, diff, i < r->nr_old ? OLD : NEW, r->paths[i]);
	if (ret)
		return ret;
	diff_finish(diff);
	for (size_t i = 0; !ret && i < r->nr_gates; i++)
		ret = gate_judge(&r->gates[i], diff);
	verdict_sort(diff);
	ret = ret ?: diff_output(diff, r->format);
	if (ret)
		return ret;
	if (verdict_fails(verdict_worst(diff)))
		return EXIT_FAILURE;
	return verdict_is_undecided(verdict_worst(diff)) ? EXIT_UNDECIDED :
							   EXIT_SUCCESS;
}

int cmd_diff(int argc, char **argv)
{
	struct diff_request request = {};
	struct diff diff;
	int status;

	pool_init(&request.pool);
	diff_init(&diff, &request.options);
	status = parse(&request, argc, argv) ?: run(&request, &diff);
	diff_tree_free(&request.tree);
	diff_free(&diff);
	options_free(&request.options);
	pool_free(&request.pool);
	free(request.paths);
	free(request.gates);
	return status;
}
