"""Places in a file, and what is wrong at them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import attrs

# Control characters, and those that reorder a line, would let a book's text drive a terminal.
_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)], "\ufffd"
)
_ON_ONE_LINE = _UNPRINTABLE | dict.fromkeys(map(ord, "\t\n\u2028\u2029"), " ")
_EXCERPT_WIDTH = 160
_LONGEST_MISSPELLING = 100


class HouseruleError(Exception):
    """Something that the user can mend. Its text says what and where."""


class FileError(HouseruleError):
    """A file can't be had. Where a `use` asked for it, that line is blamed."""

    def __init__(self, cause: str, mend: str) -> None:
        self.cause, self.mend = cause, mend

    def __str__(self) -> str:
        return f"{self.cause} {self.mend}"


class Span(NamedTuple):
    """A stretch of a file. Lines and columns count characters from 1, and the end is just past the stretch."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int

    def to(self, last: "Span") -> "Span":
        return Span(self.file, self.line, self.column, last.end_line, last.end_column)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    def __reduce__(self) -> tuple[object, ...]:
        """A cached book has thousands, and this unpickles with no call of Python code."""
        return tuple.__new__, (Span, tuple(self))


@attrs.frozen
class Problem:
    """One mistake. `fix`, where there is one, is the text to put in place of the span."""

    code: str
    span: Span
    cause: str
    mend: str = ""
    severity: str = "error"
    fix: str | None = None
    source: str = ""

    @property
    def message(self) -> str:
        return f"{self.cause} {self.mend}".strip()

    def to_json(self) -> dict[str, object]:
        place = {"file": self.span.file, "line": self.span.line, "column": self.span.column}
        return {"severity": self.severity, "code": self.code, **place, "message": self.message}

    def __str__(self) -> str:
        heading = f"{self.span}:{self.span.column}: {self.severity}: {self.cause} [{self.code}]"
        lines = [heading, *excerpt(self.span, self.source).split("\n"), self.mend and f"  {self.mend}"]
        return "\n".join(one_line(line) for line in lines if line)


class Mistake(Exception):
    """Abandons a line that can't be read. Whoever reads the file records the problem and goes on."""

    def __init__(self, span: Span, cause: str, mend: str = "", fix: str | None = None, code: str = "syntax") -> None:
        self.problem = Problem(code, span, cause, mend, fix=fix)


def printable(text: str) -> str:
    """The text, safe to write to a terminal."""
    return text.translate(_UNPRINTABLE)


def one_line(text: str) -> str:
    """As `printable`, with spaces for line breaks, so that a name can't forge a line of output."""
    return text if text.isprintable() else text.translate(_ON_ONE_LINE)


def excerpt(span: Span, source: str) -> str:
    """A numbered line of source with the span underlined."""
    if not source.strip():
        return ""
    skipped = max(0, span.column - _EXCERPT_WIDTH + 40) if len(source) > _EXCERPT_WIDTH else 0
    shown = source[skipped : skipped + _EXCERPT_WIDTH].replace("\t", " ").rstrip()
    first = span.column - 1 - skipped
    last = min(span.end_column - 1 - skipped, len(shown)) if span.end_line == span.line else len(shown)
    number = f"{span.line:>4}"
    return f"{number} | {shown}\n{' ' * len(number)} | {' ' * first}{'^' * max(1, last - first)}"


def gathered(problems: list[Problem], rows: int) -> list[Problem]:
    """A mistake that runs down most of a table's rows is one mistake, and is told at the first of them."""
    alike: dict[tuple[str, str], list[Problem]] = {}
    for problem in problems:
        alike.setdefault((problem.code, re.sub(r"^`[^`]*` (?=is a|is `|looks)", "", problem.cause)), []).append(problem)
    found = []
    for group in alike.values():
        others = len({problem.span.line for problem in group}) - 1
        if others and 2 * (others + 1) > rows:
            mend = f"{group[0].mend} The same goes for {counted(others, 'more row')}."
            group = [attrs.evolve(group[0], mend=mend)]
        found += group
    return found


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that a misspelt one was most likely meant as."""
    from difflib import get_close_matches

    if len(name) > _LONGEST_MISSPELLING:
        return None
    others = [it for it in known if it != name]
    matches = get_close_matches(name, others, n=3, cutoff=0.6)
    swapped = [it for it in matches if sorted(it) == sorted(name)]
    extended = [it for it in matches if name in it or it in name]
    # In a short name, one wrong letter is all that can be told from another word.
    close = get_close_matches(name, matches, n=1, cutoff=0.66 if len(name) <= 3 else 0.72)
    return next(iter(swapped + close + extended), None)


def listed(words: Iterable[str], last: str = "or", most: int = 12) -> str:
    """Words in a sentence: `a`, `b` or `c`."""
    quoted = [f"`{word}`" for word in words]
    if len(quoted) > most:
        quoted[most:] = [f"{len(quoted) - most} more"]
    return f"{', '.join(quoted[:-1])} {last} {quoted[-1]}" if len(quoted) > 1 else "".join(quoted)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
