"""The first lines of a new rule file, and the sample party that goes with it."""

import os
import re
from pathlib import Path

from ...interpreter import SHELF, HouseruleError, load, replace_all, way_to, whole_book


def title_line(file_name: str) -> str:
    title = re.sub(r"[\W_]+", " ", file_name).strip()
    return f'rulebook "{title[:1].upper()}{title[1:]}"\n'


def own_book(heading: str) -> str:
    parts = Path(__file__).with_name("starter.rules").read_text(encoding="utf-8")
    return f"# A book to start from. The comment right above anything is its description.\n{heading}\n{parts}"


def used_name(book: Path, folder: Path) -> str:
    """What follows `use`, in a file of the folder."""
    return book.name if book.parent == SHELF else _quoted(way_to(book, folder))


def empty_house_rules(book: Path, title: str, folder: Path) -> str:
    return (
        "# House rules. Only what differs from the book goes here.\n"
        f"rulebook {_quoted(title)}\nuse {used_name(whole_book(book), folder)}\n"
    )


def _quoted(text: str) -> str:
    return '"' + re.sub(r'([{"\\])', r"\\\1", text) + '"'


def write_campaign(rules: Path, text: str, party_of: Path | None) -> list[Path]:
    """Writes the rules, and beside them a book's sample party. Gives the files. No sheet that is there is replaced."""
    folder, contents = rules.parent, {rules: text.encode()}
    for name, sample in _samples(party_of) if party_of else ():
        if not os.path.lexists(path := folder / name) and not (path.parent != folder and path.parent.is_symlink()):
            contents[path] = sample.read_bytes()
    try:
        for path in contents:
            path.parent.mkdir(parents=True, exist_ok=True)
        replace_all(contents)
    except OSError as error:
        raise HouseruleError(f"Can't write in {folder}: {error.strerror}.") from error
    return list(contents)


def _samples(book: Path) -> list[tuple[Path, Path]]:
    """The sheets of the shipped books that this one is or uses: each one's name in a campaign, and its file."""
    homes = {Path(it).resolve().parent for it in load(whole_book(book)).catalogue.files}
    folders = sorted(it / "campaign" for it in homes if it.parent == SHELF)
    found = [(file.relative_to(it), file) for it in folders for file in it.rglob("*.toml")]
    return sorted(found, key=lambda it: (len(it[0].parts), it[0]))
