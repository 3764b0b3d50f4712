"""Sweeps: the values that a question is asked for, read from text such as `3m..30m:3m`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from importlib import import_module
from itertools import islice, product
from string import digits
from typing import Any, NamedTuple, cast

from ...common.problems import HouseruleError
from ...common.text import as_name
from ...grammar.dice import leading_die
from ..book import Book
from ..rolling import bookless, free_name
from ..state.snapshot import GAME
from ..values import types as t
from ..values.paths import parts_of
from ..values.reading import NotPlain, allowed, known_name, read_plain
from ..values.showing import exact_number, to_python

MOST_VALUES = 1_000
WAIT = "wait"

Swept = tuple[str, str | Iterable[Any]]
"""What to sweep, and its values."""

_COUNTS = re.compile(r"(.+\.toml\s*:)?\s*(\d+\s*(?:\.\.| to )\s*\d+(?::\d+)?)", re.I)
_ITEM = re.compile(r'(?:"[^"]*"|\([^()]*\)|\[[^][]*\]|\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+')
_RANGE = re.compile(r"(.*?)(?:\.\.| to )(.*?)(?:(?::|\.\.| by | step )(.*))?")
_AMOUNT = re.compile(r"([-+]?\d{1,100}(?:\.\d{1,100}|/[1-9]\d{0,99})?)\s*(\w*)")


class Step(NamedTuple):
    """One value of a sweep. `given` is passed to each book, and `value` is what it means in the first."""

    text: str
    given: Any
    value: Any


class Sweep(NamedTuple):
    """A grid is a sweep too. It has two `axes`, and a step for each pair of theirs, with the second changing faster.

    Such a step's `given` is that pair, and its `value` a list.
    """

    key: str
    type: t.Type
    steps: list[Step]
    axes: tuple[Sweep, ...] = ()

    @property
    def each_axis(self) -> tuple[Sweep, ...]:
        return self.axes or (self,)

    def parts(self, step: Step) -> list[tuple[Sweep, Step]]:
        """Where a step lies on each axis."""
        return list(zip(self.each_axis, step.given if self.axes else [step], strict=True))

    def given(self, step: Step) -> dict[str, Any]:
        return {axis.key: own.given for axis, own in self.parts(step)}

    def setting(self, step: Step) -> str:
        """As in `height=3 m, victim.armor=2`."""
        return ", ".join(f"{axis.key}={own.text}" for axis, own in self.parts(step))


def _pairs(sweep: Swept | Sequence[Swept] | None) -> Sequence[Swept]:
    pairs = [sweep] if sweep and isinstance(sweep[0], str) else sweep or []
    if len(pairs) > 2:
        raise HouseruleError("At most two things can be swept at a time.")
    return cast(Sequence[Swept], pairs)


def _grid(axes: list[Sweep]) -> Sweep | None:
    if len(axes) < 2:
        return axes[0] if axes else None
    first, second = axes
    if parts_of(first.key) == parts_of(second.key):
        raise HouseruleError(f"`{first.key}` is swept twice. Give all its values in one sweep, with commas between.")
    if len(first.steps) * len(second.steps) > MOST_VALUES:
        size = f"{len(first.steps):,} by {len(second.steps):,}"
        raise HouseruleError(f"A grid of {size} is over the limit of {MOST_VALUES:,} values. Give a longer step.")
    steps = [Step(f"{a.text}, {b.text}", (a, b), [a.value, b.value]) for a, b in product(first.steps, second.steps)]
    return Sweep(f"{first.key}, {second.key}", t.ANYTHING, steps, (first, second))


def read_book_sweeps(books: Sequence[Book], name: str, sweep: Swept | Sequence[Swept] | None) -> Sweep | None:
    """Each is read by the first of the books that has what it sweeps."""

    def reader(key: str) -> Book:
        for book in books:
            with suppress(HouseruleError):
                _swept(book, name, key)
                return book
        return books[0]

    return _grid([read_sweep(reader(key), name, key, values) for key, values in _pairs(sweep)])


def read_dice_sweeps(texts: Sequence[str], sweep: Swept | Sequence[Swept] | None, cached: bool = False) -> Sweep | None:
    """Of the free names in some expressions."""
    axes = [_free_sweep(bookless(cached), free_name(key), values) for key, values in _pairs(sweep)]
    words = {as_name(word) for text in texts for word in re.findall(r"\w+", text)} if axes else set()
    for name in (it.key for it in axes):
        if name not in words or leading_die(name):
            raise HouseruleError(f"The dice have no name `{name}` to sweep. Write one in brackets, as in `(n)d6`.")
    return _grid(axes)


def _free_sweep(book: Book, name: str, values: str | Iterable[Any]) -> Sweep:
    """A free name is of the first type that all its values are."""
    values = values if isinstance(values, str) else list(islice(values, MOST_VALUES + 1))
    measures = [it for it in book.catalogue.types.values() if isinstance(it, t.Measure)]
    types: list[t.Type] = [t.WHOLE, t.NUMBER, t.DICE, *measures]
    for type in [*types, t.YES_NO] if values else types:
        with suppress(HouseruleError, NotPlain):
            sweep = _sweep(name, type, values)
            for step in sweep.steps:
                read_plain(step.text, type)
            return sweep
    return _sweep(name, t.NUMBER, values)


def read_sweep(book: Book, name: str, key: str, values: str | Iterable[Any]) -> Sweep:
    """Text is values and ranges with commas between, as in `1m,3m..30m:3m`. No text means every member of a choice."""
    key, type = _swept(book, name, key)
    sweep = _sweep(key, type, values)
    if type == t.ListOf(t.CHARACTER) and all(it.text.isdecimal() for it in sweep.steps):
        return _sweep(key, t.WHOLE, [it.given for it in sweep.steps])
    return sweep


def _sweep(key: str, type: t.Type, values: str | Iterable[Any]) -> Sweep:
    try:
        given = list(islice(_values(values, type) if isinstance(values, str) else values, MOST_VALUES + 1))
        if not given:
            raise HouseruleError(
                f"Give its values after `=`, as a range or with commas between. Each is {allowed(type)}."
            )
        if len(given) > MOST_VALUES:
            raise HouseruleError(
                f"It is over the limit of {MOST_VALUES:,} values. Give a longer step, as in 0..9000:100."
            )
    except HouseruleError as error:
        raise HouseruleError(f"In the sweep of `{key}`: {error}") from None
    return Sweep(key, type, [_step(it, type) for it in given])


def _swept(book: Book, name: str, key: str) -> tuple[str, t.Type]:
    signature = book.signature(name)
    types: dict[str, t.Type] = {name: slot.type for name, slot in signature.parameters.items()}
    types.setdefault(WAIT, book.catalogue.time)
    if signature.table and len(signature.table.key_types) == 1:
        types.setdefault("key", signature.table.key_types[0])
    owner, *rest = parts_of(key := as_name(key.strip()))
    field = next((part for part in rest if not part.isdecimal()), "")
    is_game = owner == GAME and owner not in types
    fields = {name: slot.type for name, slot in book.catalogue.fields_of(is_game).items()}
    if field:
        type = fields[known_name(field, fields, f"{'The game' if is_game else 'A character'} has no field")]
    elif owner in book.catalogue.game_fields and owner not in types:
        raise HouseruleError(f"Write `game.{key}`.")
    elif owner in fields and owner not in types:
        type = fields[owner]  # The book will ask whose it is.
    else:
        type = types[key := known_name(owner, types, f"`{signature}` has no")]
    return key, t.present(type.inner if isinstance(type, t.Per) else type)


def _step(given: Any, type: t.Type) -> Step:
    text = ("yes" if given else "no") if isinstance(given, bool) else str(getattr(given, "name", given))
    try:
        return Step(text, given, to_python(read_plain(text, type), type))
    except NotPlain:
        return Step(text, given, text)


def _values(text: str, type: t.Type) -> Iterator[str]:
    members = ["no", "yes"] if type is t.YES_NO else type.members if isinstance(type, t.Choice) else []
    if not text.strip():
        yield from members
    for item in filter(None, map(str.strip, _ITEM.findall(text))):
        if type == t.ListOf(t.CHARACTER) and (counts := _COUNTS.fullmatch(item)):
            yield from (f"{counts[1] or ''}{count}" for count in _values(counts[2], t.WHOLE))
            continue
        match = _RANGE.fullmatch(item.lower())
        if not match or not (members or t.is_numeric(type) or type is t.DICE):
            yield item
            continue
        first, last, step = (part.strip() for part in match.groups(""))
        if members:
            start, end = (members.index(known_name(it, members, f"`{type}` has no member")) for it in (first, last))
            yield from (members[int(at)] for at in _numbers(start, end, _whole_step(step)))
        elif type is t.DICE:
            yield from _dice(first, last, step)
        else:
            yield from _amounts(first, last, step, type)


def _numbers(first: t.Amount, last: t.Amount, step: t.Amount) -> Iterator[t.Amount]:
    if not step:
        raise HouseruleError("The step can't be 0.")
    step = step if (last >= first) == (step > 0) else -step
    return (first + at * step for at in range((last - first) // step + 1))


def _whole_step(text: str) -> int:
    if not re.fullmatch(r"\d{0,9}", text):
        raise HouseruleError(f"The step must be a whole number, not `{text}`.")
    return int(text or 1)


def _dice(first: str, last: str, step: str) -> Iterator[str]:
    start, end, rest = leading_die(first), leading_die(last), first.lstrip(digits)
    if not (start and end and rest == last.lstrip(digits)):
        raise HouseruleError("A range of dice changes only how many, as in 1d6..5d6. Otherwise list them: d6,d8,d10.")
    fewest, most = (1 if it.size is None else it.size for it in (start, end))
    return (f"{count}{rest}" for count in _numbers(fewest, most, _whole_step(step)))


def _amounts(first: str, last: str, step: str, type: t.Type) -> Iterator[str]:
    """In the smallest unit that is named, so that each book reads a turn as its own. The usual step is one of it."""
    sizes = type.units if isinstance(type, t.Measure) else {"": 1}
    texts = [first, last, step] if step else [first, last]
    matches = [_AMOUNT.fullmatch(text) for text in texts]
    named = {match[2] for match in matches if match and match[2] in sizes}
    unit = min(sorted(named), key=sizes.__getitem__, default="")
    shared = unit if len({sizes[it] for it in named}) == 1 else ""
    numbers = []
    for text, match in zip(texts, matches, strict=True):
        if not match or (match[2] or shared) not in sizes:
            raise HouseruleError(f"`{text}` must be {allowed(type)}." if text else "A range needs both of its ends.")
        numbers.append(Fraction(match[1]) * sizes[match[2] or shared] / sizes[unit])
    one, many = (
        next(it for it in type.spellings if sizes[it[0]] == sizes[unit]) if isinstance(type, t.Measure) else ("", "")
    )
    for number in _numbers(numbers[0], numbers[1], numbers[2] if step else 1):
        yield f"{exact_number(number)} {one if number == 1 else many}".strip()


def __getattr__(name: str) -> object:
    """The manual of 0.1.0 imports `study` from here."""
    if name != "study":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(".studies", __package__).study
