/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shares what each thread counted among that thread's samples. So a profile has
 * none of another thread's counts, and agrees with the threads view.
 */
#ifndef REPORT_SHARES_H
#define REPORT_SHARES_H

#include "report/reader/merge.h"

/* The members are as in struct code_sample. */
struct share {
	const struct interval
		*interval; /* NULL for counts that no sample caught */
	const struct thread *thread;
	uint32_t pid;
	bool shown;
	size_t phase;
	uint32_t absent;
	uint64_t weight[MAX_MEASURES];
};

typedef int share_fn(void *context, const struct share *share);

/* The measures of samples: time, the CPUs' values, the DDR's, and their number. */
static inline unsigned int first_ddr_measure(const struct report *report)
{
	return 1 + report->info.nr_values;
}

static inline unsigned int samples_measure(const struct report *report)
{
	return 1 + nr_counts(&report->info);
}

/* Whether the profile of samples is only of the recorded command, or of -p. */
static inline bool shows_target(const struct report *report)
{
	return report->has_target && !report->options->whole_board &&
	       !report->options->process;
}

/*
 * A pass as those of report.h. The first call makes one more, to sum the threads.
 * With @every, it does not keep to the command.
 */
int report_shares(struct report *report, bool every, share_fn *fn,
		  void *context);
void accounts_free(struct accounts *accounts);

#endif /* REPORT_SHARES_H */
