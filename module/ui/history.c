// SPDX-License-Identifier: GPL-2.0
/*
 * "history": the rings as CSV, oldest first. It is copied when the file is
 * opened, since a serial console is slower than the sampler.
 */

#include <linux/string.h>
#include <peemu/utf8.h>

#include "core/snapshot.h"
#include "ui/proc.h"

/* An open file. */
struct history {
	struct peemu_snapshot *snapshot;
	unsigned int shown; /* the stream whose next record is being shown */
	loff_t line; /* of that record; the header's is 0 */
	u64 next[]; /* the number of each stream's next record */
};

static void *record_at(const struct history *history, unsigned int stream,
		       u64 number)
{
	return peemu_ring_at(&history->snapshot->stream[stream].ring, number);
}

static void rewind(struct history *history)
{
	unsigned int i;
	u64 oldest;

	history->line = 0;
	for (i = 0; i < history->snapshot->nr_streams; i++) {
		oldest = peemu_ring_oldest(&history->snapshot->stream[i].ring);
		/* The first sample is the baseline, and gets no row. */
		history->next[i] =
			oldest +
			!!peemu_as_sample(record_at(history, i, oldest));
	}
}

/* The oldest of the streams' next records, or NULL at the end. */
static void *oldest_record(struct history *history)
{
	struct peemu_header *record, *oldest = NULL;
	unsigned int i;

	for (i = 0; i < history->snapshot->nr_streams; i++) {
		record = record_at(history, i, history->next[i]);
		if (record && record->type != PEEMU_RECORD_STACK &&
		    (!oldest || record->time_ns < oldest->time_ns)) {
			oldest = record;
			history->shown = i;
		}
	}
	return oldest;
}

static void *next_record(struct history *history)
{
	if (history->line++)
		history->next[history->shown]++;
	return oldest_record(history);
}

static void *history_start(struct seq_file *m, loff_t *position)
{
	struct history *history = m->private;
	void *record;

	if (!*position) {
		rewind(history);
		return SEQ_START_TOKEN;
	}
	record = oldest_record(history);
	/* Before Linux 4.19, a read may move past its last line with no call of next(). */
	if (record && *position > history->line)
		return next_record(history);
	return record;
}

static void *history_next(struct seq_file *m, void *at, loff_t *position)
{
	++*position;
	return next_record(m->private);
}

static void history_stop(struct seq_file *m, void *at)
{
}

/* A cell that stays text in a terminal, a CSV parser and a spreadsheet. */
static void show_text(struct seq_file *m, const char *from, size_t size)
{
	char text[PEEMU_LABEL_LEN], *c;

	strscpy(text, from, size);
	peemu_make_printable(text);
	seq_puts(m, is_formula(text) ? "\"'" : "\"");
	for (c = text; *c; c++) {
		if (*c == '"')
			seq_putc(m, '"');
		seq_putc(m, *c);
	}
	seq_putc(m, '"');
}

static void show_header(struct seq_file *m, const struct peemu_info *info)
{
	unsigned int i;

	seq_puts(m, "time_s,interval_s,cpu");
	for (i = 0; i < info->nr_values; i++)
		seq_printf(m, ",%s", info->name[i]);
	for (i = 0; i < info->ddr.nr_values; i++)
		seq_printf(m, ",%s", info->ddr.name[i]);
	seq_puts(m, ",late_ns,pid,task,flags,pc,mark\n");
}

/* Gives @count cells. They are empty where @sample is NULL, or lacks the value. */
static void show_counts(struct seq_file *m, unsigned int count,
			const struct peemu_sample *sample,
			const struct peemu_sample *before)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		seq_putc(m, ',');
		if (sample && !(sample->absent & BIT(i)))
			seq_put_decimal_ull(m, "",
					    sample->value[i] -
						    before->value[i]);
	}
}

