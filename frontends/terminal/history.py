"""A log of saved runs on the terminal, and what was undone or redone."""

from collections.abc import Sequence
from pathlib import Path

from ...interpreter import Entry
from .output import echo_json, echo_lines, named


def show_log(entries: Sequence[Entry], as_json: bool) -> None:
    if as_json:
        return echo_json({"entries": [it._asdict() for it in entries]})
    for at, entry in enumerate(entries):
        if at:
            echo_lines()
        echo_lines(f"{entry.time[:16].replace('T', ' ')}  {entry.title}", bold=True)
        for line in entry.story.split("\n"):
            echo_lines(f"  {line}")
    if not entries:
        echo_lines("Nothing has been saved yet.")


def show_undone(entry: Entry, paths: Sequence[Path], as_json: bool, is_redo: bool = False) -> None:
    if as_json:
        return echo_json({"redone" if is_redo else "undone": entry._asdict(), "files": list(map(str, paths))})
    echo_lines(f"{'Redid' if is_redo else 'Undid'}: {entry.title}")
    for verb, exists in (("Restored", True), ("Removed", False)):
        if files := [path.name for path in paths if path.exists() == exists]:
            echo_lines(f"{verb} {named(files)}.")
