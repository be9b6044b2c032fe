"""`jobs refilm`: nothing is posted twice, and no takedown, pin or approval is undone."""

import pytest
from daemon_rig import plain_clip
from web_standin import Reply

from fragreel.services.daemon.workers.orders import Result


@pytest.fixture
def refilm(rig, bench, crew, discord):
    """A match is published with First and Second. This films it again, finding the stories that it is given."""
    rig.set({"discord.webhook": discord.webhook})
    bench.restart()

    def again(**stories):
        crew.stories = stories
        assert rig.run("jobs", "refilm", 1).status == 0
        return bench.settle()

    again.key = lambda rank: f"{rig.jobs()[0].key}-{rank}"
    again.lines = lambda: [line.split()[0] for post in discord.messages for line in post["content"].splitlines()[1:]]
    return again


def test_the_post_is_edited_to_hold_the_new_films_and_only_the_files_that_were_replaced_go(rig, crew, refilm, discord):
    crew.play()
    assert (refilm(New=4.0, Retitled=3.0), refilm.lines()) == (["done"], ["New", "Retitled", "Second"])
    assert [post["files"] for post in discord.messages] == [[b"Second.mp4", b"take-2/New.mp4", b"take-2/Retitled.mp4"]]
    assert sorted(path.name for path in rig.data.matches.rglob("*.mp4")) == ["New.mp4", "Retitled.mp4", "Second.mp4"]
    assert (refilm(Third=3.0), rig.shown()) == (["done"], ["Third", "Second", "New"])
    assert [post["files"] for post in discord.messages] == [[b"take-2/New.mp4", b"Second.mp4", b"take-3/Third.mp4"]]
    assert f"until `fragreel clips remove`: {refilm.key(2)}, {refilm.key(3)}." in rig.history(rig.jobs()[0])


def test_a_link_to_a_players_play_does_not_come_to_show_anothers_story_of_that_frag(rig, crew, refilm):
    crew.play()
    crew.players = ("Ana",)
    assert (refilm(Anas=3.0), rig.shown()) == (["done"], ["First", "Second", "Anas"])


@pytest.mark.parametrize(
    ("old", "shown"),
    [
        ({"moments": [3.0, 5.0], "pattern": "double"}, ["Old", "New"]),
        ({"moments": [3.0, 5.0]}, ["New"]),
        ({"title": "New"}, ["New"]),
    ],
    ids=["a part of it", "the same story", "no moments"],
)
def test_only_a_film_of_the_same_play_takes_over_a_link(rig, bench, crew, refilm, old, shown):
    bench.film = lambda order: crew(order) and Result(clips=[plain_clip("First.mp4", **{"title": "Old"} | old)])
    crew.play()
    bench.film = crew
    assert (refilm(New=3.0), rig.shown()) == (["done"], shown)


def test_a_recap_that_went_with_a_forgotten_player_is_made_again_without_them(rig, crew, refilm):
    crew.has_recap = True
    crew.play()
    rig.run("forget", "ana")
    assert (refilm(First=3.0), rig.shown()) == (["done"], ["First", "Second", "Recap"])
    assert rig.store.catalogue.clip(refilm.key(4)).clip.players == ("Bo",)


def test_a_reel_that_was_removed_is_not_made_again(rig, bench, crew, refilm):
    rig.set({"films.reel": True})
    bench.restart()
    crew.play()
    rig.run("clips", "remove", *rig.store.clips.add(rig.jobs()[0], [plain_clip(pattern="reel")]))
    refilm(First=3.0)
    assert [order.films.reel for order in bench.filmed] == [True, False]


def test_it_names_nobody_whom_a_server_that_is_no_longer_listed_had_hidden(rig, bench, crew, refilm):
    rig.set({}, {"name": "ctf", "folders": "demos", "films.opt_out": "Ana"})
    bench.restart()
    crew.play()
    rig.set({}, {"name": "other"})
    bench.restart()
    assert (refilm(First=3.0), rig.store.catalogue.match(1).record.result) == (["held"], "Player wins, 2 to 0")


