"""Values and fields that are given from outside the book: as arguments, or on a sheet."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import attrs

from ...common.problems import HouseruleError
from ..errors import MissingArgument
from ..runtime.world import MISSING
from ..values import types as t
from ..values.catalogue import Catalogue
from ..values.reading import bounded, known_name, plain_name, read_value
from ..values.types import Value
from .snapshot import GAME, Character, Link
from .unshared import Unshared


class Deferred(NamedTuple):
    """A value that isn't known until it is run, such as `d6 m`: the name of the function that gives it."""

    function: str
    text: str


def _no_link(given: object, type: t.Type) -> Link:
    raise HouseruleError(f"{t.a(type).capitalize()} can't be given here.")


class ValueReader(NamedTuple):
    """`expression` works out text that isn't a plain value, and may give a `Deferred`. `link` finds who is meant."""

    catalogue: Catalogue
    expression: Callable[[str, t.Type], Value]
    unshared: Unshared
    link: Callable[[object, t.Type], Link] = _no_link

    def _not_plain(self, given: Value, type: t.Type) -> Value:
        if type is t.CHARACTER or isinstance(type, t.ConditionType):
            return self.link(given, type)
        return self.expression(given, type)

    def value(self, given: object, slot: t.Slot) -> Value:
        value = read_value(given, slot.type, self._not_plain)
        if isinstance(value, Deferred):
            return value
        parts = [value]
        for part in parts:
            if isinstance(part, Deferred):
                raise HouseruleError("Its parts must be fixed values, not rolls.")
            parts += part if type(part) is tuple else ()
        return bounded(value, slot)

    def stored_field(self, character: Character, name: str) -> t.Slot:
        is_game = character.identity == GAME
        fields, lack = self.catalogue.fields_of(is_game), f"{'The game' if is_game else 'A character'} has no field"
        slot = fields.get(known_name(name, [*["name"] * (not is_game), *fields], lack))
        if slot and slot.derived:
            raise HouseruleError(f"`{slot.name}` is derived from `{slot.default}`, so it can't be set.")
        if not slot:
            raise HouseruleError("A name is text, so nothing can be added to it.")
        return slot

    def set_field(self, character: Character, field: str, member: str | None, given: object) -> None:
        if plain_name(field) == "name" and character.identity != GAME:
            character.name = read_value(given, t.TEXT, self.expression)
            return
        if self.unshared.field(character.identity == GAME, field):
            return
        slot = self.stored_field(character, field)
        field = slot.name
        if member is None and not (isinstance(given, Mapping) and isinstance(slot.type, t.Per)):
            character.fields[field] = self.value(given, slot)
            return
        if not isinstance(slot.type, t.Per):
            raise HouseruleError(f"`{field}` is {t.a(slot.type)}, which has no `{member}`.")
        members = slot.type.choice.members
        values = character.fields.get(field, [MISSING] * len(members))
        for key, item in (given if isinstance(given, Mapping) and not member else {member: given}).items():
            if self.unshared.field(slot.of_game, field, str(key)):
                continue
            value = self.value(item, attrs.evolve(slot, type=slot.type.inner))
            if isinstance(value, Deferred) or isinstance(values, Deferred):
                raise HouseruleError("Its members must be fixed values, not rolls.")
            values = list(values)
            values[members.index(known_name(str(key), members, f"`{slot.type.choice}` has no"))] = value
        character.fields[field] = tuple(values)


class about:
    """`with about("height")` has an error say which value it is about."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, HouseruleError) and not isinstance(error, MissingArgument):
            raise HouseruleError(f"In `{self.name}`: {error}") from None
