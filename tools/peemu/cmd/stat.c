// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "common/util/message.h"
#include "common/output/outfile.h"
#include "common/rows/row-table.h"
#include "common/rows/thread-cells.h"
#include "peemu/cmd/commands.h"
#include "peemu/cmd/stat.h"
#include "peemu/loop/loop.h"

/* Samples wait this long at most, so that the output looks live. */
#define BATCH_NS (100 * NSEC_PER_MSEC)
/* Counts over shorter periods are a side channel. The module has this rule too. */
#define PUBLIC_PERIOD_NS (100 * NSEC_PER_MSEC)

struct stat_run {
	struct stat_options options;
	struct outfile out;
	int error; /* -errno, once the output has failed */
	uint64_t checked_size; /* for memory_file_is_full() */
	uint64_t printed; /* periods */
	struct run_loop loop;
	struct rows *rows;
	struct proc_load *load; /* or NULL */
	uint64_t row_end_ns[MAX_CPUS + 1]; /* of the sum, then of each CPU */
	struct row_watch watch;
	struct thread_table threads;
	struct row_table cells;
	struct thread_cells thread_cells;
	struct table table;
	struct stat_summary summary;
	uint32_t flags; /* of all rows of all runs */
};

static bool shows_threads(const struct stat_options *options)
{
	return options->per_process || options->per_thread;
}

