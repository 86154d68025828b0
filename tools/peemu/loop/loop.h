/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The main loop of stat, top, record and lend. It serves a sampler and perhaps
 * a command, until the time is up, the command ends or a signal comes.
 * options.c parses the sampler's options, child.c runs the command, and totals.c
 * prints the totals. Call in this order:
 *
 *	loop_open(), which checks all that the user gave
 *	outfile_open(), which now knows the command's files
 *	loop_start(), loop_run(), loop_close()
 *
 * Each returns 0, or prints a message and returns an exit status. Call
 * loop_close() even if an earlier step failed.
 */
#ifndef PEEMU_LOOP_H
#define PEEMU_LOOP_H

#include <peemu/parse.h>

#include "peemu/loop/child.h"
#include "peemu/source/groups.h"
#include "peemu/loop/options.h"

struct run_loop;

/* A callback returns 0 to go on, -1 after a message, or this to end the loop. */
#define LOOP_DONE 1

struct loop_ops {
	int (*records)(struct run_loop *loop, const void *records, size_t size);
	/* The others may be NULL. This one runs when @extra_fd is readable. */
	int (*extra)(struct run_loop *loop);
	/* And this one when @names_fd is. */
	int (*names)(struct run_loop *loop);
	/* The last @nr rounds of the sensors' or the PMUs' @readings are new. */
	int (*readings)(struct run_loop *loop, const struct readings *readings,
			size_t nr);
	/* Handles a signal that the caller asked for with signals_catch(). */
	int (*signal)(struct run_loop *loop, int number);
	/* Runs each time before the loop sleeps. */
	int (*idle)(struct run_loop *loop);
};

struct run_loop {
	const struct loop_ops *ops;
	void *context;
	struct sampler_options options;
	struct child child;
	bool no_sampler; /* the command runs without the module */
	bool supervised; /* our parent ends what we leave running */
	bool with_sensors;
	bool quiet; /* an earlier run has explained the sampler already */
	uint64_t batch_ns; /* how long samples may wait to be read */
	bool stored; /* each sample goes to a recording */
	int extra_fd; /* with ops->extra */
	int names_fd; /* with ops->names */
	uint64_t wake_ns; /* if not 0, the loop sleeps no later than this */

	struct device device;
	struct sensors *sensors; /* NULL if none is read */
	struct sensors *pmus; /* the same for the events of other PMUs */
	/* From loop_open() on. The sampler's period is shorter if events rotate. */
	uint64_t period_ns, asked_ns;
	struct peemu_events events;
	uint32_t stall_buffer; /* the default for --buffer */
	uint64_t stall_memory; /* what the rings then take */
	int signal_fd;
	uint64_t start_ns;
	uint64_t end_ns; /* by --duration, or 0 */
	uint64_t grace_ns; /* when we give up on a signalled command, or 0 */
	uint64_t check_ns; /* when we next look for the targets, or 0 */
	bool stop;
	bool interrupted; /* a signal asked for the end */
	bool cut_short; /* the run was over first, so the command got SIGTERM */
	/* The period of each stream's last sample, or 0: CPUs, then the DDR. */
	uint64_t last_period[MAX_CPUS + 1];
};

int loop_open(struct run_loop *loop);
int loop_start(struct run_loop *loop);
int loop_run(struct run_loop *loop);
/* Takes the status so far, and returns the one to exit with. */
int loop_close(struct run_loop *loop, int status);

#endif /* PEEMU_LOOP_H */
