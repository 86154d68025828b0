#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The report of a capture whose trigger has a stack."""

import recfile as rec
from command import functions, peemu, pick, refused, rows, summary
from files import HERE
from sampled import APP, MS, START, Step, record, stall
from tap import main, same


def stack(path):
    return [row["function"] for row in rows(path, "trigger")]


def test_the_summary_opens_on_the_trigger():
    path = stall(0).save("r.rec")
    lines = peemu("report", path)[0].split("\n")
    same(lines[0], "The trigger late:1ms fired at 0.023 s on CPU 0 in app[10], in driver of [meddle]:")
    same([line.split()[2] for line in lines[2:7]], ["unlock", "driver", "sys_read", "a", "main"])
    s = summary(path)
    same(pick([s], "trigger_task", "trigger_pid", "trigger_module", "trigger_function"),
         [("app", 10, "[meddle]", "driver")])
    same(s["trigger_stack"], rows(path, "trigger"))


def test_an_interrupt_does_not_blame_the_task_that_it_found():
    for flags, frames in ((rec.HANDLER, ["driver"]),
                          (rec.SOFTIRQ, ["unlock", "driver", "softirq"])):
        path = stall(flags).save("r.rec")
        same(stack(path), frames + ["[interrupt]"])
        out = peemu("report", path, "--from=trigger", "--to=trigger")[0]
        assert "in an interrupt, in driver of [meddle]:" in out and "app" not in out, out
        same(pick([summary(path)], "trigger_task", "trigger_pid"), [("[interrupt]", None)])
        same(pick(rows(path, "threads"), "thread", "run_ns"),
             [("app", 24 * MS), ("[interrupt]", 3 * MS)])
        same([row["task"] for row in rows(path, "samples") if "trigger" in row["flags"]],
             ["[interrupt]"])
        same(functions(path, "self_ns", args=["--process=app"]), {"a": (24 * MS,)})
        same(functions(path, "self_ns")[frames[0]], (3 * MS,))


def test_a_trigger_of_the_ddr_has_a_stack_too():
    path = stall(rec.USER, stream="ddr").save("r.rec")
    same((stack(path), summary(path)["trigger_function"]), (["b", "main"], "b"))


def test_a_cut_at_the_trigger_has_the_period_that_fired():
    path = stall(0).save("r.rec")
    same(pick([summary(path, "--from=trigger")], "from_s", "to_s"), [(0.02, 0.027)])
    same(pick([summary(path, "--to=Trigger")], "from_s", "to_s"), [(0, 0.023)])
    assert "fired at" not in peemu("report", path, "--to=10ms")[0]
    r = stall(0)
    r.mark(START + MS, "trigger")
    same(summary(r.save("r.rec"), "--from=trigger")["from_s"], 0.001)


def test_version_2_of_a_capture():
    """Made on the emulated a8-emif. Its log said: in an interrupt, in slow_timer [meddle]."""
    path = HERE / "data/v2-capture.rec"
    same(pick([summary(path)], "trigger_task", "trigger_function", "trigger_late_us", "samples"),
         [("[interrupt]", "slow_timer", 1929.666, 609)])
    same(stack(path)[:2], ["_raw_spin_unlock_irqrestore", "call_timer_fn"])


def test_no_trigger():
    path = record("r.rec", [Step(APP, "a", 1000)], 5)
    refused(1, "no sample of r.rec fired one", "report", path, "--from=trigger")
    refused(1, "no trigger with a stack", "report", path, "--view=trigger")


main(globals())
