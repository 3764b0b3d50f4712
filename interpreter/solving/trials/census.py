"""Tells from a few trials that a question has far too many states to follow, without following them.

Each trial notes the world at each of its rolls. If most worlds are met by one trial alone, there must be many more that
none has met: with `once` of those, and `twice` that two trials met, about `once² / (2 * twice)` at the least. That is
Chao's estimator, of species that haven't been seen. It errs low; and so does the noting, which leaves out variables and
lists.
"""

from collections import Counter
from contextlib import suppress
from random import Random

from ....common.memory import collector_paused
from ...calling.plan import Plan
from ...runtime import world as w
from ...runtime.runner import Ask
from ...values import limits
from ...values.limits import Failure
from ..query import Query
from ..slicing import ENTRY
from .trial import Trial
from .writing import linked

_FEWEST_TRIALS = 30
_STEPS_FOR_A_ROLL = 400
"""A census is cut short if its trials take more."""
_STATE_WORK, _RUNS_FOR_A_STATE = 100, 6
"""Following a state costs about so many steps, and so many times those between two rolls."""


class _Enough(Exception):
    pass


@collector_paused()
def least_work(plan: Plan, query: Query, answer: Ask | None, most_rolls: int) -> int:
    """Roughly, of following every path. It is 0 if trials are too long to tell."""
    trial, start = Trial(Random(0), answer, len(plan.catalogue.conditions)), plan.state.world
    met, own, world = Counter[int](), set[int](), start
    trials = rolls = steps = 0

    def note(_: object) -> None:
        nonlocal rolls
        if (rolls := rolls + 1) > most_rolls:
            raise _Enough
        own.add(_outline(world))

    function = linked(query, start, trial.names() | {"note": note}).function(ENTRY)
    with suppress(_Enough):
        while trials < most_rolls // 10 and steps < most_rolls * _STEPS_FOR_A_ROLL:
            with suppress(Failure):
                function(trial, world := trial.opened(start), 0, *plan.values)
            trials, steps = trials + 1, steps + limits.STEPS - trial.steps
            met.update(own)
            own.clear()
    if trials < _FEWEST_TRIALS or not rolls:
        return 0
    times = Counter(met.values())
    states = len(met) + times[1] * (times[1] - 1) // (2 * times[2] + 2)
    return states * (_STATE_WORK + _RUNS_FOR_A_STATE * steps // rolls)


def _outline(world: w.World) -> int:
    """Of what surely keeps two states apart. The clock, and the conditions that have ended, may not."""
    now, conditions = world[w.NOW], world[w.CONDITIONS]
    fields = [it for it in world[w.GAME :] if type(it) is not tuple]
    timers = [(due - now, timer) for due, condition, timer in world[w.AGENDA] if conditions[condition][w.ALIVE]]
    return hash((*fields, *timers, *[tuple(it) for it in conditions if it[w.ALIVE]]))
