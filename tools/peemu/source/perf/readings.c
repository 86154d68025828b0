// SPDX-License-Identifier: GPL-2.0
/* Reads each CPU's counters, checks them, and makes each period's samples. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "peemu/source/cores.h"
#include "peemu/source/perf/code.h"
#include "peemu/source/perf/sampler.h"

/* No ARMv7 core's 32-bit counter wraps within this time. */
#define WRAP_NS NSEC_PER_SEC
/* A CPU's clock event that stands still for this long has gone offline. */
#define STILL_NS (50 * NSEC_PER_MSEC)
/* How much longer a thread's clock may run than its counters, for each record. */
#define SWITCH_SLACK_NS (50 * NSEC_PER_USEC)
/* A sleep that is long enough to cause a switch. */
#define NAP_US 100

struct cpu_readings {
	struct perf_counters counters;
	struct perf_code *code; /* with a profile */
	struct perf_totals now; /* the latest reading */
	struct perf_totals seen; /* what has been added to @total */
	uint64_t total[PEEMU_MAX_VALUES];
	uint64_t read_total[PEEMU_MAX_VALUES]; /* @total after the last reading */
	uint64_t moved_ns; /* when the clock event last advanced */
	uint64_t records; /* the ring's records since the last reading */
	uint32_t flags, absent, overflow, lost; /* for the next sample */
	struct perf_entry next; /* the ring's oldest record, with @has_next */
	bool has_next;
	/* The set that we poll. One whose threads are gone would never sleep. */
	unsigned int polled;
};

static void enqueue_sync(struct perf_readings *readings, uint64_t period)
{
	struct peemu_sync sync = {
		.header = { PEEMU_RECORD_SYNC, sizeof(sync), 0,
			    readings->read_ns },
		.period = period,
	};

	perf_queue_add(readings->queue, &sync.header);
}

static uint32_t all_values(const struct perf_readings *readings)
{
	return BIT(readings->plan->info.nr_values) - 1;
}

/* Adds the rise to @value. A ring's sample can be newer than our last reading. */
static uint64_t take_rise(const struct perf_readings *readings,
			  struct cpu_readings *on, unsigned int i,
			  uint64_t value)
{
	uint64_t rise = value - MIN(value, on->seen.value[i]);

	on->seen.value[i] += rise;
	/* A group counts for a moment after the reading that ends its turn. */
	if (readings->plan->rotor.resting & BIT(i))
		return 0;
	on->total[i] += rise;
	return rise;
}

/* And the next group begins a moment late. Returns the count that this cost it. */
static uint64_t take_late_start(const struct perf_readings *readings,
				struct cpu_readings *on, unsigned int i,
				uint64_t run_ns)
{
	const struct perf_rotor *rotor = &readings->plan->rotor;
	uint64_t now = on->now.counted_ns[i], count = 0;
	uint64_t ns = now - MIN(now, on->seen.counted_ns[i]);

	if (rotor->rotating & ~rotor->resting & BIT(i) && ns && ns < run_ns)
		count = (double)(on->total[i] - on->read_total[i]) *
			(run_ns - ns) / ns;
	on->total[i] += count;
	on->read_total[i] = on->total[i];
	return count;
}

static void take_entry(struct perf_readings *readings, unsigned int cpu)
{
	struct cpu_readings *on = &readings->cpu[cpu];
	const struct perf_entry *entry = &on->next;
	uint64_t counts[PEEMU_MAX_VALUES] = {};
	unsigned int at = 1;

	on->has_next = false;
	on->records++;
	if (entry->type != PERF_RECORD_SAMPLE) {
		perf_threads_follow(readings->threads, cpu, entry);
		return;
	}
	for (unsigned int i = 0; at < entry->nr_values && i < PEEMU_MAX_VALUES;
	     i++)
		if (on->counters.opened & BIT(i))
			counts[i] = take_rise(readings, on, i,
					      entry->value[at++]);
	perf_threads_charge(readings->threads, cpu, counts, entry->time_ns);
}

/* In order of time, since a child may run on another CPU than its fork did. */
void perf_readings_drain(struct perf_readings *readings, uint64_t until_ns)
{
	while (readings->threads) {
		struct cpu_readings *oldest = NULL;
		unsigned int cpu;

		for (cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++) {
			struct cpu_readings *on = &readings->cpu[cpu];

			if (!on->has_next)
				on->has_next =
					perf_ring_next(&on->counters.ring,
						       &on->next);
			if (on->has_next && on->next.time_ns <= until_ns &&
			    (!oldest ||
			     on->next.time_ns < oldest->next.time_ns))
				oldest = on;
		}
		if (!oldest)
			return;
		take_entry(readings, oldest - readings->cpu);
	}
}

