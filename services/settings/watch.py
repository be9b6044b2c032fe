"""Follows the settings file while a program runs. What cannot be used leaves the old settings running."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from fragreel.core.errors import FragreelError, InputError
from fragreel.core.files import MEGABYTE, read_text
from fragreel.services.settings.file import read_settings
from fragreel.services.settings.model import Settings

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
QUIET_SECONDS = 1.0
RETRY_SECONDS = 30.0
SHORTENED_SECONDS = 10.0
"""For a file that has only lost its last lines, since that is also how one looks that is still being written."""

NEED_A_RESTART = ("data", "gallery.listen", "gallery.proxies", "socket.listen", "jobs.redis")


class SettingsWatch:
    """`settings` are those in use. A change to a pattern file that they name counts as a change to them."""

    def __init__(self, path: Path, *, secrets: bool = True) -> None:
        self._path, self._secrets = path, secrets
        self._text, self._is_asked = self._saved_text(), False
        self.settings = self._named = read_settings(path, secrets=secrets)
        self._handled = self._seen = self._text, self._pattern_stamps()
        self._since = time.monotonic()

    def ask(self) -> None:
        """Reload now, whether or not anything has changed. A signal handler may call this."""
        self._is_asked = True

    def run(self, use: Callable[[Settings], None], stop: threading.Event) -> None:
        while not stop.wait(POLL_SECONDS):
            self.poll(use)

    def poll(self, use: Callable[[Settings], None]) -> None:
        """Give `use` the settings if they have been saved and left alone since. It refuses them by raising."""
        text = self._saved_text()
        if (now := (text, self._pattern_stamps())) != self._seen:
            self._seen, self._since = now, time.monotonic()
        is_shortened = text != self._text and self._text.startswith(text)
        is_quiet = time.monotonic() - self._since >= (SHORTENED_SECONDS if is_shortened else QUIET_SECONDS)
        if self._is_asked or (is_quiet and now != self._handled):
            was_asked, self._is_asked = self._is_asked, False
            try:
                self._reload(text, use, was_asked)
            except FragreelError as error:
                log.warning("The settings were not reloaded, and the old ones stay in use. %s", error)
            except Exception:  # as on a full disk
                log.exception("The settings could not be reloaded, and will be tried again.")
                self._since, self._handled = time.monotonic() + RETRY_SECONDS, ("", {})
                return
            self._handled = self._seen

    def _reload(self, text: str, use: Callable[[Settings], None], was_asked: bool) -> None:
        self._named = new = read_settings(self._path, secrets=self._secrets)
        self._seen = text, self._pattern_stamps()
        if self._saved_text() != text:
            self._is_asked = was_asked
            return
        if not text.strip():
            raise InputError("it is empty.", self._path)
        is_cut = self._text.startswith(text) and not text.endswith("\n") and self._text[len(text) :][:1].strip()
        if not was_asked and (is_cut or (self.settings.server and not new.server)):
            sign = "stops in the middle of a line" if is_cut else "has no [[server]] now"
            raise InputError(f"it {sign}, so it may be half written. If it is whole, send SIGHUP.", self._path)
        fixed = [name for name in NEED_A_RESTART if _value(new, name) != _value(self.settings, name)]
        for name in fixed:
            new = _with_value(new, name, _value(self.settings, name))
        use(new)
        self.settings, self._text = new, text
        log.info("Reloaded the settings.")
        if fixed:
            log.warning("Only a restart can change %s.", " or ".join(f"`{name}`" for name in fixed))

    def _saved_text(self) -> str:
        try:
            return read_text(self._path, MEGABYTE)
        except InputError as error:
            return error.message  # Reading it as settings gives the same error.

    def _pattern_stamps(self) -> dict[Path, tuple[int, int]]:
        """Of the files that were last named, so that mending one brings in the settings that it had kept out."""
        stamps = {}
        for path in {path for one in (self._named, *self._named.server) for path in (*one.patterns, *one.add)}:
            with suppress(OSError):
                for file in path.rglob("*.pattern*") if path.is_dir() else (path,):
                    stamps[file] = (status := file.stat()).st_size, status.st_mtime_ns
        return stamps


def _value(section: Any, dotted: str) -> Any:
    name, _, rest = dotted.partition(".")
    return _value(getattr(section, name), rest) if rest else getattr(section, name)


def _with_value(section: Any, dotted: str, value: object) -> Any:
    name, _, rest = dotted.partition(".")
    return section.model_copy(update={name: _with_value(getattr(section, name), rest, value) if rest else value})
