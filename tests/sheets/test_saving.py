"""All or none, side by side, undo, and files from strangers."""

import errno
import os
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from pathlib import Path

import pytest
from houserule.interpreter import HouseruleError, SheetChanged, log, undo
from houserule.interpreter.sheets.records import Change, Record, Reversal
from houserule.interpreter.sheets.store import Store

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, links or file modes")
PARTY = ["ada.toml", "bo.toml", "zone/cy.toml"]


def hp(camp, *sheets):
    return [camp.sheet(it)["hp"] for it in sheets]


def hurt(camp, sheet, points=1):
    return camp.run("hurt", {"victim": sheet, "points": points}, save=True)


@pytest.fixture
def blast(camp, write):
    """Saves one run to three sheets in two folders: from 8, 5 and 8 hit points to 7, 3 and 5."""
    write("zone/cy.toml", "")
    return lambda: camp.run("blast", {"victims": PARTY}, dice=[1, 2, 3], save=True)


def in_a_child(action, stop_at=None):
    """Gives its exit status. It is killed before its `stop_at`th call that could change a file or a journal."""
    changing = {"executemany", "commit", "write", "flush", "fsync", "replace", "unlink", "chmod"}
    steps = count(1)

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ in changing and not isinstance(function.__self__, str):
            if next(steps) == stop_at:
                os.kill(os.getpid(), signal.SIGKILL)

    if not (child := os.fork()):
        try:
            sys.setprofile(watch)
            action()
            os._exit(0)
        except HouseruleError:
            os._exit(1)
        finally:
            os._exit(2)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def restore(tmp_path, contents):
    for path in tmp_path.rglob("*"):
        if path.is_file():
            path.unlink()
    for path, content in contents.items():
        path.write_bytes(content)


@posix
@pytest.mark.parametrize("undoing", [False, True], ids=["save", "undo"])
@pytest.mark.parametrize("kind", ["plain", "linked and private"])
def test_killed_at_every_step(camp, blast, files, tmp_path, tmp_path_factory, undoing, kind):
    tmp_path.chmod(0o755)
    before = files()
    blast()
    after = files()
    if not undoing:
        undo("ada.toml")
    start, seen = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}, set()
    for step in count(1):
        restore(tmp_path, start)
        if kind != "plain":
            os.chmod("ada.toml", 0o600)
            os.link("bo.toml", twin := tmp_path_factory.mktemp("twin") / "bo.toml")
        status = in_a_child((lambda: undo("bo.toml")) if undoing else blast, step)
        order = 1 if step % 2 else -1
        found = hp(camp, *PARTY[::order])[::order]
        assert (found, files(), [len(log(it)) for it in PARTY]) in (
            ([8, 5, 8], before, [0, 0, 0]),
            ([7, 3, 5], after, [1, 1, 1]),
        ), step
        assert kind == "plain" or twin.samefile("bo.toml")
        if status == 0:
            break
        assert status == -signal.SIGKILL
        seen.add(found[0])
    assert seen == {7, 8}


@posix
@pytest.mark.parametrize("undoing", [False, True], ids=["save", "undo"])
@pytest.mark.parametrize("ending", [False, True], ids=["making a game and copies", "clearing copies"])
def test_a_game_killed_at_every_step(fray, files, tmp_path, undoing, ending):
    def begin():
        fray.fight(["ada.toml", "goblin.toml:2"], seed=1, save=True)

    fray.run("hold", {"caster": "ada.toml", "victim": "bo.toml"}, save=True)
    if ending:
        begin()
    action, before = (lambda: fray.end_fight(clear=True, save=True)) if ending else begin, files()
    action()
    after = files()
    if not undoing:
        undo(".")
    start, seen = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}, set()
    for step in count(1):
        restore(tmp_path, start)
        status = in_a_child((lambda: undo(".")) if undoing else action, step)
        in_fight = bool(fray.game().game["round"])
        assert files() == (after if in_fight != ending else before), step
        seen.add(in_fight)
        if status == 0:
            break
        assert status == -signal.SIGKILL
    assert seen == {False, True}


