"""Tables as `.rules` text: names that the language accepts, links as calls, and text kept as text."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable

from ...grammar.rows import column_name
from ...grammar.tokens import RESERVED
from ...interpreter.analysis import BUILT_IN, STATEMENT_WORDS
from .dialects import IN_PROSE, Dialect, translate
from .headings import without_dice
from .imported import CellText, ImportedTable, InlineRoll, TableLink, quoted
from .markup import named

# A table may shadow a built-in function, but then neither a cell nor a house rule could call that.
_BUILT_IN = frozenset([*BUILT_IN, *STATEMENT_WORDS, "draw", "ask", "key"])
_LIKE_DICE = re.compile(r"d(?:\d+(?![\d_])|f$|f(?:k[hl]|d[hl]|r[or]|cs))")
_PROSE_DICE = re.compile(f"({IN_PROSE})")
_MOST_SPELLED_OUT = 4


class RulesWriter:
    """`roll_dice` makes a roll of dice that the source only prints, as in "2d6 goblins". No table is
    given a name that is `taken`."""

    def __init__(self, tables: list[ImportedTable], *, roll_dice: bool = False, taken: Iterable[str] = ()) -> None:
        self.tables = tables
        self.roll_dice = roll_dice
        self.notes: list[str] = []
        self.taken = Counter({*_BUILT_IN, *taken})
        titles = [_name(without_dice(table.title), "table") for table in tables]
        uses = Counter(titles)
        self.names = [
            _unique(_name(f"{table.section} {title}", "table") if uses[title] > 1 else title, self.taken)
            for table, title in zip(tables, titles, strict=True)
        ]
        self.headings = [_headings(table) for table in tables]
        self.by_alias: dict[str, list[int]] = {}
        for index, table in enumerate(tables):
            for alias in {*table.aliases, named(table.title), named(self.names[index])}:
                self.by_alias.setdefault(alias, []).append(index)
        self.repeaters: dict[str, str] = {}
        self.missing: list[str] = []

    def text(self) -> str:
        blocks = [self.table(index) for index in range(len(self.tables))]
        for call, name in self.repeaters.items():
            blocks.append(
                f"# Several rolls on one table, in a line.\nrule {name}(count: whole) -> text\n"
                f'  let found = ""\n  repeat max(0, count) times\n'
                f'    found = if found == "" then "{{{call}}}" else "{{found}}, {{{call}}}"\n  return found\n'
            )
        return "\n".join(blocks)

    def table(self, index: int) -> str:
        table, name = self.tables[index], self.names[index]
        dice = [each or "total" for each in table.dice]
        heading = f"table {name}" + "(total: whole)" * ("total" in dice)
        heading += f" by {', '.join(dice)}" if dice else " weighted" * table.weighted
        key_headings = ["weight"] if table.weighted else ["roll", "second roll", "third roll"][: len(dice)]
        key_headings += ["roll"] * (len(dice) - len(key_headings))
        rows = [[*key_headings, *(re.sub(r"[\\|{}:]", r"\\\g<0>", text) for text in self.headings[index])]]
        self.missing = []
        for row in table.rows:
            keys = [row.weight] if row.weight else [", ".join(map(str, key)) for key in row.keys]
            cells = [*keys, *(self.cell(cell, table) for cell in row.cells or [()])]
            rows.append(cells if any(cells) else ['{""}', *cells[1:]])  # the language skips a blank row
        if self.missing:
            labels = ", ".join(map(quoted, dict.fromkeys(self.missing)))
            self.notes.append(
                f"{table.place}: These links stay as text, since no one table here is theirs: {labels}. "
                "Import the files together to link them."
            )
        title = without_dice(table.title)
        says_more = not name.endswith(re.sub("[ _-]", "_", title.casefold()))
        paragraphs = [title] * says_more + table.description
        comments = [f"# {line}" for text in paragraphs for line in textwrap.wrap(text, 110, break_on_hyphens=False)]
        return "\n".join([*comments, heading, *(f"  | {' | '.join(row)} |" for row in rows), ""])

    def cell(self, cell: CellText, table: ImportedTable) -> str:
        text = "".join(
            self.prose(part) if isinstance(part, str)
            else f"{{{part.dice}}}" if isinstance(part, InlineRoll)
            else self.link(part, table)
            for part in cell
        )  # fmt: skip
        if text in ("–", "−", "—") or (text and not text.strip("-–—: ")):  # else an empty cell, or a |---| line
            return f"\\{text}" if text[0] in "-:" else f'{{"{text}"}}'
        return text

    def prose(self, text: str) -> str:
        pieces = _PROSE_DICE.split(text) if self.roll_dice else [text]
        return "".join(
            f"{{{dice}}}" if at % 2 and (dice := translate(piece, Dialect.BOOK)) else _escaped(piece)
            for at, piece in enumerate(pieces)
        )

    def link(self, link: TableLink, table: ImportedTable) -> str:
        matches = [found for alias in link.targets if (found := self.by_alias.get(alias))]
        if not matches or len(matches[0]) > 1 or None in self.tables[matches[0][0]].dice:
            self.missing += [link.label] * (link.surely_a_table or named(link.label) in self.by_alias)
            return _escaped(link.label)
        index = matches[0][0]
        call, fields = f"{self.names[index]}()", [*map(column_name, self.headings[index])]
        if link.column is not None and len(fields) > 1:
            field = column_name(link.column) or fields[0]
            if field not in fields:
                self.notes.append(f"{table.place}: {self.names[index]} has no column {quoted(link.column)}.")
            call += f".{field}"
        if link.times.isdecimal() and int(link.times) <= _MOST_SPELLED_OUT:
            return ", ".join([f"{{{call}}}"] * int(link.times))
        if call not in self.repeaters:
            self.repeaters[call] = _unique(f"several_{column_name(call)}", self.taken)
        return f"{{{self.repeaters[call]}({link.times})}}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\|{}]", r"\\\g<0>", text)


def _name(title: str, prefix: str) -> str:
    name = column_name(re.sub("['’]", "", title)[:60]).strip("_")
    name = re.sub("_+", "_", re.sub(r"\W", "", name))
    return f"{prefix}_{name}".strip("_") if _needs_prefix(name) or name in _BUILT_IN else name


def _needs_prefix(name: str) -> bool:
    return not name[:1].isalpha() or name in RESERVED or bool(_LIKE_DICE.match(name))


def _unique(name: str, taken: Counter[str]) -> str:
    """`taken` counts how often each name has been asked for."""
    unique = name
    while unique in taken:
        taken[name] += 1
        unique = f"{name}_{taken[name]}"
    taken[unique] = 1
    return unique


def _headings(table: ImportedTable) -> list[str]:
    """Each heading as it was, unless it can't name a field."""
    taken: Counter[str] = Counter()
    headings = []
    for heading in table.headings or [""]:
        name = column_name(heading)
        if not name:
            heading = "result"
        elif _needs_prefix(name) or name == "do":
            heading = f"result {heading}"
        name = column_name(heading)
        headings.append(heading + _unique(name, taken).removeprefix(name).replace("_", " "))
    return headings
