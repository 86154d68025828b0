#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The pprof format, as "go tool pprof" and speedscope read it."""
import atexit
import json
import os
import re
import subprocess
from collections import Counter

from selenium.webdriver.support.wait import WebDriverWait

from binaries import MS, build, recursion
from browser import Chromium
from command import export, pick, refused, report, rows
from files import HERE, read
from fixtures import SHOWN, recording
from sampled import APP, DAEMON, IDLE, WORKER, Board, Step, record
from tap import main, same

CACHE = os.environ["PEEMU_CACHE"]
STEPS = [Step(APP, "main a", 5000, 1), Step(WORKER, "main b sys_read", 2000, 5),
         Step(DAEMON, "main c", 2000), Step(IDLE, "", 1000)]

subprocess.run([os.environ["TOP"] + "/scripts/setup", "go", "speedscope"], check=True)
browser = Chromium()
atexit.register(browser.quit)


def write_pprof(path, *args):
    return report(path, "-o", "out.pprof", *args).stderr.decode()


def pprof(*args):
    done = subprocess.run([CACHE + "/go/bin/go", "tool", "pprof", *args, "out.pprof"],
                          env={"GOROOT": CACHE + "/go", "HOME": os.getcwd()},
                          capture_output=True, text=True, check=False)
    same((done.returncode, re.sub(r"tagfocus:Interpreted .*\n", "", done.stderr)), (0, ""))
    return done.stdout


def top(*args):
    """Each name's own value, and its value with its callees."""
    text = pprof("-top", "-nodefraction=0", "-unit=ns", *args)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name
            in re.findall(r"^ *(\d+)n?s? +\S+% +\S+% +(\d+)n?s? +\S+%  (.*)", text, re.M)}


def speedscope():
    """The weight of each stack, from the file that its Export button saves."""
    browser.open(CACHE + "/speedscope/index.html")
    browser.execute_script("""
        URL.createObjectURL = blob => { blob.text().then(text => window.saved = text); };
        HTMLAnchorElement.prototype.click = () => {};""")
    browser.one("input[type=file]").send_keys(os.path.abspath("out.pprof"))
    wait = WebDriverWait(browser, 60, 0.05)
    wait.until(lambda _: "out.pprof" in browser.title)
    browser.find_element("xpath", "//div[text()='Export']").click()
    saved = json.loads(wait.until(lambda _: browser.execute_script("return window.saved")))
    stacks, stack, now = Counter(), [], 0
    for event in saved["profiles"][0]["events"]:
        stacks[tuple(stack)] += event["at"] - now
        now = event["at"]
        stack = stack + [saved["shared"]["frames"][event["frame"]]["name"]] \
            if event["type"] == "O" else stack[:-1]
    return +stacks, saved["profiles"][0]["unit"]


def table_of(path, measure, *args):
    return {row["function"]: (row["self_" + measure], row["total_" + measure])
            for row in rows(path, "functions", "--merge", *args) if row["total_" + measure]}


def test_every_measure_of_samples_agrees_with_the_function_table():
    path = record("r.rec", STEPS, 200, stacks=True)
    for args in [], ["-a"], ["--from=20ms", "--to=90ms"], ["--process=daemon"]:
        write_pprof(path, *args)
        same(top(), table_of(path, "ns", *args))
        for measure in "cycles", "misses", "samples":
            same(top("-sample_index=" + measure), table_of(path, measure, *args))
    assert "estimates" in pprof("-comments")


def test_traced_calls_and_imports():
    path = recording("player")
    write_pprof(path)
    same(top(), table_of(path, "ns"))
    same(top("-sample_index=instructions"), table_of(path, "instructions"))
    same({name: own for name, (own, _) in top("-sample_index=calls").items()},
         dict(pick(rows(path, "functions"), "function", "calls")))
    same(top("-tagfocus=thread=audio"), {"mix": (30 * MS, 37 * MS), "memcpy": (7 * MS, 7 * MS)})
    same(speedscope()[0]["main", "decode", "idct"], 90 * MS)
    write_pprof(recording("in_cycles", 0))
    same(top(), {"task": (600, 3600), "filter": (3000, 3000)})
    assert "Type: cycles" in pprof("-top")


