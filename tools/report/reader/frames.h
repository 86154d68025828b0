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

struct frame_finder *frame_finder_new(struct symbols *symbols);
void frame_finder_free(struct frame_finder *finder);

/*
 * The frames of the sample that ends @interval; without @callers, only the first.
 * If @interval is NULL, the one frame is [not sampled].
 */
struct frames frames_find(struct frame_finder *finder,
			  const struct interval *interval, bool callers);

#endif /* REPORT_FRAMES_H */
