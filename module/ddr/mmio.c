// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the counters of a controller that has no kernel PMU. Nothing is
 * reserved: the range belongs to the kernel's memory or EDAC driver, which
 * leaves these registers alone.
 */
#include <linux/io.h>
#include <linux/time64.h>

#include "ddr/mmio.h"

#define WINDOW_SIZE 0x100

/* 2^32 counts at 1066 MHz, the fastest clock of these controllers. */
#define WRAP_NS (4ULL * NSEC_PER_SEC)

int peemu_mmio_map(struct peemu_mmio *mmio, const phys_addr_t *address)
{
	unsigned int i;

	mmio->ddr.wrap_ns = WRAP_NS;
	for (i = 0; i < mmio->ddr.info.units; i++) {
		mmio->unit[i].base = ioremap(address[i], WINDOW_SIZE);
		if (!mmio->unit[i].base)
			return -ENOMEM;
	}
	return 0;
}

int peemu_mmio_peek(phys_addr_t address, u32 *value, unsigned int count)
{
	void __iomem *base = ioremap(address, count * sizeof(u32));
	unsigned int i;

	if (!base)
		return -ENOMEM;
	for (i = 0; i < count; i++)
		value[i] = readl_relaxed(base + i * sizeof(u32));
	iounmap(base);
	return 0;
}

void peemu_mmio_close(struct peemu_ddr *ddr)
{
	struct peemu_mmio *mmio = to_peemu_mmio(ddr);
	unsigned int i;

	for (i = 0; i < ddr->info.units && mmio->unit[i].base; i++)
		iounmap(mmio->unit[i].base);
}

static u32 wanted(const struct peemu_mmio *mmio,
		  const struct peemu_mmio_control *control)
{
	return control->value[0] | control->value[mmio->ddr.turn];
}

static void write_controls(const struct peemu_mmio *mmio,
			   struct peemu_mmio_unit *unit, bool save)
{
	unsigned int i;

	for (i = 0; i < PEEMU_MMIO_CONTROLS; i++) {
		const struct peemu_mmio_control *control = &mmio->control[i];
		u32 old;

		if (!control->mask)
			continue;
		old = readl_relaxed(unit->base + control->offset);
		if (save)
			unit->saved[i] = old & control->mask;
		unit->written[i] = (old & ~control->mask) |
				   wanted(mmio, control);
		writel_relaxed(unit->written[i], unit->base + control->offset);
	}
}

/* The counters cannot be cleared, so each programming takes a new baseline. */
static void program(const struct peemu_mmio *mmio, struct peemu_mmio_unit *unit,
		    bool save)
{
	unsigned int i;

	write_controls(mmio, unit, save);
	for (i = 0; i < mmio->ddr.info.nr_values; i++)
		unit->last[i] = readl_relaxed(unit->base + mmio->counter[i]);
}

void peemu_mmio_rotate(struct peemu_ddr *ddr)
{
	struct peemu_mmio *mmio = to_peemu_mmio(ddr);
	struct peemu_mmio_unit *unit;
	unsigned int i;

	for (unit = mmio->unit; unit < mmio->unit + ddr->info.units; unit++) {
		write_controls(mmio, unit, false);
		for (i = 0; i < ddr->info.nr_values; i++)
			if (ddr->group[i] == ddr->turn)
				unit->last[i] = readl_relaxed(unit->base +
							      mmio->counter[i]);
	}
}

int peemu_mmio_start(struct peemu_ddr *ddr, unsigned int cpu)
{
	struct peemu_mmio *mmio = to_peemu_mmio(ddr);
	unsigned int i;

	for (i = 0; i < ddr->info.units; i++)
		program(mmio, &mmio->unit[i], true);
	return cpu;
}

/* A register that another program has changed since is left as it is. */
static void restore(const struct peemu_mmio *mmio,
		    const struct peemu_mmio_unit *unit)
{
	unsigned int i;

	for (i = 0; i < PEEMU_MMIO_CONTROLS; i++) {
		void __iomem *reg = unit->base + mmio->control[i].offset;
		u32 mask = mmio->control[i].mask, ours = unit->written[i];

		if (mask && readl_relaxed(reg) == ours)
			writel_relaxed((ours & ~mask) | unit->saved[i], reg);
	}
}

void peemu_mmio_stop(struct peemu_ddr *ddr)
{
	struct peemu_mmio *mmio = to_peemu_mmio(ddr);
	unsigned int i;

	for (i = 0; i < ddr->info.units; i++)
		restore(mmio, &mmio->unit[i]);
}

static bool still_programmed(const struct peemu_mmio *mmio, void __iomem *base)
{
	unsigned int i;

	for (i = 0; i < PEEMU_MMIO_CONTROLS; i++) {
		const struct peemu_mmio_control *control = &mmio->control[i];

		if (control->mask && (readl_relaxed(base + control->offset) &
				      control->mask) != wanted(mmio, control))
			return false;
	}
	return true;
}

bool peemu_mmio_read(struct peemu_ddr *ddr, u64 elapsed_ns)
{
	unsigned int nr_values = ddr->info.nr_values, u, i;
	struct peemu_mmio *mmio = to_peemu_mmio(ddr);

	for (u = 0; u < ddr->info.units; u++) {
		struct peemu_mmio_unit *unit = &mmio->unit[u];
		u32 now[PEEMU_MAX_DDR_VALUES];

		for (i = 0; i < nr_values; i++)
			now[i] = ddr->resting & BIT(i) ?
					 unit->last[i] :
					 readl_relaxed(unit->base +
						       mmio->counter[i]);

		/* This comes after the reads, so that it shows that they were valid. */
		if (unlikely(!still_programmed(mmio, unit->base))) {
			program(mmio, unit, false);
			ddr->reading.resets++;
			continue;
		}
		for (i = 0; i < nr_values; i++) {
			ddr->reading.total[u][i] += now[i] - unit->last[i];
			unit->last[i] = now[i];
		}
	}
	return true;
}
