// SPDX-License-Identifier: GPL-2.0
/* Opens a recording: the first pass, which loads all that is small. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/util/message.h"
#include "common/recording/trace.h"
#include "report/util/progress.h"
#include "report/reader/cut.h"
#include "report/reader/frames.h"
#include "report/util/limits.h"
#include "report/reader/sample-records.h"
#include "report/reader/sampled.h"
#include "report/reader/shares.h"
#include "report/reader/sites.h"
#include "report/reader/streams.h"
#include "report/reader/threads.h"

#define MAX_WARNINGS 200

struct scan {
	struct report *report;
	struct unpacker unpacker;
	struct thread_unpacker threads;
	uint64_t offset; /* of the current part */
	bool closed;
	uint64_t orphans; /* samples with no REC_SAMPLER before them */
	uint64_t unknown;
	uint64_t first_period;
};

const char *clock_unit(enum rec_clock_kind clock)
{
	if (clock == REC_CLOCK_CYCLES)
		return "cycles";
	return clock == REC_CLOCK_INSTRUCTIONS ? "instructions" : "ns";
}

const char *report_text(struct report *report, const char *text)
{
	return map_intern_name(&report->texts, &report->pool, text);
}

const char *report_meta(const struct report *report, const char *key)
{
	for (size_t i = report->nr_metas; i--;)
		if (!strcmp(report->metas[i].key, key))
			return report->metas[i].value;
	return NULL;
}

void report_warn(struct report *report, bool calls_only, const char *format,
		 ...)
{
	struct warning warning = { .calls_only = calls_only };
	char text[4096];
	va_list args;

	if (calls_only && report->brief)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	warning.text = report_text(report,
				   report->nr_warnings < MAX_WARNINGS ?
					   text :
					   "further warnings are left out");
	for (size_t i = 0; i < report->nr_warnings; i++)
		if (report->warnings[i].text == warning.text)
			return;
	array_add(report->warnings, report->nr_warnings, warning);
}

int report_refuse(const struct report *report, unsigned int limit,
		  const char *what, const char *remedy)
{
	progress_clear();
	msg_error("%s has more than %u %s; %s", report->path, limit, what,
		  remedy);
	return -ECANCELED;
}

int report_bad_ending(const struct report *report)
{
	msg_error("%s: its last samples make no sense, so its writer is at fault",
		  report->path);
	return -ECANCELED;
}

static int room_for_fact(const struct report *r)
{
	if (r->nr_metas + r->nr_totals < MAX_FACTS)
		return 0;
	return report_refuse(r, MAX_FACTS, "META parts and different totals",
			     "its writer is at fault");
}

