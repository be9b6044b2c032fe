"""The community's name, logo and colour, as the pages wear them."""

import hashlib
import io
import logging
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageColor, ImageDraw

from fragreel.core.errors import InputError
from fragreel.services.settings.model import Settings

log = logging.getLogger(__name__)

STATIC = Path(__file__).parent / "static"
ACCENT, PANEL = "#ffb238", (27, 29, 33)  # as in the static files
LEAST_CONTRAST = 4.5  # WCAG's, for text
LOGO_BOX, POSTER_SIZE = (480, 128), (640, 360)


class Look(NamedTuple):
    """`logo` is a PNG that we encoded, so nothing of the admin's file but its pixels is served.

    `version` changes with any file, so that browsers may keep them. `poster` is for a film with no thumbnail.
    """

    name: str
    colour: str
    stylesheet: str
    icon: str
    logo: bytes
    poster: bytes
    version: str


def look_of(settings: Settings) -> Look:
    community, changed = settings.community, None
    with suppress(OSError):
        changed = community.logo.stat().st_mtime_ns if community.logo else None
    return _look(community.name or settings.gallery.title, community.colour or ACCENT, community.logo, changed)


@lru_cache(4)
def _look(name: str, colour: str, logo: Path | None, _changed: int | None) -> Look:
    rgb = ImageColor.getrgb(colour)[:3]
    accent = _hex(_readable(rgb))
    stylesheet, icon = (
        (STATIC / one).read_text("utf-8").replace(ACCENT, accent) for one in ("gallery.css", "icon.svg")
    )
    picture = _small_logo(logo) if logo else b""
    poster = Image.new("RGB", POSTER_SIZE, PANEL)
    ImageDraw.Draw(poster).regular_polygon((POSTER_SIZE[0] // 2, POSTER_SIZE[1] // 2, 60), 3, 270, accent)
    version = hashlib.sha256(stylesheet.encode() + picture).hexdigest()[:8]
    return Look(name, _hex(rgb), stylesheet, icon, picture, _png(poster), version)


def _small_logo(path: Path) -> bytes:
    from fragreel.renderer.captions.branding import read_logo  # It loads numba and OpenCV.

    try:
        logo = read_logo(path)
    except InputError as error:
        log.warning("%s", error)
        return b""
    logo.thumbnail(LOGO_BOX)
    logo.info.clear()
    return _png(logo)


def _png(picture: Image.Image) -> bytes:
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _hex(rgb: tuple[int, ...]) -> str:
    return "#" + bytes(rgb).hex()


def _luminance(rgb: tuple[int, ...]) -> float:
    linear = (one / 3294.6 if one <= 10 else ((one / 255 + 0.055) / 1.055) ** 2.4 for one in rgb)
    return float(sum(weight * one for weight, one in zip((0.2126, 0.7152, 0.0722), linear, strict=True)))


def _readable(rgb: tuple[int, ...]) -> tuple[int, ...]:
    """With as little white as lets it be read on the dark pages."""
    tints = (tuple(one + (255 - one) * step // 20 for one in rgb) for step in range(21))
    return next(one for one in tints if _luminance(one) + 0.05 >= LEAST_CONTRAST * (_luminance(PANEL) + 0.05))
