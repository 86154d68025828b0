#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Has board.sh record stripped programs on emulated boards, and checks the names."""

import functools
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from command import export, peemu, rows
from recfile import OBJECT, SPACE, STACKS, parts
from tap import main, same

TOP = Path(os.environ["TOP"])
VM, SOURCE = TOP / "scripts/vm", TOP / "tests/names"
KEPT = tempfile.TemporaryDirectory()
EVERYWHERE = "before changes container jit vdso history no_module "
# What each board records, and its options.
RUNS = {
    "a53": (EVERYWHERE + "rebuilt bad_maps vdso32 modules killed lost frames storm crowded", "a53 --cpus 1"),
    "a8": (EVERYWHERE + "modules lost", "a8"),
    "nopmu": (EVERYWHERE, "nopmu --cpus 1"),
    "a53-armhf": (EVERYWHERE, "a53-armhf --cpus 1"),
    "two CPUs": ("changes hotplug", "a53 --cpus 2"),
    "no perf": ("before polled history", "nopmu --cpus 1 --kernel small"),
}
PROGRAMS = {
    "first": "-static -Dspin=first_work",
    "second": "-static -Dspin=second_work",
    "frameless": "-DPLUGINS -Dspin=frameless_work -fomit-frame-pointer",
    "loader": "-DPLUGINS -Dspin=loader_work",
    "large": "-DPLUGINS -Dspin=large_work -DLARGE_FRAME=16384",
    "one.so": "-shared -fPIC -Dspin=one_work",
    "two.so": "-shared -fPIC -Dspin=two_work",
}


@functools.cache
def built(cross):
    """The board's programs are stripped. The host's have other names, so only a build ID fits."""
    folder = Path(KEPT.name, cross)
    for side in "board", "host":
        (folder / side).mkdir(parents=True)
    jobs = [(cross, name, SOURCE / "subject.c", flags) for name, flags in PROGRAMS.items()]
    jobs += [(cross, "rounds", TOP / "tests/splits/subject.c", "-static"),
             ("arm-linux-gnueabihf-", "narrow", SOURCE / "subject.c", "-static -Dspin=narrow_work")]
    # As glibc's libdl is today: a PLT and next to no code.
    jobs += [(cross, "stub.so", "/dev/null", "-shared -x c")]
    for prefix, name, source, flags in jobs:
        whole = folder / "host" / f"{name}.unstripped"
        subprocess.run([prefix + "gcc", "-O2", "-g", *flags.split(), "-o", whole, source], check=True)
        subprocess.run([prefix + "strip", "-o", folder / "board" / name, whole], check=True)
    return folder


@functools.cache
def boot(run):
    names, options = RUNS[run][0], RUNS[run][1].split()
    programs = built(subprocess.check_output([VM, *options, "--cross"], text=True).strip())
    out = Path(KEPT.name, run)
    out.mkdir()
    done = subprocess.run([VM, *options, "--icount", "--timeout", "400", "--add", f"{programs}/board/.", "--add",
                           SOURCE / "board.sh", "--out", out, "--", f"./board.sh {names}"],
                          capture_output=True, text=True)
    return done, out, programs / "host"


def recording(run, name):
    """Its path, and the options that find its programs."""
    done, out, sysroot = boot(run)
    assert not done.returncode, done.stdout + done.stderr
    return out / f"{name}.rec", "--sysroot", sysroot


def samples(run, name, *args):
    """By MODULE/FUNCTION. The small kernel samples only at its 4 ms tick."""
    each = 4 if run == "no perf" else 1
    path, *found = recording(run, name)
    return Counter({f"{row['module'].split('/')[-1].split('@')[0]}/{row['function']}":
                    each * row["self_samples"]
                    for row in rows(path, "functions", *found, *args)})


def stacks(run, name):
    path, *found = recording(run, name)
    lines = export(path, "folded", "--weight", "samples", *found).decode().splitlines()
    return sum((Counter({stack: int(n)}) for stack, n in (line.rsplit(" ", 1) for line in lines)),
               Counter())


def with_ending(table, ending):
    return sum(count for stack, count in table.items() if stack.endswith(ending))


def has(table, wanted, slack=0.06):
    """Each program spins for a known time, at a sample a millisecond."""
    for name, count in wanted.items():
        assert abs(table[name] - count) <= slack * count, (name, count, table.most_common(8))


def before(run):
    has(samples(run, "before", "-a"), {"first/first_work": 100})


def changes(run):
    has(samples(run, "changes"), {"first/first_work": 200, "second/second_work": 100,
                                  "one.so/one_work": 100, "two.so/two_work": 100})


def rebuilt(run):
    has(samples(run, "rebuilt"), {"program/first_work": 100, "program/second_work": 100})


def container(run):
    has(samples(run, "container"), {"boxed/first_work": 100, "[jit]/boxed_jit": 100})


def jit(run):
    has(samples(run, "jit"), {"[jit]/Hot.loop(int) <b>": 100})


def bad_maps(run):
    has(samples(run, "bad_maps"), {"[anon]/[unknown]": 300})
    path, *found = recording(run, "bad_maps")
    assert "/tmp/perf-PID.map" in peemu("report", path, "--view=functions", *found)[1]


