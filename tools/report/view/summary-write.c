// SPDX-License-Identifier: GPL-2.0
/* The summary as one flat table, as a page of text, and as a JSON object. */
#include <inttypes.h>
#include <string.h>

#include "common/table/conventions.h"
#include "common/util/escape.h"
#include "common/util/terminal.h"
#include "report/reader/trigger.h"
#include "report/view/findings.h"

/* First a line's own cells, then the CPU and the phase that it belongs to. */
static const struct column columns[] = {
	{ "metric", true, 0 },	    { "total", false, 0 },
	{ "unit", true, 0 },	    { "mean", false, 0 },
	{ "p50", false, 0 },	    { "p99", false, 0 },
	{ "peak", false, 0 },	    { "peak_time_s", false, 0 },
	{ "note", true, 0 },	    { "cpu", false, 0 },
	{ "phase", true, 0 },	    { "start_s", false, 0 },
	{ "duration_s", false, 0 },
};

struct phase {
	const char *name;
	uint64_t start, length;
};

struct writer {
	struct report *report;
	struct table *table;
	FILE *out;
	bool more; /* a JSON element has been written */
	struct phase *phases; /* those written as text */
	size_t nr_phases;
};

static int put_flat_lines(struct writer *w, const struct block *block)
{
	struct cell cells[ARRAY_SIZE(columns)] = {};
	struct cell *place = cells + NR_LINE_CELLS;
	unsigned int i = 0;
	int ret;

	place[0] = block->cpu == ROW_ALL_CPUS ? cell_text("all") :
						cell_u64(block->cpu);
	place[1] = cell_text(block->phase ?: "[all]");
	if (w->report->clock == REC_CLOCK_NS) {
		place[2] = time_cell(w->report, block->start);
		place[3] = duration_cell(w->report, block->start, block->end);
	}
	/* A phase with no samples still has its times. */
	do {
		memcpy(cells, block->lines[i].cells,
		       sizeof(block->lines->cells));
		ret = table_row(w->table, cells);
	} while (!ret && ++i < block->nr_lines);
	return ret;
}

/* Where they stand among the board's, the command's lines have a prefix. */
static bool get_command_lines(struct report *report, const struct block *board,
			      struct block *command)
{
	char name[PEEMU_NAME_LEN + sizeof("command_")];

	if (!summary_command(report, board, command))
		return false;
	for (unsigned int i = 0; i < command->nr_lines; i++) {
		struct cell *metric = &command->lines[i].cells[LINE_METRIC];

		snprintf(name, sizeof(name), "command_%s", metric->text);
		metric->text = report_text(report, name);
	}
	return true;
}

static int put_flat(void *context, const struct block *block)
{
	struct writer *w = context;
	struct block command;
	int ret = put_flat_lines(w, block);

	if (!ret && get_command_lines(w->report, block, &command))
		ret = put_flat_lines(w, &command);
	return ret;
}

static void put_alerts(struct writer *w, const struct block *whole)
{
	struct block block = { .cpu = ROW_ALL_CPUS,
			       .start = whole->start,
			       .end = whole->end };
	struct fact alerts[MAX_ALERTS];

	block.nr_lines = summary_alerts(w->report, alerts);
	for (unsigned int i = 0; i < block.nr_lines; i++) {
		block.lines[i].cells[LINE_METRIC] = cell_text(alerts[i].name);
		block.lines[i].cells[LINE_NOTE] = alerts[i].value;
	}
	if (block.nr_lines)
		put_flat(w, &block);
}

static int run_summary(struct view_input *input, struct table *table)
{
	struct report *report = input->report;
	const struct summary *summary = summary_get(input);
	struct writer w = { .report = report, .table = table };
	int ret, end;

	if (!summary)
		return -ECANCELED;
	table->columns = columns;
	table->nr_columns = report->nr_marks ?
				    ARRAY_SIZE(columns) :
				    NR_LINE_CELLS + !!summary->nr_cpus;
	table_begin(table);
	put_alerts(&w, &summary->whole);
	put_flat(&w, &summary->whole);
	for (unsigned int i = 0; i < summary->nr_cpus; i++)
		put_flat(&w, &summary->cpus[i]);
	ret = summary_phases(report, summary, put_flat, &w);
	end = table_end(table);
	return ret ?: end;
}

const struct view view_summary = {
	.name = "summary",
	.help = "totals, and mean, p50, p99 and peak of each metric",
	.applies = view_always,
	.run = run_summary,
	.takes = VIEW_PER_CPU | VIEW_PROFILE,
};

