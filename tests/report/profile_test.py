#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Profiles of samples, from schedules whose true shares are known."""

import random
import struct
from pathlib import Path

import recfile as rec
from command import csv_rows, export, functions, peemu, pick, refused, rows, summary
from files import HERE
from sampled import APP, DAEMON, IDLE, MS, START, USER, WORKER, Board, Step, Thread, record
from tap import main, same

ROUND = [Step(APP, "main a", 500), Step(APP, "main b", 300), Step(APP, "main b c", 200)]


def shares(path, wanted, *args, column="self_pct", within=2):
    got = {name: share for name, (share,) in functions(path, column, args=args).items() if share}
    same(set(got), set(wanted))
    assert all(abs(got[name] - wanted[name]) <= within for name in got), (got, wanted)


def total(table, column):
    return sum(row[column] for row in table)


def stacks(path, *args):
    lines = export(path, "folded", *args).decode().splitlines()
    return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}


def test_a_period_with_no_switch_counts_for_its_thread():
    steps = [Step(APP, "a", 7000, 3), Step(IDLE, "", 5000), Step(DAEMON, "b", 8000, 1)]
    path = record("r.rec", steps, 200)
    same(pick(rows(path, "threads"), "thread", "run_ns", "flags"),
         [("daemon", 80 * MS, ""), ("app", 70 * MS, "command"), ("[idle]", 50 * MS, "")])
    s = summary(path)
    same(total(rows(path, "processes"), "misses"), s["totals"]["misses"])
    same(s["command_totals"]["run_ns"], 70 * MS)


def test_cuts_and_marks_between_such_periods_are_exact():
    board = Board(jitter=False)
    board.r.mark(START + 12 * MS, "late")
    path = board.run([[Step(APP, "a", 10000, 1), Step(APP, "a", 10000, 9)]], 20).save("r.rec")
    same(pick(rows(path, "threads", "--phases", "--from=4ms", "--to=17ms"), "misses", "flags"),
         [(24000, "command"), (45000, "command")])


def test_the_columns():
    path = record("r.rec", ROUND, 400)
    table = rows(path, "functions")
    same(list(table[0]), "module function self_samples total_samples self_pct total_pct "
         "self_error_pct total_error_pct self_ns total_ns self_cycles total_cycles "
         "self_misses total_misses flags".split())
    same((total(table, "self_samples"), total(table, "self_ns")), (400, 400 * MS))
    same(pick(table, "self_ns"), pick(table, "total_ns"))
    same(pick(table, "module", "flags"), [("app", "sampled")] * 3)
    out, err = peemu("report", path, "--view=functions")
    same((out.split("\n")[1].count("~"), err), (8, ""))


def test_the_error_follows_the_number_of_samples():
    for periods, error in (400, 4.9), (4000, 1.55):
        row = rows(record("r.rec", [Step(APP, "a", 10000), Step(APP, "b", 10000)], periods),
                   "functions")[0]
        assert abs(row["self_error_pct"] - error) < 0.1, row
    # One sample proves little, even if it is all that there is.
    assert rows(record("r.rec", ROUND, 1), "functions")[0]["self_error_pct"] > 75


def test_the_error_covers_the_truth_when_weights_differ():
    rng, covered = random.Random(1), 0
    for _ in range(20):
        steps = [Step(APP, *rng.choice([("a", 1000, 1)] * 9 + [("b", 1000, 9)]))
                 for _ in range(300)]
        share, error = functions(record("r.rec", steps, 300, jitter=False), "self_pct",
                                 "self_error_pct", args=["--weight=misses"])["b"]
        covered += abs(share - 50) <= error
        assert 7 < error < 15, error
    assert covered >= 17, covered


def test_other_threads_counts_are_left_out():
    steps = [Step(APP, "a", 7300, 1), Step(DAEMON, "a", 3100, 500), Step(APP, "b", 7300, 3),
             Step(DAEMON, "c", 2900, 500), Step(IDLE, "", 4000)]
    path = record("r.rec", steps)
    shares(path, dict(a=50, b=50))
    shares(path, dict(a=25, b=75), "--weight=misses")
    shares(path, dict(a=51.7, c=48.3), "--process=daemon")
    shares(path, {"a": 42.3, "b": 29.7, "c": 11.8, "[idle]": 16.3}, "-a", "--merge")
    shares(path, {"a": 50, "c": 50}, "--process=20", "--weight=samples", within=4)


def test_an_event_of_one_mode_goes_to_that_modes_code():
    steps = [Step(APP, "a", 700, 1), Step(APP, "a driver", 300, 1)]
    for event, wanted in ("misses:k", dict(driver=100)), ("misses:u", dict(a=100)):
        shares(Board(event=event).run([steps], 200).save("r.rec"), wanted, f"--weight={event}")


