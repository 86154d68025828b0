#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Each --help fits 80 columns, and has examples that the command accepts."""

import os
import re
import shlex
import shutil
import subprocess

from command import peemu, run
from tap import main, same


def helps():
    listed = peemu("--help")[0].split("Examples:")[0]
    commands = [[name] for name in re.findall(r"^  ([a-z]+) ", listed, re.M)]
    assert len(commands) >= 12
    for command in [], *commands, ["bench", "memory"], ["bench", "offload"]:
        yield command, peemu(*command, "--help")[0]


def examples(text):
    return [shlex.split(line) for line in text.split("\nExamples:\n")[1].splitlines()]


def test_help_fits_and_has_examples():
    for command, text in helps():
        same([line for line in text.splitlines() if len(line) > 80], [])
        assert examples(text), command
        for words in examples(text):
            same(words[:1 + len(command)], ["peemu", *command])


def test_the_examples_are_good_usage():
    """Most fail here, with no board and no files. But only bad usage has the status 2."""
    alone = {"PATH": os.path.dirname(shutil.which("peemu"))}
    for _, text in helps():
        for words in examples(text):
            try:
                done = run(*words[1:], status=None, timeout=0.5, env=alone,
                           stdin=subprocess.DEVNULL)
            except subprocess.TimeoutExpired:
                continue
            assert done.returncode in (0, 1, 127), (words, done.stderr)


main(globals())
