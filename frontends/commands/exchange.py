"""Commands that bring tables in from other tools, and write books out for them."""

from pathlib import Path
from typing import Literal

import click

from .options import Command


@click.command("import", cls=Command)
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
    from ..importing.command import run

    run(files, output, force=force, form=form, numbers=numbers, roll_dice=roll_dice, encoding=encoding)


_FOLDER = click.Path(path_type=Path)
_BY_ENDING = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "foundry"}


@click.command(cls=Command)
@click.argument("book")
@click.option(
    "--to",
    "form",
    type=click.Choice(["html", "markdown", "foundry", "roll20", "app"], case_sensitive=False),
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
@click.option("--party", type=_FOLDER, metavar="FOLDER", help="For an app: put in this folder's sheets.")
@click.option("--with-notes", is_flag=True, help="For an app: keep the sheets' notes and comments.")
@click.option("--with-journal", is_flag=True, help="For an app: keep the story so far. It needs --with-notes.")
@click.option(
    "--runtime",
    type=_FOLDER,
    metavar="FOLDER",
    help="For an app: put in this copy of Pyodide, so it needs no internet.",
)
@click.option("--force", is_flag=True, help="Overwrite files that are there.")
def export(
    book: str,
    form: str | None,
    output: Path | None,
    tables: tuple[str, ...],
    foundry_version: int | None,
    party: Path | None,
    with_notes: bool,
    with_journal: bool,
    runtime: Path | None,
    force: bool,
) -> None:
    """Write a book for a friend, for printing, or for another tool.

    As an app, which is one HTML file that plays the whole game in a browser, with nothing to install.
    Or as a printable page or Markdown, or its rolled tables for Foundry VTT or Roll20.
    Tables keep their odds, and whatever a format can't carry is listed.

    \b
    Examples:
      houserule export house.rules --to app -o game.html --party .
      houserule export coriolis --to html -o screen.html
      houserule export coriolis --to foundry -o foundry_tables
    """
    form = form or _BY_ENDING.get(output.suffix.lower() if output else "")
    if form is None:
        raise click.UsageError("Say which format to write: --to app, html, markdown, foundry or roll20.")
    if foundry_version and form != "foundry":
        raise click.UsageError(f"--foundry-version is only for Foundry, and this writes {form}. Leave it out.")
    for_app = {"--party": party, "--runtime": runtime, "--with-notes": with_notes, "--with-journal": with_journal}
    if form != "app":
        from ..exporting.exporter import run

        if given := next((it for it in for_app if for_app[it]), None):
            raise click.UsageError(f"{given} is only for an app, and this writes {form}. Add --to app.")
        return run(book, form, output, tables, force=force, foundry_version=foundry_version or 10)
    from ..app.contents import Extras
    from ..app.exporter import export_app

    if not output:
        raise click.UsageError("Name the file to write, as in `-o game.html`.")
    if tables:
        raise click.UsageError("An app has the whole book. Leave out --table.")
    if (with_notes or with_journal) and not party:
        raise click.UsageError("Notes and the journal belong to sheets. Name their folder with --party.")
    export_app(book, output, party, runtime, Extras(bool(party), with_notes, with_journal), force=force)
