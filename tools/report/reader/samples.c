// SPDX-License-Identifier: GPL-2.0
/* The pass that turns a recording's samples into rows. */
#include <errno.h>
#include <string.h>

#include "common/message.h"
#include "report/reader/report.h"

struct consumer {
	const struct report *report;
	row_fn fn;
	void *context;
	struct rows *rows;
};

/* A stream's latest sample, and how much damage came before it. */
struct latest {
	uint64_t period;
	size_t damage;
	bool seen;
};

struct sample_pass {
	const struct report *report;
	struct unpacker unpacker;
	struct consumer consumers[2];
	unsigned int nr_consumers;
	struct latest *latest; /* the CPUs', then the DDR's */
	size_t damage;
};

static int on_row(void *context, const struct row *row)
{
	const struct consumer *consumer = context;
	uint64_t middle = row_middle(row);

	if (middle < consumer->report->from || middle >= consumer->report->to)
		return 0;
	return consumer->fn(consumer->context, row);
}

/*
 * The samples in a damaged part may have said that a counter stood still, so
 * no difference across one can be trusted.
 */
static const struct peemu_header *after_damage(struct sample_pass *pass,
					       const struct peemu_sample *s,
					       union rec_sample *copy)
{
	unsigned int nr_cpus = pass->report->info.nr_cpus;
	struct latest *latest, before;

	if (s->cpu >= nr_cpus)
		return &s->header;
	latest = &pass->latest[s->header.type == PEEMU_RECORD_DDR ? nr_cpus :
								    s->cpu];
	before = *latest;
	*latest = (struct latest){ s->period, pass->damage, true };
	if (!before.seen || before.damage == pass->damage ||
	    s->period <= before.period + 1)
		return &s->header;
	memcpy(copy, s, s->header.size);
	copy->sample.absent = BIT((s->header.size - sizeof(*s)) / 8) - 1;
	copy->sample.header.lost = s->period - before.period - 1;
	return &copy->sample.header;
}

static int on_record(void *context, const struct peemu_header *record)
{
	struct sample_pass *pass = context;
	union rec_sample copy;
	int ret = 0;

	if (pass->latest && (record->type == PEEMU_RECORD_CPU ||
			     record->type == PEEMU_RECORD_DDR))
		record = after_damage(pass, (const void *)record, &copy);
	for (unsigned int i = 0; !ret && i < pass->nr_consumers; i++)
		ret = rows_add(pass->consumers[i].rows, record);
	return ret == -E2BIG ? -EBADMSG : ret;
}

static int on_part(void *context, const struct part *part)
{
	struct sample_pass *pass = context;
	const struct parts *parts = &pass->report->parts;

	while (pass->damage < parts->nr_damage &&
	       parts->damage[pass->damage].start < part->offset)
		pass->damage++;
	return unpack_samples(&pass->unpacker, part, on_record, pass);
}

static int add_consumer(struct sample_pass *pass, row_fn fn, void *context,
			bool per_cpu)
{
	struct consumer *consumer = &pass->consumers[pass->nr_consumers];
	const struct rows_config config = {
		.info = &pass->report->info,
		.cpus = pass->report->cpus,
		.per_cpu = per_cpu,
		.emit = on_row,
		.context = consumer,
	};

	if (!fn)
		return 0;
	*consumer = (struct consumer){ pass->report, fn, context,
				       rows_new(&config) };
	pass->nr_consumers++;
	return consumer->rows ? 0 : -errno;
}

int report_rows(struct report *report, row_fn sum, row_fn each, void *context)
{
	struct sample_pass pass = { .report = report };
	int ret;

	if (!report->has_samples)
		return 0;
	if (report->parts.nr_damage)
		pass.latest = zalloc(report->info.nr_cpus + 1,
				     sizeof(*pass.latest));
	ret = add_consumer(&pass, sum, context, false);
	if (!ret)
		ret = add_consumer(&pass, each, context, true);
	if (!ret)
		ret = report_parts(report, REC_SAMPLES, REC_SAMPLES, on_part,
				   &pass);
	for (unsigned int i = 0; i < pass.nr_consumers; i++) {
		if (!pass.consumers[i].rows)
			continue;
		if (!ret)
			ret = rows_finish(pass.consumers[i].rows);
		rows_totals(pass.consumers[i].rows, ROW_ALL_CPUS,
			    &report->sampled);
		rows_free(pass.consumers[i].rows);
	}
	if (ret == -EBADMSG) {
		msg_error("%s: its last samples make no sense, so its writer is at fault",
			  report->path);
		ret = -ECANCELED;
	} else if (ret == -ENOMEM) {
		out_of_memory();
	}
	free(pass.unpacker.streams);
	free(pass.latest);
	return ret;
}
