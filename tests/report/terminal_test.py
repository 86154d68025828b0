#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Tables on a terminal, --columns, and the suggestions for misspelt names."""

import json
import os
import re
import threading
import time
from pathlib import Path

from command import csv_rows, peemu, refused, view
from recfile import Recording
from tap import main, same
from terminal import raw_screen, screen

DATA = Path(__file__).resolve().parent / "data"
ARGUMENTS = "std::pair<std::basic_string<char, std::char_traits<char> >, int>, " * 11
CPP = f"std::_Rb_tree<{ARGUMENTS}int>::_M_insert_unique({ARGUMENTS}int)"
WIDE = "解码" * 100
HOSTILE = [CPP, f"bool operator<< <{ARGUMENTS}int>(int)", "head" + "x" * 1500 + "tail", WIDE,
           "e\u0301" * 200, "\U0001f600" * 90, "\033[2J\r\n\a" * 40, b"\xff\xfe" * 90,
           "\u202eright", "<<<(((" * 50, " " * 90 + "indented"]
EVENTS = ["cycles", "instructions", "l1d_cache_refill", "l1d_cache", "l2d_cache_refill",
          "l2d_cache", "br_mis_pred", "br_pred"]


def calls(path="calls.rec", names=HOSTILE, nested=False):
    """Function number i runs for (i + 1) * 1.25 ms, inside a region of its name."""
    r = Recording()
    r.space()
    r.object("/lib/" + "long" * 40 + ".so", 0, 0x100000,
             symbols={name: 0x100 + 16 * i for i, name in enumerate(names)})
    s, now = r.stream(counters=EVENTS[:4], name=WIDE[:10]), 0
    for i, name in enumerate(names):
        r.region(i + 1, name[:60])
        s.op("begin", i + 1, now, *[now] * 4)
        s.enter(now, 0x100 + 16 * i, *[now] * 4)
        now += (i + 1) * 1250000
        if not nested:
            s.exit(now, 0x100 + 16 * i, *[now] * 4)
        s.op("end", i + 1, now, *[now] * 4)
    for i in reversed(range(len(names) * nested)):
        s.exit(now, 0x100 + 16 * i, *[now] * 4)
    return r.save(path)


def samples(periods=20, rise=lambda period: 1234567):
    r = Recording()
    r.sampler(EVENTS, cpus=2, ddr=["ddr_reads", "ddr_writes", "ddr_cycles"], ddr_flags=3)
    for period in range(periods + 1):
        for cpu in 0, 1:
            r.sample(cpu, period, [rise(period)] * len(EVENTS), comm="\033[2J解码")
        r.sample("ddr", period, [rise(period)] * 3)
        r.sync(period)
        if period and period < len(HOSTILE):
            r.mark(r.start + period * r.period + 1000, HOSTILE[period][:25])
    return r.save("samples.rec")


def imported():
    texts = "ADD r0,r1,#1", "LDR r0,[r1]", "STR r0,[r1]", "DMB", "MUL r0,r1,r2", "B " + "x" * 200
    Path("trace.txt").write_text("Record Type\tAddress\tOpcode\tCycles\tDetail\n" + "".join(
        f"Instruction\tS:{0x1000 + 4 * i:#x}\t0xE1A00000\t{9**i}\t{text}\n"
        for i, text in enumerate(texts)))
    Path("names.map").write_text(f"00001000 T {'f' * 900}\n00001008 T g\n00001100 T end\n")
    peemu("import", "trace.txt", "--symbols", "names.map", "-o", "trace.rec")
    return "trace.rec"


def views_of(path):
    return re.search(r"^views +(.*)", peemu("report", path)[0], re.M)[1].split()


def hidden(lines):
    """The hidden columns. Those that are only counted are None."""
    text = "".join(" ".join(lines).split("(see --columns): ")[1:])
    names, _, more = text.removesuffix(" more").partition(" and ")
    return re.findall(r"[\w@:]+", names) + [None] * int(more or 0)


def test_every_view_fits():
    paths = [calls(), calls("deep.rec", [f"{n}{CPP}" for n in range(40)], nested=True),
             samples(), imported(), *DATA.glob("*.rec")]
    for path in paths:
        for name in views_of(path):
            for columns in 40, 80, 132:
                assert screen(columns, "report", path, "--view", name), (path, name)
            screen(80, "report", path, "--view", name, "--columns", "all")
    screen(80, "report", "samples.rec", "--view", "samples", "-A", "--rates")
    screen(80, "report", "calls.rec", "--view", "callers", "--threads")
    screen(80, "diff", "calls.rec", "calls.rec", f"--fail={CPP}.time:1%", "--fail=time:1%")
    screen(80, "list", "--core", "a53")
    screen(80, "bench", "memory", "--sizes", "4K", "--time", "1ms", "-e", "none")


