"""The chances of a table's keys."""

from fractions import Fraction

from ...common.problems import HouseruleError
from ..calling.plan import Plan
from ..values.types import Value
from ..values.weights import TooMuchWork
from .paths import follow


def key_odds(plan: Plan, table: str) -> dict[tuple[Value, ...], Fraction]:
    try:
        found = follow(plan, fractions=True)
    except TooMuchWork:
        raise HouseruleError(f"The key of `{table}` has too many outcomes to list.") from None
    if found.failures:
        raise HouseruleError(next(iter(found.failures)))
    return found.outcomes
