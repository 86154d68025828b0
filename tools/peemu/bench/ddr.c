// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "common/util/message.h"
#include "common/rows/metrics.h"
#include "peemu/bench/ddr.h"
#include "peemu/source/ddr-events.h"

#define IDLE_US 250000
#define COLUMN_WIDTH 10
/* No burst is longer. */
#define MOST_BYTES 256

int ddr_meter_start(struct ddr_meter *meter)
{
	struct peemu_config config = { .period_ns = PEEMU_MAX_PERIOD_NS,
				       .buffer = PEEMU_MIN_BUFFER,
				       .events = "off" };

	if (meter->info.nr_values &&
	    device_start_with(&meter->device, &config,
			      *meter->events.ddr ? &meter->events : NULL))
		return EXIT_FAILURE;
	return 0;
}

int ddr_meter_stop(struct ddr_meter *meter, struct ddr_counts *counts)
{
	struct device *device = &meter->device;
	struct totals totals = {};
	unsigned int first;
	int err;

	if (!meter->info.nr_values)
		return 0;
	err = device_finish(device, &totals);
	first = device->info.nr_values;
	counts->ns = totals.last_ns - totals.first_ns;
	counts->absent = totals.counts.absent >> first;
	memcpy(counts->count, totals.counts.count + first,
	       sizeof(counts->count));

	/* emiflist was changed meanwhile. */
	if (memcmp(device->info.ddr.name, meter->info.name,
		   sizeof(meter->info.name)))
		counts->absent = ~0U;
	device_close(device);
	return err ? EXIT_FAILURE : 0;
}

/* Only a sampler that has started tells the names of its values. */
static int choose_events(struct ddr_meter *meter, const char *events)
{
	strcpy(meter->events.ddr, events);
	meter->info.nr_values = 1;
	if (ddr_meter_start(meter))
		return EXIT_FAILURE;
	meter->info = meter->device.info.ddr;
	device_close(&meter->device);
	return 0;
}

int ddr_meter_open(struct ddr_meter *meter, bool all_traffic)
{
	const char *events = all_traffic ? ddr_traffic_events() : NULL;

	if (!device_usable())
		return 0;
	if (device_open(&meter->device))
		return EXIT_FAILURE;
	meter->info = meter->device.info.ddr;
	device_close(&meter->device);
	if (events && choose_events(meter, events))
		return EXIT_FAILURE;
	if (!meter->info.nr_values) {
		if (meter->info.flags & PEEMU_DDR_PRESENT)
			msg_note("for DDR counts, first 'peemu set emifcnt=1'");
		return 0;
	}

	if (ddr_meter_start(meter))
		return EXIT_FAILURE;
	usleep(IDLE_US);
	if (ddr_meter_stop(meter, &meter->idle))
		return EXIT_FAILURE;
	msg_note(
		"DDR counts are the whole board's; bytes per count allow for its idle traffic");
	return 0;
}

void ddr_columns(const struct ddr_meter *meter, struct bench *bench)
{
	unsigned int i;

	for (i = 0; i < meter->info.nr_values; i++)
		bench_column(bench, meter->info.name[i], "_per_kib",
			     COLUMN_WIDTH);
	if (i)
		bench_column(bench, "ddr_bytes_per_count", "", COLUMN_WIDTH);
}

static bool counts_access(const struct peemu_ddr_info *ddr, unsigned int i,
			  enum access_kind kind)
{
	/* A stream of writes may cause reads too, but not the other way round. */
	if (kind == ACCESS_READ)
		return ddr_counts_cpu(ddr, i, "ddr_reads") ||
		       ddr_counts_cpu(ddr, i, "ddr_accesses");
	return kind == ACCESS_WRITE && ddr_counts_cpu(ddr, i, "ddr_writes");
}

/* What value @i would count on the idle board in @ns. */
static double idle_count(const struct ddr_meter *meter, unsigned int i,
			 double ns)
{
	return meter->idle.count[i] * ns / (meter->idle.ns ?: 1);
}

void ddr_cells(struct ddr_meter *meter, struct bench *bench,
	       const struct ddr_counts *counts, enum access_kind kind,
	       double bytes, bool uncached)
{
	uint32_t absent = counts->absent | meter->idle.absent;
	double each = 0;
	unsigned int i;

	for (i = 0; i < meter->info.nr_values; i++) {
		double idle = idle_count(meter, i, counts->ns);

		if (absent & BIT(i)) {
			bench_cell(bench, cell_absent());
			continue;
		}
		bench_cell(bench,
			   cell_double(counts->count[i] * 1024.0 / bytes, 2));
		if (uncached && counts_access(&meter->info, i, kind))
			each = ddr_bytes_per_count(bytes, counts->count[i], idle) ?:
				       -1;
	}
	if (each)
		meter->bytes_per_count[kind] = each;
	if (i)
		bench_cell(bench,
			   each > 0 ? cell_double(each, 1) : cell_absent());
}

unsigned int ddr_conclude(const struct ddr_meter *meter)
{
	const double *each = meter->bytes_per_count;
	/* Prefer reads, since a cache may fetch or merge what is written. */
	bool reads = each[ACCESS_READ] > 0, own = *meter->events.ddr;
	double best = each[reads ? ACCESS_READ : ACCESS_WRITE];
	unsigned int power = ddr_nearest_burst(best);
	const char *kind = reads ? "read" : "write";

	if (!meter->info.nr_values)
		return 0;
	if (best <= 0 && (each[ACCESS_READ] || each[ACCESS_WRITE]))
		msg_note("no bytes per count: the stream does not stand out from other traffic; quieten the board%s",
			 own ? "" :
			       ", or count the CPU alone with emiflist=reads@cpu,writes@cpu");
	else if (best <= 0)
		msg_note("no bytes per count: %s",
			 own ? "the DDR was not counted; 'peemu doctor' says why" :
			       "that needs reads or writes in emiflist, and a size well past the last cache");
	else if (best < 0.8 * power || best > 1.25 * power ||
		 power > MOST_BYTES)
		msg_note("a %s count is worth %.1f bytes, which is no burst's size; check emifunits, and that the board is quiet",
			 kind, best);
	else if (own)
		return power;
	else if (power == meter->info.bytes)
		msg_note("a %s count is worth %.1f bytes, so emifbytes=%u is right",
			 kind, best, power);
	else
		msg_note("a %s count is worth %.1f bytes: run 'peemu set emifbytes=%u'",
			 kind, best, power);
	return 0;
}

static bool is_clock(const struct ddr_meter *meter, unsigned int i)
{
	return !strcmp(meter->info.name[i], DDR_CLOCK);
}

double ddr_traffic_rate(const struct ddr_meter *meter,
			const struct ddr_counts *counts, uint64_t ns)
{
	double sum = 0;

	for (unsigned int i = 0; i < meter->info.nr_values; i++) {
		if (is_clock(meter, i))
			continue;
		if ((counts->absent | meter->idle.absent) & BIT(i))
			return -1;
		sum += counts->count[i] -
		       idle_count(meter, i, (double)counts->ns - ns);
	}
	return sum * 1e9 / ns;
}

uint32_t ddr_clock_khz(const struct ddr_meter *meter,
		       const struct ddr_counts *counts)
{
	for (unsigned int i = 0; i < meter->info.nr_values; i++)
		if (is_clock(meter, i) && !(counts->absent & BIT(i)))
			return counts->count[i] * 1e6 / (counts->ns ?: 1) + 0.5;
	return 0;
}
