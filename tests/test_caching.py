"""The cache changes nothing but time."""

import json
import os
import pickle
import re
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from houserule.grammar import parser
from houserule.interpreter import BookError, HouseruleError, RunError, load, load_cached
from houserule.interpreter.analysis import Analysis
from houserule.interpreter.values.types import CHARACTER, Slot


@pytest.fixture
def house_rule(write):
    write("game/book.rules", "let bonus = 1\nrule hit(weapon: dice = 0) -> whole\n  return 6 // bonus + roll(weapon)\n")
    path = write("house.rules", 'use "game"\n')
    assert load_cached(path).run("hit").result == 6
    return path


def test_a_second_command_needs_no_parser(house_rule):
    script = """
import sys
import zlib
from houserule.cli import main
main(sys.argv[1:], standalone_mode=False)
print("lark" in sys.modules)
"""
    for words in (["run", "house.rules", "hit", "weapon=2d1"], ["roll", "4d1kh3 + 5"]):
        outputs = [subprocess.check_output([sys.executable, "-c", script, *words], text=True) for _ in range(2)]
        assert outputs[1].endswith(": 8\nFalse\n")


def test_odds_of_a_field_need_no_checker(write):
    write("test.rules", "character\n  hp: whole = 9\nrule hit(by: whole, victim: character)\n  victim.hp -= by * d2\n")
    script = """
import sys
from houserule.interpreter import load_cached
print(load_cached("test.rules").odds("hit", {"by": 2}, of="victim.hp").outcomes, "lark" in sys.modules)
"""
    outputs = [subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2)]
    assert outputs == ["{5: 0.5, 7: 0.5} True\n", "{5: 0.5, 7: 0.5} False\n"]


def test_every_change_to_a_used_book_is_seen(house_rule, write):
    main = Path("game/book.rules")
    before = main.stat()
    main.write_text(main.read_text().replace("= 1", "= 2"))
    os.utime(main, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_cached(house_rule).run("hit").result == 3
    write("game/more.rules", "replace let bonus = 3\n")
    assert load_cached(house_rule).run("hit").result == 2
    main.unlink()
    with pytest.raises(BookError):
        load_cached(house_rule)


@pytest.mark.parametrize("spoil", [lambda data: data[:100], lambda data: data[:-9] + b"x" + data[-8:], lambda _: b""])
def test_a_broken_cache_is_ignored(house_rule, spoil):
    files = list(Path(os.environ["XDG_CACHE_HOME"], "houserule").iterdir())
    assert files
    for file in files:
        file.write_bytes(spoil(file.read_bytes()))
    assert load_cached(house_rule).run("hit").result == 6


def test_a_cached_book_can_do_everything(house_rule, write):
    assert load_cached(house_rule).run("hit", {"weapon": "3d1kh2"}).result == 8
    assert load_cached(house_rule).odds("hit", {"weapon": "d2"}).outcomes == {7: 0.5, 8: 0.5}
    write("house.rules", 'use "game"\nreplace let bonus = 0\n')
    for _ in range(2):
        with pytest.raises(RunError, match=r"book\.rules:3:"):
            load_cached(house_rule).run("hit")


def giving(number):
    return f"rule which() -> whole\n  return {number}\n"


@pytest.mark.parametrize(
    ("use", "before", "after"),
    [
        ("base", "base.rules", "base/book.rules"),
        ("parts/base", "parts/base.rules", "parts/base/book.rules"),
        ("coriolis", None, "coriolis.rules"),
        ("coriolis", None, "coriolis/book.rules"),
    ],
)
def test_a_use_that_begins_to_lead_elsewhere_is_followed(write, use, before, after):
    write("house.rules", f'use "{use}"\n')
    if before:
        write(before, giving(1))
    load_cached("house.rules")
    write(after, giving(2))
    assert load_cached("house.rules").run("which").result == 2


def test_a_second_use_of_a_book_may_come_to_mean_another(write):
    write("house.rules", 'use "base.rules"\nuse "base"\n')
    write("base.rules", giving(1))
    assert load_cached("house.rules").run("which").result == 1
    write("base/book.rules", 'use "../base.rules"\nreplace ' + giving(2))
    assert load_cached("house.rules").run("which").result == 2


def test_a_link_that_becomes_a_copy_is_a_second_book(write):
    write("house.rules", 'use "base.rules"\nuse "link.rules"\n')
    Path("link.rules").symlink_to(write("base.rules", giving(1)))
    assert load_cached("house.rules").run("which").result == 1
    Path("link.rules").unlink()
    write("link.rules", giving(1))
    with pytest.raises(BookError, match="which"):
        load_cached("house.rules")


class Marker:
    """Unpickling it makes a folder."""

    def __reduce__(self):
        return os.mkdir, ("unpickled",)


def as_a_link(file, monkeypatch):
    file.symlink_to(file.rename(file.with_name("elsewhere")))


@pytest.mark.parametrize("kind", ["book", "parser"])
@pytest.mark.parametrize(
    ("change", "is_read"),
    [
        (lambda file, _: None, True),
        (lambda file, _: file.chmod(0o620), False),
        (lambda file, _: file.parent.chmod(0o770), False),
        (lambda file, _: file.parent.chmod(0o1777), False),
        (lambda _, monkeypatch: monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1), False),
        (as_a_link, False),
    ],
)
def test_only_what_is_private_is_unpickled(write, tmp_path, monkeypatch, kind, change, is_read):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    write("game.rules", giving(1))
    use = {"book": lambda: load_cached("game.rules").run("which"), "parser": parser._cached_parser}[kind]
    use()
    [file] = tmp_path.glob(f"houserule/{kind}-*")
    data = file.read_bytes()[8:]
    data = re.split(rb"\x80[\x04\x05]\x95", data)[0] + pickle.dumps(Marker())  # A pickle starts with those bytes.
    file.write_bytes(len(data).to_bytes(4) + zlib.crc32(data).to_bytes(4) + data)
    change(file, monkeypatch)
    use()
    assert Path("unpickled").exists() == is_read


