// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "peemu/sensors/pmu.h"

struct listing {
	pmu_item_fn *fn;
	void *context;
	const char *pmu;
	bool has_events;
};

/* Appends what the event's file with @ending holds, if there is one. */
static char *put_detail(char *end, const struct listing *list, const char *name,
			const char *ending)
{
	char text[PMU_TEXT_LEN];

	if (!pmu_read(text, "%s/events/%s.%s", list->pmu, name, ending))
		return end;
	return end + sprintf(end, "; %s %.32s", ending, text);
}

/* As in perf list, the name has a "TERM=?" for each value that the user must give. */
static void list_event(void *context, const char *name)
{
	char terms[PMU_TEXT_LEN], full[4 * PMU_TEXT_LEN];
	char about[2 * PMU_TEXT_LEN], *rest = terms, *end;
	struct listing *list = context;

	if (strchr(name, '.') ||
	    !pmu_read(terms, "%s/events/%s", list->pmu, name))
		return;
	end = put_detail(stpcpy(about, terms), list, name, "scale");
	end = put_detail(end, list, name, "unit");
	end = put_detail(end, list, name, "snapshot");
	put_detail(end, list, name, "per-pkg");
	end = full + sprintf(full, "%.255s/%.255s", list->pmu, name);
	while (rest) {
		const char *term = strsep(&rest, ",");

		if (strchr(term, '?'))
			end = stpcpy(stpcpy(end, ","), term);
	}
	strcpy(end, "/");
	list->has_events = true;
	list->fn(list->context, list->pmu, "event", full, about);
}

static void list_term(void *context, const char *name)
{
	char bits[PMU_TEXT_LEN], full[3 * PMU_TEXT_LEN];
	struct listing *list = context;

	snprintf(full, sizeof(full), "%s/%s=?/", list->pmu, name);
	if (pmu_read(bits, "%s/format/%s", list->pmu, name))
		list->fn(list->context, list->pmu, "term", full, bits);
}

static void list_pmu(void *context, const char *pmu)
{
	struct listing *list = context;
	char text[PMU_TEXT_LEN];

	if (pmu_is_core(pmu))
		return;
	list->pmu = pmu;
	list->has_events = false;
	pmu_scan(list, pmu, "events", list_event);
	/* Probes and trace units have terms too, but nothing to count. */
	if (list->has_events || pmu_read(text, "%s/cpumask", pmu))
		pmu_scan(list, pmu, "format", list_term);
}

void pmus_list(pmu_item_fn *fn, void *context)
{
	pmu_scan(&(struct listing){ .fn = fn, .context = context }, "", "",
		 list_pmu);
}
