"""How hard to try for exact odds.

A blow may start a wound whose timer works out its time by dividing by the victim's health. Unless that was proved safe,
it could fail, so odds must follow all that leads to it, though none of it changes the hit points that were asked about.
In a large book, if that is too much work, the question is tried again without such checks, and the result says so.

Work that goes on for long is weighed by a few trials, and given up if they show it to be hopeless.
"""

from contextlib import suppress
from functools import cached_property
from random import Random
from weakref import WeakKeyDictionary

import attrs

from ..calling.plan import Plan
from ..compiling.program import Program
from ..core import places
from ..errors import RunError
from ..runtime.events import Asking
from ..runtime.runner import Ask, random_throw
from ..values.weights import TooMuchWork
from .paths import USUAL_WORK, follow
from .query import Found, Progress, Query, Quiet, query_for
from .slicing import reachable

_MANY_STEPS = 1_000
_FIRST_SHARE = 40
_SPOT_CHECKS = 30
_CENSUSES = ((0.05, 5_000), (0.2, 20_000))
"""The share of the work after which each is taken, and its number of rolls."""


@attrs.define
class _Shape:
    """What is known of the plans that make the same calls, whatever their values, as those of a sweep do."""

    is_large: bool
    asked: int = 0
    is_easy: bool = True
    """Until it proves otherwise. Its one query then serves them all, which is quicker than specializing each."""


_SHAPES = WeakKeyDictionary[Program, dict[object, _Shape]]()


def _is_large(plan: Plan) -> bool:
    """By its slice; unless it can reach so much that slicing it all would only waste time."""
    size = 0
    for _, routine in reachable([it.function for it in plan.calls], plan.program.routine, set(plan.state.kinds)):
        if (size := size + len(routine.steps)) > 3 * _MANY_STEPS:
            return True
    return size > _MANY_STEPS and query_for(plan).slice.size > _MANY_STEPS


class Attempts:
    """At the odds of one plan. `played` is the same call, as a run makes it."""

    def __init__(self, plan: Plan, played: Plan, progress: Progress | None, answer: Ask | None) -> None:
        self.plan, self.played, self.progress, self.answer = plan, played, progress, answer
        shapes, key = _SHAPES.setdefault(plan.program, {}), (tuple(plan.calls), plan.state.kinds)
        self.shape = shapes.get(key) or shapes.setdefault(key, _Shape(_is_large(plan)))
        self.shape.asked += 1
        self.asks: dict[Asking, bool] = {}
        """As in the slice that was followed."""

    @cached_property
    def narrowest(self) -> Plan:
        if not self.shape.is_large:
            return self.plan
        from .specializing import specialized

        return specialized(self.plan)

    def follow(self, fractions: bool, work: int, floor: float) -> Found:
        """Raises `TooMuchWork`."""

        def attempt(plan: Plan, query: Query, share: int = 1) -> Found:
            # With more than the usual work, exact odds have been insisted on.
            progress = self._giving_up(plan, query, work) if share == 1 and work <= USUAL_WORK else self.progress
            found = follow(plan, fractions, work // share, progress, floor, self.answer, query)
            self.asks = query.slice.asks
            return found

        if (shape := self.shape).is_large and shape.asked > 1 and shape.is_easy:
            with suppress(TooMuchWork):
                return attempt(self.plan, query_for(self.plan), _FIRST_SHARE)
            shape.is_easy = False
        whole = query_for(plan := self.narrowest)
        if shape.is_large and (lean := whole.lean).slice.size < whole.slice.size:
            with suppress(TooMuchWork):
                return attempt(plan, whole, _FIRST_SHARE)
            found = attempt(plan, lean)
            if _failures_in_play(self.played, self.answer) <= found.failures.keys():
                return found._replace(unchecked=True)
        return attempt(plan, whole)

    def _giving_up(self, plan: Plan, query: Query, work: int) -> Progress:
        # Without timers, a state is so little work that no small census could find too many.
        censuses = list(_CENSUSES) if places.AGENDA in query.slice.read else []

        def watch(doing: str, share: float) -> None:
            if self.progress:
                self.progress(doing, share)
            if censuses and share > censuses[0][0]:
                from .trials.census import least_work

                least = least_work(plan, query, self.answer, censuses.pop(0)[1])
                if least > work:
                    raise TooMuchWork
                if least < work // 20:
                    censuses.clear()  # A larger one wouldn't find so many more.

        return watch


def _failures_in_play(plan: Plan, answer: Ask | None) -> set[str]:
    """A check that often fails mustn't be passed over, so the whole call is played a few times."""
    messages, throw = set(), random_throw(Random(0).random)
    for _ in range(_SPOT_CHECKS):
        try:
            plan.play(Quiet(throw, answer))
        except RunError as error:
            messages.add(error.message)
            if "past the limit" in error.message:
                break
    return messages
