/* SPDX-License-Identifier: MIT */
/*
 * The rest of event-table.h: codes that each core defines for itself. Where one
 * counts what a common event counts, it takes that event's name.
 *
 * A row's owner has that event. cores.c says which rows other cores share.
 */

/* The ARM1176 is older than the common codes. */
PEEMU_EVENT(0x00, PEEMU_ARM1176, "l1i_cache_refill", "Instruction cache misses")
PEEMU_EVENT(0x01, PEEMU_ARM1176, "stall_frontend",
	    "Cycles with the instruction buffer empty")
PEEMU_EVENT(0x02, PEEMU_ARM1176, "stall_data_dep",
	    "Cycles waiting for an earlier result")
PEEMU_EVENT(0x03, PEEMU_ARM1176, "l1i_tlb_refill",
	    "Instruction micro-TLB misses")
PEEMU_EVENT(0x04, PEEMU_ARM1176, "l1d_tlb_refill", "Data micro-TLB misses")
PEEMU_EVENT(0x05, PEEMU_ARM1176, "br_retired",
	    "Branches executed, taken or not")
PEEMU_EVENT(0x06, PEEMU_ARM1176, "br_mis_pred", "Branches predicted wrongly")
PEEMU_EVENT(0x07, PEEMU_ARM1176, "instructions", "Instructions executed")
PEEMU_EVENT(0x09, PEEMU_ARM1176, "l1d_cacheable",
	    "Data cache accesses to cacheable memory")
PEEMU_EVENT(0x0a, PEEMU_ARM1176, "l1d_cache",
	    "Data cache accesses, cacheable or not")
PEEMU_EVENT(0x0b, PEEMU_ARM1176, "l1d_cache_refill", "Data cache misses")
PEEMU_EVENT(0x0c, PEEMU_ARM1176, "l1d_cache_wb",
	    "Write-backs from the data cache")
PEEMU_EVENT(0x0d, PEEMU_ARM1176, "pc_write_retired",
	    "Instructions that changed the PC")
PEEMU_EVENT(0x0f, PEEMU_ARM1176, "l2d_tlb_refill", "Main TLB misses")
PEEMU_EVENT(0x10, PEEMU_ARM1176, "ext_mem_req",
	    "Data accesses that left the core")
PEEMU_EVENT(0x11, PEEMU_ARM1176, "stall_lsu_full",
	    "Cycles with the load and store queue full")
PEEMU_EVENT(0x12, PEEMU_ARM1176, "wbuf_drain",
	    "Times that the write buffer was drained")
PEEMU_EVENT(0x20, PEEMU_ARM1176, "ext_out0",
	    "Cycles with the trace unit's output 0 high")
PEEMU_EVENT(0x21, PEEMU_ARM1176, "ext_out1",
	    "Cycles with the trace unit's output 1 high")
PEEMU_EVENT(0x22, PEEMU_ARM1176, "ext_out", "Both of the trace unit's outputs")
PEEMU_EVENT(0x23, PEEMU_ARM1176, "br_call", "Function calls executed")
PEEMU_EVENT(0x24, PEEMU_ARM1176, "br_return_retired",
	    "Function returns executed")
PEEMU_EVENT(0x25, PEEMU_ARM1176, "br_return_pred", "Function returns predicted")
PEEMU_EVENT(0x26, PEEMU_ARM1176, "br_return_mis_pred",
	    "Function returns predicted wrongly")
PEEMU_EVENT(0xff, PEEMU_ARM1176, "cpu_cycles", "Cycles, by their event code")

/* Cortex-A8 */
PEEMU_EVENT(0x40, PEEMU_A8, "wbuf_full", "Cycles with the write buffer full")
PEEMU_EVENT(0x41, PEEMU_A8, "l2_st_merged", "Stores merged in the L2 cache")
PEEMU_EVENT(0x42, PEEMU_A8, "l2_st_buffered",
	    "Bufferable stores sent to the L2 cache")
