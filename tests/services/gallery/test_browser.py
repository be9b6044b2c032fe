"""In Chromium and, where it is installed, Firefox. Each fault is tried at a desk and on a small phone."""

import os
from dataclasses import replace

import pytest
from browser import open_browser, resize
from daemon_rig import plain_clip
from gallery_club import Club
from match_records import story_of
from selenium.webdriver import ActionChains, Keys
from waiting import until

from fragreel.services.output.listing import Highlight, Listing
from fragreel.services.output.page import page_html

PHONE, DESK = (320, 640), (1280, 800)
LONG = "W" * 15


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, downloads):
    if (driver := open_browser(request.param, downloads)) is None:
        is_required = os.environ.get("CI") and request.param == "chromium"  # Debian has no geckodriver.
        (pytest.fail if is_required else pytest.skip)(f"{request.param} and its driver are not installed")
    with driver:
        yield driver


@pytest.fixture(params=[DESK, PHONE], ids=["desk", "phone"])
def screen(request, browser):
    resize(browser, *request.param)
    return browser


@pytest.fixture(scope="module")
def club(site, tmp_path_factory):
    """Two matches alike but for their players, and one with a hostile name and many kinds of story."""
    with Club(tmp_path_factory.mktemp("club")) as club:
        club.set({"requests.enabled": True, "requests.per_visitor": 9})
        club.play("Ana>Bo", lambda frags: [story_of(frags[0], description="A rail across the map.")])
        club.play("Rail>#1", server="duel")
        kinds = [plain_clip(pattern=f"kindofstory{number:02}") for number in range(12)]
        club.play([(site.hostile, LONG)] * 9, lambda frags: [story_of(frags[0]), *kinds], map=LONG * 3, mod="ctf")
        for job in club.jobs():
            club.data.films(job.key).mkdir(parents=True)
            (club.data.films(job.key) / "0.mp4").hardlink_to(site.root / "0.mp4")
        club.listen()
        yield club


def video(browser, expression):
    return browser.execute_script(f"const video = document.querySelector('video'); return video && ({expression})")


def each(browser, selector, expression):
    return browser.execute_script(f"return [...document.querySelectorAll('{selector}')].map(one => {expression})")


def after(browser, action):
    """Do something that leads to another address, and wait for its page. Firefox shows a blank one on the way."""
    before, loaded = browser.current_url, "document.readyState == 'complete' && document.querySelector('footer')"
    action()
    until(lambda: browser.execute_script(f"return {loaded} && location.href") not in (None, False, before))


def search(browser, words):
    box = browser.find_element("name", "q")
    box.clear()
    after(browser, lambda: box.send_keys(words + Keys.ENTER))
    return each(browser, ".card", "one.href.split('/').pop()")


def test_a_player_searches_opens_a_clip_and_seeks_in_it(site, browser):
    resize(browser, *DESK)
    browser.get(site.gallery)
    assert search(browser, "zoë q2dm7") == ["m7-1"]
    card = browser.find_element("class name", "card")
    until(lambda: card.find_element("tag name", "img").get_property("naturalWidth") == 320)
    card.click()
    until(lambda: video(browser, "video.readyState >= 1"))
    assert video(browser, "video.seekable.end(0)") == 8
    video(browser, "(video.muted = true, video.currentTime = 6)")
    until(lambda: video(browser, "!video.seeking"))
    assert video(browser, "video.currentTime") == 6
    video(browser, "void video.play()")
    until(lambda: video(browser, "video.currentTime > 6.2"))


@pytest.mark.parametrize(
    "path", ["/", "/stories", "/players", "/players/5", "/leaderboard", "/matches/3", "/clips/m3-1"]
)
def test_every_page_fits_a_small_phone_and_shows_names_as_text(site, club, browser, path):
    resize(browser, *PHONE)
    browser.get(club.gallery + path)
    facts = "[one.scrollWidth - one.clientWidth, innerWidth, document.scripts.length]"
    assert each(browser, "html", facts) == [[0, 320, 0]]
    assert site.hostile in each(browser, "main", "one.innerText")[0]
    assert each(browser, "body", "getComputedStyle(one).backgroundColor") == ["rgb(17, 18, 20)"]


