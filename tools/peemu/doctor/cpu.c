// SPDX-License-Identifier: GPL-2.0
/* Whether a CPU's counters move as known work says they must. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include <peemu/events.h>
#include <peemu/reasons.h>

#include "common/util/number.h"
#include "peemu/doctor/doctor.h"

/* An interrupt or another task can spoil one try, but hardly three. */
#define TRIES 3
#define FASTEST_GHZ 10
#define LONGEST_TICK_NS (10 * NSEC_PER_MSEC)
/* The most events that any core counts in one cycle. */
#define MOST_EVENTS 8

/* What the work must count, at least and at most. */
struct count_range {
	uint64_t least, most;
};

/* At least 1 in @one_in loads of the walk causes the event. 0 means the loop. */
static const struct known_event {
	const char *name;
	unsigned int one_in;
} known_events[] = {
	{ "instructions", 0 },
	{ "l1d_cache", 1 },
	{ "l1d_cache_refill", 2 },
	/* A large L2 keeps part of the walk, and may fetch lines in pairs. */
	{ "l2d_cache_refill", 8 },
};

struct event_trial {
	const struct known_event *event;
	unsigned int code;
	bool ran;
	struct measurement reading;
	struct count_range range;
};

static bool within(uint64_t count, struct count_range range)
{
	return count >= range.least && count <= range.most;
}

/* The code of @name, or -1 if this core does not count it. */
static int code_of(const struct core *core, const char *name)
{
	int code = peemu_event_code(&core->pmu.id, name);

	return code < 0 || peemu_event_missing(&core->pmu.id, code) ? -1 : code;
}

/* The range fits any clock rate, but not a counter that divides by 64. */
static struct count_range cycles_range(const struct measurement *reading)
{
	return (struct count_range){
		LOOP_TURNS / 4, (reading->ns + LONGEST_TICK_NS) * FASTEST_GHZ
	};
}

static struct count_range instructions_range(const struct measurement *reading)
{
	struct count_range range = {
		LOOP_INSTRUCTIONS - LOOP_INSTRUCTIONS / 100,
		LOOP_INSTRUCTIONS + LOOP_INSTRUCTIONS / 4
	};

	if (reading->other_tasks)
		range.most = cycles_range(reading).most * MOST_EVENTS;
	return range;
}

static void explain_refusal(const struct measurement *reading)
{
	char paranoid[16];

	if (reading->error == EACCES || reading->error == EPERM) {
		peemu_read_text(PEEMU_PARANOID, paranoid, sizeof(paranoid));
		print_cause("this user may not use perf (kernel.perf_event_paranoid is %s)",
			    paranoid);
		print_remedy("run peemu doctor as root");
		return;
	}
	print_cause("%s", reading->error ? strerror(reading->error) :
					   "perf refused the module's request");
	print_remedy(
		"see 'dmesg | tail'; in a container, allow perf_event_open");
}

static void remedy_imx6(const struct core *core)
{
	if (pmu_node(core)->imx6)
		print_remedy(
			"on an i.MX6, erratum ERR006259 can keep the PMU off until JTAG_TCK has had 4 clocks after power-on: attach a JTAG probe, and run this again");
}

static void explain_dead_cycles(const struct core *core)
{
	print_cause(
		"the PMU's registers do not count: an emulator or hypervisor does not model them, or the debug block is off");
	remedy_imx6(core);
	print_remedy(
		"use real hardware; there, have the boot loader or the device tree keep the debug clock and power domain on");
}

/* Whether perf counts @least instructions of @work: 1, 0, or -1 if untested. */
static int perf_counts(const struct core *core, void (*work)(void),
		       uint64_t least)
{
	int code = code_of(core, "instructions");
	struct measurement reading;

	if (code < 0 || !*core->pmu.name)
		return -1;
	meter_run_on_perf(core, code, work, &reading);
	return reading.state[1] ? -1 : reading.count[1] >= least;
}

/* The module's trial runs in the kernel, and the doctor's loop outside it. */
static bool counts_user_mode_only(const struct core *core)
{
	return perf_counts(core, work_kernel, KERNEL_INSTRUCTIONS) == 0 &&
	       perf_counts(core, work_loop, LOOP_TURNS) == 1;
}

static void explain_user_mode_only(void)
{
	print_cause(
		"events count in user mode only: Linux runs in the secure state, where secure-reg-access allows no more; the module counts whole CPUs, so its events read n/a");
	print_remedy(
		"have the boot loader start Linux in the non-secure state, without secure-reg-access, or assert SPNIDEN; until then, perf and libpeemu count a program's user mode");
}

