#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The names of made-up samples, in real ARM libraries."""

import re
import struct
import subprocess
from pathlib import Path

import recfile as rec
from command import export, peemu, refused, rows
from tap import main, same

BASE, KERNEL, PID, START, MS = 0x70000000, 2**64 - 2**32, 10, 10**9, 10**6
BY_OFFSET = 2
# Each function has a frame of another size, so that no two share an unwind entry.
SOURCE = """
void other(char *);
#define BODY(n) { char room[n]; other(room); other(room); }
static __attribute__((noipa)) void hidden(void);
void shown(void) { hidden(); other(0); other(0); }
static void hidden(void) BODY(64)
static __attribute__((used)) void hidden_too(void) BODY(128)
void last(void) BODY(256)
"""


def library(cross, *flags):
    """Makes whole/lib.so, and returns its build ID and each function's address."""
    Path("whole").mkdir()
    subprocess.run([cross + "gcc", "-O1", "-g", "-shared", "-fPIC", "-fno-toplevel-reorder",
                    "-funwind-tables", *flags, "-o", "whole/lib.so", "-xc", "-"],
                   input=SOURCE, text=True, check=True)
    notes = subprocess.check_output([cross + "readelf", "-n", "whole/lib.so"], text=True)
    table = subprocess.check_output([cross + "nm", "whole/lib.so"], text=True)
    return (bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1]),
            {name: int(at, 16) & ~1 for at, name in re.findall(r"(\w+) [tT] (\w+)", table)})


def copy(cross, folder, how):
    Path(folder).mkdir()
    subprocess.run([cross + "objcopy", how, "whole/lib.so", f"{folder}/lib.so"], check=True)


def start():
    r = rec.Recording(version=2)
    r.sampler(["cycles"])
    r.process(1, 0, "")
    r.process(2, PID, "app")
    return r


def map_file(r, path, build_id=b"", space=2, time=0):
    r.part(rec.OBJECT, struct.pack("<2I4Q2I64s", space, BY_OFFSET, BASE, BASE + 0x10000, BASE,
                                   time, len(build_id), 0, build_id) + path.encode() + b"\0")


def profile(r, addresses, *args):
    """Samples each address once, a millisecond apart."""
    for period, pc in enumerate([0, *addresses]):
        r.sample(0, period, [1], pid=PID, comm="app",
                 location=(pc, PID, 0 if pc >= KERNEL else rec.USER))
    r.sync(len(addresses))
    return {f"{row['module']} {row['function']}": row["self_samples"]
            for row in rows(r.save("r.rec"), "functions", *args)}


def stripped(cross):
    build_id, at = library(cross)
    copy(cross, "stripped", "--strip-all")
    r = start()
    map_file(r, "/lib/lib.so", build_id)
    addresses = [BASE + at[name] + n for name in ("shown", "hidden", "hidden_too") for n in (0, 8)]
    same(profile(r, addresses, "--sysroot=stripped"),
         {"lib.so shown": 2, f"lib.so lib.so+{at['hidden']:#x}": 2,
          f"lib.so lib.so+{at['hidden_too']:#x}": 2})


def test_eh_frame_tells_stripped_functions_apart():
    stripped("aarch64-linux-gnu-")


def test_exidx_tells_stripped_functions_apart():
    stripped("arm-linux-gnueabihf-")


def test_a_debug_file_alone_is_enough_though_addresses_are_not_offsets():
    cross = "aarch64-linux-gnu-"
    build_id, at = library(cross, "-Wl,-Ttext-segment=0x30000")
    copy(cross, "debug", "--only-keep-debug")
    for folder in "debug", "whole":
        r = start()
        map_file(r, "/lib/lib.so", build_id)
        same(profile(r, [BASE + at["hidden"] - 0x30000 + 4], "--sysroot", folder),
             {"lib.so hidden": 1})


