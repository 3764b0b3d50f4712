"""Scoring: a result that depends only on a sum, to which each die adds its own score.

`count(hand, 6) - count(hand, 1)` is `size - U(5) - U(1)`. A die takes 2 from that for a 1, nothing for a 6, and 1 for
any other face. So it is a sum of independent dice, and nothing need be revealed.
"""

from collections.abc import Sequence
from itertools import accumulate, repeat

from ...values.convolution import convolve
from ...values.types import Value
from ...values.weights import TooMuchWork, sum_of
from ..batches import added_up
from .formulas import Draw, Formula, Sum, UpTo, reachable, work_out
from .revealing import Budget


def by_scores(results: Sequence[Value], budget: Budget) -> tuple[dict[tuple[Value, ...], int], int] | None:
    """The ways to each set of results, and their total; or None if the results depend on more than one such sum."""
    formulas = reachable(results)
    readers = [it for it in formulas if type(it) is Draw or UpTo in map(type, it.parts)]
    if len(readers) != 1 or type(score := readers[0]) is not Sum or UpTo in map(type, results):
        return None
    if not all(type(it) is UpTo and type(it.hand.size) is int for it in score.terms):
        return None
    kinds: dict[tuple[tuple[int, int], ...], int] = {}
    ways, total = {score.constant: 1}, 1
    for hand in dict.fromkeys(it.hand for it in score.terms if type(it) is UpTo):
        # A die counts in each `UpTo` from its own face up.
        scores = accumulate([score.terms.get(it, 0) for it in reversed(hand.unknowns)], initial=0)
        die = tuple(added_up(scores, reversed(hand.ways)).items())
        kinds[die] = kinds.get(die, 0) + hand.most
        total *= hand.total
    for die, size in kinds.items():
        try:
            sums = sum_of(size, dict(die))
        except TooMuchWork:
            return None
        budget.spend(len(sums) * (20 + len(ways)) * (1 + total.bit_length() // 500))
        ways = convolve(ways, sums)
    columns: dict[Formula, list[Value]] = {score: list(ways)}
    work_out(results, columns)
    rows = zip(*[columns[it] if isinstance(it, Formula) else repeat(it) for it in results], strict=False)
    return added_up(rows, ways.values()), total
