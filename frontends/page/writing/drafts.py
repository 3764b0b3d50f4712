"""Unsaved text, and the book that it would make."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from ....common import limits
from ....interpreter import Book, HouseruleError, examine, is_device_name
from ..game import Edition, Game
from ..rule_files import is_own

Texts = tuple[tuple[Path, str], ...]


def own_path(game: Game, name: str) -> Path:
    """Raises unless it is a rule file that the page may write. It need not be there yet."""
    path = game.folder / name
    is_rule_file = path.suffix.lower() == ".rules" and "\0" not in name and not is_device_name(path.name)
    if not (is_rule_file and is_own(path, game.folder) and path.parent.is_dir()):
        raise HouseruleError(
            f"The page can't write `{name}`. It writes only rule files in its own folder, and no links."
        )
    return path


def texts_of(game: Game, drafts: Mapping[str, str]) -> Texts:
    for name, text in drafts.items():
        if len(text) > limits.FILE_BYTES:
            raise HouseruleError(f"{name} is over the limit of {limits.FILE_BYTES:,} bytes. Split it up.")
    return tuple((own_path(game, name), text) for name, text in sorted(drafts.items()))


def book_path(game: Game, texts: Texts) -> Path:
    """The one that would be in force, once the texts were saved."""
    return game.house_file if game.house_file in dict(texts) and not game.set_aside else game.path


def drafted(game: Game, drafts: Mapping[str, str]) -> Edition:
    game.refresh()
    texts = texts_of(game, drafts)
    return Edition(passed(book_path(game, texts), texts, game.stamps), game.folder)


@lru_cache(maxsize=1)
def passed(path: Path, texts: Texts, stamps: object) -> Book:
    """A form, its odds and the examples share one check, until the texts or the disk's `stamps` change."""
    checked = examine(path, dict(texts))
    if any(it.severity == "error" for it in checked.problems):
        raise HouseruleError("Mend the problems in the editor first.")
    return Book.of(checked)
