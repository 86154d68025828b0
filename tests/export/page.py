#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The parts of the HTML report, the page of peemu diff and the SVG files, at work."""
import os
import re
import shutil

import recfile
from command import csv_rows, peemu, view
from fixtures import SHOWN, SPIKE, recording
from pages import (MARK, browser, cells, click, frames, legend, main, painted, point_at, show,
                   sort_by, table, tiles, window)
from selenium.webdriver import Keys
from tap import near, same

GREEN = "green > red + 60"
RED = "red > 200 && green < 90"


def test_the_page_has_every_part_with_the_views_own_figures():
    show(recording("player"))
    same(browser.texts("nav button"),
         ["Timeline", "Flame graph", "Callers graph", "Findings", "Summary", "Phases", "Regions",
          "Slowest", "Functions", "Modules", "Callers", "Tree", "Processes", "Threads", "Gaps",
          "Recording"])
    for name in "regions", "functions", "modules", "callers", "tree":
        rows = view(recording("player"), name)
        same([{column: row[column].replace("not measured", "").replace(MARK, "")
               for column in rows[0]} for row in table(name, "title")], rows)


def test_it_opens_on_findings_rates_and_the_plots_that_moved():
    show(recording("two_programs"))
    findings = [finding["text"] for finding in view(recording("two_programs"), "findings")]
    same(browser.texts("header .finding"), findings)
    assert findings and browser.one(".finding").rect["y"] < browser.one(".tiles").rect["y"]
    same(tiles(), {"duration": "200 ms", "CPU load": "66.1%", "DDR reads": "121.6 MB/s",
                   "cycles a second": "1000 MHz", "misses": "4.509 M/s"})
    same(list(legend()), ["ddr_read_mb_s", "busy_pct", "misses"])
    same(browser.texts(".processes .legend"), ["cpu0 processesappdaemon", "cpu1 processesapp"])
    point_at(0.12, ".processes canvas").perform()
    assert "daemon (20): ~100%" in browser.one(".tip").text


def test_a_capture_opens_on_its_trigger_and_its_lateness():
    show(recording("stall"))
    same(browser.texts("nav button")[:2], ["Trigger", "Timeline"])
    same(cells("trigger", "function"),
         [row["function"] for row in view(recording("stall"), "trigger")])
    assert "driver" in cells("trigger", "function")
    same(list(legend())[0], "late_us")
    assert legend()["late_us"].endswith("peak 2 ms")
    same([painted(".plot", time, RED) > 0.9 for time in (0.01, 0.023)], [False, True])
    click("#trigger button", "Show it on the timeline")
    same(window(), [0.015, 0.027])


def test_pointing_reads_values_marks_slices_and_gaps():
    show(recording("player"))
    for seconds, strip, text in (((SPIKE - 0.5) / 1000, ".plot", "ddr_mb_s: 1504 MB/s"),
                                 (0.03, ".marks", "play: 130 ms"),
                                 (0.01, ".regions canvas", "frame: 14 ms"),
                                 (0.01, ".calls canvas", "idct: 9 ms")):
        point_at(seconds, strip, 4 * (strip == ".calls canvas")).perform()
        assert text in browser.one(".tip").text, browser.one(".tip").text


def test_a_gap_belongs_to_its_cpus_line():
    show(recording("player"), view="plots=ipc%0Amhz")
    same(browser.texts(".gaps .legend"),
         ["Gapscpu0samples missed; values are means, from 0.15900 s for 4 ms",
          "Gapscpu1a value was not counted, from 0.1190 s for 10 ms"])
    same([painted(".plot", time) > 0.9 for time in (0.14, 0.125)], [False, True])
    point_at(0.125).perform()
    same(browser.one(".tip").text.split("\n")[1:],
         ["cpu0 ipc: 0.375", "cpu1 ipc: n/a (a value was not counted, from 0.1190 s for 10 ms)"])
    point_at(0.125, ".strip:has(.plot) + .strip .plot").perform()
    assert "cpu1 mhz: 100.1 MHz" == browser.one(".tip").text.split("\n")[-1]


