// SPDX-License-Identifier: GPL-2.0
/* The pass that turns a recording's samples into rows. */
#include <errno.h>
#include <string.h>

#include "common/util/number.h"
#include "report/reader/load.h"
#include "report/reader/sample-records.h"
#include "report/reader/thread-unpack.h"

struct consumer {
	const struct report *report;
	piece_fn *fn;
	void *context;
	struct rows *rows;
	struct load_queues *load; /* NULL if the load is unknown */
	struct row_edge *edges; /* the sum's, then each CPU's */
	bool has_whole; /* a row lies inside the cut */
	uint64_t longest; /* of the rows that the cut splits */
};

struct sample_pass {
	const struct report *report;
	struct sample_reader reader;
	struct thread_unpacker threads;
	struct consumer consumers[2];
	unsigned int nr_consumers;
};

static int on_row(void *context, const struct row *row)
{
	struct consumer *consumer = context;
	const struct report *report = consumer->report;
	struct row_edge none = {}, *edge = &consumer->edges[row->cpu + 1];
	struct piece piece;

	/* A CPU's row may hold only the DDR's values, which that CPU read. */
	if (row->cpu != ROW_ALL_CPUS && !row->counts.nr_cpus)
		edge = &none;
	piece_init(&piece, row, edge, peemu_row_ns(&report->info));
	if (consumer->load)
		piece.load = load_take(consumer->load, row);
	if (!piece_clip(&piece, report->from, report->to))
		return 0;
	if (!piece.split)
		consumer->has_whole = true;
	else
		consumer->longest = MAX(consumer->longest,
					row->time_ns - piece.row_start);
	return consumer->fn(consumer->context, &piece);
}

static void warn_of_short_cut(struct report *report,
			      const struct consumer *consumer)
{
	char cut[NUMBER_LEN], sample[NUMBER_LEN];

	if (consumer->has_whole || !consumer->longest)
		return;
	report_warn(report, false,
		    "no whole sample lies in this cut of %s, so its counts are estimates from a sample of %s; %s",
		    human_time(cut, report->end - report->start),
		    human_time(sample, consumer->longest),
		    consumer->longest / 2 < peemu_row_ns(&report->info) ?
			    "cut more widely, or record with a shorter -I" :
			    "the cut lies in a gap, so cut more widely");
}

/* An interrupt runs on whichever task it finds, so no row names that task. */
static const struct peemu_header *hide_task(const struct peemu_sample *sample,
					    union rec_sample *copy)
{
	memcpy(copy, sample, sample->header.size);
	copy->sample.pid = 0;
	strcpy(copy->sample.comm, INTERRUPT_NAME);
	return &copy->sample.header;
}

static int on_record(void *context, const struct peemu_header *record)
{
	const struct peemu_sample *sample = (const void *)record;
	struct sample_pass *pass = context;
	union rec_sample copy;
	int ret = 0;

	for (unsigned int i = 0; i < pass->nr_consumers; i++)
		if (pass->consumers[i].load && record->type == PEEMU_RECORD_CPU)
			load_add_sample(pass->consumers[i].load, sample);
	if (is_sample(record) &&
	    in_interrupt(sample_location(pass->report, sample)))
		record = hide_task(sample, &copy);
	for (unsigned int i = 0; !ret && i < pass->nr_consumers; i++)
		ret = rows_add(pass->consumers[i].rows, record);
	return ret == -E2BIG ? -EBADMSG : ret;
}

static int on_thread(void *context, const struct peemu_thread_counts *record)
{
	struct sample_pass *pass = context;

	for (unsigned int i = 0; i < pass->nr_consumers; i++)
		load_add_thread(pass->consumers[i].load, record);
	return 0;
}

static int on_part(void *context, const struct part *part)
{
	struct sample_pass *pass = context;

	if (part->type == REC_THREADS)
		return unpack_threads(pass->report, &pass->threads, part,
				      on_thread, pass);
	if (part->type != REC_SAMPLES)
		return 0;
	return sample_reader_part(&pass->reader, part);
}

static void add_consumer(struct sample_pass *pass, piece_fn *fn, void *context,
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
		return;
	*consumer = (struct consumer){
		.report = pass->report,
		.fn = fn,
		.context = context,
		.rows = rows_new(&config),
		.edges = zalloc(config.info->nr_cpus + 1,
				sizeof(*consumer->edges)),
	};
	if (report_has_load(pass->report))
		consumer->load = load_new(pass->report);
	pass->nr_consumers++;
	/* add_sampler() has checked the limits, so only memory can fail. */
	if (!consumer->rows)
		out_of_memory();
}

int report_rows(struct report *report, piece_fn *sum, piece_fn *each,
		void *context, struct totals *totals)
{
	struct sample_pass pass = { .report = report,
				    .reader = { report, on_record,
						.context = &pass } };
	int ret;

	if (!report->has_samples)
		return 0;
	add_consumer(&pass, sum, context, false);
	add_consumer(&pass, each, context, true);
	ret = report_parts(report, REC_SAMPLES,
			   report_has_load(report) ? REC_THREADS : REC_SAMPLES,
			   on_part, &pass);
	for (unsigned int i = 0; i < pass.nr_consumers; i++) {
		struct rows *rows = pass.consumers[i].rows;

		ret = ret ?: rows_finish(rows);
		if (totals)
			rows_totals(rows, ROW_ALL_CPUS, totals);
		rows_free(rows);
		load_free(pass.consumers[i].load);
		free(pass.consumers[i].edges);
	}
	if (!ret)
		warn_of_short_cut(report, pass.consumers);
	if (ret == -EBADMSG)
		ret = report_bad_ending(report);
	else if (ret == -ENOMEM)
		out_of_memory();
	sample_reader_free(&pass.reader);
	thread_unpacker_free(&pass.threads);
	return ret;
}
