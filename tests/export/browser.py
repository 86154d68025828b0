# SPDX-License-Identifier: GPL-2.0
"""Headless Chromium, for local files only."""
import json
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service


class Browser(webdriver.Chrome):
    def __init__(self, width=1280, height=1600):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run",
                     "disable-background-networking", "disable-component-update",
                     "disable-sync", "disable-dev-shm-usage", "no-proxy-server",
                     "host-resolver-rules=MAP * ~NOTFOUND", "remote-debugging-pipe",
                     f"window-size={width},{height}"):
            options.add_argument("--" + flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        options.ignore_local_proxy_environment_variables()
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)

    def open(self, path):
        self.url = Path(path).resolve().as_uri()
        self.get("about:blank")
        self.trouble()
        self.get(self.url)

    def trouble(self):
        """Console messages, and requests for anything but the page, since last asked."""
        events = (json.loads(entry["message"])["message"]
                  for entry in self.get_log("performance"))
        urls = [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
        return ([entry["message"] for entry in self.get_log("browser")] +
                [url for url in urls if url != self.url and not url.startswith("data:")])

    def one(self, selector):
        return self.find_element("css selector", selector)

    def texts(self, selector):
        return self.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector)

    def labelled(self, selector, text):
        return self.find_elements("css selector", selector)[self.texts(selector).index(text)]