PEEMU_EVENT(0x43, PEEMU_A8, "l2d_cache", "L2 cache accesses")
PEEMU_EVENT(0x44, PEEMU_A8, "l2d_cache_refill", "L2 cache misses")
PEEMU_EVENT(0x45, PEEMU_A8, "bus_access_rd", "Read transfers on the AXI bus")
PEEMU_EVENT(0x46, PEEMU_A8, "bus_access_wr", "Write transfers on the AXI bus")
PEEMU_EVENT(0x47, PEEMU_A8, "replay", "Memory accesses that had to be repeated")
PEEMU_EVENT(0x48, PEEMU_A8, "replay_unaligned",
	    "Unaligned accesses that had to be repeated")
PEEMU_EVENT(0x49, PEEMU_A8, "l1d_hash_miss",
	    "L1 data misses that the way hash caused")
PEEMU_EVENT(0x4a, PEEMU_A8, "l1i_hash_miss",
	    "L1 instruction misses that the way hash caused")
PEEMU_EVENT(0x4b, PEEMU_A8, "l1d_page_alias",
	    "L1 data accesses with a page colour conflict")
PEEMU_EVENT(0x4c, PEEMU_A8, "l1d_neon_hit", "NEON accesses that hit in L1")
PEEMU_EVENT(0x4d, PEEMU_A8, "l1d_neon", "Cacheable NEON accesses to L1")
PEEMU_EVENT(0x4e, PEEMU_A8, "l2_neon", "NEON accesses to L2")
PEEMU_EVENT(0x4f, PEEMU_A8, "l2_neon_hit", "NEON accesses that hit in L2")
PEEMU_EVENT(0x50, PEEMU_A8, "l1i_cache", "L1 instruction cache accesses")
PEEMU_EVENT(0x51, PEEMU_A8, "br_return_mis_pred",
	    "Function returns predicted wrongly")
PEEMU_EVENT(0x52, PEEMU_A8, "br_dir_mis_pred",
	    "Branches whose direction was mispredicted")
PEEMU_EVENT(0x53, PEEMU_A8, "br_pred_taken", "Branches predicted to be taken")
PEEMU_EVENT(0x54, PEEMU_A8, "br_taken", "Predictable branches that were taken")
PEEMU_EVENT(0x55, PEEMU_A8, "op_issued", "Operations issued")
PEEMU_EVENT(0x56, PEEMU_A8, "stall_frontend",
	    "Cycles with no instruction ready to issue")
PEEMU_EVENT(0x57, PEEMU_A8, "inst_issued", "Instructions issued")
PEEMU_EVENT(0x58, PEEMU_A8, "stall_neon_mrc",
	    "Cycles waiting for a value from NEON")
PEEMU_EVENT(0x59, PEEMU_A8, "stall_neon_full", "Cycles with a NEON queue full")
PEEMU_EVENT(0x5a, PEEMU_A8, "neon_both_busy",
	    "Cycles with NEON and the integer core both busy")
PEEMU_EVENT(0x70, PEEMU_A8, "ext_in0", "Events on the PMU's external input 0")
PEEMU_EVENT(0x71, PEEMU_A8, "ext_in1", "Events on the PMU's external input 1")
PEEMU_EVENT(0x72, PEEMU_A8, "ext_in", "Events on both of its external inputs")

/* Cortex-A9 */
PEEMU_EVENT(0x40, PEEMU_A9, "java_hw", "Java bytecodes decoded in hardware")
PEEMU_EVENT(0x41, PEEMU_A9, "java_sw", "Java bytecodes left to software")
PEEMU_EVENT(0x42, PEEMU_A9, "java_branch", "Backward branches in Java bytecode")
PEEMU_EVENT(0x50, PEEMU_A9, "snoop_miss",
	    "Line fills that no other core could serve")
PEEMU_EVENT(0x51, PEEMU_A9, "ext_snoop", "Line fills served by another core")
PEEMU_EVENT(0x60, PEEMU_A9, "stall_l1i",
	    "Cycles waiting for an instruction line")
PEEMU_EVENT(0x61, PEEMU_A9, "stall_l1d", "Cycles waiting for a data line")
PEEMU_EVENT(0x62, PEEMU_A9, "stall_tlb", "Cycles waiting for a page table walk")
PEEMU_EVENT(0x63, PEEMU_A9, "strex_pass", "Exclusive stores that succeeded")
PEEMU_EVENT(0x64, PEEMU_A9, "strex_fail", "Exclusive stores that failed")
PEEMU_EVENT(0x65, PEEMU_A9, "l1d_evict", "Lines evicted from the L1 data cache")
PEEMU_EVENT(0x66, PEEMU_A9, "stall", "Cycles in which nothing issued")
PEEMU_EVENT(0x67, PEEMU_A9, "stall_frontend",
	    "Cycles with no instruction ready to issue")