def test_the_phases_name_stays_in_view():
    show(recording("player"), view="from=0.1&to=0.101")
    same(browser.one(".marks canvas").get_dom_attribute("aria-label"), "Phases: play")
    assert painted(".marks", 0.10001, "alpha > 100") and not painted(".marks", 0.1005)


def test_other_series_and_the_sum_can_be_plotted():
    show(recording("player"))
    click("summary", "Choose plots")
    click(".chooser label", "cycles")
    click(".chooser label", "mhz")
    click("#timeline button", "All CPUs")
    assert "mhz" not in legend()
    same(legend()["cycles"], "700.1 M/s, peak 900.2 M/s")


def test_an_offline_cpu_is_not_plotted_and_not_in_its_mean():
    for back in 15, 99:
        show(recording("unplugged", back, 500), view="plots=mhz%0Aipc")
        same(browser.texts(".strip:has(.plot) .key span"), ["1 MHz", "2 MHz", "1", "0.5"])
        point_at(0.0145).perform()
        assert "cpu1 mhz: n/a (offline or asleep, from 0.0050 s" in browser.one(".tip").text


def test_a_part_of_a_sample_is_an_estimate():
    show(recording("player"), "--from=10.25ms", "--to=10.75ms")
    same((legend()["mhz"], tiles()["duration"], tiles()["DDR traffic"]),
         ("~400 MHz", "500 \u00b5s", "~208 MB/s"))


def test_a_failure_comes_first():
    show(recording("crashed"))
    same(browser.texts("header p")[0],
         "failure: the command was killed by signal 11 (Segmentation fault)")
    same(browser.texts(".warning")[1:], ["an earlier warning"])


def test_more_cpus_than_colours_are_summed_at_first():
    show(recording("long", 1, 9), view="plots=mhz")
    same(browser.texts("#timeline [aria-pressed=true]"), ["All CPUs"])
    same(len(browser.texts(".strip:has(.plot) .key")), 1)
    click("#timeline button", "Per CPU")
    same(len(browser.texts(".strip:has(.plot) .key")), 9)


def test_tables_have_units_explain_their_headings_and_indent_the_tree():
    show(recording("player"))
    same(cells("functions", "self_ns"), [f"{ms} ms" for ms in (90, 47, 30, 20, 10, 5, 3)])
    click("#functions summary", "What the columns mean")
    meanings = dict(zip(browser.texts("#functions dt"), browser.texts("#functions dd")))
    same(meanings["self time"], "The time in its own code.")
    same(set(browser.texts("#functions th.number")) - set(meanings), set())
    lefts = [node.rect["x"] for node in browser.find_elements("css selector", "#tree td button")]
    same(cells("tree", "function")[:4], ["main", "decode", "idct", "memcpy"])
    assert lefts[0] < lefts[1] < lefts[2] == lefts[3]


def test_tables_sort_by_number_and_by_text_and_filter():
    show(recording("player"))
    sort_by("functions", "total_ns")
    falling = [f"{ms} ms" for ms in (168, 120, 90, 47, 40, 37, 3)]
    same(cells("functions", "total_ns"), falling)
    sort_by("functions", "total_ns")
    same(cells("functions", "total_ns"), falling[::-1])
    sort_by("functions", "function")
    same(cells("functions", "function")[:3], ["decode", "idct", "main"])
    tree = cells("tree", "function")
    for clicks in range(3):
        sort_by("tree", "calls")
        same(cells("tree", "function") == tree, clicks == 2)
    for text, found in (("  DRAIN ", {"drain"}), (" 1504 mb/s ", {"play"}),
                        ("1504.00", {"play"}), ("no such", set())):
        browser.one("#phases input").send_keys(Keys.BACKSPACE * 12, text)
        same(set(cells("phases", "phase")), found)


