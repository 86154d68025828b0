#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Recordings of each kind, under requests for each view and each format."""

import os
import random
import struct
import sys
from pathlib import Path

TESTS = Path(os.environ["TOP"], "tests", "report")
sys.path += [str(TESTS), str(TESTS.parent / "harness")]

import randomized
import recfile as rec
import sampled

# As struct request in recording.c has them.
NO_VIEW, VIEWS, FORMATS, SYSROOT = 14, 16, 11, 0x80000
PROFILE = 0x1000
rng = random.Random(1)


def samples():
    r = rec.Recording(packed=True)
    randomized.samples(r, rng, 8)
    r.sample(0, 9999, [1, 2, 3], flags=rec.GAP | rec.TRIGGER, absent=2, lost=3)
    r.sync(9999)
    return r


def threads():
    r = rec.Recording(packed=True)
    r.sampler(["cycles", "instructions"], cpus=2, period=100, start=0)
    for n in range(20):
        r.mark(50 * n + 7, f"m{n}")
    for period in range(9):
        for cpu in range(2):
            r.sample(cpu, period, [90, 30])
            for n, flags in enumerate((0, rec.TARGET, rec.SAMPLED * cpu)):
                r.thread(n, "ab"[period // 5], 100 * period + 30 * n, 100 * period + 30 * n + 30,
                         [30, 10], cpu, flags=flags, absent=period == 3, pid=1)
        r.sync(period)
    r.thread(0, "", 700, 800, [2**40, 0], flags=rec.UNKNOWN)
    for n in range(3):
        r.thread(2, "b", 800 + n, 801 + n, [1, 1], switches=0)
    r.cpu_switches((10, 0, 1), (20, 1, 2), (30, 0, 0), (90, 0, 3, "lost"), (90, 0, 9))
    return r


def profile():
    board = sampled.Board(cpus=2, ddr=True, stacks=True)
    steps = [sampled.Step(sampled.APP, "main a", 1500, 2, 1), sampled.Step(sampled.IDLE, "", 700),
             sampled.Step(sampled.DAEMON, "main b sys_read", 1300),
             sampled.Step(sampled.APP, "main a softirq driver", 900, flags=rec.SOFTIRQ)]
    board.r.mark(sampled.START + 2500000, "m0")
    board.r.mark(sampled.START + 6500000, "m1")
    return board.run([steps, steps[::-1]], 9, lose={5}, batch=4)


def names():
    """Each way in which a sample's address gets a name."""
    kernel = 2**64 - 2**32
    r = rec.Recording(packed=True, version=2)
    r.sampler(["cycles"], start=0, period=10)
    r.process(1, 0, "")
    r.process(2, 10, "app")
    r.space(3, parent=2, pid=11, thumb=2)
    r.part(rec.PROCESS, struct.pack("<2IQ", 3, 0, 25))
    r.object("[kernel]", 0, 0, build_id=b"\1\2")
    r.named_code(1, kernel, 16, "[kernel]", "walk.part.0")
    r.named_code(1, kernel, 32, "[module]", "driver", time=50)
    r.named_code(2, 0x9000, 16, "[jit]", "hot")
    paths = "_library.so", "[sigpage]", "[anon]", "[vdso]"
    for n, path in enumerate(paths, 1):
        r.part(rec.OBJECT, struct.pack("<2I4Q2I64s", 2, 2, n << 16, n + 1 << 16, n << 16, 0, 0, 0,
                                       b"") + rec.raw(path) + b"\0")
    r.part(rec.IMAGE, struct.pack("<16s2HI3QI6H", b"\x7fELF\2\1\1", 3, 183, 1, 0, 64, 0, 0, 64, 56,
                                  1, 64, 0, 0) + struct.pack("<2I6Q", 1, 5, 0, 0, 0, 120, 0x2000, 8))
    addresses = kernel, 0x9000, 0xffff0fe0, *(n << 16 | 0x1100 for n in range(1, 5))
    for period, pc in enumerate(2 * addresses):
        r.sample(0, period, [1], pid=10, comm="app",
                 location=(pc, 10 + period // 7,
                           rec.USER * (pc < kernel)))
    return r


def calls():
    r = rec.Recording()
    r.meta("machine", "x86_64")
    r.meta("warning", "made up")
    randomized.program(r)
    r.space(3, parent=1)
    r.space(2, parent=3, thumb=True)
    r.object("_library.so", 0x4000, 0x5000, space=2, bias=0x3000)
    r.object("_other.so", 0x5000, 0x6000, space=2, symbols=dict(a=0x5000))
    r.object("_library.so", 0x1000, 0x2000, space=2, time=5, build_id=b"\1\2\3\4")
    r.object("_missing.so", 0x1800, 0x3000, space=2)
    r.mark(60, "m0")
    randomized.calls(r, rng, 20, 1, short=True, ticks=True)
    s = r.stream(tid=2, space=2, flags=rec.IDLE, cost=((3,), (2,), (1,)),
                 region_cost=((3,), (2,), ()))
    for time, address in enumerate((0, 0x1001, 0x2000, 0x4000, 0x5000, 0x7000)):
        s.enter(10 * time, address)
    for time, op in enumerate(rec.OPS):
        s.op(op, 1 if op != "time" else 60, 60 + time)
        s.jump(60 + time, 16)
    return r


def trace():
    r = rec.Recording()
    r.meta("source", "made up")
    r.total("cycles", 90)
    randomized.program(r)
    s = r.stream(clock=rec.CYCLES, hz=1000, counters=["instructions"], flags=rec.NO_CALLS)
    for n in range(6):
        s.jump(10 * n, 16 * n, 3 * n)
    randomized.tables(r, rng)
    return r


def snapshot():
    """Two cores with timestamps, and the tables that format 1 lacks."""
    r = rec.Recording()
    r.meta("source", "CoreSight snapshot")
    randomized.program(r)
    for core in 1, 2:
        s = r.stream(tid=core, clock=rec.CYCLES, counters=["instructions"])
        for n in range(6):
            s.jump(150 * n, 16 * n, 30 * n)
        s.op("pause", 0, 800, 160)
        s.op("resume", 0, 900, 160)
        r.part(rec.TIMESTAMPS, struct.pack("<2I7Q", core, 0, 0, 5, 70 * core, 5, 200, 800, 300))
    r.table(rec.FUNCTIONS, "I7Q", *(([], 2**32 - 1, 16 * n, 16, 2, 1, 2, 0, 0) for n in range(2)))
    r.table(rec.FUNCTION_STALLS, "I8Q", ([], 1, 1, 2, 0, 0, 3, 20, 0, 0))
    r.table(rec.ADDRESSES, "I3QI2BH", (["POP {r4,pc}"], 0, 0, 3, 23, 0xBD10, 2, 0, 4),
            ([], 1, 16, 3, 23, 0xE5900000, 4, 1, 4))
    r.table(rec.ADDRESS_STALLS, "I8Q", ([], 1, 1, 2, 0, 0, 3, 20, 0, 0))
    r.table(rec.SHARES, "3I2Q", ([], 1, 0, 0, 1, 3))
    return r


def sensors():
    r = threads()
    r.sensors((rec.CLOCK_KHZ, "cpu0-1", 900, 3), (rec.LIMIT_KHZ, "cpu0-1", 900, 3),
              (rec.COOLING, "cpufreq-cpu0", 2, 0), (rec.TEMP_MC, "cpu", 0, 0),
              (rec.POWER_UW, "rail", 0, 0), period=70)
    for n in 0, 1, 2, 3, 8, 9:
        r.readings(70 * n, 900 - n, 900 - n // 8, n // 8, 1000 * n - 2000, 10**9 if n != 2 else None)
    r.pmu_events((rec.PMU_COUNT, "l2/hit/", 1e-6, "MB"), (rec.PMU_SNAPSHOT, "q/level/", 1, ""),
                 period=50)
    for n in 0, 1, 2, 3, 8, 9:
        r.pmu_readings(50 * n, (1000 * n, 5 * n, 200 * (n > 3)), (7 * n, n, 0))
    r.space()
    r.region(1, "r1")
    for tid in 1, 2:
        s = r.stream(tid=tid)
        s.op("begin", 1, 10)
        s.op("end", 1, 300 * tid)
    return r


def long_names():
    r = rec.Recording()
    r.space()
    pairs = "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEF")
    r.object("_program", 0, 0x100, symbols={"_Z1f1PIiiE" + pairs[:n]: n for n in (0, 80, 160)})
    s = r.stream()
    for n in 0, 80, 160:
        s.enter(n, n)
    return r


def traffic():
    r = rec.Recording(packed=True, version=2)
    r.sampler(["cycles", "l2d_cache_refill", "l2d_cache_wb"], ddr_bytes=1, ddr_flags=0x4000,
              ddr=["ddr_reads", "ddr_writes", "ddr_read_accesses", "ddr_accesses@gpu", "ddr_cycles"])
    r.ceiling(100, 100, 1, 100000)
    for period in range(60):
        r.sample(0, period, [10**6, 900, 500])
        r.sample("ddr", period, [60000, 30000, 2000, 700, 100000])
    r.sync(59)
    return r


def closed(r):
    r.flush()
    r.part(rec.END)
    return bytes(r.data)


def request(view, form, options):
    texts = (("m0", "a", "r1#2", "time:10ns", "trigger"), ("m1", "b#2", "region:r2", "1s"),
             ("a", "r1", "*d*", "program/b"), ("calls", "cycles", "time", "total", "function", "self_pct",
              "ddr_reads"),
             ("a.time:1%", "region:r1.cycles:-1%", "ipc:5%", "instructions:0%",
              "board.cycles:1%", "a.time_per_call:1%"))
    return struct.pack("<4BI", view, form, 1, rng.randrange(16), options) + \
        b"".join(rng.choice(choices).encode().ljust(24, b"\0") for choices in texts)


recordings = [closed(samples()), closed(threads()), closed(calls()), closed(trace()),
              closed(snapshot()), closed(long_names()), closed(profile()), closed(names()),
              closed(sampled.stall(rec.SOFTIRQ, 3)),
              closed(randomized.everything(1, 4)[0]), (TESTS / "data/v1-trace.rec").read_bytes(),
              closed(sensors()), closed(traffic())]
for n, data in enumerate(recordings):
    requests = [(view, view % 3, SYSROOT) for view in range(VIEWS)]
    requests += [(view, view % 3, rng.randrange(2**21) & ~PROFILE) for view in range(VIEWS)]
    requests += [(NO_VIEW, form, rng.randrange(2**12)) for form in range(3, FORMATS)]
    requests += [(view, 0, rng.randrange(2**21) | PROFILE) for view in range(0, VIEWS, 3)]
    for number, asked in enumerate(requests):
        Path(f"{n}-{number}").write_bytes(request(*asked) + data)
