#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Stall buckets, the instruction mix, CPI and the shared time axis, on made traces."""

import os

import command
import made
import readers
import recfile as rec
from files import read, write
from imported import RECORDING, convert, functions, refused, summary, table, view
from tap import main, same

STALLS = "stalls_0_6 stalls_7_29 stalls_30_449 stalls_450_up"
CYCLES = STALLS.replace("stalls", "cycles")
RELEASED = os.environ["TOP"] + "/tests/report/data/v1-trace.rec"

# As DS-5 and Capstone spell them.
CLASSES = dict(
    integer="ADD r0,r1,#1; sbcs r0, r1; bic r0, r0, #1; bfi w0, w1, #1, #2; it eq; sxtb r0, r1;"
    "cmp pc, r0; adrp x0, #0x1000; csel x0, x1, x2, eq; ssat r0, #8, r1; mov sp, x0",
    load="LDR r0,{pc}+8; ldreq r0, [r1]; ldp x0, x1, [sp]; POP {r4,lr}; vldr d0, [r0];"
    "ld1 {v0.4s}, [x0]; pld [r0]; ldar w0, [x1]; ldur x0, [x1]",
    store="STR pc,[r0]; push.w {r4, lr}; stp q0, q1, [x0]; vpush {d8}; stlr w0, [x1]",
    branch="BLE {pc}+8; b.ne #8; bl #4; pop {r4, pc}; ldr pc, [sp], #4; cbz x0, #8; ret; br x1;"
    "tbb [pc, r0]; subs pc, lr, #4; eret; bxeq lr",
    mul_div="MUL r0,r1,r2; umlal r0, r1, r2, r3; madd x0, x1, x2, x3; udiv w0, w1, w2",
    fp_simd="vadd.f32 s0, s1, s2; fmul d0, d1, d2; add v0.4s, v1.4s, v2.4s; scvtf d0, x0;"
    "mul v0.8h, v1.8h, v2.8h; umov w0, v1.b[0]; aese v0.16b, v1.16b; whilelo p0.s, x0, x1",
    atomic="LDREX r0,[r1]; stlxr w0, x1, [x2]; casal x0, x1, [x2]; stadd w0, [x1]",
    barrier="DMB; dsb sy; isb",
    system="MRC p15,#0,r0,c13,c0,#4; msr daifset, #2; svc #0; wfi; dc zva, x0; cpsid i",
    nop="NOP; yield; hint #0x19",
    unknown="?",
)


def ds5(rows):
    """A row is an address, its cycles and its text; or the cycles with the trace off."""
    lines = ["Record Type\tAddress\tOpcode\tCycles\tDetail"]
    lines += [f"Cycle Count\t\t\t{row}\tTracing disabled" if isinstance(row, int) else
              "Instruction\tS:{:#x}\t0xE1A00000\t{}\t{}".format(*row) for row in rows]
    return write("trace.txt", "\n".join(lines) + "\n")


def traces(*args):
    """The recording in Perfetto's format, which Chrome's must match; and the messages."""
    done = command.report(RECORDING, "--format=perfetto", *args)
    trace = readers.perfetto(done.stdout)
    other = readers.chrome(command.export(RECORDING, "chrome", *args))
    same((other.slices, other.marks), (trace.slices, trace.marks))
    same(other.counters, {name: [(time, round(value, 4)) for time, value in points]
                          for name, points in trace.counters.items()})
    return trace, done.stderr.decode()


def test_cycles_by_stall_bucket():
    convert(write("trace.txt", made.ds5()), "--elf", made.elf())
    got = functions(CYCLES)
    same((got["leaf"], got["tail"], got["main"]), ((6, 36, 30, 0), (0, 0, 449, 450), (4, 0, 0, 0)))
    got = table("instructions", "address", f"{STALLS} {CYCLES}")
    leaf = made.START["leaf"]
    same(got[f"{leaf:#x}"], (1, 1, 0, 0, 6, 29, 0, 0))
    same(got[f"{leaf + 4:#x}"], (0, 1, 1, 0, 0, 7, 30, 0))
    same(got[f"{made.START['deep']:#x}"], (2, 0, 0, 0, 2, 0, 0, 0))
    same(table("instructions", "address", f"{STALLS} {CYCLES}", "--filter=tail", "--top=1"),
         {f"{made.START['tail'] + 4:#x}": (0, 0, 0, 1, 0, 0, 0, 450)})
    same(set(functions(CYCLES, "--from=3").values()), {(None,) * 4})


def test_estimated_cycles_have_no_buckets_and_no_class():
    convert(made.snapshot(made.etm4(cycles=100), cycles=True), "--elf", made.elf())
    same(set(functions(CYCLES).values()), {(None,) * 4})
    same(set(table("instructions", "address", CYCLES).values()), {(None,) * 4})
    same(table("mix", "class", "instructions cycles"), dict(branch=(15, None), integer=(5, None)))
    same(list(traces()[0].counters), ["cpu_0 (0x10) cpi (estimate)"])


