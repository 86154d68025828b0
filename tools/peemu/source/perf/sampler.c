// SPDX-License-Identifier: GPL-2.0
/*
 * A thread takes the samples and queues the records, since a write to an SD card
 * can block the main thread for longer than a counter takes to wrap.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/util/thread.h"
#include "peemu/source/perf/sampler.h"

/*
 * Many 32-bit boards have no working PMU interrupt, and the kernel then sees a
 * wrap only if the counter is read in time.
 */
#define POLL_NS (250 * NSEC_PER_MSEC)

static uint64_t present_period(const struct perf_readings *readings)
{
	const struct peemu_info *info = &readings->plan->info;

	return (readings->read_ns - info->start_ns) / info->period_ns;
}

static uint64_t next_reading_ns(const struct perf_readings *readings)
{
	const struct peemu_info *info = &readings->plan->info;
	uint64_t due = info->start_ns +
		       (readings->period + 1) * info->period_ns;

	/* As with the module, sampling takes at most a quarter of a CPU. */
	return MAX(MIN(due, readings->read_ns + POLL_NS),
		   readings->read_ns + MIN(3 * (readings->reading_ns +
						readings->turning_ns),
					   POLL_NS));
}

static void do_due_work(struct perf_sampler *sampler)
{
	struct perf_readings *readings = sampler->readings;
	uint64_t now_ns = monotonic_ns();
	bool wake = false;

	if (now_ns < next_reading_ns(readings)) {
		perf_readings_drain(readings, now_ns);
	} else {
		perf_readings_take(readings);
		if (present_period(readings) > readings->period) {
			perf_readings_end_period(readings,
						 present_period(readings),
						 false);
			wake = readings->read_ns >= sampler->ready_ns;
		}
	}
	if (wake || readings->queue->used > readings->queue->limit / 4) {
		sampler->ready_ns = now_ns + sampler->batch_ns;
		eventfd_write(sampler->ready_fd, 1);
	}
}

/* Sleeps until a reading is due or a ring is half full. False means stop. */
static bool wait_for_work(struct perf_sampler *sampler)
{
	unsigned int cpu, nr = sampler->readings->plan->info.nr_cpus;
	uint64_t due = next_reading_ns(sampler->readings), now = monotonic_ns();
	uint64_t left = due - MIN(now, due);
	struct timespec timeout = { .tv_nsec = left };
	struct pollfd *polls = sampler->polls;

	for (cpu = 0; cpu < nr; cpu++) {
		int fd = perf_readings_poll_fd(sampler->readings, cpu,
					       polls[cpu].revents & POLLHUP);

		polls[cpu] = (struct pollfd){ .fd = fd, .events = POLLIN };
	}
	polls[nr] = (struct pollfd){ .fd = sampler->stop_fd, .events = POLLIN };
	pthread_mutex_unlock(sampler->lock);
	ppoll(polls, nr + 1, &timeout, NULL);
	pthread_mutex_lock(sampler->lock);
	return !polls[nr].revents;
}

static void *sample_loop(void *arg)
{
	struct perf_sampler *sampler = arg;

	pthread_mutex_lock(sampler->lock);
	while (wait_for_work(sampler))
		do_due_work(sampler);
	pthread_mutex_unlock(sampler->lock);
	return NULL;
}

static void free_polls(struct perf_sampler *sampler)
{
	close(sampler->stop_fd);
	free(sampler->polls);
	sampler->polls = NULL;
}

int perf_sampler_start(struct perf_sampler *sampler,
		       struct perf_readings *readings, pthread_mutex_t *lock,
		       int ready_fd, uint64_t batch_ns)
{
	int err = -ENOMEM;

	*sampler = (struct perf_sampler){ .readings = readings,
					  .lock = lock,
					  .stop_fd = eventfd(0, EFD_CLOEXEC),
					  .ready_fd = ready_fd,
					  .batch_ns = batch_ns };
	if (sampler->stop_fd < 0)
		return -errno;
	sampler->polls = calloc(readings->plan->info.nr_cpus + 1,
				sizeof(*sampler->polls));
	if (sampler->polls)
		err = thread_start(&sampler->thread, sample_loop, sampler);
	if (err)
		free_polls(sampler);
	return err;
}

void perf_sampler_stop(struct perf_sampler *sampler)
{
	if (!sampler->polls)
		return;
	eventfd_write(sampler->stop_fd, 1);
	pthread_join(sampler->thread, NULL);
	free_polls(sampler);
}

void perf_sampler_finish(struct perf_sampler *sampler)
{
	struct perf_readings *readings = sampler->readings;
	uint64_t period;

	perf_sampler_stop(sampler);
	pthread_mutex_lock(sampler->lock);
	perf_readings_take(readings);
	period = MAX(present_period(readings), readings->period + 1);
	perf_readings_end_period(readings, period, true);
	pthread_mutex_unlock(sampler->lock);
}
