"""How a field or a condition is named from outside a book: `party[2].skill.pilot`, or `wound:2`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from .reading import plain_name

_T = TypeVar("_T")


@lru_cache(maxsize=1024)
def parts_of(key: str) -> tuple[str, ...]:
    """The names in a key, however they are joined or spelt: `Skill[Pilot]` is `skill.pilot`."""
    return tuple(map(plain_name, re.split(r"\]?[.\[]", key.strip().removesuffix("]"))))


def numbered(items: Sequence[_T], number: str) -> _T | None:
    """The item that a number from 1 names. With just one item, the number may be left out."""
    by_number = {str(position): item for position, item in enumerate(items, 1)}
    return by_number.get(number.strip() or ("1" if len(items) == 1 else ""))