def test_a_row_is_one_line_with_its_name_last():
    lines = screen(80, "report", calls(), "--view", "functions")
    heading = next(i for i, line in enumerate(lines) if line.endswith(" function"))
    rows = lines[heading + 1:heading + 1 + len(HOSTILE)]
    assert lines[heading + 1 + len(HOSTILE)].startswith("Hidden"), lines
    assert re.search(r" std::_Rb_tree.*_unique\(\.\.\.\)$", rows[-1]), rows
    assert re.search(r" headx+\.\.\.x+tail$", rows[-3]), rows[-3]
    assert re.search(r" 解码.*\.\.\..*解码$", rows[-4]), rows[-4]
    assert " 1.25 ms " in rows[-1] and " 12.5 ms " in rows[1], rows


def test_cpp_names_lose_their_arguments_first():
    lines = screen(100, "report", calls(), "--view", "functions", "--columns", "function")
    assert "std::_Rb_tree<...>::_M_insert_unique(...)" in lines, lines
    assert "bool operator<< <...>(int)" in lines, lines


def test_each_column_is_shown_or_named_as_hidden():
    every = list(view(calls(), "functions")[0])
    for columns in 80, 132, 200:
        lines = screen(columns, "report", "calls.rec", "--view=functions", "--filter=head")
        row, gone = next(line for line in lines if "head" in line), hidden(lines)
        same(len(re.split(r"  +", row.strip())), len(every) - len(gone))
        assert set(gone) <= {*every, None} - {"function", "self_pct", "total_pct"}, gone
    args = 80, "report", "calls.rec", "--view=functions"
    assert not any("visits  " in line for line in screen(*args))
    for option in ("--columns", "+visits"), ("--sort", "visits"), ("--columns", "all"):
        assert any("visits  " in line for line in screen(*args, *option)), option


def test_numbers_are_whole_where_there_is_room():
    args = "report", samples(), "--view", "samples", "--columns"
    same(screen(80, *args, "time_s,cycles,interval")[1].split(),
         ["0.001000", "2,469,134", "1", "ms"])
    assert " 2.47M " in screen(80, *args, "*")[6]


def test_estimates_keep_their_mark():
    lines = screen(80, "report", DATA / "v1-board.rec")
    assert any(re.match(r"ddr_mb_s +~96.00 .*\[\d\]$", line) for line in lines), lines
    assert "[1] estimates: the bytes per count are deduced" in lines
    lines = screen(80, "report", DATA / "v1-board.rec", "--view", "processes")
    assert any(re.search(r"104 +~10 ms .* decode +sampled$", line) for line in lines), lines
    lines = screen(80, "report", DATA / "v2-profile.rec", "--view=tree")
    assert "Every row's flags: sampled" in lines, lines


def test_later_rows_fit_however_they_grow():
    path = samples(1100, lambda period: 7 if period < 1050 else 2**55)
    for columns in 80, 400:
        lines = screen(columns, "report", path, "--view", "samples")
        same(sum(bool(re.match(r" *\d\.\d{6} ", line)) for line in lines), 1100)
        assert len(lines) < 1120 and any("72.1P" in line for line in lines), lines[-9:]


def test_the_width_of_a_serial_console():
    args = "report", calls(), "--view", "functions"
    same(screen(0, *args, fits=80), screen(80, *args))
    same(screen(0, *args, fits=80, env={"COLUMNS": "wide"}), screen(80, *args))
    for columns in 0, 80:
        same(screen(columns, *args, fits=120, env={"COLUMNS": "120"}), screen(120, *args))
    assert screen(80, *args) != screen(120, *args)


def test_a_pipe_keeps_names_and_digits():
    out = peemu("report", calls(), "--view", "functions")[0]
    assert CPP in out and " 13750000 " in out and " self_ns " in out and "Hidden" not in out
    screen(80, "report", "calls.rec", "--view", "functions", "-o", "file.txt")
    same(Path("file.txt").read_text(), out)