@posix
def test_a_disk_that_takes_only_so_much(camp, blast, files, write):
    import resource

    write("zone/cy.toml", f"# {'long ' * 6000}\n")
    before, statuses = files(), []

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        blast()

    while 0 not in statuses:
        size = 8000 * len(statuses)
        statuses.append(in_a_child(limited))
        assert (hp(camp, *PARTY), files() == before) == (([8, 5, 8], True) if statuses[-1] else ([7, 3, 5], False))
    assert set(statuses) == {0, 1}


@pytest.mark.parametrize(("call", "after"), [("fsync", at) for at in range(5)] + [("replace", at) for at in range(3)])
def test_a_full_disk_changes_no_sheet(blast, files, monkeypatch, call, after):
    before, calls, real = files(), count(), getattr(os, call)

    def failing(*arguments):
        if next(calls) == after:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    monkeypatch.setattr(os, call, failing)
    with pytest.raises(HouseruleError, match=r"Can't save ada\.toml, .*No space left"):
        blast()
    assert files() == before


def test_a_dozen_commands_at_once_all_count(camp, write):
    write("zone/cy.toml", "")
    command = [sys.executable, "-c", "from houserule.cli import main; main()", "run", "camp.rules", "swap", "--save"]
    pairs = [["giver=ada.toml", "taker=zone/cy.toml"], ["giver=zone/cy.toml", "taker=ada.toml"]] * 6
    subprocess.run([*command, *pairs[0]], check=True, capture_output=True)
    running = [subprocess.Popen([*command, *pair], stdout=subprocess.DEVNULL) for pair in pairs[1:]]
    assert [it.wait() for it in running] == [0] * 11
    assert (hp(camp, "ada.toml", "zone/cy.toml"), len(log("ada.toml"))) == ([14, 14], 12)


def test_threads_all_count_and_readers_see_no_half_save(camp):
    def work(number):
        run = camp.run("swap", {"giver": "ada.toml", "taker": "bo.toml"}, save=number % 2 == 0)
        return 2 * run.characters["giver"]["hp"] + run.characters["taker"]["hp"]

    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(work, range(48))) == {21}
    assert hp(camp, "ada.toml", "bo.toml") == [8 - 24, 5 + 48]


def test_runs_at_once_on_a_game_all_count(fray):
    def at_once(*actions):
        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(lambda it: it(), actions))

    drawn = at_once(*[lambda: fray.run("omens", save=True).result] * 4)
    assert sorted(drawn) == ["The pyre", "The road", "The road", "The road"]
    at_once(*[lambda: fray.fight(["goblin.toml"], save=True)] * 4)
    at_once(
        *[lambda: fray.next_turn(save=True)] * 8,
        *[lambda: fray.run("hold", {"caster": "ada.toml", "victim": "bo.toml"}, save=True)] * 4,
    )
    game, bo = fray.game().game, fray.sheet("bo.toml")
    assert (sorted(game["order"]), game["round"]) == (["Goblin 1", "Goblin 2", "Goblin 3", "Goblin 4"], 3)
    assert (bo["ac"], bo.clock, len(log("."))) == (10, "12 seconds", 20)


def test_a_folders_first_save_does_not_come_between_two_readings(camp, monkeypatch):
    swap, add = {"giver": "ada.toml", "taker": "bo.toml"}, Store._keep

    def add_and_then_save(*arguments):
        monkeypatch.setattr(Store, "_keep", add)
        camp.run("swap", swap, save=True)
        return add(*arguments)

    monkeypatch.setattr(Store, "_keep", add_and_then_save)
    characters = camp.run("swap", swap).characters
    assert (characters["giver"]["hp"], characters["taker"]["hp"]) == (8 - 2, 5 + 4)


def test_a_run_is_not_saved_over_a_later_change(camp):
    late = camp.run("hurt", {"victim": "ada.toml", "points": 5})
    hurt(camp, "ada.toml")
    with pytest.raises(SheetChanged):
        late.save()

    def meddle(*_):
        hurt(camp, "ada.toml")
        return False

    with pytest.raises(SheetChanged):
        camp.run("gamble", {"victim": "ada.toml"}, ask=meddle, save=True)
    assert hp(camp, "ada.toml") == [6]


