import time

import httpx
import pytest
from match_records import story_of

from fragreel.services.store.clips import ClipKind
from fragreel.services.store.requests import RequestState

FRAGS = '//ol[@class="frags"]/li/*[@class="film"]'


@pytest.fixture
def club(club):
    club.change({"requests.enabled": True, "requests.per_visitor": 2, "requests.per_hour": 5})
    club.play("Ana>Bo Bo>Cy " * 20)
    return club


def ask(club, place, address="192.0.2.1", **headers):
    return club.visitor(address).post(f"/matches/1/frags/{place}", headers=headers, follow_redirects=False).status_code


def waiting(club):
    return [one.frag for one in club.store.requests.in_state(RequestState.WAITING)]


def test_requests_are_off_until_the_admin_turns_them_on_for_that_server(club):
    club.change({"requests.enabled": False}, {"name": "ctf"}, {"name": "duel", "requests.enabled": True})
    assert (club.page("/matches/1").xpath("//button"), ask(club, 1), waiting(club)) == ([], 403, [])
    assert not type(club.settings.requests)().enabled


def test_a_visitor_sees_each_state_of_their_request_and_then_its_film(club):
    assert club.texts("/matches/1", FRAGS)[:3] == ["Watch Film it", "Film it", "Film it"]
    assert (ask(club, 2), ask(club, 1), ask(club, 1)) == (303, 303, 303)
    assert club.texts("/matches/1", FRAGS)[1:3] == ["Requested: no. 2 in line", "Requested: no. 1 in line"]
    [_, request], seen = club.store.requests.of_match(1), []
    [job], frag = club.jobs(), club.store.catalogue.match(1).record.frags[1]
    [key] = club.store.clips.add(job, [story_of(frag, kind=ClipKind.REQUESTED)])
    for state in ("filming", "failed", "refused", "held"):
        club.store.requests.update(request, state, clip=key)
        seen.append(club.texts("/matches/1", FRAGS)[1])
    assert seen == ["Being filmed", "Filming failed Try again", "Declined", "Awaits approval"]
    club.store.clips.show(key)
    assert club.page("/matches/1").xpath('//*[@id="frag-1"]//a/@href') == [f"../clips/{key}"]
    assert key not in club.cards("/leaderboard")


@pytest.mark.parametrize("listed", ["/matches/1?page=2", "/matches/1?player=2"])
def test_a_request_leads_back_to_its_row(club, listed):
    row = club.page(listed).xpath("//li[.//form]")[-1]
    answer = club.visitor().post(httpx.URL("http://clips.test/matches/1").join(row.find(".//form").get("action")))
    assert answer.url.fragment == row.get("id") == "frag-39"
    assert "no. 1 in line" in club.texts(answer.url, '//*[@id="frag-39"]')[0]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://behind-a-proxy.test"}, 303),
        ({"Origin": "http://clips.test"}, 303),
        ({"Origin": "https://public.test"}, 303),
        ({"Sec-Fetch-Site": "cross-site", "Origin": "http://clips.test"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://clips.test.other.test"}, 403),
        ({"Origin": "http://clips.test:81"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_site_cannot_ask_in_a_visitors_name(club, headers, status):
    club.change({"gallery.address": "https://public.test/q2"})
    assert (ask(club, 1, **headers), waiting(club)) == (status, [1] * (status == 303))


def test_neither_a_link_nor_a_hidden_frame_can_ask(club):
    assert (club.visitor().get("/matches/1/frags/1").status_code, waiting(club)) == (405, [])
    assert "frame-ancestors 'self'" in club.visitor().get("/matches/1").headers["Content-Security-Policy"]


def test_each_visitor_and_all_together_have_a_limit_for_the_hour(club, monkeypatch):
    assert [ask(club, place) for place in (1, 2, 3)] == [303, 303, 429]
    assert "You may ask for 2 films an hour" in club.visitor().post("/matches/1/frags/3").text
    assert [ask(club, place, f"2001:db8::{place}") for place in (3, 4, 5)] == [303, 303, 429]  # one household
    assert [ask(club, place, f"192.0.2.{place}") for place in (5, 6)] == [303, 429]
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    club.change({"requests.waiting": 6})
    assert [ask(club, place) for place in (6, 7)] == [303, 429]
    assert "192.0.2" not in str(club.store.requests.of_match(1))


@pytest.mark.parametrize(("proxies", "taken"), [(["127.0.0.0/8"], [1, 2, 3]), ([], [1, 2])])
def test_only_a_listed_proxy_may_say_who_a_visitor_is(club, proxies, taken):
    club.listen(proxies)
    with httpx.Client(base_url=club.gallery, trust_env=False) as client:
        for place, visitor in enumerate((1, 2, 2, 2), 1):
            claimed = {"X-Forwarded-For": f"198.51.100.{place}, 192.0.2.{visitor}"}  # The visitor wrote the first.
            client.post(f"/matches/1/frags/{place}", headers=claimed)
    assert waiting(club) == taken


def test_only_a_frag_that_may_be_filmed_can_be_asked_for(club):
    club.store.records.hide(club.jobs()[0], ["cy"])
    assert club.texts("/matches/1", FRAGS)[1:3] == ["", "Film it"]
    assert [ask(club, place) for place in (1, 40, -1, "x")] == [403, 404, 404, 404]
    club.store.jobs.update(club.jobs()[0], demo="")
    assert (ask(club, 2), waiting(club)) == (403, [])
