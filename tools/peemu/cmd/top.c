// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/util/message.h"
#include "common/util/signals.h"
#include "peemu/cmd/commands.h"
#include "peemu/loop/loop.h"
#include "peemu/cmd/top.h"

#define DEFAULT_PERIOD_NS NSEC_PER_SEC
/* The shortest time between frames. */
#define BATCH_NS (200 * NSEC_PER_MSEC)
/* The list covers at least this time, so that it can be read at short periods. */
#define LIST_NS (BATCH_NS * 9 / 10)
#define CONTROL(c) ((c)&0x1f)

struct top_run {
	struct run_loop loop;
	struct top_model model;
	struct screen screen;
	struct rows *rows;
	uint64_t count;
	uint64_t row_end_ns;
	const char *sort;
	bool per_thread;
	bool stale; /* the screen is behind the model */
};

static const char usage[] =
	"Usage: peemu top [OPTION]...\n"
	"Watch the busiest processes, and the rates of the CPUs and the DDR.\n\n"
	"  -s, --sort COLUMN      sort the processes by this column (cpu_pct)\n"
	"  -H, --threads          list threads, not processes\n"
	"  -I, --interval PERIOD  50us to 1h; a bare number is ms (1s)\n"
	"  -n, --count N          stop after N periods\n" SAMPLER_USAGE
	"\nKeys: left and right sort; t shows threads; ? shows all keys; q quits.\n"
	"\nExamples:\n"
	"  peemu top\n"
	"  peemu top -H -I 500ms --sort cycles\n";

static const struct option long_options[] = {
	SAMPLER_OPTIONS,
	{ "count", required_argument, NULL, 'n' },
	{ "sort", required_argument, NULL, 's' },
	{ "threads", no_argument, NULL, 'H' },
	{},
};

static int take_option(void *context, int option, const char *arg)
{
	struct top_run *run = context;

	switch (option) {
	case 'n':
		return option_count("-n", arg, &run->count);
	case 's':
		run->sort = arg;
		return 0;
	case 'H':
		run->per_thread = true;
		return 0;
	default:
		return sampler_option(&run->loop.options, option, arg);
	}
}

static const struct options options = { usage, ":n:s:H" SAMPLER_LETTERS,
					long_options, take_option };

/* Adds the metrics and events of the CPUs, or with @ddr those of the DDR. */
static void add_items(struct top_model *model, bool ddr)
{
	const struct peemu_info *info = &model->device->info;
	bool coarse = is_coarse(info, info->period_ns);
	struct top_item *item = &model->item[model->nr_items];
	unsigned int end = ddr ? nr_counts(info) : info->nr_values;
	unsigned int i;

	for (i = 0; i < model->metrics.nr; i++) {
		const struct metric *metric = &model->metrics.metric[i];

		if (metric->ddr != ddr)
			continue;
		*item = (struct top_item){
			.metric = metric,
			.ddr = ddr,
			.board = ddr,
			.estimate = metric_is_estimate(metric, coarse) ||
				    metric_rotates(metric, info),
		};
		stpcpy(item++->name, metric->name);
	}
	for (i = ddr ? info->nr_values : 0; i < end; i++) {
		*item = (struct top_item){ .count = i,
					   .ddr = ddr,
					   .board = ddr,
					   .estimate = coarse ||
						       count_rotates(info, i) };
		stpcpy(stpcpy(item++->name, count_name(info, i)), "/s");
	}
	model->nr_items = item - model->item;
}

static void add_gauges(struct top_model *model)
{
	uint32_t have = readings_gauges(model->readings) | BIT(GAUGE_BUSY);

	for (enum gauge gauge = 0; gauge < NR_GAUGES; gauge++) {
		struct top_item *item = &model->item[model->nr_items];

		if (!(have & BIT(gauge)))
			continue;
		model->gauge_formats[gauge].decimals = gauges[gauge].decimals;
		*item = (struct top_item){
			.metric = &model->gauge_formats[gauge],
			.gauge = &gauges[gauge],
			.board = gauge >= GAUGE_TEMP,
		};
		stpcpy(item->name, gauges[gauge].name);
		model->nr_items++;
	}
}

/* Whoever names such events wants to see them, so they are on the first screen. */
static void add_pmu_events(struct top_model *model)
{
	const struct readings *pmus = model->pmus;

	model->pmu_format.decimals = 2;
	model->show_events = pmus->nr_sensors;
	model->chosen = pmus->nr_sensors ? model->nr_items : 0;
	for (unsigned int i = 0; i < pmus->nr_sensors; i++) {
		struct top_item *item = &model->item[model->nr_items++];

		*item = (struct top_item){ .count = i,
					   .pmu = true,
					   .board = true };
		if (pmus->sensor[i].pmu.scale < 1)
			item->metric = &model->pmu_format;
		pmu_column(item->name, &pmus->sensor[i], true);
	}
}

