"""A table's rows: Markdown cells, each read as keys, text, a value or statements, as its column says."""

import re
from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary, ref

import attrs

from ..common import limits
from ..common.problems import Mistake, Problem, Span, counted, gathered, listed
from ..common.text import as_name
from . import nodes as n
from .openers import OPENERS
from .parser import parse
from .tokens import Lexer, Token

_T = TypeVar("_T")
_CELL = re.compile(r"\|[ \t]*((?:[^|\\]++|\\.?)*+)")
# Dashes and colons alone; but `| - |` is one empty cell.
_RULING = re.compile(r"(?=.*(?:[-–—]{2}|:-|-:))[-–—|\s:]*+|\s*+\|(?:-\|)++\s*+|\s*+\|(?:\s*+-\s*+\|){2,}+\s*+")
_HEADING = re.compile(r"((?:[^:\\]|\\.)*):\s*(?=\S)")
_LOOKS_LIKE_A_RANGE = re.compile(r"(\d+)\s*[-–−—]\s*(\d+)(\s*[^\W\dd]\w*|\s*days?)?")
_THOUSANDS = re.compile(r"\d,\d{3}(?!\d)")
_PLAIN_KEY = re.compile(r"([0-9]{1,18})(?:[-–]([0-9]{1,18}))?")
_LOOKS_LIKE_A_KEY = re.compile(r"[-–<>=≤≥\d\s+.,]*\d[+\s]*")
_LOOKS_LIKE_A_ROLL = re.compile(r"(?i)roll|\d*d(\d+|%)")
_NO_COMMENTS = "A table's row can't hold a comment.", "Put the comment on a line of its own."
_MOST_PROBLEMS = 5 * limits.PROBLEMS
_EMPTY = ("", "-", "–", "−", "—")


@attrs.define(eq=False)
class Rows:
    """`columns` leaves out the keys and `do`. `complete` is False if anything was left out for a mistake."""

    columns: list[n.Column] = attrs.Factory(list)
    rows: list[n.Row] = attrs.Factory(list)
    problems: list[Problem] = attrs.Factory(list)
    complete: bool = True


def split_row(span: Span, line: str) -> list[n.Cell]:
    """The cells of a row; none for a `|---|` line or a row that is all blank."""
    cells = []
    for match in _CELL.finditer(line, span.column - 1):
        text = match[1].rstrip()
        if text or match.end() < len(line):
            column = match.start(1) + 1
            cells.append(n.Cell(Span(span.file, span.line, column, span.line, column + len(text)), text))
    return cells if any(cell.text for cell in cells) and not _RULING.fullmatch(line) else []


def column_name(heading: str) -> str:
    return as_name("_".join(re.findall(r"(?:\w|[^\x00-\xbf\s\u2010-\u2bff])+", heading)))


_READ: WeakKeyDictionary[n.Table, tuple[ref[n.Table], Rows]] = WeakKeyDictionary()


def read_rows(table: n.Table, heading: n.Table) -> Rows:
    """The rows of `table`, under the headings of `heading`: the same table, or the one that it amends."""
    known = _READ.get(table)
    if not known or known[0]() is not heading:
        known = _READ[table] = ref(heading), _RowReader(heading).read(table)
    return known[1]


