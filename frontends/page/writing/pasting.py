"""A table that is pasted from a document is imported. Anything else stays as it was pasted."""

import re
from contextlib import suppress
from itertools import takewhile
from typing import get_args

from ....common.problems import Mistake
from ....common.text import split_lines
from ....grammar.formatter import CannotFormat, format_text
from ....grammar.lines import Line, logical_lines
from ....grammar.parser import keywords, parse
from ....interpreter import HouseruleError
from ...importing.imported import Numbers
from ...importing.importer import PASTED, import_pasted
from ..action import Action
from ..game import Game
from ..views import Reply, render
from .editing import names_taken
from .open_file import OpenFile, units

_MOST_JUDGED = 200
_RULING = re.compile(r"^[ |:]*---", re.M)
_TABLE_HEADING = re.compile(r"((replace|amend|inner) +)*(table|deck) ", re.I)
_PLACE = re.compile(rf"^{PASTED}(?::(\d+))?: ", re.M)
_ABOUT_AN_OPTION = re.compile(r"[^.]*--numbers[^.]*\.")


def paste(game: Game, action: Action) -> Reply:
    """The draft is as it was before the paste. With no `text` in the reply, the paste stays as it is.

    `do` may say what a column of bare numbers is.
    """
    file = OpenFile(game, action, action.name)
    before, after = (file.text[: file.offsets.index(action.start)], file.text[file.offsets.index(action.stop) :])
    if _is_rules(action.text, before):
        return {}
    numbers = next((it for it in get_args(Numbers) if it == action.do), None)
    try:
        imported = import_pasted(action.text, action.html, numbers, names_taken(file))
    except HouseruleError as error:
        return {"html": _told([], [], [str(error)])}
    if not imported:
        return {}
    tables = imported.text
    with suppress(CannotFormat):  # Its problems will say why.
        tables = format_text(tables)
    before, after = _between_declarations(before, after)
    before += "\n\n" * bool(before)
    caret = units(before) + units(re.split(r"(?m)^(?=table )", tables, maxsplit=1)[0])
    text = before + tables + "\n" * bool(after) + after
    return {"text": text, "caret": caret, "html": _told(imported.tables, imported.notes, imported.doubts)}


def _is_rules(text: str, before: str) -> bool:
    """Whether most of its lines can be read as rules; or its rows are a rule file's.

    `Table Loot` can be read so, but with that capital it is a document's caption.
    """
    lines = logical_lines("", split_lines(text))
    if not all(it.is_row for it in lines):
        judged = [it for it in lines if it.indent or not it.is_row][:_MOST_JUDGED]
        return not text.startswith("Table ") and 2 * sum(map(_can_be_read, judged)) >= len(judged)
    above = before.rstrip(" \t|").removesuffix("\n").rpartition("\n")[2].strip()
    are_more_rows = above.startswith("|") and not _RULING.search(text)
    return not lines or bool(lines[-1].indent or are_more_rows or _TABLE_HEADING.match(above))


def _can_be_read(line: Line) -> bool:
    """A key and a word, or a word alone, would pass for a value."""
    if line.is_row:
        return True
    if line.mistake or not line.word.isidentifier() or not (line.tokens[1:] or line.word in keywords()):
        return False
    for start in ("statement", "declaration", "clause", "field"):
        with suppress(Mistake):
            parse(start, line.tokens)
            return True
    return False


def _between_declarations(before: str, after: str) -> tuple[str, str]:
    """Moves the place on to the end of any block that it is in, or back to before a declaration's description."""
    if before.rpartition("\n")[2].strip():
        rest, ending, after = after.partition("\n")
        before += rest + ending
    above, below = before.split("\n"), after.split("\n")
    below[0] = above.pop() + below[0]
    while below[0][:1].strip() and above and above[-1].startswith("#"):
        below.insert(0, above.pop())
    block = list(takewhile(lambda it: it[:1] in " \t|", below))
    return "\n".join([*above, *block]).rstrip(), "\n".join(below[len(block) :])


def _told(tables: list[tuple[str, int]], notes: list[str], doubts: list[str]) -> str:
    """The page has buttons in place of the command's `--numbers`."""
    asks = any("--numbers" in it for it in (*notes, *doubts))
    return render("pasted", tables=tables, notes=[*map(_for_page, notes)], doubts=[*map(_for_page, doubts)], asks=asks)


def _for_page(message: str) -> str:
    return _ABOUT_AN_OPTION.sub("", _PLACE.sub(lambda it: f"Pasted line {it[1]}: " if it[1] else "", message))
