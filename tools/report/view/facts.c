// SPDX-License-Identifier: GPL-2.0
/* What the summary says of a recording as a whole. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "report/reader/shares.h"
#include "report/reader/trigger.h"
#include "report/view/columns.h"
#include "report/view/summary.h"

#define MAX_JOINED 4096

struct facts {
	struct report *report;
	struct obstack *pool;
	struct fact *all;
	size_t nr;
	struct trigger trigger;
};

static void add(struct facts *f, const char *name, struct cell value)
{
	array_add(f->all, f->nr, (struct fact){ name, value });
}

/* Texts under one name are joined, since a JSON object has each key once. */
static void add_text(struct facts *f, const char *name, const char *text)
{
	for (size_t i = 0; i < f->nr; i++) {
		struct cell *old = &f->all[i].value;

		if (old->type != CELL_TEXT || strcmp(f->all[i].name, name))
			continue;
		if (strlen(old->text) < MAX_JOINED && strcmp(old->text, text))
			old->text = pool_printf(f->pool, "%s; %s", old->text,
						text);
		return;
	}
	add(f, name, cell_text(text));
}

static void add_count(struct facts *f, const char *name, uint64_t count)
{
	if (count)
		add(f, name, cell_u64(count));
}

/* JSON has no "~", so the fact "estimates" names them too. */
static void add_estimate(struct facts *f, const char *name, struct cell value,
			 bool estimate)
{
	value.estimate = estimate && value.type != CELL_ABSENT;
	add(f, name, value);
	if (value.estimate)
		add_text(f, "estimates", name);
}

/* A cluster's measured clocks differ a little. An unsampled CPU has none. */
static bool same_core(const struct peemu_cpu_info *a,
		      const struct peemu_cpu_info *b)
{
	if (strcmp(a->core, b->core) || strcmp(a->pmu, b->pmu))
		return false;
	return !a->khz || !b->khz ||
	       (!((a->flags ^ b->flags) & PEEMU_CPU_CPUFREQ) &&
		fabs((double)a->khz - b->khz) <= a->khz / 20);
}

static void add_cores(struct facts *f)
{
	const struct peemu_cpu_info *cpus = f->report->cpus;
	unsigned int nr = f->report->info.nr_cpus, next;

	for (unsigned int first = 0; first < nr; first = next) {
		const struct peemu_cpu_info *cpu = &cpus[first];
		const char *text;

		next = first + 1;
		if (!cpu->core[0])
			continue;
		for (; next < nr && same_core(cpu, &cpus[next]); next++)
			if (!cpu->khz)
				cpu = &cpus[next];
		text = pool_printf(f->pool, "%u x %s", next - first, cpu->core);
		if (cpu->khz)
			text = pool_printf(f->pool, "%s at %s%.0f MHz", text,
					   cpu->flags & PEEMU_CPU_CPUFREQ ?
						   "up to " :
						   "",
					   cpu->khz / 1e3);
		add_text(f, "cores", text);
	}
}

static void add_date(struct facts *f)
{
	const struct report *report = f->report;
	int64_t since = report->start - report->info.start_ns;
	time_t seconds = (report->info.start_real_ns + since) / NSEC_PER_SEC;
	char date[32];
	struct tm tm;

	if (report->info.start_real_ns && gmtime_r(&seconds, &tm) &&
	    strftime(date, sizeof(date), "%FT%TZ", &tm))
		add_text(f, "date", report_text(f->report, date));
}

static void add_ddr(struct facts *f)
{
	const struct peemu_ddr_info *ddr = &f->report->info.ddr;
	struct cell bytes = ddr->bytes ? cell_u64(ddr->bytes) : cell_absent();

	if (!ddr->nr_values)
		return;
	add_text(f, "ddr_controller", ddr->controller);
	add(f, "ddr_units", cell_u64(ddr->units));
	add_estimate(f, "ddr_bytes_per_count", bytes,
		     ddr->flags & PEEMU_DDR_ESTIMATE);
}