def test_addresses_sort_by_value():
    rec = recfile.Recording()
    rec.space()
    stream = rec.stream()
    for time, address in enumerate((0xc000c8a0, 0xc00082e8, 0xf00, 0xc0010000)):
        stream.enter(10 * time, address)
        stream.exit(10 * time + 5, address)
    show(rec.save("r.rec"))
    sort_by("functions", "function")
    same(cells("functions", "function"), ["0xf00", "0xc00082e8", "0xc000c8a0", "0xc0010000"])


def test_figures_that_differ_say_why():
    rec = recfile.Recording()
    rec.space()
    rec.object("/bin/a", 0x1000, 0x2000, symbols={"main": 0x1000})
    stream = rec.stream(cost=((100,), (50,), ()))
    stream.enter(0, 0x1000)
    stream.exit(1000, 0x1000)
    show(rec.save("r.rec"))
    same(cells("functions", "self_ns"), ["900 ns"])
    for section in "functions", "flame-graph":
        assert re.search("The hooks' cost, 1.0 ns in the whole recording, is taken off here",
                         browser.one("#" + section).text), browser.one("#" + section).text
    point_at(5e-7, ".calls canvas").perform()
    same(browser.one(".tip").text.split("\n")[1:],
         ["main: 1 \u00b5s", "Elapsed time. The tables take the hooks' cost off."])


def test_graphs_search_zoom_and_keep_the_zoom_for_another_weight():
    show(recording("player"))
    for graph, matches in ("#flame-graph", 3), ("#callers-graph", 1):
        browser.one(graph + " input").send_keys("MemCpy")
        same(browser.texts(graph + " .match text"), ["memcpy"] * matches)
        same(browser.texts(graph + " output")[1], "Matched 22.93%")
    click("#flame-graph .frame text", "show")
    same(frames(), ["all", "main", "show", "memcpy"])
    same(browser.one("#flame-graph .match:not(.hidden)").get_dom_attribute("width"), "75%")
    click("#flame-graph button", "calls")
    same(browser.texts("#flame-graph title")[0], "all (56 calls, 100.00%)")
    same(frames(), ["all", "main", "show", "memcpy"])
    same(browser.one("#flame-graph .match:not(.hidden)").get_dom_attribute("width"), "50%")


def save(section):
    node = browser.labelled(f"#{section} button", "Save CSV")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", node)
    name, text = browser.download(node)
    return name, csv_rows(text)


def test_a_saved_table_has_all_rows_and_marks_its_estimates():
    show(recording("player"), view="filter.phases=drain")
    name, rows = save("phases")
    wanted = [row for row in view(recording("player"), "summary") if row["phase"] != "[all]"]
    assert len(rows) > 20
    same((name, [(row["phase"], row["metric"], row["mean"]) for row in rows]),
         ("phases.csv", [(row["phase"], row["metric"], row["mean"]) for row in wanted]))
    same({(row["phase"], row["metric"]) for row in rows if "mean" in row["estimates"].split()},
         {("play", "instructions"), ("play", "ipc")})
    same(browser.texts("section:has(table) h2"),
         browser.texts("section:has(table):has(.head > button) h2"))


def test_the_plotted_range_can_be_saved():
    show(recording("player"), "--from=67.5ms", view="plots=ddr_mb_s&to=0.071")
    same([(row["end_s"], row["mean"], row["estimates"]) for row in save("timeline")[1]],
         [("0.068", "208", "mean min max"), ("0.069", "208", ""), ("0.07", "1504", ""),
          ("0.071", "208", "")])


def test_hostile_names_stay_text():
    show(recording("hostile"))
    same(sorted(cells("functions", "function")), sorted(SHOWN))
    same(sorted(frames()), sorted(["all", *SHOWN]))
    same(browser.texts(".warning")[0], SHOWN[2])
    same(browser.texts(".facts b")[0], SHOWN[0])
    assert SHOWN[2] in legend()
    point_at(0.0035, ".marks").click().perform()
    assert SHOWN[2] in browser.one("#selection").text
    click("#selection button", "All of the time")
    click("#functions td button", SHOWN[2])
    same(browser.texts("#function h2"), [SHOWN[2]])
    same(sorted(row["function"] for row in save("functions")[1]),
         sorted("'" * (name[0] in "=@") + name for name in SHOWN))
    same((len(browser.texts("script")), browser.texts("img")), (4, []))


