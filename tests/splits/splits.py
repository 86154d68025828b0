#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Records subject.c on emulated boards, and compares each profile with the truth."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

from command import functions, peemu, rows, summary
from files import HERE
from tap import main, same

VM = Path(os.environ["TOP"], "scripts/vm")
BOARDS = os.environ.get("BOARDS", "a8 a53 nopmu a53-armhf").split()
KEPT = tempfile.TemporaryDirectory()
TRUTH = dict(half=50, three_tenths=30, fifth=20)
# Each but "even" and "modes" gives the subject about 4,000 samples.
SCRIPT = """
set -e
insmod ./peemuperf.ko
record() {{ name=$1; shift; peemu record -o /out/$name.rec "$@" >/dev/null; }}
record 1ms -I 1ms -- ./subject rounds 1000 4000
record 500us -I 500us -- ./subject rounds 1000 2000
record 200us -I 200us -- ./subject rounds 1000 800
record even -I 1ms --no-jitter -- ./subject rounds 1000 200
record slices -I 1ms -- ./subject slices 1000 10000
record modes -I 200us -e {events} -- ./subject modes 40000 10
./subject modes 10000 1000 &
record busy -I 250us -- ./subject rounds 1000 2000
kill $!
"""


def has_modes(board):
    """A Cortex-A8 cannot count user mode and the kernel apart."""
    return board != "a8"


@functools.cache
def recordings(board):
    folder = Path(KEPT.name, board)
    folder.mkdir(exist_ok=True)
    script = SCRIPT.format(events="instructions:u,instructions:k" if has_modes(board) else
                           "instructions")
    cross = subprocess.check_output([VM, board, "--cross"], text=True).strip()
    subprocess.run([cross + "gcc", "-O2", "-static", "-o", folder / "subject", HERE / "subject.c"],
                   check=True)
    done = subprocess.run([VM, board, "--icount", "--cpus", "1", "--add", folder / "subject",
                           "--out", folder, "--", script], capture_output=True, text=True)
    assert not done.returncode, done.stdout + done.stderr
    return folder


def worst_miss(board, name, *args):
    """In points, among the three functions. The rest is the reading of the clock."""
    table = functions(recordings(board) / f"{name}.rec", "self_pct", args=args)
    got = {function: table.get(function, (0,))[0] for function in TRUTH}
    shares = {function: 100 * share / sum(got.values()) for function, share in got.items()}
    print(f"# {board} {name}:", *args, *(f"{share:.1f}" for share in shares.values()))
    return max(abs(shares[function] - TRUTH[function]) for function in TRUTH)


def true_shares_at_any_period(board):
    for name in "1ms", "500us", "200us":
        assert 3900 < summary(recordings(board) / f"{name}.rec")["profile_samples"] < 4200
        assert worst_miss(board, name) <= 2


def even_samples_are_misled_and_say_so(board):
    assert worst_miss(board, "even") > 20
    assert "can be misread" in peemu("report", recordings(board) / "even.rec", "--view=modules")[1]


def a_thread_that_runs_in_short_slices(board):
    assert worst_miss(board, "slices") <= 2


def beside_a_busy_process(board):
    path = recordings(board) / "busy.rec"
    assert worst_miss(board, "busy") <= 2
    own, s = rows(path, "functions"), summary(path)
    assert 0.4 < s["command_totals"]["run_ns"] / 1e9 / s["duration_s"] < 0.6
    same(sum(row["self_ns"] for row in own), s["command_totals"]["run_ns"])
    same(sum(row["self_ns"] for row in rows(path, "functions", "-a")),
         sum(row["run_ns"] for row in rows(path, "threads")))
    same(sum(row["self_cycles"] for row in own), s["command_totals"]["cycles"])
    same(sum(row["cycles"] for row in rows(path, "threads")), s["totals"]["cycles"])


def weights_by_event(board):
    def kernel(weight):
        table = rows(recordings(board) / "modes.rec", "modules", "--weight", weight)
        return next(row["self_pct"] for row in table if row["module"] == "[kernel]")

    assert 48 < kernel("time") < 56
    if has_modes(board):
        assert kernel("instructions:u") < 12 and kernel("instructions:k") > 88
    else:
        assert 48 < kernel("instructions") < 56


CHECKS = (true_shares_at_any_period, even_samples_are_misled_and_say_so,
          a_thread_that_runs_in_short_slices, beside_a_busy_process, weights_by_event)
main({f"test_{board}: {check.__name__}": functools.partial(check, board)
      for board in BOARDS for check in CHECKS})
