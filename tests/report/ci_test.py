#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The verdicts of peemu diff, in text, Markdown and JUnit. Others' parsers read them."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import junitparser

from command import peemu
from recfile import Recording
from tap import main, same
from terminal import screen

GATE = "--fail=decode.instructions:1%"
HOSTILE = ["a|b", "a\\|b", "`tick``", " space ", "**bold** _it_ ~~out~~", "<script>alert(1)</script>",
           "[link](http://example.com) ![x](y)", "www.example.com me@example.com @all #1",
           "&amp; &#65; ]]> \"quoted\" 'single'", "back\\", "std::map<int, char*>::at(int&)", "解码"]


def run(path, work, names=("decode",), core="Cortex-A53", status=0):
    r = Recording()
    r.space()
    r.meta("core", core)
    s = r.stream(counters=["instructions"])
    for i, name in enumerate(names):
        r.region(i + 1, name)
        s.op("begin", i + 1, i * 10**6, i * work)
        s.op("end", i + 1, (i + 1) * 10**6, (i + 1) * work)
    r.outcome(0, 10**9, code=status)
    return r.save(path)


def rendered(markdown):
    """As GitHub's own renderer makes it, with raw HTML let through."""
    extensions = [f for name in ("table", "autolink", "strikethrough") for f in ("-e", name)]
    html = subprocess.run(["cmark-gfm", "--unsafe", *extensions], input=markdown, text=True,
                          check=True, stdout=subprocess.PIPE).stdout
    return ElementTree.fromstring(f"<body>{html}</body>")


def texts(element, tag):
    return ["".join(each.itertext()) for each in element.iter(tag)]


def table_of(page):
    return [dict(zip(texts(page, "th"), texts(row, "td"))) for row in page.find("table/tbody")]


def suite_of(xml):
    (suite,) = junitparser.JUnitXml.fromstring(xml.encode())
    return suite


def check_verdict(sentence, status, result, *args):
    """All three formats must give the same sentence, and the same exit status."""
    out, err = peemu("diff", *args, status=status)
    same(out.split("\n\n")[1], sentence + "\n")
    same(sentence[1:-1] in err, bool(status))
    page = rendered(peemu("diff", *args, "--format=markdown", status=status)[0])
    same(texts(page, "li")[0], sentence)
    suite = suite_of(peemu("diff", *args, "--format=junit", status=status)[0])
    (case,) = suite
    same([(type(r), r.message) for r in case.result], [(result, sentence)] if result else [])
    same(case.system_out, None if result else sentence)
    same((suite.tests, suite.failures, suite.errors), (1, status == 1, status == 3))


def test_each_verdict_is_a_sentence():
    old, start = run("old", 100000), "instructions of region decode"
    for work, status, result, sentence in (
            (110000, 1, junitparser.Failure, f"Regression: {start} rose by 10.00%, from 100,000 "
             "to 110,000, which is past the limit of +1%."),
            (101001, 1, junitparser.Failure, f"Regression: {start} rose by 1.001%, from 100,000 "
             "to 101,001, which is past the limit of +1%."),
            (50000, 0, None, f"Pass: {start} fell by 50.00%, from 100,000 to 50,000, which is "
             "within the limit of +1%."),
            (100000, 0, None, f"Pass: {start} stayed at 100,000, which is within the limit of "
             "+1%.")):
        check_verdict(sentence, status, result, old, run("new", work), GATE)
    check_verdict(f"Not comparable: {start} cannot be judged: the core is Cortex-A53 in old, but "
                  "Cortex-A8 in new.", 3, junitparser.Error, old, run("new", 5, core="Cortex-A8"),
                  GATE)
    check_verdict("Failed: the limit decode.instructions:1% does not pass, since a new run failed: "
                  "in new, the command failed with exit status 7.", 1, junitparser.Failure,
                  old, run("new", 5, status=7), GATE)
    check_verdict("Not comparable: the limit decode.cycles:1% cannot be judged: no recording "
                  "counted cycles there, only count, ns, instructions, off_ns.", 3,
                  junitparser.Error, old, old, "--fail=decode.cycles:1%")
    # One run varies as much as the two: 12.706 * 1414.2 * sqrt(1/2 + 1) is 22008.
    check_verdict(f"Too noisy: {start} rose by 1.00% (give or take 22.01%), from 100,000 to "
                  "101,000, which may be on either side of the limit of +1%; record more runs.",
                  3, junitparser.Error, run("a", 99000), run("b", 101000), "--", "b", GATE)


