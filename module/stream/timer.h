/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When a stream takes its samples. Period N is due at start_ns + N * period_ns
 * on every CPU, so nothing drifts. Short periods use a pinned hrtimer and long
 * ones delayed work. All timers of a CPU share a budget of a quarter of its
 * time, and skip periods to keep to it. Jitter delays each deadline by less than
 * a period, and by the same time on every CPU.
 *
 * The functions need the stream's lock and its CPU, unless they say otherwise.
 */
#ifndef PEEMU_TIMER_H
#define PEEMU_TIMER_H

#include <linux/hrtimer.h>
#include <linux/workqueue.h>

/* Counters are read at least this often, and more often if they can wrap sooner. */
#define PEEMU_LONGEST_POLL_NS NSEC_PER_SEC

/* A timer's load is in these parts of its CPU's time. */
#define PEEMU_FULL_LOAD 1024

/**
 * struct peemu_timer - the schedule of one stream
 * @deadline_ns: when period @due is due
 * @period_ns: the length of a period
 * @due: the period of the next sample
 * @done: no sample of this period or an earlier one will follow
 * @fast_left: how many samples in a row may still take the fast path
 * @fast_late_ns: a sample that is this late takes the slow path even so
 * @start_ns: the deadline of period 0
 * @first: the first period that was due after the timer last started
 * @partial: a period in which the timer was stopped for a while, or 0
 * @missed: periods that got no sample
 * @wake_at: a reader wants to be woken when this period is done
 * @poll_ns: the longest time between two readings of the counters
 * @early_ns: how early delayed work may take a sample; 0 with the hrtimer
 * @throttle_mask: after a period with one of these bits set, skip to the next
 *	period that has none
 * @cost_updates: how often @cost_ns has been measured, up to a limit
 * @cost_ns: the mean time in the sampling routine
 * @entry_ns: the time from the deadline to the start of that routine
 * @load: the estimated share of the CPU, were no period skipped
 * @jitter: the deadlines move within their periods
 * @running: between peemu_timer_start() and peemu_timer_stop()
 * @hrtimer: takes the samples, or stands in for @work when that does not run
 * @work: takes the samples of long periods
 */
struct peemu_timer {
	u64 deadline_ns;
	u64 period_ns;
	u64 due;
	u64 done;
	u32 fast_left;
	u32 fast_late_ns;
	u64 start_ns;
	u64 first;
	u64 partial;
	u64 missed;
	u64 wake_at;
	u32 poll_ns;
	u32 early_ns;
	u32 throttle_mask;
	u32 cost_updates;
	u32 cost_ns, entry_ns, load;
	bool jitter;
	bool running;
	struct hrtimer hrtimer;
	struct delayed_work work;
};

/* With no @on_work, the hrtimer takes every sample. Needs no lock or CPU. */
void peemu_timer_init(struct peemu_timer *timer, u64 period_ns, bool jitter,
		      enum hrtimer_restart (*on_hrtimer)(struct hrtimer *),
		      work_func_t on_work);

/* Before the start: has the hrtimer fire about each millisecond. */
void peemu_timer_poll_often(struct peemu_timer *timer);

/* After a pause, @resumed skips the periods that have passed meanwhile. */
void peemu_timer_start(struct peemu_timer *timer, u64 start_ns, u64 now,
		       bool resumed);
/* Waits until neither callback can run. For process context, with no lock. */
void peemu_timer_cancel(struct peemu_timer *timer);
/* Follows the cancel. With @partial, the period that is done was cut short. */
void peemu_timer_stop(struct peemu_timer *timer, bool partial);

/*
 * The jitter sweeps from 0 to a whole period and back, so periodic work is sampled
 * evenly in all its phases. A random delay would not do: a late sample would follow
 * a long interval, and the late phases would be charged too much. The sweep takes
 * 32 periods plus the golden ratio's fraction, so it never repeats itself.
 */
#define PEEMU_JITTER_STEP 131674621U /* 2^32 / 32.618 */

static inline u64 peemu_timer_deadline(const struct peemu_timer *timer,
				       u64 period)
{
	u64 ns = timer->start_ns + period * timer->period_ns;
	s32 phase = (u32)period * PEEMU_JITTER_STEP;
	u32 share = (phase < 0 ? ~phase : phase) >> 15;

	return timer->jitter ? ns + (share * timer->period_ns >> 16) : ns;
}

/* Whether the sample that is due can skip all checks and all planning. */
static inline bool peemu_timer_is_fast(const struct peemu_timer *timer, u64 now)
{
	return timer->fast_left &&
	       now - timer->deadline_ns < timer->fast_late_ns;
}

/* The fast path's whole bookkeeping. Returns the period of its sample. */
static inline u64 peemu_timer_advance_fast(struct peemu_timer *timer)
{
	timer->fast_left--;
	timer->done = timer->due++;
	if (timer->jitter)
		timer->deadline_ns = peemu_timer_deadline(timer, timer->due);
	else
		timer->deadline_ns += timer->period_ns;
	hrtimer_set_expires(&timer->hrtimer, ns_to_ktime(timer->deadline_ns));
	return timer->done;
}

/* The latest period that is due at @now, or 0 if the next one is not yet. */
u64 peemu_timer_due_period(const struct peemu_timer *timer, u64 now);

/*
 * Records that @period has its sample, and that the periods before it which
 * have none were missed. Returns true if a reader is to be woken.
 */
bool peemu_timer_set_done(struct peemu_timer *timer, u64 period);

/*
 * After a sample that began at @now: measures its cost and sets the next
 * deadline. Up to @max_fast samples may then take the fast path, if they are
 * less late than @late_limit_ns.
 */
void peemu_timer_plan(struct peemu_timer *timer, u64 now, u32 late_ns,
		      u64 max_fast, u64 late_limit_ns);

/*
 * These two have the timer fire at the next deadline, or after @poll_ns to read
 * the counters before they wrap. The first is for the hrtimer's own callback.
 */
void peemu_timer_forward(struct peemu_timer *timer, u64 now, u32 poll_ns);
void peemu_timer_arm(struct peemu_timer *timer, u64 now, u32 poll_ns);

/* The rest work on any CPU. */

/* Whether @period is done. If not, peemu_timer_set_done() tells when it is. */
bool peemu_timer_reached(struct peemu_timer *timer, u64 period);
/* Whether the next sample is so late that the CPU must have interrupts off. */
bool peemu_timer_is_stuck(const struct peemu_timer *timer);
/* The share of the CPU that it takes, in parts of PEEMU_FULL_LOAD. */
static inline u32 peemu_timer_load(const struct peemu_timer *timer)
{
	return timer->load / ((timer->throttle_mask + 1) / 2 ?: 1);
}

/* The length of one step of the kernel's clock, which is measured at load. */
void peemu_clock_measure(void);
extern u32 peemu_clock_resolution_ns;

#endif /* PEEMU_TIMER_H */
