# SPDX-License-Identifier: GPL-2.0
"""
usage: host-inputs.py SHAPE COUNT

Makes an input of one shape in the current folder, the same on every run: run.rec,
or a trace whose arguments for peemu import it prints. In every recording with
calls or with samples of code, there is a main() and a function named leaf.
"""
import os
import random
import shutil
import struct
import subprocess
import sys

import made
import recfile
from files import write
from fixtures import MS, Program, START

EVENTS = ["cycles", "instructions", "l1d_cache_refill", "l1d_cache", "l2d_cache_refill"]
COUNTERS = ["cycles", "instructions"]
TEXT = 0x400000
rec = recfile.Recording(version=2)
random.seed(1)


def names(count):
    return [f"function_{i}" for i in range(count)]


def program(functions=()):
    per_module = 20000
    modules = {f"/lib/lib{i}.so": functions[i:i + per_module]
               for i in range(0, len(functions), per_module)}
    return Program(rec, {"/bin/program": ["main", "leaf"], **modules})


def call(name, *calls):
    return name, random.randrange(50, 5000), *calls


def play(functions, calls):
    player = program(functions)
    player.thread(counters=COUNTERS)
    player.call(*call("main", call("leaf"), *calls))


def stacks(count):
    """A tree of a thousand functions, with about as many different stacks as calls."""
    functions, nodes = names(1000), [[]]
    for i in range(count):
        caller = random.choice(nodes)
        nodes.append(list(call(functions[i % 1000])))
        caller.append(nodes[-1])
    play(functions, nodes[0])


def functions(count):
    play(names(count), [call(name, call("leaf")) for name in names(count)])


def templates(count):
    """Mangled names, of about 1.5 kB once they are demangled."""
    vector = "St6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EE"
    mangled = [f"_Z{len(name)}{name}{vector}S7_S7_S7_S7_S7_" for name in names(count)]
    play(mangled, [call(name, call("leaf")) for name in mangled])


def recursion(count):
    """Three functions that call each other in no order."""
    player = program(names(3))
    player.thread()
    stack = [player.address[name] for name in ("main", *random.choices(names(3), k=count), "leaf")]
    for i, address in enumerate(stack + stack[::-1]):
        (player.stream.enter if i < len(stack) else player.stream.exit)(START + 70 * i, address)


def job(functions):
    return call("main", *(call(name, call("leaf")) for name in random.sample(functions, 3)))


def threads(count):
    """They are short, and run one after another."""
    functions = names(50)
    player, now = program(functions), START
    for tid in range(100, 100 + count):
        player.thread(now, COUNTERS, tid=tid, name="worker")
        player.call(*job(functions))
        player.stream.op("finish")
        now = player.now


def processes(count):
    """Each is forked from an earlier one, and loads a library of its own."""
    player = program(names(50))
    for space in range(2, 2 + count):
        rec.space(space, parent=random.randrange(1, space), pid=1000 + space)
        player.address["plugin"] = at = space << 32
        rec.object(f"/lib/{space}/plugin.so", at, at + 16, space, symbols={"plugin": at})
        player.thread(START + space * MS, COUNTERS, tid=1000 + space, space=space)
        player.call(*call("plugin", job(names(50))))
        player.stream.op("finish")


def tasks(count):
    functions = names(50)
    player = program(functions)
    player.thread(counters=COUNTERS)
    for task in range(1, 1 + count):
        player.stream.op("task", task, player.now, *player.counts)
        player.call(*job(functions))


def regions(count):
    player = program()
    for number in range(1, 1 + count):
        rec.region(number, f"request {number}")
    player.thread(counters=COUNTERS)
    player.call(*call("main", *(step for number in range(1, 1 + count)
                                for step in [("begin", number), call("leaf"),
                                             ("end", number)] * 10)))


