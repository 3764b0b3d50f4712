"""What goes into an app, and what stays out."""

import gzip
import io
import json
import re
import shutil
import sys
import tempfile
import tomllib
import zlib
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

import pytest
from houserule.frontends.app.contents import Extras, contents_of
from houserule.frontends.page.game import Game
from houserule.interpreter import SHELF, HouseruleError, load, log, ported, unported
from page.conftest import BASE, HOUSE

ADA = """
# Secretly the heir.
name = "Ada #1"  # Not her real name.
max_hp = 20

[Notes] # Keep from the players.
plot = \"""
She is a vampire.
[not a heading]
\"""
[notes.debts]
guild = 40
"""


def unbundled(text):
    index, _, rest = gzip.decompress(b64decode(text)).partition(b"\n")
    stream = io.BytesIO(rest)
    return {path: stream.read(size) for path, size in json.loads(index)}


def sent(book, folder=".", **extras):
    return unbundled(contents_of(Game(book, Path(folder)), Extras(sheets=True, **extras)).bundle)


def with_all_unzipped(content):
    """Routines are compressed one by one."""
    found = [content]
    for start in re.finditer(b"\x78\x01", content):
        with suppress(zlib.error):
            found.append(zlib.decompressobj().decompress(content[start.start() :]))
    return b"".join(found)


@pytest.fixture
def cliffs(write):
    write("base.rules", BASE)
    write("house.rules", HOUSE)
    write("ada.toml", ADA.replace("notes.debts", "Notes.debts"))
    load("house.rules").run("cut", {"victim": "ada.toml"}, save=True)


def test_the_largest_book_makes_one_small_file_that_tells_nothing_of_this_computer(houserule, write, tmp_path):
    write("party/house.rules", "use gurps\nrule stub_toe(victim: character)\n  victim.hp -= 1")
    shutil.copy(SHELF.parent / "examples/gurps/odo.toml", "party")
    result = houserule("export", "gurps", "--to", "app", "-o", "game.html", "--party", "party")
    assert "which plays by house.rules" in result.stdout
    assert "1 sheet, without notes, comments or the story so far" in result.stdout
    page = Path("game.html").read_text(encoding="utf-8")
    assert len(page.encode()) < 4_000_000
    assert "Copyright (c) 2015 Hynek Schlawack" in page and "Erez Shinan" in page  # The licences of attrs and Lark.
    bundles = [unbundled(it) for it in re.findall(r'id="app-(?:contents|program)">(.*?)<', page)]
    everything = page.encode() + with_all_unzipped(bundles[0]["/cache/sent-book"]) + b"".join(bundles[1].values())
    for folder in (tmp_path, SHELF.parent, sys.prefix, Path(tempfile.gettempdir(), "tmp")):
        assert str(folder).encode() not in everything


def test_notes_comments_and_the_journal_are_left_out(cliffs):
    files = sent("house.rules")
    names = {it.removeprefix("/game/") for it in files if it.startswith("/game/")}
    assert names == {"base.rules", "house.rules", "ada.toml", ".app.json"}
    assert not re.search(b"Secretly|real name|the players|vampire|guild", b"".join(files.values()))
    whole = tomllib.loads(Path("ada.toml").read_text())
    assert whole.pop("Notes") and whole["name"] == "Ada #1" and whole["conditions"]
    assert tomllib.loads(files["/game/ada.toml"].decode()) == whole


def test_they_are_put_in_when_asked_for(cliffs, tmp_path):
    files = sent("house.rules", notes=True, journal=True)
    assert files["/game/ada.toml"] == Path("ada.toml").read_bytes()
    (theirs := tmp_path / "theirs").mkdir()
    for name in ("ada.toml", ".houserule.db"):
        (theirs / name).write_bytes(files[f"/game/{name}"])
    assert [it.story for it in log(theirs)] == [it.story for it in log(".")] != []
    assert "/game/.houserule.db" not in sent("house.rules", notes=True)


def test_a_toml_file_that_is_no_sheet_is_never_sent(cliffs, write):
    write("secrets.toml", 'token = "hunter2"')
    with pytest.raises(HouseruleError, match=r"Mend `secrets\.toml`, or take it out of the folder"):
        sent("house.rules")


def test_books_keep_the_ways_between_them(write):
    write("library/cliffs/book.rules", BASE)
    write("library/unused.rules", "let secret = 1")
    write("campaign/mine.rules", 'use "../library/cliffs"')
    write("party/bo.toml", 'name = "Bo"')
    write("party/monsters/rat.toml", "stat_block = true")
    write("party/monsters/secrets.toml", 'token = "hunter2"')
    assert {it for it in sent("campaign/mine.rules", "party") if it.startswith("/game/")} == {
        "/game/library/cliffs/book.rules",
        "/game/campaign/mine.rules",
        "/game/campaign/bo.toml",
        "/game/campaign/monsters/rat.toml",
        "/game/.app.json",
    }


def test_a_way_that_holds_only_here_is_refused(write):
    write("house.rules", f'use "{write("base.rules", BASE).as_posix()}"')
    with pytest.raises(HouseruleError, match="holds only on this computer"):
        sent("house.rules")


def test_a_ported_book_is_used_only_while_its_files_are_the_same(write, tmp_path):
    text = "rule split(n: whole) -> whole\n  return 12 // n"
    here, there = write("here/a.rules", text), write("there/a.rules", text)
    data = ported(load(here), {here.parent: str(there.parent)})
    book = unported(data, there)
    assert book.run("split", {"n": 4}).result == 3
    assert book.odds("split", {"n": "d2"}, of="result + 1").outcomes == {7: 0.5, 13: 0.5}
    with pytest.raises(HouseruleError, match=re.escape(f"{there}:2")):
        book.run("split", {"n": 0})
    assert unported(data, here) is None
    write("there/a.rules", text.replace("12", "13"))
    assert unported(data, there) is None


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--to app", "Name the file to write"),
        ("--to app -o game.zip", "Give it the ending `.html`"),
        ("--to app -o old.html", "already exists"),
        ("-o game.html --party .", "--party is only for an app"),
        ("--to app -o game.html --table weather", "Leave out --table"),
        ("--to app -o game.html --with-notes", "Name their folder with --party"),
        ("--to app -o game.html --party . --with-journal", "add --with-notes too"),
        ("--to app -o game.html --runtime .", "Can't read pyodide.mjs"),
        ("--to app -o game.html --runtime other", "is not from Pyodide"),
    ],
)
def test_what_cant_be_done_is_refused(cliffs, write, houserule, words, cause):
    write("old.html", "mine")
    write("other/pyodide.mjs", "export const loadPyodide = null;")
    result = houserule("export", "house.rules", *words.split())
    assert result.exit_code and cause in result.stderr
    assert not Path("game.html").exists() and Path("old.html").read_text() == "mine"


def test_a_book_with_errors_is_refused_with_them(write, houserule):
    write("a.rules", "rule fall()\n  return nonsense")
    result = houserule("export", "a.rules", "--to", "app", "-o", "game.html")
    assert result.exit_code == 1 and "a.rules:2" in result.stderr


def test_the_served_page_saves_a_copy_with_what_is_ticked(table):
    page = table.post("copy", values={})["page"]
    files = unbundled(re.search(r'id="app-contents">(.*?)<', page)[1])
    assert "<title>Hard cliffs" in page and "/game/house.rules" in files and "/game/ada.toml" not in files
