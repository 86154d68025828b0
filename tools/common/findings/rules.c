// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "common/findings/findings.h"
#include "common/util/terminal.h"
#include "common/util/util.h"

/* A scaled figure with a larger error is left out of a sentence. */
#define MOST_ERROR 0.25
/* An idle CPU runs with cold caches, so its stalls mean nothing. */
#define STALLS_BUSY_PCT 25
#define STALLS_CYCLES_PER_S 100e6
/* A timer that is always late shows a coarse tick, and not a stall. */
#define LATE_TIMES_USUAL 10
#define SLOW_INSTANCES 10
#define SLOW_STEPS 10
#define SLOW_EXCESS_NS NSEC_PER_MSEC
#define BURST_TIMES_MEAN 2
#define BURST_MB_S 100
#define DDR_SATURATED_PCT 70
#define IDLE_RUN_PCT 20
#define IDLE_NS (100 * NSEC_PER_MSEC)
/* A C++ name can fill a screen. */
#define NAME_SHOWN 120

struct rule {
	const char *name;
	unsigned int threshold;
	double (*weigh)(const struct observation *seen, double threshold);
	void (*describe)(struct finding_words *words,
			 const struct observation *seen, double threshold);
	bool names_busiest;
};

static __printf(2, 3) void append(char to[FINDING_LEN], const char *format, ...)
{
	size_t used = strlen(to);
	va_list args;

	va_start(args, format);
	vsnprintf(to + used, FINDING_LEN - used, format, args);
	va_end(args);
}

#define say(words, ...) append((words)->text, __VA_ARGS__)

static void say_name(struct finding_words *words, const char *before,
		     const char *name)
{
	int len = strnlen(name, NAME_SHOWN);

	/* Cut between two UTF-8 characters. */
	while (len && (name[len] & 0xc0) == 0x80)
		len--;
	say(words, "%s%.*s%s", before, len, name, name[len] ? "..." : "");
}

static void cite(struct finding_words *words, const char *name, double value,
		 int decimals, bool estimate)
{
	append(words->evidence, "%s%s=%s%.*f", *words->evidence ? " " : "",
	       name, estimate ? "~" : "", decimals, value);
}

static void cite_count(struct finding_words *words, const char *name,
		       uint64_t count)
{
	cite(words, name, count, 0, false);
}

static void cite_figure(struct finding_words *words, const struct figure *f)
{
	if (f->name)
		cite(words, f->name, f->value, 2, f->estimate);
}

static void say_figure(struct finding_words *words, const char *before,
		       const struct figure *f, const char *after)
{
	say(words, "%s%s%.0f%s", before, f->estimate ? "about " : "", f->value,
	    after);
	cite_figure(words, f);
}

static double seconds(const struct observation *seen, uint64_t time)
{
	return (int64_t)(time - seen->zero) / 1e9;
}

static void say_time(struct finding_words *words,
		     const struct observation *seen, const char *before,
		     const char *name, uint64_t time)
{
	say(words, "%s%.3f s", before, seconds(seen, time));
	cite(words, name, seconds(seen, time), 6, false);
}

static bool is_usable(const struct figure *f)
{
	return f->name && f->error <= MOST_ERROR;
}

static bool is_long_enough(const struct observation *seen)
{
	if (!seen->period_ns)
		return seen->ns >= LEAST_RUN_NS;
	return seen->ns >= LEAST_PERIODS * seen->period_ns;
}

/* A mean must reach @threshold even at the low end of its error. */
static double weigh_mean(const struct observation *seen, const struct figure *f,
			 double threshold)
{
	if (!f->name || !is_long_enough(seen) || f->error >= 1 ||
	    f->value * (1 - f->error) < threshold)
		return 0;
	return f->value * seen->ns;
}

static double throttled_pct(const struct throttling *t)
{
	return t->nr_rounds ? 100.0 * t->nr_throttled / t->nr_rounds : 0;
}

static double weigh_throttled(const struct observation *seen, double threshold)
{
	double percent = throttled_pct(&seen->throttling);

	return percent >= threshold ? percent * seen->ns : 0;
}

