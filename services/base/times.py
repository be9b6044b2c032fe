"""A time, as users write it."""

import re

from fragreel.core.errors import InputError


def parse_time(text: str) -> float:
    """Seconds, from `198.1`, `3:18` or `1:03:18.5`."""
    if not re.fullmatch(r"[0-9]{1,6}(:[0-5][0-9]){0,2}(\.[0-9]+)?", text.strip()):
        raise InputError(f"{text!r} is not a time. Give seconds (198.1) or minutes and seconds (3:18).")
    return sum(float(part) * 60.0**power for power, part in enumerate(reversed(text.split(":"))))
