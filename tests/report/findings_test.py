#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Each rule at and under its threshold, on made-up recordings."""
import io
import json
import re

import openpyxl
import recfile as rec
import sampled
from command import capped, export, page_data, peemu, pick, rows, summary, view
from sampled import APP, DAEMON, IDLE, MS, START, US, Step
from tap import main, near, same

DDR = ["ddr_busy_cycles", "ddr_reads", "ddr_cycles"]
BUSY_COUNTER, NO_EVENT = 4, 3


def board(periods=200, util=lambda n: 10, events=None, cycles=MS, absent=lambda n: 0,
          marks=(), ddr=DDR, ceiling=(), **how):
    """One CPU and the DDR, each ms. Each event has its share of the cycles, in percent."""
    events = events or {"instructions": 50}
    r = rec.Recording(packed=True, version=2)
    r.sampler(["cycles", *events], ddr=ddr, **how)
    if ceiling:
        r.ceiling(*ceiling)
    for ms, label in marks:
        r.mark(START + int(ms * MS), label)
    for n in range(periods + 1):
        r.sample(0, n, [cycles, *(round(cycles * share / 100) for share in events.values())],
                 absent=absent(n), pid=0)
        r.sample("ddr", n, [round(util(n) * 1000), round(util(n) * 500), 100000][:len(ddr)])
        if n % 1000 == 0 or n == periods:
            r.sync(n)
    return r


def found(r, *args):
    return rows(r.save("r.rec"), "findings", *args)


def ids(r, *args):
    return pick(found(r, *args), "id", "phase")


def texts(r, *args):
    return [finding["text"] for finding in found(r, *args)]


def test_a_quiet_run_has_none():
    quiet = board(marks=[(50, "a"), (100, "b")], events={"stall_l1d": 60}, cycles=20 * US)
    same(found(quiet), [])
    same(summary("r.rec")["findings"], [])
    assert "Findings" not in peemu("report", "r.rec")[0]
    assert "findings" not in openpyxl.load_workbook(io.BytesIO(export("r.rec", "xlsx")))
    idle = sampled.Board()
    for ms in 2, 600, 900:
        idle.r.mark(START + ms * MS, f"step{ms}")
    starting = [Step(APP, "main", 2000)] + [Step(APP, "main", 10), Step(IDLE, "", 990)] * 1000
    same(found(idle.run([starting], 1000)), [])


def test_ddr_saturated():
    same(found(board(util=lambda n: 70)), [{
        "id": "ddr_saturated", "phase": "[all]", "text": "The DDR is 70% busy.",
        "evidence": "ddr_util_pct=70.00 start_s=0.000000 duration_s=0.200000"}])
    same(ids(board(util=lambda n: 69.9)), [])
    same(ids(board(49, util=lambda n: 80)), [])
    # The two counters have different clocks, so the true share is unknown.
    same(ids(board(util=lambda n: 150)), [])


def test_the_share_of_the_ceiling():
    def traffic(ceiling, **how):
        """At 1200 MB/s."""
        return board(util=lambda n: 50, ddr=["ddr_reads", "ddr_writes", "ddr_cycles"],
                     ceiling=ceiling, **how)

    same(found(traffic((900, 1319, 16, 100000))), [{
        "id": "ddr_saturated", "phase": "[all]",
        "text": "The DDR moves 1200 MB/s, 91% of what this board can do.",
        "evidence": "ddr_mb_s=1200.00 ceiling_pct=90.98 ceiling_mb_s=1319 "
                    "start_s=0.000000 duration_s=0.200000"}])
    same(summary("r.rec")["ceiling_ddr_mb_s"], 1319)
    same(len(ids(traffic((900, 1714)))), 1)
    same(ids(traffic((900, 1715))), [])
    same(texts(traffic((900, 1000))),
         ["The DDR moves 1200 MB/s, more than the 1000 MB/s that peemu bench memory reached."])
    # The CPUs' ceiling is no measure of the controller's counts.
    same(ids(traffic((1300,))), [])
    # The DDR's clock has changed since.
    same(ids(traffic((900, 1319, 16, 97000))), [])