/*
 * A child's inherited event can fail to get a counter, and no read tells of that.
 * But its time then falls behind the clock event's.
 */
static uint32_t find_starved(const struct perf_readings *readings,
			     const struct cpu_readings *on, uint64_t run_ns)
{
	uint64_t slack = MIN((on->records + 1) * SWITCH_SLACK_NS, run_ns / 2) +
			 readings->reading_ns + readings->turning_ns +
			 SWITCH_SLACK_NS;
	uint32_t starved = 0;

	for (unsigned int i = 0; i < readings->plan->info.nr_values; i++)
		if (on->now.counted_ns[i] + slack <
		    on->seen.counted_ns[i] + run_ns)
			starved |= BIT(i);
	return starved & on->counters.opened;
}

static void check_reading(struct perf_readings *readings, unsigned int cpu,
			  uint64_t run_ns)
{
	struct peemu_cpu_info *info = &readings->plan->cpus[cpu];
	struct cpu_readings *on = &readings->cpu[cpu];
	bool tasks = readings->plan->scope == SCOPE_TASKS;
	uint32_t busy = on->now.failed, resting = readings->plan->rotor.resting;

	if (tasks)
		busy |= find_starved(readings, on, run_ns);
	busy &= ~(readings->lent | resting);
	for (unsigned int i = 0; busy >> i; i++) {
		if (!(busy & BIT(i)))
			continue;
		info->state[i] = PEEMU_STATE_BUSY;
		if (on->now.failed & BIT(i))
			perf_counters_enable(&on->counters, i, true);
	}
	/* An event that starts again also gives what it counted before. */
	on->absent |= busy | on->seen.failed | readings->lent | resting;
	/* Targets that kept off a CPU lose nothing by what it cannot count. */
	if (run_ns || readings->plan->scope == SCOPE_BOARD)
		on->absent |= all_values(readings) & ~on->counters.opened;
	on->absent |= all_values(readings) & ~readings->counted;
	if (run_ns > WRAP_NS && !strncmp(info->pmu, "armv", 4) &&
	    info->pmu[4] < '8') {
		on->overflow |= on->counters.opened;
		on->absent |= on->counters.opened;
	}
}

static void take_reading(struct perf_readings *readings, unsigned int cpu)
{
	struct cpu_readings *on = &readings->cpu[cpu];
	struct perf_totals *now = &on->now, *seen = &on->seen, rise = {};
	uint64_t now_ns = readings->read_ns;

	rise.run_ns = now->run_ns - MIN(now->run_ns, seen->run_ns);
	rise.switches = now->switches - MIN(now->switches, seen->switches);
	check_reading(readings, cpu, rise.run_ns);
	for (unsigned int i = 0; i < readings->plan->info.nr_values; i++) {
		rise.value[i] = take_rise(readings, on, i, now->value[i]);
		rise.value[i] += take_late_start(readings, on, i, rise.run_ns);
		seen->counted_ns[i] = MAX(seen->counted_ns[i],
					  now->counted_ns[i]);
	}
	seen->run_ns += rise.run_ns;
	seen->switches += rise.switches;
	seen->failed = now->failed;
	on->records = 0;
	if (rise.run_ns || now->failed || readings->plan->scope != SCOPE_BOARD)
		on->moved_ns = now_ns;
	if (now->offline || now_ns - on->moved_ns > STILL_NS)
		on->flags |= PEEMU_SAMPLE_LAST;
	if (readings->plan->scope == SCOPE_TASKS)
		perf_threads_share(readings->threads, cpu, &rise, now_ns);
	else if (readings->threads)
		perf_threads_charge(readings->threads, cpu, rise.value, now_ns);
}

static bool is_counting(const struct cpu_readings *on)
{
	return on->counters.nr_sets && !(on->flags & PEEMU_SAMPLE_LAST);
}

void perf_readings_take(struct perf_readings *readings)
{
	uint64_t begin_ns = monotonic_ns();
	unsigned int cpu;

	for (cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++)
		perf_counters_read(&readings->cpu[cpu].counters, readings->plan,
				   &readings->cpu[cpu].now);
	readings->read_ns = monotonic_ns();
	perf_readings_drain(readings, readings->read_ns);
	for (cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++)
		if (is_counting(&readings->cpu[cpu]))
			take_reading(readings, cpu);
	readings->reading_ns = readings->read_ns - begin_ns;
}

