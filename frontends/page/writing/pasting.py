"""A table that is pasted from a document is imported. Anything else stays as it was pasted."""

import re
from contextlib import suppress
from typing import get_args

from ....grammar import nodes as n
from ....grammar.formatter import CannotFormat, format_text
from ....grammar.reader import read_file
from ....interpreter import HouseruleError
from ...importing.imported import Numbers
from ...importing.importer import PASTED, import_pasted
from ..action import Action
from ..game import Game
from ..views import Reply, render
from .editing import names_taken
from .open_file import OpenFile, units

_BLOCK_HEADINGS = ("rule pasted()", "condition pasted()", "character")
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
    """Whole declarations, lines of a block, comments, or more rows for the table above the caret."""
    lines = [it.strip() for it in text.splitlines() if it.strip() and not it.lstrip().startswith("#")]
    above = [it.strip() for it in before.rsplit("\n", 2)[-2:]]
    is_in_table = any(re.match(r"\||((replace|amend|inner) +)*(table|deck) ", it, re.I) for it in above)
    if all(is_in_table and it.startswith("|") for it in lines):
        return True
    declarations = read_file("", text).declarations
    if any(isinstance(it, n.Callable | n.Example | n.Slot | n.Choice) and _has_substance(it) for it in declarations):
        return True
    block = "".join(f"\n  {it}" for it in text.strip("\r\n").splitlines())
    return any(not read_file("", it).problems for it in (text, *(heading + block for heading in _BLOCK_HEADINGS)))


def _has_substance(node: n.Declaration) -> bool:
    """A document's `Table Loot`, above its rows, would pass for a heading."""
    return not isinstance(node, n.Table) or bool(
        node.by or node.change or any(it.span.column > 3 for row in node.cells[:1] for it in row[:1])
    )


def _between_declarations(before: str, after: str) -> tuple[str, str]:
    """Moves the place on to the end of any declaration that it is in."""
    if before.rpartition("\n")[2].strip():
        rest, ending, after = after.partition("\n")
        before += rest + ending
    block = re.match(r"(?:\s*\n)?(?:[ \t|].*(?:\n\s*\n|\n|\Z))*", after)
    end = block.end() if block else 0
    return (before + after[:end]).rstrip(), after[end:].lstrip("\n")


def _told(tables: list[tuple[str, int]], notes: list[str], doubts: list[str]) -> str:
    """The page has buttons in place of the command's `--numbers`."""
    asks = any("--numbers" in it for it in (*notes, *doubts))
    return render("pasted", tables=tables, notes=[*map(_for_page, notes)], doubts=[*map(_for_page, doubts)], asks=asks)


def _for_page(message: str) -> str:
    return _ABOUT_AN_OPTION.sub("", _PLACE.sub(lambda it: f"Pasted line {it[1]}: " if it[1] else "", message))
