#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Records programs on the boards, and holds the sampled stacks against the traced ones."""
import collections
import glob
import os
import re
import shutil
import subprocess

from command import export
import tap

HERE = os.getcwd()
TOP = os.environ["TOP"]
CACHE = os.environ["PEEMU_CACHE"]
TRUNCATED = "[truncated]"
with open(f"{HERE}/subject.c", encoding="ascii") as source:
    OWN = {"main", *re.findall(r"^function .*?(\w+)\([^(]*$", source.read(), re.M)}

AARCH32 = {
    "thumb": "-O2 -mthumb",
    "arm": "-O2 -marm",
    "thumb-O0": "-O0 -mthumb",
    "arm-frames": "-O2 -marm -fno-omit-frame-pointer",
    "apcs": "-O2 -marm -mapcs-frame -fno-omit-frame-pointer",
    "exidx": "-O2 -mthumb -funwind-tables",
    "debug-frame": "-O2 -mthumb -g",
}
AARCH64 = {
    "plain": "-O2",
    "O0": "-O0",
    "no-frames": "-O2 -fomit-frame-pointer",
    "no-cfi": "-O2 -fno-asynchronous-unwind-tables -fno-unwind-tables",
}
SIGNED = {"signed": "-O2 -mbranch-protection=standard"}


def vm(*args):
    return subprocess.run([f"{TOP}/scripts/vm", *args], check=True, text=True,
                          stdout=subprocess.PIPE).stdout.strip()


class Board:
    """Builds the subject in each way, and runs stripped copies under each recorder."""

    def __init__(self, name, builds, recorders, options=()):
        self.cross, self.arch = vm(name, "--cross"), vm(name, "--arch")
        self.builds = builds
        os.mkdir("host")
        os.mkdir("board")
        for build, flags in {**builds, "traced": "-O2 -finstrument-functions"}.items():
            subprocess.run([f"{self.cross}gcc", *flags.split(), "-fno-ipa-cp", "-fno-ipa-sra",
                            "-fno-partial-inlining", f"{HERE}/subject.c", "-o", f"host/{build}"],
                           check=True)
            subprocess.run([f"{self.cross}strip", f"host/{build}", "-o", f"board/{build}"], check=True)
        script = ["insmod peemuperf.ko", "peemu record --functions -o /out/traced -- ./traced 1"]
        script += [f"peemu record -I 100us {how} -o /out/{file} -- sh -c '{command}'"
                   for file, (how, command) in recorders.items()]
        vm(name, "--icount", "--cpus", "1", "--timeout", "300", "--add", "board/.", "--out", ".", *options, "--",
           " && ".join(script))

    def stacks(self, file, *args, roots=("host",)):
        """How many samples each stack has. It is a tuple, with the outermost frame first."""
        for root in *roots, f"{CACHE}/root-{self.arch}":
            args += ("--sysroot", root)
        counts = collections.Counter()
        for line in export(file, "folded", *args).decode().splitlines():
            stack, count = line.rsplit(" ", 1)
            counts[tuple(stack.split(";"))] += int(count)
        return counts

    def sampled(self, file, process, **how):
        return self.stacks(file, "--weight", "samples", "--process", process, **how)


def own(stack):
    return tuple(name for name in stack if name in OWN)


def share(stacks, wanted):
    return sum(count for stack, count in stacks.items() if wanted(stack)) / stacks.total()


def user_is_whole(stack):
    return stack[0] != TRUNCATED


def each_build(builds):
    """The recorder can take 20 ms to see that a program has no frame pointers."""
    # The builds share a fixed total, which is enough to sample the shortest function.
    rounds = 2800 // len(builds)
    return "; ".join([*(f"ln -sf {build} first; ./first 1" for build in builds), "sleep 0.05",
                      *(f"./{build} {rounds}" for build in builds)])


def check_subject(board, file, least_whole=0.95):
    traced = {own(stack) for stack in board.stacks("traced")}
    traced_tails = {path[i:] for path in traced for i in range(len(path) + 1)}
    missed = {}
    for build in board.builds:
        stacks = board.sampled(file, build)
        whole = share(stacks, user_is_whole)
        print(f"# {build}: {whole:.2%} of {stacks.total()} stacks are whole")
        tap.same([s for s in stacks if own(s) not in (traced if user_is_whole(s) and own(s)
                                                      else traced_tails)], [])
        missed[build] = traced - set(map(own, stacks))
        assert len(missed[build]) <= 4, missed
        # Most of the others were in sigreturn(), or still in the shell.
        assert share(stacks, lambda s: not user_is_whole(s) and s[-1] in OWN) < 0.01
        assert whole >= least_whole, [s for s in stacks if not user_is_whole(s)]
        for caller in "through_kernel", "through_plt", "through_vdso":
            assert any(caller in stack[:-1] for stack in stacks), caller
    # By chance, one build's samples can miss a short function.
    tap.same(set.intersection(*missed.values()), set())


