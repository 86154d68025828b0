/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the records of the REC_SAMPLES parts, and allows for damage among them. */
#ifndef REPORT_SAMPLE_RECORDS_H
#define REPORT_SAMPLE_RECORDS_H

#include "report/reader/report.h"

/* The name of a task that an interrupt only found running. */
#define INTERRUPT_NAME "[interrupt]"

/* Set the first three members, and the rest to 0. */
struct sample_reader {
	const struct report *report;
	record_fn *fn;
	void *context;

	struct unpacker unpacker;
	size_t damage; /* how many damaged places have been passed */
	struct latest *latest; /* of each CPU, then of the DDR */
};

/* Returns whether there is damage between the previous part and @part. */
bool sample_reader_reach(struct sample_reader *reader, const struct part *part);
/* Gives @fn the records of a REC_SAMPLES part. Returns as unpack_samples(). */
int sample_reader_part(struct sample_reader *reader, const struct part *part);
void sample_reader_free(struct sample_reader *reader);

/* The location of a CPU's or the DDR's sample, or NULL. */
static inline const struct peemu_location *
sample_location(const struct report *report, const struct peemu_sample *sample)
{
	return rec_sample_location(sample,
				   sample->header.type == PEEMU_RECORD_DDR ?
					   report->info.ddr.nr_values :
					   report->info.nr_values);
}

static inline bool is_sample(const struct peemu_header *record)
{
	return record->type == PEEMU_RECORD_CPU ||
	       record->type == PEEMU_RECORD_DDR;
}

static inline bool in_interrupt(const struct peemu_location *location)
{
	return location && location->flags & PEEMU_LOCATION_INTERRUPT;
}

#endif /* REPORT_SAMPLE_RECORDS_H */
