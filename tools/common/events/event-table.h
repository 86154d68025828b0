/* SPDX-License-Identifier: MIT */
/*
 * The event table: PEEMU_EVENT(code, owner, name, description), which the
 * including file defines. On one core a code has one name, and a name one code.
 *
 * cores.c says which of this file's events each core has.
 * "Started" marks a count that includes speculation.
 */

/* The architecture's common events. */
PEEMU_EVENT(0x00, PEEMU_ARCH, "sw_incr",
	    "Writes to the software increment register")
PEEMU_EVENT(0x01, PEEMU_ARCH, "l1i_cache_refill", "L1 instruction cache misses")
PEEMU_EVENT(0x02, PEEMU_ARCH, "l1i_tlb_refill", "L1 instruction TLB misses")
PEEMU_EVENT(0x03, PEEMU_ARCH, "l1d_cache_refill", "L1 data cache misses")
PEEMU_EVENT(0x04, PEEMU_ARCH, "l1d_cache", "L1 data cache accesses")
PEEMU_EVENT(0x05, PEEMU_ARCH, "l1d_tlb_refill", "L1 data TLB misses")
PEEMU_EVENT(0x06, PEEMU_ARCH, "ld_retired", "Loads executed")
PEEMU_EVENT(0x07, PEEMU_ARCH, "st_retired", "Stores executed")
PEEMU_EVENT(0x08, PEEMU_ARCH, "instructions", "Instructions executed")
PEEMU_EVENT(0x09, PEEMU_ARCH, "exc_taken", "Exceptions taken")
PEEMU_EVENT(0x0a, PEEMU_ARCH, "exc_return", "Returns from exceptions")
PEEMU_EVENT(0x0b, PEEMU_ARCH, "cid_write_retired",
	    "Writes to the context ID register")
PEEMU_EVENT(0x0c, PEEMU_ARCH, "pc_write_retired",
	    "Instructions that changed the PC")
PEEMU_EVENT(0x0d, PEEMU_ARCH, "br_immed_retired", "Direct branches executed")
PEEMU_EVENT(0x0e, PEEMU_ARCH, "br_return_retired", "Function returns executed")
PEEMU_EVENT(0x0f, PEEMU_ARCH, "unaligned_ldst_retired",
	    "Unaligned loads and stores executed")
PEEMU_EVENT(0x10, PEEMU_ARCH, "br_mis_pred",
	    "Branches predicted wrongly, or not at all")
PEEMU_EVENT(0x11, PEEMU_ARCH, "cpu_cycles", "Cycles, on an event counter")
PEEMU_EVENT(0x12, PEEMU_ARCH, "br_pred",
	    "Branches that the predictor could handle")
PEEMU_EVENT(0x13, PEEMU_ARCH, "mem_access", "Data reads and writes")
PEEMU_EVENT(0x14, PEEMU_ARCH, "l1i_cache", "L1 instruction cache accesses")
PEEMU_EVENT(0x15, PEEMU_ARCH, "l1d_cache_wb",
	    "Lines that the L1 data cache wrote back")
PEEMU_EVENT(0x16, PEEMU_ARCH, "l2d_cache", "L2 cache accesses")
PEEMU_EVENT(0x17, PEEMU_ARCH, "l2d_cache_refill", "L2 cache misses")
PEEMU_EVENT(0x18, PEEMU_ARCH, "l2d_cache_wb",
	    "Lines that the L2 cache wrote back")
PEEMU_EVENT(0x19, PEEMU_ARCH, "bus_access",
	    "Transfers on the core's memory bus")
PEEMU_EVENT(0x1a, PEEMU_ARCH, "memory_error",
	    "Parity and ECC errors in the core's RAMs")
PEEMU_EVENT(0x1b, PEEMU_ARCH, "inst_spec",
	    "Instructions started, speculation included")
PEEMU_EVENT(0x1c, PEEMU_ARCH, "ttbr_write_retired",
	    "Writes to a page table base register")
