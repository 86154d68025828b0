#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The HTML report's data, and the page and the SVG files at work in Chromium."""
import atexit
import re

import readers
from browser import Browser
from command import export, report, view
from fixtures import MS, SHOWN, SPIKE, UNCOUNTED, recording
from selenium.webdriver import ActionChains, Keys
from tap import main, near, same

GUTTER = 76
browser = Browser()
atexit.register(browser.quit)


def show(path, *args, ending=".html"):
    report(path, *args, "-o", "page" + ending)
    browser.open("page" + ending)
    same(browser.trouble(), [])


def data(name):
    return readers.page_data(export(recording(name), "html"))


def window():
    return [float(time) for time in re.findall(r"[\d.]+", browser.one("#timeline output").text)]


def point_at(seconds, strip=".plot", dy=0):
    start, end = window()
    width = browser.one(".timeline").size["width"]
    x = GUTTER + (width - GUTTER) * (seconds - start) / (end - start)
    return ActionChains(browser, duration=0).move_to_element_with_offset(
        browser.one(strip), round(x - width / 2), dy)


def legend():
    return dict(zip(browser.texts("#timeline .strip:has(.plot) h3"),
                    browser.texts(".strip:has(.plot) .key:first-of-type span")))


def ink(plot, seconds):
    """How far up a plot is painted in its line's green, as a share of its height."""
    start, end = window()
    return browser.execute_script("""
        const [plot, share, gutter] = arguments;
        const canvas = document.querySelectorAll(".plot")[plot].querySelector("canvas");
        const x = gutter + (canvas.width - gutter) * share;
        const pen = new OffscreenCanvas(7, canvas.height).getContext("2d");
        pen.drawImage(canvas, Math.round(3 - x), 0);
        const { data } = pen.getImageData(0, 0, 7, canvas.height);
        const at = data.findIndex((red, i) => i % 4 === 0 && data[i + 1] > red + 60);
        return 1 - at / data.length;
        """, plot, (seconds - start) / (end - start), GUTTER)


def cells(section, name):
    number = browser.texts(f"#{section} th").index(name) + 1
    return browser.texts(f"#{section} td:nth-child({number})")


def test_the_page_has_every_part_with_no_error_and_no_request():
    show(recording("player"))
    same(browser.texts("nav a"),
         ["Timeline", "Flame graph", "Callers graph", "Findings", "Summary", "Phases", "Regions",
          "Slowest", "Functions", "Modules", "Callers", "Tree", "Processes", "Threads",
          "Recording"])
    same(browser.texts("header .finding"),
         [finding["text"] for finding in view(recording("player"), "findings")])
    same(browser.texts(".tiles b")[:3], ["200 ms", "3", "140 M"])
    same(legend()["ddr_mb_s"], "286.5 MB/s, peak 1504 MB/s")
    assert re.search("Red marks.*Amber marks", browser.one("#timeline .note").text)
    for name in "regions", "functions", "modules", "callers", "tree":
        rows = view(recording("player"), name)
        for column in rows[0]:
            same([text.replace(",", "").replace("n/a", "") for text in cells(name, column)],
                 [row[column] for row in rows])


def test_a_drag_zooms_every_plot_and_a_double_click_resets():
    show(recording("player"))
    before = legend()
    point_at(0.08).click_and_hold().perform()
    point_at(0.095).release().perform()
    for got, wanted in zip(window(), (0.08, 0.095)):
        near(got, wanted, 0.01)
    same((legend()["mhz"], legend()["ddr_mb_s"]), ("800 MHz", "352 MB/s"))
    browser.one(".timeline").send_keys(Keys.ARROW_LEFT * 4)
    assert ink(1, (SPIKE - 0.5) / 1000) > 0.8 > 0.3 > ink(1, 0.072)
    point_at(0.07).double_click().perform()
    same((window(), legend()), ([0, 0.2], before))
    same(browser.trouble(), [])


def test_pointing_reads_values_marks_slices_and_gaps():
    show(recording("player"))
    point_at((SPIKE - 0.5) / 1000).perform()
    same(legend()["ddr_mb_s"], "1504 MB/s")
    for seconds, strip, text in ((0.02, ".marks", "play"),
                                 (0.01, ".regions canvas", "frame: 14 ms"),
                                 (0.01, ".calls canvas", "idct: 9 ms"),
                                 (0.125, ".plot", "cpu1 gaps: a value was not counted")):
        point_at(seconds, strip, 4 * (strip == ".calls canvas")).perform()
        assert text in browser.one(".tip").text, browser.one(".tip").text
    same(browser.texts(".strip:has(.plot) .key span")[-1], "n/a")


def test_other_series_and_the_sum_can_be_plotted():
    show(recording("player"))
    browser.labelled(".chooser label", "cycles").click()
    browser.labelled(".chooser label", "mhz").click()
    browser.labelled("#timeline button", "All CPUs").click()
    assert "mhz" not in legend()
    same(legend()["cycles"], "700.1 M/s, peak 900.2 M/s")
    same(browser.trouble(), [])


def test_an_offline_cpu_is_not_plotted_and_not_in_its_mean():
    for back in 15, 99:
        show(recording("unplugged", back, 500))
        same(browser.texts(".strip:has(.plot) .key span")[:4], ["1 MHz", "2 MHz", "1", "0.5"])
        point_at(0.0145).perform()
        same(browser.texts(".strip:has(.plot) .key span")[:4], ["1 MHz", "n/a", "1", "n/a"])
        assert "cpu1 gaps: offline" in browser.one(".tip").text


