"""Saving again what was undone."""

import os
import shutil
from itertools import count
from pathlib import Path

import pytest
from houserule.interpreter import HouseruleError, last_undone, log, redo, undo
from houserule.interpreter.sheets.database import Database


def sheets():
    return {str(it): it.read_bytes() for it in Path().rglob("*.toml")}


def test_runs_are_redone_in_order_byte_for_byte(camp, write, houserule):
    Path("far").mkdir()
    write("far/cy.toml", "hp = 3\n")
    states = [sheets()]
    for play in [
        lambda: camp.run("blast", {"victims": ["ada.toml", "far/cy.toml"]}, save=True),
        lambda: camp.sheet("di.toml", {"hp": 2}, new=True, save=True),
        lambda: camp.run("wound", {"victim": "di.toml"}, save=True),
    ]:
        play()
        states.append(sheets())
    story = log(".")
    for _ in range(2):
        for state in states[-2::-1]:
            undo(".")
            assert sheets() == state
        assert log(".") == []
        for state, entry in zip(states[1:], story, strict=True):
            assert houserule("redo", ".").stdout.startswith(f"Redid: {entry.title}\n")
            assert sheets() == state
        assert log(".") == story
    assert "nothing to redo" in houserule("redo", "ada.toml").stderr


def test_a_new_save_drops_what_could_be_redone(camp):
    camp.run("hurt", {"victim": "ada.toml", "points": 1}, save=True)
    undo("ada.toml")
    camp.run("hurt", {"victim": "bo.toml", "points": 1}, save=True)
    assert last_undone(".") is None


def test_redo_loses_no_edit_and_keeps_the_order(camp, write):
    camp.run("hurt", {"victim": "ada.toml", "points": 1}, save=True)
    camp.run("swap", {"giver": "ada.toml", "taker": "bo.toml"}, save=True)
    undo("."), undo(".")
    with pytest.raises(HouseruleError, match=r"Redo ada\.toml first"):
        redo("bo.toml")
    redo("ada.toml")
    write("bo.toml", "hp = 1\n")
    before = sheets()
    with pytest.raises(HouseruleError, match=r"bo\.toml has been edited"):
        redo("ada.toml")
    assert sheets() == before


def test_a_released_journal_can_be_undone_and_redone(camp):
    shutil.copytree(Path(__file__).with_name("released") / "journal_1", "old")
    Path("old/houserule.db").rename("old/.houserule.db")
    before = sheets()
    undo("old")
    assert sheets() != before
    redo("old")
    assert sheets() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("killed", [undo, redo])
def test_a_kill_at_any_write_leaves_the_run_whole_or_ready_to_redo(camp, killed):
    def is_killed_at(step):
        if not (child := os.fork()):
            steps = count()

            def dying(call):
                return lambda *given: os._exit(9) if next(steps) == step else call(*given)

            try:
                os.replace, Database.commit = dying(os.replace), dying(Database.commit)
                killed(".")
            finally:
                os._exit(0)
        return os.waitpid(child, 0)[1]

    undone = sheets()
    camp.run("swap", {"giver": "ada.toml", "taker": "bo.toml"}, save=True)
    done = sheets()
    for step in count():
        if killed is redo:
            undo(".")
        was_killed = is_killed_at(step)
        if not log("."):
            assert sheets() == undone
            redo(".")
        assert (sheets(), len(log(".")), last_undone(".")) == (done, 1, None)
        if not was_killed:
            break
    assert step >= 4


def test_redo_makes_a_new_sheet_again_but_never_a_hidden_file(camp):
    camp.sheet("di.toml", new=True, save=True)
    undo("di.toml")
    redo(".")
    assert Path("di.toml").exists()
    camp.sheet(".mise.toml", new=True, save=True)
    undo(".mise.toml")
    with pytest.raises(HouseruleError, match="hidden file"):
        redo(".")
    assert not Path(".mise.toml").exists()
