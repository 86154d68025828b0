// SPDX-License-Identifier: GPL-2.0

#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/timekeeping.h>

#include "stream/timer.h"

/* Not a round time, so that it keeps no step with the tick or a periodic task. */
#define SHORT_POLL_INTERVAL_NS (1013 * NSEC_PER_USEC)

#define STUCK_NS (250 * NSEC_PER_MSEC)

/* The timer wheel is exact below the first, and 8 ticks coarse up to the second. */
#define WHEEL_EXACT 60
#define WHEEL_COARSE 480
#define WHEEL_MARGIN 16

/* What all timers together may take of a CPU. */
#define BUDGET (PEEMU_FULL_LOAD / 4)

/* The fast path is for short periods, once their cost is known. */
#define MAX_FAST_SAMPLES 31
#define MAX_FAST_PERIOD_NS (100 * NSEC_PER_MSEC)
#define WARM_UP_UPDATES 32

#define RESOLUTION_STEPS 32

static DEFINE_PER_CPU(u32, cpu_load);
u32 peemu_clock_resolution_ns;

void peemu_timer_init(struct peemu_timer *timer, u64 period_ns, bool jitter,
		      enum hrtimer_restart (*on_hrtimer)(struct hrtimer *),
		      work_func_t on_work)
{
	timer->period_ns = period_ns;
	timer->jitter = jitter;
	timer->poll_ns = PEEMU_LONGEST_POLL_NS;
	timer->wake_at = U64_MAX;
	hrtimer_setup(&timer->hrtimer, on_hrtimer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_ABS_PINNED_HARD);
	/* The work would be queued under the stream's raw spinlock. */
	if (on_work && !PEEMU_QUEUE_WORK_SLEEPS) {
		INIT_DEFERRABLE_WORK(&timer->work, on_work);
		timer->early_ns = TICK_NSEC;
	}
}

void peemu_timer_poll_often(struct peemu_timer *timer)
{
	timer->poll_ns = SHORT_POLL_INTERVAL_NS;
	timer->early_ns = 0;
}

static void set_load(struct peemu_timer *timer, u32 load)
{
	__this_cpu_add(cpu_load, load - timer->load);
	timer->load = load;
}

/*
 * A sample also costs the way into the interrupt, which shows as lateness, and
 * the way out, which costs about the same. Most lateness has other causes,
 * such as waking from idle. So the estimate drops at once to a lower lateness,
 * but rises only slowly, and not at all on an idle CPU.
 */
static void update_load(struct peemu_timer *timer, u32 late_ns)
{
	u32 most = timer->entry_ns;
	u64 cost;

	if (!is_idle_task(current))
		most += most / 4 + 100;
	/* Without high-resolution timers, lateness is the wait for a tick. */
	timer->entry_ns = hrtimer_resolution > 1 ? 0 : min(late_ns, most);
	cost = timer->cost_ns + 2ULL * max(timer->entry_ns, timer->cost_ns);
	set_load(timer, div64_u64(cost * PEEMU_FULL_LOAD, timer->period_ns));
}

/*
 * Over budget, a timer samples two periods in a row and then skips some. Each
 * pair holds one whole period, and the pairs are the same on all CPUs.
 */
static void update_throttle(struct peemu_timer *timer)
{
	u32 load = __this_cpu_read(cpu_load);

	timer->throttle_mask = 0;
	/* Throttling a timer that costs almost nothing would save nothing. */
	if (load > BUDGET && timer->load)
		timer->throttle_mask =
			2 * roundup_pow_of_two(DIV_ROUND_UP(load, BUDGET)) - 1;
}

/* A running mean, in which one outlier has little weight. */
static void update_cost(struct peemu_timer *timer, u64 began_ns)
{
	u32 most = 2 * timer->cost_ns + peemu_clock_resolution_ns +
		   NSEC_PER_USEC;
	u32 cost = min_t(u64, ktime_get_ns() - began_ns, most);

	timer->cost_ns = timer->cost_updates ? (3 * timer->cost_ns + cost) / 4 :
					       cost;
	if (timer->cost_updates < WARM_UP_UPDATES)
		timer->cost_updates++;
}

/* No two deadlines are closer than this. */
static u64 least_interval(const struct peemu_timer *timer)
{
	return timer->period_ns - (timer->jitter ? timer->period_ns / 16 : 0);
}

static void set_due(struct peemu_timer *timer, u64 period)
{
	timer->due = period;
	timer->deadline_ns = peemu_timer_deadline(timer, period);
	timer->fast_left = 0;
}

void peemu_timer_plan(struct peemu_timer *timer, u64 now, u32 late_ns,
		      u64 max_fast, u64 late_limit_ns)
{
	u64 period = timer->done;

	update_cost(timer, now);
	/* Delayed work runs at most ten times a second, and needs no budget. */
	if (!timer->early_ns) {
		update_load(timer, late_ns);
		update_throttle(timer);
	}
	if (period & timer->throttle_mask)
		period |= timer->throttle_mask;
	set_due(timer, period + 1);

	if (timer->period_ns >= MAX_FAST_PERIOD_NS ||
	    timer->period_ns > timer->poll_ns || timer->throttle_mask ||
	    timer->cost_updates < WARM_UP_UPDATES)
		return;
	/* The sample that wakes a reader must take the slow path. */
	max_fast = min(max_fast, timer->wake_at - timer->due);
	timer->fast_left = min_t(u64, max_fast, MAX_FAST_SAMPLES);
	timer->fast_late_ns = min(least_interval(timer), late_limit_ns - 1);
}