static int put_lines(const struct block *block, const struct table_ops *ops,
		     unsigned int nr_columns, FILE *out)
{
	struct table table = { .ops = ops,
			       .out = out,
			       .columns = columns,
			       .nr_columns = nr_columns };

	table_begin(&table);
	for (unsigned int i = 0; i < block->nr_lines; i++) {
		struct line line = block->lines[i];

		/* A metric never has a total, so leave it blank, not "n/a". */
		if (ops == &table_text && !line.is_count)
			line.cells[LINE_TOTAL] = cell_text("");
		table_row(&table, line.cells);
	}
	return table_end(&table);
}

static struct cell trim_zeros(struct cell cell)
{
	while (cell.type == CELL_FIXED && cell.decimals && !(cell.fixed % 10)) {
		cell.fixed /= 10;
		cell.decimals--;
	}
	return cell;
}

/* Writes a number with no zeros at its end, and anything else as JSON or text. */
static void put_value(FILE *out, struct cell cell, bool json)
{
	char text[NUMBER_LEN];

	cell = trim_zeros(cell);
	if (cell.type == CELL_ABSENT)
		fputs(json ? "null" : "n/a", out);
	else if (cell.type != CELL_TEXT)
		fwrite(text, put_cell(text, &cell) - text, 1, out);
	else if (json)
		escape_json(out, cell.text);
	else
		escape_terminal(out, cell.text);
}

/* As put_value(), with its "~". A terminal gets separators, and fewer decimals. */
static void put_text_value(FILE *to, FILE *out, struct cell cell,
			   enum column_kind kind)
{
	char text[READABLE_LEN];

	cell = trim_zeros(cell);
	if (cell.type != CELL_TEXT && terminal_width(out)) {
		fwrite(text, put_readable(text, &cell, kind, false) - text, 1,
		       to);
		return;
	}
	if (cell.estimate)
		fputc('~', to);
	put_value(to, cell, false);
}

static void put_phase_heading(const struct writer *w, const struct block *block)
{
	struct sentence sentence;
	FILE *line;

	fputc('\n', w->out);
	line = sentence_begin(&sentence, w->out);
	fputs("Phase ", line);
	escape_terminal(line, block->phase);
	fputs(": from ", line);
	put_text_value(line, w->out, time_cell(w->report, block->start),
		       KIND_INSTANT);
	fputs(" for ", line);
	put_text_value(line, w->out,
		       duration_cell(w->report, block->start, block->end),
		       KIND_INSTANT);
	fprintf(line, " %s", time_unit(w->report));
	sentence_end(&sentence, 0);
}

static int put_text_command(const struct writer *w, const struct block *board)
{
	static const struct column own[] = { { "metric", true, 0 },
					     { "value", false, 0 },
					     { "note", true, 0 } };
	struct table table = { .ops = &table_text,
			       .out = w->out,
			       .columns = own,
			       .nr_columns = 2 };
	struct block command;

	if (!get_command_lines(w->report, board, &command))
		return 0;
	for (unsigned int i = 0; i < command.nr_lines; i++)
		if (command.lines[i].note[0])
			table.nr_columns = ARRAY_SIZE(own);
	fputc('\n', w->out);
	if (report_has_board(w->report))
		terminal_print(w->out, 0,
			       "Those are the whole board's counts. The command's own are:");
	table_begin(&table);
	for (unsigned int i = 0; i < command.nr_lines; i++) {
		const struct line *line = &command.lines[i];
		const struct cell cells[] = {
			line->cells[LINE_METRIC],
			line->cells[line->is_count ? LINE_TOTAL : LINE_MEAN],
			line->cells[LINE_NOTE],
		};

		table_row(&table, cells);
	}
	return table_end(&table);
}

static int put_busiest(const struct phase_threads *threads,
		       const struct table_ops *ops, FILE *out)
{
	static const struct column busy[] = { { "process", true, 0 },
					      { "pid", false, 0 },
					      { "run_ns", false, 0 },
					      { "flags", true, 0 } };
	struct table table = { .ops = ops,
			       .out = out,
			       .columns = busy,
			       .nr_columns = ARRAY_SIZE(busy) -
					     (ops == &table_text) };

	table_begin(&table);
	for (unsigned int i = 0; threads && i < threads->nr_busiest; i++) {
		const struct busy_process *process = &threads->busiest[i];
		struct cell cells[] = {
			cell_text(process->name),
			process->pid ? cell_u64(process->pid) : cell_absent(),
			cell_u64(process->run_ns),
			cell_text(process->estimate ? "estimate" : ""),
		};

		cells[2].estimate = process->estimate;
		table_row(&table, cells);
	}
	return table_end(&table);
}

