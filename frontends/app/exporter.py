"""What `houserule export --to app` does."""

import tempfile
from pathlib import Path

from ...common.problems import HouseruleError, counted, listed
from ...interpreter import GAME_FILE, SHELF, load
from ..files import refuse_to_overwrite, write_new
from ..page.game import Game
from ..terminal.output import echo_lines
from .contents import Extras, contents_of
from .page import app_page
from .runtime import read_runtime


def export_app(
    book: str, output: Path, party: Path | None, runtime: Path | None, extras: Extras, *, force: bool
) -> None:
    if output.suffix.lower() not in (".html", ".htm"):
        raise HouseruleError(f"A browser wouldn't open {output} as a page. Give it the ending `.html`.")
    refuse_to_overwrite(output, force=force)
    runtime_files = read_runtime(runtime) if runtime else {}
    with tempfile.TemporaryDirectory() as empty:
        game = Game(book, party or Path(empty))
        game.refresh()
        if game.problems:
            load(game.path)  # It raises them as `check` shows them.
        sheets = [it for it in game.files() if it != GAME_FILE]
        page = app_page(contents_of(game, extras), runtime_files).encode()
        files = game.playable().book.catalogue.files
    write_new(output, page, force=force)
    own = [Path(it).name for it in files if not Path(it).is_relative_to(SHELF.parent)]
    echo_lines(f"Wrote {output} ({len(page) / 1e6:.1f} MB), which plays by {game.path.name}.")
    if own[1:]:
        echo_lines(f"It has your rule files {listed(own, 'and')}.")
    if sheets:
        left_out = (
            "" if extras.journal else "the story so far" if extras.notes else "notes, comments or the story so far"
        )
        echo_lines(f"It has {counted(len(sheets), 'sheet')}{f', without {left_out}' if left_out else ''}.")
    if not runtime:
        echo_lines("Opening it needs the internet. With --runtime it doesn't.")
