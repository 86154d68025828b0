// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/output/command.h"
#include "common/util/memory.h"
#include "common/rows/row-table.h"
#include "common/util/message.h"
#include "common/util/number.h"
#include "common/util/signals.h"
#include "peemu/source/ddr-events.h"
#include "peemu/loop/loop.h"

/* An SD card may block a write for 5 s. */
#define STALL_NS (6 * NSEC_PER_SEC)
/* After a signal, the command has this long to end. */
#define GRACE_NS (2 * NSEC_PER_SEC)
/* One wake-up for this many samples costs little. */
#define BATCH_SAMPLES 1000
/* This also sizes the marks' ring: 60 marks a second fit for STALL_NS. */
#define USUAL_BUFFER (256U << 10)
/* Where memory is short, the default shrinks no further. */
#define LEAST_BUFFER (16U << 10)
/* All the default buffers of one tool take at most this share of what is free. */
#define MEMORY_SHARE 8
/* How often we look whether the targets of -p and -t have exited. */
#define CHECK_NS (100 * NSEC_PER_MSEC)
/* The time between two rounds of the sensors. */
#define USUAL_SENSOR_NS (100 * NSEC_PER_MSEC)
#define MOST_SENSOR_NS NSEC_PER_SEC
/* The same for other PMUs. The usual time is for a run with no rows. */
#define LEAST_PMU_NS NSEC_PER_MSEC
#define USUAL_PMU_NS (10 * NSEC_PER_MSEC)
#define MOST_PMU_NS (250 * NSEC_PER_MSEC)
/* A row that is printed later than this has no readings. */
#define KEEP_READINGS_NS (60 * NSEC_PER_SEC)

/* Short turns follow bursts well. But a recording stores each, and must stay cheap. */
static const struct turn_limits live_turns = { NSEC_PER_MSEC,
					       4 * NSEC_PER_MSEC };
static const struct turn_limits stored_turns = { 10 * NSEC_PER_MSEC,
						 10 * NSEC_PER_MSEC };

enum {
	POLL_SIGNALS,
	POLL_DEVICE,
	POLL_EXTRA,
	POLL_NAMES,
	NR_POLLS
};

static uint32_t stall_buffer(const struct peemu_info *info,
			     const struct peemu_config *config,
			     uint64_t period_ns)
{
	unsigned int values = MAX(info->nr_values, info->ddr.nr_values);
	size_t record = sizeof(struct peemu_sample) + values * sizeof(__u64);
	uint64_t periods = (STALL_NS + config->batch_ns) / period_ns;

	if (config->flags & PEEMU_CONFIG_PROFILE)
		record += sizeof(struct peemu_location);
	/* Without a location, even a period with no switch has a thread record. */
	else if (config->flags & PEEMU_CONFIG_ANY_THREADS)
		record += sizeof(struct peemu_thread_counts) -
			  sizeof(struct peemu_sample);
	return MIN(MAX(periods * record, USUAL_BUFFER), PEEMU_MAX_BUFFER);
}

/* The first row needs a reading from its start. The trial has no PMUs open yet. */
static void read_pmus_first(void *context)
{
	struct run_loop *loop = context;

	sensors_catch_up(loop->pmus, false);
}

static int start_source(struct run_loop *loop, struct peemu_config *config,
			pid_t command, uint32_t least_buffer)
{
	struct device_request request = {
		.config = config,
		.targets = loop->options.targets,
		.least_buffer = least_buffer,
		.whole_board = loop->options.whole_board,
		.totals_only = loop->options.totals_only,
		.started = read_pmus_first,
		.context = loop,
	};
	struct targets *targets = &request.targets;

	if (config->events[0] || loop->events.ddr[0])
		request.events = &loop->events;
	/* As with perf, a command beside -p, -t or -G only sets the time. */
	if (!targets->nr && loop->child.argv &&
	    config->flags & PEEMU_CONFIG_ANY_THREADS)
		targets->target[targets->nr++] =
			(struct peemu_target){ PEEMU_TARGET_EXEC, command };
	return device_sample(&loop->device, &request);
}

/*
 * Starts the sampler once as a trial. That shows a refusal before any file is
 * replaced, and tells how large a sample of these events is.
 */
static int start_trial(struct run_loop *loop)
{
	struct peemu_config trial = loop->options.config;

	trial.buffer = trial.buffer ?: PEEMU_MIN_BUFFER;
	/* The command has no process yet, so we stand in for it. */
	return start_source(loop, &trial, getpid(), UINT32_MAX);
}

