"""A match's result and its recap: after the best story, in the same post, and with nobody who opts out."""

import pytest
from web_standin import Reply

from fragreel.services.daemon.jobs.consent import apply_opt_outs
from fragreel.services.daemon.workers.orders import Result


@pytest.fixture(autouse=True)
def posting(rig, bench, crew, discord):
    crew.has_recap = True
    rig.set({"discord.webhook": discord.webhook})
    bench.restart()


def test_the_stories_are_posted_with_the_result_before_the_recap_is_filmed_and_it_joins_them(rig, bench, crew, discord):
    posted = []
    bench.film = lambda order: posted.append([one["content"] for one in discord.messages]) or crew(order)
    assert crew.play() == ["done"]
    [nothing, [first]], [post] = posted, discord.messages
    assert (nothing, first.startswith("**Ana wins, 2 to 0** \u00b7 "), "Recap" in first) == ([], True, False)
    assert post["content"] == f"{first}\nRecap\\: Recap (0:12)"
    assert post["files"] == [b"First.mp4", b"Second.mp4", b"recap/Recap.mp4"]
    record = rig.store.records.of(rig.jobs()[0])
    assert ([one.kills for one in record.players], len(record.frags), record.standings[-1].scores) == (
        [2, 0],
        2,
        (2, 0),
    )


def test_every_new_match_is_filmed_before_any_recap(bench, crew):
    for _ in range(2):
        crew.arrive()
    assert (bench.settle(), [order.step for order in bench.filmed]) == (
        ["done"] * 2,
        ["film", "film", "recap", "recap"],
    )


def test_one_approval_covers_the_stories_and_the_recap(rig, bench, crew, discord):
    rig.set({"films.approve": True})
    bench.restart()
    assert (crew.play(), rig.shown(), "3. Recap" in rig.run("jobs", "show", 1).out) == (["held"], [], True)
    rig.run("jobs", "approve", 1)
    assert (bench.settle(), [len(post["files"]) for post in discord.messages]) == (["done"], [3])


def test_a_match_with_no_story_still_has_its_recap(crew, discord):
    crew.stories = {}
    assert (crew.play(), [post["files"] for post in discord.messages]) == (["done"], [[b"recap/Recap.mp4"]])


def test_a_recap_that_fails_is_done_without(rig, bench, crew, discord):
    bench.film = lambda order: Result(error="No luck.") if order.step == "recap" else crew(order)
    crew.arrive()
    [job] = bench.run_until(lambda: rig.jobs("state = 'done'"))
    assert ("It has no recap: No luck." in rig.history(job), len(discord.messages), len(bench.filmed)) == (True, 1, 3)


def test_a_long_wait_for_a_destination_does_not_hold_the_recap_back(rig, bench, crew, discord):
    discord.faults["post"] = [Reply(429, {"retry_after": 9999})]
    assert (crew.play(), "Recap" in rig.shown()) == (["waiting"], True)


def test_an_edit_whose_answer_is_lost_attaches_the_recap_once(rig, bench, crew, discord):
    discord.faults["patch"] = [lambda: None]
    crew.arrive()
    bench.run_until(lambda: rig.jobs("state = 'done'"))
    assert ([len(post["files"]) for post in discord.messages], discord.count("patch")) == ([3], 2)


def test_a_recap_that_is_too_large_to_attach_does_not_fail_its_match(rig, bench, crew, discord):
    rig.set({"discord.file_megabytes": 12 / 2**20})
    bench.restart()
    assert (crew.play(), [len(post["files"]) for post in discord.messages], len(rig.shown())) == (["done"], [2], 3)
    assert "too large" in rig.jobs()[0].reason


def test_a_recap_that_the_post_cannot_take_has_a_post_of_its_own(crew, discord):
    discord.faults["patch"] = [Reply(413)]
    assert (crew.play(), [len(post["files"]) for post in discord.messages]) == (["done"], [2, 1])


@pytest.mark.parametrize("how", ["forget", "opt_out"])
def test_a_winner_who_opts_out_under_an_alias_leaves_the_recap_and_the_result(rig, bench, crew, discord, how):
    crew.play()
    rig.set({"aliases.Queen": "Ana", "films.opt_out": ["queen"] * (how == "opt_out")})
    if how == "forget":
        assert rig.run("forget", "queen").status == 0
    else:
        rig.store.players.set_aliases(rig.settings.aliases)
        apply_opt_outs(rig.settings, rig.store)
        bench.settle()
    [post] = discord.messages
    assert (post["content"].startswith("**Player wins, 2 to 0**"), "Recap" in post["content"]) == (True, False)
    assert (post["files"], rig.shown()) == ([b"First.mp4", b"Second.mp4"], ["First", "Second"])


def test_the_result_is_put_right_even_if_no_clip_has_the_winner(rig, crew, discord):
    crew.has_recap = False
    crew.play()
    assert rig.run("forget", "ana").status == 0
    assert ("Ana" in discord.messages[0]["content"], len(discord.messages[0]["files"])) == (False, 2)


def test_a_winner_who_has_opted_out_is_never_named(rig, bench, crew, discord):
    rig.run("forget", "ana")
    crew.play(names=("[tag]Ana", "Bo"))
    assert (any(b"Ana" in request.body for request in discord.requests), len(rig.shown())) == (False, 3)


@pytest.mark.parametrize(("rank", "left"), [(1, ["Second", "Recap"]), (2, ["First"])])
def test_removing_a_story_removes_a_recap_that_tells_it(rig, crew, rank, left):
    crew.play()
    rig.run("clips", "remove", f"{rig.jobs()[0].key}-{rank}")
    assert rig.shown() == left


def test_a_story_that_is_removed_while_the_recap_is_filmed_does_not_return_in_it(rig, bench, crew):
    def film(order):
        if order.step == "recap":
            rig.run("clips", "remove", f"{order.key}-2")
        return crew(order)

    bench.film = film
    assert (crew.play(), rig.shown()) == (["done"], ["First"])


def test_a_second_recording_that_comes_while_the_recap_waits_is_a_duplicate(rig, bench, crew, discord):
    bench.film = lambda order: None if order.step == "recap" else crew(order)
    crew.arrive()
    bench.run_until(lambda: rig.jobs("step = 'recap'"))
    (rig.demos / "copy.mvd2").write_bytes((rig.demos / "1.mvd2").read_bytes())
    bench.film = crew
    bench.restart()
    assert (bench.settle(), len(discord.messages)) == (["done", "duplicate"], 1)
