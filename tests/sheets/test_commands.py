"""run, wait, sheet, log and undo as a GM types them."""

import os
import shlex
import tomllib
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete
from houserule.cli import main
from houserule.interpreter import log


@pytest.fixture
def play(camp, houserule):
    """Runs a command that must succeed, on the camp's book."""

    def play(line):
        command, *words = shlex.split(line)
        result = houserule(command, *([] if command in ("log", "undo") else ["camp.rules"]), *words)
        assert result.exit_code == 0, result.stderr
        return result.json if "--json" in words else result.stdout

    return play


@pytest.mark.parametrize(
    "line",
    [
        "run gamble victim=ada.toml --wait '1 hour'",
        "run gamble victim=ada.toml --answer yes",
        "run blast victims=ada.toml,bo.toml --dice 4,1",
        "run hurt victim=ada.toml points=d6 'victim.name=A $b'",
    ],
)
def test_without_save_nothing_is_written_and_the_command_given_keeps_that_outcome(play, houserule, line):
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    *story, notice, command = play(line).splitlines()
    assert notice.startswith("Not saved.")
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before
    *again, notice = houserule(*shlex.split(command)[1:]).stdout.splitlines()
    assert (again, notice[:14]) == (story, "Saved ada.toml")


def test_a_wound_goes_on_between_evenings(play):
    play("run wound victim=ada.toml depth=2 --wait '30 minutes' --save")
    waited = play("wait '100 minutes' ada.toml bo.toml --save --json")
    assert [waited["characters"][it]["hp"] for it in ("ada", "bo")] == [4, 5]
    assert waited["saved"]
    ada = play("wait 3 days ada.toml --json")["characters"]["ada"]
    assert (ada["hp"], ada["conditions"]) == (2, [])


def test_a_sheet_named_twice_is_one_character(play):
    assert play("run swap giver=ada.toml taker=./ada.toml --save").endswith("Saved ada.toml.\n")
    assert tomllib.loads(Path("ada.toml").read_text())["hp"] == 8 - 1 + 2


def test_a_sheet_twice_in_a_list_is_refused(camp, houserule):
    assert "write `ada.toml:2`" in houserule(
        "run", "camp.rules", "blast", "victims=ada.toml,./ada.toml"
    ).stderr.replace("./", "")


def test_sheets_with_one_stem_are_two_characters(play, write):
    write("old/ada.toml", "hp = 1\n")
    assert [it["hp"] for it in play("wait '1 day' ada.toml old/ada.toml --json")["characters"].values()] == [8, 1]


@pytest.fixture
def wounded(play):
    play("run wound victim=ada.toml depth=1 --wait '20 minutes' --save")
    play("run wound victim=ada.toml depth=2 --save")


def test_a_condition_is_picked_by_its_number(play, wounded, houserule):
    conditions = play("run deepen victim=ada.toml cut=2 --json")["characters"]["victim"]["conditions"]
    assert [it["depth"] for it in conditions] == [1, 12]
    assert "from 1 (the oldest) to 2" in houserule("run", "camp.rules", "deepen", "victim=ada.toml").stderr


def test_sheet_says_why_and_what_is_next(play, wounded):
    play("run asleep victim=ada.toml --save")
    lines = [" ".join(line.split()) for line in play("sheet ada.toml").splitlines()]
    assert lines[lines.index("Changed by conditions") :] == [
        "Changed by conditions",
        "move 2.5 m was 10 m, ×0.5 from wound:1, ×0.5 from wound:2",
        "skill.climb -3 was 0, -1 from wound:1, -2 from wound:2",
        "down yes was no, set to yes from asleep",
        "pain 4 was 0, +2 from wound:1, +2 from wound:2",
        "",
        "Conditions",
        "wound:1 for 20 minutes depth 1",
        "wound:2 for 0 seconds depth 2",
        "asleep for 0 seconds",
        "",
        "Next",
        "in 40 minutes wound:1 (every 1 hour)",
        "in 1 hour wound:2 (every 1 hour)",
        "in 2 hours 40 minutes wound:1 ends",
        "in 3 hours wound:2 ends",
    ]
    found = play("sheet ada.toml --json")
    assert (found["stored"]["skill"]["climb"], found["character"]["skill"]["climb"]) == (0, -3)


def test_fields_and_conditions_are_changed_by_hand(play, wounded, houserule, files):
    before, line = files(), "sheet ada.toml hp=4 skill.swim=3 wound:2.depth=5 --end wound:1"
    assert "Not saved" in play(line)
    assert "`wound:all`" in houserule("sheet", "camp.rules", "ada.toml", "--end", "wound", "--save").stderr
    assert files() == before
    ada = play(f"{line} --save --json")["character"]
    assert (ada["hp"], ada["skill"], len(ada["conditions"])) == (4, {"climb": -5, "swim": 3, "ride": 0}, 1)
    play("undo ada.toml")
    assert files() == before


