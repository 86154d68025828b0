// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "peemu/source/perf/perf.h"

/* From Linux 4.17. Before, what a thread counts after it is reaped gets no name. */
#ifndef PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
#define PERF_RECORD_MISC_SWITCH_OUT_PREEMPT (1 << 14)
#endif

#define NR_BUCKETS 1024
/* A thread runs on for a moment after the record of its exit. */
#define LINGER_NS NSEC_PER_SEC
#define MAX_DYING 64
#define INITIAL_PID_NAMESPACE 0xeffffffcU

struct thread {
	struct thread *next;
	uint64_t start_ns, process_start_ns;
	uint64_t exec_ns; /* its last, or 0 */
	uint64_t exit_ns; /* or 0 */
	uint32_t pid, tid;
	uint16_t flags; /* PEEMU_THREAD_* */
	char comm[16], process[16];
	uint32_t slot[]; /* on each CPU, the tally that it used last */
};

/* One thread's counts on one CPU in the present period. */
struct tally {
	uint64_t unshared_ns; /* the part of its time that has no counts yet */
	union {
		struct peemu_thread_counts record;
		char room[sizeof(struct peemu_thread_counts) +
			  PEEMU_MAX_VALUES * sizeof(uint64_t)];
	};
};

struct cpu_threads {
	struct thread *current; /* the thread that runs, or that ran last */
	bool running;
	bool lost; /* records are missing since the last share */
	bool target_lost; /* some of this period's may have been a target's */
	uint64_t since_ns; /* the time before this has been charged */
	uint64_t switches; /* those seen since the last share */
	struct tally *tally; /* the first is for the unknown threads */
	size_t nr, room;
};

struct perf_threads {
	const struct perf_plan *plan;
	struct perf_queue *queue;
	uint64_t pruned_ns;
	bool lost;
	bool sees_all; /* no process is outside our PID namespace */
	struct thread *idle, *unknown;
	/* Exited threads that were preempted before their end, oldest first. */
	struct thread *dying[MAX_DYING];
	unsigned int nr_dying;
	struct thread *bucket[NR_BUCKETS];
	struct cpu_threads cpu[];
};

static struct thread *new_thread(const struct perf_threads *threads,
				 uint16_t flags)
{
	const struct perf_plan *plan = threads->plan;
	struct thread *thread =
		calloc(1, sizeof(*thread) +
				  plan->info.nr_cpus * sizeof(thread->slot[0]));

	if (thread)
		thread->flags = flags | (plan->scope == SCOPE_BOARD ?
						 0 :
						 PEEMU_THREAD_TARGET);
	return thread;
}

/* A reused ID goes in front of the old thread, and so hides it. */
static struct thread *add_thread(struct perf_threads *threads, uint32_t pid,
				 uint32_t tid)
{
	struct thread *thread = new_thread(threads, 0);

	if (!thread)
		return NULL;
	thread->pid = pid;
	thread->tid = tid;
	thread->next = threads->bucket[tid % NR_BUCKETS];
	threads->bucket[tid % NR_BUCKETS] = thread;
	return thread;
}

static struct thread *find_thread(const struct perf_threads *threads,
				  uint32_t tid)
{
	struct thread *thread = threads->bucket[tid % NR_BUCKETS];

	while (thread && thread->tid != tid)
		thread = thread->next;
	return thread;
}

static bool is_target(const struct perf_plan *plan, enum peemu_target_type type,
		      uint32_t id)
{
	for (unsigned int i = 0; i < plan->targets.nr; i++)
		if (plan->targets.target[i].type == type &&
		    (uint32_t)plan->targets.target[i].id == id)
			return true;
	return false;
}

/* Fills in the name and the start time. Returns the parent's ID, or 0. */
static uint32_t read_proc(struct thread *thread)
{
	struct task_stat stat = {};
	char path[48], text[512];

	snprintf(path, sizeof(path), "/proc/%u/task/%u/stat", thread->pid,
		 thread->tid);
	peemu_read_text(path, text, sizeof(text));
	if (task_stat_parse(text, &stat))
		memcpy(thread->comm, stat.name, sizeof(thread->comm));
	else
		snprintf(thread->comm, sizeof(thread->comm), ":%u",
			 thread->tid);
	/* A start time of 0 would mean a thread that has been reaped. */
	thread->start_ns =
		stat.start_ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)) ?: 1;
	return stat.parent;
}

static void join_process(struct thread *thread, const struct thread *leader)
{
	thread->process_start_ns = leader->start_ns;
	memcpy(thread->process, leader->comm, sizeof(thread->process));
}

