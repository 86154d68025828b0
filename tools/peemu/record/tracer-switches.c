// SPDX-License-Identifier: GPL-2.0
/* When the command's threads were switched out, renamed, replaced or ended. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "peemu/record/tracer-state.h"

/* This holds 10,000 switches, and is half of what perf lets a user lock per CPU. */
#define CPU_BUFFER (256U << 10)
#define BATCH 256

struct perf_record {
	struct perf_event_header header;
	union {
		struct {
			uint64_t id;
			uint64_t count;
		} lost;
		struct {
			uint32_t pid;
			uint32_t tid;
			char name[16];
		} comm;
		char bytes[64];
	};
};

struct switch_batch {
	struct rec_switch change[BATCH];
	unsigned int nr;
};

static int watch_cpu(struct tracer *tracer, pid_t child, unsigned int number)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.inherit = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.context_switch = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = CPU_BUFFER / 4,
	};
	/* Edge-triggered, since it hangs up for good when the child ends. */
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	struct tracer_cpu *cpu = &tracer->cpu[number];

	cpu->fd = peemu_perf_open(&attr, child, number, -1);
	if (cpu->fd < 0)
		return cpu->fd;
	tracer->nr_cpus++;
	/* This fails at the user's limit on locked memory. */
	if (perf_ring_map(&cpu->ring, cpu->fd, CPU_BUFFER))
		return -EPERM;
	if (epoll_ctl(tracer->poll_fd, EPOLL_CTL_ADD, cpu->fd, &event))
		return -errno;
	return 0;
}

/* sysconf() may go by our own affinity, which the command need not keep. */
static unsigned int possible_cpus(void)
{
	unsigned int nr = MAX_CPUS;
	struct cpu_list cpus;
	char list[128];

	peemu_read_text("/sys/devices/system/cpu/possible", list, sizeof(list));
	if (peemu_parse_cpus(list, &cpus))
		return sysconf(_SC_NPROCESSORS_CONF);
	while (!cpu_list_has(&cpus, nr - 1))
		nr--;
	return nr;
}

void tracer_watch(struct tracer *tracer, pid_t child)
{
	unsigned int i, nr = possible_cpus();
	int err;

	tracer->cpu = calloc(nr, sizeof(*tracer->cpu));
	err = tracer->cpu ? 0 : -ENOMEM;
	for (i = 0; !err && i < nr; i++)
		err = watch_cpu(tracer, child, i);
	if (!err)
		return;
	tracer_unwatch(tracer);
	tracer_warn(tracer, REC_META_WARNING,
		    "times include time spent switched out, since the kernel does not report switches (%s); %s",
		    strerror(-err),
		    err == -EACCES || err == -EPERM ?
			    "run as root, or 'sysctl kernel.perf_event_paranoid=2'" :
			    "that needs CONFIG_PERF_EVENTS");
}

void tracer_unwatch(struct tracer *tracer)
{
	struct tracer_cpu *cpu;

	while (tracer->cpu && tracer->nr_cpus) {
		cpu = &tracer->cpu[--tracer->nr_cpus];
		perf_ring_unmap(&cpu->ring);
		close(cpu->fd);
	}
	free(tracer->cpu);
	tracer->cpu = NULL;
}

/* A failed write is remembered by the writer, and found by the round. */
static void flush_batch(struct tracer *tracer, struct switch_batch *batch)
{
	if (batch->nr)
		rec_write(tracer->writer, REC_SWITCHES, NULL, 0, batch->change,
			  batch->nr * sizeof(*batch->change));
	batch->nr = 0;
}

static void take_record(struct tracer *tracer, struct switch_batch *batch,
			struct perf_record *record,
			const struct perf_sample_id *id)
{
	struct rec_switch *change = &batch->change[batch->nr];

	*change = (struct rec_switch){ .time_ns = id->time_ns, .tid = id->tid };
	switch (record->header.type) {
	case PERF_RECORD_SWITCH:
		change->kind = record->header.misc &
					       PERF_RECORD_MISC_SWITCH_OUT ?
				       REC_SWITCH_OUT :
				       REC_SWITCH_IN;
		batch->nr++;
		break;
	case PERF_RECORD_LOST:
		change->kind = REC_SWITCH_LOST;
		change->tid = record->lost.count;
		tracer->lost_switches += record->lost.count;
		batch->nr++;
		break;
	case PERF_RECORD_EXIT:
		tracer_thread_ended(tracer, id->pid, id->tid, id->time_ns);
		break;
	case PERF_RECORD_COMM:
		record->comm.name[sizeof(record->comm.name) - 1] = '\0';
		if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			tracer_thread_ended(tracer, id->pid, 0, id->time_ns);
		else
			tracer_thread_named(tracer, record->comm.tid,
					    record->comm.name);
		break;
	}
	if (batch->nr == BATCH)
		flush_batch(tracer, batch);
}

void tracer_note_switches(struct tracer *tracer)
{
	for (unsigned int i = 0; i < tracer->nr_cpus; i++)
		perf_ring_note(&tracer->cpu[i].ring);
}

static void read_cpu(struct tracer *tracer, struct switch_batch *batch,
		     struct perf_ring *ring)
{
	struct perf_record record;
	struct perf_sample_id id;
	size_t size;

	while ((size = perf_ring_take_noted(ring, &record, sizeof(record)))) {
		memcpy(&id, (char *)&record + size - sizeof(id), sizeof(id));
		take_record(tracer, batch, &record, &id);
	}
}

void tracer_read_switches(struct tracer *tracer)
{
	struct switch_batch batch;
	unsigned int i;

	batch.nr = 0;
	for (i = 0; i < tracer->nr_cpus; i++)
		read_cpu(tracer, &batch, &tracer->cpu[i].ring);
	flush_batch(tracer, &batch);
}
