// SPDX-License-Identifier: GPL-2.0
/* The limits of a sampler's period and buffer, and the form of its trigger. */

#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "setup.h"

/* What a sample's late_ns can hold. */
#define MAX_LATE_NS (4ULL * NSEC_PER_SEC)

int peemu_setup_period(struct peemu_setup *setup, u64 ns, struct peemu_why *why)
{
	if (ns < PEEMU_MIN_PERIOD_NS || ns > PEEMU_MAX_PERIOD_NS)
		return peemu_refuse(why, -EINVAL,
				    "give a period from 50us to 3600s; a bare number is ms");
	setup->period_ns = ns;
	return 0;
}

int peemu_setup_buffer(struct peemu_setup *setup, u64 bytes,
		       struct peemu_why *why)
{
	if (bytes < PEEMU_MIN_BUFFER || bytes > PEEMU_MAX_BUFFER)
		return peemu_refuse(why, -EINVAL, "give a buffer of 4K to 64M");
	setup->buffer = bytes;
	return 0;
}

static bool find_value(const struct peemu_setup *setup, const char *name,
		       struct peemu_trigger *trigger)
{
	int i = setup->values.off ? -1 :
				    peemu_values_find(&setup->values, name);

	trigger->type = PEEMU_RECORD_CPU;
	trigger->value = i;
	if (i >= 0)
		return true;

	trigger->type = PEEMU_RECORD_DDR;
	for (i = 0; i < setup->ddr.nr_values; i++) {
		trigger->value = i;
		if (!strcasecmp(setup->ddr.name[i], name))
			return true;
	}
	return false;
}

int peemu_setup_trigger(struct peemu_setup *setup, const char *text,
			struct peemu_why *why)
{
	struct peemu_trigger *trigger = &setup->trigger;
	char copy[sizeof(trigger->text)], *name, *limit = copy;
	bool late;

	memset(trigger, 0, sizeof(*trigger));
	if (!strcasecmp(text, "none"))
		return 0;
	if (strscpy(copy, text, sizeof(copy)) < 0)
		goto bad_form;
	name = strim(strsep(&limit, ":"));
	if (!limit)
		goto bad_form;

	limit = skip_spaces(limit);
	late = !strcasecmp(name, "late");
	if (late ? peemu_parse_time(limit, &trigger->limit) :
		   peemu_parse_number(limit, &trigger->limit))
		goto bad_form;
	if (!trigger->limit || (late && trigger->limit > MAX_LATE_NS))
		goto bad_form;
	if (!late && !find_value(setup, name, trigger))
		return peemu_refuse(why, -EINVAL,
				    "evtrigger watches %s, which neither evlist nor the DDR counts",
				    name);
	if (setup->keep == PEEMU_KEEP_FIRST)
		return peemu_refuse(why, -EINVAL,
				    "evtrigger needs evkeep=last");

	/* It is shown within a line, and a newline counts as a space. */
	for (name = trigger->text; *text; text++)
		if (!isspace(*text))
			*name++ = *text;
	return 0;

bad_form:
	return peemu_refuse(why, -EINVAL,
			    "give none, late:TIME (up to 4 s) or EVENT:COUNT, above 0");
}
