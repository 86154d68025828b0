#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""xlsx, as openpyxl reads it."""
import ctypes.util
import io
import os
import re
import resource
import signal
import subprocess
import zipfile

import openpyxl
from command import export, report, view
from files import HERE
from fixtures import SHOWN, recording
from tap import main, same

VIEWS = ["findings", "summary", "samples", "regions", "slowest", "functions", "modules",
         "callers", "tree", "processes", "threads"]
EXCEL_ROWS = 2**20


def book(name, *args):
    return openpyxl.load_workbook(io.BytesIO(export(recording(name), "xlsx", *args)))


def column(sheet, name):
    return next(cells[1:] for cells in sheet.columns if cells[0].value == name)


def typed(text):
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return float(text)
    return text or None


def test_each_view_is_a_sheet_with_the_numbers_of_its_csv():
    sheets = book("player")
    same(sheets.sheetnames[:len(VIEWS) + 1], [*VIEWS, "recording"])
    for name in VIEWS:
        rows = view(recording("player"), name)
        same(list(sheets[name].values),
             [tuple(rows[0]), *(tuple(map(typed, row.values())) for row in rows)])


def test_each_sheet_has_filters_and_a_frozen_header():
    for sheet in book("player"):
        same((sheet.freeze_panes, sheet.auto_filter.ref), ("A2", sheet.dimensions))


def test_a_failure_comes_first_and_a_split_total_is_an_estimate():
    sheets = book("crashed", "--from=10.25ms", "--to=12ms")
    same((sheets["summary"]["A2"].value, sheets["recording"]["A2"].value), ("failure", "failure"))
    assert "signal 11" in sheets["warnings"]["A2"].value
    total = column(sheets["summary"], "total")[4]
    same((total.value, total.number_format), (15750, r"\~#,##0"))


def test_a_library_that_lacks_a_function_is_named():
    subprocess.run(["gcc", "-shared", "-xc", "/dev/null", "-o",
                    ctypes.util.find_library("xlsxwriter")], check=True)
    done = report(recording("player"), "-o", "out.xlsx", status=1,
                  env={**os.environ, "LD_LIBRARY_PATH": "."})
    assert b"libxlsxwriter has no " in done.stderr and not os.path.exists("out.xlsx"), done


def test_an_estimate_is_a_number_that_shows_a_tilde():
    sheet = book("player")["summary"]
    exact, estimate = column(sheet, "mean")[:2]
    same((estimate.value, estimate.number_format), (350e6, r"\~#,##0"))
    same(exact.number_format, "#,##0")


def test_only_views_with_data_or_the_one_asked_for_have_sheets():
    same(book("samples_only").sheetnames[:6],
         ["findings", "summary", "samples", "processes", "threads", "recording"])
    same(book("player", "--view", "tree").sheetnames[:2], ["tree", "recording"])


def test_hostile_names_stay_text():
    sheets = book("hostile")
    for sheet, name in ("functions", "function"), ("regions", "region"):
        same(sorted(cell.value for cell in column(sheets[sheet], name)), sorted(SHOWN))
    same(sheets["warnings"]["A2"].value, SHOWN[2])
    # openpyxl would not show what Excel makes of these.
    with zipfile.ZipFile(io.BytesIO(export(recording("hostile"), "xlsx"))) as files:
        for name in files.namelist():
            assert not re.search(rb"<f[ >]|_x[0-9a-fA-F]{4}_", files.read(name)), name


def test_rows_past_the_limit_go_on_in_another_sheet():
    with open("long.xlsx", "wb") as out:
        done = subprocess.run([HERE / "long-sheet", str(EXCEL_ROWS + 1)], stdout=out,
                              stderr=subprocess.PIPE, check=True)
    assert b'go on in "long 2"' in done.stderr, done.stderr
    with zipfile.ZipFile(out.name) as files:
        first = files.read("xl/worksheets/sheet1.xml")
    same(first.count(b"<v>"), EXCEL_ROWS - 1)
    assert b'r="A1048576" s="2"><v>1048574</v>' in first[-1000:]
    sheets = openpyxl.load_workbook(out.name, read_only=True)
    same(list(sheets["long 2"].values),
         [("n",), (EXCEL_ROWS - 1,), (EXCEL_ROWS,), (2**53,), (str(2**53 + 1),)])


def test_no_room_for_the_rows_is_a_failure_and_leaves_no_file():
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    out = "cut.xlsx"
    with zipfile.ZipFile(io.BytesIO(export(recording("player"), "xlsx"))) as files:
        largest = max(info.file_size for info in files.infolist())
    # The rows do not fit; then they do, but the finished sheet does not.
    for size in largest // 2, largest - 10:
        done = report(recording("player"), "-o", out, status=1, preexec_fn=limit,
                      restore_signals=False)
        assert b"TMPDIR" in done.stderr and not os.path.exists(out)


def test_only_a_workbook_needs_its_library():
    with open(ctypes.util.find_library("xlsxwriter"), "w") as library:
        library.write("broken")
    env = dict(os.environ, LD_LIBRARY_PATH=os.getcwd())
    report(recording("player"), "-o", "page.html", env=env)
    assert b"install libxlsxwriter" in report(recording("player"), "-o", "none.xlsx", status=1,
                                              env=env).stderr
    assert not os.path.exists("none.xlsx")


main(globals())
