"""Keeps checked and compiled books in the user's cache folder, so that a command needn't check them again."""

from __future__ import annotations

import io
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from threading import RLock
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from ..common.cache import read_cache, write_cache
from ..common.memory import collector_paused
from ..common.problems import HouseruleError
from ..common.text import decode, split_lines
from .book import Book, Expression
from .compiling.program import Compiled, Program
from .core import names
from .shelf import SHELF, Lookup, book_files
from .values import types as t
from .values.types import Value

if TYPE_CHECKING:
    from .checking.model import Model
    from .compiling.steps import Routine

_T = TypeVar("_T")


def cached(kind: str, key: str, make: Callable[[], tuple[Book, _T]]) -> tuple[Book, _T]:
    """A book, and something that goes with it."""
    mark = key, _program_files()
    if found := book_from(read_cache(kind, key), mark, make):
        return found
    book, extra = make()
    with suppress(Exception):
        write_cache(kind, key, *parts_of(book, extra, Format(mark, Packer, book.program.compile)))
    return book_from(read_cache(kind, key), mark, make) or (book, extra)


class Format(NamedTuple):
    """A book is read back only by one who gives the same `mark`."""

    mark: object
    packer: type[Packer]
    compile: Callable[[str], Compiled]


@collector_paused()
def parts_of(book: Book, extra: object, format: Format) -> list[bytes]:
    """There are three. The last two are read only if they are wanted, and refer to the objects of the first.

    1. What the book was made from, and what it takes to play it.
    2. Each routine packed apart, for odds to unpack those that they need.
    3. As much of the checker's model as it takes to check an expression.
    """
    files = _book_files(lookups := [it for volume in book.checked.volumes for it in volume.lookups])
    now = {name: split_lines(decode(content, name)) for name, _, content in files}
    if now != {name: book.catalogue.files[name] for it in lookups for name in it.files}:
        raise HouseruleError("One of the book's files has just been saved, added or removed. Try again.")
    book.compile_field_readers()
    program = book.program
    functions = [name for name in program.source() if not name.startswith("example ")]
    compiled = {program.names.function(name): format.compile(name) for name in functions}
    writer = format.packer(first := io.BytesIO())
    writer.dump((lookups, (format.mark, files)))
    writer.dump((os.urandom(8).hex(), book.catalogue, program.names, compiled, book.field_readers, extra))
    shared = {id(it): number for number, it in writer.memo.copy().values()}
    routines = {it: zlib.compress(_packed(program.routine(it), shared, format.packer), 1) for it in functions}
    return [first.getvalue(), *(_packed(it, shared, format.packer) for it in (routines, book.checked.model))]


def book_from(parts: Iterator[bytes], mark: object, make: Callable[[], tuple[Book, _T]]) -> tuple[Book, _T] | None:
    with suppress(Exception), collector_paused():  # Whatever is wrong with the cache, the book is made afresh.
        reader = _Unpacker(io.BytesIO(next(parts)))
        lookups, inputs = reader.load()
        if inputs == (mark, _book_files(lookups)) and all(it.still_holds() for it in lookups):
            stamp, catalogue, names, compiled, readers, extra = reader.load()
            rest, whole = _Rest(stamp, reader, parts), cache(lambda: make()[0])
            program = Program(lambda: rest.model().functions, names, compiled, rest.routine)
            book = _CachedBook(catalogue, program, lambda: whole().checked, readers)
            book.rest = rest
            return book, extra
    return None


class _CachedBook(Book):
    """The cache has neither the tree nor the examples. For those, the book is read again."""

    rest: _Rest

    def whole(self) -> Book:
        return Book.of(self.checked)

    def _new_expression(self, text: str, wanted: t.Type | None, variables: list[t.Slot]) -> Expression:
        name = names.expression(text, wanted, variables)
        if found := self.rest.expression(name):
            return found
        from .checking.outside import check_expression

        found = Expression.of(check_expression(self.rest.model(), text, wanted, variables))
        self.rest.keep_expression(found, self.program.routine(name))
        return found


