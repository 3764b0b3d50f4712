"""The command line: arguments in, one call, output out. A command imports only what it uses."""

import atexit
import gc
import io
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import click

from .frontends.terminal.options import Command

_MINUS_SIGNS = {"ignore_unknown_options": True}
"""So that `d6 -1` is dice. What only looks like an option is refused later."""


class _Commands(click.Group):
    command_class = Command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and ctx.resilient_parsing:
            from .frontends.terminal.completing import add_completion

            add_completion(name or "", command)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        from .common.problems import HouseruleError
        from .frontends.terminal.output import echo, echo_lines, hanging
        from .interpreter import quoting_sheets

        try:
            with quoting_sheets():
                return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(hanging(error.format_message()), error.ctx) from None
        except HouseruleError as error:
            from .interpreter import BookError

            if isinstance(error, BookError):  # It is several messages.
                echo_lines(*str(error).split("\n"), err=True)
            else:
                echo(str(error), err=True)
            sys.exit(1)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", type=click.IntRange(min=0), help="Repeat a run.")
dice_option = click.option(
    "--dice", metavar="[FACES]", help="Faces from real dice, as in 6,2,6. With none, you are asked for each roll."
)
answer_option = click.option(
    "--answer",
    "answers",
    multiple=True,
    help="Answer the next question, or with push=yes each that has that word. `else` takes its default.",
)
save_option = click.option("--save", is_flag=True, help="Write the outcome to the sheets.")
why_option = click.option("--why", is_flag=True, help="Show the file and line behind each step.")
game_option = click.option("--game", metavar="FOLDER", help="Where the game is kept, if not beside the first sheet.")
alone_option = click.option(
    "--alone", is_flag=True, help="Let time pass only for those named, and any linked with them."
)
alert_option = click.option("--stop-at-alert", is_flag=True, help="End a wait at an alert.")
skip_option = click.option(
    "--skip-alerts", type=click.IntRange(min=0), default=0, metavar="N", help="Go on past the first N alerts."
)
all_option = click.option("--all", "in_full", is_flag=True, help="Tell every firing of a timer, however routine.")
_Command = Callable[..., None]


