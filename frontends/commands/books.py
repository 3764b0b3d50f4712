"""Commands for reading and writing books."""

import sys
from pathlib import Path

import click

from .options import Command, json_option


@click.command(cls=Command)
@click.argument("books", metavar="BOOK...", nargs=-1, required=True)
@json_option
def check(books: tuple[str, ...], as_json: bool) -> None:
    """Find every mistake in a book, without running it.

    \b
    Example:
      houserule check coriolis
    """
    from ..terminal.checking import check_books

    sys.exit(0 if check_books(books, as_json) else 1)


@click.command(cls=Command)
@click.argument("books", metavar="BOOK...", nargs=-1, required=True)
@json_option
def test(books: tuple[str, ...], as_json: bool) -> None:
    """Run a book's examples.

    \b
    Example:
      houserule test coriolis
    """
    from ..terminal.checking import test_books

    sys.exit(0 if test_books(books, as_json) else 1)


@click.command(cls=Command)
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
    from ..showing import pages

    pages.show(book, name, as_json)


@click.command(cls=Command)
@click.argument("names", metavar="FILE...", nargs=-1, required=True)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file isn't tidy.")
def fmt(names: tuple[str, ...], check: bool) -> None:
    """Line up the tables and spacing in rule files.

    Each FILE is a .rules file, a folder of them, or the name of a shipped book.

    \b
    Example:
      houserule fmt gritty.rules
    """
    from ..authoring.tidying import tidy_files

    sys.exit(0 if tidy_files(names, check) else 1)


@click.command(cls=Command)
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
    from ..authoring.starter import write_starter

    write_starter(file, book, force)
