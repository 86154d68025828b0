#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Bad recordings, bad usage, and the files that a report writes."""

import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import recfile as rec
from command import functions, peemu, pick, refused, rows, summary
from files import HERE
from programs import play, program
from tap import main, same


def mixed():
    """Three parts each of samples and calls. Returns where each pair starts too."""
    r = program()
    r.region(1, "region")
    r.sampler(["cycles"], ddr=["ddr_reads"], start=0, period=1000)
    s = r.stream(tid=5, counters=["instructions"], cost=((1, 1), (1, 1), ()))
    starts = []
    for n in range(3):
        starts.append(len(r.data))
        for period in range(4 * n, 4 * n + 4):
            r.sample(0, period, [100])
            r.sample("ddr", period, [7])
        r.mark(4000 * n, "mark")
        s.op("begin", 1, 4000 * n, 100 * n)
        play(s, f"+a {4000 * n} {100 * n}, -a {4000 * n + 11} {100 * n + 50}")
        s.op("end", 1, 4000 * n + 20, 100 * n + 60)
        r.flush()
        r.switches((4000 * n + 30, 5, "out"), (4000 * n + 90, 5, "in"))
    return r, starts


def test_version_1_from_a_32_bit_board():
    """Made on the emulated a8-emif. The totals are those that peemu record printed there."""
    path = HERE / "data/v1-board.rec"
    s = summary(path)
    same(pick([s], "complete", "board", "kernel", "machine", "cores", "samples",
              "ddr_bytes_per_count"),
         [(True, "Cubietech Cubieboard", "6.1.0-50-armmp", "armv7l",
           "1 x Cortex-A8 at 1001 MHz", 172, 16)])
    same(s["totals"], dict(cycles=171244560, instructions=13214341, ddr_reads=685238,
                           ddr_writes=342618, ddr_cycles=34261867))
    same([phase["phase"] for phase in s["phases"]], ["[start]", "fork"])
    assert "4bd486aa0dd7e688c1aadab14806bb4865a22d2e" in s["warnings"][-1]
    assert "unknown" not in " ".join(s["warnings"])
    # main runs five frames of four leaves, and a forked child runs one more.
    same(functions(path, "calls", "self_ns", "self_instructions", "self_off_ns"),
         {"0x758": (24, 2903805, 2906437, 12125), "0x5e4": (1, 197688, 202638, 69825083),
          "0x798": (6, 77281, 92414, 12342417)})
    same(pick(rows(path, "regions"), "region", "count", "total_ns"), [("frame", 6, 15292922)])


def test_version_1_of_an_imported_trace():
    """Imported from seven made-up lines of pctrace."""
    path = HERE / "data/v1-trace.rec"
    same(pick([summary(path)], "warnings", "totals"), [([], dict(cycles=53, instructions=7))])
    same(functions(path, "visits", "self_cycles", "size"),
         {"work": (1, 45, 16), "start": (2, 8, 16)})
    same(sum(row["cycles"] for row in rows(path, "instructions")), 53)


def test_a_cut_off_file_opens_and_says_so():
    r, starts = mixed()
    Path("r.rec").write_bytes(r.data[:starts[2] + 40])
    s = summary("r.rec")
    same((s["complete"], s["totals"]["cycles"], s["calls"]), (False, 700, 2))
    assert f"last whole part, at byte {starts[2]}" in peemu("report", "r.rec")[1]
    for size in 0, 7, 15:
        Path("r.rec").write_bytes(r.data[:size])
        refused(1, "holds no recording", "report", "r.rec")
    Path("r.rec").write_bytes(r.data[:16])
    same(summary("r.rec")["totals"], {})


def test_damage_is_left_out_and_no_count_spans_it():
    r, starts = mixed()
    r.data[starts[1] + 100] ^= 1
    path = r.save("r.rec")
    same([(row["cycles"], row["flags"]) for row in rows(path, "samples")],
         [(100, "")] * 3 + [(None, "lost=4")] + [(100, "")] * 3)
    same(functions(path, "calls"), {"a": (1,)})
    assert f"damaged at byte {starts[1]}" in peemu("report", path)[1]


def test_calls_that_end_in_mid_event_spoil_no_samples():
    r, _ = mixed()
    r.streams[0].enter(20000, 0x100)
    s = summary(r.save("r.rec"))
    same((s["complete"], s["totals"]["cycles"], s["calls"]), (False, 1100, 3))
    assert "calls of thread 5 are damaged" in s["warnings"][0]