/* The rows never share standard output with the command. */
static const char *output_path(const struct stat_options *options)
{
	if (options->path || !options->command ||
	    (options->format != &table_text && !options->separator))
		return options->path;
	/* After "2>&-" the command must still run. */
	if ((fcntl(STDERR_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
		return "/dev/null";
	return "/dev/stderr";
}

static int print_threads(struct stat_run *run, struct cell time, uint32_t flags)
{
	int err = thread_cells_write(&run->thread_cells, &run->table,
				     &run->threads, time, flags);

	thread_table_clear(&run->threads);
	return err;
}

static void find_conditions(struct stat_run *run, const struct row *row)
{
	struct conditions *sum = &run->cells.conditions;
	uint64_t *last = &run->row_end_ns[row->cpu + 1];

	run->cells.start_ns = *last ?: run->loop.start_ns;
	*sum = (struct conditions){};
	conditions_add(sum, sensors_readings(run->loop.sensors), row->cpu,
		       run->cells.start_ns, row->time_ns);
	*last = row->time_ns;
	if (!(run->cells.gauges & BIT(GAUGE_BUSY)))
		return;
	if (run->load)
		proc_load_row(run->load, row, sum);
	else
		conditions_count_busy(sum, &row->counts, row->interval_ns,
				      row->flags);
}

static int print_row(void *context, const struct row *row)
{
	struct stat_run *run = context;

	run->flags |= row->flags;
	row_watch_timer(&run->watch, row);
	row_watch_ddr(&run->watch, row);
	if ((run->cells.gauges || run->loop.pmus) &&
	    run->options.output == STAT_PERIODS)
		find_conditions(run, row);
	if (run->options.output == STAT_PERIODS)
		run->error = table_row(&run->table,
				       row_table_cells(&run->cells, row));
	else if (run->options.output == STAT_THREADS_BY_PERIOD)
		run->error = print_threads(run,
					   row_table_cells(&run->cells, row)[0],
					   row->flags);
	if (run->error)
		return LOOP_DONE;
	return !row->more && ++run->printed == run->options.count ? LOOP_DONE :
								    0;
}

static int on_records(struct run_loop *loop, const void *records, size_t size)
{
	struct stat_run *run = loop->context;

	return device_feed(run->rows, records, size);
}

static int on_idle(struct run_loop *loop)
{
	struct stat_run *run = loop->context;

	run->error = table_flush(&run->table);
	if (run->error)
		return LOOP_DONE;
	if (!memory_file_is_full(fileno(run->out.file), &run->checked_size))
		return 0;
	msg_error("cannot write %s: %s", run->out.path, MEMORY_FILE_FULL);
	return -1;
}

static const struct loop_ops stat_ops = {
	.records = on_records,
	.idle = on_idle,
};

static void begin_table(struct stat_run *run)
{
	const struct stat_options *options = &run->options;
	struct table *table = &run->table;

	run->cells = (struct row_table){
		.info = &run->loop.device.info,
		.zero_ns = run->loop.start_ns,
		.rates = options->rates,
		.tasks = options->tasks,
		.brief = options->format == &table_text,
		.run_ns = options->totals.task_clock,
		.switches = options->totals.switches,
		.gauges = readings_gauges(sensors_readings(run->loop.sensors)),
		.pmus = sensors_readings(run->loop.pmus),
	};
	if (options->totals.busy ||
	    (run->load && run->loop.asked_ns >= LOAD_LEAST_PERIOD_NS))
		run->cells.gauges |= BIT(GAUGE_BUSY);
	row_table_init(&run->cells);
	table->ops = options->format;
	table->separator = options->separator;
	table->wanted = options->columns;
	table->columns = run->cells.columns;
	table->nr_columns = run->cells.nr_columns;
	table->live = options->output != STAT_THREADS;
	if (shows_threads(options)) {
		run->thread_cells.info = run->cells.info;
		run->thread_cells.per_thread = options->per_thread;
		run->thread_cells.timed = table->live;
		thread_cells_init(&run->thread_cells);
		table->columns = run->thread_cells.columns;
		table->nr_columns = run->thread_cells.nr_columns;
	}
	/* This table comes at the end, after all that the command writes. */
	if (options->output == STAT_THREADS) {
		run->error = table_check_columns(table);
		return;
	}
	table_begin(table);
	run->error = table_flush(table);
}

static void end_table(struct stat_run *run)
{
	int err;

	if (run->options.output == STAT_THREADS && !run->error)
		run->error = table_begin(&run->table) ?:
				     print_threads(run, cell_absent(),
						   run->flags);
	err = table_end(&run->table);
	run->error = run->error ?: err;
}

static void print_totals(struct stat_run *run)
{
	const struct stat_options *options = &run->options;
	struct device *device = &run->loop.device;

	/* Among rows that a program reads, totals would be counted twice. */
	if (options->format == &table_text)
		totals_print_with(run->out.file, device, run->rows,
				  &options->totals);
	else if (options->output == STAT_TOTALS)
		stat_print_fields(run->out.file, options, device, run->rows);
	else if (!options->separator &&
		 (run->printed != options->count || !options->count))
		totals_print_with(stderr, device, run->rows, &options->totals);
	run->error = table_flush(&run->table);
}

static void explain_threads(const struct stat_run *run)
{
	if (run->flags & ROW_SAMPLED)
		msg_note(
			"counts marked ~ or 'sampled' are estimates: the counters could not be read at each context switch");
	/* Where the totals lack them too, the source gives its own warning. */
	if (run->flags & ROW_FLOOD && run->options.output != STAT_TOTALS &&
	    !run->loop.device.lost_run_ns)
		msg_warn(
			"some counts could not be given to a thread in time. They are in a later row, or under [unknown], and the totals have them; a larger --buffer avoids this");
}

/* A run that a signal cut short would spoil the mean of the others. */
static int add_to_summary(struct stat_run *run)
{
	struct run_loop *loop = &run->loop;
	const struct child *child = &loop->child;

	if (child->not_started || (loop->interrupted && run->summary.runs))
		return 0;
	if (stat_summary_add(&run->summary, &run->options, &loop->device,
			     run->rows,
			     (child->end_ns ?: monotonic_ns()) -
				     child->start_ns))
		return EXIT_FAILURE;
	return 0;
}

/* The load is the board's. Reading /proc/stat has a cost, so it counts as a sensor. */
static void choose_conditions(struct stat_run *run, bool with_threads)
{
	struct totals_options *totals = &run->options.totals;
	const struct run_loop *loop = &run->loop;

	totals->sensors = loop->sensors;
	totals->pmus = loop->pmus;
	totals->busy = with_threads && !totals->targets;
	run->load = NULL;
	if (!with_threads && (loop->sensors || loop->options.sensors.load))
		run->load = proc_load_open(&loop->device.info,
					   loop->device.cpus);
	totals->load = run->load;
}

static int count(struct stat_run *run)
{
	const struct stat_options *options = &run->options;
	struct run_loop *loop = &run->loop;
	struct rows_config config = {
		.per_cpu = options->totals.per_cpu,
		.with_threads = loop->options.config.flags &
				PEEMU_CONFIG_THREADS,
		.targets = options->totals.targets,
		.threads = shows_threads(options) ? &run->threads : NULL,
		.emit = print_row,
		.context = run,
	};
	int status = loop_start(loop);

	if (status)
		return status;
	run->threads.nr_values = loop->device.info.nr_values;
	run->rows = device_rows(&loop->device, config);
	if (!run->rows)
		return EXIT_FAILURE;
	choose_conditions(run, config.with_threads);
	row_watch_init(&run->watch, &loop->device.info, loop->device.cpus);
	run->options.totals.watch = &run->watch;
	run->options.totals.zero_ns = loop->start_ns;
	if (options->output != STAT_TOTALS)
		begin_table(run);
	if (!run->error)
		status = outfile_publish(&run->out) ?: loop_run(loop);
	rows_finish(run->rows);
	if (run->load)
		proc_load_stop(run->load);
	if (options->output != STAT_TOTALS)
		end_table(run);
	if (options->repeat)
		status = status ?: add_to_summary(run);
	else if (!run->error && !loop->child.not_started)
		print_totals(run);
	if (!run->error)
		totals_warn(run->rows, false);
	proc_load_close(run->load);
	rows_free(run->rows);
	return status;
}

static int open_output(struct stat_run *run)
{
	static char buffer[32 << 10];
	const struct stat_options *options = &run->options;
	bool private = options->path &&
		       (run->loop.asked_ns < PUBLIC_PERIOD_NS ||
			options->tasks || shows_threads(options));
	int status = outfile_open(&run->out, output_path(options),
				  private ? OUTFILE_PRIVATE : 0);

	if (status)
		return status;
	setvbuf(run->out.file, buffer, _IOFBF, sizeof(buffer));
	run->table.out = run->out.file;
	return 0;
}

static int close_output(struct stat_run *run, int status)
{
	if (run->summary.runs && !run->error)
		run->error = stat_summary_print(run->out.file, &run->summary,
						&run->options);
	if (!run->error)
		explain_threads(run);
	/* A reader that closes the pipe, as "| head" does, is no error. */
	if (run->error == -EPIPE)
		status = run->options.command ? EXIT_FAILURE : 0;
	else if (run->error == TABLE_USAGE)
		status = EXIT_USAGE;
	else if (run->error)
		status = msg_error("cannot write %s: %s", run->out.path,
				   strerror(-run->error));
	clearerr(run->out.file);
	if (!status && !run->error)
		return outfile_close(&run->out, 0);
	outfile_close(&run->out, -ECANCELED);
	return status;
}

static int open_loop(struct stat_run *run)
{
	const struct stat_options *options = &run->options;

	run->loop = (struct run_loop){
		.ops = &stat_ops,
		.context = run,
		.options = options->sampler,
		.child = {
			.argv = options->command,
			.stdout_taken = outfile_is_stdout(output_path(options)),
			.timed = options->repeat,
		},
		.with_sensors = true,
		.batch_ns = BATCH_NS,
		.quiet = run->summary.runs,
	};
	return loop_open(&run->loop);
}

static bool has_next_run(const struct stat_run *run)
{
	return run->options.repeat && run->summary.runs != run->options.runs &&
	       !run->error && !run->loop.interrupted &&
	       !run->loop.child.not_started;
}

int cmd_stat(int argc, char **argv)
{
	static struct stat_run run;
	int status = stat_parse(&run.options, argc, argv), failure = 0;

	if (status)
		return status;
	status = open_loop(&run) ?: open_output(&run);
	if (status)
		return loop_close(&run.loop, status);
	status = count(&run);
	while (!status && has_next_run(&run)) {
		/* As with perf, a command that fails is run again. */
		failure = loop_close(&run.loop, 0) ?: failure;
		status = open_loop(&run) ?: count(&run);
	}
	status = loop_close(&run.loop, close_output(&run, status));
	free(run.summary.scope);
	return status ?: failure;
}
