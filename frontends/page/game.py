"""A book and a folder of sheets, kept up with as they change on disk."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path
from threading import RLock

from ...common.problems import HouseruleError, Span
from ...interpreter import (
    MAIN_FILE,
    Book,
    BookError,
    content_of,
    find_book,
    is_device_name,
    load,
    whole_book,
)
from .cards import CardLayout
from .party import Party, digest
from .rule_files import RuleFile, book_for, described, house_file, is_own, label_of, located, rule_files_in
from .sheet_files import sheets_in
from .story_log import StoryLog

BOOK = "The book"
"""Stands among the names of sheets for the book's own version."""


class Edition:
    """The book as it was at one moment, with what the page works out from it."""

    def __init__(self, book: Book, folder: Path) -> None:
        self.book, self._folder = book.within(folder), folder
        self.version = digest([*self.book.catalogue.files.values()])
        self.layout = CardLayout(self.book, self.version)
        self.has_house_rules = len(self.book.catalogue.books) > 1

    @cached_property
    def plain(self) -> Book:
        """The book without its house rules."""
        return load(Path(next(iter(self.book.catalogue.books)))).within(self._folder)


class Game:
    """`edition` is the last that passed its check, and `problems` what is wrong with the book now.

    `path` is the book in force: the one that was named, or the folder's own rules. `stamps` changes with any rule file.
    """

    def __init__(self, book: str | None, folder: Path, load: Callable[[Path], Book] = load) -> None:
        self._load = load
        self._named, self.folder = None if book is None else find_book(book), Path(os.path.realpath(folder))
        self.path = book_for(self._named, self.folder)
        self.edition: Edition | None = None
        self.problems: list[str] = []
        self.first_problem: Span | None = None
        self.rule_files: dict[str, RuleFile] = {}
        self.set_aside: Path | None = None
        """House rules that are not in force, as they are for another book than the one that was named."""
        self.on_refresh: Callable[[], None] = lambda: None
        self.story_log = StoryLog(self.folder)
        self.stamps: frozenset[object] | None = None
        self.lock = RLock()
        self._watched = {self.folder, *(it if it.is_dir() else it.parent for it in [self._named] if it)}
        self._party: Party | None = None

    @property
    def house_file(self) -> Path:
        return house_file(self.path, self.folder)

    @property
    def has_no_book(self) -> bool:
        return not self._named and not os.path.lexists(self.path)

    @property
    def in_force(self) -> str:
        """In words, for the page and the terminal."""
        if self.has_no_book:
            return "No rules yet"
        path = located(whole_book(self.path))
        own = is_own(path, self.folder)
        name = label_of(self.house_file, self.folder) if own else path.name
        if self.problems:
            return f"Paused, as {name} has problems"
        aside = f", as {self.set_aside.name} doesn't use it" if self.set_aside else ""
        return f"Playing by {name}" if own else f"Playing by {name} alone{aside}"

    def refresh(self, *, surely: bool = False) -> None:
        """The stamps are taken before the book is read, so that a file saved meanwhile is read again."""
        with self.lock:
            while (stamps := _stamps(self._watched)) != self.stamps or surely:
                self.stamps, surely = stamps, False
                files = [located(it) for it in self._read() if it]
                self._watched |= {it.parent for it in files}
                own = [] if self.has_no_book else [self.house_file]
                self.rule_files = described([*own, *rule_files_in(self.folder), *files], self.folder)
                self.on_refresh()

    def _read(self) -> list[str]:
        """Gives the files that it is known to depend on."""
        self.path, self.set_aside, self.first_problem = book_for(self._named, self.folder), None, None
        if self.has_no_book:
            self.edition, self.problems = None, []
            return []
        try:
            book = self._load(self.path)
            if self._named and self.path != self._named and not _uses(book, self._named):
                self.path, self.set_aside = self._named, self.path
                book = self._load(self.path)
            self.edition, self.problems, blamed = Edition(book, self.folder), [], []
        except BookError as error:
            errors = [it for it in error.problems if it.severity == "error"]
            self.problems, self.first_problem = [*map(str, errors)], errors[0].span
            blamed = [it.span.file for it in error.problems]
        except HouseruleError as error:
            self.problems, blamed = [str(error)], []
        # The first of a book's files holds the built-in units.
        return [*blamed, *list(self.edition.book.catalogue.files if self.edition else ())[1:]]

    def playable(self) -> Edition:
        """Nothing is played by rules that the GM has since changed."""
        self.refresh()
        if self.has_no_book:
            raise HouseruleError("There are no rules in this folder yet. Choose how to start.")
        if self.problems or not self.edition:
            raise HouseruleError("The book has problems, so nothing was done. Mend them, and try again.")
        return self.edition

    def files(self) -> list[str]:
        return sheets_in(self.folder)

    def file_for(self, name: str) -> str:
        """For a new character: one that isn't taken, and that any computer allows."""
        stem = re.sub(r"\W+", "_", name.lower()).strip("_")[:40] or "character"
        taken = {it.name.lower() for it in self.folder.iterdir()}
        files = (f"{stem}{f'_{number}' if number > 1 else ''}.toml" for number in count(1))
        return next(it for it in files if it not in taken and not is_device_name(it))

    def versions(self, files: Iterable[str] | None = None) -> dict[str, str]:
        """Of those that are the folder's sheets, or of all. One changes with the sheet's bytes, and with the book."""
        sheets = self.files()
        wanted = set(sheets if files is None else files)
        found = {BOOK: self.edition.version} if self.edition and BOOK in wanted else {}
        for file in filter(wanted.__contains__, sheets):
            content = None
            with suppress(OSError):  # Its card tells why.
                content = content_of(self.folder / file)
            found[file] = digest(self.edition and self.edition.version, content)
        return found

    def require_unchanged(self, seen: Mapping[str, str]) -> None:
        now = self.versions(seen)
        for file, version in seen.items():
            if now.get(file, "") != version:
                raise HouseruleError(f"{file} has just changed, so nothing was done. Look, and try again.")

    def party(self) -> Party:
        """Ask only once there is an `edition`."""
        with self.lock:
            assert self.edition
            earlier, layout, versions = self._party, self.edition.layout, self.versions()
            if not earlier or earlier.versions != versions or earlier.layout is not layout:
                earlier = self._party = Party(layout, versions, earlier)
            return earlier


def _uses(book: Book, other: Path) -> bool:
    files = [Path(os.path.realpath(it)) for it in book.catalogue.files]
    return any(Path(os.path.realpath(other)) in (it, it.parent) for it in files)


def _stamps(folders: Iterable[Path]) -> frozenset[object]:
    found = set()
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.lower().endswith(".rules"):
                    with suppress(OSError):
                        found.add((entry.path, entry.stat().st_mtime_ns, entry.stat().st_size))
                elif os.path.isfile(Path(entry.path, MAIN_FILE)):  # A `use` may have come to mean this folder.
                    found.add((entry.path, 0, 0))
    return frozenset(found)
