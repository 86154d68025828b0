# SPDX-License-Identifier: GPL-2.0
"""Runs the command on the made-up recordings."""
import functools
import subprocess
import tempfile

import fixtures
import readers

# Recordings outlast the test that first asks for them.
folder = tempfile.TemporaryDirectory()


@functools.cache
def recording(name, *args):
    path = f"{folder.name}/{name}{''.join(map(str, args))}.rec"
    return getattr(fixtures, name)(path, *args)


def run(path, *args, status=0, **how):
    done = subprocess.run(["peemu", "report", path, *args], capture_output=True, **how)
    assert done.returncode == status, (done.returncode, done.stderr)
    return done


def export(path, format, *args):
    return run(path, "--format", format, *args).stdout


def view(path, name, *args):
    return readers.table(export(path, "csv", "--view", name, *args))


def near(got, wanted, share=1e-9):
    assert abs(got - wanted) <= abs(wanted) * share, f"{got} is not near {wanted}"
