"""The core language's expressions and statements, and ways to build them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import count
from typing import TypeAlias

import attrs

from ...common.problems import Span
from ..runtime import world as w
from ..runtime.events import Event
from ..runtime.runner import Runner, no_throw
from ..values import types as t
from ..values.limits import Failure
from ..values.types import Type, Value
from . import operations as o
from .operations import Operation
from .places import Place

_SERIAL = count()


@attrs.define(eq=False)
class Expr:
    type: Type


@attrs.define(eq=False)
class Const(Expr):
    value: Value


@attrs.define(eq=False)
class Local(Expr):
    """A variable. `number` only puts variables in a steady order."""

    number: int


@attrs.define(eq=False)
class Op(Expr):
    operation: Operation
    arguments: Sequence[Expr]


@attrs.define(eq=False)
class Roll(Expr):
    """The dice's total, or the list of their kept faces. This is the only source of chance."""

    dice: Expr
    span: Span
    faces: bool = False


@attrs.define(eq=False)
class Call(Expr):
    """A call with a `guard` is made only on behalf of that kind of condition, and depends on the places in `reads`."""

    function: str
    arguments: Sequence[Expr]
    guard: int | None = None
    reads: tuple[Place, ...] = ()


@attrs.define(eq=False)
class Choose(Expr):
    test: Expr
    then: Expr
    otherwise: Expr


@attrs.define(eq=False)
class Block(Expr):
    body: Body
    value: Expr


@attrs.define(eq=False)
class Set:
    """Works out a value, for a variable or just for what that does."""

    variable: Local | None
    value: Expr


@attrs.define(eq=False)
class If:
    test: Expr
    then: Body
    otherwise: Body = ()


@attrs.define(eq=False)
class Loop:
    """Repeats until a `Leave`. It is `endless` if nothing but the book's own tests makes it end."""

    body: Body
    endless: bool = False
    counts: tuple[Local, Expr] | None = None
    """A variable that goes up by one each turn, and its last value. The body begins by testing and stepping it."""


@attrs.define(eq=False)
class Leave:
    """Leaves the function with a value or, with None, the innermost loop."""

    value: Expr | None = None


@attrs.define(eq=False)
class At:
    """The place in the book that errors in `body` are blamed on."""

    span: Span
    body: Body


Statement: TypeAlias = Set | If | Loop | Leave | At
Body: TypeAlias = Sequence[Statement]


@attrs.define(eq=False)
class Function:
    """`label` names it in a list of calls; one with none is left out. `starts` is the kind of condition it begins."""

    parameters: Sequence[Local]
    body: Body
    label: str = ""
    starts: int | None = None


INVALID = Const(t.INVALID, None)
NONE = Const(t.NONE, None)
GAME = Const(t.GAME, w.GAME)
YES, NO = Const(t.YES_NO, True), Const(t.YES_NO, False)


def data(value: object) -> Const:
    """A constant that only an operation sees."""
    return Const(t.ANYTHING, value)


def whole(value: int) -> Const:
    return Const(t.WHOLE, value)


def local(type: Type = t.ANYTHING) -> Local:
    return Local(type, next(_SERIAL))


def op(type: Type, operation: Operation, *arguments: Expr) -> Expr:
    """The operation; or its result, if that is known already."""
    values = [argument.value for argument in arguments if isinstance(argument, Const)]
    if len(values) == len(arguments) and not (operation.acts or operation.takes_world):
        if any(argument.type is t.INVALID for argument in arguments):
            return INVALID
        with suppress(Failure):  # The line may never be reached. If it is, the run fails there.
            return Const(type, operation.function(*[Runner(no_throw)] * operation.takes_run, *values))
    if len(arguments) > 2 and operation in (o.MIN, o.MAX):
        # In pairs, so that odds needn't keep every roll in mind at once.
        half = len(arguments) // 2
        halves = [op(type, operation, *it) if it[1:] else it[0] for it in (arguments[:half], arguments[half:])]
        return op(type, operation, *halves)
    starts_with_roll = arguments and isinstance(arguments[0], Roll)
    return (starts_with_roll and _one_roll(operation, arguments)) or Op(type, operation, arguments)


def _one_roll(operation: Operation, arguments: Sequence[Expr]) -> Roll | None:
    """A sum of fixed dice as one roll. It throws the same faces, and its distribution is worked out whole."""
    match arguments, operation:
        case [Roll() as roll], o.WHOLE:
            return roll
        case [Roll(t.WHOLE, Const() as first, span), Roll(t.WHOLE, Const() as second, last)], o.ADD | o.SUBTRACT:
            dice = op(
                t.DICE, o.ADD_DICE, first, op(t.DICE, o.SCALE_DICE, second, whole(1 if operation == o.ADD else -1))
            )
            return Roll(t.WHOLE, dice, span.to(last)) if isinstance(dice, Const) else None
    return None


