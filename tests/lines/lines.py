#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The lines and instructions views of samples, against addr2line and objdump."""
import os
import re
import subprocess
from collections import Counter

import openpyxl

import recfile as rec
from binaries import ARM64, ARMHF, MS, Binary, build, recursion
from command import export, page_data, peemu, pick, refused, report, rows, view
from files import HERE, read, write
from sampled import APP, Step, record
from tap import main, same


def sample_all(binary, *functions):
    """The Nth instruction gets 1 to 3 samples."""
    code = binary.code(*functions)
    addresses = [i.address for n, i in enumerate(code) for _ in range(1 + n % 3)]
    return binary.record([address] for address in addresses), addresses


def shown(row):
    return row["file"], row["line"] or 0, row["inlined"], row["inlined_at"]


def expected(found):
    (function, file, line), *callers = found
    return (file, line, function if callers else "",
            " < ".join(f"{file}:{line}" for _, file, line in callers))


def check_lines(binary, oracle=None):
    path, addresses = sample_all(binary, "walk", "main")
    table = rows(path, "lines")
    same(Counter(shown(row) for row in table for _ in range(row["self_samples"])),
         Counter(map(expected, oracle or binary.lines(addresses))))
    assert any(" < " in row["inlined_at"] for row in table)
    same({row["path"] for row in table}, {str(HERE / "subject.c")})
    same(table, sorted(table, key=lambda row: -row["self_ns"]))
    return addresses


def test_each_line_and_inlined_call_is_as_addr2line_says():
    check_lines(build())
    check_lines(build("-gdwarf-4", "-gz"))
    check_lines(build("-mthumb", triplet=ARMHF))
    check_lines(build("-marm", triplet=ARMHF))


def test_clang_writes_no_table_of_ranges():
    check_lines(build("-gdwarf-4", compiler="clang"))


def test_split_dwarf():
    whole = build()
    oracle = whole.lines(sample_all(whole, "walk", "main")[1])
    check_lines(build("-gsplit-dwarf"), oracle)


def test_a_dropped_function_lends_no_line_to_real_code():
    path, _ = sample_all(build("-DUNUSED", "-ffunction-sections", "-Wl,--gc-sections"), "walk")
    same(pick(rows(path, "lines"), "function", "line"), [("walk", None)])
    assert "--gc-sections" in peemu("report", path, "--view=lines")[1]


def test_debians_debug_files_with_dwz():
    subprocess.run([os.environ["TOP"] + "/scripts/setup", "programs-armhf"], check=True)
    root = os.environ["PEEMU_CACHE"] + "/programs-armhf"
    lua = Binary(root + "/usr/bin/lua5.4", ARMHF, rec.AARCH32 | rec.THUMB)
    debug = f"{root}/usr/lib/debug/.build-id/{lua.build_id[:2]}/{lua.build_id[2:]}.debug"
    path, addresses = sample_all(lua, "lua_rawgeti", "lua_settop", "luaL_tolstring")
    table, got = rows(path, "lines", "--sysroot", root), Counter()
    for row in table:
        got[row["file"], row["line"]] += row["self_samples"]
    same(got, Counter(found[0][1:] for found in lua.lines(addresses, debug)))
    assert "[unknown]" not in {row["inlined"] for row in table}
    assert any(row["inlined"] for row in table)


def test_a_caller_has_the_total_and_a_recursion_counts_once():
    binary = build("-fno-omit-frame-pointer")
    leaf, again, first = recursion(binary)
    path = binary.record([[leaf, *[again] * 5, first]] * 3 + [[leaf, first]] * 7)
    lines = [found[0][2] for found in binary.lines([leaf, first, again])]
    table = [row for row in rows(path, "lines") if row["line"]]
    same(pick(table, "line", "self_samples", "total_samples", "total_ns"),
         [(lines[0], 10, 10, 10 * MS), (lines[1], 0, 10, 10 * MS), (lines[2], 0, 3, 3 * MS)])


def test_weights_cuts_and_threads_add_up_to_the_function_table():
    binary = build()
    code = [i.address for i in binary.code("walk", "main")]
    path = binary.record([[address] for address in code * 2], lambda s: 900 * (s[0] == code[5]))
    for args in [], ["--from=10ms", "--to=30ms"], ["--threads"], ["--process=2"]:
        for column in "self_samples", "self_ns", "self_misses":
            sums = []
            for name in "functions", "lines", "instructions":
                sums.append(Counter())
                for row in rows(path, name, *args):
                    sums[-1][row["function"], row.get("tid")] += row[column]
            same(sums[1:], sums[:1] * 2)
    same(pick(rows(path, "lines", "--weight=misses", "--top=1"), "line", "self_pct"),
         [(binary.lines([code[5]])[0][0][2], 100)])
    same(pick(rows(path, "instructions", "--weight=misses", "--top=1"), "address", "self_pct"),
         [(f"{code[5]:#010x}", 100)])