/* Adds a thread whose fork we have not seen. */
static struct thread *adopt(struct perf_threads *threads, uint32_t pid,
			    uint32_t tid, const struct thread *leader)
{
	struct thread *thread = add_thread(threads, pid, tid);
	const struct thread *parent;
	uint32_t parent_id;

	if (!thread)
		return NULL;
	parent_id = read_proc(thread);
	parent = leader ?: find_thread(threads, parent_id);
	join_process(thread, leader ?: thread);
	if (is_target(threads->plan, PEEMU_TARGET_PROCESS, pid) ||
	    is_target(threads->plan, PEEMU_TARGET_THREAD, tid))
		thread->flags |= PEEMU_THREAD_TARGET;
	/* The record of its fork was lost. */
	if (threads->lost && parent &&
	    thread->start_ns > threads->plan->info.start_ns)
		thread->flags |= parent->flags & PEEMU_THREAD_TARGET;
	return thread;
}

static struct thread *get_thread(struct perf_threads *threads, uint32_t pid,
				 uint32_t tid)
{
	struct thread *thread, *leader = NULL;

	/* The kernel gives 0 for a thread in another namespace too. */
	if (!tid)
		return threads->sees_all ? threads->idle : threads->unknown;
	/* It gives -1 for a thread that has been reaped. */
	if (tid == UINT32_MAX)
		return threads->unknown;
	thread = find_thread(threads, tid);
	if (thread || pid == UINT32_MAX)
		return thread ?: threads->unknown;
	if (pid != tid)
		leader = find_thread(threads, pid) ?:
				 adopt(threads, pid, pid, NULL);
	return adopt(threads, pid, tid, leader) ?: threads->unknown;
}

static bool make_room(struct cpu_threads *on)
{
	size_t room = on->room ? 2 * on->room : 16;
	struct tally *tally;

	if (on->nr < on->room)
		return true;
	tally = realloc(on->tally, room * sizeof(*tally));
	if (!tally)
		return false;
	on->tally = tally;
	on->room = room;
	return true;
}

static bool is_tally_of(const struct tally *tally, const struct thread *thread)
{
	const struct peemu_thread_counts *record = &tally->record;

	return record->id == thread->tid &&
	       record->start_ns == thread->start_ns &&
	       !((record->flags ^ thread->flags) &
		 (PEEMU_THREAD_TARGET | PEEMU_THREAD_IDLE |
		  PEEMU_THREAD_UNKNOWN));
}

static void begin_tally(struct tally *tally, const struct thread *thread)
{
	struct peemu_thread_counts *record = &tally->record;

	memset(tally, 0, sizeof(*tally));
	record->start_ns = thread->start_ns;
	record->process_start_ns = thread->process_start_ns;
	record->id = thread->tid;
	record->tid = thread->tid;
	record->process_id = thread->pid;
	record->pid = thread->pid;
	record->flags = thread->flags;
	memcpy(record->process, thread->process, sizeof(record->process));
}

static struct tally *tally_of(struct perf_threads *threads, unsigned int cpu,
			      struct thread *thread)
{
	struct cpu_threads *on = &threads->cpu[cpu];
	uint32_t slot = thread->slot[cpu];

	if (slot < on->nr && is_tally_of(&on->tally[slot], thread))
		return &on->tally[slot];
	if (!make_room(on)) {
		on->target_lost = true;
		return on->tally;
	}
	thread->slot[cpu] = on->nr;
	begin_tally(&on->tally[on->nr], thread);
	return &on->tally[on->nr++];
}

/* Charges the time up to @now_ns to the current thread, and gives its tally. */
static struct tally *advance(struct perf_threads *threads, unsigned int cpu,
			     uint64_t now_ns)
{
	struct cpu_threads *on = &threads->cpu[cpu];
	struct tally *tally = tally_of(threads, cpu, on->current);
	struct peemu_thread_counts *record = &tally->record;

	now_ns = MAX(now_ns, on->since_ns);
	if (!record->begin_ns)
		record->begin_ns = on->running ? on->since_ns : now_ns;
	if (on->running) {
		record->run_ns += now_ns - on->since_ns;
		tally->unshared_ns += now_ns - on->since_ns;
	}
	on->since_ns = now_ns;
	record->header.time_ns = now_ns;
	record->flags |= on->current->flags &
			 (PEEMU_THREAD_EXITED | PEEMU_THREAD_SAMPLED);
	memcpy(record->comm, on->current->comm, sizeof(record->comm));
	return tally;
}

