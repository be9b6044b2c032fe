"""Finds each entity's shapes and skins: the game's own where they are there, and our figures otherwise."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from fragreel.core.geometry import Vec3
from fragreel.quake2.assets.sprites import SpriteFrame
from fragreel.quake2.mods.baseq2 import WEAPONS
from fragreel.quake2.mods.rows import Weapon
from fragreel.quake2.placeholders.figures.catalogue import carried_flag, carried_gun, figure_for, is_flag
from fragreel.quake2.state import configstrings
from fragreel.renderer.picture.base.arrays import Texture
from fragreel.renderer.picture.base.art import Art
from fragreel.renderer.picture.models import geometry, skins
from fragreel.renderer.picture.models.shapes import Shape, SkinTexture

_USUAL_MODEL, _USUAL_SKIN = "male", "grunt"
_PLAIN_NAME = re.compile(r"[\w+-][\w+. -]*", re.ASCII)
_CARRIED_FLAG = "carried flag"
_SPRITE_GAIN = 1.2


class LoadedModel(NamedTuple):
    """A model's shapes, each with its skin. One that `stands_in` is our own figure."""

    shapes: tuple[tuple[Shape, SkinTexture], ...]
    stands_in: bool
    radius: float

    @classmethod
    def of(cls, shapes: Iterable[tuple[Shape, SkinTexture]], stands_in: bool = False) -> "LoadedModel":
        modelled = tuple(shapes)
        return cls(modelled, stands_in, max(shape.radius for shape, _ in modelled))


class ModelLoader:
    """Everything is loaded when it is first asked for, and kept. `colour` is what a stand-in's team paint becomes."""

    def __init__(self, art: Art, largest_side: int, weapons: Sequence[Weapon]) -> None:
        self._weapons, self._own_guns = weapons, {one.carried for one in weapons} - {one.carried for one in WEAPONS}
        self._art, self._largest_side = art, largest_side
        self.model, self.body, self.weapon = cache(self._model), cache(self._body), cache(self._weapon)
        self.sprite, self._held_shape = cache(self._sprite), cache(self._build_held)
        self._shapes, self._skin = cache(self._load_shapes), cache(self._load_skin)
        self._figure_shape, self._swatches = cache(self._build_figure), cache(skins.swatches)

    def _model(self, path: str, skin_number: int, colour: Vec3, carried: bool = False) -> LoadedModel:
        if not (shapes := self._shapes(path)):
            self._art.missing.add(path)
            return self._figure(_CARRIED_FLAG if carried and is_flag(path) else path, colour)
        dye = colour if is_flag(path) else None
        return LoadedModel.of((shape, self._listed_skin(path, names, skin_number, dye)) for shape, names in shapes)

    def _body(self, look: configstrings.Skin | None, colour: Vec3) -> LoadedModel:
        """As in the game, a look that is not there gives way to the male model in that skin, and then to its usual one.

        The usual one is dyed, or both teams might wear it.
        """
        model, skin = _names(look)
        for folder, name in ((model, skin), (_USUAL_MODEL, skin), (_USUAL_MODEL, _USUAL_SKIN)):
            shapes = self._shapes(f"players/{folder}/tris.md2")
            if shapes and (worn := self._skin(f"players/{folder}/{name}.pcx", None if name == skin else colour)):
                return LoadedModel.of((shape, worn) for shape, _ in shapes)
            if folder == model and name == skin:
                self._art.missing.add(f"players/{model}/{skin}.pcx" if shapes else f"players/{model}/tris.md2")
        return self._figure(f"players/{_USUAL_MODEL}/tris.md2", colour)

    def _weapon(self, look: configstrings.Skin | None, file: str, colour: Vec3) -> LoadedModel:
        """A carried weapon is animated for one body, so it comes from the folder that the body came from.

        The folder's usual weapon passes for any stock one, but not for a mod's knife or pistol.
        """
        body = self.body(look, colour).shapes[0][0]
        for folder in (_names(look)[0], _USUAL_MODEL):
            if any(shape is body for shape, _ in self._shapes(f"players/{folder}/tris.md2")):
                own, usual = f"players/{folder}/{file}", f"players/{folder}/weapon.md2"
                for path in (own,) if file in self._own_guns else (own, usual):
                    if self._shapes(path):
                        return self.model(path, 0, colour)
                self._art.missing.add(own)
                if shape := self._held_shape(own, usual):
                    return LoadedModel.of([(shape, self._swatches(colour))], stands_in=True)
        return self._figure(f"players/{_USUAL_MODEL}/{file}", colour)

    def _sprite(self, path: str) -> tuple[LoadedModel | None, ...]:
        """One model for each frame: a square that faces -X. With None, the effects draw a glow instead."""
        frames = self._art.sprite(path)
        if frames is None:
            self._art.missing.add(path)
        return tuple(self._sprite_frame(frame) for frame in frames) if frames else (None,)

    def _sprite_frame(self, frame: SpriteFrame) -> LoadedModel | None:
        if (pixels := self._art.picture(frame.picture)) is None:
            self._art.missing.add(frame.picture)
            return None
        skin = SkinTexture(Texture(pixels, repeats=False), _SPRITE_GAIN, 0)
        return LoadedModel.of([(Shape(geometry.of_sprite(frame)), skin)])

    def _listed_skin(self, path: str, names: tuple[str, ...], number: int, dye: Vec3 | None) -> SkinTexture:
        """Models that were moved often name a skin in their old folder, so their own folder is tried too."""
        folder = posixpath.dirname(path)
        name = names[number if 0 <= number < len(names) else 0].replace("\\", "/") if names else f"{folder}/skin.pcx"
        for candidate in (name, f"{folder}/{posixpath.basename(name)}", f"{folder}/skin.pcx"):
            if skin := self._skin(candidate, None):
                return skin
        self._art.missing.add(name)
        return skins.skin_texture(skins.mottled(), self._largest_side, dye)

    def _load_skin(self, path: str, dye: Vec3 | None) -> SkinTexture | None:
        pixels = self._art.picture(path)
        return None if pixels is None else skins.skin_texture(pixels, self._largest_side, dye)

    def _load_shapes(self, path: str) -> tuple[tuple[Shape, tuple[str, ...]], ...]:
        """Each of a model's surfaces with the names of its skins; nothing if it is not there."""
        surfaces = self._art.model(path) or ()
        return tuple((Shape(geometry.of_surface(surface)), surface.skins) for surface in surfaces)

    def _figure(self, path: str, colour: Vec3) -> LoadedModel:
        return LoadedModel.of([(self._figure_shape(path), self._swatches(colour))], stands_in=True)

    def _build_held(self, path: str, like: str) -> Shape | None:
        if not (surfaces := self._art.model(like)):
            return None
        return Shape(geometry.of_figure(geometry.held_like(carried_gun(path), surfaces[0])))

    def _build_figure(self, path: str) -> Shape:
        figure = carried_flag() if path == _CARRIED_FLAG else figure_for(path, self._weapons)
        return Shape(geometry.of_figure(figure))


def _names(look: configstrings.Skin | None) -> tuple[str, str]:
    """The model's folder and the skin's name. Players type these, so anything but a plain name is ignored."""
    model, skin = (look.model, look.skin) if look else ("", "")
    return (
        model.lower() if _PLAIN_NAME.fullmatch(model) else _USUAL_MODEL,
        skin.lower() if _PLAIN_NAME.fullmatch(skin) else _USUAL_SKIN,
    )
