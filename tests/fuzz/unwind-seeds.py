#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""A small program for each instruction set and table, with stacks of its return addresses."""
import os
import re
import struct
import subprocess

SOURCE = """
#define function __attribute__((noipa))
volatile int sink;
function int leaf(int n) { while (n--) sink++; return sink; }
function int variadic(int n, ...) { __builtin_va_list args; __builtin_va_start(args, n);
	return leaf(__builtin_va_arg(args, int)) + 1; }
function void dynamic(int n) { volatile char bytes[n]; bytes[0] = variadic(n, n); }
function void cases(int n) { switch (n) { case 0: dynamic(1); case 1: sink++; case 2: leaf(2);
	case 3: sink--; case 4: sink = 9; case 5: sink += n; } }
function void tail(void (*next)(int)) { next(1); }
void _start(void) { for (;;) { tail(cases); __asm__(SIGRETURN); } }
"""
ARM = "arm-linux-gnueabihf-", 4, "mov r7, #119; svc 0"
A64 = "aarch64-linux-gnu-", 8, "mov x8, #139; svc 0"
USER, HAS_STACK, IS_32BIT, THUMB = 1, 0x20, 2, 4
SP = 0x7F000000

for number, ((cross, word, sigreturn), flags, mode) in enumerate([
    (ARM, "-mthumb", IS_32BIT | THUMB),
    (ARM, "-marm", IS_32BIT),
    (ARM, "-mthumb -funwind-tables", IS_32BIT | THUMB),
    (ARM, "-marm -g1", IS_32BIT),
    (A64, "-mbranch-protection=standard", 0),
    (A64, "-fno-asynchronous-unwind-tables -fno-unwind-tables", 0),
]):
    subprocess.run([f"{cross}gcc", "-O2", *flags.split(), f'-DSIGRETURN="{sigreturn}"', "-xc", "-",
                    "-nostdlib", "-static", "-o", "elf",
                    "-Wl,-n,-x,-Ttext=0x1000,--build-id=none,--eh-frame-hdr",
                    "-Wl,--unresolved-symbols=ignore-all,--no-warn-rwx-segments"],
                   input=SOURCE, text=True, check=True)
    listing = subprocess.check_output([f"{cross}objdump", "-d", "elf"], text=True)
    with open("elf", "rb") as file:
        elf = file.read()
    os.remove("elf")
    returns = [int(at, 16) + 4 + bool(mode & THUMB)
               for at in re.findall(r"^ +(\w+):.*\tbl\t", listing, re.M)]
    memory = b"".join(returns[i % len(returns)].to_bytes(word, "little") for i in range(640 // word))
    frames = b"".join(struct.pack("<QQ", SP + 1024 + 16 * i, returns[0]) for i in range(4))
    for start in re.findall(r"^(\w+) <", listing, re.M):
        pc = int(start, 16)
        head = struct.pack("<4Q2I2Q4H", pc, SP, returns[0], SP + 32, SP + 8, 0, returns[0], 0,
                           len(memory), 2, 4, USER | mode)
        with open(f"{number}-{pc:x}", "wb") as file:
            file.write(struct.pack("<QII", pc, 1, USER | HAS_STACK) + head + frames + memory + elf)
