// SPDX-License-Identifier: GPL-2.0
/* TI's EMIF: AM335x, AM437x, OMAP4 and 5, DRA7, AM57xx, DM81xx, Keystone 2. */
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/io.h>
#include <linux/of.h>
#include <linux/of_address.h>

#include "ddr/mmio.h"

/* Read only: a write to SDRAM_CONFIG initialises the memory again. */
#define EMIF_SDRAM_CONFIG 0x08
#define SDRAM_NARROW GENMASK(15, 14)
#define SDRAM_NARROW_KEYSTONE GENMASK(13, 12)
#define SDRAM_BURST_LENGTH 8

#define EMIF_PERF_CNT(n) (0x80 + 4 * (n))
#define EMIF_PERF_CNT_CFG 0x88
#define EMIF_PERF_CNT_SEL 0x8c
#define EMIF_PERF_CNT_TIM 0x90

/* Each counter has one half of CFG and of SEL. */
#define COUNTER_SHIFT(n) (16 * (n))
#define CFG_EVENT GENMASK(3, 0)
#define CFG_BY_REGION BIT(14)
#define CFG_BY_MASTER BIT(15)
#define SEL_MASTER GENMASK(15, 8)

/* The DMM's map of which EMIFs serve which addresses. */
#define DMM_LISA_MAP 0x40
#define DMM_LISA_SECTIONS 4
#define LISA_EMIFS GENMASK(9, 8)
#define LISA_NOT_SDRAM GENMASK(17, 16)

/**
 * struct emif_soc - a family, known by its EMIF's node or by its machine
 * @node: the EMIF's compatible, or empty
 * @machine: the root's compatible, for trees that lack a controller's node
 * @name: for the user
 * @base: of the first EMIF, if it has no node
 * @stride: from there to the second, or 0 if there is just one
 * @keystone: its bus is twice as wide, and its master 0 is a DSP
 */
struct emif_soc {
	char node[17];
	char machine[9];
	char name[17];
	bool keystone;
	u32 base;
	u32 stride;
};

static const struct emif_soc emif_socs[] = {
	{ "ti,emif-am3352", "", "AM335x EMIF" },
	{ "ti,emif-am4372", "", "AM437x EMIF" },
	{ "ti,emif-4d", "", "OMAP4 EMIF", .stride = 0x1000000 },
	{ "ti,emif-4d5", "", "OMAP5 EMIF", .stride = 0x1000000 },
	{ "ti,emif-dra7xx", "ti,dra7", "DRA7/AM57xx EMIF", .base = 0x4c000000,
	  .stride = 0x1000000 },
	{ "", "ti,dm814", "DM814x EMIF", .base = 0x4c000000,
	  .stride = 0x1000000 },
	{ "", "ti,dm816", "DM816x EMIF", .base = 0x4c000000,
	  .stride = 0x1000000 },
	{ "", "ti,k2hk", "Keystone 2 EMIF", .keystone = true,
	  .base = 0x21010000, .stride = 0x10000 },
	{ "ti,emif-keystone", "", "Keystone 2 EMIF", .keystone = true },
};

/* Stores the addresses of up to @max enabled nodes, and counts those. */
static unsigned int find_nodes(const char *compatible, phys_addr_t *address,
			       unsigned int max)
{
	struct device_node *np;
	unsigned int nr = 0;
	struct resource res;

	if (!*compatible)
		return 0;
	for_each_compatible_node(np, NULL, compatible)
		if (nr < max && of_device_is_available(np) &&
		    !of_address_to_resource(np, 0, &res))
			address[nr++] = res.start;
	return nr;
}

static const struct emif_soc *find_soc(void)
{
	const struct emif_soc *soc;
	phys_addr_t address;

	for (soc = emif_socs; soc < emif_socs + ARRAY_SIZE(emif_socs); soc++)
		if (find_nodes(soc->node, &address, 1) ||
		    (*soc->machine && of_machine_is_compatible(soc->machine)))
			return soc;
	return NULL;
}

static int emif_present(void)
{
	return !!find_soc();
}

/*
 * Returns a bit for each EMIF that has memory mapped to it, or 0 if there is
 * no DMM to ask. The boot loader starts just those.
 */
static int mapped_emifs(void)
{
	u32 section[DMM_LISA_SECTIONS];
	int i, err, mask = 0;
	phys_addr_t dmm;

	if (!find_nodes("ti,omap4-dmm", &dmm, 1) &&
	    !find_nodes("ti,omap5-dmm", &dmm, 1))
		return 0;

	err = peemu_mmio_peek(dmm + DMM_LISA_MAP, section, ARRAY_SIZE(section));
	if (err)
		return err;
	for (i = 0; i < DMM_LISA_SECTIONS; i++)
		if (!(section[i] & LISA_NOT_SDRAM))
			mask |= FIELD_GET(LISA_EMIFS, section[i]);
	return mask;
}

