#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""The stall metrics, on made-up counts: no emulator counts a stall."""

import json

import recfile as rec
from command import peemu, rows, summary
from tap import main, same

# Each core's codes, from its manual, and the share that each one gives.
CORES = {
    "arm1176": {0x01: "frontend", 0x02: "interlock", 0x11: "memory"},
    "a8": {0x56: "frontend", 0x58: "neon_result", 0x59: "neon_queue", 0x40: "wbuf_full"},
    "a9": {0x67: "frontend", 0x66: "any", 0x60: "icache", 0x61: "dcache", 0x80: "preload",
           0x81: "store", 0x82: "itlb", 0x83: "dtlb", 0x86: "barrier"},
    "a17": {0xc0: "icache", 0xc1: "itlb"},
    "a53": {0xe0: "fetch_other", 0xe1: "icache", 0xe2: "itlb", 0xe3: "decode", 0xe4: "result",
            0xe5: "address", 0xe6: "simd", 0xe7: "dcache", 0xe8: "store"},
    "a55": {0x23: "frontend", 0x24: "backend", 0xe1: "icache", 0xe2: "itlb", 0xe4: "interlock",
            0xe5: "address", 0xe6: "simd", 0xe7: "load", 0xe8: "store", 0xe9: "dcache",
            0xea: "dtlb"},
    "a76": {0x23: "frontend", 0x24: "backend"},
    "a78": {0x23: "frontend", 0x24: "backend", 0x3c: "any", 0x4005: "memory"},
}
CORES["a75"] = CORES["a76"] | CORES["a17"]
CORES["a510"] = CORES["a55"] | CORES["a78"]
for model, alike in {"a17": "a12 a73", "a53": "a32 a34 a35", "a76": "a65 a77 n1",
                     "a78": "a710 x1 x2 n2 v1 v2"}.items():
    CORES |= dict.fromkeys(alike.split(), CORES[model])


def listed(core):
    return json.loads(peemu("list", "--core", core, "--format", "json")[0])


def topdown(core):
    return next(row for row in listed(core) if row["name"] == "topdown")


def members(core):
    """The set's names and codes, also of those that get no counter at once."""
    row = topdown(core)
    words = f"{row['description']},{row['note']}".replace(" ", ",").split(",")
    return {e["name"]: int(e["code"], 16) for e in listed(core)
            if e["kind"] == "event" and e["name"] in words}


def recording(events, *cpus):
    """Each CPU has its counts for a period, with None for an event that it lacks."""
    r = rec.Recording()
    r.sampler(["cycles", *events], cpus=len(cpus))
    for period in range(4):
        for cpu, counts in enumerate(cpus):
            r.sample(cpu, period, [n or 0 for n in counts],
                     absent=sum(1 << i for i, n in enumerate(counts) if n is None))
    return r.save("r.rec")


def shares(block, column="mean"):
    return {m["metric"].removeprefix("stall_").removesuffix("_pct"): m[column]
            for m in block["metrics"] if m["metric"].endswith("_pct")}


def test_each_event_of_each_core_gives_its_share():
    for core, wanted in CORES.items():
        events = members(core)
        same(set(events.values()), set(wanted))
        path = recording(events, [100000, *(10 * (code % 0x1000) for code in events.values())])
        same(shares(summary(path)),
             {name: code % 0x1000 / 100 for code, name in wanted.items()})


def test_a_core_with_no_stall_events_says_so():
    for core in "a5", "a7", "a15", "a57", "a72":
        same(topdown(core)["description"], "this core has no event that counts stalled cycles")


def test_dead_events_give_no_shares():
    path = recording(["stall_frontend", "stall_backend"], [1000, 0, 0])
    same(shares(summary(path)), dict(frontend=None, backend=None))
    assert "no stall event moved" in shares(summary(path), "note")["frontend"]
    same({row["stall_frontend_pct"] for row in rows(path, "samples")}, {None})


def test_a_zero_counts_once_another_stall_event_moves():
    path = recording(["stall_frontend", "stall_backend"], [1000, 0, 250])
    same(shares(summary(path)), dict(frontend=0, backend=25))


def test_an_overlap_is_named():
    path = recording(["stall_backend", "stall_backend_ld"], [1000, 500, 250])
    same(shares(summary(path), "note")["load"], "part of backend")


def test_unlike_cores_are_not_summed():
    path = recording(["stall_backend", "stall_backend_ld"], [1000, 500, 250], [3000, 300, None])
    same(shares(summary(path)), dict(backend=20, load=None))
    same([row["stall_load_pct"] for row in rows(path, "samples", "-A")][:2], [25, None])


def test_a_function_has_shares_unless_the_events_are_dead():
    for backend, wanted in (250, (0, 25)), (0, (None, None)):
        r = rec.Recording()
        r.space()
        r.object("/p", 0x1000, 0x2000, symbols={"f": 0x1000})
        stream = r.stream(counters=["cycles", "stall_frontend", "stall_backend"])
        stream.op("open", 0, 0, 0, 0, 0)
        stream.enter(10, 0x1000, 0, 0, 0)
        stream.exit(20, 0x1000, 1000, 0, backend)
        row = next(f for f in rows(r.save("r.rec"), "functions") if f["function"] == "f")
        same((row["self_stall_frontend_pct"], row["self_stall_backend_pct"]), wanted)


main(globals())
