#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""A selection in the HTML report: how it is made and kept, and its figures beside the command's."""
import os
import random
import shlex

from binaries import build
from command import csv_rows, functions, peemu
from fixtures import recording
from pages import (MARK, browser, cells, click, frames, legend, main, painted, point_at, show,
                   sort_by, table, tiles, window)
from tap import same

KEYS = {"summary": ["metric"], "regions": ["region"], "functions": ["function", "module"],
        "modules": ["module"], "callers": ["function", "caller"],
        "processes": ["process"], "threads": ["thread"]}


def check_view(path, name):
    """Runs the command that the page gives. A figure with no mark must be the same there."""
    _, _, title, *args = shlex.split(browser.one(f"#{name} code").get_attribute("textContent"))
    same(title, os.path.basename(path))
    theirs = {tuple(row[key] for key in KEYS[name]): row
              for row in csv_rows(peemu("report", path, *args, "--format=csv")[0])
              if row.get("phase", "[all]") == "[all]"}
    exact = marked = 0
    for row in table(name, "title"):
        other = theirs.pop(tuple(row[key] for key in KEYS[name]), None)
        if not other:
            assert name == "summary" or any(MARK in cell for cell in row.values()), (args, row)
            continue
        for column in set(row) & set(other) - set(KEYS[name]) - {"note", "unit"}:
            where = args, column, row, other
            if row[column].endswith(MARK):
                marked += 1
            elif row[column] in ("not measured", "") or other[column] == "":
                assert row[column].replace("not measured", "") == other[column], where
            elif row[column] != other[column]:
                # The plots keep four digits, and the page rounds once more.
                share = 1e-3 if name == "summary" and column in ("mean", "peak") else 0
                step = 10**-len(other[column].partition(".")[2])
                assert abs(float(row[column]) - float(other[column])) <= \
                    max(share * float(other[column]), 1.01 * step), where
            exact += not row[column].endswith(MARK)
    # The command also lists a call that ends just as the range begins.
    assert name == "summary" or all(row.get("total_ns") == "0" for row in theirs.values()), theirs
    return exact, marked


def select(start, end, process=""):
    browser.execute_script("location.hash = arguments[0]",
                           f"from={start:.9f}&to={end:.9f}&process={process}")
    browser.settle()


def test_calls_and_regions_have_the_commands_figures():
    path, draw = recording("player"), random.Random(1)
    show(path)
    ranges = [(0.02, 0.15), (0.069, 0.075), (0.115, 0.165)]
    for start, end in ranges + [sorted(draw.uniform(0, 0.16) for _ in "ab") for _ in range(4)]:
        select(start, end)
        for name in "summary", "regions", "functions", "modules", "callers":
            exact, marked = check_view(path, name)
            assert exact or (start, end) not in ranges, name
    select(0.069, 0.075)
    same([(row["function"], row["self_ns"]) for row in table("functions")],
         [("idct", "4 ms"), ("decode", "2 ms"), ("main", "0 ns")])
    same(frames(), ["all", "main", "decode", "idct"])
    same(browser.texts("#flame-graph title")[0], "all (6 ms, 100.00%)")


def test_samples_and_processes_have_the_commands_figures():
    path = recording("two_programs", 200, False)
    show(path)
    for start, end, process in ((0.1, 0.14, ""), (0.09, 0.11, ""), (0.0905, 0.1507, ""),
                                (0.05, 0.12, 20), (0, 0.2, 10)):
        select(start, end, process)
        for name in "summary", "functions", "modules", "callers", "processes", "threads":
            assert sum(check_view(path, name)), name
    select(0.09, 0.11)
    same(check_view(path, "processes")[1], 0)
    assert "too coarse" not in browser.one("#processes").text


def test_data_that_is_too_coarse_gives_estimates_and_the_command():
    path = recording("long")
    show(path, view="from=29.9951&to=30.0009")
    assert tiles()["DDR traffic"].startswith("~")
    assert "too coarse" in browser.one("header").text
    same(browser.texts("header code")[-1],
         "peemu report long.rec --from 29.9951 --to 30.0009 --view summary")
    for name in "summary", "processes":
        assert check_view(path, name)[1]


def test_the_command_has_the_reports_own_options():
    path = recording("player")
    show(path, "--weight=instructions", "--sysroot=.", "-A")
    select(0.02, 0.15)
    assert check_view(path, "functions")[0]
    same(browser.texts("#functions code, #summary code"),
         [f"peemu report player.rec --sysroot . --from 0.02 --to 0.15 {rest}"
          for rest in ("-A --view summary", "--view functions --weight instructions")])
    path = recording("two_programs", 200, False)
    show(path, "--process=app")
    select(0.09, 0.11)
    same((cells("processes", "process"), check_view(path, "processes")[1]), (["app"], 0))
    point_at(0.105, ".processes canvas").perform()
    assert "a process that this page leaves out" in browser.one(".tip").text


