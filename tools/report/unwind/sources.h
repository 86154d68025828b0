/* SPDX-License-Identifier: GPL-2.0 */
/* The sources of rules, between which rule.c chooses. Each has a file. */
#ifndef REPORT_SOURCES_H
#define REPORT_SOURCES_H

#include "report/unwind/rule.h"

/* These two return false if their table has no rule. */
bool cfi_rule(const struct site *site, struct rule *rule);
bool exidx_rule(const struct site *site, struct rule *rule);

/* What the code from a site on says. */
struct epilogue {
	struct rule rule; /* from the nearest return, if there is one */
	bool certain; /* it does not depend on whether a call returns */
	bool before_prologue; /* LR is still to be saved */
	struct site push; /* that does it, if SP does not move before */
	bool after_prologue; /* the code needs registers to have been saved */
	bool jumps; /* to a register: a tail call, a switch or a computed goto */
	bool jumps_later; /* the same, but perhaps after calls */
	bool framed_code_follows; /* the code after that jump is after a prologue */
};

/* Returns false if no source can be right at @site. */
bool find_epilogue(const struct site *site, struct epilogue *epilogue);

/* What the nearest AArch32 prologue before a site says. */
struct prologue {
	struct rule rule; /* at the site, if a path leads there */
	uint64_t end; /* the function and its constants reach at least this far */
	struct rule calls; /* at the function's first call */
	struct rule
		cases; /* at the targets of the function's switch, if it has one */
};

/* Whether nothing moves SP before @push, which saves LR. */
bool begins_prologue(const struct site *push);
void find_prologue(const struct site *site, struct prologue *prologue);

/* In landmarks.c: code that is known by its instructions. */
bool follows_call(const struct site *site);
bool signal_rule(const struct site *site, struct rule *rule);
bool is_outermost(const struct site *site);

#endif /* REPORT_SOURCES_H */