static void switch_in(struct perf_threads *threads, unsigned int cpu,
		      struct thread *thread, uint64_t now_ns)
{
	struct cpu_threads *on = &threads->cpu[cpu];
	struct peemu_switch record = {
		.header = { PEEMU_RECORD_SWITCH, sizeof(record), 0, now_ns },
		.start_ns = thread->start_ns,
		.id = thread->tid,
		.cpu = cpu,
	};

	/* On the board, some thread runs at all times. */
	if (threads->plan->scope != SCOPE_BOARD)
		on->since_ns = MAX(now_ns, on->since_ns);
	on->current = thread;
	on->running = true;
	if (threads->plan->switches)
		perf_queue_add(threads->queue, &record.header);
}

static void switch_out(struct perf_threads *threads, unsigned int cpu,
		       uint64_t now_ns, bool counted)
{
	struct cpu_threads *on = &threads->cpu[cpu];

	advance(threads, cpu, now_ns)->record.switches += counted;
	on->switches += counted;
	on->running = threads->plan->scope == SCOPE_BOARD;
}

static void forget_current(struct perf_threads *threads, struct cpu_threads *on)
{
	on->current = threads->unknown;
	on->running = threads->plan->scope == SCOPE_BOARD;
}

void perf_threads_restart(struct perf_threads *threads, unsigned int cpu,
			  uint64_t now_ns)
{
	forget_current(threads, &threads->cpu[cpu]);
	threads->cpu[cpu].since_ns = now_ns;
}

static void follow_fork(struct perf_threads *threads,
			const struct thread *parent,
			const struct perf_entry *entry)
{
	struct thread *child;

	if (!entry->task_tid)
		return;
	child = add_thread(threads, entry->task_pid, entry->task_tid);
	if (!child)
		return;
	child->start_ns = entry->time_ns;
	child->flags |= parent->flags & PEEMU_THREAD_TARGET;
	memcpy(child->comm, parent->comm, sizeof(child->comm));
	join_process(child, find_thread(threads, child->pid) ?: child);
}

static void follow_name(struct perf_threads *threads, unsigned int cpu,
			const struct perf_entry *entry)
{
	struct thread *thread = get_thread(threads, entry->task_pid,
					   entry->task_tid);

	if (!thread->tid)
		return;
	memcpy(thread->comm, entry->comm, sizeof(thread->comm));
	if (thread->tid == thread->pid)
		join_process(thread, thread);
	if (!(entry->misc & PERF_RECORD_MISC_COMM_EXEC))
		return;
	/* After an exec, any thread goes on under the first thread's ID. */
	thread->flags &= ~PEEMU_THREAD_EXITED;
	thread->exit_ns = 0;
	thread->exec_ns = entry->time_ns;
	threads->cpu[cpu].current = thread;
	if (is_target(threads->plan, PEEMU_TARGET_EXEC, thread->pid))
		thread->flags |= PEEMU_THREAD_TARGET;
}

static void follow_loss(struct perf_threads *threads, struct cpu_threads *on)
{
	threads->lost = true;
	on->lost = true;
	on->target_lost = true;
	forget_current(threads, on);
}

static void forget_dying(struct perf_threads *threads,
			 const struct thread *thread)
{
	unsigned int i, kept = 0;

	for (i = 0; i < threads->nr_dying; i++)
		if (threads->dying[i] != thread)
			threads->dying[kept++] = threads->dying[i];
	threads->nr_dying = kept;
}

/*
 * A parent may reap its child before that has finished, and the kernel then gives
 * no ID. If several threads are in that state, the choice is an estimate.
 */
static struct thread *find_reaped(struct perf_threads *threads)
{
	if (!threads->nr_dying)
		return threads->unknown;
	for (unsigned int i = 0; threads->nr_dying > 1 && i < threads->nr_dying;
	     i++)
		threads->dying[i]->flags |= PEEMU_THREAD_SAMPLED;
	return threads->dying[0];
}

