"""Matches for the gallery that were never played or filmed."""

from collections import Counter

from daemon_rig import plain_clip

from fragreel.core.results import Frag, MatchSummary, Outcome, PlayerSummary, SideSummary, Standing
from fragreel.services.store.jobs import Job, State, Step

START, STEP = 100.0, 10.0


def free_for_all(kills, mod="baseq2", renamed=None, finished=True):
    """`kills` are pairs of names, `STEP` seconds apart. `renamed` gives some players an earlier name."""
    scores, deaths = Counter(killer for killer, _ in kills), Counter(victim for _, victim in kills)
    names = sorted(dict.fromkeys(name for pair in kills for name in pair), key=lambda name: -scores[name])
    ids, earlier = {name: number for number, name in enumerate(names)}, renamed or {}
    players = [
        PlayerSummary(name, None, scores[name], scores[name], deaths[name], 0, number, f"P{number}", (name,))
        for name, number in ids.items()
    ]
    for player in (player for player in players if player.name in earlier):
        player.names = (earlier[player.name], player.name)
    frags, standings, so_far = [], [Standing(START, 0, (0,) * len(names))], Counter()
    for event, (killer, victim) in enumerate(kills, 1):
        so_far[killer] += 1
        frags.append(Frag(START + event * STEP, killer, victim, "railgun", event, ids[killer], ids[victim]))
        standings.append(Standing(frags[-1].time, event, tuple(so_far[name] for name in names)))
    best, second = scores[names[0]], scores[names[1]]
    outcome = Outcome(finished, "timelimit", *(("P0", names[0]) if best > second else (None, None)), best, second)
    sides = [SideSummary(player.side, player.name, False, player.score) for player in players]
    end = frags[-1].time + STEP
    return MatchSummary("", mod, "ffa", START, end, outcome.words, players, frags, 0, outcome, sides, standings)


def story_of(frag, **fields):
    usual = {"title": f"{frag.killer} rails {frag.victim}", "players": (frag.killer, frag.victim), "time": frag.time}
    return plain_clip(**(usual | fields))


def add_match(store, key, record, clips=None, shown=True, opt_outs=(), **columns):
    """A finished job. Unless `clips` are given, it has one, of its first frag."""
    usual = {"server": "ctf", "way": "folder", "source": key, "played": 1.7e9, "map": "q2dm1", "demo": "demo/a.mvd2"}
    job = store.jobs.add(Job(key, **(usual | {"step": Step.PUBLISH, "state": State.DONE} | columns)))
    store.records.put(job, record, opt_outs)
    for clip in store.clips.add(job, [story_of(record.frags[0])] if clips is None else clips):
        if shown:
            store.clips.show(clip)
    return job