def test_unknown_records_are_skipped_and_counted():
    r, _ = mixed()
    r.part(999, b"new")
    r.part(rec.ADDRESSES + 20, b"new")
    r.record(77, 0, bytes(8))
    same(summary(r.save("r.rec"))["totals"]["cycles"], 1100)
    assert "3 records of an unknown type" in peemu("report", "r.rec")[1]


def test_files_that_are_no_recording():
    data = Path(mixed()[0].save("r.rec")).read_bytes()
    for words, content in (("not a recording", b"time_s,cycles\n0.1,5\n"),
                           ("binary mode", data.replace(b"\n", b"\r\n")),
                           ("version 3", data[:8] + b"\3" + data[9:])):
        Path("r.rec").write_bytes(content)
        refused(1, words, "report", "r.rec")
    refused(1, "No such file", "report", "none")
    refused(1, "is a folder", "report", ".")
    refused(1, "not a recording", "report", "/dev/zero")


def test_a_pipe_gives_the_same():
    path = mixed()[0].save("r.rec")
    for args in (), ("--view=tree", "--from=a#2"):
        same(peemu("report", "-", *args, input=Path(path).read_bytes()),
             peemu("report", path, *args))


def test_a_pipe_with_no_room_for_its_copy():
    err = peemu("report", "-", status=1, input=b"", env={**os.environ, "TMPDIR": "none"})[1]
    assert "to a file in none" in err and "set TMPDIR" in err, err


def test_bad_usage():
    path = mixed()[0].save("r.rec")
    for words, *args in (("name a recording",), ("none of trigger, findings, summary", path, "--view=x"),
                         ("none of table", path, "--format=x"), ("ending", path, "-o", "a.doc"),
                         ("at least 1", path, "--top=0"), ("second recording", path, path),
                         ("No such file", path, "--sysroot=none"),
                         ("does not apply", path, "--view=samples", "--merge"),
                         ("flame format", path, "--format=flame", "--filter=a"),
                         ("--view does not", path, "--format=flame", "--view=callers"),
                         ("csv format", path, "--format=csv", "--weight=calls"),
                         ("overwrite the input", path, "-o", "./r.rec", "--format=csv")):
        refused(2, words, "report", *args)
    assert "callers" in peemu("report", "--help")[0]


def test_the_ending_chooses_the_format():
    path = mixed()[0].save("r.rec")
    os.symlink("out.JSON", "link.json")
    Path("out.JSON").write_text("old")
    same(peemu("report", path, "-o", "link.json")[0], "")
    same(json.loads(Path("out.JSON").read_text())["samples"], 11)
    peemu("report", path, "--view", "SAMPLES", "-o", "out.CSV")
    assert Path("out.CSV").read_text().startswith("time_s,")
    same(peemu("report", path, "-o", "/dev/stdout"), peemu("report", path))
    assert "No space" in peemu("report", path, "-o", "/dev/full", status=1)[1]


def test_a_failed_write_keeps_the_old_file():
    path = mixed()[0].save("r.rec")
    Path("out.txt").write_text("old")
    peemu("report", path, "-o", "out.txt", status=1,
          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
    same((sorted(os.listdir()), Path("out.txt").read_text()), (["out.txt", "r.rec"], "old"))


def test_an_interrupt_leaves_no_file():
    subprocess.run([HERE / "long-recording", "100", "4", "r.rec"], check=True)
    with subprocess.Popen(["peemu", "report", "r.rec", "-A", "--view=samples", "-o",
                           "out.csv"]) as child:
        while len(os.listdir()) == 1:
            time.sleep(0.001)
        child.terminate()
    same((child.returncode, os.listdir()), (-signal.SIGTERM, ["r.rec"]))


def test_progress_shows_on_a_terminal():
    data = Path(mixed()[0].save("r.rec")).read_bytes()
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    seen = b""
    with subprocess.Popen(["peemu", "report", "-", "-o", "out.txt"], stdin=subprocess.PIPE,
                          stderr=terminal, bufsize=0) as child:
        for byte in data:
            child.stdin.write(bytes([byte]))
            if b"reading: " not in seen:
                time.sleep(0.05)
                try:
                    seen += os.read(screen, 4096)
                except BlockingIOError:
                    pass
    assert b"reading: " in seen and child.returncode == 0


main(globals())
