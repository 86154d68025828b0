/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A report's findings. observe.c gives the rules what the summary's own passes see,
 * findings.c keeps the worst and writes them, and busiest.c names their functions.
 */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "common/findings/findings.h"
#include "report/view/summary.h"

/* For each rule: how many are kept, and how many of those open a report. */
#define MAX_FINDINGS 100
#define MAX_OPENING 5

struct finding {
	double weight;
	size_t phase; /* as for report_phase_name(), if @seen has one */
	struct observation seen;
};

struct findings {
	struct rule_findings {
		size_t nr;
		size_t found; /* also those that were not kept */
		struct finding *worst[MAX_FINDINGS]; /* the worst first */
	} rule[NR_FINDING_IDS];
};

/*
 * Makes @input's summary too, in the same pass, so call it first. The result lasts as
 * long as the report. Returns NULL after a message.
 */
const struct findings *findings_get(struct view_input *input);
bool findings_any(const struct findings *findings);

/* Prints the sentences that open a report, and returns how many. */
size_t findings_print_opening(const struct findings *findings, FILE *out);

/* The rest is for these files alone. */

/* Keeps @finding if it is among the worst. It may replace one of the same @label. */
void findings_keep(struct report *report, struct rule_findings *rule,
		   const struct finding *finding, const char *label);
/* Finds the functions of the busiest processes. Returns as view.run() does. */
int findings_name_functions(struct report *report, struct findings *findings);

#endif /* REPORT_FINDINGS_H */
