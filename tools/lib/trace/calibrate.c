// SPDX-License-Identifier: MIT
/* Measures what the hooks cost, by running the real ones on a scratch ring. */
#include <sys/mman.h>

#include "lib/trace/hooks.h"

#define BATCHES 12
/* A trial is at most two calls, or two regions. */
#define TRIAL_EVENTS 4
#define BATCH_EVENTS (PEEMU_TRIALS * TRIAL_EVENTS)

/* A run is this many calls, with no loop instructions between them. */
#define RUN 32
#define BARE_RUNS 16

/* The three of struct rec_cost, and that of a call with no hooks. */
enum cost {
	INNER,
	OUTER,
	HIDDEN,
	BARE,
	NR_COSTS
};

struct peemu_calibration {
	uint64_t ring[(BATCH_EVENTS + 3) * PEEMU_EVENT_WORDS];
	struct peemu_frame frames[5];
	struct peemu_stack stack;
	uint32_t head;
	uint32_t noise;
	uint64_t mean[NR_COSTS][BATCHES][PEEMU_MEASURES];
	struct peemu_hook_state saved_hook;
	struct peemu_overhead saved_overhead;
};

struct measured {
	struct rec_cost cost;
	unsigned int claimed; /* a thread is writing @cost, or has written it */
	bool ready;
};

static struct measured calls[PEEMU_NR_WAYS], regions[PEEMU_NR_WAYS];

static const struct rec_cost *cost_of(const struct measured *measured)
{
	static const struct rec_cost nothing;

	return load_acquire(&measured->ready) ? &measured->cost : &nothing;
}

const struct rec_cost *peemu_call_cost(const struct peemu_thread *t)
{
	return cost_of(&calls[peemu_group_way(&t->counters.group)]);
}

const struct rec_cost *peemu_region_cost(const struct peemu_thread *t)
{
	return cost_of(&regions[peemu_group_way(&t->counters.group)]);
}

/* What the compiler makes of an instrumented function that does nothing. */
static PEEMU_NOINLINE void empty_function(void)
{
	__cyg_profile_func_enter(empty_function, __builtin_return_address(0));
	__cyg_profile_func_exit(empty_function, __builtin_return_address(0));
}

/* The call and the return would be there without the hooks too. */
static PEEMU_NOINLINE void bare_function(void)
{
	asm volatile("");
}

PEEMU_INLINE void call_often(void (*function)(void), unsigned int runs)
{
	unsigned int i;

	while (runs--) {
#pragma GCC unroll 32
		for (i = 0; i < RUN; i++)
			function();
	}
}

/* The fence keeps the second from being a tail call, which would cost less. */
static void two_calls(void)
{
	empty_function();
	empty_function();
	signal_fence();
}

/*
 * The thread was switched out, or another thread forced the slow path. The batch
 * goes on, and typical() will drop it as an outlier.
 */
void peemu_calibration_resume(struct peemu_thread *t)
{
	uint64_t *limit = t->calibration->ring +
			  (BATCH_EVENTS + 1) * PEEMU_EVENT_WORDS;
	struct peemu_reading reading;

	peemu_take_reading(t, &reading);
	peemu_choose_hooks(t, true);
	/* With no recorder, regions store nothing, and so cost less. */
	peemu_set_limit(t, t->stream.unavailable ? NULL : limit);
	peemu_set_busy(t, 0);
}

void peemu_run_trials(struct peemu_thread *t, void (*trial)(void))
{
	struct peemu_calibration *c = t->calibration;
	unsigned int i, spins;

	peemu_set_ring(t, &c->head, c->ring, 0);
	for (i = 0; i < PEEMU_TRIALS; i++) {
		/* A random delay makes a coarse clock right on average. */
		c->noise = c->noise * 1664525 + 1013904223;
		for (spins = c->noise >> 26; spins; spins--)
			asm volatile("");
		trial();
	}
}

/* Reads the entry or exit at @pos into @now, which holds the one before. */
static const uint64_t *read_event(const uint64_t *pos, unsigned int nr,
				  uint64_t *now)
{
	struct rec_event event = rec_decode(pos, REC_STREAM_SHORT, nr);
	unsigned int i;

	if (event.op == REC_OP_TIME) {
		now[0] = event.arg;
		event = rec_decode(++pos, REC_STREAM_SHORT, nr);
	}
	now[0] += event.ticks;
	for (i = 0; event.totals && i < nr; i++)
		now[1 + i] = rec_event_total(&event, i, now[1 + i]);
	return pos + event.words;
}

static void run_call_batch(struct peemu_thread *t, uint64_t *inner,
			   uint64_t *outer)
{
	uint64_t before[PEEMU_MEASURES], now[PEEMU_MEASURES] = { 0 }, rise;
	const uint64_t *pos = t->calibration->ring;
	unsigned int i, j, nr = t->counters.group.nr;

	peemu_run_trials(t, two_calls);

	/* Of a trial's three gaps, the middle one is outside both calls. */
	for (i = 0; i < BATCH_EVENTS && pos < t->hook.pos; i++) {
		memcpy(before, now, sizeof(now));
		pos = read_event(pos, nr, now);
		for (j = 0; i % TRIAL_EVENTS && j <= nr; j++) {
			rise = PEEMU_TRIAL_MEAN(now[j] - before[j]);
			if (i % 2)
				inner[j] += rise / 2;
			else
				outer[j] += rise;
		}
	}
}

