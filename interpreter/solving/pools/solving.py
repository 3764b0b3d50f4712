"""The distribution of a stretch that holds hands; and, for any of its results, dice that give it."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from ...compiling.steps import Routine
from ...runtime.world import World
from ...values.types import Value
from ..batches import added_up
from ..distributions import Counted, Distribution, Divide, Ways
from ..query import Trail
from .formulas import Draw, Formula, Unsuited, UpTo, work_out
from .merging import with_merged_hands
from .ranks import by_steps
from .revealing import Budget, Seen, race
from .scoring import by_scores
from .tracing import Tracer

_MOST_WORK_FOR_DICE = 100_000_000
_NO_FAILURE = (float("inf"), "")


def _failure(order: int, guard: bool, message: str | None) -> tuple[float, str]:
    return (order, message) if guard and message else _NO_FAILURE


def _outcome(failure: tuple[float, str], result: Value) -> tuple[str, Value]:
    return (failure[1], None) if failure[1] else ("", result)


class Pooled:
    """Its `distribution` raises `Unsuited` if the hands must be listed instead."""

    def __init__(self, routine: Routine, routines: Mapping[str, Routine], arguments: Sequence[Value], world: World):
        self.tracer = Tracer(routines, world)
        self._call = routine, arguments

    def distribution(self, divide: Divide, budget: Budget) -> Distribution:
        tracer = self.tracer
        try:
            result = tracer.result(*self._call)
        except RecursionError:
            raise Unsuited from None
        finally:
            budget.spend(30 * tracer.steps + 100 * len(tracer.f.made))
        f, failure = tracer.f, _NO_FAILURE
        if failures := [(order, *it) for order, it in enumerate(tracer.failures)]:
            each = [
                f.apply(_failure, it) if any(isinstance(part, Formula) for part in it) else _failure(*it)
                for it in failures
            ]
            first = min([it for it in each if not isinstance(it, Formula)], default=_NO_FAILURE)
            unsure = [it for it in each if isinstance(it, Formula)]
            failure = f.apply(min, (first, *unsure)) if unsure else first
        self._results, self._guesses = [failure, result], tracer.dealer.guesses
        rows, total = (not self._guesses and by_scores(self._results, budget)) or self._revealed(budget)
        ways = added_up([_outcome(*row) for row in rows], rows.values())
        budget.spend(20 * len(ways))
        lost = divide(total - sum(ways.values()), total)
        failed = [(it[0], divide(ways.pop(it), total), (self._trail, it)) for it in list(ways) if it[0]]
        found = Ways([result for _, result in ways], list(ways.values()), total, lost)
        return Counted(found, divide, lambda result: self._trail(("", result)), failed)

    def _revealed(self, budget: Budget) -> tuple[dict[tuple[Value, ...], int], int]:
        f = self.tracer.f
        roots = with_merged_hands(f, by_steps(f, [*self._results, *self._guesses]))
        self._results, self._guesses = roots[:2], roots[2:]
        table = race(self._results, self._guesses, budget, False)
        return table.finish(), table.total

    @cached_property
    def _examples(self) -> dict[tuple[str, Value], Seen]:
        try:
            table = race(self._results, self._guesses, Budget(_MOST_WORK_FOR_DICE), True)
        except Unsuited:
            return {}
        return {_outcome(*row): seen for row, seen in table.finish().items()}

    def _trail(self, outcome: tuple[str, Value]) -> Trail:
        columns: dict[Formula, list[Value]] = {}
        seen, tracer = self._examples.get(outcome), self.tracer
        while seen:
            seen, unknown, value = seen
            columns[unknown] = [value]

        def value_of(it: Value) -> Value:
            return columns[it][0] if isinstance(it, Formula) else it

        # What was never revealed makes no difference, so it may be anything that fits.
        for draw in tracer.f.made:
            if isinstance(draw, Draw) and draw not in columns:
                columns[draw] = [min(draw.ways[value_of(draw.given or 0)])]
        for hand in dict.fromkeys(it.hand for it in reversed(tracer.f.made) if isinstance(it, UpTo)):
            up_to, dealt = value_of(hand.size), 0
            for cut in reversed(hand.unknowns):
                [up_to] = columns.setdefault(cut, [up_to])
            for part in hand.parts:  # The lowest faces go to the smallest dice.
                for own, cut in zip(part.unknowns, hand.unknowns, strict=False):
                    columns[own] = [min(part.most, max(0, value_of(cut) - dealt))]
                dealt += part.most
        rolls = [(site, guard, tracer.lists.spelled(value)) for site, guard, value in tracer.rolls]
        work_out([it for _, *parts in rolls for it in parts if isinstance(it, Formula)], columns)
        return [(site, value_of(value)) for site, guard, value in rolls if value_of(guard)]
