"""The types of all that a book declares, and its values that are known without running it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

from ...common import limits
from ...common.problems import Span
from ...grammar import nodes as n
from ..core import language as c
from ..core import names, places
from ..core.characters import Fields
from ..core.places import Place
from ..values import types as t
from ..values.catalogue import Turns
from ..values.reading import plain_name
from ..values.types import Type
from .declarations.definitions import Definition, definitions_of, row_type
from .declarations.symbols import Declared, Symbols, rows_of
from .declarations.targets import Targets
from .effects import Effects
from .report import Report

if TYPE_CHECKING:
    from .sources import BookFiles

_T = TypeVar("_T")
_D = TypeVar("_D", bound=n.Declaration)
TOO_DEEP = f"Lists and records are nested over the limit of {limits.TYPE_DEPTH} deep.", "Use a flatter value."
_BASIC = {str(type): type for type in (t.WHOLE, t.NUMBER, t.YES_NO, t.TEXT, t.DICE, t.CHARACTER)}
_OTHER_NAMES = {
    **dict.fromkeys(["int", "integer"], "whole"),
    **dict.fromkeys(["float", "decimal", "real", "fraction"], "number"),
    **dict.fromkeys(["bool", "boolean", "yesno"], "yes/no"),
    **dict.fromkeys(["str", "string"], "text"),
    "duration": "time",
    "length": "distance",
    "list": "list of whole",
}


_OF_THE_GAME: list[tuple[str, Type, str]] = [
    ("everyone", t.ListOf(t.CHARACTER), "The characters who are present."),
    ("order", t.ListOf(t.CHARACTER), "Those in the fight, in the order of their turns."),
    ("turn", t.OrNone(t.CHARACTER), "Whose turn it is, if anyone's."),
    ("round", t.WHOLE, "The round of the fight, from 1; or 0 with no fight."),
]


def _as_text(report: Report, key: n.Expr) -> str:
    """Empty unless the key is a word or plain text."""
    if isinstance(key, n.Text) and all(isinstance(part, str) for part in key.parts):
        return "".join(map(str, key.parts))
    return report.text(key) if isinstance(key, n.Name) else ""


class Model:
    def __init__(self, volumes: list[BookFiles], report: Report) -> None:
        self.report = report
        self.volumes = volumes
        self.symbols = Symbols(volumes, report)
        self.effects = Effects(report)
        self.functions: dict[str, c.Function] = {}
        self.syntax: dict[t.Slot, n.Slot] = {}
        self.bounded: list[tuple[t.Slot, n.TypeExpr]] = []
        """Slots whose bounds are yet to be worked out."""
        self.read: set[str] = set()
        """The constants that something reads."""
        self.set_plainly: list[tuple[Definition | None, n.Expr, t.Slot]] = []
        """Each `=` on a numeric field that is modified, with the rule or table that it is in."""
        self.default_reads: dict[t.Slot, set[str]] = {}
        """The earlier parameters that each default reads."""
        self.keeps_original: set[n.Declaration] = set()
        self._worked_out: dict[object, Any] = {}
        self.targets = Targets(self.symbols)
        self.depth = 0
        """How many parts of expressions are being checked, each within the last."""

        self.types: dict[str, t.Measure | t.Choice | t.Record | t.ConditionType] = {}
        self.members: dict[str, list[t.Choice]] = {}
        self.positions: dict[t.Choice, dict[str, int]] = {}
        self.conditions: list[t.ConditionType] = []
        for name, version in self.symbols.types.items():
            self.types[name] = self._named_type(version)
        self.row_types = {name: row for name, versions in self.symbols.callables.items() if (row := row_type(versions))}
        time = self.types["time"]
        assert isinstance(time, t.Measure)
        self.time = time
        self._fill_records()
        self.deck_fields: list[t.Slot] = []
        """For each deck, even one that has been replaced, the cards that are left."""
        self.definitions = {name: definitions_of(self, versions) for name, versions in self.symbols.callables.items()}
        self.fields = {name: self._field(versions, False) for name, versions in self.symbols.fields.items()}
        self.game_fields = {name: self._field(versions, True) for name, versions in self.symbols.game_fields.items()}
        self.decks = {
            it.signature.name: it.signature.deck for all in self.definitions.values() for it in all if it.signature.deck
        }
        self.layout = Fields(
            [slot for slot in self.fields.values() if not slot.derived],
            [*(slot for slot in self.game_fields.values() if not slot.derived), *self.deck_fields],
        )
        self.turns: Turns | None = None
        clock = t.Slot("clock", time, time.span, "The game time that has been lived through.")
        self.own_fields = {"name": t.Slot("name", t.TEXT, time.span, "What the character is called."), "clock": clock}
        self.own_game_fields = {"clock": clock} | {
            name: t.Slot(name, type, time.span, about, derived=True, of_game=True) for name, type, about in _OF_THE_GAME
        }
        self._visible = {t.CHARACTER: self.own_fields | self.fields, t.GAME: self.own_game_fields | self.game_fields}

    def fields_of(self, owner: Type) -> dict[str, t.Slot]:
        """Those of a character or of the game, with the ones that are built in. Anything else has none."""
        return self._visible.get(owner, {}) if isinstance(owner, t.Basic) else {}

    @property
    def declared_fields(self) -> list[t.Slot]:
        return [*self.fields.values(), *self.game_fields.values()]

    def lazily(self, key: object, work_out: Callable[[], _T], circular: Callable[[], _T]) -> _T:
        """Works something out once, when first needed. `circular` stands in while it is being worked out."""
        if key not in self._worked_out:
            self._worked_out[key] = None
            self._worked_out[key] = (work_out(),)
        done = self._worked_out[key]
        return done[0] if done else circular()

    # Types

    def _named_type(self, version: Declared[n.Declaration]) -> t.Measure | t.Choice | t.Record | t.ConditionType:
        node = version.node
        if isinstance(node, n.Condition):
            node = self.symbols.callables[node.name.name][-1].node
        about = node.name.name, node.name.span, node.description
        match node:
            case n.Measure():
                return t.Measure(*about, node.names[0].name, {}, [])
            case n.Condition():
                self.conditions.append(t.ConditionType(*about, len(self.conditions), node.stacking, {}, []))
                return self.conditions[-1]
            case n.Choice():
                seen: dict[str, Span] = {}
                for part in (node, *(amendment for amendment, _ in version.amendments)):
                    for member in part.members if isinstance(part, n.Choice) else ():
                        if member.name in seen:
                            self.report.duplicate(member, seen[member.name], "Take one of them out.")
                        seen.setdefault(member.name, member.span)
                choice = t.Choice(*about, list(seen))
                self.positions[choice] = {name: position for position, name in enumerate(seen)}
                for name in seen:
                    self.members.setdefault(name, []).append(choice)
                return choice
        return t.Record(*about, {})

    def _fill_records(self) -> None:
        for name, version in self.symbols.types.items():
            record = self.types[name]
            if isinstance(version.node, n.Record) and isinstance(record, t.Record):
                for field in version.node.fields:
                    if isinstance(field, n.Broken):
                        self.report.broken.update([name, *field.names])
                    elif field.derived or field.change:
                        cause = f"Only a character's fields can be {'derived' if field.derived else 'replaced'}."
                        self.report.error("syntax", field.span, cause, "Write `name: type`.")
                        self.report.broken.update([name, field.name.name])
                record.fields = self.slots(
                    name, [it for it in version.node.fields if isinstance(it, n.Slot) and it.type]
                )

    def type_of(self, node: n.TypeExpr, depth: int = 0) -> Type:
        if depth > limits.TYPE_DEPTH:
            self.report.error("limit", node.span, *TOO_DEEP)
            return t.INVALID
        if node.form == "row" and node.name:
            return self._row_of(node.name)
        if node.inner is None:
            return self._type_named(node.name) if node.name else t.INVALID
        inner = self.type_of(node.inner, depth + 1)
        if inner is t.INVALID or node.form == "bounded":
            return inner
        if node.form == "per" and node.name:
            choice = self._type_named(node.name)
            if isinstance(choice, t.Choice):
                return t.Per(inner, choice)
            if choice is not t.INVALID:
                self.report.error("type", node.name.span, f"`{choice}` is not a choice.", "`per` needs a `choice`.")
            return t.INVALID
        return t.ListOf(inner) if node.form == "list" else t.or_none(inner)

    def _row_of(self, table: n.Name) -> Type:
        """`row of weapons` is a choice of that table's keys, each of which reads as it is written there."""

        def work_out() -> Type:
            version = self.symbols.callables[table.name][-1]
            node, keys = (
                version.node,
                [key for part in rows_of(version) for row in part.rows for cell in row.keys for key in cell],
            )
            by = node.by[0] if isinstance(node, n.Table) and len(node.by) == 1 else None
            own = next((it.type for it in node.parameters if isinstance(by, n.Name) and it.name.name == by.name), None)
            if (
                own
                and own.form == "name"
                and own.name
                and isinstance(choice := self.types.get(own.name.name), t.Choice)
            ):
                return choice
            written = [_as_text(self.report, key.value) for key in keys if key.value and key.form == "one"]
            texts = {plain_name(text): text for text in written if text}
            if not by or not texts or not all(written):
                cause = f"`row of` needs a table with one key column of names, and `{table.name}` isn't one."
                mend = f"Head it `table {table.name}(name: row of {table.name}) by name`."
                self.report.error("type", table.span, cause, mend)
                return t.INVALID
            choice = t.Choice(f"row of {table.name}", node.name.span, "", list(texts), tuple(texts.values()))
            self.positions[choice] = {name: position for position, name in enumerate(texts)}
            return choice

        if table.name in self.symbols.callables:
            return self.lazily(("row of", table.name), work_out, lambda: t.INVALID)
        self.report.unknown(table, f"There is no table called `{table.name}`.", self.symbols.callables)
        return t.INVALID

    def _type_named(self, name: n.Name) -> Type:
        if name.name in _BASIC:
            return _BASIC[name.name]
        if found := self.types.get(name.name) or self.row_types.get(name.name):
            self.report.references.append((name.span, found))
            return found
        cause = f"There is no type called `{name.name}`."
        if meant := _OTHER_NAMES.get(name.name):
            self.report.error("unknown-name", name.span, cause, f"Write `{meant}`.", meant)
        else:
            self.report.unknown(name, cause, chain(_BASIC, self.types))
        return t.INVALID

    def slot(self, name: n.Name, type: n.TypeExpr | None, description: str = "", is_written: bool = True) -> t.Slot:
        slot = t.Slot(name.name, self.type_of(type) if type else t.INVALID, name.span, description)
        while type and slot.type is not t.INVALID:
            if type.form == "bounded":
                self.bounded.append((slot, type))
            type = type.inner
        if is_written:
            self.report.references.append((name.span, slot))
        return slot

    def declared_slot(self, node: n.Slot) -> t.Slot:
        slot = self.slot(node.name, node.type, node.description)
        slot.default, slot.derived = self.report.text(node.value) if node.value else None, node.derived
        self.syntax[slot] = node
        return slot

    def slots(self, owner: str, nodes: list[n.Slot]) -> dict[str, t.Slot]:
        slots: dict[str, t.Slot] = {}
        for node in nodes:
            if node.name.name in slots:
                self.report.duplicate(node.name, slots[node.name.name].span)
                self.report.broken.add(owner)
            else:
                slots[node.name.name] = self.declared_slot(node)
        return slots

    def change(self, versions: list[Declared[_D]]) -> str:
        """What house rules have done to a declaration. The first book that is read is the game itself."""
        if len(versions) > 1 or versions[-1].amendments:
            return "amended" if len(versions) == 1 else "replaced"
        return "" if versions[0].volume in self.volumes[:2] else "added"

    def _field(self, versions: list[Declared[n.Slot]], of_game: bool) -> t.Slot:
        first, last = versions[0].node, versions[-1].node
        slot = self.declared_slot(last)
        slot.description = slot.description or first.description
        slot.of_game = of_game
        slot.modified, slot.change = slot.key in self.targets.modified, self.change(versions)
        if last is not first:
            original = self.type_of(first.type) if first.type else slot.type
            if first.derived != last.derived or (
                last.type and t.INVALID not in (original, slot.type) and original != slot.type
            ):
                was = "derived" if first.derived else t.a(original) if last.derived == first.derived else "stored"
                self.report.error("type", last.name.span, f"`{slot.name}` is {was}.", "Its replacement must be too.")
                slot.type = original
        return slot

    @cached_property
    def sources(self) -> dict[Place | str, t.Slot]:
        """The slot whose bounds hold for what is read from a field's place, or given by a formula or a rule."""
        found = {(names.formula if it.derived else places.field)(it.key): it for it in self.declared_fields}
        rules = [
            definitions[-1] for definitions in self.definitions.values() if isinstance(definitions[-1].node, n.Rule)
        ]
        return found | {self.entry(definition.signature.name): definition.result for definition in rules}

    def entry(self, name: str) -> str:
        """The function that a call of `name` runs: its latest definition, and any `on` blocks that follow it."""
        return f"{name} and its hooks" if name in self.targets.hooked else self.definitions[name][-1].signature.function
