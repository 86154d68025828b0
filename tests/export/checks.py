# SPDX-License-Identifier: GPL-2.0
"""Runs the command, and a program's test_ functions as TAP."""
import functools
import subprocess
import tempfile
import traceback

import fixtures
import readers

folder = tempfile.TemporaryDirectory()


def scratch(name):
    return f"{folder.name}/{name}"


@functools.cache
def recording(name, *args):
    return getattr(fixtures, name)(scratch(f"{name}{''.join(map(str, args))}.rec"), *args)


def run(path, *args, status=0, **how):
    done = subprocess.run(["peemu", "report", path, *args], capture_output=True, **how)
    assert done.returncode == status, (done.returncode, done.stderr)
    return done


def export(path, format, *args):
    return run(path, "--format", format, *args).stdout


def view(path, name, *args):
    return readers.table(export(path, "csv", "--view", name, *args))


def same(got, wanted):
    assert got == wanted, f"{got!r:.2000} is not {wanted!r:.2000}"


def near(got, wanted, share=1e-9):
    assert abs(got - wanted) <= abs(wanted) * share, f"{got} is not near {wanted}"


def main(names):
    tests = [test for name, test in names.items() if name.startswith("test_")]
    failed = 0
    print(f"TAP version 13\n1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        verdict = "ok"
        try:
            test()
        except Exception:
            print("\n".join("# " + line for line in traceback.format_exc().splitlines()))
            verdict, failed = "not ok", 1
        print(verdict, number, test.__name__[5:].replace("_", " "), flush=True)
    raise SystemExit(failed)
