#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The data in the HTML report, with no browser."""
import os

import readers
from command import export, page_data, report
from fixtures import MS, UNCOUNTED, recording
from tap import main, near, same


def data(name):
    return page_data(recording(name))


def test_absent_values_are_null():
    cpu1 = next(track for track in data("player")["tracks"] if track["name"] == "cpu1")
    means = {series["name"]: series["mean"] for series in cpu1["series"]}
    same([i + 1 for i, mean in enumerate(means["ipc"]) if mean is None], list(UNCOUNTED))
    same(set(means["l2d_cache_refill"]), {None})


def test_thinning_keeps_every_peak_and_mean():
    summary = {line["metric"]: line for line in
               readers.strict_json(export(recording("long"), "json"))["metrics"]}
    for track in data("long")["tracks"]:
        assert track["samplesPerPoint"] > 10
        lengths = [end - start for start, end in zip(track["start"], track["end"])]
        for series in track["series"] if track["kind"] != "cpu" else []:
            line, weights = summary.pop(series["name"]), series.get("weight", lengths)
            mean = sum(m * w for m, w in zip(series["mean"], weights)) / sum(weights)
            near(max(series["max"]), line["peak"], 2e-3)
            near(mean, line["mean"], 1e-3)
    same(summary, {})


def test_scaled_totals_use_no_freed_memory():
    """With this variable, glibc overwrites what is freed."""
    page = report(recording("rotated"), "--format=html", env={**os.environ, "MALLOC_PERTURB_": "165"})
    same(page.stdout, export(recording("rotated"), "html"))
    summary = next(table for table in data("rotated")["tables"] if table["title"] == "summary")
    same([["400"] in row for row in summary["rows"]][:3], [False, True, False])


def test_a_crowded_recording_counts_every_call():
    page = data("crowded")
    spans = [span for row in page["calls"]["lanes"][0]["rows"] for span in row]
    assert len(spans) <= 24000
    same(sum(span[3] for span in spans) + page["calls"]["leftOut"], 25000 + 601 + 2)
    same([(end - start, count) for start, end, name, count, _ in spans
          if page["calls"]["names"][name] == "slow"], [(MS, 1)])


main(globals())
