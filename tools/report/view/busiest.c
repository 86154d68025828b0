// SPDX-License-Identifier: GPL-2.0
/* Finds the function in which a finding's busiest process was sampled most often. */
#include "report/reader/code-samples.h"
#include "report/view/findings.h"

/* With fewer samples, or a smaller share, another function may well be the top one. */
#define LEAST_SAMPLES 5
#define LEAST_SHARE 0.2
#define WHOLE_RUN SIZE_MAX

/* The samples of one process in one phase. */
struct process_samples {
	uint32_t pid;
	uint64_t all, most;
	const struct function *top;
};

struct sample_count {
	struct report *report;
	struct map phases; /* their struct process_samples */
	struct map counts; /* by that, and by function */
};

static size_t phase_key(const struct finding *finding)
{
	return finding->seen.phase ? finding->phase : WHOLE_RUN;
}

static void count_in(struct sample_count *c, size_t phase,
		     const struct code_sample *sample)
{
	struct process_samples *process = map_get(&c->phases, phase, 0);
	const struct function *function = sample->frames[0].function;
	uint64_t *count;

	if (!process || process->pid != sample->thread->pid)
		return;
	count = map_get(&c->counts, (uintptr_t)process, (uintptr_t)function);
	if (!count) {
		count = pool_zalloc(&c->report->pool, sizeof(*count));
		map_put(&c->counts, (uintptr_t)process, (uintptr_t)function,
			count);
	}
	process->all++;
	if (++*count > process->most) {
		process->most = *count;
		process->top = function;
	}
}

static int on_sample(void *context, const struct code_sample *sample)
{
	struct sample_count *c = context;
	const struct report *report = c->report;

	if (!sample->weight[report->sampled.nr_measures - 1])
		return 0;
	count_in(c, WHOLE_RUN, sample);
	if (report->nr_marks)
		count_in(c,
			 phase_at(report, report->nr_marks, sample->time - 1),
			 sample);
	return 0;
}

static void ask(struct sample_count *c, enum finding_id id,
		struct finding *finding)
{
	struct process_samples *process;

	if (!finding->seen.busiest.pid ||
	    !finding_names_busiest(id, &finding->seen))
		return;
	process = pool_zalloc(&c->report->pool, sizeof(*process));
	process->pid = finding->seen.busiest.pid;
	map_put(&c->phases, phase_key(finding), 0, process);
}

static void answer(struct sample_count *c, enum finding_id id __maybe_unused,
		   struct finding *finding)
{
	struct busiest *busiest = &finding->seen.busiest;
	const struct process_samples *process = map_get(&c->phases,
							phase_key(finding), 0);

	if (!process || process->most < LEAST_SAMPLES ||
	    process->most < LEAST_SHARE * process->all ||
	    process->top->kind != FUNCTION_NAMED)
		return;
	busiest->function = process->top->name;
	busiest->samples = process->most;
	busiest->of_samples = process->all;
}

static void for_each(struct sample_count *c, struct findings *findings,
		     void (*fn)(struct sample_count *c, enum finding_id id,
				struct finding *finding))
{
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++)
		for (size_t i = 0; i < findings->rule[id].nr; i++)
			fn(c, id, findings->rule[id].worst[i]);
}

int findings_name_functions(struct report *report, struct findings *findings)
{
	struct sample_count c = { .report = report };
	int ret = 0;

	for_each(&c, findings, ask);
	if (c.phases.count) {
		report_request_samples(report, on_sample, &c);
		ret = report_sampled(report) ? 0 : -ECANCELED;
	}
	for_each(&c, findings, answer);
	map_free(&c.phases);
	map_free(&c.counts);
	return ret;
}