def test_each_class():
    for name, texts in CLASSES.items():
        texts = [text.strip() for text in texts.split(";")]
        convert(ds5((0x1000 + 4 * n, 3, text) for n, text in enumerate(texts)))
        same(table("mix", "class", "instructions cycles"), {name: (len(texts), 3 * len(texts))})


def test_mix_of_each_function():
    convert(write("trace.txt", made.ds5()), "--elf", made.elf())
    same(command.pick(view("mix", "--function=leaf"), "class", "instructions_pct", "cycles_pct", "cpi"),
         [("integer", "50.00", "48.61", "17.50"), ("branch", "50.00", "51.39", "18.50")])
    rows = {row["function"]: row for row in view("function-mix")}
    same(command.pick([rows["main"]], "instructions", "integer_pct", "branch_pct", "load_pct"),
         [("5", "20.00", "80.00", "0.00")])
    same(table("function-mix", "function", "instructions"), functions("self_instructions"))
    command.refused(1, "nothing", "report", RECORDING, "--view=mix", "--function=nothing")
    assert "whole" in command.peemu("report", RECORDING, "--view=mix", "--from=3", status=None)[1]


def test_code_with_no_symbol_counts_for_the_function_that_ran_it():
    """Two functions jump to the same load and return."""
    shared = [(0x4000, 40, "LDR r0,[r1]"), (0x4004, 1, "BX lr")]
    convert(ds5([(0x1000, 1, "BL a"), (0x2000, 1, "B shared"), *shared,
                 (0x1004, 1, "BL b"), (0x3000, 1, "NOP"), (0x3004, 1, "B shared"), *shared,
                 (0x1008, 1, "NOP")]))
    same([(row["instructions"], row["load_pct"]) for row in view("function-mix")],
         [("4", "25.00"), ("3", "33.33"), ("3", "0.00")])
    same(sorted(functions(CYCLES).values()), [(2, 0, 40, 0), (3, 0, 0, 0), (3, 0, 40, 0)])
    same(table("instructions", "address", "executions cycles_30_449")["0x00004000"], (2, 80))


def test_a_released_recording_lacks_the_buckets_cycles():
    for name in "functions", "instructions":
        same(set(command.pick(command.rows(RELEASED, name), *CYCLES.split())), {(None,) * 4})
    assert all(row["stalls_0_6"] is not None for row in command.rows(RELEASED, "functions"))
    assert readers.perfetto(command.export(RELEASED, "perfetto")).counters
    assert "CoreSight or DS-5" in command.peemu("report", RELEASED, "--view=mix", status=None)[1]


def test_a_released_recording_has_no_mix_for_code_with_no_symbol():
    r = rec.Recording()
    r.space()
    r.object("program", 0, 16, symbols=dict(named=0))
    s = r.stream(clock=rec.CYCLES, counters=["instructions"])
    s.jump(0, 0, 0)
    s.jump(6, 64, 3)
    r.table(rec.FUNCTIONS, "I7Q", *(([], 2**32 - 1, at, 16, 0, 3, 0, 0, 0) for at in (0, 64)))
    r.table(rec.ADDRESSES, "I3QI2BH", *((["nop"], n, 64 * n, 3, 6, 0, 4, 1, 0) for n in (0, 1)))
    r.save(RECORDING)
    same(table("mix", "class", "instructions cycles"), dict(nop=(6, 12)))
    same(list(table("function-mix", "function", "instructions").values()), [(3,), (None,)])


def test_cpi_follows_a_long_function():
    rows = [(0x1000 + 4 * n, 2 if n < 500 else 10, "NOP") for n in range(600)]
    convert(ds5([*rows, 300, (0x1960, 5, "NOP")]))
    trace = traces()[0]
    same(trace.counters, {"trace cpi": [(0, 2), (1000, 10), (2300, 5), (2305, 5)]})
    same(trace.slices["trace gaps"], [(2000, 2300, ("not traced or not decoded",))])
    same(traces("--from=500", "--to=1500")[0].counters,
         {"trace cpi": [(500, 2), (1000, 10), (1500, 10)]})


def stamp(value):
    return bytes([2, value & 0x7F | 0x80, value >> 7 & 0x7F | 0x80, value >> 14])


def stamped(*values):
    """The made run of 20 instructions, with a timestamp before and after it."""
    header = len(made.etm4([("main", 2, 1)]))
    run = made.etm4()
    return run[:header] + stamp(values[0]) + run[header:] + b"".join(map(stamp, values[1:]))


