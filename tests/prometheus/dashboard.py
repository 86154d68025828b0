#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""
Runs each query of the Grafana dashboard in Debian's Prometheus, which listens
on loopback. Its data are a board's real scrapes: see scrapes.sh. Each scene is
an instance. To keep this short, the window is 10 s in place of 5 minutes.
"""

import json
import os
import re
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from pathlib import Path

from tap import main, near, same

TOP = os.environ["TOP"]
PROGRAMS = os.environ["PEEMU_CACHE"] + "/prometheus/usr/bin/"
DASHBOARD = json.loads(Path("peemu-dashboard.json").read_text())
PANELS = {panel["title"]: panel["targets"] for panel in DASHBOARD["panels"]}
START, LAST = 1700000000, 12
RATES = "CPU clock use", "Event rates", "DDR traffic"

scenes = {}
answered = set()


def record(folder):
    subprocess.run([f"{TOP}/scripts/vm", "a15-ddr", "--icount", "--add", "scrapes.sh",
                    "--out", folder, "--", "./scrapes.sh"], check=True)
    for scene in Path(folder).iterdir():
        texts = [(scene / str(n)).read_text() for n in range(LAST + 1)]
        scenes[scene.name] = [dict(re.findall(r"^(peemu\S+) (\S+)$", text, re.M))
                              for text in texts]
    # These are made of the real ones. No emulated board has so coarse a clock.
    scenes["frozen"] = [scenes["burst"][5]] * (LAST + 1)
    scenes["new"] = [{}] * 8 + scenes["burst"][:5]
    scenes["coarse"] = [{**scrape, "peemu_peak_estimated": "1"} for scrape in scenes["burst"]]
    scenes["late"] = scenes["burst"][:10] + scenes["burst"][11:]


def backfill(folder):
    lines = []
    for scene, scrapes in scenes.items():
        for n, scrape in enumerate(scrapes):
            for series, value in scrape.items():
                name, _, labels = series.rstrip("}").partition("{")
                labels = f'job="node",instance="{scene}",{labels}'.rstrip(",")
                lines.append(f"{name}{{{labels}}} {value} {START + n}\n")
    Path(folder, "all.txt").write_text("".join(lines) + "# EOF\n")
    subprocess.run([PROGRAMS + "promtool", "tsdb", "create-blocks-from", "openmetrics",
                    "--quiet", "all.txt", "data"], cwd=folder, check=True)


def serve(folder):
    Path(folder, "prometheus.yml").touch()
    with open(f"{folder}/log", "w") as log:
        # Backfilled series have no mark at their end, so they must expire.
        return subprocess.Popen([PROGRAMS + "prometheus", "--config.file=prometheus.yml",
                                 "--storage.tsdb.path=data", "--query.lookback-delta=900ms",
                                 "--web.listen-address=127.0.0.1:0"], cwd=folder, stderr=log)


def address_of(folder):
    for _ in range(1200):
        log = Path(folder, "log").read_text()
        found = re.search(r"Listening on.*(127\.0\.0\.1:[1-9]\d*)", log)
        if found and "ready to receive" in log:
            return found[1]
        time.sleep(0.05)
    raise TimeoutError(log)


def ask(path, **parameters):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://{address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}") as reply:
        return json.load(reply)["data"]


def expand(target, boards):
    text = re.sub(r"\$(window|__rate_interval)", "10s", target["expr"])
    return text.replace("$instance", boards)


def panel(title, scene, at=LAST):
    """Each line's value, by its legend without the board's name."""
    lines = {}
    for target in PANELS[title]:
        for line in ask("query", query=expand(target, scene), time=START + at)["result"]:
            legend = re.sub(r"{{(\w+)}}", lambda name: line["metric"].get(name[1], ""),
                            target["legendFormat"]).split()
            same(legend[0], scene)
            assert " ".join(legend[1:]) not in lines, legend
            lines[" ".join(legend[1:])] = float(line["value"][1])
            answered.add(target["expr"])
    return lines


def shows(title, scene, wanted, share=0.005, at=LAST):
    got = panel(title, scene, at)
    same(sorted(got), sorted(wanted))
    for legend, value in wanted.items():
        near(got[legend], value, share)


def rise(scene, series):
    """Over the last window."""
    return float(scenes[scene][LAST][series]) - float(scenes[scene][LAST - 10][series])


def events(scene, event, cpu):
    return rise(scene, f'peemu_events_total{{cpu="{cpu}",event="{event}"}}')


def test_cpu_rates():
    """Under --icount a cycle is a nanosecond."""
    shows("CPU clock use", "burst", {"cpu0": 1e9, "cpu1": 1e9})
    ran = [events("burst", "instructions", cpu) for cpu in (0, 1)]
    cycles = [events("burst", "cycles", cpu) for cpu in (0, 1)]
    shows("Instructions per cycle", "burst", {"": sum(ran) / sum(cycles)})
    shows("Event rates", "burst",
          {f"cpu{cpu} instructions": 1e9 * ran[cpu] / cycles[cpu] for cpu in (0, 1)})


def test_ddr_traffic_is_the_models():
    """Two controllers carry 1 and 2 times 4M reads and 2M writes a second."""
    shows("DDR traffic", "burst", {"ddr_reads (estimate)": 192, "ddr_writes (estimate)": 96}, at=10)
    shows("DDR traffic", "stalled", {"ddr_accesses": 18 * 32})
    shows("DDR utilisation", "stalled", {"controller 0": 0.12, "controller 1": 0.24})
    same(panel("DDR utilisation", "burst"), {})


def test_a_late_copy_changes_no_rate():
    """In 10 s of the server's time, its values move on by 11 s."""
    shows("CPU clock use", "late", {"cpu0": 1e9, "cpu1": 1e9}, at=10)


