"""Planning: for one order of the unknowns, when each part of a formula is worked out, and when it is forgotten.

A plan is a list of *reveals*. The states are rows of a table, and each value that is kept is a column. For

    max(U(1), U(2) - U(1), 5 - U(2))

from the lowest face up, the plan is

    reveal U(1);                                                            keep U(1)
    reveal U(2);  a = max(U(1), U(2) - U(1));  b = max(a, 5 - U(2));        keep b

The terms of a sum, a `min` or a `max` are gathered in the order in which they become known, so only the running
result is kept. One sum that isn't needed until the end, the *tally*, is not even a column: see revealing.py.
"""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from math import gcd
from typing import NamedTuple

from ...values.types import Value
from .formulas import Draw, Formula, Function, Sum, UpTo, bounds
from .hands import Hand, Span, ways_below

_WIDEST_TALLY = 2_000
Unknown = Draw | UpTo
Outcomes = tuple[Sequence[int], Sequence[int]]
"""The values that an unknown can have, and the ways to each."""


class Column:
    """A function of `parts`, which are columns or plain values. It is worked out at reveal number `time`."""

    __slots__ = ("function", "last_read", "parts", "time")

    def __init__(self, function: Function, parts: Sequence[Value], time: int) -> None:
        self.function, self.parts, self.time, self.last_read = function, parts, time, time


class Reveal(NamedTuple):
    """`outcomes` takes the values of the `given` columns, and its ways are out of `total`."""

    unknown: Unknown
    column: Column
    given: list[Column]
    outcomes: Callable[..., Outcomes]
    total: int
    cost: int
    """Of listing all its outcomes, in steps."""


def orders(formulas: Sequence[Formula]) -> Iterator[list[Unknown]]:
    """Those worth trying: hands side by side or one after another, from the lowest face or from the highest."""
    unknowns = [it for it in formulas if isinstance(it, Draw | UpTo)]
    cuts = [it for it in unknowns if isinstance(it, UpTo)]
    early = {it.hand.size for it in cuts} | {it.given for it in unknowns if isinstance(it, Draw)}
    first = sorted((it for it in {*early, *unknowns} if isinstance(it, Draw)), key=lambda it: it.number)
    sizes, others = [it for it in first if it in early], [it for it in first if it not in early]
    found: list[list[Unknown]] = []
    are_apart = _are_apart(formulas, cuts)
    for sign in (1, -1) if _leans_upwards(formulas) else (-1, 1):
        abreast = sorted(cuts, key=lambda it: sign * it.hand.faces[it.cut])
        in_turn: list[Unknown] = sorted(
            [*first, *cuts],
            key=lambda it: (it.hand.unknowns[0].number, sign * it.cut) if isinstance(it, UpTo) else (it.number, 0),
        )
        candidates: list[list[Unknown]] = [[*sizes, *abreast, *others], [*first, *abreast]]
        candidates.insert(0 if are_apart else 1, in_turn)
        for order in candidates:
            if order not in found:
                found.append(order)
                yield order


def _are_apart(formulas: Sequence[Formula], cuts: list[UpTo]) -> bool:
    """Whether there are several hands, which meet in too few formulas to be meeting at each face."""
    if len(hands := {it.hand for it in cuts}) < 2:
        return False
    owners: dict[Value, Hand | None] = {it: it.hand for it in cuts}
    for formula in formulas:
        if own := {owners[it] for it in formula.parts if isinstance(it, Formula) and it in owners}:
            owners[formula] = None if len(own) > 1 else own.pop()
    return 2 * list(owners.values()).count(None) < len(cuts) // len(hands)


def _leans_upwards(formulas: Sequence[Formula]) -> bool:
    """Whether the parts are, on the whole, finished sooner from the lowest face than from the highest."""
    ends: dict[Formula, tuple[int, int]] = {}
    lean = 0
    for formula in formulas:
        if type(formula) is UpTo:
            ends[formula] = formula.cut, len(formula.hand.unknowns) - 1 - formula.cut
        elif parts := [ends[it] for it in formula.parts if isinstance(it, Formula) and it in ends]:
            rising, falling = ends[formula] = max(parts)[0], max([it[1] for it in parts])
            lean += falling - rising
    return lean > len(formulas) // 2


