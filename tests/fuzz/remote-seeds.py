#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
import os
import subprocess
import sys

from lib.seeds import seed

TOOLS = os.environ["TOP"] + "/tools"
sys.path.append(os.environ["TOP"] + "/tests/remote")
from frames import (CACHED, DATA, END, FILE, MISSING, STDERR, STDOUT, TOO_LARGE, binary, frame,
                    program, whole_run)

ID = bytes(range(20))
SMALL = "-nostdlib", "-Wl,-N,--no-warn-rwx-segments"
expanded = subprocess.check_output(["gcc", "-E", "-P", f"-I{TOOLS}", "-xc", "-"], text=True,
                                   input='#include "common/remote/link.h"\nLINK_HELLO')
HELLO = "".join(expanded.splitlines()[-1].split('"')[1::2]) + "\n"


def board(shell, *pieces):
    seed(ord("\n"), shell, *pieces)


board("Welcome\npeemu-machine aarch64\npeemu-send\n" + HELLO, whole_run())
board("peemu-machine armv7l\n")
board(HELLO, frame(DATA, STDOUT, b"out") + frame(END, STDOUT), frame(DATA, STDERR, b"err"),
      whole_run(("/a", ID), piece=20)[:200])
board(HELLO, whole_run(("/a (deleted)", ID)),
      binary(program(ID, *SMALL, "-s")), binary(program(ID, *SMALL, "-g")))
board(HELLO, whole_run(("/a", b"")), binary(program(ID, *SMALL, "-s", "-Wl,--build-id=none")))
board(HELLO, whole_run(("/a", b"\1"), ("/b", b"\2"), ("/c", b"\3")),
      *(frame(FILE, answer) for answer in (CACHED, MISSING, TOO_LARGE)))
