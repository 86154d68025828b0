# SPDX-License-Identifier: GPL-2.0
"""Reads each format back, with a parser that is not ours."""
import ast
import json
import subprocess
from collections import Counter, defaultdict
from xml.etree import ElementTree

from files import HERE

SVG = "{http://www.w3.org/2000/svg}"


def strict_json(text):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse)


def folded(data):
    stacks = Counter()
    for line in data.decode().split("\n")[:-1]:
        stack, weight = line.rsplit(" ", 1)
        stacks[tuple(stack.split(";"))] += int(weight)
    return stacks


def frames(data):
    """The weight of each path from the root of an SVG graph."""
    paths, path = Counter(), []
    for frame in ElementTree.fromstring(data).findall(SVG + "svg"):
        path[int(frame.get("data-depth")):] = [frame.findtext(SVG + "text")]
        paths[tuple(path[1:])] += int(frame.get("data-weight"))
    return paths


class Trace:
    """What Perfetto and Chrome traces have in common; times are in ns."""

    def __init__(self):
        self.counters = defaultdict(list)  # by name: time, value
        self.slices = defaultdict(list)  # by track: start, end, stack
        self.marks = []
        self.samples = []  # time, CPU, pid, tid, stack of (module, function)
        self.processes = {}
        self.ids = {}
        self.open = defaultdict(list)
        self.last = Counter()

    def add(self, kind, track, time, what):
        assert time >= self.last[track], f"{track} goes back to {time}"
        self.last[track] = time
        if kind == "COUNTER":
            self.counters[track].append((time, what))
        elif kind == "INSTANT":
            self.marks.append((time, what))
        elif kind == "BEGIN":
            self.open[track].append((time, what))
        else:
            stack = tuple(name for _, name in self.open[track])
            assert what in (None, stack[-1]), f"{what} ends {stack}"
            self.slices[track].append((self.open[track].pop()[0], time, stack))

    def closed(self):
        assert not any(self.open.values()), "a slice never ends"
        return self

    def total(self, name):
        """The area under a rate."""
        points = self.counters[name]
        return sum(value * (end - start) / 1e9
                   for (start, value), (end, _) in zip(points, points[1:]))


def packets(data):
    run = subprocess.run(["protoc", "--decode=Trace", "perfetto.proto"], cwd=HERE,
                         input=data, capture_output=True, check=True)
    assert not run.stderr, run.stderr
    found, stack = [], []
    for line in run.stdout.decode().split("\n")[:-1]:
        key, _, value = line.strip().partition(" ")
        assert not key[0].isdigit(), f"unknown field {line}"
        if key == "}":
            stack.pop()
        elif key == "packet":
            stack.append({})
            found.append(stack[0])
        elif value == "{":
            stack.append(stack[-1].setdefault(key, {}))
        elif key == "frame_ids:":
            stack[-1].setdefault("frames", []).append(int(value))
        elif value[0] == '"':
            stack[-1][key[:-1]] = ast.literal_eval("b" + value).decode()
        else:
            stack[-1][key[:-1]] = value if value.isupper() else json.loads(value)
    return found


def perfetto(data):
    trace, tracks, tables = Trace(), {}, defaultdict(dict)

    def place(iid):
        frame = tables["frame"][iid]
        path = tables["path"][tables["mapping"][frame["mapping"]]["path"]]
        return path["name"], tables["function"][frame["name"]]["name"]

    first, *rest = packets(data)
    assert first == {"sequence_id": 1, "sequence_flags": 1}
    for packet in rest:
        assert packet["sequence_id"] == 1
        track, event = packet.get("track"), packet.get("event")
        for table, entry in packet.get("interned", {}).items():
            assert entry["iid"] and entry["iid"] not in tables[table]
            tables[table][entry["iid"]] = entry
        if sample := packet.get("sample"):
            assert packet["sequence_flags"] == 2
            stack = tuple(map(place, tables["callstack"][sample["callstack"]]["frames"]))
            trace.samples.append((packet["timestamp"], sample["cpu"], sample["pid"],
                                  sample["tid"], stack))
        if track:
            assert track["uuid"] and track["uuid"] not in tracks
            assert "parent" not in track or track["parent"] in tracks
            tracks[track["uuid"]] = track
            if "process" in track:
                trace.processes[track["process"]["pid"]] = track["process"]["name"]
            if "thread" in track:
                thread = track["thread"]
                track["name"] = thread["name"]
                trace.ids[thread["name"]] = thread["pid"], thread["tid"]
        if event:
            track = tracks[event["track"]]
            assert ("counter" in track) == (event["type"] == "COUNTER")
            if "name_iid" in event:
                assert packet["sequence_flags"] == 2
                event["name"] = tables["name"][event["name_iid"]]["name"]
            trace.add(event["type"], track["name"], packet["timestamp"],
                      event.get("value", event.get("name")))
    return trace.closed()


def chrome(data):
    trace, threads, whole = Trace(), {}, strict_json(data.decode())

    def stack(key):
        frame = whole["stackFrames"][str(key)]
        callers = stack(frame["parent"]) if "parent" in frame else ()
        return *callers, (frame["category"], frame["name"])

    for event in whole["traceEvents"]:
        where = event["pid"], event.get("tid")
        if event["ph"] == "M":
            if event["name"] == "process_name":
                trace.processes[event["pid"]] = event["args"]["name"]
            if event["name"] == "thread_name":
                threads[where] = event["args"]["name"]
                trace.ids[threads[where]] = where
            continue
        time = round(event["ts"] * 1000)
        if event["ph"] == "C":
            trace.add("COUNTER", event["name"], time, *event["args"].values())
        elif event["ph"] == "P":
            trace.samples.append((time, event["args"]["cpu"], *where, stack(event["sf"])))
        else:
            kind = {"B": "BEGIN", "E": "END", "i": "INSTANT"}[event["ph"]]
            trace.add(kind, threads[where], time, event["name"])
    return trace.closed()
