"""Foundry VTT RollTables, as JSON, YAML or one JSON object a line, from before v9 to v13."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from .dialects import Dialect, translate
from .imported import (
    MOST_LETTERS,
    CellText,
    ImportedRow,
    ImportedTable,
    InputFile,
    TableLink,
    TextPart,
    cell_of,
    one_line,
    plain,
    quoted,
)
from .markup import INLINE_ROLL, ROLL_ON, inline_roll, named
from .written_keys import KeyRange, die

_MARK = re.compile(
    rf"(?:{INLINE_ROLL.pattern}|[@&](?P<kind>[A-Z][A-Za-z]{{1,30}})\[(?P<target>[^]]{{1,300}})\])"
    r"(?:\{(?P<label>[^}]{1,300})\})?"
)
_BUTTON = re.compile(r"/(?:r|roll|gmr|gmroll|br|blindroll|broll|sr|selfroll|pr|publicroll) ([^#]+).*")
_SWITCHES = ("true", "false", "average", "extended", "long", "short")  # these say how to show a mark
_TEXT_TYPES = (0, "0", "text", None)


class FoundryPack:
    """The documents of every file in one import. A pack may keep each result in a file of its own."""

    def __init__(self, documents: Iterable[Any]) -> None:
        found = [*_objects(documents)]
        self.names = {_text(data, "_id"): _text(data, "name") for data in found}
        self.results = {_result_id(data): data for data in found if _is_result(data)}
        tables = [data for data in found if isinstance(data.get("results"), list)]
        self.wanted = {key for data in tables for each in data["results"] for key in _result_ids(data, each)}

    def tables(self, documents: list[Any], source: InputFile) -> list[ImportedTable] | None:
        """None if these are neither tables nor results."""
        found = [*_objects(documents)]
        results = [*filter(_is_result, found)]
        if any(_result_id(data) not in self.wanted for data in results):
            source.note(None, "Left out a result that none of the tables here lists. Import the pack's whole folder.")
        tables = [_table(data, self, source) for data in found if isinstance(data.get("results"), list)]
        for table in tables:
            if not table.rows:
                source.note(None, f"Left out {quoted(table.title)}, which has no results.")
        return [table for table in tables if table.rows] if tables or results else None


def _objects(documents: Iterable[Any]) -> Iterator[dict[str, Any]]:
    for document in documents:
        if isinstance(document, dict) and isinstance(document.get("tables"), list):
            document = document["tables"]  # an adventure
        yield from (data for data in (document if isinstance(document, list) else [document]) if isinstance(data, dict))


def _is_result(data: dict[str, Any]) -> bool:
    return isinstance(data.get("range"), list) and "_id" in data


def _result_id(result: dict[str, Any]) -> str:
    """`table.result`, from a pack's `!tables.results!table.result`: a copied table's results keep their own ids."""
    return _text(result, "_key").rpartition("!")[2] or _text(result, "_id")


def _result_ids(table: dict[str, Any], listed: Any) -> list[str]:
    return [f"{_text(table, '_id')}.{listed}", listed] if isinstance(listed, str) else []


def _text(data: Any, *path: str) -> str:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return "" if data in (None, "null") or isinstance(data, dict | list) else str(data)


def _whole(value: Any) -> int | None:
    text = str(value) if isinstance(value, int | float | str) else ""
    return int(text.partition(".")[0]) if re.fullmatch(r"-?\d{1,9}(?:\.0+)?", text) else None


def _table(data: dict[str, Any], pack: FoundryPack, source: InputFile) -> ImportedTable:
    title = one_line(_text(data, "name")) or source.title
    table = ImportedTable(title, [""], [], place=source.place())
    origins = (_text(data, "_stats", "compendiumSource"), _text(data, "flags", "core", "sourceId"))
    ids = [_text(data, "_id"), *re.findall(r"[-_]([A-Za-z0-9]{16})$", source.title), *origins]
    table.aliases = ["id:" + each.rpartition(".")[2] for each in ids if each]
    description = plain(_cell(_text(data, "description"), pack, source))
    table.description = [description] if description not in ("", title) else []

    formula, reached = _text(data, "formula").strip(), 0
    for number, result in enumerate(data["results"], 1):
        where = f"Result {number} of {quoted(title)}"
        result = next(filter(None, map(pack.results.get, _result_ids(data, result))), result)
        if not isinstance(result, dict):
            raise source.error(None, f"{where} is only an id. Import the pack's whole folder, which has its file.")
        if formula:
            ends = [*map(_whole, result["range"])] if isinstance(result.get("range"), list) else []
            if len(ends) != 2 or None in ends:
                raise source.error(None, f"{where} has no range of two whole numbers.")
            span = KeyRange(*ends)
        else:  # Foundry then gives each row as many faces of one die as its weight
            weight = _whole(_text(result, "weight") or 1)
            if weight is None or weight < 1:
                raise source.error(None, f"{where} has a weight that is not a whole number above 0.")
            span, reached = KeyRange(reached + 1, reached + weight), reached + weight
        table.rows.append(ImportedRow([_result(result, pack, source)], keys=((span,),)))
    # Foundry stores rows in the order they were made, and shows them in the order of their ranges.
    table.rows.sort(key=lambda row: row.keys[0][0].low or 0)

    table.dice = [translate(formula, Dialect.FOUNDRY) if formula else die(reached)]
    if table.dice == [None]:
        table.description.append(f"Rolled with {one_line(formula)}.")
        source.note(None, f"Houserule can't roll {quoted(formula)}: give {quoted(title)} the total.")
    if _text(data, "replacement").lower() == "false":
        source.note(
            None,
            f"In Foundry, {quoted(title)} never gives a row twice. Here every roll is a fresh one; "
            "`draw 3 from` gives different rows.",
        )
    return table


def _result(result: dict[str, Any], pack: FoundryPack, source: InputFile) -> CellText:
    body = _cell(_text(result, "description") or _text(result, "text"), pack, source)
    name = one_line(_text(result, "name"))
    if (_text(result, "type") or None) in _TEXT_TYPES:
        label = _cell(name, pack, source, is_html=False)
        return cell_of([*label, ": ", *body]) if label and body and label != body else body or label
    label_text = name or plain(body)
    uuid = _text(result, "documentUuid")
    collection = _text(result, "documentCollection") or _text(result, "collection")
    target = uuid.rpartition(".")[2] or _text(result, "documentId") or _text(result, "resultId")
    # Before v13, only the name of a pack hints at what it holds. Ids go stale in a rebuilt pack, so labels count too.
    is_table = "RollTable" in uuid.split(".") or bool(re.search(r"table[^.]*$", collection, re.I))
    part: TextPart = label_text
    if is_table:
        part = TableLink((f"id:{target}", named(label_text)), label_text)
    elif "." in collection:
        part = TableLink((f"id:{target}",), label_text, surely_a_table=False)
    has_more = name and body and plain(body) != name
    return cell_of([part, ": ", *body] if has_more else [part])


def _cell(text: str, pack: FoundryPack, source: InputFile, *, is_html: bool = True) -> CellText:
    if len(text) > MOST_LETTERS:
        raise source.error(None, f"The text {quoted(text[:60])} is over the limit of {MOST_LETTERS:,} letters.")
    if is_html and re.search("[<&]", text):
        from .html_text import HtmlText

        parser = HtmlText()
        parser.feed(text.replace("<![", "&lt;!["))
        parser.close()
        text = "".join(parser.pieces)
    return cell_of(_parts(text, pack, source))


def _parts(text: str, pack: FoundryPack, source: InputFile) -> Iterator[TextPart]:
    at = 0
    for mark in _MARK.finditer(text):
        yield text[at : mark.start()]
        at = mark.end()
        formula, label = mark[1], mark["label"]
        if formula is None:
            yield _link(mark, pack, source)
        elif button := _BUTTON.fullmatch(formula):  # rolled only when someone clicks it
            yield label or button[1].strip()
        elif roll := inline_roll(formula.partition("#")[0], Dialect.FOUNDRY):
            yield roll
            yield f" {label}" if label else ""
        elif formula.startswith("/"):
            yield label or _words(*formula[1:].partition(" ")[::2])
        else:
            source.note(None, f"Houserule can't roll {quoted(mark[0])}, so it stays as text.")
            yield label or mark[0]
    yield text[at:]


def _words(command: str, options: str) -> str:
    """What a game system's own mark says: `[[/save ability=con dc=15 format=long]]` is "DC 15 con save"."""
    found = re.findall(r'(?:(\w+)=)?("[^"]*"|\S+)', options.partition("#")[0])
    shown = [(name, value.strip('"')) for name, value in found if name != "format" and value not in _SWITCHES]
    figures = [f"{name.upper()} {value}" for name, value in shown if len(name) == 2]
    words = figures + [value for name, value in shown if len(name) != 2]
    return " ".join(words + [command] * (not words or any(value in ("long", "extended") for _, value in found)))


def _link(mark: re.Match[str], pack: FoundryPack, source: InputFile) -> TextPart:
    kind, target, label = mark["kind"], mark["target"], mark["label"]
    if label and label.startswith(ROLL_ON) and "RollTable" in kind + target:
        targets = (f"id:{target.rpartition('.')[2]}", named(label.removeprefix(ROLL_ON)))
        return TableLink(targets, label)
    if label or mark[0].startswith("&"):
        return label or _words("", target).strip()
    # Foundry shows the name of the document, which the mark doesn't hold. Some ids spell it, as `xxGiantRat000000`.
    *path, last = re.split(r"#| \w+=", target)[0].split(".")
    if not re.fullmatch(r"[A-Za-z0-9]{16}", last):
        return last
    if pack.names.get(last):
        return pack.names[last]
    spelled = re.fullmatch(r"[a-z]*((?:[A-Z][a-z]{2,})+[A-Z]?[a-z]?)0*", last)
    words = re.sub(r"\B(?=[A-Z])", " ", spelled[1]) if spelled else f"(unnamed {path[-1] if path else kind})"
    source.note(None, f"A link gives only the id {last}, and no name, so it reads {quoted(words)}.")
    return words
