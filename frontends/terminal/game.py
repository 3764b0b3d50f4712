"""The game and its fight on the terminal."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ...interpreter import is_sheet_name
from . import prompts
from .output import echo_json, echo_lines, named
from .playing import PlayCommand

if TYPE_CHECKING:
    from ...interpreter import Book, Run, Sheet

_MOST_FIELDS = 5


def show_game(run: Run, command: PlayCommand) -> None:
    from .sheets import section, show_fields

    has_changed = bool(run.saved or run.notes or run.dice)
    if command.as_json:
        return echo_json(run.to_json() | {"away": run.away} | (command.saving_json(run) if has_changed else {}))
    command.show_changes(run)
    show_fields(run.game_sheet(), command.why)
    section("Decks", [(name, f"{left:,} left") for name, left in run.cards_left.items()])
    if run.order:
        section(f"Fight, round {run.game['round']}", [[run.order]])
    section("Present", [_at_a_glance(it) for it in run.sheets() if it.file not in run.away])
    section("Away", [[named(run.away)]] if run.away else [])
    if has_changed:
        echo_lines()
        command.show_saving(run)


def _at_a_glance(sheet: Sheet[Run]) -> tuple[str, str, str]:
    """The numbers that play changes, what is so of them, and their conditions."""
    plain = [it for it in sheet.fields.values() if not it.members and not it.error]
    numbers = [f"{it.name} {it.text}" for it in plain if it.slot.assigned and type(it.value) is int][:_MOST_FIELDS]
    marks = [
        it.name for it in plain if it.value is True and (it.slot.assigned or (it.slot.derived and not it.slot.modified))
    ]
    conditions = dict.fromkeys(
        it.name for it in sheet.conditions if not sheet.run.plan.catalogue.callables[it.name].inner
    )
    return sheet.name, ", ".join(numbers + marks[:_MOST_FIELDS]), ", ".join(conditions)


def folder_among(words: Sequence[str], game: str | None) -> str | None:
    """The folder, if one stands where sheets might."""
    folders = [it for it in words if os.path.isdir(it) and not os.path.isfile(f"{it}.toml")]
    if folders and (len(words) > 1 or game):
        raise click.UsageError(f"`{folders[0]}` is a folder. Give one folder alone, or else only sheets.")
    return folders[0] if folders else None


def split_totals(words: Sequence[str]) -> tuple[list[object], dict[object, object]]:
    """`ada.toml=17` is a sheet with its initiative."""
    parts = [(word, "") if is_sheet_name(word) or "=" not in word else word.rsplit("=", 1) for word in words]
    return [sheet for sheet, _ in parts], {sheet: total for sheet, total in parts if total}


def end_fight(book: Book, folder: str, clear: bool, save: bool, command: PlayCommand) -> None:
    run = command.play(lambda: book.end_fight(folder, clear=clear, **command.chance))
    if save and run.copies and not clear and prompts.is_attended():
        clear = run.plan.clears = prompts.ask_yes(f"Clear away the copies ({named(run.copies)})?", False)
    if save:
        command.play(run.save)
    if command.as_json:
        return echo_json(run.to_json() | {"copies": run.copies, "cleared": clear} | command.saving_json(run))
    command.show(run)
    if run.linked_copies:
        echo_lines(f"Something still links to {named(run.linked_copies)}, which can't be cleared away.")
    if run.copies:
        if clear:
            echo_lines(f"{'Cleared' if save else 'Saving would clear'} away {named(run.copies)}.")
        else:
            echo_lines(f"The copies stay: {named(run.copies)}. Ending a fight with --clear deletes them.")
