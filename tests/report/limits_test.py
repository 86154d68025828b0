#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Files made to be slow or large, and those past a limit, under caps on time and memory."""

import json
import struct

import recfile as rec
from command import capped, pick, refused_quickly
from programs import A, B, program
from tap import main, same

# With a quadratic algorithm, this many items would take minutes.
MANY = 200000


def facts(r):
    return json.loads(capped("report", r.save("r.rec"), "--format=json")[0])


def test_damage_in_which_every_word_starts_a_long_part():
    r = program()
    r.data += struct.pack("<HHI", 0xA55E, rec.CALLS, 2**19) * 2**17
    r.meta("board", "found again")
    same(pick([facts(r)], "complete", "board"), [(False, "found again")])


def test_stray_exits_under_a_deep_stack():
    r = program()
    s = r.stream()
    for time in range(MANY):
        (s.enter if time < MANY // 2 else s.exit)(time, A if time < MANY // 2 else B)
    same(facts(r)["stray_exits"], MANY // 2)


def test_losses_among_many_tasks():
    r = program()
    s = r.stream()
    s.enter(0, A)
    for task in range(MANY // 4):
        s.op("task", task)
        s.op("lost", 1)
    same(facts(r)["lost_events"], MANY // 4)


def test_switches_that_wait_and_are_out_of_order():
    r = program()
    s = r.stream(tid=5)
    r.switches(*((10**9 + n, 5, "in") for n in range(MANY // 2)))
    for n in range(5000):
        r.switches((10 * n + 2, 5, "out"), (10 * n + 5, 5, "in"))
        s.jump(10 * n, A)
        s.flush()
    same(facts(r)["totals"], dict(ns=7 * 4999, off_ns=3 * 4999))


def test_switches_of_a_thread_with_many_streams():
    r = program()
    for n in range(600):
        r.stream(tid=5, start=n).enter(n, A)
    r.switches(*((10**9 + n, 5, "in") for n in range(60000)))
    same(facts(r)["calls"], 600)


def test_a_plug_in_that_is_loaded_again_and_again():
    r = program()
    s = r.stream()
    for n in range(15000):
        r.object(f"lib{n % 2}", 0x1000, 0x2000, time=10 * n, symbols={})
        for address in range(0x1000, 0x1008):
            s.jump(10 * n, address)
    same(facts(r)["totals"]["ns"], 10 * 14999)


def test_a_daemon_that_forks_for_ever():
    r = program()
    r.object("later", 0, 0x1000, time=50, symbols={})
    for n in range(1, 20000):
        r.space(n + 1, n)
    r.stream(space=2, start=10)
    s = r.stream(space=20000, start=100)
    for time in range(100, 50000):
        s.enter(time, A)
    same(facts(r)["named_pct"], 100)


def named(*names):
    r = rec.Recording()
    r.space()
    r.object("program", 0, 0x100, symbols={name: 16 * i for i, name in enumerate(names)})
    s = r.stream()
    for i in range(len(names)):
        s.enter(i, 16 * i)
    tree = capped("report", r.save("r.rec"), "--view=tree", "--format=json")[0]
    return [row["function"] for row in json.loads(tree)]


def test_a_name_that_demangles_to_terabytes_stays_mangled():
    # Each pair holds the one before it twice.
    name = "_Z1f1PIiiE" + "".join(f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY")
    same(named(name, name[:20], "_ZN4core3fmt5write17h0123456789abcdefE"),
         [name, "f(P<int, int>, P<P<int, int>, P<int, int> >)", "core::fmt::write"])
    # In a pack, they are searched before anything is written.
    pack = "_Z1fDp1PIS_IiiE" + name[10:] + "E"
    same(named(pack, pack + "i", name[:10]), [pack, pack + "i", "f(P<int, int>)"])


def test_long_names_are_cut_and_stay_apart():
    whole, one, two = named("x" * 4096, "x" * 10**5 + "1", "x" * 10**5 + "2")
    same((whole, len(one), one[:4080]), ("x" * 4096, 4096, "x" * 4077 + "..."))
    assert one != two


def limit(most, words, add):
    """add(r, n) puts n of something into a recording."""
    at, past = program(), program()
    add(at, most)
    assert facts(at)["complete"]
    add(past, most + 1)
    refused_quickly(f"more than {most} {words}", past.save("r.rec"))


def test_the_limit_on_open_regions():
    def add(r, count):
        s = r.stream()
        for n in range(count):
            s.op("begin", n)

    limit(4096, "regions open", add)


def test_the_limit_on_facts():
    limit(4096, "META parts", lambda r, count: [r.meta(f"key{n}", "") for n in range(count)])
    limit(4096, "META parts", lambda r, count: [r.total(f"key{n}", 1) for n in range(count)])


def test_the_limit_on_places_for_an_address():
    def fork(r, count):
        for n in range(1, count):
            r.region(1, "region", space=n)
            r.space(n + 1, n)

    limit(4096, "generations", fork)
    limit(4096, "generations", lambda r, count: [r.object("lib", 0, 0x9000 + n, symbols={})
                                                 for n in range(1, count)])


def test_the_limit_on_events():
    limit(30, "different events",
          lambda r, count: [r.stream(counters=[f"event{n}"]) for n in range(count)])


def test_the_limits_of_the_format():
    for make in (lambda r: r.sampler(["cycles"], cpus=1025),
                 lambda r: r.sampler(["cycles"] * 17),
                 lambda r: r.stream(counters=["cycles"] * 16)):
        r = program()
        make(r)
        refused_quickly("makes no sense", r.save("r.rec"))
    # A part of over 4 MiB is damage, whatever length it claims.
    r = program()
    r.data += struct.pack("<HHIQ", 0xA55E, rec.META, 2**32 - 1, 0)
    assert "16 bytes in 1 place are" in facts(r)["warnings"][0]


main(globals())