def test_a_new_sheet_overwrites_nothing_and_can_be_undone(play, houserule, files):
    before = files()
    assert "already exists" in houserule("sheet", "camp.rules", "bo.toml", "--new").stderr
    assert play("sheet cy.toml --new max_hp=12 --json")["character"]["hp"] == 12
    assert tomllib.loads(Path("cy.toml").read_text()) == {"name": "Cy", "max_hp": 12, "move": "10 m", "format": 1}
    assert "Removed cy.toml" in play("undo cy.toml")
    assert files() == before


def test_log_retells_the_saved_runs(play):
    assert "Nothing has been saved" in play("log ada.toml")
    play("run gamble victim=ada.toml --dice 4,1 --save")
    play("run hurt victim=ada.toml points=1")
    play("run hurt victim=bo.toml points=1 --save")
    play("wait '1 day' ada.toml --save")
    assert "gamble victim=ada.toml\n    Ada rolls 2d6 (gamble): 4 1 → 5\n  First 5.\n" in play("log ada.toml")
    assert [(it.title, it.dice) for it in log("ada.toml")] == [("gamble victim=ada.toml", [4, 1]), ("wait 1 day", [])]
    assert [it["title"] for it in play("log ada.toml --last 1 --json")["entries"]] == ["wait 1 day"]
    assert [it.sheets for it in log(".")] == [("ada.toml",), ("bo.toml",), ("ada.toml",)]


def test_odds_start_from_a_sheet(camp, wounded):
    odds = camp.odds("blast", {"victims": "bo.toml,ada.toml"}, wait="1 hour", of="victims[2].hp")
    assert odds.outcomes == pytest.approx({8 - 1 - 2 - face: 1 / 6 for face in range(1, 7)})


def test_a_sheets_text_cant_drive_the_terminal(play, write):
    write("ada.toml", 'name = "\\u001b[2J"\n')
    printed = [play(it) for it in ("run hurt victim=ada.toml points=1 --save", "sheet ada.toml", "log ada.toml")]
    assert all("\ufffd[2J" in it for it in printed)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("run camp.rules hurt points=1 --save", 1, "no sheet to save to"),
        ("run camp.rules hurt points=1 victim=adda.toml", 1, "Did you mean `ada.toml`?"),
        ("run camp.rules hurt points=1 victim=camp.rules", 1, "is not a sheet"),
        ("run camp.rules hurt points=21 victim=ada.toml --save", 1, "must be 0 to 20"),
        ("run camp.rules blast victims=ada.toml,bo.toml --dice 1 --save", 1, "ran out"),
        ("run camp.rules gamble --dice", 2, "takes a terminal"),
        ("wait camp.rules ada.toml bo.toml", 2, "Give a time"),
        ("wait camp.rules soon ada.toml", 1, "It must be a `time`"),
        ("sheet camp.rules cy.toml", 1, "--new"),
        ("sheet camp.rules nowhere/cy.toml --new", 1, "no folder"),
        ("sheet camp.rules ada.toml --end wound", 1, "Ada has no `wound`"),
        ("log cy.toml", 1, "no sheet"),
        ("undo ada.toml", 1, "nothing to undo"),
    ],
)
def test_a_refusal_writes_nothing(camp, houserule, line, status, message):
    before = {name: Path(name).read_bytes() for name in os.listdir()}
    result = houserule(*line.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert {name: Path(name).read_bytes() for name in os.listdir()} == before


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("run c", ["coriolis", "camp.rules"]),
        ("run camp.rules s", ["swap"]),
        ("odds camp.rules hurt ", ["victim=", "points=", "victim."]),
        ("compare coriolis camp.rules hurt victim=ada.toml victim.s", ["victim.skill."]),
        ("run camp.rules blast victims=ada.toml,b", ["victims=ada.toml,bo.toml"]),
        ("compare coriolis gurps camp.rules hurt p", ["points="]),
        ("compare coriolis gurps camp.rules sw", ["swap"]),
        ("compare camp.rules gurps coriolis fall hei", ["height="]),
        ("compare coriolis camp.rules gu", ["gurps"]),
        ("run gurps hit posture=", []),
        ("run gurps hit victim.posture=k", ["victim.posture=kneeling"]),
        ("run camp.rules hurt victim =", ["ada.toml", "bo.toml"]),
        ("sheet camp.rules ada.toml skill.s", ["skill.swim="]),
        ("wait camp.rules 1day ", ["ada.toml", "bo.toml"]),
        ("run nothing ", []),
    ],
)
def test_completion(camp, line, offers):
    assert offered(line) == offers


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("next fray.rules ", ["party/"]),
        ("game fray.rules party ", ["doom="]),
        ("fight fray.rules ada.toml g", ["goblin.toml"]),
        ("run fray.rules hurt game.", ["game.doom="]),
    ],
)
def test_completion_for_a_game(fray, write, line, offers):
    write("party/di.toml", "")
    assert offered(line) == offers


def offered(line):
    *words, incomplete = line.split(" ")
    return [it.value for it in ShellComplete(main, {}, "houserule", "").get_completions(words, incomplete)]


def test_a_command_quotes_the_sheet_in_an_error(camp, houserule, write):
    write("ada.toml", "move = 3 m\n")
    assert "1 | move = 3 m" in houserule("sheet", "camp.rules", "ada.toml").stderr
