// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "common/output/folder.h"
#include "common/util/message.h"
#include "common/util/number.h"
#include "common/util/signals.h"
#include "peemu/cmd/commands.h"
#include "peemu/record/save.h"
#include "peemu/loop/loop.h"
#include "peemu/record/tracer.h"

#define DEFAULT_PERIOD_NS (10 * NSEC_PER_MSEC)
/* Whoever asks for stacks wants a profile, and that needs many samples. */
#define STACKS_PERIOD_NS NSEC_PER_MSEC
/* FLUSH_NS limits the data lost if we are killed, and SYNC_NS if power fails. */
#define FLUSH_NS NSEC_PER_SEC
#define SYNC_NS (3 * NSEC_PER_SEC)
#define SLACK_NS (FLUSH_NS / 4)

enum {
	OPT_SWITCHES = OPT_OWN,
	OPT_CALL_GRAPH,
	OPT_NO_JITTER,
	OPT_REMOTE,
};

/* How AArch64 stacks are saved. AArch32 stacks are always copied. */
enum call_graph {
	CALL_GRAPH_AUTO, /* frame records, until a binary turns out to have none */
	CALL_GRAPH_FP,
	CALL_GRAPH_DWARF,
};

struct record_run {
	struct run_loop loop;
	struct save save;
	struct tracer_options tracer_options;
	struct tracer *tracer;
	char events[PEEMU_TEXT_LEN];
	const char *trace_option; /* one that was given, or NULL */
	enum call_graph call_graph;
	uint64_t repeat; /* -r, or 0 */
	const char *folder; /* with -r */
	const char *board; /* --remote */
	char target[256]; /* -p, -t and -G, as they were given */
	uint64_t synced_size, sync_ns, flush_ns;
};

static const char usage[] =
	"Usage: peemu record [OPTION]... -o FILE [-- COMMAND [ARG]...]\n"
	"Record the whole board until Ctrl-C, for a time, or while COMMAND runs.\n"
	"The recording has each thread's counts, and the code that each sample found.\n\n"
	"  -o, --output FILE      the recording, or - for a pipe; an old one is FILE.old\n"
	"  -I, --interval PERIOD  50us to 1h; a bare number is ms (10ms; with -g, 1ms)\n"
	"  -F, --freq HZ          the same, as samples a second\n"
	"  -g                     save each sample's stack, for callers and flame graphs\n"
	"      --call-graph HOW   the same; on arm64, fp follows frame records, and dwarf\n"
	"                         always copies the stack\n"
	"      --no-jitter        sample exactly on each period; a profile may alias\n"
	"" SAMPLER_USAGE TARGET_USAGE
	"      --switches         also store each context switch, for a trace viewer\n"
	"  -r, --repeat N         make N recordings, in the folder that -o names\n"
	"      --remote BOARD     record on [USER@]BOARD over ssh; FILE is written here\n"
	"\nWith a COMMAND:\n" TRACER_USAGE "\nExamples:\n"
	"  peemu record -o run.rec -- ./codec clip.mp4\n"
	"  peemu record -g --duration 10 -o board.rec\n"
	"  peemu record -r 5 -o new -- ./codec clip.mp4\n"
	"  peemu record --remote root@board -g -o run.rec -- ./codec clip.mp4\n";

static const struct option long_options[] = {
	SAMPLER_OPTIONS,
	TARGET_OPTIONS,
	TRACER_LONG_OPTIONS,
	{ "switches", no_argument, NULL, OPT_SWITCHES },
	{ "freq", required_argument, NULL, 'F' },
	{ "call-graph", required_argument, NULL, OPT_CALL_GRAPH },
	{ "no-jitter", no_argument, NULL, OPT_NO_JITTER },
	{ "remote", required_argument, NULL, OPT_REMOTE },
	{ "repeat", required_argument, NULL, 'r' },
	{ "output", required_argument, NULL, 'o' },
	{},
};

static const char *set_call_graph(enum call_graph *how, const char *arg)
{
	if (!strcasecmp(arg, "fp"))
		*how = CALL_GRAPH_FP;
	else if (!strcasecmp(arg, "dwarf"))
		*how = CALL_GRAPH_DWARF;
	else
		return "give fp or dwarf, or -g alone, which chooses for you";
	return NULL;
}