def test_a_moment_that_is_chosen_again_keeps_its_link_and_is_not_uploaded_again(
    rig, bench, crew, refilm, youtube, discord
):
    rig.publish_to(youtube, discord)
    bench.restart()
    crew.play()
    refilm(Retitled=3.0, New=4.0)
    assert rig.store.catalogue.clip(refilm.key(1)).clip.title == "Retitled"
    assert ([one["snippet"]["title"] for one in youtube.videos], youtube.deleted) == (
        ["First", "Second", "New"],
        [],
    )
    assert ([post["files"] for post in discord.messages], refilm.lines()) == (
        [[b"take-2/Retitled.mp4"]],
        ["Retitled", "Second", "New"],
    )


def test_whoever_is_only_in_the_film_that_stays_on_youtube_can_still_take_it_down(
    rig, bench, crew, refilm, youtube, discord
):
    rig.publish_to(youtube, discord)
    bench.restart()
    crew.stories, crew.players = {"First": 3.0}, ("Bo", "Cy")
    crew.play()
    crew.players = ("Bo",)
    refilm(First=3.0)
    rig.run("forget", "cy")
    assert youtube.deleted == ["video0"]


def test_a_removed_moment_does_not_return_under_another_title(rig, bench, crew, refilm):
    crew.has_recap = True
    crew.play()
    rig.run("clips", "remove", refilm.key(2))
    assert (refilm(Again=5.0, First=3.0), rig.shown(), bench.filmed[-1].films.recap) == (["done"], ["First"], "never")


def test_a_pinned_clip_stays_as_it_is_whether_or_not_it_is_chosen_again(rig, crew, refilm, discord):
    crew.play()
    rig.run("clips", "pin", refilm.key(1), refilm.key(2))
    assert (refilm(Retitled=3.0, New=4.0), rig.shown()) == (["done"], ["First", "Second", "New"])
    assert discord.messages[0]["files"] == [b"First.mp4", b"Second.mp4", b"take-2/New.mp4"]


@pytest.fixture
def approved(rig, bench, crew, refilm):
    rig.set({"films.approve": True})
    bench.restart()
    crew.stories["Refused"] = 1.0
    crew.play()
    rig.run("jobs", "approve", 1, "--only", 1, "--only", 2)
    bench.settle()


def test_what_was_approved_stays_until_the_new_films_are_and_what_was_not_never_returns(rig, bench, refilm, approved):
    assert (refilm(First=3.0, New=4.0, Again=1.0), rig.shown()) == (["held"], ["First", "Second"])
    assert "numbered 4 to 4" in rig.run("jobs", "approve", 1, "--only", 3).err
    rig.run("jobs", "approve", 1)
    assert (bench.settle(), rig.shown(), len(refilm.lines())) == (["done"], ["First", "Second", "New"], 3)
    assert rig.store.clips.with_key(refilm.key(1)).clip.video == "First.mp4"


def test_an_approved_film_outlasts_a_successor_that_is_not_approved(rig, bench, refilm, approved):
    refilm(Retitled=3.0, New=4.0)
    rig.run("jobs", "approve", 1, "--only", 5)
    assert (bench.settle(), rig.shown()) == (["done"], ["First", "Second", "New"])


def test_a_successor_that_is_approved_takes_over_the_link(rig, bench, refilm, approved, discord):
    refilm(Retitled=3.0)
    rig.run("jobs", "approve", 1)
    assert (bench.settle(), rig.shown()) == (["done"], ["Retitled", "Second"])
    assert rig.store.catalogue.clip(refilm.key(1)).clip.title == "Retitled"
    assert [post["files"] for post in discord.messages] == [[b"Second.mp4", b"take-2/Retitled.mp4"]]


