"""An exported app in Chromium, with Pyodide from its npm package. Starting it takes seconds, so each test is long."""

import re
import shutil
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from click.testing import CliRunner
from houserule.cli import main
from houserule.frontends.app.runtime import ADDRESSES, HASHES
from page.browsing import EXAMPLES, card, expect, hp, open_rule, press, settle
from page.conftest import BASE, HOUSE

RUNTIME = Path(__file__).parent / "runtime/node_modules/pyodide"
pytestmark = pytest.mark.skipif(not RUNTIME.exists(), reason="Run `npm ci` in tests/page/runtime")
TRAP = "</script><img src=x onerror=alert(1)><!--<script>"
# The page has no control for a seed, so one is put into each action on its way to Python.
SEEDED = """
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (it) {
  if (it.name === "act") it.body = JSON.stringify({ ...JSON.parse(it.body), seed: 7, asking: false });
  post.call(this, it);
};
"""


def export(book, output, *options):
    result = CliRunner().invoke(main, map(str, ["export", book, "--to", "app", "-o", output, *options]))
    assert result.exit_code == 0, result.output
    return output


@pytest.fixture(scope="module")
def cliffs(tmp_path_factory):
    """A stranger's game, which fetches its runtime."""
    folder = tmp_path_factory.mktemp("cliffs")
    (folder / "base.rules").write_text(BASE.replace("Tumble down a cliff.", TRAP))
    (folder / "house.rules").write_text(HOUSE.replace("Hard cliffs", TRAP))
    (folder / "ada.toml").write_text('name = "Ada"\nmax_hp = 20\n')
    (folder / "bo.toml").write_text(f'name = "Bo{TRAP}"\n')
    return export(folder / "house.rules", folder / "game.html", "--party", folder)


@pytest.fixture
def host(cliffs):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=cliffs.parent))
    Thread(target=server.serve_forever, args=[0.05]).start()
    yield f"http://127.0.0.1:{server.server_port}/game.html"
    server.shutdown()
    server.server_close()


@pytest.fixture
def profile(browser):
    """Makes a fresh browser profile. Whatever it asks of the network, but for the page, is answered here."""
    contexts, mishaps = [], []

    def profile(address, cdn=lambda name: (RUNTIME / name).read_bytes()):
        def answer(route):
            url = route.request.url
            folder, _, name = url.rpartition("/")
            if url == address:
                return route.continue_()
            if f"{folder}/" not in ADDRESSES or name not in HASHES or "referer" in route.request.headers:
                mishaps.append(url)
            elif content := cdn(name):
                return route.fulfill(body=content, headers={"Access-Control-Allow-Origin": "*"})
            return route.abort()

        contexts.append(context := browser.new_context(viewport={"width": 1400, "height": 900}))
        context.route(re.compile("^(https?|wss?):"), answer)
        context.add_init_script(SEEDED)
        context.on("weberror", lambda it: mishaps.append(it.error))
        context.on("dialog", lambda it: it.accept() if it.type != "alert" else mishaps.append(it.message))
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.goto(address)
        return page

    yield profile
    for context in contexts:
        context.close()
    assert not mishaps


def downloaded(page, name, folder):
    with page.expect_download() as download:
        page.locator("dialog[open]").get_by_role("button", name=name, exact=True).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def chances_on(page):
    """Of each value, for the first side."""
    page.wait_for_selector("#chart[aria-busy=false] tbody")
    rows = page.locator("#chart tbody tr:first-child").all()
    return {it.locator("th").inner_text(): it.locator(".figure").first.inner_text() for it in rows}


def chances_in(result):
    return dict(re.findall(r"(?m)^ *(-?\d+) +(\S+%)", result.stdout))


