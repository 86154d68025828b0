/* SPDX-License-Identifier: GPL-2.0 */
/* Two sets of recordings, side by side. */
#ifndef REPORT_DIFF_H
#define REPORT_DIFF_H

#include "report/diff/interval.h"
#include "report/view/view.h"

enum side {
	OLD,
	NEW,
	NR_SIDES
};

enum subject_kind {
	SUBJECT_TOTAL,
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
};

/* One metric of one subject. */
struct figure {
	const char *metric;
	unsigned int decimals;
	struct spread runs[NR_SIDES];
	bool estimate;
	bool still; /* its counter did not move at all in some run */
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

/* What must be the same in all runs, and the first run that had it. */
struct trait {
	const char *value, *path;
};

struct diff {
	const struct report_options *options;
	unsigned int runs[NR_SIDES];
	unsigned int runs_with[NR_SUBJECT_KINDS][NR_SIDES];
	struct subject **subjects;
	size_t nr_subjects;
	struct trait core, machine, clock, mode;
	bool comparable;

	struct obstack pool;
	struct map texts, names;
};

/* --fail [NAME.]METRIC:LIMIT% */
struct gate {
	const char *text;
	const char *name; /* NULL for the totals */
	const char *metric;
	double limit; /* in percent; negative for a fall */
};

extern const char *const subject_kinds[NR_SUBJECT_KINDS];

void diff_init(struct diff *diff, const struct report_options *options);
void diff_free(struct diff *diff);
/* Returns 0, or EXIT_FAILURE after a message. */
int diff_add(struct diff *diff, enum side side, const char *path);
/* After the last: finds each figure's fault, and sorts the subjects. */
void diff_finish(struct diff *diff);
/* As view.run(). At most @top regions and functions each, beside gated ones. */
int diff_write(const struct diff *diff, uint64_t top, struct table *table);

/* These return 0, or EXIT_USAGE after a message. */
int gate_parse(struct gate *gate, struct obstack *pool, const char *text);
/* Gives the figures that it names their verdict, and raises @worst. */
int gate_judge(const struct gate *gate, struct diff *diff, enum verdict *worst);
/* Says on standard error why it does not pass, if so. */
void gate_explain(const struct gate *gate, struct diff *diff);

#endif /* REPORT_DIFF_H */
