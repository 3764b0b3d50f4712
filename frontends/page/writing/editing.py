"""Edits that the page asks to have written. Each gives the file's whole new `text`, and where the `caret` goes."""

import re
from itertools import count
from pathlib import Path

from ....grammar import nodes as n
from ....grammar.formatter import CannotFormat, format_text
from ....interpreter import HouseruleError
from ...authoring.changes import changed_callable, changed_constant
from ...editor.workspace import real
from ..action import Action
from ..game import Game
from ..views import CONSTANT, Reply
from .drafts import own_path
from .open_file import OpenFile, units
from .saving import require_room


def change(game: Game, action: Action) -> Reply:
    """Starts a change to what `text` names. If the folder's own rules have it already, it gives their place instead."""
    game.refresh()
    name = game.house_file.relative_to(game.folder).as_posix()
    require_room(game, own_path(game, name))
    if game.set_aside:
        raise HouseruleError(f"{game.in_force}. Serve that file, or another folder, to make changes.")
    file = OpenFile(game, action, name)
    analysis, wanted = file.document.analysis, action.text.removeprefix(CONSTANT)
    is_constant = wanted != action.text
    for node in analysis.volumes[-1].declarations if analysis.volumes else ():
        is_kind = isinstance(node, n.Slot if is_constant else n.Callable)
        if (is_kind and node.name.name == wanted) or (isinstance(node, n.Broken) and wanted in node.names):
            return file.place(node.span)
    if is_constant and wanted in analysis.catalogue.constants:
        return _appended(file, changed_constant(analysis, analysis.catalogue.constants[wanted]))
    if not is_constant and wanted in analysis.catalogue.callables:
        return _appended(file, changed_callable(analysis, analysis.catalogue.callables[wanted]))
    raise HouseruleError(f"`{wanted}` is not in the book that {name} uses. Mend its `use` line first.")


def add(game: Game, action: Action) -> Reply:
    """Adds the sample that `text` names. Where a name in it is taken, the sample gets another.

    With `do` as `once`, a sample that is there already is gone to instead.
    """
    file = OpenFile(game, action, action.name)
    samples = {it.stem: it for it in Path(__file__).with_name("samples").glob("*.rules")}
    if action.text not in samples:
        raise HouseruleError(f"There is no sample `{action.text}`.")
    text, taken = samples[action.text].read_text(encoding="utf-8").strip(), names_taken(file)
    heading, lines = next(it for it in text.split("\n") if not it.startswith("#")), file.text.split("\n")
    if action.do == "once" and heading in lines:
        return {"file": file.name, "line": lines.index(heading) + 1}
    for name in re.findall(r"^(?:rule|table|condition|let) (\w+)", text, re.M):
        free = next(it for it in (f"{name}_{number}".removesuffix("_1") for number in count(1)) if it not in taken)
        text = re.sub(rf"\b{name}\b", free, text)
    return _appended(file, text)


def names_taken(file: OpenFile) -> set[str]:
    """In the file's book, and in house rules that may use it."""
    books = [file.workspace.book(file.path), file.workspace.book(real(file.game.house_file))]
    catalogues = [it.analysis.catalogue for it in books]
    return {name for it in catalogues for name in (*it.callables, *it.types, *it.constants)}


def _appended(file: OpenFile, addition: str) -> Reply:
    """The caret goes to its first line that is not a comment."""
    before = file.text + "\n" * (2 - min(2, len(file.text) - len(file.text.rstrip("\n")))) if file.text else ""
    comment = re.split(r"(?m)^(?=[^#\n])", addition, maxsplit=1)[0]
    return {"file": file.name, "text": f"{before}{addition}\n", "caret": units(before + comment)}


def tidy(game: Game, action: Action) -> Reply:
    try:
        return {"text": format_text(OpenFile(game, action, action.name).text)}
    except CannotFormat as error:
        raise HouseruleError(f"Mend line {error.problems[0].span.line} first. {error.problems[0].cause}") from None
