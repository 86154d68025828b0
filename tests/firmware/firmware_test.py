#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Runs tools/firmware on emulated cores, with no operating system.

Under -icount one instruction is one cycle, and spin(N) is 2N + 1 of them.
"""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

from command import peemu, view
from tap import main

TOP = Path(os.environ["TOP"])
HERE = TOP / "tests/firmware"
PRODUCT = [TOP / "tools/firmware/counters.c", TOP / "tools/firmware/log.c",
           *sorted(TOP.glob("tools/common/events/*.c"))]
WORK = tempfile.TemporaryDirectory()

ARM32 = ["arm-linux-gnueabi-gcc", "-Wl,--section-start=.vectors=0,-Ttext=0x1000"]
COMPILERS = {
    "v7r": ARM32 + ["-mcpu=cortex-r5", "-mthumb"],
    "v7a": ARM32 + ["-march=armv7-a", "-marm"],
    "v6": ARM32 + ["-mcpu=arm1176jzf-s", "-marm"],
    "v7m": ARM32 + ["-mcpu=cortex-m4", "-mthumb"],
    "v8": ["aarch64-linux-gnu-gcc", "-Wl,-Ttext=0x40200000", "-mgeneral-regs-only",
           "-mstrict-align"],
}
CFLAGS = ["-Wall", "-Wextra", "-Werror", "-ffreestanding", "-nostdlib", "-fno-pie",
          f"-I{TOP}/include", f"-I{TOP}/tools"]
# The image, QEMU's CPU, and a machine that has a timer.
CORES = {
    "r5": ("v7r", "cortex-r5", "versatilepb"),
    "a8": ("v7a", "cortex-a8", "versatilepb"),
    "a9": ("v7a", "cortex-a9", "none"),
    "a15": ("v7a", "cortex-a15,has_el3=off", "none"),
    "arm1176": ("v6", "arm1176", "none"),
    "m4": ("v7m", "cortex-m4", "mps2-an386"),
    "a53": ("v8", "cortex-a53", "virt"),
    # Its event counters have 64 bits.
    "n2": ("v8", "neoverse-n2", "virt"),
}
RECORDS = 8192
TESTS = {}


def test(*cores):
    def register(function):
        for core in cores:
            TESTS[f"test_{core}: {function.__name__}"] = functools.partial(function, core)
    return register


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


@functools.cache
def image(name, program="image.c", *flags):
    """Linked with no library at all, and the product itself instrumented."""
    path = f"{WORK.name}/{name}-{program}{''.join(flags)}.elf"
    log_only = name == "v7m" or program != "image.c"
    output(*COMPILERS[name], *CFLAGS, "-O2", "-static", "-no-pie", "-Wl,--build-id=none",
           "-finstrument-functions", *flags,
           HERE / "start.S", HERE / "board.c", HERE / program,
           *(PRODUCT[1:2] if log_only else PRODUCT), "-o", path)
    return path


def boot(core, command, icount="shift=0", machine=None, elf=None):
    name, cpu, default = CORES[core]
    elf = elf or image(name)
    machine = machine or default
    load = ["-device", f"loader,file={elf},cpu-num=0"]
    if core == "m4":
        load = ["-kernel", elf]
    return output("qemu-system-aarch64", "-M", machine, "-cpu", cpu, "-m", "16M",
                  "-nodefaults", "-display", "none", "-audio", "none", "-icount", icount,
                  "-chardev", "stdio,id=out", "-semihosting-config",
                  "enable=on,chardev=out,arg=" + command.replace(",", ",,"), *load,
                  stdin=subprocess.DEVNULL, timeout=60).stdout


def counts(core, command, **options):
    lines = boot(core, command, **options).splitlines()
    pairs = (line.strip().split(" = ") for line in lines if " = " in line)
    return {name: int(value) if value.isdigit() else value for name, value in pairs}


def imported(text, elf):
    """The functions of a dump, and what the import said."""
    dump, recording = Path(WORK.name, "dump"), Path(WORK.name, "rec")
    dump.write_text(text)
    messages = peemu("import", dump, "--elf", elf, "-o", recording)[1]
    return {row["function"]: row for row in view(recording, "functions")}, messages


class Log:
    def __init__(self, core, command, **options):
        head, magic, rest = boot(core, command, **options).partition("1651 ")
        self.interrupts, self.dropped = map(len, head.split("\n")[-3:-1])
        self.text = magic + rest
        self.image = image(CORES[core][0])
        words = [int(word, 16) for word in self.text.splitlines()[1:]]
        assert len(words) == int(rest.split()[3], 16), "the header's word count"
        if core == "a53":
            words = words[::2]
        self.records = [words[i:i + 4] for i in range(0, len(words), 4)]

    def functions(self):
        rows, self.messages = imported(self.text, self.image)
        return rows


def near(value, least, slack):
    assert least <= int(value) <= least + slack, f"{value} is not {least} to {least + slack}"


def spent(row, calls, cycles, slack):
    assert int(row["calls"]) == calls, row
    near(row["self_cycles"], calls * cycles, calls * slack)


@test("r5", "a8", "a15", "a53", "n2")
def counters_match_known_work(core):
    got = counts(core, "count:Instructions, 0x11 cycles")
    assert list(got) == ["cycles", "instructions", "cpu_cycles"], got
    for value in got.values():
        near(value, 1000001, 150)


@test("a53")
def counters_run_at_each_exception_level(core):
    for machine in "virt,virtualization=on", "virt,secure=on":
        got = counts(core, "count:instructions", machine=machine)
        near(got["cycles"], 1000001, 150)
        if "secure" in machine:
            assert got["instructions"].startswith("n/a (the counter stands still"), got
        else:
            near(got["instructions"], 1000001, 150)


@test("a8")
def the_default_list_and_sets_fit_the_core(core):
    assert list(counts(core, "count:")) == [
        "cycles", "l1i_cache_refill", "l2d_cache_refill", "l1d_cache_refill", "l1d_cache"]
    assert list(counts(core, "count:branch")) == [
        "cycles", "br_mis_pred", "br_pred", "instructions", "pc_write_retired"]
    assert list(counts(core, "count:NONE")) == ["cycles"]


@test("a53")
def an_event_that_the_core_lacks_is_no_zero(core):
    got = counts(core, "count:l1d_cache,0x1ff,java_hw")
    assert list(got) == ["cycles", "l1d_cache", "r1ff", "java_hw"], got
    assert list(got.values())[1:] == ["n/a (this core does not implement the event)"] * 3, got


@test("a9")
def secure_state_stops_events_but_not_cycles(core):
    got = counts(core, "count:instructions")
    near(got["cycles"], 1000001, 150)
    assert "stands still" in got["instructions"], got


@test("arm1176")
def counters_that_stand_still_are_no_zero(core):
    got = counts(core, "count:7,0x0f")
    assert list(got) == ["cycles", "instructions", "l2d_tlb_refill"], got
    assert all("stands still" in value for value in got.values()), got
    assert Log(core, "tasks").records == []


@test("a8")
def a_bad_list_gets_the_cause(core):
    for events, message in {
        "l2_mis": "'l2_mis' is no event; the nearest is l2_miss",
        "1,2,3,4,5": "too many events: there are counters for 4",
        "1," * 20: "too many events: there are counters for 4",
        "0x100": "this core's event codes end at 255",
        "1x": "'1x' is no code; write 68, 0x44 or r44",
        ",": 'no events; "none" counts cycles only',
        "a\033" + "b" * 200: "'a?" + "b" * 30 + "' is no event",
    }.items():
        got = boot(core, "count:" + events)
        assert got.startswith("peemu: " + message) and got.count("\n") == 1, got


@test("r5", "a53", "n2")
def totals_pass_32_bits_or_say_that_they_cannot(core):
    # At 1024 cycles an instruction, this is 2.9 wraps.
    cycles = 12000000 * 1024
    for value in counts(core, "wrap often", icount="shift=10").values():
        near(value, cycles, 1000 * 1024)
    got = counts(core, "wrap once", icount="shift=10")
    assert got["cpu_cycles"].startswith("n/a (2^32 counts"), got
    if core != "r5":
        near(got["cycles"], cycles, 1000 * 1024)
    else:
        assert got["cycles"] == got["cpu_cycles"], got


@test("r5", "a15", "a53")
def two_tasks_match_known_instruction_counts(core):
    rows = Log(core, "tasks", machine="virt" if core == "a53" else "none").functions()
    spent(rows["small"], 9, 1001, 4)
    spent(rows["large"], 3, 10001, 8)
    # These two also pay for the scheduler, and for its hook.
    spent(rows["producer"], 3, 20001, 80)
    spent(rows["consumer"], 3, 40001, 80)
    near(rows["large"]["total_cycles"], 3 * (10001 + 2 * 1001), 3 * 300)


@test("r5", "a53")
def calibration_takes_the_hooks_out(core):
    spent(Log(core, "calls").functions()["nothing"], 100, 0, 1)


@test("r5")
def the_hooks_of_ti_compilers_log_too(core):
    spent(Log(core, "ti").functions()["ti_style"], 1, 5997, 8)


def run_ti_firmware(core, *flags):
    """Checks its profile, and returns what it printed before the log."""
    elf = image(CORES[core][0], "ti-image.c", *flags)
    printed, _, words = boot(core, "", elf=elf).partition("\n")
    rows = imported(words, elf)[0]
    assert set(rows) == {"producer", "consumer", "[idle]"}, rows
    spent(rows["producer"], 3, 20001, 100)
    spent(rows["consumer"], 3, 40001, 100)
    return printed


@test("r5", "a8", "a15", "a53")
def firmware_for_tis_library_links_unchanged(core):
    assert run_ti_firmware(core) == ""


@test("r5")
def firmware_keeps_its_own_task_hooks(core):
    assert run_ti_firmware(core, "-DOWN_HOOKS") == "7" + "." * 7


@test("m4")
def tis_hooks_link_but_log_nothing_without_a_clock(core):
    assert boot(core, "", elf=image("v7m", "ti-image.c")) == "\n"


@test("r5")
def resetting_counters_leaves_the_clock_of_the_log(core):
    near(Log(core, "inside").functions()["count_inside"]["total_cycles"], 103000, 200000)


@test("r5", "a53")
def a_full_log_says_so(core):
    log = Log(core, "fill")
    assert len(log.records) == RECORDS
    assert log.dropped == 10000 - (RECORDS - 3), log.dropped
    assert log.records[-1] == [2, 1, 3, log.dropped]
    log.functions()
    assert str(log.dropped) in log.messages, log.messages


@test("r5")
def a_new_start_forgets_the_old_log(core):
    log = Log(core, "again")
    assert log.dropped == 0 and len(log.records) == 4
    spent(log.functions()["small"], 1, 1001, 4)


@test("r5", "a8", "a53", "m4")
def interrupts_lose_and_reorder_nothing(core):
    log = Log(core, "interrupts")
    assert log.interrupts > 200 and log.dropped == 0, (log.interrupts, log.dropped)
    stamps = [record[3] for record in log.records[2:]]
    assert stamps == sorted(stamps) and len(stamps) == 2 * (3000 + log.interrupts)
    rows = log.functions()
    assert int(rows["nothing"]["calls"]) == 3000
    assert int(rows["on_interrupt"]["calls"]) == log.interrupts


@test("m4")
def a_core_without_a_pmu_takes_a_clock(core):
    rows = Log(core, "tasks").functions()
    spent(rows["large"], 3, 10001 // 40 - 3, 8)
    spent(rows["consumer"], 3, 40001 // 40 - 3, 8)
    assert Log(core, "calls unclocked").records == []
    log = Log(core, "calls traced")
    assert log.dropped == 0 and len(log.records) == 202


@test("m4")
def an_unmaskable_interrupt_is_counted_as_lost(core):
    log = Log(core, "calls nmi")
    assert (log.interrupts, log.dropped) == (3, 6), (log.interrupts, log.dropped)
    assert log.records[-1] == [2, 1, 3, 6]
    assert int(log.functions()["nothing"]["calls"]) == 100


@test("v6", "v8")
def no_optimisation_level_calls_a_library(name):
    path = f"{WORK.name}/all.o"
    for level in "-O0", "-Os", "-O3":
        output(*COMPILERS[name], *CFLAGS, level, "-std=c99", "-r", *PRODUCT, "-o", path)
        assert output("nm", "-u", path).stdout == "", level


@test("c++")
def the_header_compiles(_):
    output("aarch64-linux-gnu-g++", *CFLAGS, "-fsyntax-only", "-xc++",
           TOP / "tools/firmware/peemu-fw.h")


@test("portable")
def other_cores_need_two_functions(_):
    path = f"{WORK.name}/log.o"
    output(*COMPILERS["v7m"], *CFLAGS, "-O2", "-DPEEMU_FW_PORTABLE", "-DPEEMU_FW_LOG_RECORDS=16",
           '-DPEEMU_FW_LOG_SECTION=".ddr"', "-c", PRODUCT[1], "-o", path)
    assert output("nm", "-uj", path).stdout.split() == [
        "peemu_fw_irq_restore", "peemu_fw_irq_save"]
    assert [".ddr", "256", "0"] in map(str.split, output("size", "-A", path).stdout.splitlines())


main(TESTS)