class _RowReader:
    def __init__(self, table: n.Table) -> None:
        self.table = table
        self.found = Rows()
        self.key_count = {"lot": 0, "weighted": 1, "grid": 1}.get(table.selection, len(table.by))

    def attempt(self, read: Callable[[n.Cell], _T], cell: n.Cell) -> _T | None:
        try:
            return read(cell) if len(self.found.problems) <= _MOST_PROBLEMS else None
        except Mistake as mistake:
            self.found.problems.append(mistake.problem)
            return None

    def fail(self, span: Span, cause: str, mend: str) -> Rows:
        self.found.problems.append(Problem("syntax", span, cause, mend))
        self.found.complete = False
        return self.found

    def read(self, table: n.Table) -> Rows:
        found = self.found
        found.complete = table.complete and self.table.complete
        if not self.table.cells:
            return found
        headings, amending = self.table.cells[0], table is not self.table
        if fault := self.fault_in_headings(headings, self.table.cells[1:]):
            return self.fail(*fault)
        named = self.named_headings(table) if amending and table.cells else None
        if named == []:
            return found
        if named and self.table.selection == "grid":
            headings = table.cells[0]
        read_row = self.grid_reader(headings) if self.table.selection == "grid" else self.row_reader(headings)
        if amending:
            found.problems.clear()
        keeps = self.kept(named) if named and self.table.selection != "grid" else None
        for cells in table.cells[0 if amending and not named else 1 :]:
            span = cells[0].span.to(cells[-1].span)
            if named and self.table.selection != "grid":
                if len(cells) != len(named):
                    self.fail(
                        span,
                        f"This row has {counted(len(cells), 'cell')}, its heading {len(named)}.",
                        "Make them agree.",
                    )
                    continue
                given = dict(zip(named, cells, strict=True))
                cells = [given.get(at) or n.Cell(span, "") for at in range(len(headings))]
            if amending and [as_name(it.text) for it in cells] == [as_name(it.text) for it in headings]:
                continue
            if len(cells) != len(headings):
                self.wrong_width(span, cells, amending)
                continue
            keys = [self.attempt(self.keys, cell) for cell in cells[: self.key_count]]
            found.complete &= None not in keys
            read_row(span, [key or [] for key in keys], cells)
            if keeps:
                found.rows[-1].keeps = keeps
        found.problems = gathered(found.problems, len(table.cells) - (not amending))
        return found

    def kept(self, named: list[int]) -> n.Kept | None:
        names = [_name_of(it) for it in self.table.cells[0]]
        cells, values = (
            [at for at in range(len(names)) if at not in named],
            [at for at, it in enumerate(names) if it != "do"],
        )
        kept_values = [position for position, at in enumerate(values[self.key_count :]) if at in cells]
        return n.Kept(cells, kept_values, len(kept_values) < len(cells)) if cells else None

    def named_headings(self, amendment: n.Table) -> list[int] | None:
        """If an amendment begins with a row of headings: the position of each among the table's own."""
        own, first = [_name_of(it) for it in self.table.cells[0]], [_name_of(it) for it in amendment.cells[0]]
        keys = self.key_count
        if first[:keys] != own[:keys] or not amendment.cells[1:] or not first[keys:]:
            return None
        if self.table.selection == "grid":
            return list(range(len(first)))
        for cell, name in zip(amendment.cells[0][keys:], first[keys:], strict=True):
            if name not in own[keys:] or first.count(name) > 1:
                if keys:
                    mend = f"Its headings are {listed(own, 'and')}. Name each just once."
                    self.fail(cell.span, f"The table has no other column `{cell.text}`.", mend)
                    return []
                return None
        return [*range(keys), *(own.index(name, keys) for name in first[keys:])]

    def fault_in_headings(self, headings: list[n.Cell], rows: list[list[n.Cell]]) -> tuple[Span, str, str] | None:
        first, widths = headings[0], {len(row) for row in rows}
        if len(headings) > limits.TABLE_COLUMNS:
            return first.span, f"This table is over the limit of {limits.TABLE_COLUMNS} columns.", "Split it up."
        if len(rows) > 1 and len(widths) == 1 and len(headings) not in widths:
            cause = (
                f"This row of headings has {counted(len(headings), 'cell')}, but the rows under it have {len(rows[0])}."
            )
            return first.span, cause, "Give each column one heading, with `|` between them."
        if len(headings) <= self.key_count:
            cause = f"This table needs {counted(self.key_count, 'key column')} and at least one more."
            return first.span, cause, "Add a column for the result."
        if self.key_count and _LOOKS_LIKE_A_KEY.fullmatch(first.text):
            mend = "Put a row of headings first, such as `| roll | result |`."
            return first.span, "This table starts with a result, not with headings.", mend
        if not self.key_count and headings[1:] and _LOOKS_LIKE_A_ROLL.fullmatch(first.text):
            if all(_LOOKS_LIKE_A_KEY.fullmatch(row[0].text) for row in rows):
                cause = "This table's first column looks like keys, but nothing says what is rolled."
                roll = "d6" if first.text.isalpha() else first.text.lower()
                return self.table.span, cause, f"End this line with `by` and the dice, as in `by {roll}`."
        return None

    def wrong_width(self, span: Span, cells: list[n.Cell], amending: bool) -> None:
        headings = self.table.cells[0]
        if len(cells) == len(headings) + 1 and cells[-1].text.startswith("#"):
            self.fail(cells[-1].span, *_NO_COMMENTS)
            return
        mend = "Add the missing `|`, even for an empty cell."
        if len(cells) > len(headings):
            mend = "Take out the extra cell, or write `\\|` for a bar inside one."
        if amending:
            mend += f" The headings are `| {' | '.join(cell.text for cell in headings)} |`."
        self.fail(span, f"This row has {counted(len(cells), 'cell')}, its heading {len(headings)}.", mend)

    def typed_by_arrow(self) -> n.TypeExpr | None:
        returns = self.table.returns
        return None if returns and returns.name and returns.name.name == "text" else returns

    def grid_reader(self, headings: list[n.Cell]) -> Callable[[Span, list[list[n.Key]], list[n.Cell]], None]:
        across = [self.attempt(self.keys, cell) for cell in headings[1:]]
        self.found.complete &= None not in across
        column = n.Column(headings[0].span, "result", "result", self.typed_by_arrow())
        self.found.columns = [column]

        def read_row(span: Span, keys: list[list[n.Key]], cells: list[n.Cell]) -> None:
            for key, heading, cell in zip(across, headings[1:], cells[1:], strict=True):
                written = cells[0].text, heading.text, cell.text
                self.found.rows.append(n.Row(cell.span, [*keys, key or []], [self.value(column, cell)], [], written))

        return read_row

    def row_reader(self, headings: list[n.Cell]) -> Callable[[Span, list[list[n.Key]], list[n.Cell]], None]:
        columns = [self.column(cell) for cell in headings[self.key_count :]]
        self.found.columns = [column for column in columns if column.name != "do"]
        if len(self.found.columns) == 1 and self.found.columns[0].type is None:
            self.found.columns[0].type = self.typed_by_arrow()

        def read_row(span: Span, keys: list[list[n.Key]], cells: list[n.Cell]) -> None:
            row = n.Row(span, keys, [], [], tuple(cell.text for cell in cells))
            for column, cell in zip(columns, cells[self.key_count :], strict=True):
                if column.name != "do":
                    row.values.append(self.value(column, cell))
                elif cell.text not in _EMPTY:
                    row.do += self.attempt(_statements, cell) or []
            self.found.rows.append(row)

        return read_row

    def column(self, cell: n.Cell) -> n.Column:
        typed = _HEADING.match(cell.text)
        heading = re.sub(r"\\(.)", r"\1", typed[1] if typed else cell.text).strip()
        column = n.Column(cell.span, column_name(heading), heading, None)
        if typed:
            unreadable = n.TypeExpr(cell.span, "unreadable")
            column.type = self.attempt(lambda cell: _parse("type", cell, typed.end()), cell) or unreadable
        return column

    def keys(self, cell: n.Cell) -> list[n.Key]:
        if plain := _PLAIN_KEY.fullmatch(cell.text):  # Nearly every key of a long table, at a tenth of the cost.
            low, high = (n.Number(cell.span, int(end), end) if end else None for end in plain.groups())
            return [n.Key(cell.span, "range" if high else "one", low, high)]
        if cell.text in _EMPTY:
            raise Mistake(cell.span, "This row has no key.", "Give it one, or join it to the row that it continues.")
        if _THOUSANDS.search(cell.text):
            mend = f"Write `{cell.text.replace(',', '')}` for one, or `{cell.text.replace(',', ', ')}` for several."
            raise Mistake(cell.span, f"`{cell.text}` could be one key or several.", mend)
        keys: list[n.Key] = _parse("keys", cell)
        return keys

    def value(self, column: n.Column, cell: n.Cell) -> n.Expr | None:
        if cell.text in _EMPTY:
            return None
        if column.type and column.type.form == "unreadable":
            return n.Unreadable(cell.span)
        return self.attempt(_expression if column.type else _text, cell) or n.Unreadable(cell.span)