def in_vdso(table, module):
    return sum(count for name, count in table.items()
               if name.startswith(module + "/") and "unknown" not in name)


def vdso(run):
    table = samples(run, "vdso")
    if run != "a53":
        assert table["[vectors]/__kuser_get_tls"] > 10, table
    # A 32-bit kernel uses its vDSO only with the generic timer.
    if run.startswith("a53"):
        assert in_vdso(table, "[vdso]") > 10, table


def vdso32(run):
    table = samples(run, "vdso32")
    assert in_vdso(table, "[vdso32]") > 10 and table["[vectors]/__kuser_get_tls"] > 10, table
    has(table, {"narrow/narrow_work": 100})


def modules(run):
    """Most of each module's 150 stalls end in a sample."""
    path, *found = recording(run, "modules")
    table = {row["module"]: row["total_samples"] for row in rows(path, "functions", *found)
             if row["function"] == "keep_interrupts_off"}
    assert 100 < table["[meddle]"] < 160, table
    # The second module's first samples cannot be told from the first module's last.
    assert 0.55 < table["[muddle]"] / table["[meddle]"] < 1.1, table
    assert sum(n for stack, n in stacks(run, "modules").items()
               if "vfs_write" in stack and "keep_interrupts_off" in stack) > 0.9 * sum(table.values())


def killed(run):
    table = samples(run, "killed")
    has(table, {"first/first_work": 100})
    assert not table["[kernel]/[unknown]"], table


def lost(run):
    table = samples(run, "lost", "--process", "second")
    assert 95 < table["second/second_work"] < 125 and not table["first/first_work"], table
    # Nothing told of the first program, and it had gone when the recorder looked.
    assert not table["busybox/[unknown]"] > 10 and table["[unknown]/[unknown]"] > 90, table


def hotplug(run):
    has(samples(run, "hotplug"), {"first/first_work": 100, "second/second_work": 100})


def storm(run):
    table, (path, *_) = samples(run, "storm"), recording(run, "storm")
    status = dict(line.split()[:2] for line in path.with_suffix(".status").read_text().splitlines()
                  if line.endswith(" kB"))
    print("#", *(f"{name} {status[name]} kB" for name in ("VmHWM:", "RssAnon:")))
    has(table, {"first/first_work": 50})
    assert table["second/second_work"] > 8 and not table["[unknown]/[unknown]"], table
    assert int(status["RssAnon:"]) < 1400
    assert size(run, "storm", SPACE, OBJECT) < 50000


def crowded(run):
    has(samples(run, "crowded"), {"first/first_work": 100})
    data = recording(run, "crowded")[0].read_bytes()
    assert 1900 < sum(kind == OBJECT for _, kind, _ in parts(data)) < 2100


def history(run):
    """The first program's samples lie at the very addresses of the second's."""
    table = samples(run, "history")
    has(table, {"second/second_work": 100, "[unknown]/[unknown]": 200})


def frames(run):
    """A library with frame records is called by a program that has none."""
    def whole(name):
        return sum(n for stack, n in stacks(run, name).items()
                   if stack.endswith("main;outer;inner;one_work") and "[truncated]" not in stack)

    assert min(whole("frames"), whole("frames_later"), whole("frames_kept")) >= 98
    same(whole("frames_fp"), 0)
    kept, stub, copied = (size(run, "frames_" + name, STACKS) for name in ("kept", "stub", "dwarf"))
    assert kept < 16384 < copied, (kept, copied)
    assert stub < 16384, "a PLT is taken for a function with no frame record"


def size(run, name, *kinds):
    return sum(len(payload) for _, kind, payload in parts(recording(run, name)[0].read_bytes())
               if kind in kinds)


def no_module(run):
    table = stacks(run, "no_module")
    assert with_ending(table, "main;outer;inner;first_work") > 250, table.most_common(5)
    assert with_ending(table, "outer;inner;one_work") > 80, table.most_common(5)
    assert sum(n for stack, n in table.items() if "vfs_read;read_zero" in stack) > 3, table
    assert samples(run, "no_module_plain")["first/first_work"] > 85
    table = stacks(run, "no_module_user")
    assert with_ending(table, "main;outer;inner;first_work") > 85, table.most_common(5)
    assert with_ending(table, "outer;inner;one_work") > 85, table.most_common(5)
    table = samples(run, "no_module_rounds")
    got = [table[f"rounds/{name}"] for name in ("half", "three_tenths", "fifth")]
    shares = [100 * count / sum(got) for count in got]
    print(f"# {run}:", *(f"{share:.1f}" for share in shares))
    assert all(abs(share - truth) < 3 for share, truth in zip(shares, (50, 30, 20)))


def polled(run):
    table = samples(run, "polled")
    assert 300 < table["first/first_work"] < 410 and 300 < table["second/second_work"] < 410, table
    same([name for name in table if name.startswith("[kernel]/") and "unknown" not in name], [])


main({f"test_{run}: {name}": functools.partial(globals()[name], run)
      for run, (names, _) in RUNS.items() for name in names.split()
      if run in os.environ.get("RUNS", run).split(",")})
