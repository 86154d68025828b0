// SPDX-License-Identifier: GPL-2.0
/* Finds the runs that failed or measured nothing, and runs that do not match. */
#include <math.h>
#include <string.h>

#include "common/util/message.h"
#include "report/diff/diff.h"
#include "report/view/columns.h"
#include "report/view/summary.h"

/* Two throttled runs are alike if their mean limits differ by less. */
#define SAME_SPEED 0.02

/* A warning is kept, so that a file for a CI server has it too. */
static void warn(struct diff *diff, const char *text)
{
	array_add(diff->checks.warnings, diff->checks.nr_warnings, text);
	msg_warn("%s", text);
}

static void set_not_comparable(struct checks *checks, const char *why)
{
	checks->why_not = checks->why_not ?: why;
	checks->comparable = false;
}

static void refuse_runs(struct diff *diff, const char *why)
{
	warn(diff, pool_printf(&diff->pool, "not comparable: %s", why));
	set_not_comparable(&diff->checks, why);
}

static void check_trait(struct diff *diff, const struct report *report,
			struct trait *trait, const char *what,
			const char *value)
{
	if (!value || !*value)
		return;
	value = diff_text(diff, value);
	if (!trait->value)
		*trait = (struct trait){ value, diff_text(diff, report->path) };
	if (trait->value == value)
		return;
	refuse_runs(diff,
		    pool_printf(&diff->pool, "the %s is %s in %s, but %s in %s",
				what, trait->value, trait->path, value,
				report->path));
}

static const char *core_names(struct report *report)
{
	const struct peemu_cpu_info *cpus = report->cpus;
	const char *names = "";

	for (unsigned int i = 0; i < report->info.nr_cpus; i++) {
		unsigned int first = 0;

		while (strcmp(cpus[first].core, cpus[i].core))
			first++;
		if (first == i && cpus[i].core[0])
			names = pool_printf(&report->pool, "%s%s%s", names,
					    *names ? " and " : "",
					    cpus[i].core);
	}
	return *names ? names : report_meta(report, REC_META_CORE);
}

static bool has_counters(const struct profile *profile)
{
	return profile->nr_measures >
	       1 + (profile_measure(profile, MEASURE_OFF) > 0);
}

static void check_traits(struct diff *diff, struct report *report)
{
	const struct profile *profile = &report->profile;
	struct checks *checks = &diff->checks;

	check_trait(diff, report, &checks->core, "core", core_names(report));
	check_trait(diff, report, &checks->machine, "machine",
		    report_meta(report, REC_META_MACHINE));
	check_trait(diff, report, &checks->clock, "clock",
		    clock_unit(report->clock));
	if (profile->nr_threads && has_counters(profile))
		check_trait(diff, report, &checks->mode,
			    "kernel's share of the counts",
			    profile->stream_flags & REC_STREAM_KERNEL ?
				    "included" :
				    "left out");
	/* A command that hangs until --duration would seem to do less work. */
	if (report->outcome.ending)
		check_trait(diff, report, &checks->limit, "command",
			    report->outcome.ending == ENDING_TIME_LIMIT ?
				    "stopped by --duration" :
				    "not stopped by --duration");
}

static const char *speed_text(struct diff *diff, const struct run_speed *speed)
{
	if (!speed->throttled)
		return "was not throttled";
	return pool_printf(&diff->pool,
			   "was throttled, to %.0f%% of the top clock on average (%s)",
			   100 * speed->allowed, speed->throttled);
}

static void check_speed(struct diff *diff, const struct report *report)
{
	const struct sensor *rail = readings_sensor(&report->readings,
						    SENSOR_POWER);
	struct run_speed speed = { .path = diff_text(diff, report->path) };
	struct checks *checks = &diff->checks;
	struct run_speed *first = &checks->first_speed;
	char text[CONDITION_NOTE_LEN];
	struct throttling evidence;

	check_trait(diff, report, &checks->rail, "power rail",
		    rail ? rail->name : NULL);
	if (report_throttled(report, report->start, report->end, &evidence))
		speed.throttled = diff_text(diff,
					    throttling_text(text, &evidence));
	if (!evidence.nr_rounds) {
		checks->no_speed = checks->no_speed ?: speed.path;
		return;
	}
	speed.allowed = evidence.allowed / evidence.nr_rounds;
	if (!first->path)
		*first = speed;
	if (!first->throttled == !speed.throttled &&
	    fabs(first->allowed - speed.allowed) <= SAME_SPEED)
		return;
	refuse_runs(diff,
		    pool_printf(&diff->pool,
				"%s %s, but %s %s; record again when the board is cool, or with the same scaling_max_freq",
				first->path, speed_text(diff, first),
				speed.path, speed_text(diff, &speed)));
}

