/* SPDX-License-Identifier: GPL-2.0 */
/* Free-running 32-bit counters behind a few control registers. */
#ifndef PEEMU_DDR_MMIO_H
#define PEEMU_DDR_MMIO_H

#include <linux/kernel.h>

#include "ddr/driver.h"

#define PEEMU_MMIO_CONTROLS 2

/* The only bits that are ever written. With an empty @mask, none is. */
struct peemu_mmio_control {
	u32 offset;
	u32 mask;
	/* By group. The bits of group 0 are always set, and the others' in their turn. */
	u32 value[PEEMU_MAX_DDR_VALUES];
};

struct peemu_mmio_unit {
	void __iomem *base;
	u32 last[PEEMU_MAX_DDR_VALUES];
	u32 saved[PEEMU_MMIO_CONTROLS];
	u32 written[PEEMU_MMIO_CONTROLS];
};

/* A driver's open fills in @control, and the offset of each value's @counter. */
struct peemu_mmio {
	struct peemu_ddr ddr;
	struct peemu_mmio_control control[PEEMU_MMIO_CONTROLS];
	u32 counter[PEEMU_MAX_DDR_VALUES];
	struct peemu_mmio_unit unit[PEEMU_DDR_MAX_UNITS];
};

static inline struct peemu_mmio *to_peemu_mmio(struct peemu_ddr *ddr)
{
	return container_of(ddr, struct peemu_mmio, ddr);
}

/* The group of the event at @place among @count that must share two counters. */
static inline unsigned int peemu_mmio_group(unsigned int place,
					    unsigned int count)
{
	return count > 2 ? 1 + place / 2 : 0;
}

/* Maps info.units controllers, one at each @address. */
int peemu_mmio_map(struct peemu_mmio *mmio, const phys_addr_t *address);
/* Copies @count registers that lie outside the controllers. */
int peemu_mmio_peek(phys_addr_t address, u32 *value, unsigned int count);

void peemu_mmio_close(struct peemu_ddr *ddr);
int peemu_mmio_start(struct peemu_ddr *ddr, unsigned int cpu);
void peemu_mmio_stop(struct peemu_ddr *ddr);
bool peemu_mmio_read(struct peemu_ddr *ddr, u64 elapsed_ns);
void peemu_mmio_rotate(struct peemu_ddr *ddr);

#endif /* PEEMU_DDR_MMIO_H */