static void say_throttled(struct finding_words *words,
			  const struct observation *seen,
			  double threshold __maybe_unused)
{
	const struct throttling *t = &seen->throttling;
	char why[CONDITION_NOTE_LEN];

	say(words, "a CPU is throttled in %" PRIu64 " of %" PRIu64 " %s",
	    t->nr_throttled, t->nr_rounds,
	    plural(t->nr_rounds, "reading", "readings"));
	cite(words, "throttled_pct", throttled_pct(t), 1, true);
	cite_count(words, "readings", t->nr_rounds);
	if (t->nr_throttled < t->nr_rounds && t->first_ns >= seen->start)
		say_time(words, seen, ", first at ", "time_s", t->first_ns);
	say(words, ": %s", throttling_text(why, t));
}

static bool knows_util(const struct observation *seen)
{
	return seen->ddr_util.name && seen->ddr_util.value <= DDR_MOST_PCT;
}

/* The controller's count includes DMA, so it goes before the CPUs' estimate. */
static const struct figure *traffic_of(const struct observation *seen,
				       double *ceiling)
{
	bool ddr = seen->ddr_mb_s.name && seen->ceiling.ddr_mb_s;

	*ceiling = ddr ? seen->ceiling.ddr_mb_s : seen->ceiling.cpu_mb_s;
	return ddr ? &seen->ddr_mb_s : &seen->cpu_mem;
}

static double weigh_ddr_mean(const struct observation *seen, double threshold)
{
	double ceiling;
	const struct figure *traffic = traffic_of(seen, &ceiling);

	if (knows_util(seen))
		return weigh_mean(seen, &seen->ddr_util, threshold);
	if (!ceiling)
		return 0;
	return weigh_mean(seen, traffic, ceiling * threshold / 100) * 100 /
	       ceiling;
}

static double weigh_ddr(const struct observation *seen, double threshold)
{
	double mean = weigh_ddr_mean(seen, threshold);

	if (mean || seen->peak.util.value > DDR_MOST_PCT)
		return mean;
	return seen->peak.util.value * seen->peak.ns;
}

static void say_ddr_peak(struct finding_words *words,
			 const struct observation *seen)
{
	const struct ddr_peak *peak = &seen->peak;
	char time[NUMBER_LEN];

	say_figure(words, "the DDR peaks at ", &peak->util, "% busy");
	say(words, ", in the %s", human_time(time, peak->length));
	say_time(words, seen, " up to ", "peak_time_s", peak->time);
	if (seen->ddr_util.name)
		say_figure(words, "; the run's mean is ", &seen->ddr_util, "%");
	if (peak->periods > 1)
		say(words, ". It reaches %d%% in %" PRIu64 " periods",
		    DDR_PEAK_PCT, peak->periods);
	cite_count(words, "peak_periods", peak->periods);
}

static void say_share(struct finding_words *words, const struct figure *traffic,
		      double ceiling)
{
	struct figure share = *traffic;

	share.name = "ceiling_pct";
	share.value *= 100 / ceiling;
	/* Other bus masters can ask for more than the CPUs did. */
	if (share.value >= 100.5)
		say(words,
		    ", more than the %.0f MB/s that peemu bench memory reached",
		    ceiling);
	else
		say_figure(words, ", ", &share, "% of what this board can do");
	cite_count(words, "ceiling_mb_s", ceiling);
}

static void say_traffic(struct finding_words *words,
			const struct observation *seen)
{
	double ceiling;
	const struct figure *traffic = traffic_of(seen, &ceiling);

	if (knows_util(seen)) {
		say_figure(words, "the DDR is ", &seen->ddr_util, "% busy");
		if (!is_usable(&seen->ddr_mb_s))
			return;
		say_figure(words, ", at ", &seen->ddr_mb_s, " MB/s");
		if (traffic != &seen->ddr_mb_s)
			return;
	} else if (traffic == &seen->ddr_mb_s) {
		say_figure(words, "the DDR moves ", traffic, " MB/s");
	} else {
		say_figure(words,
			   strstr(traffic->name, "_read_") ?
				   "the CPU's memory reads are " :
				   "the CPU's memory traffic is ",
			   traffic, " MB/s");
	}
	say_share(words, traffic, ceiling);
}