def test_a_process_that_was_not_traced_says_where_its_samples_are():
    show(recording("calls_and_samples"), view="process=20")
    same(table("functions"), [])
    for words in "make a report with --profile samples", "--process 20 --profile calls":
        assert words in browser.one("#functions").get_attribute("textContent")


def test_totals_hold_over_hotplug_turns_and_the_end_of_the_samples():
    def total(metric):
        return next(row["total"] for row in table("summary") if row["metric"] == metric)

    for path, start, end, metric, wanted in (
            (recording("unplugged", 15, 500), 0.004, 0.018, "cycles", "22,500"),
            (recording("rotated"), 0.004, 0.02, "misses", "~160"),
            (recording("calls_and_samples"), 0.01, 0.021, "cycles", "~10 M"),
            (recording("calls_and_samples"), 0.01, 0.028, "cycles", "n/a")):
        show(path)
        select(start, end)
        same(total(metric), wanted)
        check_view(path, "summary")


def test_a_summary_has_the_commands_rows_and_peak_times():
    show(recording("late_ddr"), view="to=0.0025")
    same([row["peak_time_s"] for row in table("summary") if row["metric"] == "cycles"],
         ["0.002500 s"])
    show(recording("stall"), view="from=0.015")
    same(cells("summary", "metric"), ["mhz", "cycles", "misses"])


def test_another_pmus_event_has_its_unit_and_its_total():
    for view, wanted in ("", ("10 MB", "25 MB/s")), ("from=0.1&to=0.3", ("~5 MB", "25 MB/s")):
        show(recording("other_pmu"), view=view)
        same([(row["total"], row["mean"]) for row in table("summary")
              if row["metric"] == "bus/read/"], [wanted])
        same(tiles()["bus/read/"], "25 MB/s")


def test_an_exec_and_a_reused_id():
    path = recording("reused_id")
    show(path)
    for end, names in (0.004, "sh"), (0.008, "ls"), (0.016, "ls, then cat"):
        select(0.001, end, 30)
        assert f"process {names} (30)" in browser.one("#selection").text
        same(tiles()["load, of one CPU"], "50.00%")
        same(check_view(path, "threads")[1], 0)
    same(browser.texts(".processes .key"), ["cat", "ls", "sh"])


def test_what_the_page_leaves_out_makes_the_rest_estimates():
    for name, start, end, views in (("many_threads", 0, 0.09, ["processes"]),
                                    ("crowded", 1e-9, 0.001, ["modules"]),
                                    ("two_tracers", 1e-9, 11e-6, ["functions"])):
        show(recording(name))
        select(start, end)
        for view in views:
            assert check_view(recording(name), view)[1], name


def test_with_no_samples_the_summary_follows_the_process():
    show(recording("two_tracers"), view="process=100")
    same((cells("summary", "total")[0], browser.texts("#summary .scope")),
         ("9.8 \u00b5s", ["all of the time, process (100)"]))
    same(browser.texts("#summary code"),
         ["peemu report two_tracers.rec --process 100 --view summary -o summary.html"])


def test_a_share_of_an_estimate_is_marked():
    show(recording("player"), view="from=0.069&to=0.075&weight=instructions")
    same([title for title in browser.texts("#flame-graph title")[1:] if ", ~" not in title], [])
    browser.one("#flame-graph input").send_keys("idct")
    assert browser.texts("#flame-graph output")[1].startswith("Matched ~")


def test_a_functions_share_is_that_of_all_its_phases():
    path = recording("two_programs", 200, False)
    share = functions(path, "total_pct")["b"][0]
    for option in "--phases", "--threads", "--view=modules":
        show(path, option, view="function=b")
        assert f"~{share:.2f}% with its callees" in browser.one("#function").text, option


def test_a_drag_selects_for_the_whole_page_and_a_double_click_resets():
    show(recording("player"))
    before = legend(), tiles(), table("functions"), frames()
    point_at(0.08).click_and_hold().perform()
    point_at(0.095).release().perform()
    same(window(), [0.08, 0.095])
    same((legend()["mhz"], tiles()["DDR traffic"], tiles()["duration"]),
         ("800 MHz", "352 MB/s", "15 ms"))
    same(browser.texts("#selection output"), ["Selected: 0.08000 s to 0.09500 s"])
    same([scope for scope in browser.texts(".scope") if "0.08000 s to 0.09500 s" not in scope],
         [""])
    same([text.split(":")[0] for text in browser.texts("header .finding")], ["play"])
    assert "mix" not in frames() + frames("#callers-graph") + cells("functions", "function")
    point_at(0.09).double_click().perform()
    same((window(), (legend(), tiles(), table("functions"), frames())), ([0, 0.2], before))


