# SPDX-License-Identifier: GPL-2.0
"""Runs peemu as a user does, and reads the tables that it prints."""

import base64
import csv
import gzip
import io
import json
import re
import resource
import subprocess


def run(*args, status=0, **how):
    """Checks the exit status, unless it is None. The rest goes to subprocess.run()."""
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
    done = subprocess.run(["peemu", *map(str, args)], check=False, **how)
    assert status in (None, done.returncode), (args, done.returncode, done.stderr)
    return done


def peemu(*args, **how):
    """As run(), but returns the output and the messages. Both must be UTF-8."""
    done = run(*args, **how)
    return done.stdout.decode(), done.stderr.decode()


def capped(*args, seconds=1, megabytes=128, **how):
    """As peemu(), with that much CPU time and address space."""
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    return peemu(*args, preexec_fn=cap, **how)


def refused(status, words, *args):
    out, err = peemu(*args, status=status)
    assert words in err and not out, (words, err, out)


def refused_quickly(words, path, **caps):
    out, err = capped("report", path, status=1, **caps)
    assert words in err and not out, (words, err, out)


def report(path, *args, **how):
    return run("report", path, *args, **how)


def export(path, format, *args):
    """The report in that format, as bytes."""
    return report(path, "--format", format, *args).stdout


def page_data(path):
    """The data of the HTML report. A browser would refuse NaN in it."""
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    text = re.search(rb'<script id="data"[^>]*>(.*?)</script', export(path, "html"))[1]
    return json.loads(gzip.decompress(base64.b64decode(text, validate=True)), parse_constant=refuse)


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def view(path, name, *args):
    """A view's rows, read from CSV, so each cell is a string."""
    return csv_rows(export(path, "csv", "--view", name, *args).decode())


def rows(path, name, *args):
    """A view's rows, read from JSON, so each cell has its type."""
    return json.loads(export(path, "json", "--view", name, *args).decode())


def summary(path, *args):
    return rows(path, "summary", *args)


def pick(table, *columns):
    return [tuple(row[c] for c in columns) for row in table]


def functions(path, *columns, args=()):
    table = rows(path, "functions", *args)
    return dict(zip((row["function"] for row in table), pick(table, *columns)))
