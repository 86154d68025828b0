#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""
Real captures: OpenCSD's test snapshots, from Debian's source of it. They
come with no symbols, so a made map calls each 4 KiB page a function.
"""

import os
import re
import subprocess
from collections import Counter, defaultdict

import command
import readers
from files import write
from imported import RECORDING, convert, functions, stacks, summary, table, view
from tap import main, near, same

SNAPSHOTS = os.environ["PEEMU_CACHE"] + "/opencsd/decoder/tests/snapshots"
TC2 = f"{SNAPSHOTS}/TC2"
PTM = f"{SNAPSHOTS}/tc2-ptm-rstk-t32"
JUNO = f"{SNAPSHOTS}/juno_r1_1"
ETE = f"{SNAPSHOTS}-ete/src_addr"

# Instructions, cycles and untraced cycles, and Arm's own report.
TC2_SOURCES = {
    "0x10": (7205, 24968, 735974, "etmv3_0x10.txt"),
    "0x11": (7471, 22951, 26296, "etmv3_0x11.txt"),
    "0x12": (1947, 6699, 4244, "etmv3_0x12.txt"),
    "0x13": (9548, 67602, 96305, "ptmv1_0x13.txt"),
}


def pages(start=0xC0008000, end=0xC0058000, step=4096):
    lines = [f"{at:x} T page_{at:x}\n" for at in range(start, end, step)]
    return ["--symbols", write("pages.map", "".join(lines))]


def totals(names):
    """Returns the summary's totals, and checks that each view adds up to them."""
    got = summary()
    got.update(got["totals"])
    for name, column in (("cycles", "cycles"), ("instructions", "executions")):
        if name in got:
            same(sum(int(row[column]) for row in view("instructions")), got[name])
            for table in ("functions", "modules"):
                same(sum(int(row["self_" + name]) for row in view(table)), got[name])
    return tuple(got.get(name) for name in names.split())


def test_tc2_sources():
    for source, wanted in TC2_SOURCES.items():
        convert(TC2, "--source", source)
        same(totals("instructions cycles untraced_cycles"), wanted[:3])
    convert(TC2 + "/snapshot.ini", *pages())
    same(totals("instructions cycles undecoded_ranges"), (26171, 122220, 16))


def test_tc2_by_page():
    convert(TC2, "--source", "0x10", *pages())
    rows = list(functions("self_cycles self_instructions visits").items())
    same(len(rows), 34)
    same(
        rows[:3],
        [
            ("page_c003f000", (1866, 694, 22)),
            ("page_c0043000", (1812, 521, 14)),
            ("page_c0046000", (1775, 426, 9)),
        ],
    )


def test_ds5_reports_agree_with_the_decoded_trace():
    def everything():
        columns = ("address", "executions", "cycles", "timing", "opcode")
        rows = [[row[name] for name in columns] for row in view("instructions")]
        return rows, view("functions"), stacks()

    # Small functions make the PTM's ranges run from one into the next.
    for symbols in ([], pages(step=64)):
        for source, wanted in TC2_SOURCES.items():
            convert(TC2, "--source", source, *symbols)
            decoded = everything()
            convert(f"{TC2}/ds5-dumps/{wanted[3]}", *symbols)
            for got, expected in zip(everything(), decoded):
                assert got == expected, (source, symbols)


def test_stall_buckets_match_the_report():
    with open(f"{TC2}/ds5-dumps/etmv3_0x10.txt") as file:
        cycles = [int(r.split("\t")[4]) for r in file if r.startswith("Instruction")]
    bounds = ((0, 7), (7, 30), (30, 450), (450, 1 << 32))
    columns = "stalls_0_6 stalls_7_29 stalls_30_449 stalls_450_up"
    convert(TC2, "--source", "0x10")
    same(
        [sum(column) for column in zip(*functions(columns).values())],
        [sum(low <= n < high for n in cycles) for low, high in bounds],
    )
    convert(TC2, "--source", "0x13")
    same(set(functions(columns).values()), {(None,) * 4})


def test_thumb_disassembly_is_arms():
    def mnemonics():
        rows = view("instructions")
        return [row["disassembly"].lower().split()[0].split(".")[0] for row in rows]

    convert(TC2, "--source", "0x10")
    ours = mnemonics()
    convert(f"{TC2}/ds5-dumps/etmv3_0x10.txt")
    # DS-5 has other aliases, as BCS for BHS, and drops the conditions of an IT.
    assert "cmpeq" in ours
    assert sum(a == b for a, b in zip(ours, mnemonics())) > 0.9 * len(ours)


def test_unbroken_ptm_trace_has_whole_stacks():
    assert "warning" not in convert(PTM)
    same(totals("instructions cycles exceptions"), (192073, None, 2))
    decoded = stacks()
    assert decoded["[unknown];0x80000504;0x800004d8"]
    # Arm's report is of the first 10000 instructions.
    convert(f"{PTM}/ds-5_trace_dump/a15_rs.txt")
    assert all(count <= decoded[stack] for stack, count in stacks().items())


def test_juno_etmv4():
    for source, wanted in (
        ("0x10", (38212, 7960, 48)),
        ("0x11", (225, 58, 0)),
        ("0x13", (342, 74, 1)),
        ("0x15", (1467, 350, 2)),
    ):
        messages = convert(JUNO, "--source", source)
        same(totals("instructions undecoded_ranges exceptions"), wanted)
        assert "no image holds" in messages and "not the code that ran" in messages