static void say_ddr(struct finding_words *words, const struct observation *seen,
		    double threshold)
{
	if (!weigh_ddr_mean(seen, threshold)) {
		say_ddr_peak(words, seen);
		return;
	}
	say_traffic(words, seen);
	if (is_usable(&seen->ddr_cpu_reads) && seen->ddr_cpu_reads.value <= 100)
		say_figure(words, ", and the CPU makes ", &seen->ddr_cpu_reads,
			   "% of its reads");
	if (seen->ddr_read_size.name)
		say_figure(words, ". The mean read is ", &seen->ddr_read_size,
			   " bytes");
	if (seen->ddr_write_size.name)
		say_figure(words,
			   seen->ddr_read_size.name ? ", and the mean write " :
						      ". The mean write is ",
			   &seen->ddr_write_size, " bytes");
}

static double weigh_late(const struct observation *seen, double threshold)
{
	const struct lateness *late = &seen->late;

	if (late->worst_ns < threshold || late->rows < LEAST_PERIODS ||
	    late->worst_ns / LATE_TIMES_USUAL <
		    (late->sum_ns - late->worst_ns) / (late->rows - 1))
		return 0;
	return late->worst_ns;
}

static void say_late(struct finding_words *words,
		     const struct observation *seen, double threshold)
{
	const struct lateness *late = &seen->late;
	char time[NUMBER_LEN];

	/* The module's count of the lateness stops there. */
	say(words, "the sampler's timer ran %s%s late",
	    late->worst_ns == UINT32_MAX ? "at least " : "",
	    human_time(time, late->worst_ns));
	cite(words, "late_us", late->worst_ns / 1e3, 3, false);
	say_time(words, seen, " at ", "time_s", late->time);
	if (late->task[0])
		say(words, ", and found %s running", late->task);
	if (late->late_rows > 1)
		say(words, ". It was %s late or more %" PRIu64 " times",
		    human_time(time, threshold), late->late_rows);
	cite_count(words, "late_periods", late->late_rows);
}

static double weigh_slow(const struct observation *seen, double threshold)
{
	const struct slow_instance *slow = &seen->slow;

	/* On a coarse clock, an instance in which a tick fell only seems slow. */
	if (slow->count < SLOW_INSTANCES ||
	    seen->ns < SLOW_STEPS * slow->step_ns ||
	    seen->ns < threshold * slow->median_ns ||
	    seen->ns < slow->median_ns + SLOW_EXCESS_NS)
		return 0;
	return seen->ns - slow->median_ns;
}

static void say_burst(struct finding_words *words,
		      const struct observation *seen)
{
	const struct figure *util = &seen->ddr_util, *rate = &seen->ddr_mb_s;
	const struct slow_instance *slow = &seen->slow;

	/* A much longer period does not show what happened in the instance. */
	if (seen->ns < seen->period_ns / 2)
		return;
	if (util->value >= DDR_SATURATED_PCT && util->value <= DDR_MOST_PCT &&
	    slow->run_util.name && slow->run_util.value < DDR_SATURATED_PCT) {
		say_figure(words, ", during a DDR burst: ", util, "% busy");
		say_figure(words, ", against ", &slow->run_util, "%");
	} else if (rate->value >= BURST_MB_S && slow->run_mb_s.name &&
		   rate->value >= BURST_TIMES_MEAN * slow->run_mb_s.value) {
		say_figure(words, ", during a DDR burst: ", rate, " MB/s");
		say_figure(words, ", against ", &slow->run_mb_s, "");
	} else {
		cite_figure(words, util);
		cite_figure(words, rate);
		return;
	}
	say(words, " over the run");
}

static void say_slow(struct finding_words *words,
		     const struct observation *seen,
		     double threshold __maybe_unused)
{
	const struct slow_instance *slow = &seen->slow;
	char time[NUMBER_LEN];

	say_name(words, "", slow->region);
	if (slow->number) {
		say(words, " #%" PRIu64, slow->number);
		cite_count(words, "instance", slow->number);
	} else {
		say(words, " at %.3f s", seconds(seen, seen->start));
	}
	say(words, " took %s", human_time(time, seen->ns));
	/* So short a median is mostly the error of the hooks' cost. */
	if (slow->median_ns < NSEC_PER_USEC)
		say(words, ", against a median of under 1 us");
	else
		say(words, ", %" PRIu64 " times the median",
		    seen->ns / slow->median_ns);
	cite_count(words, "count", slow->count);
	cite_count(words, "p50_ns", slow->median_ns);
	say_burst(words, seen);
}

