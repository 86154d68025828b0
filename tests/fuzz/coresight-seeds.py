#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
import struct

from lib.seeds import seed
import made

ETM4, ETE, ETM3, PTM = range(4)
CYCLES, FRAMES, DSTREAM = 4, 8, 16

# A32 and Thumb: a call, a loop, an indirect jump and returns.
ARM = struct.pack("<6I", 0xEB000002, 0xE1A00000, 0x1AFFFFFC, 0xE12FFF10, 0, 0xE12FFF1E)
THUMB = struct.pack("<8H", 0xF000, 0xF804, 0xBF00, 0xD1FB, 0x4700, 0, 0xBF08, 0xBD10)
ALIGN = bytes(5) + b"\x80"

for protocol in (ETM4, ETE):
    seed(protocol, made.etm4(), made.code(), made.system_map())
    seed(protocol | CYCLES | FRAMES, made.frames(made.etm4(cycles=100)), made.code())
    # Timestamps, the second with ETE's marker before it.
    marker = b"\x88" * (protocol == ETE)
    seed(protocol | CYCLES, made.etm4() + b"\x02\x05" + marker + b"\x02\x09\x0e\x10", made.code())
# "bl ." 4800 times fills the stack, and the queue of steps that lack cycles.
seed(ETM4 | CYCLES, made.etm4(made.RUN[:1]) + b"\xd4" * 200, b"\0\0\0\x94")
# This one crashes OpenCSD 1.3.3.
seed(ETM4, made.etm4() + b"\x30", made.code())
seed(DSTREAM, (b"\xff\xff\xff\x7f" * 10 + made.frames(made.etm4()) * 9)[:512], made.code())

for code, start in ((ARM, made.BASE), (THUMB, made.BASE + 1)):
    start = struct.pack("<I", start)
    for cycles in (0, CYCLES):
        # A sync point, then atoms and short branches.
        steps = b"\x84\x84\x03\x88\x82\x84\x01\x84" * 3
        seed(ETM3 | cycles, ALIGN + b"\x08\x21" + start + steps, code, made.system_map())
        count = b"\x04" if cycles else b""
        seed(PTM | cycles, ALIGN + b"\x08" + start + b"\x21" + count + steps, code)
