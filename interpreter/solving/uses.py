"""The use that is made of a roll. `3d6 > victim.skill` has two results to follow, where `3d6` has sixteen."""

from collections.abc import Callable
from operator import add, eq, ge, gt, le, lt, ne, sub

from ..compiling import steps as s
from ..compiling.steps import Step, Term, Variables
from ..core import language as c
from ..core import operations as o
from ..core.language import Local
from ..runtime import builtins as b
from ..values import types as t

_ARITHMETIC = {add, sub, min, max, b.whole, b.between, eq, ne, lt, le, gt, ge}


def use_of(result: Local, step: Step, live_before: Callable[[Step], Variables]) -> tuple[Term, Step] | None:
    """If only the next step's term reads the result: that term, and the step with the result in its place."""
    is_plain = type(step) is s.Set and not step.act and not step.adds
    use = s.terms(step) if is_plain or type(step) in (s.If, s.Leave) else ()
    if not use or result not in use[0].variables or result in live_before(_using(step, s.NOTHING)):
        return None
    return use[0], _using(step, s.variable(result))


def is_of_wholes(term: Term) -> bool:
    """Whether it only adds and compares whole numbers, and so makes sense whatever they are."""
    if isinstance(term.head, o.Operation):
        return term.head.function in _ARITHMETIC and all(map(is_of_wholes, term.parts))
    return term.head.type is t.WHOLE


def _using(step: Step, term: Term) -> Step:
    if type(step) is s.If:
        return s.If(term, step.then, step.otherwise, step.site)
    return s.Set(step.target, term, step.site) if type(step) is s.Set else s.Leave(term, step.site)


def with_names(use: Term, result: Local, fixed: dict[Local, Term]) -> Term:
    """With a new variable for each part that can be worked out before the roll. Those are added to `fixed`."""
    if result not in use.variables and not use.fails and (use.variables or use.takes_world):
        fixed[name := c.local()] = use
        return s.variable(name)
    if not isinstance(use.head, o.Operation):
        return use
    # Either side of a choice may make sense only if it is chosen.
    count = 1 if use.head == o.CHOOSE else len(use.parts)
    return s.apply(use.head, *[with_names(it, result, fixed) for it in use.parts[:count]], *use.parts[count:])