class _Rest:
    """What playing doesn't need: the last two parts of a book's file, and a file for each expression that was checked.

    `stamp` is new each time that a book is written, so an expression is only ever read with the book that it was for.
    """

    def __init__(self, stamp: str, first: pickle.Unpickler, parts: Iterator[bytes]) -> None:
        self._stamp, self._parts, self._lock = stamp, parts, RLock()
        self._shared = cache(lambda: cast(dict[int, object], first.memo.copy()))
        self._packed: dict[str, bytes] | None = None
        self._model: Model | None = None
        self._expressions: dict[str, Routine] = {}

    def _next_part(self) -> Value:
        try:
            return _unpacked(next(self._parts), self._shared())
        except (OSError, StopIteration) as error:
            raise HouseruleError(f"Can't read the cached copy of this book: {error}. Try again.") from None

    def _routines(self) -> dict[str, bytes]:
        with self._lock:
            if self._packed is None:
                self._packed = self._next_part()
            return self._packed

    def routine(self, name: str) -> Routine | None:
        if name in self._expressions or not (packed := self._routines().get(name)):
            return self._expressions.get(name)
        return cast("Routine", _unpacked(zlib.decompress(packed), self._shared()))

    def model(self) -> Model:
        with self._lock:
            self._routines()
            if self._model is None:
                self._model = self._next_part()
            return self._model

    def expression(self, name: str) -> Expression | None:
        with suppress(Exception):
            parts = read_cache("expression", key := f"{self._stamp} {name}")
            if next(parts) == ascii(key).encode():
                found, self._expressions[name] = _unpacked(next(parts), self._shared())
                return cast(Expression, found)
        return None

    def keep_expression(self, expression: Expression, routine: Routine) -> None:
        with suppress(Exception):
            key, shared = f"{self._stamp} {expression.function}", {id(it): at for at, it in self._shared().items()}
            write_cache("expression", key, ascii(key).encode(), _packed((expression, routine), shared))


class Packer(pickle.Pickler):
    shared: Mapping[int, int] = MappingProxyType({})
    """By id, the number of each object of the first part. It is referred to, not copied."""

    def persistent_id(self, obj: object) -> int | str | None:
        return self.shared.get(id(obj))

    def reducer_override(self, obj: object) -> Value:
        from .checking.outside import trimmed

        return trimmed(obj)


class _Unpacker(pickle.Unpickler):
    shared: dict[int, object]

    def persistent_load(self, pid: int | str) -> object:
        """A text stands for itself."""
        return pid if isinstance(pid, str) else self.shared[pid]


def _packed(value: object, shared: dict[int, int], packer: type[Packer] = Packer) -> bytes:
    writer = packer(data := io.BytesIO())
    writer.shared = shared
    writer.dump(value)
    return data.getvalue()


@collector_paused()
def _unpacked(data: bytes, shared: dict[int, object]) -> Value:
    reader = _Unpacker(io.BytesIO(data))
    reader.shared = shared
    return reader.load()


def _program_files() -> tuple[str, list[tuple[str, int]]]:
    folders, files = [str(SHELF.parent / it) for it in ("common", "grammar", "interpreter")], []
    for folder in folders:
        for entry in os.scandir(folder):
            if entry.is_file():
                files.append((entry.path, entry.stat().st_mtime_ns))
            elif entry.name != "__pycache__":
                folders.append(entry.path)
    return sys.version, sorted(files)


def _book_files(lookups: list[Lookup]) -> list[tuple[str, str, bytes]]:
    """Each file's name, where it really is, and its bytes."""
    files = [file for book in dict.fromkeys(it.path for it in lookups if it.files) for file in book_files(book)]
    return [(str(file), os.path.realpath(file), file.read_bytes()) for file in files]
