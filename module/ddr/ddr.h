/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The DDR counters of a board, whichever controller it has.
 *
 * ddr.c parses emiflist and finds the board's driver (driver.h). emif.c and k3.c
 * read TI's registers, through mmio.c. uncore.h is for the kernel's own PMU
 * drivers. trial.c checks that the counters see known traffic.
 */
#ifndef PEEMU_DDR_H
#define PEEMU_DDR_H

#include <linux/types.h>
#include <uapi/peemuperf.h>

#include "text.h"

#define PEEMU_EMIFLIST_EVENTS 2
/* A tool may have more. One value is left for the clock. */
#define PEEMU_DDR_MAX_EVENTS (PEEMU_MAX_DDR_VALUES - 1)
#define PEEMU_DDR_MAX_UNITS 4

struct peemu_ddr;

struct peemu_ddr_event {
	const char *name; /* of the master, on an SoC whose masters have names */
	u16 code;
	u8 master;
	u8 mask; /* the bits of @master that may have any value */
	bool has_master;
	bool by_cpu; /* the master was written @cpu */
	bool raw; /* the controller's own code, written rNN */
};

struct peemu_ddr_config {
	struct peemu_ddr_event event[PEEMU_DDR_MAX_EVENTS];
	unsigned int nr_events;
	unsigned int units; /* 0: find out */
	unsigned int bytes; /* 0: the controller's own factor */
	bool may_rotate; /* the list is a tool's, whose events can take turns */
};

struct peemu_ddr_reading {
	/* Counts since peemu_ddr_start(); they never fall. */
	u64 total[PEEMU_DDR_MAX_UNITS][PEEMU_MAX_DDR_VALUES];
	/*
	 * Several samplers read, so trouble is counted, not flagged: each
	 * compares these with what it saw last.
	 */
	u32 resets; /* the counters were found changed, and set up again */
	u32 overflows[PEEMU_MAX_DDR_VALUES]; /* a wrap may have gone unseen */
};

/* Parses up to @max events into @config, with the checks that need no controller. */
int peemu_ddr_parse(const char *text, unsigned int max,
		    struct peemu_ddr_config *config, struct peemu_error *error);

/*
 * These three may sleep and take the hotplug lock. None disturbs the
 * counters, so a new configuration is opened while the old one counts.
 * peemu_ddr_present() touches no register at all.
 */
bool peemu_ddr_present(void);
const char *peemu_ddr_default_list(void);
struct peemu_ddr *peemu_ddr_open(const struct peemu_ddr_config *config,
				 struct peemu_error *error);
void peemu_ddr_close(struct peemu_ddr *ddr);

const struct peemu_ddr_info *peemu_ddr_info(const struct peemu_ddr *ddr);

/*
 * These two may sleep, and are called with the hotplug lock held while
 * nothing reads. Stop puts the registers back. They come in pairs, around
 * suspend and hotplug too, and the totals carry on. Start returns the CPU to
 * read on, which is @cpu unless a driver chooses another, or an error, after
 * which it is tried again later. Start first tries the counters on known
 * traffic, and -ENODATA says that they missed it. That verdict takes 30 ms.
 */
int peemu_ddr_start(struct peemu_ddr *ddr, unsigned int cpu);
void peemu_ddr_stop(struct peemu_ddr *ddr);

/*
 * Updates the totals. Called on start's CPU only, with interrupts off, at
 * least every 250 ms unless the board stalls. NULL means that the counters no
 * longer run on this CPU: the caller stops and starts them again.
 */
const struct peemu_ddr_reading *peemu_ddr_read(struct peemu_ddr *ddr, u64 now);

/*
 * Returns how many groups take turns on the counters, or 0. Unless it is NULL, @group
 * gets each value's group, as in struct peemu_rotation.
 */
unsigned int peemu_ddr_groups(const struct peemu_ddr *ddr, u8 *group);
/* Directly after a read: counts @group from now on. Returns a mask of the others' values. */
u16 peemu_ddr_rotate(struct peemu_ddr *ddr, unsigned int group);

#endif /* PEEMU_DDR_H */
