#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The accounting of calls and regions, on streams whose answers are known."""

import random

import recfile as rec
from command import functions, peemu, pick, refused, rows, summary
from programs import A, B, C, D, play, program
from tap import main, same


def one_stream(script, **how):
    r = program()
    play(r.stream(**how), script)
    return r.save("r.rec")


def test_the_hooks_cost_is_taken_off():
    path = one_stream("+a 1000 0, +b 1100 50, -b 1300 90, +b 1400 120, -b 1500 150, -a 2000 300",
                      counters=["instructions"], cost=((10, 20), (6, 4.5), ()))
    same(functions(path, "calls", "visits", "self_ns", "total_ns", "self_instructions",
                   "total_instructions", "min_ns", "mean_ns", "max_ns"),
         {"a": (1, 3, 678, 958, 201, 231, 958, 958, 958),
          "b": (2, 2, 280, 280, 30, 30, 90, 140, 190)})
    same(summary(path)["hooks_ns"], 48)


def test_a_cost_above_the_time_gives_zero_and_is_counted():
    path = one_stream("+a 0, +b 100, -b 105, -a 200", cost=((10,), (), ()))
    same(functions(path, "self_ns"), {"a": (185,), "b": (0,)})
    same(summary(path)["clamped_ns"], 5)
    same(peemu("report", path)[1], "")
    path = one_stream("+a 0, +b 30, -b 35, -a 60", cost=((10,), (), ()))
    assert "times are estimates" in peemu("report", path)[1]


def test_times_that_the_hooks_dwarf_are_estimates():
    for end, marked in (1049, True), (1050, False):
        path = one_stream(f"+a 0, -a {end}", cost=((1000,), (), ()))
        out, err = peemu("report", path, "--view=functions")
        same((f"~{end - 1000}" in out, "times are estimates" in err), (marked, marked))


def test_errors_on_both_sides_of_zero_cancel():
    # d takes 14 with its hooks, on a clock with steps of 21.
    path = one_stream("+a 0, +d 84, -d 84, +b 105, +d 210, -d 231, -b 315, +c 315, +d 420, "
                      "-d 441, -c 525, -a 630", cost=((10,), (), ()))
    same(functions(path, "self_ns")["d"], (12,))
    same(sorted(row["self_ns"] for row in rows(path, "tree") if row["function"] == "d"),
         [0, 6, 6])


def test_recursion_counts_once():
    path = one_stream("+a 0, +b 10, +a 30, +b 60, -b 100, -a 150, -b 210, -a 280")
    same(functions(path, "calls", "self_ns", "total_ns"),
         {"a": (2, 160, 280), "b": (2, 120, 200)})
    same(pick(rows(path, "modules"), "calls", "self_ns", "total_ns"), [(4, 280, 280)])
    same(pick(rows(path, "callers"), "function", "caller", "calls", "total_ns"),
         [("a", "[none]", 1, 280), ("a", "b", 1, 120), ("b", "a", 2, 200)])


def test_time_switched_out_is_kept_apart():
    r = program()
    s = r.stream(tid=5)
    # The switches are out of order, as from two CPUs' rings. They include another
    # thread's, and a pair within one tick.
    r.switches((700, 5, "in"), (950, 5, "in"), (950, 5, "out"))
    r.switches((200, 5, "out"), (10, 6, "out"), (850, 5, "out"), (900, 5, "in"))
    play(s, "+a 0, +b 100, -b 800, -a 1000")
    same(functions(r.save("r.rec"), "self_ns", "total_ns", "self_off_ns", "total_off_ns"),
         {"a": (250, 450, 50, 550), "b": (200, 200, 500, 500)})


def test_a_lost_switch_spoils_one_stretch_and_is_reported():
    r = program()
    s = r.stream(tid=5)
    r.switches((50, 5, "out"), (60, 1, "lost"))
    play(s, "+a 0, +b 100, -b 800, -a 1000")
    same(functions(r.save("r.rec"), "self_ns"), {"a": (250,), "b": (700,)})
    assert "1 context switch was lost" in peemu("report", "r.rec")[1]