def test_function_filter_and_merge():
    path, addresses = sample_all(build(), "walk", "main")
    every = rows(path, "lines")
    same(rows(path, "lines", "--function=walk"), [r for r in every if r["function"] == "walk"])
    same(rows(path, "lines", "--function=clamp"), [r for r in every if r["inlined"] == "clamp"])
    same(rows(path, "lines", "--filter=CLAM"), rows(path, "lines", "--function=clamp"))
    same(rows(path, "lines", "--filter=subject.c"), every)
    same({row["function"] for row in rows(path, "instructions", "--function=subject/main")},
         {"main"})
    merged = rows(path, "lines", "--merge")
    same(len(merged), len({row["line"] for row in every}))
    same(sum(row["self_samples"] for row in merged), len(addresses))
    assert "[several]" in {row["function"] for row in merged}
    same(export(path, "csv", "--function=walk"), export(path, "csv", "--view=lines", "--function=walk"))
    refused(1, "--view functions lists them", "report", path, "--function=wal")
    refused(2, "does not apply", "report", path, "--view=tree", "--function=walk")
    refused(2, "cycles, misses", "report", path, "--view=lines", "--weight=watts")


def test_every_table_format():
    path, _ = sample_all(build(), "walk")
    for name in "lines", "instructions":
        lines = [row["line"] for row in rows(path, name)]
        same([int(row["line"]) for row in view(path, name)], lines)
        same(export(path, "table", "--view", name).count(b" subject.c "), len(lines))
        assert name in [table["title"] for table in page_data(path)["tables"]]
        report(path, "-o", "all.xlsx")
        heading, *cells = openpyxl.load_workbook("all.xlsx")[name].values
        same([row[heading.index("line")] for row in cells], lines)


def test_the_disassembly_is_objdumps():
    for triplet, options in (ARM64, []), (ARMHF, ["-marm"]), (ARMHF, ["-mthumb"]):
        binary = build(*options, triplet=triplet)
        code = sorted(binary.code("walk", "main"))
        # With every other instruction, an IT is not always among the rows.
        for part in code[::2], code[1::2]:
            table = rows(binary.record([i.address] for i in part), "instructions")
            same([(int(row["address"], 16), row["function"], int(row["opcode"], 16))
                  for row in table], [i[:3] for i in part])
            for row, instruction in zip(table, part):
                ours, theirs = (re.sub(r"\.[nw]$", "", name) for name in
                                (row["disassembly"].split()[0], instruction.mnemonic))
                if theirs[-2:] in ("gt", "le", "lt", "ge") or theirs[:2] in ("bl", "cm"):
                    same(ours, theirs)
    assert any(i.mnemonic.startswith("it") for i in code)


def test_each_lack_has_its_remedy():
    def warning(name):
        return peemu("report", path, "--view", name)[1]

    binary = build()
    path, _ = sample_all(binary, "walk")
    whole = read("subject")
    same((warning("lines"), warning("instructions")), ("", ""))
    binary.tool("strip", "-g", "subject")
    assert "100.0% has no source line, in /bin/subject" in warning("lines")
    assert "compile it with -g" in warning("lines")
    same(pick(rows(path, "lines"), "function", "file", "self_pct"), [("walk", None, 100)])
    same(report(path, "-o", "all.html").stderr, b"")
    write("subject", whole)
    binary.tool("objcopy", "--only-keep-debug", "subject")
    assert not warning("lines") and "holds no code" in warning("instructions")
    os.remove("subject")
    assert "no source line, in /bin/subject: not found; give --sysroot" in warning("lines")
    path = record("kernel.rec", [Step(APP, "main sys_read", 1000)], 20)
    assert "vmlinux" in warning("lines")


def test_a_recording_with_no_samples_of_code_is_refused():
    r = rec.Recording()
    r.sampler(["cycles"])
    for period in range(3):
        r.sample(0, period, [5])
    for name in "lines", "instructions":
        refused(1, "load the module", "report", r.save("old.rec"), "--view", name)


def test_damaged_debug_information_ends_well():
    binary = build()
    path, addresses = sample_all(binary, "walk", "main")
    whole = read("subject")
    sections = [line.split() for line in binary.tool("objdump", "-h", "subject").splitlines()
                if " .debug_" in line]
    for _, _, size, _, _, offset, _ in sections:
        for at in range(int(offset, 16), int(offset, 16) + int(size, 16), 47):
            write("subject", whole[:at] + b"\xff" + whole[at + 1:])
            same(sum(row["self_samples"] for row in rows(path, "lines")), len(addresses))


main(globals())
