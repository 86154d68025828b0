#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The boards and programs that beside-perf.py leaves out."""
from itertools import product

from compare import COMMANDS, QUICK, run

run(pair for pair in product(("a8", "a53", "nopmu", "a53-armhf"), COMMANDS) if pair not in QUICK)
