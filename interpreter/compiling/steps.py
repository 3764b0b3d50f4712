"""Steps: the core language with every call, roll and act on a line of its own. See lowering.py."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import ClassVar, TypeAlias

import attrs

from ...common.problems import Span
from ..core import language as c
from ..core import operations as o
from ..core.language import Const, Local
from ..core.operations import Operation
from ..core.places import Place

Variables: TypeAlias = frozenset[Local]
NO_VARIABLES: Variables = frozenset()
_NO_PLACES: frozenset[Place] = frozenset()


class _Node:
    """None is changed once it is made, as passes share them."""

    __slots__ = ()
    __match_args__: ClassVar[tuple[str, ...]]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), attrgetter(*self.__match_args__)(self)


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class Term(_Node):
    """A variable, a constant, or an operation on `parts`. The other fields sum up the whole tree."""

    head: Local | Const | Operation
    parts: Sequence[Term] = ()
    variables: Variables = NO_VARIABLES
    places: frozenset[Place] = _NO_PLACES
    """Those that it reads."""
    fails: bool = False
    takes_world: bool = False
    cost: int = 0
    depth: int = 0


def variable(local: Local) -> Term:
    return Term(local, (), frozenset([local]))


def in_order(variables: Variables) -> tuple[Local, ...]:
    return tuple(sorted(variables, key=attrgetter("number")))


def apply(operation: Operation, *parts: Term) -> Term:
    variables, places, depth = NO_VARIABLES, operation.reads, 0
    fails, takes_world, cost = operation.fails, operation.takes_world, operation.cost
    for part in parts:
        variables = variables | part.variables if variables else part.variables
        if part.depth:
            places = places | part.places if places else part.places
            fails, takes_world = fails or part.fails, takes_world or part.takes_world
            cost, depth = cost + part.cost, part.depth if part.depth > depth else depth
    return Term(operation, parts, variables, places, fails, takes_world, cost, depth + 1)


NOTHING = Term(c.NONE)


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class Set(_Node):
    target: Local | None
    value: Term
    site: Span | None = None

    @property
    def act(self) -> Operation | None:
        """Its operation, if that must be done exactly once, in its turn."""
        head = self.value.head
        return head if type(head) is Operation and head.acts else None

    @property
    def adds(self) -> bool:
        """Whether it only adds to its target, or subtracts from it."""
        value = self.value.parts[0] if self.value.head in (o.WHOLE, o.EXACT) else self.value
        if value.head not in (o.ADD, o.SUBTRACT):
            return False
        left, right = value.parts
        return left.head is self.target and self.target not in right.variables


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class Roll(_Node):
    target: Local
    dice: Term
    site: Span
    faces: bool

    def with_dice(self, dice: Term) -> Roll:
        return Roll(self.target, dice, self.site, self.faces)


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class Call(_Node):
    """`guard` and `reads` are as in core."""

    target: Local | None
    function: str
    arguments: tuple[Term, ...]
    site: Span | None = None
    guard: int | None = None
    reads: tuple[Place, ...] = ()

    def with_arguments(self, arguments: Iterable[Term]) -> Call:
        return Call(self.target, self.function, tuple(arguments), self.site, self.guard, self.reads)


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class If(_Node):
    test: Term
    then: list[Step]
    otherwise: list[Step]
    site: Span | None


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class Loop(_Node):
    """`endless` and `counts` are as in core."""

    body: list[Step]
    endless: bool
    site: Span | None
    counts: tuple[Local, Term] | None = None

    def with_body(self, body: list[Step]) -> Loop:
        return Loop(body, self.endless, self.site, self.counts)


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class Leave(_Node):
    """Leaves the routine with a value or, with None, the innermost loop."""

    value: Term | None
    site: Span | None = None


Step: TypeAlias = Set | Roll | Call | If | Loop | Leave


@attrs.define(eq=False, repr=False, getstate_setstate=False)
class Routine(_Node):
    parameters: tuple[Local, ...]
    body: list[Step]
    label: str = ""
    starts: int | None = None
    _steps: list[Step] | None = attrs.field(default=None, init=False)

    @property
    def steps(self) -> list[Step]:
        """Every one, however deep."""
        self._steps = self._steps or every_step(self.body)
        return self._steps

    def with_body(self, body: list[Step]) -> Routine:
        return Routine(self.parameters, body, self.label, self.starts)


def every_step(body: list[Step]) -> list[Step]:
    """The steps, and those within them."""
    found = list(body)
    for step in found:
        if type(step) is If:
            found += step.then + step.otherwise
        elif type(step) is Loop:
            found += step.body
    return found


def terms(step: Step) -> Sequence[Term]:
    """The step's own, without those of the steps within it."""
    if type(step) is Set or type(step) is Leave:
        return (step.value,) if step.value else ()
    if type(step) is Call:
        return step.arguments
    return (step.test,) if type(step) is If else (step.dice,) if type(step) is Roll else ()


def cost(body: list[Step]) -> int:
    """Of one pass through the body by its longest way. Loops and calls within it count their own."""
    total = 1
    for step in body:
        for term in terms(step):
            total += term.cost
        if type(step) is If:
            total += max(cost(step.then), cost(step.otherwise))
        elif type(step) is Call:
            total += 2
    return total