def test_a_held_match_is_still_held_after_it(rig, bench, crew, refilm, discord):
    rig.set({"films.approve": True})
    bench.restart()
    crew.play()
    assert (refilm(Retitled=3.0), rig.shown()) == (["held"], [])
    rig.run("jobs", "approve", 1)
    assert (bench.settle(), rig.shown(), refilm.lines()) == (["done"], ["Retitled"], ["Retitled"])


@pytest.mark.parametrize(
    ("result", "state"),
    [(Result(error="A bad pattern.", permanent=True), "failed"), (Result(), "done")],
    ids=["it fails", "it finds nothing"],
)
def test_the_old_films_stay_if_it_gives_no_new_ones(rig, bench, crew, refilm, result, state):
    crew.play()
    bench.film = lambda _: result
    assert (refilm(), rig.shown(), refilm.lines()) == ([state], ["First", "Second"], ["First", "Second"])


def test_the_films_of_a_held_match_can_be_approved_after_it_fails(rig, bench, crew, refilm):
    rig.set({"films.approve": True})
    bench.restart()
    crew.play()
    bench.film = lambda _: Result(error="A bad pattern.", permanent=True)
    assert (refilm(), rig.run("jobs", "approve", 1, "--only", 2).status) == (["failed"], 0)
    assert (bench.settle(), rig.shown()) == (["done"], ["Second"])


def test_approving_after_it_fails_undoes_no_earlier_verdict(rig, bench, refilm, approved):
    bench.film = lambda _: Result(error="A bad pattern.", permanent=True)
    assert (refilm(), rig.run("jobs", "approve", 1, "--only", 3).status) == (["failed"], 2)
    assert (rig.run("jobs", "approve", 1).status, bench.settle(), rig.shown()) == (0, ["done"], ["First", "Second"])


def test_a_post_that_cannot_be_edited_is_not_made_again(rig, crew, refilm, discord):
    discord.faults["post"] = [lambda: None]
    assert (crew.play(), refilm(New=4.0), discord.count("post")) == (["unconfirmed"], ["unconfirmed"], 1)
    assert ("could not be given the new films" in rig.jobs()[0].reason, "New" in rig.shown()) == (True, True)


def test_films_that_one_request_cannot_hold_are_attached_in_several_edits(
    rig, bench, crew, refilm, discord, monkeypatch
):
    crew.play()
    monkeypatch.setattr("fragreel.services.publishers.discord.MAX_REQUEST_BYTES", 30)
    rig.set({"discord.file_megabytes": 20 / 2**20})
    bench.restart()
    refilm(One=3.0, Two=5.0, Six=6.0)
    assert [post["files"] for post in discord.messages] == [[b"take-2/One.mp4", b"take-2/Two.mp4", b"take-2/Six.mp4"]]


def test_a_failed_edit_does_not_cost_the_post(rig, bench, crew, refilm, discord):
    crew.play()
    discord.faults["patch"] = [Reply(502)] * 2
    refilm(New=3.0)
    bench.run_until(lambda: rig.jobs("state = 'done'"))
    assert [post["files"] for post in discord.messages] == [[b"Second.mp4", b"take-2/New.mp4"]]


def test_a_match_that_had_no_story_is_published_when_it_has_one(crew, refilm):
    crew.stories = {}
    assert (crew.play(), refilm(New=4.0), refilm.lines()) == (["done"], ["done"], ["New"])


def test_it_says_why_a_job_cannot_be_filmed_again(rig, bench, crew, refilm):
    rig.set({"jobs.disk_gigabytes": 1e-12})
    crew.play()
    crew.play()
    (rig.demos / "copy.mvd2").write_bytes((rig.demos / "2.mvd2").read_bytes())
    bench.settle()
    for number, why in {1: "was cleared", 3: "Refilm that one", 9: "no job 9"}.items():
        status, _, err = rig.run("jobs", "refilm", 2, number)
        assert (status, why in err, rig.jobs("step = 'refilm'")) == (2, True, [])
