#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Counts by thread: the two views, the summary, traces, and peemu diff."""

import json
import random
from pathlib import Path

import recfile as rec
from command import capped, export, page_data, peemu, pick, refused, rows, summary
from programs import B, play, program
from tap import main, same

MS, START = 10**6, 10**9
EVENTS = ["cycles", "instructions"]


def board(periods=4, work=100, noise=0, flags=0, absent=0, events=EVENTS, **how):
    """In each ms: 0.2 of app, 0.1 of its worker, 0.3 of a daemon, and 0.4 idle."""
    r = rec.Recording(packed=True)
    r.sampler(events, **how)
    r.sample(0, 0, [0, 0])
    for n in range(periods):
        at = START + n * MS
        r.thread(10, "app", at, at + 200000, [200, work], flags=rec.TARGET | flags)
        r.thread(11, "worker", at + 200000, at + 300000, [100, 20], switches=2, pid=10,
                 process="app", flags=rec.TARGET | flags)
        r.thread(20, "daemon", at + 300000, at + 600000, [300, noise], flags=flags,
                 absent=absent)
        r.thread(0, "swapper/0", at + 600000, at + MS, [4, 2], flags=flags)
        r.sample(0, n + 1, [604, work + noise + 22])
        r.sync(n + 1)
    return r


def sampled(period=MS, **how):
    """As a capture: no thread records."""
    r = rec.Recording(packed=True)
    r.sampler(EVENTS, period=period, **how)
    r.sample(0, 0, [0, 0])
    r.mark(START, "first")
    r.mark(START + 3 * period, "second")
    for n, (pid, name) in enumerate([(5, "udev"), (5, "udev"), (6, "logger"), (0, "swapper"),
                                     (6, "logger"), (5, "sshd")], 1):
        r.sample(0, n, [100, 10 * n], comm=name, pid=pid)
        r.sync(n)
    return r


def test_columns_and_sums():
    path = board(noise=7).save("r")
    table = rows(path, "processes")
    same(list(table[0]), "pid process run_ns switches cycles instructions ipc flags".split())
    same([tuple(row.values()) for row in table],
         [(None, "[idle]", 1600000, 4, 16, 8, 0.5, ""),
          (10, "app", 1200000, 12, 1200, 480, 0.4, "command"),
          (20, "daemon", 1200000, 4, 1200, 28, 0.023, "")])
    same(pick(rows(path, "threads", "--process", "app"), "pid", "tid", "thread", "instructions"),
         [(10, 10, "app", 400), (10, 11, "worker", 80)])
    same(sum(row["instructions"] for row in table), summary(path)["totals"]["instructions"])
    same(pick(rows(path, "threads", "--sort=switches", "--top=1"), "thread"), [("worker",)])


def test_process_by_name_path_or_pid():
    r = board()
    r.thread(30, "a-very-long-nam", START, START + 1, [1, 1])
    path = r.save("r")
    for text, pid in ("20", 20), ("Daemon", 20), ("./bin/app", 10), ("a-very-long-name", 30):
        same(pick(json.loads(export(path, "json", "--process", text)), "pid"), [(pid,)])
    refused(1, "no process 'ap'", "report", path, "--process=ap")
    refused(2, "does not apply to the samples view", "report", path, "--view=samples",
            "--process=app")


def test_a_reused_id_and_an_exec():
    r = board(1)
    r.thread(30, "sh", START, START + 10, [1, 1])
    r.thread(30, "ls", START + 10, START + 30, [2, 2])
    r.thread(30, "cat", START + 40, START + 45, [4, 4], born=2)
    same(pick(rows(r.save("r"), "processes", "--process=30"), "process", "cycles"),
         [("ls", 3), ("cat", 4)])


def test_an_edge_inside_a_record_gives_a_marked_estimate():
    path = board().save("r")
    cut = "--from=1ms", "--to=2.1ms"
    same(pick(rows(path, "processes", *cut), "process", "cycles", "flags"),
         [("app", 400, "command split"), ("[idle]", 4, ""), ("daemon", 300, "")])
    assert "~400" in peemu("report", path, "--view=processes", *cut)[0]
    same(summary(path, *cut)["command_totals"]["instructions"], 170)
    assert "instructions" in summary(path, *cut)["estimated_command_totals"]
    assert "from 120 to 220" in peemu("report", path, *cut)[0]


def test_phases_add_up_whatever_the_order_of_cpus():
    rng = random.Random(1)
    for marks in 3, 200:
        r = rec.Recording()
        r.sampler(EVENTS, cpus=2)
        for time in sorted(rng.randrange(50 * MS) for _ in range(marks)):
            r.mark(START + time, "step")
        want = {}
        for cpu in 0, 1:
            for n in range(51):
                r.sample(cpu, n, [1, 1])
            for n in range(50):
                tid, count = rng.randrange(1, 6), rng.randrange(10**6)
                r.thread(tid, "t", START + n * MS, START + (n + 1) * MS, [count, 1], cpu,
                         switches=0)
                want[tid] = want.get(tid, 0) + count
        for row in rows(r.save("r"), "threads", "--phases"):
            want[row["tid"]] -= row["cycles"]
        same(set(want.values()), {0})


