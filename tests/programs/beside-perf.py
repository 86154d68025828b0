#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""Each program once, and each instruction set once. beside-perf-all.py has the rest."""
from compare import QUICK, run

run(QUICK)
