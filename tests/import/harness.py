# SPDX-License-Identifier: GPL-2.0
"""Runs peemu as a user does, and reads its tables."""

import csv
import io
import json
import os
import subprocess

from tap import same

RECORDING = "out.rec"


def write(path, data):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "wb") as file:
        file.write(data.encode() if isinstance(data, str) else data)
    return path


def read(path):
    with open(path, "rb") as file:
        return file.read()


def peemu(*args, status=0, stdin=None):
    done = subprocess.run(["peemu", *args], capture_output=True, input=stdin)
    out, err = (text.decode(errors="replace") for text in (done.stdout, done.stderr))
    assert done.returncode == status, f"{args}: status {done.returncode}: {err}"
    return out, err


def convert(*args, stdin=None):
    """Imports, and returns the messages."""
    return peemu("import", *args, "-o", RECORDING, stdin=stdin)[1]


def refused(*args, says, status=1):
    """The import fails, with each of these words, and leaves no file."""
    before = set(os.listdir())
    err = peemu("import", *args, "-o", "refused.rec", status=status)[1]
    for words in says:
        assert words in err, f"no '{words}' in: {err}"
    same(set(os.listdir()), before)


def view(name, *args):
    out = peemu("report", RECORDING, "--view", name, "--format", "csv", *args)[0]
    return list(csv.DictReader(io.StringIO(out)))


def number(cell):
    return int(cell) if cell else None


def table(name, key, columns, *args):
    """A view as {key: (numbers)}; None is a cell that is absent."""
    return {
        row[key]: tuple(number(row[column]) for column in columns.split())
        for row in view(name, *args)
    }


def functions(columns, *args):
    return table("functions", "function", columns, *args)


def summary():
    return json.loads(peemu("report", RECORDING, "--format", "json")[0])


def stacks(*args):
    lines = peemu("report", RECORDING, "--format", "folded", *args)[0].splitlines()
    return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines}
