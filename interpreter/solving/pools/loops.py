"""What tracing needs to know of each loop before it runs it."""

from typing import NamedTuple

from ...compiling import steps as s
from ...compiling.steps import NO_VARIABLES, Step, Term, Variables
from ...core import operations as o
from ...core.language import Local
from ...core.operations import Operation
from ..liveness import live, written


class Each(NamedTuple):
    """A loop that is `for item in items`, with the `body` that the book gave it, if it counts from 0 to the end."""

    item: Local
    items: Local
    body: list[Step]
    counter: Local
    last: Term
    leaves: bool
    """Whether a turn may end it, or its routine."""
    carried: Variables
    """What a turn sets for later turns and steps."""
    gathers: bool
    """Whether those are totals and lists that it only adds to."""
    records: dict[Local, Operation]
    """Those that only keep the `max` or the `min` so far, and that it doesn't otherwise read."""


class LoopFacts(NamedTuple):
    after: Variables
    """Those that are live after it."""
    temporary: Variables
    """Those that it sets, and no later turn or step reads."""
    each: Each | None


def loop_facts(
    body: list[Step], after: Variables = NO_VARIABLES, exit: Variables = NO_VARIABLES
) -> dict[int, LoopFacts]:
    """By the id of each loop."""
    found: dict[int, LoopFacts] = {}
    first = next((at for at, it in enumerate(body) if s.Loop in map(type, s.every_step([it]))), len(body))
    for step in reversed(body[first:]):
        before = live([step], after, exit)
        if isinstance(step, s.If):
            found |= loop_facts(step.then, after, exit) | loop_facts(step.otherwise, after, exit)
        elif isinstance(step, s.Loop):
            found[id(step)] = LoopFacts(after, written(step.body) - before, _each(step, before))
            found |= loop_facts(step.body, before, after)
        after = before
    return found


def _each(loop: s.Loop, needed: Variables) -> Each | None:
    """Knows the steps that `for_each` in core/language.py comes to."""
    match loop.counts, loop.body:
        case (counter, last), [
            s.If(),
            s.Set(index, Term(Local() as counted)),
            s.Set(),
            s.Set(Local() as item, Term(o.PART, [Term(Local() as items), Term(Local() as at)])),
            *body,
        ] if counted is counter and at is index and not {index, counter} & live(body):
            changed = written(body)
            if items in changed or item in needed:
                return None
            carried, leaves = changed & needed, _leaves(body, False)
            gathers = not leaves and _only_gathers(body, carried)
            records = {} if gathers else _records(body, carried)
            return Each(item, items, body, counter, last, leaves, carried, gathers, records)
    return None


def _leaves(body: list[Step], in_inner_loop: bool) -> bool:
    return any(
        (type(it) is s.Leave and (it.value is not None or not in_inner_loop))
        or (type(it) is s.If and _leaves(it.then + it.otherwise, in_inner_loop))
        or (type(it) is s.Loop and _leaves(it.body, True))
        for it in body
    )


def _records(body: list[Step], carried: Variables) -> dict[Local, Operation]:
    found: dict[Local, Operation] = {}
    others: set[Local | None] = set()
    for step in s.every_step(body):
        terms, target = s.terms(step), getattr(step, "target", None)
        if type(step) is s.Set and target in carried and type(head := step.value.head) is Operation:
            rest = [it for it in step.value.parts if it.head is not target]
            is_record = head.function in (min, max) and 0 < len(rest) < len(step.value.parts)
            if is_record and found.setdefault(target, head).function is head.function:
                terms, target = rest, None
        others.update([target], *[it.variables for it in terms])
    return {variable: operation for variable, operation in found.items() if variable not in others}


def _only_gathers(body: list[Step], carried: Variables) -> bool:
    for step in s.every_step(body):
        terms = s.terms(step)
        if isinstance(step, s.Set | s.Call | s.Roll) and step.target in carried:
            if not isinstance(step, s.Set):
                return False
            value = step.value.parts[0] if step.value.head in (o.WHOLE, o.SIZED) else step.value
            if value.head not in (o.ADD, o.SUBTRACT) or value.parts[0].head is not step.target:
                return False
            terms = value.parts[1:]
        if any(term.variables & carried for term in terms):
            return False
    return True
