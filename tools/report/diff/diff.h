/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compares an old and a new set of recordings. diff.c opens each in turn, and
 * keeps only its figures. check.c finds out whether the runs can be compared,
 * gate.c applies --fail, and verdict.c words what it found. interval.c gives the
 * confidence intervals. table.c makes the rows, which output.c, markdown.c, junit.c
 * and html.c write with the verdicts. tree.c gathers the stacks for html.c.
 */
#ifndef REPORT_DIFF_H
#define REPORT_DIFF_H

#include "report/diff/interval.h"
#include "report/view/summary.h"

enum side {
	OLD,
	NEW,
	NR_SIDES
};

enum subject_kind {
	SUBJECT_COMMAND, /* the command's own totals */
	SUBJECT_TOTAL, /* the board's, or with no samples the functions' */
	SUBJECT_REGION,
	SUBJECT_FUNCTION,
	NR_SUBJECT_KINDS,
};

/* What --fail finds, from the best to the worst. */
enum verdict {
	VERDICT_NONE,
	VERDICT_PASS,
	VERDICT_NOISY,
	VERDICT_NOT_COMPARABLE,
	VERDICT_REGRESSION,
	VERDICT_FAILED, /* the command of a new run failed */
};

/* One metric of one subject. */
struct figure {
	const char *metric;
	unsigned int decimals;
	struct spread runs[NR_SIDES];
	bool estimate;
	bool per_call; /* it is shown only if --fail names it */
	bool detail; /* so is this one in a text table, which would be too long */
	bool never_moved; /* its counter did not move at all in some run */
	/* The largest error in a side's sum that comes from split rows. */
	double error[NR_SIDES];
	/* The sum of the squares of its runs' sampling errors. */
	double sampling[NR_SIDES];
	const char *fault; /* why it cannot be compared, or NULL */
	enum verdict verdict;
	struct figure *next;
};

/* The totals, a region, or the functions of one name. */
struct subject {
	enum subject_kind kind;
	const char *name;
	unsigned int runs[NR_SIDES]; /* in which it occurs */
	struct figure *figures;
	const struct figure *ranked_by;
	bool gated;
};

/* A property that all runs must share, and the first run that had it. */
struct trait {
	const char *value, *path;
};

/* Whether a run was throttled, and how far. */
struct run_speed {
	const char *path;
	const char *throttled; /* the evidence, or NULL */
	double allowed; /* the mean of its clock's limit, as a share of the top */
};

/* A run whose command failed or was interrupted. */
struct failed_run {
	const char *path;
	enum side side;
	const char *why;
	struct cell status;
	struct failed_run *next;
};

/* Whether the runs can be compared at all. See check.c. */
struct checks {
	struct trait core, machine, clock, mode, limit, rail;
	struct run_speed first_speed;
	const char *no_speed; /* the first run that does not have one */
	struct failed_run *failed_runs;
	const struct failed_run *new_failed; /* one of them, or NULL */
	const char **warnings;
	size_t nr_warnings;
	const char *why_not; /* the first reason why the runs do not compare */
	bool comparable;
	bool time_limit; /* --duration ended the commands */
	bool times_unsure; /* context switches were lost */
	unsigned int nr_runs, nr_outcomes;
	uint64_t open_at_end, calls; /* of the first run */
	bool endings_differ, calls_differ;
	/* A run that has no exit status, and ended inside a call. */
	const char *may_have_crashed[NR_SIDES];
};

struct diff {
	const struct report_options *options;
	unsigned int runs[NR_SIDES];
	unsigned int runs_with[NR_SUBJECT_KINDS][NR_SIDES];
	struct subject **subjects;
	size_t nr_subjects;
	struct checks checks;
	struct judgement **judgements; /* see verdict.h */
	size_t nr_judgements;
	bool per_call; /* set by the caller: gather the costs per call too */
	struct diff_tree *tree; /* set by the caller, to gather the stacks too */
	/* The first run that lacks the command's exact counts, and why. */
	const char *no_command, *why_no_command;
	unsigned int nr_sampled; /* runs that have samples of the board */
	unsigned int nr_targets_only; /* and those with samples of a command */
	unsigned int nr_profiled; /* runs whose functions come from samples */
	/* Among the totals: the duration, and the figure that "time" means. */
	struct figure *duration, *time;
	struct spread measured[NR_SIDES];

	struct obstack pool;
	struct map texts, names;
};

#define PER_CALL "_per_call"

/* --fail [NAME.]METRIC:LIMIT% */
struct gate {
	const char *text;
	const char *name; /* NULL for the totals */
	const char *metric; /* without PER_CALL */
	bool per_call;
	double limit; /* in percent; negative for a fall */
};

extern const char *const subject_kinds[NR_SUBJECT_KINDS];

void diff_init(struct diff *diff, const struct report_options *options);
void diff_free(struct diff *diff);
/* Returns 0, or EXIT_FAILURE after a message. */
int diff_add(struct diff *diff, enum side side, const char *path);
/* After the last diff_add(): finds what cannot be compared, and sorts. */
void diff_finish(struct diff *diff);
/*
 * Writes the first @top regions and functions, and those that --fail names.
 * Returns as view.run() does.
 */
int diff_write(const struct diff *diff, uint64_t top, struct table *table);

/*
 * How far chance may have moved the difference of the means: the runs' spread or the
 * sampling error, whichever is larger. It is 0 if neither is known.
 */
double figure_noise(const struct figure *figure);
/* The part of that which comes from sampling. */
double sampling_noise(const struct figure *figure);

/* The sampling error of a node's self or @total, in the unit of @measure. */
double sampling_error(const struct profile *profile, const struct node *node,
		      bool total, unsigned int measure);

/* A copy that lasts as long as @diff. Equal texts give the same pointer. */
static inline const char *diff_text(struct diff *diff, const char *text)
{
	return map_intern(&diff->texts, &diff->pool, text);
}

/* These keep what they find in @diff->checks, and say it on standard error. */
void check_run(struct diff *diff, struct report *report,
	       const struct summary *summary, enum side side);
void check_all_runs(struct diff *diff);

/* These return 0, or EXIT_USAGE after a message. */
int gate_parse(struct gate *gate, struct obstack *pool, const char *text);
/* Adds a judgement for each figure that @gate names, or one if there is none. */
int gate_judge(const struct gate *gate, struct diff *diff);

#endif /* REPORT_DIFF_H */
