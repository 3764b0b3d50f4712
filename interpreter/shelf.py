"""Where books are: those that ship, and the files that make up a book at a path."""

import os
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import NamedTuple

from ..common.problems import FileError, listed, nearest

SHELF = Path(__file__).resolve().parent.parent / "rulebooks"
MAIN_FILE = "book.rules"
BookName = str | os.PathLike[str]


class Lookup(NamedTuple):
    """How a name led to a book. With no file edited, it may yet come to lead elsewhere: `use "base"` means
    `base.rules` only until there is a folder `base`.
    """

    find: Callable[[], Path]
    path: Path
    real_path: str
    files: tuple[str, ...] = ()
    """Those that were read; none if the book had been read already."""

    def still_holds(self) -> bool:
        return self.find() == self.path and os.path.realpath(self.path) == self.real_path


def shipped_books() -> list[str]:
    return sorted(path.parent.name for path in SHELF.glob(f"*/{MAIN_FILE}"))


def find_book(name: BookName) -> Path:
    """A shipped book's folder, or the user's own file or folder. A shipped name wins over `name` but not `./name`."""
    shipped = shipped_books()
    if isinstance(name, str) and name.lower() in shipped:
        return SHELF / name.lower()
    path = with_ending(Path(name))
    if os.path.exists(path):
        return path
    meant = nearest(str(name).lower(), [*shipped, *map(str, rule_files(path.parent))])
    mend = f"Did you mean `{meant}`?" if meant else f"Give a `.rules` file, a book's folder, or {listed(shipped)}."
    raise FileError(f"There is no book `{name}`.", mend)


def used_book(name: str, is_path: bool, folder: Path, unsaved: Container[str] = ()) -> Path:
    """The book that a `use` in a file of the folder names. `unsaved` is as for `book_files`."""
    if "\0" in name or name.replace("\\", "/").startswith("//"):
        raise FileError("This is not the path of a file on this computer.", "Copy the file here, and name that.")
    path = with_ending(Path(os.path.normpath(folder / name.replace("\\", "/"))))
    if is_path and (os.path.exists(path) or os.path.realpath(path) in unsaved):
        return whole_book(path)
    shipped = shipped_books()
    if name.lower() in shipped:
        return SHELF / name.lower()
    if is_path:
        meant = nearest(name, [it.name for it in rule_files(folder)])
        mend = f'Did you mean "{meant}"?' if meant else "A path starts from the folder of the file that uses it."
        raise FileError(f"There is no file {path}.", mend)
    meant = nearest(name, shipped)
    mend = f"Did you mean `{meant}`?" if meant else f"The shipped books are {listed(shipped, 'and')}."
    raise FileError(f"No book called `{name}` is shipped.", f'{mend} For a file, write `use "{name}.rules"`.')


def with_ending(path: Path) -> Path:
    longer = Path(f"{path}.rules")
    return longer if not os.path.exists(path) and os.path.exists(longer) else path


def is_rule_file(path: Path) -> bool:
    return path.suffix.lower() == ".rules"


def rule_files(folder: Path) -> list[Path]:
    """None, if the folder can't be listed."""
    try:
        return [it for it in folder.iterdir() if is_rule_file(it) and not it.name.startswith(".")]
    except (OSError, ValueError):
        return []


def whole_book(path: Path) -> Path:
    """The folder, for a file that is one of a folder's."""
    is_part = is_rule_file(path) and not os.path.isdir(path) and os.path.isfile(path.parent / MAIN_FILE)
    return path.parent if is_part else path


def book_files(path: Path, unsaved: Iterable[str] = ()) -> list[Path]:
    """`unsaved` has the real paths of files that count as there, though they may not be on disk yet."""
    if not os.path.isdir(path):
        return [path]
    folder = os.path.realpath(path)
    new = [path / os.path.basename(it) for it in unsaved if os.path.dirname(it) == folder]
    files = {*rule_files(path), *filter(is_rule_file, new)}
    if path / MAIN_FILE not in files:
        raise FileError(f"The folder {path} is not a book, as it has no {MAIN_FILE}.", "Add one, or name a file.")
    return sorted(files, key=lambda it: (it.name != MAIN_FILE, it.name))


def is_shipped(path: Path) -> bool:
    return SHELF in path.parents