/* The first release had one key for all warnings. Their text shows the kind. */
static const char *released_warning_key(const char *text)
{
	static const struct {
		const char *words, *key;
	} released[] = {
		{ "calls may be missing or wrong", REC_META_UNRELIABLE },
		{ "so counts near them are wrong", REC_META_UNRELIABLE },
		{ "and was not recorded; rebuild it", REC_META_INCOMPLETE },
		{ "threads were not recorded", REC_META_INCOMPLETE },
		{ "no call was traced", REC_META_INCOMPLETE },
		{ "later calls are missing", REC_META_INCOMPLETE },
		{ "the log filled, and its last", REC_META_INCOMPLETE },
		{ "a damaged packet (", REC_META_INCOMPLETE },
		{ "what ran meanwhile is missing", REC_META_INCOMPLETE },
		{ "of the ranges were decoded", REC_META_INCOMPLETE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(released); i++)
		if (strstr(text, released[i].words))
			return released[i].key;
	return REC_META_WARNING;
}

/* Returns false if @key is not a warning's. */
static bool add_warning(struct report *r, const char *key, const char *text)
{
	if (r->parts.header.version == 1 && !strcmp(key, REC_META_WARNING))
		key = released_warning_key(text);
	if (!strcmp(key, REC_META_INCOMPLETE))
		r->complete = false;
	else if (!strcmp(key, REC_META_UNRELIABLE))
		r->unreliable = true;
	else if (strcmp(key, REC_META_WARNING))
		return false;
	report_warn(r, false, "%s", text);
	return true;
}

static int add_outcome(struct report *r, const struct part *part)
{
	struct warning first = {};

	if (outcome_read(&r->outcome, part))
		return -EBADMSG;
	if (!outcome_failed(&r->outcome))
		return 0;
	first.text = report_text(r, r->outcome.text);
	r->warnings = grow(r->warnings, r->nr_warnings, sizeof(first));
	memmove(r->warnings + 1, r->warnings, r->nr_warnings++ * sizeof(first));
	r->warnings[0] = first;
	return 0;
}

static int add_meta(struct report *r, const struct part *part)
{
	const char *key = part->data;
	size_t length = strlen(key);

	if (length >= part->size)
		return -EBADMSG;
	if (add_warning(r, key, key + length + 1))
		return 0;
	if (room_for_fact(r))
		return -ECANCELED;
	array_add(r->metas, r->nr_metas,
		  (struct meta){ report_text(r, key),
				 report_text(r, key + length + 1) });
	return 0;
}

#define terminate(text) ((text)[sizeof(text) - 1] = '\0')

static int add_sampler(struct report *r, const struct part *part)
{
	struct peemu_info *info = &r->info;

	if (r->cpus || part->size < PEEMU_INFO_SIZE_1)
		return -EBADMSG;
	memcpy(info, part->data, MIN(part->size, sizeof(*info)));
	if (info->nr_cpus > MAX_CPUS || info->nr_values > PEEMU_MAX_VALUES ||
	    info->ddr.nr_values > PEEMU_MAX_DDR_VALUES)
		return -EBADMSG;
	for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++)
		terminate(info->name[i]);
	for (unsigned int i = 0; i < PEEMU_MAX_DDR_VALUES; i++)
		terminate(info->ddr.name[i]);
	terminate(info->trigger);
	terminate(info->ddr.controller);
	r->cpus = zalloc(info->nr_cpus, sizeof(*r->cpus));
	return 0;
}

static int add_cpu(struct report *r, const struct part *part)
{
	const struct peemu_cpu_info *new = part->data;
	struct peemu_cpu_info *cpu, old;

	if (!r->cpus && r->parts.nr_damage)
		return 0;
	if (!r->cpus || part->size < sizeof(*new) ||
	    new->cpu >= r->info.nr_cpus)
		return -EBADMSG;
	cpu = &r->cpus[new->cpu];
	old = *cpu;
	if (new->flags)
		*cpu = *new;
	terminate(cpu->core);
	terminate(cpu->pmu);
	if (!r->has_samples)
		return 0;
	/*
	 * Rows need the flags as they were at the start. The first reason why a
	 * counter failed is kept too.
	 */
	cpu->flags = (old.flags & ~PEEMU_CPU_CPUFREQ) |
		     (cpu->flags & PEEMU_CPU_CPUFREQ);
	for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++)
		cpu->state[i] = old.state[i] ?: cpu->state[i];
	return 0;
}

static int add_total(struct report *r, const struct part *part)
{
	const uint64_t *value = part->data;
	const char *name;
	size_t i = 0;

	if (part->size < sizeof(*value))
		return -EBADMSG;
	name = report_text(r, (const char *)(value + 1));
	while (i < r->nr_totals && r->totals[i].name != name)
		i++;
	if (i == r->nr_totals) {
		if (room_for_fact(r))
			return -ECANCELED;
		r->totals = grow(r->totals, r->nr_totals++, sizeof(*r->totals));
		r->totals[i] = (struct named_total){ name, 0 };
	}
	r->totals[i].value += *value;
	return 0;
}

static int add_date_step(struct report *r, const struct part *part)
{
	const int64_t *step = part->data;

	if (part->size < sizeof(*step))
		return -EBADMSG;
	if (r->cpus)
		r->info.start_real_ns += *step;
	return 0;
}

static int add_ceiling(struct report *r, const struct part *part)
{
	if (part->size < sizeof(r->ceiling))
		return -EBADMSG;
	memcpy(&r->ceiling, part->data, sizeof(r->ceiling));
	return 0;
}

static int add_readings(struct report *r, const struct part *part)
{
	bool of_pmus = part->type >= REC_PMU_EVENTS;
	struct readings *readings = of_pmus ? &r->pmus : &r->readings;

	readings->of_pmus = of_pmus;
	if (part->type == REC_SENSORS || part->type == REC_PMU_EVENTS)
		return readings_init(readings, part->data, part->size);
	if (!readings->sensor && r->parts.nr_damage)
		return 0;
	return readings_add(readings, part->data, part->size);
}