static int init_model(struct top_model *model, const struct run_loop *loop)
{
	const struct device *device = &loop->device;
	unsigned int cpu;

	model->device = device;
	metrics_find(&model->metrics, &device->info);
	add_items(model, false);
	model->pmus = sensors_readings(loop->pmus);
	add_pmu_events(model);
	model->readings = sensors_readings(loop->sensors);
	add_gauges(model);
	add_items(model, true);
	for (cpu = 0; cpu < device->info.nr_cpus && cpu < MAX_CPUS; cpu++)
		if (device->cpus[cpu].flags & PEEMU_CPU_SAMPLED)
			model->cpu[model->nr_cpus++] = cpu;
	model->series = calloc(model->nr_cpus + 1,
			       model->nr_items * sizeof(*model->series));
	return model->series ? 0 : msg_error("out of memory");
}

static float item_value(const struct top_item *item,
			const struct counts *counts,
			const struct conditions *conditions)
{
	double value;

	if (item->gauge) {
		const struct gauge_sum *sum =
			&conditions->gauge[item->gauge - gauges];

		return sum->nr ? sum->sum / sum->nr : NAN;
	}
	if (item->metric)
		return metric_value(item->metric, counts, &value) ? value : NAN;
	return counts->absent & BIT(item->count) ? NAN :
						   counts->rate[item->count];
}

static float pmu_value(const struct top_run *run, struct top_item *item,
		       const struct row *row)
{
	struct pmu_count count;

	pmu_count(&count, run->model.pmus, item->count,
		  run->row_end_ns ?: run->loop.start_ns, row->time_ns);
	item->estimate = count.rate.estimate;
	item->reason =
		count.scaled ?
			"~ scaled: the events take turns on the counters" :
			count.reason;
	return count.per_s;
}

static void store(struct top_run *run, const struct row *row,
		  unsigned int source)
{
	struct top_model *model = &run->model;
	int cpu = source < model->nr_cpus ? model->cpu[source] : ROW_ALL_CPUS;
	const struct counts *counts = cpu < 0 ? &row->counts : &row->each[cpu];
	unsigned int i, slot = model->nr_rows % TOP_HISTORY;
	struct conditions conditions = {};

	conditions_count_busy(&conditions, counts, row->interval_ns,
			      row->flags);
	conditions_add(&conditions, model->readings, cpu,
		       run->row_end_ns ?: run->loop.start_ns, row->time_ns);
	for (i = 0; i < model->nr_items; i++) {
		struct top_item *item = &model->item[i];

		top_series(model, source, i)->value[slot] =
			item->pmu ? pmu_value(run, item, row) :
				    item_value(item, counts, &conditions);
		if (item->gauge == &gauges[GAUGE_BUSY])
			item->estimate = conditions.busy_estimate;
	}
}

/* A frame may follow a row that is too short to have a reading. */
static void find_conditions(struct top_run *run)
{
	struct top_model *model = &run->model;
	uint64_t ns = MAX(run->loop.asked_ns, BATCH_NS);

	model->now = (struct conditions){};
	if (run->row_end_ns > ns)
		conditions_add(&model->now, model->readings, ROW_ALL_CPUS,
			       MAX(run->row_end_ns - ns, run->loop.start_ns),
			       run->row_end_ns);
}

static int on_row(void *context, const struct row *row)
{
	struct top_run *run = context;
	struct top_model *model = &run->model;
	unsigned int i;

	for (i = 0; i <= model->nr_cpus; i++)
		store(run, row, i);
	run->row_end_ns = row->time_ns;
	run->stale = true;
	top_list_add(&model->list, row);
	if (++model->nr_rows == run->count)
		return LOOP_DONE;
	if (model->list.next.ns >= LIST_NS && top_list_advance(&model->list))
		return -ENOMEM;
	return 0;
}

static int on_records(struct run_loop *loop, const void *records, size_t size)
{
	struct top_run *run = loop->context;

	/* The last frame should not be of a period that was cut short. */
	return loop->stop ? LOOP_DONE : device_feed(run->rows, records, size);
}