PEEMU_EVENT(0x68, PEEMU_A9, "instructions",
	    "Instructions renamed: speculation included")
PEEMU_EVENT(0x69, PEEMU_A9, "linefill", "Data lines fetched over the bus")
PEEMU_EVENT(0x6a, PEEMU_A9, "prefetch_linefill",
	    "Data lines that the prefetcher fetched")
PEEMU_EVENT(0x6b, PEEMU_A9, "prefetch_hit",
	    "Hits in lines of a prefetched stream")
PEEMU_EVENT(0x6e, PEEMU_A9, "br_return_pred",
	    "Function returns that could be predicted")
PEEMU_EVENT(0x70, PEEMU_A9, "pipe0_spec",
	    "Instructions started in the main pipeline")
PEEMU_EVENT(0x71, PEEMU_A9, "pipe1_spec",
	    "Instructions started in the second pipeline")
PEEMU_EVENT(0x72, PEEMU_A9, "ldst_spec", "Loads and stores started")
PEEMU_EVENT(0x73, PEEMU_A9, "vfp_spec", "Floating-point instructions started")
PEEMU_EVENT(0x74, PEEMU_A9, "ase_spec", "NEON instructions started")
PEEMU_EVENT(0x80, PEEMU_A9, "stall_pld",
	    "Cycles with every preload slot in use")
PEEMU_EVENT(0x81, PEEMU_A9, "stall_write",
	    "Cycles waiting for writes to memory")
PEEMU_EVENT(0x82, PEEMU_A9, "stall_itlb",
	    "Cycles lost to main TLB misses on fetches")
PEEMU_EVENT(0x83, PEEMU_A9, "stall_dtlb",
	    "Cycles lost to main TLB misses on data")
PEEMU_EVENT(0x84, PEEMU_A9, "stall_iutlb",
	    "Cycles lost to instruction micro-TLB misses")
PEEMU_EVENT(0x85, PEEMU_A9, "stall_dutlb",
	    "Cycles lost to data micro-TLB misses")
PEEMU_EVENT(0x86, PEEMU_A9, "stall_dmb", "Cycles waiting for a DMB barrier")
PEEMU_EVENT(0x8a, PEEMU_A9, "clock_int", "Cycles with the integer core clocked")
PEEMU_EVENT(0x8b, PEEMU_A9, "clock_de", "Cycles with the data engine clocked")
PEEMU_EVENT(0x8c, PEEMU_A9, "clock_neon", "Cycles with NEON clocked")
PEEMU_EVENT(0x8d, PEEMU_A9, "itlb_alloc", "TLB entries made for instructions")
PEEMU_EVENT(0x8e, PEEMU_A9, "dtlb_alloc", "TLB entries made for data")
PEEMU_EVENT(0x90, PEEMU_A9, "isb", "ISB barriers executed")
PEEMU_EVENT(0x91, PEEMU_A9, "dsb", "DSB barriers executed")
PEEMU_EVENT(0x92, PEEMU_A9, "dmb_spec", "DMB barriers started")
PEEMU_EVENT(0x93, PEEMU_A9, "exc_irq", "Interrupts taken")
PEEMU_EVENT(0xa0, PEEMU_A9, "ple_line", "Lines that the preload engine fetched")
PEEMU_EVENT(0xa1, PEEMU_A9, "ple_skip", "Lines that the preload engine skipped")
PEEMU_EVENT(0xa2, PEEMU_A9, "ple_flush",
	    "Flushes of the preload engine's queue")
PEEMU_EVENT(0xa3, PEEMU_A9, "ple_done", "Preload requests finished")
PEEMU_EVENT(0xa4, PEEMU_A9, "ple_overflow",
	    "Overflows of the preload engine's queue")
PEEMU_EVENT(0xa5, PEEMU_A9, "ple_request", "Preload requests made")

/* Cortex-A7, and in part the A5 */
PEEMU_EVENT(0xc0, PEEMU_A7, "ext_mem_req",
	    "Requests to memory outside the core")
PEEMU_EVENT(0xc1, PEEMU_A7, "ext_mem_req_nc",
	    "Uncached requests to memory outside the core")
