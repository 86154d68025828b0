#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
from lib.seeds import seed
from made_log import MAP, NESTED, raw, records, text

TASKS = "0>T1 900, +A 1000, T1>T2 1200, +B 1250, -B 1450, T2>T1 1500, -A 2000"

for log in (
    records(NESTED, thumb=1) + [(2, 1, 3, 77)],
    records(TASKS, code=2) + [(0, 0, 0, 0)],
    records("+A 0xFFFFFF00, -A 0x100, +empty 10, -empty 20", code=3),
):
    narrow, wide = raw(log), raw(log, ">I4xQQI4x")
    seed(0, narrow, MAP)
    seed(0, wide)
    seed(0, text(narrow), MAP)
    seed(0, text(wide, 9, "Q", "{:016X}"))
    seed(0, text(narrow, 9, "B", "{:02X}"))
    seed(0, text(narrow, 2, "i", "{}"))
