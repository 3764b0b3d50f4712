"""Where things are among the browser's own files, which Pyodide keeps in memory."""

import json
from pathlib import Path
from typing import NamedTuple, Self

LIBRARY = "/lib/python3.14/site-packages"
PACKAGE = f"{LIBRARY}/houserule"
CACHE = "/cache"
READY_BOOK = f"{CACHE}/sent-book"
"""This and the parser are made at export, as they would take seconds to make here."""
GAME = "/game"
"""The user's books and sheets. This alone is kept in the browser's storage."""
SETTINGS_FILE = ".app.json"


class Settings(NamedTuple):
    """What `houserule serve` would be given: a shipped book's name or a path, and the folder. Paths start at `GAME`."""

    book: str
    folder: str

    @classmethod
    def read(cls) -> Self:
        return cls(**json.loads(Path(GAME, SETTINGS_FILE).read_bytes()))

    def to_bytes(self) -> bytes:
        return json.dumps(self._asdict()).encode()

    def write(self) -> None:
        Path(GAME, SETTINGS_FILE).write_bytes(self.to_bytes())

    def book_in(self, root: Path) -> str:
        return str(root / self.book) if self.book.startswith("./") else self.book
