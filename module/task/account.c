// SPDX-License-Identifier: GPL-2.0
/*
 * A thread gets one record for each period in which it runs on this CPU. The
 * record stays open in the ring, hidden from the reader, and each of the
 * thread's time slices is added to it. So the number of records does not follow
 * the number of switches. The CPU's sample closes all open records.
 *
 * Every difference between two readings is added to exactly one record, and a
 * sample is such a reading. So a period's records add up to its sample.
 *
 * With no switch in a period, its one record would only repeat the sample. If the
 * sample has a location, a flag there takes the record's place.
 */

#include <linux/pid_namespace.h>
#include <linux/string.h>
#include <linux/timekeeping.h>

#include "stream/cpu-source.h"
#include "stream/memory.h"
#include "stream/sample.h"
#include "task/account.h"

/* An open record is found by its thread's ID, in one of a few places in a row. */
#define INDEX_SIZE 1024
#define INDEX_WAYS 4

struct index_entry {
	struct peemu_thread_counts *record;
	u32 generation; /* the record is open while the account has this one */
};

#define MAX_RECORD_WORDS \
	(sizeof(struct peemu_thread_counts) / sizeof(u64) + PEEMU_MAX_VALUES)

/**
 * struct peemu_account - one CPU's counts by thread
 * @observer: hears of the samples
 * @tracker: what all CPUs share
 * @samples: the CPU's stream
 * @threads: the stream of the threads' records
 * @switches: the stream of single switches, or NULL
 * @running: @samples has started, and has not had its last sample
 * @record: the current thread's record, or NULL if it has needed none yet
 * @sample: the last sample. While @record is NULL, it is also the last reading.
 * @target: PEEMU_THREAD_TARGET if the thread of @sample is a target, or 0
 * @own: its running totals, if it reads its own counts
 * @last_ns: the time of the last reading
 * @last: the totals at that reading
 * @reading: room for the next one
 * @unnamed: two records for when the ring is full; the second is for targets
 * @generation: rises when the open records are closed
 * @index: finds the open records
 */
struct peemu_account {
	struct peemu_observer observer;
	struct peemu_tracker *tracker;
	struct peemu_stream *samples, *threads, *switches;
	bool running;
	struct peemu_thread_counts *record;
	const struct peemu_sample *sample;
	u16 target;
	struct peemu_own_counts *own;
	u64 last_ns;
	u64 last[PEEMU_MAX_VALUES];
	u64 reading[PEEMU_MAX_VALUES];
	u64 unnamed[2][MAX_RECORD_WORDS];
	u32 generation;
	struct index_entry index[INDEX_SIZE + INDEX_WAYS];
};

static struct peemu_account *to_account(struct peemu_observer *observer)
{
	return container_of(observer, struct peemu_account, observer);
}

static noinline void add_to_own(struct peemu_account *account, const u64 *total,
				u16 absent, u64 now)
{
	struct peemu_own_counts *own = account->own;
	unsigned int i;

	own->run_ns += now - account->last_ns;
	for (i = 0; i < account->samples->source->info.nr_values; i++) {
		own->value[i] += total[i] - account->last[i];
		own->gaps[i] += absent >> i & 1;
	}
}

/* Adds all since the last reading to the record of @task, which has been running. */
static __always_inline void charge(struct peemu_account *account,
				   struct task_struct *task, const u64 *total,
				   u16 absent, u64 now)
{
	struct peemu_thread_counts *record = account->record;
	unsigned int i = account->samples->source->info.nr_values;

	if (unlikely(account->own))
		add_to_own(account, total, absent, now);
	while (i--) {
		record->value[i] += total[i] - account->last[i];
		account->last[i] = total[i];
	}
	record->absent |= absent;
	record->run_ns += now - account->last_ns;
	record->header.time_ns = now;
	account->last_ns = now;
	/* The name may have changed, and a thread that is exiting runs no more. */
	memcpy(record->comm, task->comm, sizeof(record->comm));
	if (unlikely(task->flags & PF_EXITING))
		record->flags |= PEEMU_THREAD_EXITED;
}

