"""The HTML file: the table page's own, with all that it would fetch put inside it."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from ..page.requests import SLOW
from ..templating import templates_in
from . import places, runtime
from .bundle import bundled
from .contents import Contents
from .program import licences, program_files

_HERE = Path(__file__).parent
_STATIC = _HERE.with_name("page") / "static", _HERE / "static"


def app_page(contents: Contents, runtime_files: Mapping[str, bytes]) -> str:
    """With no `runtime_files`, the browser fetches them."""
    # A file of ours takes the place of the page's of that name, as `transport.js` does.
    static = {it.name: it.read_text(encoding="utf-8") for folder in _STATIC for it in sorted(folder.iterdir())}
    icon = f"data:image/svg+xml;base64,{b64encode(static['icon.svg'].encode()).decode()}"
    page, loader = static["index.html"], static.pop("loader.js")
    sheets = [*re.findall(r'rel="stylesheet" href="(.+?)"', page), "app.css"]
    style = "".join(static[it] for it in sheets).replace("url(icon.svg)", f"url({icon})")
    addresses = [] if runtime_files else runtime.ADDRESSES
    pinned = {"version": runtime.VERSION, "hashes": runtime.HASHES, "addresses": addresses}
    data = {
        "settings": json.dumps({"runtime": pinned, "game": places.GAME, "cache": places.CACHE, "slow": SLOW}),
        "scripts": json.dumps({name: text for name, text in static.items() if name.endswith(".js")}),
        "about": contents.about,
        "contents": contents.bundle,
        "program": bundled(program_files()),
        **({"runtime": bundled(runtime_files)} if runtime_files else {}),
    }
    body = re.search(r"<body.*?>(.*)</body>", page, re.DOTALL)
    assert body
    return (
        templates_in(_HERE / "templates")
        .get_template("app.jinja")
        .render(
            title=contents.title,
            policy=_policy(loader, style, [it + name for it in addresses for name in runtime.HASHES]),
            icon=icon,
            style=Markup(style),
            loader=Markup(loader),
            body=Markup(body[1]),
            # In a script element, only `<` can begin anything but text.
            data={name: Markup(text.replace("<", "\\u003c")) for name, text in data.items()},
            licences=list(licences()),
            pyodide=runtime.VERSION,
        )
    )


def _policy(script: str, style: str, addresses: list[str]) -> str:
    """No script runs but ours, and the browser lets it reach nothing but the runtime's files."""
    return "; ".join(
        [
            "default-src 'none'",
            f"script-src '{runtime.hash_of(script.encode())}' blob: 'wasm-unsafe-eval'",
            f"style-src '{runtime.hash_of(style.encode())}'",
            "img-src data:",
            f"connect-src {' '.join(addresses) or repr('none')}",
            "base-uri 'none'",
            "form-action 'none'",
        ]
    )
