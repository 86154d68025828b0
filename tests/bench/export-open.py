# SPDX-License-Identifier: GPL-2.0
"""
Prints the seconds from asking for a report to its painted plots, and how many
of them the page's thread spent on a CPU. Each is the median of three loads.
"""
import sys
from statistics import median

from browser import Browser

waits, costs = [], []
for _ in range(3):
    with Browser(height=1000) as browser:
        browser.execute_cdp_cmd("Performance.enable", {})
        browser.open(sys.argv[1])
        waits.append(browser.execute_async_script(
            "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"))
        costs += [metric["value"] for metric in
                  browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
                  if metric["name"] == "ThreadTime"]
        assert browser.texts(".timeline canvas") and not browser.trouble()
print(round(median(waits) / 1000, 2), round(median(costs), 2))