def cores(*streams):
    folder = made.snapshot(b"".join(made.frames(data, 0x10 + n) for n, data in enumerate(streams)),
                           "coresight")
    files = {name: read(f"snap/{name}.ini").decode() for name in ("snapshot", "trace", "cpu", "etm")}
    for n in range(1, len(streams)):
        write(f"snap/cpu{n}.ini", files["cpu"].replace("_0", f"_{n}"))
        write(f"snap/etm{n}.ini", files["etm"].replace("ETM_0", f"ETM_{n}").replace("=0x10", f"=0x1{n}"))
        files["snapshot"] = files["snapshot"].replace("[trace]", f"c{n}=cpu{n}.ini\ne{n}=etm{n}.ini\n[trace]")
        files["trace"] = files["trace"].replace("[core", f"ETM_{n}=ETB\n[core") + f"cpu_{n}=ETM_{n}\n"
    for name in "snapshot", "trace":
        write(f"snap/{name}.ini", files[name])
    return folder, "--elf", made.elf()


def mains(trace):
    """When each core ran main()."""
    return [(start, end) for name in sorted(trace.slices) for start, end, stack in trace.slices[name]
            if stack == ("main",)]


def test_timestamps_give_the_order():
    snapshot = cores(stamped(5100, 5140), stamped(5000, 5020))
    convert(*snapshot)
    same(summary()["timestamps"], 4)
    trace, said = traces()
    same(mains(trace), [(100000, 140000), (0, 20000)])
    assert (102000, 106000, ("main", "leaf")) in trace.slices["cpu_0 (0x10)"]
    same(sorted(trace.marks), [(1000 * (n - 5000), hex(n)) for n in (5000, 5020, 5100, 5140)])
    same(list(trace.processes.values()), ["trace, placed by timestamps (us stands for ticks)"])
    assert "one microsecond" in said and "estimates" in said
    same(mains(traces("--from=5", "--to=10")[0]), [(110000, 120000), (5000, 10000)])
    page = command.page_data(RECORDING)
    same((page["unit"], page["start"], page["end"]), ("ticks", 0, 140000))

    convert(*snapshot, "--timestamp-hz=50M")
    same(mains(traces()[0]), [(2000, 2800), (0, 400)])
    same(command.page_data(RECORDING)["unit"], "ns")
    convert(*snapshot, "--source=0x10")
    same(mains(traces()[0]), [(0, 20)])


def test_a_core_that_stands_still_ends_at_its_first_timestamp():
    convert(*cores(stamped(100, 120, 900), stamped(300, 320)))
    same(mains(traces()[0]), [(0, 20000), (200000, 220000)])


def test_code_before_the_first_timestamp_lies_before_it():
    convert(*cores(made.etm4() + stamped(500, 539), stamped(500, 520)))
    first = traces()[0].slices["cpu_0 (0x10)"]
    same((min(start for start, _, _ in first), max(end for _, end, _ in first)), (0, 79000))


def test_a_timestamp_waits_for_the_cycle_count():
    header, run = len(made.etm4([("main", 2, 1)], cycles=1)) - 2, made.etm4(cycles=100)
    trace = run[:header] + stamp(100) + run[header:-2] + stamp(150) + run[-2:]
    convert(made.snapshot(trace, cycles=True), "--elf", made.elf(), "--timestamp-hz=1M")
    same(mains(traces()[0]), [(0, 50000)])


def test_ete_marks_where_a_timestamp_belongs():
    header, run = len(made.etm4([("main", 2, 1)])), made.etm4(made.RUN[:3])
    marker, call = b"\x88", run[header:]
    made.snapshot(run[:header] + marker + stamp(100) + call + marker + call + stamp(130))
    source = read("snap/etm.ini").decode().replace("ETM4", "ETE").replace("0x28000", "0x28800")
    write("snap/etm.ini", source + "TRCDEVARCH=0x47715A13\n")
    convert("snap", "--elf", made.elf(), "--timestamp-hz=1M")
    calls = traces()[0].slices["cpu_0 (0x10)"]
    assert (10000, 30000, ("main", "leaf")) in calls, calls


def test_no_order_is_made_up():
    for useless in made.etm4(), stamped(700), stamped(700, 700), stamped(0, 0), stamped(700, 600):
        convert(*cores(stamped(100, 120), useless))
        trace, said = traces()
        assert "not aligned" in said and not trace.marks, said
        same(list(trace.processes.values()), ["trace, not aligned (ns stands for instructions)"])
    convert(*cores(stamped(100, 120), stamped(700, 600), stamped(300, 320)))
    trace, said = traces()
    assert "1 of the 3 sources" in said
    same([trace.processes[trace_id][:12] for trace_id in sorted(trace.processes)],
         ["trace, place", "trace, not a"])
    page = command.page_data(RECORDING)
    same(([lane["name"] for lane in page["calls"]["lanes"]], "left out" in page["axis"]),
         (["cpu_0 (0x10)", "cpu_2 (0x12)"], True))


def test_a_rate_that_has_no_use():
    assert "does nothing" in convert(*cores(made.etm4()), "--timestamp-hz=1M")
    refused(write("trace.txt", made.ds5()), "--timestamp-hz=1M", says=["is for a snapshot"])


main(globals())
