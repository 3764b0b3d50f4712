"""Checks a table, and gives the functions that roll its key and find its row. cells.py works the row out."""

from contextlib import suppress

from ....common.problems import gathered
from ....grammar import nodes as n
from ...core import language as c
from ...core import names
from ...core import operations as o
from ...values import limits
from ...values import types as t
from ...values.catalogue import Row, Table
from ...values.dice import make_dice
from ..bodies import literals
from ..bodies.scope import Scope
from ..declarations import constants, decks
from ..declarations.definitions import Definition
from ..declarations.symbols import rows_of
from ..effects import ROLLS
from ..model import Model
from . import amendments
from .cells import RowFunction
from .coverage import Claim, Coverage, TooLarge
from .coverage_problems import report_coverage
from .interval_analysis import IntervalAnalysis
from .interval_sets import IntervalSet, interval
from .key_ranges import KeyReader, by_weight


def check_table(model: Model, definition: Definition) -> None:
    report, parts = model.report, rows_of(definition.version)
    rows = [(layer, row) for layer, part in enumerate(parts) for row in part.rows]
    found = constants.table_keys(model, definition)
    assert found
    before = len(report.found)
    if rows:
        _check_rows(definition, *found, rows, all(part.complete for part in parts))
    report.found[before:] = gathered(report.found[before:], len({row.span[:2] for _, row in rows}))


def _check_rows(
    definition: Definition,
    scope: Scope,
    parameters: list[c.Local],
    keys: list[c.Expr],
    rows: list[tuple[int, n.Row]],
    complete: bool,
) -> None:
    """Each row comes with the number of the amendment that gave it, or 0."""
    model, node, signature = scope.model, definition.node, definition.signature
    assert isinstance(node, n.Table)
    claims: list[Claim] = []
    key_values: list[IntervalSet] = []
    if node.selection in ("weighted", "lot"):
        claims, sides = by_weight(scope, rows, are_copies=bool(signature.deck))
        if not 0 < sides <= limits.SIDES:
            scope.error("type", node.name, f"The weights must add up to between 1 and {limits.SIDES:,}.", "Scale them.")
            return
        key_values = [interval(1, sides)]
        if signature.deck:
            keys = [decks.key_of(scope, node, signature.deck, [row for _, row in rows], claims)]
        else:
            keys = [literals.rolled(scope, node.name, c.Const(t.DICE, make_dice(1, sides, ())))]
    elif _keys_fit(scope, node, keys):
        key_values = [IntervalAnalysis(scope, node.span).of(key) for key in keys]
        reader = KeyReader(scope, [key.type for key in keys], key_values)
        for layer, row in rows:
            reader.add(row, layer)
        claims, complete = reader.claims, complete and reader.complete
    rows = amendments.filled_in(scope, rows, claims, node.selection)
    bounds = c.within_bounds(list(signature.parameters.values()), parameters)
    leaving = c.Leave(c.tuple_of(t.ANYTHING, keys))
    scope.define(parameters, [c.At(node.span, [*bounds, leaving])], f"table {signature.name}")
    types, coverage = [key.type for key in keys], None
    with suppress(TooLarge):
        coverage = (
            Coverage(model.report, claims, types, key_values, node.selection == "interpolated") if claims else None
        )
    RowFunction(model, definition, types).define([row for _, row in rows], coverage.lines if coverage else [])
    if coverage:
        report_coverage(model, definition, coverage, complete)
        signature.table = _catalogued(scope, node, rows, coverage)
        is_plain = not bounds and all(isinstance(key, c.Roll) and isinstance(key.dice, c.Const) for key in keys)
        _define_entries(model, definition, leaving.value if is_plain else None, covered=not coverage.open_ends)


def _catalogued(scope: Scope, node: n.Table, rows: list[tuple[int, n.Row]], coverage: Coverage) -> Table:
    written = [Row(row.span, row.cells, layer > 0) for layer, row in rows]
    by = [scope.report.text(key) for key in node.by] or [f"d{coverage.key_values[0].high}"]
    headings = [*by, "result"] if node.selection == "grid" else [cell.text for cell in node.cells[0]]
    key_columns = len(rows[0][1].keys)
    table = Table(node.selection, by, coverage.types, headings, key_columns, written, coverage.lookup)
    table.drawable, table.key_reads = len(coverage.reached), scope.variables_read()
    for name, variable in reversed(scope.variables.items()):
        if name in table.key_reads:
            table.key_reads |= scope.model.default_reads.get(variable.slot, set())
    return table


def _keys_fit(scope: Scope, node: n.Table, keys: list[c.Expr]) -> bool:
    for written, key in zip(node.by, keys, strict=True):
        type = t.present(key.type)
        if node.selection == "interpolated" and (len(keys) > 1 or not t.is_numeric(key.type)) and type is not t.INVALID:
            cause = "An interpolated table has one key, a number or a quantity."
            scope.error("type", written, cause, "Take out `interpolated`.")
        elif t.is_ordered(type) or type in (t.YES_NO, t.TEXT):
            continue
        elif type is not t.INVALID:
            mend = "Write `roll(...)` around it." if type is t.DICE else "Use a number, a member, `yes/no` or text."
            scope.error("type", written, f"A table can't be looked up by {t.a(key.type)}.", mend)
        return False
    return True


def _define_entries(model: Model, definition: Definition, rolls: c.Expr | None, covered: bool) -> None:
    """The function that a plain call reaches, and the one for a call that gives the key.

    Keys that are only fixed dice come as their `rolls`, which saves a call.
    """
    signature = definition.signature
    slots, function = list(signature.parameters.values()), signature.function
    for name in (function, names.keyed(function)):
        scope = Scope(model, name, signature.name)
        parameters, keys = scope.parameters(slots), c.local()
        body = c.within_bounds(slots, parameters)
        if name == function:
            scope.calls(names.keys(function), signature.span)
            body = [c.Set(keys, rolls or c.Call(t.ANYTHING, names.keys(function), parameters))]
        scope.calls(f"{function} row", signature.span)
        row = c.Op(
            t.WHOLE, o.proven(o.FIND_ROW) if covered and name == function else o.FIND_ROW, (c.data(signature), keys)
        )
        body.append(c.Leave(c.Call(signature.returns, f"{function} row", [*parameters, row, keys])))
        taken = parameters if name == function else [*parameters, keys]
        scope.define(taken, [c.At(definition.node.span, body)], f"table {signature.name}")


def mark_rolled(model: Model) -> None:
    rolling = model.effects.having(ROLLS)
    for definitions in model.definitions.values():
        for definition in definitions:
            if table := definition.signature.table:
                table.rolls = names.keys(definition.signature.function) in rolling
                table.drawable = table.drawable if table.rolls else 1
