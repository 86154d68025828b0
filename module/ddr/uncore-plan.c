// SPDX-License-Identifier: GPL-2.0
/* Which counters of a kernel's DDR PMU make up each value. */
#include <linux/kernel.h>
#include <linux/ktime.h>

#include "ddr/uncore.h"

#define MMDC_CYCLES 0

#define IMX8MP_READS 0x41
#define IMX8MP_WRITES 0x42
#define IMX8MP_MASK_SHIFT 16
#define IMX8MP_ALL_MASTERS 0xffff0000

#define IMX9_COUNTER_SHIFT 8

#define NONE PEEMU_DDR_NO_CODE

/* clang-format off */
const struct uncore_kind peemu_uncore_kinds[] = {
	{ "mmdc", "", MMDC, 1, 5, 500, { 4, 5, 1, 5 } },
	{ "imx8_ddr", "fsl,imx8mp", IMX8MP, 1, 3, 400,
	  { IMX8MP_READS, IMX8MP_WRITES, NONE, 0xff } },
	{ "imx8_ddr", "fsl,imx8mq", IMX8, 16, 3, 400, { 0x2a, 0x2b, NONE, 0xff } },
	{ "imx8_ddr", "fsl,imx8mm", IMX8, 16, 3, 400, { 0x2a, 0x2b, NONE, 0xff } },
	{ "imx8_ddr", "fsl,imx8mn", IMX8, 8, 3, 400, { 0x2a, 0x2b, NONE, 0xff } },
	{ "imx8_ddr", "", IMX8, 0, 3, 400, { 0x2a, 0x2b, NONE, 0xff } },
	/* Codes from 0x40 on mean another event on each counter. */
	{ "imx9_ddr", "fsl,imx93", IMX9, 16, 10, 2000, { 15, NONE, NONE, 0x3f } },
	{ "meson_ddr_bw", "", MESON, 16, 1, 400, { NONE, NONE, NONE, 0 } },
	{ "rockchip_ddr", "", ROCKCHIP, 1, 7, 2000, { 1, 2, NONE, 0xb } },
	{ "k3_ddr", "", K3, 0, 4, 4000, { 1, 0, NONE, 0x23 } },
	{}
};

/* Further events. Each is the sum of its terms. */
static const struct uncore_term {
	u8 driver, event, code;
	s8 weight;
} terms[] = {
	{ MMDC, PEEMU_DDR_READ_ACCESSES, 2, 1 },
	{ MMDC, PEEMU_DDR_WRITE_ACCESSES, 3, 1 },
	{ IMX8MP, PEEMU_DDR_READS, IMX8MP_READS, 1 },
	{ IMX8MP, PEEMU_DDR_WRITES, IMX8MP_WRITES, 1 },
	{ IMX8MP, PEEMU_DDR_ACCESSES, IMX8MP_READS, 1 },
	{ IMX8MP, PEEMU_DDR_ACCESSES, IMX8MP_WRITES, 1 },
	/*
	 * The formula of perf's metric. Its unit is twice that of the reads. Each
	 * pair is read together, so that little traffic falls between the two.
	 */
	{ IMX9, PEEMU_DDR_WRITES, 17, -2 }, { IMX9, PEEMU_DDR_WRITES, 18, 2 },
	{ IMX9, PEEMU_DDR_WRITES, 19, -2 }, { IMX9, PEEMU_DDR_WRITES, 22, 2 },
	{ IMX9, PEEMU_DDR_WRITES, 23, -2 }, { IMX9, PEEMU_DDR_WRITES, 24, 2 },
	{ IMX9, PEEMU_DDR_WRITES, 25, -2 }, { IMX9, PEEMU_DDR_WRITES, 26, 2 },
	{ MESON, PEEMU_DDR_ACCESSES, 0, 1 },
};

/* clang-format on */

/* Returns false if there is no counter left, of @max. */
static bool use_counter(struct uncore_plan *plan, unsigned int max,
			unsigned int value, u16 code, s8 weight)
{
	struct uncore_use *use = plan->counter;

	while (use < plan->counter + plan->nr &&
	       (use->config != code || use->weight != weight))
		use++;
	if (use == plan->counter + max)
		return false;
	plan->nr += !use->values;
	use->config = code;
	use->weight = weight;
	use->values |= BIT(value);
	return true;
}

static int plan_value(struct uncore_plan *plan, struct peemu_ddr *ddr,
		      const struct uncore_kind *kind, unsigned int i,
		      struct peemu_error *error)
{
	const struct peemu_ddr_event *event = &ddr->config.event[i];
	const struct uncore_term *term;
	bool found = false, fits = true;
	int code;

