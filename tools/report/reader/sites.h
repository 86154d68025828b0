/* SPDX-License-Identifier: GPL-2.0 */
/* A site is an address in a binary, which is the same in every process. */
#ifndef REPORT_SITES_H
#define REPORT_SITES_H

#include "report/reader/code-samples.h"
#include "report/symbols/lines.h"

/* Each exists once, until the report is closed. */
struct site {
	const struct function *function;
	/* With no file on this machine: no binary, and the address on the board. */
	struct code_address code;
	const struct source_line *line; /* or NULL */
};

/* Returns the report's sites, which all of its passes share. */
struct sites *report_sites(struct report *report);
void sites_free(struct sites *sites);

/* @frame may have a function alone. */
const struct site *sites_find(struct sites *sites,
			      const struct code_frame *frame, uint64_t time);
/* Says why the site has no line, with the remedy. NULL if it is no code. */
const char *site_why_no_line(struct sites *sites, const struct site *site);

#endif /* REPORT_SITES_H */
