// SPDX-License-Identifier: GPL-2.0
/* The DDR subsystem of TI's K3 SoCs, which has no node in the device tree. */
#include <linux/bitfield.h>
#include <linux/of.h>

#include "ddr/mmio.h"

/* The select register of the first controller, in the two families. */
#define K3_AM6_BASE 0x0f300100
#define K3_J7_BASE 0x02980100
#define K3_STRIDE 0x20000

#define K3_SELECT 0x0
#define K3_SELECT_SHIFT(n) (8 * (n))
#define K3_SELECT_EVENT GENMASK(5, 0)
#define K3_COUNTER(n) (0x4 + 4 * (n))

#define K3_EVENT_WRITES 0x00
#define K3_EVENT_READS 0x01
#define K3_EVENT_RESERVED_1 0x1a
#define K3_EVENT_RESERVED_2 0x1b
#define K3_EVENT_MAX 0x23

#define K3_AM6_CONTROL 0x0f308000
#define K3_MEMORY_TYPE GENMASK(11, 8)
#define K3_DDR4 0xa
#define K3_LPDDR4 0xb

struct k3_soc {
	char machine[12];
	char name[12];
	u32 base;
	u8 units;
	u8 bytes; /* 0: a 16-bit bus, where the type of memory decides */
};

static const struct k3_soc k3_socs[] = {
	{ "ti,am625", "AM62x DDR", K3_AM6_BASE, 1, 0 },
	{ "ti,am642", "AM64x DDR", K3_AM6_BASE, 1, 0 },
	{ "ti,am62l3", "AM62L DDR", K3_AM6_BASE, 1, 0 },
	{ "ti,am62a7", "AM62A DDR", K3_AM6_BASE, 1, 64 },
	{ "ti,am62d2", "AM62D DDR", K3_AM6_BASE, 1, 64 },
	{ "ti,am62p5", "AM62P DDR", K3_AM6_BASE, 1, 64 },
	{ "ti,j722s", "J722S DDR", K3_AM6_BASE, 1, 64 },
	{ "ti,j721e", "J721E DDR", K3_J7_BASE, 1, 64 },
	{ "ti,j7200", "J7200 DDR", K3_J7_BASE, 1, 64 },
	{ "ti,j721s2", "J721S2 DDR", K3_J7_BASE, 2, 64 },
	{ "ti,j742s2", "J742S2 DDR", K3_J7_BASE, 2, 64 },
	{ "ti,j784s4", "J784S4 DDR", K3_J7_BASE, 4, 64 },
};

static const struct peemu_ddr_codes k3_codes = {
	.reads = K3_EVENT_READS,
	.writes = K3_EVENT_WRITES,
	.busy = PEEMU_DDR_NO_CODE,
	.max = K3_EVENT_MAX,
};

static const struct k3_soc *find_soc(void)
{
	const struct k3_soc *soc;

	for (soc = k3_socs; soc < k3_socs + ARRAY_SIZE(k3_socs); soc++)
		if (of_machine_is_compatible(soc->machine))
			return soc;
	return NULL;
}

static int k3_present(void)
{
	return !!find_soc();
}

/*
 * TI's firmware and k3conf rely on writes in the first counter and reads in
 * the second, so those two stay in place and other events go behind them.
 */
static int select_events(struct peemu_mmio *mmio, struct peemu_error *error)
{
	struct peemu_mmio_control *select = &mmio->control[0];
	int code[PEEMU_DDR_MAX_EVENTS];
	unsigned int i, others = 0, place = 0;

	for (i = 0; i < mmio->ddr.config.nr_events; i++) {
		code[i] = peemu_ddr_translate(&mmio->ddr, &k3_codes, i, error);
		if (code[i] < 0)
			return code[i];
		others += code[i] > K3_EVENT_READS;
	}
	select->offset = K3_SELECT;
	for (i = 0; i < mmio->ddr.config.nr_events; i++) {
		unsigned int n = code[i];

		if (code[i] > K3_EVENT_READS) {
			n = 2 +
			    (mmio->ddr.config.nr_events > 2 ? place : i) % 2;
			mmio->ddr.group[i] = peemu_mmio_group(place++, others);
		}
		if (code[i] == K3_EVENT_RESERVED_1 ||
		    code[i] == K3_EVENT_RESERVED_2)
			return peemu_refuse(error, -EINVAL,
					    "r1a and r1b are reserved; emiflist takes the other codes from r00 to r23");
		select->mask |= K3_SELECT_EVENT << K3_SELECT_SHIFT(n);
		select->value[mmio->ddr.group[i]] |= code[i]
						     << K3_SELECT_SHIFT(n);
		mmio->counter[i] = K3_COUNTER(n);
	}
	return 0;
}

/* A count is taken to be one burst: 8 transfers on DDR4, 16 on LPDDR4. */
static unsigned int narrow_burst_bytes(void)
{
	u32 control;

	if (peemu_mmio_peek(K3_AM6_CONTROL, &control, 1))
		return 0;
	switch (FIELD_GET(K3_MEMORY_TYPE, control)) {
	case K3_DDR4:
		return 16;
	case K3_LPDDR4:
		return 32;
	default:
		return 0;
	}
}

unsigned int peemu_k3_bytes(void)
{
	const struct k3_soc *soc = find_soc();

	return soc ? soc->bytes ?: narrow_burst_bytes() : 0;
}

static int k3_open(struct peemu_ddr *ddr, struct peemu_error *error)
{
	struct peemu_mmio *mmio = to_peemu_mmio(ddr);
	phys_addr_t address[PEEMU_DDR_MAX_UNITS];
	const struct k3_soc *soc = find_soc();
	unsigned int i;
	int err;

	if (!soc)
		return -ENODEV;
	/* If the SoC has one controller, the kernel runs from it, so it is on. */
	err = peemu_ddr_identify(ddr, soc->name, soc->units == 1, soc->units,
				 error);
	if (!err)
		err = select_events(mmio, error);
	if (err)
		return err;

	if (!ddr->config.bytes)
		ddr->info.bytes = peemu_k3_bytes();
	ddr->info.flags |= PEEMU_DDR_ESTIMATE;
	for (i = 0; i < ARRAY_SIZE(address); i++)
		address[i] = soc->base + i * K3_STRIDE;
	return peemu_mmio_map(mmio, address);
}

const struct peemu_ddr_driver peemu_k3_driver = {
	.size = sizeof(struct peemu_mmio),
	.present = k3_present,
	.open = k3_open,
	.close = peemu_mmio_close,
	.start = peemu_mmio_start,
	.stop = peemu_mmio_stop,
	.read = peemu_mmio_read,
	.rotate = peemu_mmio_rotate,
};
