"""Derives game events from a replay, and takes them from a socket. The public names are imported when first used."""

from typing import TYPE_CHECKING

from fragreel import lazy_exports

if TYPE_CHECKING:
    from fragreel.logger.derive.deriver import derive_events
    from fragreel.logger.schema import SCHEMA

__all__ = ["SCHEMA", "derive_events"]
__getattr__ = lazy_exports(__name__, {"SCHEMA": "schema", "derive_events": "derive.deriver"})
