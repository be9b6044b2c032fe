"""How often the inferred instigator of a fatal hit, found without its obituary, is the one that the obituary names.

usage: python benchmarks/damage_blame.py [DEMO or FOLDER...]   (the reference demos by default)
"""

import sys
from collections import Counter
from pathlib import Path

from fragreel.logger.derive.blame import Evidence, cause_of_damage
from fragreel.logger.derive.bodies import Bodies
from fragreel.quake2.replay.replay import read_replay
from fragreel.quake2.replay.roster import Death, FrameChanges, Roster
from fragreel.services.pipeline.sources import demo_paths

SHARED_DEMOS = Path(__file__).resolve().parents[2] / "shared" / "demos"
VERDICTS = ("agrees", "left empty", "disagrees")


def verdicts(demo: Path) -> Counter[str]:
    roster, bodies, counts = Roster(), Bodies(), Counter[str]()
    for frame in read_replay(demo).frames():
        changes = roster.update(frame)
        bodies = bodies.after(frame, roster.current, changes)
        blind = Evidence(frame, FrameChanges(fired=changes.fired), bodies, roster.in_flight.landed)
        for death in changes.reports:
            if isinstance(death, Death) and death.killer and death.victim.slot in frame.players:
                cause = cause_of_damage(death.victim, blind) if death.victim in bodies.now else None
                blamed = cause.instigator if cause else None
                counts[VERDICTS[1 if blamed is None else 0 if blamed.player is death.killer.player else 2]] += 1
    return counts


def main() -> None:
    total = Counter[str]()
    print(f"{'demo':24}", *(f"{verdict:>11}" for verdict in VERDICTS))
    for demo in demo_paths([Path(name) for name in sys.argv[1:]] or [SHARED_DEMOS]):
        if counts := verdicts(demo):
            total += counts
            print(f"{demo.name:24}", *(f"{counts[verdict]:11}" for verdict in VERDICTS))
    print(f"{'all':24}", *(f"{total[verdict] / max(total.total(), 1):11.1%}" for verdict in VERDICTS))


if __name__ == "__main__":
    main()
