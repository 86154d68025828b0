/* SPDX-License-Identifier: GPL-2.0 */
/* The totals and the statistics of a recording, and of its phases. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include <string.h>

#include "common/rows/metrics.h"
#include "report/reader/threads.h"
#include "report/view/view.h"

#define NO_ROWS_NOTE "no period falls here"

enum line_cell {
	LINE_METRIC,
	LINE_TOTAL,
	LINE_UNIT,
	LINE_MEAN,
	LINE_P50,
	LINE_P99,
	LINE_PEAK,
	LINE_PEAK_TIME,
	LINE_NOTE,
	NR_LINE_CELLS,
};

/* One event, or one derived metric. */
struct line {
	struct cell cells[NR_LINE_CELLS];
	bool is_count; /* it has a total, though that may be absent */
	bool partial; /* it was counted for only part of the time */
	bool never_moved; /* its counters did not move */
	double error; /* the largest share by which a split row may change it */
	bool scaled; /* it was counted in turns */
	double scaling_error; /* as @error; it may be infinite */
	/* Of a count that is partial or scaled. The error is absent if unknown. */
	struct cell counted_pct, error_pct;
	char note[200];
	char unit[PMU_UNIT_LEN + sizeof("_per_s")]; /* of another PMU's event */
};

#define MAX_BUSIEST 5

/* What the summary keeps of one phase's counts by thread. */
struct phase_threads {
	struct command_sum *command; /* NULL if the recording has no target */
	uint64_t busy_ns, idle_ns; /* neither has the time of unknown threads */
	uint64_t thread_ns; /* of the busiest thread */
	bool estimate; /* that is not exact */
	bool sampled; /* samples found the threads, and no switches were followed */
	unsigned int nr_busiest;
	struct busy_process {
		const char *name;
		uint32_t pid;
		bool estimate;
		uint64_t run_ns;
	} busiest[MAX_BUSIEST]; /* by falling run_ns, without the idle task */
};

/* The lines of one interval of the recording, for one CPU or for all. */
struct block {
	const char *phase; /* NULL for the whole */
	int cpu;
	uint64_t start, end;
	bool no_rows; /* a phase that no row reaches into */
	const struct phase_threads *threads; /* NULL for a CPU, or if unknown */
	unsigned int nr_lines;
	struct line lines[MAX_COUNTS + MAX_METRICS + MAX_CONDITION_LINES +
			  MAX_PMU_EVENTS];
};

struct summary {
	struct block whole;
	struct block *cpus; /* with -A */
	unsigned int nr_cpus;
	struct totals sampled; /* of the whole file, whatever the cut */
	uint64_t samples, missed, lost, gaps; /* summed over CPUs */
	bool split_missed, split_lost; /* the cut splits such a row */
	const struct phase_threads *phase_threads; /* NULL if not yet summed */
	struct row trigger; /* its flags are 0 if there is none */
};

/* It lasts as long as @report. Returns NULL after a message. */
const struct summary *summary_make(struct report *report);

/**
 * struct summary_tap - what the findings get from the summary's pass
 * @metrics: a phase's block has the means of these, of the cycles and of the load
 * @phase: gets each phase in order, with no block if it is too short for a mean
 * @row: gets each row, after the phases that end in it
 * @context: for both
 */
struct summary_tap {
	const struct metrics *metrics;
	int (*phase)(void *context, size_t phase, const struct block *block);
	piece_fn *row;
	void *context;
};

/* As summary_make(). @tap may be NULL. */
const struct summary *summary_make_with(struct report *report,
					const struct summary_tap *tap);

static inline const struct summary *summary_get(struct view_input *input)
{
	if (!input->summary)
		input->summary = summary_make(input->report);
	return input->summary;
}

typedef int block_fn(void *context, const struct block *block);

/* Calls @fn for each phase. The marks divide the recording into phases. */
int summary_phases(struct report *report, const struct summary *summary,
		   block_fn fn, void *context);

/*
 * Returns an array with an entry for each phase, or with one for the whole. It
 * lasts as long as @report. Returns NULL after a message.
 */
const struct phase_threads *summary_threads(struct report *report,
					    bool by_phase);
/*
 * Fills @command with the command's own lines for the interval of @board.
 * Returns false if the recording does not have them.
 */
bool summary_command(struct report *report, const struct block *board,
		     struct block *command);

/* Adds the lines of other PMUs and of the sensors to @block, whose CPU and times are set. */
void summary_add_sensors(const struct report *report, struct block *block);

/* The metrics that a thread can have: the ratios of the CPUs' counts. */
void thread_metrics(struct metrics *metrics, const struct report *report);

struct fact {
	const char *name;
	struct cell value;
};

/*
 * Fills in what the user must see before any figure: "failure", "unreliable"
 * and "incomplete", as far as they apply. Returns how many.
 */
#define MAX_ALERTS 3
size_t summary_alerts(const struct report *report,
		      struct fact alerts[MAX_ALERTS]);
bool has_command(const struct report *report);
/* The command's status, as a shell gives it, and its time. Absent if unknown. */
struct cell exit_status_cell(const struct report *report);
struct cell command_time_cell(const struct report *report);

/*
 * What is known of the recording as a whole. free() the result. Returns NULL after a
 * message.
 */
struct fact *summary_facts(struct report *report, const struct summary *summary,
			   size_t *nr);

/* With more samples than this, the top functions would double the summary's time. */
#define MAX_SUMMARY_SAMPLES 1000000

static inline bool summary_has_top(const struct report *report,
				   const struct summary *summary)
{
	return report->shows_samples &&
	       (report->sampled.root ||
		summary->sampled.samples <= MAX_SUMMARY_SAMPLES);
}

/* Whose samples the views of functions show: "the command", for example. */
const char *profile_scope(const struct report *report);

/* The summary as a page of text, and as one JSON object. As view.run(). */
int summary_write_text(struct report *report, FILE *out);
int summary_write_json(struct report *report, FILE *out);

/* Whether an imported total is shown among the totals, and not as a fact. */
static inline bool is_event_total(const struct named_total *total)
{
	return !strcmp(total->name, "cycles") ||
	       !strcmp(total->name, "instructions");
}

/* Seconds since the report's zero; a trace's own units if it has no time. */
struct cell time_cell(const struct report *report, uint64_t time);
struct cell duration_cell(const struct report *report, uint64_t start,
			  uint64_t end);
/* Returns a new last line, which has no unit, no figures and an empty note. */
struct line *block_add_line(struct block *block, const char *name);

/* "s", or a trace's own unit. */
const char *time_unit(const struct report *report);

#endif /* REPORT_SUMMARY_H */