def test_damage_to_a_part_that_is_read_late_is_an_error_only_once(write, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    write("game.rules", giving(1))
    load_cached("game.rules")
    [file] = tmp_path.glob("houserule/book-*")
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(HouseruleError, match="was damaged"):
        load_cached("game.rules").odds("which", of="result + 1")
    assert load_cached("game.rules").odds("which", of="result + 1").outcomes == {2: 1}


def in_a_fresh_process(*words):
    """What a command prints, and whether it needed the parser."""
    script = "import sys; from houserule.cli import main; main(standalone_mode=False); print('lark' in sys.modules)"
    *lines, has_parser = subprocess.check_output([sys.executable, "-c", script, *words], text=True).splitlines()
    return json.loads(lines[0]), has_parser == "True"


@pytest.mark.parametrize(
    ("words", "mean"),
    [
        (["test.rules", "hit", "by=1 + 1", "--of", "victim.hp * 2", "--given", "victim.hp > 5"], 14),
        (["(n)d2 + 17", "--sweep", "n=4", "--given", "result > 24"], 25),
    ],
)
def test_an_expression_is_checked_only_once(write, words, mean):
    write("test.rules", "character\n  hp: whole = 9\nrule hit(by: whole, victim: character)\n  victim.hp -= by * d2\n")
    (first, _), (second, has_parser) = (in_a_fresh_process("odds", *words, "--json") for _ in range(2))
    assert first == second and first.get("steps", [first])[0]["mean"] == mean
    assert not has_parser


def test_a_cached_expression_follows_its_book(write):
    for bonus in (1, 2, 1):
        write("game.rules", f"let bonus = {bonus}\n" + giving(10))
        for _ in range(2):
            assert load_cached("game.rules").odds("which", of="result + bonus").outcomes == {10 + bonus: 1}


def test_a_cached_expression_keeps_the_books_own_types(write):
    write("game.rules", "choice side: left, right\nrule pick(hand: side) -> side\n  return hand\n")
    for _ in range(2):
        book = load_cached("game.rules")
        odds = book.odds("pick", {"hand": "if d1 == 1 then right else left"}, of="if yes then result else left")
        assert odds.outcomes == {"right": 1} and odds.type is book.catalogue.types["side"]


def test_the_cached_checker_reads_every_name_as_the_whole_one_does():
    def outcome(book, text):
        try:
            return str(book.compile(text, None, [Slot("someone", CHARACTER, book.catalogue.time.span)]).type)
        except HouseruleError as error:
            return str(error)

    whole, cached = load("coriolis"), load_cached("coriolis")
    catalogue = whole.catalogue
    texts = [f"[someone.{it}]" for it in (*catalogue.fields, *map(str, catalogue.conditions))]
    texts += [*catalogue.constants, *(f"game.{it}" for it in catalogue.game_fields), "character()", "2 turns", "hpp"]
    texts += [f"{it}({arguments})" for it in (*catalogue.callables, *catalogue.types) for arguments in ("", "someone")]
    assert [outcome(cached, it) for it in texts] == [outcome(whole, it) for it in texts]


def test_a_cached_book_has_its_examples_and_its_tree(write):
    write("game.rules", giving(1) + 'example "right"\n  expect which() == 1\nexample "wrong"\n  expect which() == 2\n')
    book = load_cached("game.rules")
    assert [bool(it.error) for it in book.test()] == [False, True]
    analysis = Analysis(book)
    assert analysis.definitions("which")[0].signature is analysis.catalogue.callables["which"]
