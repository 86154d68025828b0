# SPDX-License-Identifier: GPL-2.0
"""Real ARM binaries, what binutils says of them, and made-up samples of their code."""
import re
import subprocess
from collections import namedtuple

import recfile as rec
from files import HERE

MS, BASE = 10**6, 0x10000000
ARM64, ARMHF = "aarch64-linux-gnu", "arm-linux-gnueabihf"
Instruction = namedtuple("Instruction", "address function opcode mnemonic")


def output(*command, **how):
    return subprocess.check_output([*map(str, command)], text=True, **how)


class Binary:
    def __init__(self, path, triplet=ARM64, flags=0):
        self.path, self.triplet, self.flags = path, triplet, flags
        self.build_id = re.search(r"Build ID: (\w+)", self.tool("readelf", "-n", path))[1]

    def tool(self, name, *args, **how):
        return output(f"{self.triplet}-{name}", *args, **how)

    def code(self, *functions):
        found = []
        for name in functions:
            text = self.tool("objdump", f"--disassemble={name}", self.path)
            found += [Instruction(int(address, 16), name, int(opcode.replace(" ", ""), 16), mnemonic)
                      for address, opcode, mnemonic
                      in re.findall(r"^ +(\w+):\t([\w ]+)\t([a-z]\S*)", text, re.M)]
        assert found, functions
        return found

    def lines(self, addresses, path=None):
        """For each, the function, the file and the line, from the innermost outwards."""
        text = self.tool("addr2line", "-afisC", "-e", path or self.path,
                         input="".join(f"{address:x}\n" for address in addresses))
        return [[(function, file, int(line.replace("?", "0"))) for function, file, line
                 in re.findall(r"^(.+)\n(.+):([\d?]+)", part, re.M)]
                for part in re.split(r"^0x\w+\n", text, flags=re.M)[1:]]

    def record(self, stacks, misses=lambda stack: 0):
        """A sample for each stack of addresses, innermost first. Two processes take turns."""
        r = rec.Recording(version=2)
        r.meta("machine", "aarch64")
        r.sampler(["cycles", "misses"])
        for pid in 1, 2:
            r.process(pid, pid, "subject")
            r.object("/bin/subject", pid * BASE, (pid + 1) * BASE, pid, pid * BASE,
                     build_id=bytes.fromhex(self.build_id))
        r.sample(0, 0, [0, 0], location=(0, 0, 0))
        for period, stack in enumerate(stacks, 1):
            pid = 1 + period % 2
            pc, *callers = (pid * BASE + address for address in stack)
            flags = self.flags | rec.USER | rec.JITTER | rec.STACK * bool(callers)
            if callers:
                # The made-up records lie 16 bytes apart, and a frame of walk() has 32.
                r.stack(0, period, user=[address + 4 for address in callers for _ in range(2)])
            r.thread(pid, f"thread {pid}", r.start + (period - 1) * MS, r.start + period * MS,
                     [MS, misses(stack)], process="subject")
            r.sample(0, period, [MS, misses(stack)], comm=f"thread {pid}", pid=pid,
                     location=(pc, pid, flags))
        r.flush()
        r.sync(2**64 - 1)
        return r.save("run.rec")


def build(*options, triplet=ARM64, compiler="gcc"):
    """Leaves subject.c's program beside the recording, where a report finds it."""
    command = [compiler, "--target=" + triplet] if compiler == "clang" else [f"{triplet}-{compiler}"]
    output(*command, "-O2", "-g", "-Wl,--build-id", *options, "-o", "subject", HERE / "subject.c")
    flags = 0 if triplet == ARM64 else rec.AARCH32 | rec.THUMB * ("-marm" not in options)
    return Binary("subject", triplet, flags)


def recursion(binary):
    """The addresses of an inlined instruction of walk(), of its own call, and of main()'s."""
    code = binary.code("walk", "main")
    lines = binary.lines(i.address for i in code)
    leaf = next(i for i, found in zip(code, lines) if len(found) == 3)
    return [leaf.address, *(i.address for i in code if i.mnemonic == "bl")]
