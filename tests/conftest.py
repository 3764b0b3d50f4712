"""Fixtures that every test may use."""

import json
from textwrap import dedent

import pytest
from click.testing import CliRunner
from houserule.cli import main
from houserule.interpreter import load


@pytest.fixture(scope="session", autouse=True)
def private_surroundings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("COLUMNS", "100")
        # Many tests start a Python of their own, which shouldn't have to compile Houserule each time.
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
        yield


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty folder, which becomes the current one."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    return write


@pytest.fixture
def book(write):
    """Loads a book from its text."""
    return lambda text: load(write("test.rules", text))


@pytest.fixture
def houserule():
    """Runs a command in this process. The result has `exit_code`, `stdout`, `stderr` and, with --json, `json`."""

    def houserule(*words, input=None):
        result = CliRunner().invoke(main, [str(word) for word in words], input=input, catch_exceptions=False)
        if "--json" in words and result.stdout:
            result.json = json.loads(result.stdout)
        return result

    return houserule