static void enqueue_sample(struct perf_readings *readings, unsigned int cpu,
			   uint64_t now_ns)
{
	const struct peemu_info *info = &readings->plan->info;
	uint64_t due_ns = info->start_ns + readings->period * info->period_ns;
	size_t bytes = info->nr_values * sizeof(uint64_t);
	struct cpu_readings *on = &readings->cpu[cpu];
	union {
		struct peemu_sample sample;
		char room[sizeof(struct peemu_sample) + sizeof(on->total) +
			  sizeof(struct peemu_location)];
	} record = {};
	struct peemu_sample *sample = &record.sample;

	*sample = (struct peemu_sample){
		.header = { PEEMU_RECORD_CPU, sizeof(*sample) + bytes, on->lost,
			    now_ns },
		.period = readings->period,
		.cpu = cpu,
		.flags = on->flags,
		.absent = on->absent,
		.overflow = on->overflow,
		.late_ns = MIN(now_ns - MIN(now_ns, due_ns), UINT32_MAX),
	};
	memcpy(sample->value, on->total, bytes);
	if (readings->threads)
		perf_threads_flush(readings->threads, cpu, sample);
	if (on->code) {
		sample->header.size += sizeof(struct peemu_location);
		perf_code_locate(on->code, readings->plan,
				 &on->counters.code_ring, readings->threads,
				 sample,
				 (void *)(sample->value + info->nr_values));
	}
	perf_queue_add(readings->queue, &sample->header);
	on->flags = 0;
	on->absent = 0;
	on->overflow = 0;
	on->lost = 0;
}

static void leave_cpu(void *arg __maybe_unused)
{
	usleep(NAP_US);
}

static int open_cpu(struct perf_readings *readings, unsigned int cpu,
		    const pid_t *tids, size_t nr_tids)
{
	struct cpu_readings *on = &readings->cpu[cpu];
	int err;

	if (!(readings->plan->cpus[cpu].flags & PEEMU_CPU_SAMPLED))
		return -ENODEV;
	if (readings->plan->profile && !on->code)
		on->code = perf_code_new(readings->queue);
	if (readings->plan->profile && !on->code)
		return -ENOMEM;
	err = perf_counters_open(&on->counters, readings->plan, cpu, tids,
				 nr_tids, readings->ring_size);
	if (err)
		return err;
	readings->plan->cpus[cpu].flags |= PEEMU_CPU_ONLINE;
	readings->counted |= on->counters.opened;
	on->seen = (struct perf_totals){};
	on->moved_ns = monotonic_ns();
	on->has_next = false;
	on->polled = 0;
	if (!readings->threads)
		return 0;
	perf_threads_restart(readings->threads, cpu, on->moved_ns);
	/* Cause a switch, which names a thread that would never leave the CPU. */
	perf_run_on(cpu, leave_cpu, NULL);
	return 0;
}

/* The CPU has run uncounted since it came up, so its first sample has a gap. */
static void look_for_cpu(struct perf_readings *readings, unsigned int cpu)
{
	struct cpu_readings *on = &readings->cpu[cpu];

	if (open_cpu(readings, cpu, NULL, 0))
		return;
	on->flags = PEEMU_SAMPLE_GAP;
	on->absent = all_values(readings);
	enqueue_sample(readings, cpu, monotonic_ns());
}

/* A command's first group is switched on by its exec, so wait for that. */
static bool has_begun(const struct perf_readings *readings)
{
	for (unsigned int cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++)
		if (readings->cpu[cpu].seen.run_ns)
			return true;
	return false;
}

static void next_turn(struct perf_readings *readings)
{
	struct perf_plan *plan = readings->plan;
	uint32_t changed = perf_rotor_advance(&plan->rotor, &plan->info,
					      readings->period);

	for (unsigned int cpu = 0; cpu < plan->info.nr_cpus; cpu++)
		perf_rotor_apply(&plan->rotor, &readings->cpu[cpu].counters,
				 changed & ~readings->lent);
	readings->turning_ns = monotonic_ns() - readings->read_ns;
}

void perf_readings_end_period(struct perf_readings *readings, uint64_t period,
			      bool last)
{
	/* While the reader is behind, the counts wait for a later sample. */
	bool full = readings->queue->used > readings->queue->limit && !last;
	unsigned int cpu;

	readings->period = period;
	for (cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++) {
		struct cpu_readings *on = &readings->cpu[cpu];
		bool offline = on->flags & PEEMU_SAMPLE_LAST;

		if (!on->counters.nr_sets) {
			if (!last && !full)
				look_for_cpu(readings, cpu);
			continue;
		}
		if (full) {
			on->lost++;
			continue;
		}
		/* It may be back already, and have run uncounted. */
		if (offline && cores_is_online(cpu))
			on->absent = all_values(readings);
		on->flags |= last ? PEEMU_SAMPLE_LAST : 0;
		enqueue_sample(readings, cpu, readings->read_ns);
		if (offline) {
			perf_counters_close(&on->counters);
			on->has_next = false;
			readings->plan->cpus[cpu].flags &= ~PEEMU_CPU_ONLINE;
		}
	}
	if (!full)
		enqueue_sync(readings, last ? UINT64_MAX : period);
	if (readings->plan->rotor.rotating && !last && !full &&
	    has_begun(readings))
		next_turn(readings);
	if (readings->threads)
		perf_threads_prune(readings->threads, readings->read_ns);
}

