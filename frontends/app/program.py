"""The Python that goes into the file: ours and our libraries', as they are installed here."""

import re
import tempfile
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ...grammar.parser import parser_file
from ...interpreter import SHELF
from ..page.views import TEMPLATES
from .places import CACHE, LIBRARY, PACKAGE

_LIBRARIES = {
    "attrs": ["attr", "attrs"],
    "charset-normalizer": ["charset_normalizer"],
    "Jinja2": ["jinja2"],
    "lark": ["lark"],
    "markdown-it-py": ["markdown_it"],
    "MarkupSafe": ["markupsafe"],
    "mdurl": ["mdurl"],
    "platformdirs": ["platformdirs"],
    "rich": ["rich"],
}
"""Those that the page uses, with their packages. Each works without any compiled part that it has."""
_OWN_FOLDERS = ("common", "grammar", "interpreter", "frontends", "rulebooks")
_WANTED = re.compile(rf"^(?!{LIBRARY}/rich/(?!_|cells)).*\.(py|lark|rules|toml)$")
"""Of rich, only the widths of characters are used."""
_COMPILED = f"{PACKAGE}/frontends/page/templates/compiled"


class Licence(NamedTuple):
    library: str
    text: str


def program_files() -> dict[str, bytes]:
    """By their paths in the browser."""
    folders = {f"{PACKAGE}/{name}": SHELF.parent / name for name in _OWN_FOLDERS}
    for name in (it for packages in _LIBRARIES.values() for it in packages):
        spec = find_spec(name)
        assert spec and spec.origin, f"{name} is not installed"
        folders[f"{LIBRARY}/{name}"] = Path(spec.origin).parent
    files = {f"{LIBRARY}/sitecustomize.py": Path(__file__).with_name("first_import.py").read_bytes()}
    for place, folder in folders.items():
        found = {f"{place}/{it.relative_to(folder).as_posix()}": it for it in sorted(folder.rglob("*"))}
        files |= {path: it.read_bytes() for path, it in found.items() if _WANTED.search(path)}
    with tempfile.TemporaryDirectory() as scratch:
        TEMPLATES.compile_templates(scratch, zip=None, ignore_errors=False)
        files |= {f"{_COMPILED}/{it.name}": it.read_bytes() for it in sorted(Path(scratch).iterdir())}
    name, content = parser_file()
    return files | {f"{CACHE}/houserule/{name}": content}


def licences() -> Iterator[Licence]:
    for library in map(distribution, _LIBRARIES):
        texts = [it.read_text("utf-8") for it in library.files or () if it.name.upper().startswith("LICEN")]
        yield Licence(f"{library.name} {library.version}", "\n\n".join(texts))
