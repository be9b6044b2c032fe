"""What the commands write to the terminal. Text from a demo can never move the cursor or be read as markup."""

import io
import logging
import re
import shutil
import sys
from collections import deque
from collections.abc import Iterable, Sequence

import typer

BAD_INPUT, FAILED = 2, 1
"""Exit statuses."""

_PIPED_WIDTH = 240
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ONE_CELL_EACH = re.compile("[ -~\u00b7]*")  # the dot stands for a name's ornaments
_WIDE_TAG = re.compile(r"<[^\s<>]*[^\x00-\x7f]")


def printable(text: str) -> str:
    return _CONTROL.sub("?", text)


def eprint(message: str) -> None:
    """Write progress, a warning or an error to standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def print_xml(text: str) -> None:
    """Write XML to standard output in ASCII, so that it means the same whichever encoding a shell saves it in."""
    if _WIDE_TAG.search(text) and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a tag's name cannot be spelled with references
        sys.stdout.write(text)
    else:
        sys.stdout.write(text.encode("ascii", "xmlcharrefreplace").decode("ascii"))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table to standard output."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    width, lines = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH, [headings, *cells]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    is_plain = all(_ONE_CELL_EACH.fullmatch(cell) for line in lines for cell in line)
    if is_plain and sum(widths) + 2 * len(widths) <= width:  # rich would take a tenth of a second to do the same
        top, *rest = ("  ".join(map(str.ljust, line, widths)) for line in lines)
        typer.secho(top, bold=True)
        sys.stdout.writelines(line + "\n" for line in rest)
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(*headings, box=None, pad_edge=False)
    for row in cells:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else width).print(table)


class WarningHandler(logging.Handler):
    """Shows the library's log on standard error. A warning that many demos share is shown once."""

    _ABOUT_DEMOS = ("fragreel.quake2.", "fragreel.logger.derive.deriver", "fragreel.services.pipeline.sources")
    _REMEMBERED = 1000

    def __init__(self) -> None:
        super().__init__()
        self._shown = deque[str](maxlen=self._REMEMBERED)

    def emit(self, record: logging.LogRecord) -> None:
        if record.name.startswith(self._ABOUT_DEMOS):
            if record.getMessage() in self._shown:
                return
            self._shown.append(record.getMessage())
        eprint(("warning: " if record.levelno == logging.WARNING else "") + self.format(record))
