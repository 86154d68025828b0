#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Runs that failed or measured nothing: reports say so first, and diff passes none."""

import json
import os
import stat
import struct
from pathlib import Path

import recfile as rec
from command import csv_rows, peemu, pick, refused, rows, summary
from files import HERE
from programs import play, program
from tap import main, same

GATE = "--fail=b.calls:1%"
WHOLE = "+a 100, +b 110, -b 120, +b 130, -b 140, -a 200"
CRASH = "+a 100, +b 110, -b 120, +c 130"


def run(path, script=WHOLE, end=1000, meta=None, lost=0, **outcome):
    """With end=None it is as the first release wrote it, with no outcome."""
    r = program()
    r.meta("command", "program")
    if meta:
        r.meta(*meta)
    if script:
        s = r.stream()
        play(s, script)
        if lost:
            s.op("lost", lost)
    if end is not None:
        r.outcome(0, end, **outcome)
    return r.save(path)


def diff(*args, status=0):
    out, err = peemu("diff", "--format=json", *args, status=status)
    return json.loads(out), err


def test_the_exit_status_and_the_real_duration():
    s = summary(run("r", end=5 * 10**8))
    same(pick([s], "exit_status", "duration_s", "command_s", "warnings"), [(0, 0.5, 0.5, [])])
    assert "failure" not in s
    same(summary(run("r", "", 10**8))["duration_s"], 0.1)
    for path in run("r", end=None), HERE / "data/v1-board.rec", HERE / "data/v1-trace.rec":
        same(summary(path)["exit_status"], None)


def test_a_failure_comes_first():
    for words, status, how in (("exit status 3", 3, dict(code=3)),
                               ("signal 6 (Aborted)", 134, dict(how=rec.KILLED, code=6)),
                               ("be started", 127, dict(how=rec.NOT_STARTED, code=127)),
                               ("interrupted", 0, dict(flags=rec.INTERRUPTED)),
                               ("before the command", None, dict(how=rec.RUNNING)),
                               ("signal 11", 139,
                                dict(how=rec.KILLED, code=11, flags=rec.TIME_LIMIT))):
        path = run("r", meta=("warning", "another"), **how)
        s = summary(path)
        same((list(s)[0], s["exit_status"], s["warnings"]),
             ("failure", status, [s["failure"], "another"]))
        assert words in s["failure"], s
        same(peemu("report", path)[0].split("\n")[0].split(None, 1), ["failure", s["failure"]])
        same(pick(csv_rows(peemu("report", path, "--format=csv")[0]), "metric", "note")[0],
             ("failure", s["failure"]))
        assert words in peemu("report", path, "--view=functions")[1]


def test_a_failed_run_never_passes():
    good = run("good")
    for how in dict(code=1), dict(how=rec.KILLED, code=6):
        bad = run("bad", CRASH, **how)
        for gate in GATE, "--fail=time:1%", "--fail=d.calls:1%":
            table, err = diff(good, bad, gate, status=1)
            assert "new run failed" in err and "pass" not in {row["note"] for row in table}
        same(pick(table, "kind", "name", "old", "new")[0],
             ("run", "bad", None, how["code"] + 128 * ("how" in how)))
        diff(bad, bad, GATE, status=1)
        diff(bad, good, "--fail=b.calls:500%", status=3)
        diff(good, good, "--", good, good, run("late", **how), good, GATE, status=1)
        assert "the command" in diff(good, bad)[1]
    diff(good, run("bad", how=rec.KILLED, code=2, flags=rec.INTERRUPTED), GATE, status=3)
    same(diff(good, good, GATE)[1], "")


def test_a_command_that_the_time_limit_stopped():
    stopped = run("stopped", how=rec.KILLED, code=15, flags=rec.TIME_LIMIT)
    same((summary(stopped)["stopped"], summary(stopped)["warnings"]),
         ("the command was stopped by --duration", []))
    assert "stopped by --duration" in diff(run("good"), stopped, GATE, status=3)[1]
    diff(stopped, stopped, GATE)
    diff(stopped, stopped, "--fail=time:1%", status=3)


def test_time_is_that_of_the_command():
    for script in "", WHOLE:
        diff(run("quick", script), run("slow", script, 5000), "--fail=time:1%", status=1)
        diff("slow", "quick", "--fail=time:1%")


def test_a_run_that_measured_nothing_never_passes():
    empty = run("empty", "", None)
    for pair in (empty, empty), (run("good"), empty), (empty, "good"):
        assert "nothing was measured" in diff(*pair, "--fail=time:1%", status=3)[1]
    r = rec.Recording()
    r.sampler(["cycles"], cpus=2)
    for cpu in 0, 1:
        r.sample(cpu, 0, [0], late=1500 * cpu)
    assert "nothing was measured" in diff(r.save("r"), "r", "--fail=time:1%", status=3)[1]
    diff("good", run("bare", ""), GATE, status=3)
    diff("good", "good", "--from=150ns", "--to=150ns", "--fail=time:1%", status=3)
    # One run of several never came to the function.
    err = diff("good", "good", "--", "good", run("other", "+a 100, -a 200"),
               "--fail=b.calls:900%", status=3)[1]
    assert "some runs do not have it" in err


