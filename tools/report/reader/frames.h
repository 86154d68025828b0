/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds a sample's stack, and names each frame. */
#ifndef REPORT_FRAMES_H
#define REPORT_FRAMES_H

#include "report/reader/code-samples.h"
#include "report/reader/merge.h"

/* Innermost first. They last until the next call. */
struct frames {
	const struct code_frame *all;
	unsigned int nr;
};

/*
 * The frames of the sample that ends @interval; without @callers, only the first.
 * If @interval is NULL, the one frame is [not sampled].
 */
struct frames frames_find(struct report *report,
			  const struct interval *interval, bool callers);
/* The report keeps the rules and names that were found, for its later passes. */
void frame_finder_free(struct frame_finder *finder);

#endif /* REPORT_FRAMES_H */