def test_the_summary_has_the_commands_own_counts():
    r = board(noise=1000)
    r.mark(START + 3 * MS, "last")
    whole = summary(r.save("r"))
    same(whole["command_totals"], dict(run_ns=1200000, switches=12, cycles=1200, instructions=480))
    same(whole["totals"]["instructions"], 4488)
    same([phase["command_totals"]["instructions"] for phase in whole["phases"]], [360, 120])
    same(pick(whole["phases"][1]["busiest"], "process"), [("app",), ("daemon",)])
    assert ["command_instructions", "480"] in map(str.split, peemu("report", "r")[0].split("\n"))
    same(summary(sampled().save("s"))["command_totals"], None)


def test_what_is_not_exact_says_so():
    out, err = peemu("report", board(flags=rec.SAMPLED).save("r"), "--view=processes")
    assert "~1200" in out and "n/a" in out and "sampled" in out and "a timer found" in err
    out, err = peemu("report", board(absent=2).save("r"), "--view=processes", "--format=json")
    same(pick(json.loads(out), "instructions", "ipc")[1:], [(480, 0.4), (None, None)])
    assert "instructions is n/a" in err
    r = board()
    r.thread(0, "", START, START + MS, [5, 5], flags=rec.UNKNOWN)
    out, err = peemu("report", r.save("r"), "--view=threads")
    assert "[unknown]" in out and "larger --buffer" in err


def test_a_command_has_no_time_after_perf_dropped_its_switches():
    def command(*args):
        totals = summary("r", *args)["command_totals"]
        return totals["run_ns"], totals["switches"], totals["instructions"]

    r = board()
    r.thread(0, "", START + 5 * MS, START + 5 * MS, [0, 0], switches=0, absent=3,
             flags=rec.UNKNOWN | rec.TARGET)
    r.sample(0, 5, [10, 10])
    r.save("r")
    same(command(), (None, None, None))
    same(command("--to=3ms"), (900000, 9, 360))


def test_shares_of_a_command_that_was_counted_alone_have_exact_times_and_sums():
    path = board(flags=rec.SAMPLED, cpu_flags=0xC003).save("r")
    out, err = peemu("report", path, "--process=app")
    same(out.split("\n")[1].split()[2:5], ["1200000", "12", "~1200"])
    assert "counted together" in err
    same(summary(path)["estimated_command_totals"], [])


def test_a_thread_described_in_a_damaged_part_is_unknown():
    r = board(1)
    r.flush()
    r.thread(0, "swapper/0", START, START, [0, 0])
    r.thread(20, "daemon", START + 10, START + 20, [9, 9])
    data = bytearray(Path(r.save("r")).read_bytes())
    data[next(at for at, kind, _ in rec.parts(data) if kind == rec.THREADS) + 30] ^= 1
    Path("r").write_bytes(data)
    same(pick(rows("r", "processes"), "process", "cycles", "flags")[0],
         ("[unknown]", 9, "incomplete"))


def test_samples_name_the_processes_of_each_step():
    path = sampled().save("r")
    table = rows(path, "processes", "--phases")
    same(pick(table, "phase", "process", "instructions"),
         [("first", "udev", 30), ("first", "logger", 30),
          ("second", "[idle]", 40), ("second", "logger", 50), ("second", "sshd", 60)])
    same(set(pick(table, "flags", "switches")), {("sampled", None)})
    same(pick(rows(path, "processes", "--phases", "--top=1"), "phase"), [("first",), ("second",)])
    assert "sshd" in peemu("report", path)[0].split("Phase second")[1]


def test_a_workers_samples_name_no_process():
    path = sampled(100 * MS).save("r")
    refused(1, "a kernel worker takes the samples", "report", path, "--view=processes")
    assert "kernel worker" in summary(path)["process_counts"]
    assert rows(sampled(100 * MS, trigger="late:1ms").save("r"), "processes")


def test_the_page_has_both_views():
    tables = {table["title"]: table["rows"] for table in page_data(board().save("r"))["tables"]}
    assert tables["processes"] and tables["threads"]
    assert "command_instructions" in [row[0] for row in tables["summary"]]


def running(path, *args):
    out, err = peemu("report", path, "--format=chrome", *args)
    events = json.loads(out)["traceEvents"]
    track, = (e["tid"] for e in events if e.get("args") == {"name": "cpu0 threads"})
    events = [e for e in events if e["ph"] in "BE" and e["tid"] == track]
    return [(a["name"], a["ts"], b["ts"]) for a, b in zip(events[::2], events[1::2])], err


