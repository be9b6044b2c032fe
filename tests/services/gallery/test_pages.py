import socket
from contextlib import ExitStack

import httpx
import pytest
from lxml import html
from prometheus_client.parser import text_string_to_metric_families
from waiting import until

from fragreel.services.gallery.app import gallery_app


def page(site, path):
    answer = site.get(path)
    assert answer.status_code == 200
    return html.fromstring(answer.text, base_url=site.gallery + path)


def clips(site, path):
    return [link.rpartition("/")[2] for link in page(site, path).xpath('//a[@class="card"]/@href')]


def test_the_routes_are_these_and_only_a_request_for_a_film_writes(site):
    paths = gallery_app(site.settings, site.store).openapi()["paths"]
    assert set(paths.pop("/matches/{number}/frags/{place}")) == {"post"}
    assert set(paths) == {
        "/",
        "/matches/{number}",
        "/players",
        "/players/{number}",
        "/stories",
        "/clips/{key}",
        "/media/{key}.mp4",
        "/media/{key}.jpg",
        "/gallery.css",
        "/icon.svg",
        "/logo.png",
        "/poster.png",
        "/leaderboard",
        "/healthz",
        "/metrics",
    }
    assert {method for methods in paths.values() for method in methods} == {"get"}
    assert httpx.post(f"{site.gallery}/stories", trust_env=False).status_code == 405


def test_every_link_on_every_kind_of_page_leads_somewhere(site):
    links = set()
    for path in ("/", "/stories?q=ana", "/players", "/players/1", "/matches/13", "/clips/m13-1"):
        document = page(site, path)
        document.make_links_absolute()
        links |= {link for _, _, link, _ in document.iterlinks()}
    assert len(links) > 40
    with httpx.Client(trust_env=False) as client:
        assert [link for link in links if not link.startswith(site.gallery) or client.head(link).is_error] == []


def test_matches_and_stories_come_newest_first_a_page_at_a_time(site):
    newest_first = [f"m{number}-{rank}" for number in range(13, 0, -1) for rank in (1, 2)]
    assert (clips(site, "/"), clips(site, "/?page=2")) == (newest_first[:16], newest_first[16:])
    assert (clips(site, "/stories"), clips(site, "/stories?page=2")) == (newest_first[:24], newest_first[24:])
    assert page(site, "/stories?q=q2&sort=best").xpath('//a[@rel="next"]/@href') == ["?q=q2&sort=best&page=2"]
    assert clips(site, "/stories?page=9") == []


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("q=zoë+Q2DM7", ["m7-1"]),
        ("q=ctf", ["m13-1", "m13-2"]),
        ("q=%25+q2dm2", ["m2-2"]),
        ("q=_", []),
        ("q=unseen", []),
        ("kind=capture&q=q2dm5", ["m5-2"]),
        ("q=q2dm1+ana&sort=best", ["m1-1", "m10-1", "m11-1", "m12-1", "m13-1"]),
    ],
)
def test_search_finds_players_maps_servers_and_kinds_in_any_case(site, query, found):
    assert clips(site, f"/stories?{query}") == found


def test_a_player_has_a_page_of_their_own_clips(site):
    links = page(site, "/players").xpath('//ul[@class="players"]//a')
    assert [link.findtext("strong") for link in links] == ["Ana", "Bo", "ZOË", site.hostile]
    assert clips(site, links[3].get("href").lstrip(".")) == ["m13-1"]
    assert page(site, "/players?q=zoë").xpath("//main//strong/text()") == ["ZOË"]


def test_a_clips_link_unfurls_with_its_video_at_its_servers_address(site):
    def tags(path):
        return {meta.get("property"): meta.get("content") for meta in page(site, path).xpath("//meta")}

    clip = tags("/clips/m13-1")
    assert clip["og:title"] == f"Ana rails {site.hostile}"
    assert [clip[f"og:{name}"] for name in ("url", "video", "image", "video:width")] == [
        "https://clips.example.org/q2/clips/m13-1",
        "https://clips.example.org/q2/media/m13-1.mp4",
        "https://clips.example.org/q2/media/m13-1.jpg",
        "320",
    ]
    assert tags("/clips/m1-1")["og:video"] == f"{site.gallery}/media/m1-1.mp4"


def test_a_video_is_served_in_ranges(site):
    whole, part = site.get("/media/m1-1.mp4"), site.get("/media/m1-1.mp4", headers={"Range": "bytes=100-199"})
    assert (whole.headers["Content-Type"], whole.content) == ("video/mp4", (site.root / "0.mp4").read_bytes())
    assert (part.status_code, part.content) == (206, whole.content[100:200])
    assert site.get("/media/m1-1.mp4", headers={"Range": "bytes=99999999-"}).status_code == 416


@pytest.mark.parametrize(
    "path",
    [
        "/clips/m14-1",
        "/media/m14-1.mp4",
        "/media/m14-1.jpg",
        "/matches/14",
        "/players/5",
        "/media/..%2F..%2Ffragreel.db.mp4",
        "/matches/99999999999999999999",
        "/?page=0",
        "/docs",
    ],
)
def test_what_is_not_published_is_not_there(site, path):
    answer = site.get(path)
    assert (answer.status_code, "Not here" in answer.text) == (404, True)


def test_metrics_count_jobs_and_clips(site):
    families = text_string_to_metric_families(site.get("/metrics").text)
    values = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert [values["fragreel_jobs", state] for state in ("done", "held", "failed")] == [13, 1, 0]
    assert (values["fragreel_gallery_clips",], values["fragreel_events_total",]) == (26, 0)


def test_health_fails_while_the_scheduler_does(site, monkeypatch):
    assert site.get("/healthz").json() == {"status": "ok", "stalled": []}
    monkeypatch.setattr(site.daemon._scheduler, "tick", lambda: 1 / 0)
    until(lambda: site.get("/healthz").status_code == 503)
    assert site.get("/healthz").json()["stalled"] == ["scheduler"]


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\nHost: a"], ids=["nothing", "half a request"])
def test_idle_connections_shut_no_visitor_out(site, sent):
    with ExitStack() as idle:
        for _ in range(300):
            idle.enter_context(socket.create_connection(site.settings.gallery.listen)).sendall(sent)
        assert site.get("/").status_code == 200


def test_no_proxy_may_keep_a_video_that_could_be_taken_down(site):
    assert site.get("/media/m1-1.mp4").headers["Cache-Control"].startswith("private")
