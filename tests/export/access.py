#!/usr/bin/python3 -B
# SPDX-License-Identifier: GPL-2.0
"""The HTML report by keyboard and by touch, on small screens, and in each theme."""
import re

from fixtures import SPIKE, recording
from pages import (actions, browser, centre, frames, main, offset, painted, point_at, show, window)
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from tap import near, same

SCREENS = (390, 800), (1280, 720)


def press(*keys):
    actions().send_keys(*keys).perform()


def focused(selector):
    return browser.execute_script("return document.activeElement.matches(arguments[0])", selector)


def tab_to(selector):
    for _ in range(40):
        press(Keys.TAB)
        if focused(selector):
            return
    assert False, f"Tab does not reach {selector}"


def touch(strip, *times):
    """A tap, or a drag from one time to another."""
    node = browser.one(strip)
    centre(node)
    builder = ActionBuilder(browser.driver, mouse=PointerInput("touch", "finger"), duration=30)
    builder.pointer_action.move_to(node, offset(times[0]), 0).pointer_down()
    for time in times[1:]:
        builder.pointer_action.move_to(node, offset(time), 0)
    builder.pointer_action.pointer_up()
    builder.perform()
    browser.settle()


def box(selector):
    return browser.execute_script(
        "return document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)


def test_the_keyboard_selects_and_reads_values():
    show(recording("player"))
    tab_to("input[name=from]")
    press("40ms", Keys.TAB, "0.12", Keys.ENTER)
    same(window(), [0.04, 0.12])
    tab_to(".timeline")
    for keys, wanted in ("+", [0.06, 0.1]), (Keys.RIGHT, [0.07, 0.11]), ("-", [0.05, 0.13]):
        press(keys)
        same(window(), wanted)
    actions().key_down(Keys.SHIFT).send_keys(Keys.RIGHT).key_up(Keys.SHIFT).perform()
    assert "ddr_mb_s: 352 MB/s" in browser.one(".tip").text
    press("0")
    same((window(), browser.one(".tip").text), ([0, 0.2], ""))


def test_a_wrong_time_changes_nothing_and_says_why():
    show(recording("player"))
    for text, words in ("soon", "Give a time"), ("5", "must end after it starts"):
        browser.one("input[name=from]").send_keys(Keys.BACKSPACE * 5, text, Keys.ENTER)
        assert words in browser.execute_script("return document.activeElement.validationMessage")
        same(browser.texts("#selection output"), ["Showing the whole recording"])


def test_the_keyboard_reaches_frames_and_tables():
    show(recording("player"))
    press(Keys.TAB * 2)
    press(Keys.ENTER)
    tab_to("#flame-graph .frame")
    press(Keys.UP, Keys.UP, Keys.RIGHT)
    same(browser.one("#flame-graph .detail").text, "show (40 ms, 19.51%) in player")
    press(Keys.ENTER)
    same(frames(), ["all", "main", "show", "memcpy"])
    press(Keys.ESCAPE)
    assert "mix" in frames() and focused("#flame-graph .frame")
    tab_to("#findings td button")
    press(Keys.ENTER)
    same(window(), [0.02, 0.15])
    assert focused("#timeline")


def test_a_tap_shows_a_value_and_a_finger_selects():
    browser.screen(*SCREENS[0])
    show(recording("player"))
    touch(".plot", 0.04)
    assert "ddr_mb_s: 352 MB/s" in browser.one(".tip").text
    touch(".plot", 0.05, 0.08, 0.1)
    for got, wanted in zip(window(), (0.05, 0.1)):
        near(got, wanted, 0.03)
    touch(".marks canvas", 0.07)
    same(window(), [0.02, 0.15])


def test_a_tooltip_stays_in_the_window_and_never_goes_stale():
    for width, height in SCREENS:
        browser.screen(width, height)
        show(recording("hostile"))
        for seconds in 0.0001, 0.0025, 0.0168:
            point_at(seconds).perform()
            tip = box(".tip")
            assert 0 <= tip["left"] < tip["right"] <= width and 0 <= tip["top"] < tip["bottom"] <= height
    show(recording("player"), view="from=0.06&to=0.08")
    point_at((SPIKE - 0.5) / 1000).click().perform()
    assert "1504 MB/s" in browser.one(".tip").text
    press(Keys.RIGHT)
    assert "1504 MB/s" not in browser.one(".tip").text


def test_nothing_overflows_no_number_is_cut_and_names_stay_in_view():
    for screen in SCREENS:
        browser.screen(*screen)
        for name in "hostile", "two_programs":
            show(recording(name), view="from=0.002")
            same(browser.execute_script("""
                const { scrollWidth, clientWidth } = document.documentElement;
                const lines = node => {
                    const range = document.createRange();
                    range.selectNodeContents(node);
                    return new Set([...range.getClientRects()].map(box => box.bottom >> 4)).size;
                };
                return [scrollWidth - clientWidth,
                    ...[...document.querySelectorAll("td.number:not(:has(*)), .tiles b")]
                    .filter(node => node.scrollWidth > node.clientWidth || lines(node) > 1)
                    .map(node => node.textContent)];
                """), [0])
    browser.screen(*SCREENS[0])
    show(recording("player"))
    before = box("#functions td")["left"], box("#functions td + td")["left"]
    browser.execute_script("document.querySelector('#functions .scroll').scrollLeft = 300")
    same((box("#functions td")["left"], box("#functions td + td")["left"]),
         (before[0], before[1] - 300))
    same(browser.texts("#functions td")[0], "idct")


def luminance(colour):
    parts = [int(n) / 255 for n in re.findall(r"\d+", colour)[:3]]
    return sum(weight * (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055)**2.4)
               for weight, part in zip((0.2126, 0.7152, 0.0722), parts))


def test_text_can_be_read_in_each_theme():
    for dark, contrast in (False, False), (True, False), (False, True), (True, True):
        browser.screen(*SCREENS[1], dark, contrast)
        show(recording("player"), view="from=0.01&function=idct")
        same(browser.execute_script("return matchMedia('(forced-colors: active)').matches"), contrast)
        pairs = browser.execute_script("""
            const behind = node => {
                const colour = getComputedStyle(node).backgroundColor;
                return colour.startsWith("rgba") ? behind(node.parentElement) : colour;
            };
            return Object.fromEntries([...document.querySelectorAll("body *")]
                .filter(node => node.checkVisibility() &&
                    [...node.childNodes].some(child => child.data?.trim()))
                .map(node => [(node.matches("text") ?
                    [node, node.previousSibling].map(part => getComputedStyle(part).fill) :
                    [getComputedStyle(node).color, behind(node)]).join("/"), node.textContent]));
            """)
        assert len(pairs) > 3
        for pair, text in pairs.items():
            low, high = sorted(map(luminance, pair.split("/")))
            assert (high + 0.05) / (low + 0.05) >= 4.5, (dark, contrast, pair, text)
        paper = browser.execute_script("return getComputedStyle(document.body).backgroundColor")
        assert contrast or (luminance(paper) < 0.1) == dark
        # A canvas has its own colours, which must follow.
        assert painted(".marks", 0.022, "alpha > 150 && red " +
                       ("> 200" if luminance(paper) < 0.1 else "< 60"))


main(globals())
