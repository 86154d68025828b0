#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The rules by which examples.py compares a page with the real output."""

from examples import Example, agrees, holds, read_page
from tap import main, same


def test_what_may_vary():
    for shown, output in [("a  b\nc", "a b c"), ("ipc 1.000", "ipc 0.900"), ("998 us", "1.1 ms"),
                          ("99,000", "101k"), ("sh[104]", "sh[131]"), ("~1.49", "~3.00"),
                          ("0xc0d3a7a4", "0xbf02e220"), ("a\n...\nb c", "a b x b c")]:
        assert agrees(shown, output), (shown, output)


def test_what_may_not():
    for shown, output in [("a b", "b a"), ("a", "a b"), ("a b", "a"), ("", "a"), ("a ...", "b a"),
                          ("ipc 1.000", "ipc 0.700"), ("90% busy", "60% busy"), ("5 ms", "5 us"),
                          ("~5.00", "5.00"), ("5", "n/a"), ("frame #41", "frame #42"),
                          ("lua5.4", "lua5.3"), ("1,000,000", "1,300,000"), ("... a ...", "b")]:
        assert not agrees(shown, output), (shown, output)


def test_a_failure_must_be_shown_whole():
    same([holds(Example(1, "host", "false", shown, output, 1))
          for shown, output in [("no", "no"), ("...", "no"), ("", "")]], [True, False, False])


def test_commands_and_their_output_are_read():
    page = (".. test: x a8\n\n::\n\n  board# a \\\n    b\n  1\n\n  2\n  host$ c\n  > x\n\nText\n  e\n"
            "<!-- test: y a9 -->\n```\nboard# f\n3\n```\nText\n")
    same([(e.place, e.command, e.shown.split()) for e in read_page(page)],
         [("x a8", "a \\\n    b", ["1", "2"]), ("host", "c\nx", []), ("y a9", "f", ["3"])])


main(globals())
