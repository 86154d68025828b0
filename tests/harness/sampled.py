# SPDX-License-Identifier: GPL-2.0
"""Samples a made-up schedule as the module would, so a test knows the true profile."""

import itertools
from collections import namedtuple

import recfile as rec

US, MS, START = 10**3, 10**6, 10**9
Thread = namedtuple("Thread", "tid pid name process flags")
APP = Thread(10, 10, "app", "app", rec.TARGET)
WORKER = Thread(11, 10, "worker", "app", rec.TARGET)
DAEMON = Thread(20, 20, "daemon", "daemon", 0)
IDLE = Thread(0, 0, "swapper", "swapper", 0)
# The stack is outermost first. Its events are cycles, one a ns, and these two a us.
Step = namedtuple("Step", "thread stack us misses traffic flags", defaults=(0, 0, 0))

USER = {name: 0x1000 + 16 * n for n, name in enumerate("main a b c".split())}
KERNEL = {name: 2**64 - 2**32 + 16 * n
          for n, name in enumerate("sys_read copy softirq driver unlock".split())}


def returns(names, table):
    return [table[name] + 8 for name in reversed(names)]


def drift(period):
    """How late a sample is with jitter: it moves back and forth by 1/16 of a period."""
    return abs(period % 30 - 15) * MS // 16 + period * 7919 % 1000


class Board:
    def __init__(self, cpus=1, ddr=False, stacks=False, jitter=True, threads=True, event="misses",
                 **how):
        self.ddr, self.stacks, self.jitter, self.threads = ddr, stacks, jitter, threads
        self.r = r = rec.Recording(packed=True, version=2)
        r.meta("machine", "aarch64")
        r.sampler(["cycles", event], cpus, ddr=["ddr_reads"] * ddr, **how)
        r.process(1, 0, "")
        for name, address in KERNEL.items():
            r.named_code(1, address, 16, "[meddle]" if name == "driver" else "[kernel]", name)
        for thread in APP, DAEMON:
            r.process(thread.pid, thread.pid, thread.name)
            r.object("/bin/" + thread.name, 0x1000, 0x2000, thread.pid, symbols=USER)

    def locate(self, cpu, period, step, clear):
        names = step.stack.split()
        user = [name for name in names if name in USER]
        kernel = [name for name in names if name in KERNEL]
        flags = step.flags | rec.JITTER * self.jitter | rec.USER * bool(user and not kernel)
        if self.stacks and names:
            self.r.stack(cpu, period, returns(kernel[:-1], KERNEL),
                         returns(user[:-1], USER) if user else None,
                         USER[user[-1]] + 4 if user and kernel else 0, "..." in names, clear=clear)
            flags |= rec.STACK
        pc = {**USER, **KERNEL}[names[-1]] + 4 if names else KERNEL["unlock"]
        return pc, step.thread.pid, flags

    def cpu(self, cpu, steps, times, lose, absent, clears):
        """Writes one period at each turn, and yields its traffic."""
        steps, step, left, rises, lost, known = itertools.cycle(steps), None, 0, [0, 0], 0, None
        for period, (now, end) in enumerate(zip(times, times[1:]), 1):
            records, traffic = {}, 0
            while now < end:
                if not left:
                    step = next(steps)
                    left = step.us * US
                ns = min(left, end - now)
                counts = records.setdefault(step.thread, [now, 0, 0, 0])
                counts[1:] = now + ns, counts[2] + ns, counts[3] + step.misses * ns // US
                traffic += step.traffic * ns // US
                now, left = now + ns, left - ns
            rises = [rises[0] + sum(c[2] for c in records.values()),
                     rises[1] + sum(c[3] for c in records.values())]
            mask = 2 * (period in absent)
            alone = list(records) == [known] and not lost and period not in lose
            for t, (begin, stop, run, misses) in records.items():
                if self.threads and not alone:
                    self.r.thread(t.tid, t.name, begin, stop, [run, misses], cpu, run, 1, t.flags,
                                  mask, t.pid, t.process)
            known = None if period in lose else step.thread
            if period in lose:
                lost += 1
            else:
                pc, pid, flags = self.locate(cpu, period, step, period in clears)
                self.r.sample(cpu, period, rises, 0, mask, lost, end - START - period * MS,
                              step.thread.name, step.thread.tid,
                              (pc, pid, flags | rec.NO_SWITCH * (alone and self.threads)))
                rises, lost = [0, 0], 0
            yield traffic

    def run(self, schedules, periods, lose=(), absent=(), clears=(), batch=100):
        """Each CPU repeats its list of steps. self.batches has the offset of each batch."""
        r, self.batches = self.r, []
        times = [START + n * MS + drift(n) * (self.jitter and 0 < n < periods)
                 for n in range(periods + 1)]
        for cpu in range(len(schedules)):
            r.sample(cpu, 0, [0, 0], location=(0, 0, 0))
        if self.ddr:
            r.sample("ddr", 0, [0])
        cpus = [self.cpu(cpu, steps, times, lose, absent, clears)
                for cpu, steps in enumerate(schedules)]
        for period, traffic in enumerate(zip(*cpus), 1):
            if self.ddr:
                r.sample("ddr", period, [sum(traffic)], late=times[period] - START - period * MS)
            if period % batch == 0 or period == periods:
                self.batches.append(len(r.data))
                r.flush()
                r.sync(period)
        return r


def record(path, steps, periods=4000, **how):
    """A recording of one CPU."""
    return Board(**how).run([steps], periods).save(path)


def stall(flags, periods=20, culprit="driver", stream=0, late=0):
    """A capture in which app runs a(), until one sample is 2 ms late and fires the trigger."""
    board = Board(ddr=stream == "ddr", jitter=False, trigger="late:1ms",
                  trigger_ns=START + (periods + 3) * MS)
    r, quiet = board.r, dict(comm="app", pid=10, location=(USER["a"], 10, rec.USER))
    for period in range(periods + 1):
        r.sample(0, period, [MS, 0], **quiet)
        if board.ddr:
            r.sample("ddr", period, [5], **quiet)
    if flags & rec.HANDLER:
        pc = KERNEL["driver"]
        r.stack(0, periods + 3, culprit=pc)
    elif flags & rec.USER:
        pc = USER["b"] + 4
        r.stack(0, periods + 3, user=returns(["main"], USER))
    else:
        pc = KERNEL["unlock"] + 4
        callers = ["softirq" if flags & rec.SOFTIRQ else "sys_read", "driver"]
        r.stack(0, periods + 3, returns(callers, KERNEL), returns(["main"], USER), USER["a"] + 4,
                culprit=KERNEL[culprit] + 4)
    r.sample(stream, periods + 3, [500] if board.ddr else [3 * MS, 0], rec.TRIGGER, comm="app",
             pid=10, location=(pc, 10, flags | rec.STACK), missed=late)
    for period in range(periods + 4, periods + 8):
        r.sample(0, period, [MS, 0], **quiet)
    r.flush()
    r.sync(2**64 - 1)
    return r