def test(operation: Operation, *arguments: Expr) -> Expr:
    return op(t.YES_NO, operation, *arguments)


def do(operation: Operation, *arguments: Expr) -> Set:
    return Set(None, Op(t.NOTHING, operation, arguments))


def call(function: str, *arguments: Expr) -> Set:
    return Set(None, Call(t.NOTHING, function, arguments))


def both(first: Expr, second: Expr) -> Expr:
    return choose(t.YES_NO, first, second, NO)


def part(whole: Expr, position: int, type: Type = t.ANYTHING) -> Expr:
    return op(type, o.PART, whole, Const(t.WHOLE, position))


def tell(event: type[Event], span: Span, *facts: Expr) -> Set:
    return do(o.TELL, data(event), data(span), *facts)


def tuple_of(type: Type, items: Sequence[Expr]) -> Expr:
    if all(isinstance(item, Const) for item in items):
        return Const(type, tuple(item.value for item in items if isinstance(item, Const)))
    return Op(type, o.TUPLE, items)


def choose(type: Type, condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    if isinstance(condition, Const) and isinstance(then, Const) and isinstance(otherwise, Const):
        return Const(type, then.value if condition.value else otherwise.value)
    return Choose(type, condition, then, otherwise)


def once(value: Expr, body: list[Statement]) -> Expr:
    """The value, worked out at the end of `body`, for use more than once or out of turn."""
    if isinstance(value, Const):
        return value
    variable = local(value.type)
    body.append(Set(variable, value))
    return variable


def after(body: Body, value: Expr) -> Expr:
    return Block(value.type, body, value) if body else value


def counting(variable: Local, first: Expr, last: Expr, body: Body) -> list[Statement]:
    """A loop with `variable` going from `first` to `last`."""
    counter = local(t.WHOLE)
    setup: list[Statement] = [Set(counter, first)]
    last = once(last, setup)
    step = [Set(variable, counter), Set(counter, op(t.WHOLE, o.ADD, counter, whole(1)))]
    return [*setup, Loop([If(test(o.MORE, counter, last), [Leave()]), *step, *body], counts=(counter, last))]


def for_each(variable: Local, items: Expr, body: Body) -> list[Statement]:
    setup: list[Statement] = []
    items, index = once(items, setup), local(t.WHOLE)
    last = op(t.WHOLE, o.SUBTRACT, op(t.WHOLE, o.SIZE, items), whole(1))
    return [*setup, *counting(index, whole(0), last, [Set(variable, Op(variable.type, o.PART, (items, index))), *body])]


def append(items: Local, item: Expr) -> Set:
    return Set(items, op(items.type, o.SIZED, Op(items.type, o.ADD, (items, Op(items.type, o.TUPLE, (item,))))))


def collect(type: Type, size: int, item: Callable[[Local], Expr]) -> Expr:
    """A tuple of so many values, each worked out from its position."""
    items, index = local(type), local(t.WHOLE)
    loop = counting(index, whole(0), whole(size - 1), [append(items, item(index))])
    return Block(type, [Set(items, data(())), *loop], items)


def switch(number: Expr, cases: Sequence[tuple[int, Body]], complete: bool = True) -> Body:
    """Runs the case for a number, found by halving. Unless `complete`, the number may have none."""
    if len(cases) <= 1:
        return [
            step
            for case, body in cases
            for step in (body if complete else [If(test(o.EQUAL, number, whole(case)), body)])
        ]
    half = len(cases) // 2
    lower, upper = switch(number, cases[:half], complete), switch(number, cases[half:], complete)
    return [If(test(o.LESS, number, whole(cases[half][0])), lower, upper)]


def quietly(value: Expr) -> Expr:
    """The value, with the rows that were looked up for it left out of the story."""
    mark, result = local(), local(value.type)
    return Block(
        value.type, [Set(mark, Op(t.WHOLE, o.TOLD_SO_FAR, ())), Set(result, value), do(o.UNTELL, mark)], result
    )


def within_bounds(slots: Sequence[t.Slot], values: Sequence[Expr]) -> list[Statement]:
    return [do(o.IN_BOUNDS, value, data(slot)) for slot, value in zip(slots, values, strict=True) if slot.bounds]
