"""From a template and a request to a page. All text is escaped, and no page may run a script."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote, urlencode

import jinja2
from fastapi import HTTPException, Request
from fastapi.responses import HTMLResponse

from fragreel.core.clock import clock
from fragreel.services.gallery.branding import look_of
from fragreel.services.settings.model import UNNAMED, Settings
from fragreel.services.store.catalogue.films import GalleryEntry, GalleryMatch
from fragreel.services.store.catalogue.paging import FACETS

PARAMETERS = ("q", "kind", *FACETS, "period", "sort", "by", "player")
"""Those that a page's links to itself keep."""
POLICY = "default-src 'self'; script-src 'none'; form-action 'self'; base-uri 'none'"
HEADERS = {"Content-Security-Policy": POLICY, "X-Content-Type-Options": "nosniff", "Cache-Control": "private, no-cache"}
"""Nothing may keep a page, since it can name someone who then opts out."""

Found = TypeVar("Found")


def found(value: Found | None) -> Found:
    if not value:
        raise HTTPException(404)
    return value


def settings_of(request: Request) -> Settings:
    settings: Settings = request.app.state.settings
    return settings


def _utc(played: float) -> datetime:
    return datetime.fromtimestamp(played, UTC)


def _download_name(entry: GalleryEntry) -> str:
    parts = entry.map, f"{_utc(entry.played):%Y-%m-%d}", entry.clip.pattern, entry.key
    return re.sub(r"[^\w]+", "-", " ".join(parts)).strip("-") + ".mp4"


def _headline(match: GalleryMatch) -> str:
    """The result, or nothing if the score is not known."""
    return match.record.outcome.headline if match.record and match.record.outcome.score is not None else ""


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(
    clock=clock,
    day=lambda played: f"{_utc(played):%d %b %Y}".lstrip("0"),
    hour=lambda played: f"{_utc(played):%H:%M} UTC",
    timestamp=lambda played: _utc(played).isoformat(timespec="seconds"),
    kind=lambda pattern: f"#{pattern}",
    number=lambda count: f"{count:,}",
    counted=lambda count, one, many="": f"{count:,} {one if count == 1 else many or one + 's'}",
    numbered=lambda entries: {entry.key: number for number, entry in enumerate(entries, 1)},
    download_name=_download_name,
    headline=_headline,
)
_templates.globals.update(UNNAMED=UNNAMED, FACETS=FACETS)


def render(
    request: Request,
    template: str,
    *,
    entry: GalleryEntry | None = None,
    status: int = 200,
    headers: Mapping[str, str] | None = None,
    **values: object,
) -> HTMLResponse:
    """`entry` is the clip that stands for the page when its link unfurls."""
    settings, path = settings_of(request), request.scope["path"]
    query = {name: request.query_params.get(name, "") for name in PARAMETERS}

    def link(**changes: object) -> str:
        """This page with other parameters."""
        return "?" + urlencode({name: value for name, value in (query | changes).items() if value})

    gallery = settings.profile(entry.server).gallery if entry else settings.gallery
    html = _templates.get_template(template).render(
        look=look_of(settings),
        # Links are relative, so the gallery works under any prefix that a proxy gives it.
        root="../" * (path.count("/") - 1) or "./",
        address=gallery.address or str(request.base_url).rstrip("/"),
        path=quote(path),
        query=query,
        link=link,
        entry=entry,
        **values,
    )
    return HTMLResponse(html, status, HEADERS | dict(headers or {}))