static void add_time(struct report *r, uint64_t time)
{
	r->start = MIN(r->start, time);
	r->end = MAX(r->end, time);
}

static void scan_location(struct report *r, const struct peemu_sample *sample)
{
	const struct peemu_location *location = sample_location(r, sample);

	if (!location || !location->pc || !r->cpus ||
	    sample->header.type != PEEMU_RECORD_CPU)
		return;
	r->has_locations = true;
	r->jittered |= !!(location->flags & PEEMU_LOCATION_JITTER);
	r->has_stacks |= location->flags & PEEMU_LOCATION_STACK &&
			 !(sample->flags & PEEMU_SAMPLE_TRIGGER);
}

static int scan_record(void *context, const struct peemu_header *record)
{
	const struct peemu_sample *sample = (const void *)record;
	const struct peemu_mark *mark = (const void *)record;
	struct scan *scan = context;
	struct report *r = scan->report;

	if (record->type == PEEMU_RECORD_MARK) {
		if (!r->nr_marks && record->lost)
			r->lost_first_marks = true;
		array_add(r->marks, r->nr_marks,
			  (struct mark){ record->time_ns,
					 report_text(r, mark->label) });
		r->lost_marks += record->lost;
	} else if (is_sample(record)) {
		scan_location(r, sample);
		r->has_trigger |= !!(sample->flags & PEEMU_SAMPLE_TRIGGER);
		scan->orphans += !r->cpus;
		r->has_samples = r->cpus;
		r->has_period |= !(sample->flags & PEEMU_SAMPLE_FIRST);
		add_time(r, record->time_ns);
		scan->first_period = MIN(scan->first_period, sample->period);
	} else if (record->type != PEEMU_RECORD_SYNC) {
		scan->unknown++;
	}
	return 0;
}

static int scan_thread(void *context, const struct peemu_thread_counts *record)
{
	struct report *r = context;

	r->has_threads = true;
	r->has_target |= !!(record->flags & PEEMU_THREAD_TARGET);
	r->threads_sampled |= !!(record->flags & PEEMU_THREAD_SAMPLED);
	return 0;
}

static int scan_switches(struct report *r, const struct part *part)
{
	r->has_switches |= !!r->cpus;
	return part->size % sizeof(struct rec_cpu_switch) ? -EBADMSG : 0;
}

/* A call depends on all earlier parts, so calls after damage are left out. */
static int scan_calls(struct report *r, const struct part *part)
{
	if (r->parts.nr_damage &&
	    !symbols_are_for_samples(r->symbols, part->type, part->data,
				     part->size)) {
		r->calls_limit = MIN(r->calls_limit, part->offset);
		return 0;
	}
	r->has_trace_tables |= part->type == REC_TRACE_INSTRUCTIONS;
	if (part->type >= REC_IMPORT_FIRST)
		return 0;
	if (part->type >= REC_STREAM && part->type <= REC_CALLS)
		return streams_add(r, part);
	return symbols_add(r->symbols, part->type, part->data, part->size);
}

static int scan_part(void *context, const struct part *part)
{
	struct scan *scan = context;
	struct report *r = scan->report;

	scan->offset = part->offset;
	scan->closed = part->type == REC_END;
	switch (part->type) {
	case REC_END:
		return 0;
	case REC_META:
		return add_meta(r, part);
	case REC_SAMPLER:
		return add_sampler(r, part);
	case REC_CPU:
		return add_cpu(r, part);
	case REC_TOTAL:
		return add_total(r, part);
	case REC_DATE_STEP:
		return add_date_step(r, part);
	case REC_CEILING:
		return add_ceiling(r, part);
	case REC_OUTCOME:
		return add_outcome(r, part);
	case REC_SENSORS ... REC_PMU_READINGS:
		return add_readings(r, part);
	case REC_SAMPLES:
		return unpack_samples(&scan->unpacker, part, scan_record, scan);
	case REC_THREADS:
		return unpack_threads(r, &scan->threads, part, scan_thread, r);
	case REC_CPU_SWITCHES:
		return scan_switches(r, part);
	case REC_STACKS:
		return part->size % sizeof(struct rec_stack_block) ? -EBADMSG :
								     0;
	case REC_SPACE ... REC_IMAGE:
	case REC_TRACE_SECTIONS ... REC_TRACE_TIMESTAMPS:
		return scan_calls(r, part);
	}
	scan->unknown++;
	return 0;
}