def test_a_part_of_a_sample_is_an_estimate():
    show(recording("player"), "--from=10.25ms", "--to=10.75ms")
    same((legend()["mhz"], browser.texts(".tiles b")[:2]), ("~400 MHz", ["500 \u00b5s", "~250 k"]))
    # The legend's mean is of the whole samples, which the spike is not among.
    show(recording("player"), "--from=69.5ms", "--to=73ms")
    same(legend()["ddr_mb_s"], "208 MB/s, peak ~1504 MB/s")


def test_a_failure_comes_first():
    show(recording("crashed"))
    same(browser.texts("header p")[0],
         "failure: the command was killed by signal 11 (Segmentation fault)")
    same(browser.texts(".warning")[1:], ["an earlier warning"])


def test_more_cpus_than_colours_are_summed_at_first():
    show(recording("long", 1, 9))
    same(browser.texts("#timeline [aria-pressed=true]"), ["All CPUs"])
    same(len(browser.texts(".key")), len(legend()))
    browser.labelled("#timeline button", "Per CPU").click()
    same(len(browser.texts(".key")), 9 * (len(legend()) - 1) + 1)


def test_tables_sort_by_number_and_by_text_and_filter():
    show(recording("player"))
    browser.labelled("#functions th button", "self_ns").click()
    falling = [f"{ms * MS:,}" for ms in (90, 47, 30, 20, 10, 5, 3)]
    same(cells("functions", "self_ns"), falling)
    browser.labelled("#functions th button", "self_ns").click()
    same(cells("functions", "self_ns"), falling[::-1])
    browser.labelled("#functions th button", "function").click()
    same(cells("functions", "function")[:3], ["decode", "idct", "main"])
    tree = cells("tree", "function")
    for click in range(3):
        browser.labelled("#tree th button", "calls").click()
        same(cells("tree", "function") == tree, click == 2)
    browser.one("#phases input").send_keys("DRAIN")
    same(set(cells("phases", "phase")), {"drain"})


def test_graphs_search_zoom_and_change_their_weight():
    show(recording("player"))
    for graph, matches in ("#flame-graph", 3), ("#callers-graph", 1):
        browser.one(graph + " input").send_keys("MemCpy")
        same(browser.texts(graph + " .match text"), ["memcpy"] * matches)
        same(browser.one(graph + " output").text, "Matched 22.93%")
    browser.labelled("#flame-graph .frame text", "show").click()
    same(browser.texts("#flame-graph .frame:not(.hidden) text"),
         ["all", "main", "show", "memcpy"])
    same(browser.one("#flame-graph .match:not(.hidden)").get_dom_attribute("width"), "75%")
    browser.labelled("#flame-graph button", "calls").click()
    same(browser.texts("#flame-graph title")[0], "all (56 calls, 100.00%)")
    browser.one("#flame-graph input").send_keys(Keys.BACKSPACE * 6, "walk")
    same(browser.one("#flame-graph output").text, "Matched 5.36%")
    same(browser.trouble(), [])


def test_an_svg_file_zooms_and_searches():
    show(recording("player"), ending=".svg")
    browser.labelled(".frame text", "mix").click()
    same(browser.texts(".frame:not(.hidden) text"), ["all", "mix", "memcpy"])
    browser.execute_script("window.prompt = () => 'memcpy'")
    browser.one("#search").click()
    same(browser.texts("#search"), ["Matched 22.93%"])
    same(browser.trouble(), [])


def test_hostile_names_stay_text():
    show(recording("hostile"))
    same(sorted(cells("functions", "function")), sorted(SHOWN))
    same(sorted(browser.texts("#flame-graph .frame text")), sorted(["all", *SHOWN]))
    same(browser.texts(".warning")[0], SHOWN[2])
    same(browser.texts(".facts b")[0], SHOWN[0])
    assert SHOWN[2] in legend()
    point_at(0.003, ".marks").perform()
    assert SHOWN[2] in browser.one(".tip").text
    same((len(browser.texts("script")), browser.texts("img")), (3, []))
    same(browser.trouble(), [])


def test_a_trace_in_cycles_has_an_axis_in_cycles():
    show(recording("in_cycles", 0))
    same(browser.one("#timeline output").text, "0 to 3,600 cycles")
    same(browser.texts("#flame-graph title")[0], "all (3,600 cycles, 100.00%)")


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


def test_a_burst_of_one_sample_in_a_minute_can_be_seen():
    show(recording("long"))
    assert ink(1, 30) > 0.8 > 0.2 > ink(1, 31)
    assert "A point stands for up to" in browser.one("#timeline .note").text


def test_a_crowded_recording_says_what_is_left_out():
    page = data("crowded")
    spans = [span for row in page["calls"]["lanes"][0]["rows"] for span in row]
    assert len(spans) <= 24000
    same(sum(span[3] for span in spans) + page["calls"]["leftOut"], 25000 + 601 + 2)
    same([(end - start, count) for start, end, name, count, _ in spans
          if page["calls"]["names"][name] == "slow"], [(MS, 1)])
    show(recording("crowded"))
    assert "15,003 more rows" in browser.one("#functions .note").text
    assert "578 slices" in browser.one("#timeline .note").text
    assert "not drawn" in browser.one("#flame-graph .note").text


main(globals())
