/* SPDX-License-Identifier: MIT */
/* PEEMU_EVENT(code, cores, name, description): the includer defines it. */
#define V7 (PEEMU_ARCH | 0x1ffe)
PEEMU_EVENT(0x00, V7, "sw_incr", "Writes to the software increment register")
PEEMU_EVENT(0x01, V7, "l1i_cache_refill", "L1 instruction cache misses")
PEEMU_EVENT(0x03, V7, "l1d_cache_refill", "L1 data cache misses")
PEEMU_EVENT(0x04, V7, "l1d_cache", "L1 data cache accesses")
PEEMU_EVENT(0x10, V7, "br_mis_pred", "Branches predicted wrongly or not at all")
PEEMU_EVENT(0x11, V7, "cpu_cycles", "Cycles, on an event counter")
PEEMU_EVENT(0x12, V7, "br_pred", "Branches that could be predicted")
PEEMU_EVENT(0x08, V7 & ~PEEMU_A9, "instructions", "Instructions executed")
PEEMU_EVENT(0x17, V7 & ~0x1f, "l2d_cache_refill", "L2 cache misses")
PEEMU_EVENT(0x44, PEEMU_A8, "l2d_cache_refill", "L2 cache misses")
PEEMU_EVENT(0x68, PEEMU_A9, "instructions", "Instructions renamed")
#undef V7