/* A capture may hold only each CPU's first reading, which is not a sample. */
static bool is_empty(const struct report *report, const struct summary *summary)
{
	return !summary->sampled.samples && !report->profile.nr_threads &&
	       !report->nr_totals && !report->outcome.ending &&
	       (report->has_samples || !report->measured);
}

/* Returns why none of the run's figures may pass, or NULL. */
static const char *find_fault(const struct report *report,
			      const struct summary *summary)
{
	if (report->unreliable)
		return "its counts may be wrong";
	if (!report->complete)
		return "part of the run is missing";
	if (report->lost_marks && report_is_cut(report))
		return "marks were lost, so the cut may be in the wrong place";
	return is_empty(report, summary) ? "nothing was measured" : NULL;
}

static void add_failed_run(struct diff *diff, const struct report *report,
			   enum side side)
{
	struct failed_run *run = pool_zalloc(&diff->pool, sizeof(*run));

	*run = (struct failed_run){
		.path = diff_text(diff, report->path),
		.side = side,
		.why = diff_text(diff, report->outcome.text),
		.status = exit_status_cell(report),
		.next = diff->checks.failed_runs,
	};
	diff->checks.failed_runs = run;
	set_not_comparable(&diff->checks, pool_printf(&diff->pool, "%s: %s",
						      run->path, run->why));
	if (side == NEW && report->outcome.ending == ENDING_FAILURE)
		diff->checks.new_failed = run;
}

static void check_ending(struct diff *diff, const struct report *report,
			 enum side side)
{
	const struct profile *profile = &report->profile;
	struct checks *checks = &diff->checks;

	if (!checks->nr_runs++) {
		checks->open_at_end = profile->open_at_end;
		checks->calls = profile->calls;
	}
	checks->endings_differ |= profile->open_at_end != checks->open_at_end;
	checks->calls_differ |= profile->calls != checks->calls;
	checks->nr_outcomes += !!report->outcome.ending;
	checks->time_limit |= report->outcome.ending == ENDING_TIME_LIMIT;
	if (report->outcome.ending || !has_command(report))
		return;
	warn(diff,
	     pool_printf(&diff->pool,
			 "%s does not say whether its command succeeded; record it again to be sure",
			 report->path));
	if (profile->open_at_end)
		checks->may_have_crashed[side] = diff_text(diff, report->path);
}

void check_run(struct diff *diff, struct report *report,
	       const struct summary *summary, enum side side)
{
	const char *fault = find_fault(report, summary);

	for (size_t i = 0; i < report->nr_warnings; i++)
		warn(diff, pool_printf(&diff->pool, "%s: %s", report->path,
				       report->warnings[i].text));
	if (outcome_failed(&report->outcome)) {
		add_failed_run(diff, report, side);
	} else if (fault) {
		refuse_runs(diff, pool_printf(&diff->pool, "%s: %s",
					      report->path, fault));
	} else {
		check_ending(diff, report, side);
	}
	diff->checks.times_unsure |= !!report->profile.lost_switches;
	check_traits(diff, report);
	check_speed(diff, report);
}

/*
 * The first release did not record the exit status. A program that ends inside
 * a call may have crashed, or may have called exit(). We assume exit() if all
 * runs end in the same function. A new run that crashed would seem faster, so
 * it must also have made as many calls as the others.
 */
void check_all_runs(struct diff *diff)
{
	struct checks *checks = &diff->checks;
	const char *new = checks->may_have_crashed[NEW];
	const char *path = new ?: checks->may_have_crashed[OLD];

	if (checks->no_speed && checks->first_speed.throttled)
		warn(diff,
		     pool_printf(&diff->pool,
				 "%s %s, and %s does not say whether it was; record that again to be sure",
				 checks->first_speed.path,
				 speed_text(diff, &checks->first_speed),
				 checks->no_speed));
	if (!path || !(checks->endings_differ || (new && checks->calls_differ)))
		return;
	refuse_runs(diff,
		    pool_printf(&diff->pool,
				"the command of %s may have crashed: it ended inside a call, and not as the other runs did",
				path));
}