static void warn_of_file(struct report *r, const struct scan *scan)
{
	const struct parts *parts = &r->parts;
	uint64_t damaged = 0;

	for (size_t i = 0; i < parts->nr_damage; i++)
		damaged += parts->damage[i].end - parts->damage[i].start;
	r->complete &= scan->closed && !damaged;
	if (damaged)
		report_warn(r, false,
			    "the recording is damaged at byte %" PRIu64
			    ": %" PRIu64 " bytes in %zu %s are left out%s",
			    parts->damage->start, damaged, parts->nr_damage,
			    plural(parts->nr_damage, "place", "places"),
			    r->calls_limit == UINT64_MAX ?
				    "" :
				    ", and so are all calls from there on");
	if (!scan->closed)
		report_warn(r, false,
			    "the recording is cut off, or its end damaged; "
			    "it is read up to its last whole part, at byte %" PRIu64
			    " of %" PRIu64,
			    parts->end, parts->size);
	else if (parts->end < parts->size)
		report_warn(r, false, "%" PRIu64 " %s ignored",
			    parts->size - parts->end,
			    plural(parts->size - parts->end,
				   "byte after the end of the recording is",
				   "bytes after the end of the recording are"));
	if (scan->orphans)
		report_warn(r, false,
			    "%" PRIu64
			    " %s left out, since the part that names the events is missing",
			    scan->orphans,
			    plural(scan->orphans, "sample is", "samples are"));
	if (scan->unknown)
		report_warn(r, false,
			    "%" PRIu64
			    " %s skipped; a newer peemu may show more",
			    scan->unknown,
			    plural(scan->unknown,
				   "record of an unknown type was",
				   "records of an unknown type were"));
	if (r->lost_marks)
		report_warn(r, false,
			    "%" PRIu64
			    " %s lost, so a phase may include later ones",
			    r->lost_marks,
			    plural(r->lost_marks, "mark was", "marks were"));
}

static int explain(const struct report *r, int error, uint64_t offset)
{
	progress_clear();
	if (error == -EBADMSG)
		msg_error("%s: the part at byte %" PRIu64
			  " has the right checksum but makes no sense, so its writer is at fault",
			  r->path, offset);
	else if (error != -ECANCELED)
		msg_error("cannot read %s: %s", r->path, strerror(-error));
	return -ECANCELED;
}

struct later_pass {
	const struct report *report;
	part_fn *fn;
	void *context;
	int result;
	uint64_t offset;
};

static int later_part(void *context, const struct part *part)
{
	struct later_pass *pass = context;

	if (part->type >= REC_SPACE &&
	    part->offset >= pass->report->calls_limit)
		return 0;
	pass->offset = part->offset;
	pass->result = pass->fn(pass->context, part);
	return pass->result;
}

int report_parts(struct report *r, unsigned int first, unsigned int last,
		 part_fn *fn, void *context)
{
	struct later_pass pass = { .report = r, .fn = fn, .context = context };
	int ret = parts_each(&r->parts, first, last, later_part, &pass);

	if (ret == -EBADMSG || ret != pass.result)
		return explain(r, ret, pass.offset);
	return ret;
}

static int open_file(struct report *r)
{
	int fd = strcmp(r->path, "-") ? open(r->path, O_RDONLY | O_CLOEXEC) :
					dup(STDIN_FILENO);
	int ret = fd < 0 ? -errno : parts_open(&r->parts, fd);

	if (r->parts.spool_failed)
		msg_error("cannot copy %s to a file in %s: %s; set TMPDIR to a folder with room for it",
			  r->path, parts_spool_folder(), strerror(-ret));
	else if (ret == PARTS_EMPTY)
		msg_error("%s holds no recording: it is empty, or cut off in its header",
			  r->path);
	else if (ret == PARTS_FOREIGN)
		msg_error("%s is not a recording; peemu record makes one, and peemu import converts another tool's trace",
			  r->path);
	else if (ret == PARTS_MANGLED)
		msg_error("%s is a recording that was changed as if it were text; copy it again in binary mode, or through base64",
			  r->path);
	else if (ret == PARTS_NEWER)
		msg_error("%s is damaged, or has format version %u where this peemu reads up to %u; try a newer one",
			  r->path, r->parts.header.version, REC_VERSION);
	else if (ret == -EISDIR)
		msg_error("%s is a folder, not a recording; peemu import converts a CoreSight snapshot",
			  r->path);
	else if (ret)
		return explain(r, ret, 0);
	return ret;
}

