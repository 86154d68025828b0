# SPDX-License-Identifier: GPL-2.0
"""What a board sends, as tools/common/remote/link.h describes it."""

import struct
import subprocess

from files import read
from recfile import Recording

DATA, ACK, END, EXIT, FILE = 1, 2, 3, 9, 10
STDIN, STDOUT, STDERR, RECORDING, BINARY = range(5)
FOLLOWS, CACHED, MISSING, TOO_LARGE = range(4)


def frame(kind, detail=0, payload=b"", value=0):
    return struct.pack("<2HIQ", kind, detail, len(payload), value) + payload


def stream(number, data, piece=60000):
    return b"".join(frame(DATA, number, data[at:at + piece]) for at in range(0, len(data), piece))


def whole_run(*objects, piece=60000):
    """Each object is a path and a build ID."""
    recording = Recording(version=2)
    recording.space()
    for number, (path, build_id) in enumerate(objects):
        recording.object(path, 4096 * number, 4096 * (number + 1), build_id=build_id)
    return stream(RECORDING, read(recording.save("sent")), piece) + frame(EXIT)


def binary(data, size=None):
    return frame(FILE, FOLLOWS, value=size or len(data)) + stream(BINARY, data) + frame(END, BINARY)


def program(build_id, *flags):
    subprocess.run(["gcc", "-shared", "-xc", "-", "-o", "built", f"-Wl,--build-id=0x{build_id.hex()}", *flags],
                   input=b"int f(void) { return 0; }", check=True)
    return read("built")
