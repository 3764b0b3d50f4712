"""Lines: a routine's steps, with what lockstep.py must know of each."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ..compiling import steps as s
from ..compiling.steps import NO_VARIABLES, Step, Term, Variables
from ..core.language import Local
from .liveness import live
from .uses import use_of, with_names


class Use(NamedTuple):
    """A term of a roll's result, and of the variables that stand for its `fixed` parts."""

    term: Term
    fixed: dict[Local, Term]


class Line(NamedTuple):
    """A step, the variables that are live `before` and `after` it, and the lines of its own blocks."""

    step: Step
    before: Variables
    after: Variables
    acts: bool
    blocks: Sequence[list[Line]] = ()
    use: Use | None = None
    """If a roll has one, its target is given that in place of its result."""


def lines_of(body: list[Step], after: Variables = NO_VARIABLES, exit: Variables = NO_VARIABLES) -> list[Line]:
    lines: list[Line] = []
    for step in reversed(body):
        use, blocks = None, []
        if type(step) is s.If:
            blocks = [lines_of(it, after, exit) for it in (step.then, step.otherwise)]
            before = step.test.variables.union(*[it[0].before if it else after for it in blocks])
        else:
            before = live([step], after, exit)
        if type(step) is s.Loop:
            blocks = [lines_of(step.body, before, after)]
        elif type(step) is s.Roll and lines:
            live_before = partial(_live_before, lines[-1].after, exit)
            if found := use_of(step.target, lines[-1].step, live_before):
                fixed: dict[Local, Term] = {}
                term = with_names(found[0], step.target, fixed)
                if not term.takes_world and term.variables <= {step.target, *fixed}:
                    use, after = Use(term, fixed), live_before(found[1])
                    lines[-1] = lines[-1]._replace(step=found[1], before=after)
        lines.append(Line(step, before, after, type(step) is s.Set and bool(step.act), blocks, use))
        after = before
    return lines[::-1]


def _live_before(after: Variables, exit: Variables, step: Step) -> Variables:
    return live([step], after, exit)
