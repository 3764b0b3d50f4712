"""A book's problems. Finding them takes nothing that plays it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from ..common.problems import Problem
from .shelf import BookName, find_book

if TYPE_CHECKING:
    from .checking.book import Checked


def check(book: BookName) -> list[Problem]:
    """Every error and warning."""
    return examine(find_book(book), {}).problems


def examine(path: Path, texts: Mapping[Path, str]) -> Checked:
    """All that is known of a book, mistakes or not. `texts` stand in for the files at their paths, as in an editor."""
    from .checking.book import Checked

    return Checked(path, texts)