static void add_sampler(struct facts *f, const struct summary *summary)
{
	const struct report *report = f->report;
	const struct row *row = &summary->trigger;

	if (report->cpus) {
		add(f, "since_boot_s", cell_fixed(report->zero, 9));
		add(f, "period_s", cell_fixed(peemu_row_ns(&report->info), 9));
		if (report->info.rotation.turns)
			add(f, "turn_s", cell_fixed(report->info.period_ns, 9));
		add(f, "resolution_ns", cell_u64(report->info.resolution_ns));
	}
	add(f, "samples", cell_u64(summary->samples));
	add_estimate(f, "missed", cell_u64(summary->missed),
		     summary->split_missed);
	add_estimate(f, "lost", cell_u64(summary->lost), summary->split_lost);
	add_count(f, "gaps", summary->gaps);
	add_count(f, "marks", report->nr_marks);
	add_ddr(f);
	add_count(f, "measured_bytes_per_count", report->ceiling.ddr_bytes);
	add_count(f, "ceiling_ddr_mb_s", report->ceiling.ddr_mb_s);
	add_count(f, "ceiling_cpu_mb_s", report->ceiling.cpu_mb_s);
	if (report->info.trigger[0])
		add_text(f, "trigger", report->info.trigger);
	if (report->info.trigger_ns)
		add(f, "trigger_time_s",
		    time_cell(report, report->info.trigger_ns));
	if (!row->flags)
		return;
	add(f, "trigger_late_us", cell_fixed(row->late_ns, 3));
	add(f, "trigger_pid",
	    f->trigger.interrupt ? cell_absent() : cell_u64(row->pid));
	add_text(f, "trigger_task", row->comm);
	if (!f->trigger.function)
		return;
	add(f, "trigger_cpu", cell_u64(f->trigger.cpu));
	add_text(f, "trigger_module", f->trigger.function->module);
	add_text(f, "trigger_function", f->trigger.function->name);
}

static void add_threads(struct facts *f)
{
	const struct report *report = f->report;

	if (report->options->process)
		add_text(f, "process", report->options->process);
	if (report->has_samples && !report_has_board(report))
		add_text(f, "scope",
			 "all counts are the command's own; the board's were not recorded");
	/* Without marks or a command, the summary shows no process. */
	if (!report->has_samples || !(report->nr_marks || report->has_target))
		return;
	if (!report_knows_threads(report))
		add_text(f, "process_counts", "none: " WORKER_TOOK_SAMPLES);
	else if (threads_estimate_note(report))
		add_text(f, "process_counts", threads_estimate_note(report));
}

static void add_functions(struct facts *f)
{
	const struct profile *p = &f->report->profile;

	add(f, "calls",
	    p->stream_flags & REC_STREAM_NO_CALLS ?
		    cell_absent() :
		    count_cell(f->report, p->calls));
	add(f, "named_pct", cell_fixed(floor(1e4 * p->named), 2));
	for (unsigned int i = 0; i < p->nr_measures; i++) {
		if (!(p->of_calls & BIT(i)))
			continue;
		/* With no samples, these are the summary's own totals. */
		if (f->report->has_samples)
			add(f,
			    pool_printf(f->pool, "functions_%s", p->measure[i]),
			    measure_cell(p, p->root->total,
					 p->root->total_absent, i));
		if (p->estimates & BIT(i))
			add_text(f, "estimates",
				 pool_printf(f->pool, "each function's %s",
					     p->measure[i]));
	}
	add_count(f, pool_printf(f->pool, "hooks_%s", p->measure[0]),
		  p->hook_cost);
	add_count(f, pool_printf(f->pool, "clamped_%s", p->measure[0]),
		  llround(p->clamped));
	add_count(f, "unwound_frames", p->unwound);
	add_count(f, "stray_exits", p->stray_exits);
}

const char *profile_scope(const struct report *report)
{
	if (report->options->process)
		return "that process";
	if (!shows_target(report))
		return "the whole board";
	return has_command(report) ? "the command" : "the target";
}

static void add_sampled(struct facts *f)
{
	const struct report *report = f->report;
	const struct profile *p = &report->sampled;

	if (!p->root) {
		add_text(f, "profile_note",
			 "too many samples for a summary of functions; see --view functions");
		return;
	}
	add_text(f, "profile_of", profile_scope(report));
	add(f, "profile_samples", cell_u64(p->root->total[p->nr_measures - 1]));
	add(f, "named_pct", cell_fixed(floor(1e4 * p->named), 2));
	add_text(f, "estimates", "each function's counts");
	if (!report->jittered)
		add_text(f, "profile_note", EVEN_SAMPLES);
}

