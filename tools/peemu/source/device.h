/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder is where the command gets its data. device.c gives the records of
 * one of two sources: /dev/peemuperf, or perf_event_open(), which is in perf/.
 * targets.c names the work to count, and loan.c borrows the module's counters.
 * cores.c describes the CPUs with or without the module. ring.c reads the ring of
 * any perf event. groups.c plans how events take turns, and ddr-events.c knows
 * the DDR's.
 * ceiling.c keeps what the board's memory can do.
 *
 * A function here that fails prints the reason and returns -1.
 */
#ifndef PEEMU_DEVICE_H
#define PEEMU_DEVICE_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/rows/ceiling.h"
#include "common/rows/rows.h"
#include "common/rows/scope.h"
#include "peemu/source/targets.h"

#define MODULE_PARAMETERS "/sys/module/peemuperf/parameters"
#define MODULE_STATUS "/proc/driver/peemuperf/status"

#define MODULE_MISSING \
	"the module is not loaded; as root, run 'insmod peemuperf.ko' or 'modprobe peemuperf'"

#define DEVICE_READ_SIZE (64U << 10)

struct device_request {
	struct peemu_config *config;
	/* NULL unless the events may take turns, or some are the DDR's. */
	struct peemu_events *events;
	struct targets targets;
	/* The module's buffer is halved down to this, until there is memory. */
	uint32_t least_buffer;
	/* The module always counts the whole board. These two are for perf. */
	bool whole_board; /* the targets' counts alone will not do */
	bool totals_only; /* only the sum of the targets' threads is wanted */
	/* Unless NULL, device_sample() calls this as soon as the sampler runs. */
	void (*started)(void *context);
	void *context;
};

struct device;

struct kernel_symbol {
	uint64_t start;
	uint32_t size;
	const char *name;
	const char *module; /* NULL for the kernel's own */
};

/* Some kernel addresses, in rising order. @found gets each one's function, if any. */
struct symbol_request {
	const uint64_t *addresses;
	size_t nr;
	void (*found)(void *context, const struct kernel_symbol *symbol);
	void *context;
};

/* A source of records. device_close() calls close(), also if start() failed. */
struct source_ops {
	int (*start)(struct device *device,
		     const struct device_request *request);
	int (*describe)(struct device *device);
	ssize_t (*read)(struct device *device);
	int (*stop)(struct device *device);
	void (*symbols)(struct device *device,
			const struct symbol_request *request);
	void (*close)(struct device *device); /* may be NULL */
};

struct device {
	const struct source_ops *ops;
	struct perf_run *perf; /* NULL with the module */
	int fd; /* readable when there are records */
	bool ended; /* the last record has been read */
	/* perf has dropped records, so the threads' sums of these are wrong. */
	bool lost_run_ns, lost_switches;
	struct peemu_info info;
	struct peemu_cpu_info *cpus; /* info.nr_cpus of them */
	/* Only device_sample() and device_history() look for a saved one. */
	bool wants_ceiling;
	struct ceiling ceiling;
	void *records; /* what device_read() gave */
};

/* Whether device_open() can work. It prints nothing. */
bool device_usable(void);
/* Whether the module would accept @events. It prints nothing. */
bool device_takes_events(struct peemu_events *events);

extern const struct source_ops perf_source;
/* Whether this is an ARM board on which perf can count our command. */
bool perf_source_usable(void);
/* Frees counters for a program, for the rest of the run. */
void perf_source_lend(unsigned int counters, bool cycles);

/* These five open the device and describe it. If they fail, it is closed. */
int device_open(struct device *device);
int device_start(struct device *device, struct peemu_config *config);
int device_start_with(struct device *device, struct peemu_config *config,
		      struct peemu_events *events);
/* Uses the module if we can, and else perf. */
int device_sample(struct device *device, const struct device_request *request);
int device_history(struct device *device);
/* Ends the sampler. It is harmless if the device is already closed. */
void device_close(struct device *device);

/* Brings @info and @cpus up to date. */
int device_describe(struct device *device);
int device_stop(struct device *device);
/* See PEEMU_IOC_COPY_STACKS. */
int device_copy_stacks(struct device *device, uint32_t code_size);
/* Without the module this reads all of /proc/kallsyms, so ask seldom. */
void device_symbols(struct device *device,
		    const struct symbol_request *request);
int device_rearm(struct device *device);
int device_set(struct peemu_settings *settings);

/* Reads into @records without waiting. A size of 0 need not be the end. */
ssize_t device_read(struct device *device);
/* The same, but waits for records or the end. */
ssize_t device_read_wait(struct device *device);

/* rows_new(), with the device's own info and cpus. NULL on failure. */
struct rows *device_rows(const struct device *device,
			 struct rows_config config);
/* Gives records to rows_add(). Returns 0, -1, or what emit() returned. */
int device_feed(struct rows *rows, const void *records, size_t size);
/* Stops a sampler of which nothing has been read, and sums its samples. */
int device_finish(struct device *device, struct totals *totals);

/* How many of the sampled CPUs are online. */
unsigned int device_nr_running(const struct device *device);
/* Why value @i reads n/a on @cpu, or on any for ROW_ALL_CPUS; or NULL. */
const char *device_reason(const struct device *device, int cpu, unsigned int i);
/* Looks for an unknown name in @events. Returns true if one was reported. */
bool device_report_misspelt(const char *prefix, const char *events);
/* Tells the user what is not counted, borrowed or estimated, and why. */
void device_explain(const struct device *device);

#endif /* PEEMU_DEVICE_H */
