"""Early tests: one that doesn't depend on the rolls before it is made ahead of them, so what it reads can be forgotten.

    let attack = d100                    let attack = d100
    let damage = 8d6             →       a = attack >= 96
    if attack >= 96                      let damage = 8d6
                                         if a

The damage is then rolled for two states, and not for a hundred.
"""

from collections.abc import Callable

from ..compiling import steps as s
from ..compiling.steps import Step, Term
from ..core import language as c
from .liveness import written
from .uses import is_of_wholes

_FURTHEST = 20
"""The steps that a test may pass."""


def with_early_tests(body: list[Step], rolls: Callable[[list[Step]], int]) -> list[Step]:
    done: list[Step] = []
    for step in body:
        if type(step) is s.Loop:
            step = step.with_body(with_early_tests(step.body, rolls))
        elif type(step) is s.If:
            test, place = step.test, len(done)
            while place > max(0, len(done) - _FURTHEST) and _may_pass(test, done[place - 1]):
                place -= 1
            if done[place:] and rolls(done[place:]):
                done.insert(place, s.Set(target := c.local(), test, step.site))
                test = s.variable(target)
            step = s.If(test, with_early_tests(step.then, rolls), with_early_tests(step.otherwise, rolls), step.site)
        done.append(step)
    return done


def _may_pass(test: Term, step: Step) -> bool:
    """Any step but a roll or a plain sum could be what makes sense of the test, as in `if armour == none: return`."""
    if getattr(step, "target", None) in test.variables or not test.depth or not test.variables or test.fails:
        return False
    if type(step) is s.Roll or (type(step) is s.Set and not step.act and not step.value.fails):
        return True
    return is_of_wholes(test) and written([step]).isdisjoint(test.variables)