/* Real time is preferred to cycles, and cycles to instructions. */
static void choose_clock(struct report *r)
{
	const struct call_stream *best = NULL;

	for (size_t i = 0; i < r->streams->nr; i++)
		if (!best || r->streams->all[i]->rec.clock < best->rec.clock)
			best = r->streams->all[i];
	r->clock = REC_CLOCK_NS;
	r->hz = NSEC_PER_SEC;
	if (best && !stream_is_timed(best) && !r->has_samples) {
		r->clock = best->rec.clock;
		r->hz = best->rec.hz;
	}
}

static void warn_of_symbols(void *report, const char *text)
{
	report_warn(report, true, "%s", text);
}

static int finish_symbols(struct report *r)
{
	const struct symbols_config config = {
		.options = r->options,
		.recording = r->path,
		.recording_id = r->parts.header.id,
		.machine = report_meta(r, REC_META_MACHINE),
		.imported = report_meta(r, REC_META_SOURCE),
		.warn = warn_of_symbols,
		.context = r,
	};

	if (symbols_finish(r->symbols, &config))
		return 0;
	return report_refuse(r, MAX_PLACES,
			     "generations of forks and overlapping ranges of code in one process",
			     "record a shorter run");
}

static int scan_file(struct report *r)
{
	struct scan scan = { .report = r, .first_period = UINT64_MAX };
	int ret = parts_check(&r->parts, scan_part, &scan);

	free(scan.unpacker.streams);
	thread_unpacker_free(&scan.threads);
	if (ret)
		return explain(r, ret, scan.offset);
	warn_of_file(r, &scan);
	/* A history that has wrapped may have lost its first marks. */
	if (r->has_samples && scan.first_period)
		r->lost_first_marks = true;
	choose_clock(r);
	return streams_finish(r) ?: finish_symbols(r);
}

/* Samples cover all of the command, but calls and marks do not. */
static bool command_gives_times(const struct report *r)
{
	return r->outcome.ending && !r->has_samples && r->clock == REC_CLOCK_NS;
}

static void find_zero(struct report *r)
{
	for (size_t i = 0; i < r->streams->nr; i++)
		if (r->streams->all[i]->measure[0] == 0)
			add_time(r, r->streams->all[i]->start);
	if (r->nr_marks) {
		qsort(r->marks, r->nr_marks, sizeof(*r->marks), by_u64);
		if (r->start > r->end)
			add_time(r, r->marks->time);
	}
	if (r->start > r->end)
		add_time(r, r->outcome.ending ? r->outcome.start :
						r->info.start_ns);
	/* Time counts from the sampler's start, as it does in peemu stat. */
	r->zero = r->has_samples && r->info.start_ns < r->start ?
			  r->info.start_ns :
			  r->start;
	if (command_gives_times(r) && r->outcome.start < r->zero)
		r->zero = r->outcome.start;
}

/* Seconds since the zero, or a trace's own units if its clock is not time. */
static double report_seconds(const struct report *report, uint64_t time)
{
	double units = (int64_t)(time - report->zero);

	return report->clock == REC_CLOCK_NS ? units / 1e9 : units;
}

/* Whether @time is more than two periods after the @last sample. */
static bool after_samples(const struct report *r, uint64_t last, uint64_t time)
{
	return r->has_samples && time > last &&
	       (time - last) / 2 > r->info.period_ns;
}

