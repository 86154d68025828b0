# SPDX-License-Identifier: GPL-2.0
"""Prints the seconds from asking for a report to its painted plots: the median of 3."""
import sys

from browser import Browser

times = []
with Browser(height=1000) as browser:
    for _ in range(3):
        browser.open(sys.argv[1])
        times.append(browser.execute_async_script(
            "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"))
        assert browser.texts(".plot canvas") and not browser.trouble()
print(round(sorted(times)[1] / 1000, 2))
