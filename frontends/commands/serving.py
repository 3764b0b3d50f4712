"""Commands that serve a browser, an editor or a shell."""

import sys
from pathlib import Path

import click

from .options import Command


@click.command(cls=Command)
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
    from ..page.opening import open_table

    open_table(book, folder, port, in_browser=not no_open)


@click.command(cls=Command)
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it unasked.
def lsp() -> None:
    """Serve an editor: problems as you type, and more.

    The editor starts this itself, and speaks the Language Server Protocol to it on standard input and output.

    \b
    Example:
      houserule lsp
    """
    from ..editor.server import serve

    sys.exit(0 if serve() else 1)


@click.command(cls=Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a script for Tab completion.

    It completes books, rules and arguments.

    \b
    Example, for ~/.bashrc:
      eval "$(houserule completion bash)"
    """
    from ..terminal.completing import script

    click.echo(script(click.get_current_context().find_root().command, shell))