def test_a_trace_in_cycles_has_an_axis_in_cycles():
    show(recording("in_cycles", 0))
    same((window(), tiles()["duration"]), ([0, 3600], "3,600 cycles"))
    same(browser.texts("#flame-graph title")[0], "all (3,600 cycles, 100.00%)")


def test_a_burst_of_one_sample_in_a_minute_can_be_seen():
    show(recording("long"), view="plots=ddr_mb_s")
    assert painted(".plot", 30, GREEN) > 0.8 > 0.2 > painted(".plot", 31, GREEN)
    assert "A point stands for up to" in browser.one("#timeline").text


def test_a_crowded_recording_says_what_is_left_out():
    show(recording("crowded"))
    assert "15,003 more rows" in browser.one("#functions").text
    assert "578 slices" in browser.one("#timeline").text
    assert "not drawn" in browser.one("#flame-graph .note").text


def colours():
    fills = browser.execute_script("""return [...document.querySelectorAll(".frame rect")]
        .map(rect => getComputedStyle(rect).fill)""")
    levels = [[int(n) for n in re.findall(r"\d+", fill)] for fill in fills]
    return {name: "red" if red > blue + 20 else "blue" if blue > red + 20 else "grey"
            for name, (red, _, blue) in zip(frames(), levels)}


def test_a_comparison_has_its_verdicts_and_a_graph_coloured_by_change():
    peemu("diff", recording("build", False), recording("build", True), "--fail=idct.self_ns:10%",
          "-o", "diff.html", status=1)
    browser.open("diff.html")
    assert "idct" in browser.one(".alert").text
    same(colours(), {"all": "grey", "main": "grey", "decode": "grey", "idct": "red",
                     "show": "blue", "<b>mix": "grey"})
    assert ("idct: itself 4 ms to 9 ms (+125.00%); with its callees 4 ms to 9 ms (+125.00%)"
            in browser.texts(".frame title"))
    for side, width in ("old", "25%"), ("new", "45%"):
        click("#flame-graph button", side)
        same(browser.labelled(".frame text", "idct").find_element("xpath", "..")
             .get_dom_attribute("width"), width)
    assert "idct" in cells("changes", "name")


def test_a_comparison_of_several_sampled_runs_leaves_chance_grey():
    for side, slow in ("old", False), ("new", True):
        os.mkdir(side)
        for number in range(3):
            shutil.copy(recording("sampled_run", slow, number), side)
    rows = csv_rows(peemu("diff", "old", "new", "--format=csv")[0])
    peemu("diff", "old", "new", "-o", "diff.html")
    browser.open("diff.html")
    same(colours(), {"all": "grey", "main": "grey", "a": "red", "b": "grey", "c": "grey"})
    titles = dict(title.split(": itself ") for title in browser.texts(".frame title"))
    for name in "abc":
        mean = next(float(row["new"]) for row in rows
                    if (row["name"], row["metric"]) == (name, "self_ns"))
        near(float(re.search(r" to ~([\d.]+) ms", titles[name])[1]), mean / 1e6, 1e-3)


def test_an_svg_file_zooms_and_searches():
    show(recording("player"), ending=".svg")
    click(".frame text", "mix")
    same(frames(""), ["all", "mix", "memcpy"])
    browser.execute_script("""const script = document.createElementNS(
        document.documentElement.namespaceURI, "script");
        script.textContent = "window.prompt = () => 'memcpy'";
        document.documentElement.append(script)""")
    browser.one("#search").click()
    same(browser.texts("#search"), ["Matched 22.93%"])


main(globals())
