"""The editor's requests, with no server or browser."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from houserule.frontends.page import requests
from houserule.frontends.page.game import Game
from houserule.interpreter import SHELF, check, load

BASE = """rulebook "Cliffs"
character
  hp: whole = 10

# How far is safe.
let safe = 2

# Tumble down.
rule fall(victim: character, metres: whole = 4) -> whole
  victim.hp -= metres - safe
  return metres - safe + d2

table weather by d4
  | roll | sky   |
  | 1-3  | Clear |
  | 4    | Hail  |

inner condition limp(victim: character) once
  every 1 hour
    victim.hp -= 1

deck omens
  | copies | card     |
  | 2      | The road |
"""
HOUSE = "house.rules"


class Desk:
    """A folder, and a book outside it."""

    def __init__(self, root):
        self.base, self.folder = root / "base.rules", root / "party"
        self.base.write_text(BASE)
        self.folder.mkdir()
        self.house = self.folder / HOUSE
        self.serve(str(self.base))

    def serve(self, book):
        self.game = Game(book, self.folder)

    def ask(self, request, progress=lambda *_: None, **action):
        return json.loads(json.dumps(requests.answer(self.game, request, json.dumps(action), progress)))

    def about(self, request, draft, **action):
        return self.ask(request, name=HOUSE, drafts={HOUSE: draft}, **action)

    def save(self, text, name=HOUSE):
        return self.ask("save", name=name, drafts={name: text}, seen={name: self.ask("read", name=name)["version"]})

    def piece(self, container):
        return "".join(html for *_, html in self.ask("state")[container])


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


USE = 'use "../base.rules"\n'


def js_slice(text, start, end):
    return text.encode("utf_16_le")[2 * start : 2 * end].decode("utf_16_le")


def js_length(text):
    return len(text.encode("utf_16_le")) // 2


# Which rules are in force


def test_saved_house_rules_are_played_by_and_again_after_a_restart(desk):
    assert "Playing by base.rules alone" in desk.piece("masthead")
    text = desk.ask("change", text="let safe")["text"]
    assert not desk.house.exists()
    desk.save(text.replace("safe = 2", "safe = 3"))
    for book in (str(desk.base), None):
        desk.serve(book)
        assert "Playing by house.rules" in desk.piece("masthead")
        desk.ask("act", do="run", name="fall")
        assert "hp 10 → 9" in desk.piece("story")
    assert desk.base.read_text() == BASE


def test_house_rules_for_another_book_are_set_aside_and_said_to_be(desk):
    desk.house.write_text("rule other()\n  say 1\n")
    assert "base.rules alone, as house.rules doesn&#39;t use it" in desk.piece("masthead")
    assert "use it" in desk.ask("change", text="fall")["error"]
    assert not desk.ask("analyse", name=HOUSE)["in_force"]


@pytest.mark.parametrize("files, main", [(["mine"], "mine"), (["a", "book"], "book"), (["a", "house"], "house")])
def test_with_no_book_named_the_folders_own_is_played(desk, files, main):
    for name in files:
        (desk.folder / f"{name}.rules").write_text(f"rule {name}_rule()\n  say 1\n")
    desk.serve(None)
    assert f"Playing by {main}.rules" in desk.piece("masthead")
    assert desk.ask("change", text=f"{main}_rule") == {"file": f"{main}.rules", "label": f"{main}.rules", "line": 1}


@pytest.mark.parametrize("book, sheets", [("", 0), ("coriolis", 3)])
def test_an_empty_folder_offers_a_start(desk, book, sheets):
    desk.serve(None)
    assert 'value="coriolis"' in desk.piece("welcome")
    desk.ask("start", name=book)
    assert not desk.piece("welcome") and 'data-name="fall"' in desk.piece("index")
    assert len(list(desk.folder.glob("*.toml"))) == sheets and not check(desk.house)
    assert "already" in desk.ask("start", name="gurps")["error"]


def test_a_book_that_never_passed_can_be_mended(desk):
    desk.house.write_text(USE + "let more = saef\n")
    assert 'value="house.rules" data-line="2"' in desk.piece("problems")
    assert "Paused, as house.rules has problems" in desk.piece("masthead")
    [problem] = desk.ask("analyse", name=HOUSE)["problems"][:1]
    assert problem["fix"] == "safe"
    assert desk.save(USE + "let more = safe\n")["paused"] is False


def test_playing_imports_nothing_of_the_editor_and_writing_no_heavy_library(desk):
    script = f"""if True:
        import json, sys
        from houserule.frontends.page import game, requests
        own = game.Game({str(desk.base)!r}, {str(desk.folder)!r})
        def loaded(names, **action):
            for name in names.split():
                assert "error" not in requests.answer(own, name, json.dumps(action), lambda *_: None), name
            print(*sys.modules)
        loaded("state rule act", do="run", name="fall")
        loaded("read analyse complete explain tidy examples paste", name="house.rules", text="d2 A\\n1 b\\n2 c")
    """
    playing, writing = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert not re.search(r"\.(writing|editor|importing|authoring|formatter)\b", playing)
    assert not re.search(r"\b(python_calamine|pygls|lsprotocol|starlette|uvicorn|rich|matplotlib|click)\b", writing)


# Analysis


def test_places_are_counted_as_javascript_counts(desk):
    text = USE + 'rule a(victim: character)\n  say "😀😀 {saef}" # 😀\n  say "😀 {victim.h}"'
    reply = desk.about("analyse", text)
    assert js_slice(text, *reply["problems"][0]["range"]) == "saef"
    tokens = [reply["colours"][at : at + 3] for at in range(0, len(reply["colours"]), 3)]
    coloured = {js_slice(text, start, end): reply["kinds"][kind] for start, end, kind in tokens}
    assert coloured.items() >= {"rule": "keyword", "character": "type", "# 😀": "comment", '"😀😀 {': "string"}.items()
    reply = desk.about("complete", text, start=js_length(text) - 2)
    assert reply["start"] == js_length(text) - 3 and reply["options"][0][0] == "hp"


def test_what_is_at_the_caret_is_explained_as_text(desk):
    text = USE + "# <img src=x> 😀\nlet odd = 1\nlet more = odd"
    html = desk.about("explain", text, start=js_length(text))["html"]
    assert "&lt;img src=x&gt;" in html and 'data-line="3"' in html


def test_an_edit_that_breaks_the_house_rules_over_it_says_so(desk):
    (desk.folder / "mine.rules").write_text("let a = 1\nrule b()\n  say a\n")
    desk.house.write_text('use "mine.rules"\nreplace let a = 2\n')
    desk.serve(None)
    problems = desk.ask("analyse", name="mine.rules", drafts={"mine.rules": "rule b()\n  say 1\n"})["problems"]
    assert [(it["file"], it["line"]) for it in problems] == [(HOUSE, 2)]


def test_odds_follow_unsaved_text_beside_the_book_alone_and_play_does_not(desk):
    drafts = {HOUSE: USE + "replace let safe = 0\n"}
    html = desk.ask("odds", name="fall", compare=True, drafts=drafts)["html"]
    assert re.findall("<b>(.*?)</b>", html) == ["5.50", "3.50"]  # 4 - safe, and 1.5 for the d2.
    assert "Save and run" in desk.ask("rule", name="fall", drafts=drafts)["html"]
    assert "Mend" in desk.ask("odds", name="fall", drafts={HOUSE: "rule"})["error"]
    desk.ask("act", do="run", name="fall", drafts=drafts)
    assert "hp 10 → 8" in desk.piece("story")


def test_examples_are_run_and_may_be_abandoned(desk):
    text = USE + 'example "<i>one"\n  expect safe == 3\nexample "two"\n  expect safe == 2\n'
    reply = desk.about("examples", text)
    assert "1 passed, 1 failed" in reply["html"] and "&lt;i&gt;one" in reply["html"]
    assert reply["marks"] == [[text.index('example "<'), False], [text.index('example "two'), True]]

    def abandon(doing, share):
        if share:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        desk.about("examples", text, progress=abandon)


# Edits


@pytest.mark.parametrize("name", ["fall", "weather", "limp", "omens", "let safe"])
def test_a_change_starts_as_a_copy_and_is_then_gone_to(desk, name):
    reply = desk.ask("change", text=name)
    started = reply["text"][reply["caret"] :]
    assert started.startswith("replace ") and started.removeprefix("replace ") in BASE
    assert not desk.about("analyse", reply["text"])["problems"]
    assert desk.about("change", reply["text"], text=name)["line"] == reply["text"].count("\n", 0, reply["caret"]) + 1


def test_a_change_builds_on_another_house_rule_and_does_not_repeat_it(desk):
    middle = desk.base.with_name("middle.rules")
    middle.write_text(
        'use "base.rules"\nreplace let safe = original + 1\nreplace rule fall(...) -> whole\n'
        "  return original(...) * 2\namend table weather\n  | 1 | Fog |\n"
    )
    desk.serve(str(middle))
    for name in ("let safe", "fall", "weather"):
        assert not desk.save(desk.ask("change", text=name)["text"])["paused"]
    book = load(desk.house)
    assert book.run("fall", dice=[1]).result == (4 - 3 + 1) * 2
    assert [book.run("weather", dice=[face]).result for face in (1, 2, 4)] == ["Fog", "Clear", "Hail"]


def test_a_running_condition_goes_on_once_it_is_changed(desk):
    (desk.folder / "ada.toml").write_text('name = "Ada"\n')
    desk.ask("act", do="run", name="limp", values={"victim": "ada.toml"})
    desk.ask("act", do="wait", wait="30 minutes")
    desk.save(desk.ask("change", text="limp")["text"].replace("-= 1", "-= 4"))
    desk.ask("act", do="wait", wait="30 minutes")
    assert "hp = 6" in (desk.folder / "ada.toml").read_text()


def test_a_constant_is_listed_with_the_rules_that_use_it(desk):
    assert 'href="#let%20safe"' in desk.piece("index")
    html = desk.ask("rule", name="let safe")["html"]
    assert "How far is safe." in html and 'href="#fall"' in html and "#weather" not in html


def test_samples_pass_however_often_they_are_added(desk):
    text = USE
    for sample in ["hazard", "table", "condition"] * 2 + ["example"]:
        text = desk.about("add", text, text=sample)["text"]
    assert "rule rockfall_2(" in text and not desk.about("analyse", text)["problems"]
    assert "The example passes" in desk.about("examples", text)["html"]


def test_the_first_steps_write_what_the_tutorial_does():
    tutorial = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
    samples = list(Path(requests.__file__).parent.glob("writing/samples/tutorial_*"))
    assert len(samples) == 3 and all(it.read_text(encoding="utf-8") in tutorial for it in samples)


def test_format_tidies_or_names_the_line_to_mend(desk):
    assert desk.about("tidy", "let a=1+2")["text"] == "let a = 1 + 2\n"
    assert "line 2" in desk.about("tidy", "let a=1\nlet = =")["error"]


WORD = (
    "<style>p {margin: 0}</style><p class=MsoNormal><b>Loot</b><o:p></o:p></p><table><tr><td><p>d4</p></td><td>Item"
    "<tr><td>1&ndash;2<td rowspan=2><p>Old</p><p>rope</p><tr><td>3<tr><td>4<td>A <i>ring</i><script>1</script></table>"
)


@pytest.mark.parametrize(
    "text, html",
    [
        ("d4 Loot\r\n1–3 Old\r\nrope\r\n4 A ring\r\n", ""),
        ("## Loot\n| d4 | Item |\n|---|---|\n| 1-3 | Old rope |\n| 4 | A *ring* |", ""),
        ("Loot\t\nd4\tItem\n1-3\tOld rope\n4\tA ring", ""),
        ("Loot\nd4\nItem\n1–2\nOld\nrope\n3\n4\nA ring", WORD),
    ],
)
def test_a_pasted_table_is_imported_after_the_declaration_that_it_lands_in(desk, text, html):
    first, second = USE + 'rule a()\n  say "😀"\n  say 2\n', "# B.\nrule b()\n  say 3\n"
    caret = js_length(first) - len('"\n  say 2\n')
    reply = desk.about("paste", f"{first}\n{second}", text=text, html=html, start=caret, stop=caret)
    assert reply["text"].startswith(f"{first}\ntable loot by d4\n") and reply["text"].endswith(f"|\n\n{second}")
    desk.save(reply["text"])
    book = load(desk.house)
    assert [book.run("loot", dice=[face]).result for face in (1, 3, 4)] == ["Old rope", "Old rope", "A ring"]


@pytest.mark.parametrize(
    "text",
    [
        BASE,
        "table x by d2\n| roll | a |\n| 1 | b |\n| 2 | c |",
        "dice 1, 2, 3\n  fall(pc, 2)\n",
        "| 5 | Snow |\n| 6 | Fog |",
        "# 1 One\n# 2 Two",
        "Some words about\nfalling down.",
    ],
)
def test_rules_and_prose_are_pasted_as_they_are(desk, text):
    draft = USE + "table sky by d6\n  | roll | sky |\n  | 1-4 | Sun |\n"
    assert desk.about("paste", draft, text=text, start=len(draft), stop=len(draft)) == {}


def test_a_pasted_table_never_parts_a_rule_from_its_description(desk):
    draft = "# One.\n# Two.\nrule b()\n  say 3\n"
    caret = draft.index("rule")
    assert desk.about("paste", draft, text="d2 A\n1 Rope\n2 Ring", start=caret, stop=caret)["text"].endswith(draft)


def test_the_importers_doubts_are_shown_and_a_name_that_is_taken_is_avoided(desk):
    asked = desk.about("paste", USE, text="5,Sun\n3,Rain\n1,Hail")
    assert "text" not in asked and "could be weights or keys" in asked["html"] and "--numbers" not in asked["html"]
    assert "table pasted weighted" in desk.about("paste", USE, text="5,Sun\n3,Rain\n1,Hail", do="weights")["text"]
    reply = desk.about("paste", USE, text="Weather\t\nd2\tSky\n1\t#N/A\n2\tFog", start=len(USE), stop=len(USE))
    assert "table weather_2 by d2" in reply["text"] and "Pasted line 3: A formula in this row failed" in reply["html"]


# Saving


@pytest.mark.parametrize(
    "mark, codec, ends",
    [
        (b"\xef\xbb\xbf", "utf_8", ["\r\n", "\r\n", "\r\n"]),
        (b"\xff\xfe", "utf_16_le", ["\r\n", "\r\n", "\r\n"]),
        (b"", "cp1252", ["\r", "\r", "\r"]),
        (b"", "utf_8", ["\r\n", "\n", "\n"]),
    ],
)
def test_a_file_keeps_its_encoding_and_line_ends(desk, mark, codec, ends):
    def content(last):
        return mark + "".join(map(str.__add__, [USE.strip(), "# Café au lait", last], ends)).encode(codec)

    desk.house.write_bytes(content("let a = 1"))
    text = desk.ask("read", name=HOUSE)["text"]
    assert text == USE + "# Café au lait\nlet a = 1\n"
    desk.save(text.replace("= 1", "= 2"))
    assert desk.house.read_bytes() == content("let a = 2")


def test_letters_that_an_old_encoding_lacks_are_saved_in_utf_8_and_half_a_letter_is_not(desk):
    desk.house.write_bytes(b"# Caf\xe9 au lait\n")
    assert "UTF-8" in desk.save("# Café 😀\n")["note"]
    assert "not a character" in desk.save("# \ud83d\n")["error"]
    assert desk.house.read_text(encoding="utf-8") == "# Café 😀\n"


@pytest.mark.parametrize("before, elsewhere", [(None, "# theirs\n"), (USE, "# theirs\n"), (USE, None)])
def test_a_save_never_overwrites_a_change_made_elsewhere(desk, before, elsewhere):
    if before:
        desk.house.write_text(before)
    seen = {HOUSE: desk.ask("read", name=HOUSE)["version"]}
    desk.house.write_text(elsewhere) if elsewhere else desk.house.unlink()
    conflict = desk.about("save", "# mine\n", seen=seen)["conflict"]
    assert [it.read_text() for it in desk.folder.iterdir()] == [conflict["text"]] * bool(elsewhere)
    desk.about("save", "# mine\n", seen={HOUSE: conflict["version"]})
    assert desk.house.read_text() == "# mine\n"


def test_only_the_folders_own_rule_files_are_written_and_only_the_books_are_read(desk):
    secret = desk.base.with_name("secret.rules")
    secret.write_text("# secret")
    (desk.folder / "link.rules").symlink_to(secret)
    (desk.folder / "up").symlink_to(secret.parent)
    desk.house.symlink_to(secret)
    for name in [
        "../secret.rules",
        str(secret),
        "link.rules",
        "up/secret.rules",
        HOUSE,
        "a.toml",
        ".a.rules",
        "\0.rules",
    ]:
        assert "can&#39;t write" in desk.ask("read", name=name)["error"]
        assert "can&#39;t write" in desk.ask("save", name=name, drafts={name: ""}, seen={name: ""})["error"]
    assert desk.ask("read", name=str(desk.base)).items() >= {"text": BASE, "own": False}.items()
    assert "error" in desk.save("", str(desk.base)) and desk.base.read_text() == BASE


def test_a_shipped_book_is_only_read_even_from_its_own_folder(desk):
    desk.game = Game("coriolis", SHELF / "coriolis")
    for name in ("book.rules", HOUSE, str(SHELF / "coriolis" / "book.rules")):
        assert "can&#39;t write" in desk.ask("save", name=name, drafts={name: ""}, seen={name: "stale"})["error"]
    assert "rulebook" in desk.ask("read", name=str(SHELF / "coriolis" / "book.rules"))["text"]


def test_house_rules_are_not_started_inside_another_book(desk):
    (desk.folder / "book.rules").write_text("let a = 1\n")
    assert "would become part of the book" in desk.ask("change", text="fall")["error"]