	for (term = terms; term < terms + ARRAY_SIZE(terms); term++) {
		if (term->driver != kind->driver || event->raw ||
		    term->event != event->code ||
		    (event->has_master && kind->driver != IMX8MP))
			continue;
		found = true;
		fits &= use_counter(plan, kind->counters, i, term->code,
				    term->weight);
	}
	if (!found && kind->driver == MESON)
		return peemu_refuse(error, -EINVAL,
				    "meson_ddr_bw counts reads and writes together; emiflist takes accesses (0) alone");
	if (!found) {
		code = peemu_ddr_translate(ddr, &kind->codes, i, error);
		if (code < 0)
			return code;
		if (kind->driver == MMDC && code == MMDC_CYCLES)
			return peemu_refuse(error, -EINVAL,
					    "mmdc always counts r00, as ddr_cycles; emiflist takes r01 to r05");
		fits = use_counter(plan, kind->counters, i, code, 1);
	}
	if (!fits)
		return peemu_refuse(error, -EINVAL,
				    "too many DDR events: they need more than the %u counters of %s",
				    kind->counters, kind->pmu);
	return 0;
}

/* All counters share one filter, so the values of each master are a group. */
static int plan_filter(struct uncore_plan *plan, struct peemu_ddr *ddr,
		       struct peemu_error *error)
{
	unsigned int i, group, nr_groups = 0, values = 0;
	struct uncore_use *use;

	for (use = plan->counter; use < plan->counter + plan->nr; use++) {
		use->filtered = use->config == IMX8MP_READS ||
				use->config == IMX8MP_WRITES;
		if (use->filtered)
			values |= use->values;
	}
	for (i = 0; i < ddr->config.nr_events; i++) {
		struct peemu_ddr_event *event = &ddr->config.event[i];
		u32 filter = IMX8MP_ALL_MASTERS;

		if (!(values & BIT(i)))
			continue;
		if (event->has_master)
			filter = event->mask << IMX8MP_MASK_SHIFT |
				 event->master;
		if (event->by_cpu)
			event->name = "cpu";
		for (group = 1; group <= nr_groups; group++)
			if (plan->filter[group] == filter)
				break;
		nr_groups = max(nr_groups, group);
		plan->filter[group] = filter;
		ddr->group[i] = group;
	}
	if (nr_groups > 1 && !ddr->config.may_rotate)
		return peemu_refuse(error, -EINVAL,
				    "imx8_ddr has one filter, so emiflist needs the same bus master in both entries; peemu stat -e takes several");
	if (nr_groups == 1) {
		plan->filter[0] = plan->filter[1];
		memset(ddr->group, 0, sizeof(ddr->group));
	}
	return 0;
}

/*
 * The first imx9_ddr driver takes the counter from the event, and would give us
 * cycles on counter 0. That of Linux 6.12 chooses one, and ignores these bits.
 */
static void name_counters(struct uncore_plan *plan)
{
	unsigned int i;

	for (i = 0; i < plan->nr; i++)
		if (plan->counter[i].config)
			plan->counter[i].config |= (i + 1)
						   << IMX9_COUNTER_SHIFT;
}

int peemu_uncore_plan(struct uncore_plan *plan, struct peemu_ddr *ddr,
		      const struct uncore_kind *kind, struct peemu_error *error)
{
	unsigned int i;
	int err;

	for (i = 0; i < ddr->config.nr_events; i++) {
		err = plan_value(plan, ddr, kind, i, error);
		if (err)
			return err;
	}

	ddr->wrap_ns = (u64)kind->wrap_ms * NSEC_PER_MSEC;
	ddr->info.bytes = kind->bytes;
	if (kind->driver == K3 && !ddr->config.bytes)
		ddr->info.bytes = peemu_k3_bytes();
	if (ddr->info.bytes > 1)
		ddr->info.flags |= PEEMU_DDR_ESTIMATE;
	if (BIT(kind->driver) &
	    (BIT(IMX8) | BIT(IMX8MP) | BIT(IMX9) | BIT(MESON)))
		ddr->info.flags |= PEEMU_DDR_INEXACT;

	if (kind->driver == MMDC)
		use_counter(plan, UNCORE_MAX_COUNTERS, ddr->info.nr_values++,
			    MMDC_CYCLES, 1);
	if (kind->driver == IMX9)
		name_counters(plan);
	return kind->driver == IMX8MP ? plan_filter(plan, ddr, error) : 0;
}
