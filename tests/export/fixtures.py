# SPDX-License-Identifier: GPL-2.0
"""Made-up recordings, small enough that their figures can be worked out."""
import functools
import subprocess
import sys
import tempfile

import recfile
import sampled
from files import HERE
from sampled import APP, DAEMON, IDLE, WORKER, Step

MS = 10**6
START = 10**9
PERIODS = 200
SPIKE = 70
UNCOUNTED = range(120, 130)
MISSED = range(160, 163)

# What a recording holds, and how every format must show it.
HOSTILE = {
    b"</script><script>alert(1)</script>": None,
    b"<!--<script>": None,
    b"<img src=x onerror=alert(1)>": None,
    b"]]></text>&amp;": None,
    b"=1+1": None,
    b"@SUM(A1)": None,
    b'a,"b",\'c\'\\': None,
    b"a;b": None,
    b"worker 12": None,
    b"<r><t>rich</t></r>": None,
    b"_x0041_x0042_": None,
    b"%s%n${x}": None,
    "d\xe9cod\xe9 \u89e3\u7801 \U0001f525".encode(): None,
    b"\x1b[31mred\nline\r\t": r"\x1b[31mred\x0aline\x0d\x09",
    b"bad \xff\xc0\xed\xa0\x80": r"bad \xff\xc0\xed\xa0\x80",
    "\u2028\u202e\uffff".encode(): r"\xe2\x80\xa8\xe2\x80\xae\xef\xbf\xbf",
}
SHOWN = [shown or raw.decode() for raw, shown in HOSTILE.items()]

# Recordings outlast the test that first asks for them.
folder = tempfile.TemporaryDirectory()


@functools.cache
def recording(name, *args):
    """The path of the recording that this file's function of that name makes."""
    return globals()[name](f"{folder.name}/{name}{''.join(map(str, args))}.rec", *args)


