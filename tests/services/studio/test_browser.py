import json
import os
import shutil
import time
from statistics import median

import pytest
import waiting
from browser import open_browser, resize
from filming import probed, samples_of, strength
from selenium.webdriver import ActionChains, Keys
from songs import beat_times, clicks, write_song

from fragreel.renderer.sound.spool import RATE
from fragreel.services.pipeline.frags.index import DemoIndex

MARKUP = "<img src=x>"


def until(condition, seconds=waiting.DEADLINE):
    """Asks seldom, since each question costs the browser time that the studio could use."""
    return waiting.until(lambda: condition() or time.sleep(0.2), seconds)


class Page:
    def __init__(self, browser):
        self.browser = browser

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def one(self, selector):
        return until(lambda: self.all(selector))[0]

    def value(self, selector, expression):
        script = f"const it = document.querySelector(arguments[0]); return it && ({expression})"
        return self.browser.execute_script(script, selector)

    def press(self, *keys, holding=None):
        actions = ActionChains(self.browser)
        (actions.key_down(holding).send_keys(*keys).key_up(holding) if holding else actions.send_keys(*keys)).perform()

    def drag(self, element, pixels):
        ActionChains(self.browser).click_and_hold(element).move_by_offset(pixels, 0).release().perform()

    def wait_for_preview(self):
        until(lambda: self.value("#working", "it.hidden"))
        assert self.value("#failure", "it.hidden"), self.one("#failure").text


@pytest.fixture(scope="module")
def page():
    if (driver := open_browser()) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium and chromedriver are not installed")
    with driver:
        resize(driver, 1280, 720)
        yield Page(driver)


def test_three_demos_on_two_maps_become_a_reel_with_music_reordered_and_trimmed(
    page, running_studio, duels, sample, shared, tmp_path
):
    def saved(pick=lambda cut: [clip.demo.name for clip in cut.clips]):
        until(lambda: page.one("#saved").text == "Saved")
        return pick(studio.saved())

    real, games = tmp_path / "real.dm2", [sample.game, shared / "game"]
    shutil.copy(shared / "demos/people/duel-q2rdm2.dm2", real)
    DemoIndex([real], games, with_stories=True).read_rest()
    song = write_song(tmp_path / "song.wav", clicks(beat_times(20, 120), 20))
    (tmp_path / "mine.cut.toml").write_text('[film]\nquality = "draft"\n')
    with running_studio([duels, real], tmp_path / "mine.cut.toml", games) as studio:
        page.browser.get(studio.address)
        until(lambda: page.value(".card img", "it.naturalWidth"))
        page.one("[value=frags]").click()
        for count, name in enumerate(("first.mvd2", "second.mvd2", "real.dm2"), 1):
            page.one("[name=text]").send_keys(Keys.CONTROL, "a", Keys.NULL, name)
            until(lambda: name in (page.value(".card", "it.textContent") or ""))  # noqa: B023
            page.one(".card .add").click()
            until(lambda: len(page.all(".clip")) == count)  # noqa: B023
        assert saved() == ["first.mvd2", "second.mvd2", "real.dm2"]

        first, _, last = page.all(".clip")
        page.drag(last, first.rect["x"] - last.rect["x"])
        assert saved() == ["real.dm2", "first.mvd2", "second.mvd2"]
        start = saved(lambda cut: cut.clips[0].start)
        page.drag(page.one("#trim-from"), 140)
        assert start + 1 < saved(lambda cut: cut.clips[0].start) < start + 2.5

        page.one("#open-music").click()
        page.one("#song-file").send_keys(str(song))
        until(lambda: "120 beats a minute" in page.value("#song-name", "it.textContent"))
        page.press(Keys.ESCAPE)
        until(lambda: page.all("#beats > *") and page.all("#kills > .own") and page.value("#video", "it.currentTime"))

        before = saved(lambda cut: cut)
        page.browser.refresh()
        until(lambda: len(page.all(".clip")) == 3)
        assert saved(lambda cut: cut) == before
        assert page.value("#filters", "[it.elements.kind.value, it.elements.text.value]") == ["frags", "real.dm2"]
        page.one("#open-export").click()
        until(page.one("#start-export").is_displayed)
        page.one("[value=Discord]").click()
        page.one("#start-export").click()
        until(lambda: page.value("#export progress", "it.value > 0") or page.all("#export .bad"))
        until(lambda: page.one("#download").is_displayed() or page.all("#export .bad"), 900)
        assert not page.all("#export .bad"), page.one("#export .bad").text
        assert "1280 \N{MULTIPLICATION SIGN} 720" in page.one("#exported p").text
        (movie := tmp_path / "saved.mp4").write_bytes(studio.client.get(page.value("#download", "it.href")).content)

    folder, found = tmp_path / "out/mine/1280x720", probed(movie)
    assert movie.read_bytes() == (folder / "reel.mp4").read_bytes()
    assert movie.stat().st_size < 10 << 20
    assert (found.video["width"], found.audio["codec_name"], len(found.chapters)) == (1280, "aac", 3)
    listed = json.loads((folder / "highlights.json").read_text())["highlights"]
    assert [one["demo"] for one in listed] == ["real.dm2", "first.mvd2", "second.mvd2"]
    assert [one["tags"]["title"] for one in found.chapters] == [one["title"] for one in listed]
    assert len({one["map"] for one in listed}) == 2
    cameras = json.loads((folder / listed[0]["track"]).read_text())["cameras"]
    assert cameras[0]["time"] == pytest.approx(before.clips[0].start, abs=0.6)
    sound, beats = samples_of(movie)[:, 0], beat_times(8, 120)
    on, off = ([strength(sound[round(t * RATE) :][:1200], 1000) for t in times] for times in (beats, beats + 0.25))
    assert median(on) > 3 * median(off)