def test_longjmp_and_exceptions():
    r = program()
    s = r.stream()
    play(s, "+a 0, +b 10, +c 20, +d 30, -b 70")
    play(s, "+c 100, +d 110")
    s.op("read", 0, 150)
    s.op("unwind", 2)
    play(s, "-d 180, -a 200")
    same(functions(r.save("r.rec"), "calls", "self_ns", "total_ns", "max_ns"),
         {"a": (1, 90, 200, 200), "b": (1, 10, 60, 60), "c": (2, 20, 100, None),
          "d": (2, 80, 80, None)})
    facts = summary("r.rec")
    same((facts["unwound_frames"], facts["stray_exits"]), (4, 1))


def test_a_crash_leaves_frames_open():
    r = program()
    play(r.stream(), "+a 0, +b 10, -b 30, +c 70")
    same(functions(r.save("r.rec", close=False), "calls", "total_ns"),
         {"a": (1, 70), "b": (1, 20), "c": (1, 0)})


def test_loss_charges_nobody():
    r = program()
    s = r.stream()
    play(s, "+a 0, +b 10")
    s.op("lost", 12)
    s.op("open", A)
    play(s, "+c 5000, -c 5010, -a 5100")
    same(functions(r.save("r.rec"), "calls", "total_ns"),
         {"a": (1, 110), "b": (1, 0), "c": (1, 10)})
    assert "12 entries and exits were lost" in peemu("report", "r.rec", "--view=tree")[1]


def test_pause_and_hidden_calls():
    r = program()
    s = r.stream(cost=((), (), (3,)))
    play(s, "+a 0")
    s.op("pause", 0, 100)
    s.op("resume", 0, 600)
    s.op("pause", 0, 700)
    play(s, "+b 900")
    s.op("hidden", 10)
    play(s, "-b 1000, -a 1010")
    same(functions(r.save("r.rec"), "self_ns", "max_ns"), {"a": (210, 280), "b": (70, 70)})


def test_user_level_tasks_have_their_own_stacks():
    r = program()
    s = r.stream(clock=rec.CYCLES, start=900, flags=rec.IDLE, cost=((10,), (6,), ()))
    play(s, "+a 1000")
    s.op("task", 2, 1200)
    play(s, "+b 1250, -b 1450")
    s.op("task", 0, 1500)
    play(s, "-a 2000")
    same(functions(r.save("r.rec"), "self_cycles", "total_cycles"),
         {"a": (690, 690), "b": (190, 190), "[idle]": (100, 100)})
    same(pick(rows("r.rec", "functions", "--threads", "--filter=b"), "thread"),
         [("main task 0x2",)])


def test_a_counter_that_missed_counts_is_absent_not_low():
    r = program()
    s = r.stream(counters=["cycles", "instructions"])
    play(s, "+a 0 0 0, +b 10 10 5")
    s.op("absent", 2)
    play(s, "-b 20 30 5")
    s.op("absent", 0)
    play(s, "+c 30 40 10, -c 40 60 20, +d 50 60 20, -d 60 0 30, -a 70 10 35")
    same(functions(r.save("r.rec"), "self_cycles", "self_instructions", "total_instructions",
                   "self_ipc"),
         {"a": (30, 15, None, 0.5), "b": (20, None, None, None), "c": (20, 10, 10, 0.5),
          "d": (None, 10, 10, None)})
    same(summary("r.rec")["totals"]["instructions"], None)


def test_timer_ticks_follow_the_monotonic_clock():
    r = program()
    # The firmware claims 10 MHz; the anchors show 20 MHz, then 25.
    for ticks, time in (2**56 - 10**7, 10**9), (2**56 + 10**7, 2 * 10**9), \
                       (2**56 + 35 * 10**6, 3 * 10**9):
        r.clock(ticks, time)
    s = r.stream(tid=5, clock=rec.TICKS, hz=10**7, start=2**56 - 10**7)
    r.switches((25 * 10**8, 5, "out"), (26 * 10**8, 5, "in"))
    play(s, f"+a {2**56 - 10**7}, +b {2**56 + 10**7}, -b {2**56 + 35 * 10**6}")
    same(functions(r.save("r.rec"), "self_ns", "self_off_ns"),
         {"a": (10**9, 0), "b": (9 * 10**8, 10**8)})


