# SPDX-License-Identifier: GPL-2.0
"""A made-up board with two clusters, a thermal zone and a rail."""

import recfile as rec

MS = 10**6
START = 10**9
SENSORS = [(rec.CLOCK_KHZ, "cpu0", 1000000, 1), (rec.CLOCK_KHZ, "cpu1-2", 2000000, 6),
           (rec.LIMIT_KHZ, "cpu0", 1000000, 1), (rec.LIMIT_KHZ, "cpu1-2", 2000000, 6),
           (rec.COOLING, "cpufreq-cpu1", 3, 6), (rec.TEMP_MC, "cpu-thermal", 0, 0)]
COOL = 1000000, 2000000, 1000000, 2000000, 0, -5000, 2000000
HOT = 1000000, 500000, 1000000, 500000, 2, 90000, 4000000
CAPPED = 1000000, 500000, 1000000, 500000, 0, 40000, 1000000


def board(rounds, periods=20, marks=(), rail="VDD_IN", before=None):
    """Three CPUs at 50 ms. Round N is read at 100 N + 60 ms, unless it is None."""
    r = rec.Recording()
    r.sampler(["cycles"], cpus=3, period=50 * MS)
    r.sensors(*SENSORS, (rec.POWER_UW, rail, 0, 0))
    if before:
        r.readings(START - MS, *before)
    for n, values in enumerate(rounds):
        if values:
            r.readings(START + (100 * n + 60) * MS, *values)
    for period in range(periods + 1):
        for cpu in range(3):
            r.sample(cpu, period, [1000])
    for time, label in marks:
        r.mark(START + time * MS, label)
    return r
