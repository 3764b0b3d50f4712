"""Stages: a routine that rolls, cut into pieces that each run from one pause to the next.

Following every path means stopping at a roll, and going on once for each result. Python can't copy a running function,
so the rest of the routine after each roll is made a function of its own, of just the variables that are still live.

    rule hit(victim: character)
      let damage = d6
      if damage > 4
        victim.hp -= d4

becomes

    start(victim):       go to roll 1
    roll 1 (victim):     d6, giving a = `damage > 4`; then stage 1
    stage 1 (victim, a): if a: go to roll 2; else: leave
    roll 2 (victim):     d4, giving b; then stage 2
    stage 2 (victim, b): victim.hp -= b; leave

A paused run is then only a stage and a tuple of values, so two that are equal will go on alike, and are merged.
`damage` is read once, straight away, so the test is moved into the roll: it has two results to follow, not six.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import attrs

from ..compiling import steps as s
from ..compiling.steps import NO_VARIABLES, Step, Term, Variables
from ..core import language as c
from ..core.language import Local
from .liveness import live
from .regions import Regions
from .uses import use_of


class Flow(NamedTuple):
    """Steps that don't roll, and then where to go. With no `end`, the steps always leave."""

    steps: list[Step]
    end: Stage | Enter | Branch | None


class Enter(NamedTuple):
    """A call of a routine that rolls. Its result is the last variable of `back`; with none, it is this one's own."""

    call: s.Call
    back: Stage | None


class Branch(NamedTuple):
    step: s.If
    then: Flow
    otherwise: Flow


class Pause(NamedTuple):
    """A roll, or a call that is solved apart. `then` takes as its last variable the result, or the `use` made of it."""

    step: s.Roll | s.Call
    use: Term | None
    then: Stage


@attrs.define(eq=False)
class Stage:
    """`exit` is where a `break` goes, and `cost` what is charged for coming here."""

    variables: tuple[Local, ...]
    work: Flow | Pause = attrs.Factory(lambda: Flow([], None))
    exit: Stage | None = None
    cost: int = 0


def first_stage(name: str, regions: Regions) -> Stage:
    """The routine's start, which leads to all the others."""
    cutter, body = _Cutter(name, regions), regions.routines[name].body
    cutter.stage(s.in_order(live(body)), None, lambda _: cutter.flow(body, None, None)).cost = s.cost(body)
    for stage, work_out in cutter.waiting:
        stage.work = work_out(stage)
    return cutter.waiting[0][0]


def _needs(stage: Stage | None) -> Variables:
    return frozenset(stage.variables) if stage else NO_VARIABLES


class _Cutter:
    """Throughout, `then` is the stage after some steps, and `exit` the one after the loop that they are in."""

    def __init__(self, routine: str, regions: Regions) -> None:
        self.routine, self.regions = routine, regions
        self.waiting: list[tuple[Stage, Callable[[Stage], Flow | Pause]]] = []
        """Each stage is filled in later, so that a long rule doesn't make a deep recursion."""

    def stage(self, variables: tuple[Local, ...], exit: Stage | None, work: Callable[[Stage], Flow | Pause]) -> Stage:
        self.waiting.append((stage := Stage(variables, exit=exit), work))
        return stage

    def going_on(self, body: list[Step], then: Stage | None, exit: Stage | None, *last: Local) -> Stage:
        if then and not body and not last:
            return then
        needed = s.in_order(live(body, _needs(then), _needs(exit)).difference(last))
        return self.stage((*needed, *last), exit, lambda _: self.flow(body, then, exit))

    def flow(self, body: list[Step], then: Stage | None, exit: Stage | None) -> Flow:
        for position, step in enumerate(body):
            if self.regions.rolls([step]):
                return Flow(body[:position], self.cut(step, body[position + 1 :], then, exit))
            if isinstance(step, s.Leave):
                return Flow(body[: position + 1], None)
        return Flow(body, then)

    def cut(self, step: Step, rest: list[Step], then: Stage | None, exit: Stage | None) -> Stage | Enter | Branch:
        if isinstance(step, s.If):
            joined = self.going_on(rest, then, exit)
            return Branch(step, self.flow(step.then, joined, exit), self.flow(step.otherwise, joined, exit))
        if isinstance(step, s.Loop):
            after, turn = self.going_on(rest, then, exit), step.body
            head = self.stage(s.in_order(live(turn, exit=_needs(after))), after, lambda it: self.flow(turn, it, after))
            head.cost = s.cost(turn)
            return head
        assert isinstance(step, s.Roll | s.Call)
        if isinstance(step, s.Roll) or self.regions.is_solved(self.routine, step.function):
            return self.pause(step, rest, then, exit)
        is_last = rest and isinstance(rest[0], s.Leave) and rest[0].value and rest[0].value.head is step.target
        return Enter(step, None if is_last else self.going_on(rest, then, exit, step.target or c.local()))

    def pause(self, step: s.Roll | s.Call, rest: list[Step], then: Stage | None, exit: Stage | None) -> Stage:
        result, use = step.target or c.local(), None
        if found := rest and use_of(
            result, rest[0], lambda first: live([first, *rest[1:]], _needs(then), _needs(exit))
        ):
            use, rest = found[0], [found[1], *rest[1:]]
        after = self.going_on(rest, then, exit, result)
        needed = live([step], frozenset(after.variables[:-1]) | (use.variables if use else NO_VARIABLES))
        return self.stage(s.in_order(needed), None, lambda _: Pause(step, use, after))
