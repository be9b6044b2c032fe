"""A match's list of frags, and a visitor's request for the film of one."""

import hmac
import ipaddress
import secrets
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from fastapi import Request

from fragreel.core.results import Frag, MatchSummary
from fragreel.services.store.catalogue.films import Catalogue, GalleryMatch
from fragreel.services.store.catalogue.paging import Page
from fragreel.services.store.clips import ClipKind, share_a_moment
from fragreel.services.store.requests import FilmRequest, RequestState

FRAGS_A_PAGE = 30
HOUSEHOLD_BITS = 64  # of an IPv6 address

STATES = {
    RequestState.FILMING: "Being filmed",
    RequestState.HELD: "Awaits approval",
    RequestState.DONE: "No longer here",
    RequestState.FAILED: "Filming failed",
    RequestState.REFUSED: "Declined",
}
_VISITOR_KEY = secrets.token_bytes()


class FragRow(NamedTuple):
    """`place` is its index in the record, and `clip` the key of a film with it. `state` tells of a request."""

    place: int
    frag: Frag
    clip: str = ""
    state: str = ""
    may_ask: bool = False


def may_be_filmed(record: MatchSummary, frag: Frag) -> bool:
    """Those who opt out have no `names`."""
    named = {player.id for player in record.players if player.names}
    return frag.killer is not None and {frag.killer_id, frag.victim_id} <= named


def frag_page(
    catalogue: Catalogue, match: GalleryMatch, queue: Sequence[FilmRequest], page: int, seat: int, is_open: bool
) -> Page[FragRow]:
    """`queue` has the match's requests and all that wait. `seat` picks one player's frags, counting from 1."""
    assert match.record
    killers = {player.id for player in match.record.players[seat - 1 : seat]}
    listed = [(place, one) for place, one in enumerate(match.record.frags) if not seat or one.killer_id in killers]
    part = Page.of(listed, page, FRAGS_A_PAGE)
    return Page(list(_rows(catalogue, match, queue, part.items, is_open)), page, part.total, part.size)


def _rows(
    catalogue: Catalogue,
    match: GalleryMatch,
    queue: Sequence[FilmRequest],
    frags: Sequence[tuple[int, Frag]],
    is_open: bool,
) -> Iterator[FragRow]:
    assert match.record
    requests = {one.frag: one for one in queue if one.match == match.number}
    waiting = sorted({one.id for one in queue if one.state == RequestState.WAITING})
    stories = [
        (one.key, {*one.clip.players}, one.clip.moments or [one.clip.time or 0.0])
        for one in match.entries
        if one.clip.kind == ClipKind.STORY
    ]
    for place, frag in frags:
        request, cast = requests.get(place), {frag.killer, frag.victim}
        story = next((key for key, names, times in stories if cast & names and share_a_moment([frag.time], times)), "")
        if not may_be_filmed(match.record, frag):
            yield FragRow(place, frag)
        elif request is None:
            yield FragRow(place, frag, story, may_ask=is_open)
        elif catalogue.clip(request.clip):
            yield FragRow(place, frag, request.clip)
        elif request.state == RequestState.WAITING:
            yield FragRow(place, frag, story, f"Requested: no. {waiting.index(request.id) + 1} in line")
        else:
            state = RequestState(request.state)
            yield FragRow(place, frag, story, STATES[state], may_ask=is_open and state == RequestState.FAILED)


def is_forged(request: Request, address: str) -> bool:
    """Whether another site made a browser send this. Browsers say so with every POST, and a page cannot stop them."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site != "same-origin"
    origin, own = request.headers.get("Origin"), {request.headers.get("Host"), urlsplit(address).netloc}
    return origin is not None and origin.lower() not in {
        f"{scheme}://{host}".lower() for scheme in ("http", "https") for host in own if host
    }


def visitor_of(request: Request) -> str:
    """What tells one visitor from another until the daemon restarts. Their address cannot be had back from it."""
    try:
        address = ipaddress.ip_address(request.client.host if request.client else "")
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv6Address):
        packed = address.ipv4_mapped.packed if address.ipv4_mapped else address.packed[: HOUSEHOLD_BITS // 8]
    else:
        packed = address.packed
    return hmac.new(_VISITOR_KEY, packed, "sha256").hexdigest()[:16]
