"""Reads the arguments of a call from outside the book: values, and characters with their fields."""

from collections.abc import Mapping
from typing import NamedTuple

import attrs

from ...common.problems import HouseruleError, counted
from ...common.text import as_name
from ..errors import MissingArgument
from ..runtime.world import MISSING, lacks_default
from ..state.given import about
from ..state.snapshot import GAME, Character, Snapshot
from ..values import types as t
from ..values.catalogue import Signature
from ..values.paths import numbered, parts_of
from ..values.reading import allowed, known_name
from ..values.types import Value
from .cast import Cast, as_list

Given = Mapping[str, object]


class _Setting(NamedTuple):
    """`party[2].skill.pilot=3`. With no `number` it is for each character of the argument."""

    argument: str
    number: str
    field: str
    member: str | None
    value: object


class Arguments:
    """`values` has each argument that was given or made."""

    def __init__(self, cast: Cast) -> None:
        self.cast, self.reader, self.catalogue = cast, cast.reader, cast.catalogue
        self.values: dict[str, Value] = {}

    def read(self, signature: Signature, given: Given) -> None:
        slots = dict(signature.parameters)
        if signature.table and len(signature.table.key_types) == 1 and not signature.deck:
            slots.setdefault("key", t.Slot("key", signature.table.key_types[0], signature.span, default=""))
        kinds = [kind for slot in slots.values() if isinstance(kind := t.present(slot.type), t.ConditionType)]
        for kind in (it for it in kinds if not it.of_game):
            bearer = next(iter(self.catalogue.callables[kind.name].parameters.values()))
            slots.setdefault(bearer.name, attrs.evolve(bearer, default=""))
        plain, settings = self._sorted(signature, slots, given)
        if "key" in plain and signature.table and (by := as_name("".join(signature.table.by))) in slots:
            if plain.setdefault(by, plain["key"]) != plain["key"]:
                raise HouseruleError(f"`key` stands for `{by}`, so the two can't differ. Leave one of them out.")
        for name, slot in slots.items():
            if t.innermost(slot.type) is t.CHARACTER:
                self._cast(slot, plain, any(it.argument == name for it in settings))
        self.cast.number_copies()
        for name, slot in slots.items() if kinds else ():
            if isinstance(type := t.present(slot.type), t.ConditionType) and (name in plain or slot.default is None):
                with about(name):
                    self.values[name] = self.cast.condition(type, plain.get(name))
        self._apply(settings)
        for name, slot in slots.items():
            if name in plain and name not in self.values and t.innermost(slot.type) is not t.CHARACTER:
                with about(name):
                    self.values[name] = self.reader.value(plain[name], slot)
            elif name not in self.values and slot.default is None:
                needs = f"`{signature.name}` needs `{name}`, {allowed(slot.type)}."
                raise MissingArgument(f"{needs}\n  {signature}", name, slot)

    def _apply(self, settings: list[_Setting]) -> None:
        done = set()
        for setting in sorted(settings, key=lambda it: (bool(it.number), bool(it.member))):
            with about(f"{setting.argument}.{setting.field}"):
                for character in dict.fromkeys(self._chosen(setting)):
                    if (target := (character, bool(setting.number), setting.field, setting.member)) in done:
                        raise HouseruleError(f"This is given twice for {character.name}. Leave one of them out.")
                    done.add(target)
                    self.reader.set_field(character, setting.field, setting.member, setting.value)

    def _sorted(
        self, signature: Signature, slots: dict[str, t.Slot], given: Given
    ) -> tuple[dict[str, object], list[_Setting]]:
        """The arguments themselves, and the settings of characters' fields."""
        plain, settings, seen = {}, [], set()
        owners = [name for name, slot in slots.items() if slot.type is t.CHARACTER]
        for key, value in given.items():
            if key.rstrip().endswith(("+", "-")):
                raise HouseruleError(
                    f"`{key}=` works only with `sheet` and `game`. Here, give the value itself with `=`."
                )
            first, *rest = path = parts_of(key)
            if first not in slots and self.reader.unshared.argument(signature.name, first):
                continue
            if not rest and first not in slots and first in self.catalogue.fields and owners:
                raise HouseruleError(f"Whose `{key}`? Write `{owners[0]}.{key}`.")
            if first not in slots and (first == GAME or first in self.catalogue.game_fields) and not rest:
                raise HouseruleError(f"Write `game.{key}`." if first != GAME else "Give the game's folder with --game.")
            name = first
            if first != GAME and first not in slots:
                name = known_name(first if rest else key, slots, f"`{signature}` has no")
            if path in seen:
                raise HouseruleError(f"`{key}` is given twice.")
            seen.add(path)
            number = rest.pop(0) if rest[1:] and rest[0].isdecimal() else ""
            if not rest:
                plain[name] = value
            elif name not in slots or (t.innermost(slots[name].type) is t.CHARACTER and not rest[0].isdecimal()):
                settings.append(_Setting(name, number, rest[0], ".".join(rest[1:]) or None, value))
            else:
                raise HouseruleError(f"`{key}` can't be given: give all of `{name}`, which is {t.a(slots[name].type)}.")
        return plain, settings

    def _cast(self, slot: t.Slot, plain: Given, has_settings: bool) -> None:
        name, type = slot.name, t.present(slot.type)
        given = plain.get(name)
        if name in plain and isinstance(slot.type, t.OrNone) and (given is None or str(given).lower() == "none"):
            self.values[name] = None
        elif given is None and not has_settings and slot.default is not None:
            return
        elif type is t.CHARACTER:
            usual = "Someone" if name == "who" else name.replace("_", " ").capitalize()
            self.values[name] = self.cast.by_argument[name] = self.cast.one(given, usual)
        elif type == t.ListOf(t.CHARACTER):
            if given is None and not has_settings:
                raise MissingArgument(f"`{name}` needs its characters' sheets, or how many to make.", name, slot)
            self.values[name] = self.cast.by_argument[name] = self.cast.several(given, name.capitalize())
        else:
            raise HouseruleError(f"`{name}` is {t.a(slot.type)}, which only another rule can give.")

    def _chosen(self, setting: _Setting) -> list[Character]:
        if setting.argument == GAME and GAME not in self.cast.by_argument:
            return [self.cast.game.game]
        characters = as_list(self.cast.by_argument.get(setting.argument, []))
        one = numbered(characters, setting.number)
        if not characters or (setting.number and not one):
            raise HouseruleError(f"`{setting.argument}` has {counted(len(characters), 'character')}.")
        return [one] if one else characters


def require_fields(cast: Cast, snapshot: Snapshot) -> None:
    """Raises `MissingArgument` for a field that has no default and wasn't given."""
    for is_game, owners in ((True, [snapshot.game]), (False, snapshot.characters.values())):
        for slot in cast.catalogue.stored_fields(is_game):
            for owner in owners if slot.default is None else ():
                if lacks_default(owner.fields.get(slot.name, MISSING)):
                    raise _lacking(cast, owner, slot)


def _lacking(cast: Cast, owner: Character, slot: t.Slot) -> HouseruleError:
    keys = {cast.game.game: GAME}
    for name, value in reversed(cast.by_argument.items()):
        keys |= {it: f"{name}[{at}]" for at, it in enumerate(value, 1)} if isinstance(value, list) else {value: name}
    key, file = f"{keys.get(owner)}.{slot.name}", cast.store.files.get(owner.identity)
    need = f"{cast.sheets.get(owner, file.name)} needs it" if file else f"`{key}` is needed"
    cause = f"The book gives `{slot.name}` no default, so {need}: {allowed(slot.type)}."
    return MissingArgument(cause, key, slot) if owner in keys else HouseruleError(cause)
