"""A worker films a designer's story by the files beside its pattern, with no setting but the pattern's folder."""

from briefing import write_files

from fragreel.discourse import read_plans
from fragreel.services.daemon.workers.tasks import result_of


def test_a_worker_uses_a_storys_own_idiom_and_caption(rig, bench, opening, sample, tmp_path):
    files = {
        "mine.pattern": '(pattern mine (kill :killerPawn ?A +caption "By {?A}"))',
        "mine.toml": 'actors = ["A"]\n[states.only]\ncamera = "behind(A)"\n',
    }
    folder = write_files(tmp_path / "designer", files)
    rig.set({"games": sample.game, "patterns": folder, "films.style": "", "films.videos": 1, "films.least_score": 0})
    bench.restart()
    bench.film = lambda order: result_of(order, rig.data, rig.settings)
    (rig.demos / "a.mvd2").write_bytes(opening.path.read_bytes())
    bench.settle()
    (plan,) = read_plans(next(rig.data.films(rig.jobs()[0].key).glob("*.plan.xml")))
    assert (plan.style, {action.label for action in plan.camera_actions}) == ("idioms", {"behind"})
    assert plan.events[0].get("caption") == f"By {plan.events[0].get('killerName')}"
