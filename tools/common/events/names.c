// SPDX-License-Identifier: MIT
/* The tables of events, aliases and sets, and the look-ups in them. */
#include <peemu/events.h>

/*
 * An unknown ARMv7 core is taken to have the codes 0x00, 0x03, 0x04, 0x08 and
 * 0x10 to 0x12. The others are optional, and one that the core lacks reads zero.
 */
#define V7_REQUIRED_EVENTS 0x70119U

const struct peemu_event_row peemu_event_rows[] = {
#define PEEMU_EVENT(code, owner, ...) { code, owner },
#include "event-table.h"
#undef PEEMU_EVENT
};

const char peemu_event_names[] =
#define PEEMU_EVENT(code, owner, name, ...) name "\0"
#include "event-table.h"
#undef PEEMU_EVENT
	;

const char peemu_event_aliases[] =
	/* An alias that is listed again means another event on other cores. */
	"cycles\0cycles\0"
	"ccnt\0cycles\0"
	"inst_retired\0instructions\0"
	"l1i_miss\0l1i_cache_refill\0"
	"l1d_miss\0l1d_cache_refill\0"
	"l1d_access\0l1d_cache\0"
	"l2_miss\0l2d_cache_refill\0"
	"l2_access\0l2d_cache\0"
	"cache_misses\0l1d_cache_refill\0"
	"cache_references\0l1d_cache\0"
	"branch_misses\0br_mis_pred\0"
	"branches\0br_retired\0"
	"branches\0pc_write_retired\0"
	"branches\0br_pred\0"
	"branch_instructions\0br_retired\0"
	"branch_instructions\0pc_write_retired\0"
	"branch_instructions\0br_pred\0"
	"stalled_cycles_frontend\0stall_frontend\0"
	"stalled_cycles_backend\0stall_backend\0"
	"l1_dcache_loads\0l1d_cache\0"
	"l1_dcache_load_misses\0l1d_cache_refill\0"
	"l1_icache_loads\0l1i_cache\0"
	"l1_icache_load_misses\0l1i_cache_refill\0"
	"dtlb_load_misses\0l1d_tlb_refill\0"
	"itlb_load_misses\0l1i_tlb_refill\0";

/*
 * A core with few counters takes only the first members of a set. So the two
 * events of a ratio are listed next to each other.
 */
const char peemu_event_sets[] =
	"default\0l1i_cache_refill\0l2d_cache_refill\0l1d_cache_refill\0"
	"l1d_cache\0\0"
	"cache\0l1d_cache_refill\0l1d_cache\0l2d_cache_refill\0l2d_cache\0"
	"l1i_cache_refill\0l1i_cache\0\0"
	"branch\0br_mis_pred\0br_pred\0instructions\0br_retired\0"
	"br_mis_pred_retired\0pc_write_retired\0\0"
	"tlb\0l1d_tlb_refill\0l1i_tlb_refill\0instructions\0l1d_tlb\0"
	"l2d_tlb_refill\0l2d_tlb\0\0"
	"memory\0mem_access\0bus_access\0l2d_cache_refill\0l2d_cache_wb\0"
	"ld_retired\0st_retired\0l1d_cache_refill\0l1d_cache_wb\0\0"
	"ipc\0instructions\0stall_frontend\0stall_backend\0\0"
	/* Each core has only some of these: its totals first, then their parts. */
	"topdown\0stall_frontend\0stall_backend\0stall_backend_mem\0stall\0"
	"stall_backend_ld\0stall_backend_st\0stall_backend_ilock\0"
	"stall_frontend_cache\0stall_backend_ld_cache\0stall_backend_ld_tlb\0"
	"stall_frontend_tlb\0stall_backend_ilock_agu\0stall_backend_ilock_fpu\0"
	"ld_dep_stall\0st_dep_stall\0ic_dep_stall\0agu_dep_stall\0"
	"simd_dep_stall\0other_interlock_stall\0other_iq_dep_stall\0"
	"iutlb_dep_stall\0decode_dep_stall\0"
	"stall_l1d\0stall_l1i\0stall_write\0stall_dtlb\0stall_itlb\0"
	"stall_dmb\0stall_pld\0"
	"stall_neon_mrc\0stall_neon_full\0wbuf_full\0"
	"stall_lsu_full\0stall_data_dep\0\0";

