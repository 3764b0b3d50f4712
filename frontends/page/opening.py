"""What `houserule serve` does: starts the server, and tells the GM where it is."""

import atexit
import sys
import tempfile
import threading
import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..terminal.output import echo_lines
from .game import Game
from .secret import kept_secret
from .server import listen, serve

_SECONDS_TO_OPEN = 60


def open_table(book: str | None, folder: Path, port: int | None, *, in_browser: bool) -> None:
    game = Game(book, folder)
    with listen(port) as listener:
        secret = kept_secret()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/{secret}/"
        echo_lines(f"The table is at {address} (Ctrl+C stops it).")
        game.on_refresh = _teller(game)
        if sys.stdout.isatty() and in_browser:
            threading.Thread(target=open_in_browser, args=[address], daemon=True).start()
        serve(game, listener, secret)


def _teller(game: Game) -> Callable[[], None]:
    """Says which rules are in force, and again whenever that changes."""
    told = ""

    def tell() -> None:
        nonlocal told
        if told != (told := game.in_force):
            with suppress(OSError):  # The terminal may have gone.
                echo_lines(f"{told}.")

    return tell


def open_in_browser(address: str) -> None:
    """Other accounts can read a browser's command line, so it is given a private file that leads to the address.

    That is in the home folder for a minute, as a sandboxed browser can't read hidden or temporary folders.
    """
    with suppress(OSError):  # The address has been printed too.
        descriptor, name = tempfile.mkstemp(".html", "houserule-", Path.home())
        remove = atexit.register(lambda: Path(name).unlink(missing_ok=True))
        with open(descriptor, "w", encoding="utf-8") as file:
            file.write(f'<!doctype html><meta http-equiv="refresh" content="0; url={address}">')
        webbrowser.open(Path(name).as_uri())
        time.sleep(_SECONDS_TO_OPEN)
        remove()
