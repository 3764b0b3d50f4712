"""From files to one `.rules` text."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs

from ...common.memory import collector_paused
from ...common.problems import FileError
from ...common.text import decode
from ...interpreter import HouseruleError
from .audit import audit_lines, audited
from .foundry import FoundryPack
from .imported import MOST_LETTERS, MOST_LINES, ImportedTable, InputFile, Numbers, quoted
from .json_documents import is_yaml, read_documents
from .pandoc import GRID_BORDER
from .writer import RulesWriter

MOST_BYTES = 10_000_000
MOST_ROWS = 50_000
STANDARD_INPUT = Path("-")
PASTED = Path("pasted")
"""What stands for the file's name in messages, and titles a table that has no title."""

_FORMATS = {
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".csv", ".tsv", ".tab"], "csv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "xlsx"),
    **dict.fromkeys([".json", ".db", ".yml", ".yaml"], "json"),
}
_JSON_OR_YAML = re.compile(r'\A\s*+(?:\[\s*+)?\{\s*+"|^results: *\n *- ', re.M)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # in what another program pipes in
_NOT_TEXT = (".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".htm", ".png", ".jpg", ".jpeg", ".zip", ".numbers")


@attrs.frozen
class ImportResult:
    """`tables` has each table's name and its number of rows; `notes` and `doubts` are those of `InputFile`."""

    text: str
    tables: list[tuple[str, int]]
    notes: list[str]
    doubts: list[str]


@collector_paused()
def import_tables(
    paths: Sequence[Path],
    *,
    form: str | None = None,
    numbers: Numbers | None = None,
    roll_dice: bool = False,
    encoding: str | None = None,
    read_input: Callable[[int], bytes] = lambda most: b"",
) -> ImportResult:
    """Reads every file before it writes any table, so that links between the files are found."""
    files = []
    for path in dict.fromkeys(file for given in paths for file in _files(given)):
        source = InputFile(PASTED if path == STANDARD_INPUT else path, numbers)
        kind, text = form or _format_by_name(source), ""
        if kind != "xlsx":
            text = _text(read_input(MOST_BYTES + 1) if path == STANDARD_INPUT else _bytes(source), encoding, source)
        is_json = kind in ("json", "foundry") or (not kind and _JSON_OR_YAML.search(text))
        files.append((source, kind, text, read_documents(text, source) if is_json else None))
    pack = FoundryPack(document for *_, documents in files for document in documents or [])

    tables: list[ImportedTable] = []
    rows = 0
    for source, kind, text, documents in files:
        found = _read(text, kind, source) if documents is None else _read_json(text, documents, pack, source)
        tables += found
        rows += sum(len(table.rows) for table in found)
        if rows > MOST_ROWS:
            raise source.error(None, f"That makes more than {MOST_ROWS:,} rows. Import fewer at a time.")
    if not tables:
        told = [it for source, *_ in files for it in source.doubts] or [
            it for source, *_ in files for it in source.notes
        ]
        last = "Nothing to import. `houserule import --help` lists the formats."
        raise HouseruleError("\n".join([*dict.fromkeys(told), last]))
    return _written(RulesWriter(tables, roll_dice=roll_dice), [source for source, *_ in files])


@collector_paused()
def import_pasted(text: str, html: str, numbers: Numbers | None, taken: Iterable[str]) -> ImportResult | None:
    """From a clipboard, which may hold a table in both forms. None for what has neither cells nor keys, as prose."""
    source, text = InputFile(PASTED, numbers), _plain_lines(text)
    if re.search(r"<table\b", html, re.I):
        from .html_tables import read_html

        tables = read_html(html, source)
    elif _JSON_OR_YAML.match(text):
        documents = read_documents(text, source)
        tables = _read_json(text, documents, FoundryPack(documents), source)
    else:
        tables = _read(text, None, source)
        if _format_of(text) == "text" and not any(it.dice or it.weighted for it in tables):
            return None
    return _written(RulesWriter(tables, taken=taken), [source]) if tables else None


def _written(writer: RulesWriter, sources: list[InputFile]) -> ImportResult:
    text = writer.text()
    sizes = [(name, len(table.rows)) for name, table in zip(writer.names, writer.tables, strict=True)]
    notes = [*(note for source in sources for note in source.notes), *writer.notes]
    doubts = (doubt for source in sources for doubt in source.doubts)
    return ImportResult(text, sizes, [*dict.fromkeys(notes)], [*dict.fromkeys(doubts)])


def _files(path: Path) -> list[Path]:
    """A folder stands for the JSON and YAML files within it, as a Foundry pack's sources are kept."""
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.rglob("*") if _FORMATS.get(file.suffix.lower()) == "json" and file.is_file())
    if not files:
        mend = "Name the files to import. A pack that Foundry itself wrote needs `fvtt package unpack` first."
        raise HouseruleError(f"The folder {path} holds no JSON or YAML file. {mend}")
    return [file for file in files if file.stem != "_folder"]


