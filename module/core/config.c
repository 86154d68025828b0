// SPDX-License-Identifier: GPL-2.0
/* The limits of a sampler's period and buffer, and the form of its trigger. */

#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "core/config.h"

/* What a sample's late_ns can hold. */
#define MAX_LATE_NS (4ULL * NSEC_PER_SEC)

int peemu_config_period(struct peemu_sampler_config *config, u64 ns,
			struct peemu_error *error)
{
	if (ns < PEEMU_MIN_PERIOD_NS || ns > PEEMU_MAX_PERIOD_NS)
		return peemu_refuse(error, -EINVAL,
				    "give a period from 50us to 3600s; a bare number is ms");
	config->period_ns = ns;
	return 0;
}

int peemu_config_buffer(struct peemu_sampler_config *config, u64 bytes,
			struct peemu_error *error)
{
	if (bytes < PEEMU_MIN_BUFFER || bytes > PEEMU_MAX_BUFFER)
		return peemu_refuse(error, -EINVAL,
				    "give a buffer of 4K to 64M");
	config->buffer = bytes;
	return 0;
}

static bool find_value(const struct peemu_sampler_config *config,
		       const char *name, struct peemu_trigger_config *trigger)
{
	int i = config->values.off ? -1 :
				     peemu_values_find(&config->values, name);

	trigger->type = PEEMU_RECORD_CPU;
	trigger->value = i;
	if (i >= 0)
		return true;

	trigger->type = PEEMU_RECORD_DDR;
	for (i = 0; i < config->ddr.nr_values; i++) {
		trigger->value = i;
		if (!strcasecmp(config->ddr.name[i], name))
			return true;
	}
	return false;
}

int peemu_config_trigger(struct peemu_sampler_config *config, const char *text,
			 struct peemu_error *error)
{
	struct peemu_trigger_config *trigger = &config->trigger;
	char copy[sizeof(trigger->text)], *name, *limit = copy;
	bool late, on;

	memset(trigger, 0, sizeof(*trigger));
	if (!strcasecmp(text, "none") ||
	    (!peemu_parse_switch(text, &on) && !on))
		return 0;
	if (strscpy(copy, text, sizeof(copy)) < 0)
		goto bad_form;
	name = strim(strsep(&limit, ":"));
	if (!limit)
		goto bad_form;

	late = !strcasecmp(name, "late");
	if (late ? peemu_parse_time(limit, NSEC_PER_MSEC, &trigger->limit) :
		   peemu_parse_count(limit, &trigger->limit))
		goto bad_form;
	if (!trigger->limit || (late && trigger->limit > MAX_LATE_NS))
		goto bad_form;
	if (!late && !find_value(config, name, trigger))
		return peemu_refuse(error, -EINVAL,
				    "evtrigger watches %s, which neither evlist nor the DDR counts",
				    name);
	if (config->keep == PEEMU_KEEP_FIRST)
		return peemu_refuse(error, -EINVAL,
				    "evtrigger needs evkeep=last");

	/* The text is shown within one line, so leave out spaces and newlines. */
	for (name = trigger->text; *text; text++)
		if ((u8)*text > ' ')
			*name++ = *text;
	peemu_make_printable(trigger->text);
	return 0;

bad_form:
	return peemu_refuse(error, -EINVAL,
			    "give none, late:TIME (up to 4 s) or EVENT:COUNT, above 0");
}

bool peemu_config_same_trigger(const struct peemu_sampler_config *a,
			       const struct peemu_sampler_config *b)
{
	const struct peemu_trigger_config *x = &a->trigger, *y = &b->trigger;

	if (x->limit != y->limit || x->type != y->type)
		return false;
	if (x->type == PEEMU_RECORD_DDR)
		return !strcmp(a->ddr.name[x->value], b->ddr.name[y->value]);
	return !strcmp(a->values.name[x->value], b->values.name[y->value]);
}

bool peemu_config_same_ddr(const struct peemu_ddr_info *a,
			   const struct peemu_ddr_info *b)
{
	return a->units == b->units &&
	       !memcmp(a->name, b->name, sizeof(a->name));
}

bool peemu_config_same_samples(const struct peemu_sampler_config *a,
			       const struct peemu_sampler_config *b)
{
	return a->period_ns == b->period_ns && a->keep == b->keep &&
	       cpumask_equal(&a->cpus, &b->cpus) &&
	       peemu_values_equal(&a->values, &b->values) &&
	       peemu_config_same_ddr(&a->ddr, &b->ddr) &&
	       peemu_config_same_trigger(a, b);
}

u64 peemu_config_bytes(const struct peemu_sampler_config *config)
{
	u64 cpu = PEEMU_CPU_RINGS((u64)config->buffer, config->flags);

	/* The marks' ring is a quarter of the others' size. */
	return cpumask_weight(&config->cpus) * cpu +
	       (config->ddr.nr_values ? config->buffer : 0) +
	       config->buffer / 4;
}
