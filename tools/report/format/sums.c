// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "report/format/sums.h"
#include "report/format/text.h"

/* The page has an entry's start, length and flags, beside its amounts. */
#define ENTRY_NUMBERS 3
/* With more regions than this, their slowest instances give no edges. */
#define FEW_REGIONS 10

struct entry {
	uint64_t start, end;
	size_t edges_before; /* or at @start */
	size_t key;
	uint32_t absent;
	bool joined;
	double amount[];
};

struct sums {
	const struct report *report;
	struct sums_layout layout;
	size_t entry_size, most; /* entries, beyond one for each key */
	char *entries;
	size_t nr, capacity;
	size_t *last; /* of each key: its latest entry's index, plus 1 */
	size_t nr_keys;
	double limit; /* of a joined entry's weight times its length */
	/* Readers often select from one of these to another, so no join crosses them. */
	uint64_t *edges;
	size_t nr_edges;
	size_t held_apart; /* entries, by an edge */
};

static void find_edges(struct sums *s)
{
	const struct report *report = s->report;
	const struct profile *profile = &report->profile;

	for (size_t i = 0; i < report->nr_marks; i++)
		array_add(s->edges, s->nr_edges, report->marks[i].time);
	for (size_t i = 0;
	     profile->nr_regions <= FEW_REGIONS && i < profile->nr_regions;
	     i++) {
		const struct instances *all = &profile->regions[i]->instances;

		for (unsigned int n = 0; n < all->nr_slowest; n++) {
			array_add(s->edges, s->nr_edges, all->slowest[n].start);
			array_add(s->edges, s->nr_edges, all->slowest[n].end);
		}
	}
	if (s->nr_edges)
		qsort(s->edges, s->nr_edges, sizeof(*s->edges), by_u64);
}

struct sums *sums_new(const struct report *report,
		      const struct sums_layout *layout)
{
	struct sums *s = zalloc(1, sizeof(*s));

	s->report = report;
	s->layout = *layout;
	s->entry_size = sizeof(struct entry) +
			layout->nr_columns * sizeof(double);
	s->most = layout->budget / (ENTRY_NUMBERS + layout->nr_columns);
	find_edges(s);
	return s;
}

void sums_free(struct sums *s)
{
	free(s->entries);
	free(s->last);
	free(s->edges);
	free(s);
}

static struct entry *entry_at(const struct sums *s, size_t index)
{
	return (struct entry *)(s->entries + index * s->entry_size);
}

static double entry_weight(const struct sums *s, const struct entry *entry)
{
	return fabs(entry->amount[s->layout.rank]) + 1;
}

static bool crosses_edge(const struct sums *s, const struct entry *to,
			 const struct entry *from)
{
	size_t next = to->edges_before;

	if (!s->nr_edges)
		return false;
	if (next && from->start < s->edges[next - 1])
		return true;
	return next < s->nr_edges && (from->start >= s->edges[next] ||
				      MAX(from->end, to->end) > s->edges[next]);
}

static bool join(struct sums *s, struct entry *to, const struct entry *from)
{
	uint64_t start = MIN(to->start, from->start);
	uint64_t end = MAX(to->end, from->end);

	if (crosses_edge(s, to, from)) {
		s->held_apart++;
		return false;
	}
	if ((entry_weight(s, to) + entry_weight(s, from)) * (end - start) >=
	    s->limit)
		return false;
	to->start = start;
	to->end = end;
	to->absent |= from->absent;
	to->joined = true;
	for (unsigned int i = 0; i < s->layout.nr_columns; i++)
		to->amount[i] += from->amount[i];
	return true;
}

/* Joins @entry to its key's last one, or else makes it the last of all. */
static void place(struct sums *s, const struct entry *entry)
{
	size_t *last = &s->last[entry->key];
	struct entry *own = entry_at(s, s->nr);

	if (*last && join(s, entry_at(s, *last - 1), entry))
		return;
	memmove(own, entry, s->entry_size);
	own->edges_before = count_up_to(s->edges, s->nr_edges,
					sizeof(*s->edges), own->start);
	*last = ++s->nr;
}

/* It can always reach @most, if that is no less than the number of keys. */
static void shrink(struct sums *s, size_t most)
{
	while (s->nr > most) {
		size_t nr = s->nr;

		s->limit = s->limit * 3 + 1;
		s->held_apart = 0;
		s->nr = 0;
		memset(s->last, 0, s->nr_keys * sizeof(*s->last));
		for (size_t i = 0; i < nr; i++)
			place(s, entry_at(s, i));
		if (s->held_apart > (most - s->nr_keys) / 2)
			s->nr_edges = 0;
	}
}

/* Returns room for an entry of @key, behind the others. */
static struct entry *next_entry(struct sums *s, size_t key)
{
	while (key >= s->nr_keys)
		array_add(s->last, s->nr_keys, 0);
	if (s->nr == s->capacity) {
		s->capacity = 2 * s->capacity + 64;
		s->entries = resize(s->entries, s->capacity, s->entry_size);
	}
	return entry_at(s, s->nr);
}

