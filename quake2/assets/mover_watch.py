"""Follows a level's doors and lifts from frame to frame, by what changes."""

from fragreel.quake2.assets.bsp import Bsp
from fragreel.quake2.state.configstrings import ConfigStrings
from fragreel.quake2.state.frames import Entity, Frame


class MoverWatch:
    """Give it frames in a row. `shown` has the movers' entities, by the map's model."""

    def __init__(self, bsp: Bsp) -> None:
        self.shown: dict[int, Entity] = {}
        self._by_name = {f"*{model}": model for model in range(1, len(bsp.models))}
        self._by_index: dict[int, int] = {}  # the map's model, for each model index that names one
        self._by_entity: dict[int, int] = {}  # and for each entity that is shown
        self._before: Frame | None = None

    def update(self, frame: Frame) -> bool:
        """Whether they may have changed. If so, `shown` is a new object."""
        if not self._by_name:
            return False
        before, self._before, entities = self._before, frame, frame.entities
        by_index, by_entity = self._by_index, self._by_entity
        if before is None or before.strings.settled is not frame.strings.settled:
            by_index = self._by_index = self._indexes(frame.strings)
        elif by_entity.keys() <= entities.keys():
            moved = [one for one in frame.changed_since(before) if one.models[0] in by_index or one.number in by_entity]
            if not moved:
                return False
            are_the_same = all(by_entity.get(one.number, 0) == by_index.get(one.models[0]) for one in moved)
            if are_the_same and len(by_entity) == len(self.shown):
                self.shown = self.shown | {by_entity[one.number]: entities[one.number] for one in moved}
                return True
        self._by_entity = {n: by_index[one.models[0]] for n, one in entities.items() if one.models[0] in by_index}
        self.shown = {model: entities[number] for number, model in self._by_entity.items()}
        return True

    def _indexes(self, strings: ConfigStrings) -> dict[int, int]:
        """A level declares them all before its first frame."""
        base, end, models = strings.layout.models, strings.layout.sounds, self._by_name
        return {n - base: models[name] for n, name in strings.table.items() if base < n < end and name in models}
