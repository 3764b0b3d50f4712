"""Rule files from the disk and back. The page's text has plain line ends; the file keeps its own, and its encoding."""

import os
import re
from collections import Counter
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from ....common import limits
from ....common.text import Decoded, Encoding, decode, decode_for_editing, read_bytes
from ....interpreter import MAIN_FILE, SHELF, HouseruleError, whole_book
from ...authoring.new_books import empty_house_rules
from ...files import rewrite, write_new
from ..action import Action
from ..game import Game
from ..rule_files import is_own, label_of, rule_bytes, version_of
from ..views import Reply
from .drafts import own_path

_LINE_END = re.compile("\r\n|\r|\n")


def readable_path(game: Game, name: str) -> Path:
    """One of the folder's own, one that the book is made of, or a shipped one."""
    return Path(name) if is_only_to_read(game, name) else own_path(game, name)


def is_only_to_read(game: Game, name: str) -> bool:
    if file := game.rule_files.get(name):
        return not file.is_own and bool(file.version)
    return Path(name) in SHELF.glob("*/*.rules")


def saved_text(game: Game, path: Path) -> tuple[str, str]:
    """With its version. House rules that aren't there yet have the lines that they will start with."""
    if (content := _content(path)) is not None:
        return _LINE_END.sub("\n", decode(content, path.name)), version_of(content)
    if path != game.house_file or whole_book(game.path) == whole_book(path):
        return "", ""
    title = game.edition.book.catalogue.title if game.edition else game.path.stem
    return empty_house_rules(game.path, title, game.folder), ""


def _content(path: Path) -> bytes | None:
    """Raises for a file that is there but can't be read, so that it is never taken for a missing one."""
    if not os.path.lexists(path):
        return None
    if (content := rule_bytes(path)) is None and not os.path.isfile(path):
        raise HouseruleError(f"{path.name} is not a rule file.")
    return read_bytes(path) if content is None else content


def require_room(game: Game, path: Path) -> None:
    """For new house rules over a book from elsewhere."""
    if path == game.house_file and whole_book(path) not in (path, whole_book(game.path).resolve()):
        cause = f"{path.name} would become part of the book in this folder, as that has a {MAIN_FILE}."
        raise HouseruleError(f"{cause} For house rules over another book, serve another folder.")


def read(game: Game, action: Action) -> Reply:
    game.refresh()
    text, version = saved_text(game, path := readable_path(game, action.name))
    return {"text": text, "version": version, "own": is_own(path, game.folder), "label": label_of(path, game.folder)}


def save(game: Game, action: Action) -> Reply:
    """`seen` has the version that the text was made from. If the file has another, that is given as a `conflict`."""
    with game.lock:
        path = own_path(game, action.name)
        if action.name not in action.drafts:
            raise HouseruleError("There is no text to save.")
        require_room(game, path)
        before = _content(path)
        if version_of(before) != action.seen.get(action.name):
            return {"conflict": read(game, action)}
        old = Decoded("", Encoding()) if before is None else decode_for_editing(before, action.name)
        content, note = _encoded(_with_line_ends(action.drafts[action.name], old.text), old.encoding)
        if len(content) > limits.FILE_BYTES:
            raise HouseruleError(f"{action.name} would be over the limit of {limits.FILE_BYTES:,} bytes. Split it up.")
        if before is None:
            write_new(path, content)
        elif content != before:
            rewrite(path, content)
        game.refresh(surely=True)  # A quick change of one letter may leave the file's time and size as they were.
        return {"version": version_of(content), "note": note, "paused": bool(game.problems)}


def _with_line_ends(text: str, old: str) -> str:
    """A line that is unchanged keeps its own, and any other gets the commonest."""
    lines, old_ends = _LINE_END.split(text), _LINE_END.findall(old)
    kinds = Counter(old_ends)
    ends = [max(kinds, key=kinds.__getitem__, default="\n")] * (len(lines) - 1)
    if len(kinds) > 1:
        for was, now, size in SequenceMatcher(None, _LINE_END.split(old)[:-1], lines[:-1]).get_matching_blocks():
            ends[now : now + size] = old_ends[was : was + size]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def _encoded(text: str, encoding: Encoding) -> tuple[bytes, str]:
    """With a word on why, if the file's own encoding won't do."""
    text = text.removeprefix("\ufeff")
    for each, note in ((encoding, ""), (Encoding(), "It is now in UTF-8, which its new letters need.")):
        with suppress(UnicodeError, HouseruleError):
            if decode(content := each.encode(text), "") == text:
                return content, note
    raise HouseruleError("The text holds something that is not a character, so it can't be saved. Take that out.")
