#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""At every instruction, the rule from the code alone must be the compiler's CFI."""
import collections
import glob
import os
import re
import subprocess

import sites
import tap

HERE = os.getcwd()
TOP = os.environ["TOP"]
SOURCES = [f"{HERE}/subject.c", *glob.glob(f"{TOP}/tools/common/table/*.c")]
ARMHF = ["arm-linux-gnueabihf-gcc"]
CLANG = ["clang", "--target=arm-linux-gnueabihf"]


def build(compiler, flags):
    subprocess.run([*compiler, *flags.split(), "-g", "-w", "-D_GNU_SOURCE", "-shared", "-fPIC",
                    f"-I{TOP}/tools", f"-I{TOP}/include", *SOURCES, "-o", "code.so"], check=True)
    return "code.so", "code.so"


def cfi_lags(line):
    """GCC frees a large frame in two steps, and describes them after the second."""
    found, known = (int(offset) for offset in re.findall(r"sp \d:r\d+([-+]\d+)", line))
    return " pc (" in line and known - found >= 1024


def check(files, least_known, source="code", kinds=("pc", "return")):
    listed = [site for site in sites.sites(*files) if site.split()[2] in kinds]
    lines = subprocess.run([f"{HERE}/compare-rules", source, *files], input="".join(listed),
                           capture_output=True, text=True, check=True).stdout.splitlines()
    verdicts = collections.Counter(line.split()[0] for line in lines)
    print("#", dict(verdicts))
    tap.same([line for line in lines if line.startswith("wrong") and not cfi_lags(line)], [])
    assert verdicts["right"] > len(listed) / 2, len(listed)
    assert 1 - verdicts["unknown"] / len(lines) >= least_known


def test_thumb():
    check(build(ARMHF, "-O2 -mthumb -fstack-protector-strong"), 0.99)


def test_thumb_for_size():
    check(build(ARMHF, "-Os -mthumb"), 0.99)


def test_thumb_not_optimised():
    check(build(ARMHF, "-O0 -mthumb"), 0.99)


def test_arm():
    check(build(ARMHF, "-O2 -marm -fstack-protector-strong"), 0.99)


def test_armv5():
    check(build(["arm-linux-gnueabi-gcc"], "-O2"), 0.99)


def test_clang():
    """Its CFI is right only at calls."""
    for isa in "-marm", "-mthumb":
        check(build(CLANG, f"-O2 {isa}"), 0.99, kinds=["return"])


def test_aarch64():
    """Frame records serve where no path leads to a return."""
    check(build(["aarch64-linux-gnu-gcc"], "-O2 -fomit-frame-pointer"), 0.85)


def test_exidx():
    for flags in "-O2 -mthumb -funwind-tables", "-O0 -marm -fexceptions":
        check(build(ARMHF, flags), 1, "exidx", ["return"])


def test_the_work_on_one_file_is_bounded():
    """From each of these instructions, the way to the return is long."""
    subprocess.run([*ARMHF, "-shared", "-nostdlib", "-o", "long.so", "-xassembler", "-"], text=True,
                   input=".cfi_sections .debug_frame; .thumb; .cfi_startproc\n"
                   ".rept 8000; nop; .endr; bx lr; .cfi_endproc\n", check=True)
    start = int(re.search(r"\.text +PROGBITS +(\w+)", sites.readelf("-S", "long.so"))[1], 16)
    lines = subprocess.check_output([f"{HERE}/compare-rules", "code", "long.so", "long.so"], text=True,
                                    input=f"{start:x} thumb pc\n" * 4000).splitlines()
    tap.same([lines[n].split()[0] for n in (0, 1000, -1)], ["right", "right", "unknown"])


def test_debian_lua():
    subprocess.run([f"{TOP}/scripts/setup", "programs-armhf"], check=True)
    root = os.environ["PEEMU_CACHE"] + "/programs-armhf"
    lua = f"{root}/usr/bin/lua5.4"
    build_id = re.search(r"Build ID: (..)(\w+)", sites.readelf("-n", lua))
    check((lua, "{}/usr/lib/debug/.build-id/{}/{}.debug".format(root, *build_id.groups())), 0.995)


tap.main(globals())