static const char *set_frequency(struct peemu_config *config, const char *arg)
{
	uint64_t hz;

	if (peemu_parse_count(arg, &hz) || !hz ||
	    hz > NSEC_PER_SEC / PEEMU_MIN_PERIOD_NS)
		return "give 1 to 20000 samples a second";
	config->period_ns = NSEC_PER_SEC / hz;
	return NULL;
}

static int take_option(void *context, int option, const char *arg)
{
	const struct option *known = long_options;
	struct record_run *run = context;
	struct peemu_config *config = &run->loop.options.config;
	size_t used = strlen(run->target);

	if (option >= TRACER_OPT_FUNCTIONS) {
		while (known->val != option)
			known++;
		run->trace_option = known->name;
		return tracer_option(&run->tracer_options, option, arg);
	}
	switch (option) {
	case 'o':
		run->save.path = arg;
		return 0;
	case 'r':
		return option_count("-r", arg, &run->repeat);
	case OPT_REMOTE:
		run->board = arg;
		return 0;
	case OPT_SWITCHES:
		config->flags |= PEEMU_CONFIG_SWITCHES;
		return 0;
	case 'F':
		return option_refuse("-F", arg, set_frequency(config, arg));
	case 'g':
		config->flags |= PEEMU_CONFIG_STACKS;
		return 0;
	case OPT_CALL_GRAPH:
		config->flags |= PEEMU_CONFIG_STACKS;
		return option_refuse("--call-graph", arg,
				     set_call_graph(&run->call_graph, arg));
	case OPT_NO_JITTER:
		config->flags &= ~PEEMU_CONFIG_JITTER;
		return 0;
	case 'p':
	case 't':
	case 'G':
		snprintf(run->target + used, sizeof(run->target) - used,
			 "%s-%c %s", used ? " " : "", option, arg);
	}
	return sampler_option(&run->loop.options, option, arg);
}

/* Other values may name what only the board has, such as a process or a PMU. */
static int take_host_option(void *context, int option, const char *arg)
{
	switch (option) {
	case 'o':
	case 'r':
	case 'I':
	case 'F':
	case OPT_CALL_GRAPH:
	case OPT_DURATION:
	case OPT_BUFFER:
	case OPT_REMOTE:
		return take_option(context, option, arg);
	}
	return 0;
}

static int prepare_child(void *tracer)
{
	return tracer_child(tracer);
}

static int open_tracer(struct record_run *run)
{
	struct run_loop *loop = &run->loop;
	struct peemu_config *config = &loop->options.config;

	if (config->events[0])
		run->tracer_options.events = memcpy(run->events, config->events,
						    sizeof(run->events));
	run->tracer = tracer_open(&run->tracer_options);
	if (!run->tracer)
		return EXIT_FAILURE;
	/* With --functions, -e names the events of each call, not of samples. */
	if (run->tracer_options.functions)
		config->events[0] = '\0';
	config->spare = tracer_spare(run->tracer);
	if (tracer_spare_cycles(run->tracer))
		config->flags |= PEEMU_CONFIG_SPARE_CYCLES;
	loop->child.prepare = prepare_child;
	loop->child.context = run->tracer;

	/* Regions and calls need no samples, and perf's would disturb the calls. */
	loop->no_sampler = !config->period_ns && !config->cpus[0] &&
			   !run->target[0] && !loop->options.ddr[0] &&
			   !(config->flags &
			     (PEEMU_CONFIG_SWITCHES | PEEMU_CONFIG_STACKS)) &&
			   !device_usable() &&
			   (run->tracer_options.functions ||
			    !perf_source_usable());
	if (loop->no_sampler)
		msg_note(
			"recording no samples of the board: give -I, or run as root after 'insmod peemuperf.ko'");
	return 0;
}

static int on_records(struct run_loop *loop, const void *records, size_t size)
{
	struct record_run *run = loop->context;

	/* The module has batched these already, so flush them at once. */
	run->flush_ns = 0;
	return save_records(&run->save, records, size);
}

