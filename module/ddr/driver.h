/* SPDX-License-Identifier: GPL-2.0 */
/* What ddr.c and the drivers of the kinds of controller share. */
#ifndef PEEMU_DDR_DRIVER_H
#define PEEMU_DDR_DRIVER_H

#include "ddr/ddr.h"

/* The EMIF's event codes, which emiflist uses for every controller. */
enum {
	PEEMU_DDR_ACCESSES = 0x0,
	PEEMU_DDR_READS = 0x2,
	PEEMU_DDR_WRITES = 0x3,
	PEEMU_DDR_BUSY = 0xa,
	PEEMU_DDR_NR_CODES,
	/* These have only a name. They are an MMDC's, whose reads count bytes. */
	PEEMU_DDR_READ_ACCESSES = PEEMU_DDR_NR_CODES,
	PEEMU_DDR_WRITE_ACCESSES,
	PEEMU_DDR_NR_NAMES,
};

/* Stands for an event that a controller lacks. */
#define PEEMU_DDR_NO_CODE U16_MAX

/* A controller's own codes. */
struct peemu_ddr_codes {
	u16 reads;
	u16 writes;
	u16 busy;
	u16 max;
};

/**
 * struct peemu_ddr - starts each driver's own structure
 * @reading: the totals
 * @last_ns: when they were updated
 * @wrap_ns: a counter may wrap unseen in this time
 * @driver: the operations
 * @reference: counts reads in the trial, where @config has no event that
 *	the CPU's traffic must move; else NULL
 * @config: as asked for, but open turns a raw code into its name if it has one
 * @group: each value's, or 0; open fills this in if the events must take turns
 * @nr_groups: how many there are
 * @turn: the group that is counted now, or 0 if there are none
 * @resting: a mask of the other groups' values
 * @info: open fills in all but the names, and adds its clock to nr_values
 */
struct peemu_ddr {
	struct peemu_ddr_reading reading;
	u64 last_ns;
	u64 wrap_ns;
	const struct peemu_ddr_driver *driver;
	struct peemu_ddr *reference;
	struct peemu_ddr_config config;
	u8 group[PEEMU_MAX_DDR_VALUES];
	u8 nr_groups, turn;
	u16 resting;
	struct peemu_ddr_info info;
};

/**
 * struct peemu_ddr_driver - one kind of controller; ddr.h has the rules
 * @size: of its structure, which open gets zeroed
 * @present: 1 if the board has it, 0 if not, or an error
 * @open: finds the controllers and checks the configuration; it gives a
 *	message only for an error that the user can mend
 * @close: also follows an open that failed
 * @start: programs the counters and takes a baseline
 * @stop: undoes start
 * @read: adds to the totals; false if the counters must be started again
 * @rotate: programs the counters for the group that has its turn, if there are groups
 */
struct peemu_ddr_driver {
	size_t size;
	int (*present)(void);
	int (*open)(struct peemu_ddr *ddr, struct peemu_error *error);
	void (*close)(struct peemu_ddr *ddr);
	int (*start)(struct peemu_ddr *ddr, unsigned int cpu);
	void (*stop)(struct peemu_ddr *ddr);
	bool (*read)(struct peemu_ddr *ddr, u64 elapsed_ns);
	void (*rotate)(struct peemu_ddr *ddr);
};

extern const struct peemu_ddr_driver peemu_emif_driver;
extern const struct peemu_ddr_driver peemu_k3_driver;
extern const struct peemu_ddr_driver peemu_uncore_driver;

/* Whether the board's PMU counts reads and writes only as one sum. */
bool peemu_uncore_lacks_reads(void);

/* The likely bytes per count of this K3 SoC, or 0 if unknown. */
unsigned int peemu_k3_bytes(void);

/*
 * Names the controller and sets info.units. The SoC has @max controllers,
 * of which @found are known to be in use; 0 means that this is not known.
 */
int peemu_ddr_identify(struct peemu_ddr *ddr, const char *name,
		       unsigned int found, unsigned int max,
		       struct peemu_error *error);

/* Returns the code of entry @i on a controller that is not an EMIF, or an error. */
int peemu_ddr_translate(struct peemu_ddr *ddr,
			const struct peemu_ddr_codes *codes, unsigned int i,
			struct peemu_error *error);

/* The values that the CPU's memory traffic must move, as a mask. */
static inline unsigned int peemu_ddr_known_values(const struct peemu_ddr *ddr)
{
	unsigned int i, mask = 0;

	for (i = 0; i < ddr->config.nr_events; i++) {
		const struct peemu_ddr_event *event = &ddr->config.event[i];

		if (event->raw || (event->has_master && !event->by_cpu))
			continue;
		if (event->code == PEEMU_DDR_ACCESSES ||
		    event->code == PEEMU_DDR_READS ||
		    event->code == PEEMU_DDR_WRITES ||
		    event->code == PEEMU_DDR_BUSY)
			mask |= BIT(i);
	}
	return mask & ~ddr->resting;
}

/*
 * Tries a stopped driver on known traffic, and leaves it stopped, with its
 * totals as they were. Returns 0, -ENODATA, or the error that prevented a try.
 */
int peemu_ddr_prove(struct peemu_ddr *ddr, unsigned int cpu);

/* The longest burst, so that a controller cannot merge two accesses. */
#define PEEMU_DDR_STRIDE 64
#define PEEMU_DDR_TRIAL_BYTES (64 << 10)

/* Uncached memory. Every access reaches the DDR, whatever the size of the caches. */
struct peemu_ddr_memory {
	void *address;
	unsigned int nr_pages;
	/* A page has 4 KiB or more. */
	struct page *pages[PEEMU_DDR_TRIAL_BYTES / 4096];
};

/* @memory starts as zeros, and needs a put after a failure too. */
int peemu_ddr_memory_get(struct peemu_ddr_memory *memory, size_t size);
void peemu_ddr_memory_put(struct peemu_ddr_memory *memory);

/* Reads and writes each line of @memory. The tests' model probes this. */
void peemu_ddr_make_traffic(void *memory, size_t size);

#endif /* PEEMU_DDR_DRIVER_H */
