// SPDX-License-Identifier: GPL-2.0
/* The i.MX93's imx9_ddr, after fsl_imx9_ddr_perf.c. Its interrupt is left out. */
#include <linux/delay.h>
#include <linux/math64.h>

#include "pmu.h"

#define NR_COUNTERS 11
#define READ_BEATS 15
#define BYTES_PER_BEAT 16

static bool imx9_first;
module_param(imx9_first, bool, 0600);
MODULE_PARM_DESC(imx9_first,
		 "1: the first driver, which takes the counter from the event");

static bool imx9_debug = true;
module_param(imx9_debug, bool, 0600);
MODULE_PARM_DESC(imx9_debug,
		 "0: bit 21 of DEBUG19 is clear, so events count nothing");

static struct hardware_counter {
	struct perf_event *event;
	u8 code;
	u64 cleared_at;
} counters[NR_COUNTERS];

/*
 * The accesses fall into four classes. One event counts the reads of a class, and
 * another its reads and writes. Here a class has some of each eight accesses.
 */
static const struct {
	u8 reads, both, first, last;
} classes[] = {
	{ 17, 18, 0, 0 },
	{ 19, 22, 1, 2 },
	{ 23, 24, 3, 6 },
	{ 25, 26, 7, 7 },
};

static u64 in_class(u64 accesses, unsigned int class)
{
	unsigned int i;
	u64 sum = 0;

	for (i = classes[class].first; i <= classes[class].last; i++)
		sum += (accesses + i) >> 3;
	return sum;
}

/* Counter 0 counts cycles, whatever its event. */
static u64 ever_counted(const struct hardware_counter *counter)
{
	struct sim_counts now = sim_pmu_traffic();
	unsigned int i;

	if (counter == counters)
		return now.cycles;
	if (!imx9_debug)
		return 0;
	if (counter->code == READ_BEATS)
		return now.reads * (BYTES_PER_ACCESS / BYTES_PER_BEAT);
	for (i = 0; i < ARRAY_SIZE(classes); i++) {
		if (counter->code == classes[i].reads)
			return in_class(now.reads, i);
		if (counter->code == classes[i].both)
			return in_class(now.reads, i) + in_class(now.writes, i);
	}
	return now.writes * counter->code;
}

static void imx9_read(struct perf_event *event)
{
	struct hardware_counter *counter = &counters[event->hw.idx];
	u64 count = ever_counted(counter) - counter->cleared_at;

	WARN_ON(smp_processor_id() != event->cpu || !irqs_disabled());
	local64_add(event->hw.idx ? (u32)count : count, &event->count);
	udelay(IMX_CLEAR_US);
	counter->cleared_at = ever_counted(counter);
}

static void imx9_start(struct perf_event *event, int flags)
{
	struct hardware_counter *counter = &counters[event->hw.idx];

	counter->code = event->attr.config;
	counter->cleared_at = ever_counted(counter);
}

static void imx9_stop(struct perf_event *event, int flags)
{
	imx9_read(event);
}

static int choose_counter(u64 config)
{
	u8 wanted = config >> 16;
	int i;

	if (imx9_first)
		return (u8)(config >> 8);
	if (!(u8)config)
		return counters[0].event ? -ENOENT : 0;
	for (i = 1; i < NR_COUNTERS; i++)
		if (!counters[i].event && (!wanted || wanted == i))
			return i;
	return -ENOENT;
}

static int imx9_add(struct perf_event *event, int flags)
{
	int i = choose_counter(event->attr.config);

	/* The first driver would write past its array. */
	if (i < 0 || WARN_ON(i >= NR_COUNTERS))
		return -EOPNOTSUPP;
	counters[i].event = event;
	event->hw.idx = i;
	imx9_start(event, flags);
	return 0;
}

static void imx9_del(struct perf_event *event, int flags)
{
	imx9_stop(event, flags);
	counters[event->hw.idx].event = NULL;
}

void sim_imx9_init(struct pmu *pmu)
{
	pmu->add = imx9_add;
	pmu->del = imx9_del;
	pmu->start = imx9_start;
	pmu->stop = imx9_stop;
	pmu->read = imx9_read;
}