def test_short_slices_are_not_biased():
    """The timer misses the thread for many rounds, and then finds an edge of its slice."""
    steps = [Step(APP, "a", 60), Step(APP, "b", 280), Step(APP, "c", 60), Step(IDLE, "", 601)]
    shares(record("r.rec", steps, 10000), dict(a=15, b=70, c=15))


def test_each_threads_sum_is_exact_in_any_cut():
    rng = random.Random(2)
    cpus = [[Step(rng.choice(threads), rng.choice("abc"), rng.choice([50, 700, 4000]),
                  rng.randrange(9)) for _ in range(99)] for threads in ([APP, DAEMON], [WORKER])]
    path = Board(cpus=2).run(cpus, 300, lose={40, 41, 200}).save("r.rec")
    for cut in (), ("--from=20.3ms", "--to=250.7ms"), ("--from=5.1ms", "--to=5.2ms"):
        table = rows(path, "functions", "-a", "--threads", *cut)
        threads = rows(path, "threads", *cut)
        same({row["tid"] for row in table}, {row["tid"] for row in threads})
        for thread in threads:
            own = [row for row in table if row["tid"] == thread["tid"]]
            same([total(own, name) for name in ("self_ns", "self_cycles", "self_misses")],
                 [thread["run_ns"], thread["cycles"], thread["misses"]])


def test_what_no_sample_caught_has_a_row():
    brief = Thread(30, 30, "brief", "brief", rec.TARGET)
    steps = [Step(APP, "a", 200), Step(brief, "b", 300), Step(APP, "a", 500)]
    path = record("r.rec", steps, 50, jitter=False)
    same(functions(path, "self_samples", "self_ns"),
         {"a": (50, 35 * MS), "[not sampled]": (0, 15 * MS)})
    assert "30.0% is [not sampled]" in peemu("report", path, "--view=modules")[1]
    path = Board(jitter=False).run([ROUND], 50, lose=range(10, 19)).save("r.rec")
    same(functions(path, "self_samples", "self_ns")["[not sampled]"], (0, 10 * MS))


def test_even_samples_come_with_a_warning():
    path = record("r.rec", ROUND, 50, jitter=False)
    assert "can be misread" in peemu("report", path, "--view=functions")[1]
    assert "can be misread" in summary(path)["profile_note"]
    same(peemu("report", path, "--view=threads")[1], "")
    assert "profile_note" not in summary(record("r.rec", ROUND, 50))


def test_absent_values_stay_absent():
    path = Board().run([ROUND], 50, absent={30}).save("r.rec")
    same(set(functions(path, "self_misses", "total_misses").values()), {(None, None)})
    same(functions(path, "self_pct", "self_error_pct", args=["--weight=misses"])["a"],
         (None, None))
    same(functions(path, "self_misses", args=["--to=20ms"])["a"], (0,))
    same(total(rows(path, "functions"), "self_cycles"), 50 * MS)


def test_traffic_goes_to_the_cpus_that_were_busy():
    first = [Step(APP, "a", 10000, traffic=6), Step(IDLE, "", 10000, traffic=1),
             Step(APP, "b", 10000, traffic=2)]
    second = [Step(IDLE, "", 20000), Step(DAEMON, "c", 10000)]
    path = Board(cpus=2, ddr=True, jitter=False).run([first, second], 30).save("r.rec")
    same(functions(path, "self_ddr_reads", args=["-a"]),
         {"a": (60000,), "[idle]": (10000,), "b": (10000,), "c": (10000,)})
    same(functions(path, "self_ddr_reads"), {"a": (60000,), "b": (10000,)})
    cut = "--from=3.5ms", "--to=27.25ms"
    same(total(rows(path, "functions", "-a", *cut), "self_ddr_reads"),
         summary(path, *cut)["totals"]["ddr_reads"])
    for args in ["--view=functions"], ["--format=flame", "--weight=ddr_reads"]:
        assert "what ran while the traffic flowed" in peemu("report", path, *args)[1]
    assert "traffic" not in peemu("report", path, "--format=flame")[1]


def test_stacks_feed_every_view():
    steps = [Step(APP, "main a", 5000), Step(APP, "main b c", 3000),
             Step(WORKER, "main b sys_read copy", 2000)]
    path = record("r.rec", steps, 100, stacks=True, jitter=False)
    same(stacks(path), {"main;a": 50 * MS, "main;b;c": 30 * MS, "main;b;sys_read;copy": 20 * MS})
    same(functions(path, "self_samples", "total_samples", "total_pct")["b"], (0, 50, 50))
    same(pick(rows(path, "modules"), "module", "self_pct", "total_pct"),
         [("app", 80, 100), ("[kernel]", 20, 20)])
    same(pick(rows(path, "callers", "--filter=copy"), "caller", "self_samples"), [("sys_read", 20)])
    same(pick(rows(path, "tree", "--depth=2"), "function", "total_samples"),
         [("main", 100), ("a", 50), ("b", 50)])
    same(stacks(path, "--threads", "--weight=samples", "--from=5ms", "--to=10ms"),
         {"app\\x2010;main;b;c": 3, "worker\\x2011;main;b;sys_read;copy": 2})


