// SPDX-License-Identifier: GPL-2.0
/*
 * "metrics": totals and peaks in Prometheus's text format. A value that is not
 * counted has no series. No label holds text from a user.
 */

#include <linux/string.h>
#include <linux/timekeeping.h>

#include "ui/proc.h"

/* A period of fewer clock ticks than this gives rates that are estimates. */
#define EXACT_TICKS 100

enum family {
	UP,
	EVENTS,
	UNCOUNTED,
	PEAK,
	DDR_EVENTS,
	DDR_UNCOUNTED,
	DDR_PEAK,
	DDR_BYTES,
	SAMPLES,
	MISSED,
	PERIOD,
	ESTIMATED,
	FIRED,
	NR_FAMILIES
};

static const struct {
	const char *name;
	const char *help;
} families[NR_FAMILIES] = {
	[UP] = { "up", "Whether the source is counting." },
	[EVENTS] = { "events_total", "PMU events counted." },
	[UNCOUNTED] = { "events_uncounted_seconds_total",
			"The time that the total leaves out." },
	[PEAK] = { "events_peak_per_second",
		   "The highest rate of a period in the last minute." },
	[DDR_EVENTS] = { "ddr_events_total", "DDR controller events counted." },
	[DDR_UNCOUNTED] = { "ddr_events_uncounted_seconds_total",
			    "The time that the total leaves out." },
	[DDR_PEAK] = { "ddr_events_peak_per_second",
		       "The same peak, over all controllers." },
	[DDR_BYTES] = { "ddr_event_bytes", "Bytes per DDR read or write." },
	[SAMPLES] = { "samples_total", "Samples taken." },
	[MISSED] = { "missed_samples_total", "Samples not taken." },
	[PERIOD] = { "period_seconds", "The sampling period." },
	[ESTIMATED] = { "peak_estimated",
			"Whether the clock is too coarse for exact peaks." },
	[FIRED] = { "trigger_fired", "Whether evtrigger has fired." },
};

/* An event that the core lacks, or that a tool has borrowed, is no fault. */
static bool pmu_is_up(struct peemu_sampler *sampler)
{
	const struct peemu_source_info *info;
	struct peemu_stream *stream;
	unsigned int value;
	bool any = false;

	peemu_for_each_cpu_stream(stream, sampler) {
		info = &stream->source->info;
		for (value = 0; value < info->nr_values; value++) {
			if (info->state[value] >= PEEMU_STATE_DEAD &&
			    info->state[value] <= PEEMU_STATE_FAILED)
				return false;
			any |= info->state[value] == PEEMU_STATE_COUNTING;
		}
	}
	return any && !peemu_sampler_is_stuck(sampler);
}

/* Returns false if the value has no series now. Needs the stream's lock. */
static bool get_value(const struct peemu_stream *stream, enum family family,
		      unsigned int unit, unsigned int value, u64 *number)
{
	const struct peemu_sample *latest = stream->buffer.latest;
	const struct peemu_source *source = stream->source;
	u8 state = source->info.state[value];

	if (!peemu_buffer_total(&stream->buffer))
		return false;
	if (family == PEAK || family == DDR_PEAK)
		return peemu_peaks_get(&stream->peaks, value, ktime_get_ns(),
				       number);
	if (family == UNCOUNTED || family == DDR_UNCOUNTED) {
		*number = source->uncounted[value].ns;
		return state != PEEMU_STATE_OFF &&
		       state != PEEMU_STATE_NO_EVENT;
	}

	*number = source->ops->counted(source, unit, value, latest);
	if (peemu_timer_is_stuck(&stream->timer))
		return false;
	if (family == DDR_EVENTS)
		return stream->timer.running &&
		       !(latest->overflow & BIT(value));
	return !(latest->absent & BIT(value));
}

/* With a @label, each series has that label with the number @unit. */
static void show_values(struct seq_file *m, enum family family,
			struct peemu_stream *stream, const char *label,
			unsigned int unit)
{
	unsigned int i;
	bool counted;
	u64 number;

	for (i = 0; i < stream->source->info.nr_values; i++) {
		peemu_stream_lock(stream);
		counted = get_value(stream, family, unit, i, &number);
		peemu_stream_unlock(stream);
		if (!counted)
			continue;
		seq_printf(m, "peemu_%s{", families[family].name);
		if (label)
			seq_printf(m, "%s=\"%u\",", label, unit);
		seq_printf(m, "event=\"%s\"} ",
			   peemu_source_name(stream->source, i));
		if (family == UNCOUNTED || family == DDR_UNCOUNTED)
			peemu_show_seconds(m, number);
		else
			seq_put_decimal_ull(m, "", number);
		seq_putc(m, '\n');
	}
}

static void show_cpus(struct seq_file *m, enum family family,
		      struct peemu_sampler *sampler)
{
	struct peemu_stream_stats stats;
	struct peemu_stream *stream;
	unsigned int cpu;

	peemu_for_each_cpu_stream(stream, sampler) {
		cpu = stream->source->info.cpu;
		if (family <= PEAK) {
			show_values(m, family, stream, "cpu", cpu);
			continue;
		}
		peemu_stream_get_stats(stream, &stats);
		seq_printf(m, "peemu_%s{cpu=\"%u\"} %llu\n",
			   families[family].name, cpu,
			   family == SAMPLES ? stats.samples : stats.missed);
	}
}

static void show_family(struct seq_file *m, const char *name,
			enum family family, struct peemu_sampler *sampler)
{
	const struct peemu_sampler_config *config = &sampler->config;
	unsigned int unit;

	switch (family) {
	case UP:
		if (!config->values.off)
			seq_printf(m, "peemu_up{source=\"pmu\"} %d\n",
				   pmu_is_up(sampler));
		if (sampler->ddr)
			seq_printf(m, "peemu_up{source=\"ddr\"} %d\n",
				   sampler->ddr->timer.running);
		break;
	case DDR_EVENTS:
		for (unit = 0; unit < config->ddr.units; unit++)
			show_values(m, family, sampler->ddr, "unit", unit);
		break;
	case DDR_UNCOUNTED:
	case DDR_PEAK:
		show_values(m, family, sampler->ddr, NULL, 0);
		break;
	case DDR_BYTES:
		if (config->ddr.bytes)
			seq_printf(m, "peemu_%s{estimate=\"%d\"} %u\n", name,
				   !!(config->ddr.flags & PEEMU_DDR_ESTIMATE),
				   config->ddr.bytes);
		break;
	case PERIOD:
		seq_printf(m, "peemu_%s ", name);
		peemu_show_seconds(m, config->period_ns);
		seq_putc(m, '\n');
		break;
	case ESTIMATED:
		seq_printf(m, "peemu_%s %d\n", name,
			   config->period_ns <
				   (u64)EXACT_TICKS *
					   peemu_clock_resolution_ns);
		break;
	case FIRED:
		seq_printf(m, "peemu_%s %d\n", name,
			   peemu_trigger_fired(
				   &peemu_monitor_history()->trigger));
		break;
	default:
		show_cpus(m, family, sampler);
	}
}

void peemu_metrics_show(struct seq_file *m, struct peemu_sampler *sampler)
{
	enum family family;
	const char *name;

	for (family = 0; family < NR_FAMILIES; family++) {
		name = families[family].name;
		if (!sampler->ddr && family >= DDR_EVENTS &&
		    family <= DDR_BYTES)
			continue;
		seq_printf(m, "# HELP peemu_%s %s\n# TYPE peemu_%s %s\n", name,
			   families[family].help, name,
			   strstr(name, "_total") ? "counter" : "gauge");
		show_family(m, name, family, sampler);
	}
}
