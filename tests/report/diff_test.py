#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""peemu diff, and the exit statuses that a CI job relies on."""

import json
import os
from pathlib import Path

import recfile as rec
from command import csv_rows, peemu, pick, refused
from programs import B, C, play, program
from tap import main, same


def run(path, work, core="Cortex-A53", callee=B, counter="instructions", close=True):
    """Function a holds the region decode, which holds a call that does the work."""
    r = program()
    r.meta("core", core)
    r.region(1, "decode")
    s = r.stream(counters=[counter])
    play(s, "+a 0 0")
    s.op("begin", 1, 10, 0)
    s.enter(10, callee, 0)
    s.exit(110, callee, work)
    s.op("end", 1, 110, work)
    play(s, f"-a 200 {work}")
    return r.save(path, close)


def runs(old, new):
    return [*(run(f"old{i}", n) for i, n in enumerate(old)), "--",
            *(run(f"new{i}", n) for i, n in enumerate(new))]


def diff(*args, status=0):
    table = json.loads(peemu("diff", "--format=json", *args, status=status)[0])
    return {(row["kind"], row["name"], row["metric"]): row for row in table}


def test_side_by_side():
    table = diff(run("old", 1000), run("new", 1100))
    for key in (("total", "all", "instructions"), ("region", "decode", "instructions"),
                ("function", "b", "self_instructions"), ("function", "a", "total_instructions")):
        same(pick([table[key]], "old", "new", "change", "change_pct"), [(1000, 1100, 100, 10)])
    same(len(csv_rows(peemu("diff", "old", "new", "--format=csv")[0])), len(table))
    same({name for _, name, _ in diff("old", "new", "--filter=dec")}, {"all", "decode"})


def test_a_function_of_one_side_is_not_zero_on_the_other():
    table = diff(run("old", 5), run("new", 5, callee=C))
    same(pick([table["function", "c", "calls"]], "old", "new", "change", "note"),
         [(None, 1, None, "only in new")])
    peemu("diff", "old", "new", "--fail=b.instructions:1%", status=3)


def test_the_gate():
    old = run("old", 1000)
    for work, gate, status in ((1010, "decode.instructions:1%", 0),
                               (1011, "decode.instructions:1%", 1),
                               (500, "decode.instructions:1%", 0),
                               (500, "decode.instructions:-1%", 1),
                               (1011, " region:decode . Instructions : 1.05 %", 1),
                               (1011, "instructions:1%", 1), (1011, "a.instructions:1%", 1),
                               (1011, "a.self_instructions:1%", 0), (1011, "a.time:0%", 0),
                               (1011, "time:0%", 0), (1011, "b.calls:0%", 0)):
        err = peemu("diff", old, run("new", work), "--fail", gate, status=status)[1]
        same("regression" in err, bool(status))


def test_confidence_intervals():
    key = "region", "decode", "instructions"
    # Variances of 100 and 400 give 2.9 degrees of freedom: 4.303 * sqrt(500 / 3) = 55.55.
    row = diff(*runs([990, 1000, 1010], [1080, 1100, 1120]))[key]
    same(pick([row], "old", "new", "ci95_low_pct", "ci95_high_pct"), [(1000, 1100, 4.44, 15.56)])
    # One new run against three: 4.303 * sqrt(100 * 4 / 3) = 49.69.
    row = diff(*runs([990, 1000, 1010], [1020]))[key]
    same(pick([row], "ci95_low_pct", "ci95_high_pct", "note"), [(-2.97, 6.97, "within noise")])


def test_noise_is_neither_a_pass_nor_a_regression():
    files = runs([990, 1000, 1010], [1080, 1100, 1120])
    for limit, status in (4, 1), (5, 3), (15, 3), (16, 0):
        err = peemu("diff", *files, f"--fail=decode.instructions:{limit}%", status=status)[1]
        same("too noisy" in err, status == 3)
    peemu("diff", *files, "--fail=instructions:5%", "--fail=b.instructions:1%", status=1)


def test_runs_that_are_not_comparable():
    gate = "--fail=decode.instructions:1%"
    for words, work, how in (("Cortex-A72", 2000, dict(core="Cortex-A72")),
                             ("never moved", 0, {}),
                             ("not counted in new", 1000, dict(counter="cycles")),
                             ("missing", 1000, dict(close=False))):
        err = peemu("diff", run("old", 1000), run("new", work, **how), gate, status=3)[1]
        assert "not comparable" in err and words in err, err
        peemu("diff", "old", "new")
    peemu("diff", "old", "old", "--fail=decode.cycles:1%", status=3)


def test_sampled_totals():
    def sampled(path, instructions, absent=0, core="Cortex-A8"):
        r = rec.Recording()
        r.sampler(["cycles", "instructions"], core=core)
        for n in range(3):
            r.sample(0, n, [1000, instructions], absent=absent)
        return r.save(path)

    old = sampled("old", 500)
    same(diff(old, sampled("new", 400))["total", "all", "ipc"]["change"], -0.1)
    peemu("diff", old, "new", "--fail=instructions:1%")
    peemu("diff", old, "new", "--fail=ipc:1%", status=1)
    peemu("diff", old, sampled("new", 500, absent=2), "--fail=instructions:1%", status=3)
    peemu("diff", old, sampled("new", 500, core="Cortex-A9"), "--fail=cycles:1%", status=3)


def test_an_event_listed_twice_is_one_run():
    r = rec.Recording()
    r.sampler(["cycles", "cycles"])
    for n in range(3):
        r.sample(0, n, [1000, 1000])
    same(diff(r.save("r.rec"), "r.rec", "--fail=cycles:1%")["total", "all", "cycles"]["old"], 2000)


def test_the_kernels_share_matters_with_one_counter_and_no_switches():
    for path, flags in ("old", 0), ("new", rec.KERNEL):
        r = program()
        play(r.stream(counters=["cycles"], flags=rec.NO_SWITCHES | flags), "+a 0 0, -a 9 9")
        r.save(path)
    assert "kernel's share" in peemu("diff", "old", "new", "--fail=a.cycles:1%", status=3)[1]


def test_folders():
    for folder, base in ("old", 1000), ("new", 2000):
        os.mkdir(folder)
        for i in range(3):
            run(f"{folder}/{i}.rec", base + i)
        run(f"{folder}/0.rec.old", 5)
        Path(folder, "log").write_text("not a recording")
    same(pick([diff("old", "new")["total", "all", "instructions"]], "old", "new"),
         [(1001, 2001)])
    os.mkdir("empty")
    refused(1, "holds no recording", "diff", "old", "empty")


def test_bad_usage():
    old = run("old", 1)
    for words, *args in (("an old and a new", old), ("Put --", old, old, old),
                         ("no limit", old, old, "--fail=a.ns"),
                         ("percentage", old, old, "--fail=a.ns:1"),
                         ("percentage", old, old, "--fail=a.ns:1,5%"),
                         ("'decod'", old, old, "--fail=decod.ns:1%"),
                         ("table, csv, json, markdown, junit", old, old, "-o", "out.svg"),
                         ("overwrite", old, old, "-o", old)):
        refused(2, words, "diff", *args)


main(globals())