static void show_flags(struct seq_file *m, const struct peemu_sample *sample,
		       const struct peemu_sample *before)
{
	/* The record's own flags from PEEMU_SAMPLE_LAST on, then two more. */
	static const char names[][9] = { "last",    "gap",	"reset",
					 "trigger", "overflow", "missed" };
	unsigned int i, flags = sample->flags / PEEMU_SAMPLE_LAST;

	if (sample->overflow)
		flags |= BIT(4);
	if (sample->period - before->period > 1 &&
	    !(sample->flags & PEEMU_SAMPLE_GAP))
		flags |= BIT(5);
	for (i = 0; flags; i++, flags >>= 1)
		if (flags & 1)
			seq_printf(m, "%s%s", names[i], flags > 1 ? " " : "");
}

/* seq_printf() would add a tenth to the cost of a row. */
static void show_address(struct seq_file *m, u64 address)
{
	char text[2 + 16], *end = text + sizeof(text), *at = end;

	for (; address; address >>= 4)
		*--at = hex_asc_lo(address);
	*--at = 'x';
	*--at = '0';
	seq_write(m, at, end - at);
}

static void show_sample(struct seq_file *m, const struct history *history,
			const struct peemu_sample *sample)
{
	const struct peemu_sample *before =
		record_at(history, history->shown,
			  history->next[history->shown] - 1);
	const struct peemu_info *info = &history->snapshot->info;
	bool ddr = sample->header.type == PEEMU_RECORD_DDR;
	struct peemu_location location = {};

	if (sample->header.size >
	    peemu_sample_size(ddr ? info->ddr.nr_values : info->nr_values,
			      false))
		location = *peemu_sample_location(sample);
	peemu_show_seconds(m, sample->header.time_ns - before->header.time_ns);
	if (ddr)
		seq_puts(m, ",ddr");
	else
		seq_put_decimal_ull(m, ",", sample->cpu);
	show_counts(m, info->nr_values, ddr ? NULL : sample, before);
	show_counts(m, info->ddr.nr_values, ddr ? sample : NULL, before);
	seq_put_decimal_ull(m, ",", sample->late_ns);
	if (location.flags & PEEMU_LOCATION_INTERRUPT) {
		seq_puts(m, ",,\"[interrupt]\"");
	} else {
		seq_put_decimal_ull(m, ",", sample->pid);
		seq_putc(m, ',');
		show_text(m, sample->comm, sizeof(sample->comm));
	}
	seq_putc(m, ',');
	show_flags(m, sample, before);
	seq_putc(m, ',');
	if (location.pc)
		show_address(m, location.pc);
	seq_putc(m, ',');
}

static int history_show(struct seq_file *m, void *at)
{
	const struct history *history = m->private;
	const struct peemu_info *info = &history->snapshot->info;
	const struct peemu_mark *record = at;

	if (at == SEQ_START_TOKEN) {
		show_header(m, info);
		return 0;
	}

	peemu_show_seconds(m, record->header.time_ns);
	seq_putc(m, ',');
	if (record->header.type == PEEMU_RECORD_MARK) {
		show_counts(m, info->nr_values + info->ddr.nr_values, NULL,
			    NULL);
		seq_puts(m, ",,,,,,,");
		show_text(m, record->label, sizeof(record->label));
	} else {
		show_sample(m, history, at);
	}
	seq_putc(m, '\n');
	return 0;
}

static const struct seq_operations history_seq_ops = {
	.start = history_start,
	.next = history_next,
	.stop = history_stop,
	.show = history_show,
};

int peemu_history_open(struct inode *inode, struct file *file)
{
	struct peemu_snapshot *snapshot;
	struct history *history;

	peemu_lock();
	snapshot = peemu_snapshot_create(peemu_monitor_history());
	peemu_unlock();
	if (!snapshot)
		return -ENOMEM;
	history = __seq_open_private(file, &history_seq_ops,
				     struct_size(history, next,
						 snapshot->nr_streams));
	if (!history) {
		peemu_snapshot_destroy(snapshot);
		return -ENOMEM;
	}
	history->snapshot = snapshot;
	return 0;
}

int peemu_history_release(struct inode *inode, struct file *file)
{
	const struct seq_file *m = file->private_data;
	const struct history *history = m->private;

	peemu_snapshot_destroy(history->snapshot);
	return seq_release_private(inode, file);
}
