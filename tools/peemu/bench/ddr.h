/* SPDX-License-Identifier: GPL-2.0 */
/* The DDR controller's counts during a stream of known size. */
#ifndef PEEMU_BENCH_DDR_H
#define PEEMU_BENCH_DDR_H

#include "peemu/bench/bench.h"
#include "peemu/bench/stream.h"
#include "peemu/source/device.h"

struct ddr_counts {
	uint64_t ns;
	uint32_t absent;
	uint64_t count[PEEMU_MAX_DDR_VALUES];
};

/* With DDR counting off, @info has no values and nothing here does anything. */
struct ddr_meter {
	struct peemu_ddr_info info;
	struct peemu_events events; /* with no DDR events for those of emiflist */
	struct device device;
	struct ddr_counts idle;
	/* From the last large size: 0 if unknown, -1 if other traffic hid it. */
	double bytes_per_count[NR_ACCESS_KINDS];
};

/*
 * These return 0 or EXIT_FAILURE. The first measures the idle board. With
 * @all_traffic it counts that, whatever emifcnt and emiflist are.
 */
int ddr_meter_open(struct ddr_meter *meter, bool all_traffic);
int ddr_meter_start(struct ddr_meter *meter);
int ddr_meter_stop(struct ddr_meter *meter, struct ddr_counts *counts);

void ddr_columns(const struct ddr_meter *meter, struct bench *bench);
/* @uncached: the stream is too large for the caches to keep a part of it. */
void ddr_cells(struct ddr_meter *meter, struct bench *bench,
	       const struct ddr_counts *counts, enum access_kind kind,
	       double bytes, bool uncached);
/* Says what a count is worth. With @all_traffic it returns that, if it is clear. */
unsigned int ddr_conclude(const struct ddr_meter *meter);
/* The reads and writes a second, during a stream that took @ns of @counts; or -1. */
double ddr_traffic_rate(const struct ddr_meter *meter,
			const struct ddr_counts *counts, uint64_t ns);
/* 0 if the controller does not count its clock. */
uint32_t ddr_clock_khz(const struct ddr_meter *meter,
		       const struct ddr_counts *counts);

#endif /* PEEMU_BENCH_DDR_H */
