#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Compares `peemu list` with libpfm4's tables and the kernel's JSON.

Neither has the Cortex-A5, A12 or A17. The kernel's ARMv7 driver has a few of their codes.
"""

import json
import os
import re
import sys
from pathlib import Path

from command import peemu

PFM = Path(os.environ["PEEMU_CACHE"], "libpfm/lib/events")
KERNEL = Path(os.environ["KSRC"], "tools/perf/pmu-events/arch/arm64")
V7_DRIVER = Path(os.environ["KSRC"], "drivers/perf/arm_v7_pmu.c")

PFM_FILES = {"arm1176": "1176", "a7": "cortex_a7", "a8": "cortex_a8", "a9": "cortex_a9",
             "a15": "cortex_a15", "a53": "cortex_a53", "a57": "cortex_a57",
             "a72": "cortex_a57", "n1": "neoverse_n1", "n2": "neoverse_n2",
             "v1": "neoverse_v1", "v2": "neoverse_v2"}
KERNEL_FOLDERS = {
    **{core: f"cortex-{core}"
       for core in "a34 a35 a53 a55 a73 a75 a76 a77 a78 a510 a710 x1 x2".split()},
    "a57": "cortex-a57-a72", "a72": "cortex-a57-a72", "a65": "cortex-a65-e1",
    "n1": "neoverse-n1", "n2": "neoverse-n2-v2", "v1": "neoverse-v1", "v2": "neoverse-n2-v2",
    # The kernel has no table for the A32. It is the A34's twin with 32-bit code only.
    "a32": "cortex-a34",
}
# In Arm's manuals, but in neither reference.
A34_OWN = {0xc0, 0xc1, 0xc2, 0xc4, 0xc5, *range(0xc7, 0xcd), 0xd0, 0xd1, 0xd2, *range(0xe0, 0xe9)}
EXTRA = {"a9": {0x69, 0x6a, 0x6b, 0x8c, 0x8d, 0x8e}, "a53": {0x0e}, "a34": A34_OWN,
         "a32": A34_OWN | {0xc6}, "a35": A34_OWN | {0xc6}}
# It joins two counters into one, and counts nothing by itself.
CHAIN = 0x1e
# libpfm4's names for the events behind the portable names and the default list.
PFM_NAMES = {
    "instructions": "INSTR_EXEC INSTR_EXECUTED INST_RETIRED INST_OUT_OF_RENAME_STAGE",
    "l1i_cache_refill": "ICACHE_MISS IFETCH_MISS L1I_CACHE_REFILL",
    "l1d_cache_refill": "DCACHE_MISS DCACHE_REFILL L1D_CACHE_REFILL",
    "l1d_cache": "DCACHE_ACCESS L1D_CACHE_ACCESS L1D_CACHE",
    "l2d_cache": "L2_ACCESS L2D_CACHE_ACCESS L2D_CACHE",
    "l2d_cache_refill": "L2_CACHE_MISS L2D_CACHE_REFILL",
    "l1d_tlb_refill": "DTLB_MISS DTLB_REFILL L1D_TLB_REFILL",
    "br_mis_pred": "BR_MISPREDICT PC_BRANCH_MIS_PRED BRANCH_MISPRED BR_MIS_PRED",
}
# We give these the name that another core has for the same thing.
RENAMED = {"inst_retired": "instructions", "br_cond_mispred": "br_cond_mis_pred",
           "br_indirect_mispred": "br_indirect_mis_pred",
           "br_indirect_mispred_addr": "br_indirect_addr_mis_pred",
           "prefetch_linefill_drop": "l1i_throttle",
           # The A510's, after the A55.
           "stall_backend_ilock_addr": "stall_backend_ilock_agu",
           "stall_backend_ilock_vpu": "stall_backend_ilock_fpu",
           # The A73's and A75's, after the A17.
           "lf_stall": "stall_l1i", "ptw_stall": "stall_itlb", "i_tag_ram_rd": "l1i_tag_rd",
           "i_data_ram_rd": "l1i_data_rd", "i_btac_ram_rd": "btac_rd",
           "d_lsu_slot_full": "lsu_full", "ls_iq_full": "ldst_iq_full",
           "exc_trap_hyp": "exc_trap", "etm_ext_out0": "ext_out0", "etm_ext_out1": "ext_out1",
           "mmu_ptw": "walk", "mmu_ptw_st1": "walk_s1", "mmu_ptw_st2": "walk_s2",
           "mmu_ptw_lsu": "walk_ldst", "mmu_ptw_iside": "walk_fetch", "mmu_ptw_pld": "walk_pld",
           "mmu_ptw_cp15": "walk_cp15", "pld_utlb_refill": "pld_tlb_refill",
           "l1pld_tlb_refill": "pld_tlb_refill", "cp15_utlb_refill": "cp15_tlb_refill",
           "utlb_flush": "l1_tlb_flush"}
# The A73 lacks the architecture's codes for these two.
RENAMED_ON = {"a73": {"tlb_access": "l2d_tlb", "tlb_miss": "l2d_tlb_refill"}}
# The ARMv7 driver's names for the codes that it gives one core.
DRIVER_NAMES = {
    "A5": {"PREFETCH_LINEFILL": "prefetch_linefill", "PREFETCH_LINEFILL_DROP": "prefetch_drop"},
    "A12": {"L1_DCACHE_ACCESS_READ": "l1d_cache_rd", "L1_DCACHE_ACCESS_WRITE": "l1d_cache_wr",
            "L2_CACHE_ACCESS_READ": "l2d_cache_rd", "L2_CACHE_ACCESS_WRITE": "l2d_cache_wr",
            "PC_WRITE_SPEC": "pc_write_spec", "PF_TLB_REFILL": "pld_tlb_refill"},
}


def ours(core):
    rows = json.loads(peemu("list", "--core", core, "--format", "json")[0])
    return {int(row["code"], 16): row["name"] for row in rows
            if row["kind"] == "event" and row["code"]}


def libpfm(core):
    if core not in PFM_FILES:
        return {}
    text = (PFM / f"arm_{PFM_FILES[core]}_events.h").read_text()
    events = {name: int(code, 16) for name, code in
              re.findall(r'\.name\s*=\s*"(\w+)".*?\.code\s*=\s*(0x\w+)', text, re.S)}
    # On ARMv7, 0xff is perf's number for the cycle counter, and no event.
    return {name: code for name, code in events.items()
            if code not in (0xff, CHAIN) or core == "arm1176"}


def load(folder):
    return [event for path in folder.glob("*.json") for event in json.loads(path.read_text())]


STANDARD = {event["EventName"].lower(): event for event in load(KERNEL) if "EventCode" in event}


def kernel(core):
    events = load(KERNEL / "arm" / KERNEL_FOLDERS[core]) if core in KERNEL_FOLDERS else []
    events = (STANDARD.get(event.get("ArchStdEvent", "").lower(), event) for event in events)
    return {int(event["EventCode"], 16): event["EventName"].lower()
            for event in events if "EventCode" in event}


def faults(core):
    table, pfm, linux = ours(core), libpfm(core), kernel(core)
    for code in table.keys() ^ ({*pfm.values(), *linux} | EXTRA.get(core, set())):
        yield f"{code:#x} is {'only' if code in table else 'not'} in our table"
    for code, name in linux.items():
        if table.get(code) != (RENAMED | RENAMED_ON.get(core, {})).get(name, name):
            yield f"{code:#x} is {name} to the kernel, but {table.get(code)} to us"
    for name, theirs in PFM_NAMES.items() if pfm else ():
        codes = {pfm[each] for each in theirs.split() if each in pfm}
        if codes != {code for code in table if table[code] == name}:
            yield f"{name} is {codes} to libpfm4"


def standard_faults(core):
    """Where we use a standard name for a code of the standard's, they must agree."""
    for code, name in ours(core).items():
        standard = {int(event["EventCode"], 16): RENAMED.get(key, key)
                    for key, event in STANDARD.items()}
        if code < 0xc0 and standard.get(code) != name:
            yield f"{code:#x} is {standard.get(code)} in the architecture, but {name} to us"


