"""Finds the loops that Python's own `for` can run. Core has only one kind, so `for wound in wounds` comes as

counter = 0
last = size(wounds) - 1
loop
  if counter > last: break
  index = counter
  counter = counter + 1
  wound = wounds[index]
  ...
"""

from typing import NamedTuple

from ...compiling import steps as s
from ...compiling.steps import Step, Term
from ...core import operations as o
from ...core.language import Const, Local
from ..liveness import live, written


class ForEach(NamedTuple):
    item: Local
    items: Term
    body: list[Step]


def for_each(steps: list[Step]) -> ForEach | None:
    """If these three steps are one."""
    match steps:
        case [
            s.Set(counter, Term(Const(value=0))),
            s.Set(last, Term(o.SUBTRACT, [Term(o.SIZE, [Term(Local()) as items]), Term(Const(value=1))])),
            s.Loop([_, s.Set(index, at), _, s.Set(Local() as item, Term(o.PART, [whole, position])), *body]) as loop,
        ] if loop.counts and (counter, last) == (loop.counts[0], loop.counts[1].head):
            is_next_item = (at.head, whole.head, position.head) == (counter, items.head, index)
            if is_next_item and index not in live(body, live([loop])) and items.head not in written(body):
                return ForEach(item, items, body)
    return None


def counted_turn(loop: s.Loop, counter: Local) -> list[Step]:
    """Its body, without the test and the step of its counter."""
    return [step for step in loop.body[1:] if not (isinstance(step, s.Set) and step.target is counter)]