static double weigh_stall(const struct observation *seen,
			  const struct figure *stall, double threshold)
{
	if (seen->busy.name ?
		    seen->busy.value * seen->nr_cpus < STALLS_BUSY_PCT :
		    seen->cycles_per_s < STALLS_CYCLES_PER_S)
		return 0;
	return stall->value <= 100 ? weigh_mean(seen, stall, threshold) : 0;
}

static void say_ipc(struct finding_words *words, const struct observation *seen)
{
	const struct figure *ipc = &seen->ipc;

	if (!is_usable(ipc) || !ipc->value)
		return;
	say(words, ", at %s%.2f instructions a cycle",
	    ipc->estimate ? "about " : "", ipc->value);
	cite_figure(words, ipc);
}

static void say_stall(struct finding_words *words,
		      const struct observation *seen, const char *what,
		      const struct figure *stall)
{
	say(words, "the CPU waits for %s", what);
	say_figure(words, " in ", stall, "% of the cycles");
	if (seen->work)
		say_name(words, " of ", seen->work);
	say(words, " (%s)", stall->name);
	say_ipc(words, seen);
}

static double weigh_memory(const struct observation *seen, double threshold)
{
	return weigh_stall(seen, &seen->memory, threshold);
}

static void say_memory(struct finding_words *words,
		       const struct observation *seen,
		       double threshold __maybe_unused)
{
	say_stall(words, seen, "memory", &seen->memory);
}

static double weigh_frontend(const struct observation *seen, double threshold)
{
	return weigh_stall(seen, &seen->frontend, threshold);
}

static void say_frontend(struct finding_words *words,
			 const struct observation *seen,
			 double threshold __maybe_unused)
{
	say_stall(words, seen, "instructions", &seen->frontend);
}

static void say_load(struct finding_words *words,
		     const struct observation *seen)
{
	if (seen->nr_cpus > 1)
		say(words, "the %u CPUs are ", seen->nr_cpus);
	else
		say(words, "the CPU is ");
	say_figure(words, "", &seen->busy, "% busy");
}

static double weigh_cpu(const struct observation *seen, double threshold)
{
	double all = weigh_mean(seen, &seen->busy, threshold);

	return all ? all : weigh_mean(seen, &seen->thread, threshold);
}

static void say_cpu(struct finding_words *words, const struct observation *seen,
		    double threshold)
{
	if (!weigh_mean(seen, &seen->busy, threshold)) {
		say_figure(words, "one thread is on a CPU for ", &seen->thread,
			   "% of the time");
		cite_figure(words, &seen->busy);
		return;
	}
	say_load(words, seen);
	if (seen->work)
		say_name(words, " with ", seen->work);
	say_ipc(words, seen);
}

static double weigh_idle(const struct observation *seen, double threshold)
{
	if (!seen->run_ns || !seen->busy.name || !is_long_enough(seen) ||
	    seen->ns < IDLE_NS ||
	    100.0 * seen->ns / seen->run_ns < IDLE_RUN_PCT ||
	    seen->busy.value * seen->nr_cpus > threshold)
		return 0;
	return seen->ns;
}

static void say_idle(struct finding_words *words,
		     const struct observation *seen,
		     double threshold __maybe_unused)
{
	char time[NUMBER_LEN];

	say(words, "it takes %s, %.0f%% of the run, while ",
	    human_time(time, seen->ns), 100.0 * seen->ns / seen->run_ns);
	say_load(words, seen);
}

static double weigh_uncounted(const struct observation *seen, double threshold)
{
	return seen->uncounted.percent >= threshold ||
	       (seen->uncounted.dead_stalls && is_long_enough(seen));
}

static void say_uncounted(struct finding_words *words,
			  const struct observation *seen, double threshold)
{
	const struct uncounted *events = &seen->uncounted;

	if (events->percent < threshold) {
		say(words, "nothing is known of stalls: " DEAD_STALLS_NOTE);
		cite_count(words, "stall_events_moved", 0);
		return;
	}
	say(words, "there is no count of");
	for (unsigned int i = 0; i < events->nr && i < MAX_NAMED_EVENTS; i++)
		say_name(words, i ? ", " : " ", events->name[i]);
	if (events->nr > MAX_NAMED_EVENTS)
		say(words, " and %u more", events->nr - MAX_NAMED_EVENTS);
	if (events->percent < 100)
		say(words, " for %d%% of the time", (int)events->percent);
	if (events->reason)
		say(words, ": %s", events->reason);
	cite(words, "counted_pct", 100 - events->percent, 2, false);
	cite_count(words, "events", events->nr);
}

