"""The reel of a week's best. Servers that publish to the same places at the same hour share one."""

import time
from collections import Counter
from datetime import datetime

from fragreel.services.daemon.jobs.consent import opt_outs, shows_any
from fragreel.services.daemon.matches.identity import Identity
from fragreel.services.output.manifest import digest_of
from fragreel.services.settings.model import UNNAMED, Profile, Settings
from fragreel.services.store.clips import Clip, StoredClip
from fragreel.services.store.jobs import Job, State, Step, Way
from fragreel.services.store.store import Store

FEWEST_FILMS = 2
FILMS_OF_ONE_PLAYER = 2
CANDIDATES = 200
LEAST_GAP = 6 * 86_400.0
"""Seconds between two reels, so that moving the hour or the time zone gives no second one."""


def _audience(profile: Profile) -> tuple[object, ...]:
    return profile.weekly, profile.gallery, profile.discord.webhook, profile.youtube


def _groups(settings: Settings) -> list[list[str]]:
    groups: dict[object, list[str]] = {}
    for name in dict.fromkeys((*(server.name for server in settings.server), UNNAMED)):
        groups.setdefault(_audience(settings.profile(name)), []).append(name)
    return list(groups.values())


def _group_of(settings: Settings, job: Job) -> list[str]:
    return next((group for group in _groups(settings) if settings.profile(job.server).name in group), [])


def queue_weekly_reels(settings: Settings, store: Store) -> None:
    """For the latest hour that has come, however long ago. A job's `source` is its week, as an ISO 8601 interval."""
    for group in _groups(settings):
        if (weekly := settings.profile(group[0]).weekly).at is None:
            continue
        start, end = (one.astimezone(one.tzinfo) for one in weekly.at.latest(time.time(), weekly.timezone))
        recent = store.jobs.played_since(Way.WEEKLY, end.timestamp() - LEAST_GAP)
        if any(_group_of(settings, job) in (group, []) for job in recent):
            continue
        key, week = f"week{end:%Y%m%d}{digest_of(group[0])[:6]}", f"{start.isoformat()}/{end.isoformat()}"
        # Demos that came while the daemon was down need this long to become jobs.
        due = time.time() + 2 * (settings.jobs.quiet_seconds + settings.jobs.settle_seconds)
        job = Job(key, group[0], Way.WEEKLY, week, end.timestamp(), step=Step.FILM, due=due)
        if films_of_the_week(settings, store, job) and not store.jobs.with_key(key):
            store.jobs.add(job)


def is_week_unfinished(store: Store, job: Job) -> bool:
    """Whether a match of its week is still on its way to a first try at publishing."""
    active = store.jobs.in_state(State.WAITING, State.RUNNING)
    early = (one for one in active if one.is_match and one.played < job.played and not one.failures)
    return any(one.step != Step.RECAP and (one.step != Step.PUBLISH or one.due <= time.time()) for one in early)


def weekly_title(settings: Settings, job: Job) -> str:
    end, group = datetime.fromisoformat(job.source.partition("/")[2]), _group_of(settings, job)
    named = [name for name in group if name != UNNAMED]
    whose = ", ".join(named) if len(named) < len(settings.server) else settings.community.name
    return f"{whose}: the" * bool(whose) + "The" * (not whose) + f" best of the week to {end.day} {end:%B %Y}"


def films_of_the_week(settings: Settings, store: Store, job: Job) -> dict[str, Clip]:
    """The best by their keys, with paths from the folder of all matches. No player fills it while others have plays."""
    start, end = (datetime.fromisoformat(text).timestamp() for text in job.source.split("/"))
    earlier = (one for one in store.jobs.played_since(Way.WEEKLY, start) if one.key != job.key)
    used = {key for one in earlier for stored in store.clips.of(one) for key in stored.clip.holds}
    best = store.clips.best_between(start, end, _group_of(settings, job), CANDIDATES)
    names = opt_outs(settings, store, job, holding=[one.key for one in best])  # Each server's apply to the whole reel.
    best = [one for one in best if not (one.key in used or shows_any(one.clip, names, store.jobs.numbered(one.job)))]
    stars, ranked = Counter[str | None](), list[tuple[bool, StoredClip]]()
    for stored in best:
        stars[stored.clip.starring] += 1
        ranked.append((stars[stored.clip.starring] > FILMS_OF_ONE_PLAYER, stored))
    chosen = sorted(ranked, key=lambda pair: pair[0])[: settings.profile(job.server).weekly.videos]
    films = {one.key: _placed(store, one) for _, one in sorted(chosen, key=lambda pair: -pair[1].clip.score)}
    return films if len(films) >= FEWEST_FILMS else {}


def _placed(store: Store, stored: StoredClip) -> Clip:
    job, clip = store.jobs.numbered(stored.job), stored.clip
    assert job
    if clip.named is None and job.identity:
        clip = clip.model_copy(update={"named": tuple(sorted(Identity.model_validate_json(job.identity).names))})
    return clip.within(store.data.films(job.key).relative_to(store.data.matches).as_posix())
