"""Commands for the game in a folder, and its fight."""

from typing import Any

import click

from .options import Command, game_option, play_options


@click.command(cls=Command)
@click.argument("book")
@click.argument("folder")
@click.argument("arguments", metavar="[FIELD=VALUE]...", nargs=-1)
@click.option("--away", multiple=True, metavar="SHEET", help="Stop someone's clock, and take them out of the fight.")
@click.option("--back", multiple=True, metavar="SHEET", help="Bring someone back.")
@click.option("--end", multiple=True, metavar="CONDITION", help="End one of the game's conditions.")
@play_options
def game(
    book: str,
    folder: str,
    away: tuple[str, ...],
    back: tuple[str, ...],
    end: tuple[str, ...],
    save: bool,
    **options: Any,
) -> None:
    """Show or change the game in a folder, with the party at a glance.

    \b
    Examples:
      houserule game coriolis party
      houserule game coriolis party --away bo.toml --save
    """
    from ...interpreter import load_cached
    from ..terminal.game import show_game
    from ..terminal.playing import PlayCommand, option_words, refuse_repeats

    refuse_repeats(away + back)
    command = PlayCommand(["game", book, folder, *option_words(away=away, back=back, end=end)], **options)
    loaded, given, luck = load_cached(book), command.given, command.chance
    run = command.play(lambda: loaded.game(folder, given, end=end, away=away, back=back, save=save, **luck), loaded)
    show_game(run, command)


@click.command(cls=Command)
@click.argument("book")
@click.argument("sheets", metavar="SHEET[=INITIATIVE]... | FOLDER", nargs=-1, required=True)
@click.option("--move", multiple=True, metavar="SHEET=PLACE", help="Move someone in the order; 1 is first.")
@click.option("--leave", multiple=True, metavar="SHEET", help="Give someone no more turns.")
@click.option("--end", is_flag=True, help="End the fight.")
@click.option("--clear", is_flag=True, help="With --end, delete the sheets of the copies in it.")
@game_option
@play_options
def fight(
    book: str,
    sheets: tuple[str, ...],
    move: tuple[str, ...],
    leave: tuple[str, ...],
    end: bool,
    clear: bool,
    game: str | None,
    save: bool,
    **options: Any,
) -> None:
    """Begin a fight, enter one, change its order, or end it.

    goblin.toml:3 is three copies of a sheet. A FOLDER stands for everyone present in it.

    \b
    Examples:
      houserule fight coriolis ada.toml=5 bo.toml goblin.toml:3 --save
      houserule fight coriolis party --move bo.toml=1 --save
      houserule fight coriolis party --end --clear --save
    """
    from ...interpreter import load_cached
    from ..terminal.game import end_fight, folder_among, split_totals
    from ..terminal.playing import PlayCommand, option_words, parse_arguments

    words = option_words(move=move, leave=leave, end=end, clear=clear, game=game)
    command, folder = PlayCommand(["fight", book, *sheets, *words], **options), folder_among(sheets, game)
    if (move or leave or end) and not folder:
        raise click.UsageError(
            "With --move, --leave or --end, give the game's folder in place of sheets: . for this one."
        )
    if (clear and not end) or (end and (move or leave)):
        raise click.UsageError("--clear goes only with --end, and --move and --leave only without it.")
    loaded, luck = load_cached(book), command.chance
    if folder and end:
        return end_fight(loaded, folder, clear, save, command)
    if folder and (move or leave):
        places = parse_arguments(move)
        return command.show(command.play(lambda: loaded.rearrange(folder, move=places, leave=leave, save=save, **luck)))
    fighters, totals = (None, {}) if folder else split_totals(sheets)
    command.show(
        command.play(lambda: loaded.fight(fighters, initiative=totals, game=folder or game, save=save, **luck))
    )


@click.command("next", cls=Command)
@click.argument("book")
@click.argument("folder", default=".")
@play_options
def next_(book: str, folder: str, save: bool, **options: Any) -> None:
    """Go on to the next turn of a fight.

    \b
    Example:
      houserule next coriolis party --save
    """
    from ...interpreter import load_cached
    from ..terminal.playing import PlayCommand

    command = PlayCommand(["next", book, folder], **options)
    command.show(command.play(lambda: load_cached(book).next_turn(folder, save=save, **command.chance)))
