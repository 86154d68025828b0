#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""record --remote against a real ssh server: the trip, Ctrl-C and a dropped link."""

import os
import random
import signal
from pathlib import Path

from command import peemu, run, summary
from files import read
from rig import (RIG, STUBBORN, board, booted, busiest, check_dropped, expect, has_samples, is_quiet,
                 on_terminal, own_peemu, record, start, wait_for)
from tap import main, same


def test_a_bare_board_gets_peemu_once_and_the_report_needs_no_sysroot():
    with own_peemu():
        _, first = record("-g", "--", "/work/plain")
        same(len(read("ssh.pids").split()) - 1, 1)  # one login, beside own_peemu()'s
        _, second = record("-g", "--", "/work/plain")
        same(board("stat -c %a /tmp/peemu-agent-0"), "700\n")
    assert "sending peemu to root@board" in first and "fetched " in first, first
    assert "sending" not in second and "warning: cannot fetch" not in first + second, (first, second)
    same(busiest(), "plain_work")
    same(summary("run.rec")["machine"], "aarch64")
    cache = RIG / "cache/peemu/binaries"
    same({path.stat().st_mode & 0o777 for path in [Path("run.rec"), *cache.iterdir()]}, {0o600})
    same(cache.stat().st_mode & 0o777, 0o700)
    out, _ = peemu("report", "run.rec", "--view", "functions", env={**os.environ, "XDG_CACHE_HOME": os.getcwd()})
    assert "plain_work" not in out and "plain" in out, out


def test_arguments_streams_and_the_status_arrive_unchanged():
    words = [b"", b"two  words", b"it's", b'"', b"$HOME", b"`id`", b"\\", b"a\nb\n", b"*", b";", b"-o",
             b"--", b"\xff\xc3\xa9", b"~", b"x" * 100_000, b""]
    data = random.Random(1).randbytes(400_000)
    script = r'printf "%s\0" "$@"; cat; echo to stderr >&2; exit 7'
    done = run("record", "--remote", "board", "-o", "run.rec", "--", "sh", "-c", script, "sh",
               *map(os.fsdecode, words), input=data, status=7)
    assert done.stdout == b"".join(word + b"\0" for word in words) + data
    assert b"to stderr\n" in done.stderr and b"sending" not in done.stderr, done.stderr
    same(summary("run.rec")["exit_status"], 7)


def test_ctrl_c_reaches_the_command_once_and_it_may_take_its_time():
    script = "trap 'echo caught' INT; sleep 1003 & echo ready; wait; sleep 4; echo tidied up"
    pid, terminal = on_terminal("--remote", "board", "--", "sh", "-c", script)
    expect(terminal, b"ready")
    wait_for(has_samples)
    os.write(terminal, b"\x03")
    shown = expect(terminal, b"to run.rec")
    same(os.waitpid(pid, 0)[1], 0)
    assert shown.count(b"caught") == 1 and b"tidied up" in shown, shown
    assert is_quiet() and "cut" not in peemu("report", "run.rec")[1]


def test_a_closed_link_leaves_a_recording_and_no_process():
    child = start(STUBBORN)
    os.kill(int(read("ssh.pids")), signal.SIGKILL)
    check_dropped(child, "lost the link to board;")


with booted():
    main(globals())