def test_undo_goes_back_byte_for_byte_again_and_again(camp, blast, files):
    Path("bo.toml").write_bytes("HP = 5 # é\r\n".encode("utf-16"))
    states = []
    for step in (blast, lambda: camp.wait("1 day", PARTY[:2], save=True), lambda: hurt(camp, "bo.toml")):
        states.append(files())
        step()
    while states:
        undo("bo.toml")
        assert files() == states.pop()
    with pytest.raises(HouseruleError, match="nothing to undo"):
        undo("bo.toml")


def test_undo_refuses_to_lose_anything(camp, blast, files):
    blast()
    later = hurt(camp, "zone/cy.toml").saved
    with pytest.raises(HouseruleError, match=r"Undo cy\.toml first"):
        undo("ada.toml")
    with pytest.raises(HouseruleError, match="no longer that one"):
        undo("ada.toml", only=later.id)
    undo("zone/cy.toml", only=later.id)
    Path("zone/cy.toml").write_text(Path("zone/cy.toml").read_text() + "# mine\n")
    edited = files()
    with pytest.raises(HouseruleError, match=r"cy\.toml has been edited"):
        undo("ada.toml")
    assert files() == edited


def test_a_folder_keeps_its_history_when_copied(camp, write):
    write("one/ada.toml", "hp = 4\n")
    hurt(camp, "one/ada.toml")
    shutil.copytree("one", "two")
    undo("two/ada.toml")
    assert hp(camp, "one/ada.toml", "two/ada.toml") == [3, 4]


def test_undo_in_a_copy_leaves_the_original_party_alone(camp, write, files):
    sheets = [write("one/ada.toml", ""), write("two/bo.toml", "")]
    camp.wait("1 day", sheets, save=True)
    shutil.copytree("one", "copy")
    before = files()
    with pytest.raises(HouseruleError, match="no record of it"):
        undo("copy/ada.toml")
    assert files() == before


@posix
def test_a_save_keeps_links_and_privacy(camp):
    os.chmod("ada.toml", 0o600)
    os.symlink("ada.toml", "captain.toml")
    camp.run("swap", {"giver": "captain.toml", "taker": "./ada.toml"}, save=True)
    assert (hp(camp, "ada.toml"), os.path.islink("captain.toml")) == ([9], True)
    assert [stat.S_IMODE(os.stat(it).st_mode) for it in ("ada.toml", ".houserule.db")] == [0o600, 0o600]


@posix
@pytest.mark.parametrize("name", ["../ada.toml", "link.toml", "up/ada.toml", "{top}/ada.toml", "dangling.toml"])
def test_a_confined_book_stays_in_its_folder(camp, write, files, tmp_path, name):
    write("table/cy.toml", "")
    for link, target in (("link.toml", "../ada.toml"), ("up", ".."), ("dangling.toml", "../made.toml")):
        os.symlink(target, f"table/{link}")
    hurt(camp, "ada.toml")
    confined, name, before = camp.within("table"), name.format(top=tmp_path), files()
    for action in (
        lambda: hurt(confined, name),
        lambda: confined.odds("hurt", {"victim": name, "points": 1}, of="victim.hp"),
        lambda: confined.wait("1 day", ["cy.toml", name], save=True),
        lambda: confined.sheet(name, new=True, save=True),
        lambda: log(name, within="table"),
        lambda: undo(name, within="table"),
    ):
        with pytest.raises(HouseruleError, match="outside the folder"):
            action()
    assert files() == before
    assert hurt(confined, "cy.toml").characters["victim"]["hp"] == 7


def test_a_confined_undo_refuses_a_run_that_went_outside(camp, blast, files):
    blast()
    before = files()
    with pytest.raises(HouseruleError, match="outside this folder"):
        undo("cy.toml", within="zone")
    assert files() == before


def tamper(*statements):
    with closing(sqlite3.connect("gift/.houserule.db")) as database, database:
        for statement, *values in statements:
            database.execute(statement, values)


@pytest.fixture
def gift(camp, write):
    write("gift/cy.toml", "")
    hurt(camp, "gift/cy.toml")
    hurt(camp, "ada.toml")


