#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""usage: examples.py PAGE

Runs the examples of a page in the current folder, and compares their output with
the page's. Documentation/development/testing.rst gives the rules. manual.sh prepares the folder.
"""

import dataclasses
import math
import os
import re
import subprocess
import sys
from pathlib import Path

SCENE = re.compile(r"(?:\.\.|<!--) test: (.*?)(?: -->)?$")
PROMPT = re.compile(r"( *)(board#|host\$) (.*)")
WORD = re.compile(r"""
    (?<![^\s[(=+]) (?:
        (?P<address>0x[0-9a-f]+)
      | (?P<estimate>~)? (?P<number>\d+(?:,\d{3})*(?:\.(?P<decimals>\d+))?)
        (?P<unit>[kMG%]|\s+(?:[num]?s|[kM]B))?
    ) (?![\w-]|\.\d)
  | \.\.\. | \w+ | \S""", re.X)
UNITS = {"": ("", 1), "k": ("", 1e3), "M": ("", 1e6), "G": ("", 1e9), "%": ("%", 1),
         "ns": ("s", 1e-9), "us": ("s", 1e-6), "ms": ("s", 1e-3), "s": ("s", 1),
         "kB": ("B", 1e3), "MB": ("B", 1e6)}


@dataclasses.dataclass
class Example:
    line: int
    place: str  # "host", or the words after "test:"
    command: str
    shown: str = ""
    output: str = ""
    status: int = -1


def read_page(text):
    examples, example, scene, indent = [], None, None, ""
    for number, line in enumerate(text.split("\n"), 1):
        if match := SCENE.match(line):
            scene, example = match[1], None
        elif match := PROMPT.match(line):
            indent, prompt, command = match.groups()
            example = Example(number, "host" if prompt == "host$" else scene, command)
            assert example.place, f"line {number}: no 'test:' comment names the board"
            examples.append(example)
        elif line.startswith("```") or line and not line.startswith(indent):
            example = None
        elif example and (example.command.endswith("\\") or line.startswith(indent + "> ")):
            example.command += "\n" + line.removeprefix(indent + "> ")
        elif example:
            example.shown += line + "\n"
    return examples


def run(place, examples):
    """One shell runs them all, on a terminal of 80 columns."""
    Path("commands").write_text("".join(f'{e.command}\necho "@status $?"\n' for e in examples))
    if place == "host":
        command = ["./on-terminal", "env", "-u", "COLUMNS", "sh", "commands"]
    else:
        scene, board, *options = place.split()
        command = [os.environ["TOP"] + "/scripts/vm", board, *options, "--icount", "--timeout",
                   "300", "--add", f"{board}/.", "--add", "commands", "--out", ".", "--",
                   f"./board.sh {scene}"]
    text = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          check=True).stdout.decode()
    # On a busy host a report shows its progress, and then wipes that line.
    parts = re.split(r"@status (\d+)\n", re.sub(r".*\r", "", text))
    for example, output, status in zip(examples, parts[:-1:2], parts[1::2], strict=True):
        example.output, example.status = output, int(status)


def figure(word):
    """What it measures, its value, and how far another run's may be from that."""
    unit = (word["unit"] or "").strip()
    kind, scale = UNITS[unit]
    number = float(word["number"].replace(",", ""))
    margin = number / 4 + 10 ** -len(word["decimals"] or "")
    if word["estimate"]:
        margin += 3
    elif not unit and not word["decimals"]:
        margin += 4 * math.sqrt(number + 1)
    return (word["estimate"], kind), number * scale, margin * scale


def same_word(shown, got):
    if shown["number"] and got["number"]:
        (kind, value, margin), (got_kind, got_value, _) = figure(shown), figure(got)
        return kind == got_kind and abs(got_value - value) <= margin
    # Their number may vary, and be 1 in one run only.
    if {shown[0], got[0]} == {"sample", "samples"}:
        return True
    return shown[0] == got[0] or bool(shown["address"] and got["address"])


def agrees(shown, output):
    words = list(WORD.finditer(output))
    reached = {0}  # each number of words that the page can have matched so far
    for word in WORD.finditer(shown):
        if word[0] == "..." and reached:
            reached = range(min(reached), len(words) + 1)
        else:
            reached = {n + 1 for n in reached if n < len(words) and same_word(word, words[n])}
    return len(words) in reached


def holds(example):
    """A command may fail only where the page shows all that it says."""
    whole = example.shown.strip() and "..." not in example.shown
    return bool(whole or not example.status) and agrees(example.shown, example.output)


def run_page(page):
    examples = read_page(Path(page).read_text())
    assert examples, f"{page} has no examples"
    # The boards go first, since the host reads their recordings.
    for place in sorted(dict.fromkeys(e.place for e in examples), key="host".__eq__):
        run(place, [e for e in examples if e.place == place])
    return examples


def main(page):
    wrong = [e for e in run_page(page) if not holds(e)]
    for e in wrong:
        print(f"{page}:{e.line}: {e.command}\nThe page shows:\n{e.shown.rstrip()}\n"
              f"The command gave status {e.status}, and:\n{e.output}")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main(sys.argv[1])