static int on_key(struct top_run *run, int key)
{
	struct top_model *model = &run->model;

	if (key == KEY_NONE)
		return 0;
	run->stale = true;
	if (model->show_help) {
		model->show_help = false;
		return 0;
	}
	switch (key) {
	case 'q':
	case 'Q':
		return LOOP_DONE;
	case KEY_UP:
	case 'k':
		model->chosen = (model->chosen ?: model->nr_items) - 1;
		break;
	case KEY_DOWN:
	case 'j':
	case '\t':
		model->chosen = (model->chosen + 1) % model->nr_items;
		break;
	case KEY_LEFT:
	case '<':
		top_list_move_sort(&model->list, -1);
		break;
	case KEY_RIGHT:
	case '>':
		top_list_move_sort(&model->list, 1);
		break;
	case 'r':
	case 'R':
		top_list_reverse(&model->list);
		break;
	case 't':
	case 'H':
		top_list_switch(&model->list);
		model->show_events = false;
		break;
	case 'e':
		model->show_events = !model->show_events;
		break;
	case '?':
	case 'h':
		model->show_help = true;
		break;
	case CONTROL('L'):
		screen_reset(&run->screen);
		break;
	}
	return 0;
}

static int on_input(struct run_loop *loop)
{
	struct top_run *run = loop->context;
	unsigned char bytes[32];
	ssize_t len = read(STDIN_FILENO, bytes, sizeof(bytes)), i;
	int result = 0;

	if (!len || (len < 0 && errno != EAGAIN))
		return LOOP_DONE;
	for (i = 0; i < len && !result; i++)
		result = on_key(run, screen_key(&run->screen, bytes[i]));
	return result;
}

static int on_signal(struct run_loop *loop, int number)
{
	struct top_run *run = loop->context;

	if (number == SIGTSTP) {
		screen_leave(&run->screen);
		signal(SIGTSTP, SIG_DFL);
		raise(SIGTSTP);
		signals_catch(SIGTSTP);
	}
	screen_enter(&run->screen);
	run->stale = true;
	return 0;
}

static int on_idle(struct run_loop *loop)
{
	struct top_run *run = loop->context;

	if (!run->stale)
		return 0;
	run->stale = false;
	/* The reason for an n/a may have changed. */
	if (device_describe(&loop->device))
		return -1;
	rows_totals(run->rows, ROW_ALL_CPUS, &run->model.totals);
	find_conditions(run);
	top_draw(&run->screen, &run->model);
	return screen_show(&run->screen) ? LOOP_DONE : 0;
}

static const struct loop_ops top_ops = {
	.records = on_records,
	.extra = on_input,
	.signal = on_signal,
	.idle = on_idle,
};

static int watch(struct top_run *run)
{
	struct run_loop *loop = &run->loop;
	struct top_list *list = &run->model.list;
	const struct rows_config config = {
		.with_each = true,
		.with_threads = true,
		.threads = &list->next.threads,
		.emit = on_row,
		.context = run,
	};
	int status;

	if (loop_open(loop) || loop_start(loop) ||
	    init_model(&run->model, loop))
		return EXIT_FAILURE;
	if (top_list_init(list, &loop->device.info, run->per_thread, run->sort))
		return EXIT_USAGE;
	run->rows = device_rows(&loop->device, config);
	if (!run->rows)
		return EXIT_FAILURE;
	signals_catch(SIGWINCH);
	signals_catch(SIGTSTP);
	signals_catch(SIGCONT);
	setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
	screen_enter(&run->screen);
	loop->extra_fd = run->screen.has_keys ? STDIN_FILENO : -1;
	run->stale = true;
	status = loop_run(loop);
	if (!status && run->model.nr_rows == run->count && list->next.ns &&
	    top_list_advance(list))
		status = EXIT_FAILURE;
	if (!status)
		on_idle(loop);
	screen_leave(&run->screen);
	return status;
}

int cmd_top(int argc, char **argv)
{
	static struct top_run run;
	struct run_loop *loop = &run.loop;
	int status;

	loop->ops = &top_ops;
	loop->context = &run;
	loop->with_sensors = true;
	loop->batch_ns = BATCH_NS;
	loop->options.config.period_ns = DEFAULT_PERIOD_NS;
	loop->options.config.flags = PEEMU_CONFIG_THREADS;
	loop->options.need_instructions = true;
	if (options_parse(&options, &run, argc, argv) ||
	    options_no_operand(argc, argv, NULL))
		return EXIT_USAGE;
	if (!isatty(STDOUT_FILENO))
		return msg_error(
			"the output is not a terminal; 'peemu stat' writes to files and pipes");
	status = watch(&run);
	rows_free(run.rows);
	top_list_free(&run.model.list);
	free(run.model.series);
	return loop_close(loop, status);
}