static int put_text_block(void *context, const struct block *block)
{
	struct writer *w = context;
	unsigned int nr_columns = LINE_UNIT;

	if (block->phase)
		put_phase_heading(w, block);
	else if (block->cpu != ROW_ALL_CPUS)
		fprintf(w->out, "\nCPU %d\n", block->cpu);
	else if (block->nr_lines)
		fputc('\n', w->out);
	for (unsigned int i = 0; i < block->nr_lines; i++)
		if (nr_columns != NR_LINE_CELLS &&
		    (w->report->has_samples || w->report->readings.nr_sensors ||
		     w->report->pmus.nr_sensors))
			nr_columns = LINE_NOTE + !!block->lines[i].note[0];
	if (!block->nr_lines)
		return 0;
	if (block->no_rows)
		return fputs(NO_ROWS_NOTE "\n", w->out) < 0 ? -errno : 0;
	return put_lines(block, &table_text, nr_columns, w->out) ?:
		       put_text_command(w, block);
}

static int put_text_phase(void *context, const struct block *block)
{
	struct writer *w = context;
	int ret;

	array_add(w->phases, w->nr_phases,
		  (struct phase){ .name = block->phase,
				  .start = block->start,
				  .length = block->end - block->start });
	ret = put_text_block(w, block);
	if (ret || !block->threads || !block->threads->nr_busiest)
		return ret;
	fputc('\n', w->out);
	return put_busiest(block->threads, &table_text, w->out);
}

/* This table comes last, so that it stays on the screen. */
static int put_phase_times(const struct writer *w)
{
	static const struct column times[] = { { "phase", true, 0 },
					       { "start_s", false, 0 },
					       { "duration_s", false, 0 },
					       { "time_pct", false, 0 } };
	struct table table = { .ops = &table_text,
			       .out = w->out,
			       .columns = times,
			       .nr_columns = ARRAY_SIZE(times) };
	double whole = 0;

	if (!w->nr_phases || w->report->clock != REC_CLOCK_NS)
		return 0;
	for (size_t i = 0; i < w->nr_phases; i++)
		whole += w->phases[i].length;
	fputc('\n', w->out);
	table_begin(&table);
	for (size_t i = 0; i < w->nr_phases; i++) {
		const struct phase *phase = &w->phases[i];
		const struct cell cells[] = {
			cell_text(phase->name),
			time_cell(w->report, phase->start),
			cell_fixed(phase->length, 9),
			cell_double(100.0 * phase->length / whole, 2),
		};

		table_row(&table, cells);
	}
	return table_end(&table);
}

static int put_view(struct report *report, const struct view *view,
		    const struct table_ops *ops, FILE *out)
{
	struct table table = { .ops = ops, .out = out };

	return view->run(&(struct view_input){ .report = report }, &table);
}

static int put_text_trigger(struct report *report,
			    const struct summary *summary, FILE *out)
{
	struct sentence sentence;
	struct trigger trigger;
	int ret = report_trigger(report, true, &trigger);
	FILE *line;

	if (ret || !trigger.function || !summary->trigger.flags)
		return ret;
	line = sentence_begin(&sentence, out);
	fputs("The trigger ", line);
	escape_terminal(line, report->info.trigger);
	fputs(" fired at ", line);
	put_value(line, time_cell(report, trigger.time), false);
	fprintf(line, " s on CPU %u in ", trigger.cpu);
	escape_terminal(line, trigger.interrupt ? "an interrupt" :
						  summary->trigger.comm);
	if (!trigger.interrupt)
		fprintf(line, "[%" PRIu32 "]", summary->trigger.pid);
	fputs(", in ", line);
	escape_terminal(line, trigger.function->name);
	fputs(" of ", line);
	escape_terminal(line, trigger.function->module);
	fputc(':', line);
	sentence_end(&sentence, 0);
	ret = put_view(report, &view_trigger, &table_text, out);
	fputc('\n', out);
	return ret;
}

static int put_text_top(struct report *report, FILE *out)
{
	const struct profile *profile = &report->sampled;
	int ret;

	if (!view_top.applies(report) ||
	    !profile->root->total[profile->nr_measures - 1])
		return 0;
	fputc('\n', out);
	terminal_print(out, 0,
		       pool_printf(&report->pool,
				   "The top functions of %s, by time:",
				   profile_scope(report)));
	ret = put_view(report, &view_top, &table_text, out);
	if (!ret && profile->named < ENOUGH_NAMED)
		terminal_print(out, 0,
			       "Some code has no names; --view functions says why.");
	return ret;
}

