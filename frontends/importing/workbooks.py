"""Excel and OpenDocument workbooks, with each cell as the sheet shows it.

calamine reads the values. It knows no number formats, so openpyxl gives those of .xlsx; .ods holds the shown text.
"""

import re
import warnings
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from datetime import date
from xml.etree import ElementTree

import attrs
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from .audit import audited
from .delimited import read_sheet, sheet_cell
from .imported import MOST_CELLS, CellText, GridLine, ImportedTable, InputFile, one_line, plain, quoted
from .merged_cells import Position, grid_lines
from .number_formats import shown_date, shown_number

MOST_UNPACKED_BYTES = 100_000_000
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"


@attrs.define
class _Sheet:
    values: dict[Position, object] = attrs.Factory(dict)
    shown: dict[Position, str] = attrs.Factory(dict)
    merged: list[tuple[Position, Position]] = attrs.Factory(list)  # the first and last cell of each


def read_workbook(source: InputFile) -> list[ImportedTable]:
    try:
        sheets = _sheets(source)
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, OSError, ValueError) as error:
        mend = "Save it again as .xlsx or .csv."
        raise source.error(None, f"This can't be opened as a workbook ({error}). {mend}") from error
    tables = []
    for name, sheet in sheets.items():
        source.part = f"sheet {one_line(name)}"
        unnamed = re.fullmatch(r"(?:sheet|tabelle|feuille?|hoja|blad|foglio) ?\d*", name, re.I)
        tables += audited(read_sheet(_lines(sheet), source, source.title if unnamed else one_line(name)), source)
    source.part = ""
    return tables


def _sheets(source: InputFile) -> dict[str, _Sheet]:
    members = _members_within_limits(source)
    sheets: dict[str, _Sheet] = {}
    with CalamineWorkbook.from_path(source.path) as workbook:
        for about in workbook.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                source.note(None, f"Left out the hidden sheet {quoted(about.name)}. Unhide it to import it.")
                continue
            sheet = sheets[about.name] = _Sheet()
            read = workbook.get_sheet_by_name(about.name, load_merged_cells="content.xml" not in members)
            rows: Sequence[Sequence[object]] = read.to_python(skip_empty_area=False, preserve_errors=True)
            sheet.values = {(y, x): value for y, row in enumerate(rows) for x, value in enumerate(row) if value != ""}
            if "content.xml" not in members:
                sheet.merged = read.merged_cell_ranges
    if "content.xml" in members:
        _add_opendocument_text(sheets, source)
    elif not _add_excel_formats(sheets, source):
        source.note(None, "Numbers are read without their formats, so 40% is 0.4. To keep those, save this as .xlsx.")
    return sheets


def _lines(sheet: _Sheet) -> list[GridLine]:
    cells: dict[Position, tuple[CellText, str]] = {}
    for at, value in sheet.values.items():
        cell = sheet_cell(sheet.shown.get(at) or _unformatted(value))
        cells[at] = cell, _unrounded(value, plain(cell))
    return grid_lines(cells, sheet.merged)


def _unformatted(value: object) -> str:
    if isinstance(value, date):
        return shown_date(value, "")
    if isinstance(value, float):
        return shown_number(value, "General")
    return (
        value.value if isinstance(value, CellError) else str(value).upper() if isinstance(value, bool) else str(value)
    )


def _unrounded(value: object, shown: str) -> str:
    """As a key or a weight, a number counts in full: 12.5% is not the 13% that is shown."""
    if not isinstance(value, int | float) or not re.fullmatch(r"[\d,. ]+%?", shown) or shown == "00":
        return shown
    exact = f"{value * 100:.12g}%" if shown.endswith("%") else f"{value:.12g}"
    return re.sub(r"\.\d{3}$", r"\g<0>0", exact)  # or 1.125 could be taken for thousands


def _add_excel_formats(sheets: dict[str, _Sheet], source: InputFile) -> bool:
    """Whether they could be read."""
    import openpyxl

    codes: dict[tuple[str, Position], str] = {}
    try:
        with source.path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(file, read_only=True, keep_links=False)
            for name, sheet in sheets.items():
                if sheet.values:
                    height, width = (max(each) + 1 for each in zip(*sheet.values, strict=True))
                    for y, row in enumerate(workbook[name].iter_rows(1, height, 1, width)):
                        codes |= {(name, (y, x)): cell.number_format for x, cell in enumerate(row)}
    except Exception:  # it reads no .xls, and fails in many ways on the files of other programs
        return False
    for (name, at), code in codes.items():
        value = sheets[name].values.get(at)
        if isinstance(value, date):
            sheets[name].shown[at] = shown_date(value, code or "")
        elif isinstance(value, int | float) and not isinstance(value, bool):
            sheets[name].shown[at] = shown_number(value, code or "General")
    return True


def _add_opendocument_text(sheets: dict[str, _Sheet], source: InputFile) -> None:
    for name, at, cell in _opendocument_cells(source):
        if sheet := sheets.get(name):
            shown = " ".join("".join(paragraph.itertext()) for paragraph in cell.findall(f"{_TEXT}p"))
            value = sheet.values.setdefault(at, shown)
            if not isinstance(value, str | date) or re.fullmatch(r"\d+-\d+|#.*", shown):
                sheet.shown[at] = shown
            rows, columns = (int(cell.get(f"{_TABLE}number-{each}-spanned", 1)) for each in ("rows", "columns"))
            sheet.merged.append((at, (at[0] + rows - 1, at[1] + columns - 1)))


def _opendocument_cells(source: InputFile) -> Iterator[tuple[str, Position, ElementTree.Element]]:
    """Each cell that isn't empty. A row or a cell is written once, with the number of times that it repeats."""
    with zipfile.ZipFile(source.path) as archive:
        content = ElementTree.fromstring(archive.read("content.xml"))
    for table in content.iter(f"{_TABLE}table"):
        top = 0
        for row in table.iter(f"{_TABLE}table-row"):
            rows, left = range(top, top := top + int(row.get(f"{_TABLE}number-rows-repeated", 1))), 0
            for cell in row:
                columns = range(left, left := left + int(cell.get(f"{_TABLE}number-columns-repeated", 1)))
                if len(cell) or cell.get(f"{_OFFICE}value-type"):
                    _refuse_far_cell(top, left, f"row {top:,}, column {left:,}", source)
                    yield from ((table.get(f"{_TABLE}name", ""), (y, x), cell) for y in rows for x in columns)


def _members_within_limits(source: InputFile) -> list[str]:
    """The files that a workbook is a zip of. calamine fills in every cell up to the last, so a far one is refused."""
    if not zipfile.is_zipfile(source.path):
        return []
    with zipfile.ZipFile(source.path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise source.error(None, f"This unpacks to more than {MOST_UNPACKED_BYTES // 10**6} MB.")
        for name in archive.namelist():
            if name == "content.xml":
                deque(_opendocument_cells(source), maxlen=0)
            elif name.endswith(".xml"):
                cells = re.findall(rb'\br="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>', archive.read(name))
                height = max((int(row) for _, row in cells), default=0)
                last = max((column for column, _ in cells), key=lambda c: (len(c), c), default=b"")
                width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(last)))
                _refuse_far_cell(height, width, f"cell {last.decode()}{height}", source)
        return archive.namelist()


def _refuse_far_cell(height: int, width: int, where: str, source: InputFile) -> None:
    if height * width > MOST_CELLS:
        cause = f"A sheet reaches to {where}, which makes more than {MOST_CELLS:,} cells."
        raise source.error(None, f"{cause} Copy the tables to a new workbook.")