/*
 * Measures calls that leave no words. It times @runs of them and then twice as
 * many. The difference is free of the cost of the readings.
 */
PEEMU_INLINE void run_hidden_batch(struct peemu_thread *t,
				   void (*function)(void), unsigned int runs,
				   uint64_t *mean)
{
	struct peemu_reading at[3];
	unsigned int i;
	int64_t rise;

	for (i = 0; i < 3; i++) {
		peemu_hide_calls(t);
		call_often(function, i * runs);
		peemu_take_reading(t, &at[i]);
	}
	for (i = 0; i <= t->counters.group.nr; i++) {
		rise = i ? at[2].value[i - 1] - 2 * at[1].value[i - 1] +
				       at[0].value[i - 1] :
			   at[2].ticks - 2 * at[1].ticks + at[0].ticks;
		if (rise > 0)
			mean[i] = (rise << REC_COST_SHIFT) / (runs * RUN);
	}
}

/* The mean of the middle half: interrupts and cold caches fall outside it. */
static uint32_t typical(const struct peemu_calibration *c, enum cost cost,
			unsigned int measure)
{
	uint64_t sorted[BATCHES], mean, sum = 0;
	unsigned int i, j;

	for (i = 0; i < BATCHES; i++) {
		mean = c->mean[cost][i][measure];
		for (j = i; j && sorted[j - 1] > mean; j--)
			sorted[j] = sorted[j - 1];
		sorted[j] = mean;
	}
	for (i = BATCHES / 4; i < BATCHES - BATCHES / 4; i++)
		sum += sorted[i] / (BATCHES / 2);
	return sum < UINT32_MAX ? sum : 0;
}

static uint32_t less(uint32_t cost, uint32_t part)
{
	return cost > part ? cost - part : 0;
}

static void set_cost(struct rec_cost *cost, const struct peemu_calibration *c,
		     unsigned int i)
{
	uint32_t bare = typical(c, BARE, i);

	cost->inner[i] = less(typical(c, INNER, i), bare / 2);
	cost->outer[i] = less(typical(c, OUTER, i), bare / 2);
	cost->hidden[i] = less(typical(c, HIDDEN, i), bare);
}

/* The hooks write only two parts of the thread, which this puts back after. */
static void run_batches(struct peemu_thread *t, struct peemu_calibration *c,
			peemu_batch_fn *run_batch)
{
	unsigned int i;

	c->saved_hook = t->hook;
	c->saved_overhead = t->overhead;
	c->frames[1].sp = UINTPTR_MAX;
	c->stack.base = &c->frames[1];
	c->stack.end = &c->frames[4];
	t->calibration = c;
	peemu_take_hidden(t);
	peemu_set_stack(t, &c->stack, 0, 0);
	peemu_set_ring(t, &c->head, c->ring, 0);
	peemu_set_code_known(t, (uintptr_t)empty_function, true);
	peemu_calibration_resume(t);

	for (i = 0; i < BATCHES; i++)
		run_batch(t, c->mean[INNER][i], c->mean[OUTER][i]);
	for (i = 0; run_batch == run_call_batch && i < BATCHES; i++) {
		run_hidden_batch(t, bare_function, BARE_RUNS, c->mean[BARE][i]);
		run_hidden_batch(t, empty_function, 1, c->mean[HIDDEN][i]);
	}

	peemu_set_code_known(t, (uintptr_t)empty_function, false);
	t->hook = c->saved_hook;
	t->overhead = c->saved_overhead;
	t->calibration = NULL;
	peemu_use_general_hooks();
}

/* Threads that start together each measure, and the first to finish is kept. */
static void measure(struct peemu_thread *t, struct measured *measured,
		    peemu_batch_fn *run_batch)
{
	struct peemu_calibration *c;
	unsigned int i;

	/* The hooks would not reach the scratch ring while a child shares TLS. */
	if (load_acquire(&measured->ready) || peemu_self.owner)
		return;
	c = peemu_map(sizeof(*c));
	if (!c)
		return;
	run_batches(t, c, run_batch);
	if (exchange_if(&measured->claimed, 0, 1)) {
		for (i = 0; i <= t->counters.group.nr; i++)
			set_cost(&measured->cost, c, i);
		/* This orders the stores of the cost before cost_of() loads it. */
		store_release(&measured->ready, true);
	}
	munmap(c, sizeof(*c));
}

bool peemu_calibrate_calls(struct peemu_thread *t)
{
	measure(t, &calls[peemu_group_way(&t->counters.group)], run_call_batch);
	peemu_overhead_calibrated(t);
	return load_once(&calls[peemu_group_way(&t->counters.group)].claimed);
}

void peemu_calibrate_regions(struct peemu_thread *t, peemu_batch_fn *run_batch)
{
	measure(t, &regions[peemu_group_way(&t->counters.group)], run_batch);
}
