/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_HISTOGRAM_H
#define REPORT_HISTOGRAM_H

#include "report/view/view.h"

/* How long the calls of --histogram's function took, as view.run() writes. */
int histogram_write(struct report *report, struct table *table);

#endif /* REPORT_HISTOGRAM_H */