static int apply_cut(struct report *r)
{
	uint64_t first = MAX(r->start, r->from);
	uint64_t last = MIN(r->end, r->to);
	size_t kept = 0;

	r->measured = last > first ? last - first : 0;
	if (command_gives_times(r)) {
		add_time(r, r->outcome.start);
		add_time(r, r->outcome.end);
	}
	/* With no period and no call, only the marks show how long it lasted. */
	if (r->nr_marks && !r->has_period && !r->streams->nr)
		r->end = MAX(r->end, r->marks[r->nr_marks - 1].time);
	if (r->from > r->end || r->to < r->start) {
		msg_error("%s has nothing between --from and --to: it runs from %.9g to %.9g %s",
			  r->path, report_seconds(r, r->start),
			  report_seconds(r, r->end),
			  r->clock == REC_CLOCK_NS ? "s" :
						     clock_unit(r->clock));
		return -ECANCELED;
	}
	r->start = MAX(r->start, r->from);
	r->end = MIN(r->end, r->to);
	for (size_t i = 0; i < r->nr_marks; i++) {
		if (r->marks[i].time < r->from)
			r->mark_before = r->marks[i].label;
		else if (r->marks[i].time <= r->to)
			r->marks[kept++] = r->marks[i];
	}
	r->nr_marks = kept;
	if (kept && after_samples(r, last, r->marks[kept - 1].time))
		report_warn(r, false,
			    "the samples end at %.3f s and the marks at %.3f s, so the last phases have times but no totals; if the history was full, raise evbuffer or evdelay",
			    report_seconds(r, last),
			    report_seconds(r, r->marks[kept - 1].time));
	return 0;
}

static int find_process(void *context, struct thread_sums *sums)
{
	const struct report *r = context;

	for (size_t i = 0; i < sums->processes.nr; i++)
		if (options_want_process(r->options, sums->processes.row[i].pid,
					 sums->processes.row[i].process))
			return 1;
	return 0;
}

/* A --process that matches nothing is a mistake, and not an empty report. */
static int check_process(struct report *r)
{
	int found;

	if (!r->options->process)
		return 0;
	for (size_t i = 0; i < r->streams->nr; i++)
		if (!r->streams->all[i]->left_out)
			return 0;
	found = report_threads(r, r->options->phases, find_process, r);
	if (!found)
		msg_error("%s has%s no process '%s'; --view processes lists them",
			  r->path,
			  report_is_cut(r) ? ", between --from and --to," : "",
			  r->options->process);
	return found > 0 ? 0 : -ECANCELED;
}

static int load(struct report *r)
{
	struct cut cut;

	if (open_file(r) || scan_file(r))
		return -ECANCELED;
	rotation_init(&r->rotation, &r->info, r->cpus, false);
	rotation_init(&r->ddr_rotation, &r->info, r->cpus, true);
	find_zero(r);
	profile_start(&r->profile, 0);
	if (cut_find(r, &cut))
		return -ECANCELED;
	r->from = cut.from;
	r->to = cut.to;
	if (replay_into_profile(r))
		return -ECANCELED;
	r->end = MAX(r->end, r->profile.end);
	r->complete &= !r->profile.lost_events && !r->profile.damaged;
	return apply_cut(r) ?: check_process(r) ?: sampled_start(r);
}

struct report *report_open(const char *path,
			   const struct report_options *options)
{
	struct report *r = zalloc(1, sizeof(*r));

	r->path = path;
	r->options = options;
	r->parts.fd = -1;
	r->start = UINT64_MAX;
	r->to = UINT64_MAX;
	r->complete = true;
	r->calls_limit = UINT64_MAX;
	pool_init(&r->pool);
	r->symbols = symbols_new();
	r->streams = zalloc(1, sizeof(*r->streams));
	if (!load(r))
		return r;
	report_close(r);
	return NULL;
}

void report_close(struct report *r)
{
	if (!r)
		return;
	parts_close(&r->parts);
	profile_free(&r->profile);
	profile_free(&r->sampled);
	accounts_free(r->accounts);
	frame_finder_free(r->finder);
	sites_free(r->sites);
	streams_free(r->streams);
	symbols_free(r->symbols);
	map_free(&r->texts);
	pool_free(&r->pool);
	readings_free(&r->readings);
	readings_free(&r->pmus);
	free(r->cpus);
	free(r->metas);
	free(r->marks);
	free(r->totals);
	free(r->warnings);
	free(r);
}