def test_from_a_file_with_no_network_it_plays_as_the_command_line_does(profile, houserule, tmp_path, monkeypatch):
    shutil.copy(EXAMPLES / "gurps/odo.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
    app = export("gurps", tmp_path / "game.html", "--party", ".", "--runtime", RUNTIME)
    page = profile(app.as_uri(), cdn=lambda name: pytest.fail(f"It asked for {name}"))
    expect(card(page, "Odo")).to_be_visible()
    open_rule(page, "hit", victim="Odo", damage="d6")
    page.select_option("#asking [name=of]", "victim.hp")
    page.select_option("#call [name=location]", "arm")
    words = ["gurps", "hit", "victim=odo.toml", "damage=d6", "location=arm"]
    page.wait_for_selector("#chart[aria-busy=true]", state="attached")
    assert chances_on(page) == chances_in(houserule("odds", *words, "--of", "victim.hp", "--exact")) != {}

    press(page, "Run", page.locator("#call"))
    press(page, "+1 hour")
    houserule("run", *words, "--seed", 7, "--save")
    houserule("wait", "gurps", "1 hour", ".", "--seed", 7, "--save")
    press(page, "Files")
    (theirs := tmp_path / "theirs").mkdir()
    page.check("#app-files [name=journal]")
    zipfile.ZipFile(downloaded(page, "Download all", theirs)).extractall(theirs)
    stories = [[it["story"] for it in houserule("log", folder, "--json").json["entries"]] for folder in (theirs, ".")]
    assert stories[0] == stories[1] and len(stories[0]) == 2
    sheets = [houserule("sheet", "gurps", it / "odo.toml").stdout.splitlines() for it in (theirs, tmp_path)]
    assert sheets[0][1:] == sheets[1][1:] != []


def test_over_http_it_is_played_edited_and_passed_on(profile, host, cliffs, houserule, tmp_path):
    page = profile(host)
    expect(page.locator("h1")).to_have_text(TRAP)
    expect(page.locator("#app-where")).to_contain_text("kept in this browser")

    open_rule(page, "wander")  # Its odds take minutes.
    page.wait_for_selector("#chart[aria-busy=true] tbody")
    press(page, "+1 turn")
    expect(page.locator(".told")).to_have_count(1)
    press(page, "Stop working these out")
    expect(page.locator("#chart")).to_contain_text("Stopped, with only a rough look")
    open_rule(page, "fall", victim="Ada", height="8")
    page.select_option("#asking [name=of]", "victim.hp")
    page.wait_for_selector("#chart th[title='17']")
    words = [cliffs.with_name("house.rules"), "fall", f"victim={cliffs.with_name('ada.toml')}", "height=8m"]
    alone = chances_in(houserule("odds", *words, "--of", "victim.hp"))
    assert chances_on(page).items() >= alone.items() and alone["12"] == "16.67%"  # 20 - 1 - 7
    press(page, "Run", page.locator("#call"))
    [left] = re.findall(r"hp \d+ → (\d+)\n(?!.*hp)", houserule("run", *words, "--seed", 7).stdout, re.DOTALL)
    expect(hp(page, "Ada")).to_have_text(f"{left} / 20")

    press(page, "Write rules")
    expect(page.locator("#text")).to_have_value(re.compile("replace rule fall"))
    page.fill("#text", page.input_value("#text") + "\nrule sting(victim: character)\n  victim.hp -= hurt\n")
    expect(page.locator("#faults")).to_contain_text("hurt")
    page.fill("#text", page.input_value("#text").replace("hurt", "3"))
    page.reload()
    expect(page.locator("#text")).to_have_value(re.compile("victim.hp -= 3"))
    press(page, "Save")
    press(page, "Save a copy")
    copy = downloaded(page, "Download", tmp_path)
    press(page, "Files")
    assert houserule("check", downloaded(page, "Download: base.rules", tmp_path)).exit_code == 0

    friend = profile(copy.as_uri())
    expect(hp(friend, "Ada")).to_have_text(f"{left} / 20")
    expect(friend.locator(".told")).to_have_count(0)
    open_rule(friend, "sting", victim="Ada")
    press(friend, "Run", friend.locator("#call"))
    expect(hp(friend, "Ada")).to_have_text(f"{int(left) - 3} / 20")


def test_files_are_opened_and_every_tab_has_them(profile, cliffs, tmp_path):
    page = profile(cliffs.as_uri())
    (other := page.context.new_page()).goto(cliffs.as_uri())
    with zipfile.ZipFile(tmp_path / "party.zip", "w") as archive:
        archive.writestr("party/ADA.toml", 'name = "Ada"\nmax_hp = 30\n')
        archive.writestr("party/soft.rules", 'rulebook "Soft"\nuse "base.rules"\n')
        archive.writestr("party/cy.toml", "sped = 3\n")
        archive.writestr("__MACOSX/party/._ADA.toml", "\0")
    press(page, "Files")
    page.set_input_files("[name=chosen]", [{"name": "a.pdf", "mimeType": "", "buffer": b"%PDF"}])
    expect(page.locator("#app-said")).to_contain_text("a.pdf is not a sheet")
    page.set_input_files("[name=chosen]", tmp_path / "party.zip")
    expect(page.locator("#app-said")).to_contain_text("Opened 3 files. soft.rules won't count until")
    press(page, "Play by it: soft.rules")
    expect(other.locator("h1")).to_have_text("Soft")
    expect(hp(other, "Ada")).to_have_text("30 / 30")
    expect(card(other, "cy.toml")).to_contain_text("Did you mean speed?")
    other.close()
    press(page, "Start again")
    expect(hp(page, "Ada")).to_have_text("20 / 20")
    settle(page)


@pytest.mark.parametrize("cdn", [lambda name: None, lambda name: (RUNTIME / name).read_bytes() + b" "])
def test_with_no_sound_runtime_it_says_what_is_missing(profile, cliffs, tmp_path, cdn):
    page = profile(cliffs.as_uri(), cdn)
    expect(page.locator("#offline")).to_contain_text("needs Python for the browser")
    expect(hp(page, "Ada")).to_have_text("20 / 20")
    press(page, "Files")
    assert "max_hp = 20" in downloaded(page, "Download: ada.toml", tmp_path).read_text()
