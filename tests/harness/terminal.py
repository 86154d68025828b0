# SPDX-License-Identifier: GPL-2.0
"""Runs peemu on a real pseudo-terminal, and measures what it shows."""

import fcntl
import os
import pty
import struct
import subprocess
import termios

from wcwidth import wcswidth


def raw_screen(columns, *args, status=0, rows=50, env=None, messages=False, **how):
    """The bytes that the terminal gets. With messages, standard error goes there too."""
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    plain = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
    child = subprocess.Popen(["peemu", *map(str, args)], env={**plain, **(env or {})},
                             stdout=slave, stderr=slave if messages else subprocess.DEVNULL,
                             **how)
    os.close(slave)
    shown = b""
    try:
        while data := os.read(master, 1 << 16):
            shown += data
    except OSError:
        pass  # Linux says EIO once the other side has closed.
    os.close(master)
    assert child.wait() == status, (args, child.returncode, shown[-500:])
    return shown


def screen(columns, *args, fits=None, **how):
    """The lines shown. None may reach the last column, or hold a control character."""
    lines = raw_screen(columns, *args, **how).decode().split("\r\n")[:-1]
    for line in lines:
        assert 0 <= wcswidth(line) < (fits or columns), (args, columns, line)
    return lines
