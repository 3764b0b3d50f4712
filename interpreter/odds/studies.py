"""One question asked many times: for each step of a sweep, of several books or rolls, or both."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from ...common.problems import HouseruleError, one_line
from ..book import Book
from ..errors import MissingArgument
from ..rolling import dice_odds
from ..runtime.runner import new_seed
from ..solving.answering import Answering
from ..solving.query import Progress
from ..solving.questions import NeverHolds
from ..solving.results import Odds, OddsError
from ..values import types as t
from ..values.paths import parts_of
from ..values.showing import to_json
from .estimates import chance_in, mean_of, outcomes_of
from .sweeps import WAIT, Step, Sweep, Swept, read_book_sweeps, read_dice_sweeps

MOST_SIDES = 10


class Study(NamedTuple):
    """`odds[step][side]`: a row for each step of the sweep (one row, with none), and a column for each side's name."""

    sides: list[str]
    sweep: Sweep | None
    odds: list[list[Odds]]

    @property
    def type(self) -> t.Type:
        return self.odds[0][0].type

    @property
    def has_means(self) -> bool:
        """Whether the outcomes are all numbers, or all `yes/no`."""
        return all(odds.is_numeric or not odds.outcomes for row in self.odds for odds in row)

    def case(self, side: str, step: Step | None) -> str:
        """What sets one of the odds apart, as in `gritty.rules, height=3 m`."""
        words = [side] if len(self.sides) > 1 else []
        return ", ".join(words + ([self.sweep.setting(step)] if self.sweep and step else []))

    def each(self) -> Iterator[tuple[str, Odds]]:
        """All the odds, each with its case."""
        for at, row in enumerate(self.odds):
            for side, odds in zip(self.sides, row, strict=True):
                yield self.case(side, self.sweep and self.sweep.steps[at]), odds

    def by_cause(self) -> Study | None:
        """If causes were asked for, the same cases as cross-tables of the outcome, its cause and its time."""
        odds = [[it.by_cause for it in row if it.by_cause] for row in self.odds]
        return self._replace(odds=odds) if odds[0] else None

    def to_json(self) -> dict[str, Any]:
        rows = [row[0].to_json() if len(row) == 1 else self._compared(row) for row in self.odds]
        if not self.sweep:
            return rows[0]
        steps = [{"value": to_json(step.value), **row} for step, row in zip(self.sweep.steps, rows, strict=True)]
        return {"sweep": [it.key for it in self.sweep.axes] or self.sweep.key, "steps": steps}

    def _compared(self, row: list[Odds]) -> dict[str, Any]:
        sides = [{"name": side, **odds.to_json()} for side, odds in zip(self.sides, row, strict=True)]
        differences = [_difference(row[0], odds) for odds in row[1:]]
        named = [{"name": side, **it} for side, it in zip(self.sides[1:], differences, strict=True)]
        return {"sides": sides, "difference": differences[0]} | ({"differences": named} if named[1:] else {})


def _difference(first: Odds, other: Odds) -> dict[str, Any]:
    outcomes = []
    for outcome in outcomes_of([first, other]):
        old, new = (chance_in(odds, odds.outcomes.get(outcome.value, 0)) for odds in (first, other))
        outcomes.append({"value": to_json(outcome.value), **(new - old).to_json("p")})
    before, after = mean_of(first), mean_of(other)
    return {"outcomes": outcomes, **((after - before).to_json("mean") if before and after else {"mean": None})}


class StudyError(HouseruleError):
    """Some paths end in an error. `study` has all the odds, each with its `errors`."""

    def __init__(self, study: Study) -> None:
        self.study = study
        failing = [(where, odds) for where, odds in study.each() if odds.errors]
        firsts: dict[str, tuple[str, Odds]] = {}
        for where, odds in failing:
            error = odds.errors[0].error
            firsts.setdefault(str(error.calls[0].span) if error.calls else "", (where, odds))
        parts = [
            f"For {one_line(where)}:\n{OddsError(odds)}" if where else str(OddsError(odds))
            for where, odds in firsts.values()
        ]
        if len(failing) > len(firsts):
            parts.append(f"Paths fail in the same place in {len(failing) - len(firsts)} more of the cases.")
        super().__init__("\n\n".join(parts))