static int on_readings(struct run_loop *loop, const struct readings *readings,
		       size_t nr)
{
	struct record_run *run = loop->context;

	return save_readings(&run->save, readings, nr);
}

static int on_tracer(struct run_loop *loop)
{
	struct record_run *run = loop->context;

	if (!run->tracer)
		return 0;
	return tracer_drain(run->tracer) ?: save_check_room(&run->save);
}

static int on_names(struct run_loop *loop)
{
	struct record_run *run = loop->context;

	names_wake(run->save.names);
	loop->names_fd = names_fd(run->save.names);
	return 0;
}

/* Flushes and syncs new data when that is due, and sets the next wake-up. */
static int on_idle(struct run_loop *loop)
{
	struct record_run *run = loop->context;
	struct rec_writer *writer = run->save.writer;
	uint64_t now = monotonic_ns();
	int err = 0;

	if (rec_size(writer) == run->synced_size)
		return 0;
	if (!run->sync_ns)
		run->sync_ns = now + SYNC_NS;
	/* The slack lets a wake-up for samples do this work too. */
	loop->wake_ns = run->sync_ns + SLACK_NS;
	if (now + SLACK_NS >= run->sync_ns) {
		save_date(&run->save);
		err = rec_sync(writer);
		run->synced_size = rec_size(writer);
		run->sync_ns = 0;
		loop->wake_ns = 0;
	} else if (now >= run->flush_ns) {
		err = rec_flush(writer);
		run->flush_ns = now + FLUSH_NS;
	} else if (run->flush_ns + SLACK_NS < loop->wake_ns) {
		loop->wake_ns = run->flush_ns + SLACK_NS;
	}
	return save_result(&run->save, err);
}

static const struct loop_ops record_ops = {
	.records = on_records,
	.readings = on_readings,
	.extra = on_tracer,
	.names = on_names,
	.idle = on_idle,
};

/* Writes @arg, quoted as a shell needs it. */
static void put_argument(FILE *out, const char *arg)
{
	bool quote = !*arg || strpbrk(arg, " \t\n\"'\\$`|&;<>()*?[]{}#~!");

	if (quote)
		putc('\'', out);
	for (; *arg; arg++) {
		if (*arg == '\'')
			fputs("'\\'", out);
		putc(*arg, out);
	}
	if (quote)
		putc('\'', out);
}

static void save_command(struct save *save, char **argv)
{
	char text[4096] = "";
	FILE *out = fmemopen(text, sizeof(text) - 1, "w");

	if (!out)
		return;
	for (; *argv; argv++) {
		put_argument(out, *argv);
		if (argv[1])
			putc(' ', out);
	}
	fclose(out);
	rec_meta(save->writer, REC_META_COMMAND, text);
}

static void announce(const struct record_run *run)
{
	const struct run_loop *loop = &run->loop;
	const struct device *device = &loop->device;
	const struct peemu_info *info = &device->info;
	char period[NUMBER_LEN], size[NUMBER_LEN];
	unsigned int cpus = device_nr_running(device);
	uint64_t bytes = save_bytes_per_hour(info, cpus);
	const struct readings *pmus = sensors_readings(loop->pmus);

	if (pmus->nr_sensors)
		bytes += 3600 * NSEC_PER_SEC / pmus->sensor->period_ns *
			 round_size(pmus);
	msg_note("sampling %u %s%s every %s: about %s an hour, and more %s%s",
		 cpus, plural(cpus, "CPU", "CPUs"),
		 info->ddr.nr_values ? " and the DDR" : "",
		 human_time(period, info->period_ns), human_bytes(size, bytes),
		 loop->options.config.flags & PEEMU_CONFIG_STACKS ?
			 "for the stacks" :
			 "if many threads run",
		 loop->child.argv || loop->end_ns ? "" : "; Ctrl-C stops");
}

