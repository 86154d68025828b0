// SPDX-License-Identifier: GPL-2.0
#include "report/reader/piece.h"
#include "report/util/order.h"

uint64_t online_since(uint64_t start, uint64_t end, uint64_t period)
{
	return !period || (end - start) / 2 < period ? start : end - period;
}

/* If samples were dropped as well, the counts may be from any time. */
static uint64_t find_online(const struct piece *piece, uint64_t period)
{
	const struct row *row = piece->row;

	if (!(row->flags & PEEMU_SAMPLE_GAP) || row->missed || row->lost)
		return piece->start;
	return online_since(piece->start, piece->end, period + row->late_ns);
}

void piece_init(struct piece *piece, const struct row *row,
		struct row_edge *edge, uint64_t period)
{
	uint64_t end = row->time_ns;
	uint64_t start = end > row->interval_ns ? end - row->interval_ns : 0;

	/* A summed row's interval is only a mean. Start at the last row's end. */
	if (edge->time)
		start = MIN(edge->time, end);
	*piece = (struct piece){
		.row = row,
		.row_start = start,
		.start = start,
		.end = end,
		.after_skew = edge->skew,
	};
	piece->online = find_online(piece, period);
	edge->time = MAX(edge->time, end);
	edge->skew = row->flags & ROW_SKEW;
}

bool piece_clip(struct piece *piece, uint64_t from, uint64_t to)
{
	/* A coarse clock can give a row no length. */
	if (piece->start == piece->end)
		return from <= piece->start && piece->start < to;
	if (piece->end <= from || piece->start >= to || from == to)
		return false;
	piece->split |= from > piece->start || to < piece->end ||
			(from == piece->start && piece->after_skew) ||
			(to == piece->end && piece->row->flags & ROW_SKEW);
	piece->start = MAX(piece->start, from);
	piece->end = MIN(piece->end, to);
	return true;
}

static uint64_t count_before(uint64_t count, uint64_t start, uint64_t end,
			     uint64_t time)
{
	double part;

	if (time <= start)
		return 0;
	part = (double)count * (time - start) / (end - start);
	return time < end && part + 0.5 < count ? (uint64_t)(part + 0.5) :
						  count;
}

uint64_t count_between(uint64_t count, uint64_t start, uint64_t end,
		       uint64_t from, uint64_t to)
{
	return count_before(count, start, end, to) -
	       count_before(count, start, end, from);
}

uint64_t piece_share(const struct piece *piece, uint64_t count)
{
	return count_between(count, piece->online, piece->row->time_ns,
			     piece->start, piece->end);
}
