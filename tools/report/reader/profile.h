/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The call tree and the regions. Every table and graph of functions is a sum
 * over this one tree, so they all agree.
 */
#ifndef REPORT_PROFILE_H
#define REPORT_PROFILE_H

#include "report/util/alloc.h"
#include "report/util/map.h"
#include "report/reader/energy.h"
#include "report/reader/instances.h"
#include "report/reader/lengths.h"
#include "report/symbols/symbols.h"

struct report;

/* A report warns if a smaller share of the profile has names. */
#define ENOUGH_NAMED 0.95

/* A measure is a clock, a counter, or "off_ns": the time switched out. */
#define MAX_MEASURES 32
#define MEASURE_OFF "off_ns"
/* The last measure of a sampled profile: their number. */
#define MEASURE_SAMPLES "samples"

/* A thread, a source of an imported trace, or a user-level task of either. */
struct thread {
	const char *name, *process;
	uint32_t pid, tid; /* a thread's tasks share these */
	uint64_t task; /* 0 unless it is a task */
	unsigned int index; /* counts from 0, and is the same in every pass */
};

/* A function, as reached by one path of calls. The root has no function. */
struct node {
	/* Children are sorted by their total of the measure profile.rank. */
	struct node *parent, *child, *sibling;
	const struct function *function;
	const struct thread *thread; /* with --threads */
	unsigned int depth, nr_children;
	uint32_t self_absent, total_absent; /* bit N: measure N is not known */
	uint64_t calls;
	uint64_t visits; /* times that execution came from another function */
	struct lengths lengths; /* of its calls, by the first measure */
	uint64_t *total; /* @self plus the totals of the children */
	uint64_t self[]; /* for each measure, less the cost of the hooks */
};

/* A region's time is elapsed time: it includes its off_ns. */
struct region {
	const struct function *function;
	const struct thread *thread; /* with --threads */
	uint64_t count; /* of those that began inside the cut */
	struct lengths lengths;
	uint32_t absent;
	uint64_t total[MAX_MEASURES]; /* a recursive one counts once */
	struct region_energy energy;
	struct instances instances;
};

/*
 * What the call streams add up to, or the samples. profile.c builds the structure,
 * fold.c or sampled.c adds the numbers to it, and profile_finish() derives the rest.
 */
struct profile {
	bool sampled; /* it has no calls and no regions, but node_squares() */
	bool has_calls; /* in a stream, though perhaps not inside the cut */
	unsigned int nr_measures;
	const char *measure[MAX_MEASURES]; /* names; the first is the clock */
	uint32_t of_calls, of_regions; /* bit N: they have measure N */
	uint32_t of_ddr; /* bit N: measure N is the DDR's, and no function's own */
	uint32_t estimates; /* bit N: measure N was shared out by estimate */
	unsigned int rank; /* the measure by which functions are sorted */
	uint32_t stream_flags; /* REC_STREAM_* of any stream with functions */
	struct node *root; /* it has no child if no function ran */
	struct node **phases; /* a root for each, of samples with --phases */
	size_t nr_phases;
	size_t nr_nodes; /* without the root */
	struct region **regions; /* in order of first use */
	size_t nr_regions;
	unsigned int nr_threads; /* that ran a function or a region */
	uint64_t calls;
	uint64_t end; /* the time of the last event */
	uint64_t lost_events, lost_switches;
	bool damaged; /* a part of calls ended in the middle of an event */
	uint64_t stray_exits; /* from a function that was not on the stack */
	uint64_t unwound; /* frames that ended with no exit of their own */
	/* A hash of the calls and regions in which main threads ended, or 0. */
	uint64_t open_at_end;
	uint64_t hook_cost; /* what was subtracted from the first measure */
	double clamped; /* how far that would have taken functions below zero */
	double resolution; /* the longest step of the clock */
	double named; /* the share of the measure @rank that has a name */

	struct obstack pool;
	struct map children; /* nodes that have many siblings, and regions */
};

/* The index of a measure, or -1. Any letter case; "time" is the first. */
int profile_measure(const struct profile *profile, const char *name);

/* Returns the next node of the walk that is not below @node, or NULL. */
static inline struct node *node_skip(const struct node *node)
{
	while (node && !node->sibling)
		node = node->parent;
	return node ? node->sibling : NULL;
}

/* Walks the tree, parents first. It may be too deep for recursion. */
static inline struct node *node_next(const struct node *node)
{
	return node->child ?: node_skip(node);
}

/* Of a sampled profile: for each measure, the sum of the squares of the weights. */
static inline double *node_squares(const struct profile *profile,
				   const struct node *node, bool total)
{
	return (double *)((total ? node->total : node->self) +
			  profile->nr_measures);
}

/*
 * Of a sampled profile: the true share of the node's self or its @total is within
 * this of the estimate, 19 times in 20. The whole is 1. NAN if nothing was sampled.
 */
double node_error(const struct profile *profile, const struct node *node,
		  bool total, unsigned int measure);

/* Returns a node that is in no tree, such as for a sum. */
struct node *node_new(struct obstack *pool, const struct profile *profile,
		      const struct function *function,
		      const struct thread *thread);
/* Adds all of @node but its totals. */
void node_add_self(struct node *sum, const struct node *node,
		   const struct profile *profile);
/* Adds its totals. */
void node_add_total(struct node *sum, const struct node *node,
		    const struct profile *profile);

/* The rest is for the reader alone. */

/* @name is from report_text(). Returns its index, or MAX_MEASURES if none is free. */
unsigned int profile_add_measure(struct profile *profile, const char *name);
/* After the last measure is added. */
void profile_start(struct profile *profile, size_t nr_phases);
/* Ranks by the measure @name, which may be NULL, if the functions have it. */
void profile_rank_by(struct profile *profile, const char *name);
void profile_free(struct profile *profile);
/* These return the one that exists, or else add it. */
struct node *profile_thread(struct report *report, struct profile *profile,
			    struct node *root, const struct thread *thread);
struct node *profile_child(struct profile *profile, struct node *parent,
			   const struct function *function,
			   const struct thread *thread);
struct region *profile_region(struct profile *profile,
			      const struct function *function,
			      const struct thread *thread);
/* Sums the totals, chooses the rank, sorts, and warns of what it finds. */
void profile_finish(struct report *report, uint64_t lost_switches);
void profile_finish_sampled(struct report *report, struct profile *profile);

#endif /* REPORT_PROFILE_H */
