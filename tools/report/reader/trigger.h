/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the sample that fired a capture's trigger, and its stack. */
#ifndef REPORT_TRIGGER_H
#define REPORT_TRIGGER_H

#include "report/reader/code-samples.h"

/**
 * struct trigger - the sample that fired
 * @start: when its period began
 * @time: when it was taken
 * @cpu: and where
 * @interrupt: an interrupt was running, so the task that it found had no part
 * @function: the one that the log named, or else the innermost
 * @frames: its stack, innermost first
 * @nr_frames: how many there are. It is 0, and @function NULL, if it has no location.
 */
struct trigger {
	uint64_t start, time;
	unsigned int cpu;
	bool interrupt;
	const struct function *function;
	struct code_frame *frames;
	unsigned int nr_frames;
};

/*
 * A pass as those of report.h. It leaves zeros if there is no such sample, or if
 * @names are wanted and the recording has no locations. Without @names, it finds no
 * function and no frames. They last as long as @report.
 */
int report_trigger(struct report *report, bool names, struct trigger *trigger);

#endif /* REPORT_TRIGGER_H */
