"""Exact odds in a large book, where following every check would be too much.

A blow may start a wound whose timer works out its time by dividing by the victim's health. That could fail, so to be
sure that it doesn't, odds must follow all that leads to it, though none of it changes the hit points that were asked
about. If that proves too much work, the question is tried again without such checks, and the result says so.

Each try has a small share of the work at first. It gets the rest only if a few trials show that it isn't hopeless.
"""

from contextlib import suppress
from random import Random

from ..calling.plan import Plan
from ..compiling.steps import every_step
from ..errors import RunError
from ..runtime.runner import Ask, random_throw
from ..values.distributions import TooMuchWork
from .paths import USUAL_WORK, follow
from .query import Found, Progress, Query, Quiet, query_for
from .slicing import reachable

_MANY_STEPS = 1_000
_FIRST_SHARE = 40
_SPOT_CHECKS = 30


def is_large(plan: Plan) -> bool:
    size = 0
    for _, routine in reachable([it.function for it in plan.calls], plan.program.routine, set(plan.state.kinds)):
        if (size := size + len(every_step(routine.body))) > _MANY_STEPS:
            return True
    return False


def follow_enough(
    plan: Plan, played: Plan, fractions: bool, work: int, progress: Progress | None, floor: float, answer: Ask | None
) -> Found:
    """As `follow`. `played` is the same call, as a run makes it."""

    def attempt(query: Query, share: int) -> Found:
        return follow(plan, fractions, work // share, progress, floor, answer, query)

    def in_earnest(query: Query) -> Found:
        from .trials.census import least_work

        # With more than the usual work, exact odds have been insisted on.
        if work <= USUAL_WORK and least_work(plan, query, answer) > work:
            raise TooMuchWork
        return attempt(query, 1)

    whole = query_for(plan)
    if not is_large(played):
        return attempt(whole, 1)
    with suppress(TooMuchWork):
        return attempt(whole, _FIRST_SHARE)
    if (lean := whole.lean).slice.size < whole.slice.size:
        try:
            found = attempt(lean, _FIRST_SHARE)
        except TooMuchWork:
            found = in_earnest(lean)
        if _failures_in_play(played, answer) <= found.failures.keys():
            return found._replace(unchecked=True)
    return in_earnest(whole)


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
