"""Cells that have places, and may cover several, as lines of a grid."""

from collections.abc import Iterable
from itertools import islice, product

from .imported import CellText, GridLine
from .written_keys import is_number

Position = tuple[int, int]  # row and column, from 0


def grid_lines(
    cells: dict[Position, tuple[CellText, str]], merged: Iterable[tuple[Position, Position]]
) -> list[GridLine]:
    """Each cell comes with its text, as in a `GridLine`. `merged` has the first and last cell of each merger."""
    height, width = (max(each) + 1 for each in zip((0, 0), *cells, strict=True))
    keyed = {row for (row, _), (_, text) in cells.items() if is_number(text)}
    for (top, left), (bottom, right) in merged:
        cell, text = cells.get((top, left), ((), ""))
        # A result fills all that it covers. A title stays one cell, and a key or a weight counts once.
        columns = range(left, min(right + 1, width) if top in keyed and left else left + 1)
        for at in islice(product(range(top, min(bottom + 1, height)), columns), 1, None):
            cells[at] = cell, "" if is_number(text) else text
    lines: dict[int, GridLine] = {}
    for row, column in sorted(cells):
        line = lines.get(row) or lines.setdefault(row, GridLine(row + 1, []))
        blanks = column - len(line.cells)
        line.cells += [*[()] * blanks, cells[row, column][0]]
        line.texts += [*[""] * blanks, cells[row, column][1]]
    return [*lines.values()]
