/* SPDX-License-Identifier: GPL-2.0 */
/* The findings with which stat, record and capture end. */
#ifndef PEEMU_FINDINGS_H
#define PEEMU_FINDINGS_H

#include "peemu/loop/totals.h"

/* Prints what the rules find in @lines, which are those of all CPUs. */
void findings_print(FILE *out, const struct device *device,
		    const struct total_lines *lines,
		    const struct totals_options *options);

#endif /* PEEMU_FINDINGS_H */
