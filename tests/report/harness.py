# SPDX-License-Identifier: GPL-2.0
"""Runs peemu as a user does, and makes small recordings for it."""

import csv
import io
import json
import resource
import subprocess
from pathlib import Path

from recfile import Recording

HERE = Path(__file__).resolve().parent
A, B, C, D = 0x100, 0x110, 0x120, 0x130


def peemu(*args, status=0, **more):
    done = subprocess.run(["peemu", *map(str, args)], capture_output=True, check=False, **more)
    assert done.returncode == status, (args, done.returncode, done.stderr)
    return done.stdout.decode(), done.stderr.decode()


def refused(status, words, *args):
    out, err = peemu(*args, status=status)
    assert words in err and not out, (words, err, out)


def capped(*args, seconds=1, megabytes=128, **more):
    """As peemu(), with that much CPU time and address space."""
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    return peemu(*args, preexec_fn=cap, **more)


def refused_quickly(words, path, **caps):
    out, err = capped("report", path, status=1, **caps)
    assert words in err and not out, (words, err, out)


def rows(path, view, *args):
    return json.loads(peemu("report", path, "--view", view, "--format=json", *args)[0])


def summary(path, *args):
    return rows(path, "summary", *args)


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def pick(table, *columns):
    return [tuple(row[c] for c in columns) for row in table]


def functions(path, *columns, args=()):
    table = rows(path, "functions", *args)
    return dict(zip((row["function"] for row in table), pick(table, *columns)))


def program():
    """A recording whose space has the functions a, b, c and d."""
    recording = Recording()
    recording.space()
    recording.object("/bin/program", 0, 0x1000, symbols=dict(a=A, b=B, c=C, d=D))
    return recording


def play(stream, script):
    """A script "+a 10, -a 20 5" enters a at 10, and leaves it at 20 with its counter at 5."""
    for step in script.split(","):
        what, *numbers = step.split()
        time, *counters = (int(n, 0) for n in numbers)
        event = {"+": stream.enter, "-": stream.exit, ">": stream.jump}[what[0]]
        event(time, dict(a=A, b=B, c=C, d=D)[what[1]], *counters)
