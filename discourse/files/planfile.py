"""Plans as the thesis's `camera-events` XML (Dominguez 2010, Figure A.6), which a person may edit."""

from collections.abc import Iterable
from pathlib import Path

from lxml import etree

from fragreel.core.errors import InputError, did_you_mean
from fragreel.core.files import MEGABYTE
from fragreel.core.formats.eventlog import event_element, event_from_element
from fragreel.core.formats.markup import Element, add_child, place_of, xml_safe, xml_text
from fragreel.core.schema import Schema
from fragreel.core.tracks import WHOLE_FRAME, Viewport
from fragreel.discourse.files.entries import Entry, check_names, children, entries_of, only_children, read_root, tag_of
from fragreel.discourse.files.modifier_xml import modifier_element, modifier_from, number_text
from fragreel.discourse.model.plans import (
    PLAN_VERSION,
    WIDESCREEN,
    Action,
    CameraAction,
    CameraEvent,
    RecordingAction,
    RecordingState,
)

MAX_PLAN_BYTES = 64 * MEGABYTE
NO_TRANSITION = -1.0
ASPECTS = (0.002, 500.0)
_TIMES = ("start-time", "end-time")
_HEADER = ("narrativename", "narrativerank", "narrativeid", "demo", "aspect", "title", "style", "crosshair")


def plans_xml(plans: Iterable[CameraEvent]) -> str:
    root = etree.Element("camera-events", version=str(PLAN_VERSION))
    for plan in plans:
        header = {"narrativeName": plan.pattern, "narrativeRank": plan.rank, "narrativeID": plan.narrative_id}
        header |= {"title": plan.title, "demo": plan.demo, "aspect": number_text(plan.aspect), "style": plan.style}
        header |= {"crosshair": int(plan.crosshair)}
        element = etree.SubElement(root, "camera-event", {name: xml_safe(value) for name, value in header.items()})
        element.extend(_action_element(action) for action in plan.actions)
        etree.SubElement(element, "ATMessages").extend(event_element(event) for event in plan.events)
    return xml_text(root)


def _action_element(action: Action, tag: str = "camera-action") -> Element:
    if isinstance(action, RecordingAction):
        element = times = etree.Element("action")
        add_child(element, "type", action.type.value)
    else:
        known = {"shot": "" if action.shot is None else str(action.shot), "label": xml_safe(action.label)}
        element = etree.Element(tag, {name: value for name, value in known.items() if value})
        times = etree.SubElement(element, "timestamps")
    add_child(times, "start-time", number_text(action.start))
    add_child(times, "end-time", number_text(action.end))
    if isinstance(action, RecordingAction):
        return element
    transition_end = NO_TRANSITION if action.transition_end is None else action.transition_end
    add_child(times, "transition-end-time", number_text(transition_end))
    if action.dissolve is not None:
        add_child(element, "dissolve", number_text(action.dissolve))
    if action.viewport != WHOLE_FRAME:
        add_child(element, "viewport", " ".join(map(number_text, action.viewport)))
    if action.introduces:
        add_child(element, "introduces", action.introduces)
    for name, pawns in (("subject", action.subjects), ("hide", action.hidden)):
        for pawn in pawns:
            add_child(element, name, pawn)
    etree.SubElement(element, "camera-modifiers").extend(map(modifier_element, action.modifiers))
    element.extend(_action_element(pane, "pane") for pane in action.beside)
    return element


def read_plans(path: Path, schema: Schema | None = None) -> list[CameraEvent]:
    root = read_root(path, "camera-events", PLAN_VERSION, MAX_PLAN_BYTES)
    return [_plan(element, path, schema) for element in only_children(root, ("camera-event",), path)]


