"""A community's mark in the corner of its films, and its colour on their captions."""

from pathlib import Path

from PIL import Image as Pillow
from PIL import ImageColor, ImageOps

from fragreel.core.brands import Brand
from fragreel.core.errors import InputError
from fragreel.renderer.captions.typesetting import (
    ACCENT,
    OVERSAMPLING,
    Cell,
    Colour,
    Sprite,
    plate,
    row,
    shortened,
    sprite_of,
)

LOGO_FORMATS = ("PNG", "JPEG", "WEBP", "GIF")
MOST_LOGO_PIXELS = 4096 * 4096
_LOGO_BOX, _LONGEST_NAME = (4.5, 1.5), 9  # in heights of the name's plate
_PLATE: Colour = (12, 14, 20, 150)


def accent_of(brand: Brand | None) -> Colour:
    if brand is None or brand.colour is None:
        return ACCENT
    red, green, blue = ImageColor.getrgb(brand.colour)[:3]
    return red, green, blue, 255


def read_logo(path: Path) -> Pillow.Image:
    """In RGBA. Raises `InputError`, so call it before any long work."""
    try:
        with Pillow.open(path, formats=LOGO_FORMATS) as logo:
            if logo.width * logo.height > MOST_LOGO_PIXELS:
                raise Pillow.DecompressionBombError
            return ImageOps.exif_transpose(logo).convert("RGBA")
    except Pillow.DecompressionBombError:
        raise InputError("this logo is too large. Save it at 4096x4096 or less.", path) from None
    except (OSError, ValueError, SyntaxError) as error:
        problem = getattr(error, "strerror", None) or "it is not a whole PNG, JPEG, WebP or GIF picture"
        raise InputError(f"this logo cannot be read: {problem}.", path) from None


def brand_mark(brand: Brand | None, height: int) -> Sprite | None:
    """Its logo beside its name, which is `height` pixels tall."""
    parts = []
    if brand and brand.logo:
        logo = read_logo(brand.logo)
        logo = logo.crop(logo.getbbox())
        scale = min(side * height * OVERSAMPLING / own for side, own in zip(_LOGO_BOX, logo.size, strict=True))
        parts.append(sprite_of(logo.resize((max(round(logo.width * scale), 1), max(round(logo.height * scale), 1)))))
    if brand and brand.name.strip():
        name = shortened(Cell(brand.name.strip(), fill=_PLATE, size=0.62), height, _LONGEST_NAME * height)
        parts.append(plate((Cell("", fill=accent_of(brand), width=0.17), name), height))
    return row(parts, height // 4) if parts else None
