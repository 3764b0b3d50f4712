"""What is asked about a call: which expressions, and on which paths.

However much is asked, the solver sees one result. `--of a --of b --given test` ends the plan with a call of

    if test
      return ((a, b),)
    return none

so `a` and `b` are worked out only where the test holds. `where_held` then drops the paths that gave `none`.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...common.problems import HouseruleError, Span
from ..calling.plan import Plan
from ..core import language as c
from ..values import types as t
from .query import Found

Compile = Callable[[str, t.Type | None], tuple[str, t.Type]]
"""From an expression, and the type wanted of it, to a function of the call's arguments and result, and its type."""

MOST_PARTS = 6


class Question(NamedTuple):
    """With no `of`, it is about the result. `functions` has one for each of `of`, and takes the plan's `inputs`."""

    of: tuple[str, ...] = ()
    given: str | None = None
    functions: tuple[str, ...] = ()
    inputs: tuple[int, ...] = ()
    cause: str | None = None
    """If causes are asked for, the one to name where no condition's block is running."""


class NothingToCount(HouseruleError):
    """An expression, or else the call itself, gives no value that odds could be of."""

    def __init__(self, text: str, type: t.Type) -> None:
        super().__init__(f"`{text}` gives {'no result' if type is t.NOTHING else t.a(type)}.")


class NeverHolds(HouseruleError):
    """The test that was given leaves no paths."""


def pose(
    plan: Plan,
    name: str,
    of: str | Sequence[str] | None,
    given: str | None,
    causes: bool,
    compile: Compile,
) -> Question:
    """Makes the question's answer the result of the plan, which calls `name`."""
    texts = (of,) if isinstance(of, str) else tuple(of or ())
    texts = texts or (("result",) if causes and plan.type is t.YES_NO else ())
    if len(texts) > MOST_PARTS:
        raise HouseruleError(f"A cross-table is of at most {MOST_PARTS} things. Give fewer `--of`.")
    if twice := [it for at, it in enumerate(texts) if it in texts[:at]]:
        raise HouseruleError(f"`{twice[0]}` is asked about twice. Leave one of them out.")
    parts = [compile(text, None) for text in texts]
    types = [type for _, type in parts] or [plan.type]
    for text, type in zip(texts or [name], types, strict=True):
        if type is t.NOTHING or t.is_handle(type):
            raise NothingToCount(text, type)
    if causes and types != [t.YES_NO]:
        gives = "there are several" if types[1:] else f"`{(texts or [name])[0]}` gives {t.a(types[0])}"
        raise HouseruleError(f'`--causes` needs one `--of` that is a `yes/no`, such as "victim.hp <= 0", but {gives}.')
    functions, inputs = tuple(function for function, _ in parts), (*plan.arguments, plan.result)
    if given is not None or functions[1:]:
        test = None if given is None else compile(given, t.YES_NO)[0]
        whole = f"question {functions} given {test} of {len(inputs)}"
        plan.program.define(whole, _answer(functions, test, len(inputs)))
        plan.result = plan.call(whole, *inputs)
    elif functions:
        plan.result = plan.call(functions[0], *inputs)
    plan.type = cross_type(texts, types) if types[1:] else types[0]
    return Question(texts, given, functions, inputs, name if causes else None)


def _answer(functions: Sequence[str], test: str | None, count: int) -> c.Function:
    inputs = [c.local() for _ in range(count)]
    parts: list[c.Expr] = [c.Call(t.ANYTHING, it, inputs) for it in functions] or [inputs[-1]]
    value = c.tuple_of(t.ANYTHING, parts) if parts[1:] else parts[0]
    if test is None:
        return c.Function(inputs, [c.Leave(value)])
    held = c.If(c.Call(t.YES_NO, test, inputs), [c.Leave(c.tuple_of(t.ANYTHING, [value]))])
    return c.Function(inputs, [held, c.Leave(c.NONE)])


def cross_type(texts: Sequence[str], types: Sequence[t.Type]) -> t.Record:
    """The outcomes of a cross-table are records, with a field for each expression."""
    nowhere = Span("", 0, 0, 0, 0)
    fields = {text: t.Slot(text, type, nowhere) for text, type in zip(texts, types, strict=True)}
    return t.Record(f"({', '.join(map(str, types))})", nowhere, "", fields)


def where_held(found: Found) -> Found:
    """Without the paths that a test ruled out. One that failed or never ended was not tested, and so it stays."""
    outcomes = {value[0]: weight for value, weight in found.outcomes.items() if value is not None}
    kept = sum(outcomes.values()) + sum(weight for weight, _ in found.failures.values()) + found.unresolved
    if found.trials or not kept:
        return found._replace(outcomes=outcomes, trials=found.trials and kept)
    return found._replace(
        outcomes={value: weight / kept for value, weight in outcomes.items()},
        failures={message: (weight / kept, trail) for message, (weight, trail) in found.failures.items()},
        unresolved=found.unresolved / kept,
    )