PEEMU_EVENT(0xc2, PEEMU_A7, "prefetch_linefill",
	    "Data lines that the prefetcher fetched")
PEEMU_EVENT(0xc3, PEEMU_A7, "prefetch_drop", "Prefetches given up")
PEEMU_EVENT(0xc4, PEEMU_A7, "read_alloc_enter",
	    "Times that writes stopped allocating lines")
PEEMU_EVENT(0xc5, PEEMU_A7, "read_alloc",
	    "Cycles in which writes allocate no lines")
PEEMU_EVENT(0xc7, PEEMU_A7, "ext_out0", "The trace unit's output 0")
PEEMU_EVENT(0xc8, PEEMU_A7, "ext_out1", "The trace unit's output 1")
PEEMU_EVENT(0xc9, PEEMU_A7, "stall_sb_full",
	    "Stores held up by a full store buffer")
PEEMU_EVENT(0xca, PEEMU_A7, "ext_snoop", "Reads served by another core")

/* Cortex-A53, and in part the A32, A34 and A35 */
PEEMU_EVENT(0xc0, PEEMU_A53, "ext_mem_req",
	    "Requests to memory outside the core")
PEEMU_EVENT(0xc1, PEEMU_A53, "ext_mem_req_nc",
	    "Uncached requests to memory outside the core")
PEEMU_EVENT(0xc2, PEEMU_A53, "prefetch_linefill",
	    "Data lines that the prefetcher fetched")
PEEMU_EVENT(0xc3, PEEMU_A53, "l1i_throttle",
	    "Times that instruction fetch was throttled")
PEEMU_EVENT(0xc4, PEEMU_A53, "read_alloc_enter",
	    "Times that writes stopped allocating lines")
PEEMU_EVENT(0xc5, PEEMU_A53, "read_alloc",
	    "Cycles in which writes allocate no lines")
PEEMU_EVENT(0xc6, PEEMU_A53, "pre_decode_err",
	    "Errors in pre-decoded instructions")
PEEMU_EVENT(0xc7, PEEMU_A53, "stall_sb_full",
	    "Stores held up by a full store buffer")
PEEMU_EVENT(0xc8, PEEMU_A53, "ext_snoop", "Reads served by another core")
PEEMU_EVENT(0xc9, PEEMU_A53, "br_cond", "Conditional branches executed")
PEEMU_EVENT(0xca, PEEMU_A53, "br_indirect_mis_pred",
	    "Indirect branches predicted wrongly")
PEEMU_EVENT(0xcb, PEEMU_A53, "br_indirect_addr_mis_pred",
	    "Indirect branches with a wrong predicted target")
PEEMU_EVENT(0xcc, PEEMU_A53, "br_cond_mis_pred",
	    "Conditional branches predicted wrongly")
PEEMU_EVENT(0xd0, PEEMU_A53, "l1i_cache_err",
	    "RAM errors in the L1 instruction cache")
PEEMU_EVENT(0xd1, PEEMU_A53, "l1d_cache_err", "RAM errors in the L1 data cache")
PEEMU_EVENT(0xd2, PEEMU_A53, "tlb_err", "RAM errors in the TLB")
PEEMU_EVENT(0xe0, PEEMU_A53, "other_iq_dep_stall",
	    "Cycles with no instruction, for other causes")
PEEMU_EVENT(0xe1, PEEMU_A53, "ic_dep_stall",
	    "Cycles with no instruction: a cache miss")
PEEMU_EVENT(0xe2, PEEMU_A53, "iutlb_dep_stall",
	    "Cycles with no instruction: a micro-TLB miss")
PEEMU_EVENT(0xe3, PEEMU_A53, "decode_dep_stall",
	    "Cycles with no instruction: a pre-decode error")
PEEMU_EVENT(0xe4, PEEMU_A53, "other_interlock_stall",
	    "Cycles waiting for other results")
PEEMU_EVENT(0xe5, PEEMU_A53, "agu_dep_stall", "Cycles waiting for an address")
PEEMU_EVENT(0xe6, PEEMU_A53, "simd_dep_stall",
	    "Cycles waiting for NEON or floating point")
PEEMU_EVENT(0xe7, PEEMU_A53, "ld_dep_stall",
	    "Cycles waiting for a load that missed")
