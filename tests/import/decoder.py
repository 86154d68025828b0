#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""
Made traces with features that only later versions of OpenCSD decode. Each must
give its right total, or else be refused with the version that it needs. To see
the other side, run this with another OpenCSD's folder in LD_LIBRARY_PATH.
"""

import ctypes
import os
import struct
import subprocess

import made
from files import write
from imported import convert, refused, summary
from tap import main, same

LIBRARY = "libopencsd_c_api.so.1"
INSTALLED = tuple(ctypes.CDLL(LIBRARY).ocsd_get_version().to_bytes(3, "big"))

BASE = 0x1000
SYNC = bytes(11) + b"\x80"
INFO = b"\x01\x00"
TAKEN, PASSED = b"\xf7", b"\xf6"
NOP, LOOP, RETAA = 0xD503201F, 0x14000000, 0xD65F0BFF
THUMB_NOP, THUMB_LOOP = 0xBF00, 0xE7FE


def address(at):
    return made.etm4_address(0x9D, at)


def thumb_address(at):
    return bytes([0x9B, at >> 1 & 0x7F]) + struct.pack("<I", at)[1:]


def start(info=INFO):
    return SYNC + info + b"\x04" + made.etm4_address(0x85, BASE) + b"\x31"


def snapshot(trace, code, core="ARM-AA64", kind="ETE", **changes):
    registers = dict(TRCCONFIGR=1, TRCTRACEIDR=0x10, TRCIDR0=0x2801CEA1, TRCIDR1=0x4100F443,
                     TRCIDR2=0x488, TRCIDR8=0, TRCDEVARCH=0x47735A13) | changes
    made.snapshot(trace)
    write("snap/code.bin", struct.pack(f"<{len(code)}{'H' if '-M' in core else 'I'}", *code))
    write("snap/cpu.ini",
          f"[device]\nname=cpu_0\ntype={core}\n[dump]\nfile=code.bin\naddress={BASE}\n")
    write("snap/etm.ini", f"[device]\nname=ETM_0\ntype={kind}\n[regs]\n"
          + "".join(f"{name}={value:#x}\n" for name, value in registers.items()))


def cortex_m(trace, code):
    opening = SYNC + INFO + b"\x04\x81\x00" + thumb_address(BASE)
    snapshot(opening + trace, code, "Cortex-M55", "ETM4", TRCIDR0=0x280006E1, TRCIDR2=4)


def decodes(instructions):
    noun = "instruction" if instructions == 1 else "instructions"
    same(convert("snap"), f"peemu import: {instructions} {noun}\n")


def needs(version, words, instructions):
    if INSTALLED >= tuple(map(int, version.split("."))):
        assert f": {instructions} instructions" in convert("snap")
        assert summary()["complete"]
    else:
        installed = ".".join(map(str, INSTALLED))
        refused("snap", says=[words, f"OpenCSD {installed} ", f"OpenCSD {version} or later"])


def test_loop_ends():
    for first in (0xF00F, 0xF02F, 0xF01F):  # LE with and without LR, and LETP
        cortex_m(TAKEN * 2 + PASSED + TAKEN, [THUMB_NOP, first, 0xC803, THUMB_LOOP])
        needs("1.8.0", "low-overhead loop at 0x1002", 7)


def test_loop_starts():
    for first in (0xF042, 0xF022):  # WLS and WLSTP, over one instruction
        cortex_m(TAKEN * 2, [first, 0xC801, THUMB_NOP, THUMB_LOOP])
        needs("1.8.0", "low-overhead loop at 0x1000", 2)


def test_a_loop_that_never_runs_is_no_reason_to_refuse():
    dls = [0xF040, 0xE001]
    cortex_m(TAKEN, [*dls, THUMB_LOOP, 0xF00F, 0xC803])
    decodes(2)


def test_tail_chain():
    exception = b"\x06\x1f" + thumb_address(0xFFFFFFFE) + thumb_address(BASE + 2)
    cortex_m(PASSED + exception + TAKEN, [0xD0FE, THUMB_LOOP] + [THUMB_NOP] * 8)
    needs("1.4.2", "tail-chained", 2)


def test_an_exception_that_returns_backwards():
    """The data that an old decoder runs into must not be taken for another feature."""
    code = [NOP, 0x14000001, NOP, 0x75000040, LOOP]
    snapshot(start() + TAKEN + b"\x06\x05" + address(BASE + 4) + address(BASE + 16) + TAKEN, code)
    needs("1.4.2", "earlier address", 3)


def test_new_returns():
    for opcode, version, words in (
        (0x5500003F, "1.5.1", "PAuth_LR"),
        (0x5520003F, "1.5.1", "PAuth_LR"),
        (0xD65F0BE3, "1.5.1", "PAuth_LR"),
        (0xD65F0FE3, "1.5.1", "PAuth_LR"),
        (0xD6FF03E0, "1.8.0", "POE2"),
        (0xD6FF07E0, "1.8.0", "POE2"),
    ):
        snapshot(start() + TAKEN + address(BASE + 12) + TAKEN, [NOP, opcode, NOP, LOOP])
        needs(version, words + " at 0x1004", 3)
    for opcode in (RETAA, RETAA | 0x400):
        snapshot(start() + TAKEN + address(BASE + 12) + TAKEN, [NOP, opcode, NOP, LOOP])
        decodes(3)


def test_compare_and_branch():
    for opcode in (0x74000040, 0xF4000040, 0x74008040, 0x7400C040, 0x75008040, 0xF5000040):
        snapshot(start() + PASSED + TAKEN * 2, [opcode, opcode, NOP, LOOP])
        needs("1.6.0", "CMPBR", 3)


def test_instrumentation():
    packet = b"\x09\x01" + bytes(range(1, 9))
    snapshot(start() + TAKEN + packet + TAKEN, [LOOP])
    needs("1.4.0", "FEAT_ITE", 2)
    # An older core cannot send it, and before a sync point it is any byte.
    snapshot(start() + TAKEN + packet + TAKEN, [LOOP], TRCDEVARCH=0x47705A13)
    assert "damaged" in convert("snap")
    snapshot(packet + start() + TAKEN, [LOOP])
    decodes(1)


def commit(count):
    return bytes([0x2D, count])


def test_speculation_that_every_version_decodes():
    cancel, mispredict = b"\x2e\x01", b"\x30"
    trace = start() + TAKEN * 3 + cancel + mispredict + TAKEN + commit(3)
    snapshot(trace, [0x54000000, NOP, LOOP], TRCIDR8=8)
    decodes(4)


def test_commits_in_cycle_counts():
    trace = start(b"\x01\x09\x01\x04") + TAKEN * 2 + b"\x14"
    snapshot(trace, [LOOP], TRCIDR8=8, TRCIDR0=0x0801CEA1, TRCCONFIGR=0x11)
    needs("1.6.1", "speculation", 2)


def test_speculation_at_a_sync_point():
    snapshot(start(b"\x01\x04\x02") + TAKEN * 3 + commit(4), [LOOP], TRCIDR8=8)
    needs("1.6.1", "speculation", 2)
    trace = start() + TAKEN + SYNC + b"\x01\x04\x01" + address(BASE) + TAKEN + commit(2)
    snapshot(trace, [LOOP], TRCIDR8=8, TRCCONFIGR=0x1001)
    needs("1.6.1", "speculation", 2)
    snapshot(trace, [LOOP], TRCIDR8=8)
    decodes(2)


def test_a_mispredicted_address():
    trace = start() + TAKEN + address(BASE) + b"\x30" + TAKEN + commit(2)
    snapshot(trace, [0x54000000, NOP, LOOP], TRCIDR8=8)
    needs("1.4.1", "mispredicted", 3)


def test_a_protocol_from_the_future_is_marked():
    snapshot(start() + TAKEN, [LOOP], TRCDEVARCH=0x477F5A13)
    same("ETE 1.15" in convert("snap"), INSTALLED < (1, 9, 0))
    same("unreliable" in summary(), INSTALLED < (1, 9, 0))


def with_library(source, says):
    """A stand-in for OpenCSD is found through LD_LIBRARY_PATH, as the messages advise."""
    subprocess.run(["cc", "-shared", "-fPIC", "-o", write("lib/" + LIBRARY, b""),
                    write("lib/stub.c", source)], check=True)
    snapshot(start() + TAKEN, [LOOP])
    before = os.environ.get("LD_LIBRARY_PATH", "")
    os.environ["LD_LIBRARY_PATH"] = os.path.abspath("lib")
    try:
        refused("snap", says=says)
    finally:
        os.environ["LD_LIBRARY_PATH"] = before


def stub(version, decode):
    source = f"int ocsd_get_version(void) {{ return {version}; }}\n"
    source += "void *ocsd_create_dcd_tree(void) { return (void *)1; }\n"
    for name in ("create_decoder", "attach_packet_callback", "add_callback_mem_acc",
                 "set_gen_elem_outfn"):
        source += f"int ocsd_dt_{name}(void) {{ return 0; }}\n"
    return f"#include <stdlib.h>\n{source}int ocsd_dt_process_data(void) {{ {decode}; }}\n"


def test_an_old_or_partial_library():
    with_library(stub(0x10200, "return 0"), ["OpenCSD 1.2.0 ", "1.3.3 or later"])
    with_library("int nothing;", ["has no ocsd_", "install OpenCSD"])


def test_any_crash_of_the_decoder_is_an_error():
    for crash in ("abort()", "__builtin_trap()", "_Exit(0)", "return *(volatile int *)0"):
        with_library(stub(0x10800, crash), ["trace.bin: offset 0", "crashed"])


main(globals())
