/* SPDX-License-Identifier: GPL-2.0 */
/* The confidence interval of a difference between two sets of runs. */
#ifndef REPORT_INTERVAL_H
#define REPORT_INTERVAL_H

/* All zeros is an empty set. */
struct spread {
	unsigned int n;
	double mean;
	double squares; /* of the distances from the mean */
};

void spread_add(struct spread *spread, double value);

/*
 * Half the width of the 95% interval of the difference of the means, by Welch's
 * method. A side with one run is taken to vary as the other does. NAN if both
 * have one.
 */
double interval_margin(const struct spread *a, const struct spread *b);

#endif /* REPORT_INTERVAL_H */
