"""What editors and exporters know of a book's text, mistakes or not. See docs/python.md.

The catalogue says what a book comes to in the end. An `Analysis` also says how it was written: what each name refers
to, and what each house rule replaced. Only this module reads the checker's own tables for a front end.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import Generic, TypeVar

import attrs

from ..common.problems import Span
from ..common.text import text_at
from ..grammar import nodes as n
from ..grammar.rows import Rows
from .book import Book
from .checking.book import Checked, as_written
from .checking.declarations.definitions import Definition
from .checking.declarations.symbols import STATEMENT_WORDS, Declared, rows_of
from .checking.functions import BUILT_IN
from .checking.report import Meaning
from .checking.sources import BookFiles
from .shelf import SHELF, whole_book, with_ending
from .values import Signature
from .values import types as t

__all__ = ["BUILT_IN", "STATEMENT_WORDS", "Analysis", "Definition", "Meaning", "Versions"]

_D = TypeVar("_D", bound=n.Declaration)


@attrs.frozen
class Versions(Generic[_D]):
    """`nodes` has a declaration and then each `replace` of it. `change` is as in a `Signature`."""

    nodes: list[_D]
    change: str
    is_built_in: bool


class Analysis:
    """`volumes` has the files of each book, in `use` order, so the last is the one that was asked for."""

    def __init__(self, book: Book) -> None:
        checked = (book := book.whole()).checked
        self.book, self.catalogue, self._model = book, book.catalogue, checked.model
        self.problems, self.volumes, self.references = checked.problems, checked.volumes, checked.references
        self.built_in_fields = self._model.own_fields
        self.built_in_game_fields = self._model.own_game_fields
        self.row_types = self._model.row_types
        """The record that a table of several columns gives, by the table's name."""

    @classmethod
    def read(cls, path: Path | None, texts: Mapping[Path, str]) -> Analysis:
        """`texts` stand in for the files at their paths."""
        return cls(Book.of(Checked(path, texts)))

    # Text

    def text(self, span: Span) -> str:
        return text_at(span, self.catalogue.files[span.file])

    def whole_text(self, node: n.Declaration) -> str:
        """With its block or its rows."""
        return as_written(node, self.catalogue.files)

    def used_volume(self, use: n.Use) -> BookFiles | None:
        name = use.name.name
        if "\0" in name:
            return None
        own = [with_ending(Path(use.span.file).parent / name.replace("\\", "/"))] if use.is_path else []
        volumes = {os.path.realpath(it.path): it for it in self.volumes}
        found = (volumes.get(os.path.realpath(whole_book(it))) for it in (*own, SHELF / name.lower()))
        return next(filter(None, found), None)

    # Names and types

    def type_named(self, name: str) -> t.Type:
        return next((it for it in t.Basic if it.value == name), None) or self.catalogue.types.get(name, t.INVALID)

    @cached_property
    def character_fields(self) -> dict[str, t.Slot]:
        return self.catalogue.fields | self.built_in_fields

    @cached_property
    def all_game_fields(self) -> dict[str, t.Slot]:
        return self.catalogue.game_fields | self.built_in_game_fields

    def parts(self, type: t.Type) -> dict[str, t.Slot]:
        """What may follow a dot after a value of the type."""
        catalogue, type = self.catalogue, t.present(type)
        if type is t.CHARACTER or type is t.GAME:
            borne = [it for it in catalogue.conditions if it.of_game == (type is t.GAME)]
            kinds = {it.name: t.Slot(it.name, t.ListOf(it), it.span, it.description) for it in borne}
            return (self.all_game_fields if type is t.GAME else self.character_fields) | kinds
        if isinstance(type, t.ConditionType) and type.name in catalogue.callables:
            parameters = catalogue.callables[type.name].parameters
            return parameters | {"ended": parameters.get("ended", t.Slot("ended", t.YES_NO, type.span))}
        return type.fields if isinstance(type, t.Record) else {}

    def is_member(self, name: str) -> bool:
        """Of any choice."""
        return name in self._model.members

    def member_span(self, choice: t.Choice, member: str) -> Span:
        parts = _with_amendments(self._model.symbols.types[choice.name])
        return next(it.span for part in parts if isinstance(part, n.Choice) for it in part.members if it.name == member)

    def is_read(self, constant: t.Slot) -> bool:
        return constant.name in self._model.read

    # Rules, tables and conditions

    def definitions(self, name: str) -> list[Definition]:
        """The first, and then each `replace`. There are none if the book has no such name."""
        return self._model.definitions.get(name, [])

    def definition(self, node: n.Declaration) -> Definition | None:
        """The one that the node declares or amends."""
        definitions = self.definitions(node.name.name)
        return next((it for it in definitions if any(part is node for part in self.declarations(it))), None)

    def declarations(self, definition: Definition) -> list[n.Callable]:
        """Its own, and then each `amend` of it."""
        return _with_amendments(definition.version)

    def rows(self, definition: Definition) -> list[Rows]:
        """A table's own, and then those of each `amend`."""
        return rows_of(definition.version)

    def originals(self, signature: Signature) -> list[Definition]:
        """The replaced definitions that a call still reaches through `original`, latest first."""
        latest_first = reversed(self.definitions(signature.name))
        return [
            it.previous
            for it in takewhile(lambda it: it.node in self._model.keeps_original, latest_first)
            if it.previous
        ]

    # House rules

    @cached_property
    def constants(self) -> dict[str, Versions[n.Slot]]:
        return self._versions(self._model.symbols.constants)

    @cached_property
    def fields(self) -> dict[str, Versions[n.Slot]]:
        return self._versions(self._model.symbols.fields)

    @cached_property
    def game_fields(self) -> dict[str, Versions[n.Slot]]:
        return self._versions(self._model.symbols.game_fields)

    @cached_property
    def turns(self) -> Versions[n.Turns] | None:
        return self._versions(self._model.symbols.turns).get("turns")

    @cached_property
    def units(self) -> dict[str, Versions[n.Unit | n.Measure]]:
        """A unit is here under each of its names."""
        return self._versions(self._model.symbols.units)

    @cached_property
    def types(self) -> dict[str, Versions[n.Declaration]]:
        return self._versions({name: [it] for name, it in self._model.symbols.types.items()})

    def replaced(self, node: n.Declaration) -> n.Declaration | None:
        """The declaration whose place a `replace` takes."""
        symbols = self._model.symbols
        for declared in (
            symbols.constants,
            symbols.fields,
            symbols.game_fields,
            symbols.turns,
            symbols.callables,
            symbols.units,
        ):
            nodes = [it.node for it in declared.get(node.name.name, [])]
            if node in nodes[1:]:
                return nodes[nodes.index(node) - 1]
        return None

    def _versions(self, declared: Mapping[str, list[Declared[_D]]]) -> dict[str, Versions[_D]]:
        model = self._model
        return {
            name: Versions([it.node for it in versions], model.change(versions), versions[0].volume is model.volumes[0])
            for name, versions in declared.items()
        }


def _with_amendments(version: Declared[_D]) -> list[_D]:
    return [version.node, *(node for node, _ in version.amendments)]