PEEMU_EVENT(0xe8, PEEMU_A53, "st_dep_stall", "Cycles waiting for a store")

/* Cortex-A17 and A12, and in part the A73 and A75 */
PEEMU_EVENT(0xc0, PEEMU_A17, "stall_l1i",
	    "Cycles waiting for an instruction line")
PEEMU_EVENT(0xc1, PEEMU_A17, "stall_itlb",
	    "Cycles with fetch waiting for a page table walk")
PEEMU_EVENT(0xc2, PEEMU_A17, "l1i_tag_rd",
	    "Reads of the instruction cache's tags")
PEEMU_EVENT(0xc3, PEEMU_A17, "l1i_data_rd",
	    "Ways read from the instruction cache")
PEEMU_EVENT(0xc4, PEEMU_A17, "btac_rd",
	    "Ways read from the branch target cache")
PEEMU_EVENT(0xca, PEEMU_A17, "ext_snoop", "Reads served by another core")
PEEMU_EVENT(0xd3, PEEMU_A17, "lsu_full",
	    "Cycles with the load and store unit full")
PEEMU_EVENT(0xd8, PEEMU_A17, "ldst_iq_full",
	    "Cycles with the load and store queue full")
PEEMU_EVENT(0xd9, PEEMU_A17, "dp_iq_full", "Cycles with the integer queue full")
PEEMU_EVENT(0xda, PEEMU_A17, "de_iq_full",
	    "Cycles with the NEON and VFP queue full")
PEEMU_EVENT(0xdb, PEEMU_A17, "neon_flush",
	    "NEON flushes after a failed condition")
PEEMU_EVENT(0xdc, PEEMU_A17, "exc_trap", "Traps to the hypervisor")
PEEMU_EVENT(0xde, PEEMU_A17, "ext_out0", "The trace unit's output 0")
PEEMU_EVENT(0xdf, PEEMU_A17, "ext_out1", "The trace unit's output 1")
PEEMU_EVENT(0xe0, PEEMU_A17, "walk", "Cycles spent on page table walks")
PEEMU_EVENT(0xe1, PEEMU_A17, "walk_s1", "Cycles spent on stage 1 walks")
PEEMU_EVENT(0xe2, PEEMU_A17, "walk_s2", "Cycles spent on stage 2 walks")
PEEMU_EVENT(0xe3, PEEMU_A17, "walk_ldst", "Cycles spent on walks for data")
PEEMU_EVENT(0xe4, PEEMU_A17, "walk_fetch",
	    "Cycles spent on walks for instructions")
PEEMU_EVENT(0xe5, PEEMU_A17, "walk_pld", "Cycles spent on walks for preloads")
PEEMU_EVENT(0xe6, PEEMU_A17, "walk_cp15",
	    "Cycles spent on walks for CP15 operations")
PEEMU_EVENT(0xe7, PEEMU_A17, "pld_tlb_refill", "L1 TLB misses on preloads")
PEEMU_EVENT(0xe8, PEEMU_A17, "cp15_tlb_refill",
	    "L1 TLB misses on CP15 operations")
PEEMU_EVENT(0xe9, PEEMU_A17, "l1_tlb_flush", "Flushes of an L1 TLB")
PEEMU_EVENT(0xea, PEEMU_A17, "l2d_tlb", "L2 TLB look-ups")
PEEMU_EVENT(0xeb, PEEMU_A17, "l2d_tlb_refill", "L2 TLB misses")

/* Cortex-A73 */
PEEMU_EVENT(0xec, PEEMU_A73, "dcache_self_hit_vipt",
	    "L1 data hits under another virtual address")

/* Cortex-A75 */
PEEMU_EVENT(0xe8, PEEMU_A75, "l2pld_tlb", "L2 TLB look-ups for preloads")
PEEMU_EVENT(0xea, PEEMU_A75, "tlb_access", "L2 TLB look-ups, by the A73's code")
PEEMU_EVENT(0xeb, PEEMU_A75, "l1pld_tlb", "L1 TLB look-ups for preloads")
PEEMU_EVENT(0xec, PEEMU_A75, "pldtlb_walk", "Page table walks for preloads")

/* Cortex-A55, and in part the A510 */
PEEMU_EVENT(0xc0, PEEMU_A55, "l3d_cache_refill_prefetch",
	    "L3 lines that the prefetcher fetched")
