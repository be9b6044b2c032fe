"""What the gallery counts of a match that came in parts, or that an earlier release filmed."""

import pytest

from fragreel.core.results import MatchSummary
from fragreel.services.daemon.workers.orders import Result
from fragreel.services.daemon.workers.recordings import OpenMatch
from fragreel.services.daemon.workers.tasks import result_of
from fragreel.services.store.catalogue.paging import EVERY_MATCH


@pytest.mark.parametrize(("first", "frags"), [({"end": 10, "closed": False}, 3), ({"start": 5}, 2)])
def test_a_match_that_is_published_in_two_parts_counts_once(rig, bench, duel, first, frags):
    def film(order):
        record = OpenMatch(order, rig.settings, rig.data).record()
        return bench.pretend_to_film(order).model_copy(update={"record": record})

    rig.set({"jobs.patience_seconds": 0})
    bench.restart()
    bench.film, match = film, duel([3, 8, 14], 16, 1)
    for name, part in enumerate((first, {})):
        (rig.demos / f"{name}.mvd2").write_bytes(match.demo(mod="baseq2", **part))
        bench.settle()
    rig.run("jobs", "refilm", 1)
    assert bench.settle() == ["done", "done"]
    ana = rig.store.catalogue.people.leaders(1, "wins", EVERY_MATCH).items[0]
    assert (ana.matches, ana.wins, ana.kills) == (1, 1, frags)


@pytest.fixture
def old(rig, bench, crew, discord):
    """Two published matches, as an upgrade leaves them."""
    rig.set({"discord.webhook": discord.webhook})
    bench.restart()
    crew.play()
    crew.play(names=("Cy", "Bo"))
    for job in rig.jobs():
        rig.store.records.put(job, MatchSummary("", "", "", 0, 7, "", [], []), (), recalled=True)
    bench.filmed.clear()
    discord.requests.clear()
    return lambda: [rig.store.catalogue.match(number).record.result for number in (1, 2)]


def test_an_old_match_gets_its_result_from_its_demo_with_no_film_post_or_job(rig, bench, old, discord):
    bench.film = lambda order: result_of(order, rig.data, rig.settings)
    rig.store.clips.set_forgotten("cy", True)
    bench.run_until(lambda: all(old()))
    assert (old(), bench.settle(), discord.requests) == (["Ana wins, 2 to 0", "Player wins, 2 to 0"], ["done"] * 2, [])


def test_an_old_demo_that_cannot_be_read_is_tried_once_and_fails_no_job(rig, bench, old):
    bench.film = lambda _: Result(error="Damaged.")
    for _ in range(8):
        bench.tick()
    assert (len(bench.filmed), bench.settle(), "Damaged." in rig.history(rig.jobs()[0])) == (2, ["done"] * 2, True)