static bool counts_instructions(const struct peemu_info *info)
{
	for (unsigned int i = 0; i < info->nr_values; i++)
		if (!strcmp(info->name[i], "instructions"))
			return true;
	return false;
}

static int plan_turns(struct run_loop *loop)
{
	struct peemu_config *config = &loop->options.config;
	const struct peemu_info *info = &loop->device.info;
	const struct peemu_ddr_info *ddr = &info->ddr;

	if (strcasestr(loop->options.ddr, DDR_CLOCK) && ddr->nr_values &&
	    strcmp(ddr->name[ddr->nr_values - 1], DDR_CLOCK))
		return msg_error("-e " DDR_CLOCK
				 ": %s does not count its clock",
				 ddr->controller);
	if (groups_plan(&loop->device, config,
			loop->stored ? &stored_turns : &live_turns,
			&loop->events.rotation))
		return -1;
	loop->asked_ns = info->period_ns;
	loop->period_ns = config->period_ns ?: info->period_ns;
	return 0;
}

/*
 * A round may fall just outside its row, so a row gets two. A command may be short,
 * and its energy needs many readings.
 */
static uint64_t sensor_period(const struct run_loop *loop)
{
	uint64_t most = loop->child.argv ? USUAL_SENSOR_NS : MOST_SENSOR_NS;

	if (loop->asked_ns < USUAL_SENSOR_NS)
		return USUAL_SENSOR_NS;
	return loop->asked_ns / MAX(howmany(loop->asked_ns, most), 2);
}

/*
 * The rounds lie at the ends of the rows. Some drivers miss a wrap unless they are
 * read often, so a long row has more.
 */
static uint64_t pmu_period(const struct run_loop *loop)
{
	uint64_t row = loop->asked_ns ?: USUAL_PMU_NS;

	return row * howmany(LEAST_PMU_NS, row) / howmany(row, MOST_PMU_NS);
}

/* A name= that a column has already would give JSON two values for one key. */
static int check_pmu_names(const struct run_loop *loop)
{
	const struct readings *pmus = sensors_readings(loop->pmus);
	struct row_table all = {
		.info = &loop->device.info,
		.tasks = true,
		.run_ns = true,
		.switches = true,
		.gauges = BIT(NR_GAUGES) - 1,
	};

	row_table_init(&all);
	for (unsigned int i = 0; i < pmus->nr_sensors; i++)
		for (unsigned int c = 0; c < all.nr_columns; c++)
			if (!strcmp(all.columns[c].name, pmus->sensor[i].name))
				return msg_error("-e: name=%s is the name of another column; choose a new one",
						 pmus->sensor[i].name);
	return 0;
}

static int open_pmus(struct run_loop *loop)
{
	const struct peemu_ddr_info *ddr = &loop->device.info.ddr;

	if (!loop->options.pmus[0])
		return 0;
	if (sensors_open_pmus(&loop->pmus, loop->options.pmus,
			      ddr->nr_values ? ddr->controller : "",
			      pmu_period(loop)))
		return EXIT_FAILURE;
	return check_pmu_names(loop);
}

/* Call this while the trial's device is open, if there is one. */
static int open_sensors(struct run_loop *loop)
{
	struct sensor_options *options = &loop->options.sensors;
	const struct device *device = &loop->device;
	struct cpu_list cpus = {};

	if (!loop->with_sensors)
		return 0;
	if (sensor_options_parse(options, NULL))
		return EXIT_USAGE;
	if (loop->no_sampler)
		peemu_parse_cpus("all", &cpus);
	for (unsigned int cpu = 0;
	     !loop->no_sampler && cpu < MIN(device->info.nr_cpus, MAX_CPUS);
	     cpu++)
		if (device->cpus[cpu].flags & PEEMU_CPU_SAMPLED)
			cpus.bits[cpu / 32] |= BIT(cpu % 32);
	if (sensors_open(&loop->sensors, options, &cpus, sensor_period(loop),
			 loop->quiet))
		return EXIT_FAILURE;
	return open_pmus(loop);
}