def test_a_binary_that_is_not_found_is_one_row():
    r = start()
    map_file(r, "/lib/gone.so", b"\1\2")
    same(profile(r, [BASE + 4 * n for n in range(50)] + [8, 16, KERNEL, KERNEL + 8]),
         {"gone.so [unknown]": 50, "[unknown] [unknown]": 2, "[kernel] [unknown]": 2})
    messages = peemu("report", "r.rec", "--view=functions")[1]
    assert "build ID 0102" in messages and "CONFIG_KALLSYMS" in messages, messages


def test_a_mapping_names_no_earlier_sample_and_none_after_an_exec():
    r = start()
    map_file(r, "/lib/late.so", b"\1", time=START + 2 * MS)
    r.process(3, PID, "next", time=START + 5 * MS)
    same(profile(r, [BASE] * 6), {"late.so [unknown]": 3, "[unknown] [unknown]": 3})


def test_kernel_clones_join_and_a_module_gives_way_to_the_next():
    r = start()
    r.named_code(1, KERNEL, 16, "[kernel]", "walk")
    r.named_code(1, KERNEL + 16, 16, "[kernel]", "walk.part.0")
    r.named_code(1, KERNEL + 64, 16, "[old]", "a")
    r.named_code(1, KERNEL + 60, 32, "[new]", "b", time=START + 4 * MS)
    same(profile(r, [KERNEL, KERNEL + 16] + [KERNEL + 64] * 3),
         {"[kernel] walk": 2, "[old] a": 1, "[new] b": 2})


def test_a_later_module_names_no_earlier_sample():
    r = start()
    r.named_code(1, KERNEL, 16, "[new]", "b", time=START + 3 * MS)
    same(profile(r, [KERNEL] * 5), {"[kernel] [unknown]": 2, "[new] b": 3})


def test_a_frame_record_that_leads_to_no_code_truncates_the_stack():
    r = start()
    for n, name in enumerate(("leaf", "caller")):
        r.named_code(2, BASE + 64 * n, 64, "[jit]", name)
    for period, outer in enumerate(([], [BASE + 72], [BASE + 72, 0x5ec2e700])):
        r.stack(0, period, user=outer, pc=BASE)
        r.sample(0, period, [1], pid=PID, comm="app", location=(BASE, PID, rec.USER | rec.STACK))
    r.flush()
    r.sync(2)
    same(sorted(export(r.save("r.rec"), "folded", "--weight", "samples").decode().splitlines()),
         ["[truncated];caller;leaf 1", "caller;leaf 1"])


def test_a_cut_at_a_function_asks_for_traced_calls():
    r = start()
    r.named_code(1, KERNEL, 16, "[kernel]", "walk")
    profile(r, [KERNEL])
    refused(1, "needs traced calls", "report", "r.rec", "--from=walk")


def test_a_jit_map_of_nested_lines_does_not_fail_the_report():
    r = start()
    for n in range(5000):
        r.named_code(2, BASE + n, 0x10000, "[jit]", f"f.{n}")
    same(profile(r, [BASE + 0x8000]), {"[jit] f.4999": 1})


def test_code_that_the_kernel_gives_a_32_bit_process():
    r = start()
    map_file(r, "[sigpage]")
    same(profile(r, [BASE + 8, 0xffff0fc8, 0xffff0fe0]),
         {"[sigpage] sigreturn": 1, "[vectors] __kuser_cmpxchg": 1, "[vectors] __kuser_get_tls": 1})


def test_an_image_in_the_recording_needs_no_file():
    build_id, at = library("aarch64-linux-gnu-")
    r = start()
    map_file(r, "[vdso]", build_id)
    r.part(rec.IMAGE, Path("whole/lib.so").read_bytes())
    same(profile(r, [BASE + at["hidden"]]), {"[vdso] hidden": 1})


def test_names_after_damage_are_used():
    r = start()
    r.meta("note", "to be damaged")
    r.data[-4] ^= 1
    r.named_code(1, KERNEL, 16, "[kernel]", "walk")
    same(profile(r, [KERNEL]), {"[kernel] walk": 1})


main(globals())
