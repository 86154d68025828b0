#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The sensors on the HTML report's timeline, in Chromium."""

from browser import Chromium
from command import report
from made_board import COOL, HOT, board
from tap import main, same


def test_the_page_plots_each_sensor_that_moved_and_keeps_its_name_as_text():
    report(board([COOL] * 5 + [HOT] * 5, rail="<b>in").save("r.rec"), "-o", "page.html")
    with Chromium() as browser:
        browser.open("page.html")
        same(browser.trouble(), [])
        same(browser.texts("#timeline .strip:has(.plot) h3"),
             ["freq_mhz", "cooling_state", "temp_c", "power_w"])
        keys = browser.texts(".strip:has(.plot) .key")
    assert any(key.startswith("cpu1-2 limit") for key in keys), keys
    assert keys[-1].startswith("<b>in") and keys[-1].endswith("~4 W"), keys


main(globals())
