// SPDX-License-Identifier: GPL-2.0
/* "status": what is counted, what is not and why, and at what cost. */

#include <peemu/reasons.h>

#include "params.h"
#include "stream/cpu-source.h"
#include "ui/proc.h"

static void show_trigger(struct seq_file *m)
{
	struct peemu_sampler *sampler = peemu_monitor_history();
	const char *text = sampler->config.trigger.text;
	struct peemu_stream *stream;
	bool held = true;

	if (!peemu_trigger_fired(&sampler->trigger)) {
		seq_printf(m, "trigger: %s%s\n", *text ? text : "none",
			   *text ? ", armed" : "");
		return;
	}
	peemu_for_each_periodic(stream, sampler) {
		peemu_stream_lock(stream);
		held &= !stream->timer.running ||
			stream->buffer.ring.written >= stream->buffer.limit;
		peemu_stream_unlock(stream);
	}
	seq_printf(m, "trigger: %s, fired on CPU %u, %s\n", text,
		   sampler->trigger.cpu,
		   held ? "history held" : "taking the samples after it");
}

static void show_stats(struct seq_file *m, struct peemu_stream *stream,
		       struct peemu_stream_stats *stats)
{
	unsigned int permille;

	peemu_stream_get_stats(stream, stats);
	seq_printf(m, "  samples %llu, missed %llu, lost %llu\n",
		   stats->samples, stats->missed, stats->lost);
	if (peemu_stream_is_stuck(stream))
		seq_puts(m,
			 "  the next sample is overdue: the CPU has interrupts off\n");
	if (!stats->samples)
		return;

	permille = stats->load * 1000 / PEEMU_FULL_LOAD;
	seq_printf(m, "  cost %u ns a sample", stats->cost_ns);
	if (permille)
		seq_printf(m,
			   "; with its interrupt, an estimated %u.%u%% of the CPU",
			   permille / 10, permille % 10);
	seq_putc(m, '\n');
}

static void show_value_state(struct seq_file *m,
			     const struct peemu_source *source,
			     unsigned int value, bool with_code)
{
	u8 state = source->info.state[value];

	seq_printf(m, "  %s", peemu_source_name(source, value));
	if (with_code)
		seq_printf(m, " (0x%02x)", source->info.code[value]);
	seq_printf(m, ": %s%s\n", state ? "n/a, " : "",
		   peemu_state_reason(state));
}

static void show_cpu(struct seq_file *m, const struct peemu_source *source)
{
	const struct peemu_cpu_source *cpu = to_cpu_source(source);
	const struct peemu_pmu *pmu = cpu->pmu;
	unsigned int i;

	if (!pmu->id.midr) {
		seq_printf(m, "cpu%d: offline\n", source->info.cpu);
		return;
	}
	seq_printf(m, "cpu%d: %s (MIDR %#x), %u counters, backend %s (%s)\n",
		   source->info.cpu,
		   peemu_cpu_model_name(&pmu->id) ?: "unknown core",
		   pmu->id.midr, pmu->id.counters,
		   pmu->backend == PEEMU_BACKEND_PERF	? "perf" :
		   pmu->backend == PEEMU_BACKEND_DIRECT ? "direct" :
							  "none",
		   pmu->backend == PEEMU_BACKEND_PERF ?
			   pmu->name :
			   peemu_driver_reason(pmu->driver));
	for (i = 0; i < source->info.nr_values; i++)
		show_value_state(m, source, i, i && cpu->ref[i].counter);
}

static void show_ddr(struct seq_file *m, const struct peemu_sampler *sampler)
{
	const struct peemu_ddr_info *info = &sampler->config.ddr;
	const struct peemu_source *source = sampler->ddr->source;
	unsigned int i;

	seq_printf(m, "ddr: %s, units %u, bytes per count ", info->controller,
		   info->units);
	if (info->bytes)
		seq_printf(m, "%u%s\n", info->bytes,
			   info->flags & PEEMU_DDR_ESTIMATE ? " (estimate)" :
							      "");
	else
		seq_puts(m, "unknown\n");
	if (info->flags & PEEMU_DDR_INEXACT)
		seq_puts(m,
			 "  estimates: the driver loses counts at each read\n");
	for (i = 0; i < source->info.nr_values; i++)
		show_value_state(m, source, i, false);
}

void peemu_status_show(struct seq_file *m, struct peemu_sampler *sampler)
{
	struct peemu_stream_stats stats, sum = {};
	struct peemu_stream *stream;
	char period[32];

	peemu_format_time(period, sizeof(period), sampler->config.period_ns);
	seq_printf(m, "period: %s\nclock: %s, resolution %u ns\ntools: %u\n",
		   period,
		   sampler->streams->timer.early_ns ? "delayed work" :
						      "hrtimer",
		   peemu_clock_resolution_ns, peemu_core_nr_tools());
	show_trigger(m);

	peemu_for_each_cpu_stream(stream, sampler) {
		show_cpu(m, stream->source);
		show_stats(m, stream, &stats);
		sum.samples += stats.samples;
		sum.missed += stats.missed;
		sum.lost += stats.lost;
	}
	if (sampler->ddr) {
		show_ddr(m, sampler);
		show_stats(m, sampler->ddr, &stats);
	} else {
		seq_printf(m, "ddr: %s\n",
			   sampler->config.ddr.flags & PEEMU_DDR_PRESENT ?
				   "off; emifcnt=1 turns it on" :
				   "no known controller");
	}
	seq_printf(m, "samples: %llu\nmissed: %llu\nlost: %llu\n", sum.samples,
		   sum.missed, sum.lost);
	if (*peemu_params_refusal())
		seq_printf(m, "refused: %s\n", peemu_params_refusal());
}