def _plan(element: Element, path: Path, schema: Schema | None) -> CameraEvent:
    parts = only_children(element, ("action", "camera-action", "atmessages"), path)
    header = entries_of(element, path, but=("action", "camera-action", "atmessages"))
    place = place_of(element, path)
    check_names(header, _HEADER, (), place)
    texts = {name: header[name].text if name in header else "" for name in _HEADER}
    log = [message for part in parts if tag_of(part) == "atmessages" for message in part]
    plan = CameraEvent(
        pattern=texts["narrativename"],
        narrative_id=int(header["narrativeid"].number()) if "narrativeid" in header else 0,
        actions=tuple(
            _recording_action(part, path) if tag_of(part) == "action" else _camera_action(part, path)
            for part in parts
            if tag_of(part) != "atmessages"
        ),
        rank=int(header["narrativerank"].number()) if "narrativerank" in header else -1,
        demo=texts["demo"],
        aspect=header["aspect"].number(*ASPECTS) if "aspect" in header else WIDESCREEN,
        title=texts["title"],
        events=tuple(event_from_element(message, path, schema) for message in log),
        style=texts["style"],
        crosshair="crosshair" in header and bool(header["crosshair"].number(0, 1)),
    )
    if not plan.camera_actions:
        raise InputError("this camera event films nothing. Add a <camera-action>, or remove it.", place)
    return plan


def _recording_action(element: Element, path: Path) -> RecordingAction:
    entries = entries_of(element, path)
    names = ("type", *_TIMES)
    check_names(entries, (*names, "spawn-pawn-name", "spawn-time"), names, place_of(element, path))
    asked = entries["type"]
    for kind in RecordingState:
        if kind.casefold() == asked.text.casefold():
            return RecordingAction(kind, *(entries[name].number() for name in _TIMES))
    hint = did_you_mean(asked.text, RecordingState) or f" The types are: {', '.join(RecordingState)}."
    raise InputError(f'there is no action of type "{asked.text}".{hint}', asked.place)


def _camera_action(element: Element, path: Path) -> CameraAction:
    place, lists = place_of(element, path), ("subject", "hide", "camera-modifier", "pane")
    entries = entries_of(element, path, but=lists)
    optional = ("transition-end-time", "dissolve", "viewport", "introduces", "label", "shot")
    check_names(entries, (*_TIMES, *optional, *lists), _TIMES, place)
    start, end = (entries[name].number() for name in _TIMES)
    if end < start:
        raise entries["end-time"].error(f"({end:g}) comes before start-time ({start:g}).")
    if tag_of(element) == "pane" and any(True for _ in children(element, "pane", path)):
        raise InputError("a pane cannot hold panes. Put them all in the <camera-action>.", place)
    transition_end = entries["transition-end-time"].number() if "transition-end-time" in entries else NO_TRANSITION
    times = {name: entries[name] for name in _TIMES}
    subjects, hidden = (tuple((one.text or "").strip() for one in children(element, tag, path)) for tag in lists[:2])
    return CameraAction(
        start,
        end,
        modifiers=tuple(
            modifier_from(times | entries_of(child, path), place_of(child, path))
            for child in children(element, "camera-modifier", path)
        ),
        transition_end=None if transition_end < 0 else transition_end,
        subjects=subjects,
        hidden=hidden,
        introduces=entries["introduces"].text if "introduces" in entries else None,
        dissolve=entries["dissolve"].number(0, 60) if "dissolve" in entries else None,
        viewport=_viewport(entries["viewport"]) if "viewport" in entries else WHOLE_FRAME,
        beside=tuple(_camera_action(pane, path) for pane in children(element, "pane", path)),
        label=entries["label"].text if "label" in entries else "",
        place=place,
    )


def _viewport(entry: Entry) -> Viewport:
    one_line = Entry(entry.name, " ".join(entry.text.split()), entry.place)
    shares = [cell.number(0, 1) for row in one_line.rows("x y width height") for cell in row.values()]
    x, y, width, height = shares or WHOLE_FRAME
    if min(width, height) < 0.01 or max(x + width, y + height) > 1 + 1e-13:
        raise entry.error("is empty or leaves the frame. Give x, y, width and height as shares of the frame.")
    return x, y, width, height
