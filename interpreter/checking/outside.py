"""Checks an expression from outside the book, such as an argument or an `--of`. That takes only part of the model."""

import pickle
from typing import Any, NamedTuple, cast

from ...common.problems import Mistake, Problem, listed
from ...grammar import nodes as n
from ...grammar.parser import parse_expression
from ..core import language as c
from ..core import names
from ..runtime.world import MISSING
from ..values import types as t
from .bodies import expressions as e
from .bodies.scope import Scope
from .declarations.symbols import Declared
from .effects import Effects
from .model import Model
from .report import Report

_NEVER_READ: dict[type, list[str]] = {
    Model: ["volumes"],
    Declared: ["volume", "amendments"],
    **{kind: ["body"] for kind in (n.Rule, n.Condition, n.Timer)},
    n.Table: ["cells"],
}
_ONLY_ADDED_TO: dict[type, list[str]] = {
    Model: ["functions", "set_plainly"],
    Effects: ["summaries", "_bans"],
    Report: ["references"],
}


class CheckedExpression(NamedTuple):
    """`function` takes the variables. `value` is MISSING unless it is fixed."""

    function: str
    type: t.Type
    value: t.Value
    errors: list[Problem]


def check_expression(model: Model, text: str, wanted: t.Type | None, variables: list[t.Slot]) -> CheckedExpression:
    report, scope = model.report, Scope(model, names.expression(text, wanted, variables))
    scope.advice = f"It could be {listed(it.name for it in variables)}." if variables else "Check its spelling."
    value: c.Expr = c.INVALID
    with report.apart("", text):
        try:
            node = parse_expression(text)
            parameters = scope.parameters(variables)
            value = e.check_as(scope, node, wanted, "it") if wanted else e.check_value(scope, node)
            scope.define(parameters, [c.Leave(value)])
        except Mistake as mistake:
            report.add([mistake.problem])
        errors = [problem for problem in report.problems() if problem.severity == "error"]
    return CheckedExpression(scope.function, value.type, value.value if isinstance(value, c.Const) else MISSING, errors)


def _trimmed(part: object) -> tuple[object, ...]:
    make, arguments, state, *_ = cast(tuple[Any, ...], part.__reduce_ex__(pickle.DEFAULT_PROTOCOL))
    kept = {name: it for name, it in state.items() if name not in _NEVER_READ.get(type(part), ())}
    return make, arguments, kept | {name: type(state[name])() for name in _ONLY_ADDED_TO.get(type(part), ())}


TRIMMING = dict.fromkeys([*_NEVER_READ, *_ONLY_ADDED_TO], _trimmed)
"""A pickler's `dispatch_table` that leaves out of a model what `check_expression` doesn't need, which is most of it."""
