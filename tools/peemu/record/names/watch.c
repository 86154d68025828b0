// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU has a dummy event, which counts nothing and adds nothing to a context
 * switch. A record wakes us at once, so that a file is read while its process
 * still lives. Then we rest, so that a busy board does not wake us all the time.
 *
 * We do not ask the kernel for build IDs. It would then also mark the records of
 * another tool as having one, and perf would misread its own.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/sysmacros.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "common/util/util.h"
#include "peemu/record/names/watch.h"
#include "peemu/source/cores.h"
#include "peemu/source/ring.h"

/* A small process takes about 600 bytes. */
#define BOARD_RING (64U << 10)
/* A user may lock little memory, and the sampler and the tracer need most. */
#define TASKS_RING (32U << 10)
#define REST_NS (20 * NSEC_PER_MSEC)

struct record {
	struct perf_event_header header;
	union {
		struct {
			uint32_t pid, parent_pid, tid, parent_tid;
		} task;
		struct {
			uint32_t pid, tid;
			char name[COMM_LEN];
		} comm;
		struct {
			uint32_t pid, tid;
			uint64_t start, size, offset;
			uint32_t major, minor;
			uint64_t inode, generation;
			uint32_t protection, flags;
			char path[PATH_MAX + sizeof(struct perf_sample_id)];
		} map;
	};
};

struct watched_cpu {
	bool present;
	struct perf_ring ring;
	uint64_t enabled_ns; /* as its event last gave it */
	uint64_t whole_ns; /* no record before this time is missing */
	bool has_next;
	uint64_t next_ns;
	struct record next;
};

struct watch {
	struct processes *table;
	struct jits *jits;
	int poll_fd, timer_fd;
	bool resting, of_board;
	int *fds; /* for the board, each CPU's, or -1; else each thread's on each */
	size_t nr_fds;
	unsigned int nr_cpus;
	struct watched_cpu cpu[];
};

/* The first event of a CPU has its ring, which the others share. */
static int open_event(struct watch *watch, pid_t tid, unsigned int cpu,
		      int ring_fd)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.inherit = !watch->of_board,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = 1,
	};
	/* Edge-triggered, since a thread's event hangs up for good at its exit. */
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	int fd = peemu_perf_open(&attr, tid, cpu, -1);

	if (fd < 0)
		return fd;
	if (ring_fd >= 0 ?
		    ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) :
		    perf_ring_map(&watch->cpu[cpu].ring, fd,
				  watch->of_board ? BOARD_RING : TASKS_RING)) {
		close(fd);
		return -ENOMEM;
	}
	epoll_ctl(watch->poll_fd, EPOLL_CTL_ADD, fd, &event);
	return fd;
}

static void close_event(struct watch *watch, size_t i)
{
	if (i < watch->nr_cpus)
		perf_ring_unmap(&watch->cpu[i].ring);
	if (watch->fds[i] >= 0)
		close(watch->fds[i]);
	watch->fds[i] = -1;
}

/* Returns false if a CPU that is online, or a thread that lives, has no event. */
static bool open_events(struct watch *watch, const pid_t *tids, size_t nr_tids)
{
	size_t more = watch->nr_cpus;
	bool any = false;

	for (unsigned int cpu = 0; cpu < watch->nr_cpus; cpu++) {
		for (size_t i = 0; watch->cpu[cpu].present && i < nr_tids;
		     i++) {
			int fd = open_event(watch, tids[i], cpu,
					    watch->fds[cpu]);

			if (fd == -ENODEV || fd == -ESRCH)
				continue;
			if (fd < 0)
				return false;
			watch->fds[watch->fds[cpu] < 0 ? cpu : more++] = fd;
			any = true;
		}
	}
	return any;
}

static bool open_board_or_tasks(struct watch *watch, const pid_t *tids,
				size_t nr_tids)
{
	watch->of_board = true;
	if (open_events(watch, &(pid_t){ -1 }, 1))
		return true;
	for (size_t i = 0; i < watch->nr_cpus; i++)
		close_event(watch, i);
	watch->of_board = false;
	return open_events(watch, tids, nr_tids);
}

