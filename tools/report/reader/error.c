// SPDX-License-Identifier: GPL-2.0
/* The error of a share that was found by sampling. */
#include <math.h>

#include "report/reader/profile.h"

/* The normal distribution's point for 95%. */
#define Z 1.96

/*
 * This is the far end of Wilson's interval, which also holds for a function with few
 * samples or none. Where weights differ, the heavy samples decide the result, so
 * both the variance and the number of samples come from the squares of the weights.
 */
double node_error(const struct profile *profile, const struct node *node,
		  bool total, unsigned int measure)
{
	double all = profile->root->total[measure];
	double all_squares = node_squares(profile, profile->root,
					  true)[measure];
	double squares = node_squares(profile, node, total)[measure];
	double share = (total ? node->total : node->self)[measure] / all;
	double samples = all * all / all_squares, pull = Z * Z / samples;
	double variance = (squares * (1 - share) * (1 - share) +
			   fmax(all_squares - squares, 0) * share * share) /
			  (all * all);

	return (Z * sqrt(variance + pull / (4 * samples)) +
		pull * fabs(0.5 - share)) /
	       (1 + pull);
}
