"""A checked book as bytes that another version of Python can open, on another computer. It is the cache's own format,
with Python as text in place of compiled code, and with every path moved to where its file will be."""

import os
import pickle
from collections.abc import Mapping
from functools import partial
from pathlib import Path, PurePath

from .book import Book
from .caching import Format, book_from, parts_of
from .values.types import Value


def ported(book: Book, folders: Mapping[Path, str]) -> bytes:
    """`folders` has where each will be. Between them they hold all the book's files, and Houserule's own."""

    def moved(text: str) -> str:
        """A path may also end a text, as in the name of a hook's function."""
        for old, new in folders.items():
            before, found, after = f"{text}{os.sep}".partition(f"{old}{os.sep}")
            if found:
                return before + f"{new}/{after}".replace(os.sep, "/")[:-1]
        return text

    class Mover(pickle.Pickler):
        def persistent_id(self, obj: object) -> str | None:
            return new if type(obj) is str and (new := moved(obj)) is not obj else None

        def reducer_override(self, obj: object) -> Value:
            return (Path, (moved(str(obj)),)) if isinstance(obj, PurePath) else NotImplemented

    format = Format(moved(str(book.checked.volumes[-1].path)), Mover, partial(book.program.as_text, moved=moved))
    return pickle.dumps(parts_of(book, None, format))


def unported(data: bytes, path: Path) -> Book | None:
    """None unless it is the book at that path, as its files are now. Opening it runs code: it must be our own."""
    found = book_from(iter(pickle.loads(data)), str(path), lambda: (Book.read(path), None))
    return found and found[0]
