"""From a sheet's text to a character."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from ...common.problems import HouseruleError, listed, nearest
from ..runtime.world import MISSING
from ..state.given import Deferred, ValueReader
from ..state.snapshot import GAME, Character, Condition, Link
from ..values import limits
from ..values import types as t
from ..values.catalogue import Catalogue
from ..values.reading import allowed, known_name, plain_name
from ..values.types import Value
from .disk import GAME_FILE, is_copy_name
from .document import Document, Key
from .errors import SheetError, about_contents
from .links import read_link
from .timers import Saved, match

PLAIN_FORMAT, LINKED_FORMAT, GAME_FORMAT = 1, 2, "game 1"
"""The second is written only for a sheet that the first can't hold."""


class SheetReader:
    """`tables` has the position of each condition's table in the sheet, by the condition's `order`."""

    formats: tuple[object, ...] = (PLAIN_FORMAT, LINKED_FORMAT)

    def __init__(self, document: Document, reader: ValueReader, path: Path) -> None:
        self.document, self.path, self.catalogue = document, path, reader.catalogue
        self.reader = reader._replace(link=self._link)
        self.tables: dict[int, int] = {}
        self.links: dict[Link, Key] = {}
        """Each, with where it first stands."""
        self.is_stat_block = self.is_copy = False
        self._key: Key = ()
        self.character = self._blank()
        name = self.character.name
        self._read()
        self.character.name = self.character.name or name

    def _blank(self) -> Character:
        stem = self.path.stem.replace("_", " ")
        return Character(stem[:1].upper() + stem[1:], identity=str(self.path))

    def _link(self, given: object, type: t.Type) -> Link:
        self.links.setdefault(link := read_link(self.path.parent, given, type), self._key)
        return link

    def error(self, key: Key, message: str) -> SheetError:
        name = ".".join(part for part in key[2 if key[0] == "conditions" else 0 :] if isinstance(part, str))
        about = f"In `{name}`: " if name and f"`{name}`" not in message.lower() else ""
        cause = "This doesn't fit the book, or the format of a sheet."
        return about_contents(self.document.name, self.document.line(key), f"{about}{message}", cause)

    @contextmanager
    def _at(self, *key: str | int) -> Iterator[None]:
        self._key = key
        try:
            yield
        except SheetError:
            raise
        except HouseruleError as error:
            raise self.error(key, str(error)) from None

    def _table(self, key: Key, given: object) -> dict[str, Value]:
        """With its keys as the book spells them."""
        if not isinstance(given, Mapping):
            raise HouseruleError("It must be a table, as in `{ key = value }`.")
        table = {}
        for name, value in given.items():
            if plain_name(name) in table:
                with self._at(*key, plain_name(name)):
                    raise HouseruleError(f"`{name}` is given twice, in different spellings. Keep one.")
            table[plain_name(name)] = value
        return table

    def _read(self) -> None:
        data, fields = self._table((), self.document.data), self.catalogue.fields_of(self.character.identity == GAME)
        with self._at("format"):
            if _squeezed(data.pop("format", self.formats[0])) not in map(_squeezed, self.formats):
                if is_game_file(self.document, self.catalogue) and self.character.identity != GAME:
                    raise HouseruleError("This `format` is a game's, not a character's. Use `houserule game`.")
                known = listed(map(str, self.formats), "and")
                raise HouseruleError(
                    f"This Houserule reads `format` {known} only. A later one needs a newer Houserule."
                )
        data.pop("notes", None)
        for name, given in data.items():
            with self._at(name):
                if name == "conditions":
                    self._conditions(given)
                elif name == "clock":
                    self.character.clock = self._time(name, given, least=None)
                elif name in fields:
                    self._field(name, given)
                elif own := self._own_keys().get(name):
                    own(given)
                elif not self.reader.unshared.field(self.character.identity == GAME, name):
                    meant = nearest(name, ["clock", "conditions", "notes", *self._own_keys(), *fields])
                    raise HouseruleError(
                        f"The book has no field `{name}`. {f'Did you mean `{meant}`? ' if meant else ''}"
                        "Rename it, move it under `[notes]`, or use the book that has it."
                    )

    def _own_keys(self) -> dict[str, Callable[[object], None]]:
        """Those that this kind of file has, with what reads each."""
        return {"name": partial(self._field, "name"), "stat_block": self._stat_block, "copy_of": self._copy_of}

    def _stat_block(self, given: object) -> None:
        self.is_stat_block = self._plain(given, t.YES_NO)

    def _copy_of(self, given: object) -> None:
        self.is_copy = bool(given) and is_copy_name(self.path.name)

    def _plain(self, given: object, type: t.Type) -> Value:
        return self._fixed(given, t.Slot("it", type, self.catalogue.time.span))

    def _field(self, name: str, given: object) -> None:
        fields = self.catalogue.fields_of(self.character.identity == GAME)
        slot = fields.get(name)
        if not (slot and isinstance(slot.type, t.Per) and isinstance(given, Mapping)) or slot.derived:
            return self.reader.set_field(self.character, name, None, given)
        for member, item in self._table((name,), given).items():
            with self._at(name, member):
                if member not in slot.type.choice.members and member in fields:
                    raise HouseruleError(f"`{member}` is under `[{name}]`. Move it above the sheet's first heading.")
                self.reader.set_field(self.character, name, member, item)

    def _fixed(self, given: object, slot: t.Slot) -> Value:
        value = self.reader.value(given, slot)
        if isinstance(value, Deferred):
            raise HouseruleError(f"It must be {allowed(slot.type)}, not a roll.")
        return value

    def _time(self, name: str, given: object, least: int | None = 0) -> Value:
        time = self.catalogue.time
        return self._fixed(given, t.Slot(name, time, time.span, bounds=None if least is None else (least, None)))

    def _conditions(self, given: object) -> None:
        if not isinstance(given, list):
            raise HouseruleError("Put each condition under a `[[conditions]]` heading, with two brackets.")
        if len(given) > limits.CONDITIONS:
            raise HouseruleError(f"This is over the limit of {limits.CONDITIONS:,} conditions.")
        conditions: dict[int, Condition] = {}
        single, ended = set(), set()
        for at, item in enumerate(given):
            with self._at("conditions", at):
                if self.reader.unshared.condition(plain_name(str(self._table(("conditions", at), item).get("name")))):
                    continue
                condition = conditions[at] = self._condition(("conditions", at), item)
                if self._plain(self._table((), item).get("ended", False), t.YES_NO):
                    ended.add(at)
                elif condition.name in single:
                    raise HouseruleError(f"`{condition.name}` is here twice, but it doesn't stack. Delete one.")
                elif self._kind(condition.name).stacking != "stacks":
                    single.add(condition.name)
        last = max((it.order for it in conditions.values()), default=0)
        for at, condition in conditions.items():
            if condition.order < 0 or condition.order in self.tables:
                condition.order = last = last + 1
            self.tables[condition.order] = at
            if at in ended:
                self.character.ended.append(Condition(condition.name, condition.state, {}, 0, condition.order))
            else:
                self.character.conditions.append(condition)
        self.character.conditions.sort(key=Condition.seniority)
        self.character.ended.sort(key=Condition.seniority)

    def _kind(self, name: object) -> t.ConditionType:
        if not isinstance(name, str):
            raise HouseruleError('A condition needs its name, as in `name = "bleeding"`.')
        if isinstance(kind := self.catalogue.types.get(plain_name(name)), t.ConditionType):
            if kind.of_game != (self.character.identity == GAME):
                whose = f"the game, in {GAME_FILE}" if kind.of_game else "a character, on their sheet"
                raise HouseruleError(f"`{kind}` is a condition of {whose}. Move it there.")
            return kind
        meant = nearest(plain_name(name), [it.name for it in self.catalogue.conditions])
        raise HouseruleError(
            f"The book has no condition `{name}`. {f'Did you mean `{meant}`? ' if meant else ''}"
            "Rename it, delete its `[[conditions]]` block to end it, or use the book that has it."
        )

    def _condition(self, key: Key, given: object) -> Condition:
        table = self._table(key, given)
        kind = self._kind(table.pop("name", None))
        afresh: dict[int, Value] = dict.fromkeys(range(len(kind.timers)), MISSING)
        condition = Condition(kind.name, {}, afresh, order=-1)
        for name, item in table.items():
            with self._at(*key, name):
                if name == "age":
                    condition.age = self._time(name, item)
                elif name == "order":
                    condition.order = self._fixed(item, t.Slot(name, t.WHOLE, kind.span, bounds=(0, 10**15)))
                elif name == "state":
                    condition.state = self._state((*key, name), item, kind)
                elif name == "timers":
                    self._set_timers(condition, match(self._timers((*key, name), item), kind, self.reader.unshared))
                elif name in kind.state:
                    raise HouseruleError(f"Write it as `state.{name}`.")
                else:
                    known_name(name, ["name", "age", "order", "state", "timers", "ended"], "A condition has no")
        for name, slot in kind.state.items():
            if name not in condition.state and slot.default is None:
                raise HouseruleError(f"`{kind}` needs `{name}`, {allowed(slot.type)}. Add it to its `state`.")
        return condition

    def _state(self, key: Key, given: object, kind: t.ConditionType) -> dict[str, Value]:
        state = {}
        for name, item in self._table(key, given).items():
            if self.reader.unshared.state(kind.name, name):
                continue
            with self._at(*key, name):
                try:
                    slot = kind.state[known_name(name, kind.state, f"The book's `{kind}` has no")]
                except HouseruleError as error:
                    raise HouseruleError(f"{error} Rename it or delete it.") from None
                state[name] = self._fixed(item, slot)
        return state

    def _set_timers(self, condition: Condition, timers: dict[int, Saved]) -> None:
        for at, timer in timers.items():
            if timer.left is None:
                del condition.timers[at]
                continue
            condition.timers[at] = timer.left
            if timer.turn:
                condition.held[at] = timer.turn
            if timer.passing:
                condition.passing.add(at)

    def _timers(self, key: Key, given: object) -> list[Saved]:
        timers = []
        for item in given if isinstance(given, list) else [given]:
            table = self._table(key, item)
            text, does, left = table.pop("timer", None), table.pop("does", ""), table.pop("left", None)
            turn, passing = table.pop("turn", ""), self._plain(table.pop("passing", False), t.YES_NO)
            if table or not isinstance(text, str) or left is None:
                raise HouseruleError('Each must be like `{ timer = "every 1 hour", left = "20 minutes" }`.')
            time = None if str(left).lower() == "none" else self._time("left", left)
            whose = read_link(self.path.parent, turn, t.CHARACTER).identity if turn else ""
            timers.append(Saved(text, str(does), time, whose, passing))
        return timers


def _squeezed(format: object) -> str:
    return plain_name(str(format)).replace("_", "")


def is_game_file(document: Document, catalogue: Catalogue) -> bool:
    """By its `format`; or, so that a slip there doesn't hide the game, by a key that no character can have."""
    keys = {plain_name(key): it for key, it in document.data.items()}
    own = {"away", "decks", "fight", *catalogue.game_fields} - {"name", "clock", "notes", *catalogue.fields}
    format = _squeezed(keys.get("format", ""))
    return format.startswith("game") or (not format.isdecimal() and not own.isdisjoint(keys))
