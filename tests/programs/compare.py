# SPDX-License-Identifier: GPL-2.0
"""Profiles Debian's own programs with peemu and with perf, and compares the shares."""
import functools
import os
import re
import subprocess
from collections import Counter

from command import rows
from files import read
from tap import main

VM = os.environ["TOP"] + "/scripts/vm"
COMMANDS = {"lua": "lua5.4 work.lua 70",
            "sqlite3": "sqlite3 -cmd '.parameter set :rows 70000' <work.sql"}
QUICK = [("a53", "sqlite3"), ("a8", "lua")]
# With so many samples, the difference of two shares of 40% has a standard deviation
# of 0.5 points. The limit is four times that.
LEAST_SAMPLES = 19000
LIMIT = 2
# SQLite reads /dev/urandom. On the a8, the first such read spins for half a second.
# The debug files come last, so both tools record stripped programs.
SCRIPT = """
set -e
head -c 1 /dev/urandom >/dev/null
perf record -q -e cpu-clock -c 57000 -o /tmp/perf.data -- {command} >/dev/null
insmod peemuperf.ko
peemu record -I 57us -o /out/run.rec -- {command} >/dev/null
mkdir -p /usr/lib
mv debug /usr/lib
perf report -i /tmp/perf.data --stdio -F sample,dso,sym -t ';' >/out/perf.txt
"""


def key(module, function):
    """The tools differ in how they spell the kernel, PLT stubs, and code with no name."""
    if function.endswith("@plt"):
        function = "[plt]"
    if re.search(r"0x[0-9a-f]+$|^[0-9a-f]{8,}$|^\[unknown\]$", function):
        function = "[no name]"
    return module.replace(".kallsyms", ""), function.split(".")[0]


def theirs():
    found = re.findall(r"^ *(\d+) *;(\S+) *;\[.\] (\S+)", read("perf.txt").decode(), re.M)
    total = sum(int(samples) for samples, _, _ in found)
    assert total >= LEAST_SAMPLES, total
    shares = Counter()
    for samples, module, function in found:
        shares[key(module, function)] += 100 * int(samples) / total
    return shares


def ours(sysroot):
    table = rows("run.rec", "functions", "--sysroot", sysroot)
    samples, total = (sum(row[c] for row in table) for c in ("self_samples", "self_ns"))
    assert samples >= LEAST_SAMPLES, samples
    shares = Counter()
    for row in table:
        shares[key(row["module"], row["function"])] += 100 * row["self_ns"] / total
    return shares


def compare(board, program):
    arch = subprocess.check_output([VM, board, "--arch"], text=True).strip()
    sysroot = f"{os.environ['PEEMU_CACHE']}/programs-{arch}"
    done = subprocess.run([VM, board, "--icount", "--perf", "--programs", "--out", ".",
                           "--add", sysroot + "/usr/lib/debug", "--",
                           SCRIPT.format(command=COMMANDS[program])],
                          capture_output=True, text=True, check=False)
    assert not done.returncode, done.stdout + done.stderr
    peemu, perf = ours(sysroot), theirs()
    large = [name for name, share in (peemu | perf).most_common() if share > 5]
    for name in large:
        print(f"# {board}:", *name, f"{peemu[name]:.2f}%, and in perf {perf[name]:.2f}%")
    assert any(function != "[no name]" for _, function in large)
    assert all(abs(peemu[name] - perf[name]) <= LIMIT for name in large)


def run(pairs):
    main({f"test_{program} on {board} is within {LIMIT} points of perf":
          functools.partial(compare, board, program) for board, program in pairs})