def test_without_callers_the_views_say_how_to_get_them():
    path = record("r.rec", ROUND, 50)
    for view in "callers", "tree":
        refused(1, "record with -g", "report", path, "--view", view)
    assert "record with -g" in peemu("report", path, "--format=flame")[1]
    same(set(stacks(path)), {"a", "b", "c"})


def test_a_cut_stack_hangs_under_truncated():
    steps = [Step(APP, "... copy", 1000), Step(APP, "main a ... copy", 1000)]
    same(set(stacks(record("r.rec", steps, 10, stacks=True, jitter=False))),
         {"[truncated];copy", "main;a;[truncated];copy"})


def test_an_interrupt_is_not_charged_to_the_thread_that_it_found():
    steps = [Step(APP, "main a", 3000), Step(APP, "main a softirq driver", 1000, flags=rec.SOFTIRQ)]
    path = record("r.rec", steps, 40, stacks=True, jitter=False)
    same(stacks(path), {"main;a": 30 * MS, "[interrupt];softirq;driver": 10 * MS})
    same(functions(path, "thread", args=["--threads"])["driver"], ("[interrupt]",))


def test_after_damage_a_stack_is_unknown_until_it_is_cleared():
    board = Board(stacks=True, jitter=False)
    r = board.run([[Step(APP, "main a c", 15000), Step(APP, "main b c", 35000)]], 50, clears={41},
                  batch=10)
    at = next(at for at, kind, _ in rec.parts(r.data)
              if kind == rec.STACKS and at > board.batches[1])
    r.data[at + 20] ^= 1
    same(stacks(r.save("r.rec"), "--weight=samples"),
         {"main;a;c": 10, "[truncated];c": 30, "main;b;c": 10})


def test_a_file_cut_off_anywhere_has_no_false_stack():
    steps = [Step(APP, "main a c", 3000), Step(DAEMON, "main b c", 4000)]
    r = Board(stacks=True, jitter=False).run([steps], 40, batch=10)
    r.flush()
    found = set()
    for at, _, _ in list(rec.parts(r.data))[-9:]:
        Path("r.rec").write_bytes(r.data[:at])
        found |= set(stacks("r.rec"))
        assert total(rows("r.rec", "threads"), "run_ns") <= 40 * MS
    same(found - {"[truncated];c"}, {"main;a;c"})


def test_phases():
    board = Board(jitter=False)
    board.r.mark(START + 20 * MS, "second")
    steps = [Step(APP, "a", 15000), Step(APP, "b", 15000), Step(APP, "c", 30000)]
    path = board.run([steps], 60).save("r.rec")
    same(pick(rows(path, "functions", "--phases"), "phase", "function", "self_pct"),
         [("[start]", "a", 75), ("[start]", "b", 25), ("second", "c", 75), ("second", "b", 25)])
    same(pick(rows(path, "modules", "--phases"), "phase", "self_ns"),
         [("[start]", 20 * MS), ("second", 40 * MS)])
    shares(path, dict(b=25, c=75), "--from=second", within=0)


def test_calls_are_the_default_and_an_option_chooses():
    board = Board()
    board.r.space(50, pid=10, name="app")
    board.r.object("/bin/app", 0x1000, 0x2000, 50, symbols=USER)
    s = board.r.stream(10, 50, start=START)
    s.enter(START, USER["main"])
    s.exit(START + MS, USER["main"])
    path = board.run([ROUND], 50).save("r.rec")
    same(functions(path, "calls"), {"main": (1,)})
    same(set(functions(path, "self_samples", args=["--profile=samples"])), {"a", "b", "c"})
    refused(1, "between --from and --to, no calls", "report", path, "--view=functions", "--from=9ms")
    refused(1, "add --profile samples", "report", path, "--view=functions", "-a")
    refused(2, "--phases splits a profile of samples", "report", path, "--view=modules", "--phases")
    path = record("r.rec", ROUND, 50)
    refused(1, "no calls", "report", path, "--view=functions", "--profile=calls")
    refused(2, "expected calls or samples", "report", path, "--profile=both")
    refused(2, "have ns, cycles, misses, samples", "report", path, "--view=functions", "--weight=x")
    refused(2, "record with --functions", "report", path, "--histogram=a")


