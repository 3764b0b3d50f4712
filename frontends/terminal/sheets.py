"""A sheet on the terminal."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ..layout import aligned
from .output import echo_json, echo_lines
from .playing import PlayCommand

if TYPE_CHECKING:
    from ...interpreter import Due, FieldView, Run, Sheet

_COLUMNS = 3
_WIDEST_CELL = 32


def show_sheet(sheet: Sheet[Run], command: PlayCommand) -> None:
    run = sheet.run
    has_changed = bool(run.saved or run.notes or run.dice)
    if command.as_json:
        return echo_json(sheet.to_json() | (command.saving_json(run) if has_changed else {}))
    command.show_changes(run)
    show_fields(sheet, command.why)
    if has_changed:
        echo_lines()
        command.show_saving(run)


def show_fields(sheet: Sheet[Run], why: bool) -> None:
    echo_lines(f"{sheet.name}{f' ({sheet.file})' * bool(sheet.file)}, after {sheet.clock} of game time", bold=True)
    fields = sheet.fields.values()
    _grid([it for it in fields if not it.slot.derived])
    derived = [it for it in fields if it.slot.derived]
    if why:
        section("Worked out", [(it.name, _text(it), f"= {it.slot.default}") for it in derived])
    elif derived:
        echo_lines("", "Worked out", bold=True)
        _grid(derived)
    is_by_fields = any(why.field for field in fields for it in field.members or [field] for why in it.reasons)
    title = "Changed by conditions" + " and fields" * is_by_fields
    section(title, [row for field in fields for row in _explained(field)])
    section(
        "Conditions",
        [
            (it.label, f"for {it.age}", "; ".join(f"{own.name} {own.text}" for own in it.state))
            for it in sheet.conditions
        ],
    )
    section("Next", [_coming(it, why) for it in sheet.due])


def _coming(due: Due, why: bool) -> tuple[str, str]:
    timer = due.timer if why or len(due.timer) <= _WIDEST_CELL else f"{due.timer.split()[0]} ..."
    does = ": " + "; ".join(due.does.split("\n")) if why and due.does else ""
    return (
        "at " + due.text.partition(" ")[2] if due.is_moment else f"in {due.text}" if due.left.amount else "now",
        f"{due.condition}{' ends' if due.ends else '' if due.is_moment else f' ({timer})'}{does}",
    )


def _text(value: FieldView) -> str:
    if value.error:
        return f"can't be worked out: {value.error}"
    if not value.members:
        return " ".join(value.text.split())
    [(usual, count)] = Counter(it.text for it in value.members).most_common(1)
    if count == len(value.members) > 1:
        return f"all {usual}"
    if count < 3:
        return ", ".join(f"{it.name} {it.text}" for it in value.members)
    return "".join(f"{it.name} {it.text}, " for it in value.members if it.text != usual) + f"others {usual}"


def _grid(values: Sequence[FieldView]) -> None:
    """Short fields side by side, and then a line for each long one."""
    cells = [f"{it.name}: {_text(it)}" for it in values]
    short = [it for it in cells if len(it) <= _WIDEST_CELL]
    short += [""] * (-len(short) % _COLUMNS)
    _rows(short[at : at + _COLUMNS] for at in range(0, len(short), _COLUMNS))
    _rows([it] for it in cells if len(it) > _WIDEST_CELL)


def _explained(field: FieldView) -> list[tuple[str, str, str]]:
    """Members that read alike, for the same reasons, share a row."""
    alike: dict[tuple[str, str], list[FieldView]] = {}
    for value in field.members or [field]:
        if value.reasons:
            alike.setdefault((value.text, ", ".join([f"was {value.usual_text}", *map(str, value.reasons)])), []).append(
                value
            )
    rows = []
    for (text, why), values in alike.items():
        if len(values) > 1 and len(values) == len(field.members):
            rows.append((f"{field.name} (all)", text, why))
        else:
            rows += [(it.key, text, why) for it in values]
    return rows


def section(title: str, rows: Sequence[Sequence[str]]) -> None:
    if rows:
        echo_lines("", title, bold=True)
        _rows(rows)


def _rows(rows: Iterable[Iterable[str]]) -> None:
    for line in aligned(rows, gap=3):
        echo_lines(f"  {line}".rstrip())