/* This comes before the first sample, which would else show our own work. */
static void open_names(struct record_run *run)
{
	struct run_loop *loop = &run->loop;
	struct peemu_config *config = &loop->options.config;
	struct names_config names = {
		.targets = &loop->options.targets,
		.child = &loop->child,
		.check_frames = config->flags & PEEMU_CONFIG_STACKS &&
				run->call_graph == CALL_GRAPH_AUTO,
	};

	run->save.names = names_open(&names);
	loop->names_fd = names_fd(run->save.names);
	if (!names_is_watching(run->save.names))
		config->batch_ns = MIN(config->batch_ns, NAMES_POLL_NS);
}

static int fill_recording(struct record_run *run)
{
	struct run_loop *loop = &run->loop;
	int status;

	if (loop->child.argv)
		save_command(&run->save, loop->child.argv);
	if (run->target[0])
		rec_meta(run->save.writer, REC_META_TARGET, run->target);
	if (!loop->no_sampler)
		open_names(run);
	if (loop_start(loop) ||
	    save_sensors(&run->save, loop->sensors, loop->pmus))
		return EXIT_FAILURE;
	if (!loop->no_sampler) {
		if (save_device(&run->save, &loop->device) ||
		    (run->call_graph == CALL_GRAPH_DWARF &&
		     device_copy_stacks(&loop->device, 0)))
			return EXIT_FAILURE;
		names_start(run->save.names, run->save.writer, &loop->device);
		announce(run);
	}
	if (run->tracer) {
		if (tracer_attach(run->tracer, loop->child.pid,
				  run->save.writer))
			return EXIT_FAILURE;
		loop->extra_fd = tracer_fd(run->tracer);
	}
	if (save_publish(&run->save))
		return EXIT_FAILURE;
	status = loop_run(loop);
	names_finish(run->save.names);
	if (run->tracer && tracer_finish(run->tracer))
		status = EXIT_FAILURE;
	if (!loop->no_sampler)
		save_changes(&run->save, &loop->device);
	save_date(&run->save);
	save_totals(&run->save, &loop->device);
	return status;
}

static void save_outcome(struct save *save, const struct run_loop *loop)
{
	const struct child *child = &loop->child;
	struct rec_outcome outcome = {
		.start_ns = child->start_ns,
		.end_ns = child->end_ns,
		.how = REC_OUTCOME_EXITED,
		.code = child->status,
	};

	if (child->pid) {
		outcome.how = REC_OUTCOME_RUNNING;
		outcome.end_ns = monotonic_ns();
	} else if (child->not_started) {
		outcome.how = REC_OUTCOME_NOT_STARTED;
	} else if (child->signal) {
		outcome.how = REC_OUTCOME_KILLED;
		outcome.code = child->signal;
	}
	if (loop->cut_short)
		outcome.flags |= REC_OUTCOME_TIME_LIMIT;
	if (loop->interrupted)
		outcome.flags |= REC_OUTCOME_INTERRUPTED;
	rec_write(save->writer, REC_OUTCOME, &outcome, sizeof(outcome), NULL,
		  0);
}

static int record(struct record_run *run)
{
	struct run_loop *loop = &run->loop;
	struct peemu_config *config = &loop->options.config;
	bool whole;
	int status;

	if (loop->child.argv && open_tracer(run))
		return EXIT_FAILURE;
	if (!config->period_ns)
		config->period_ns = config->flags & PEEMU_CONFIG_STACKS ?
					    STACKS_PERIOD_NS :
					    DEFAULT_PERIOD_NS;
	status = loop_open(loop);
	if (!status && run->folder)
		status = folder_make(run->folder);
	if (!status)
		status = save_create(&run->save);
	if (!status)
		status = fill_recording(run);
	whole = !status;
	/* Do this first, or a command that waits for buffer space never ends. */
	tracer_close(run->tracer);
	status = loop_close(loop, status);
	if (!run->save.writer)
		return status;
	if (loop->child.start_ns)
		save_outcome(&run->save, loop);
	if (save_finish(&run->save, whole) && !status)
		status = EXIT_FAILURE;
	return status;
}

/* Ctrl-C may come after the loop's end, while the file is synced. */
static bool was_interrupted(const struct run_loop *loop)
{
	struct caught_signal caught;

	while (signals_next(&caught))
		if (caught.number != SIGCHLD)
			return true;
	return loop->interrupted;
}