def test_the_utilisation_goes_before_the_ceiling():
    def busy(percent):
        return board(util=lambda n: percent, ddr=["ddr_busy_cycles", "ddr_accesses", "ddr_cycles"],
                     ceiling=(1, 10 * percent))

    same(texts(busy(80)), ["The DDR is 80% busy, at 640 MB/s, 80% of what this board can do."])
    same(texts(busy(60)), [])


def test_the_size_of_an_access():
    r = rec.Recording(packed=True, version=2)
    r.sampler(["cycles"], ddr_bytes=1, ddr=["ddr_reads", "ddr_read_accesses", "ddr_busy_cycles",
                                            "ddr_cycles"])
    for n in range(101):
        r.sample(0, n, [MS], pid=0)
        r.sample("ddr", n, [80000, 10000, 80000, 100000])
    r.sync(100)
    same(texts(r), ["The DDR is 80% busy. The mean read is 8 bytes."])


def test_the_cpus_traffic_comes_from_the_last_cache_alone():
    behind_l2, behind_l3 = 0x4000, 0x8000
    events = {"l2d_cache_refill": 2, "l2d_cache_wb": 1, "l3d_cache_refill": 1.5}

    def cached(flags):
        r = rec.Recording(packed=True, version=2)
        r.sampler(["cycles", *events], cpus=2, ddr_flags=flags)
        r.ceiling(4200 if flags == behind_l2 else 2400)
        for n in range(101):
            for cpu in 0, 1:
                r.sample(cpu, n, [MS, *(int(MS * share / 100) for share in events.values())], pid=0)
        r.sync(100)
        return r

    same(texts(cached(behind_l2)), ["The CPU's memory traffic is about 3840 MB/s, "
                                    "about 91% of what this board can do."])
    row = rows("r.rec", "samples")[5]
    same((row["cpu_mem_mb_s"], row["flags"]), (3840, "cpu_mem_estimate"))
    text = peemu("report", "r.rec")[0]
    assert re.search(r"cpu_mem_mb_s +.*~3840", text) and "leaves out DMA" in text, text
    assert "bytes per count" not in text, text
    same(texts(cached(behind_l3)), ["The CPU's memory reads are about 1920 MB/s, "
                                    "about 80% of what this board can do."])
    assert "cpu_mem_mb_s" not in rows("r.rec", "samples")[5]
    same(texts(cached(0)), [])
    assert not [name for name in rows("r.rec", "samples")[5] if "cpu_mem" in name]


def test_a_phase_needs_five_periods():
    def burst(length):
        return board(util=lambda n: 80 if 100 < n <= 100 + length else 10,
                     marks=[(100, "scale"), (100 + length, "rest")])

    same(texts(burst(5)), ["scale: the DDR is 80% busy."])
    same(texts(burst(4)), [])
    same(texts(board(util=lambda n: 80), "--from", "10ms", "--to", "14ms"), [])


def test_a_split_period_makes_an_estimate_and_no_peak_next_door():
    same(texts(board(util=lambda n: 95 if 100 < n <= 150 else 10,
                     marks=[(100.9, "scale"), (149.1, "rest")])),
         ["scale: the DDR is about 95% busy."])


def test_a_peak_is_pointed_at():
    same(texts(board(util=lambda n: 94 if n == 120 else 10, marks=[(100, "scale")])),
         ["scale: the DDR peaks at 94% busy, in the 1 ms up to 0.120 s; the run's mean is 10%."])
    same(ids(board(util=lambda n: 85 if n == 120 else 10)), [("ddr_saturated", "[all]")])
    same(ids(board(util=lambda n: 84.9 if n == 120 else 10)), [])
    same(ids(board(util=lambda n: 94 if n == 120 else 10), "--to", "100ms"), [])


def test_stalls():
    for event, rule in ("stall_l1d", "memory_stalled"), ("stall_frontend", "frontend_stalled"):
        same(ids(board(events={event: 30})), [(rule, "[all]")])
        same(ids(board(events={event: 29.9})), [])
    same(texts(board(events={"instructions": 25, "stall_l1d": 45, "stall_dtlb": 35})), [
        "The CPU waits for memory in 45% of the cycles (stall_dcache_pct), "
        "at 0.25 instructions a cycle."])
    # They overlap, so they are not added. And the back end need not be memory.
    same(ids(board(events={"stall_l1d": 20, "stall_dtlb": 20, "stall_backend": 80})), [])


