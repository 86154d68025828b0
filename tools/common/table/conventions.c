// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "common/table/conventions.h"
#include "common/util/util.h"

#define PATTERN_LEN 32

/* The first rule that matches a column applies. */
struct column_rule {
	int value;
	const char *patterns; /* wildcards, with a space after each */
	const char *beside; /* if not NULL, a column that the table must have */
};

static const struct column_rule number_kinds[] = {
	{ KIND_ID, "pid tid cpu depth line instance source *_id ", NULL },
	{ KIND_OF_METRIC, "old new change value total ", "metric" },
};

static const struct column_rule text_kinds[] = {
	{ KIND_NOTE, "flags note *_note evidence ", NULL },
	{ KIND_DESCRIPTION, "description text ", NULL },
	{ KIND_BAR, "bar ", NULL },
	{ KIND_NAME, "name ", "metric" },
	{ KIND_NAME, "function caller *module region process thread ", NULL },
	{ KIND_NAME,
	  "task mark path file inlined_at section disassembly source ", NULL },
};

static const struct column_rule ranks[] = {
	{ RANK_USEFUL, "module file line ", "disassembly" },
	{ RANK_HEADLINE, "function ", "disassembly" },
	{ RANK_USEFUL, "module ", "file" },
	{ RANK_HEADLINE, "function file ", "file" },
	{ RANK_USEFUL, "module ", "caller" },
	{ RANK_USEFUL, "module ", "depth" },
	{ RANK_HEADLINE, "instructions* cycles* ", "class" },
	{ RANK_HEADLINE, "instructions ", "integer_pct" },
	{ RANK_USEFUL, "module ", "integer_pct" },
	{ RANK_HEADLINE, "module ", "function" },
	{ RANK_KEY, "time_s cpu phase metric name address depth ", NULL },
	{ RANK_KEY, "function caller module region process thread ", NULL },
	{ RANK_KEY, "line section disassembly bar from_* below_* ", NULL },
	{ RANK_KEY, "event alias set master operation call size_bytes ", NULL },
	{ RANK_KEY, "pid tid instance class kind ", NULL },
	{ RANK_HEADLINE, "self_pct total_pct busy_pct ", NULL },
	{ RANK_HEADLINE, "stall_*_pct* wbuf_full_pct* ", NULL },
	{ RANK_HEADLINE, "old new change_pct total unit mean value ", NULL },
	{ RANK_HEADLINE, "count executions run_ns mb_s mark task ", NULL },
	{ RANK_HEADLINE, "instructions instructions_pct ", "class" },
	{ RANK_HEADLINE, "instructions ", "load_pct" },
	{ RANK_HEADLINE, "ddr_mb_s ddr_util_pct cpu_mem*_mb_s ", NULL },
	{ RANK_LOW, "*off_ns visits interval_s opcode path change ", NULL },
	{ RANK_LOW, "caller_module inlined* power_readings ", NULL },
	{ RANK_DETAIL, "min_* switches *ddr_*cycles total_error_pct ", NULL },
	{ RANK_DETAIL,
	  "*ddr_reads *ddr_writes *ddr_*accesses size unused_bytes ", NULL },
	{ RANK_DETAIL, "total_samples ", NULL },
	{ RANK_HIGH, "calls *samples self_ns total_ns ci95_* ", NULL },
	{ RANK_HIGH, "p50* p99* peak start_s duration_s ", NULL },
	{ RANK_HIGH, "mean_* max_* energy_j ", "region" },
	{ RANK_HIGH, "mean_us ipc ipc:? cpi late_us temp_c power_w ", NULL },
	{ RANK_USEFUL, "*cycles *cycles:? *_ipc *_pct *_pct[:@]* *mhz ", NULL },
	{ RANK_USEFUL, "*_per_access *_mb_s@* peak_time_s energy_j ", NULL },
};

static const struct {
	const char *ending;
	enum column_kind kind;
} units[] = {
	{ "_per_s", KIND_NUMBER },    { "mb_s", KIND_NUMBER },
	{ "time_s", KIND_INSTANT },   { "start_s", KIND_INSTANT },
	{ "end_s", KIND_INSTANT },    { "_s", KIND_SECONDS },
	{ "_ms", KIND_MILLISECONDS }, { "_us", KIND_MICROSECONDS },
	{ "_ns", KIND_NANOSECONDS },  { "_ns_per_call", KIND_NANOSECONDS },
	{ "_bytes", KIND_BYTES },
};

int column_index(const struct table *table, const char *name)
{
	for (unsigned int i = 0; i < table->nr_columns; i++)
		if (!strcmp(table->columns[i].name, name))
			return i;
	return -1;
}

static bool matches(const char *patterns, const char *name)
{
	char pattern[PATTERN_LEN];

	for (size_t len; *patterns; patterns += len + 1) {
		len = strcspn(patterns, " ");
		*(char *)mempcpy(pattern, patterns, len) = '\0';
		if (!fnmatch(pattern, name, 0))
			return true;
	}
	return false;
}

static int apply(const struct column_rule *rules, size_t nr,
		 const struct table *table, const char *name, int otherwise)
{
	for (const struct column_rule *rule = rules; rule < rules + nr; rule++)
		if (matches(rule->patterns, name) &&
		    (!rule->beside || column_index(table, rule->beside) >= 0))
			return rule->value;
	return otherwise;
}

enum column_kind unit_kind(const char *name)
{
	size_t len = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		size_t size = strlen(units[i].ending);

		/* A region's time is the metric "ns", with nothing before it. */
		if (size <= len ? !strcmp(name + len - size, units[i].ending) :
				  !strcmp(name, units[i].ending + 1))
			return units[i].kind;
	}
	return KIND_NUMBER;
}

size_t heading_length(const char *name)
{
	enum column_kind kind = unit_kind(name);
	const char *unit = strrchr(name, '_');

	if (kind < KIND_SECONDS || kind > KIND_NANOSECONDS || !unit ||
	    !strcmp(unit, "_call"))
		return strlen(name);
	return unit - name;
}

struct convention column_convention(const struct table *table, unsigned int i)
{
	const char *name = table->columns[i].name;
	struct convention convention = {
		.rank = apply(ranks, ARRAY_SIZE(ranks), table, name,
			      RANK_USUAL),
	};

	if (table->columns[i].left)
		convention.kind = apply(text_kinds, ARRAY_SIZE(text_kinds),
					table, name,
					*name ? KIND_LABEL : KIND_NOTE);
	else
		convention.kind = apply(number_kinds, ARRAY_SIZE(number_kinds),
					table, name, unit_kind(name));
	return convention;
}