PEEMU_EVENT(0x1d, PEEMU_ARCH, "bus_cycles", "Cycles of the core's memory bus")
PEEMU_EVENT(0x1f, PEEMU_ARCH, "l1d_cache_allocate",
	    "L1 data lines allocated without a fetch")
PEEMU_EVENT(0x20, PEEMU_ARCH, "l2d_cache_allocate",
	    "L2 lines allocated without a fetch")
PEEMU_EVENT(0x21, PEEMU_ARCH, "br_retired", "Branches executed")
PEEMU_EVENT(0x22, PEEMU_ARCH, "br_mis_pred_retired",
	    "Executed branches that were mispredicted")
PEEMU_EVENT(0x23, PEEMU_ARCH, "stall_frontend",
	    "Cycles with no instruction ready to issue")
PEEMU_EVENT(0x24, PEEMU_ARCH, "stall_backend",
	    "Cycles with ready instructions held up")
PEEMU_EVENT(0x25, PEEMU_ARCH, "l1d_tlb", "L1 data TLB look-ups")
PEEMU_EVENT(0x26, PEEMU_ARCH, "l1i_tlb", "L1 instruction TLB look-ups")
PEEMU_EVENT(0x27, PEEMU_ARCH, "l2i_cache", "L2 instruction cache accesses")
PEEMU_EVENT(0x28, PEEMU_ARCH, "l2i_cache_refill", "L2 instruction cache misses")
PEEMU_EVENT(0x29, PEEMU_ARCH, "l3d_cache_allocate",
	    "L3 lines allocated without a fetch")
PEEMU_EVENT(0x2a, PEEMU_ARCH, "l3d_cache_refill", "L3 cache misses")
PEEMU_EVENT(0x2b, PEEMU_ARCH, "l3d_cache", "L3 cache accesses")
PEEMU_EVENT(0x2c, PEEMU_ARCH, "l3d_cache_wb",
	    "Lines that the L3 cache wrote back")
PEEMU_EVENT(0x2d, PEEMU_ARCH, "l2d_tlb_refill", "L2 TLB misses")
PEEMU_EVENT(0x2e, PEEMU_ARCH, "l2i_tlb_refill", "L2 instruction TLB misses")
PEEMU_EVENT(0x2f, PEEMU_ARCH, "l2d_tlb", "L2 TLB look-ups")
PEEMU_EVENT(0x30, PEEMU_ARCH, "l2i_tlb", "L2 instruction TLB look-ups")
PEEMU_EVENT(0x31, PEEMU_ARCH, "remote_access", "Accesses to another socket")
PEEMU_EVENT(0x32, PEEMU_ARCH, "ll_cache", "Last-level cache accesses")
PEEMU_EVENT(0x33, PEEMU_ARCH, "ll_cache_miss", "Last-level cache misses")
PEEMU_EVENT(0x34, PEEMU_ARCH, "dtlb_walk", "Page table walks for data")
PEEMU_EVENT(0x35, PEEMU_ARCH, "itlb_walk", "Page table walks for instructions")
PEEMU_EVENT(0x36, PEEMU_ARCH, "ll_cache_rd", "Last-level cache reads")
PEEMU_EVENT(0x37, PEEMU_ARCH, "ll_cache_miss_rd",
	    "Last-level cache reads that missed")
PEEMU_EVENT(0x38, PEEMU_ARCH, "remote_access_rd", "Reads from another socket")
PEEMU_EVENT(0x39, PEEMU_ARCH, "l1d_cache_lmiss_rd",
	    "L1 data reads with a slow miss")
PEEMU_EVENT(0x3a, PEEMU_ARCH, "op_retired", "Micro-operations completed")
PEEMU_EVENT(0x3b, PEEMU_ARCH, "op_spec", "Micro-operations started")
PEEMU_EVENT(0x3c, PEEMU_ARCH, "stall", "Cycles in which nothing issued")
PEEMU_EVENT(0x3d, PEEMU_ARCH, "stall_slot_backend",
	    "Issue slots lost to the back end")
PEEMU_EVENT(0x3e, PEEMU_ARCH, "stall_slot_frontend",
	    "Issue slots lost to the front end")
