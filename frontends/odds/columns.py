"""Figures in columns and grids, with their fractions or intervals, and bars beside them."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, repeat
from math import inf

from ...interpreter.odds import Chance, Estimate, fraction_text
from ...interpreter.values import types as t
from .. import wording
from ..layout import GAP, Column, fitted, lines_by_row

_EIGHTHS = " ▏▎▍▌▋▊▉"
_BAR_WIDTHS = (10, 40)
_LONG_FRACTION = 25


def figures(headings: list[str], rows: Sequence[Sequence[Estimate | None]], type: t.Type) -> list[Column]:
    """A column for each heading, and after each but the first, one for its difference from the first."""
    columns: list[Column] = []
    for at, heading in enumerate(headings):
        columns += _estimates(heading, [row[at] for row in rows], partial(wording.amount, type=type))
        if at:
            differences = [difference(row, at) for row in rows]
            columns += _estimates("difference", differences, partial(wording.change, type=type))
    return columns


def difference(row: Sequence[Estimate | None], at: int) -> Estimate | None:
    first, other = row[0], row[at]
    return other - first if first and other else None


def grid(
    title: str,
    side: Column,
    headings: Sequence[str],
    rows: Sequence[Sequence[Estimate | None]],
    word: Callable[[Chance], str],
    width: int,
) -> list[str]:
    """Each row has a figure for each heading. Their fractions or intervals follow, in a grid of the same shape."""
    lines = []
    for layer in _estimates("chance", [it for row in rows for it in row], word):
        waiting = [Column(heading, layer.cells[at :: len(headings)]) for at, heading in enumerate(headings)]
        lines += ["", title if layer.heading == "chance" else f"{layer.heading.capitalize()}s:"]
        while waiting:  # Those that don't fit go on below.
            count = 1
            while count < len(waiting) and sum(fitted([side, *waiting[: count + 1]], inf)) + GAP * (count + 1) < width:
                count += 1
            lines += [*table([side, *waiting[:count]], inf), *[""] * (count < len(waiting))]
            del waiting[:count]
    return lines[1:]


def _estimates(heading: str, estimates: list[Estimate | None], word: Callable[[Chance], str]) -> Iterator[Column]:
    yield Column(heading, [word(it.amount) if it else "" for it in estimates])
    if any(it and isinstance(it.amount, Fraction) for it in estimates):
        yield Column(
            "fraction" if heading in ("chance", "mean") else f"{heading} as a fraction",
            [_fraction(it.amount) if it else "" for it in estimates],
        )
    if any(it and it.interval for it in estimates):
        cells = [
            ""
            if not it
            else " to ".join(map(word, it.interval))
            if it.interval
            else "none"
            if it.is_unsure
            else "exact"
            for it in estimates
        ]
        yield Column("95% interval", cells)


def _fraction(amount: Chance) -> str:
    return fraction_text(Fraction(amount)).removesuffix("/1")


def table(columns: list[Column], width: float, bars: Sequence[Chance] = ()) -> list[str]:
    """Long fractions go last, unbroken, in place of the bars."""
    if long := [it for it in columns if it.heading.endswith("fraction") and max(map(len, it.cells)) > _LONG_FRACTION]:
        columns, bars, width = (
            [it for it in columns if it not in long] + [it._replace(words=True) for it in long],
            (),
            inf,
        )
    shortest, longest = _BAR_WIDTHS if bars else (0, 0)
    sizes = fitted(columns, width - shortest - GAP - 1)
    room = min(max(width - sum(sizes) - GAP * len(sizes) - 1, shortest), longest)
    lines = []
    for (first, *more), bar in zip(
        lines_by_row(columns, sizes), chain([""], _bars(bars, room), repeat("")), strict=False
    ):
        lines += [first + " " * GAP + bar, *more]
    return [line.rstrip() for line in lines]


def _bars(amounts: Sequence[Chance], room: float) -> list[str]:
    """What is below zero runs left from an axis."""
    low, high = float(min([0, *amounts])), float(max([0, *amounts]))
    if high - low < wording.ROUNDING:
        return []
    scale = room / (high - low) * (1 + 1e-9)  # A yes and a no may tie at half a cell, and floats mustn't decide it.
    axis = round(-low * scale)
    bars = []
    for amount in amounts:
        whole, part = divmod(round(8 * scale * max(0, amount)), 8)
        left = ("█" * round(scale * max(0, -amount))).rjust(axis) + "|" if low < -wording.ROUNDING else ""
        bars.append(left + "█" * whole + _EIGHTHS[part])
    return bars
