"""Narratives as the thesis's XML (Dominguez 2010, Figure 3.6)."""

from collections.abc import Iterable

from lxml import etree

from fragreel.core.formats.markup import add_child, xml_safe, xml_text
from fragreel.core.narratives import CAPTION, Narrative


def narratives_xml(narratives: Iterable[Narrative]) -> str:
    root = etree.Element("Narratives")
    for narrative in narratives:
        element = etree.SubElement(root, "Narrative", name=xml_safe(narrative.pattern), ID=str(narrative.id))
        for event in narrative.events:
            reference = add_child(element, "ATMessageID", event.id)
            if event.id in narrative.focus:
                reference.set("focus", narrative.focus[event.id])
            if CAPTION in event.fields:
                reference.set(CAPTION, xml_safe(event.fields[CAPTION]))
        bindings = etree.SubElement(element, "bindings")
        for name, value in narrative.bindings.items():
            add_child(bindings, name, value)
    return xml_text(root)