def with_options(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


play_options = with_options(
    save_option, seed_option, dice_option, answer_option, alert_option, skip_option, all_option, why_option, json_option
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="houserule")
def main() -> None:
    """Check tabletop rules, run them at the table, and get their exact odds.

    \b
    Example:
      houserule run coriolis fall height=8m
    """
    # A book is a great many objects that live to the end. Searching them for cycles took a tenth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it would be in a code page with no `→`.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


@main.command(context_settings=_MINUS_SIGNS)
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
    from .frontends.terminal.playing import PlayCommand
    from .interpreter import roll_cached

    command = PlayCommand(["roll"], **options)
    command.show(roll_cached(" ".join(expression), command.chance))


@main.command()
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
    from .frontends.terminal.playing import PlayCommand, option_words, refuse_bare_values
    from .interpreter import load_cached

    loaded = load_cached(book)
    refuse_bare_values(options["arguments"], loaded.signature(name))
    command = PlayCommand(["run", book, name, *option_words(wait=wait, game=game, alone=alone)], **options)
    given, luck = command.given, command.chance
    command.show(
        command.play(lambda: loaded.run(name, given, wait=wait, game=game, alone=alone, save=save, **luck), loaded)
    )


@main.command()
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
    from .frontends.terminal.game import folder_among
    from .frontends.terminal.playing import PlayCommand, option_words
    from .interpreter import is_sheet_name, load_cached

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


@main.command()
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
    from .frontends.terminal.game import show_game
    from .frontends.terminal.playing import PlayCommand, option_words, refuse_repeats
    from .interpreter import load_cached

    refuse_repeats(away + back)
    command = PlayCommand(["game", book, folder, *option_words(away=away, back=back, end=end)], **options)
    loaded, given, luck = load_cached(book), command.given, command.chance
    run = command.play(lambda: loaded.game(folder, given, end=end, away=away, back=back, save=save, **luck), loaded)
    show_game(run, command)


@main.command()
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
    from .frontends.terminal.game import end_fight, folder_among, split_totals
    from .frontends.terminal.playing import PlayCommand, option_words, parse_arguments
    from .interpreter import load_cached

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


@main.command("next")
@click.argument("book")
@click.argument("folder", default=".")
@play_options
def next_(book: str, folder: str, save: bool, **options: Any) -> None:
    """Go on to the next turn of a fight.

    \b
    Example:
      houserule next coriolis party --save
    """
    from .frontends.terminal.playing import PlayCommand
    from .interpreter import load_cached

    command = PlayCommand(["next", book, folder], **options)
    command.show(command.play(lambda: load_cached(book).next_turn(folder, save=save, **command.chance)))


@main.command()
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
    from .frontends.terminal.playing import PlayCommand, option_words, refuse_repeats
    from .frontends.terminal.sheets import show_sheet
    from .interpreter import load_cached

    refuse_repeats(end)
    command = PlayCommand(["sheet", book, sheet, *option_words(end=end, game=game)], **options)
    loaded = load_cached(book)
    found = command.play(
        lambda: loaded.sheet(sheet, command.given, end=end, new=new, game=game, save=save or new, **command.chance),
        loaded,
    )
    show_sheet(found, command)


@main.command()
@click.argument("sheet", type=click.Path(readable=False))
@click.option("--last", "-n", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N runs.")
@json_option
def log(sheet: str, last: int | None, as_json: bool) -> None:
    """Retell the runs saved to a sheet, or in a folder.

    \b
    Example:
      houserule log ada.toml --last 3
    """
    from . import interpreter
    from .frontends.terminal.sheets import show_log

    show_log(interpreter.log(sheet, last=last), as_json)


@main.command()
@click.argument("sheet", type=click.Path(readable=False))
@json_option
def undo(sheet: str, as_json: bool) -> None:
    """Take back the last run saved to a sheet, or in a folder.

    Every sheet that the run changed is put back as it was, unless one has been edited since.

    \b
    Example:
      houserule undo ada.toml
    """
    from . import interpreter
    from .frontends.terminal.sheets import show_undone

    show_undone(*interpreter.undo(sheet), as_json)


@main.command()
@click.argument("sheet", type=click.Path(readable=False))
@json_option
def redo(sheet: str, as_json: bool) -> None:
    """Save again the run that was last undone.

    It has the same dice. A new save in the folder drops what could be redone.

    \b
    Example:
      houserule redo ada.toml
    """
    from . import interpreter
    from .frontends.terminal.sheets import show_undone

    show_undone(*interpreter.redo(sheet), as_json, is_redo=True)


@main.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for Tab completion.

    It completes books, rules and arguments.

    \b
    Example, for ~/.bashrc:
      eval "$(houserule completion bash)"
    """
    from .frontends.terminal.completing import script

    click.echo(script(main, shell))


@main.command()
@click.argument("books", metavar="BOOK...", nargs=-1, required=True)
@json_option
def check(books: tuple[str, ...], as_json: bool) -> None:
    """Find every mistake in a book, without running it.

    \b
    Example:
      houserule check coriolis
    """
    from .frontends.terminal.checking import check_books

    sys.exit(0 if check_books(books, as_json) else 1)


@main.command()
@click.argument("books", metavar="BOOK...", nargs=-1, required=True)
@json_option
def test(books: tuple[str, ...], as_json: bool) -> None:
    """Run a book's examples.

    \b
    Example:
      houserule test coriolis
    """
    from .frontends.terminal.checking import test_books

    sys.exit(0 if test_books(books, as_json) else 1)


@main.command()
@click.argument("book", required=False)
@click.argument("name", required=False)
@json_option
def show(book: str | None, name: str | None, as_json: bool) -> None:
    """List the books, all that is in one, or one thing in full.

    NAME is a rule, a table, a condition, a field, a constant, a choice, a record or a measure.

    \b
    Examples:
      houserule show
      houserule show coriolis
      houserule show coriolis critical_injury
    """
    from .frontends.showing import pages

    pages.show(book, name, as_json)


odds_options = with_options(
    click.option(
        "--of",
        multiple=True,
        metavar="EXPRESSION",
        help="What to find the odds of, as in victim.hp. Else, the result. Twice or more makes a cross-table.",
    ),
    click.option("--given", "tests", multiple=True, metavar="TEST", help="Count only the paths where this holds."),
    click.option("--causes", is_flag=True, help="Show what turned a yes/no --of to yes, and when."),
    click.option("--wait", metavar="TIME", help='Let time pass first, as in "3 turns".'),
    alert_option,
    game_option,
    alone_option,
    click.option(
        "--answer",
        "answers",
        multiple=True,
        help="Answer every question that can take this, as in yes. Of several, each takes the first that fits.",
    ),
    click.option(
        "--sweep",
        "sweeps",
        multiple=True,
        metavar="NAME=VALUES",
        help="Ask for each value of an argument, a field, `wait` or a name in dice: height=3m..30m, with a step "
        "height=3m..30m:3m, or a list victim.armor=0,2,5. Twice makes a grid.",
    ),
    click.option("--fractions", is_flag=True, help="Give the chances as fractions too."),
    click.option("--exact", is_flag=True, help="Work longer at following every path, and never sample."),
    click.option("--trials", type=click.IntRange(min=1), metavar="N", help="Sample this many trials."),
    click.option("--seed", type=click.IntRange(min=0), metavar="N", help="Repeat a sample."),
    click.option("--all", "every_row", is_flag=True, help="Give each outcome a row, however many there are."),
    json_option,
    click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet."),
    click.option("--plot", type=click.Path(path_type=Path), metavar="FILE", help="Also draw a .svg or .png picture."),
    click.option("--force", is_flag=True, help="Overwrite the picture if it is there."),
)


@main.command(context_settings=_MINUS_SIGNS)
@click.argument("words", metavar="DICE | BOOK NAME [ARGUMENT=VALUE]...", nargs=-1, required=True)
@odds_options
def odds(words: tuple[str, ...], **options: Any) -> None:
    """Find the odds of dice, a rule, a table or a condition.

    Every path is followed, so the odds are exact. Where there are too many states they are sampled, and the first
    line says so.

    \b
    Examples:
      houserule odds 4d6kh3
      houserule odds "(n)d6cs6" --sweep n=1..5
      houserule odds coriolis fall height=12m --of victim.hp
      houserule odds coriolis drown --wait "5 turns" --of victim.dead
      houserule odds coriolis fall --sweep height=3m..30m --of victim.broken --plot falls.svg
    """
    from .frontends.odds.asking import answer

    answer(words, 1, **options)


@main.command(context_settings=_MINUS_SIGNS)
@click.argument("words", metavar="BOOK OTHER... NAME [ARGUMENT=VALUE]... | DICE OTHER...", nargs=-1, required=True)
@odds_options
def compare(words: tuple[str, ...], **options: Any) -> None:
    """Set the odds of two or more books, or rolls, side by side.

    Each difference is from the first. A book ignores the fields, conditions and arguments that only the others have.

    \b
    Examples:
      houserule compare coriolis gritty.rules fall height=12m --of victim.dead
      houserule compare coriolis gritty.rules fall --sweep height=3m..30m:3m --of victim.dead
      houserule compare 3d6 4d6kh3
    """
    from .frontends.odds.asking import answer

    answer(words, 2, **options)


@main.command()
@click.argument("names", metavar="FILE...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file isn't tidy.")
def fmt(names: tuple[str, ...], check: bool) -> None:
    """Line up the tables and spacing in rule files.

    Each FILE is a .rules file, a folder of them, or the name of a shipped book.

    \b
    Example:
      houserule fmt gritty.rules
    """
    from .frontends.authoring.tidying import tidy_files

    sys.exit(0 if tidy_files(names, check) else 1)


@main.command()
@click.argument("file", metavar="FILE|FOLDER", type=click.Path(path_type=Path))
@click.option("--from", "book", metavar="BOOK", help="The book to change: a shipped one's name, or a path.")
@click.option("--force", is_flag=True, help="Overwrite the rule file if it exists. A sheet is never overwritten.")
def new(file: Path, book: str | None, force: bool) -> None:
    """Start a rule file, or a campaign's folder.

    With --from, a name that doesn't end in .rules is a folder, which gets house rules and a sample party.

    \b
    Examples:
      houserule new campaign --from srd5
      houserule new gritty.rules --from coriolis
    """
    from .frontends.authoring.starter import write_starter

    write_starter(file, book, force)


@main.command("import")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The .rules file to write, else it is printed.")
@click.option("--force", is_flag=True, help="Overwrite the output if it is there.")
@click.option(
    "--from",
    "form",
    type=click.Choice(["markdown", "csv", "xlsx", "text", "json", "foundry", "roll20"], case_sensitive=False),
    help="The files' format, where their names and contents don't show it.",
)
@click.option(
    "--numbers",
    type=click.Choice(["keys", "weights", "text"], case_sensitive=False),
    help="What a column of numbers means, where no die is named above it.",
)
@click.option("--roll-dice", is_flag=True, help='Roll dice that rows only print, as in "2d6 goblins".')
@click.option("--encoding", metavar="NAME", help="How the text was saved, such as windows-1252, if not as UTF-8.")
def import_(
    files: tuple[Path, ...],
    output: Path | None,
    force: bool,
    form: str | None,
    numbers: Literal["keys", "weights", "text"] | None,
    roll_dice: bool,
    encoding: str | None,
) -> None:
    """Turn random tables from other tools into a .rules file.

    Reads Markdown (Obsidian's and Pandoc's too), CSV, TSV, workbooks, pasted text with a key at the start of each row,
    Foundry VTT RollTables (files, or a pack's folder), 5etools and Datasworn JSON, and Roll20 TableExport text. A FILE
    of - is what you paste or pipe in.

    Rows are written as they are. If they have gaps or overlaps, or part of a table may be misread, the file is still
    written, the problems are shown, and the exit status is 1.

    \b
    Example:
      houserule import loot.csv encounters.md -o my_tables.rules
    """
    from .frontends.importing.command import run

    run(files, output, force=force, form=form, numbers=numbers, roll_dice=roll_dice, encoding=encoding)


_BY_ENDING = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "foundry"}


@main.command()
@click.argument("book")
@click.option(
    "--to",
    "form",
    type=click.Choice(["html", "markdown", "foundry", "roll20"], case_sensitive=False),
    help="The format. It may be left out where the output ends in .html, .md or .json.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The file to write, else it is printed. For Foundry, a folder, which gets a file for each table.",
)
@click.option(
    "--table", "tables", multiple=True, metavar="NAME", help="Only this table, and those it rolls on. Repeatable."
)
@click.option(
    "--foundry-version",
    type=click.IntRange(min=10),
    metavar="N",
    help="Write the layout of Foundry 13 and later, if N is 13 or more. The default is 10, which later ones upgrade.",
)
@click.option("--force", is_flag=True, help="Overwrite files that are there.")
def export(
    book: str, form: str | None, output: Path | None, tables: tuple[str, ...], foundry_version: int | None, force: bool
) -> None:
    """Write a book for printing, or for another tool.

    As a printable page or Markdown, or its rolled tables for Foundry VTT or Roll20.
    Tables keep their odds, and whatever a format can't carry is listed.

    \b
    Examples:
      houserule export coriolis --to html -o screen.html
      houserule export coriolis --to foundry -o foundry_tables
    """
    from .frontends.exporting.exporter import run

    form = form or _BY_ENDING.get(output.suffix.lower() if output else "")
    if form is None:
        raise click.UsageError("Say which format to write: --to html, markdown, foundry or roll20.")
    if foundry_version and form != "foundry":
        raise click.UsageError(f"--foundry-version is only for Foundry, and this writes {form}. Leave it out.")
    run(book, form, output, tables, force=force, foundry_version=foundry_version or 10)


@main.command()
@click.argument("book", required=False)
@click.argument("folder", default=".", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--port", type=click.IntRange(0, 65535), help="Listen on this port. Else 8020, or any if that is taken.")
@click.option("--no-open", is_flag=True, help="Only print the address; don't open a browser.")
def serve(book: str | None, folder: Path, port: int | None, no_open: bool) -> None:
    """Write rules and run a game, in your browser.

    FOLDER holds the party's sheets and house rules; without it, this folder does. Without BOOK, the page plays by
    the rules there, or offers a start. Its address has a secret in it, and works only on this computer.

    \b
    Example:
      houserule serve coriolis party
    """
    from .frontends.page.opening import open_table

    open_table(book, folder, port, in_browser=not no_open)


@main.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it unasked.
def lsp() -> None:
    """Serve an editor: problems as you type, and more.

    The editor starts this itself, and speaks the Language Server Protocol to it on standard input and output.

    \b
    Example:
      houserule lsp
    """
    from .frontends.editor.server import serve

    sys.exit(0 if serve() else 1)