struct watch *watch_open(struct processes *table, struct jits *jits,
			 const pid_t *tids, size_t nr_tids)
{
	unsigned int nr_cpus = MAX_CPUS;
	struct cpu_list present;
	struct watch *watch;
	char list[128];

	peemu_read_text("/sys/devices/system/cpu/present", list, sizeof(list));
	if (peemu_parse_cpus(list, &present))
		return NULL;
	while (nr_cpus > 1 && !cpu_list_has(&present, nr_cpus - 1))
		nr_cpus--;
	watch = calloc(1, sizeof(*watch) + nr_cpus * sizeof(*watch->cpu));
	if (!watch)
		return NULL;
	watch->table = table;
	watch->jits = jits;
	watch->nr_cpus = nr_cpus;
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		watch->cpu[cpu].present = cpu_list_has(&present, cpu);
		watch->cpu[cpu].whole_ns = monotonic_ns();
	}
	watch->poll_fd = epoll_create1(EPOLL_CLOEXEC);
	watch->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	watch->fds = calloc(nr_tids + 1, nr_cpus * sizeof(int));
	while (watch->fds && watch->nr_fds < (nr_tids + 1) * nr_cpus)
		watch->fds[watch->nr_fds++] = -1;
	if (watch->fds && watch->poll_fd >= 0 && watch->timer_fd >= 0 &&
	    open_board_or_tasks(watch, tids, nr_tids))
		return watch;
	watch_close(watch);
	return NULL;
}

void watch_close(struct watch *watch)
{
	if (!watch)
		return;
	for (size_t i = 0; i < watch->nr_fds; i++)
		close_event(watch, i);
	if (watch->poll_fd >= 0)
		close(watch->poll_fd);
	if (watch->timer_fd >= 0)
		close(watch->timer_fd);
	free(watch->fds);
	free(watch);
}

bool watch_is_of_board(const struct watch *watch)
{
	return watch->of_board;
}

static void take_fork(struct processes *table, const struct record *record,
		      uint64_t time_ns)
{
	struct process *parent = processes_find(table, record->task.parent_pid,
						NEVER);
	struct process *child = process_new(table, record->task.pid,
					    parent ? parent->comm : "");

	if (!child)
		return;
	if (parent)
		process_inherit(child, parent);
	process_insert(table, child, time_ns, parent ? parent->known_ns : 0);
}

static void take_exec(struct processes *table, const struct record *record,
		      uint64_t time_ns)
{
	struct process *process = process_new(table, record->comm.pid,
					      record->comm.name);

	if (process)
		process_insert(table, process, time_ns, NEVER);
}

static void take_mapping(struct watch *watch, struct process *process,
			 const struct record *record, uint64_t time_ns)
{
	const struct area area = {
		.start = record->map.start,
		.end = record->map.start + record->map.size,
		.offset = record->map.offset,
		.inode = record->map.inode,
		.device = makedev(record->map.major, record->map.minor),
		.path = record->map.path,
	};
	const struct file_owner owner = { process->pid, process->parent_pid,
					  area.start, area.end };
	bool had_anonymous = process->has_anonymous;

	process_map(watch->table, process, &area,
		    files_get_new(&watch->table->files, &area, &owner, time_ns),
		    time_ns);
	if (process->has_anonymous && !had_anonymous)
		jits_add(watch->jits, process);
}