class Plan:
    """The lists have an entry for each reveal, and then one for the end, when the tally is known."""

    def __init__(
        self,
        formulas: Sequence[Formula],
        results: Sequence[Value],
        guesses: Sequence[Formula],
        order: list[Unknown],
        has_tally: bool,
    ) -> None:
        self.end = len(order)
        self.work: list[list[Column]] = [[] for _ in range(self.end + 1)]
        self.checks: list[list[Column]] = [[] for _ in range(self.end + 1)]
        """A row is dropped unless these hold."""
        self.gains: list[Column | None] = [None] * (self.end + 1)
        """What is added to the tally, times that reveal's entry in `factors`."""
        self.factors = [1] * (self.end + 1)
        self.tally, self.tally_start = Column(int, (), self.end), 0
        self._columns: dict[Formula, Column] = {it: Column(int, (), time) for time, it in enumerate(order)}
        self._known: dict[object, Column] = {}
        self._held: dict[Formula, int] = {}
        """Until when each `UpTo` is kept in any case, because the next reveal of its hand depends on it."""
        self.reveals = list(self._reveals(order))
        self._times: dict[Formula, int] = {it: time for time, it in enumerate(order)}
        self._place(formulas, self._choose_tally(formulas) if has_tally else None)
        for guess in guesses:
            check = self._read(guess, self._time(guess))
            self.checks[check.time].append(check)
        self.results = [self._read(it, self.end) for it in results]

    def _reveals(self, order: list[Unknown]) -> Iterator[Reveal]:
        cuts: dict[Hand, list[UpTo]] = {}
        for unknown in order:
            if isinstance(unknown, UpTo):
                cuts.setdefault(unknown.hand, []).append(unknown)
        done: dict[Hand, int] = {}
        for time, unknown in enumerate(order):
            given: list[Value]
            outcomes: Callable[..., Outcomes]
            if isinstance(unknown, Draw):
                given, outcomes, total = [unknown.given or 0], partial(_drawn, unknown), unknown.total
                cost = 0
            else:
                hand, own = unknown.hand, cuts[unknown.hand]
                at = done[hand] = done.get(hand, -1) + 1
                before, is_rising = own[at - 1] if at else None, own[0].cut < own[-1].cut
                outcomes = _outcomes(unknown, before, is_rising, unknown is own[-1])
                given = [hand.size if is_rising or not before else 0, before or 0]
                total = 1 if before else hand.total
                each = (hand.most + 1) * (10 + hand.total.bit_length() // 50)
                cost = each * (hand.most // 2 + 1) ** (bool(own[1:]) + bool(hand.smaller[-1]))
                if before:
                    self._held[before] = time
            columns = [self._columns[it] if isinstance(it, Formula) else it for it in given]
            self._note_reads(columns, time)
            yield Reveal(unknown, self._columns[unknown], columns, outcomes, total, cost)

    def _time(self, formula: Formula) -> int:
        """When it can first be worked out."""
        if formula not in self._times:
            self._times[formula] = max([self._times[it] for it in formula.parts if isinstance(it, Formula)])
        return self._times[formula]

    def _choose_tally(self, formulas: Sequence[Formula]) -> Sum | None:
        """The sum with the most values, of those that are finished last and whose terms aren't all kept until then."""
        times = {it: self._time(it) for it in formulas}
        self._times = {it: time for it, time in self._times.items() if not it.parts}
        sums = [
            it
            for it, time in times.items()
            if type(it) is Sum and time == self.end - 1
            if any(self._held.get(term, times[term]) < time for term in it.terms)
        ]
        widths = {it: bounds(it)[1] - bounds(it)[0] for it in sums}
        return max(
            (it for it in sums if widths[it] <= _WIDEST_TALLY), key=lambda it: (len(it.terms), widths[it]), default=None
        )

    def _place(self, formulas: Sequence[Formula], tally: Sum | None) -> None:
        for formula in formulas:
            time = self._time(formula)
            if not formula.parts or self._is_light(formula):
                continue
            if formula is tally:
                self._place_tally(tally)
            elif isinstance(formula, Sum):
                total = self._added(self._in_turn(formula, time), formula.terms)
                is_bare = len(formula.terms) == 1 and total.function is not operator.mul
                needs_constant = formula.constant or is_bare  # Adding 0 makes a whole of a test.
                self._columns[formula] = (
                    self._column(operator.add, (total, formula.constant), time) if needs_constant else total
                )
            elif formula.function in (min, max) and len(formula.parts) > 1:
                self._columns[formula] = self._gathered(formula, time)
            else:
                parts = [self._read(it, time) for it in formula.parts]
                self._columns[formula] = self._column(formula.function, parts, time)

    def _place_tally(self, tally: Sum) -> None:
        by_time: dict[int, list[tuple[int, Formula]]] = {}
        for time, term in self._in_turn(tally, self.end - 1):
            by_time.setdefault(time, []).append((time, term))
        for time, terms in by_time.items():
            # With the common factor apart, `face * count(hand, face)` is the same work at every face.
            factor = self.factors[time] = gcd(*[tally.terms[term] for _, term in terms])
            self.gains[time] = self._added(terms, {term: tally.terms[term] // factor for _, term in terms})
        self._columns[tally], self._times[tally], self.tally_start = self.tally, self.end, tally.constant

    def _is_light(self, formula: Formula) -> bool:
        """A test of one `UpTo`, which is cheaper to work out where it is read than to keep."""
        return (
            len(formula.parts) == 2
            and formula.is_test
            and type(formula.parts[0]) is UpTo
            and type(formula.parts[1]) is int
        )

    def _latest(self, formula: Formula, wanted: int) -> int:
        """The last time, up to the one wanted, at which reading it keeps nothing more."""
        source = formula.parts[0] if self._is_light(formula) else formula
        return min(wanted, self._held.get(source, self._times[formula]))

    def _in_turn(self, formula: Formula, time: int) -> list[tuple[int, Formula]]:
        terms = [(self._latest(it, time), it) for it in formula.parts if isinstance(it, Formula)]
        factors = formula.terms if isinstance(formula, Sum) else {}
        # Beginning with one that is added saves negating one that is subtracted.
        return sorted(terms, key=lambda it: (it[0], factors.get(it[1]) != 1, it[1].number))

    def _added(self, terms: list[tuple[int, Formula]], factors: dict[Formula, int]) -> Column:
        total: Column | None = None
        for time, term in terms:
            column, factor = self._read(term, time), factors[term]
            if factor != 1 and (factor != -1 or total is None):
                column, factor = self._column(operator.mul, (column, factor), time), 1
            total = (
                self._column(operator.add if factor == 1 else operator.sub, (total, column), time) if total else column
            )
        assert total
        return total

    def _gathered(self, formula: Formula, time: int) -> Column:
        function = formula.function
        if formula.is_test:
            function = operator.and_ if function is min else operator.or_
        constants = [it for it in formula.parts if not isinstance(it, Formula)]
        so_far = formula.function(constants) if constants else None
        for when, part in self._in_turn(formula, time):
            column = self._read(part, when)
            so_far = column if so_far is None else self._column(function, (so_far, column), when)
        assert isinstance(so_far, Column)
        return so_far

    def _read(self, value: Value, time: int) -> Value:
        if not isinstance(value, Formula):
            return value
        if self._is_light(value):
            parts = self._columns[value.parts[0]], value.parts[1]
            column = self._column(value.function, parts, self._latest(value, time))
        else:
            column = self._columns[value]
        column.last_read = max(column.last_read, time)
        return column

    def _column(self, function: Function, parts: Sequence[Value], time: int) -> Column:
        key = function, time, *[part if type(part) is int else (id(part),) for part in parts]
        if key not in self._known:
            self._known[key] = Column(function, parts, time)
            self.work[time].append(self._known[key])
            self._note_reads(parts, time)
        return self._known[key]

    def _note_reads(self, parts: Sequence[Value], time: int) -> None:
        for part in parts:
            if type(part) is Column and part.last_read < time:
                part.last_read = time


def _drawn(draw: Draw, given: int) -> Outcomes:
    return list(draw.ways[given]), list(draw.ways[given].values())


def _outcomes(unknown: UpTo, before: UpTo | None, is_rising: bool, is_last: bool) -> Callable[..., Outcomes]:
    """The ways are for the faces between this cut and the one before; and at the last cut, for all that are left."""
    hand, edge = unknown.hand, unknown.cut + 1
    if is_rising:
        between, beyond = hand.span(before.cut + 1 if before else 0, edge), (edge, len(hand.faces))
    else:
        between, beyond = hand.span(edge, before.cut + 1 if before else len(hand.faces)), (0, edge)
    scale = 1 if before else hand.die.total
    cut = _Cut(
        between, hand.span(*beyond) if is_last else None, is_rising, not before, hand.smaller[edge], scale, hand.most
    )
    return _shared(cut)


class _Cut(NamedTuple):
    """All that a reveal's outcomes depend on. For plain dice, most reveals are alike."""

    between: Span
    rest: Span | None
    is_rising: bool
    is_first: bool
    least: int
    scale: int
    """For each die that a hand is short of its `most`, so that all its sizes are out of the same total."""
    most: int


@lru_cache(maxsize=256)
def _shared(cut: _Cut) -> Callable[..., Outcomes]:
    """One function for reveals that are alike, which is how revealing.py knows that they are."""
    return cache(partial(_outcomes_at, cut))


def _ways_within(span: Span, dice: int) -> int:
    """For so many dice all to show a face of the lowest span."""
    return ways_below(span, dice).get(0, 0) if span[1:] else int(span[0][1] ** dice)


def _outcomes_at(cut: _Cut, size: int, seen: int) -> Outcomes:
    if cut.is_rising:
        ways = {it: ways_below(cut.between, it).get(seen, 0) for it in range(max(seen, cut.least), size + 1)}
    else:
        ways = ways_below(cut.between, size if cut.is_first else seen)
    if cut.rest and cut.is_rising:
        ways = {it: own * ways_below(cut.rest, size).get(it, 0) for it, own in ways.items()}
    elif cut.rest:
        ways = {it: own * _ways_within(cut.rest, it) for it, own in ways.items()}
    scale = cut.scale ** (cut.most - size)
    return [it for it, own in ways.items() if own], [scale * own for own in ways.values() if own]
