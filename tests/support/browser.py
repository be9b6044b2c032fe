"""Headless Chromium and Firefox that can reach nothing but loopback."""

import os
import shutil

from selenium import webdriver

CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # nor DNS over HTTPS
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.download.folderList": 2,  # `browser.download.dir`
}
PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}


def open_browser(name="chromium", downloads=None):
    """None where the browser or its driver is not installed. `downloads` is the folder that it saves files in."""
    program, driver = shutil.which(PROGRAMS[name][0]) or shutil.which(name), shutil.which(PROGRAMS[name][1])
    if not (program and driver):
        return None
    options = webdriver.FirefoxOptions() if name == "firefox" else webdriver.ChromeOptions()
    options.binary_location = program
    if name == "firefox":
        options.add_argument("--headless")
        options.enable_bidi = True
        for preference, value in (FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads or "")}).items():
            options.set_preference(preference, value)
        return webdriver.Firefox(options, webdriver.FirefoxService(driver))
    for flag in (*CHROMIUM_FLAGS, *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)):
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads or "")})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def resize(browser, width, height):
    if browser.name == "firefox":
        size = {"width": width, "height": height}
        browser.browsing_context.set_viewport(context=browser.current_window_handle, viewport=size)
    else:
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
