"""The file that a request is about, with the language server's analysis of it."""

from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate

from ....common.problems import Span
from ...editor.text_document import Point, TextDocument
from ...editor.workspace import Workspace, real
from ..action import Action
from ..game import Game
from ..rule_files import place_of
from .drafts import Texts, texts_of
from .saving import readable_path, saved_text


def units(text: str) -> int:
    """Its length in JavaScript, where an emoji counts twice."""
    return len(text) if text.isascii() else len(text.encode("utf_16_le", "surrogatepass")) // 2


class Offsets:
    """Between the checker's lines and columns, and the page's count of `units` from the start of the text."""

    def __init__(self, text: str) -> None:
        shown = text.removeprefix("\ufeff")  # The checker doesn't see a byte-order mark.
        self._lines = shown.split("\n")
        self._starts = list(accumulate((units(it) + 1 for it in self._lines), initial=len(text) - len(shown)))

    def at(self, line: int, column: int) -> int:
        line = min(max(line, 1), len(self._lines)) - 1
        return self._starts[line] + units(self._lines[line][: max(column - 1, 0)])

    def of(self, span: Span) -> tuple[int, int]:
        return self.at(span.line, span.column), self.at(span.end_line, span.end_column)

    def index(self, offset: int) -> int:
        """Into the text, as Python counts."""
        line, column = self.point(offset)
        return self._starts[0] + sum(len(it) + 1 for it in self._lines[: line - 1]) + column - 1

    def point(self, offset: int) -> Point:
        line = min(max(bisect_right(self._starts, offset), 1), len(self._lines))
        ends = list(accumulate(map(units, self._lines[line - 1])))
        return Point(line, bisect_right(ends, offset - self._starts[line - 1]) + 1)


@lru_cache(maxsize=1)
def _workspace(texts: Texts, stamps: object) -> Workspace:
    """Requests about one text share one check, until the disk's `stamps` change."""
    workspace = Workspace()
    workspace.texts.update(texts)
    return workspace


class OpenFile:
    def __init__(self, game: Game, action: Action, name: str) -> None:
        game.refresh()
        self.game, self.name, self.path = game, name, real(readable_path(game, name))
        texts = dict(texts_of(game, action.drafts))
        if self.path not in texts:
            texts[self.path], _ = saved_text(game, self.path)
        self.text, self.texts = texts[self.path], tuple(texts.items())
        self.workspace = _workspace(self.texts, game.stamps)

    @cached_property
    def offsets(self) -> Offsets:
        return Offsets(self.text)

    @property
    def document(self) -> TextDocument:
        return self.workspace.document(self.path)

    def place(self, span: Span) -> dict[str, object]:
        return place_of(span, self.game.folder)