static void explain_dead_events(const struct core *core)
{
	const struct pmu_node *node = pmu_node(core);

	if (core->pmu.id.version == PEEMU_PMU_ARM11) {
		explain_dead_cycles(core);
		return;
	}
	if (counts_user_mode_only(core)) {
		explain_user_mode_only();
		return;
	}
	print_cause(
		"cycles run while events do not: Linux runs in the secure state, as on i.MX5 and i.MX6, or firmware forbids counting, or an emulator lacks the events");
	if (core->pmu.id.version >= PEEMU_PMU_V3) {
		print_remedy(
			"have the firmware or the hypervisor allow counting at this exception level");
		return;
	}
	remedy_imx6(core);
	print_remedy(
		"have the boot loader enable non-invasive debug (NIDEN), and either assert SPNIDEN or start Linux in the non-secure state");
	if (!*core->pmu.name)
		print_remedy(
			"secure-reg-access is no help here: it acts only on CPUs that perf's driver covers");
	else if (!node->secure_access)
		print_remedy("or, only if Linux runs in the secure state, add secure-reg-access to %s: perf and libpeemu then count user mode, but the module's events stay n/a",
			     node->found ? node->path : "the pmu node");
}

/* If value @i could not be counted at all, prints why and returns true. */
static bool untested(const char *what, const struct measurement *reading,
		     unsigned int i)
{
	enum peemu_state state = reading->state[i];

	if (state == PEEMU_STATE_COUNTING || state == PEEMU_STATE_DEAD)
		return false;
	if (state == PEEMU_STATE_FAILED) {
		print_fail("%s: %s", what, peemu_state_reason(state));
		explain_refusal(reading);
	} else {
		print_skip("%s: %s", what, peemu_state_reason(state));
	}
	return true;
}

static void print_miscounted(const char *what,
			     const struct measurement *reading, unsigned int i,
			     struct count_range range)
{
	if (reading->state[i] == PEEMU_STATE_DEAD)
		print_fail("%s: failed the module's own test on known work",
			   what);
	else
		print_fail("%s: counted %" PRIu64
			   ", where the work makes %" PRIu64 " to %" PRIu64,
			   what, reading->count[i], range.least, range.most);
}

/* Returns 1 if the rest is worth testing, 0 if not, or -1. */
static int check_cycles(const struct core *core)
{
	struct measurement reading;
	char time[NUMBER_LEN];

	if (meter_run(core, NULL, 0, work_loop, &reading))
		return -1;
	if (untested("cycles", &reading, 0))
		return reading.state[0] != PEEMU_STATE_FAILED;
	if (reading.state[0] ||
	    !within(reading.count[0], cycles_range(&reading))) {
		print_miscounted("cycles", &reading, 0, cycles_range(&reading));
		explain_dead_cycles(core);
		return 0;
	}
	print_ok("cycles: %" PRIu64 " in %s, %" PRIu64 " MHz", reading.count[0],
		 human_time(time, reading.ns),
		 (reading.count[0] * 1000 + reading.ns / 2) /
			 (reading.ns ?: 1));
	return 1;
}

/* Counts one event on all counters. Returns 1 if they work, 0 if not, or -1. */
static int check_each_counter(const struct core *core, const char *proof)
{
	int code = code_of(core, proof);
	unsigned int codes[PEEMU_MAX_VALUES - 1], count = 0, i;
	unsigned int good = 0, bad = 0, fault = 0, idle = 0;
	struct measurement reading;
	struct count_range range;
	char what[48];

	while (code >= 0 && count < core->pmu.id.counters &&
	       count < ARRAY_SIZE(codes))
		codes[count++] = code;
	if (!count) {
		print_skip("event counters: no event of this core is known");
		return 0;
	}
	if (meter_run(core, codes, count, work_loop, &reading))
		return -1;
	if (reading.state[count] == PEEMU_STATE_CYCLES_ONCE)
		return check_each_counter(core, "instructions");

	range = cycles_range(&reading);
	for (i = 1; i <= count; i++) {
		if (reading.state[i] && reading.state[i] != PEEMU_STATE_DEAD) {
			idle = i;
		} else if (!reading.state[i] &&
			   within(reading.count[i], range)) {
			good++;
		} else {
			bad++;
			fault = i;
		}
	}

	if (good)
		print_ok("%u of %u event %s %s %s", good, count,
			 plural(count, "counter", "counters"),
			 plural(good, "counts", "count"), proof);
	if (idle) {
		sprintf(what, "%u of %u event %s", count - good - bad, count,
			plural(count, "counter", "counters"));
		untested(what, &reading, idle);
	}
	if (!bad)
		return good > 0;

	sprintf(what, "%u of %u event %s", bad, count,
		plural(count, "counter", "counters"));
	print_miscounted(what, &reading, fault, range);
	if (!good && !reading.count[fault]) {
		explain_dead_events(core);
	} else {
		print_cause(
			"something else programs the PMU: firmware, a debugger, or a module that bypasses perf");
		print_remedy("stop or unload it, and run this again");
	}
	return 0;
}