def test_peaks():
    """The burst adds 3M reads to the 1.2M of a period."""
    shows("Peak DDR traffic", "burst",
          {"ddr_reads (estimate)": 42 * 16, "ddr_writes (estimate)": 96}, 0.02)
    same(sorted(panel("Peak DDR traffic", "coarse")),
         [f"ddr_{event} (estimate) (coarse clock)" for event in ("reads", "writes")])
    peak = max(float(value) for scrape in scenes["burst"][2:] for series, value in scrape.items()
               if re.match("peemu_events_peak.*instructions", series))
    shows("Peak event rates", "burst", {"instructions": peak}, 0)
    shows("Peak event rates", "coarse", {"instructions (coarse clock)": peak}, 0)


def test_a_stall_fires_the_trigger_and_misses_samples():
    shows("Trigger", "stalled", {"": 0}, at=10)
    shows("Trigger", "stalled", {"": 1})
    shows("Missed samples", "stalled", {"cpu0": 0, "cpu1": 0}, at=10)
    assert 0.018 < max(panel("Missed samples", "stalled").values()) < 0.032
    shows("CPU clock use", "stalled", {"cpu0": 1e9, "cpu1": 1e9})


def test_a_hole_gives_no_number():
    """It is so short that only its uncounted time can rule the window out."""
    assert min(panel("Sampled time", "hole").values()) > 0.95
    for title in *RATES, "Instructions per cycle":
        same(panel(title, "hole"), {})
    uncounted = panel("Uncounted time", "hole")
    same(sorted(uncounted), ["cycles", "ddr_cycles", "ddr_reads", "ddr_writes", "instructions"])
    assert all(0.03 <= share <= 0.051 for share in uncounted.values()), uncounted
    same(set(panel("Uncounted time", "burst").values()), {0})


def test_part_of_a_window_gives_no_rate():
    for scene in "changed", "new", "unloaded", "frozen":
        for title in RATES:
            same((scene, panel(title, scene)), (scene, {}))
    same(panel("Instructions per cycle", "changed"), {})
    shows("Sampled time", "burst", {"cpu0": 1, "cpu1": 1}, 0.05)
    assert 0.35 < panel("Sampled time", "new")["cpu0"] < 0.5


def test_old_values_are_not_shown_as_new():
    shows("Counting", "burst", {"pmu": 1, "ddr": 1})
    shows("Counting", "unloaded", {"pmu": 0})
    for title in set(PANELS) - {"Uncounted time", "Sampled time"}:
        same((title, panel(title, "frozen")), (title, {}))
    shows("Sampled time", "frozen", {"cpu0": 0, "cpu1": 0})


def test_all_boards_at_once():
    variables = {variable["name"]: variable for variable in DASHBOARD["templating"]["list"]}
    same(sorted(variables), ["datasource", "instance", "window"])
    series, label = re.fullmatch(r"label_values\((\w+), (\w+)\)",
                                 variables["instance"]["query"]).groups()
    same(ask(f"label/{label}/values", **{"match[]": series}), sorted(scenes))
    for each in DASHBOARD["panels"]:
        same(each["datasource"]["uid"], "${datasource}")
        for target in each["targets"]:
            assert target["expr"] in answered, f"no test has checked {each['title']}"
            lines = ask("query_range", query=expand(target, variables["instance"]["allValue"]),
                        start=START, end=START + LAST, step=1)["result"]
            values = [float(value) for line in lines for _, value in line["values"]]
            assert values and all(0 <= value < 1e10 for value in values), each["title"]


subprocess.run([f"{TOP}/scripts/setup", "prometheus"], check=True)
with tempfile.TemporaryDirectory() as temporary:
    record(f"{temporary}/scrapes")
    backfill(temporary)
    server = serve(temporary)
    try:
        address = address_of(temporary)
        main(globals())
    finally:
        server.kill()
        server.wait()
