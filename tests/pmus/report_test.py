#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The events of other PMUs in reports and in peemu diff."""

import json

import recfile as rec
from command import export, page_data, peemu, pick, refused, rows, summary, view
from tap import main, same

MS = 10**6
START = 10**9
HITS = rec.PMU_COUNT, "l2/hit/", 1, ""
BYTES = rec.PMU_COUNT, "bus/read,port=1/", 1e-6, "MB"


def board(events, rounds, marks=(), name="r.rec"):
    """Two CPUs and four rows of 100 ms. A round is its time in ms, and then the totals."""
    r = rec.Recording()
    r.sampler(["cycles"], cpus=2, period=100 * MS)
    r.pmu_events(*events, period=100 * MS)
    for time, *totals in rounds:
        r.pmu_readings(START + int(time * MS), *totals)
    for period in range(5):
        for cpu in range(2):
            r.sample(cpu, period, [1000])
    for time, label in marks:
        r.mark(START + time * MS, label)
    return r.save(name)


def steady(*totals):
    return [(100 * n, total) for n, total in enumerate(totals)]


def line(block, name="l2/hit/"):
    return next(m for m in block["metrics"] if m["metric"] == name)


def cells(path, *args):
    return pick(rows(path, "samples", *args), "l2/hit/", "flags")


def counters(path):
    events = json.loads(export(path, "chrome"))["traceEvents"]
    return [(e["name"], e["ts"], e["args"]) for e in events if e["ph"] == "C" and "/" in e["name"]]


def test_rows_and_the_summary_have_the_scale_and_the_unit():
    path = board([HITS, BYTES], [(100 * n, hits, 2500000 * n)
                                 for n, hits in enumerate((7, 107, 107, 1007, 1207))])
    same(cells(path), [(100, ""), (0, ""), (900, ""), (200, "")])
    same({row["bus/read,port=1/_MB"] for row in view(path, "samples")}, {"2.500000"})
    same(rows(path, "samples", "--rates")[0]["bus/read,port=1/_MB_per_s"], 25)
    s = summary(path)
    same(pick([line(s), line(s, BYTES[1])], "total", "unit", "mean", "peak", "peak_time_s", "note"),
         [(1200, "per_s", 3000, 9000, 0.3, "the whole board's"),
          (10, "MB_per_s", 25, 25, 0.1, "the whole board's")])
    same(s["estimated_totals"], [])


def test_rows_of_cpus_have_each_count_once():
    path = board([HITS], steady(0, 10, 20, 30, 40))
    same(cells(path, "-A"), [(None, ""), (10, "pmu_board")] * 4)
    assert "l2/hit/" not in summary(path, "-A")["cpus"][0]["totals"]


def test_a_late_reading_makes_its_two_rows_estimates():
    path = board([HITS], [(0, 0), (100.5, 100), (225, 349), (300, 349), (400, 400)])
    same(cells(path), [(100, ""), (200, "pmu_estimate"), (50, "pmu_estimate"), (51, "")])
    same((summary(path)["totals"]["l2/hit/"], summary(path)["estimated_totals"]), (400, []))


def test_a_count_that_may_be_1_percent_off_is_an_estimate():
    path = board([HITS], [(0, 0), (100.7, 1007), (199.3, 1993), (300, 3000), (401.5, 4015),
                          (500, 5000)])
    same(cells(path), [(1007, ""), (1000, "pmu_estimate"), (1007, ""), (1000, "pmu_estimate")])


def test_phases_and_cuts_share_the_counts_by_time():
    path = board([HITS], steady(0, 100, 200, 1200, 2200), marks=[(200, "a"), (350, "b")])
    same([(p["totals"]["l2/hit/"], "l2/hit/" in p["estimated_totals"])
          for p in summary(path)["phases"]], [(200, False), (1500, True), (500, True)])
    same(summary(path, "--from", "0.1", "--to", "0.3")["totals"]["l2/hit/"], 1100)


def test_a_wait_for_a_counter_is_scaled_and_marked():
    path = board([HITS], steady(0, (50, 50 * MS, 0), (50, 150 * MS, 0), (150, 150 * MS, 0),
                                (200, 200 * MS, 0)))
    same(cells(path), [(100, "scaled"), (None, ""), (100, ""), (100, "scaled")])
    s = summary(path)
    same((s["totals"]["l2/hit/"], s["counted_pct"]["l2/hit/"]), (400, 50))
    assert "l2/hit/" in s["estimated_totals"] and "scaled from 50.00%" in line(s)["note"]
    same({name for name, _, _ in counters(path)}, {"l2/hit/ (estimate)"})


def test_a_stop_is_absent_and_a_gap_on_the_timeline():
    path = board([HITS], steady(0, 100, (130, 0, 70 * MS), (230, 0, 70 * MS), (330, 0, 70 * MS)))
    same([count for count, _ in cells(path)], [100, None, 100, 100])
    assert line(summary(path))["total"] is None and "stopped" in line(summary(path))["note"]
    same([time for _, time, _ in counters(path)], [0, 200000, 300000, 400000])
    assert b"l2/hit/ gaps" in export(path, "chrome")


def test_readings_that_end_early_stand_for_no_later_row():
    same([count for count, _ in cells(board([HITS], steady(0, 100)))], [100, None, None, None])
    same(line(summary(board([HITS], [])))["total"], None)


def test_a_snapshot_has_a_mean_and_no_total():
    path = board([(rec.PMU_SNAPSHOT, "l2/hit/", 1, "lines")],
                 steady((0, 0, 0), (10, 1, 0), (40, 2, 0), (40, 2, 0), (60, 3, 0)))
    same([row["l2/hit/_lines"] for row in rows(path, "samples")], [10, 30, None, 20])
    same(pick([line(summary(path))], "total", "unit", "mean", "peak"), [(None, "lines", 20, 30)])


def test_the_timelines_have_the_rate_in_its_unit():
    path = board([BYTES], steady(0, 10**6, 3 * 10**6, 4 * 10**6, 5 * 10**6))
    same(counters(path)[:2], [(BYTES[1], 0, {"MB/s": 10}), (BYTES[1], 100000, {"MB/s": 20})])
    assert BYTES[1].encode() in export(path, "perfetto")
    same(page_data(path)["tracks"][-1]["series"][0]["unit"], "MB/s")


def test_names_and_units_stay_text():
    path = board([(rec.PMU_COUNT, '=a/"\033</', 1, '"}<b>')], steady(0, 1, 2, 3, 4))
    same(counters(path)[0][2], {"___b_/s": 10})
    assert "\033" not in peemu("report", path)[0] + peemu("report", path, "--view", "samples")[0]


def test_diff_limits_them():
    old = board([HITS], steady(0, 100, 200, 300, 400), name="old.rec")
    new = board([HITS], steady(0, 100, 200, 300, 500), name="new.rec")
    peemu("diff", old, new, "--fail", "l2/hit/:30%")
    peemu("diff", old, new, "--fail", "l2/hit/:20%", status=1)


def test_impossible_events_and_times_are_refused():
    for events, rounds in (([(rec.PMU_COUNT, "a/b/", float("nan"), "")], []), ([HITS] * 17, []),
                           ([HITS], [(100, 0), (50, 1)])):
        refused(1, "r.rec", "report", board(events, rounds))


main(globals())
