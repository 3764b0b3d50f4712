"""Playing and writing in Firefox, driven over its own Marionette protocol: Debian has no geckodriver."""

import json
import shutil
import socket
import subprocess
import time

import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
pytestmark = pytest.mark.skipif(not FIREFOX, reason="Firefox is not on PATH")
# Any free port; and with no names and no proxy, it reaches nothing but the page.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
ENTER, CONTROL, END = "\ue007", "\ue009", "\ue010"


class Firefox:
    """A message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()
        self.send("NewSession", timeouts={"implicit": 30_000})

    def receive(self):
        length = b""
        while (digit := self.stream.read(1)) not in (b":", b""):
            length += digit
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, error
        return result

    def find(self, selector):
        """Waits for it."""
        [id] = self.send("FindElement", using="css selector", value=selector)["value"].values()
        return id

    def click(self, selector):
        self.send("ElementClick", id=self.find(f"body:not([aria-busy=true]) {selector}"))

    def type(self, selector, text):
        self.send("ElementSendKeys", id=self.find(f"body:not([aria-busy=true]) {selector}"), text=text)


@pytest.fixture
def firefox(tmp_path):
    profile = tmp_path / "profile"
    profile.mkdir()
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in PREFERENCES.items()))
    words = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            address = "127.0.0.1", int(port.read_text())
            with socket.create_connection(address, timeout=120) as connection, connection.makefile("rwb") as stream:
                yield Firefox(stream)
        finally:
            process.terminate()


def test_a_turn_is_played_and_a_rule_is_written(skirmish, firefox):
    firefox.send("Navigate", url=skirmish.address)
    firefox.click("[data-action=fight]")
    firefox.find("[data-file='ada.toml'][aria-current]")
    firefox.click("#real-dice")
    firefox.type("#search", f"falling{ENTER}")
    firefox.click("[name=victim] [value='bo.toml']")
    firefox.type("[name=height]", f"8{ENTER}")
    firefox.type("#question input", f"5{ENTER}")
    firefox.find(".told .face")
    firefox.click("#next")
    health = firefox.find("[data-file='bo.toml'][aria-current] [data-field=hp] b")
    assert firefox.send("GetElementText", id=health)["value"] == "5 / 10"

    firefox.click("#write")
    firefox.find("#faults .passed")
    for keys in (f"{CONTROL}{END}", f"rule shout(){ENTER}say 1", f"{CONTROL}z", "say 2"):
        firefox.type("#text", keys)
    firefox.find("#call[data-name=shout][data-unsaved]")
    firefox.click("[data-do=save]")
    firefox.find("#index [data-name=shout]")
    assert skirmish.read("house.rules").endswith("\nrule shout()\n  say 2")