class Program:
    """Plays calls, given as (name, own time, *calls), into a stream."""

    def __init__(self, rec, modules, name="player", pid=100):
        self.rec, self.address = rec, {}
        rec.space(name=name, pid=pid)
        for base, (path, functions) in enumerate(modules.items(), 1):
            symbols = {f: (base << 24) + 16 * i for i, f in enumerate(functions)}
            rec.object(path, base << 24, (base + 1) << 24, symbols=symbols)
            self.address.update(symbols)

    def thread(self, now=START, counters=(), **how):
        self.stream = self.rec.stream(start=now, counters=counters, **how)
        self.now, self.counts = now, [0] * len(counters)

    def call(self, name, own, *calls):
        self.stream.enter(self.now, self.address[name], *self.counts)
        self.now += own
        self.counts = [count + own * len(name) // 10 for count in self.counts]
        for call in calls:
            self.step(call)
        self.stream.exit(self.now, self.address[name], *self.counts)

    def step(self, call):
        if call[0] in ("begin", "end"):
            self.stream.op(*call, self.now, *self.counts)
        else:
            self.call(*call)


def add_samples(rec):
    """A DDR spike, a stretch that cpu1 does not count, and one that cpu0 misses."""
    rec.sampler(["cycles", "instructions", "l2d_cache_refill"], cpus=2, start=START,
                ddr=["ddr_reads", "ddr_writes"])
    for period in range(PERIODS + 1):
        busy = 1 + period // 25 % 2
        if period not in MISSED:
            long = 1 + len(MISSED) * (period == MISSED.stop)
            rec.sample(0, period, [400000 * busy * long, 300000 * long, 0], absent=4)
        rec.sample(1, period, [100000 + period, 50000, 0],
                   absent=6 if period in UNCOUNTED else 4)
        rec.sample("ddr", period, [90000 if period == SPIKE else 9000 * busy, 4000])


def player(path):
    rec = recfile.Recording()
    add_samples(rec)
    rec.mark(START + 20 * MS, "play")
    rec.mark(START + 150 * MS, "drain")
    program = Program(rec, {"/bin/player": ["main", "decode", "idct", "show", "mix", "walk"],
                            "/lib/libc.so.6": ["memcpy"]})
    rec.region(1, "frame")
    program.thread(counters=["instructions"])
    # The region begins inside one call and ends outside it.
    frame = [("decode", 2 * MS, ("begin", 1), ("idct", 9 * MS), ("memcpy", MS)),
             ("show", MS, ("memcpy", 3 * MS)), ("end", 1)]
    program.call("main", 5 * MS, *frame * 10, ("walk", MS, ("walk", MS, ("walk", MS))))
    program.thread(START + 10 * MS, ["instructions"], tid=101, name="audio")
    program.call("mix", 30 * MS, ("memcpy", 7 * MS))
    return rec.save(path)


def hostile(path):
    rec = recfile.Recording()
    names = list(HOSTILE)
    rec.meta("command", names[0])
    rec.meta("warning", names[2])
    rec.sampler(["cycles", names[2]], start=START)
    for period in range(len(names) + 2):
        rec.sample(0, period, [1000, 10])
    program = Program(rec, {b"/lib/" + names[1]: names}, name=names[0])
    program.thread(name=names[3], counters=[names[1]])
    for i, name in enumerate(names, 1):
        rec.mark(START + i * MS, name)
        rec.region(i, name)
        for step in ("begin", i), (name, MS), ("end", i):
            program.step(step)
    return rec.save(path)


def in_cycles(path, hz):
    rec = recfile.Recording()
    program = Program(rec, {"firmware": ["task", "filter"]}, name="dsp", pid=0)
    program.thread(5000, tid=0, name="core", clock=recfile.CYCLES, hz=hz)
    program.call("task", 600, ("filter", 3000))
    return rec.save(path)


def crowded(path):
    """More functions, calls and levels than a graph, a lane or a table takes."""
    rec = recfile.Recording()
    small = [f"f{i}" for i in range(25000)]
    program = Program(rec, {"/bin/big": ["main", "slow", "deep", *small]})
    program.thread()
    deep = ("deep", 10**6)
    for _ in range(600):
        deep = ("deep", 10, deep)
    sys.setrecursionlimit(5000)
    program.call("main", 1, *[(f, 1 + i % 7) for i, f in enumerate(small)],
                 ("slow", 10**6), deep)
    return rec.save(path)


def recursive(path, depth):
    """main() calls down() so many levels deep, and that calls leaf()."""
    rec = recfile.Recording()
    program = Program(rec, {"/bin/deep": ["main", "down", "leaf"]})
    program.thread()
    stack = [program.address[name] for name in ("main", *["down"] * depth, "leaf")]
    for i, address in enumerate(stack + stack[::-1]):
        (program.stream.enter if i < len(stack) else program.stream.exit)(START + i, address)
    return rec.save(path)


def longest_name(path):
    """The longest name that the reader keeps whole. Each byte is shown as four."""
    rec, name = recfile.Recording(), b"\xff" * 4096
    program = Program(rec, {"/bin/long": [name]})
    program.thread()
    program.call(name, 1000)
    return rec.save(path)


def partly_counted(path):
    """One thread has a counter that the other lacks."""
    rec = recfile.Recording()
    program = Program(rec, {"/bin/two": ["counted", "uncounted"]})
    program.thread(counters=["instructions"])
    program.call("counted", 1000)
    program.thread(tid=101)
    program.call("uncounted", 1000)
    return rec.save(path)


def samples_only(path):
    rec = recfile.Recording()
    add_samples(rec)
    return rec.save(path)


def late_ddr(path):
    """The DDR is read well after the CPU, once."""
    rec = recfile.Recording()
    rec.sampler(["cycles"], start=START, ddr=["ddr_reads"])
    for period in range(5):
        rec.sample(0, period, [1000 * period])
        rec.sample("ddr", period, [10], late=MS // 2 * (period == 2))
    return rec.save(path)


def unplugged(path, back=15, counted=0):
    """The second CPU is offline from 5 ms. Its first sample back has a high IPC."""
    rec = recfile.Recording()
    rec.sampler(["cycles", "instructions"], cpus=2, start=START)
    for period in range(21):
        rec.sample(0, period, [1000, 1000])
        if period == back:
            rec.sample(1, period, [counted, 3 * counted], flags=recfile.GAP)
        elif not 5 < period < back:
            rec.sample(1, period, [2000, 1000], flags=recfile.LAST * (period == 5))
    return rec.save(path)


def crashed(path):
    rec = recfile.Recording()
    add_samples(rec)
    program = Program(rec, {"/bin/player": ["main"]})
    program.thread()
    program.call("main", MS)
    rec.meta("warning", "an earlier warning")
    rec.outcome(START, START + 2 * MS, recfile.KILLED, 11)
    return rec.save(path)


def two_programs(path, periods=200, jitter=True):
    """The first CPU runs app, and daemon from 100 to 140 ms of every 200."""
    board = sampled.Board(cpus=2, ddr=True, stacks=True, jitter=jitter)
    board.r.mark(START + 100 * MS, "backup")
    board.r.mark(START + 140 * MS, "rest")
    return board.run([[Step(APP, "main a", 100000, 1, 2), Step(DAEMON, "main c", 40000, 9, 30),
                       Step(APP, "main b", 60000, 2, 2)],
                      [Step(WORKER, "main b sys_read copy", 2300, 5), Step(IDLE, "", 5000)]],
                     periods).save(path)


def rotated(path):
    """Two events take turns."""
    rec = recfile.Recording(version=2)
    rec.sampler(["cycles", "misses", "refills"], start=START, groups=(0, 1, 2))
    for period in range(41):
        turn = period % 2
        rec.sample(0, period, [1000, 10 * turn, 20 * (1 - turn)], absent=4 if turn else 2)
    return rec.save(path)


def reused_id(path):
    """Process 30 is sh for 5 ms, and then ls. From 10 ms on, cat has that ID."""
    rec = recfile.Recording()
    rec.sampler(["cycles"], start=START)
    rec.sample(0, 0, [0])
    for n in range(20):
        start = START + n * MS
        rec.thread(30, "sh" if n < 5 else "ls" if n < 10 else "cat", start, start + MS // 2, [500],
                   born=1 + (n >= 10))
        rec.thread(0, "swapper", start + MS // 2, start + MS, [5])
        rec.sample(0, n + 1, [505])
        rec.sync(n + 1)
    return rec.save(path)


def many_threads(path):
    """More threads than the page keeps apart, all of one process."""
    rec = recfile.Recording()
    rec.sampler(["cycles"], start=START, period=100 * MS)
    rec.sample(0, 0, [0])
    for n in range(5100):
        rec.thread(10 + n, "pool", START + n * 10000, START + (n + 1) * 10000, [7], pid=10)
    rec.sample(0, 1, [5100 * 7])
    return rec.save(path)


def two_tracers(path):
    """Two processes call f(). The second one's call is shorter than the hooks' mean cost."""
    rec = recfile.Recording()
    for space, length in (1, 9000), (2, 40):
        rec.space(space, pid=100 * space, name=f"p{space}")
        rec.object("/bin/p", 0x1000, 0x2000, space, symbols={"f": 0x1000, "g": 0x1010})
        stream = rec.stream(100 * space, space, start=START, cost=((100,), (0,), ()))
        for address, start, end in (0x1010, 0, 1000), (0x1000, 2000, 2000 + length):
            stream.enter(START + start, address)
            stream.exit(START + end, address)
    return rec.save(path)


def calls_and_samples(path):
    """Only app is traced, and its call goes on for 10 ms after the samples."""
    board = sampled.Board(jitter=False)
    board.r.space(50, pid=APP.pid, name="app")
    board.r.object("/bin/app", 0x1000, 0x2000, 50, symbols=sampled.USER)
    stream = board.r.stream(APP.tid, 50, start=START)
    stream.enter(START, sampled.USER["main"])
    stream.exit(START + 30 * MS, sampled.USER["main"])
    return board.run([[Step(APP, "main a", 2000), Step(DAEMON, "main c", 3000)]], 20).save(path)


def other_pmu(path):
    """A bus counts 25 MB a second."""
    rec = recfile.Recording()
    rec.sampler(["cycles"], start=START, period=100 * MS)
    rec.pmu_events((recfile.PMU_COUNT, "bus/read/", 1e-6, "MB"), period=100 * MS)
    for period in range(5):
        rec.pmu_readings(START + period * 100 * MS, 2500000 * period)
        rec.sample(0, period, [1000])
    return rec.save(path)


def uneven(path, hook_ns=0):
    """Of forty frames, the 31st takes nine times as long as the others."""
    rec = recfile.Recording()
    add_samples(rec)
    program = Program(rec, {"/bin/player": ["main", "draw", "reload"]})
    rec.region(1, "frame")
    program.thread(cost=((hook_ns,), (), ()))
    program.call("main", MS, *(step for n in range(1, 41) for step in (
        ("begin", 1), ("draw", 2 * MS), *[("reload", 16 * MS)] * (n == 31), ("end", 1))))
    return rec.save(path)


def stall(path):
    return sampled.stall(recfile.SOFTIRQ, late=2 * MS).save(path)


def build(path, slow):
    """From one build to the next, idct() gets slower and show() faster."""
    rec = recfile.Recording()
    program = Program(rec, {"/bin/player": ["main", "decode", "idct", "show", "<b>mix"]})
    program.thread()
    program.call("main", MS, ("decode", 2 * MS, ("idct", (9 if slow else 4) * MS)),
                 ("show", (3 if slow else 4) * MS), ("<b>mix", 5 * MS))
    rec.outcome(START, program.now)
    return rec.save(path)


def sampled_run(path, slow, number):
    """a() gets slower, and b() differs only by chance. c() is in the last new run alone."""
    steps = [Step(APP, "main a", 3000 if slow else 2000), Step(APP, "main b", 1500 + 11 * number),
             *[Step(APP, "main c", 300)] * (slow and number == 2)]
    return sampled.record(path, steps, sum(step.us for step in steps) // 5, stacks=True)


def long(path, seconds=60, cpus=4):
    """By default the page has to downsample it. The DDR has a burst of one sample."""
    subprocess.run([HERE / "long-recording", str(seconds), str(cpus), path], check=True)
    return path
