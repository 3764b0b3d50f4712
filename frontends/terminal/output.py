"""Writing to the terminal. All text goes through here, so that no book, sheet or file name can drive one."""

import re
from collections.abc import Sequence
from typing import Any

import click

from ...common.problems import one_line, printable

_MOST_NAMED = 6


def echo_lines(*lines: str, err: bool = False, **style: Any) -> None:
    """Each stays one line, whatever is in it. Colour shows only on a terminal."""
    text = "\n".join(map(one_line, lines))
    click.echo(click.style(text, **style) if style else text, err=err)


def echo(message: str = "", *, err: bool = False, **style: Any) -> None:
    """For a message, such as an error, that comes with line breaks of its own."""
    echo_lines(*hanging(message).split("\n"), err=err, **style)


def hanging(message: str) -> str:
    """With every line but the first indented, so that none can pass for the start of another message."""
    return re.sub(r"\n(?! |\n|\Z)", "\n  ", printable(message))


def named(files: Sequence[str]) -> str:
    return ", ".join(files) if len(files) <= _MOST_NAMED else f"{len(files):,} sheets"


def echo_json(value: object) -> None:
    """All but plain ASCII is escaped."""
    import json

    click.echo(json.dumps(value))
