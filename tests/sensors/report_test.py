#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Load, clock rate, temperature and power in reports and in peemu diff."""

import json
import struct

import recfile as rec
from command import export, page_data, peemu, pick, refused, rows, summary, view
from made_board import CAPPED, COOL, HOT, MS, START, board
from tap import main, same


def lines(block, column="mean"):
    return {m["metric"]: m[column] for m in block["metrics"]}


def test_the_summary_and_its_phases():
    s = summary(board([COOL] * 6 + [HOT] * 4, marks=[(600, "hot")]).save("r.rec"))
    cool, hot = s["phases"]
    same(pick(map(lines, (s, cool, hot)), "freq_mhz", "temp_c", "power_w", "throttled_pct"),
         [(1267, 33, 2.8, 40), (1667, -5, 2, 0), (667, 90, 4, 100)])
    same([b["totals"]["energy_j"] for b in (s, cool, hot)], [2.8, 1.2, 1.6])
    same((lines(s, "p50")["temp_c"], lines(s, "peak_time_s")["temp_c"]), (-5, 0.66))
    same(s["estimated_totals"], ["energy_j"])
    assert "the board's" in lines(hot, "note")["energy_j"]
    same(lines(hot, "note")["throttled_pct"],
         "cpu1-2 held to 500 of 2000 MHz, because of heat (cpufreq-cpu1 at state 2 of 3)")


def test_each_cluster_has_its_own_clock_and_throttling():
    cpus = summary(board([HOT] * 10).save("r.rec"), "-A")["cpus"]
    same(pick(map(lines, cpus), "freq_mhz", "throttled_pct"), [(1000, 0), (500, 100), (500, 100)])
    assert "power_w" not in lines(cpus[0])


def test_no_reading_stands_for_another_time():
    path = board([COOL, None, HOT], periods=6, marks=[(200, "a"), (220, "b")]).save("r.rec")
    table = view(path, "samples")
    same(list(table[0])[-5:], ["flags", "mark", "freq_mhz", "temp_c", "power_w"])
    same([row["power_w"] for row in table], ["", "2.000", "", "", "", "4.000"])
    same([row["flags"] for row in table], [""] * 5 + ["throttled"])
    short = summary(path)["phases"][1]
    same((lines(short)["power_w"], short["totals"]["energy_j"]), (None, None))


def test_a_slow_reading_belongs_to_the_time_that_it_came():
    r = board([], periods=4)
    r.readings(START + 60 * MS, *COOL, delay_us=70000)
    same(pick(rows(r.save("r.rec"), "samples"), "temp_c", "power_w"),
         [(None, None), (-5, None), (None, 2), (None, None)])


def test_a_region_has_the_boards_energy_once():
    r = board([COOL] * 5 + [HOT] * 5)
    r.space()
    for number, name in enumerate(("both", "brief", "cool"), 1):
        r.region(number, name)
    for tid, spans in (1, [(3, 0, 200), (2, 300, 310), (1, 500, 1000)]), (2, [(1, 500, 1000)]):
        s = r.stream(tid=tid, start=START)
        for region, begin, end in spans:
            s.op("begin", region, START + begin * MS)
            s.op("end", region, START + end * MS)
    same(sorted(pick(rows(r.save("r.rec"), "regions"), "region", "energy_j", "power_readings")),
         [("both", 2, 5), ("brief", None, 0), ("cool", 0.4, 2)])


def test_the_load_is_the_time_outside_the_idle_task():
    r = rec.Recording()
    r.sampler(["cycles"], cpus=2, period=1000, start=0, resolution=1)
    for period, busy in enumerate((None, 250, 1000, "lost")):
        end = 1000 * period
        for cpu in 0, 1:
            r.sample(cpu, period, [10])
            run = busy if cpu else 0
            if period and busy != "lost":
                r.thread(5, "a", end - 1000, end - 1000 + run, [5], cpu)
                r.thread(0, "", end - 1000 + run, end, [5], cpu)
        r.flush()
        r.sync(period)
    path = r.save("r.rec")
    same([row["busy_pct"] for row in rows(path, "samples")], [12.5, 50, None])
    same([row["busy_pct"] for row in rows(path, "samples", "-A")][:4], [0, 25, 0, 100])
    same(lines(summary(path), "peak")["busy_pct"], 50)


def test_a_trace_has_a_track_for_each_sensor_and_shows_its_holes():
    name = '</script>"\x1b'
    path = board([COOL, HOT, None, None, None, COOL], periods=12, rail=name).save("r.rec")
    events = json.loads(export(path, "chrome"))["traceEvents"]
    power = [(e["ts"], e["args"]["W"]) for e in events if e.get("name", "").endswith("power_w")]
    same(power[:3], [(10000, 2), (110000, 4), (510000, 2)])
    assert "cpu1-2 limit freq_mhz" in {e.get("name") for e in events}
    same({e["ts"] for e in events if e.get("name") == "no reading" and e["ph"] == "B"}, {210000})
    assert r'</script>"\x1b' in [track["name"] for track in page_data(path)["tracks"]]
    assert b"\x1b" not in export(path, "table")


def diff(old, new, status):
    paths = [r.save(name) for r, name in ((old, "old.rec"), (new, "new.rec"))]
    return peemu("diff", *paths, "--fail", "cycles:5%", status=status)[1]


def test_diff_does_not_compare_a_throttled_run_with_a_cool_one():
    err = diff(board([COOL] * 10), board([COOL] * 9 + [HOT]), 3)
    assert "old.rec was not throttled, but new.rec was throttled" in err, err
    diff(board([HOT] * 10), board([COOL] * 10), 3)
    diff(board([HOT] * 10), board([COOL] * 5 + [HOT] * 5), 3)
    diff(board([COOL] * 10), board([COOL] * 10), 0)
    diff(board([CAPPED] * 10), board([CAPPED] * 10), 0)
    assert "power rail" in diff(board([COOL] * 10), board([COOL] * 10, rail="gpu"), 3)


def test_a_very_short_run_is_judged_by_the_round_before_it():
    diff(board([], 1, before=COOL), board([], 1, before=HOT), 3)
    assert "does not say whether" in diff(board([], before=COOL), board([HOT] * 10), 0)


def test_parts_that_make_no_sense_are_refused():
    for kind, payload in ((rec.SENSORS, bytes(208)), (rec.READINGS, bytes(16)),
                          (rec.READINGS, struct.pack("<Q56x", 5))):
        r = board([COOL])
        r.part(kind, payload)
        refused(1, "makes no sense", "report", r.save("r.rec"))


main(globals())