/* So -e ddr gives the best figure that each board has. */
static int replace_ddr_set(struct sampler_options *options)
{
	const char *stand_ins = ddr_set_stand_ins(options->ddr);
	char *events = options->config.events;

	if (!stand_ins)
		return 0;
	options->ddr[0] = '\0';
	if (!strcasecmp(events, "none") || !strcasecmp(events, "off"))
		events[0] = '\0';
	return sampler_option(options, 'e', stand_ins);
}

static int try_config(struct run_loop *loop)
{
	struct peemu_config *config = &loop->options.config;
	struct device *device = &loop->device;
	int status;

	if (replace_ddr_set(&loop->options))
		return EXIT_USAGE;
	if (loop->options.ddr[0] &&
	    ddr_events_choose(loop->options.ddr, loop->events.ddr))
		return EXIT_FAILURE;
	if (start_trial(loop))
		return EXIT_FAILURE;
	if (loop->options.need_instructions && !config->events[0] &&
	    !counts_instructions(&device->info)) {
		device_close(device);
		strcpy(config->events, "instructions,default");
		if (start_trial(loop))
			return EXIT_FAILURE;
	}
	if (plan_turns(loop))
		return EXIT_FAILURE;
	config->batch_ns = MIN(BATCH_SAMPLES * loop->period_ns, loop->batch_ns);
	if (config->batch_ns <= loop->period_ns)
		config->batch_ns = 0;
	loop->stall_buffer = stall_buffer(&device->info, config,
					  loop->period_ns);
	loop->stall_memory =
		device_nr_running(device) *
			PEEMU_CPU_RINGS((uint64_t)loop->stall_buffer,
					config->flags) +
		(device->info.ddr.nr_values ? loop->stall_buffer : 0);
	status = open_sensors(loop);
	device_close(device);
	return status;
}

int loop_open(struct run_loop *loop)
{
	int status;

	/* An earlier run, as with -r, has left its signals caught. */
	signals_reset();
	loop->device.fd = -1;
	if (loop->options.targets.nr)
		loop->options.config.flags |= PEEMU_CONFIG_THREADS;
	status = loop->no_sampler ? open_sensors(loop) : try_config(loop);
	if (status)
		return status;
	protect_command_files(loop->child.argv);
	return loop->child.argv ? child_fork(&loop->child) : 0;
}

/* The module has a cap too, but one tool should not take all that it allows. */
static uint32_t default_buffer(const struct run_loop *loop)
{
	uint64_t most = memory_available() / MEMORY_SHARE;

	if (loop->stall_memory <= most)
		return loop->stall_buffer;
	return MAX(loop->stall_buffer * most / loop->stall_memory,
		   LEAST_BUFFER);
}

static int start_sampler(struct run_loop *loop)
{
	struct peemu_config *config = &loop->options.config;
	struct device *device = &loop->device;
	uint32_t wanted = config->buffer ?: loop->stall_buffer;
	uint32_t least = config->buffer ?: LEAST_BUFFER;
	char time[NUMBER_LEN];

	config->buffer = config->buffer ?: default_buffer(loop);
	if (start_source(loop, config, loop->child.pid, least))
		return -1;
	if (config->buffer < wanted)
		msg_warn("memory is short: a stall of the output longer than about %s will lose samples",
			 human_time(time, STALL_NS * config->buffer / wanted));
	if (!loop->quiet) {
		device_explain(device);
		groups_explain(&device->info, loop->asked_ns);
	}
	loop->start_ns = device->info.start_ns;
	return 0;
}

int loop_start(struct run_loop *loop)
{
	loop->signal_fd = signals_open();
	if (loop->signal_fd < 0)
		return msg_error("cannot catch signals: %s", strerror(errno));
	sensors_read_first(loop->sensors);
	loop->start_ns = monotonic_ns();
	if (loop->no_sampler)
		read_pmus_first(loop);
	else if (start_sampler(loop))
		return EXIT_FAILURE;
	if (sensors_start(loop->sensors, loop->start_ns) ||
	    sensors_start(loop->pmus, loop->start_ns))
		return EXIT_FAILURE;
	if (loop->options.duration_ns)
		loop->end_ns = loop->start_ns + loop->options.duration_ns;
	if (targets_can_exit(&loop->options.targets))
		loop->check_ns = loop->start_ns + CHECK_NS;
	return 0;
}