/* It stops at a run that fails or is interrupted, and keeps that run too. */
static int record_repeatedly(const struct record_run *like)
{
	int status = folder_check(like->save.path);

	for (uint64_t n = 1; !status && n <= like->repeat; n++) {
		struct record_run run = *like;
		char path[PATH_MAX];

		signals_reset();
		run.loop.context = &run;
		run.loop.quiet = n > 1;
		run.folder = like->save.path;
		run.save.path = path;
		status = folder_run_path(path, run.folder, n, run.repeat) ?:
				 record(&run);
		if (!status && !was_interrupted(&run.loop))
			continue;
		if (run.loop.start_ns && n < run.repeat)
			msg_note("stopped after run %" PRIu64 " of %" PRIu64, n,
				 run.repeat);
		break;
	}
	return status;
}

static int parse_arguments(struct record_run *run, int argc, char **argv,
			   int (*take)(void *context, int option,
				       const char *arg))
{
	const struct options options = {
		usage, "+:o:r:gF:" SAMPLER_LETTERS TARGET_LETTERS, long_options,
		take
	};
	struct child *child = &run->loop.child;

	*run = (struct record_run){
		.loop = {
			.ops = &record_ops,
			.context = run,
			.options.config.flags = PEEMU_CONFIG_PROFILE | PEEMU_CONFIG_JITTER,
			.child.timed = true,
			.with_sensors = true,
			.batch_ns = FLUSH_NS,
			.stored = true,
			.extra_fd = -1,
			.names_fd = -1,
		},
	};
	/* The arguments are parsed twice, and this makes getopt start afresh. */
	optind = 0;
	if (options_parse(&options, run, argc, argv) ||
	    command_operand(&child->argv, argc, argv))
		return EXIT_USAGE;
	if (run->trace_option && !child->argv)
		return msg_usage("--%s needs a program to trace: add '-- COMMAND'",
				 run->trace_option);
	return 0;
}

static int check_output(const struct record_run *run)
{
	if (save_check_path(run->save.path))
		return EXIT_USAGE;
	if (run->repeat && outfile_is_stdout(run->save.path))
		return msg_usage(
			"-r makes a folder of recordings: give -o its name");
	if (run->repeat && !run->loop.child.argv &&
	    !run->loop.options.duration_ns)
		return msg_usage(
			"-r needs a run that ends: add '-- COMMAND' or --duration");
	return 0;
}

/* report/remote/command.h says what peemu-report expects. */
static int hand_over(const struct record_run *run, int argc, char **argv)
{
	char runs[NUMBER_LEN] = "", command_at[NUMBER_LEN] = "";
	const char *const first[] = { NULL,	      "record", run->board,
				      run->save.path, runs,	command_at };
	char **words = calloc(ARRAY_SIZE(first) + argc + 1, sizeof(*words));
	int status;

	if (!words)
		return msg_error("out of memory");
	put_u64(runs, run->repeat);
	put_u64(command_at, optind);
	memcpy(words, first, sizeof(first));
	memcpy(words + ARRAY_SIZE(first), argv, argc * sizeof(*argv));
	status = run_reporter(words, "run it on");
	free(words);
	return status;
}

int record_for_agent(int argc, char **argv, int fd, bool first)
{
	struct record_run run;

	msg_set_command("record");
	if (parse_arguments(&run, argc, argv, take_option))
		return EXIT_USAGE;
	run.save.host_fd = fd;
	run.loop.supervised = true;
	run.loop.quiet = !first;
	return record(&run);
}

int cmd_record(int argc, char **argv)
{
	struct record_run run;

	if (parse_arguments(&run, argc, argv, take_host_option))
		return EXIT_USAGE;
	if (run.board)
		return check_output(&run) ?: hand_over(&run, argc, argv);
	if (parse_arguments(&run, argc, argv, take_option) ||
	    check_output(&run))
		return EXIT_USAGE;
	run.loop.child.stdout_taken = outfile_is_stdout(run.save.path);
	return run.repeat ? record_repeatedly(&run) : record(&run);
}
