"""How hard to try for exact odds.

A blow may start a wound whose timer works out its time by dividing by the victim's health. Unless that was proved safe,
it could fail, so odds must follow all that leads to it, though none of it changes the hit points that were asked about.
In a large book, if that is too much work, the question is tried again without such checks, and the result says so.

Work that goes on for long is weighed by a few trials, and given up if they show it to be hopeless.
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
_CENSUSES = ((0.05, 5_000), (0.2, 20_000))
"""The share of the work after which each is taken, and its number of rolls."""


def is_large(plan: Plan) -> bool:
    """By its slice; unless it can reach so much that slicing it all would only waste time."""
    size = 0
    for _, routine in reachable([it.function for it in plan.calls], plan.program.routine, set(plan.state.kinds)):
        if (size := size + len(every_step(routine.body))) > 3 * _MANY_STEPS:
            return True
    return size > _MANY_STEPS and query_for(plan).slice.size > _MANY_STEPS


def follow_enough(
    plan: Plan,
    played: Plan | None,
    fractions: bool,
    work: int,
    progress: Progress | None,
    floor: float,
    answer: Ask | None,
) -> Found:
    """As `follow`. Checks may be left aside if there is `played`: the same call, as a run makes it."""

    def in_earnest(query: Query) -> Found:
        # With more than the usual work, exact odds have been insisted on.
        watching = progress if work > USUAL_WORK else _giving_up(plan, query, work, progress, answer)
        return follow(plan, fractions, work, watching, floor, answer, query)

    whole = query_for(plan)
    if played and (lean := whole.lean).slice.size < whole.slice.size:
        with suppress(TooMuchWork):
            return follow(plan, fractions, work // _FIRST_SHARE, progress, floor, answer)
        found = in_earnest(lean)
        if _failures_in_play(played, answer) <= found.failures.keys():
            return found._replace(unchecked=True)
    return in_earnest(whole)


def _giving_up(plan: Plan, query: Query, work: int, progress: Progress | None, answer: Ask | None) -> Progress:
    censuses = list(_CENSUSES)

    def watch(doing: str, share: float) -> None:
        if progress:
            progress(doing, share)
        if censuses and share > censuses[0][0]:
            from .trials.census import least_work

            least = least_work(plan, query, answer, censuses.pop(0)[1])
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
