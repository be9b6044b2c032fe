"""The gallery's pages. Only a request for a film writes anything."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Query, Request
from fastapi import Path as InPath
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from fragreel.services.gallery.frags import FRAGS_A_PAGE, frag_page, is_forged, may_be_filmed, visitor_of
from fragreel.services.gallery.graph import lead_graph, side_colours
from fragreel.services.gallery.rendering import POLICY, found, render, settings_of
from fragreel.services.store.catalogue.films import Catalogue, GalleryMatch
from fragreel.services.store.catalogue.paging import Filters
from fragreel.services.store.catalogue.people import RANKINGS
from fragreel.services.store.requests import HOUR, RequestLimits, RequestState, RequestStore

DAY = 86_400
PERIOD_DAYS = {"week": 7, "month": 30, "all": 0}
BEST_PLAYS, LATEST_MATCHES, LEADERS = 6, 5, 5
UNFRAMED = {"Content-Security-Policy": f"{POLICY}; frame-ancestors 'self'"}
"""For a page with buttons, which another site could otherwise lay under a visitor's pointer."""

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
Seat = Annotated[int, Query(ge=0, le=1_000_000)]
Words = Annotated[str, Query(max_length=200)]
Number = Annotated[int, InPath(ge=1, le=1 << 53)]


def _since(period: str) -> float:
    return time.time() - days * DAY if (days := PERIOD_DAYS.get(period)) else 0.0


def _filters(server: Words = "", map: Words = "", mod: Words = "", period: Words = "") -> Filters:
    return Filters(server, map, mod, _since(period))


Filtered = Annotated[Filters, Depends(_filters)]


@dataclass(frozen=True)
class Pages:
    """`requests` may be written to if the gallery `takes_requests`."""

    catalogue: Catalogue
    requests: RequestStore
    takes_requests: bool

    def routes(self) -> dict[str, Callable[..., Response]]:
        return {
            "/": self.matches,
            "/matches/{number}": self.match,
            "/players": self.players,
            "/players/{number}": self.player,
            "/leaderboard": self.leaderboard,
            "/stories": self.stories,
            "/clips/{key}": self.clip,
        }

    def matches(self, request: Request, filters: Filtered, page: PageNumber = 1) -> HTMLResponse:
        catalogue, week = self.catalogue, Filters(since=_since("week"))
        is_front = page == 1 and not any(filters)
        return render(
            request,
            "matches.html",
            page=catalogue.matches(page, filters),
            facets=catalogue.facets(filters),
            reel=catalogue.weekly_reel(week.since) if is_front else None,
            plays=catalogue.best_plays(week, 1) if is_front else (),
            leaders=catalogue.people.leaders(1, "wins", week, LEADERS).items if is_front else (),
        )

    def match(self, request: Request, number: Number, player: Seat = 0, page: PageNumber = 1) -> HTMLResponse:
        match = found(self.catalogue.match(number))
        record, is_open = match.record, self._is_open(request, match)
        names = [name for entry in match.entries for name in entry.clip.players]
        queue = [*self.requests.of_match(number), *self.requests.in_state(RequestState.WAITING)]
        return render(
            request,
            "match.html",
            entry=next(iter(match.entries), None),
            headers=UNFRAMED if is_open else None,
            match=match,
            players=self.catalogue.people.linked([one.name for one in record.players] if record else names),
            colours=side_colours(record) if record else {},
            graph=lead_graph(record, match.entries) if record else None,
            frags=frag_page(self.catalogue, match, queue, page, player, is_open) if record else None,
            is_open=is_open,
        )

    def ask(self, request: Request, number: Number, place: int, player: Seat = 0) -> Response:
        """For the film of a frag. The visitor is sent back to its row, in the list of `player`'s frags if given."""
        match = found(self.catalogue.match(number))
        record, profile = found(match.record), settings_of(request).profile(match.server)
        frag = found(record.frags[place] if 0 <= place < len(record.frags) else None)
        if is_forged(request, profile.gallery.address) or not (
            self._is_open(request, match) and may_be_filmed(record, frag)
        ):
            raise HTTPException(403)
        before = [one for one in record.frags[:place] if not player or one.killer_id == frag.killer_id]
        back = f"../../{number}?{f'player={player}&' * bool(player)}page={len(before) // FRAGS_A_PAGE + 1}#frag-{place}"
        rules = profile.requests
        limits = RequestLimits(rules.per_visitor, rules.per_hour, rules.waiting)
        if limit := self.requests.ask(number, place, visitor_of(request), limits):
            headers = {"Retry-After": f"{HOUR:.0f}"}
            return render(request, "limit.html", status=429, headers=headers, limit=limit, each=limits.each, back=back)
        return RedirectResponse(back, 303)

    def players(self, request: Request, filters: Filtered, q: Words = "", page: PageNumber = 1) -> HTMLResponse:
        players = self.catalogue.people.regulars(page, filters, q)
        return render(request, "players.html", page=players, facets=self.catalogue.facets(filters))

    def player(self, request: Request, number: Number, sort: Words = "", page: PageNumber = 1) -> HTMLResponse:
        people = self.catalogue.people
        person = found(people.person(number))
        films = self.catalogue.films_of(person, page, best=sort != "new")
        return render(
            request,
            "player.html",
            record=found(people.record(person)),
            names=people.names(person),
            latest=people.latest_matches(person, LATEST_MATCHES),
            page=films,
        )

    def leaderboard(
        self, request: Request, filters: Filtered, period: Words = "", by: Words = "", page: PageNumber = 1
    ) -> HTMLResponse:
        """With no `period`, it is the shortest that has a match."""
        if period not in PERIOD_DAYS:
            last = self.catalogue.last_played(filters)
            period = next(one for one in PERIOD_DAYS if last >= _since(one))
        by, dated = by if by in RANKINGS else "wins", filters._replace(since=_since(period))
        return render(
            request,
            "leaderboard.html",
            period=period,
            by=by,
            plays=self.catalogue.best_plays(dated, BEST_PLAYS) if page == 1 else (),
            page=self.catalogue.people.leaders(page, by, dated),
            facets=self.catalogue.facets(filters),
        )

    def stories(
        self,
        request: Request,
        filters: Filtered,
        q: Words = "",
        kind: Words = "",
        sort: Words = "",
        page: PageNumber = 1,
    ) -> HTMLResponse:
        catalogue, search = self.catalogue, self.catalogue.search(q)
        return render(
            request,
            "stories.html",
            page=catalogue.stories(page, search, filters, kind, best=sort == "best"),
            players=catalogue.people.players(search.people[:LEADERS]),
            kinds=catalogue.patterns(),
            facets=catalogue.facets(filters),
        )

    def clip(self, request: Request, key: str) -> HTMLResponse:
        entry = found(self.catalogue.clip(key))
        return render(
            request,
            "clip.html",
            entry=entry,
            match=self.catalogue.match(entry.match) if entry.match else None,
            players=self.catalogue.people.linked(entry.clip.players),
            youtube=self.catalogue.youtube_link(entry),
        )

    def _is_open(self, request: Request, match: GalleryMatch) -> bool:
        settings = settings_of(request)
        is_allowed = settings.lists(match.server) and settings.profile(match.server).requests.enabled
        return self.takes_requests and is_allowed and match.has_demo