static void add_profile(struct facts *f)
{
	const struct report *report = f->report;
	const struct profile *p = &report->profile;

	add_count(f, "threads", p->nr_threads);
	add_count(f, "regions", p->nr_regions);
	if (report->shows_samples)
		add_sampled(f);
	else if (p->root->child)
		add_functions(f);
	if (p->stream_flags & REC_STREAM_KERNEL)
		add_text(f, "counts",
			 "those of functions and regions include the kernel");
	add_count(f, "lost_events", p->lost_events);
	add_count(f, "lost_switches", p->lost_switches);
	for (size_t i = 0; !report_is_cut(report) && i < report->nr_totals; i++)
		if (!is_event_total(&report->totals[i]))
			add(f, report->totals[i].name,
			    count_cell(report, report->totals[i].value));
}

struct cell command_time_cell(const struct report *report)
{
	const struct outcome *outcome = &report->outcome;

	if (!outcome->ending || outcome->status == NO_EXIT_STATUS)
		return cell_absent();
	return cell_fixed(outcome->end - outcome->start, 9);
}

static void add_times(struct facts *f)
{
	const struct report *report = f->report;
	uint64_t duration = report->end - report->start;
	const char *unit = time_unit(report);

	if (report_is_cut(report)) {
		add(f, pool_printf(f->pool, "from_%s", unit),
		    time_cell(report, report->start));
		add(f, pool_printf(f->pool, "to_%s", unit),
		    time_cell(report, report->end));
	}
	add(f, pool_printf(f->pool, "duration_%s", unit),
	    duration_cell(report, report->start, report->end));
	if (report->clock != REC_CLOCK_NS)
		add(f, "duration_s",
		    report->hz ? cell_double((double)duration / report->hz, 9) :
				 cell_absent());
	if (report->outcome.ending)
		add(f, "command_s", command_time_cell(report));
}

size_t summary_alerts(const struct report *report,
		      struct fact alerts[MAX_ALERTS])
{
	struct fact *alert = alerts;

	if (outcome_failed(&report->outcome))
		*alert++ = (struct fact){ "failure",
					  cell_text(report->outcome.text) };
	if (report->unreliable)
		*alert++ = (struct fact){
			"unreliable",
			cell_text("the counts may be wrong; see the warnings"),
		};
	if (!report->complete)
		*alert++ = (struct fact){
			"incomplete",
			cell_text(
				"part of the run is missing; see the warnings"),
		};
	return alert - alerts;
}

struct cell exit_status_cell(const struct report *report)
{
	const struct outcome *outcome = &report->outcome;

	if (!outcome->ending || outcome->status == NO_EXIT_STATUS)
		return cell_absent();
	return cell_u64(outcome->status);
}

bool has_command(const struct report *report)
{
	return report->outcome.ending || report_meta(report, REC_META_COMMAND);
}

static void add_outcome(struct facts *f)
{
	const struct outcome *outcome = &f->report->outcome;
	struct fact alerts[MAX_ALERTS];
	size_t nr = summary_alerts(f->report, alerts);

	for (size_t i = 0; i < nr; i++)
		add(f, alerts[i].name, alerts[i].value);
	if (has_command(f->report))
		add(f, "exit_status", exit_status_cell(f->report));
	if (outcome->ending == ENDING_TIME_LIMIT)
		add_text(f, "stopped", outcome->text);
}

struct fact *summary_facts(struct report *report, const struct summary *summary,
			   size_t *nr)
{
	struct facts f = { .report = report, .pool = &report->pool };

	if (summary_has_top(report, summary) && !report_functions(report))
		return NULL;
	if (report_trigger(report, true, &f.trigger))
		return NULL;
	add_outcome(&f);
	for (size_t i = 0; i < report->nr_metas; i++)
		add_text(&f, report->metas[i].key, report->metas[i].value);
	add_cores(&f);
	add_date(&f);
	add_times(&f);
	add_sampler(&f, summary);
	add_threads(&f);
	add_profile(&f);
	*nr = f.nr;
	return f.all;
}

static int run_facts(struct view_input *input, struct table *table)
{
	struct report *report = input->report;
	static const struct column columns[] = { { "fact", true, 0 },
						 { "value", true, 0 } };
	const struct summary *summary = summary_get(input);
	struct fact *facts;
	size_t nr;

	if (!summary)
		return -ECANCELED;
	facts = summary_facts(report, summary, &nr);
	if (!facts)
		return -ECANCELED;
	table->columns = columns;
	table->nr_columns = ARRAY_SIZE(columns);
	table_begin(table);
	for (size_t i = 0; i < nr; i++)
		table_row(table, (struct cell[]){ cell_text(facts[i].name),
						  facts[i].value });
	free(facts);
	return table_end(table);
}

const struct view view_facts = {
	.name = "facts",
	.applies = view_always,
	.run = run_facts,
};
