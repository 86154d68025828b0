// SPDX-License-Identifier: GPL-2.0
/* Whether the DDR counters see a known stream, and what one count is worth. */
#include <inttypes.h>
#include <string.h>

#include <peemu/reasons.h>

#include "common/rows/metrics.h"
#include "common/util/number.h"
#include "peemu/doctor/doctor.h"

/*
 * The caches keep a little of the stream, and page tables add to it. A wrong
 * emifbytes is out by a factor of two or more, so these limits lie between.
 */
#define LEAST_SHARE 0.7
#define MOST_SHARE 1.5

/* With no events, cycles alone come before the DDR's values. */
#define FIRST_DDR_VALUE 1

struct traffic {
	const char *name;
	double bytes;
	uint64_t count;
	double background; /* the part of @count that an idle board makes too */
};

static void fail_traffic(const struct traffic *traffic, double share,
			 double each)
{
	char bytes[NUMBER_LEN];

	print_fail("%s: %" PRIu64 " %s %.0f%% of a stream of %s", traffic->name,
		   traffic->count,
		   plural(traffic->count, "count makes", "counts make"),
		   100 * share, human_bytes(bytes, traffic->bytes));
	if (share > 1) {
		print_cause("a count is worth fewer bytes than emifbytes says");
		print_remedy("peemu set emifbytes=%u", ddr_nearest_burst(each));
	} else if (each) {
		print_cause(
			"a count is worth more bytes than emifbytes says, or a second controller is not counted");
		print_remedy("check emifunits against the board; if it is right, peemu set emifbytes=%u",
			     ddr_nearest_burst(each));
	} else {
		print_cause(
			"the stream does not show in the counts, so it goes through another controller, or this one is simulated");
		print_remedy(
			"check emifunits against the board, and that nothing else programs these counters");
	}
}

static void judge_traffic(const struct traffic *traffic, unsigned int emifbytes)
{
	double each = ddr_bytes_per_count(traffic->bytes, traffic->count,
					  traffic->background);
	double own = traffic->count - (each ? traffic->background : 0);
	double share = own * emifbytes / traffic->bytes;
	char bytes[NUMBER_LEN];

	human_bytes(bytes, traffic->bytes);
	if (emifbytes && (share < LEAST_SHARE || (each && share > MOST_SHARE)))
		fail_traffic(traffic, share, each);
	else if (each)
		print_ok("%s: %" PRIu64 " for a stream of %s, %.1f bytes each",
			 traffic->name, traffic->count, bytes, each);
	else
		print_ok("%s: %" PRIu64
			 " for a stream of %s; other traffic hides what a count is worth",
			 traffic->name, traffic->count, bytes);
}

static bool counts_bytes(const struct peemu_ddr_info *ddr, unsigned int i)
{
	return ddr_counts_cpu(ddr, i, "ddr_reads") ||
	       ddr_counts_cpu(ddr, i, "ddr_writes") ||
	       ddr_counts_cpu(ddr, i, "ddr_accesses");
}

static bool must_move(const struct peemu_ddr_info *ddr, unsigned int i)
{
	return counts_bytes(ddr, i) ||
	       ddr_counts_cpu(ddr, i, "ddr_read_accesses") ||
	       ddr_counts_cpu(ddr, i, "ddr_activates") ||
	       ddr_counts_cpu(ddr, i, "ddr_busy_cycles") ||
	       ddr_counts_cpu(ddr, i, "ddr_cycles");
}

static void explain_dead(const struct peemu_ddr_info *ddr)
{
	if (!strcmp(ddr->controller, "rockchip_ddr")) {
		print_cause(
			"the kernel's rockchip-dfi driver multiplies each count by a burst length, which Linux 6.12 leaves at 0 for DDR3, DDR4 and LPDDR5");
		print_remedy(
			"use a kernel whose rockchip-dfi.c supports this board's type of memory; until then, 'peemu set emifcnt=0'");
		return;
	}
	if (!strcmp(ddr->controller, "imx9_ddr")) {
		print_cause(
			"these events count only if bit 21 of the controller's DEBUG19 register is set");
		print_remedy(
			"have the boot loader set it; until then, 'peemu set emifcnt=0'");
		return;
	}
	print_cause(
		"a controller is not clocked or does not serve the CPU's memory, or firmware keeps its counters off");
	if (strstr(ddr->name[0], "@0x00") || strstr(ddr->name[1], "@0x00"))
		print_remedy(
			"the CPU may not be master 0 here: try 'peemu set emiflist=reads,writes'");
	print_remedy(
		"check emifunits against the board, and the controller's address in the device tree");
}

static int check_value(const struct core *core,
		       const struct peemu_ddr_info *ddr, unsigned int value,
		       const struct measurement *idle)
{
	unsigned int i = FIRST_DDR_VALUE + value;
	struct traffic traffic = { .name = ddr->name[value] };
	struct measurement busy;

	if (!must_move(ddr, value)) {
		print_skip("%s: no known work must move it", traffic.name);
		return 0;
	}
	if (meter_run(core, NULL, 0,
		      ddr_counts_cpu(ddr, value, "ddr_writes") ? work_write :
								 work_read,
		      &busy))
		return -1;

	traffic.bytes = (double)work_memory() * STREAM_PASSES;
	traffic.count = busy.count[i];
	traffic.background = (double)idle->count[i] * busy.ns / (idle->ns ?: 1);
	if (busy.state[i] || idle->state[i]) {
		print_fail("%s: the module could not count it", traffic.name);
		print_cause(
			"something else reprogrammed or holds the controller's counters");
		print_remedy(
			"stop that tool or firmware; /proc/driver/peemuperf/status tells more");
	} else if (!traffic.count) {
		print_fail("%s: stays at 0 while memory is in use",
			   traffic.name);
		explain_dead(ddr);
	} else if (counts_bytes(ddr, value)) {
		judge_traffic(&traffic, ddr->bytes);
	} else {
		print_ok("%s: %" PRIu64 " during a stream", traffic.name,
			 traffic.count);
	}
	return 0;
}

int check_ddr(const struct core *core, const struct peemu_ddr_info *ddr)
{
	struct measurement idle;
	unsigned int value;

	if (!ddr->nr_values) {
		print_skip(
			"DDR counting is off; run 'peemu set emifcnt=1' to test it");
		return 0;
	}
	if (ddr->flags & PEEMU_DDR_DEAD) {
		print_fail(
			"the counters missed the module's own test on known traffic, and read n/a");
		explain_dead(ddr);
		return 0;
	}
	if (ddr->flags & PEEMU_DDR_INEXACT)
		print_note(
			"this driver loses a little traffic at each read, so all counts are estimates; longer periods lose less");
	if (ddr->bytes)
		print_note("emifunits is %u and emifbytes %u%s", ddr->units,
			   ddr->bytes,
			   ddr->flags & PEEMU_DDR_ESTIMATE ? ", an estimate" :
							     "");
	else
		print_note("emifunits is %u; emifbytes is unknown", ddr->units);
	if (!work_memory()) {
		print_skip("too little memory is free for a stream");
		return 0;
	}

	if (meter_run(core, NULL, 0, work_nothing, &idle))
		return -1;
	for (value = 0; value < ddr->nr_values; value++)
		if (check_value(core, ddr, value, &idle))
			return -1;
	return 0;
}