static int open_cpus(struct perf_readings *readings)
{
	size_t nr_tids = 0;
	pid_t *tids = NULL;
	unsigned int cpu;
	int err = 0;

	if (readings->plan->scope == SCOPE_TASKS)
		err = targets_threads(&readings->plan->targets, &tids,
				      &nr_tids);
	for (cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++) {
		err = err ?: open_cpu(readings, cpu, tids, nr_tids);
		if (err == -ENODEV)
			err = 0;
	}
	free(tids);
	return err;
}

/* What was counted while we opened the events belongs to no period. */
static void take_baseline(struct perf_readings *readings)
{
	struct peemu_info *info = &readings->plan->info;
	struct timespec date;
	unsigned int cpu;

	perf_readings_take(readings);
	clock_gettime(CLOCK_REALTIME, &date);
	info->start_ns = readings->read_ns;
	info->start_real_ns = date.tv_sec * NSEC_PER_SEC + date.tv_nsec -
			      (monotonic_ns() - info->start_ns);
	for (cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++) {
		struct peemu_sample dropped = {};

		if (readings->threads)
			perf_threads_flush(readings->threads, cpu, &dropped);
	}
	perf_queue_clear(readings->queue);
	for (cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++) {
		if (!readings->cpu[cpu].counters.nr_sets)
			continue;
		readings->cpu[cpu].flags = PEEMU_SAMPLE_FIRST;
		enqueue_sample(readings, cpu, info->start_ns);
	}
	enqueue_sync(readings, 0);
}

int perf_readings_open(struct perf_readings *readings, struct perf_plan *plan,
		       struct perf_queue *queue, size_t ring_size)
{
	int err;

	readings->plan = plan;
	readings->queue = queue;
	readings->ring_size = ring_size;
	readings->cpu = calloc(plan->info.nr_cpus, sizeof(*readings->cpu));
	if (plan->threads)
		readings->threads = perf_threads_new(plan, queue);
	if (!readings->cpu || (plan->threads && !readings->threads))
		return -ENOMEM;
	err = open_cpus(readings);
	if (!err)
		take_baseline(readings);
	return err;
}

void perf_readings_close(struct perf_readings *readings)
{
	for (unsigned int cpu = 0;
	     readings->cpu && cpu < readings->plan->info.nr_cpus; cpu++) {
		perf_counters_close(&readings->cpu[cpu].counters);
		free(readings->cpu[cpu].code);
	}
	perf_threads_free(readings->threads);
	free(readings->cpu);
}

int perf_readings_poll_fd(struct perf_readings *readings, unsigned int cpu,
			  bool hung_up)
{
	struct cpu_readings *on = &readings->cpu[cpu];
	const struct perf_counters *counters = &on->counters;

	on->polled += hung_up;
	if (!counters->ring.page || on->polled >= counters->nr_sets)
		return -1;
	return counters->set[on->polled].clock;
}

/* Stops the last events of @cpu until @wanted event counters are free. */
static void lend_on_cpu(struct perf_readings *readings, unsigned int cpu,
			unsigned int wanted, bool cycles)
{
	const struct perf_counters *counters = &readings->cpu[cpu].counters;
	struct peemu_cpu_info *info = &readings->plan->cpus[cpu];
	unsigned int used = __builtin_popcount(counters->opened >> 1);

	for (unsigned int i = readings->plan->info.nr_values; i--;) {
		if (!(counters->opened & BIT(i)) ||
		    (i ? used + wanted <= info->counters : !cycles))
			continue;
		perf_counters_enable(counters, i, false);
		info->state[i] = PEEMU_STATE_BORROWED;
		readings->lent |= BIT(i);
		used--;
	}
}

void perf_readings_lend(struct perf_readings *readings, unsigned int counters,
			bool cycles)
{
	for (unsigned int cpu = 0; cpu < readings->plan->info.nr_cpus; cpu++)
		lend_on_cpu(readings, cpu, counters, cycles);
}