def driver_faults(core, prefix):
    codes = dict(re.findall(rf"#define ARMV7_{prefix}_PERFCTR_(\w+)\s+(\w+)",
                            V7_DRIVER.read_text()))
    table = ours(core)
    for theirs, name in DRIVER_NAMES[prefix].items():
        if table.get(int(codes[theirs], 16)) != name:
            yield f"{name} is {codes[theirs]} to the kernel's driver"


def part_faults():
    """Our MIDR for each name must lead the kernel to the table that we compare with."""
    header = Path(os.environ["TOP"], "include/peemu/event-cores.h").read_text()
    parts = dict(re.findall(r"PEEMU_(\w+) = 0x(\w{3}),", header))
    folders = dict(re.findall(r"0x0+410f(\w{3})0,v1,arm/([^,]+)",
                              (KERNEL / "mapfile.csv").read_text()))
    for core in KERNEL_FOLDERS.keys() - {"a32"}:
        if folders.get(parts[core.upper()]) != KERNEL_FOLDERS[core]:
            yield f"part {parts[core.upper()]} is no {core} to the kernel"


checks = [(f"{core} has the references' events", faults(core))
          for core in sorted({*PFM_FILES, *KERNEL_FOLDERS})]
checks += [(f"{core} has the architecture's names", standard_faults(core))
           for core in ("a5", "a7", "a12", "a15", "a17")]
checks += [(f"{core} has the ARMv7 driver's codes", driver_faults(core, prefix))
           for core, prefix in (("a5", "A5"), ("a12", "A12"), ("a17", "A12"))]
checks += [("part numbers are the kernel's", part_faults())]
print(f"TAP version 13\n1..{len(checks)}")
failed = False
for number, (title, found) in enumerate(checks, 1):
    lines = "".join(f"# {fault}\n" for fault in found)
    print(f"{lines}{'not ok' if lines else 'ok'} {number} {title}")
    failed |= bool(lines)
sys.exit(failed)
