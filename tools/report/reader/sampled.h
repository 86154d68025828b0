/* SPDX-License-Identifier: GPL-2.0 */
/* The call tree of the samples. It is built only when a view asks for it. */
#ifndef REPORT_SAMPLED_H
#define REPORT_SAMPLED_H

#include "report/reader/report.h"

/*
 * Names the measures of report->sampled, and chooses between it and the calls.
 * Returns 0, or -ECANCELED after a message.
 */
int sampled_start(struct report *report);

#endif /* REPORT_SAMPLED_H */
