import os

import pytest
from browser import open_browser, resize
from waiting import until


@pytest.fixture(scope="module")
def browser():
    if (driver := open_browser()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium and chromedriver are not installed")
    with driver:
        yield driver


def test_a_player_searches_opens_a_clip_and_seeks_in_it(site, browser):
    def video(expression):
        return browser.execute_script(f"const video = document.querySelector('video'); return video && ({expression})")

    resize(browser, 1280, 800)
    browser.get(site.gallery)
    browser.find_element("name", "q").send_keys("zoë q2dm7\n")
    until(lambda: "/stories?" in browser.current_url)
    [card] = until(lambda: browser.find_elements("class name", "card"))
    until(lambda: card.find_element("tag name", "img").get_property("naturalWidth") == 320)
    card.click()
    until(lambda: video("video.readyState >= 1"))
    assert video("video.seekable.end(0)") == 8
    video("(video.muted = true, video.currentTime = 6)")
    until(lambda: video("!video.seeking"))
    assert video("video.currentTime") == 6
    video("void video.play()")
    until(lambda: video("video.currentTime > 6.2"))


@pytest.mark.parametrize("path", ["/", "/stories", "/players", "/players/4", "/matches/13", "/clips/m13-1"])
def test_every_page_fits_a_small_phone_and_shows_names_as_text(site, browser, path):
    resize(browser, 320, 640)
    browser.get(site.gallery + path)
    assert browser.execute_script("return [document.documentElement.scrollWidth, document.scripts.length]") == [320, 0]
    assert site.hostile in browser.find_element("tag name", "main").text
    assert browser.find_element("tag name", "body").value_of_css_property("background-color") == "rgba(17, 18, 20, 1)"
