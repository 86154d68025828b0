# SPDX-License-Identifier: GPL-2.0
"""Writes recordings for tests, from Documentation/reference/recording.rst alone.

It shares no code with the product, so it also checks that page.
"""

import struct

END, META, SAMPLER, CPU, SAMPLES, TOTAL, OUTCOME, DATE_STEP = range(1, 9)
THREADS, CPU_SWITCHES, STACKS, IMAGE = 9, 10, 11, 26
PROCESS, NAMED_CODE = 24, 25
USER, AARCH32, THUMB, SOFTIRQ, HANDLER, STACK, NO_SWITCH, JITTER = (1 << i for i in range(8))
TARGET, IDLE_TASK, EXITING, UNKNOWN, SAMPLED = (1 << i for i in range(5))
EXITED, KILLED, NOT_STARTED, RUNNING = range(1, 5)
TIME_LIMIT, INTERRUPTED = 1, 2
SPACE, OBJECT, SYMBOLS, REGION, STREAM, CLOCK, SWITCHES, CALLS = range(16, 24)
CEILING = 12
SENSORS, READINGS, PMU_EVENTS, PMU_READINGS = range(40, 44)
CLOCK_KHZ, LIMIT_KHZ, COOLING, TEMP_MC, POWER_UW, PMU_COUNT, PMU_SNAPSHOT = range(1, 8)
SECTIONS, FUNCTIONS, ADDRESSES = range(64, 67)
FUNCTION_STALLS, ADDRESS_STALLS, SHARES, TIMESTAMPS = range(67, 71)
NS, TICKS, CYCLES, INSTRUCTIONS = range(4)
IDLE, NO_SWITCHES, NO_CALLS, ESTIMATE, KERNEL, SHORT = (1 << i for i in range(6))
FIRST, LAST, GAP, RESET, TRIGGER = (1 << i for i in range(5))
OPS = dict(time=1, high=2, lost=3, absent=4, unwind=5, open=6, finish=7, hidden=8)
OPS.update(begin=32, end=33, task=34, pause=35, resume=36, read=37)
FILE_ID = 0x12345678


def raw(text):
    return text if isinstance(text, bytes) else text.encode()


def names(texts, count):
    return b"".join(raw(t).ljust(40, b"\0") for t in texts).ljust(40 * count, b"\0")


def padded(data):
    return data + bytes(-len(data) % 8)


def checksum(data):
    total = 1
    for (word,) in struct.iter_unpack("<I", data):
        total = (total & 0xFFFFFFFF) * 4294957665 + (total >> 32) + word
    return total


def parts(data):
    """The offset, type and payload of each."""
    at = 16
    while at < len(data):
        kind, size = struct.unpack_from("<HI", data, at + 2)
        yield at, kind, bytes(data[at + 16:at + 16 + size])
        at += 16 + size + -size % 8


