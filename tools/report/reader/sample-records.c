// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/reader/sample-records.h"

/* A stream's latest sample, and how much damage came before it. */
struct latest {
	uint64_t period;
	size_t damage;
	bool seen;
};

/*
 * A sample in a damaged part may have said that a value was absent. So the
 * first sample after the damage is marked absent, and the missing ones count as
 * lost.
 */
static int allow_for_damage(void *context, const struct peemu_header *record)
{
	const struct peemu_sample *s = (const void *)record;
	struct sample_reader *reader = context;
	unsigned int nr_cpus = reader->report->info.nr_cpus;
	struct latest *latest, before;
	union rec_sample copy;

	if (!is_sample(record) || s->cpu >= nr_cpus)
		return reader->fn(reader->context, record);
	latest = &reader->latest[record->type == PEEMU_RECORD_DDR ? nr_cpus :
								    s->cpu];
	before = *latest;
	*latest = (struct latest){ s->period, reader->damage, true };
	if (!before.seen || before.damage == reader->damage ||
	    s->period <= before.period + 1)
		return reader->fn(reader->context, record);
	memcpy(&copy, s, record->size);
	copy.sample.absent = UINT16_MAX;
	copy.sample.header.lost = s->period - before.period - 1;
	return reader->fn(reader->context, &copy.sample.header);
}

bool sample_reader_reach(struct sample_reader *reader, const struct part *part)
{
	const struct parts *parts = &reader->report->parts;
	size_t before = reader->damage;

	while (reader->damage < parts->nr_damage &&
	       parts->damage[reader->damage].start < part->offset)
		reader->damage++;
	return reader->damage != before;
}

int sample_reader_part(struct sample_reader *reader, const struct part *part)
{
	const struct report *report = reader->report;

	if (!report->parts.nr_damage)
		return unpack_samples(&reader->unpacker, part, reader->fn,
				      reader->context);
	if (!reader->latest)
		reader->latest = zalloc(report->info.nr_cpus + 1,
					sizeof(*reader->latest));
	sample_reader_reach(reader, part);
	return unpack_samples(&reader->unpacker, part, allow_for_damage,
			      reader);
}

void sample_reader_free(struct sample_reader *reader)
{
	free(reader->unpacker.streams);
	free(reader->latest);
}