def _name_of(heading: n.Cell) -> str:
    typed = _HEADING.match(heading.text)
    return column_name(typed[1] if typed else heading.text)


def _in_place(cell: n.Cell) -> str:
    """The cell alone on its line, so that its tokens get their true columns."""
    return " " * (cell.span.column - 1) + cell.text


def _tokens(cell: n.Cell, skip: int = 0) -> list[Token]:
    lexer, line = Lexer(cell.span.file), _in_place(cell)
    if lexer.read(line, cell.span.line, cell.span.column - 1 + skip) < len(line):
        raise Mistake(cell.span, *_NO_COMMENTS)
    return lexer.tokens


def _parse(start: str, cell: n.Cell, skip: int = 0) -> Any:
    return parse(start, _tokens(cell, skip))


def _expression(cell: n.Cell) -> n.Expr:
    if (plain := _PLAIN_KEY.fullmatch(cell.text)) and not plain[2]:
        return n.Number(cell.span, int(cell.text), cell.text)
    if match := _LOOKS_LIKE_A_RANGE.fullmatch(cell.text):
        mend = f"Write the dice that give it, such as `2d6`; or `({match[1]} - {match[2]})` to subtract."
        raise Mistake(cell.span, f"`{cell.text}` looks like a range, but this column holds one value.", mend)
    value: n.Expr = _parse("expr", cell)
    return value


def _text(cell: n.Cell) -> n.Expr:
    if "{" not in cell.text and "\\" not in cell.text:
        return n.Text(cell.span, [cell.text])
    parts, _ = Lexer(cell.span.file).read_text(_in_place(cell), cell.span.line, cell.span.column - 1)
    return n.Text(cell.span, [part if isinstance(part, str) else parse("expr", part) for part in parts])


def _statements(cell: n.Cell) -> list[n.Statement]:
    groups: list[list[Token]] = [[]]
    for token in _tokens(cell):
        if token.type == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [_statement(group) for group in groups if group]


def _statement(tokens: list[Token]) -> n.Statement:
    first, span = tokens[0], tokens[0].span.to(tokens[-1].span)
    opener = OPENERS["statement"].get(first.text)
    if opener and opener.steers:
        raise Mistake(
            first.span, f"A `do` cell can't hold `{first.text}`.", "Put it in a rule, and call that rule here."
        )
    words = Mistake(span, 'A `do` cell holds statements, such as `say "Ow."`.', "Put words in a column of their own.")
    try:
        statement: n.Statement = parse("statement", tokens)
    except Mistake as mistake:
        if any(token.type == "," and token.span == mistake.problem.span for token in tokens) and first.text != "say":
            raise Mistake(mistake.problem.span, "Statements are separated by semicolons.", "Write `;`.", ";") from None
        is_prose = not opener and not any(it.type[-1] in "(=" for it in tokens)
        raise words if is_prose else mistake from None
    if isinstance(statement, n.Do) and not isinstance(statement.value, n.Call | n.Start):
        raise words
    return statement
