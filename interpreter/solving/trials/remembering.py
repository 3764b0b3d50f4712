"""Trials that remember: the rules are run once for each result of a roll in each state, and not again.

    condition bleeding(victim: character)
      every 1 minute
        victim.hp -= d4

Between one `d4` and the next, a timer is set, the clock moves and the timer fires. That is most of the work, and from
the same hit points it always goes the same way. So a trial throws every die, as any other does, and looks up where
that result led before. With the same random numbers, it ends just as it would have if each line had been run.

Stages (stages.py) are what can be paused at a roll. Nothing is solved apart, and no chances are added or multiplied.
"""

from bisect import bisect
from collections.abc import Iterator
from random import Random

from ....common.problems import Span
from ...calling.plan import Plan
from ...runtime import world as w
from ...runtime.runner import Ask
from ...values import limits
from ...values.dice import Dice
from ...values.limits import Failure
from ...values.types import Value
from ..query import Generated, Query, Stages
from ..regions import Regions
from ..slicing import ENTRY
from .trial import NO_TABLE, Table, Trial

_SAFE_STEPS = 3_000_000
"""A trial of so many steps can't have gone past any limit of a run."""
_MOST_SLOTS = 10_000_000


class Unsuited(Exception):
    """These trials must be played line by line: one fails, is very long, or needs too much memory."""


class _Pause:
    """A run that waits for a roll. `onward` has the pause that each result leads to, once that is known.

    A run that has ended has no `bounds`, and its `state` is its result.
    """

    __slots__ = ("bounds", "onward", "state", "used")

    def __init__(self, state: Value, bounds: list[float] | None = None) -> None:
        self.state, self.bounds = state, bounds
        self.onward: list[_Pause | None] = [] if bounds is None else [None] * (len(bounds) + 1)
        self.used: dict[Value, _Pause] = {}
        """The same, by the use that is made of the result."""


class Remembering(Trial):
    __slots__ = (
        "dearest",
        "forgets_time",
        "links",
        "pauses",
        "plan",
        "rolls",
        "runs",
        "slots",
        "stages",
        "start",
        "tables",
    )

    def __init__(self, plan: Plan, query: Query, random: Random, answer: Ask | None) -> None:
        super().__init__(random, answer, 0)
        self.plan, self.stages = plan, Stages(query.names, Regions(query.slice, apart=False))
        self.forgets_time, self.links = not query.slice.reads_clock, bool(plan.catalogue.linking)
        self.pauses: dict[object, _Pause] = {}
        self.tables: dict[object, Table] = {}
        self.start: _Pause | None = None
        self.rolls = self.runs = 0
        """The rolls that were made, and how many of them had the rules run."""
        self.slots = 0
        """About how many values are being kept."""
        self.dearest = 1
        """The most steps that there have been between two rolls."""

    def results(self, trials: int) -> Iterator[Value]:
        random = self.random
        try:
            start = self.start = self.start or self._first()
            for _ in range(trials):
                pause, rolls = start, 0
                for rolls in range(_SAFE_STEPS // self.dearest):
                    if (bounds := pause.bounds) is None:
                        break
                    at = bisect(bounds, random())
                    pause = pause.onward[at] or self._after(pause, at, rolls)
                if pause.bounds is not None or rolls * self.dearest > _SAFE_STEPS:
                    raise Unsuited
                self.rolls += rolls
                yield pause.state
        except Failure:
            raise Unsuited from None

    def rolled(self, world: w.World, site: Span, dice: Dice, faces: bool) -> Table:
        table = self.tables.get((dice, faces)) or self.table(self.tables, (dice, faces), site, dice, faces)
        if table is NO_TABLE:
            raise Unsuited
        return table

    def _first(self) -> _Pause:
        world = list(self.plan.state.world)
        return self._run_on(world, *self.stages.first(ENTRY)(self, world, (None, (), None, 0), *self.plan.values))

    def _after(self, pause: _Pause, at: int, rolls: int) -> _Pause:
        frozen, frame, table, use, then, kept = pause.state
        self.steps, self.firings = limits.STEPS, 0
        value = use(table.results[at][1]) if use else table.results[at][1]
        if (found := pause.used.get(value)) is None:
            self.runs += 1
            found = pause.used[value] = self._run_on(list(frozen), then, frame, (*kept, value))
        if rolls * self.dearest > _SAFE_STEPS:
            raise Unsuited
        pause.onward[at] = found
        return found

    def _run_on(self, world: w.World, stage: Generated | None, frame: Value, values: Value) -> _Pause:
        while stage is not None and stage not in self.stages.pauses:
            stage, frame, values = stage(self, world, frame, values)
        self.dearest = max(self.dearest, 20 + limits.STEPS - self.steps)
        self.slots += 50 + len(world) + 10 * len(world[w.CONDITIONS])
        if self.slots > _MOST_SLOTS:
            raise Unsuited
        if stage is None:
            return _Pause(values[0])
        if world[w.OPEN]:
            _, (frame, values) = w.freeze(world, (frame, values), self.forgets_time, self.links)
        state = stage, frame, values, (frozen := tuple(world))
        if (found := self.pauses.get(state)) is None:
            table, *going_on = stage(self, world, frame, values)
            self.slots += len(table.bounds)
            found = self.pauses[state] = _Pause((frozen, frame, table, *going_on), table.bounds)
        return found