/* The member of last_period[] for @header's stream, or NULL if it has none. */
static uint64_t *last_period(struct run_loop *loop,
			     const struct peemu_header *header,
			     uint64_t *period)
{
	const struct peemu_thread_counts *thread = (const void *)header;
	const struct peemu_sample *sample = (const void *)header;
	unsigned int cpu;

	if (header->type == PEEMU_RECORD_THREAD) {
		*period = thread->period;
		cpu = thread->cpu;
	} else if (header->type == PEEMU_RECORD_CPU) {
		*period = sample->period;
		cpu = sample->cpu;
	} else if (header->type == PEEMU_RECORD_DDR) {
		*period = sample->period;
		return &loop->last_period[MAX_CPUS];
	} else {
		return NULL;
	}
	return cpu < MAX_CPUS ? &loop->last_period[cpu] : NULL;
}

/*
 * Drops the counts past --duration, which exist if we woke up late. It finds the
 * last samples first, since thread records may come before their sample.
 */
static size_t drop_overtime(struct run_loop *loop, char *records, size_t size)
{
	const struct peemu_header *header;
	size_t at, kept = 0, len;
	uint64_t *last, period;

	for (at = 0; at < size; at += header->size) {
		header = (void *)(records + at);
		last = last_period(loop, header, &period);
		if (last && !*last && header->type != PEEMU_RECORD_THREAD &&
		    period * loop->period_ns >= loop->options.duration_ns)
			*last = period;
	}
	for (at = 0; at < size; at += len) {
		header = (void *)(records + at);
		len = header->size;
		last = last_period(loop, header, &period);
		if (last && *last && period > *last)
			continue;
		memmove(records + kept, header, len);
		kept += len;
	}
	return kept;
}

static int collect(struct run_loop *loop, struct sensors *sensors)
{
	uint64_t age = loop->asked_ns + KEEP_READINGS_NS, now;
	int nr;

	if (!sensors)
		return 0;
	now = monotonic_ns();
	nr = sensors_collect(sensors, now > age ? now - age : 0);
	if (nr <= 0 || !loop->ops->readings)
		return MIN(nr, 0);
	return loop->ops->readings(loop, sensors_readings(sensors), nr);
}

static int collect_readings(struct run_loop *loop)
{
	return collect(loop, loop->sensors) ?: collect(loop, loop->pmus);
}

static int deliver(struct run_loop *loop, ssize_t size)
{
	void *records = loop->device.records;

	if (size <= 0)
		return size;
	/* A row needs a reading from its end, or from after it. */
	sensors_catch_up(loop->pmus, false);
	if (collect(loop, loop->pmus))
		return -1;
	/* A period's sample may be taken a little ahead of its deadline. */
	if (loop->options.duration_ns &&
	    monotonic_ns() + loop->device.info.period_ns >= loop->end_ns)
		size = drop_overtime(loop, records, size);
	return loop->ops->records(loop, records, size);
}

static void on_end_signal(struct run_loop *loop,
			  const struct caught_signal *caught)
{
	pid_t pid = loop->child.pid;

	loop->interrupted = true;
	if (!pid) {
		loop->stop = true;
		return;
	}
	/* The command got Ctrl-C too, and decides by itself whether to end. */
	if (caught->by_terminal && caught->number != SIGHUP)
		return;
	kill(pid, caught->number);
	if (!loop->grace_ns)
		loop->grace_ns = monotonic_ns() + GRACE_NS;
}

static int handle_signals(struct run_loop *loop)
{
	struct caught_signal caught;
	int result = 0;

	while (!result && signals_next(&caught)) {
		switch (caught.number) {
		case SIGCHLD:
			if (loop->child.pid && child_ended(&loop->child))
				loop->stop = true;
			break;
		case SIGHUP:
		case SIGINT:
		case SIGQUIT:
		case SIGTERM:
			on_end_signal(loop, &caught);
			break;
		default:
			result = loop->ops->signal(loop, caught.number);
		}
	}
	return result;
}

/* The earlier of two times, where 0 means never. */
static uint64_t earlier(uint64_t a, uint64_t b)
{
	return !a || (b && b < a) ? b : a;
}

static int poll_until(struct pollfd *fds, nfds_t nr, uint64_t deadline)
{
	uint64_t now = monotonic_ns();
	uint64_t left = deadline > now ? deadline - now : 0;
	struct timespec timeout;

	/* ppoll() may oversleep by 0.1%, so wake early and then wait again. */
	left -= left / 512;
	timeout.tv_sec = left / NSEC_PER_SEC;
	timeout.tv_nsec = left % NSEC_PER_SEC;
	if (ppoll(fds, nr, deadline ? &timeout : NULL, NULL) >= 0 ||
	    errno == EINTR)
		return 0;
	msg_error("cannot wait: %s", strerror(errno));
	return -1;
}

