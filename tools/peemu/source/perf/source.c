// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>

#include "common/util/message.h"
#include "peemu/source/perf/sampler.h"

#define DEFAULT_BUFFER (256U << 10)
/* Thread records need more room than the samples that --buffer is sized for. */
#define QUEUE_BUFFERS 4

struct perf_run {
	pthread_mutex_t lock; /* guards the next three */
	struct perf_plan plan;
	struct perf_queue queue;
	struct perf_readings readings;

	struct perf_sampler sampler;
	struct rlimit files; /* the limit to put back */
	bool ended;
};

/* The one that perf_source_lend() takes counters from. */
static struct perf_run *running;
static pthread_mutex_t running_lock = PTHREAD_MUTEX_INITIALIZER;

static void set_running(struct perf_run *run)
{
	pthread_mutex_lock(&running_lock);
	running = run;
	pthread_mutex_unlock(&running_lock);
}

static int start_sampling(struct perf_run *run, struct device *device,
			  const struct peemu_config *config)
{
	struct rlimit most = { run->files.rlim_max, run->files.rlim_max };
	uint64_t nr_cpus = run->plan.info.nr_cpus;
	uint32_t buffer = config->buffer ?: DEFAULT_BUFFER;
	int err;

	device->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (device->fd < 0)
		return -errno;
	device->cpus = calloc(nr_cpus, sizeof(*device->cpus));
	if (!device->cpus)
		return -ENOMEM;
	setrlimit(RLIMIT_NOFILE, &most);
	perf_queue_init(&run->queue, MIN(buffer * nr_cpus * QUEUE_BUFFERS,
					 PEEMU_MAX_BUFFER));
	err = perf_readings_open(&run->readings, &run->plan, &run->queue,
				 BIT(31 - __builtin_clz(buffer)));
	if (err)
		return err;
	return perf_sampler_start(&run->sampler, &run->readings, &run->lock,
				  device->fd, config->batch_ns);
}

static int perf_describe(struct device *device)
{
	struct perf_run *run = device->perf;

	pthread_mutex_lock(&run->lock);
	device->info = run->plan.info;
	memcpy(device->cpus, run->plan.cpus,
	       device->info.nr_cpus * sizeof(*device->cpus));
	pthread_mutex_unlock(&run->lock);
	return 0;
}

static int perf_start(struct device *device,
		      const struct device_request *request)
{
	struct perf_run *run = calloc(1, sizeof(*run));
	int err;

	if (!run)
		return perf_refused(-ENOMEM);
	device->perf = run;
	pthread_mutex_init(&run->lock, NULL);
	getrlimit(RLIMIT_NOFILE, &run->files);
	if (perf_plan_make(&run->plan, request))
		return -1;
	err = start_sampling(run, device, request->config);
	if (err && run->plan.scope == SCOPE_CGROUP &&
	    (err == -ENOENT || err == -EINVAL || err == -EBADF)) {
		msg_error(
			"-G: perf cannot count this cgroup; it needs CONFIG_CGROUP_PERF and the perf_event controller. Version 2 needs Linux 4.11, and +pids written to the top cgroup.subtree_control");
		return -1;
	}
	if (err)
		return perf_refused(err);
	set_running(run);
	return perf_describe(device);
}

static int perf_stop(struct device *device)
{
	struct perf_run *run = device->perf;

	perf_sampler_finish(&run->sampler);
	run->ended = true;
	return perf_describe(device);
}

static void note_losses(const struct perf_run *run, struct device *device)
{
	bool lost = perf_threads_lost(run->readings.threads);

	/*
	 * A thread's clock event gives its time without any record. It gives the
	 * switches too, if we may count the kernel.
	 */
	device->lost_run_ns = lost && run->plan.scope != SCOPE_TASKS;
	device->lost_switches = device->lost_run_ns ||
				(lost && run->plan.user_only);
}

static ssize_t perf_read(struct device *device)
{
	struct perf_run *run = device->perf;
	eventfd_t wakes;
	size_t size;
	bool failed;

	pthread_mutex_lock(&run->lock);
	size = perf_queue_take(&run->queue, device->records, DEVICE_READ_SIZE);
	if (!run->queue.used)
		eventfd_read(device->fd, &wakes);
	note_losses(run, device);
	failed = run->queue.out_of_memory;
	pthread_mutex_unlock(&run->lock);
	device->ended = run->ended && !size;
	return failed ? perf_refused(-ENOMEM) : (ssize_t)size;
}

static void perf_close(struct device *device)
{
	struct perf_run *run = device->perf;

	if (!run)
		return;
	set_running(NULL);
	perf_sampler_stop(&run->sampler);
	if (perf_threads_lost(run->readings.threads))
		msg_warn(
			"perf dropped records of context switches, so some counts are [unknown] and some may be n/a; a larger --buffer or the module avoids this");
	perf_readings_close(&run->readings);
	setrlimit(RLIMIT_NOFILE, &run->files);
	perf_plan_free(&run->plan);
	perf_queue_free(&run->queue);
	free(run);
}

const struct source_ops perf_source = {
	.start = perf_start,
	.describe = perf_describe,
	.read = perf_read,
	.stop = perf_stop,
	.symbols = perf_kallsyms,
	.close = perf_close,
};

void perf_source_lend(unsigned int counters, bool cycles)
{
	pthread_mutex_lock(&running_lock);
	if (running) {
		pthread_mutex_lock(&running->lock);
		perf_readings_lend(&running->readings, counters, cycles);
		pthread_mutex_unlock(&running->lock);
	}
	pthread_mutex_unlock(&running_lock);
}
