#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""ssh's ProxyCommand: the host's end of a connection to board.sh. Takes its folder.

Once the current folder has a file "unplugged", it passes nothing on, not even its end.
"""

import os
import select
import signal
import sys
from pathlib import Path

folder = Path(sys.argv[1])
up, down, done = (folder / f"call-{os.getpid()}.{ending}" for ending in ("in", "out", "done"))
signal.signal(signal.SIGHUP, signal.SIG_IGN)
down.touch()
with open(up, "wb", buffering=0) as to_board, open(down, "rb", buffering=0) as from_board:
    with open(folder / "calls", "a") as calls:
        print(up.with_suffix(""), file=calls)
    try:
        while True:
            ended = done.exists()
            ready = select.select([0], [], [], 0.01)[0]
            if Path("unplugged").exists():
                while os.read(0, 1 << 16):
                    pass
                sys.exit()
            if ready and not to_board.write(os.read(0, 1 << 20)):
                break
            sys.stdout.buffer.write(from_board.read())
            sys.stdout.buffer.flush()
            if ended:
                break
    except BrokenPipeError:
        pass
up.unlink()
os._exit(0)