static __always_inline void read_and_charge(struct peemu_account *account,
					    struct task_struct *task, u64 now)
{
	u16 absent = peemu_cpu_source_peek(account->samples->source,
					   account->reading);

	charge(account, task, account->reading, absent, now);
}

/* Lets the reader see the open records. Needs the lock of their stream. */
static void close_records(struct peemu_account *account)
{
	struct peemu_buffer *buffer = &account->threads->buffer;

	peemu_buffer_publish(buffer);
	account->generation++;
	if (peemu_buffer_half_full(buffer))
		irq_work_queue(&account->tracker->irq_work);
}

/* A new record of zeros, or NULL if the ring is full. Needs its stream's lock. */
static struct peemu_thread_counts *open_record(struct peemu_account *account,
					       bool last)
{
	struct peemu_buffer *buffer = &account->threads->buffer;
	struct peemu_thread_counts *record = peemu_buffer_open(buffer, last);

	if (!record)
		return NULL;
	memset(record, 0, buffer->ring.size);
	record->header.type = PEEMU_RECORD_THREAD;
	record->header.size = buffer->ring.size;
	record->header.time_ns = account->last_ns;
	record->period = account->samples->timer.done + 1;
	record->begin_ns = account->last_ns;
	record->cpu = account->samples->source->info.cpu;
	if (account->tracker->sampled)
		record->flags = PEEMU_THREAD_SAMPLED;
	return record;
}

static void describe(struct peemu_thread_counts *record,
		     struct task_struct *task, struct pid_namespace *ns)
{
	record->id = task->pid;
	record->start_ns = task->pid ? task->start_time : 0;
	memcpy(record->comm, task->comm, sizeof(record->comm));
	if (!task->pid) {
		record->flags |= PEEMU_THREAD_IDLE;
		return;
	}
	record->process_id = task->tgid;

	/* A thread that has been reaped has no leader, and no IDs in a namespace. */
	rcu_read_lock();
	if (pid_alive(task)) {
		record->tid = task_pid_nr_ns(task, ns);
		record->pid = task_tgid_nr_ns(task, ns);
		record->process_start_ns = task->group_leader->start_time;
		memcpy(record->process, task->group_leader->comm,
		       sizeof(record->process));
	}
	rcu_read_unlock();
}

static noinline struct peemu_thread_counts *
new_record(struct peemu_account *account, struct task_struct *task, u16 target)
{
	struct index_entry *entry =
		&account->index[(u32)task->pid % INDEX_SIZE];
	struct peemu_buffer *buffer = &account->threads->buffer;
	struct peemu_thread_counts *record;
	unsigned int way;

	raw_spin_lock(&account->threads->lock);
	/* In a long period, the reader must be able to make room before its end. */
	if (buffer->nr_open >= buffer->ring.capacity / 4)
		close_records(account);
	record = open_record(account, false);
	raw_spin_unlock(&account->threads->lock);
	if (!record) {
		record = (void *)account->unnamed[!!target];
		record->begin_ns = record->begin_ns ?: account->last_ns;
		record->flags |= target;
		return record;
	}

	describe(record, task, account->tracker->pid_ns);
	record->flags |= target;
	for (way = 1;
	     way < INDEX_WAYS && entry->generation == account->generation;
	     way++)
		entry++;
	*entry = (struct index_entry){ record, account->generation };
	return record;
}

static __always_inline u16 target_flag(const struct peemu_tracker *tracker,
				       struct task_struct *task)
{
	if (tracker->targets &&
	    peemu_targets_have(tracker->targets, task, tracker->sampled))
		return PEEMU_THREAD_TARGET;
	return 0;
}

static __always_inline void identify(struct peemu_account *account,
				     struct task_struct *task)
{
	const struct index_entry *entry =
		&account->index[(u32)task->pid % INDEX_SIZE];
	struct peemu_thread_counts *record;
	struct peemu_tracker *tracker = account->tracker;
	u64 start_ns = task->pid ? task->start_time : 0;
	u16 target = target_flag(tracker, task);
	unsigned int way;

	if (unlikely(tracker->totals))
		account->own = peemu_thread_totals_find(tracker->totals, task,
							false);

