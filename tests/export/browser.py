# SPDX-License-Identifier: GPL-2.0
"""Headless Chromium and Firefox, for local files only."""
import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from marionette import Marionette
from selenium import webdriver
from selenium.webdriver.chrome.service import Service


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.02)
    return result


class Browser:
    def open(self, path, view=""):
        self.url = Path(path).resolve().as_uri()
        self.get("about:blank")
        self.trouble()
        self.get(self.url + (view and "#" + view))
        self.wait_until_built()

    def wait_until_built(self):
        """A report unpacks its data after the browser has called it loaded."""
        wait_for(lambda: self.execute_script(
            "return !document.querySelector('#data') || document.querySelector('header')"), 30)

    def one(self, selector):
        return self.find_element("css selector", selector)

    def texts(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector)

    def labelled(self, selector, text):
        return self.find_elements("css selector", selector)[self.texts(selector).index(text)]

    def settle(self):
        """Waits until what has changed is painted."""
        self.execute_async_script("""
            const check = () => requestAnimationFrame(
                document.querySelector("[aria-busy]") ? check : arguments[0]);
            requestAnimationFrame(check);
            """)

    def download(self, link):
        """The name and the text of the file that a click saves."""
        link.click()
        folder = Path(self.downloads.name)
        path = wait_for(lambda: [path for path in folder.iterdir() if path.suffix == ".csv" and
                                 path.stat().st_size and not any(folder.glob("*.part"))])[0]
        text = path.read_text()
        path.unlink()
        return path.name, text


class Chromium(Browser, webdriver.Chrome):
    def __init__(self):
        self.downloads = tempfile.TemporaryDirectory()
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run",
                     "disable-background-networking", "disable-component-update",
                     "disable-sync", "disable-dev-shm-usage", "no-proxy-server",
                     "host-resolver-rules=MAP * ~NOTFOUND", "remote-debugging-pipe"):
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        options.ignore_local_proxy_environment_variables()
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)
        self.execute_cdp_cmd("Browser.setDownloadBehavior",
                             {"behavior": "allow", "downloadPath": self.downloads.name})
        self.screen()

    def screen(self, width=1280, height=1600, dark=False, contrast=False):
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [
            {"name": "prefers-color-scheme", "value": "dark" if dark else "light"},
            {"name": "forced-colors", "value": "active" if contrast else "none"}]})

    def trouble(self):
        """Console messages, and requests for anything but the page, since last asked."""
        events = (json.loads(entry["message"])["message"]
                  for entry in self.get_log("performance"))
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return ([entry["message"] for entry in self.get_log("browser")] +
                [url for url in urls if url != self.url and not url.startswith("data:")])


class Firefox(Browser, webdriver.Remote):
    def __init__(self):
        self.downloads, self.profile = tempfile.TemporaryDirectory(), tempfile.TemporaryDirectory()
        profile = Path(self.profile.name)
        settings = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
                    "browser.download.folderList": 2, "browser.download.dir": self.downloads.name,
                    "browser.download.alwaysOpenPanel": False, "general.smoothScroll": False,
                    "dom.navigation.navigationRateLimit.count": 0}
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in settings.items()))
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--marionette", "--remote-allow-system-access",
             "--no-remote", "--profile", profile],
            env={**os.environ, "HOME": str(profile), "MOZ_HEADLESS_WIDTH": "1400",
                 "MOZ_HEADLESS_HEIGHT": "1800"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port = profile / "MarionetteActivePort"
        super().__init__(Marionette(int(wait_for(lambda: port.exists() and port.read_text()))),
                         options=webdriver.FirefoxOptions())
        # Selenium would upload a typed text that happens to name a file.
        self._is_remote = False
        self.execute("WebDriver:MaximizeWindow", {})
        self.screen()

    def privileged(self, script, *args):
        self.execute("Marionette:SetContext", {"value": "chrome"})
        try:
            return self.execute_script(script, *args)
        finally:
            self.execute("Marionette:SetContext", {"value": "content"})

    def screen(self, width=1280, height=1600, dark=False, contrast=False):
        self.privileged("""
            const [width, height, dark, contrast] = arguments;
            const { style } = gBrowser.selectedBrowser;
            style.minWidth = style.maxWidth = `${width}px`;
            style.minHeight = style.maxHeight = `${height}px`;
            Services.prefs.setIntPref("layout.css.prefers-color-scheme.content-override", 1 - dark);
            Services.prefs.setIntPref("browser.display.document_color_use", 1 + contrast);
            """, width, height, dark, contrast)
        wait_for(lambda: self.execute_script("return [innerWidth, innerHeight]") == [width, height])

    def trouble(self):
        """The page's errors since last asked. Its policy makes any request one."""
        return self.privileged("""
            const all = Services.console.getMessageArray();
            Services.console.reset();
            return all.filter(message => message instanceof Ci.nsIScriptError &&
                message.sourceName.startsWith("file:") && !message.flags).map(String);
            """)

    def quit(self):
        super().quit()
        self.process.wait()
