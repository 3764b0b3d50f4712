"""The use that is made of a roll. `3d6 > victim.skill` has two results to follow, where `3d6` has sixteen."""

from collections.abc import Callable
from typing import NamedTuple

from ..compiling import steps as s
from ..compiling.steps import Step, Term, Variables
from ..core import language as c
from ..core import operations as o
from ..core.language import Local

_FURTHEST = 20


def use_of(
    result: Local, step: Step, live_before: Callable[[Step], Variables], may_add: bool = False
) -> tuple[Term, Step] | None:
    """If only the next step's term reads the result: that term, and the step with the result in its place."""
    is_plain = type(step) is s.Set and not step.act and (may_add or not step.adds)
    use = s.terms(step) if is_plain or type(step) in (s.If, s.Leave) else ()
    if not use or result not in use[0].variables or result in live_before(_using(step, s.NOTHING)):
        return None
    return use[0], _using(step, s.variable(result))


class Sum(NamedTuple):
    """`sign` is -1 if the roll is subtracted. `rest` is the whole term, with the roll's variable for the sum."""

    sign: int
    rest: Term


def sum_in(term: Term, result: Local, other: object) -> Sum | None:
    """If the term reads those two variables only as `other + result`, or `other - result`."""
    heads = [it.head for it in term.parts]
    if term.head in (o.ADD, o.SUBTRACT) and (
        heads == [other, result] or (heads == [result, other] and term.head == o.ADD)
    ):
        return Sum(1 if term.head == o.ADD else -1, s.variable(result))
    reading = [it for it in term.parts if result in it.variables or other in it.variables]
    if not isinstance(term.head, o.Operation) or len(reading) != 1 or not (found := sum_in(reading[0], result, other)):
        return None
    return Sum(found.sign, s.apply(term.head, *[found.rest if it is reading[0] else it for it in term.parts]))


def with_early_tests(body: list[Step], is_quiet: Callable[[s.Call], bool]) -> list[Step]:
    """A test that doesn't depend on the rolls before it is made ahead of them, so that what it reads can be forgotten.

        let attack = d20!                    let attack = d20!
        let damage = d8!             →       a = attack >= 20
        if attack >= 20                      let damage = d8!
                                             if a

    It may pass a call that `is_quiet`: one that rolls, and changes nothing.
    """
    if len(body) < 2 and not (body and isinstance(body[0], s.If | s.Loop)):
        return body
    done: list[Step] = []
    for step in body:
        if type(step) is s.Loop:
            step = step.with_body(with_early_tests(step.body, is_quiet))
        elif type(step) is s.If:
            test = step.test
            if (place := _early_place(test, done, is_quiet)) is not None:
                done.insert(place, s.Set(target := c.local(), test, step.site))
                test = s.variable(target)
            then, otherwise = with_early_tests(step.then, is_quiet), with_early_tests(step.otherwise, is_quiet)
            step = s.If(test, then, otherwise, step.site)
        done.append(step)
    return done


def _early_place(test: Term, before: list[Step], is_quiet: Callable[[s.Call], bool]) -> int | None:
    place = None
    for at in reversed(range(len(before))[-_FURTHEST:]) if test.depth and test.variables and not test.fails else ():
        step = before[at]
        if not isinstance(step, s.Set | s.Roll | s.Call) or step.target in test.variables:
            break
        if type(step) is s.Roll or (type(step) is s.Call and not test.takes_world and is_quiet(step)):
            place = at
        elif type(step) is not s.Set or step.act or step.value.fails:
            break
    return place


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