def test_a_click_selects_a_phase_a_mark_a_region_or_a_process():
    for seconds, strip, wanted in ((0.1, ".marks", [0.02, 0.15]), (0.15, ".marks", [0.15, 0.2]),
                                   (0.03, ".regions canvas", [0.023, 0.037])):
        show(recording("player"))
        point_at(seconds, strip).click().perform()
        same(window(), wanted)
    show(recording("two_programs"))
    point_at(0.12, ".processes canvas").click().perform()
    browser.settle()
    same(browser.texts("#selection output"), ["Selected: all of the time, process daemon (20)"])
    same((frames(), cells("threads", "thread")), (["all", "main", "c"], ["daemon"]))
    same(tiles()["load, of one CPU"], "20.00%")
    assert "daemon" in "".join(browser.texts("header .finding"))
    click("#selection button", "Every process")
    click("#processes td button", "app")
    assert "daemon" not in "".join(browser.texts("header .finding"))
    same(sorted(cells("threads", "thread")), ["app", "worker"])


def test_findings_phases_peaks_and_slow_instances_lead_to_the_timeline():
    def follow(selector, text):
        browser.open("page.html")
        click(selector, next(label for label in browser.texts(selector) if label.startswith(text)))
        browser.settle()
        assert 0 < browser.execute_script(
            "return document.querySelector('#timeline').getBoundingClientRect().top") < 1500
        return window()

    show(recording("player"))
    same(follow("header .finding button", "drain: "), [0.15, 0.2])
    same(follow("#findings td button", "play: "), [0.02, 0.15])
    same(follow("#phases td button", "play"), [0.02, 0.15])
    for selector in ".tiles button", ".legend button":
        same(follow(selector, "peak 1504 MB/s"), [0.064, 0.075])
    same(follow("#summary td button", "1504 MB/s"), [0.064, 0.075])
    show(recording("uneven"))
    same(follow("#regions td button", "#31: 18 ms"), [0.061, 0.079])
    same(follow("header .finding button", "frame #31"), [0.061, 0.079])
    same(follow("#slowest td button", "frame"), [0.061, 0.079])
    same(cells("functions", "function")[0], "reload")
    show(recording("uneven", 100000))
    same(follow("#regions td button", "#31: 17.8 ms"), [0.061, 0.079])


def test_a_function_shows_where_it_ran():
    show(recording("two_programs"))
    click("#functions td button", "a")
    assert painted(".chosen", 0.05) > 0.9 and not painted(".chosen", 0.12)
    click("#functions td button", "main")
    assert painted(".chosen", 0.05) > 0.9
    show(recording("uneven"))
    click("#flame-graph .frame text", "reload")
    click("#flame-graph button", "Show where reload ran.")
    assert painted(".chosen", 0.07) > 0.9 and not painted(".chosen", 0.03)


def test_a_function_opens_its_source_lines():
    binary = build()
    path = binary.record([i.address] for i in binary.code("walk", "main"))
    show(path)
    click("#functions td button", "walk")
    wanted = csv_rows(peemu("report", path, "--view=lines", "--function=walk", "--format=csv")[0])
    assert len(wanted) > 3
    same([(row["file"], row["line"]) for row in table("function")],
         [(row["file"], row["line"]) for row in wanted[:8]])
    browser.open("page.html", "function=walk&to=0.002")
    same(sum(int(count) for count in cells("function", "self_samples")), 2)


def test_a_link_a_reload_and_back_keep_the_view():
    def state():
        return (window(), list(legend()), frames(), table("functions"), browser.texts("#function h2"),
                browser.texts("[aria-pressed=true]"))

    show(recording("player"))
    states = [state()]
    for selector, text in (("#phases td button", "play"), ("#flame-graph .frame text", "show"),
                           ("#flame-graph button", "calls"), ("#timeline button", "All CPUs"),
                           ("#functions td button", "idct")):
        click(selector, text)
        assert state() not in states
        states.append(state())
    link = browser.current_url.partition("#")[2]
    browser.refresh()
    browser.wait_until_built()
    same(state(), states[-1])
    for wanted in states[-2::-1]:
        browser.back()
        browser.settle()
        same(state()[:4], wanted[:4])
    browser.open("page.html", link)
    same(state(), states[-1])


def test_a_reload_keeps_a_tables_order():
    show(recording("player"))
    sort_by("functions", "function")
    browser.refresh()
    browser.wait_until_built()
    same(cells("functions", "function")[:3], ["decode", "idct", "main"])


def test_a_damaged_link_shows_the_whole():
    for view in "from=0.1&to=0.0", "from=x&to=%E0&process=-", "weight=no&zoom.flame-graph=9999.x":
        show(recording("player"), view=view)
        same((window(), browser.texts("#flame-graph title")[0]), ([0, 0.2], "all (205 ms, 100.00%)"))


main(globals())
