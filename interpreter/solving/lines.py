"""Lines: a routine's steps, with what lockstep.py must know of each."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import attrs

from ..compiling import steps as s
from ..compiling.steps import NO_VARIABLES, Step, Term, Variables
from ..core.language import Local
from .liveness import live
from .uses import is_of_wholes, use_of, with_names


class Use(NamedTuple):
    """A term of a roll's result, and of the variables that stand for its `fixed` parts."""

    term: Term
    fixed: dict[Local, Term]


@attrs.define(eq=False, repr=False)
class Line:
    """A step, the variables that are live `before` and `after` it, and the lines of its own blocks."""

    step: Step
    before: Variables
    after: Variables
    blocks: Sequence[list[Line]] = ()
    acts: bool = False
    is_arithmetic: bool = False
    """Of an `if`: whether its blocks only do sums on variables, which make sense for any row."""
    use: Use | None = None
    """If a roll has one, its target is given that in place of its result."""
    following: Line | None = None

    def reading(self) -> tuple[Term, Variables] | None:
        """The one term that the step works out, if so, and the variables that may be read after that."""
        step = self.step
        if type(step) is s.If:
            return step.test, NO_VARIABLES.union(*[it[0].before if it else self.after for it in self.blocks])
        if type(step) is s.Set:
            return step.value, self.after - {step.target}
        return (step.value, NO_VARIABLES) if type(step) is s.Leave and step.value else None


def lines_of(body: list[Step], after: Variables = NO_VARIABLES, exit: Variables = NO_VARIABLES) -> list[Line]:
    lines: list[Line] = []
    for step in reversed(body):
        if type(step) is s.If:
            then, otherwise = blocks = lines_of(step.then, after, exit), lines_of(step.otherwise, after, exit)
            before = (then[0].before if then else after) | (otherwise[0].before if otherwise else after)
            line = Line(step, before | step.test.variables, after, blocks)
            line.is_arithmetic = all(map(_is_sum, step.then + step.otherwise))
        else:
            line = Line(step, live([step], after, exit), after)
        if type(step) is s.Set:
            line.acts = bool(step.act)
        elif type(step) is s.Loop:
            line.blocks = [lines_of(step.body, line.before, after)]
        elif type(step) is s.Roll and lines:
            _move_use(step.target, line, lines[-1], exit)
        line.following = lines[-1] if lines else None
        lines.append(line)
        after = line.before
    lines.reverse()
    return lines


def _move_use(result: Local, roll: Line, following: Line, exit: Variables) -> None:
    live_before = partial(_live_before, following.after, exit)
    if found := use_of(result, following.step, live_before):
        fixed: dict[Local, Term] = {}
        term = with_names(found[0], result, fixed)
        if not term.takes_world and term.variables <= {result, *fixed}:
            roll.use, following.step = Use(term, fixed), found[1]
            roll.after = following.before = live_before(found[1])


def _is_sum(step: Step) -> bool:
    return type(step) is s.Set and is_of_wholes(step.value)


def _live_before(after: Variables, exit: Variables, step: Step) -> Variables:
    return live([step], after, exit)