PEEMU_EVENT(0xc1, PEEMU_A55, "l2d_cache_refill_prefetch",
	    "L2 lines that the prefetcher fetched")
PEEMU_EVENT(0xc2, PEEMU_A55, "l1d_cache_refill_prefetch",
	    "L1 lines that the prefetcher fetched")
PEEMU_EVENT(0xc3, PEEMU_A55, "l2d_ws_mode",
	    "Cycles in which writes stream past L2")
PEEMU_EVENT(0xc4, PEEMU_A55, "l1d_ws_mode_entry",
	    "Times that writes began to stream past L1")
PEEMU_EVENT(0xc5, PEEMU_A55, "l1d_ws_mode",
	    "Cycles in which writes stream past L1")
PEEMU_EVENT(0xc6, PEEMU_A55, "predecode_error",
	    "Errors in pre-decoded instructions")
PEEMU_EVENT(0xc7, PEEMU_A55, "l3d_ws_mode",
	    "Cycles in which writes stream past L3")
PEEMU_EVENT(0xc9, PEEMU_A55, "br_cond_pred",
	    "Conditional branches that could be predicted")
PEEMU_EVENT(0xca, PEEMU_A55, "br_indirect_mis_pred",
	    "Indirect branches predicted wrongly")
PEEMU_EVENT(0xcb, PEEMU_A55, "br_indirect_addr_mis_pred",
	    "Indirect branches with a wrong predicted target")
PEEMU_EVENT(0xcc, PEEMU_A55, "br_cond_mis_pred",
	    "Conditional branches predicted wrongly")
PEEMU_EVENT(0xcd, PEEMU_A55, "br_indirect_addr_pred",
	    "Indirect branches with a right predicted target")
PEEMU_EVENT(0xce, PEEMU_A55, "br_return_addr_pred",
	    "Returns with a right predicted target")
PEEMU_EVENT(0xcf, PEEMU_A55, "br_return_addr_mis_pred",
	    "Returns with a wrong predicted target")
PEEMU_EVENT(0xd0, PEEMU_A55, "l2d_llwalk_tlb",
	    "Look-ups in the last-level walk cache")
PEEMU_EVENT(0xd1, PEEMU_A55, "l2d_llwalk_tlb_refill",
	    "Misses in the last-level walk cache")
PEEMU_EVENT(0xd2, PEEMU_A55, "l2d_l2walk_tlb",
	    "Look-ups in the level 2 walk cache")
PEEMU_EVENT(0xd3, PEEMU_A55, "l2d_l2walk_tlb_refill",
	    "Misses in the level 2 walk cache")
PEEMU_EVENT(0xd4, PEEMU_A55, "l2d_s2_tlb",
	    "Look-ups in the stage 2 address cache")
PEEMU_EVENT(0xd5, PEEMU_A55, "l2d_s2_tlb_refill",
	    "Misses in the stage 2 address cache")
PEEMU_EVENT(0xd6, PEEMU_A55, "l2d_cache_stash_dropped",
	    "Requests to stash in L2 that were dropped")
PEEMU_EVENT(0xe1, PEEMU_A55, "stall_frontend_cache",
	    "Cycles with no instruction: a cache miss")
PEEMU_EVENT(0xe2, PEEMU_A55, "stall_frontend_tlb",
	    "Cycles with no instruction: a TLB miss")
PEEMU_EVENT(0xe3, PEEMU_A55, "stall_frontend_pderr",
	    "Cycles with no instruction: a pre-decode error")
PEEMU_EVENT(0xe4, PEEMU_A55, "stall_backend_ilock",
	    "Cycles waiting for an earlier result")
PEEMU_EVENT(0xe5, PEEMU_A55, "stall_backend_ilock_agu",
	    "Cycles waiting for an address")
PEEMU_EVENT(0xe6, PEEMU_A55, "stall_backend_ilock_fpu",
	    "Cycles waiting for NEON or floating point")
PEEMU_EVENT(0xe7, PEEMU_A55, "stall_backend_ld", "Cycles waiting for a load")
PEEMU_EVENT(0xe8, PEEMU_A55, "stall_backend_st", "Cycles waiting for a store")
PEEMU_EVENT(0xe9, PEEMU_A55, "stall_backend_ld_cache",
	    "Cycles waiting for a load: a cache miss")
