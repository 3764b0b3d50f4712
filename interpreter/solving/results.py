"""Odds as they are given to users."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from math import nextafter
from typing import Any, NamedTuple

import attrs

from ...common.problems import HouseruleError
from ..errors import RunError
from ..values import types as t
from ..values.showing import in_one_unit, show, to_json, to_python
from . import statistics
from .pending import Running
from .query import Found
from .statistics import Interval

Chance = float | Fraction
_BELOW_ONE = nextafter(1, 0)
_UNCHECKED = "Some checks that can't change these odds weren't followed, so a rare error in the rules may not show."


class Outcome(NamedTuple):
    """`amount` is the value as a plain number, if it is one or a quantity. A sampled one has a 95% `interval`."""

    value: Any
    text: str
    amount: t.Amount | None
    chance: Chance
    interval: Interval | None


class Failed(NamedTuple):
    chance: Chance
    error: RunError


class Share(NamedTuple):
    """Of all paths, those where a `test` holds. If they were sampled, so many trials were `played` in all."""

    test: str
    chance: Chance
    interval: Interval | None
    played: int | None

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"given": float(self.chance)}
        found |= {"given_fraction": fraction_text(self.chance)} if isinstance(self.chance, Fraction) else {}
        found |= dict(zip(("given_low", "given_high"), self.interval or (), strict=False))
        return found | ({"played": self.played} if self.played else {})


class Cause(NamedTuple):
    """What turned a `yes/no` to yes, on `chance` of the paths. `when` is the odds of the time, among those."""

    name: str
    chance: Chance
    when: Odds


class Odds:
    """`rows` has the outcomes in order. `assumed` has each question that mattered, with the `else` that it took."""

    game = ""
    """The file of the saved game that they start from, if any."""

    given: Share | None = None
    """If there is one, every chance here is among its paths, and `trials` counts only those."""
    causes: list[Cause] | None = None
    """Likeliest first, if they were asked for."""
    by_cause: Odds | None = None
    """With `causes`, a cross-table of the outcome, its cause and its time. For a `no`, those two are None."""
    ignored: Sequence[str] = ()
    """The parts of the sheets and arguments that only another book knows, such as "the field `luck`"."""

    def __init__(
        self,
        found: Found,
        type: t.Type,
        errors: list[Failed],
        seed: int | None,
        too_many_states: bool,
        of: Sequence[str] = (),
    ) -> None:
        self.crossed = list(of) if of[1:] else []
        """The expressions of a cross-table, whose outcomes are tuples with a value for each."""
        self.find_running: Callable[[], list[Running]] = list
        self.type = type
        self.share_units(found.outcomes)
        self.trials = found.trials or None
        self.seed = seed if found.trials else None
        self.method = "sampled" if found.trials else "exact"
        self.too_many_states = too_many_states
        self.cut_short = found.cut_short
        self.unresolved: Chance = found.unresolved
        self.errors = errors
        self.assumed = list(dict.fromkeys(found.assumed.values()))
        self._found = found
        self.values = sorted(found.outcomes, key=None if t.is_ordered(type) else _order)
        """The outcomes in order, as rules hold them."""
        plain = type in (t.WHOLE, t.NUMBER, t.YES_NO, t.TEXT)
        chances = list(map(found.outcomes.__getitem__, self.values))
        if found.trials:
            chances = [it / found.trials for it in chances]
        if len(chances) == 1 or max(chances, default=0) >= 1:
            chances = [self.exactly(it, 1) for it in chances]
        keys = self.values if plain else map(self._key, self.values)
        self.outcomes: dict[Any, Chance] = dict(zip(keys, chances, strict=True))

    @cached_property
    def running(self) -> list[Running]:
        """The conditions whose timers could still change the answer. It plays a few trials, when first read."""
        return self.find_running()

    def _key(self, value: Any) -> Any:
        key = _hashable(to_python(value, self.type))
        return tuple(key.values()) if self.crossed else key

    def share_units(self, values: Collection[Any]) -> None:
        """Shows quantities in one unit that suits all these outcomes."""
        if self.crossed and isinstance(record := self.type, t.Record):
            fields = {
                text: attrs.evolve(slot, type=in_one_unit(slot.type, [it[at] for it in values]))
                for at, (text, slot) in enumerate(record.fields.items())
            }
            self.type = attrs.evolve(record, fields=fields)
        else:
            self.type = in_one_unit(self.type, values)

    @property
    def types(self) -> list[t.Type]:
        """Of each expression."""
        record = self.type
        return [it.type for it in record.fields.values()] if self.crossed and isinstance(record, t.Record) else [record]

    def part(self, at: int) -> Odds:
        """The odds of one of a cross-table's expressions, whatever the others are."""
        found = merged(self._found, lambda value: value[at])
        part = Odds(found, self.types[at], self.errors, self.seed, self.too_many_states)
        part.type = self.types[at]
        return part

    def exactly(self, chance: Chance, outcomes: int) -> Chance:
        """The summed chance of so many outcomes, which is 1 only if nothing else can happen, however floats round."""
        if not isinstance(chance, float) or not chance:
            return chance
        is_all = outcomes == len(self.values) and not self.errors and not self.unresolved
        return 1.0 if is_all else min(chance, _BELOW_ONE)

    @cached_property
    def rows(self) -> list[Outcome]:
        numeric = t.is_numeric(t.present(self.type))
        return [
            Outcome(value, show(own, self.type), own if numeric else None, chance, self.interval(chance))
            for own, (value, chance) in zip(self.values, self.outcomes.items(), strict=True)
        ]

    def interval(self, chance: Chance) -> Interval | None:
        """The 95% interval of a sampled chance, or of a sum of them."""
        if not self.trials or self.cut_short:
            return None
        return statistics.chance_interval(round(chance * self.trials), self.trials)

    @property
    def is_numeric(self) -> bool:
        """Whether the outcomes are all numbers, quantities or `yes/no`."""
        numeric = t.is_numeric(t.present(self.type)) or self.type is t.YES_NO
        return numeric and None not in self._found.outcomes

    @cached_property
    def mean(self) -> Chance | None:
        """Of a number, or a quantity in its base unit; for `yes/no`, the chance of yes. Failed paths don't count."""
        weights = self._found.outcomes
        total = sum(weights.values())
        if not self.is_numeric or not total:
            return None
        if self.unresolved and not statistics.mean_settles(weights, float(self.unresolved)):
            return None
        mean: Chance = sum(weight * value for value, weight in weights.items()) / total
        if self.type is t.YES_NO and isinstance(mean, float) and (False in weights or self.unresolved):
            return min(mean, _BELOW_ONE)
        return float(mean) if self.trials else mean

    @cached_property
    def _mean_interval(self) -> Interval | str | None:
        counts = self._found.outcomes
        if self.mean is None or not self.trials:
            return None
        if self.cut_short:
            return "sampling stopped early"
        if self.type is t.YES_NO:
            return statistics.chance_interval(counts.get(True, 0), sum(counts.values()))
        return statistics.mean_interval(counts)

    @property
    def mean_interval(self) -> Interval | None:
        return None if isinstance(self._mean_interval, str) else self._mean_interval

    @property
    def caveat(self) -> str:
        """Why checks, trials, the mean or its interval are missing, if they are."""
        if self.cut_short:
            return (
                "Sampling stopped early, as trials kept running past the limits of a run. "
                "These few are not a fair sample, so they have no intervals."
            )
        if self._found.unchecked:
            return " ".join(filter(None, [_UNCHECKED, self._caveat_on_mean]))
        return self._caveat_on_mean

    @property
    def _caveat_on_mean(self) -> str:
        if isinstance(self._mean_interval, str):
            return f"The mean has no interval, as {self._mean_interval}. More trials may give it one."
        if self.is_numeric and self.outcomes and self.mean is None:
            return "No mean is given: ever rarer paths keep adding to it, so it may be infinite."
        return ""

    def percentile(self, percent: float) -> Outcome:
        """The first outcome at or below which so much of the chance lies."""
        rows = self.rows
        left = sum(row.chance for row in rows) * (percent / 100 - 1e-12)
        for row in rows:
            left -= row.chance
            if left <= 0:
                break
        return row

    def _chance_json(self, chance: Chance) -> dict[str, Any]:
        found: dict[str, Any] = {"p": float(chance)}
        found |= {"fraction": fraction_text(chance)} if isinstance(chance, Fraction) else {}
        return found | dict(zip(("low", "high"), self.interval(chance) or (), strict=False))

    def to_json(self) -> dict[str, Any]:
        outcomes = [{"value": to_json(value), **self._chance_json(chance)} for value, chance in self.outcomes.items()]
        mean = None if self.mean is None else float(self.mean)
        found: dict[str, Any] = {
            "method": self.method,
            "outcomes": outcomes,
            "mean": mean,
            "unresolved": float(self.unresolved),
        }
        if self.trials:
            found |= {"trials": self.trials, "seed": self.seed}
            found |= dict(zip(("low", "high"), self.mean_interval or (), strict=False))
        if self.crossed:
            found["of"] = self.crossed
        if self.given:
            found |= self.given.to_json()
        if self.causes is not None:
            found["causes"] = [
                {"cause": it.name, **self._chance_json(it.chance), "when": it.when.to_json()["outcomes"]}
                for it in self.causes
            ]
        if self.ignored:
            found["ignored"] = list(self.ignored)
        if self.caveat:
            found["caveat"] = self.caveat
        if self.game:
            found["game"] = self.game
        if self.errors:
            found["errors"] = [{"p": float(chance), **error.to_json()} for chance, error in self.errors]
        if self.assumed:
            found["assumed"] = [{"question": question, "answer": answer} for question, answer in self.assumed]
        return found


def merged(found: Found, change: Callable[[Any], Any]) -> Found:
    """With each outcome changed, and those that are then equal made one."""
    outcomes: dict[Any, Any] = {}
    for value, weight in found.outcomes.items():
        key = change(value)
        outcomes[key] = outcomes.get(key, 0) + weight
    return found._replace(outcomes=outcomes)


def fraction_text(chance: Fraction) -> str:
    """By way of `Decimal`, as Python refuses to write an `int` of over 4,300 digits."""
    return f"{Decimal(chance.numerator)}/{Decimal(chance.denominator)}"


class OddsError(HouseruleError):
    """Some paths end in an error. `odds` has them, and the outcomes of the others."""

    def __init__(self, odds: Odds) -> None:
        self.odds = odds
        super().__init__("\n\n".join(f"With chance {float(it.chance):.4g}:\n{it.error}" for it in odds.errors))


class Fields(dict[str, Any]):
    """A record or `per` value as the key of an outcome."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self.items()))


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields({name: _hashable(item) for name, item in value.items()})
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _order(value: Any) -> tuple[Any, ...]:
    if type(value) is tuple:
        return 0, tuple(map(_order, value))
    return (1,) if value is None else (0, str(value) if isinstance(value, tuple) else value)