/* clang-format off */
static const struct rule rules[NR_FINDING_IDS] = {
	/* percent of the readings */
	[FINDING_THROTTLED] = {
		"throttled", 5, weigh_throttled, say_throttled, false
	},
	/* percent of the DDR's cycles, or of the ceiling */
	[FINDING_DDR_SATURATED] = {
		"ddr_saturated", DDR_SATURATED_PCT, weigh_ddr, say_ddr, true
	},
	[FINDING_LATE_TIMER] = {
		"late_timer", LATE_NS, weigh_late, say_late, false
	},
	/* times the median */
	[FINDING_SLOW_REGION] = {
		"slow_region", 3, weigh_slow, say_slow, false
	},
	/* percent of the CPUs' cycles */
	[FINDING_MEMORY_STALLED] = {
		"memory_stalled", 30, weigh_memory, say_memory, true
	},
	[FINDING_FRONTEND_STALLED] = {
		"frontend_stalled", 30, weigh_frontend, say_frontend, true
	},
	/* percent of all CPUs' time, or of one thread's */
	[FINDING_CPU_BOUND] = {
		"cpu_bound", 90, weigh_cpu, say_cpu, true
	},
	/* percent of one CPU's time, at most */
	[FINDING_MOSTLY_IDLE] = {
		"mostly_idle", 10, weigh_idle, say_idle, false
	},
	/* percent of the time */
	[FINDING_NOT_COUNTED] = {
		"not_counted", 10, weigh_uncounted, say_uncounted, false
	},
};

/* clang-format on */

const char *finding_name(enum finding_id id)
{
	return rules[id].name;
}

double finding_weight(enum finding_id id, const struct observation *seen)
{
	return rules[id].weigh(seen, rules[id].threshold);
}

bool finding_names_busiest(enum finding_id id, const struct observation *seen)
{
	/* The busiest process of a run need not have run during its peak. */
	if (id == FINDING_DDR_SATURATED)
		return weigh_ddr_mean(seen, rules[id].threshold);
	return rules[id].names_busiest;
}

static void say_busiest(struct finding_words *words,
			const struct busiest *busiest)
{
	say_name(words, " Busiest: ", busiest->process);
	if (busiest->pid)
		cite_count(words, "pid", busiest->pid);
	if (busiest->function) {
		say_name(words, ", in ", busiest->function);
		cite_count(words, "function_samples", busiest->samples);
		cite_count(words, "process_samples", busiest->of_samples);
	}
	say(words, ".");
}

void finding_describe(enum finding_id id, const struct observation *seen,
		      struct finding_words *words)
{
	words->text[0] = '\0';
	words->evidence[0] = '\0';
	if (seen->phase) {
		say_name(words, "", seen->phase);
		if (seen->nr_alike > 1)
			say(words, " #%" PRIu64, seen->number);
		say(words, ": ");
	}
	rules[id].describe(words, seen, rules[id].threshold);
	say(words, ".");
	/* A label keeps its case. */
	if (!seen->phase && id != FINDING_SLOW_REGION)
		words->text[0] = toupper(words->text[0]);
	if (seen->busiest.process && finding_names_busiest(id, seen))
		say_busiest(words, &seen->busiest);
	if (seen->nr_found > 1) {
		say(words,
		    " This holds in %" PRIu64
		    " phases of that name, and this one is the worst.",
		    seen->nr_found);
		cite_count(words, "phases", seen->nr_found);
	}
	cite(words, "start_s", seconds(seen, seen->start), 6, false);
	cite(words, "duration_s", seen->ns / 1e9, 6, false);
}

/* The dash keeps a script from taking a phase's label for a metric. */
void finding_print(FILE *out, const char *text, bool first)
{
	fputs(first ? "Findings:\n- " : "- ", out);
	terminal_print(out, 2, text);
}
