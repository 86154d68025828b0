#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Prints the seconds of each trip, with --remote and by hand, and then its name.

The board has no scp, so a copy is "ssh cat" or "ssh tar". That is one login too.
"""

import shutil
import subprocess
import time

from rig import RIG, TOP, board, booted, own_peemu, record


def timed(trip, *args):
    begin = time.monotonic()
    trip(*args)
    return time.monotonic() - begin


def remote(program, _first):
    record("-g", "--", program)


def by_hand(program, first):
    steps = [f"ssh board /tmp/peemu record -g -o /tmp/run.rec -- {program}",
             "ssh board cat /tmp/run.rec >run.rec"]
    if first:
        steps = [f"ssh board 'cat >/tmp/peemu; chmod +x /tmp/peemu' <'{TOP}/build/static/arm64/peemu'",
                 *steps, f"ssh board tar -c {program} /lib/libc.so.6 /lib/ld-linux-aarch64.so.1 >files.tar"]
    subprocess.run(" && ".join(steps), shell=True, check=True, stdin=subprocess.DEVNULL, capture_output=True)


with booted():
    board("cp /work/plain /work/large; head -c 10000000 /dev/urandom >>/work/large")
    for name, program, first in [("the first trip", "/work/plain", True),
                                 ("a later trip", "/work/plain", False),
                                 ("the first, a program of 10 MB", "/work/large", True)]:
        seconds = {remote: [], by_hand: []}
        for _ in range(3):
            with own_peemu():
                shutil.rmtree(RIG / "cache", ignore_errors=True)
                if not first:
                    remote(program, True)
                for trip, times in seconds.items():
                    times.append(timed(trip, program, first))
        print(*(f"{min(times):.2f}" for times in seconds.values()), name)
