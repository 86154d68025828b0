#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Each format, from a profile of samples."""
from collections import Counter

import openpyxl

import readers
import recfile as rec
from command import export, page_data, report
from sampled import APP, DAEMON, IDLE, MS, WORKER, Step, record, stall
from tap import main, same

STEPS = [Step(APP, "main a", 5000, 1), Step(WORKER, "main b sys_read", 2000, 5),
         Step(DAEMON, "main c", 2000), Step(IDLE, "", 1000)]


def profile():
    return record("r.rec", STEPS, 20, stacks=True, jitter=False)


def test_graphs():
    path = profile()
    same(readers.frames(export(path, "flame", "--weight=misses")),
         {(): 30000, ("main",): 30000, ("main", "a"): 10000, ("main", "b"): 20000,
          ("main", "b", "sys_read"): 20000})
    same(readers.frames(export(path, "icicle"))["sys_read", "b", "main"], 4 * MS)
    same(readers.folded(export(path, "folded", "-a"))["[idle]",], 2 * MS)


def test_traces_have_each_samples_stack():
    path = profile()
    for name in "perfetto", "chrome":
        trace = getattr(readers, name)(export(path, name))
        same(Counter(sample[1:] for sample in trace.samples),
             {(0, 10, 10, (("app", "main"), ("app", "a"))): 10,
              (0, 10, 11, (("app", "main"), ("app", "b"), ("[kernel]", "sys_read"))): 4})
        same([sample[0] for sample in trace.samples[:6]], [n * MS for n in range(1, 7)])
        same((trace.ids["worker"], trace.processes[10]), ((10, 11), "app"))
        same(len(getattr(readers, name)(export(path, name, "-a")).samples), 18)


def test_the_page_and_the_workbook():
    path = profile()
    data = page_data(path)
    same([graph["weight"] for graph in data["graphs"][::2]], ["ns", "cycles", "misses", "samples"])
    assert {"functions", "callers", "tree"} <= {table["title"] for table in data["tables"]}
    report(path, "-o", "r.xlsx", "--weight=misses")
    same([row[1] for row in openpyxl.load_workbook("r.xlsx")["functions"].values][:3],
         ["function", "sys_read", "a"])


def test_a_capture_starts_with_its_trigger():
    path = stall(rec.HANDLER).save("r.rec")
    same(page_data(path)["tables"][0]["title"], "trigger")
    report(path, "-o", "r.xlsx")
    same(openpyxl.load_workbook("r.xlsx").sheetnames[:2], ["trigger", "summary"])


main(globals())