void perf_threads_follow(struct perf_threads *threads, unsigned int cpu,
			 const struct perf_entry *entry)
{
	struct cpu_threads *on = &threads->cpu[cpu];
	bool is_switch = entry->type == PERF_RECORD_SWITCH ||
			 entry->type == PERF_RECORD_SWITCH_CPU_WIDE;
	bool out = is_switch && entry->misc & PERF_RECORD_MISC_SWITCH_OUT;
	struct thread *thread;

	if (entry->type == PERF_RECORD_LOST) {
		follow_loss(threads, on);
		return;
	}
	/* Any record tells who runs, if we have not seen that thread come in. */
	thread = get_thread(threads, entry->pid, entry->tid);
	if (!on->running || (is_switch && !out)) {
		if (entry->tid == UINT32_MAX)
			thread = find_reaped(threads);
		forget_dying(threads, thread);
		switch_in(threads, cpu, thread, entry->time_ns);
	}

	if (out) {
		if (on->current->exit_ns && threads->nr_dying < MAX_DYING &&
		    entry->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
			threads->dying[threads->nr_dying++] = on->current;
		switch_out(threads, cpu, entry->time_ns, true);
	} else if (entry->type == PERF_RECORD_FORK) {
		follow_fork(threads, thread, entry);
	} else if (entry->type == PERF_RECORD_COMM) {
		follow_name(threads, cpu, entry);
	} else if (entry->type == PERF_RECORD_EXIT && thread->tid) {
		thread->flags |= PEEMU_THREAD_EXITED;
		thread->exit_ns = entry->time_ns;
		/* A thread's own events end here, before its last switch. */
		if (threads->plan->scope == SCOPE_TASKS)
			switch_out(threads, cpu, entry->time_ns, false);
	}
}

void perf_threads_charge(struct perf_threads *threads, unsigned int cpu,
			 const uint64_t *counts, uint64_t now_ns)
{
	bool any = threads->cpu[cpu].running;
	unsigned int i, nr = threads->plan->info.nr_values;
	struct tally *tally;

	for (i = 0; i < nr; i++)
		any |= counts[i];
	if (!any)
		return;
	tally = advance(threads, cpu, now_ns);
	for (i = 0; i < nr; i++)
		tally->record.value[i] += counts[i];
}

/* Gives the unknown threads the time and the switches that no record told of. */
static void add_unseen(struct cpu_threads *on, const struct perf_totals *counts,
		       uint64_t seen_ns, uint64_t now_ns)
{
	struct tally *unknown = on->tally;
	uint64_t ns = counts->run_ns - MIN(seen_ns, counts->run_ns);

	unknown->record.run_ns += ns;
	unknown->unshared_ns += ns;
	unknown->record.switches += counts->switches -
				    MIN(on->switches, counts->switches);
	unknown->record.header.time_ns = now_ns;
	if (!unknown->record.begin_ns)
		unknown->record.begin_ns = now_ns - ns;
}

static uint64_t unshared_ns(const struct cpu_threads *on, size_t *nr_threads)
{
	uint64_t ns = 0;

	*nr_threads = 0;
	for (size_t i = 0; i < on->nr; i++) {
		ns += on->tally[i].unshared_ns;
		*nr_threads += !!on->tally[i].unshared_ns;
	}
	return ns;
}

void perf_threads_share(struct perf_threads *threads, unsigned int cpu,
			const struct perf_totals *counts, uint64_t now_ns)
{
	struct cpu_threads *on = &threads->cpu[cpu];
	struct perf_totals left = *counts;
	size_t nr_threads;
	uint64_t left_ns;

	if (on->running)
		advance(threads, cpu, now_ns);
	left_ns = unshared_ns(on, &nr_threads);
	if (on->lost ||
	    (!left_ns && on->current == threads->unknown && counts->run_ns)) {
		add_unseen(on, counts, left_ns, now_ns);
		left_ns = unshared_ns(on, &nr_threads);
	}
	on->lost = false;
	on->switches = 0;
	/* A thread's counters run for a moment after it has switched out. */
	if (!left_ns)
		perf_threads_charge(threads, cpu, counts->value, now_ns);
	for (struct tally *tally = on->tally; left_ns; tally++) {
		double share = (double)tally->unshared_ns / left_ns;

		if (!tally->unshared_ns)
			continue;
		left_ns -= tally->unshared_ns;
		tally->unshared_ns = 0;
		if (nr_threads > 1)
			tally->record.flags |= PEEMU_THREAD_SAMPLED;
		for (unsigned int i = 0; i < threads->plan->info.nr_values;
		     i++) {
			uint64_t part = left_ns ? left.value[i] * share :
						  left.value[i];

			tally->record.value[i] += part;
			left.value[i] -= part;
		}
	}
}

static void emit_record(struct perf_threads *threads,
			struct peemu_thread_counts *record,
			const struct peemu_sample *sample, uint32_t absent)
{
	record->header.type = PEEMU_RECORD_THREAD;
	record->header.size = sizeof(*record) +
			      threads->plan->info.nr_values * sizeof(uint64_t);
	record->period = sample->period;
	record->cpu = sample->cpu;
	record->absent = absent;
	perf_queue_add(threads->queue, &record->header);
}

void perf_threads_flush(struct perf_threads *threads, unsigned int cpu,
			struct peemu_sample *sample)
{
	const struct perf_plan *plan = threads->plan;
	struct cpu_threads *on = &threads->cpu[cpu];

	for (size_t i = 0; i < on->nr; i++)
		if (on->tally[i].record.header.time_ns)
			emit_record(threads, &on->tally[i].record, sample,
				    sample->absent);
	/* The targets' counts are unknown if some may be among the lost ones. */
	if (on->target_lost && plan->scope == SCOPE_BOARD && plan->targets.nr) {
		begin_tally(on->tally, threads->unknown);
		on->tally->record.flags |= PEEMU_THREAD_TARGET;
		on->tally->record.begin_ns = sample->header.time_ns;
		on->tally->record.header.time_ns = sample->header.time_ns;
		emit_record(threads, &on->tally->record, sample,
			    BIT(plan->info.nr_values) - 1);
	}
	on->target_lost = false;
	begin_tally(on->tally, threads->unknown);
	on->nr = 1;
	if (on->running) {
		sample->pid = on->current->tid;
		memcpy(sample->comm, on->current->comm, sizeof(sample->comm));
	}
}

bool perf_threads_identify(const struct perf_threads *threads, uint32_t tid,
			   uint64_t time_ns, struct peemu_sample *sample)
{
	/* A thread outside our PID namespace has the idle task's ID. */
	const struct thread *thread = tid ? find_thread(threads, tid) :
				      threads->sees_all ? threads->idle :
							  NULL;

	if (!thread || thread->exec_ns > time_ns)
		return false;
	sample->pid = tid;
	memcpy(sample->comm, thread->comm, sizeof(sample->comm));
	return true;
}

static void free_threads(struct perf_threads *threads, uint64_t before_ns,
			 bool all)
{
	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		struct thread **link = &threads->bucket[i], *thread;

		while ((thread = *link)) {
			bool keep = !thread->exit_ns ||
				    thread->exit_ns > before_ns;

			for (unsigned int cpu = 0;
			     !keep && cpu < threads->plan->info.nr_cpus; cpu++)
				keep = threads->cpu[cpu].current == thread;
			if (keep && !all) {
				link = &thread->next;
				continue;
			}
			*link = thread->next;
			forget_dying(threads, thread);
			free(thread);
		}
	}
}

