# SPDX-License-Identifier: GPL-2.0
"""Lists a binary's instructions and return addresses, as compare-rules reads them."""
import re
import subprocess

ISAS = {"a": "arm", "t": "thumb", "x": "a64"}
NOPS = (0xBF00, 0x46C0, 0x8000F3AF, 0xE320F000, 0xE1A00000, 0xD503201F)


def readelf(option, path):
    return subprocess.run(["readelf", "-W", option, path], capture_output=True, text=True).stdout


def is_call(isa, code):
    if isa == "thumb":
        return code & 0xC000F800 == 0xC000F000 or code & 0xFFFFFF87 == 0x4780
    if isa == "arm":
        return code >> 24 & 15 == 11 or code >> 25 == 0x7D or code & 0x0FFFFFF0 == 0x012FFF30
    return code >> 26 == 0x25 or code & 0xFFFFFC1F == 0xD63F0000


def sites(path, debug_path):
    """The mapping symbols of the debug file tell code from data."""
    text = re.search(r"\.text +PROGBITS +(\w+) (\w+) (\w+)", readelf("-S", path))
    start, offset, size = (int(field, 16) for field in text.groups())
    with open(path, "rb") as file:
        data = file.read()[offset : offset + size]
    found = re.findall(r": (\w+) .* \$([adtx])(?:\.\S+)?$", readelf("-s", debug_path), re.M)
    marks = sorted({(int(a, 16) - start, kind) for a, kind in found if 0 <= int(a, 16) - start < size})
    for (at, kind), (end, _) in zip(marks, marks[1:] + [(size, "")]):
        while kind != "d" and at < end:
            length = 2 if kind == "t" and data[at + 1] < 0xE8 else 4
            code = int.from_bytes(data[at : at + length], "little")
            if code not in NOPS:
                yield f"{start + at:x} {ISAS[kind]} pc\n"
            at += length
            if is_call(ISAS[kind], code):
                yield f"{start + at:x} {ISAS[kind]} return\n"