PEEMU_EVENT(0x3f, PEEMU_ARCH, "stall_slot", "Issue slots left empty")
PEEMU_EVENT(0x4000, PEEMU_ARCH, "sample_pop",
	    "Operations that statistical profiling could pick")
PEEMU_EVENT(0x4001, PEEMU_ARCH, "sample_feed", "Operations that it picked")
PEEMU_EVENT(0x4002, PEEMU_ARCH, "sample_filtrate",
	    "Picked operations that passed its filter")
PEEMU_EVENT(0x4003, PEEMU_ARCH, "sample_collision",
	    "Picks lost to an unfinished one")
PEEMU_EVENT(0x4004, PEEMU_ARCH, "cnt_cycles",
	    "Ticks of the constant-rate clock")
PEEMU_EVENT(0x4005, PEEMU_ARCH, "stall_backend_mem", "Cycles held up by memory")
PEEMU_EVENT(0x4006, PEEMU_ARCH, "l1i_cache_lmiss",
	    "L1 instruction fetches with a slow miss")
PEEMU_EVENT(0x4009, PEEMU_ARCH, "l2d_cache_lmiss_rd",
	    "L2 reads with a slow miss")
PEEMU_EVENT(0x400b, PEEMU_ARCH, "l3d_cache_lmiss_rd",
	    "L3 reads with a slow miss")
PEEMU_EVENT(0x400c, PEEMU_ARCH, "trb_wrap",
	    "Times that the trace buffer wrapped")
PEEMU_EVENT(0x400d, PEEMU_ARCH, "pmu_ovfs",
	    "Overflows of the kernel's counters")
PEEMU_EVENT(0x400e, PEEMU_ARCH, "trb_trig", "Triggers of the trace buffer")
PEEMU_EVENT(0x400f, PEEMU_ARCH, "pmu_hovfs",
	    "Overflows of the hypervisor's counters")
PEEMU_EVENT(0x4010, PEEMU_ARCH, "trcextout0", "The trace unit's output 0")
PEEMU_EVENT(0x4011, PEEMU_ARCH, "trcextout1", "The trace unit's output 1")
PEEMU_EVENT(0x4012, PEEMU_ARCH, "trcextout2", "The trace unit's output 2")
PEEMU_EVENT(0x4013, PEEMU_ARCH, "trcextout3", "The trace unit's output 3")
PEEMU_EVENT(0x4018, PEEMU_ARCH, "cti_trigout4", "The cross trigger's output 4")
PEEMU_EVENT(0x4019, PEEMU_ARCH, "cti_trigout5", "The cross trigger's output 5")
PEEMU_EVENT(0x401a, PEEMU_ARCH, "cti_trigout6", "The cross trigger's output 6")
PEEMU_EVENT(0x401b, PEEMU_ARCH, "cti_trigout7", "The cross trigger's output 7")
PEEMU_EVENT(0x4020, PEEMU_ARCH, "ldst_align_lat",
	    "Accesses slowed by their alignment")
PEEMU_EVENT(0x4021, PEEMU_ARCH, "ld_align_lat",
	    "Loads slowed by their alignment")
PEEMU_EVENT(0x4022, PEEMU_ARCH, "st_align_lat",
	    "Stores slowed by their alignment")
PEEMU_EVENT(0x4024, PEEMU_ARCH, "mem_access_checked",
	    "Accesses with a memory tag check")
PEEMU_EVENT(0x4025, PEEMU_ARCH, "mem_access_checked_rd",
	    "Reads with a memory tag check")
PEEMU_EVENT(0x4026, PEEMU_ARCH, "mem_access_checked_wr",
	    "Writes with a memory tag check")

/* Codes that Arm recommends. No register says which of them a core has. */
PEEMU_EVENT(0x40, PEEMU_RECOMMENDED, "l1d_cache_rd", "L1 data cache reads")
PEEMU_EVENT(0x41, PEEMU_RECOMMENDED, "l1d_cache_wr", "L1 data cache writes")
PEEMU_EVENT(0x42, PEEMU_RECOMMENDED, "l1d_cache_refill_rd",
	    "L1 data cache reads that missed")
