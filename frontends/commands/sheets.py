"""Commands for sheets, and the runs saved to them."""

from typing import Any

import click

from .options import Command, answer_option, dice_option, game_option, json_option, save_option, seed_option


@click.command(cls=Command)
@click.argument("book")
@click.argument("sheet")
@click.argument("arguments", metavar="[FIELD=VALUE]...", nargs=-1)
@click.option("--new", is_flag=True, help="Make the sheet. It never overwrites one.")
@click.option("--end", multiple=True, metavar="CONDITION", help="End a condition: limp, wound:2, wound:all or all.")
@game_option
@save_option
@seed_option
@dice_option
@answer_option
@click.option("--why", is_flag=True, help="Show each derived field's formula, and what each timer does.")
@json_option
def sheet(book: str, sheet: str, new: bool, end: tuple[str, ...], game: str | None, save: bool, **options: Any) -> None:
    """Show, make or change a character's sheet.

    \b
    Examples:
      houserule sheet coriolis ada.toml --new strength=4
      houserule sheet coriolis ada.toml hp=4 --end injured --save
      houserule sheet coriolis ada.toml hp-=d6 --save
    """
    from ...interpreter import load_cached
    from ..terminal.playing import PlayCommand, option_words, refuse_repeats
    from ..terminal.sheets import show_sheet

    refuse_repeats(end)
    command = PlayCommand(["sheet", book, sheet, *option_words(end=end, game=game)], **options)
    loaded = load_cached(book)
    found = command.play(
        lambda: loaded.sheet(sheet, command.given, end=end, new=new, game=game, save=save or new, **command.chance),
        loaded,
    )
    show_sheet(found, command)


@click.command(cls=Command)
@click.argument("sheet", type=click.Path(readable=False))
@click.option("--last", "-n", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N runs.")
@json_option
def log(sheet: str, last: int | None, as_json: bool) -> None:
    """Retell the runs saved to a sheet, or in a folder.

    \b
    Example:
      houserule log ada.toml --last 3
    """
    from ... import interpreter
    from ..terminal.history import show_log

    show_log(interpreter.log(sheet, last=last), as_json)


@click.command(cls=Command)
@click.argument("sheet", type=click.Path(readable=False))
@json_option
def undo(sheet: str, as_json: bool) -> None:
    """Take back the last run saved to a sheet, or in a folder.

    Every sheet that the run changed is put back as it was, unless one has been edited since.

    \b
    Example:
      houserule undo ada.toml
    """
    from ... import interpreter
    from ..terminal.history import show_undone

    show_undone(*interpreter.undo(sheet), as_json)


@click.command(cls=Command)
@click.argument("sheet", type=click.Path(readable=False))
@json_option
def redo(sheet: str, as_json: bool) -> None:
    """Save again the run that was last undone.

    It has the same dice. A new save in the folder drops what could be redone.

    \b
    Example:
      houserule redo ada.toml
    """
    from ... import interpreter
    from ..terminal.history import show_undone

    show_undone(*interpreter.redo(sheet), as_json, is_redo=True)
