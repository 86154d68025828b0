/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Findings: what a run shows, in sentences. The board and the host both fill in an
 * observation (observation.c), and give it to the one table of rules (rules.c).
 * Documentation/reference/findings.rst states each threshold.
 */
#ifndef COMMON_FINDINGS_H
#define COMMON_FINDINGS_H

#include "common/findings/observation.h"

/* The worst kind comes first. */
enum finding_id {
	FINDING_THROTTLED,
	FINDING_DDR_SATURATED,
	FINDING_LATE_TIMER,
	FINDING_SLOW_REGION,
	FINDING_MEMORY_STALLED,
	FINDING_FRONTEND_STALLED,
	FINDING_CPU_BOUND,
	FINDING_MOSTLY_IDLE,
	FINDING_NOT_COUNTED,
	NR_FINDING_IDS,
};

#define FINDING_LEN 1024

/* Both hold users' text as it is, so escape them for the output. */
struct finding_words {
	char text[FINDING_LEN];
	char evidence[FINDING_LEN]; /* NAME=VALUE, with spaces between */
};

const char *finding_name(enum finding_id id);
/* Returns 0 if the rule does not hold. Of two findings by one rule, more is worse. */
double finding_weight(enum finding_id id, const struct observation *seen);
/* Whether its sentence would name the busiest process, if @seen had one. */
bool finding_names_busiest(enum finding_id id, const struct observation *seen);
/* The rule must hold. */
void finding_describe(enum finding_id id, const struct observation *seen,
		      struct finding_words *words);

/* Prints one item of the list. The @first has the heading above it. */
void finding_print(FILE *out, const char *text, bool first);

#endif /* COMMON_FINDINGS_H */
