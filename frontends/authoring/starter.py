"""What `new` writes: a small book of its own, or changes to another, made from that book's own parts.

A campaign is a folder with such changes, and a copy of the sheets in a shipped book's `campaign` folder.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from ...common.problems import HouseruleError
from ...common.shell import command_line
from ...grammar import nodes as n
from ...grammar.formatter import format_text
from ...interpreter import MAIN_FILE, examine, find_book, load, whole_book
from ...interpreter.analysis import Analysis
from ...interpreter.values import Signature
from ...interpreter.values import types as t
from ..files import HOUSE_RULES, refuse_to_overwrite, write_new
from ..terminal.output import echo_lines
from .changes import as_comment, passing_on
from .new_books import own_book, title_line, used_name, write_campaign

_TRIES = 5


def write_starter(file: Path, book: str | None, force: bool) -> None:
    if file.suffix.lower() != ".rules":
        if book:
            return _write_campaign(file, book, force)
        if not os.path.isdir(file):
            file = Path(f"{file}.rules")
    write_new(file, _rule_file(file, book, force), force=force)
    commands = (f"  {command_line(it, str(file))}" for it in ("check", "test"))
    echo_lines(f"Wrote {file}. Edit it, then try:", *commands)


def _write_campaign(folder: Path, book: str, force: bool) -> None:
    """A sheet that is there already holds someone's character, so not even `force` replaces it."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise HouseruleError(f"{folder} is a file. Give a folder for a campaign, or a name that ends in .rules.")
    rules = folder / HOUSE_RULES
    written = write_campaign(rules, _rule_file(rules, book, force), find_book(book))
    echo_lines(
        f"Wrote in {folder}:",
        *(f"  {it.relative_to(folder).as_posix()}" for it in written),
        "Edit them, then try:",
        f"  {command_line('test', str(rules))}",
        f"  {command_line('serve', str(rules), str(folder))}",
    )


def _rule_file(file: Path, book: str | None, force: bool) -> str:
    """Its text, if it may be written."""
    refuse_to_overwrite(file, force=force)
    if whole_book(file) != file and file.name != MAIN_FILE:
        cause = f"{file} would become part of the book in {file.parent.absolute()}, as that folder has a {MAIN_FILE}."
        raise HouseruleError(f"{cause} Put it in another folder.")
    heading = title_line(file.absolute().parent.name if file.name == MAIN_FILE else file.stem)
    return format_text(_house_rules(file, heading, book) if book else own_book(heading))


def _house_rules(file: Path, heading: str, book: str) -> str:
    path = whole_book(find_book(book))
    analysis = Analysis(load(path))
    if file.resolve() in (Path(it).resolve() for it in analysis.catalogue.files):
        raise HouseruleError(f"{file} is part of the book that it would change. Choose another name.")
    used = used_name(path, file.parent)
    text = (
        f"# House rules for {analysis.catalogue.title}.\n{heading}use {used}\n\n"
        "# As they stand, the changes below leave the game as it is. Edit those you want and delete the rest.\n"
        f"# `houserule show {used}` lists all that you can change.\n"
    )
    for samples in (_constants(analysis), _rules(analysis), _rows(analysis)):
        passing = (it for it in islice(samples, _TRIES) if _passes(file, text + it))
        text += next(passing, "")
    return text + _own_table(analysis)


def _passes(file: Path, text: str) -> bool:
    return not any(it.severity == "error" or it.span.file == str(file) for it in examine(file, {file: text}).problems)


def _sample(advice: str, description: str, lines: Iterable[str]) -> str:
    """A blank line keeps the advice from becoming the description."""
    return "\n".join(["", f"# {advice}", "", *as_comment(description), *lines, ""])


def _constants(analysis: Analysis) -> Iterator[str]:
    advice = "To change a constant, give it a new value. `original` is the old one, as in `original * 2`."
    slots = [it for it in analysis.catalogue.constants.values() if analysis.is_read(it)]
    for slot in sorted(slots, key=lambda it: not t.is_numeric(it.type)):
        yield _sample(advice, slot.description, [f"replace let {slot.name} = {slot.default}"])


def _most_used(analysis: Analysis) -> list[Signature]:
    """What a book's examples call most is likely what its players call."""
    examples = [it for it in analysis.volumes[-1].declarations if isinstance(it, n.Example)]
    values = [n.leading_call(statement) for it in examples for statement in it.body]
    calls = Counter(it.callee.name for it in values if it)
    return sorted(analysis.catalogue.callables.values(), key=lambda it: -calls[it.name])


def _rules(analysis: Analysis) -> Iterator[str]:
    advice = "To change a rule, do something before or after `original`, the book's own, or pass it other values."
    rules = [it for it in _most_used(analysis) if it.keyword == "rule"]
    for rule in sorted(rules, key=lambda it: len(str(it)) > 100):
        yield _sample(advice, rule.description, passing_on(rule))


def _rows(analysis: Analysis) -> Iterator[str]:
    advice = "To change a table, give just the new rows. Each takes its keys from the old rows, which keep the rest."
    found = []
    for signature in analysis.catalogue.callables.values():
        node, table = analysis.definitions(signature.name)[-1].node, signature.table
        if isinstance(node, n.Table) and table and table.selection == "by" and signature.change != "amended":
            rows = [[cell.text for cell in row] for row in node.cells[:2]]
            if "else" in [key.lower() for key in rows[1][: table.key_columns]]:
                continue
            lines = [f"  | {' | '.join(row)} |" for row in rows]
            found.append((not table.rolls, len(lines[1]) > 110, [f"amend table {signature.name}", *lines]))
    return (_sample(advice, "", lines) for *_, lines in sorted(found, key=lambda it: it[:2]))


def _own_table(analysis: Analysis) -> str:
    taken = analysis.catalogue.callables.keys() | analysis.catalogue.types.keys()
    name = next(it for it in (f"omen_{number}".removesuffix("_1") for number in count(1)) if it not in taken)
    lines = [
        f"table {name} by d6",
        *("  | roll | omen |", "  |---|---|", "  | 1 | A crow follows the party |", "  | 2-6 | Nothing stirs |", ""),
        'example "one day in six brings a crow"',
        f'  expect chance({name}() == "A crow follows the party") == 1/6',
    ]
    advice = "Add tables, rules and conditions of your own, and examples for `houserule test` to run."
    return _sample(advice, "What the morning foretells.", lines)