PEEMU_EVENT(0xea, PEEMU_A55, "stall_backend_ld_tlb",
	    "Cycles waiting for a load: a TLB miss")
PEEMU_EVENT(0xeb, PEEMU_A55, "stall_backend_st_stb",
	    "Cycles waiting for a store: a full buffer")
PEEMU_EVENT(0xec, PEEMU_A55, "stall_backend_st_tlb",
	    "Cycles waiting for a store: a TLB miss")

/* Cortex-A510 */
PEEMU_EVENT(0xc8, PEEMU_A510, "ll_ws_mode",
	    "Cycles in which writes stream past the system cache")
PEEMU_EVENT(0xd0, PEEMU_A510, "l2d_walk_tlb", "Look-ups in the walk cache")
PEEMU_EVENT(0xd1, PEEMU_A510, "l2d_walk_tlb_refill", "Misses in the walk cache")
PEEMU_EVENT(0xed, PEEMU_A510, "stall_backend_vpu_hazard",
	    "Cycles waiting for the shared vector unit")
PEEMU_EVENT(0xee, PEEMU_A510, "stall_slot_backend_ilock",
	    "Issue slots lost to an earlier result")

/* Cortex-A65 */
PEEMU_EVENT(0xc0, PEEMU_A65, "stb_stall", "Merges in the store buffer")
PEEMU_EVENT(0xc1, PEEMU_A65, "biu_ext_mem_req",
	    "Requests to memory outside the core")
PEEMU_EVENT(0xc2, PEEMU_A65, "biu_ext_mem_req_nc",
	    "Uncached requests to memory outside the core")
PEEMU_EVENT(0xc3, PEEMU_A65, "l1d_pref_line_fill",
	    "L1 lines that the prefetcher fetched")
PEEMU_EVENT(0xc4, PEEMU_A65, "l2d_pref_line_fill",
	    "L2 lines that the prefetcher fetched")
PEEMU_EVENT(0xc5, PEEMU_A65, "l3_pref_line_fill",
	    "L3 lines that the prefetcher fetched")
PEEMU_EVENT(0xc6, PEEMU_A65, "l1d_ws_mode_enter",
	    "Times that writes began to stream past L1")
PEEMU_EVENT(0xc7, PEEMU_A65, "l1d_ws_mode",
	    "Cycles in which writes stream past L1")
PEEMU_EVENT(0xc8, PEEMU_A65, "l2d_ws_mode",
	    "Cycles in which writes stream past L2")
PEEMU_EVENT(0xc9, PEEMU_A65, "l3d_ws_mode",
	    "Cycles in which writes stream past L3")
PEEMU_EVENT(0xca, PEEMU_A65, "tlb_l2tlb_llwalk_access",
	    "Look-ups in the last-level walk cache")
PEEMU_EVENT(0xcb, PEEMU_A65, "tlb_l2tlb_llwalk_refill",
	    "Misses in the last-level walk cache")
PEEMU_EVENT(0xcc, PEEMU_A65, "tlb_l2tlb_l2walk_access",
	    "Look-ups in the level 2 walk cache")
PEEMU_EVENT(0xcd, PEEMU_A65, "tlb_l2tlb_l2walk_refill",
	    "Misses in the level 2 walk cache")
PEEMU_EVENT(0xce, PEEMU_A65, "tlb_l2tlb_s2_access",
	    "Look-ups in the stage 2 address cache")
PEEMU_EVENT(0xcf, PEEMU_A65, "tlb_l2tlb_s2_refill",
	    "Misses in the stage 2 address cache")
PEEMU_EVENT(0xd0, PEEMU_A65, "ifu_ic_miss_wait",
	    "Instruction prefetches that missed")
PEEMU_EVENT(0xd1, PEEMU_A65, "ifu_iutlb_miss_wait",
	    "Cycles with fetch waiting for the L2 TLB")
PEEMU_EVENT(0xd2, PEEMU_A65, "ifu_micro_cond_mispred",
	    "Wrong directions from the micro-predictor")
PEEMU_EVENT(0xd3, PEEMU_A65, "ifu_micro_caddr_mispred",
	    "Wrong targets from the micro-predictor")