def test_the_summary_has_the_top_functions():
    path = record("r.rec", [Step(APP, "a", 3000), Step(APP, "b", 1000), Step(IDLE, "", 6000)], 100,
                  jitter=False)
    s = summary(path)
    same(pick(s["top_functions"], "function", "self_pct"), [("a", 75), ("b", 25)])
    same((s["profile_samples"], s["samples"], s["named_pct"]), (40, 100, 100))
    same(summary(path, "-a")["top_functions"][0]["function"], "[idle]")
    assert "~75.00" in peemu("report", path)[0].split("The top functions of")[1]
    assert "no names" not in peemu("report", path)[0]


def test_a_missing_binary_is_named_only_beside_its_functions():
    board = Board()
    board.r.object("/lib/gone.so", 0x1000, 0x2000, 10, time=START, build_id=b"1234")
    path = board.run([ROUND], 50).save("r.rec")
    for args in [], ["--format=csv"], ["--view=samples"], ["--view=processes"]:
        same(peemu("report", path, *args)[1], "")
    same(summary(path)["named_pct"], 0)
    assert "--view functions says why" in peemu("report", path)[0]
    assert "gone.so" in peemu("report", path, "--view=functions")[1]


def shuffled(path, seed, b_us, periods=1000):
    """The same work, with the samples falling elsewhere in it."""
    rng = random.Random(seed)
    steps = [Step(APP, "a", 200), Step(APP, "b", b_us)] * (periods * 1000 // (200 + b_us))
    rng.shuffle(steps)
    return record(path, steps, periods)


def test_diff_takes_no_sampling_noise_for_a_regression():
    old, changes = shuffled("old.rec", 0, 200), set()
    for seed in range(1, 11):
        out, err = peemu("diff", old, shuffled("new.rec", seed, 200), "--format=csv",
                         "--fail=b.time:1%", status=3)
        assert "too few samples" in err, err
        row, = (r for r in csv_rows(out) if (r["name"], r["metric"]) == ("b", "self_ns"))
        same(row["note"], "within noise; estimate")
        changes.add(float(row["change_pct"]))
    assert max(changes) > 1 or min(changes) < -1, changes
    out = peemu("diff", old, "new.rec", "--fail=b.cycles:30%")[0]
    same([line.split()[2] for line in out.split("\n") if line.startswith("function  b ")],
         ["self_ns", "total_ns", "total_cycles"])
    assert "regression" in peemu("diff", old, shuffled("new.rec", 1, 400), "--fail=b.time:1%",
                                 status=1)[1]


def test_diff_with_a_recording_that_has_no_samples_of_code():
    r = rec.Recording()
    r.meta("machine", "aarch64")
    r.sampler(["cycles", "misses"])
    for period in range(51):
        r.sample(0, period, [MS, 0])
    args = "diff", r.save("old.rec"), record("new.rec", ROUND, 50), "--format=csv"
    assert "function" not in {row["kind"] for row in csv_rows(peemu(*args, "--fail=cycles:1%")[0])}
    assert "sampled in only some runs" in peemu(*args, "--fail=a.time:1%", status=3)[1]


def test_version_2_from_a_32_bit_board():
    """Made on the emulated a8-emif, with -g. The totals are those that peemu record printed."""
    path = HERE / "data/v2-profile.rec"
    s = summary(path)
    same((s["complete"], s["samples"], s["profile_samples"]), (True, 41, 40))
    same((s["totals"]["cycles"], s["totals"]["ddr_reads"]), (41112309, 164440))
    same(total(rows(path, "threads"), "cycles"), 41112309)
    found = functions(path, "self_samples", "total_samples")
    same((found["__clear_user_std"], found["vfs_read"]), ((19, 19), (0, 21)))


def test_a_long_recordings_summary_leaves_the_functions_to_their_view():
    delta = struct.pack("<2BH4IQ", 5, 1, 0, MS, 0, MS, 0, USER["a"] | rec.USER << 56)
    r = Board().r
    for n in range(11):
        r.totals[0] = [n * 100000 * MS, 0]
        r.sample(0, n * 100000, [0, 0], comm="app", pid=10, location=(USER["a"], 10, rec.USER))
        r.entries += delta * 99999
        r.flush()
    s = summary(r.save("r.rec"))
    assert "top_functions" not in s and "--view functions" in s["profile_note"]
    same(functions("r.rec", "self_samples"), {"a": (1099999,)})


def test_records_that_make_no_sense_are_refused():
    for block in bytes(71), b"\0\0\0\0\1\0" + bytes(66), b"\0\0\0\0\0\0\xff\x7f" + bytes(64):
        board = Board(stacks=True)
        board.r.part(rec.STACKS, block)
        path = board.run([ROUND], 5).save("r.rec")
        refused(1, "its writer is at fault", "report", path, "--view=functions")


main(globals())