def test_the_worst_comes_first():
    args = ("diff", run("old", 1000), run("new", 1100), "--fail=decode.time:1%",
            "--fail=decode.cycles:1%", GATE)
    overview = "Of 3 checks, 1 failed, 1 could not be decided and 1 passed."
    peemu(*args, "-o", "comment.MD", status=1)
    page = rendered(Path("comment.MD").read_text())
    same((texts(page, "h3"), texts(page, "strong")),
         ([overview], ["Regression:", "Not comparable:", "Pass:"]))
    rows = {row["metric"]: row for row in table_of(page) if row["name"] == "decode"}
    same(list(rows["instructions"].values())[3:], ["1,000", "1,100", "100", "10.00", "regression"])
    same(rows["ns"]["old"], "1 ms")
    peemu(*args, "-o", "junit.xml", status=1)
    suite = suite_of(Path("junit.xml").read_text())
    same([case.name for case in suite],
         ["decode.instructions:1%", "decode.cycles:1%", "decode.time:1%"])
    same((suite.tests, suite.failures, suite.errors), (3, 1, 1))
    lines = screen(80, *args, status=1, messages=True)
    same((lines[-1], " ".join(lines).lower().count("regression:")), (overview, 1))
    for width in range(60, 80):  # a line never breaks inside a number
        assert "from 1,000 to 1,100," in " ".join(screen(width, *args, status=1, messages=True))


def test_no_limit_is_no_pass():
    args = "diff", run("old", 1000), run("new", 2000)
    assert "Nothing was checked" in texts(rendered(peemu(*args, "--format=markdown")[0]), "h3")[0]
    (case,) = suite_of(peemu(*args, "--format=junit")[0])
    assert case.is_skipped
    assert "\n\n" not in peemu(*args)[0]


def test_users_text_stays_text():
    names = [*HOSTILE, "new\nline\033[2J", b"\xff"]
    shown = [*HOSTILE, "new\\x0aline\\x1b[2J", "\\xff"]
    gated = [name for name in HOSTILE if name == name.strip()]
    args = ("diff", run("old", 1000, names), run("new", 2000, names),
            *(f"--fail={name}.instructions:1%" for name in gated))
    page = rendered(peemu(*args, "--format=markdown", status=1)[0])
    same({each.tag for each in page.iter()},
         set("body h3 ul li strong code p table thead tbody tr th td".split()))
    same({row["name"] for row in table_of(page) if row["kind"] == "region"}, set(shown))
    same([texts(item, "code")[1] for item in page.find("ul")], gated)
    xml = peemu(*args, "--format=junit", status=1)[0]
    for case, name in zip(suite_of(xml), gated, strict=True):
        same(case.name, f"{name}.instructions:1%")
        assert f" of region {name} rose " in case.result[0].message
    table = ElementTree.fromstring(xml).find("testsuite/system-out").text
    same(table, peemu(*args, status=1)[0].split("\n\n")[0] + "\n")


def test_paths_and_warnings_stay_text():
    path = "<b>`x` *y* \"me@example.com\" |"
    for new, status in ({"core": "A<i>8"}, 3), ({"status": 1}, 1):
        args = "diff", run("old", 1), run(path, 1, **new), GATE
        page = rendered(peemu(*args, "--format=markdown", status=status)[0])
        assert not {"a", "b", "i", "em"} & {each.tag for each in page.iter()}
        assert all(path in item for item in texts(page, "li")), texts(page, "li")
        same(len(texts(page, "li")), 2)
        (case,) = suite_of(peemu(*args, "--format=junit", status=status)[0])
        assert path in case.result[0].message


main(globals())