static void explain_wrong_event(const char *name, uint64_t count)
{
	if (count)
		print_cause(
			"the counters work, but this event does not count what its name says on this core");
	else
		print_cause(
			"the counters work, but this event never fires: an emulator lacks it, or the core was built without that part");
	print_remedy("do not trust %s here, and leave it out of evlist; on real hardware, please report this output",
		     name);
}

static int try_loop(const struct core *core, struct event_trial *trial)
{
	struct measurement *reading = &trial->reading;
	unsigned int tries = TRIES;

	do {
		if (meter_run(core, &trial->code, 1, work_loop, reading))
			return -1;
		trial->range = instructions_range(reading);
	} while (--tries && !reading->state[1] &&
		 (reading->other_tasks ||
		  !within(reading->count[1], trial->range)));
	trial->ran = true;
	return 0;
}

static size_t walk_loads(void)
{
	return work_memory() / WALK_STRIDE;
}

static int try_walk(const struct core *core, struct event_trial *trial)
{
	size_t loads = walk_loads();

	if (!loads)
		return 0;
	if (meter_run(core, &trial->code, 1, work_walk, &trial->reading))
		return -1;
	trial->range.least = (loads - loads / 10) / trial->event->one_in;
	trial->range.most = cycles_range(&trial->reading).most * MOST_EVENTS;
	trial->ran = true;
	return 0;
}

static void judge(const struct event_trial *trial)
{
	const struct measurement *reading = &trial->reading;
	const char *name = trial->event->name;
	uint64_t count = reading->count[1];
	char work[64];

	if (!trial->ran) {
		print_skip("%s: too little memory is free for the walk", name);
		return;
	}
	if (untested(name, reading, 1))
		return;

	if (trial->event->one_in)
		sprintf(work, "%zu scattered loads", walk_loads());
	else
		sprintf(work, "a loop of %lu%s", LOOP_INSTRUCTIONS,
			reading->other_tasks ? ", and other tasks' work" : "");
	if (within(count, trial->range)) {
		print_ok("%s: %" PRIu64 " for %s", name, count, work);
		return;
	}
	print_fail("%s: counted %" PRIu64 " for %s", name, count, work);
	explain_wrong_event(name, count);
}

/* If every event stays at 0, the cause is common and not in one event. */
static bool all_silent(const struct event_trial *trials, unsigned int count)
{
	unsigned int i;

	for (i = 0; i < count; i++)
		if (!trials[i].ran || trials[i].reading.state[1] ||
		    trials[i].reading.count[1])
			return false;
	return count > 1;
}

static int check_events(const struct core *core)
{
	struct event_trial trials[ARRAY_SIZE(known_events)], *trial;
	char lacking[128], *end = lacking;
	unsigned int i, count = 0;

	for (i = 0; i < ARRAY_SIZE(known_events); i++) {
		const struct known_event *event = &known_events[i];
		int code = code_of(core, event->name);

		if (code < 0) {
			end = stpcpy(stpcpy(end, ", "), event->name);
			continue;
		}
		trial = &trials[count++];
		*trial = (struct event_trial){ .event = event, .code = code };
		if (event->one_in ? try_walk(core, trial) :
				    try_loop(core, trial))
			return -1;
	}

	if (all_silent(trials, count)) {
		print_fail("all %u events that were tried stay at 0, %s among them",
			   count, trials[0].event->name);
		explain_dead_events(core);
	} else {
		for (i = 0; i < count; i++)
			judge(&trials[i]);
	}
	if (!core->module && counts_user_mode_only(core)) {
		print_fail("instructions: the kernel's are not counted");
		explain_user_mode_only();
	}
	if (end > lacking)
		print_note("this core does not implement %s", lacking + 2);
	return 0;
}

int check_counters(const struct core *core)
{
	int result = check_cycles(core);

	if (result > 0)
		result = check_each_counter(core,
					    core->pmu.id.version ==
							    PEEMU_PMU_ARM11 ?
						    "instructions" :
						    "cpu_cycles");
	return result > 0 ? check_events(core) : result;
}
