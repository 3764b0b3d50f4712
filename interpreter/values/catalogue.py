"""What a checked book declares, for whatever shows it or calls into it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import attrs

from ...common.problems import Span
from . import types as t
from .lookup import Lookup
from .showing import show, show_slot_type


class Row(NamedTuple):
    """A row as written: a cell for each of the table's headings. `amended` if a house rule gave it."""

    span: Span
    cells: tuple[str, ...]
    amended: bool


@attrs.define(eq=False, repr=False, slots=False)
class Table:
    """`selection` is `by`, `interpolated`, `grid`, `weighted` or `lot`, and `by` has each key as written.

    The first `key_columns` cells of a row are its keys or its weight. A grid has a row here for each of its cells.
    `lookup` gives a position in `rows`; one past the end is a line between two rows of an interpolated table.
    """

    selection: str
    by: list[str]
    key_types: list[t.Type]
    headings: list[str]
    key_columns: int
    rows: list[Row]
    lookup: Lookup
    rolls: bool = False
    """Whether its key is rolled."""
    drawable: int = 0
    """How many different rows one call could give."""
    key_reads: set[str] = attrs.Factory(set)
    """The parameters that its keys read, and those that the defaults of those do."""

    def shares(self) -> list[Fraction]:
        """The chance of each row of a table that has weights, or no keys."""
        shares, below = [Fraction(0)] * len(self.rows), 0
        for edge, row in zip(self.lookup.edges, self.lookup.branches[1::2], strict=False):
            shares[row] += Fraction(edge - below, self.lookup.edges[-1])
            below = edge
        return shares

    def row_for(self, key: tuple[t.Value, ...]) -> int | None:
        """None if the key falls between or beyond the rows."""
        row = self.lookup.row(key)
        return row if row is not None and row < len(self.rows) else None

    def chances(self, key_odds: Mapping[tuple[t.Value, ...], Fraction]) -> list[Fraction]:
        """The chance of each row, from that of each key."""
        chances = [Fraction(0)] * len(self.rows)
        for key, chance in key_odds.items():
            if (row := self.row_for(key)) is not None:
                chances[row] += chance
        return chances


@attrs.define(eq=False, repr=False, slots=False)
class Deck:
    """`left` is the game's hidden field for the cards that are left, and `full` the function that gives them all.

    In a deck with rows, a card is the number of its row, and `names` has what each is called.
    """

    name: str
    left: t.Slot
    full: str
    reshuffles: bool
    card: t.Type = t.WHOLE
    names: list[str] = attrs.Factory(list)

    def name_of(self, card: t.Value) -> str:
        return self.names[card] if self.names else show(card, self.card)


@attrs.frozen
class Turns:
    """`initiative` names a function of a character, and `rule` is what the book calls it. Both may be empty."""

    length: t.Amount
    initiative: str
    each_round: bool
    span: Span
    rule: str
    description: str
    change: str
    name: str = "turns"


@attrs.define(eq=False, repr=False, slots=False)
class Signature:
    """A rule, a table or a condition (`kind`), as the whole book leaves it."""

    name: str
    kind: str
    span: Span
    description: str
    parameters: dict[str, t.Slot]
    returns: t.Type
    function: str
    """Its name in the compiled program."""
    change: str = ""
    """`replaced`, `amended` or `added` if a house rule did so."""
    table: Table | None = None
    text: str = ""
    """The declaration as written."""
    inner: bool = False
    """Whether it is marked as being for other rules to call, rather than for the GM."""
    urgent: bool = False
    """Whether it is a condition that a story must not end on without a word."""
    result_name: str = ""
    """What its `return` lines call the result, if they agree."""
    entry: str = ""
    """The function that a call reaches, with the `on` blocks that follow it."""
    deck: Deck | None = None

    @property
    def keyword(self) -> str:
        """The word that declares it. A deck's `kind` is `table` if it has rows, and otherwise `rule`."""
        return "deck" if self.deck else self.kind

    def key_parameters(self) -> list[t.Slot]:
        return [slot for name, slot in self.parameters.items() if self.table and name in self.table.key_reads]

    def __str__(self) -> str:
        parameters = ", ".join(describe_slot(slot) for slot in self.parameters.values())
        ending = "" if self.returns is t.NOTHING or self.kind == "condition" else f" -> {self.returns}"
        return f"{self.name}({parameters}){ending}"


@attrs.define(eq=False, repr=False, slots=False)
class Catalogue:
    title: str
    description: str
    time: t.Measure
    fields: dict[str, t.Slot]
    """Of a character, besides `name` and `clock`."""
    offsets: dict[str, int]
    """By its key, where each stored field lies in its owner."""
    callables: dict[str, Signature]
    types: dict[str, t.Measure | t.Choice | t.Record | t.ConditionType]
    constants: dict[str, t.Slot]
    conditions: list[t.ConditionType]
    files: dict[str, list[str]]
    """The lines of each file, by the name that spans give it."""
    game_fields: dict[str, t.Slot]
    decks: dict[str, Deck]
    turns: Turns | None
    game_size: int
    """How many fields the game stores, with the hidden ones of its decks."""
    reads_everyone: bool
    """Whether anything in the book reads `game.everyone`."""
    books: dict[str, list[str]]
    """By its path, the `files` of each book that this is made of. Each comes after those that it uses."""
    linking: frozenset[t.Slot] = attrs.field(init=False)
    """The fields, and the parts of conditions' state, that can hold a character or a condition."""
    _stored: list[list[t.Slot]] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        """Every call wants these, so they are kept in the cache with the rest."""
        fields = self.fields, self.game_fields
        self._stored = [[slot for slot in own.values() if not slot.derived] for own in fields]
        slots = [*fields, *(kind.state for kind in self.conditions)]
        self.linking = frozenset(slot for own in slots for slot in own.values() if t.is_handle(slot.type))

    def fields_of(self, is_game: bool) -> dict[str, t.Slot]:
        return self.game_fields if is_game else self.fields

    def stored_fields(self, is_game: bool = False) -> Sequence[t.Slot]:
        return self._stored[is_game]

    @cached_property
    def names(self) -> frozenset[str]:
        """Of all that a story may mention."""
        found = {*self.fields, *self.game_fields, *self.callables}
        for type in self.types.values():
            match type:
                case t.Choice():
                    found.update(type.members)
                case t.Record():
                    found.update(type.fields)
                case t.ConditionType():
                    found.update(type.state)
                case t.Measure():
                    found.update(type.units)
        return frozenset(found)

    @cached_property
    def has_game(self) -> bool:
        """Whether the book keeps anything in the game but its clock."""
        return bool(self.game_fields or self.decks or self.turns or any(it.of_game for it in self.conditions))

    def condition(self, name: str) -> t.ConditionType:
        kind = self.types[name]
        assert isinstance(kind, t.ConditionType)
        return kind

    def source(self, span: Span) -> str:
        lines = self.files.get(span.file, [])
        return lines[span.line - 1] if 0 < span.line <= len(lines) else ""


def describe_slot(slot: t.Slot) -> str:
    return f"{slot.name}: {show_slot_type(slot)}" + ("" if slot.default is None else f" = {slot.default}")