def test_a_coarse_clock_ranks_by_cycles():
    steps = [f"+a 0 {i * 1000}, -a 0 {i * 1000 + 900}" for i in range(9)]
    script = ",".join(steps) + ", +b 0 9000, -b 30517 9010"
    path = one_stream(script, counters=["cycles"], resolution=30517)
    same(list(functions(path)), ["a", "b"])
    same(rows(path, "functions")[0]["flags"], "ns_estimate")
    assert "too coarse" in peemu("report", path, "--view=functions")[1]
    same(list(functions(one_stream(script, counters=["cycles"]))), ["b", "a"])


def test_jumps_are_visits_and_not_calls():
    path = one_stream(">a 0, >b 10, >a 30, >a 40, -a 70", clock=rec.INSTRUCTIONS,
                      flags=rec.NO_CALLS)
    same(functions(path, "calls", "visits", "self_instructions"),
         {"a": (None, 2, 50), "b": (None, 1, 20)})


def test_regions():
    r = program()
    r.region(1, "frame")
    r.region(2, "decode")
    s = r.stream(tid=5, counters=["instructions"], region_cost=((2, 4), (1, 3), ()))
    r.switches((300, 5, "out"), (350, 5, "in"))
    for op, number, time, count in (("begin", 1, 100, 0), ("begin", 2, 200, 100),
                                    ("end", 2, 400, 300), ("end", 1, 500, 400),
                                    ("begin", 1, 600, 500), ("begin", 1, 610, 510),
                                    ("end", 1, 650, 550), ("end", 1, 700, 600)):
        s.op(op, number, time, count)
    same(pick(rows(r.save("r.rec"), "regions"), "region", "count", "total_ns", "min_ns",
              "max_ns", "instructions", "off_ns"),
         [("frame", 3, 490, 38, 395, 478, 50), ("decode", 1, 198, 198, 198, 196, 50)])
    same(sum(b["calls"] for b in rows("r.rec", "regions", "--histogram=frame")), 3)
    refused(1, "record with --functions", "report", "r.rec", "--view=functions")


def two_threads():
    r = program()
    r.object("/lib/libx.so", 0x2000, 0x3000, bias=0x2000, symbols=dict(b=0x10))
    s = r.stream(tid=1, name="one")
    play(s, "+a 0, +b 10, -b 110")
    s.enter(120, 0x2010)
    s.exit(150, 0x2010)
    play(s, "-a 200")
    play(r.stream(tid=2, name="two"), "+c 0, +b 5, +d 6, -d 8, -b 10, -c 11")
    return r.save("r.rec")


def test_merge_threads_sort_filter_and_top():
    path = two_threads()

    def show(*args, columns=("module", "function", "self_ns")):
        return pick(rows(path, "functions", *args), *columns)

    same(show("--filter=B", "--top=2"), [("program", "b", 103), ("libx.so", "b", 30)])
    same(show("--filter=lib*.so"), [("libx.so", "b", 30)])
    same(show("--merge", "--top=1"), [("[2 modules]", "b", 133)])
    same(show("--threads", "--filter=b", columns=("thread", "tid", "self_ns")),
         [("one", 1, 100), ("one", 1, 30), ("two", 2, 3)])
    for column in rows(path, "functions")[0]:
        values = [v for v, in show("--sort", column.upper(), columns=[column])]
        same(values, sorted(values, reverse=not isinstance(values[0], str)))
    same(show("--sort=total", "--reverse", "--top=1"), [("program", "d", 2)])
    refused(2, "self_ns", "report", path, "--view=functions", "--sort=speed")


def test_the_tree():
    path = two_threads()

    def show(*args):
        return pick(rows(path, "tree", *args), "depth", "function", "total_ns")

    same(show(), [(0, "a", 200), (1, "b", 100), (1, "b", 30), (0, "c", 11), (1, "b", 5),
                  (2, "d", 2)])
    same(show("--filter=d"), [(0, "c", 11), (1, "b", 5), (2, "d", 2)])
    same(show("--threads", "--depth=2"), [(0, "one 1", 200), (1, "a", 200), (0, "two 2", 11),
                                          (1, "c", 11)])
    assert "program      d " in peemu("report", path, "--view=tree")[0]