	for (way = 0; way < INDEX_WAYS; way++, entry++) {
		record = entry->record;
		if (entry->generation == account->generation &&
		    record->id == task->pid && record->start_ns == start_ns &&
		    (record->flags & PEEMU_THREAD_TARGET) == target) {
			account->record = record;
			return;
		}
	}
	account->record = new_record(account, task, target);
}

noinline void peemu_account_identify(struct peemu_account *account,
				     struct task_struct *task)
{
	identify(account, task);
}

static noinline void write_switch(struct peemu_account *account,
				  struct task_struct *next, u64 now)
{
	struct peemu_switch record = {
		.start_ns = next->pid ? next->start_time : 0,
		.id = next->pid,
		.cpu = account->samples->source->info.cpu,
	};

	if (peemu_sample_write_event(account->switches, &record.header + 1,
				     now))
		irq_work_queue(&account->tracker->irq_work);
}

static void set_last(struct peemu_account *account,
		     const struct peemu_sample *sample)
{
	unsigned int i = account->samples->source->info.nr_values;

	while (i--)
		account->last[i] = sample->value[i];
	account->last_ns = sample->header.time_ns;
}

/* Makes sure that @task, which is running, has a record. Returns false if stopped. */
static __always_inline bool have_record(struct peemu_account *account,
					struct task_struct *task)
{
	if (likely(account->record))
		return true;
	if (!account->running)
		return false;
	set_last(account, account->sample);
	peemu_account_identify(account, task);
	return true;
}

void peemu_account_switch(struct peemu_account *account,
			  struct task_struct *prev, struct task_struct *next)
{
	u64 now;

	if (!have_record(account, prev))
		return;
	now = ktime_get_ns();
	read_and_charge(account, prev, now);
	account->record->switches++;
	if (unlikely(account->own) && prev->exit_state)
		peemu_thread_totals_release(account->own);
	identify(account, next);
	if (unlikely(account->switches))
		write_switch(account, next, now);
}

bool peemu_account_charge(struct peemu_account *account)
{
	if (!have_record(account, current))
		return false;
	read_and_charge(account, current, ktime_get_ns());
	return true;
}

bool peemu_account_is_target(const struct peemu_account *account)
{
	return account->record->flags & PEEMU_THREAD_TARGET;
}

int peemu_account_read_own(struct peemu_account *account,
			   struct peemu_own_counts *counts)
{
	if (!account->own)
		account->own =
			peemu_thread_totals_find(account->tracker->totals,
						 current, true);
	if (!account->own)
		return -ENOSPC;
	*counts = *account->own;
	return 0;
}

/* Gives the counts that got no record one, once there is room. */
static void flush_unnamed(struct peemu_account *account,
			  struct peemu_thread_counts *unnamed, u64 period,
			  bool last)
{
	size_t values = account->samples->source->info.nr_values * sizeof(u64);
	struct peemu_thread_counts *record = open_record(account, last);

	if (!record)
		return;
	record->flags |= PEEMU_THREAD_UNKNOWN |
			 (unnamed->flags & PEEMU_THREAD_TARGET);
	record->period = period;
	record->begin_ns = unnamed->begin_ns;
	record->run_ns = unnamed->run_ns;
	record->switches = unnamed->switches;
	record->absent = unnamed->absent;
	memcpy(record->value, unnamed->value, values);
	memset(unnamed, 0, sizeof(*unnamed) + values);
}

void peemu_account_end_period(struct peemu_account *account, u64 period,
			      bool last)
{
	unsigned int i;

	raw_spin_lock(&account->threads->lock);
	for (i = 0; i < ARRAY_SIZE(account->unnamed); i++) {
		struct peemu_thread_counts *unnamed =
			(void *)account->unnamed[i];

		if (unnamed->begin_ns)
			flush_unnamed(account, unnamed, period, last);
	}
	close_records(account);
	raw_spin_unlock(&account->threads->lock);
}

