"""Combining a roll with an earlier one, without listing every pair of their results.

In `attack + 40 - defence`, with 200 values for each, there are 40,000 pairs. If nothing reads either again, only their
difference matters, and convolution finds that. So the batch is given the 399 values of `defence - attack` as its
`defence`, and 0 as its `attack`. The step then runs as it is written. It is the same for a `max` or a `min`.
"""

from operator import add, sub

from ..compiling.steps import Term, Variables
from ..core.language import Local
from ..runtime import builtins as b
from ..values.convolution import convolve, extreme_of
from ..values.types import Value
from .batches import Batch, Column, added_up, column_of
from .distributions import Ways

_LARGEST = 10**9
"""Sums of these are sure to be within the limits of a run."""


def combine(batch: Batch, outcomes: Ways, result: Local, term: Term, read_later: Variables) -> bool:
    """Whether it could, given the `term` that reads the `result` next. If not, the batch is as it was."""
    columns = [key for key, it in batch.values.items() if type(it) is Column]
    if len(columns) != 1 or batch.cells or not isinstance(other := columns[0], Local):
        return False
    if not {other, result} <= term.variables - read_later or not _are_small(batch.values[other], outcomes.values):
        return False
    term = _meeting(term, other, result)
    function, slopes = getattr(term.head, "function", None), (_slope(term, other), _slope(term, result))
    values, ways, total, _ = batch.in_own_numbers(outcomes)
    rolled = dict(zip(values, ways, strict=True))
    if slopes[0] in (1, -1) and slopes[1] in (1, -1):
        signed = batch.values[other] if slopes[0] == slopes[1] else [-it for it in batch.values[other]]
        found, neutral = convolve(added_up(signed, batch.weights), rolled), 0
    elif function in (min, max) and all(not it.parts or it.variables.isdisjoint((other, result)) for it in term.parts):
        found = extreme_of(added_up(batch.values[other], batch.weights), rolled, function is max)
        neutral = min(found) if function is max else max(found)
    else:
        return False
    batch.values[other], batch.values[result] = neutral, column_of(found)
    batch.weights, batch.total = list(found.values()), batch.total * total
    return True


def _are_small(*columns: list[Value]) -> bool:
    return all(set(map(type, it)) == {int} and max(map(abs, it)) < _LARGEST for it in columns)


def _meeting(term: Term, one: Local, other: Local) -> Term:
    """The smallest part of the term that has every mention of both."""
    reading = [it for it in term.parts if one in it.variables or other in it.variables]
    return term if reading[1:] else _meeting(reading[0], one, other)


def _slope(term: Term, variable: Local) -> int | None:
    """How much the term gains when the variable gains 1, if it only adds and subtracts that."""
    if variable not in term.variables or not term.parts:
        return int(term.head is variable)
    slopes, function = [_slope(it, variable) for it in term.parts], getattr(term.head, "function", None)
    if None in slopes or function not in (add, sub, b.whole):
        return None
    return int(function(*slopes))
