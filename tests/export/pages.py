# SPDX-License-Identifier: GPL-2.0
"""What the tests of the HTML pages share. Each of them runs in both browsers."""
import tap
from browser import Chromium, Firefox
from command import report
from selenium.webdriver import ActionChains
from tap import same

GUTTER = 76
# How the title of a number ends, if it is marked.
MARK = " (an estimate)"


class Current:
    """Stands for the browser that is under test."""

    def __init__(self):
        self.driver = None

    def __getattr__(self, name):
        return getattr(self.driver, name)

    def use(self, kind):
        if not isinstance(self.driver, kind):
            self.close()
            self.driver = kind()
        self.driver.screen()

    def close(self):
        if self.driver:
            self.driver.quit()
        self.driver = None


browser = Current()


def main(names):
    def within(kind, test):
        def run():
            browser.use(kind)
            test()
            same(browser.trouble(), [])

        return run

    try:
        tap.main({f"{name}_in_{kind.__name__}": within(kind, test)
                  for kind in (Chromium, Firefox)
                  for name, test in names.items() if name.startswith("test_")})
    finally:
        browser.close()


def show(path, *args, ending=".html", view=""):
    report(path, *args, "-o", "page" + ending)
    browser.open("page" + ending, view)
    same(browser.trouble(), [])


def actions():
    return ActionChains(browser.driver, duration=0)


def click(selector, text):
    """Clicks where a user would, clear of the bars that stay in view."""
    node = browser.labelled(selector, text)
    centre(node)
    actions().click(node).perform()
    browser.settle()


def centre(node):
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", node)
    browser.settle()


def window():
    """The selected range in seconds, once all of the page shows it."""
    browser.settle()
    return [float(value) for value in browser.execute_script(
        "return [...document.querySelectorAll('#timeline .head input')].map(e => e.value)")]


def offset(seconds):
    """From the middle of a strip."""
    start, end = window()
    width = browser.one(".timeline").size["width"]
    return round(GUTTER + (width - GUTTER) * (seconds - start) / (end - start) - width / 2)


def point_at(seconds, strip=".plot", dy=0):
    centre(browser.one(strip))
    return actions().move_to_element_with_offset(browser.one(strip), offset(seconds), dy)


def legend():
    return dict(zip(browser.texts("#timeline .strip:has(.plot) h3"),
                    browser.texts(".strip:has(.plot) .key:first-of-type span")))


def tiles():
    return dict(browser.execute_script("""return [...document.querySelectorAll(".tiles div")]
        .map(tile => [tile.firstChild.data, tile.children[0].textContent])"""))


def table(section, what="textContent"):
    """Its rows, by the columns' names in CSV. A number's title has all its digits."""
    return browser.execute_script("""
        const [section, what] = arguments;
        const names = [...document.querySelectorAll(`#${section} th`)].map(e => e.dataset.name);
        return [...document.querySelectorAll(`#${section} tbody tr`)].map(row =>
            Object.fromEntries([...row.cells].map((e, i) => [names[i], e[what] || e.textContent])));
        """, section, what)


def cells(section, name):
    return [row[name] for row in table(section)]


def sort_by(section, name):
    node = browser.one(f"#{section} th[data-name='{name}'] button")
    centre(node)
    node.click()


def frames(graph="#flame-graph"):
    """Their names, from left to right and then from the root outwards."""
    return browser.execute_script("""
        const place = (node, name) => parseFloat(node.getAttribute(name));
        const up = arguments[0].includes("callers") ? 1 : -1;
        return [...document.querySelectorAll(`${arguments[0]} .frame:not(.hidden)`)]
            .sort((a, b) => Math.round(100 * (place(a, "x") - place(b, "x"))) ||
                up * (place(a, "y") - place(b, "y")))
            .map(node => node.querySelector("text").textContent);
        """, graph)


def painted(selector, seconds, pick="alpha > 200"):
    """How far up a strip's canvas has such a pixel at that time, as a share of its height."""
    start, end = window()
    return browser.execute_script(f"""
        const [canvas, share, gutter] = arguments;
        const x = gutter + (canvas.width - gutter) * share;
        const pen = new OffscreenCanvas(7, canvas.height).getContext("2d");
        pen.drawImage(canvas, Math.round(3 - x), 0);
        const {{ data }} = pen.getImageData(0, 0, 7, canvas.height);
        const at = data.findIndex((red, i) => {{
            const [green, blue, alpha] = data.slice(i + 1, i + 4);
            return i % 4 === 0 && ({pick});
        }});
        return at < 0 ? 0 : 1 - at / data.length;
        """, browser.one(selector + " canvas"), (seconds - start) / (end - start), GUTTER)
