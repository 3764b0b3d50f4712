"""Commands that play: a roll, a rule, or the passing of time."""

import re
from typing import Any

import click

from .options import (
    MINUS_SIGNS,
    Command,
    alone_option,
    dice_option,
    game_option,
    json_option,
    play_options,
    seed_option,
)


@click.command(cls=Command, context_settings=MINUS_SIGNS)
@click.argument("expression", nargs=-1, required=True)
@seed_option
@dice_option
@json_option
def roll(expression: tuple[str, ...], **options: Any) -> None:
    """Roll dice.

    \b
    Example:
      houserule roll 4d6kh3
    """
    from ...interpreter import roll_cached
    from ..terminal.playing import PlayCommand

    command = PlayCommand(["roll"], **options)
    command.show(roll_cached(" ".join(expression), command.chance))


@click.command(cls=Command)
@click.argument("book")
@click.argument("name")
@click.argument("arguments", nargs=-1)
@click.option("--wait", metavar="TIME", help='Let time pass afterwards, as in "3 turns".')
@game_option
@alone_option
@play_options
def run(book: str, name: str, wait: str | None, game: str | None, alone: bool, save: bool, **options: Any) -> None:
    """Play a rule or a table, or start a condition.

    A character is a sheet, which changes only with --save, or else a default one.

    \b
    Examples:
      houserule run coriolis fall height=8m victim.hp=2
      houserule run coriolis fall height=8m victim=ada.toml --save
    """
    from ...interpreter import load_cached
    from ..terminal.playing import PlayCommand, option_words, refuse_bare_values

    loaded = load_cached(book)
    refuse_bare_values(options["arguments"], loaded.signature(name))
    command = PlayCommand(["run", book, name, *option_words(wait=wait, game=game, alone=alone)], **options)
    given, luck = command.given, command.chance
    command.show(
        command.play(lambda: loaded.run(name, given, wait=wait, game=game, alone=alone, save=save, **luck), loaded)
    )


@click.command(cls=Command)
@click.argument("book")
@click.argument("time")
@click.argument("sheets", metavar="SHEET... | FOLDER", nargs=-1, required=True)
@game_option
@play_options
def wait(book: str, time: str, sheets: tuple[str, ...], game: str | None, save: bool, **options: Any) -> None:
    """Let time pass for some characters, or for a whole game.

    \b
    Examples:
      houserule wait coriolis "3 turns" ada.toml bo.toml --save
      houserule wait coriolis "8 hours" party --save
    """
    from ...interpreter import is_sheet_name, load_cached
    from ..terminal.game import folder_among
    from ..terminal.playing import PlayCommand, option_words

    if re.fullmatch(r"[\d./]+", time) and not is_sheet_name(sheets[0]):
        time, sheets = f"{time} {sheets[0]}", sheets[1:]
    if not sheets or is_sheet_name(time):
        raise click.UsageError('Give a time and then the sheets, as in "3 turns" ada.toml.')
    command, folder = (
        PlayCommand(["wait", book, time, *sheets, *option_words(game=game)], **options),
        folder_among(sheets, game),
    )
    named = None if folder else sheets
    command.show(
        command.play(lambda: load_cached(book).wait(time, named, game=folder or game, save=save, **command.chance))
    )
