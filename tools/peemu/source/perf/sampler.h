/* SPDX-License-Identifier: GPL-2.0 */
/* From counters to queued samples. perf.h lists the files of this folder. */
#ifndef PEEMU_PERF_SAMPLER_H
#define PEEMU_PERF_SAMPLER_H

#include <pthread.h>

#include "peemu/source/perf/perf.h"

/* The counts of all CPUs. readings.c writes it. */
struct perf_readings {
	struct perf_plan *plan;
	struct perf_queue *queue;
	struct perf_threads *threads; /* NULL unless they were asked for */
	struct cpu_readings *cpu;
	size_t ring_size;
	uint32_t counted; /* the values that some CPU counts */
	uint32_t lent;
	uint64_t period; /* of the last sample */
	uint64_t read_ns; /* when the counters were last read */
	uint64_t reading_ns; /* how long that took */
	uint64_t turning_ns; /* from then until the next group was counting */
};

/*
 * Starts the events, and queues the first samples. @readings must be zeroed.
 * Returns 0 or -errno; call perf_readings_close() in both cases.
 */
int perf_readings_open(struct perf_readings *readings, struct perf_plan *plan,
		       struct perf_queue *queue, size_t ring_size);
void perf_readings_close(struct perf_readings *readings);
/* Follows the records in the kernel's rings, up to that time. */
void perf_readings_drain(struct perf_readings *readings, uint64_t until_ns);
/* Reads the counters of every CPU, and drains the rings up to then. */
void perf_readings_take(struct perf_readings *readings);
/* Queues the last reading as the samples of @period. */
void perf_readings_end_period(struct perf_readings *readings, uint64_t period,
			      bool last);
/* What to poll for the ring of @cpu, or -1. @hung_up is of the last answer. */
int perf_readings_poll_fd(struct perf_readings *readings, unsigned int cpu,
			  bool hung_up);
/* See perf_source_lend(). */
void perf_readings_lend(struct perf_readings *readings, unsigned int counters,
			bool cycles);

/* The sampling thread. sampler.c writes it. */
struct perf_sampler {
	struct perf_readings *readings;
	pthread_mutex_t *lock; /* guards @readings, with its plan and its queue */
	pthread_t thread;
	struct pollfd *polls; /* each CPU's, then @stop_fd; NULL with no thread */
	int stop_fd, ready_fd; /* both are eventfds */
	uint64_t batch_ns, ready_ns;
};

/*
 * The thread adds to the eventfd @ready_fd when records have waited for
 * @batch_ns. Returns 0 or -errno.
 */
int perf_sampler_start(struct perf_sampler *sampler,
		       struct perf_readings *readings, pthread_mutex_t *lock,
		       int ready_fd, uint64_t batch_ns);
/* Ends the thread, if there is one. */
void perf_sampler_stop(struct perf_sampler *sampler);
/* Ends the thread, and queues the last samples. */
void perf_sampler_finish(struct perf_sampler *sampler);

#endif /* PEEMU_PERF_SAMPLER_H */