static int poll_once(struct run_loop *loop)
{
	const struct loop_ops *ops = loop->ops;
	struct pollfd fds[NR_POLLS] = {
		[POLL_SIGNALS] = { loop->signal_fd, POLLIN, 0 },
		[POLL_DEVICE] = { loop->device.fd, POLLIN, 0 },
		[POLL_EXTRA] = { ops->extra ? loop->extra_fd : -1, POLLIN, 0 },
		[POLL_NAMES] = { ops->names ? loop->names_fd : -1, POLLIN, 0 },
	};
	uint64_t end = earlier(loop->end_ns, loop->grace_ns);
	uint64_t wake = earlier(loop->wake_ns, loop->check_ns);
	int result;

	result = poll_until(fds, NR_POLLS, earlier(end, wake)) ?:
			 collect_readings(loop);
	if (!result && fds[POLL_SIGNALS].revents)
		result = handle_signals(loop);
	if (end && monotonic_ns() >= end)
		loop->stop = true;
	if (loop->check_ns && monotonic_ns() >= loop->check_ns) {
		loop->check_ns = monotonic_ns() + CHECK_NS;
		loop->stop |= targets_exited(&loop->options.targets);
	}
	if (result || loop->stop)
		return result;
	if (fds[POLL_DEVICE].revents) {
		ssize_t size = device_read(&loop->device);

		loop->stop = loop->device.ended;
		result = deliver(loop, size);
	}
	if (!result && ops->extra && fds[POLL_EXTRA].revents)
		result = ops->extra(loop);
	if (!result && ops->names && fds[POLL_NAMES].revents)
		result = ops->names(loop);
	return result;
}

static int end_pmus(struct run_loop *loop)
{
	sensors_catch_up(loop->pmus, true);
	return collect(loop, loop->pmus);
}

static int drain(struct run_loop *loop)
{
	struct device *device = &loop->device;
	int result = 0;

	if (loop->no_sampler)
		return end_pmus(loop);
	if (device->ended) {
		msg_error("the module has ended the sampler");
		return -1;
	}
	/* This is the last chance to learn why a value is absent. */
	if (device_describe(device) || end_pmus(loop) || device_stop(device))
		return -1;
	while (!result && !device->ended)
		result = deliver(loop, device_read_wait(device));
	return result;
}

int loop_run(struct run_loop *loop)
{
	int result = 0;

	child_release(&loop->child);
	/* The child may have died before we began to catch SIGCHLD. */
	loop->stop = loop->child.argv && child_ended(&loop->child);
	while (!result && !loop->stop) {
		if (loop->ops->idle)
			result = loop->ops->idle(loop);
		if (!result)
			result = poll_once(loop);
	}
	if (!result)
		result = collect_readings(loop) ?: drain(loop);
	return result < 0 ? EXIT_FAILURE : 0;
}

static void wait_for_command(struct run_loop *loop)
{
	struct pollfd signals = { .fd = loop->signal_fd, .events = POLLIN };

	while (!child_ended(&loop->child)) {
		if (loop->grace_ns && monotonic_ns() >= loop->grace_ns)
			break;
		if (poll_until(&signals, 1, loop->grace_ns))
			break;
		handle_signals(loop);
	}
}

int loop_close(struct run_loop *loop, int status)
{
	struct child *child = &loop->child;

	device_close(&loop->device);
	sensors_close(loop->sensors);
	loop->sensors = NULL;
	sensors_close(loop->pmus);
	loop->pmus = NULL;
	child_cancel(child);
	/* If we have failed, as on a full disk, let the command finish. */
	if (!child_ended(child) && !status && !loop->grace_ns) {
		kill(child->pid, SIGTERM);
		loop->grace_ns = monotonic_ns() + GRACE_NS;
		loop->cut_short = true;
	}
	wait_for_command(loop);
	if (child->pid && loop->supervised)
		return msg_error("'%s' did not end on the signal",
				 child->argv[0]);
	if (child->pid)
		return msg_error("'%s' did not end on the signal, and runs on as process %d",
				 child->argv[0], (int)child->pid);
	if (loop->cut_short && child->status == EXIT_SIGNAL + SIGTERM)
		return 0;
	return child->status ?: status;
}
