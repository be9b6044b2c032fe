"""A community's own name, logo and colour, for its films."""

import re
from dataclasses import dataclass
from pathlib import Path

from fragreel.core.errors import InputError


@dataclass(frozen=True)
class Brand:
    """Each part may be left out. `logo` is a PNG, JPEG, WebP or GIF file, and `colour` is as in `#ff8800` or `#f80`."""

    name: str = ""
    logo: Path | None = None
    colour: str | None = None

    def __post_init__(self) -> None:
        if self.colour is not None and not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", self.colour):
            raise InputError(f'"{self.colour}" is not a colour. Write it as red, green and blue, such as "#ff8800".')
