# SPDX-License-Identifier: GPL-2.0
"""Made TI elemlog dumps: no real one is public."""

import struct

PLACES = {"A": 0x1000, "B": 0x2000, "empty": 0x3000, "T1": 0x9100, "T2": 0x9200, "0": 0}
MAP = "1000 T A\n2000 T B\n3000 T empty\n3010 T _etext\n"
NESTED = "+A 1000, +B 1100, -B 1300, +B 1400, -B 1500, -A 2000"


def records(events, code=1, thumb=0):
    """Calibration of 10 and 6 cycles; then +entry, -exit and from>to."""
    out = [(2, code, 1, 10), (2, code, 2, 6)] if code else []
    for event in events.split(", "):
        what, stamp = event.split()
        if ">" in what:
            previous, following = what.split(">")
            out.append((3, PLACES[following], PLACES[previous], int(stamp, 0)))
        else:
            out.append((what[0] == "+", PLACES[what[1:]] | thumb, 0, int(stamp, 0)))
    return out


def raw(log, layout="<4I"):
    return b"".join(struct.pack(layout, *record) for record in log)


def text(data, form=1, unit="I", style="0x{:08X}"):
    values = [value for (value,) in struct.iter_unpack("<" + unit, data)]
    lines = [f"1651 {form} 80000000 0 {len(values):x}", *map(style.format, values)]
    return "\n".join(lines) + "\n"