PEEMU_EVENT(0xd4, PEEMU_A65, "ifu_micro_hit", "Hits in the micro-predictor")
PEEMU_EVENT(0xd6, PEEMU_A65, "ifu_micro_neg_hit",
	    "Hits in the micro-predictor's negative cache")
PEEMU_EVENT(0xd7, PEEMU_A65, "ifu_micro_correction",
	    "Corrections of the micro-predictor")
PEEMU_EVENT(0xd8, PEEMU_A65, "ifu_micro_no_instr1",
	    "Second instructions held back by a jump")
PEEMU_EVENT(0xd9, PEEMU_A65, "ifu_micro_no_pred",
	    "Misses in the micro-predictor")
PEEMU_EVENT(0xda, PEEMU_A65, "ifu_flushed_tlb_miss",
	    "Thread flushes after a TLB miss")
PEEMU_EVENT(0xdb, PEEMU_A65, "ifu_flushed_excl_tlb_miss",
	    "Thread flushes for other causes")
PEEMU_EVENT(0xdc, PEEMU_A65, "ifu_all_thrds_rdy",
	    "Times that both threads were ready")
PEEMU_EVENT(0xdd, PEEMU_A65, "ifu_win_arb_other_rdy",
	    "Fetch turns won from a ready thread")
PEEMU_EVENT(0xde, PEEMU_A65, "ifu_win_arb_other_act",
	    "Fetch turns won from an active thread")
PEEMU_EVENT(0xdf, PEEMU_A65, "ifu_not_rdy_for_arb",
	    "Fetch turns missed while not ready")
PEEMU_EVENT(0xe0, PEEMU_A65, "ifu_goto_idle",
	    "Times that the thread went to sleep")
PEEMU_EVENT(0xe1, PEEMU_A65, "ifu_ic_lookup_under_miss",
	    "Fetches during the other thread's miss")
PEEMU_EVENT(0xe2, PEEMU_A65, "ifu_ic_miss_under_miss",
	    "Misses during the other thread's miss")
PEEMU_EVENT(0xe3, PEEMU_A65, "ifu_instr_pushed",
	    "Instructions put in the queue")
PEEMU_EVENT(0xe4, PEEMU_A65, "ifu_ic_lf_sp",
	    "Instruction lines fetched speculatively")
PEEMU_EVENT(0xe8, PEEMU_A65, "dpu_br_cond_retired",
	    "Conditional branches executed")
PEEMU_EVENT(0xe9, PEEMU_A65, "dpu_br_ind_mis",
	    "Indirect branches predicted wrongly")
PEEMU_EVENT(0xea, PEEMU_A65, "dpu_br_cond_mis",
	    "Conditional branches predicted wrongly")
PEEMU_EVENT(0xeb, PEEMU_A65, "dpu_mem_err_ifu", "RAM errors in the fetch unit")
PEEMU_EVENT(0xec, PEEMU_A65, "dpu_mem_err_dcu",
	    "RAM errors in the L1 data cache")
PEEMU_EVENT(0xed, PEEMU_A65, "dpu_mem_err_tlb", "RAM errors in the TLB")
PEEMU_EVENT(0xf0, PEEMU_A65, "l2_l1d_cache_wb_unatt",
	    "L1 write-backs caused by snoops")
PEEMU_EVENT(0xf1, PEEMU_A65, "l2_l2d_cache_unatt",
	    "L2 accesses caused by snoops")
PEEMU_EVENT(0xf2, PEEMU_A65, "l2_l2d_cache_rd_unatt",
	    "L2 reads caused by snoops")
PEEMU_EVENT(0xf3, PEEMU_A65, "l2_l3d_cache_unatt",
	    "L3 accesses caused by snoops")
PEEMU_EVENT(0xf4, PEEMU_A65, "l2_l3d_cache_rd_unatt",
	    "L3 reads caused by snoops")
PEEMU_EVENT(0xf5, PEEMU_A65, "l2_l3d_cache_alloc_unatt",
	    "L3 allocations caused by snoops")
PEEMU_EVENT(0xf6, PEEMU_A65, "l2_l3d_cache_refill_unatt",
	    "L3 misses caused by snoops")
PEEMU_EVENT(0xf7, PEEMU_A65, "l2d_cache_stash_dropped",
	    "Requests to stash in L2 that were dropped")
