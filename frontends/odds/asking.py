"""From the words of `odds` or `compare` to their output."""

import re
import sys
from math import inf
from pathlib import Path
from typing import Any

import click

from ...common.shell import command_line
from ...grammar.patterns import compiled
from ...interpreter import MissingArgument, with_ending
from ...interpreter.odds import Study, StudyError, study, study_dice
from ...interpreter.values import types as t
from ..layout import width
from ..terminal.output import echo_json, echo_lines
from ..terminal.playing import leading_books, parse_arguments, refuse_repeats
from ..terminal.prompts import ask_argument, is_attended
from .chart import chart
from .notes import closing_notes, running_notes, sampling_note
from .progress import progress_bar

_INTERRUPTED = 130
_NAME = re.compile(r"[^\W\d][\w -]*")
_EXPRESSION = re.compile(r'$|[-\d(\[{"]|\w+\(|(if|not)\b', re.I)
_PART_OF_A_ROLL = re.compile(r"[-+*/<>=!]|.*[-+*/<>=(]$|(and|or|not|in)$")
_ONLY_FOR_BOOKS = {
    "wait": "--wait",
    "answers": "--answer",
    "causes": "--causes",
    "game": "--game",
    "alone": "--alone",
    "stop_at_alert": "--stop-at-alert",
}


def answer(
    words: tuple[str, ...],
    sides: int,
    sweeps: tuple[str, ...],
    tests: tuple[str, ...],
    every_row: bool,
    as_json: bool,
    as_csv: bool,
    plot: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """`sides` is how many books or rolls the words begin with: one, or for 2, at least two."""
    _refuse_stray_words(words, as_csv)
    options["sweep"] = [it.partition("=")[::2] for it in sweeps]
    options["given"] = " and ".join(f"({it})" for it in tests) if tests[1:] else tests[0] if tests else None
    if plot:
        from . import pictures

        pictures.check(plot, force)
    try:
        found, failure = _find(words, sides, options), None
    except StudyError as error:
        found, failure = error.study, error
    except KeyboardInterrupt:
        echo_lines("Stopped. For a quicker answer, try --trials 1000.", err=True)
        sys.exit(_INTERRUPTED)
    about, most = " and ".join(options["of"]) or "result", inf if every_row else None
    if as_json:
        echo_json(found.to_json())
        for note in running_notes(found):
            echo_lines(note, err=True)
    else:
        _show(found, about, as_csv, most)
        if any(odds.assumed for _, odds in found.each()):
            echo_lines("To give your own answer, add --answer.", err=True)
    if plot:
        asked = " and ".join(found.sides) + (
            f": {' '.join(words[len(found.sides) :])}" if _names_books(words, sides, options["sweep"]) else ""
        )
        title = asked + (f", after {options['wait']}" if options["wait"] else "")
        title += f", answering {' or '.join(options['answers'])}" if options["answers"] else ""
        pictures.draw(found, plot, title, about, most, force)
        echo_lines(f"Wrote {plot}.", err=True)
    if every_row and found.sweep and found.has_means and not (as_json or as_csv):
        echo_lines(
            "--all made no difference, as a sweep has a row for each value. For each outcome, add --csv.", err=True
        )
    if failure:
        echo_lines(*str(failure).split("\n"), err=True)
        sys.exit(1)


def _refuse_stray_words(words: tuple[str, ...], as_csv: bool) -> None:
    for word in words:
        if re.match(r"--|-(?!d\d)[a-z]", word):
            from difflib import get_close_matches

            known = [name for it in click.get_current_context().command.params for name in it.opts]
            raise click.NoSuchOption(word, possibilities=get_close_matches(word, known))
    if as_csv and (files := [it for it in words if it.lower().endswith(".csv") and "=" not in it]):
        raise click.UsageError(f"--csv prints its rows. To keep them, write `--csv > {files[0]}`.")


def _names_books(words: tuple[str, ...], sides: int, sweeps: list[tuple[str, str]]) -> bool:
    """Whether they begin with a book, even a misspelt one, and not with dice."""
    first, following = words[0].strip(), words[sides : sides + 1]
    die = compiled("DIE").match(first)
    if any(re.match(rf"{re.escape(name.strip())}\s*[-+*/<>=!]", " ".join(words)) for name, _ in sweeps):
        if not (first.endswith(".rules") or with_ending(Path(first)).exists()):
            return False  # They begin with a free name, as in `bonus + d20`.
    is_third_roll = (
        sides > 1 and following and (compiled("DIE").match(following[0]) and (die or _EXPRESSION.match(first)))
    )
    if following and _NAME.fullmatch(following[0]) and not is_third_roll and first.lower() not in ("if", "not"):
        is_operand = not first or first.isdecimal() or (die is not None and die[0] == first)
        return following[0].lower() not in ("and", "or", "in", "not") and (
            not is_operand or with_ending(Path(first)).exists()
        )
    return first.endswith(".rules") or not (die or _EXPRESSION.match(first))


def _find(words: tuple[str, ...], sides: int, options: dict[str, Any]) -> Study:
    if not _names_books(words, sides, options["sweep"]):
        if used := [flag for name, flag in _ONLY_FOR_BOOKS.items() if options[name] not in (None, (), False)]:
            raise click.UsageError(f'{used[0]} needs a book and a rule. Dice can ask by themselves: "2d6 >= 8".')
        if sides == 2 and (len(words) < 2 or (words[2:] and any(map(_PART_OF_A_ROLL.match, words)))):
            raise click.UsageError('Give two rolls or more, and quote any with spaces: "2d6 + 1" d12.')
        kept = {name: value for name, value in options.items() if name not in _ONLY_FOR_BOOKS}
        with progress_bar() as progress:
            return study_dice(*(words if sides == 2 else [" ".join(words)]), progress=progress, cached=True, **kept)
    books = leading_books(words, sides)
    sides = max(sides, len(books))
    if len(words) <= sides or "=" in words[sides]:
        wanted = "a second book, and then a rule" if len(words) < sides else "a rule, a table or a condition"
        raise click.UsageError(f"Name {wanted}. `{command_line('show', words[0])}` lists them.")
    arguments = parse_arguments(words[sides + 1 :])
    for swept in (key for key, _ in options["sweep"] if key.lower() != "wait"):
        refuse_repeats([*arguments, swept], "is both given and swept. Leave one of them out")
    while True:
        try:
            with progress_bar() as progress:
                return study(books, words[sides], arguments, progress=progress, ignore_unshared=True, **options)
        except MissingArgument as missing:
            if not is_attended() or missing.key in arguments:
                raise
            arguments[missing.key] = ask_argument(books[0][1], missing.key, missing.slot)


def _show(found: Study, about: str, as_csv: bool, most: float | None) -> None:
    if note := sampling_note(found):
        echo_lines(note, err=as_csv, fg="yellow")
    if as_csv:
        from .spreadsheet import as_rows

        echo_lines(*as_rows(found).splitlines())
    else:
        echo_lines(*chart(found, width(), about, most))
    if isinstance(found.type, t.Record) and found.type.fields and not (as_csv or found.odds[0][0].crossed):
        echo_lines(f"For the odds of one part, add `--of {about}.{next(iter(found.type.fields))}`.")
    for note in closing_notes(found):
        echo_lines(note, err=as_csv)