def test_not_counted():
    def lost(periods, **how):
        return board(absent=lambda n: 2 * (0 < n <= periods), **how)

    same(texts(lost(20)), ["There is no count of instructions for 10% of the time."])
    same(texts(lost(19)), [])
    same(texts(lost(200, states=[0, BUSY_COUNTER])),
         ["There is no count of instructions: perf or another tool holds the counter."])
    same(texts(lost(200, states=[0, NO_EVENT])), [])
    same(ids(lost(50, events={"stall_l1d": 60})), [("not_counted", "[all]")])
    assert "Nothing is known of stalls" in texts(board(events={"stall_l1d": 0}))[0]


def test_late_timer():
    def once(ns):
        r = rec.Recording(version=2)
        r.sampler(["cycles"], period=10 * MS)
        for n in range(20):
            r.sample(0, n, [MS], late=ns(n), comm="culprit")
        return r

    same(texts(once(lambda n: MS * (n == 7))),
         ["The sampler's timer ran 1 ms late at 0.071 s, and found culprit running."])
    same(texts(once(lambda n: (MS - 1) * (n == 7))), [])
    same(texts(once(lambda n: n % 4 * MS)), [])  # a kernel with a coarse tick


def test_throttled():
    def held(rounds):
        r = board(1000)
        r.sensors((rec.LIMIT_KHZ, "cpu0", 1800000, 1), period=10 * MS)
        for n in range(100):
            r.readings(START + n * 10 * MS, 600000 if 50 <= n < 50 + rounds else 1800000)
        return r

    same(texts(held(5)), ["A CPU is throttled in 5 of 100 readings, first at 0.500 s: "
                          "cpu0 held to 600 of 1800 MHz, with no sign that heat is the cause."])
    same(texts(held(4)), [])


def load(*schedules, marks=(), periods=400):
    made = sampled.Board(cpus=len(schedules))
    for ms, label in marks:
        made.r.mark(START + ms * MS, label)
    return made.run(schedules, periods)


def test_cpu_bound():
    def busy(us):
        return [Step(APP, "main a", us - 200), Step(APP, "main b", 200), Step(IDLE, "", 1000 - us)]

    same(texts(load(busy(900))), ["The CPU is 90% busy. Busiest: app, in a."])
    same(texts(load(busy(895))), [])
    same(texts(load(busy(950), [Step(IDLE, "", 1000)])),
         ["One thread is on a CPU for 95% of the time. Busiest: app, in a."])
    # The profile is the command's, so it knows no function of another process.
    same(texts(load([Step(DAEMON, "main c", 980), Step(APP, "main a", 20)])),
         ["The CPU is 100% busy. Busiest: daemon."])