def test_columns_in_every_format():
    args = "report", calls(), "--view", "functions", "--top", 1, "--columns"
    for typed in "self_ns,calls", " Self_NS, CALLS \r\n", "self;calls,calls":
        same(peemu(*args, typed, "--format=csv")[0], "self_ns,calls\n13750000,1\n")
    same(json.loads(peemu(*args, "*_pct", "--format=json")[0])[0]["self_pct"], 16.67)
    same(peemu(*args, "calls,self_ns")[0].split(), ["calls", "self_ns", "1", "13750000"])
    same(peemu(*args, "+calls")[0], peemu(*args[:-1])[0])
    same(list(csv_rows(peemu("report", samples(), "--format=csv", "--columns=metric,p99")[0])[0]),
         ["metric", "p99"])
    same(peemu("list", "--core=a8", "--columns=code,name", "l2_miss")[0].split(),
         ["code", "name", "0x44", "l2_miss"])
    same(peemu("diff", "calls.rec", "calls.rec", "--columns=kind")[0].split()[:2],
         ["kind", "total"])


def test_csv_without_its_flags_warns_of_estimates():
    args = "report", DATA / "v1-board.rec", "--view=samples", "--format=csv", "--columns"
    assert "add flags to --columns" in peemu(*args, "ddr_mb_s")[1]
    for columns in "ddr_mb_s,flags", "cycles":
        assert "--columns" not in peemu(*args, columns)[1]


def test_a_wrong_column_is_refused():
    Path("kept.csv").write_text("precious")
    for path in calls(), samples(), *DATA.glob("*.rec"):
        for name in views_of(path):
            refused(2, "'zzz' is no column", "report", path, "--view", name, "--columns=+zzz")
    refused(2, "is no column", "report", "calls.rec", "--columns=,", "-o", "kept.csv")
    same(Path("kept.csv").read_text(), "precious")
    refused(2, "does not apply", "report", "calls.rec", "--columns=calls", "-o", "x.html")
    refused(2, "is no column", "diff", "calls.rec", "calls.rec", "--columns=zzz")
    refused(2, "is no column", "list", "--core=a8", "--columns=zzz")
    refused(2, "is no column", "bench", "memory", "--sizes=4K", "--time=1ms", "--columns=zzz")
    refused(2, "is for rows", "stat", "--columns=cycles", "true")


def test_only_a_close_name_is_suggested():
    path = calls(names=["decode"])
    for near, meant, far, *args in (
            ("repotr", "report", "frobnicate", "{}"),
            ("--sotr", "--sort", "--bogus", "report", "{}"),
            ("func", "functions", "graph", "report", path, "--view={}"),
            ("perfeto", "perfetto", "pdf", "report", path, "--format={}"),
            ("jsno", "json", "yaml", "stat", "--format={}"),
            ("markdwon", "markdown", "pdf", "diff", path, path, "--format={}"),
            ("self_pcts", "self_pct", "speed", "report", path, "--view=tree", "--columns={}"),
            ("cals", "calls", "speed", "report", path, "--sort={}"),
            ("cycels", "cycles", "speed", "report", path, "--format=folded", "--weight={}"),
            ("decdoe", "decode", "render", "diff", path, path, "--fail={}.time:1%"),
            ("memoyr", "memory", "disk", "bench", "{}"),
            ("elemlgo", "elemlog", "perf", "import", "--type={}"),
            ("cylces", "cycles", "dram_busy", "bench", "memory", "-e", "{}")):
        said = [peemu(*(arg.format(word) for arg in args), status=None)[1] for word in (near, far)]
        assert f"did you mean {meant}?" in said[0], said
        assert far in said[1] and "did you mean" not in said[1], said


def test_an_import_shows_one_line_of_progress():
    def feed():
        with open(name, "w") as pipe:
            pipe.write("Record Type\tAddress\tOpcode\tCycles\tDetail\n")
            for _ in range(8):
                pipe.write("Instruction\tS:0x1000\t0xE1A00000\t1\tNOP\n" * 30000)
                time.sleep(0.2)

    name = "\033[2J" + "x" * 200
    os.mkfifo(name)
    threading.Thread(target=feed, daemon=True).start()
    drawn = raw_screen(80, "import", name, "-o", "out.rec", messages=True).decode().split("\r")
    progress = [i for i, line in enumerate(drawn) if re.match(r"\\x1b\[2Jx+\.\.\.x+: .*B$", line)]
    assert progress, drawn
    for i in progress:
        assert len(drawn[i]) < 80 and drawn[i + 1] == " " * len(drawn[i]), drawn


main(globals())