def study(
    books: Book | Sequence[tuple[str, Book]],
    name: str,
    arguments: Mapping[str, Any] | None = None,
    *,
    sweep: Swept | Sequence[Swept] | None = None,
    ignore_unshared: bool = False,
    **options: Any,
) -> Study:
    """The odds in one book, or in several with their names. The options are those of `Book.odds`. Raises `StudyError`.

    `sweep` is an argument, a field such as `victim.hp`, or `wait`, with its values: a list, or text for `read_sweep`.
    Two such pairs make a grid. With `ignore_unshared`, each book ignores what only the others know.
    """
    named = books if isinstance(books, Sequence) else [(books.catalogue.title, books)]
    if not named:
        raise HouseruleError("Give one book, or two or more to compare.")
    every, given = [book for _, book in named], dict(arguments or {})
    swept = read_book_sweeps(every if ignore_unshared else every[:1], name, sweep)
    for key in (it.key for it in swept.each_axis) if swept else ():
        if options.get(WAIT) is not None if key == WAIT else parts_of(key) in map(parts_of, given):
            raise HouseruleError(f"`{key}` is both given and swept. Leave one of them out.")

    def ask(book: Book, settings: dict[str, Any], **options: Any) -> Odds:
        options |= {WAIT: settings.pop(WAIT)} if WAIT in settings else {}
        return book.odds(name, given | settings, **options)

    answering = options["answers"] = Answering(options.get("answers", ()))
    options |= {"beside": every} if ignore_unshared else {}
    found = _studied([(side, partial(ask, book)) for side, book in named], swept, **options)
    answering.require_taken()
    return found


def study_dice(*expressions: str, sweep: Swept | Sequence[Swept] | None = None, **options: Any) -> Study:
    """The odds of one expression, or of several. The options are those of `dice_odds`. Raises `StudyError`.

    `sweep` is as for `study`, and gives the values of a free name: the `n` of `(n)d6`.
    """
    if not expressions:
        raise HouseruleError("Give one roll, or two or more to compare.")
    of = options.get("of") or []
    texts = [*expressions, *([of] if isinstance(of, str) else of), options.get("given") or ""]
    swept = read_dice_sweeps(texts, sweep, options.get("cached", False))
    return _studied([(text, partial(dice_odds, text)) for text in expressions], swept, **options)


def _studied(
    sides: list[tuple[str, Callable[..., Odds]]],
    sweep: Sweep | None,
    seed: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Study:
    if len(sides) > MOST_SIDES:
        raise HouseruleError(f"At most {MOST_SIDES} can be compared at once.")
    seed = new_seed() if seed is None else seed
    steps: Sequence[Step | None] = sweep.steps if sweep else [None]
    found, done = Study([side for side, _ in sides], sweep, []), 0

    def report(doing: str, share: float) -> None:
        if progress:
            progress(doing, (done + share) / (len(steps) * len(sides)))

    for step in steps:
        row = []
        for side, ask in sides:
            report("Following every path", 0)
            try:
                row.append(ask(sweep.given(step) if sweep and step else {}, seed=seed, progress=report, **options))
            except OddsError as error:
                row.append(error.odds)
            except MissingArgument:
                raise
            except HouseruleError as error:
                # What goes wrong at the first step is most likely wrong at them all.
                where = found.case(side, step if found.odds or isinstance(error, NeverHolds) else None)
                raise HouseruleError(f"For {where}: {error}" if where else str(error)) from None
            done += 1
        if len(set(map(_kinds, row))) > 1:
            gives = " but ".join(f"{side} gives {t.a(odds.type)}" for (side, _), odds in zip(sides, row, strict=True))
            raise HouseruleError(f"These can't be compared: {gives}.")
        found.odds.append(row)
    values = [value for _, odds in found.each() for value in odds.values]
    for _, odds in found.each():
        odds.share_units(values)
    if any(odds.errors for _, odds in found.each()):
        raise StudyError(found)
    return found


def _kinds(odds: Odds) -> tuple[str, ...]:
    """Two odds can be compared if these are equal."""
    return tuple("number" if it is t.WHOLE else str(it) for it in map(t.present, odds.types))
