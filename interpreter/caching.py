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
_MOST_KEPT = 30
"""Expressions of one book in one process. A long sweep would only write files for its next steps to push out."""


def cached(kind: str, key: str, make: Callable[[], tuple[Book, _T]]) -> tuple[Book, _T]:
    """A book, and something that goes with it."""
    mark = key, _program_files()
    if found := book_from(read_cache(kind, key), mark, make):
        return found
    book, extra = make()
    with suppress(Exception):
        write_cache(kind, key, *parts_of(book, extra, Format(mark, pickle.Pickler, book.program.compile)))
    return book_from(read_cache(kind, key), mark, make) or (book, extra)


class Format(NamedTuple):
    """A book is read back only by one who gives the same `mark`."""

    mark: object
    pickler: type[pickle.Pickler]
    compile: Callable[[str], Compiled]


@collector_paused()
def parts_of(book: Book, extra: object, format: Format) -> list[bytes]:
    """There are three. The last two are read only if they are wanted, and refer to the objects of the first.

    1. What the book was made from, and what it takes to play it.
    2. Each routine packed apart, for odds to unpack those that they need.
    3. As much of the checker's model as it takes to check an expression.
    """
    from .checking.outside import TRIMMING

    files = _book_files(lookups := [it for volume in book.checked.volumes for it in volume.lookups])
    now = {name: split_lines(decode(content, name)) for name, _, content in files}
    if now != {name: book.catalogue.files[name] for it in lookups for name in it.files}:
        raise HouseruleError("One of the book's files has just been saved, added or removed. Try again.")
    book.compile_field_readers()
    program = book.program
    functions = [name for name in program.source() if not name.startswith("example ")]
    compiled = {program.names.function(name): format.compile(name) for name in functions}
    writer = format.pickler(first := io.BytesIO())
    writer.dump((lookups, (format.mark, files)))
    writer.dump((os.urandom(8).hex(), book.catalogue, program.names, compiled, book.field_readers, extra))
    packed = _Packer(dict(writer.memo.copy().values()), format.pickler).packed
    routines = {name: zlib.compress(packed(program.routine(name)), 1) for name in functions}
    return [first.getvalue(), packed(routines), packed(book.checked.model, TRIMMING)]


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
        if len(self._expressions) < _MOST_KEPT:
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
            key = f"{self._stamp} {expression.function}"
            write_cache("expression", key, ascii(key).encode(), _Packer(self._shared()).packed((expression, routine)))


class _Packer:
    """Pickles what belongs to a book. An object of the first part of its file is referred to by number, not copied."""

    def __init__(self, shared: Mapping[int, object], pickler: type[pickle.Pickler] = pickle.Pickler) -> None:
        self._pickler = pickler
        self._numbers = {id(it): number for number, it in shared.items()}
        # Pickle consults this for no text, number or plain container. Copies of those do no harm, and are quick.
        kinds = {type(it) for it in shared.values() if not isinstance(it, type)}
        self._reducers: dict[type, Callable[[object], Value]] = dict.fromkeys(kinds, self._reduce)

    def _reduce(self, it: object) -> Value:
        number = self._numbers.get(id(it))
        return it.__reduce_ex__(pickle.DEFAULT_PROTOCOL) if number is None else (_shared, (number,))

    def packed(self, value: object, reducers: Mapping[type, Callable[[object], Value]] | None = None) -> bytes:
        writer = self._pickler(data := io.BytesIO())
        writer.dispatch_table = {**self._reducers, **(reducers or {})}
        writer.dump(value)
        return data.getvalue()


def _shared(number: int) -> object:
    """Only its name is used: the unpacker gives the real one."""
    raise NotImplementedError


class _Unpacker(pickle.Unpickler):
    shared: dict[int, object]

    def persistent_load(self, pid: str) -> str:
        """A format's pickler may put another text in place of one."""
        return pid

    def find_class(self, module: str, name: str) -> Value:
        found = super().find_class(module, name)
        return self.shared.__getitem__ if found is _shared else found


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