def test_ete():
    convert(ETE)
    same(totals("instructions cycles exceptions"), (12625, 12813, 9))


def listed(snapshot):
    """By trace ID: each element's type and text, from OpenCSD's own lister."""
    subprocess.run(["trc_pkt_lister", "-ss_dir", snapshot, "-decode_only", "-src_addr_n",
                    "-logfile", "-logfilename", "listed.txt"], stdout=subprocess.DEVNULL, check=True)
    elements = defaultdict(list)
    with open("listed.txt") as file:
        for source, *element in re.findall(r"ID:(\w+); OCSD_GEN_TRC_ELEM_(\w+)(.*)", file.read()):
            elements["0x" + source].append(element)
    os.remove("listed.txt")
    return elements


def timed(elements):
    """Each element with its cycles, and the clock after it. For ETMv3 and PTM."""
    clock = pending = 0
    for kind, text in elements:
        cycles = sum(map(int, re.findall(r"CC=(\d+)", text)))
        clock += cycles
        yield kind, text, pending + cycles, clock
        if kind == "CYCLE_COUNT":
            pending += cycles
        elif kind in ("INSTR_RANGE", "TRACE_ON"):
            pending = 0


def test_cycles_by_stall_bucket_match_the_lister():
    columns = "cycles_0_6 cycles_7_29 cycles_30_449 cycles_450_up"
    elements = listed(TC2)
    for source in "0x10", "0x11", "0x12":
        by_address, by_page = defaultdict(lambda: [0] * 4), defaultdict(lambda: [0] * 4)
        for kind, text, cycles, _ in timed(elements[source]):
            if kind == "INSTR_RANGE":
                address = re.search(r"range=(\w+)", text)[1]
                bucket = sum(cycles >= bound for bound in (7, 30, 450))
                by_address[address][bucket] += cycles
                by_page[f"page_{address[2:-3]}000"][bucket] += cycles
        convert(TC2, "--source", source, *pages())
        for got, wanted in ((table("instructions", "address", columns), by_address),
                            (functions(columns), by_page)):
            same(got, {key: tuple(cycles) for key, cycles in wanted.items()})


def test_branches_match_the_lister():
    for snapshot in TC2, PTM, ETE:
        convert(snapshot)
        texts = [text for elements in listed(snapshot).values() for kind, text in elements
                 if kind == "INSTR_RANGE"]
        mix = table("mix", "class", "instructions")
        same(mix["branch"][0], sum(bool(re.search(r" i?BR\b", text)) for text in texts))
        same(sum(count for count, in mix.values()), summary()["totals"]["instructions"])
        same(table("function-mix", "function", "instructions"), functions("self_instructions"))


def test_mix_is_the_same_by_arms_disassembly():
    for source, wanted in TC2_SOURCES.items():
        convert(TC2, "--source", source, *pages())
        ours = view("mix"), view("function-mix")
        convert(f"{TC2}/ds5-dumps/{wanted[3]}", *pages())
        same((view("mix"), view("function-mix")), ours)


def test_cpi_adds_up_to_the_instructions():
    for source, (instructions, cycles, _, _) in TC2_SOURCES.items():
        convert(TC2, "--source", source)
        trace = readers.perfetto(command.export(RECORDING, "perfetto"))
        (name, points), = trace.counters.items()
        gaps = [(start, end) for start, end, _ in trace.slices[name.replace("cpi", "gaps")]]
        spans = [(min([end] + [at for at, _ in gaps if at > start]) - start, cpi)
                 for (start, cpi), (end, _) in zip(points, points[1:])]
        same(sum(length for length, _ in spans), cycles)
        near(sum(length / cpi for length, cpi in spans), instructions, 0.005)


def test_each_call_lies_between_the_listers_timestamps():
    elements = listed(TC2)
    convert(TC2, *pages())
    trace = readers.perfetto(command.export(RECORDING, "perfetto"))
    (zero,) = {1000 * int(label, 16) - time for time, label in trace.marks}
    wanted = Counter()
    for n, source in enumerate(TC2_SOURCES):
        stamps = [(clock, 1000 * int(re.search(r"TS=(\w+)", text)[1], 16) - zero)
                  for kind, text, _, clock in timed(elements[source]) if kind == "TIMESTAMP"]
        wanted.update(time for _, time in stamps)
        # One source alone has its cycles for an axis.
        convert(TC2, "--source", source, *pages())
        name = f"cpu_{n} ({source})"
        alone = readers.perfetto(command.export(RECORDING, "perfetto")).slices[name]
        same(len(alone), len(trace.slices[name]))
        for own, placed in zip(alone, trace.slices[name]):
            for cycle, time in zip(own[:2], placed[:2]):
                assert all(at <= time if clock < cycle else clock == cycle or at >= time
                           for clock, at in stamps), (name, cycle, time)
                for (start, first), (end, last) in zip(stamps, stamps[1:]):
                    if start < cycle < end:
                        assert abs(first + (last - first) * (cycle - start) / (end - start) - time) < 1
    same(Counter(time for time, _ in trace.marks), wanted)
    convert(TC2, "--hz=1G")
    assert "needs --timestamp-hz" in command.report(RECORDING, "--format=chrome").stderr.decode()


subprocess.run([os.environ["TOP"] + "/scripts/setup", "opencsd"], check=True)
main(globals())