/* The counts since the pause, if any, go to the thread that runs now. */
static void on_start(struct peemu_observer *observer, u64 now)
{
	struct peemu_account *account = to_account(observer);
	const struct peemu_sample *latest = account->samples->buffer.latest;

	if (!account->last_ns)
		set_last(account, latest);
	else
		account->last_ns = now;
	account->running = true;
	peemu_account_identify(account, current);
	if (account->switches)
		write_switch(account, current, account->last_ns);
}

/* With no probes, all since the last reading goes to whoever runs at this one. */
static void on_poll(struct peemu_observer *observer)
{
	struct peemu_account *account = to_account(observer);

	if (!account->tracker->sampled)
		return;
	peemu_account_identify(account, current);
	peemu_account_charge(account);
}

/* Whether the reader can make the current thread's record from @sample alone. */
static __always_inline bool sample_serves(struct peemu_account *account,
					  const struct peemu_sample *sample)
{
	return !account->record && sample->pid == account->sample->pid &&
	       !(current->flags & PF_EXITING) &&
	       !(sample->flags | sample->header.lost) &&
	       peemu_ring_contains(&account->samples->buffer.ring, sample) &&
	       target_flag(account->tracker, current) == account->target;
}

/* Whether the current thread, whose record has just closed, can wait for its next. */
static bool record_can_wait(const struct peemu_account *account)
{
	const struct peemu_thread_counts *others = (void *)account->unnamed[0],
					 *targets = (void *)account->unnamed[1];

	return account->samples->located && !account->tracker->totals &&
	       peemu_ring_contains(&account->threads->buffer.ring,
				   account->record) &&
	       account->record->id == current->pid && !others->begin_ns &&
	       !targets->begin_ns;
}

static noinline void close_period(struct peemu_account *account,
				  const struct peemu_sample *sample)
{
	if (account->tracker->sampled)
		peemu_account_identify(account, current);
	have_record(account, current);
	/* A record that opens only now has taken the number of the next period. */
	account->record->period = min(account->record->period, sample->period);
	charge(account, current, sample->value, sample->absent,
	       sample->header.time_ns);
	account->target = account->record->flags & PEEMU_THREAD_TARGET;
	peemu_account_end_period(account, sample->period, false);
	account->running = !(sample->flags & PEEMU_SAMPLE_LAST);
	if (!account->running ||
	    (!account->tracker->sampled && record_can_wait(account)))
		account->record = NULL;
	else
		peemu_account_identify(account, current);
}

static void on_sample(struct peemu_observer *observer,
		      const struct peemu_sample *sample)
{
	struct peemu_account *account = to_account(observer);
	struct pid_namespace *ns = account->tracker->pid_ns;

	/* The baseline comes before the start. */
	if (!account->running)
		return;
	if (unlikely(ns->level) && account->samples->located)
		peemu_sample_location(sample)->pid = task_tgid_nr_ns(current,
								     ns);
	/* The sample's own mask has these values too. */
	peemu_source_take_interrupted(account->samples->source);
	if (sample_serves(account, sample))
		peemu_sample_location(sample)->flags |=
			PEEMU_LOCATION_NO_SWITCH;
	else
		close_period(account, sample);
	account->sample = sample;
}

/* A stream can stop with no last sample, if its period has one already. */
static void on_stop(struct peemu_observer *observer)
{
	struct peemu_account *account = to_account(observer);

	if (have_record(account, current))
		peemu_account_end_period(account,
					 account->samples->timer.done + 1,
					 false);
	account->running = false;
	account->record = NULL;
	account->own = NULL;
}

struct peemu_account *peemu_account_create(struct peemu_tracker *tracker,
					   struct peemu_stream *samples,
					   struct peemu_stream *threads,
					   struct peemu_stream *switches)
{
	struct peemu_account *account = peemu_memory_alloc(sizeof(*account));

	if (!account)
		return NULL;
	account->observer = (struct peemu_observer){ on_start, on_poll,
						     on_sample, on_stop };
	account->generation = 1;
	account->tracker = tracker;
	account->samples = samples;
	account->threads = threads;
	account->switches = switches;
	peemu_stream_observe(samples, &account->observer, tracker->sampled);
	return account;
}

void peemu_account_destroy(struct peemu_account *account)
{
	peemu_memory_free(account, sizeof(*account));
}
