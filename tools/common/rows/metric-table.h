/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The metrics of a CPU's counts, as rows of struct formula in metrics.c. Where two
 * rows share a name, the first whose events were counted is used.
 */
/* clang-format off */
#define MISSES(name, misses, accesses)                                     \
	{ name "_miss_pct", misses, accesses, 100, 2, STALL_NONE, 0, NULL }, \
	{ name "_mpki", misses, "instructions", 1000, 3, STALL_NONE, 0, NULL }
#define STALL(name, event, cause, about) \
	{ name "_pct", event, "cycles", 100, 2, STALL_##cause, 0, about }
#define TRAFFIC(name, cache, refills, write_backs, about)                  \
	{ name "_mb_s", refills, write_backs, 64, 2, STALL_NONE, \
	  DDR_BEHIND_##cache, about }

{ "ipc", "instructions", "cycles", 1, 3, STALL_NONE, 0, NULL },
MISSES("l1i", "l1i_cache_refill", "l1i_cache"),
MISSES("l1d", "l1d_cache_refill", "l1d_cache"),
MISSES("l2d", "l2d_cache_refill", "l2d_cache"),
MISSES("l3d", "l3d_cache_refill", "l3d_cache"),
MISSES("ll", "ll_cache_miss_rd", "ll_cache_rd"),
MISSES("itlb", "l1i_tlb_refill", "l1i_tlb"),
MISSES("dtlb", "l1d_tlb_refill", "l1d_tlb"),
MISSES("l2tlb", "l2d_tlb_refill", "l2d_tlb"),
MISSES("branch", "br_mis_pred_retired", "br_retired"),
MISSES("branch", "br_mis_pred", "br_pred"),

/*
 * The lines that the last cache fetches and writes back. They have 64 bytes on all
 * known cores with these events. None of them counts an L3's write-backs.
 */
TRAFFIC("cpu_mem", L2, "l2d_cache_refill", "l2d_cache_wb", CPU_MEM_NOTE),
TRAFFIC("cpu_mem_read", L3, "l3d_cache_refill", "l3d_cache_refill",
	CPU_MEM_NOTE " and writes"),

/*
 * Stalls, as shares of the cycles. Events overlap, so none is added to another.
 *
 * The architecture's events, from Linux's pmu-events/arch/arm64/
 * common-and-microarch.json. The ARM1176, A8 and A9 have the first under other
 * codes, and the A9 has the last.
 */
STALL("stall_frontend", "stall_frontend", FRONTEND, "no instruction was ready"),
STALL("stall_backend", "stall_backend", BACKEND, "an instruction was held up"),
STALL("stall_memory", "stall_backend_mem", MEMORY, "part of backend"),
STALL("stall_any", "stall", OTHER, "nothing issued; overlaps the others"),

/* Cortex-A55, from Linux's pmu-events/arch/arm64/arm/cortex-a55/pipeline.json. */
STALL("stall_icache", "stall_frontend_cache", FRONTEND, "part of frontend"),
STALL("stall_itlb", "stall_frontend_tlb", FRONTEND, "part of frontend"),
STALL("stall_load", "stall_backend_ld", MEMORY, "part of backend"),
STALL("stall_dcache", "stall_backend_ld_cache", MEMORY, "part of load"),
STALL("stall_dtlb", "stall_backend_ld_tlb", MEMORY, "part of load"),
STALL("stall_store", "stall_backend_st", MEMORY, "part of backend"),
STALL("stall_interlock", "stall_backend_ilock", OTHER,
      "for an earlier result; part of backend"),
STALL("stall_address", "stall_backend_ilock_agu", OTHER, "part of interlock"),
STALL("stall_simd", "stall_backend_ilock_fpu", OTHER, "part of interlock"),

/*
 * Cortex-A53, from cortex-a53/pipeline.json. The first four count cycles with an
 * empty instruction queue, which a later stage may spend stalled as well.
 */
STALL("stall_icache", "ic_dep_stall", FRONTEND, "front end; may overlap itlb"),
STALL("stall_itlb", "iutlb_dep_stall", FRONTEND,
      "front end; may overlap icache"),
STALL("stall_decode", "decode_dep_stall", FRONTEND,
      "front end: a pre-decode error"),
STALL("stall_fetch_other", "other_iq_dep_stall", FRONTEND,
      "the rest of the front end"),
STALL("stall_dcache", "ld_dep_stall", MEMORY,
      "a load missed; may overlap the front end"),
STALL("stall_store", "st_dep_stall", MEMORY, "may overlap the front end"),
STALL("stall_address", "agu_dep_stall", OTHER, "for a load's or store's address"),
STALL("stall_simd", "simd_dep_stall", OTHER, "for NEON or floating point"),
STALL("stall_result", "other_interlock_stall", OTHER, "for any other result"),

/*
 * Cortex-A9, from libpfm4's arm_cortex_a9_events.h, which calls all but stall_l1d
 * approximate. The A17 has stall_l1i and stall_itlb too.
 */
STALL("stall_icache", "stall_l1i", FRONTEND, "approximate; may overlap others"),
STALL("stall_itlb", "stall_itlb", FRONTEND, "approximate; may overlap others"),
STALL("stall_dcache", "stall_l1d", MEMORY, "may overlap others"),
STALL("stall_dtlb", "stall_dtlb", MEMORY, "approximate; may overlap others"),
STALL("stall_store", "stall_write", MEMORY, "approximate; may overlap others"),
STALL("stall_preload", "stall_pld", MEMORY, "approximate; may overlap others"),
STALL("stall_barrier", "stall_dmb", OTHER, "approximate; may overlap others"),

/* Cortex-A8, from arm_cortex_a8_events.h. It counts no stall on a load. */
STALL("stall_neon_result", "stall_neon_mrc", OTHER, "may overlap others"),
STALL("stall_neon_queue", "stall_neon_full", OTHER, "may overlap others"),
STALL("wbuf_full", "wbuf_full", OTHER, "only a store stalls on it"),

/* ARM1176, from arm_1176_events.h. */
STALL("stall_interlock", "stall_data_dep", OTHER, "for an earlier result"),
STALL("stall_memory", "stall_lsu_full", MEMORY,
      "the load and store queue was full"),

#undef MISSES
#undef STALL
#undef TRAFFIC
	/* clang-format on */
