/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FORMAT_TIMELINE_H
#define FORMAT_TIMELINE_H

#include "report/reader/report.h"

/*
 * Writes the members of the page's data that have a time, each followed by a
 * comma. Their size has a bound, however long the recording. Returns as a pass
 * of the report does.
 */
int timeline_write(struct report *report, FILE *out);

#endif /* FORMAT_TIMELINE_H */