def check_kernel(stacks):
    """What clears the reader's buffer is a leaf in assembly, with no frame record."""
    callers = {s[-2] for s in stacks if "through_kernel" in s and "clear_user" in s[-1]}
    tap.same(callers - {TRUNCATED}, {"read_zero"})
    assert share(stacks, lambda stack: TRUNCATED in stack[1:]) < 0.15


def check_recursion(board, file, program, depth):
    """The limits cut the outer frames, and never the middle."""
    stacks = board.sampled(file, program)
    deepest = collections.Counter({s: n for s, n in stacks.items() if s[-1] == "recurse"})
    (first, _), (second, _) = deepest.most_common(2)
    whole, cut = sorted((first, second), key=user_is_whole, reverse=True)
    tap.same((whole[0], own(whole)), ("_start", ("main",) + ("recurse",) * depth))
    tap.same((cut[0], set(cut[1:]) - {"[...]"}), (TRUNCATED, {"recurse"}))
    assert len(cut) > 256


def recursion(program):
    return "-g", f"./{program} 600 200; ./{program} 600 3000"


PROGRAMS = "-g", "lua5.4 work.lua 6; sqlite3 -cmd \".parameter set :rows 4000\" <work.sql"


def check_programs(board):
    """Stock programs get whole stacks, and Lua's are the same by its CFI as by its code."""
    root = f"{CACHE}/programs-{board.arch}"
    shutil.copytree(root, "no-cfi")
    for path in glob.glob("no-cfi/usr/lib/debug/.build-id/*/*"):
        subprocess.run([f"{board.cross}objcopy", "-R", ".debug_frame", path], check=True)
    for program in "lua5.4", "sqlite3":
        stacks = board.sampled("programs", program, roots=["no-cfi"])
        whole = share(stacks, user_is_whole)
        print(f"# {program}: {whole:.2%} of {stacks.total()} stacks are whole")
        assert whole >= 0.99
        tap.same(stacks, board.sampled("programs", program, roots=[root]))


def check_frame_records(board):
    """With the program's symbols alone, its frame records must give the same stacks."""
    os.makedirs("symbols", exist_ok=True)
    subprocess.run([f"{board.cross}objcopy", "--only-keep-debug", "host/plain", "symbols/plain"],
                   check=True)
    shutil.move("host", "hidden")
    shutil.move("board", "hidden")
    by_records = board.sampled("all", "plain", roots=["symbols"])
    by_rules = board.sampled("all", "plain", roots=["hidden"])
    same = (by_records & by_rules).total() / by_rules.total()
    print(f"# {same:.2%} of the stacks are the same with no code")
    assert same > 0.8
    # A signal frame cannot be found then, but no stack may be wrong.
    tap.same({own(s) for s in by_records if user_is_whole(s)} - set(map(own, by_rules)), set())


def test_a8():
    board = Board("a8", AARCH32, {"all": ("-g", each_build(AARCH32)), "deep": recursion("thumb"),
                                  "programs": PROGRAMS}, ["--programs"])
    check_subject(board, "all")
    check_kernel(board.sampled("all", "thumb"))
    check_recursion(board, "deep", "thumb", 200)
    check_programs(board)


def test_nopmu():
    builds = {name: AARCH32[name] for name in ("thumb", "arm")}
    check_subject(Board("nopmu", builds, {"all": ("-g", each_build(builds))}), "all")


def test_32_bit_programs_on_arm64():
    builds = {name: AARCH32[name] for name in ("thumb", "arm")}
    board = Board("a53-armhf", builds, {"all": ("-g", each_build(builds))})
    check_subject(board, "all")
    check_kernel(board.sampled("all", "thumb"))


def test_a53():
    board = Board("a53", AARCH64, {"all": ("-g", each_build(AARCH64)), "deep": recursion("plain"),
                                   "programs": PROGRAMS}, ["--programs"])
    check_subject(board, "all")
    check_kernel(board.sampled("all", "plain"))
    check_recursion(board, "deep", "plain", 200)
    check_programs(board)
    check_frame_records(board)


def test_pointer_authentication():
    builds = {**SIGNED, "signed-no-fp": SIGNED["signed"] + " -fomit-frame-pointer"}
    board = Board("pauth", builds, {"records": ("-g", each_build(builds)),
                                    "copied": ("--call-graph dwarf", each_build(builds))})
    check_subject(board, "records")
    check_subject(board, "copied")


if __name__ == "__main__":
    tap.main(globals())