def test_threads_are_labels():
    write_pprof(record("r.rec", STEPS, 20, stacks=True, jitter=False), "-a")
    for label in "thread=worker", "tid=11":
        same(set(top("-tagfocus=" + label)), {"main", "b", "sys_read"})
    for label in "process=daemon", "pid=20":
        same(top("-tagfocus=" + label), {"main": (0, 4 * MS), "c": (4 * MS, 4 * MS)})


def test_lines_inlined_frames_and_the_build_id():
    binary = build("-fno-omit-frame-pointer")
    leaf, _, first = recursion(binary)
    write_pprof(binary.record([[leaf, first]] * 4))
    inner, (outer,) = binary.lines([leaf, first])
    names = [f"{function} {HERE / file}:{line}" for function, file, line in (*inner, outer)]
    found = top("-lines")
    same([found[name + " (inline)"] for name in names[:2]], [(4 * MS, 4 * MS), (0, 4 * MS)])
    same([found[name] for name in names[2:]], [(0, 4 * MS)] * 2)
    assert f"File: subject\nBuild ID: {binary.build_id}\n" in pprof("-top")
    assert f": {leaf:#x} M=1 clamp " in pprof("-raw")
    assert re.search(r"4ms +4ms +\d+:\treturn value > limit", pprof("-list=clamp"))
    same([(stack[-2:], ns) for stack, ns in speedscope()[0].items()], [(("main", "walk"), 4 * MS)])


def test_the_weight_is_the_default_in_both():
    path = record("r.rec", STEPS, 20, stacks=True, jitter=False)
    write_pprof(path)
    same(speedscope(), ({("main", "a"): 10 * MS, ("main", "b", "sys_read"): 4 * MS}, "nanoseconds"))
    write_pprof(path, "--weight=misses")
    same(speedscope()[0], {("main", "a"): 10000, ("main", "b", "sys_read"): 20000})
    same(top(), table_of(path, "misses"))


def test_hostile_names_stay_text():
    write_pprof(recording("hostile"))
    same(speedscope()[0], {(name,): MS for name in SHOWN})
    same(top(), {name: (MS, MS) for name in SHOWN})
    assert SHOWN[3] in pprof("-tags")
    write_pprof(recording("longest_name"))
    same(speedscope()[0], {(r"\xff" * 4096,): 1000})


def test_an_event_that_was_never_counted_is_left_out():
    write_pprof(Board().run([STEPS], 20, absent=range(21)).save("r.rec"))
    assert "\ncycles/count samples/count time/nanoseconds" in pprof("-raw")
    assert "no count of instructions" in write_pprof(recording("partly_counted"))
    assert "no count of instructions" in pprof("-comments")


def test_a_failed_run_says_so():
    write_pprof(recording("crashed"))
    assert "signal 11" in pprof("-comments")


def test_a_deep_recursion_keeps_its_weight():
    assert "past the nearest 1000" in write_pprof(recording("recursive", 1200))
    same(sum(own for own, _ in top().values()), 2 * 1201 + 1)
    assert "[...]" in top()
    same(write_pprof(recording("recursive", 999)), "")


def test_endings_and_refusals():
    path = recording("player")
    for name in "a.pprof", "a.PB.GZ", "a.pprof.gz":
        report(path, "-o", name)
        same(read(name), export(path, "pprof"))
    refused(2, "ns, instructions", "report", path, "--weight=watts", "-o", "no.pprof")
    refused(2, "does not apply", "report", path, "--view=tree", "-o", "no.pprof")
    refused(1, "record with --functions", "report", recording("samples_only"), "-o", "no.pprof")
    assert not os.path.exists("no.pprof")
    assert b"No space" in report(path, "--format=pprof", "-o", "/dev/full", status=1).stderr


main(globals())
