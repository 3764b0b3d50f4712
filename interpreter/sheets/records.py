"""What a journal keeps of one saved run, and its form on disk: compressed JSON."""

import json
import os
import zlib
from pathlib import Path
from typing import NamedTuple, Self

from ...common.text import Encoding
from .disk import is_sheet_name
from .patches import Copy, Patch, patch

_MOST_BYTES = 200_000_000
_CODECS = ("utf_8", "utf_16_le", "utf_16_be", "cp1252")


class Entry(NamedTuple):
    """A saved run. `time` is in ISO 8601, `title` says what was run, and `dice` has every face in order.

    `sheets` names those that took part, of the folder whose log it is.
    """

    id: str
    time: str
    book: str
    title: str
    story: str
    dice: list[int]
    sheets: tuple[str, ...] = ()


class Change(NamedTuple):
    """A file that takes part in a save. `before` is None for a new one, and `after` for one that is deleted."""

    path: Path
    before: bytes | None
    after: bytes | None


class Reversal(NamedTuple):
    """How to take a change back. `before` and `after` are fingerprints, and a new file has no `patch`."""

    name: str
    before: str
    after: str
    patch: Patch | None

    @classmethod
    def of(cls, change: Change) -> Self:
        path, before, after = change
        return cls(
            path.name, fingerprint(before), fingerprint(after), None if before is None else patch(after or b"", before)
        )


class Record(NamedTuple):
    """All that tells of what is in the sheets."""

    book: str
    title: str
    story: str
    dice: list[int]
    reversals: list[Reversal]

    def to_bytes(self) -> bytes:
        texts = [it.encode(errors="replace").decode() for it in (self.book, self.title, self.story)]
        reversals = [
            [name, before, after, back and [back.steps, back.encoding.codec, back.encoding.mark.hex()]]
            for name, before, after, back in self.reversals
        ]
        return zlib.compress(json.dumps([*texts, self.dice, reversals], separators=(",", ":")).encode())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises ValueError unless `to_bytes` could have given it."""
        try:
            found = json.loads(zlib.decompressobj().decompress(data, _MOST_BYTES))
        except (TypeError, zlib.error, RecursionError):
            raise ValueError from None
        match found:
            case [str(book), str(title), str(story), list(dice), list(reversals)] if set(map(type, dice)) <= {int}:
                return cls(book, title, story, dice, [_reversal(it) for it in reversals])
        raise ValueError


def fingerprint(content: bytes | None) -> str:
    from hashlib import blake2b

    return "" if content is None else blake2b(content, digest_size=12).hexdigest()


def sheet_name(stored: object) -> str:
    """Raises ValueError unless it names a sheet in the journal's own folder."""
    name = os.fsdecode(stored) if isinstance(stored, str | bytes) else ""
    if Path(name).name != name or "\0" in name or not is_sheet_name(name):
        raise ValueError
    return name


def _reversal(found: object) -> Reversal:
    match found:
        case [name, str(before), str(after), None] if after:
            return Reversal(sheet_name(name), before, after, None)
        case [name, str(before), str(after), [list(steps), str(codec), str(mark)]] if codec in _CODECS:
            back = Patch([_step(it) for it in steps], Encoding(codec, bytes.fromhex(mark)))
            return Reversal(sheet_name(name), before, after, back)
    raise ValueError


def _step(found: object) -> Copy | str:
    match found:
        case str():
            return found
        case [int(skip), int(length)]:
            return Copy(skip, length)
    raise ValueError
