#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The summary and the samples view."""

import json
import math
import subprocess

import recfile as rec
from command import csv_rows, peemu, pick, rows, summary
from files import HERE
from tap import main, same

MS = 10**6
START = 10**9


def ramp(periods=100, marks=(), absent=(), **how):
    """Period N has 1000 N cycles and 500 N instructions on each of 2 CPUs, and N reads."""
    r = rec.Recording()
    r.meta("board", "Made-up board")
    r.sampler(["cycles", "instructions"], cpus=2, ddr=["ddr_reads", "ddr_writes"], **how)
    for n in range(periods + 1):
        for cpu in 0, 1:
            r.sample(cpu, n, [1000 * n, 500 * n], absent=2 * (cpu == 1 and n in absent),
                     comm=f"task{cpu}")
        r.sample("ddr", n, [n, 0])
    for time, label in marks:
        r.mark(START + time, label)
    return r.save("r.rec")


def metric(block, name, *columns):
    return pick([m for m in block["metrics"] if m["metric"] == name], *columns)[0]


def test_the_summary():
    s = summary(ramp())
    same(pick([s], "board", "cores", "samples", "missed", "lost", "duration_s", "complete"),
         [("Made-up board", "2 x Cortex-A53 at 1000 MHz", 200, 0, 0, 0.1, True)])
    same(s["totals"], dict(cycles=10100000, instructions=5050000, ddr_reads=5050, ddr_writes=0))
    columns = "mean", "p50", "p99", "peak", "peak_time_s"
    same(metric(s, "ddr_reads", *columns), (50500, 50000, 99000, 100000, 0.1))
    same(metric(s, "mhz", *columns), (50.5, 50, 99, 100, 0.1))
    same(metric(s, "ipc", "mean"), (0.5,))
    same(metric(s, "ddr_mb_s", "peak"), (1.6,))


def test_each_format_has_the_same_numbers():
    path = ramp()
    table = rows(path, "samples")
    same(list(table[0])[:7], ["time_s", "interval_s", "cpu", "cycles", "instructions",
                              "ddr_reads", "ddr_writes"])
    same(list(table[0])[-1], "flags")
    sheet = csv_rows(peemu("report", path, "--view=samples", "--format=csv")[0])
    text = peemu("report", path, "--view=samples")[0].splitlines()[1:]
    for cycles in ([row["cycles"] for row in table], [row["cycles"] for row in sheet],
                   [line.split()[3] for line in text]):
        same([int(n) for n in cycles], [2000 * n for n in range(1, 101)])
    same(csv_rows(peemu("report", path, "--format=csv")[0])[0]["total"], "10100000")
    assert " 10100000 " in peemu("report", path)[0]