def _format_by_name(source: InputFile) -> str | None:
    suffix = source.path.suffix.lower()
    if suffix in _NOT_TEXT:
        raise source.error(None, f"A {suffix} file can't be read. Copy the table's text into a .txt file or a sheet.")
    if suffix == ".rules":
        raise source.error(None, "This is a rulebook already. To build on it, name it in a `use` line.")
    return _FORMATS.get(suffix)


def _bytes(source: InputFile) -> bytes:
    try:
        with source.path.open("rb") as file:
            return file.read(MOST_BYTES + 1)
    except OSError as error:
        raise FileError(
            f"Can't read {source.path}: {error.strerror}.", "Check its name and its permissions."
        ) from error


def _text(data: bytes, encoding: str | None, source: InputFile) -> str:
    if len(data) > MOST_BYTES:
        raise source.error(None, f"This is over the limit of {MOST_BYTES:,} bytes. Split it up.")
    try:
        text = data.decode(encoding) if encoding else decode(data, str(source.path))
    except FileError as error:
        raise FileError(error.cause, f"{error.mend} Or name its encoding, as in --encoding windows-1252.") from error
    except UnicodeDecodeError as error:
        line = len(re.findall("\r\n?|\n", data[: error.start].decode(encoding or "", "replace"))) + 1
        raise source.error(line, f"This line is not {encoding} text. Name another with --encoding.") from error
    except (LookupError, UnicodeError) as error:
        examples = "Try utf-8, windows-1252, windows-1251, mac-roman or shift-jis."
        raise HouseruleError(f"{quoted(encoding or '')} is not the name of a text encoding. {examples}") from error
    return _plain_lines(text)


def _plain_lines(text: str) -> str:
    return re.sub("\r\n?", "\n", _COLOUR_CODE.sub("", text.removeprefix("\ufeff")))


def _read(text: str, form: str | None, source: InputFile) -> list[ImportedTable]:
    if form == "xlsx":
        from .workbooks import read_workbook

        tables = read_workbook(source)
    else:
        _refuse_huge(text, source)
        match form or _format_of(text):
            case "roll20":
                from .roll20 import read_roll20 as read
            case "markdown":
                from .markdown_tables import read_markdown as read
            case "csv":
                from .delimited import read_separated as read
            case _:
                from .plain_text import read_plain_text as read
        tables = audited(read(text, source), source)
        audit_lines(text.split("\n"), tables, source)
    if not tables:
        source.note(None, "No table was found in this file.")
    return tables


def _read_json(text: str, documents: list[Any], pack: FoundryPack, source: InputFile) -> list[ImportedTable]:
    tables = pack.tables(documents, source)
    if tables is None and not is_yaml(text, source):  # whose aliases could make a search of it endless
        from .json_tables import read_json_tables

        tables = read_json_tables(documents, source)
    if tables is None:
        source.note(None, "No table was found: this is not a Foundry RollTable, nor 5etools or Datasworn JSON.")
    return tables or []


def _refuse_huge(text: str, source: InputFile) -> None:
    if text.count("\n") > MOST_LINES:
        raise source.error(None, f"This has more than {MOST_LINES:,} lines. Split it up.")
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MOST_LETTERS:
            raise source.error(number, f"This line is over the limit of {MOST_LETTERS:,} letters.")


def _format_of(text: str) -> str:
    """What a file whose name doesn't say, or a paste, looks like."""
    from .delimited import is_separated
    from .roll20 import COMMAND

    if COMMAND.search(text):
        return "roll20"
    if re.search(r"^ {0,8}(?:\|.*\|.*\n {0,8}\||:?-{3,}:? ?\|)", text, re.M) or GRID_BORDER.search(text):
        return "markdown"
    return "csv" if is_separated(text) else "text"
