"""Conditions that are still running when odds end, and whose timers could yet change the answer.

The solver drops a timer that doesn't fire in time, and following it would split states. So this plays a few trials
apart from the solver, and looks at the timers that each leaves. Its shares are rough, and it can miss a rare one.
"""

from collections import Counter
from functools import cache
from random import Random
from typing import NamedTuple

from ..calling.plan import Plan, make_calls
from ..core import names, places
from ..errors import RunError
from ..runtime import world as w
from ..runtime.runner import Ask, random_throw
from ..values import limits
from .effects import effects_of
from .query import Quiet
from .questions import Question

_MOST_TRIALS = 400
_MOST_WORK = 400_000
"""In steps."""


class Running(NamedTuple):
    """A condition, and the share of so many `trials` that end with it running."""

    condition: str
    share: float
    trials: int


def still_running(plan: Plan, question: Question, answer: Ask | None) -> list[Running]:
    """Likeliest first. In a book that marks some as urgent, only those count."""
    program, kinds = plan.program, {it.number: it for it in plan.catalogue.conditions}
    asked = effects_of(program.routine, question.functions).reads - {places.CLOCK, places.AGENDA}
    if not asked or not any(it.timers for it in kinds.values()):
        return []

    urgent = {number for number, it in kinds.items() if plan.catalogue.callables[it.name].urgent}

    @cache
    def matters(kind: int, timer: int) -> bool:
        """Whether it may write what was asked about, or start a condition whose timers may."""
        if urgent and kind not in urgent:
            return False
        timers, present = {timer}, {kind}
        while True:
            effects = effects_of(program.routine, map(names.fire, timers), present)
            if not asked.isdisjoint(effects.writes):
                return True
            more = {it.number for started in effects.starts for it in kinds[started].timers}
            if more <= timers:
                return False
            timers, present = timers | more, present | effects.starts

    throw, counts, counted, work = random_throw(Random(0).random), Counter[int](), 0, 0
    for _ in range(_MOST_TRIALS):
        run, state, values = Quiet(throw, answer), plan.state.copy(), list(plan.values)
        try:
            make_calls(plan.calls, values, state, run)
        except RunError:
            pass  # The odds report it themselves.
        else:
            if question.given is None or values[plan.result] is not None:
                counted += 1
                counts.update({kind for kind, timer in w.pending(state.world) if matters(kind, timer)})
        if (work := work + 200 + limits.STEPS - run.steps) > _MOST_WORK:
            break
    return [Running(kinds[kind].name, count / counted, counted) for kind, count in counts.most_common()]