def sample(nr_cpus, periods, marked):
    rec.sampler(EVENTS, cpus=nr_cpus, ddr=["ddr_reads", "ddr_writes"])
    for period in range(periods + 1):
        for cpu in range(nr_cpus):
            rec.sample(cpu, period, [random.randrange(10**5, 10**6) for _ in EVENTS])
        rec.sample("ddr", period, [random.randrange(10**4), random.randrange(10**4)])
        if marked:
            rec.mark(START + period * MS, f"frame {period}")


def marks(count):
    """Each starts a phase of its own."""
    sample(2, count, True)


def cpus(count):
    sample(count, 300, False)


def take_turns(nr_threads, turns):
    """Threads in processes of ten. A hundred run in each period, with a mark a turn."""
    rec.sampler(EVENTS)
    rec.sample(0, 0, [0] * len(EVENTS))
    for period in range(nr_threads * turns // 100):
        if not period % (nr_threads // 100):
            rec.mark(START + period * MS, "turn")
        for i in range(100):
            tid, at = 100 + (100 * period + i) % nr_threads, START + period * MS + i * MS // 100
            rec.thread(tid, "worker", at, at + MS // 100, [1000] * len(EVENTS),
                       pid=tid - tid % 10, flags=recfile.TARGET)
        rec.sample(0, period + 1, [10**5] * len(EVENTS))
        rec.sync(period + 1)


def counted_threads(count):
    take_turns(count, 20)


def thread_records(count):
    """Always 10,000 threads, so only the time should grow."""
    take_turns(10000, 2 * count)


def assemble(count):
    """An arm64 program of one unit, with a line for each instruction.

    Returns its functions' addresses. Each has 16 instructions, and the third is a call.
    """
    body = "stp x29, x30, [sp, -16]!\n.cfi_def_cfa_offset 16\n.cfi_offset x29, -16\n" \
        ".cfi_offset x30, -8\n{}mov x29, sp\nblr x0\n" + "ldr x1, [x2]\n" * 11 + \
        "ldp x29, x30, [sp], 16\nret\n"
    write("program.s", "".join(
        f".globl {name}\n.type {name}, %function\n{name}: .cfi_startproc\n"
        + body.format(".cfi_undefined x30\n" * (name == "main"))
        + f".cfi_endproc\n.size {name}, 64\n" for name in ("main", "leaf", *names(count))))
    subprocess.run(["aarch64-linux-gnu-gcc", "-g", "-nostdlib", "-static", "-o", "program",
                    f"-Wl,-Ttext={TEXT:#x},-e,main,--build-id=none", "program.s"], check=True)
    return [TEXT + 64 * i for i in range(2 + count)]


def profile(count, nr_functions=500, nr_stacks=500, depth=12, nr_processes=8, nr_marks=4):
    """Samples of 2 CPUs. Each stack branches off an earlier one, and a fifth enter the kernel."""
    main, *others = assemble(nr_functions)
    kernel = [2**64 - 2**32 + 64 * i for i in range(200)]
    stacks = [[others[0], main]]
    for _ in range(nr_stacks):
        outer = random.choice(stacks)[-random.randrange(1, depth):]
        stacks.append(random.choices(others, k=random.randrange(1, 2 + depth // 2)) + outer)
    rec.meta("machine", "aarch64")
    rec.sampler(EVENTS, cpus=2, ddr=["ddr_reads", "ddr_writes"])
    rec.process(1, 0, "")
    for address in kernel:
        rec.named_code(1, address, 64, "[kernel]", f"kernel_{address:x}")
    for pid in range(100, 100 + nr_processes):
        rec.process(pid, pid, "worker")
        rec.object(os.path.abspath("program"), TEXT, others[-1] + 64, pid)
    periods = count // 2
    for period in range(periods + 1):
        end = START + period * MS
        for cpu in range(2):
            pid = 100 + (2 * period + cpu + random.randrange(2)) % nr_processes
            rises = [random.randrange(10**5, 10**6) for _ in EVENTS]
            pc, *callers = random.choice(stacks)
            pc, flags = pc + 4 * random.randrange(2, 14), recfile.JITTER | recfile.STACK
            callers = [address + 12 for address in callers]
            if random.randrange(5):
                rec.stack(cpu, period, user=callers)
                flags |= recfile.USER
            else:
                inner = random.randrange(len(kernel) - 6)
                rec.stack(cpu, period, [at + 8 for at in kernel[inner + 1:inner + 6]], callers, pc)
                pc = kernel[inner] + 4
            if period:
                rec.thread(pid, "worker", end - MS, end, rises, cpu, flags=recfile.TARGET)
            rec.sample(cpu, period, rises, comm="worker", pid=pid, location=(pc, pid, flags))
        rec.sample("ddr", period, [random.randrange(10**4), random.randrange(10**4)])
        if not period % (periods // nr_marks):
            rec.mark(end, f"frame {period}")
        if not period % 100 or period == periods:
            rec.flush()
            rec.sync(period)


def sampled_stacks(count):
    profile(2 * count, nr_stacks=count)


def sampled_code(count):
    profile(4 * count, nr_functions=count, nr_stacks=2 * count, depth=2)


def sampled_depth(count):
    profile(4000, depth=count)


def sampled_processes(count):
    profile(4 * count, nr_processes=count)


def sampled_marks(count):
    profile(20 * count, nr_marks=count)


def instances(count):
    """Of ten regions, a millisecond each, beside the DDR's samples and a board's sensors."""
    rec.sensors((recfile.CLOCK_KHZ, "cpu0", 10**6, 1), (recfile.LIMIT_KHZ, "cpu0", 10**6, 1),
                (recfile.TEMP_MC, "cpu-thermal", 0, 0), (recfile.POWER_UW, "VDD_IN", 0, 0),
                period=2 * MS)
    for period in range(0, count, 2):
        khz = random.choice((500000, 10**6))
        rec.readings(START + period * MS, khz, khz, *random.sample(range(40000, 90000), 2))
    sample(1, count, False)
    for period in range(0, count, 100):
        rec.mark(START + period * MS, f"frame {period}")
    player = program()
    for number in range(1, 11):
        rec.region(number, f"request {number}")
    player.thread(counters=COUNTERS)
    player.call(*call("main", *(step for i in range(count) for step in [
        ("begin", 1 + i % 10), ("leaf", random.randrange(2 * MS)), ("end", 1 + i % 10)])))


def runs(count):
    """A folder of runs, for a comparison."""
    functions(2000)
    shutil.rmtree("runs", ignore_errors=True)
    os.mkdir("runs")
    for number in range(count):
        os.symlink("../run.rec", f"runs/{number}.rec")


def elemlog(count):
    """A binary log whose stamps wrap. Calls go eight deep, among count functions."""
    places = [0x1000 + 64 * i for i in range(count)]
    write("trace.map", "".join(f"{at:x} T function_{at:x}\n" for at in places))
    with open("trace", "wb") as out:
        for start in range(0, 16 * count, 16):
            stack = random.sample(places, 8)
            for i, at in enumerate(stack + stack[::-1]):
                out.write(struct.pack("<4I", i < 8, at, 0, (start + i + 1) * 99991 % 2**32))
    return "trace --symbols trace.map"


def ds5(count):
    return f"{write('trace', made.ds5(made.RUN * count))} --elf {made.elf()}"


def pctrace(count):
    """The trace has six threads."""
    threads = [made.pctrace(made.RUN * (count // 6), i).splitlines(True) for i in range(6)]
    text = "".join(line for lines in zip(*threads) for line in lines)
    return f"{write('trace', text)} --elf {made.elf()}"


def coresight(count):
    return f"{made.snapshot(made.etm4() * count)} --elf {made.elf()}"


arguments = globals()[sys.argv[1]](int(sys.argv[2]))
if arguments:
    print(arguments)
else:
    rec.save("run.rec")