/* The summary has named_pct. The views of functions say which binaries are missing. */
static const struct summary *start_summary(struct view_input *input)
{
	input->report->brief = input->report->shows_samples;
	return findings_get(input) ? input->summary : NULL;
}

/* A fact's name keeps its unit, so its value does too. */
static enum column_kind fact_kind(const char *name)
{
	if (strstr(name, "pid"))
		return KIND_ID;
	return unit_kind(name) == KIND_INSTANT ? KIND_INSTANT : KIND_NUMBER;
}

static void put_text_fact(const struct fact *fact, size_t width, FILE *out)
{
	int gap = width + 2 - escape_terminal(out, fact->name);
	struct sentence sentence;

	fprintf(out, "%*s", gap, "");
	put_text_value(sentence_begin(&sentence, out), out, fact->value,
		       fact_kind(fact->name));
	sentence_end(&sentence, width + 2);
}

/* The first facts are the alerts. The findings stand between them and the rest. */
static int put_text_facts(const struct view_input *input, FILE *out)
{
	struct report *report = input->report;
	struct fact alerts[MAX_ALERTS];
	size_t nr, width = 0, nr_alerts = summary_alerts(report, alerts);
	struct fact *facts = summary_facts(report, input->summary, &nr);
	struct sentence sentence;
	const char *space = "";
	FILE *line;

	if (!facts)
		return -ECANCELED;
	for (size_t i = 0; i < nr; i++)
		width = MAX(width, escape_terminal(NULL, facts[i].name));
	for (size_t i = 0; i < nr_alerts; i++)
		put_text_fact(&facts[i], width, out);
	if (nr_alerts && findings_any(input->findings))
		fputc('\n', out);
	if (findings_print_opening(input->findings, out))
		fputc('\n', out);
	for (size_t i = nr_alerts; i < nr; i++)
		put_text_fact(&facts[i], width, out);
	fprintf(out, "%-*s", (int)width + 2, "views");
	line = sentence_begin(&sentence, out);
	for (const struct view *const *view = views; *view; view++) {
		if (!(*view)->applies(report))
			continue;
		fprintf(line, "%s%s", space, (*view)->name);
		space = " ";
	}
	sentence_end(&sentence, width + 2);
	free(facts);
	return 0;
}

int summary_write_text(struct report *report, FILE *out)
{
	struct view_input input = { .report = report };
	const struct summary *summary = start_summary(&input);
	struct writer w = { .report = report, .out = out };
	int ret;

	if (!summary)
		return -ECANCELED;
	ret = put_text_trigger(report, summary, out);
	if (!ret)
		ret = put_text_facts(&input, out);
	if (!ret)
		ret = put_text_block(&w, &summary->whole) ?:
			      put_text_top(report, out);
	for (unsigned int i = 0; !ret && i < summary->nr_cpus; i++)
		ret = put_text_block(&w, &summary->cpus[i]);
	if (!ret)
		ret = summary_phases(report, summary, put_text_phase, &w);
	if (!ret)
		ret = put_phase_times(&w);
	free(w.phases);
	return ret;
}

static void put_member(FILE *out, const char *before, const char *name,
		       struct cell value)
{
	fputs(before, out);
	escape_json(out, name);
	fputs(": ", out);
	put_value(out, value, true);
}

static struct cell counted_cell(const struct line *line)
{
	if (line->counted_pct.type != CELL_ABSENT)
		return line->counted_pct;
	return cell_u64(line->cells[LINE_TOTAL].type == CELL_ABSENT ? 0 : 100);
}

/* The share of the time for each total, and the error of those that are scaled. */
static void put_json_accuracy(FILE *out, const char *prefix,
			      const struct block *block)
{
	const struct line *line, *end = block->lines + block->nr_lines;
	const char *comma = "";

	fprintf(out, ",\n\"%scounted_pct\": {", prefix);
	for (line = block->lines; line < end; line++) {
		if (!line->is_count)
			continue;
		put_member(out, comma, line->cells[LINE_METRIC].text,
			   counted_cell(line));
		comma = ", ";
	}
	fprintf(out, "},\n\"%serror_pct\": {", prefix);
	for (comma = "", line = block->lines; line < end; line++) {
		if (!line->is_count || !line->scaled)
			continue;
		put_member(out, comma, line->cells[LINE_METRIC].text,
			   line->error_pct);
		comma = ", ";
	}
	fputc('}', out);
}