PEEMU_EVENT(0x43, PEEMU_RECOMMENDED, "l1d_cache_refill_wr",
	    "L1 data cache writes that missed")
PEEMU_EVENT(0x44, PEEMU_RECOMMENDED, "l1d_cache_refill_inner",
	    "L1 data misses served within the cluster")
PEEMU_EVENT(0x45, PEEMU_RECOMMENDED, "l1d_cache_refill_outer",
	    "L1 data misses served from outside it")
PEEMU_EVENT(0x46, PEEMU_RECOMMENDED, "l1d_cache_wb_victim",
	    "L1 data write-backs to make room")
PEEMU_EVENT(0x47, PEEMU_RECOMMENDED, "l1d_cache_wb_clean",
	    "L1 data write-backs for cleaning or coherency")
PEEMU_EVENT(0x48, PEEMU_RECOMMENDED, "l1d_cache_inval",
	    "L1 data lines invalidated")
PEEMU_EVENT(0x4c, PEEMU_RECOMMENDED, "l1d_tlb_refill_rd",
	    "L1 data TLB misses on reads")
PEEMU_EVENT(0x4d, PEEMU_RECOMMENDED, "l1d_tlb_refill_wr",
	    "L1 data TLB misses on writes")
PEEMU_EVENT(0x4e, PEEMU_RECOMMENDED, "l1d_tlb_rd",
	    "L1 data TLB look-ups for reads")
PEEMU_EVENT(0x4f, PEEMU_RECOMMENDED, "l1d_tlb_wr",
	    "L1 data TLB look-ups for writes")
PEEMU_EVENT(0x50, PEEMU_RECOMMENDED, "l2d_cache_rd", "L2 cache reads")
PEEMU_EVENT(0x51, PEEMU_RECOMMENDED, "l2d_cache_wr", "L2 cache writes")
PEEMU_EVENT(0x52, PEEMU_RECOMMENDED, "l2d_cache_refill_rd",
	    "L2 cache reads that missed")
PEEMU_EVENT(0x53, PEEMU_RECOMMENDED, "l2d_cache_refill_wr",
	    "L2 cache writes that missed")
PEEMU_EVENT(0x56, PEEMU_RECOMMENDED, "l2d_cache_wb_victim",
	    "L2 write-backs to make room")
PEEMU_EVENT(0x57, PEEMU_RECOMMENDED, "l2d_cache_wb_clean",
	    "L2 write-backs for cleaning or coherency")
PEEMU_EVENT(0x58, PEEMU_RECOMMENDED, "l2d_cache_inval", "L2 lines invalidated")
PEEMU_EVENT(0x5c, PEEMU_RECOMMENDED, "l2d_tlb_refill_rd",
	    "L2 TLB misses on reads")
PEEMU_EVENT(0x5d, PEEMU_RECOMMENDED, "l2d_tlb_refill_wr",
	    "L2 TLB misses on writes")
PEEMU_EVENT(0x5e, PEEMU_RECOMMENDED, "l2d_tlb_rd", "L2 TLB look-ups for reads")
PEEMU_EVENT(0x5f, PEEMU_RECOMMENDED, "l2d_tlb_wr", "L2 TLB look-ups for writes")
PEEMU_EVENT(0x60, PEEMU_RECOMMENDED, "bus_access_rd",
	    "Read transfers on the memory bus")
PEEMU_EVENT(0x61, PEEMU_RECOMMENDED, "bus_access_wr",
	    "Write transfers on the memory bus")
PEEMU_EVENT(0x62, PEEMU_RECOMMENDED, "bus_access_shared",
	    "Bus transfers of cacheable, shared memory")
PEEMU_EVENT(0x63, PEEMU_RECOMMENDED, "bus_access_not_shared",
	    "Bus transfers of any other memory")
PEEMU_EVENT(0x64, PEEMU_RECOMMENDED, "bus_access_normal",
	    "Bus transfers of normal memory")
PEEMU_EVENT(0x65, PEEMU_RECOMMENDED, "bus_access_periph",
	    "Bus transfers with devices")
