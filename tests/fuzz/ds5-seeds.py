#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
from lib.seeds import seed
import made

plain = made.ds5()
quoted = "\n".join('"' + row.replace("\t", '","') + '"' for row in plain.splitlines())
events = """\
Instruction\t1\tS:0x1234\t0x?\t40\tCannot access target memory\tfalse
Cycle Count\t\t\t\t5000\tTracing disabled\t
Function\t\t\t\t\tmemcpy + 0x1c\t
Info\t\t\t\t\tExit from debug state, overflow\t
"""
arm = ["BLEQ f", "POP {r4,pc}", "LDM r0,{pc}", "BX lr", "MOV pc,lr", "TBB [pc,r0]"]
named = [f"S:0x{made.address(s):X}\t{s[2]}\t{s[0]} + 0x{4 * s[1]:x}" for s in made.RUN]

seed(0, plain, made.system_map())
seed(0, quoted[:700])
seed(0, made.ds5(made.RUN[:5]) + events + made.ds5(made.RUN[7:12]))
seed(0, "".join(f"S:0x{0x100 * n:X}\t0xE1A0\t{text}\n" for n, text in enumerate(arm)))
seed(0, "\n".join(["Address\tCycles\tFunction\tCondition failure", *named]))