static void put_json_totals(FILE *out, const char *name,
			    const struct block *block)
{
	const char *comma = "";

	fprintf(out, ",\n\"%s\": {", name);
	for (unsigned int i = 0; i < block->nr_lines; i++) {
		const struct cell *cells = block->lines[i].cells;

		if (!block->lines[i].is_count)
			continue;
		put_member(out, comma, cells[LINE_METRIC].text,
			   cells[LINE_TOTAL]);
		comma = ", ";
	}
	fprintf(out, "},\n\"estimated_%s\": [", name);
	comma = "";
	for (unsigned int i = 0; i < block->nr_lines; i++) {
		const struct cell *cells = block->lines[i].cells;

		if (!cells[LINE_TOTAL].estimate)
			continue;
		fputs(comma, out);
		escape_json(out, cells[LINE_METRIC].text);
		comma = ", ";
	}
	fputc(']', out);
}

static int put_json_lines(const struct writer *w, const struct block *block)
{
	struct block command;
	FILE *out = w->out;

	put_json_totals(out, "totals", block);
	put_json_accuracy(out, "", block);
	if (summary_command(w->report, block, &command)) {
		put_json_totals(out, "command_totals", &command);
		put_json_accuracy(out, "command_", &command);
	} else if (block->cpu == ROW_ALL_CPUS) {
		fputs(",\n\"command_totals\": null", out);
	}
	fputs(",\n\"metrics\": ", out);
	return put_lines(block, &table_json, NR_LINE_CELLS, out);
}

static int put_json_block(void *context, const struct block *block)
{
	struct writer *w = context;
	int ret;

	fputs(w->more ? ",\n{" : "\n{", w->out);
	w->more = true;
	if (block->phase) {
		put_member(w->out, "", "phase", cell_text(block->phase));
		put_member(w->out, ", ", "start_s",
			   time_cell(w->report, block->start));
		put_member(w->out, ", ", "duration_s",
			   duration_cell(w->report, block->start, block->end));
	} else {
		put_member(w->out, "", "cpu", cell_u64(block->cpu));
	}
	ret = put_json_lines(w, block);
	if (!ret && block->phase) {
		fputs(",\n\"busiest\": ", w->out);
		ret = put_busiest(block->threads, &table_json, w->out);
	}
	fputc('}', w->out);
	return ret;
}

static int put_json_view(struct report *report, const char *name,
			 const struct view *view, FILE *out)
{
	if (!view->applies(report))
		return 0;
	fprintf(out, ",\n\"%s\": ", name);
	return put_view(report, view, &table_json, out);
}

static int put_json_head(struct view_input *input, FILE *out)
{
	struct table table = { .ops = &table_json, .out = out };
	struct report *report = input->report;
	size_t nr;
	struct fact *facts = summary_facts(report, input->summary, &nr);
	int ret;

	if (!facts)
		return -ECANCELED;
	for (size_t i = 0; i < nr; i++)
		put_member(out, i ? ",\n" : "{\n", facts[i].name,
			   facts[i].value);
	free(facts);
	if (!has_command(report))
		put_member(out, ",\n", "exit_status", cell_absent());
	fprintf(out, ",\n\"complete\": %s",
		report->complete ? "true" : "false");
	fputs(",\n\"findings\": ", out);
	ret = view_findings.run(input, &table);
	if (ret)
		return ret;
	fputs(",\n\"warnings\": [", out);
	for (size_t i = 0; i < report->nr_warnings; i++) {
		fputs(i ? ",\n" : "\n", out);
		escape_json(out, report->warnings[i].text);
	}
	fputc(']', out);
	return put_json_view(report, "trigger_stack", &view_trigger, out) ?:
		       put_json_view(report, view_top.name, &view_top, out);
}

int summary_write_json(struct report *report, FILE *out)
{
	struct view_input input = { .report = report };
	const struct summary *summary = start_summary(&input);
	struct writer w = { .report = report, .out = out };
	int ret;

	if (!summary)
		return -ECANCELED;
	ret = put_json_head(&input, out);
	if (ret)
		return ret;
	ret = put_json_lines(&w, &summary->whole);
	if (report->options->per_cpu) {
		fputs(",\n\"cpus\": [", out);
		for (unsigned int i = 0; !ret && i < summary->nr_cpus; i++)
			ret = put_json_block(&w, &summary->cpus[i]);
		fputc(']', out);
	}
	w.more = false;
	fputs(",\n\"phases\": [", out);
	if (!ret)
		ret = summary_phases(report, summary, put_json_block, &w);
	fputs("]\n}\n", out);
	return ret;
}
