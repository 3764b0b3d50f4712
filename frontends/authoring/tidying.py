"""Formats files where they lie."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...common import limits
from ...common.problems import HouseruleError, counted
from ...common.text import decode_for_editing, read_bytes
from ...grammar.formatter import CannotFormat, format_text
from ...interpreter import find_book
from ..files import rewrite
from ..terminal.checking import show_problems
from ..terminal.output import echo, echo_lines


def tidy_files(names: Sequence[str], check: bool) -> bool:
    """Whether every file ends up tidy. One that can't be doesn't stop the rest."""
    files = {os.path.realpath(file): file for name in names for file in _files(name)}
    outcomes: Counter[str] = Counter()
    for file in files.values():
        try:
            outcome = _tidy(file, check)
        except CannotFormat as error:
            show_problems(error.problems[: limits.PROBLEMS])
            echo_lines(f"Left {file} alone: mend its syntax first.", err=True)
            outcome = "left alone"
        except HouseruleError as error:
            echo(str(error), err=True)
            outcome = "left alone"
        outcomes[outcome] += 1
    echo(", ".join(f"{counted(count, 'file')} {outcome}" for outcome, count in outcomes.items()) + ".")
    return outcomes.keys() <= {"tidied", "already tidy"}


def _files(name: str) -> list[Path]:
    path = find_book(name)
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    visible = [it for it in found if not any(part.startswith(".") for part in it.relative_to(path).parts)]
    if files := [it for it in visible if it.suffix.lower() == ".rules" and it.is_file()]:
        return files
    if path.is_dir():
        raise HouseruleError(f"There is no `.rules` file in {path}.")
    raise HouseruleError(f"{path} is not a rulebook. A rulebook's file name ends in `.rules`.")


def _tidy(file: Path, check: bool) -> str:
    text, encoding = decode_for_editing(read_bytes(file), str(file))
    tidy = format_text(text, str(file))
    if tidy == text:
        return "already tidy"
    content = encoding.encode(tidy)
    if len(content) > limits.FILE_BYTES:
        raise HouseruleError(f"Lined up, {file} would be over the limit of {limits.FILE_BYTES:,} bytes. Split it up.")
    if check:
        echo_lines(f"Would tidy {file}")
        return "to tidy"
    rewrite(file, content)
    echo_lines(f"Tidied {file}")
    return "tidied"
