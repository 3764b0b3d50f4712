"""What the editor shows of a text: colours, problems, completions, and a word on what is at the caret."""

from ....common.memory import collector_paused
from ....common.problems import Problem
from ....grammar import nodes as n
from ...editor import navigation
from ...editor.colours import KINDS, colours
from ...editor.completion import complete as completions
from ...editor.cursor import Cursor
from ...editor.describing import Note
from ...editor.hover import hover
from ...editor.workspace import real
from ...templating import prose
from ...wording import first_sentence
from ..action import Action
from ..game import Game
from ..rule_files import is_own
from ..views import CONSTANT, Reply, render
from .drafts import book_path
from .open_file import OpenFile, units
from .saving import is_only_to_read


@collector_paused()
def analyse(game: Game, action: Action) -> Reply:
    """`colours` has three numbers a token: its start, its end and its place in `kinds`.

    `outline` has where each declaration starts, with its address on the page if it has one. `problems` are also those
    that the text makes in the rest of the rules in force.
    """
    file = OpenFile(game, action, action.name)
    document, offsets, workspace = file.document, file.offsets, file.workspace
    main = book_path(game, file.texts)
    in_force = workspace.book(game.house_file if is_own(real(main), game.folder) else real(main))
    found = workspace.problems()
    problems = [(it, True) for it in found.pop(file.path, [])]
    problems += [(it, False) for own in found.values() for it in own if it.severity == "error" and it.span.file]
    kinds = {kind: at for at, kind in enumerate(KINDS)}
    return {
        "kinds": KINDS,
        "colours": [it for span, kind in colours(document) for it in (*offsets.of(span), kinds[kind])],
        "problems": [_problem(file, it, is_here) for it, is_here in problems],
        "outline": [(offsets.at(it.span.line, 1), _address(it)) for it in document.file.declarations],
        "in_force": file.path in in_force.files,
    }


def _address(node: n.Declaration) -> str:
    if isinstance(node, n.Slot):
        return CONSTANT + node.name.name
    return node.name.name if isinstance(node, n.Callable) else ""


def _problem(file: OpenFile, problem: Problem, is_here: bool) -> Reply:
    """`cause` and `mend` are HTML."""
    told = {"severity": problem.severity, "cause": prose(problem.cause), "mend": prose(problem.mend)}
    here = {"range": file.offsets.of(problem.span), "fix": problem.fix} if is_here else {}
    return {**told, **file.place(problem.span), **here}


def complete(game: Game, action: Action) -> Reply:
    """Each option is its label, what to write from `start` on, and a few words on it."""
    file = OpenFile(game, action, action.name)
    line, column = point = file.offsets.point(action.start)
    length, options = completions(Cursor(file.document, point))
    start = file.offsets.at(line, column) - units(file.document.file.lines[line - 1][column - 1 - length : column - 1])
    return {"start": start, "options": [(it.label, it.text or it.label, _gist(it.note)) for it in options]}


def _gist(note: Note | None) -> str:
    if not note:
        return ""
    return "\n".join(filter(None, [note.code.partition("\n")[0], first_sentence(note.words)[0].replace("`", "")]))


def explain(game: Game, action: Action) -> Reply:
    """The caret may stand just after a name. At the margin, where it is put on going to a line, it asks nothing."""
    file = OpenFile(game, action, action.name)
    at = file.offsets.point(action.start)
    for point in (at, at._replace(column=at.column - 1)) if at.column > 1 else ():
        if found := hover(file.document, point):
            span = navigation.definition(file.document, point)
            source = file.place(span) if span and span[:2] != (str(file.path), at.line) else None
            can_open = source and (source["file"] in game.rule_files or is_only_to_read(game, str(source["file"])))
            return {"html": render("explained", notes=found[1], source=source if can_open else None)}
    return {"html": ""}