class Recording:
    def __init__(self, packed=False, version=1):
        """If packed, a sample is stored as a difference wherever it can be."""
        self.packed, self.last = packed, {}
        self.data = bytearray(b"\x89PEEM\r\n\x1a" + struct.pack("<II", version, FILE_ID))
        self.entries = b""
        self.streams = []
        self.totals = {}
        self.threads, self.known, self.begin, self.ran = b"", {}, 0, None
        self.blocks, self.stacks = b"", {}

    def part(self, kind, payload=b""):
        body = padded(payload)
        seed = struct.pack("<IQII", FILE_ID, len(self.data), kind, len(payload))
        self.data += struct.pack("<HHIQ", 0xA55E, kind, len(payload), checksum(seed + body))
        self.data += body

    def flush(self):
        if self.entries:
            self.part(SAMPLES, self.entries)
        if self.threads:
            self.part(THREADS, self.threads)
        if self.blocks:
            self.part(STACKS, self.blocks)
        self.entries, self.last, self.threads, self.blocks = b"", {}, b"", b""
        for stream in self.streams:
            stream.flush()

    def save(self, path, close=True):
        self.flush()
        if close:
            self.part(END)
        with open(path, "wb") as out:
            out.write(self.data)
        return path

    def meta(self, key, value):
        self.part(META, raw(key) + b"\0" + raw(value) + b"\0")

    def ceiling(self, cpu_mb_s, ddr_mb_s=0, ddr_bytes=0, ddr_khz=0):
        self.part(CEILING, struct.pack("<4I", cpu_mb_s, ddr_mb_s, ddr_bytes, ddr_khz))

    def total(self, name, value):
        self.part(TOTAL, struct.pack("<Q", value) + raw(name) + b"\0")

    def outcome(self, start, end, how=EXITED, code=0, flags=0):
        self.flush()
        self.part(OUTCOME, struct.pack("<2Q2HI", start, end, how, flags, code))

    def sampler(self, events, cpus=1, period=10**6, start=10**9, ddr=(), ddr_bytes=16,
                ddr_flags=1, core="Cortex-A53", states=(), resolution=1, trigger="",
                trigger_ns=0, clocks=(), cpu_flags=3, groups=()):
        """Each of the clocks is one CPU's kHz, and whether cpufreq gave it.

        Events whose group is not 0 take turns, and a row is one round.
        """
        self.period, self.start = period, start
        info = struct.pack("<4Q4I", period, start, 17 * 10**17, trigger_ns, resolution,
                           cpus, len(events), 0)
        info += names(events, 16) + raw(trigger).ljust(64, b"\0")
        info += struct.pack("<4I", ddr_flags, len(ddr), 1, ddr_bytes)
        info += names(["made-up"], 1) + names(ddr, 8 if len(ddr) > 3 or groups else 3)
        if groups:
            info += struct.pack("<2I16s8x", max(groups), max(groups), bytes(groups))
        self.part(SAMPLER, info)
        for cpu in range(cpus):
            khz, cpufreq = clocks[cpu] if clocks else (10**6, False)
            head = struct.pack("<2I2Q6I", cpu, cpu_flags | 8 * cpufreq, 0, 0, 0, 0, 6, khz, 1, 0)
            self.part(CPU, head + names([core, ""], 2) + bytes(32)
                      + bytes(states).ljust(16, b"\0"))

    def record(self, kind, time, body, lost=0):
        self.entries += struct.pack("<IHHIQ", 1, kind, 16 + len(body), lost, time) + body
        if len(self.entries) > 60000:
            self.flush()

    def sample(self, cpu, period, rises, flags=0, absent=0, lost=0, late=0, comm="idle",
               pid=7, location=(), missed=0):
        """cpu may be "ddr". The rises are since that stream's last sample.

        A location is the PC, the process's ID and the flags. The timer was due so many
        ns before its period as were missed.
        """
        if cpu not in self.totals:
            flags |= FIRST
        totals = [a + b for a, b in zip(self.totals.get(cpu, [0] * len(rises)), rises)]
        self.totals[cpu] = totals
        time = self.start + period * self.period + late
        late += missed
        task = (comm, pid, location[1]) if location else comm
        last, self.last[cpu] = self.last.get(cpu), (period, time, absent, task)
        if self.packed and last and not flags | lost and absent == last[2] and \
           period - last[0] < 2**8 and max(time - last[1], *rises) < 2**32:
            kind = (5 if location else 2) + (task != last[3])
            self.entries += struct.pack(f"<2BH{2 + len(rises)}I", kind,
                                        period - last[0], 0x8000 if cpu == "ddr" else cpu,
                                        time - last[1], late, *rises)
            if location:
                self.entries += struct.pack("<Q", location[0] % 2**56 | location[2] << 56)
            if task != last[3]:
                self.entries += struct.pack("<I16s", pid, raw(comm))
                self.entries += struct.pack("<I", location[1]) if location else b""
            return
        body = struct.pack("<Q4H2I16s", period, 0 if cpu == "ddr" else cpu, flags, absent,
                           0, late, pid, raw(comm))
        body += struct.pack(f"<{len(totals)}Q", *totals)
        body += struct.pack("<Q2I", *location) if location else b""
        self.record(2 if cpu == "ddr" else 1, time, body, lost)

    def thread(self, tid, name, begin, end, values, cpu=0, run=None, switches=1, flags=0,
               absent=0, pid=None, process=None, born=1):
        """What one thread counted. The ID 0 is the idle task's."""
        flags |= 0 if tid or flags & UNKNOWN else IDLE_TASK
        run, pid = end - begin if run is None else run, pid or tid
        identity = (born, born, tid, pid, tid, pid), (raw(name), raw(process or name))
        step = begin - self.begin
        fits = self.threads and self.known.get(tid) == identity and \
            max(end - begin, *values) < 2**32
        last, self.ran = self.ran, (tid, cpu, flags, absent, end)
        if fits and last == (tid, cpu, flags, absent, begin) and run == end - begin and \
           not switches:
            self.threads += struct.pack(f"<{2 + len(values)}I", 4, run, *values)
        elif fits and abs(step) < 2**31:
            self.threads += struct.pack(f"<2BHIi2I2H{len(values)}I", 2, flags, cpu, tid, step,
                                        end - begin, run, switches, absent, *values)
        else:
            self.threads += struct.pack(
                f"<I2HI6Q5I2H2I16s16s{len(values)}Q", 1, 5, 120 + 8 * len(values), 0, end, 0,
                begin, run, *identity[0], switches, cpu, flags, absent, 0, *identity[1], *values)
        self.known[tid], self.begin = identity, begin
        if len(self.threads) > 60000:
            self.flush()

    def stack(self, cpu, period, kernel=(), user=None, pc=0, cut=False, culprit=0, clear=False):
        """The callers' return addresses, innermost first. The user's are frame records."""
        fp, outer = 0x7000, user or ()
        frames = [(fp + 16 * n if n < len(outer) else 0, lr) for n, lr in enumerate(outer, 1)]
        head = struct.pack("<4Q2I2Q4H", pc, fp, outer[0] if outer else 0, fp, 0, 0, 0, culprit, 0,
                           len(kernel), len(frames), (user is not None) | 8 * cut)
        new = head + struct.pack(f"<{len(kernel)}Q", *kernel).rjust(1024, b"\0") + \
            b"".join(struct.pack("<2Q", *frame) for frame in frames).rjust(4096, b"\0")
        clear |= cpu not in self.stacks
        old, self.stacks[cpu] = bytes(len(new)) if clear else self.stacks[cpu], new
        for at in range(0, len(new), 64):
            if clear or old[at:at + 64] != new[at:at + 64]:
                self.blocks += struct.pack("<I2H", period % 2**32, cpu, at // 64 | clear << 15)
                self.blocks += new[at:at + 64]
                clear = False

    def cpu_switches(self, *switches):
        """Each is (time, cpu, tid), or (time, cpu, how many, "lost")."""
        self.part(CPU_SWITCHES, b"".join(struct.pack("<QI2H", time, tid, cpu, len(lost))
                                         for time, cpu, tid, *lost in switches))

    def sensors(self, *sensors, period=10**8):
        """Each is (kind, name, its highest value, its CPUs as a mask)."""
        self.part(SENSORS, b"".join(
            struct.pack("<IiQ64s", kind, top, period, raw(name)) + cpus.to_bytes(128, "little")
            for kind, name, top, cpus in sensors))

    def readings(self, time, *values, delay_us=0):
        """One round. None is no reading, and the last one comes after the delay."""
        delays = [0] * (len(values) - 1) + [delay_us]
        self.part(READINGS, struct.pack("<Q", time) + b"".join(
            struct.pack("<iI", -2**31 if value is None else value, delay)
            for value, delay in zip(values, delays)))

    def pmu_events(self, *events, period=10**7):
        """Each is (kind, name, scale, unit)."""
        self.part(PMU_EVENTS, b"".join(
            struct.pack("<IiQ64sdI116s", kind, 0, period, raw(name), scale, 0, raw(unit))
            for kind, name, scale, unit in events))

    def pmu_readings(self, time, *totals):
        """One round. Each is a count, or (count, waited_ns, stopped_ns)."""
        self.part(PMU_READINGS, struct.pack("<Q", time) + b"".join(
            struct.pack("<4Q", time, *(total if isinstance(total, tuple) else (total, 0, 0)))
            for total in totals))

    def sync(self, period):
        self.record(4, 0, struct.pack("<Q", period))

    def mark(self, time, label, lost=0):
        self.record(3, time, raw(label).ljust(112, b"\0"), lost)

    def space(self, space=1, parent=0, pid=100, name="program", thumb=False):
        self.part(SPACE, struct.pack("<4I", space, parent, pid, thumb) + raw(name) + b"\0")

    def object(self, path, start, end, space=1, bias=0, time=0, build_id=b"", symbols=None):
        """symbols, {name: address}, are embedded, each of 16 bytes."""
        head = struct.pack("<2I4Q2I64s", space, symbols is not None, start, end, bias, time,
                           len(build_id), 0, build_id)
        self.part(OBJECT, head + raw(path) + b"\0")
        if symbols:
            texts = {padded(raw(name) + b"\0"): at for name, at in symbols.items()}
            self.part(SYMBOLS, b"".join(struct.pack("<Q2I", at, 16, len(text)) + text
                                        for text, at in texts.items()))

    def process(self, space, pid, name, time=0):
        """The space of a sampled process, or with the ID 0 the kernel's."""
        self.part(SPACE, struct.pack("<4I", space, 0, pid, 2 if pid else 6) + raw(name) + b"\0")
        if pid:
            self.part(PROCESS, struct.pack("<2IQ", space, 0, time))

    def named_code(self, space, start, size, module, name, time=0):
        self.part(NAMED_CODE, struct.pack("<2I2Q", space, size, start, time)
                  + raw(module) + b"\0" + raw(name) + b"\0")

    def region(self, number, name, space=1):
        self.part(REGION, struct.pack("<2I", space, number) + raw(name) + b"\0")

    def clock(self, ticks, time):
        self.part(CLOCK, struct.pack("<2Q", ticks, time))

    def switches(self, *switches):
        """Each is (time, tid, "in", "out" or "lost")."""
        self.part(SWITCHES, b"".join(
            struct.pack("<Q2I", time, tid, ("in", "out", "lost").index(kind))
            for time, tid, kind in switches))

    def table(self, kind, layout, *entries):
        """Of an imported trace. An entry is its texts, then its members after text_size."""
        data = b""
        for texts, *members in entries:
            text = padded(b"".join(raw(t) + b"\0" for t in texts))
            data += struct.pack("<I" + layout, len(text), *members) + text
        self.part(kind, data)

    def stream(self, tid=100, space=1, name="main", clock=NS, hz=0, start=0, flags=0,
               counters=(), resolution=1, cost=((), (), ()), region_cost=((), (), ())):
        """A cost is (inner, outer, hidden), each for the clock and the counters."""
        number = len(self.streams) + 1
        head = struct.pack("<6I2Q2I", number, space, tid, flags, clock, resolution, hz,
                           start, len(counters), 0)
        costs = b"".join(struct.pack(f"<{len(c)}I", *(round(256 * v) for v in c))
                         .ljust(64, b"\0") for c in (*cost, *region_cost))
        self.part(STREAM, head + names([name], 1) + names(counters, 15) + costs)
        self.streams.append(Stream(self, number, start, flags & SHORT))
        return self.streams[-1]


class Stream:
    def __init__(self, recording, number, now, short):
        self.recording, self.number, self.now, self.short = recording, number, now, short
        self.counters = None
        self.words = []

    def flush(self):
        if self.words:
            self.recording.part(CALLS, struct.pack(f"<{1 + len(self.words)}Q", self.number,
                                                   *self.words))
        self.words = []

    def op(self, name, arg=0, time=None, *counters):
        if time is not None:
            self.op("time", time % 2**56)
            self.now = time
        self.words += [arg << 8 | OPS[name] << 2, *counters]
        self.counters = counters or self.counters

    def event(self, kind, time, address, counters):
        if not 0 <= time - self.now < (2**13 if self.short else 2**14):
            self.op("time", time % 2**56)
            self.now = time
        word, before = address << 16 | (time - self.now) << 2 | kind, self.counters
        self.now, self.counters = time, counters
        if self.short and before and all(0 <= a - b < 2**32 for a, b in zip(counters, before)):
            halves = padded(struct.pack(f"<{len(counters)}I", *(n % 2**32 for n in counters)))
            counters = struct.unpack(f"<{len(halves) // 8}Q", halves)
        elif self.short and counters:
            word |= 2**15
        self.words += [word, *counters]
        if len(self.words) > 60000:
            self.flush()

    def enter(self, time, address, *counters):
        self.event(1, time, address, counters)

    def exit(self, time, address, *counters):
        self.event(2, time, address, counters)

    def jump(self, time, address, *counters):
        self.event(3, time, address, counters)