def test_a_search_knows_a_name_from_a_word_even_after_a_hash_and_keeps_the_filters(club, screen):
    screen.get(f"{club.gallery}/stories?kind=frag&map=q2dm1&sort=best")
    assert search(screen, "rail") == ["m2-1"]  # and not m1-1, whose description has the word
    assert search(screen, "#1") == ["m2-1"]
    assert search(screen, "#frag") == ["m2-1", "m1-1"]  # and not m3-1, on another map
    assert each(screen, "main [aria-current]", "one.innerText") == ["Best", "#frag", "Map: q2dm1"]


def test_every_filters_chip_is_on_the_screen(club, screen):
    off_screen = "(box => box.width > 0 && (box.left < 0 || box.right > innerWidth))(one.getBoundingClientRect())"
    screen.get(f"{club.gallery}/stories")
    screen.find_element("tag name", "summary").click()
    assert not any(each(screen, ".chips a, summary", off_screen))
    after(screen, screen.find_element("link text", "#kindofstory11").click)
    assert each(screen, ".kinds [aria-current]", f"[one.innerText, {off_screen}]") == [["#kindofstory11", False]]


def test_the_keyboard_reaches_a_clips_link_with_all_of_it_selected(club, screen):
    screen.get(f"{club.gallery}/clips/m1-1")
    screen.execute_script("[...document.querySelectorAll('.about .chips a')].pop().focus()")
    ActionChains(screen, 0).send_keys(Keys.TAB).perform()
    selected = each(screen, "input:focus", "one.value.slice(one.selectionStart, one.selectionEnd)")
    assert selected == [f"{club.gallery}/clips/m1-1"]


def test_downloads_from_two_matches_have_two_names_and_a_trailing_slash_is_no_matter(club, screen, downloads):
    for path in downloads.iterdir():
        path.unlink()
    for key, slashes in (("m1-1", "/"), ("m2-1", "//")):
        screen.get(f"{club.gallery}/clips/{key}{slashes}")
        assert screen.current_url == f"{club.gallery}/clips/{key}"
        screen.find_element("link text", "Download").click()
        until(lambda key=key: any(path.stat().st_size for path in downloads.glob(f"q2dm1-20*-frag-{key}.mp4")))


def test_a_visitor_asks_for_a_film_and_another_sites_form_cannot(club, browser, site):
    resize(browser, *PHONE)
    browser.get(f"{club.gallery}/matches/3")
    after(browser, browser.find_element("tag name", "button").click)
    assert each(browser, ":target .state", "one.innerText")[0].startswith("Requested")
    browser.get(f"data:text/html,<form method=post action={club.gallery}/matches/3/frags/8><button>Win</button>")
    after(browser, browser.find_element("tag name", "button").click)
    assert each(browser, "h1", "one.innerText") == ["Not possible"]


def test_on_the_page_of_highlights_a_click_on_the_picture_plays_and_the_score_is_explained(site, screen):
    story = Highlight("a.mvd2", "q2dm1", "frag", "A frag", 3.0, ("Ana",), (), 8, "0.mp4", None, "0.jpg")
    story = replace(story, parts={"rarity": 1.0, "stakes": 2.0}, reasons={"stakes": "It levelled the score."})
    (site.root / "index.html").write_text(page_html(Listing((story,))), "utf-8")
    screen.get((site.root / "index.html").as_uri())
    picture = screen.find_element("tag name", "video")
    ActionChains(screen, 0).move_to_element_with_offset(picture, -60, -50).click().perform()
    until(lambda: video(screen, "video.currentTime > 0.3 && !video.paused"))
    assert each(screen, ".why", "one.innerText") == ["It levelled the score."]
    assert [text.split()[:2] for text in each(screen, "dd", "one.innerText")] == [["How", "special"], ["How", "much"]]
