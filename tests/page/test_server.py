"""The page's server, as the page and others reach it."""

import json
import mimetypes
import re
import socket
import subprocess
import sys
import tomllib
from pathlib import Path
from threading import Event
from urllib.request import urlopen

import pytest
from houserule.frontends.page import opening, views
from houserule.frontends.page.action import Action
from houserule.frontends.page.game import Game
from houserule.frontends.page.secret import kept_secret
from houserule.interpreter import shipped_books

FALL = {"do": "run", "name": "fall", "values": {"victim": "ada.toml", "height": "8 m"}}
SLIP = {"do": "run", "name": "slip", "values": {"victim": "ada.toml"}}


def stored(table, file="ada.toml"):
    return tomllib.loads(table.read(file))


def text_of(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_the_command_serves_on_loopback(tmp_path, secret_file):
    words = [sys.executable, "-c", "from houserule.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/\w+/", process.stdout.readline())[0]
            assert address.endswith(f"/{secret_file.read_text()}/") and not list(tmp_path.iterdir())
            assert process.stdout.readline() == "No rules yet.\n"
            with urlopen(address) as response:
                assert "default-src 'self'" in response.headers["Content-Security-Policy"]
        finally:
            process.terminate()


def test_the_command_explains_what_stops_it(houserule, tmp_path):
    assert "Did you mean `coriolis`?" in houserule("serve", "coriolus").stderr
    assert "does not exist" in houserule("serve", "coriolis", tmp_path / "none").stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is taken" in houserule("serve", "coriolis", "--port", taken.getsockname()[1]).stderr


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ],
)
def test_other_sites_are_refused(table, headers, status):
    assert table.send("POST", "/act", json.dumps(FALL), **headers).getresponse().status == status
    assert "hp" not in stored(table)


def test_every_request_needs_the_secret(table):
    secret = table.address.split("/")[-2]
    for start in ["", "/", f"/{secret[:-1]}", f"/{secret}0", f"/x/{secret}", "/%C3%A9%ff"]:
        for method, path in [("POST", "/act"), ("POST", "/state"), ("GET", "/"), ("GET", "/page.js"), ("GET", "/none")]:
            response = table.send(method, path, json.dumps(FALL), start).getresponse()
            assert response.status == 403
            assert secret not in f"{response.headers}{response.read()}"
    assert "hp" not in stored(table)


def test_the_secret_is_passed_to_no_other_port_or_site(table):
    with urlopen(table.address.rstrip("/")) as response:
        assert response.url == table.address
        assert response.headers["Referrer-Policy"] == "same-origin" and "Set-Cookie" not in response.headers


def test_the_secret_is_kept_while_it_is_private(secret_file, capsys):
    first = kept_secret()
    assert kept_secret() == first and secret_file.stat().st_mode & 0o777 == 0o600
    secret_file.chmod(0o644)
    second = kept_secret()
    assert first != second == kept_secret()
    secret_file.write_text("")
    assert len(kept_secret()) == 32
    secret_file.parent.chmod(0o777)
    assert secret_file.read_text() != kept_secret()
    assert "can't be kept" in capsys.readouterr().err


def test_the_secret_is_not_on_the_browsers_command_line(tmp_path, monkeypatch):
    opened = []

    def browser(url):
        [file] = tmp_path.iterdir()
        opened.append((url == file.as_uri(), file.stat().st_mode & 0o777, "/hush/" in file.read_text()))

    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(opening.webbrowser, "open", browser)
    monkeypatch.setattr(opening, "_SECONDS_TO_OPEN", 0)
    opening.open_in_browser("http://127.0.0.1:8020/hush/")
    assert opened == [(True, 0o600, True)] and not list(tmp_path.iterdir())