void perf_threads_prune(struct perf_threads *threads, uint64_t now_ns)
{
	if (now_ns < threads->pruned_ns + LINGER_NS)
		return;
	free_threads(threads, threads->pruned_ns, false);
	threads->pruned_ns = now_ns;
}

bool perf_threads_lost(const struct perf_threads *threads)
{
	return threads && threads->lost;
}

struct perf_threads *perf_threads_new(const struct perf_plan *plan,
				      struct perf_queue *queue)
{
	struct perf_threads *threads =
		calloc(1, sizeof(*threads) +
				  plan->info.nr_cpus * sizeof(threads->cpu[0]));
	uint32_t namespace = peemu_pid_namespace();
	bool whole;

	if (!threads)
		return NULL;
	threads->plan = plan;
	threads->queue = queue;
	threads->sees_all = !namespace || namespace == INITIAL_PID_NAMESPACE;
	threads->idle = new_thread(threads, PEEMU_THREAD_IDLE);
	threads->unknown = new_thread(threads, PEEMU_THREAD_UNKNOWN);
	whole = threads->idle && threads->unknown;
	for (unsigned int cpu = 0; whole && cpu < plan->info.nr_cpus; cpu++) {
		struct cpu_threads *on = &threads->cpu[cpu];

		whole = make_room(on);
		if (whole)
			begin_tally(&on->tally[on->nr++], threads->unknown);
		forget_current(threads, on);
	}
	if (whole) {
		strcpy(threads->idle->comm, "swapper");
		return threads;
	}
	perf_threads_free(threads);
	return NULL;
}

void perf_threads_free(struct perf_threads *threads)
{
	if (!threads)
		return;
	free_threads(threads, 0, true);
	for (unsigned int cpu = 0; cpu < threads->plan->info.nr_cpus; cpu++)
		free(threads->cpu[cpu].tally);
	free(threads->idle);
	free(threads->unknown);
	free(threads);
}