PEEMU_EVENT(0x66, PEEMU_RECOMMENDED, "mem_access_rd", "Data reads")
PEEMU_EVENT(0x67, PEEMU_RECOMMENDED, "mem_access_wr", "Data writes")
PEEMU_EVENT(0x68, PEEMU_RECOMMENDED, "unaligned_ld_spec",
	    "Unaligned reads started")
PEEMU_EVENT(0x69, PEEMU_RECOMMENDED, "unaligned_st_spec",
	    "Unaligned writes started")
PEEMU_EVENT(0x6a, PEEMU_RECOMMENDED, "unaligned_ldst_spec",
	    "Unaligned accesses started")
PEEMU_EVENT(0x6c, PEEMU_RECOMMENDED, "ldrex_spec", "Exclusive loads started")
PEEMU_EVENT(0x6d, PEEMU_RECOMMENDED, "strex_pass_spec",
	    "Exclusive stores that succeeded")
PEEMU_EVENT(0x6e, PEEMU_RECOMMENDED, "strex_fail_spec",
	    "Exclusive stores that failed")
PEEMU_EVENT(0x6f, PEEMU_RECOMMENDED, "strex_spec", "Exclusive stores started")
PEEMU_EVENT(0x70, PEEMU_RECOMMENDED, "ld_spec", "Loads started")
PEEMU_EVENT(0x71, PEEMU_RECOMMENDED, "st_spec", "Stores started")
PEEMU_EVENT(0x72, PEEMU_RECOMMENDED, "ldst_spec", "Loads and stores started")
PEEMU_EVENT(0x73, PEEMU_RECOMMENDED, "dp_spec", "Integer instructions started")
PEEMU_EVENT(0x74, PEEMU_RECOMMENDED, "ase_spec", "NEON instructions started")
PEEMU_EVENT(0x75, PEEMU_RECOMMENDED, "vfp_spec",
	    "Floating-point instructions started")
PEEMU_EVENT(0x76, PEEMU_RECOMMENDED, "pc_write_spec",
	    "Changes of the PC started")
PEEMU_EVENT(0x77, PEEMU_RECOMMENDED, "crypto_spec",
	    "Cryptographic instructions started")
PEEMU_EVENT(0x78, PEEMU_RECOMMENDED, "br_immed_spec", "Direct branches started")
PEEMU_EVENT(0x79, PEEMU_RECOMMENDED, "br_return_spec",
	    "Function returns started")
PEEMU_EVENT(0x7a, PEEMU_RECOMMENDED, "br_indirect_spec",
	    "Indirect branches started")
PEEMU_EVENT(0x7c, PEEMU_RECOMMENDED, "isb_spec", "ISB barriers started")
PEEMU_EVENT(0x7d, PEEMU_RECOMMENDED, "dsb_spec", "DSB barriers started")
PEEMU_EVENT(0x7e, PEEMU_RECOMMENDED, "dmb_spec", "DMB barriers started")
PEEMU_EVENT(0x81, PEEMU_RECOMMENDED, "exc_undef",
	    "Undefined instructions and like exceptions")
PEEMU_EVENT(0x82, PEEMU_RECOMMENDED, "exc_svc", "System calls")
PEEMU_EVENT(0x83, PEEMU_RECOMMENDED, "exc_pabort",
	    "Faults on instruction fetches")
PEEMU_EVENT(0x84, PEEMU_RECOMMENDED, "exc_dabort", "Faults on data accesses")
PEEMU_EVENT(0x86, PEEMU_RECOMMENDED, "exc_irq", "Interrupts taken")
PEEMU_EVENT(0x87, PEEMU_RECOMMENDED, "exc_fiq", "Fast interrupts taken")
PEEMU_EVENT(0x88, PEEMU_RECOMMENDED, "exc_smc", "Calls to the secure monitor")
PEEMU_EVENT(0x8a, PEEMU_RECOMMENDED, "exc_hvc", "Calls to the hypervisor")
PEEMU_EVENT(0x8b, PEEMU_RECOMMENDED, "exc_trap_pabort",
	    "Fetch faults routed to a higher level")