@pytest.mark.parametrize("pending", [0, 1])
@pytest.mark.parametrize("target", ["../ada.toml", "{top}/ada.toml", "settings.toml", "notes.txt"])
def test_a_journal_cant_name_another_file(camp, gift, write, files, tmp_path, target, pending):
    write("gift/settings.toml", "colour = 1\n")
    write("gift/notes.txt", "format = 1\n")
    before, target = files(), target.format(top=tmp_path)
    change = Change(Path(target), b"hp = 0", Path("gift", target).read_bytes())
    record = Record("", "", "", [], [Reversal.of(change)._replace(name=target)])
    tamper(("UPDATE entries SET pending = ?, record = ?, private = NULL", pending, record.to_bytes()))
    with pytest.raises(HouseruleError, match="not a journal that this Houserule wrote"):
        undo("gift/cy.toml")
    assert files() == before


@pytest.mark.parametrize("pending", [0, 1])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", b"[build-system]\n"),
        ("pyproject.toml", b'copy_of = "goblin.toml"\n[build-system]\n'),
        ("di.toml", b"format = 1\n"),
        ("../di.toml", b'copy_of = "goblin.toml"\n'),
        ("run.sh", b'copy_of = "goblin.toml"\n'),
    ],
)
def test_a_journal_can_make_no_file_but_a_copys_sheet(gift, files, name, text, pending):
    before, reversal = files(), Reversal.of(Change(Path(name), text, None))._replace(name=name)
    tamper(
        (
            "UPDATE entries SET pending = ?, record = ?, private = NULL",
            pending,
            Record("", "", "", [], [reversal]).to_bytes(),
        )
    )
    with pytest.raises(HouseruleError, match="not a journal that this Houserule wrote"):
        undo("gift/cy.toml")
    assert files() == before


def test_a_journal_cant_undo_a_run_in_another_folder(camp, gift, files):
    before = files()
    tamper(("UPDATE entries SET id = ?, folders = ?", log("ada.toml")[0].id, b"..\0."))
    with pytest.raises(HouseruleError, match="no record of it"):
        undo("gift/cy.toml")
    assert files() == before


@posix
@pytest.mark.parametrize("name", [".houserule.db", ".houserule.db-journal", ".cy.toml.saving"])
def test_no_link_beside_a_sheet_is_written_through(camp, gift, write, name):
    target = write("empty.txt", "")
    Path("gift", name).unlink(missing_ok=True)
    os.symlink(target, f"gift/{name}")
    with suppress(HouseruleError):
        hurt(camp, "gift/cy.toml")
    assert target.read_bytes() == b""


def test_a_rollback_journal_cant_name_a_file_for_sqlite_to_delete(camp, gift, write):
    name, magic = bytes(write("keep.txt", "mine")), bytes.fromhex("d9d505f920a163d7")
    header = magic + b"".join(it.to_bytes(4) for it in (0, zlib.crc32(name), 9, 512, 4096))
    ending = (2**18 + 1).to_bytes(4) + name + len(name).to_bytes(4) + sum(name).to_bytes(4) + magic
    Path("gift/.houserule.db-journal").write_bytes(header.ljust(512, b"\0") + ending)
    with pytest.raises(HouseruleError, match="not a journal that this Houserule wrote"):
        camp.sheet("gift/cy.toml")
    assert Path("keep.txt").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda: Path("gift/.houserule.db").write_bytes(b"not a database" * 99),
        lambda: tamper(("CREATE TRIGGER it AFTER INSERT ON entries BEGIN DELETE FROM sheets; END",)),
        lambda: tamper(("UPDATE entries SET record = NULL, private = NULL",)),
        lambda: tamper(("UPDATE entries SET private = '../.houserule.db'",)),
    ],
)
def test_a_damaged_journal_says_what_to_do(gift, damage):
    damage()
    with pytest.raises(HouseruleError, match="Delete it"):
        log("gift/cy.toml")


def test_what_was_read_of_a_paused_run_is_not_what_is_saved(book, write):
    game = book("character\n  hp: whole = 9\nrule hit(who: character)\n  who.hp -= 1\n  who.hp -= d6\n")
    write("ada.toml", "")
    seen = []
    run = game.run(
        "hit",
        {"who": "ada.toml"},
        throw=lambda *_: [3],
        tell=lambda so_far: seen.append((so_far.characters["who"]["hp"], so_far.after["who"].fields["hp"])),
        save=True,
    )
    assert seen == [(8, 8)]
    assert run.characters["who"]["hp"] == game.sheet("ada.toml")["hp"] == 5