static void take_record(struct watch *watch, struct watched_cpu *cpu)
{
	const struct record *record = &cpu->next;
	struct process *process = processes_find(watch->table, record->task.pid,
						 NEVER);

	switch (record->header.type) {
	case PERF_RECORD_LOST:
		processes_doubt(watch->table, cpu->whole_ns);
		return;
	case PERF_RECORD_FORK:
		if (record->task.pid && record->task.pid == record->task.tid)
			take_fork(watch->table, record, cpu->next_ns);
		break;
	case PERF_RECORD_EXIT:
		if (process && record->task.pid == record->task.tid)
			process_end(process, cpu->next_ns);
		break;
	case PERF_RECORD_COMM:
		if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			take_exec(watch->table, record, cpu->next_ns);
		else if (process && record->comm.pid == record->comm.tid)
			process_rename(process, record->comm.name);
		break;
	case PERF_RECORD_MMAP2:
		if (process)
			take_mapping(watch, process, record, cpu->next_ns);
		break;
	}
	cpu->whole_ns = cpu->next_ns;
}

static bool has_record(struct watched_cpu *cpu, uint64_t now_ns)
{
	size_t size;

	if (cpu->has_next)
		return true;
	size = perf_ring_take(&cpu->ring, &cpu->next, sizeof(cpu->next));
	cpu->has_next = size;
	cpu->next_ns = now_ns;
	if (size > sizeof(cpu->next.header))
		memcpy(&cpu->next_ns,
		       (char *)&cpu->next + size - sizeof(uint64_t),
		       sizeof(uint64_t));
	return size;
}

/* In order of time, since a child may run on another CPU than its fork did. */
bool watch_drain(struct watch *watch)
{
	uint64_t now_ns = monotonic_ns();
	bool any = false;

	for (;;) {
		struct watched_cpu *cpu = watch->cpu, *oldest = NULL;

		for (; cpu < watch->cpu + watch->nr_cpus; cpu++)
			if (has_record(cpu, now_ns) &&
			    (!oldest || cpu->next_ns < oldest->next_ns))
				oldest = cpu;
		any |= !!oldest;
		if (!oldest || oldest->next_ns > now_ns)
			return any;
		oldest->has_next = false;
		take_record(watch, oldest);
		processes_make_room(watch->table);
	}
}

int watch_fd(const struct watch *watch)
{
	return watch->resting ? watch->timer_fd : watch->poll_fd;
}

void watch_wake(struct watch *watch)
{
	const struct itimerspec rest = { .it_value.tv_nsec = REST_NS };
	struct epoll_event events[16];

	epoll_wait(watch->poll_fd, events, ARRAY_SIZE(events), 0);
	watch->resting = watch_drain(watch) &&
			 !timerfd_settime(watch->timer_fd, 0, &rest, NULL);
}

void watch_reopen(struct watch *watch, unsigned int number)
{
	struct watched_cpu *cpu = &watch->cpu[number];

	/* A thread's events outlast the CPU's absence. */
	if (!watch->of_board || number >= watch->nr_cpus)
		return;
	watch_drain(watch);
	close_event(watch, number);
	watch->fds[number] = open_event(watch, -1, number, -1);
	cpu->enabled_ns = 0;
	if (watch->fds[number] != -ENODEV)
		processes_doubt(watch->table, cpu->whole_ns);
	cpu->whole_ns = monotonic_ns();
}

/* The time of an event stands still once its CPU has been offline. */
static bool is_alive(struct watch *watch, unsigned int cpu)
{
	uint64_t reading[2], before = watch->cpu[cpu].enabled_ns;

	if (watch->fds[cpu] < 0 ||
	    read(watch->fds[cpu], reading, sizeof(reading)) <= 0)
		return false;
	watch->cpu[cpu].enabled_ns = reading[1];
	return reading[1] != before;
}

void watch_check_cpus(struct watch *watch, const struct device *device)
{
	unsigned int nr = MIN(watch->nr_cpus, device->info.nr_cpus);

	for (unsigned int cpu = 0; watch->of_board && cpu < nr; cpu++)
		if (watch->cpu[cpu].present &&
		    !(device->cpus[cpu].flags & PEEMU_CPU_SAMPLED) &&
		    !is_alive(watch, cpu))
			watch_reopen(watch, cpu);
}
