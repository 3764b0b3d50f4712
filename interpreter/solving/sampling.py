"""Odds by trial.

Trials are played in batches, each with random numbers of its own. The sizes of the batches follow from the steps that
trials take, and never from the time or the number of cores, so a seed gives the same figures on any computer.
"""

from collections import Counter
from contextlib import closing
from random import Random

import attrs

from ...common.memory import collector_paused
from ...common.problems import Span
from ..calling.plan import Plan
from ..core import places
from ..runtime.runner import Ask
from ..values import limits
from ..values.limits import Failure
from ..values.types import Value
from .query import Found, Progress, Trail, query_for
from .slicing import ENTRY
from .trials.cores import shared_out, usable_cores
from .trials.remembering import Remembering, Unsuited
from .trials.trial import Trial
from .trials.writing import linked

USUAL_TRIALS = 100_000
_USUAL_WORK = 80_000_000
_BATCH_WORK = 300_000
_WORK_FOR_A_CORE = 2_000_000
"""With less to do than this, another process isn't worth starting."""
_MOST_RUNAWAYS = 2
_MOST_TRAILS = 1_000

_MOST_STEPS_TO_REMEMBER = 600
_RUN_WORK = 200
_ROLLS_FOR_A_RUN = 25
"""Remembering is given up once the rules have been run for one in so many of all the rolls that are to be made."""


@attrs.define
class Tally:
    """Of some trials. Runaways are those that went past the limit on steps or on timers."""

    trials: int = 0
    work: int = 0
    runaways: int = 0
    counts: Counter[Value] = attrs.Factory(Counter)
    failures: dict[str, tuple[Value, Trail]] = attrs.Factory(dict)
    assumed: dict[Span, tuple[str, str]] = attrs.Factory(dict)

    def add(self, other: "Tally") -> None:
        self.trials += other.trials
        self.work += other.work
        self.runaways += other.runaways
        self.counts.update(other.counts)
        for message, (count, trail) in other.failures.items():
            self.fail(message, count, trail)
        for site, assumed in other.assumed.items():
            self.assumed.setdefault(site, assumed)

    def fail(self, message: str, count: int, trail: Trail) -> None:
        before, first = self.failures.get(message) or (0, list(trail) if len(self.failures) < _MOST_TRAILS else [])
        self.failures[message] = before + count, first


def play_trials(plan: Plan, trials: int | None, random: Random, progress: Progress | None, answer: Ask | None) -> Found:
    """With no number of trials, as many as a few seconds' steps allow."""
    sample = _Sample(plan, trials, random, progress, answer)
    sliced = sample.query.slice
    # Without timers, there is little to do between two rolls, and so little to gain.
    if places.AGENDA in sliced.read and sliced.size <= _MOST_STEPS_TO_REMEMBER and not sliced.given_dice:
        with collector_paused():
            sample.remember()
    sample.play()
    tally = sample.tally
    cut_short = tally.runaways >= _MOST_RUNAWAYS and tally.trials < sample.most
    return Found(dict(tally.counts), tally.failures, 0, tally.assumed, tally.trials, cut_short)


class _Sample:
    def __init__(
        self, plan: Plan, trials: int | None, random: Random, progress: Progress | None, answer: Ask | None
    ) -> None:
        self.plan, self.query, self.progress, self.answer = plan, query_for(plan), progress, answer
        self.most, self.most_work = trials or USUAL_TRIALS, float("inf") if trials else _USUAL_WORK
        self.random, self.seed = random, int(random.random() * 2**53) << 32
        self.tally, self.reported = Tally(), -_BATCH_WORK
        self.size = 1
        """Of the next batch."""
        self.trial = Trial(random, answer, len(plan.catalogue.conditions))
        self.linker = linked(self.query, plan.state.world, self.trial.names())

    @property
    def goes_on(self) -> bool:
        tally = self.tally
        return tally.trials < self.most and tally.work < self.most_work and tally.runaways < _MOST_RUNAWAYS

    def add(self, batch: Tally) -> None:
        self.tally.add(batch)
        if self.progress and self.tally.work >= self.reported + _BATCH_WORK:
            self.reported = self.tally.work
            self.progress("Sampling", min(1, max(self.tally.trials / self.most, self.tally.work / self.most_work)))

    def grow(self, batch: Tally) -> bool:
        """Makes the next batch larger, unless this one was large enough."""
        grows = batch.work < _BATCH_WORK // 2
        self.size *= 1 + grows
        return grows

    def _start(self, first: int) -> int:
        """Gives the size of the batch that begins with this trial."""
        self.random.seed(self.seed + first)
        return min(self.size, self.most - first)

    def remember(self) -> None:
        """A batch that turns out unsuited is played afresh with the same numbers, so that no trial is passed over."""
        run = Remembering(self.plan, self.query, self.random, self.answer)
        while self.goes_on:
            size, rolls, runs = self._start(self.tally.trials), run.rolls, run.runs
            try:
                counts = Counter(run.results(size))
            except Unsuited:
                return self.add(self.batch(self.tally.trials))
            rolls, runs = run.rolls - rolls, run.runs - runs
            self.add(batch := Tally(size, 5 * size + 3 * rolls + _RUN_WORK * runs, 0, counts, {}, run.assumed))
            self.grow(batch)
            expected = run.rolls * self.most // self.tally.trials
            if run.runs * _ROLLS_FOR_A_RUN > expected and 10 * runs > rolls:
                break

    def play(self) -> None:
        """Line by line: first in batches that grow, and then in equal ones that cores may share."""
        self.size, batch = 1, Tally()
        while self.goes_on:
            self.add(batch := self.batch(self.tally.trials))
            if not self.grow(batch):
                break
        if not self.goes_on:
            return
        firsts = range(self.tally.trials, self.most, self.size)
        work = min(batch.work * len(firsts), self.most_work)
        # What a batch does must not depend on which batches its process did before; nor may it tell `answer` anything.
        self.trial.room = 0
        cores = 1 if self.answer else max(1, min(usable_cores(), len(firsts), int(work // _WORK_FOR_A_CORE)))
        with closing(shared_out(self.batch, firsts, cores)) as batches:
            for batch in batches:
                self.add(batch)
                if not self.goes_on:
                    break

    @collector_paused()
    def batch(self, first: int) -> Tally:
        run, start, arguments, results = self.trial, self.plan.state.world, self.plan.values, []
        tally, function, work = Tally(), self.linker.function(ENTRY), 0
        run.assumed, most_work = tally.assumed, self.most_work
        for _ in range(self._start(first)):
            try:
                results.append(function(run, run.opened(start), 0, *arguments))
            except Failure as failure:
                tally.fail(str(failure), 1, run.trail)
                tally.runaways += run.steps < 0 or run.firings > limits.FIRINGS
                if tally.runaways == _MOST_RUNAWAYS:
                    break
            work += 20 + limits.STEPS - run.steps
            if work > most_work:
                break
        tally.counts, tally.work = Counter(results), work
        tally.trials = len(results) + sum(count for count, _ in tally.failures.values())
        return tally