def test_histogram():
    def bins(lengths):
        steps = [f"+a {i * 10**6}, -a {i * 10**6 + n}" for i, n in enumerate(lengths)]
        table = rows(one_stream(",".join(steps)), "functions", "--histogram=program/a")
        return [b for b in pick(table, "from_ns", "below_ns", "calls") if b[2]]

    same(bins([100, 104, 105, 199]), [(100, 105, 2), (105, 110, 1), (195, 200, 1)])
    same(bins([3, 4, 20, 90000]), [(2, 5, 2), (20, 50, 1), (50000, 100000, 1)])
    same(bins([7, 7]), [(7, 8, 2)])
    refused(1, "nothing of that name", "report", "r.rec", "--histogram=z")


def test_cuts():
    r = program()
    r.mark(150, "go")
    r.mark(900, "d")
    play(r.stream(counters=["instructions"]),
         "+a 0 0, +b 100 10, -b 200 30, +c 300 40, -c 400 50, +b 500 60, -b 700 80, "
         "+d 800 90, -d 900 100, -a 1000 110")
    path = r.save("r.rec")

    def cut(*args):
        return functions(path, "calls", "self_ns", "self_instructions", args=args)

    same(cut("--from=c", "--to=c"), {"a": (0, 0, 0), "c": (1, 100, 10)})
    same(cut("--from=b#2", "--to=b#2"), {"a": (0, 0, 0), "b": (1, 200, 20)})
    same(cut("--from=b", "--to=b"), {"a": (0, 200, 20), "b": (2, 300, 40), "c": (1, 100, 10)})
    same(cut("--from=go", "--to=250ns"), {"a": (0, 50, 5), "b": (0, 50, 10)})
    same(rows(path, "functions", "--from=go")[0]["flags"], "instructions_estimate")
    same(cut("--from=mark:d"), {"a": (0, 100, 10)})
    refused(1, "ambiguous", "report", path, "--from=d")
    refused(1, "only 2 times", "report", path, "--from=b#3")
    refused(1, "comes before", "report", path, "--from=function:d", "--to=c")
    refused(1, "no mark, function or region", "report", path, "--to=z")
    refused(1, "nothing between", "report", path, "--from=1s")


def test_a_name_with_a_hash_and_no_number():
    r = program()
    r.region(1, "job#0x1z")
    s = r.stream()
    s.op("begin", 1, 10)
    s.op("end", 1, 30)
    s.op("begin", 1, 50)
    s.op("end", 1, 90)
    same(pick(rows(r.save("r.rec"), "regions", "--to=job#0x1z"), "count"), [(2,)])


def test_deep_recursion():
    r = program()
    s = r.stream()
    for time in range(200000):
        (s.enter if time < 100000 else s.exit)(time, A)
    same(functions(r.save("r.rec"), "calls", "total_ns"), {"a": (100000, 199999)})


def random_thread(r, rng, tid, self_ns, total_ns):
    """It also works out the expected counts, one stretch of time after another."""
    s = r.stream(tid=tid)
    stack, now = [], 0
    for _ in range(600):
        step = rng.choice((1, 50, 3000, 70000))
        off = rng.randrange(step) if rng.random() < 0.1 else 0
        if off:
            r.switches((now + step - off, tid, "out"), (now + step, tid, "in"))
        for address in set(stack):
            total_ns[address] += step - off
        if stack:
            self_ns[stack[-1]] += step - off
        now += step
        if stack and rng.random() < 0.5:
            s.exit(now, stack.pop())
        else:
            stack.append(rng.choice((A, B, C, D)))
            s.enter(now, stack[-1])
        if rng.random() < 0.05:
            s.flush()


def test_all_views_agree_with_a_plain_model():
    for seed in range(3):
        rng, r = random.Random(seed), program()
        self_ns, total_ns = (dict.fromkeys((A, B, C, D), 0) for _ in range(2))
        for tid in range(1, 4):
            random_thread(r, rng, tid, self_ns, total_ns)
        path, whole = r.save("r.rec"), sum(self_ns.values())
        same(functions(path, "self_ns", "total_ns"),
             {name: (self_ns[at], total_ns[at]) for name, at in zip("abcd", (A, B, C, D))})
        same(summary(path)["totals"]["ns"], whole)
        for view in "functions", "modules", "callers", "tree":
            for args in (), ("--threads",):
                same(sum(row["self_ns"] for row in rows(path, view, *args)), whole)
        same(sum(summary(path, side, "3.3ms")["totals"]["ns"] for side in ("--to", "--from")),
             whole)


main(globals())
