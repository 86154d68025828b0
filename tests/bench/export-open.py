# SPDX-License-Identifier: GPL-2.0
"""
usage: export-open.py PAGE [Firefox]

Prints the seconds from asking for a report to its painted plots, and how many of them
Chromium's thread spent on a CPU. Then prints the ms from a selection until what is in
view is painted, as the median and the worst of seven ranges, and the median ms until the
rest is. Each is the median of three loads.
"""
import sys
from statistics import median

import browser as browsers

PAINTED = "const painted = done => requestAnimationFrame(() => setTimeout(done));"
RANGES = (0.01, 0.99), (0.2, 0.7), (0.5, 0.6), (0.33, 0.34), (0.05, 0.9), (0.8, 0.8001), (0, 1)


def busy(browser):
    if not isinstance(browser, browsers.Chromium):
        return 0
    return next(metric["value"] for metric in
                browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
                if metric["name"] == "ThreadTime")


def select(browser, start, end):
    browser.settle()
    return browser.execute_async_script(PAINTED + """
        const [hash, done] = arguments;
        const start = performance.now(), times = [];
        const check = () => painted(() => {
            times.push(performance.now() - start);
            if (document.querySelector("[aria-busy]"))
                check();
            else
                done([times[0], times.pop()]);
        });
        addEventListener("popstate", check, { once: true });
        location.hash = hash;
        """, f"from={start:.9f}&to={end:.9f}")


def load(browser):
    browser.screen(height=720)
    if isinstance(browser, browsers.Chromium):
        browser.execute_cdp_cmd("Performance.enable", {})
    browser.open(sys.argv[1])
    wait = browser.execute_async_script(PAINTED + "painted(() => arguments[0](performance.now()))")
    cost = busy(browser)
    length = float(browser.execute_script("return document.querySelector('[name=to]').value"))
    browser.execute_script("document.querySelector('#timeline').scrollIntoView()")
    seen, whole = zip(*(select(browser, start * length, end * length) for start, end in RANGES))
    assert browser.texts(".timeline canvas") and not browser.trouble()
    return wait / 1000, cost, median(seen), max(seen), median(whole)


loads = []
for _ in range(3):
    with getattr(browsers, [*sys.argv, "Chromium"][2])() as opened:
        loads.append(load(opened))
print(*(round(median(figures), 2) for figures in zip(*loads)))
