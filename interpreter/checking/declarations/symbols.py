"""Gathers a book's declarations by name, each with the versions that house rules have made of it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, TypeVar

import attrs

from ....grammar import nodes as n
from ....grammar.openers import OPENERS
from ....grammar.tokens import RESERVED
from ..report import Report, place

if TYPE_CHECKING:
    from ....grammar.rows import Rows
    from ..sources import BookFiles

_D = TypeVar("_D", bound=n.Declaration)
_TAKEN = [word for word, opener in OPENERS["statement"].items() if opener.taken]
STATEMENT_WORDS = frozenset([*_TAKEN, "original", "character", "base", "all"]) - RESERVED
"""What no rule, table or condition can be called."""


@attrs.define(eq=False)
class Declared(Generic[_D]):
    """One version of a declaration, the first or a `replace`, with the book that has it and each `amend` of it."""

    node: _D
    volume: BookFiles
    amendments: list[tuple[_D, BookFiles]] = attrs.Factory(list)


class Symbols:
    def __init__(self, volumes: list[BookFiles], report: Report) -> None:
        self.report = report
        self.types: dict[str, Declared[n.Declaration]] = {}
        self.units: dict[str, list[Declared[n.Unit | n.Measure]]] = {}
        """The names of one unit share one list."""
        self.constants: dict[str, list[Declared[n.Slot]]] = {}
        self.fields: dict[str, list[Declared[n.Slot]]] = {}
        self.game_fields: dict[str, list[Declared[n.Slot]]] = {}
        self.turns: dict[str, list[Declared[n.Turns]]] = {}
        """Under the one name `turns`."""
        self.callables: dict[str, list[Declared[n.Callable]]] = {}
        self._titles: dict[str, n.Title] = {}
        for volume in volumes:
            declarations = [it for it in volume.declarations if not _has_fields(it)]
            sheets = [it for it in volume.declarations if isinstance(it, n.Record) and _has_fields(it)]
            for change in ("", "replace", "amend"):
                for node in declarations:
                    if node.change == change:
                        self.add(node, volume)
                for sheet in sheets:
                    for field in (field for field in sheet.fields if field.change == change):
                        self.add_field(self.game_fields if isinstance(sheet, n.Game) else self.fields, field, volume)
        self._check_shared_names()

    def add_field(self, fields: dict[str, list[Declared[n.Slot]]], node: n.Slot | n.Broken, volume: BookFiles) -> None:
        if isinstance(node, n.Broken):
            self.report.broken.update(node.names)
        else:
            self.declare(fields, node, volume, "field")

    def add(self, node: n.Declaration, volume: BookFiles) -> None:
        match node:
            case n.Broken():
                self.report.broken.update(node.names)
            case n.Title() if (first := self._titles.setdefault(node.span.file, node)) is not node:
                cause = f"This book already has a title, {place(first.span, node.span)}."
                self.report.error("duplicate-name", node.span, cause, "Take one of them out.")
            case n.Slot() if node.change and node.name.name in self.fields and node.name.name not in self.constants:
                mend = f"Write `replace {node.name.name}: ...` under `character`."
                self.report.error(
                    "unknown-name", node.name.span, f"`{node.name.name}` is a field, not a constant.", mend
                )
            case n.Slot():
                self.declare(self.constants, node, volume, "constant")
            case n.Turns():
                self.declare(self.turns, node, volume, "line")
            case n.Choice() | n.Table() | n.Condition() if node.change == "amend":
                self.amend(node, volume)
            case n.Choice() | n.Record():
                self.declare_type(node, volume)
            case n.Measure():
                self.declare_type(node, volume)
                self.declare_unit(node, volume)
            case n.Unit():
                self.declare_unit(node, volume)
            case n.Callable():
                self.declare_callable(node, volume)

    def declare(self, table: dict[str, list[Declared[_D]]], node: _D, volume: BookFiles, what: str) -> bool:
        name = node.name
        versions = table.get(name.name)
        if node.change and not versions:
            cause = f"There is no {what} `{name.name}` to replace."
            self.report.unknown(name, cause, table, "Take out `replace` to add it, or `use` the book that has it.")
        elif versions and not node.change:
            same_book = versions[-1].volume is volume
            mend = (
                "Give one of them another name." if same_book else "Put `replace` in front to change it, or rename it."
            )
            if isinstance(node, n.Turns):
                mend = "Take one of them out." if same_book else "Put `replace` in front to change it."
            self.report.duplicate(name, versions[-1].node.span, mend)
            self.report.broken.add(name.name)
            return False
        elif versions and versions[-1].volume is volume and versions[-1].node.change:
            self.report.duplicate(name, versions[-1].node.span, "A book replaces a thing once. Join the two.")
            return False
        table.setdefault(name.name, []).append(Declared(node, volume))
        return True

    def declare_callable(self, node: n.Callable, volume: BookFiles) -> None:
        name = node.name
        earlier = self.callables.get(name.name)
        if name.name in STATEMENT_WORDS:
            cause = f"`{name.name}` has a meaning of its own at the start of a line or before brackets."
            self.report.error("duplicate-name", name.span, cause, "Choose another name.")
            self.report.broken.add(name.name)
        elif earlier and node.change and isinstance(node, n.Condition) != isinstance(earlier[0].node, n.Condition):
            cause = f"`{name.name}` is a {kind_of(earlier[0].node)}, so a {kind_of(node)} can't replace it."
            self.report.error("type", name.span, cause, f"Write `replace {kind_of(earlier[0].node)}`.")
        elif (
            self.declare(self.callables, node, volume, kind_of(node)) and isinstance(node, n.Condition) and not earlier
        ):
            self.declare_type(node, volume)

    def declare_type(self, node: n.Declaration, volume: BookFiles) -> None:
        name = node.name
        if name.name in self.types:
            mend = f"To add members, write `amend choice {name.name}: ...`." if isinstance(node, n.Choice) else ""
            self.report.duplicate(name, self.types[name.name].node.span, mend or "Give one of them another name.")
            self.report.broken.update(it.name for it in (node.members if isinstance(node, n.Choice) else [name]))
        elif name.name in ("whole", "number", "text", "dice", "character"):
            self.report.duplicate(name, None, "Choose another name.")
        else:
            self.types[name.name] = Declared(node, volume)

    def declare_unit(self, node: n.Unit | n.Measure, volume: BookFiles) -> None:
        known = [name for name in node.names if name.name in self.units]
        versions: list[Declared[n.Unit | n.Measure]] = []
        if node.change and not known:
            self.report.unknown(node.name, f"There is no unit `{node.name.name}` to replace.", self.units)
        elif known:
            versions = self.units[known[0].name]
            if not node.change or any(self.units[name.name] is not versions for name in known):
                mend = "Put `replace` in front to change it, or rename it."
                self.report.duplicate(known[-1], versions[0].node.span, mend)
                self.report.broken.update(name.name for name in node.names)
                return
            if isinstance(versions[0].node, n.Measure):
                cause = f"`{known[0].name}` is what other units are counted in, so it can't be replaced."
                return self.report.error("type", known[0].span, cause, "Declare a new unit instead.")
        versions.append(Declared(node, volume))
        self.units.update({name.name: versions for name in node.names})

    def amend(self, node: n.Choice | n.Table | n.Condition, volume: BookFiles) -> None:
        table = self.types if isinstance(node, n.Choice) else self.callables

        def latest(name: str) -> Declared[Any] | None:
            found = table.get(name)
            version = found[-1] if isinstance(found, list) else found
            return version if version and type(version.node) is type(node) else None

        if version := latest(node.name.name):
            version.amendments.append((node, volume))
        else:
            cause = f"There is no {kind_of(node)} `{node.name.name}` to amend."
            self.report.unknown(node.name, cause, filter(latest, table), "`use` the book that has it.")
            self.report.broken.update(it.name for it in (node.members if isinstance(node, n.Choice) else ()))

    def _check_shared_names(self) -> None:
        """A record is called like a rule, and a condition is read like a field."""
        for name, version in self.types.items():
            if isinstance(version.node, n.Record) and name in self.callables:
                self.report.duplicate(self.callables.pop(name)[0].node.name, version.node.span)
                self.report.broken.add(name)
        self._check_field_names(self.fields, "victim", "A sheet", ())
        self._check_field_names(self.game_fields, "game", "The game's file", ("away", "decks", "fight"))

    def _check_field_names(
        self, fields: dict[str, list[Declared[n.Slot]]], owner: str, file: str, kept: tuple[str, ...]
    ) -> None:
        for name, versions in list(fields.items()):
            other = self.types.get(name)
            if name in ("name", "clock"):
                self.report.duplicate(versions[0].node.name, None, "Take it out.")
                del fields[name]
            elif name in ("format", "notes", "conditions", *kept):
                cause = f"{file} keeps `{name}` for itself, so it can't be a field."
                self.report.error("duplicate-name", versions[0].node.name.span, cause, "Choose another name.")
            elif other and isinstance(other.node, n.Condition):
                mend = f"Rename one: `{owner}.{name}` would mean both the field and the list of those conditions."
                self.report.duplicate(versions[0].node.name, other.node.span, mend)


def _has_fields(node: n.Declaration) -> bool:
    return isinstance(node, n.Game) or (isinstance(node, n.Record) and node.name.name == "character")


def clauses_of(version: Declared[n.Callable]) -> list[n.Clause]:
    """A condition's own, then those of each amendment."""
    nodes = [version.node, *(node for node, _ in version.amendments)]
    return [clause for node in nodes if isinstance(node, n.Condition) for clause in node.body]


def kind_of(node: n.Declaration) -> str:
    return type(node).__name__.lower()


def rows_of(version: Declared[n.Callable]) -> list[Rows]:
    """A table's own rows, then those of each amendment."""
    table = version.node
    if not isinstance(table, n.Table):
        return []
    from ....grammar.rows import read_rows

    amendments = [node for node, _ in version.amendments if isinstance(node, n.Table)]
    return [read_rows(part, table) for part in (table, *amendments)]