static u64 period_at(const struct peemu_timer *timer, u64 now)
{
	return div64_u64(now + timer->early_ns - timer->start_ns,
			 timer->period_ns);
}

u64 peemu_timer_due_period(const struct peemu_timer *timer, u64 now)
{
	s64 late = now + timer->early_ns - timer->deadline_ns;
	u64 period;

	if (late < 0)
		return 0;
	if (late < least_interval(timer))
		return timer->due;
	/* With jitter, a period begins before its sample is due. */
	period = period_at(timer, now);
	return period -
	       (peemu_timer_deadline(timer, period) > now + timer->early_ns);
}

bool peemu_timer_set_done(struct peemu_timer *timer, u64 period)
{
	/* A baseline has the number of the period that is done already. */
	if (period > timer->done)
		timer->missed += period - timer->done - 1;
	timer->done = period;
	if (period < timer->wake_at)
		return false;
	timer->wake_at = U64_MAX;
	return true;
}

static u64 next_expiry(const struct peemu_timer *timer, u64 now, u32 poll_ns)
{
	return min(timer->deadline_ns, now + min(poll_ns, timer->poll_ns));
}

void peemu_timer_forward(struct peemu_timer *timer, u64 now, u32 poll_ns)
{
	hrtimer_set_expires(&timer->hrtimer,
			    ns_to_ktime(next_expiry(timer, now, poll_ns)));
}

/* A delay of N ticks ends in tick N + 1, so within a tick of @left_ns from now. */
static void queue_sample_work(struct peemu_timer *timer, s64 left_ns)
{
	u32 ticks = (u32)max_t(s64, left_ns, 0) / (u32)TICK_NSEC;

	if (ticks >= WHEEL_EXACT)
		ticks = min_t(u32, ticks, WHEEL_COARSE) - WHEEL_MARGIN;
	queue_delayed_work_on(smp_processor_id(), system_highpri_wq,
			      &timer->work, max(ticks, 1U));
}

void peemu_timer_arm(struct peemu_timer *timer, u64 now, u32 poll_ns)
{
	u64 expiry = next_expiry(timer, now, poll_ns);

	/*
	 * The work is deferrable, since it would wake an idle CPU several times for
	 * one sample. A real-time task can also keep it from running. The hrtimer
	 * then takes the samples, until the work runs and postpones it again.
	 */
	if (timer->early_ns) {
		queue_sample_work(timer, expiry - now);
		expiry += TICK_NSEC;
	}
	hrtimer_start(&timer->hrtimer, ns_to_ktime(expiry),
		      HRTIMER_MODE_ABS_PINNED_HARD);
}

void peemu_timer_start(struct peemu_timer *timer, u64 start_ns, u64 now,
		       bool resumed)
{
	u64 period;

	timer->start_ns = start_ns;
	if (resumed) {
		/* Readers may have been told that this period is done. */
		period = period_at(timer, now);
		/* The last sample before the pause was of the period under way. */
		if (timer->done > period)
			timer->partial = timer->done;
		timer->done = max(timer->done, period);
	}
	set_due(timer, timer->done + 1);
	timer->first = timer->due;
	WRITE_ONCE(timer->running, true);
}

void peemu_timer_cancel(struct peemu_timer *timer)
{
	/* The work starts the hrtimer, so it goes first. */
	if (timer->early_ns)
		cancel_delayed_work_sync(&timer->work);
	hrtimer_cancel(&timer->hrtimer);
}

void peemu_timer_stop(struct peemu_timer *timer, bool partial)
{
	if (partial)
		timer->partial = timer->done;
	set_load(timer, 0);
	WRITE_ONCE(timer->running, false);
}

bool peemu_timer_reached(struct peemu_timer *timer, u64 period)
{
	if (timer->done >= period)
		return true;
	if (period < timer->wake_at) {
		timer->wake_at = period;
		timer->fast_left = 0;
	}
	return false;
}

bool peemu_timer_is_stuck(const struct peemu_timer *timer)
{
	return timer->running && ktime_get_ns() > timer->deadline_ns + STUCK_NS;
}

/*
 * The kernel reports 1 ns for any clock that is fit for hrtimers. So we time
 * loops of many lengths. Their times differ by whole steps of the clock, give
 * or take 1 ns of rounding, and the smallest difference is one step.
 */
void __init peemu_clock_measure(void)
{
	u64 before = ktime_get_ns(), now, last_ns = 0, step,
	    smallest = TICK_NSEC;
	unsigned int turn, i, steps = 0;

	for (turn = 0; steps < RESOLUTION_STEPS; turn++) {
		for (i = 0; i < turn % 64; i++)
			cpu_relax();
		now = ktime_get_ns();
		step = abs((s64)(now - before - last_ns));
		last_ns = now - before;
		before = now;
		if (step > 1) {
			smallest = min(smallest, step);
			steps++;
		}
	}
	peemu_clock_resolution_ns = smallest;
}
