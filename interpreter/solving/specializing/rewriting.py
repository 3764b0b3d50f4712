"""Writes a routine again with what the analysis found.

Lines that can't be reached go. A term with one possible value becomes a constant, and so reads nothing. A check that
can't fail is no longer marked as one.
"""

from ...compiling import steps as s
from ...compiling.steps import Routine, Step, Term
from ...core import language as c
from ...core import operations as o
from ...core.operations import Operation
from ...runtime import builtins as b
from .analysis import Facts
from .possible import ANY
from .transfer import GUARDS

_NEVER_RETURNS = s.apply(o.FAIL, Term(c.data("This call never ends.")))


def rewritten(routine: Routine, facts: Facts) -> Routine:
    body = _body(routine.body, facts)
    return routine.with_body(body if body and isinstance(body[-1], s.Leave) else [*body, s.Leave(s.NOTHING)])


def _body(body: list[Step], facts: Facts) -> list[Step]:
    steps: list[Step] = []
    for step in body:
        if id(step) not in facts.reached:
            continue
        if isinstance(step, s.If):
            test = _term(step.test, facts)
            then, otherwise = _body(step.then, facts), _body(step.otherwise, facts)
            if _decided(step, facts) is None:
                steps.append(s.If(test, then, otherwise, step.site))
            else:
                steps += [s.Set(None, test, step.site)] * test.fails + then + otherwise
        elif isinstance(step, s.Loop):
            steps += _loop(step, _body(step.body, facts))
        elif isinstance(step, s.Leave):
            steps.append(s.Leave(step.value and _term(step.value, facts), step.site))
        elif isinstance(step, s.Set):
            steps.append(s.Set(step.target, _term(step.value, facts), step.site))
        elif isinstance(step, s.Roll):
            steps.append(step.with_dice(_term(step.dice, facts)))
        else:
            steps.append(step.with_arguments([_term(it, facts) for it in step.arguments]))
            if step.function not in facts.returning:
                # What came after it is gone, so a slice that leaves the call aside mustn't run on.
                steps.append(s.Set(None, _NEVER_RETURNS))
    return steps


def _decided(owner: s.If | Term, facts: Facts) -> bool | None:
    """The side that is always taken, if there is one."""
    then, otherwise = (id(owner), True) in facts.taken, (id(owner), False) in facts.taken
    return None if then and otherwise else then


def _loop(loop: s.Loop, body: list[Step]) -> list[Step]:
    if not body or (isinstance(body[0], s.Leave) and not body[0].value):
        return []
    counts, first = loop.counts, body[0]
    if counts and isinstance(first, s.If) and first.test.head == o.MORE and first.test.parts[0].head is counts[0]:
        return [s.Loop(body, loop.endless, loop.site, (counts[0], first.test.parts[1]))]
    return [s.Loop(body, loop.endless, loop.site)]


def _term(term: Term, facts: Facts) -> Term:
    head, value = term.head, facts.values.get(id(term))
    if type(head) is Operation and (term.fails or type(value) is not frozenset):
        parts = [_term(it, facts) for it in term.parts]
        if head.function is b.choose and (side := _decided(term, facts)) is not None:
            term = parts[1 if side else 2]
            term = s.apply(head, parts[0], term, term) if parts[0].fails else term
        elif id(term) in facts.failing:
            term = s.apply(head, *parts)
        elif head.function in GUARDS:
            term = parts[0]
        else:
            term = s.apply(o.proven(head) if head.fails else head, *parts)
    if term.fails or value is ANY or type(head) is c.Const:
        return term
    return Term(c.data(*value)) if type(value) is frozenset else s.NOTHING
