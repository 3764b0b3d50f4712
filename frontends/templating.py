"""HTML from templates, for the table page and the GM screen. All that comes from a book or a sheet is escaped."""

from pathlib import Path

import jinja2
from markupsafe import Markup

from .wording import first_sentence, with_code, words


def templates_in(folder: Path) -> jinja2.Environment:
    """Or those that `compile_templates` made of them, where they stand ready in a folder `compiled` there."""
    compiled = folder / "compiled"
    templates = jinja2.Environment(
        loader=jinja2.ModuleLoader(compiled) if compiled.is_dir() else jinja2.FileSystemLoader(folder),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
    )
    templates.filters.update(prose=prose, words=words, first_sentence=first_sentence)
    return templates


def prose(text: str) -> Markup:
    """With what is between backticks as code."""
    return Markup().join(Markup("<code>{}</code>").format(it) if is_code else it for it, is_code in with_code(text))