def test_a_trace_shows_who_ran():
    r = board(1)
    r.cpu_switches((START, 0, 10), (START + 200000, 0, 11), (START + 300000, 0, 20),
                   (START + 600000, 0, 2, "lost"), (START + 600000, 0, 0),
                   (START + 900000, 0, 11))
    slices, err = running(r.save("r"))
    same(slices, [("app 10", 0, 200), ("worker 11", 200, 300), ("[lost switches]", 300, 600),
                  ("worker 11", 900, 1000)])
    assert "2 switches were lost" in err
    same(running("r", "--from=0.1ms", "--to=0.25ms")[0],
         [("app 10", 100, 200), ("worker 11", 200, 250)])
    assert b"cpu0 threads" in export("r", "perfetto") and b"worker 11" in export("r", "perfetto")


def test_switches_lost_at_the_end_do_not_lengthen_a_slice():
    r = board(1)
    r.cpu_switches((START, 0, 10), (START + 200000, 0, 11))
    same(running(r.save("r"))[0][1], ("[lost switches]", 200, 1000))


def test_process_selects_calls():
    r = program()
    r.space(2, parent=1, pid=200, name="child")
    play(r.stream(), "+a 0, -a 10")
    play(r.stream(tid=200, space=2), "+b 0, -b 10")
    r.save("r")
    same(pick(rows("r", "functions", "--process=child"), "function"), [("b",)])
    same(pick(rows("r", "tree", "--process=100"), "calls"), [(1,)])
    same(export("r", "folded", "--process=100"), b"a 10\n")


def test_memory_follows_the_threads_and_not_the_records():
    r = board(1)
    for n in range(200000):
        r.thread(100 + n % 10000, "t", START + n, START + n + 1, [1, 1])
    out, _ = capped("report", r.save("r"), "--view=threads", "--format=csv", seconds=5,
                    megabytes=64)
    same(out.count("\n"), 1 + 10004)


def test_diff_limits_the_commands_own_counts():
    alone, busy = board().save("alone"), board(noise=500).save("busy")
    assert "the command's own" in peemu("diff", alone, busy, "--fail=instructions:1%")[1]
    peemu("diff", alone, busy, "--fail=ipc:1%", "--fail=time:1%", "--fail=mhz:1%")
    peemu("diff", alone, busy, "--fail=board.instructions:1%", status=1)
    peemu("diff", busy, board(work=110).save("slow"), "--fail=instructions:1%", status=1)
    peemu("diff", alone, busy, "--fail=instructions:1%", "--to=2.1ms", status=3)


def test_diff_says_when_it_takes_the_boards_counts():
    new = board().save("new")
    for old, why in (sampled().save("old"), "old does not have"), \
            (board(flags=rec.SAMPLED).save("rough"), "rough has only estimates"):
        err = peemu("diff", old, new, "--fail=cycles:1000%")[1]
        assert f"whole board's counts, since {why}" in err, err
    peemu("diff", "old", "old", "--fail=command.cycles:1%", status=3)
    own = board(cpu_flags=0xC003).save("own")
    peemu("diff", own, new, "--fail=cycles:1%")
    for old in own, new:
        peemu("diff", old, own, "--fail=board.cycles:1%", status=3)


def test_a_limit_on_ipc_in_user_mode_is_on_a_fall():
    old, new = (board(work=n, events=["cycles:u", "instructions:u"]).save(str(n)) for n in (99, 50))
    peemu("diff", old, new, "--fail=ipc:u:1%", status=1)
    peemu("diff", new, old, "--fail=ipc:u:1%")


def calls(path, count, cost):
    r = program()
    r.region(1, "frame")
    s = r.stream(counters=["instructions"])
    for n in range(count):
        s.op("begin", 1, 100 * n, cost * n)
        s.enter(100 * n, B, cost * n)
        s.exit(100 * n + 50, B, cost * (n + 1))
        s.op("end", 1, 100 * n + 50, cost * (n + 1))
    return r.save(path)


def test_diff_limits_a_cost_per_call():
    old, more, dearer = calls("old", 10, 100), calls("more", 20, 100), calls("dearer", 5, 110)
    for name in "b.instructions", "b.self_instructions", "frame.instructions":
        peemu("diff", old, more, f"--fail={name}:1%", status=1)
        peemu("diff", old, more, f"--fail={name}_per_call:1%")
        assert "100.00 to 110.00" in peemu("diff", old, dearer, f"--fail={name}/call:1%",
                                           status=1)[1]
    peemu("diff", old, more, "--fail=b.time_per_call:1%")
    assert "per_call" not in peemu("diff", old, more)[0]
    refused(2, "needs a region or a function", "diff", old, more, "--fail=cycles_per_call:1%")


main(globals())
