"""The tables in the HTML that a word processor, a spreadsheet or a web page puts on the clipboard."""

import attrs

from .audit import audited
from .delimited import read_sheet, sheet_cell
from .html_text import HtmlText
from .imported import MOST_CELLS, MOST_COLUMNS, ImportedTable, InputFile, one_line, plain
from .merged_cells import Position, grid_lines

_UNSHOWN = ("style", "script", "title", "xml")
_BLOCKS = ("p", "div", "li", "h1", "h2", "h3", "h4", "h5", "h6", "caption")
_LONGEST_TITLE = 60


@attrs.define
class _Table:
    title: str
    texts: dict[Position, str] = attrs.Factory(dict)
    merged: list[tuple[Position, Position]] = attrs.Factory(list)
    covered_to: dict[int, int] = attrs.Factory(dict)  # for a column, the last row that a cell above reaches
    row: int = -1
    column: int = 0
    open_cell: Position | None = None

    def start_cell(self, rows: int, columns: int) -> None:
        self.row = max(self.row, 0)
        while self.covered_to.get(self.column, -1) >= self.row:
            self.column += 1
        self.open_cell, last = (self.row, self.column), (self.row + rows - 1, self.column + columns - 1)
        self.covered_to |= dict.fromkeys(range(self.column, self.column + columns), last[0])
        if last != self.open_cell:
            self.merged.append((self.open_cell, last))


class _Tables(HtmlText):
    """A table's title is its caption, or else a short line just above it. One inside a cell is read as its words."""

    def __init__(self, source: InputFile) -> None:
        super().__init__()
        self.source, self.tables, self.depth, self.above = source, list[_Table](), 0, ""

    def _take(self) -> str:
        text, self.pieces = one_line("".join(self.pieces)), []
        return text

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag("td" if tag in ("tr", "th") else "p" if tag == "table" else tag)
        if tag == "table":
            self.depth += 1
            if self.depth == 1:
                is_title = len(self.above) <= _LONGEST_TITLE and not self.above.endswith(".")
                self.tables.append(_Table(self.above.rstrip(":") if is_title else ""))
        elif self.depth == 1 and tag == "tr":
            self.tables[-1].row, self.tables[-1].column = self.tables[-1].row + 1, 0
        elif self.depth == 1 and tag in ("td", "th") and isinstance(attrs, list):
            table, given = self.tables[-1], dict(attrs)
            table.start_cell(_span(given.get("rowspan")), _span(given.get("colspan")))
            if table.column > MOST_COLUMNS or table.row * len(table.covered_to) > MOST_CELLS:
                raise self.source.error(None, "This table is too large. Split it up.")

    def handle_endtag(self, tag: str) -> None:
        super().handle_endtag(tag)
        table = self.tables[-1] if self.depth == 1 else None
        if table and table.open_cell and tag in ("td", "th", "tr", "table"):
            table.texts[table.open_cell], table.open_cell = self._take(), None
        elif table and tag == "caption":
            table.title = self._take() or table.title
        elif not self.depth and tag in _BLOCKS:
            self.above = self._take() or self.above
        elif tag in _UNSHOWN and not (self.depth and self.tables[-1].open_cell):
            self._take()
        if tag == "table" and self.depth:
            self.depth, self.above = self.depth - 1, ""

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:
            super().handle_data(data)


def _span(text: str | None) -> int:
    return min(max(int(text), 1), MOST_COLUMNS) if text and text.isdecimal() and len(text) < 9 else 1


def read_html(html: str, source: InputFile) -> list[ImportedTable]:
    parser = _Tables(source)
    parser.feed(html)
    parser.close()
    parser.handle_endtag("table")  # A selection may stop short of it.
    tables = []
    for table in parser.tables:
        cells = {at: (cell := sheet_cell(text), plain(cell)) for at, text in table.texts.items() if text}
        if cells:
            tables += audited(read_sheet(grid_lines(cells, table.merged), source, table.title or source.title), source)
    return tables