PEEMU_EVENT(0x8c, PEEMU_RECOMMENDED, "exc_trap_dabort",
	    "Data faults routed to a higher level")
PEEMU_EVENT(0x8d, PEEMU_RECOMMENDED, "exc_trap_other",
	    "Other traps to a higher level")
PEEMU_EVENT(0x8e, PEEMU_RECOMMENDED, "exc_trap_irq",
	    "Interrupts routed to a higher level")
PEEMU_EVENT(0x8f, PEEMU_RECOMMENDED, "exc_trap_fiq",
	    "Fast interrupts routed to a higher level")
PEEMU_EVENT(0x90, PEEMU_RECOMMENDED, "rc_ld_spec", "Load-acquires started")
PEEMU_EVENT(0x91, PEEMU_RECOMMENDED, "rc_st_spec", "Store-releases started")
PEEMU_EVENT(0xa0, PEEMU_RECOMMENDED, "l3d_cache_rd", "L3 cache reads")
PEEMU_EVENT(0xa2, PEEMU_RECOMMENDED, "l3d_cache_refill_rd",
	    "L3 cache reads that missed")

/* The architecture's vector events. PMCEID does not report these either. */
PEEMU_EVENT(0x8002, PEEMU_RECOMMENDED, "sve_inst_retired",
	    "SVE instructions executed")
PEEMU_EVENT(0x8005, PEEMU_RECOMMENDED, "ase_inst_spec",
	    "NEON operations started")
PEEMU_EVENT(0x8006, PEEMU_RECOMMENDED, "sve_inst_spec",
	    "SVE operations started")
PEEMU_EVENT(0x8014, PEEMU_RECOMMENDED, "fp_hp_spec",
	    "Half-precision operations started")
PEEMU_EVENT(0x8018, PEEMU_RECOMMENDED, "fp_sp_spec",
	    "Single-precision operations started")
PEEMU_EVENT(0x801c, PEEMU_RECOMMENDED, "fp_dp_spec",
	    "Double-precision operations started")
PEEMU_EVENT(0x8074, PEEMU_RECOMMENDED, "sve_pred_spec",
	    "Predicated SVE operations started")
PEEMU_EVENT(0x8075, PEEMU_RECOMMENDED, "sve_pred_empty_spec",
	    "SVE operations with no lane active")
PEEMU_EVENT(0x8076, PEEMU_RECOMMENDED, "sve_pred_full_spec",
	    "SVE operations with every lane active")
PEEMU_EVENT(0x8077, PEEMU_RECOMMENDED, "sve_pred_partial_spec",
	    "SVE operations with only some lanes active")
PEEMU_EVENT(0x8079, PEEMU_RECOMMENDED, "sve_pred_not_full_spec",
	    "SVE operations with a lane inactive")
PEEMU_EVENT(0x80bc, PEEMU_RECOMMENDED, "sve_ldff_spec",
	    "SVE first-fault loads started")
PEEMU_EVENT(0x80bd, PEEMU_RECOMMENDED, "sve_ldff_fault_spec",
	    "First-fault loads that met a fault")
PEEMU_EVENT(0x80c0, PEEMU_RECOMMENDED, "fp_scale_ops_spec",
	    "Scalable floating-point elements started")
PEEMU_EVENT(0x80c1, PEEMU_RECOMMENDED, "fp_fixed_ops_spec",
	    "Other floating-point elements started")
PEEMU_EVENT(0x80e3, PEEMU_RECOMMENDED, "ase_sve_int8_spec",
	    "8-bit vector operations started")
PEEMU_EVENT(0x80e7, PEEMU_RECOMMENDED, "ase_sve_int16_spec",
	    "16-bit vector operations started")
PEEMU_EVENT(0x80eb, PEEMU_RECOMMENDED, "ase_sve_int32_spec",
	    "32-bit vector operations started")
PEEMU_EVENT(0x80ef, PEEMU_RECOMMENDED, "ase_sve_int64_spec",
	    "64-bit vector operations started")

#include "event-table-own.h"