def test_it_works_from_the_keyboard_and_text_stays_text(page, start, tmp_path):
    def clips():
        until(lambda: page.one("#saved").text == "Saved")
        return studio.saved().clips

    (tmp_path / "work/mine.cut.toml").write_text('[film]\nsize = "160x90"\nfps = 10\n')
    page.browser.get((studio := start()).address)
    page.one(".card .watch")
    until(lambda: page.press(Keys.TAB) or page.value(":focus", "it.name == 'kind'"))
    page.press(Keys.RIGHT)
    until(lambda: len(page.all(".card")) == 3 and f"{MARKUP} rails Bo" in page.value("#cards", "it.textContent"))
    page.press("l", "a", Keys.RIGHT, "a")
    added = until(lambda: len(page.all(".clip")) == 2 and clips())

    page.press("r")
    page.press(Keys.LEFT, holding=Keys.SHIFT)
    assert clips() == added[::-1]
    page.press("3", "t", MARKUP, Keys.ENTER)
    assert clips()[0] == added[1].changed(view="outside", title=MARKUP)
    assert (page.one(".clip strong").text, page.all("img[src=x]")) == (MARKUP, [])
    until(lambda: page.press(Keys.TAB) or page.value(":focus", "it.id == 'trim-to'"))
    page.press(Keys.LEFT, Keys.LEFT)
    assert clips()[0].end == pytest.approx(added[1].end - 0.2, abs=0.06)

    page.wait_for_preview()
    page.press("c")
    until(lambda: len(page.all("#angle-choices video")) == 3 and page.value("#angles video", "it.readyState > 1"))
    assert len({one.text[3:] for one in page.all("#angle-choices button")}) == 3
    page.press("2")
    assert [one.angle for one in clips()[0].angles] == [2]
    page.press("r", Keys.DELETE)
    assert clips() == added[:1]
    page.press("z" * 6, holding=Keys.CONTROL)
    assert clips() == added
    page.press("y", holding=Keys.CONTROL)
    assert clips() == added[::-1]

    studio.cut.write_text(studio.cut.read_text().replace(added[0].title, "By hand"))
    until(lambda: "By hand" in page.value("#clips", "it.textContent"))
    assert not page.one("#undo").is_enabled()

    page.one("[value=stories]").click()
    until(lambda: page.value(".score", "it.textContent.startsWith('Score')"))
    shown = page.value("#title", "it.value")
    at_once = "[it.click(), ...['#coming small', '#saved'].map(one => document.querySelector(one).textContent)]"
    _, length, header = page.value(".card .add", at_once)
    assert (length.split()[0], header) == ("about", "Adding 1 clip")
    assert clips()[2].story
    assert (page.value("#title", "it.value"), page.value("#clips > :last-child", "it.ariaCurrent")) == (shown, "false")
