// SPDX-License-Identifier: MIT
#include <errno.h>
#include <string.h>

#include <peemu/event-list.h>

#include "lib/counters/group.h"

#define MAX_QUOTED 40

static int refuse_list(const struct peemu_event_error *error)
{
	int len = error->len < MAX_QUOTED ? error->len : MAX_QUOTED;
	const char *meant;

	switch (error->kind) {
	case PEEMU_EVENT_UNKNOWN_NAME:
		meant = peemu_event_nearest_n(error->word, len);
		if (!meant)
			return peemu_fail(EINVAL,
					  "unknown event '%.*s'; 'peemu list' shows them all",
					  len, error->word);
		return peemu_fail(EINVAL,
				  "unknown event '%.*s'; did you mean %s? 'peemu list' shows them all",
				  len, error->word, meant);
	case PEEMU_EVENT_BAD_NUMBER:
		return peemu_fail(EINVAL,
				  "'%.*s' is no event code; write it as 68, 0x44 or r44",
				  len, error->word);
	case PEEMU_EVENT_TOO_MANY:
		return peemu_fail(EINVAL, "more than %d events; list fewer",
				  PEEMU_MAX_COUNTERS);
	default:
		break;
	}
	if (len)
		return peemu_fail(EINVAL,
				  "this core has no event of the set '%.*s'; 'peemu list' shows what it has",
				  len, error->word);
	return peemu_fail(EINVAL, "the event list is empty; try '%s'",
			  PEEMU_DEFAULT_EVENTS);
}

static bool has_name(char names[][PEEMU_EVENT_NAME_LEN], unsigned int nr,
		     const char *name)
{
	while (nr--)
		if (!strcmp(names[nr], name))
			return true;
	return false;
}

void peemu_name_value(char names[][PEEMU_EVENT_NAME_LEN], unsigned int nr,
		      const char *base, const struct peemu_event *event)
{
	static const char *const suffix[] = { "", ":u", ":k" };
	char *name = names[nr];
	unsigned int len, copy = 1;

	if (base)
		snprintf(name, PEEMU_WORD_MAX, "%s", base);
	else
		snprintf(name, PEEMU_WORD_MAX, "r%02x", event->code);
	len = stpcpy(name + strlen(name), suffix[event->mode]) - name;
	while (has_name(names, nr, name))
		snprintf(name + len, PEEMU_EVENT_NAME_LEN - len, "_%u", ++copy);
}

static int add_value(struct peemu_plan *plan, const struct peemu_perf_pmu *pmus,
		     const struct peemu_event *event)
{
	unsigned int i, code, max, bit = 1U << plan->nr;

	for (i = 0; i < plan->nr_pmus; i++) {
		const struct peemu_pmu_id *id = &pmus[i].id;

		max = peemu_event_max(id) & pmus[i].max_code;
		code = event->name ?
			       (unsigned int)peemu_event_code(id, event->name) :
			       event->code;
		if (peemu_event_is_cycles(event)) {
			code = pmus[i].cycles;
			plan->cycles |= bit;
		} else if (!event->name && code > max) {
			return peemu_fail(EINVAL,
					  "event code %#x is too large; this core's end at %#x",
					  code, max);
		} else if (code > max || peemu_pmu_lacks(&pmus[i], code)) {
			plan->absent |= bit;
		}
		plan->pmu[i].code[plan->nr] = code;
	}
	peemu_name_value(plan->name, plan->nr++,
			 event->name ?:
				       peemu_event_name(&pmus[0].id, event->code),
			 event);
	return 0;
}

static unsigned int nr_opened(const struct peemu_plan *plan)
{
	return plan->nr - __builtin_popcount(plan->absent);
}

unsigned int peemu_plan_needs(const struct peemu_plan *plan, bool *cycles)
{
	/* The module finds the counters itself, so none must be kept free for perf. */
	*cycles = false;
	if (plan->by_module)
		return 0;
	/* Leave the cycle counter to the module, if an event counter will do. */
	*cycles = plan->cycles &&
		  (!plan->movable || nr_opened(plan) > plan->counters);
	return nr_opened(plan) - *cycles;
}

static void describe_pmus(struct peemu_plan *plan,
			  const struct peemu_perf_pmu *pmus)
{
	unsigned int i;

	plan->movable = true;
	plan->counters = pmus[0].id.counters;
	for (i = 0; i < plan->nr_pmus; i++) {
		plan->pmu[i].type = pmus[i].type;
		if (peemu_event_code(&pmus[i].id, "cpu_cycles") !=
		    PEEMU_CPU_CYCLES)
			plan->movable = false;
		if (pmus[i].id.counters < plan->counters)
			plan->counters = pmus[i].id.counters;
	}
}

static int resolve(struct peemu_plan *plan, const char *events)
{
	struct peemu_event list[PEEMU_MAX_COUNTERS] = { 0 };
	struct peemu_perf_pmu pmus[PEEMU_MAX_PMUS] = { 0 };
	struct peemu_event_error error;
	unsigned int needed;
	bool cycles;
	int i, nr, module_err = -ENOENT;

	plan->nr_pmus = peemu_pmu_scan(pmus);
	if (!plan->nr_pmus)
		module_err = peemu_module_describe(pmus);
	if (!module_err)
		plan->nr_pmus = 1;
	nr = peemu_event_list_parse(&pmus[0].id, events, list,
				    PEEMU_MAX_COUNTERS, &error);
	if (nr < 0)
		return refuse_list(&error);
	for (i = 0; i < nr; i++)
		if (list[i].mode)
			return peemu_fail(EINVAL,
					  "a program's own counters take no :u or :k; they count user mode where the core can");
	if (module_err == -EACCES)
		return peemu_fail(ENODEV,
				  "the kernel has no driver for an ARM PMU; run as root, and the peemuperf module can count instead");
	if (!plan->nr_pmus)
		return peemu_fail(ENODEV,
				  "the kernel has no driver for an ARM PMU, so only time can be measured; on a board, 'peemu doctor' says why");

	describe_pmus(plan, pmus);
	for (i = 0; i < nr; i++)
		if (add_value(plan, pmus, &list[i]))
			return -1;
	needed = peemu_plan_needs(plan, &cycles);
	if (needed > plan->counters)
		return peemu_fail(EINVAL,
				  "%u events, but this core has %u counters besides cycles; list fewer",
				  needed, plan->counters);
	plan->by_module = !module_err;
	return 0;
}

int peemu_plan_make(struct peemu_plan *plan, const char *events)
{
	memset(plan, 0, sizeof(*plan));
	if (!resolve(plan, events))
		return 0;
	memset(plan, 0, sizeof(*plan));
	return -1;
}