static int find_units(struct peemu_ddr *ddr, const struct emif_soc *soc,
		      phys_addr_t *address, struct peemu_error *error)
{
	unsigned int nodes;
	int mapped;

	nodes = find_nodes(soc->node, address, PEEMU_DDR_MAX_UNITS);
	if (!soc->stride)
		return peemu_ddr_identify(ddr, soc->name, nodes, nodes, error);

	if (nodes < 2) {
		/* A lone node may be the second EMIF's. */
		if (!nodes || address[0] == soc->base + soc->stride)
			address[0] = soc->base;
		address[1] = address[0] + soc->stride;
	} else if (address[0] > address[1]) {
		swap(address[0], address[1]);
	}

	mapped = mapped_emifs();
	if (mapped < 0)
		return mapped;
	if (mapped == BIT(1))
		address[0] = address[1];
	/* The kernel keeps an enabled node's clock on. */
	if (!mapped && nodes > 1)
		mapped = BIT(0) | BIT(1);
	return peemu_ddr_identify(ddr, soc->name,
				  !!(mapped & BIT(0)) + !!(mapped & BIT(1)), 2,
				  error);
}

static int select_events(struct peemu_mmio *mmio, const struct emif_soc *soc,
			 struct peemu_error *error)
{
	struct peemu_mmio_control *cfg = &mmio->control[0], *sel = cfg + 1;
	struct peemu_ddr_config *config = &mmio->ddr.config;
	unsigned int i;

	cfg->offset = EMIF_PERF_CNT_CFG;
	sel->offset = EMIF_PERF_CNT_SEL;
	for (i = 0; i < config->nr_events; i++) {
		struct peemu_ddr_event *event = &config->event[i];
		/* Reads go in the second counter, as in the original. */
		unsigned int n = !(i % 2), shift = COUNTER_SHIFT(n);
		unsigned int group = peemu_mmio_group(i, config->nr_events);

		if (event->name ||
		    (!event->raw && event->code >= PEEMU_DDR_NR_CODES))
			return peemu_refuse(error, -EINVAL,
					    "an EMIF lacks entry %u of emiflist; it takes 0 to 10, and a bus master as @cpu or a number",
					    i + 1);
		if (event->code >= PEEMU_DDR_NR_CODES)
			return peemu_refuse(error, -EINVAL,
					    "EMIF event r%02x is reserved; emiflist takes 0 to 10, or r00 to r0a",
					    event->code);
		if (event->by_cpu && soc->keystone)
			return peemu_refuse(error, -EINVAL,
					    "@cpu is no one master on a Keystone 2; give emiflist an ARM core's master ID from the data manual");
		event->raw = false;
		mmio->ddr.group[i] = group;
		mmio->counter[i] = EMIF_PERF_CNT(n);
		cfg->mask |= (CFG_EVENT | CFG_BY_REGION | CFG_BY_MASTER)
			     << shift;
		cfg->value[group] |= event->code << shift;
		if (event->has_master) {
			cfg->value[group] |= CFG_BY_MASTER << shift;
			sel->mask |= SEL_MASTER << shift;
			sel->value[group] |=
				FIELD_PREP(SEL_MASTER, event->master) << shift;
		}
	}
	mmio->counter[mmio->ddr.info.nr_values++] = EMIF_PERF_CNT_TIM;
	return 0;
}

/* No manual says what a count is worth. One burst is the likely answer. */
static unsigned int burst_bytes(const struct emif_soc *soc, void __iomem *base)
{
	u32 config = readl_relaxed(base + EMIF_SDRAM_CONFIG);
	unsigned int bus;

	if (soc->keystone)
		bus = 8 >> FIELD_GET(SDRAM_NARROW_KEYSTONE, config);
	else
		bus = 4 >> FIELD_GET(SDRAM_NARROW, config);
	return bus < 2 ? 0 : bus * SDRAM_BURST_LENGTH;
}

static int emif_open(struct peemu_ddr *ddr, struct peemu_error *error)
{
	struct peemu_mmio *mmio = to_peemu_mmio(ddr);
	const struct emif_soc *soc = find_soc();
	phys_addr_t address[PEEMU_DDR_MAX_UNITS];
	unsigned int i;
	int err;

	/* An overlay can take the node away. */
	if (!soc)
		return -ENODEV;
	err = select_events(mmio, soc, error) ?:
		      find_units(ddr, soc, address, error);
	if (!err)
		err = peemu_mmio_map(mmio, address);
	if (err)
		return err;

	ddr->info.flags |= PEEMU_DDR_ESTIMATE;
	for (i = 0; i < ddr->info.units; i++) {
		unsigned int bytes = burst_bytes(soc, mmio->unit[i].base);

		/* If the buses differ in width, their sum has no single factor. */
		ddr->info.bytes = !i || bytes == ddr->info.bytes ? bytes : 0;
	}
	return 0;
}

const struct peemu_ddr_driver peemu_emif_driver = {
	.size = sizeof(struct peemu_mmio),
	.present = emif_present,
	.open = emif_open,
	.close = peemu_mmio_close,
	.start = peemu_mmio_start,
	.stop = peemu_mmio_stop,
	.read = peemu_mmio_read,
	.rotate = peemu_mmio_rotate,
};
