// SPDX-License-Identifier: GPL-2.0

#include <linux/kernel.h>
#include <linux/string.h>
#include <peemu/event-list.h>

#include "core/events.h"

#define INST_RETIRED 0x08

/* The PMU of @cpus that has the fewest counters, which a list must fit. */
static const struct peemu_pmu_id *smallest_pmu(const struct cpumask *cpus)
{
	static const struct peemu_pmu_id none;
	const struct peemu_pmu_id *id, *smallest = &none;
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		id = &peemu_pmu(cpu)->id;
		if (id->counters &&
		    (smallest == &none || id->counters < smallest->counters))
			smallest = id;
	}
	return smallest;
}

static int refuse_word(const struct peemu_event_error *err,
		       struct peemu_error *error)
{
	int len = min_t(int, err->len, PEEMU_NAME_LEN);

	if (err->kind == PEEMU_EVENT_UNKNOWN_NAME)
		return peemu_refuse(error, -EINVAL,
				    "no event is named %.*s; 'peemu list' shows the names, such as instructions and l1d_cache_refill",
				    len, err->word);
	if (err->kind == PEEMU_EVENT_EMPTY && len)
		return peemu_refuse(error, -EINVAL,
				    "this core has no event of the set %.*s; 'peemu list' shows what each core has",
				    len, err->word);
	return peemu_refuse(error, -EINVAL,
			    "give event names, sets or codes (decimal or 0x), or none, or off");
}

/* A code has a name only where it means the same on all of @cpus. */
static int name_code(const char **name, unsigned int code,
		     const struct cpumask *cpus, struct peemu_error *error)
{
	const struct peemu_pmu_id *id = smallest_pmu(cpus);
	const char *other;
	unsigned int cpu;

	*name = peemu_event_name(id, code);
	for_each_cpu(cpu, cpus) {
		id = &peemu_pmu(cpu)->id;
		if (code > peemu_event_max(id))
			return peemu_refuse(error, -EINVAL,
					    "event %#x is too wide: CPU %u takes codes up to %#x",
					    code, cpu, peemu_event_max(id));
		other = peemu_event_name(id, code);
		if (*name && id->counters && (!other || strcmp(*name, other)))
			*name = NULL;
	}
	return 0;
}

static int find_name(const struct peemu_values *values, const char *name)
{
	unsigned int i;

	for (i = 0; i < values->count; i++)
		if (!strcasecmp(values->name[i], name))
			return i;
	return -1;
}

static int add_value(struct peemu_values *values,
		     const struct peemu_event *event,
		     const struct cpumask *cpus, struct peemu_error *error)
{
	char *name = values->name[values->count];
	const char *known = event->name;
	unsigned int length, copy = 1;

	if (!known && name_code(&known, event->code, cpus, error))
		return -EINVAL;
	if (known)
		length = scnprintf(name, PEEMU_NAME_LEN, "%s", known);
	else
		length = scnprintf(name, PEEMU_NAME_LEN, "r%02x", event->code);
	if (event->mode) {
		if (smallest_pmu(cpus)->version < PEEMU_PMU_V2)
			return peemu_refuse(error, -EINVAL,
					    "this core cannot count user mode and the kernel apart; leave out :u and :k");
		length += scnprintf(name + length, PEEMU_NAME_LEN - length,
				    ":%c",
				    event->mode == PEEMU_MODE_USER ? 'u' : 'k');
	}
	/* An event may be listed twice, but each column needs its own name. */
	while (find_name(values, name) >= 0)
		scnprintf(name + length, PEEMU_NAME_LEN - length, "_%u",
			  ++copy);

	values->event[values->count] = event->name;
	if (known && !strcmp(known, PEEMU_CYCLES))
		values->event[values->count] = "cpu_cycles";
	values->mode[values->count] = event->mode;
	values->code[values->count] = event->code;
	return values->count++;
}

int peemu_values_parse(struct peemu_values *values, const char *text,
		       const struct cpumask *cpus, unsigned int spare,
		       bool rotate, struct peemu_error *error)
{
	struct peemu_event list[PEEMU_MAX_VALUES - 1];
	struct peemu_pmu_id id = *smallest_pmu(cpus);
	unsigned int counters = id.counters;
	struct peemu_event_error err;
	int i, count, value;

	memset(values, 0, sizeof(*values));
	strscpy(values->name[0], PEEMU_CYCLES, PEEMU_NAME_LEN);
	values->count = 1;
	values->off = !strcasecmp(text, "off");
	if (values->off || !strcasecmp(text, "none"))
		return 0;

	id.counters -= min(spare, counters);
	rotate &= peemu_has_registers(&id);
	if (rotate)
		count = peemu_event_list_parse_turns(&id, text, list,
						     ARRAY_SIZE(list), &err);
	else
		count = peemu_event_list_parse(&id, text, list,
					       ARRAY_SIZE(list), &err);
	if (count < 0 && err.kind != PEEMU_EVENT_TOO_MANY)
		return refuse_word(&err, error);

	for (i = 0; i < count; i++) {
		value = 0;
		if (!peemu_event_is_cycles(&list[i]))
			value = add_value(values, &list[i], cpus, error);
		if (value < 0)
			return value;
		values->entry[values->nr_entries++] = value;
	}
	if (count < 0 && rotate)
		return peemu_refuse(error, -EINVAL,
				    "too many events: give at most %d besides cycles",
				    PEEMU_MAX_VALUES - 1);
	if (count < 0 ||
	    (counters && values->count - 1 > id.counters && !rotate))
		return peemu_refuse(error, -EINVAL,
				    "too many events: the core has %u counters besides cycles%s",
				    counters,
				    spare ? ", and the traced program needs some" :
					    "");
	return 0;
}

int peemu_values_find(const struct peemu_values *values, const char *word)
{
	const char *name = peemu_event_canonical(word);
	unsigned int i, code = peemu_list_number(word, strlen(word));

	for (i = 1; !name && i < values->count; i++)
		if (values->code[i] == code)
			return i;
	return find_name(values, name ?: word);
}

static int code_on(const struct peemu_pmu *pmu, const char *name, int code)
{
	if (name)
		code = peemu_event_code(&pmu->id, name);
	if (code < 0 || code > peemu_event_max(&pmu->id) ||
	    peemu_event_missing(&pmu->id, code))
		return -1;
	return code;
}

int peemu_values_code(const struct peemu_values *values, unsigned int value,
		      const struct peemu_pmu *pmu)
{
	int code;

	if (!value)
		return PEEMU_CODE_CYCLES;
	code = code_on(pmu, values->event[value], values->code[value]);
	if (code < 0 || !values->mode[value])
		return code;
	return code |
	       (values->mode[value] == PEEMU_MODE_USER ? PEEMU_CODE_USER :
							 PEEMU_CODE_KERNEL);
}

/* On one core a name has one code, so equal names mean equal events. */
bool peemu_values_equal(const struct peemu_values *a,
			const struct peemu_values *b)
{
	return a->off == b->off && a->nr_entries == b->nr_entries &&
	       !memcmp(a->entry, b->entry, sizeof(a->entry)) &&
	       !memcmp(a->name, b->name, sizeof(a->name));
}

int peemu_events_prove(struct peemu_pmu *pmu)
{
	int code[] = { code_on(pmu, "instructions", 0), -1 };

	/* An emulator may count no instructions, so cycles can prove the counters too. */
	if (code[0] < 0 || code[0] == INST_RETIRED)
		code[1] = code_on(pmu, "cpu_cycles", 0);

	return peemu_pmu_prove(pmu, code, ARRAY_SIZE(code));
}
