"""Works out a term for all the rows of a batch at once."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from itertools import repeat
from operator import add, itemgetter, not_
from typing import TYPE_CHECKING

from ..compiling.steps import Term
from ..core import places
from ..core.language import Const, Local
from ..core.operations import Operation
from ..runtime import builtins as b
from ..runtime import world as w
from ..values import limits
from ..values.types import Value
from .batches import MANY_ROWS, MOST_ROWS, Batch, Column, Unsuited, column_of, each_row, mapped, stretched

if TYPE_CHECKING:
    from .paths import Solver


def value_of(term: Term, batch: Batch, solver: Solver) -> Value:
    head: Value = term.head
    if type(head) is Local:
        return batch.values.get(head)
    if type(head) is Const:
        return head.value
    function = head.function
    if function is b.choose:
        return _choice(term, batch, solver)
    parts: list[Value] = []
    differ = 0
    own: Value
    for part in term.parts:
        # Most parts are leaves, and a call for each would double the time.
        if type(own := part.head) is Const:
            parts.append(own.value)
        else:
            parts.append(value := batch.values.get(own) if type(own) is Local else value_of(part, batch, solver))
            if type(value) is Column:
                differ, column = differ + 1, value
    if differ:
        if len(column) > MANY_ROWS and differ == 1 and hasattr(column, "short") and not head.takes_world:
            short = [column.short if it is column else it for it in parts]
            return stretched(_of_columns(head, short, len(column.short), batch, solver), column.stretch)
        return _of_columns(head, parts, len(batch.weights), batch, solver)
    if function is w.field:
        return batch.read(parts[0] + parts[1])
    if function is w.state:
        return batch.read((parts[0], parts[1]))
    if head.takes_world or head.takes_run:
        return function(*own_arguments(head, batch, solver), *parts)
    return function(*parts)


def _of_columns(operation: Operation, parts: list[Value], rows: int, batch: Batch, solver: Solver) -> Value:
    function = operation.function
    solver.count(rows * (1 + operation.cost) // solver.slowness)
    if function is b.same or (function in (b.whole, b.exact) and _are_small_wholes(parts[0], function is b.whole)):
        return parts[0]
    if function is add and type(parts[0]) is int and not parts[0] and type(parts[1][0]) is int:
        return parts[1]
    if function is len and len(sizes := set(map(len, parts[0]))) == 1:
        return sizes.pop()
    if function is b.item and type(position := parts[1]) is int and position > 0:
        with suppress(IndexError):
            return column_of(map(itemgetter(position - 1), parts[0]))
    columns = [it if type(it) is Column else repeat(it, rows) for it in parts]
    if function is add and type(parts[0][0] if type(parts[0]) is Column else parts[0]) is tuple:
        if sum([sum(map(len, each_row(it, rows))) for it in parts]) > 10 * MOST_ROWS:
            raise Unsuited  # Lists are charged for only once they are made.
    if function is w.field or function is w.state:
        cells = map(batch.read, map(add, *columns) if function is w.field else zip(*columns, strict=True))
        return Column([it[row] if type(it) is Column else it for row, it in enumerate(cells)])
    if operation.takes_world or operation.takes_run:
        columns[:0] = map(repeat, own_arguments(operation, batch, solver))
    return column_of(mapped(function, columns))


def test_of(term: Term, batch: Batch, solver: Solver) -> Value:
    """A column only if the rows don't agree."""
    holds = value_of(term, batch, solver)
    return holds[0] if type(holds) is Column and all(holds) == any(holds) else holds


def own_arguments(operation: Operation, batch: Batch, solver: Solver) -> tuple[Value, ...]:
    """The run and the world, if it takes them."""
    if not operation.takes_world:
        return (solver,) if operation.takes_run else ()
    if batch.cells and _touches_cells(operation):
        raise Unsuited  # It would look for them in the world, and they are in columns.
    return (solver, batch.world) if operation.takes_run else (batch.world,)


@lru_cache(maxsize=1024)
def _touches_cells(operation: Operation) -> bool:
    return any(it.part in ("field", "state") or it == places.SETUP for it in (*operation.reads, *operation.writes))


def _choice(term: Term, batch: Batch, solver: Solver) -> Value:
    test, first, second = term.parts
    holds = test_of(test, batch, solver)
    if type(holds) is not Column:
        return value_of(first if holds else second, batch, solver)
    # Either side may make sense only for the rows that choose it.
    then, otherwise = (
        iter(each_row(value_of(side, batch.where(rows), solver), len(holds)))
        for side, rows in ((first, holds), (second, list(map(not_, holds))))
    )
    return Column([next(then) if it else next(otherwise) for it in holds])


def _are_small_wholes(column: Column, are_whole: bool) -> bool:
    return (are_whole or set(map(type, column)) == {int}) and max(map(abs, set(column))) < limits.NUMBER