def test_a_metric_of_a_dead_or_partly_absent_counter_never_passes():
    def sampled(instructions, absent=()):
        r = rec.Recording()
        r.sampler(["cycles", "instructions"])
        for n in range(9):
            r.sample(0, n, [1000, instructions], absent=2 * (n in absent))
        return [r.save("r"), "r", "--fail=ipc:1%"]

    diff(*sampled(500))
    assert "never moved" in diff(*sampled(0), status=3)[1]
    assert "not counted" in diff(*sampled(500, range(2, 9)), status=3)[1]


def test_a_run_with_a_part_missing_or_in_doubt_never_passes():
    good = run("good")
    for alert, how in (("incomplete", dict(meta=("incomplete", "a daemon ran on"))),
                       ("unreliable", dict(meta=("unreliable", "the decoder is too old"))),
                       ("incomplete", dict(lost=4)),
                       ("incomplete", dict(meta=("warning", "3 threads were not recorded: ")))):
        bad = run("bad", **how)
        same(list(summary(bad))[0], alert)
        assert alert in rows(bad, "functions")[0]["flags"]
        for pair in (good, bad), (bad, good), (bad, bad):
            diff(*pair, GATE, status=3)
        assert all("not comparable" in row["note"] for row in diff(good, bad)[0])
    same(summary(run("bad", meta=("unreliable", "why")))["estimated_totals"][0], "ns")
    diff(good, run("noted", meta=("warning", "harmless")), GATE)


def test_a_name_in_a_warning_cannot_make_a_run_incomplete():
    r = rec.Recording(version=2)
    r.meta("warning", "the symbol 'no call was traced' may be cut short")
    r.sampler(["cycles"])
    for n in range(3):
        r.sample(0, n, [1000])
    assert "incomplete" not in summary(r.save("r"))


def test_lost_switches_stop_a_limit_on_time_alone():
    r = program()
    s = r.stream()
    r.switches((105, 2, "lost"))
    play(s, WHOLE)
    diff(r.save("r"), "r", GATE)
    assert "switches were lost" in diff("r", "r", "--fail=b.time:1%", status=3)[1]


def test_a_recording_that_is_cut_off_anywhere_never_passes():
    data = Path(run("good")).read_bytes()
    os.mkdir("runs")
    run("runs/1.rec")
    for size in 0, 5, *(at for at, _, _ in rec.parts(data)), len(data) - 1:
        Path("runs/2.rec").write_bytes(data[:size])
        for new in "runs/2.rec", "runs":
            peemu("diff", "good", new, GATE, status=1 if size < 16 else 3)


def test_recordings_of_the_first_release():
    old, new = run("old", end=None), run("new", end=10**6)
    table, err = diff(old, new, GATE, "--fail=time:1%")
    assert "old does not say whether its command succeeded" in err
    # Both are timed from the start of their calls to the end.
    same(pick(table, "metric", "old", "new")[0], ("duration_s", 2e-7, 2e-7))
    for good in old, new:
        assert "may have crashed" in diff(good, run("bad", CRASH, None), GATE, status=3)[1]
    # A program that calls exit() ends in the same place each time.
    diff("bad", run("exits", CRASH), GATE)
    diff("bad", run("faster", "+a 100, +b 110, -b 120, +c 125, +c 130"), GATE)
    diff("faster", "bad", GATE, status=3)
    board = HERE / "data/v1-board.rec"
    diff(board, board, "--fail=cycles:1%", "--fail=frame.time:1%", "--fail=time:1%")


def test_an_outcome_that_makes_no_sense_is_refused():
    for how in dict(how=9), dict(code=256), dict(how=rec.NOT_STARTED):
        refused(1, "makes no sense", "report", run("r", **how))


def test_a_step_of_the_wall_clock_moves_the_date():
    r = rec.Recording()
    r.sampler(["cycles"])
    r.part(rec.DATE_STEP, struct.pack("<q", -3600 * 10**9))
    same(pick([summary(r.save("r"))], "date", "warnings"), [("2023-11-14T21:13:20Z", [])])


def test_output_is_as_private_as_its_sources_and_destroys_no_recording():
    os.umask(0o022)
    public, private = run("public"), run("private")
    os.chmod(private, 0o600)
    for mode, *args in ((0o644, "report", public), (0o600, "report", private),
                        (0o644, "diff", public, public), (0o600, "diff", public, private)):
        Path("out.csv").unlink(missing_ok=True)
        peemu(*args, "-o", "out.csv")
        same(stat.S_IMODE(os.stat("out.csv").st_mode), mode)
    data = Path(public).read_bytes()
    for args in ("report", private), ("diff", private, private):
        peemu(*args, "-o", run("public"))
        same(Path("public.old").read_bytes(), data)
        os.remove("public.old")
    os.mkdir("runs")
    peemu("diff", private, "runs", "-o", run("runs/1"), status=2)
    same(Path("runs/1").read_bytes(), data)


main(globals())
