"""XML in and out, with no entities, no network and errors that point at the line."""

import re
from pathlib import Path

from lxml import etree

from fragreel.core.errors import InputError, Place
from fragreel.core.files import read_text

Element = etree._Element

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
_TAG = re.compile(r"<[^<>]*>")
_CURLY = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_xml(text: str, source: str | Path) -> Element:
    """The root element, without comments. A DOCTYPE is refused, so no entity is ever expanded."""
    # The text is decoded already, so a declared encoding no longer holds. Its line breaks keep the numbering.
    text = _DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text)
    if "\u201d" in text or "\u2019" in text:
        text = _TAG.sub(lambda tag: tag[0] if '"' in tag[0] else tag[0].translate(_CURLY), text)
    if not text.strip():
        raise InputError("this is empty, and should hold XML.", source)
    if "<!DOCTYPE" in text:
        raise InputError("a DOCTYPE is not allowed. Remove it.", source)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        return etree.fromstring(text, parser)
    except etree.XMLSyntaxError as error:
        line, column = error.lineno or 1, max(error.offset or 0, 0) + 1
        shown = [*text.split("\n", line), ""][line - 1]
        reason = re.sub(r", line \d+, column \d+.*", "", error.msg, flags=re.DOTALL).strip()
        place = Place(source, line, column, shown if len(shown) < 200 else "")
        raise InputError(f"this is not well-formed XML: {reason}.", place) from None


def read_xml(path: Path) -> Element:
    return parse_xml(read_text(path), path)


def place_of(element: Element, source: str | Path) -> Place:
    line: int | None = element.sourceline  # type: ignore[assignment]
    return Place(source, line)


def xml_safe(value: object) -> str:
    """A value as text that XML can hold: control characters become U+FFFD."""
    return _FORBIDDEN.sub("\ufffd", str(value))


def add_child(parent: Element, tag: str, value: object) -> Element:
    child = etree.SubElement(parent, tag)
    child.text = xml_safe(value)
    return child


def xml_text(root: Element) -> str:
    return etree.tostring(root, encoding="unicode", pretty_print=True)
