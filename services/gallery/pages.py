"""The gallery's pages and videos. Nothing here writes, and only files that a shown clip names are served."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, TypeVar
from urllib.parse import urlencode

import jinja2
from fastapi import APIRouter, HTTPException, Query, Request
from fastapi import Path as InPath
from fastapi.responses import FileResponse, HTMLResponse, Response

from fragreel.core.clock import clock
from fragreel.services.settings.model import UNNAMED, Settings
from fragreel.services.store.catalogue import Catalogue, GalleryEntry
from fragreel.services.store.data_folder import DataFolder

STATIC = Path(__file__).parent / "static"
CACHED = {"Cache-Control": "public, max-age=3600"}
CACHED_BY_VIEWER = {"Cache-Control": "private, max-age=3600"}
"""A proxy must not go on showing a clip that has been taken down."""
NO_SCRIPTS = {"Content-Security-Policy": "default-src 'self'; script-src 'none'", "X-Content-Type-Options": "nosniff"}

Found = TypeVar("Found")
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
Words = Annotated[str, Query(max_length=200)]
Number = Annotated[int, InPath(ge=1, le=1 << 53)]

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    clock=clock,
    day=lambda played: f"{datetime.fromtimestamp(played, UTC):%d %b %Y}".lstrip("0"),
    hour=lambda played: f"{datetime.fromtimestamp(played, UTC):%H:%M} UTC",
    kind=lambda pattern: f"#{pattern}",
    counted=lambda count, one, many="": f"{count:,} {one if count == 1 else many or one + 's'}",
)
_templates.globals.update(UNNAMED=UNNAMED)


def _found(value: Found | None) -> Found:
    if not value:
        raise HTTPException(404)
    return value


class Pages:
    def __init__(self, settings: Callable[[], Settings], catalogue: Catalogue) -> None:
        self._settings, self._catalogue = settings, catalogue

    def routes(self) -> APIRouter:
        router = APIRouter()
        pages: dict[str, Callable[..., Response]] = {
            "/": self.matches,
            "/matches/{number}": self.match,
            "/players": self.players,
            "/players/{number}": self.player,
            "/stories": self.stories,
            "/clips/{key}": self.clip,
            "/media/{key}.mp4": self.video,
            "/media/{key}.jpg": self.thumbnail,
            "/gallery.css": self.stylesheet,
            "/icon.svg": self.icon,
        }
        for path, page in pages.items():
            router.add_api_route(path, page)
            router.add_api_route(path, page, methods=["HEAD"], include_in_schema=False)
        return router

    def matches(self, request: Request, page: PageNumber = 1) -> HTMLResponse:
        return self.render(request, "matches.html", page=self._catalogue.matches(page))

    def match(self, request: Request, number: Number) -> HTMLResponse:
        entries = _found(self._catalogue.match(number))
        players = self._catalogue.players_in(entries)
        return self.render(request, "match.html", entries[0], entries=entries, players=players)

    def players(self, request: Request, q: Words = "", page: PageNumber = 1) -> HTMLResponse:
        return self.render(request, "players.html", page=self._catalogue.players(page, q))

    def player(self, request: Request, number: Number, sort: Words = "", page: PageNumber = 1) -> HTMLResponse:
        player = _found(self._catalogue.player(number))
        found = self._catalogue.stories(page, player=number, best=sort == "best")
        return self.render(request, "player.html", player=player, page=found)

    def stories(
        self, request: Request, q: Words = "", kind: Words = "", sort: Words = "", page: PageNumber = 1
    ) -> HTMLResponse:
        found = self._catalogue.stories(page, q, kind, best=sort == "best")
        return self.render(request, "stories.html", page=found, kinds=self._catalogue.kinds())

    def clip(self, request: Request, key: str) -> HTMLResponse:
        entry = _found(self._catalogue.clip(key))
        players, youtube = self._catalogue.players_in([entry]), self._catalogue.youtube_link(entry)
        others = [other for other in self._catalogue.match(entry.match) if other.key != key]
        return self.render(request, "clip.html", entry, players=players, others=others, youtube=youtube)

    def video(self, key: str) -> FileResponse:
        entry = _found(self._catalogue.clip(key))
        return self._file(entry, entry.clip.video, "video/mp4")

    def thumbnail(self, key: str) -> FileResponse:
        entry = _found(self._catalogue.clip(key))
        return self._file(entry, entry.clip.thumbnail, "image/jpeg")

    def stylesheet(self) -> FileResponse:
        return FileResponse(STATIC / "gallery.css", media_type="text/css", headers=CACHED)

    def icon(self) -> FileResponse:
        return FileResponse(STATIC / "icon.svg", media_type="image/svg+xml", headers=CACHED)

    def render(
        self, request: Request, template: str, entry: GalleryEntry | None = None, status: int = 200, **values: object
    ) -> HTMLResponse:
        """`entry` is the clip that stands for the page when its link unfurls."""
        query = {name: request.query_params.get(name, "") for name in ("q", "kind", "sort")}

        def link(**changes: object) -> str:
            """This page with other parameters."""
            return "?" + urlencode({name: value for name, value in (query | changes).items() if value})

        gallery = self._settings().profile(entry.server).gallery if entry else self._settings().gallery
        path = request.scope["path"]
        html = _templates.get_template(template).render(
            site=self._settings().gallery.title,
            # Links are relative, so the gallery works under any prefix that a proxy gives it.
            root="../" * (path.count("/") - 1) or "./",
            address=gallery.address or str(request.base_url).rstrip("/"),
            path=path,
            query=query,
            link=link,
            entry=entry,
            **values,
        )
        return HTMLResponse(html, status, NO_SCRIPTS)

    def _file(self, entry: GalleryEntry, name: str, kind: str) -> FileResponse:
        folder = DataFolder(self._settings().data).films(entry.folder).resolve()
        path = (folder / name).resolve()
        if not (path.is_relative_to(folder) and path.is_file()):
            raise HTTPException(404)
        return FileResponse(path, media_type=kind, headers=CACHED_BY_VIEWER)