const char *peemu_word_next(const char *word)
{
	while (*word++)
		;
	return word;
}

char peemu_word_fold(char c)
{
	if (c >= 'A' && c <= 'Z')
		return c - 'A' + 'a';
	return c == '-' ? '_' : c;
}

int peemu_word_is(const char *word, unsigned int len, const char *name)
{
	for (; len && *word; len--)
		if (peemu_word_fold(*word++) != *name++)
			return 0;
	return !*name;
}

unsigned int peemu_event_max(const struct peemu_pmu_id *id)
{
	if (id->version == PEEMU_PMU_NONE || id->version == PEEMU_PMU_V3P1)
		return 0xffff;
	return id->version == PEEMU_PMU_V3 ? 0x3ff : 0xff;
}

/* Returns 1 or 0, or -1 if PMCEID says nothing about @code. */
static PEEMU_COLD int pmceid_reports(const struct peemu_pmu_id *id,
				     unsigned int code)
{
	unsigned long long bits = code < 0x40 ? id->ceid : id->ceid_ext;
	/* A 64-bit shift by a variable would need libgcc on some cores. */
	unsigned int half = code & 32 ? bits >> 32 : bits;

	if (!id->has_ceid || (code & ~0x403fU))
		return -1;
	return half >> (code & 31) & 1;
}

int peemu_event_row_applies(const struct peemu_pmu_id *id,
			    const struct peemu_event_row *row)
{
	const struct peemu_core *core = peemu_core_find(id->midr);

	if (core && peemu_core_has(core, row->owner, row->code))
		return 1;
	if (row->owner != PEEMU_ARCH || id->version < PEEMU_PMU_V1)
		return 0;
	if (id->has_ceid)
		return pmceid_reports(id, row->code) > 0;
	if (core)
		return 0;
	if (id->version > PEEMU_PMU_V2)
		return 1;
	return row->code < 32 && V7_REQUIRED_EVENTS >> row->code & 1;
}

const char *peemu_event_name(const struct peemu_pmu_id *id, unsigned int code)
{
	const struct peemu_event_row *row = peemu_event_rows;
	const char *name = peemu_event_names;

	for (; *name; name = peemu_word_next(name), row++)
		if (row->code == code && peemu_event_row_applies(id, row))
			return name;
	return NULL;
}

int peemu_event_code(const struct peemu_pmu_id *id, const char *canonical)
{
	const struct peemu_event_row *row = peemu_event_rows;
	const char *name = peemu_event_names;

	for (; *name; name = peemu_word_next(name), row++)
		if (peemu_word_is(canonical, PEEMU_WHOLE, name) &&
		    peemu_event_row_applies(id, row))
			return row->code;
	return -1;
}

int peemu_event_missing(const struct peemu_pmu_id *id, unsigned int code)
{
	int reported = pmceid_reports(id, code);

	if (reported >= 0)
		return !reported;
	return peemu_core_find(id->midr) && !peemu_event_name(id, code);
}

const char *peemu_event_resolve(const struct peemu_pmu_id *id, const char *word,
				unsigned int len)
{
	const char *found = NULL;
	const char *name, *event;

	for (name = peemu_event_names; *name; name = peemu_word_next(name))
		if (peemu_word_is(word, len, name))
			return name;

	for (name = peemu_event_aliases; *name; name = peemu_word_next(event)) {
		event = peemu_word_next(name);
		if (!peemu_word_is(word, len, name))
			continue;
		if (!id || peemu_event_code(id, event) >= 0)
			return event;
		if (!found)
			found = event;
	}
	return found;
}

const char *peemu_event_canonical(const char *name)
{
	return peemu_event_resolve(NULL, name, PEEMU_WHOLE);
}

const char *peemu_event_set_next(const char *set)
{
	while (*set)
		set = peemu_word_next(set);
	return set + 1;
}

const char *peemu_event_set_find(const char *word, unsigned int len)
{
	const char *set;

	for (set = peemu_event_sets; *set; set = peemu_event_set_next(set))
		if (peemu_word_is(word, len, set))
			return set;
	return NULL;
}
