"""The folder's rule files: which of them the page may write, and which book it plays by."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...common.problems import HouseruleError, Span
from ...common.text import read_bytes
from ...interpreter import MAIN_FILE, SHELF, whole_book
from ..files import HOUSE_RULES
from .party import digest
from .sheet_files import listing


class RuleFile(NamedTuple):
    """One's own is named from the folder, and any other by its whole path. `version` is empty if it isn't there."""

    name: str
    label: str
    is_own: bool
    version: str


def located(path: str | Path) -> Path:
    """By the real path of its folder. If it is itself a link, that is not followed."""
    path = Path(os.path.abspath(path))
    return Path(os.path.realpath(path.parent), path.name)


def is_own(path: Path, folder: Path) -> bool:
    """Whether the page may write there: in the folder, by no link, and not hidden or in a shipped book."""
    if not path.is_relative_to(folder) or path.is_relative_to(SHELF) or Path(os.path.realpath(path)) != path:
        return False
    return not any(part.startswith(".") for part in path.relative_to(folder).parts)


def rule_files_in(folder: Path) -> list[Path]:
    """But for hidden files and links."""
    with suppress(OSError):
        names, _ = listing(folder)
        return [folder / it for it in sorted(names) if it.lower().endswith(".rules")]
    return []


def book_for(named: Path | None, folder: Path) -> Path:
    """The folder's house rules take the place of a book from elsewhere. With none named, the path may not exist yet."""
    files, house = rule_files_in(folder), folder / HOUSE_RULES
    is_book = folder / MAIN_FILE in files
    if named is None:
        return folder if is_book else files[0] if len(files) == 1 else house
    return house if house in files and not is_book and not is_own(located(whole_book(named)), folder) else named


def house_file(book: Path, folder: Path) -> Path:
    """Where changes go: in the book itself if that is in the folder."""
    path = located(whole_book(book))
    main = path / MAIN_FILE if os.path.isdir(path) else path
    return main if is_own(main, folder) else folder / HOUSE_RULES


def name_of(path: Path, folder: Path) -> str:
    return path.relative_to(folder).as_posix() if is_own(path, folder) else str(path)


def label_of(path: Path, folder: Path) -> str:
    """As `house.rules`, or with its folder for a file from elsewhere: `cliffs/book.rules`."""
    return name_of(path, folder) if is_own(path, folder) else f"{path.parent.name}/{path.name}"


def place_of(span: Span, folder: Path) -> dict[str, object]:
    """For the editor to go to."""
    path = located(span.file)
    return {"file": name_of(path, folder), "label": label_of(path, folder), "line": span.line}


def version_of(content: bytes | None) -> str:
    return "" if content is None else digest(content)


def described(paths: Iterable[Path], folder: Path) -> dict[str, RuleFile]:
    found = {}
    for path in dict.fromkeys(paths):
        name = name_of(path, folder)
        found[name] = RuleFile(name, label_of(path, folder), is_own(path, folder), version_of(rule_bytes(path)))
    return found


def rule_bytes(path: Path) -> bytes | None:
    """None unless it is a rule file that can be read."""
    with suppress(HouseruleError):
        if os.path.isfile(path) and os.path.realpath(path).lower().endswith(".rules"):
            return read_bytes(path)
    return None
