// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "report/alloc.h"
#include "report/format/spans.h"
#include "report/format/text.h"

/* About 1 MB of the page, and many times the number of rows. */
#define MAX_SPANS 24000

#define NR_ROWS(spans) ((spans)->nr_lanes * SPANS_MAX_DEPTH)

static struct span_row *row_at(struct spans *spans, unsigned int n)
{
	return &spans->lanes[n / SPANS_MAX_DEPTH].rows[n % SPANS_MAX_DEPTH];
}

static char *copy_text(const char *text)
{
	return strcpy(zalloc(strlen(text) + 1, 1), text);
}

unsigned int spans_add_lane(struct spans *spans, const char *name)
{
	if (spans->nr_lanes == SPANS_MAX_LANES)
		return SPANS_MAX_LANES;
	spans->lanes[spans->nr_lanes].name = copy_text(name);
	return spans->nr_lanes++;
}

static bool join(const struct spans *spans, struct span *to,
		 const struct span *from)
{
	bool differs;

	if (from->start < to->start || from->end - to->start >= spans->width)
		return false;
	differs = strcmp(to->name, from->name);
	to->mixed |= from->mixed || differs;
	to->count += from->count;
	if (from->end > to->end)
		to->end = from->end;
	if (from->longest <= to->longest)
		return true;
	to->longest = from->longest;
	if (differs) {
		free(to->name);
		to->name = copy_text(from->name);
	}
	return true;
}

static int by_start(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->end > b->end) - (a->end < b->end);
}

/* Sorts too, since marks from different CPUs may come out of order. */
static void compact_row(struct spans *spans, struct span_row *row)
{
	struct span *kept = row->spans, *next;

	if (!row->nr)
		return;
	qsort(row->spans, row->nr, sizeof(*kept), by_start);
	for (next = kept + 1; next < row->spans + row->nr; next++) {
		if (join(spans, kept, next)) {
			free(next->name);
			spans->nr_spans--;
		} else {
			*++kept = *next;
		}
	}
	row->nr = kept + 1 - row->spans;
}

static void compact(struct spans *spans)
{
	unsigned int n;

	for (n = 0; n < NR_ROWS(spans); n++)
		compact_row(spans, row_at(spans, n));
}

void spans_add(struct spans *spans, unsigned int lane, unsigned int depth,
	       uint64_t start, uint64_t end, const char *name)
{
	struct span span = { start, end, 1, end - start, (char *)name, false };
	struct span_row *row;

	if (lane >= SPANS_MAX_LANES || depth >= SPANS_MAX_DEPTH) {
		spans->left_out++;
		return;
	}
	row = &spans->lanes[lane].rows[depth];
	if (row->nr && join(spans, &row->spans[row->nr - 1], &span))
		return;
	span.name = copy_text(name);
	row->spans = grow(row->spans, row->nr, sizeof(span));
	row->spans[row->nr++] = span;
	if (++spans->nr_spans <= MAX_SPANS)
		return;
	while (spans->nr_spans > MAX_SPANS / 4 * 3) {
		spans->width = spans->width * 2 + 1;
		compact(spans);
	}
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Fills @names with the names in use, sorted, and returns their number. */
static size_t list_names(struct spans *spans, char **names)
{
	size_t nr = 0, kept = 0, i;
	unsigned int n;

	for (n = 0; n < NR_ROWS(spans); n++)
		for (i = 0; i < row_at(spans, n)->nr; i++)
			names[nr++] = row_at(spans, n)->spans[i].name;
	qsort(names, nr, sizeof(*names), by_text);
	for (i = 0; i < nr; i++)
		if (!kept || strcmp(names[kept - 1], names[i]))
			names[kept++] = names[i];
	return kept;
}

static void write_row(const struct span_row *row, char **names, size_t nr_names,
		      FILE *out)
{
	size_t i;

	putc('[', out);
	for (i = 0; i < row->nr; i++) {
		const struct span *span = &row->spans[i];
		char **name = bsearch(&span->name, names, nr_names,
				      sizeof(*names), by_text);

		fprintf(out, "%s[%" PRIu64 ",%" PRIu64 ",%td,%" PRIu64 ",%d]",
			comma(i), span->start, span->end, name - names,
			span->count, span->mixed);
	}
	putc(']', out);
}

static void write_lane(const struct span_lane *lane, char **names,
		       size_t nr_names, FILE *out)
{
	unsigned int depth = SPANS_MAX_DEPTH, i;

	while (depth > 1 && !lane->rows[depth - 1].nr)
		depth--;
	fputs("{\"name\":", out);
	text_json(out, lane->name);
	fputs(",\"rows\":[", out);
	for (i = 0; i < depth; i++) {
		fputs(comma(i), out);
		write_row(&lane->rows[i], names, nr_names, out);
	}
	fputs("]}", out);
}

void spans_write(struct spans *spans, FILE *out)
{
	char **names = zalloc(spans->nr_spans + 1, sizeof(*names));
	size_t nr_names, i;

	compact(spans);
	nr_names = list_names(spans, names);
	fprintf(out, "{\"leftOut\":%" PRIu64 ",\"names\":[", spans->left_out);
	for (i = 0; i < nr_names; i++) {
		fputs(comma(i), out);
		text_json(out, names[i]);
	}
	fputs("],\"lanes\":[", out);
	for (i = 0; i < spans->nr_lanes; i++) {
		fputs(comma(i), out);
		write_lane(&spans->lanes[i], names, nr_names, out);
	}
	fputs("]}", out);
	free(names);
}

void spans_free(struct spans *spans)
{
	unsigned int n;
	size_t i;

	for (n = 0; n < NR_ROWS(spans); n++) {
		struct span_row *row = row_at(spans, n);

		for (i = 0; i < row->nr; i++)
			free(row->spans[i].name);
		free(row->spans);
	}
	for (n = 0; n < spans->nr_lanes; n++)
		free(spans->lanes[n].name);
}