def test_each_phase_has_its_own_function():
    r = load([Step(APP, "main a", 150 * MS // US), Step(APP, "main b", 250 * MS // US)],
             marks=[(0, "decode"), (150, "scale")])
    same([(text.split()[0], text.split()[-1]) for text in texts(r)],
         [("The", "b."), ("scale:", "b."), ("decode:", "a.")])


def test_mostly_idle():
    def boot(us, ms=300):
        wait = [Step(APP, "main", us), Step(IDLE, "", 1000 - us)] * ms
        r = load(wait + [Step(APP, "main a", 600), Step(IDLE, "", 400)] * 1000, periods=1000,
                 marks=[(0, "network"), (ms, "keys"), (990, "ready")])
        return texts(r)

    assert re.fullmatch(r"network: it takes 300 ms, 30% of the run, while the CPU is "
                        r"(about )?10% busy\.", *boot(98))
    same(boot(105), [])
    same(boot(10, 195), [])


def frames(slow_us, count=50, burst=10, usual_us=700, threads=1, **how):
    """A frame each 10 ms. The 41st or the last is slow, while the DDR has that burst."""
    slow = min(41, count)
    r = board(520, util=lambda n: burst if slow * 10 < n <= slow * 10 + 7 else 10)
    r.space()
    r.region(1, "frame")
    streams = [r.stream(tid=100 + n, start=START, **how) for n in range(threads)]
    for n in range(1, count + 1):
        stream, begin = streams[n % threads], START + n * 10 * MS
        stream.op("begin", 1, begin)
        stream.op("end", 1, begin + (slow_us if n == slow else usual_us) * US)
    return r


def test_slow_region():
    same(texts(frames(6600, burst=80)),
         ["frame #41 took 6.6 ms, 9 times the median, during a DDR burst: about 80% busy, "
          "against about 11% over the run."])
    same(texts(frames(2100)), ["frame #41 took 2.1 ms, 3 times the median."])
    same(texts(frames(2099)), [])
    same(texts(frames(1099, usual_us=100)), [])
    same(len(texts(frames(6600, count=10))), 1)
    same(texts(frames(6600, count=9)), [])
    same(texts(frames(4000, usual_us=0, resolution=4 * MS)), [])
    same(texts(frames(4000, usual_us=0)), ["frame #41 took 4 ms, against a median of under 1 us."])
    same(texts(frames(6600, threads=2)), ["frame at 0.410 s took 6.6 ms, 9 times the median."])


def test_regions_have_percentiles_instances_and_traffic():
    path = frames(6600, burst=80).save("r.rec")
    region, = rows(path, "regions")
    same((region["p50_ns"], region["p99_ns"]), (700 * US, 6600 * US))
    near(region["ddr_util_pct"], (49 * 700 * 10 + 6600 * 80) / (49 * 700 + 6600), 1e-3)
    slowest = rows(path, "slowest")
    same(len(slowest), 5)
    same(pick(slowest[:2], "instance", "start_s", "total_ns", "times_median", "ddr_read_mb_s"),
         [(41, 0.41, 6600 * US, 9.4, 640), (1, 0.01, 700 * US, 1, 80)])
    same(summary(path, "--from", "frame#41")["from_s"], 0.41)


def test_a_long_run_keeps_the_burst_and_bounded_memory():
    r = board(140000, util=lambda n: 80 if n == 100002 else 10, ddr=DDR[:2])
    r.space()
    r.region(1, "tick")
    stream = r.stream(start=START)
    for n in range(100001):
        stream.op("begin", 1, START + n * MS + MS)
        stream.op("end", 1, START + n * MS + MS + (MS if n == 100000 else 100 + n % 2))
        if n % 5000 == 0:
            stream.flush()
    out, _ = capped("report", r.save("r.rec"), "--view", "slowest", "--format", "json",
                    seconds=5, megabytes=64)
    same(pick(json.loads(out)[:1], "instance", "ddr_read_mb_s"), [(100001, 640)])
    near(rows("r.rec", "regions")[0]["ddr_read_mb_s"], 100, 0.3)


def test_many_marks_give_few_lines():
    def marked(label):
        return board(10000, util=lambda n: 84 if 5000 < n <= 5005 else 72 * ((n - 1) // 5 % 2 == 0),
                     marks=[(5 * n, label(n)) for n in range(2000)])

    same(texts(marked(lambda n: "wait" if n % 2 else "scale")),
         ["scale #501: the DDR is 84% busy. "
          "This holds in 1000 phases of that name, and this one is the worst."])
    listed = found(marked(lambda n: f"frame {n}"))
    same((len(listed), listed[0]["phase"]), (100, "frame 1000"))
    opening = peemu("report", "r.rec")[0].split("\n\n")[0].splitlines()
    same((len(opening), opening[-1]), (7, "- And 995 more of these kinds; see --view findings."))


def test_every_format_opens_with_them_and_labels_stay_text():
    label = "=1+1</script>\x1b[2J"
    r = board(util=lambda n: 80 * (n > 100), events={"stall_l1d": 40}, marks=[(100, label)])
    r.outcome(START, START + 200 * MS, code=3)
    listed = found(r)
    same([finding["id"] for finding in listed], ["ddr_saturated", "memory_stalled"])
    same(summary("r.rec")["findings"], listed)
    lines = peemu("report", "r.rec")[0].splitlines()
    assert lines[0].startswith("failure"), lines
    same(lines[2:4], ["Findings:", r"- =1+1</script>\x1b[2J: the DDR is 80% busy."])
    shown = page_data("r.rec")["findings"]
    same((len(shown), shown[0]["text"][:13]), (2, label[:13]))
    book = openpyxl.load_workbook(io.BytesIO(export("r.rec", "xlsx")))
    same(book.sheetnames[:2], ["summary", "findings"])
    same(book["findings"]["C2"].data_type, "s")
    assert view("r.rec", "findings")[0]["text"].startswith("'=1+1")


main(globals())