void sums_add(struct sums *s, size_t key, uint64_t start, uint64_t end,
	      const double *amounts, uint32_t absent)
{
	struct entry *entry = next_entry(s, key);

	*entry = (struct entry){ start, end, .key = key, .absent = absent };
	memcpy(entry->amount, amounts, s->layout.nr_columns * sizeof(*amounts));
	place(s, entry);
	/* The room to spare grows with the keys, or each new one would cost a pass. */
	if (s->nr > 2 * (s->nr_keys + s->most))
		shrink(s, s->nr_keys * 3 / 2 + s->most);
}

void sums_keep(struct sums *s, bool (*wanted)(void *context, size_t key),
	       void *context)
{
	size_t nr = s->nr;

	s->nr = 0;
	for (size_t key = 0; key < s->nr_keys; key++)
		s->last[key] = 0;
	for (size_t i = 0; i < nr; i++)
		if (wanted(context, entry_at(s, i)->key))
			place(s, entry_at(s, i));
}

double *sums_weights(const struct sums *s, size_t nr)
{
	double *weights = zalloc(nr, sizeof(*weights));

	for (size_t i = 0; i < s->nr; i++)
		weights[entry_at(s, i)->key] += entry_weight(s, entry_at(s, i));
	return weights;
}

static int by_key_and_start(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;

	return compare(a->key, b->key)		   ?:
		       compare(a->start, b->start) ?:
						     compare(a->end, b->end);
}

/* Returns a copy of @from that fits the page, in order of the new keys. */
static struct sums *regroup(const struct sums *from, const size_t *places)
{
	struct sums *s = sums_new(from->report, &from->layout);

	for (size_t i = 0; i < from->nr; i++) {
		size_t key = places[entry_at(from, i)->key];
		struct entry *entry = next_entry(s, key);

		memcpy(entry, entry_at(from, i), s->entry_size);
		entry->key = key;
		s->nr++;
	}
	if (s->nr)
		qsort(s->entries, s->nr, s->entry_size, by_key_and_start);
	shrink(s, s->nr_keys + s->most);
	return s;
}

static void write_columns(const struct sums_layout *layout, FILE *out)
{
	fputs("\"columns\":[", out);
	for (unsigned int i = 0; i < layout->nr_columns; i++) {
		fputs(comma(i), out);
		text_json(out, layout->name[i] ?: "");
	}
	fprintf(out, "],\"rank\":%u,\"estimates\":%" PRIu32 ",\"ratios\":[",
		layout->rank, layout->estimates);
	for (unsigned int i = 0; i < layout->ratios.nr; i++) {
		const struct metric *ratio = &layout->ratios.metric[i];

		fprintf(out,
			"%s{\"top\":%u,\"bottom\":%u,\"scale\":%g,\"decimals\":%u,\"stall\":%d,\"name\":",
			comma(i), ratio->a, ratio->b, ratio->scale,
			ratio->decimals, !!ratio->stall);
		text_json(out, ratio->name);
		putc('}', out);
	}
	putc(']', out);
}

/* What is lost by rounding an amount goes to the next, so that their sum is right. */
static size_t write_entries(const struct sums *s, size_t key, size_t first,
			    FILE *out)
{
	double carry[SUMS_MAX_COLUMNS] = {};
	uint64_t before = s->report->zero;
	size_t i;

	for (i = first; i < s->nr && entry_at(s, i)->key == key; i++) {
		const struct entry *entry = entry_at(s, i);

		fprintf(out, "%s%" PRId64 ",%" PRIu64 ",%" PRIu64,
			comma(i - first), (int64_t)(entry->start - before),
			entry->end - entry->start,
			2 * (uint64_t)entry->absent + entry->joined);
		before = entry->start;
		for (unsigned int n = 0; n < s->layout.nr_columns; n++) {
			long long amount = llround(entry->amount[n] + carry[n]);

			carry[n] += entry->amount[n] - amount;
			fprintf(out, ",%lld", amount);
		}
	}
	return i;
}

void sums_write(const struct sums *from, const size_t *places, size_t nr_places,
		FILE *out)
{
	struct sums *s = regroup(from, places);

	write_columns(&s->layout, out);
	fputs(",\"entries\":[", out);
	for (size_t key = 0, next = 0; key < nr_places; key++) {
		fprintf(out, "%s\n[", comma(key));
		next = write_entries(s, key, next, out);
		putc(']', out);
	}
	putc(']', out);
	sums_free(s);
}

void sums_write_heaviest(const struct sums *s, size_t nr_keys, size_t most,
			 sums_key_fn *write_key, void *context, FILE *out)
{
	double *weights = sums_weights(s, nr_keys);
	size_t *order = heaviest_first(weights, nr_keys);
	size_t *places = zalloc(nr_keys, sizeof(*places));

	fputs("{\"keys\":[", out);
	for (size_t i = 0; i < nr_keys; i++) {
		places[order[i]] = MIN(i, most);
		if (i < most) {
			fprintf(out, "%s\n", comma(i));
			write_key(context, order[i], out);
		}
	}
	fputs(nr_keys > most ? ",null]," : "],", out);
	sums_write(s, places, MIN(nr_keys, most + 1), out);
	putc('}', out);
	free(places);
	free(order);
	free(weights);
}