def test_content_types_do_not_depend_on_the_computer(serve, monkeypatch):
    mimetypes.init()
    for ending in (".html", ".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, ending, "text/plain")
    table = serve()
    types = {"/": "text/html", "/page.js": "text/javascript", "/page.css": "text/css", "/icon.svg": "image/svg+xml"}
    assert {path: table.send("GET", path).getresponse().headers.get_content_type() for path in types} == types


def test_requests_that_the_page_would_not_make_are_refused(table):
    for body in ["", "[]", '{"name": 3}', '{"what": 1}', '{"answers": [1]}', '{"values": {"a": null}}', "[" * 50_000]:
        assert table.send("POST", "/act", body).getresponse().status == 400
    assert table.send("POST", "/act", " " * 1_000_001).getresponse().status == 413


def test_no_file_outside_the_folder_is_touched(table):
    outside = table.folder.parent / "outside.toml"
    outside.write_text('name = "Secret"\n')
    (table.folder / "link.toml").symlink_to(outside)
    for name in ["../outside.toml", str(outside), "link.toml"]:
        values = {"victim": name, "height": "1 m"}
        for reply in [
            table.post("act", do="run", name="fall", values=values),
            table.post("act", do="edit", name=name, values={"hp": "1"}),
            table.post("odds", name="fall", values=values),
            table.post("act", do="undo", name=name),
        ]:
            assert "outside the folder" in reply["error"]
    assert "Secret" not in str([table.post("state"), table.post("sheet", name="link.toml")])
    assert table.post("act", do="new", values={"name": "../outside"}) == {"files": ["outside.toml"]}
    assert outside.read_text() == 'name = "Secret"\n'
    for path in ["/ada.toml", "/../server.py"]:
        assert table.send("GET", path).getresponse().status == 404


def test_a_new_character_never_takes_anothers_file(table):
    assert table.post("act", do="new", values={"name": "ADA"}) == {"files": ["ada_2.toml"]}
    assert stored(table)["max_hp"] == 20


def test_dice_rolled_before_a_question_stand_after_it(table):
    for _ in range(5):
        before, asked = stored(table).get("hp", 20), table.post("act", **SLIP)
        face = int(re.search(r'"face">(\d)', asked["question"])[1])
        assert stored(table).get("hp", 20) == before
        table.post("act", **asked["action"] | {"answers": ["firm"]})
        assert stored(table)["hp"] == before - face


@pytest.mark.parametrize("changed", ["ada.toml", "house.rules"])
def test_an_answer_is_not_applied_to_what_has_changed_since(table, changed):
    asked = table.post("act", **SLIP)
    table.write(changed, table.read(changed) + "# A note.\n")
    assert "has just changed" in table.post("act", **asked["action"] | {"answers": ["firm"]})["error"]
    assert "hp" not in stored(table)


def test_a_condition_is_not_ended_by_a_number_that_has_moved(table):
    for depth in "123":
        table.post("act", do="run", name="cut", values={"victim": "ada.toml", "depth": depth})
    file, _, html = table.post("state")["cards"][0]
    action = {"do": "edit", "name": file, "end": ["cut:1"], "seen": json.loads(re.search("data-seen='(.*?)'", html)[1])}
    table.post("act", **action)
    assert "has just changed" in table.post("act", **action)["error"]
    assert re.findall(r"depth = (\d)", table.read(file)) == ["2", "3"]


def test_time_does_not_pass_around_a_broken_sheet_unless_it_is_away(table):
    table.write("bo.toml", "hp = \n")
    assert "bo.toml" in table.post("act", do="wait", wait="1 turn")["error"]
    assert "error" not in table.post("act", do="away", name="bo.toml")
    assert 'away = ["bo.toml"]' in table.read("game.toml") and table.read("bo.toml") == "hp = \n"
    assert table.post("act", do="wait", wait="1 turn") == {"files": ["ada.toml", "game.toml"]}
    assert "bo.toml" in table.post("act", do="back", name="bo.toml")["error"]


def test_a_default_that_is_rolled_is_not_shown_until_it_is_saved(table):
    table.write("base.rules", table.read("base.rules").replace("speed: whole = 5", "speed: whole = 100 + d6"))
    assert "still to be rolled" in table.post("state")["cards"][0][2]
    table.post("act", do="edit", name="ada.toml")
    assert f"speed {stored(table)['speed']}" in text_of(table.post("state")["cards"][0][2])


def test_only_what_has_changed_is_sent_again(table):
    seen = {key: version for pieces in table.post("state").values() for key, version, _ in pieces}
    table.write("bo.toml", "hp = 3\n")
    assert [key for it in table.post("state", seen=seen).values() for key, _, html in it if html] == [
        "upcoming",
        "bo.toml",
    ]


def test_a_book_that_starts_broken_is_served_once_it_is_mended(table):
    good = table.read("base.rules")
    table.write("base.rules", good.replace("victim.hp -= 4", "victim.hq -= 4"))
    assert "hq" in table.post("state")["problems"][0][2]
    table.write("base.rules", good)
    assert len(table.post("state")["cards"]) == 2


def test_odds_that_the_book_alone_cannot_give_are_shown_alone(table):
    table.write("house.rules", table.read("house.rules") + "\nrule toss() -> whole\n  return d2\n")
    chart = text_of(table.post("odds", name="toss", compare=True)["html"])
    assert "average 1.50" in chart and "nothing to compare with" in chart


def test_long_odds_leave_the_page_working_and_stop_when_abandoned(table, monkeypatch):
    started, ended, endings = Event(), Event(), []

    def watched(game, action, progress, odds=views.odds):
        def unending(*report):
            started.set()
            while True:
                progress(*report)

        try:
            return odds(game, action, unending)
        except Exception as error:
            endings.append(type(error).__name__)
            ended.set()
            raise

    monkeypatch.setattr(views, "odds", watched)
    waiting = table.send("POST", "/odds", json.dumps({"name": "wander"}))
    assert started.wait(30)
    assert table.post("act", **FALL) == {"files": ["ada.toml"]}
    assert not ended.is_set()
    waiting.close()
    assert ended.wait(30) and endings == ["_Abandoned"]


@pytest.mark.parametrize("name", shipped_books())
def test_everything_in_a_shipped_book_has_a_form(name, tmp_path):
    (tmp_path / "someone.toml").write_text("")
    game = Game(name, tmp_path)
    index = views.state(game, Action())["index"][0][2]
    for signature in game.edition.book.catalogue.callables.values():
        html = views.rule(game, Action(name=signature.name))["html"]
        assert f'href="#{signature.name}"' in index
        assert all(f'name="{parameter}"' in html for parameter in signature.parameters)
    sheet = views.sheet(game, Action(name="someone.toml"))["html"]
    assert all(f'data-field="{field}' in sheet for field in game.edition.book.catalogue.fields)


def test_a_rule_that_refuses_is_heard_before_its_place_in_the_book(table):
    table.write("house.rules", 'rule leap() -> whole\n  require d4 > 9, "Too <far>."\n  return 1\n')
    for reply in [table.post("act", do="run", name="leap"), table.post("odds", name="leap")]:
        gist, place = reply["error"].split("<details>")
        assert gist == "Too &lt;far&gt;." and "house.rules:2" in place


def test_runs_with_no_sheet_keep_their_place_in_the_story(table):
    for action in [FALL, {"do": "roll", "name": "d6"}, FALL, {"do": "run", "name": "weather"}]:
        table.post("act", **action)
    story = [text_of(html) for *_, html in table.post("state")["story"]]
    assert [it.split()[0] for it in story] == ["weather", "fall", "roll", "fall"]
    assert ["Undo" in it for it in story] == [False, True, False, False]


def test_a_grid_is_shown_as_one(tmp_path):
    html = views.rule(Game("gurps", tmp_path), Action(name="multiplier"))["html"]
    assert "crushing cutting impaling bullet explosion beam burn brain 4 4 4 6 4 4 4 head" in text_of(html)


def test_what_is_inner_keeps_out_of_the_way(table):
    game = Game(str(table.folder / "house.rules"), table.folder)
    game.playable().book.signature("limp").inner = True
    for name in ["limp", "cut"]:
        views.act(game, Action(do="run", name=name, values={"victim": "ada.toml"}))
    state = views.state(game, Action())
    for html in [state["index"][0][2], state["cards"][0][2]]:
        shown, folded = html.split("<details>")
        assert ">cut<" in shown and ">limp<" not in shown and ">limp<" in folded
    views.act(game, Action(do="wait"))
    assert stored(table)["hp"] == 19


def test_a_sampled_sweep_has_intervals_and_takes_a_players_range(table):
    question = {"name": "fall", "values": {"victim": "ada.toml"}, "sweep": ["height", "5-6 m", "padded", ""]}
    assert "5 m no 8.00 5 m yes 2.00 6 m no 8.00 6 m yes 2.00" in text_of(table.post("odds", **question)["html"])
    sampled = text_of(table.post("odds", rough=True, **question)["html"])
    assert re.search(r"6 m no [\d.]+ [\d.]+ to [\d.]+", sampled)


def test_a_mistake_names_its_field(table):
    table.write("house.rules", 'use "base.rules"\nrule drop(height: distance) -> whole\n  return (height // 1 m)d6\n')
    assert table.post("act", do="run", name="drop", values={"height": "999999 m"})["field"] == "height"
    for action in [{"do": "new"}, {"do": "edit", "name": "bo.toml"}]:
        assert table.post("act", values={"name": "  "}, **action)["field"] == "name"


def test_a_long_countdown_is_rounded(table):
    table.write("house.rules", 'use "base.rules"\ncondition ill(victim: character) once\n  lasts 92 hours\n')
    table.post("act", do="run", name="ill", values={"victim": "bo.toml"})
    assert text_of(table.post("state")["upcoming"][0][2]) == "Next, in about 4 days: Bo, ill"


def test_a_card_follows_the_game_and_whoever_it_is_linked_to(skirmish):
    links = "character\n  ally: character or none = none\n"
    links += "  derived fear = game.doom + (if ally != none then ally.speed else 0)\n"
    skirmish.write("house.rules", skirmish.read("house.rules") + links)
    for file, values, fear in [
        ("ada.toml", {"ally": "bo.toml"}, 5),
        ("bo.toml", {"speed": "7"}, 7),
        ("game.toml", {"doom": "2"}, 9),
    ]:
        skirmish.post("act", do="edit", name=file, values=values)
        cards = skirmish.post("state")["cards"]
        assert [it[0] for it in cards] == ["ada.toml", "bo.toml"] and f"fear {fear}" in text_of(cards[0][2])
    assert skirmish.post("act", do="wait", wait="1 turn") == {"files": ["ada.toml", "bo.toml", "game.toml"]}


def test_a_turn_is_not_ended_from_a_page_that_shows_another(skirmish):
    skirmish.post("act", do="fight")
    seen = json.loads(re.search("data-seen='(.*?)'", skirmish.post("state")["upcoming"][0][2])[1])
    skirmish.post("act", do="next", seen=seen)
    assert "has just changed" in skirmish.post("act", do="next", seen=seen)["error"]
