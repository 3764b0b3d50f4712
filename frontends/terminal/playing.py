"""A run on the terminal: its prompts, its story, and whether it was saved."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ...common.problems import HouseruleError, Span, one_line
from ...common.shell import command_line
from ...interpreter import SHELF, Book, Line, Luck, MissingArgument, Run, SheetChanged, load_cached
from ...interpreter.values import Pool, Signature, parts_of, typed
from ..real_dice import WantedRoll
from . import prompts
from .output import echo_json, echo_lines, named

_STYLES: dict[str, dict[str, Any]] = {
    **{kind: {"dim": True} for kind in ("roll", "start", "stop", "change", "cut")},
    "row": {"fg": "cyan", "bold": True},
    "fold": {"fg": "yellow"},
    "time": {"fg": "yellow"},
    "turn": {"fg": "yellow", "bold": True},
    "alert": {"fg": "red", "bold": True},
    "sheet": {"bold": True},
    "result": {"bold": True},
}


def parse_arguments(words: Sequence[str]) -> dict[str, str]:
    arguments: dict[str, str] = {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals or not name:
            raise click.UsageError(
                f'`{word}` should be NAME=VALUE, as in height=8m. Quote a value with spaces: "height=8 m".'
            )
        arguments[name] = value
    refuse_repeats([word.partition("=")[0] for word in words])
    return arguments


def refuse_repeats(names: Sequence[str], fault: str = "is given twice") -> None:
    """However they are spelt: `Skill[Pilot]` is `skill.pilot`, and `max-hp` is `max_hp`."""
    seen = set()
    for name in names:
        parts = tuple(part.lstrip("0") for part in parts_of(name.replace(":", ".")) if part)
        if parts in seen:
            raise click.UsageError(f"`{name}` {fault}.")
        seen.add(parts)


def refuse_bare_values(words: Sequence[str], signature: Signature) -> None:
    if words and not any("=" in word for word in words) and signature.parameters:
        raise click.UsageError(f"Give each value as NAME=VALUE, with a name from\n  {signature}")


def leading_books(words: Sequence[str], fewest: int) -> list[tuple[str, Book]]:
    """The books that the words begin with, each with its name. If there must be two, there may be more."""
    books = [(word, load_cached(word)) for word in words[:fewest]]
    while fewest > 1 and _is_another_book(rest := words[len(books) :], [book for _, book in books]):
        books.append((rest[0], load_cached(rest[0])))
    return books


def _is_another_book(rest: Sequence[str], books: list[Book]) -> bool:
    """Whether the next word is one, and not yet the rule."""
    if (
        not rest
        or "=" in rest[0]
        or any(parts_of(rest[0])[0] in book.catalogue.callables and "." not in rest[0] for book in books)
    ):
        return False
    return rest[0].endswith(".rules") or (len(rest) > 1 and "=" not in rest[1])


def option_words(**options: object) -> list[str]:
    """As they were typed: `end=("a", "b"), alone=True` is `--end a --end b --alone`."""
    words = []
    for name, value in options.items():
        for it in value if isinstance(value, tuple) else [value] if value else []:
            words += [f"--{name}"] if it is True else [f"--{name}", str(it)]
    return words


def place(span: Span) -> str:
    path = Path(span.file)
    return f"{path.relative_to(SHELF).as_posix()}:{span.line}" if SHELF in path.parents else str(span)


class PlayCommand:
    """One command that plays. `words` and `given` are as much of its command line as it takes to repeat it."""

    def __init__(
        self,
        words: Sequence[str],
        arguments: Sequence[str] = (),
        *,
        seed: int | None,
        dice: str | None,
        as_json: bool,
        answers: Sequence[str] = (),
        why: bool = False,
        in_full: bool = False,
        stop_at_alert: bool = False,
        skip_alerts: int = 0,
    ) -> None:
        self.words, self.given, self.as_json, self.why = words, parse_arguments(arguments), as_json, why
        if (why or in_full) and as_json and words[0] not in ("sheet", "game"):
            raise click.UsageError(
                f"{'--why' if why else '--all'} adds to the story, which --json doesn't print. Leave one of them out."
            )
        self.chance = Luck(seed=seed, answers=answers)
        self._stop_at_alert, self._alerts_to_skip, self._alerts_passed = stop_at_alert, skip_alerts, 0
        self._in_full = in_full
        self._run: Run | None = None
        self._told: list[Line] = []
        self._attended, self._live = prompts.is_attended(), False
        if self._attended:
            self.chance.update({"ask": prompts.ask_question, "tell": self._tell_so_far})
        if self._attended or stop_at_alert:
            self.chance["go_on"] = self._goes_on
        if dice == "ask" and not self._attended:
            raise click.UsageError("With no faces, --dice asks for each roll, which takes a terminal. Give the faces.")
        try:
            self.chance.update({"throw": self._throw} if dice == "ask" else {})
            self.chance.update({} if dice in (None, "ask") else {"dice": prompts.read_faces_or_cards(dice or "")})
        except HouseruleError as error:
            raise click.BadParameter(str(error), param_hint="--dice") from None

    def _goes_on(self) -> bool:
        goes_on = self._alerts_passed < self._alerts_to_skip or (
            not self._stop_at_alert and prompts.ask_yes("Go on?", True)
        )
        self._alerts_passed += goes_on
        return goes_on

    def _throw(self, pool: Pool, count: int, low: int, high: int) -> list[int]:
        assert self._run
        if cards := self._run.cards:
            return [prompts.ask_card(cards)]
        return prompts.ask_faces(WantedRoll.of(self._run, pool, count, low, high))

    def play(self, call: Callable[[], prompts.T], book: Book | None = None) -> prompts.T:
        """With a `book`, asks for each argument that the call lacks."""
        while True:
            try:
                return call()
            except MissingArgument as missing:
                key = (
                    missing.key.removeprefix(f"{self.words[0]}.") if self.words[0] in ("sheet", "game") else missing.key
                )
                if not (book and self._attended) or key in self.given:
                    raise
                self.given[key] = prompts.ask_argument(book, key, missing.slot)
            except SheetChanged as error:
                again = f"\nTo play the same dice on the sheets as they are now:\n  {self._shown_repeat(error.run)}"
                raise HouseruleError(f"{error}{again}") from None

    def _tell_so_far(self, run: Run, over: bool = False) -> None:
        """Real dice are rolled knowing what led to them. A row that was told may since have left the story."""
        self._live, self._run = True, run
        lines, at = run.story_so_far(self.why, over, self._in_full), 0
        for line in self._told:
            at += lines[at : at + 1] == [line]
        self._told += lines[at:]
        self._echo(lines[at:], err=self.as_json)

    def _echo(self, lines: Sequence[Line], err: bool = False) -> None:
        for line in lines:
            text = f"{line}  [{place(line.span)}]" if self.why and line.span else str(line)
            echo_lines(text, err=err, **_STYLES.get(line.kind, {}))

    def show(self, run: Run) -> None:
        if self.as_json:
            return echo_json(run.to_json() | self.saving_json(run))
        if self._live:
            self._tell_so_far(run, over=True)
        self._echo(run.summary(self.why) if self._live else run.story(self.why, self._in_full))
        self.show_saving(run)

    def show_changes(self, run: Run) -> None:
        """For a sheet, whose values and conditions are about to be shown in full."""
        self._tell_so_far(run, over=True)
        if self._told:
            echo_lines()

    def saving_json(self, run: Run) -> dict[str, Any]:
        unsaved = {} if run.saved else {"save_with": self._repeat(run)}
        return {"saved": bool(run.saved), **unsaved} if run.files else {}

    def show_saving(self, run: Run) -> None:
        if run.saved:
            echo_lines(f"Saved {named(run.files)}.", fg="green")
        elif run.files:
            echo_lines("Not saved. To keep this outcome:", fg="yellow")
            echo_lines(f"  {self._shown_repeat(run)}")

    def _shown_repeat(self, run: Run) -> str:
        """Made fit to print, a command with a control character in it would save something else."""
        command = self._repeat(run)
        if command == one_line(command):
            return command
        return f"Give the same command with {' '.join([*self._chance_words(run), '--save'])}"

    def _chance_words(self, run: Run) -> list[str]:
        if not run.dice:
            return []
        is_seeded = "dice" not in self.chance and "throw" not in self.chance
        return ["--seed", str(run.seed)] if is_seeded else ["--dice", ",".join(map(str, run.dice))]

    def _repeat(self, run: Run) -> str:
        options = next((at for at, word in enumerate(self.words) if word.startswith("--")), len(self.words))
        words = [*self.words[:options], *(f"{key}={it}" for key, it in self.given.items()), *self.words[options:]]
        words += self._chance_words(run)
        for _, answer, type, assumed in run.answers:
            value = "else" if assumed else typed(answer, type)
            words += ["--answer", f"={value}" if "=" in value else value]
        words += ["--skip-alerts", str(self._alerts_passed)] * bool(self._alerts_passed) + [
            "--stop-at-alert"
        ] * run.is_halted
        return command_line(*words, "--save")