def test_a_late_read_of_the_ddr_does_not_change_its_mean():
    r = rec.Recording()
    r.sampler(["cycles"], ddr=["ddr_reads"])
    for period in range(5):
        r.sample(0, period, [1000])
        r.sample("ddr", period, [1000], late=MS // 2 * (period == 2))
    means = dict(pick(summary(r.save("r"))["metrics"], "metric", "mean"))
    same((means["ddr_reads"], means["ddr_read_mb_s"]), (10**6, 16))


def test_per_cpu():
    path = ramp()
    same(pick(rows(path, "samples", "-A")[:2], "cpu", "cycles", "task"),
         [(0, 1000, "task0"), (1, 1000, "task1")])
    same(pick(summary(path, "-A")["cpus"], "cpu", "totals"),
         [(cpu, dict(cycles=5050000, instructions=2525000)) for cpu in (0, 1)])
    same(rows(path, "samples", "--rates")[0]["cycles_per_s"], 2 * 10**6)


def test_no_false_zero():
    s = summary(ramp(absent=[100]))
    same(s["totals"]["instructions"], None)
    same(metric(s, "instructions", "note"),
         ("4950000 in the 99.00% of the time that it was counted",))
    s = summary(ramp(absent=range(101), states=[0, 3]))
    same(metric(s, "instructions", "total", "mean", "peak", "note"),
         (None, None, None, "this core does not implement the event"))
    same(metric(s, "ipc", "mean"), (None,))
    r = rec.Recording()
    r.sampler(["cycles"], ddr=["ddr_reads"], ddr_flags=9)
    for n in range(3):
        r.sample(0, n, [1])
        r.sample("ddr", n, [0], absent=1)
    same(metric(summary(r.save("r.rec")), "ddr_reads", "total", "note"),
         (None, "the counter misses known traffic; run peemu doctor"))


def test_estimates_say_so():
    assert "deduced" in metric(summary(ramp(ddr_flags=3)), "ddr_mb_s", "note")[0]
    same(metric(summary(ramp(resolution=30517)), "cycles", "note"), ("estimates",))
    assert "~" in peemu("report", "r.rec")[0]


def test_counts_of_an_inexact_ddr_driver_are_estimates():
    path = ramp(ddr_flags=5, ddr_bytes=0)
    s = summary(path)
    same(s["estimated_totals"], ["ddr_reads", "ddr_writes"])
    assert "loses counts" in metric(s, "ddr_reads", "note")[0]
    same(rows(path, "samples")[0]["flags"], "ddr_estimate")
    same(peemu("report", path, "--view=samples")[0].splitlines()[1].split()[3:6],
         ["2000", "1000", "~1"])
    assert "ddr_reads (estimate)" in peemu("report", path, "--format=chrome")[0]


def test_a_clock_from_cpufreq_is_an_upper_limit():
    r = rec.Recording()
    r.sampler(["cycles"], cpus=4, clocks=[(0, 0), (1800000, 1), (1800000, 1), (1800000, 0)])
    same(summary(r.save("r.rec"))["cores"],
         "3 x Cortex-A53 at up to 1800 MHz; 1 x Cortex-A53 at 1800 MHz")


def test_missed_and_lost_samples_keep_totals_and_rates():
    r = rec.Recording()
    r.sampler(["cycles"])
    for n, since, lost in (0, 0, 0), (1, 1, 0), (4, 3, 0), (10, 6, 4), (11, 1, 0):
        r.sample(0, n, [1000 * since], lost=lost)
    for cut in (), ("--from=0",):
        s = summary(r.save("r.rec"), *cut)
        same(pick([s], "samples", "missed", "lost", "totals"), [(4, 3, 4, dict(cycles=11000))])
        same(metric(s, "cycles", "p50", "peak"), (10**6, 10**6))


def test_phases_add_up():
    path = ramp(marks=[(60 * MS, "decode"), (10 * MS, "load"), (60 * MS + 1, "show")])
    s = summary(path)
    same([(p["phase"], p["start_s"], p["totals"]["ddr_reads"]) for p in s["phases"]],
         [("[start]", 0, 55), ("load", 0.01, 1775), ("decode", 0.06, None),
          ("show", 0.060000001, 3220)])
    same(summary(path, "--from=load", "--to=decode")["totals"], s["phases"][1]["totals"])
    sheet = csv_rows(peemu("report", path, "--format=csv")[0])
    same([row["total"] for row in sheet if row["metric"] == "ddr_reads"],
         ["5050", "55", "1775", "", "3220"])
    same([row["mark"] for row in rows(path, "samples") if row["mark"]],
         ["load", "decode", "show"])
    assert "Phase load: from 0.01 for 0.05 s" in peemu("report", path)[0]


def test_marks_older_than_the_samples():
    s = summary(ramp(marks=[(-500 * MS, "gone"), (-100 * MS, "boot"), (10 * MS, "run")]))
    same(pick(s["phases"], "phase", "start_s", "duration_s"),
         [("boot", 0, 0.01), ("run", 0.01, 0.09)])
    same(metric(s["phases"][0], "ddr_reads", "total", "note"),
         (None, "55 in the 9.09% of the time that it was counted"))


def test_the_first_phase_is_start_only_if_it_is():
    def first(period, lost, *args):
        r = rec.Recording()
        r.sampler(["cycles"])
        for n in range(period, 60):
            r.sample(0, n, [1])
        r.mark(START + 45 * MS, "load", lost)
        r.mark(START + 55 * MS, "run")
        return summary(r.save("r.rec"), *args)["phases"][0]["phase"]

    same(first(0, 0), "[start]")
    same(first(0, 0, "--from=50ms"), "load")
    # The history has wrapped, or the ring of its marks has.
    same((first(40, 0), first(0, 3)), ("[unknown]", "[unknown]"))


def test_marks_with_no_whole_period():
    """A capture that is taken before the first period ends lasts up to its last mark."""
    marks = [(200 * MS, "load"), (300 * MS, "run")]
    s = summary(ramp(periods=0, period=500 * MS, marks=marks))
    same(pick([s], "duration_s", "samples", "warnings"), [(0.3, 0, [])])
    same(pick(s["phases"], "phase", "duration_s"), [("[start]", 0.2), ("load", 0.1), ("run", 0)])
    same(summary("r.rec", "--from=load")["duration_s"], 0.1)
    assert "nothing was measured" in peemu("diff", "r.rec", "r.rec")[1]

    only_marks = rec.Recording()
    for time, label in marks:
        only_marks.mark(START + time, label)
    same(summary(only_marks.save("r.rec"))["duration_s"], 0.1)
    assert "nothing was measured" in peemu("diff", "r.rec", "r.rec")[1]


def test_marks_later_than_the_samples():
    """A full history with evkeep=first goes on taking marks."""
    path = ramp(marks=[(0, "mount"), (60 * MS, "services"), (260 * MS, "ui"), (300 * MS, "ready")])
    s = summary(path)
    same([(p["phase"], p["duration_s"], p["totals"]["ddr_reads"]) for p in s["phases"]],
         [("mount", 0.06, 1830), ("services", 0.2, None), ("ui", 0.04, None), ("ready", 0, None)])
    same(metric(s["phases"][1], "ddr_reads", "note"),
         ("3220 in the 20.00% of the time that it was counted",))
    assert "evbuffer" in s["warnings"][0]
    # The last mark of a capture is usually in the period that has not ended.
    s = summary(ramp(marks=[(0, "mount"), (100 * MS + MS // 2, "ready")]))
    same((s["warnings"], s["phases"][0]["duration_s"], s["phases"][0]["totals"]["ddr_reads"]),
         ([], 0.1005, 5050))
    same(metric(s["phases"][0], "ddr_reads", "note"), ("estimates; 500 us of it was not sampled",))


def test_the_text_ends_with_each_phases_time():
    text = peemu("report", ramp(marks=[(25 * MS, "load"), (100 * MS, "done")]))[0]
    same([line.split() for line in text.splitlines()[-4:]],
         [["phase", "start_s", "duration_s", "time_pct"],
          ["[start]", "0.000000000", "0.025000000", "25.00"],
          ["load", "0.025000000", "0.075000000", "75.00"],
          ["done", "0.100000000", "0.000000000", "0.00"]])
    assert "for 0 s\nno period falls here\n" in text and "n/a" not in text


def test_times_can_be_matched_with_the_kernel_log():
    same(summary(ramp())["since_boot_s"], START / 1e9)


def test_cuts():
    path = ramp(marks=[(n * 20 * MS, "frame") for n in range(5)])

    def reads(*args):
        return [row["ddr_reads"] for row in rows(path, "samples", *args)]

    same(reads("--from=0.097"), [98, 99, 100])
    same(reads("--from", " 10 MS", "--to=12.4ms"), [11, 12])
    same(reads("--from=frame#2", "--to=frame"), list(range(21, 41)))
    s = summary(path, "--from=frame#5")
    same(pick([s], "from_s", "duration_s", "samples", "marks"), [(0.08, 0.02, 40, 1)])


def test_the_trigger_names_its_task():
    r = rec.Recording()
    r.sampler(["cycles"], trigger="late:1ms", trigger_ns=START + 4 * MS)
    for n, late in (0, 0), (2, 2 * MS), (5, 0):
        r.sample(0, n, [1], late=late, flags=rec.TRIGGER if late else 0,
                 comm="culprit" if late else "idle")
    same(pick([summary(r.save("r.rec"))], "trigger", "trigger_time_s", "trigger_task"),
         [("late:1ms", 0.004, "culprit")])
    same(pick(rows("r.rec", "samples"), "task", "late_us"), [("culprit", 2000), ("idle", 0)])


def test_percentiles_of_a_long_recording():
    subprocess.run([HERE / "long-recording", "70", "1", "r.rec"], check=True)
    sheet = csv_rows(peemu("report", "r.rec", "--view=samples", "--format=csv")[0])
    rates = sorted(int(row["ddr_reads"]) / float(row["interval_s"]) for row in sheet)
    s = summary("r.rec")
    same(s["totals"]["ddr_reads"], sum(int(row["ddr_reads"]) for row in sheet))
    p50, p99, peak, when, note = metric(s, "ddr_reads", "p50", "p99", "peak", "peak_time_s",
                                        "note")
    assert math.isclose(p50, rates[34999], rel_tol=5e-4), (p50, rates[34999])
    assert math.isclose(p99, rates[69299], rel_tol=5e-4), (p99, rates[69299])
    assert math.isclose(peak, rates[-1], rel_tol=0.01)
    same((round(when, 3), note), (35, "percentiles within 0.05%"))


def test_labels_stay_text():
    label = b'=1+1,"q"</script>\x1b[2J\xff\n'
    path = ramp(marks=[(5 * MS, label)])
    for view in "summary", "samples":
        for form in "table", "csv", "json":
            out = peemu("report", path, "--view", view, "--format", form)[0]
            assert "\x1b" not in out and "1+1" in out
            if form == "json":
                assert "</script>" not in out and json.loads(out)
            if form == "csv":
                cells = {cell for row in csv_rows(out) for cell in row.values()}
                assert "'=1+1,\"q\"</script>\\x1b[2J\\xff\\x0a" in cells, cells


main(globals())
