"""A book that has passed its check, and all that can be done with one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import attrs

from ..common.memory import collector_paused
from ..common.problems import HouseruleError, excerpt
from .calling.arguments import Arguments, Given
from .calling.cast import Cast, Game
from .calling.plan import Plan
from .calling.requests import Request
from .compiling.program import Program
from .core import names
from .errors import BookError
from .playing.chance import Luck, play, play_and_save
from .playing.run import Run
from .runtime.events import Changed
from .runtime.world import MISSING
from .sheets.disk import SheetPath
from .sheets.store import Store
from .state.given import Deferred, ValueReader
from .state.unshared import Unshared
from .values import types as t
from .values.catalogue import Catalogue, Signature
from .values.paths import parts_of
from .values.reading import allowed, known_name
from .values.types import Value

if TYPE_CHECKING:
    from .checking.book import Checked
    from .checking.outside import CheckedExpression
    from .playing.view import Sheet
    from .solving.answering import Answering
    from .solving.examples import Tested
    from .solving.query import Progress
    from .solving.questions import Question
    from .solving.results import Odds


class Expression(NamedTuple):
    """One from outside the book: the function that works it out, and its `value` if that is fixed, or else MISSING."""

    function: str
    type: t.Type
    value: Value

    @classmethod
    def of(cls, checked: CheckedExpression) -> Expression:
        if checked.errors:
            messages = (f"{it.message}\n{excerpt(it.span, it.source)}".strip() for it in checked.errors)
            raise HouseruleError("\n".join(messages))
        return cls(checked.function, checked.type, checked.value)


class Book:
    """Get one from `load`. It may be shared between threads.

    Arguments are a mapping such as `{"height": "8 m", "victim.hp": 2}`. A character is the path of a sheet, a
    `Character`, a mapping of its fields, or left out for a default one. Sheets are written only with `save`.
    """

    def __init__(
        self,
        catalogue: Catalogue,
        program: Program,
        checked: Callable[[], Checked],
        field_readers: Mapping[str, Expression] | None = None,
    ) -> None:
        self.catalogue, self.program, self._checked = catalogue, program, checked
        self.field_readers = field_readers or {}
        """For a field, `who.field` as a function of `who`. It spares the commonest questions the checker."""
        self.folder: Path | None = None
        self.reader = ValueReader(catalogue, self._value, Unshared(catalogue))
        self._expressions: dict[str, Expression] = {}
        self._lock = RLock()

    @classmethod
    def of(cls, checked: Checked) -> Book:
        return cls(checked.catalogue, Program(checked.functions), lambda: checked)

    @classmethod
    def read(cls, path: Path | None) -> Book:
        from .checking.book import Checked

        checked = Checked(path, {})
        if any(problem.severity == "error" for problem in checked.problems):
            raise BookError(checked.problems)
        return cls.of(checked)

    @property
    def checked(self) -> Checked:
        return self._checked()

    def whole(self) -> Book:
        """The book whose catalogue and program come from `checked`: this one, unless it is from the cache."""
        return self

    def signature(self, name: str) -> Signature:
        callables = self.catalogue.callables
        return callables[known_name(name, callables, "The book has no rule, table or condition")]

    def run(
        self,
        name: str,
        arguments: Given | None = None,
        *,
        wait: object = None,
        game: Game = None,
        alone: bool = False,
        save: bool = False,
        **luck: Unpack[Luck],
    ) -> Run:
        """Plays a rule or a table, or starts a condition, and then lets `wait` pass."""
        signature = self.signature(name)
        return self._play(lambda it: it.call(signature, arguments or {}, wait), game, save, luck, alone)

    def wait(
        self,
        time: object,
        characters: Given | Iterable[SheetPath] | None = None,
        *,
        game: Game = None,
        save: bool = False,
        **luck: Unpack[Luck],
    ) -> Run:
        """Lets time pass for some characters, by name, or sheets; or with None, for the game and everyone present.

        With a time of None, it only fills in defaults.
        """
        named = [characters] if isinstance(characters, str | os.PathLike) else characters
        cast = named if named is None or isinstance(named, Mapping) else list(named)
        game = "." if game is None and cast is None else game
        return self._play(lambda it: it.wait(time, cast), game, save, luck)

    def sheet(
        self,
        path: SheetPath,
        fields: Given | None = None,
        *,
        end: Sequence[str] = (),
        new: bool = False,
        game: Game = None,
        save: bool = False,
        **luck: Unpack[Luck],
    ) -> Sheet[Run]:
        """A sheet as it reads, with `fields` set and the conditions in `end` ended. A `new` one must not exist yet."""
        return self._play(lambda it: it.sheet(path, fields or {}, end, new), game, save, luck).sheets()[0]

    def game(
        self,
        game: Game = ".",
        fields: Given | None = None,
        *,
        end: Sequence[str] = (),
        away: Sequence[SheetPath] = (),
        back: Sequence[SheetPath] = (),
        save: bool = False,
        **luck: Unpack[Luck],
    ) -> Run:
        """The game and everyone present, with `fields` set and the game's conditions in `end` ended."""
        return self._play(lambda it: it.game(fields or {}, end, away, back), game, save, luck)

    def fight(
        self,
        fighters: Sequence[object] | None = None,
        *,
        initiative: Mapping[Any, object] | None = None,
        game: Game = None,
        save: bool = False,
        **luck: Unpack[Luck],
    ) -> Run:
        """Begins a fight, or enters one. `initiative` has totals for some of `fighters`; with none, everyone fights."""
        game = "." if game is None and fighters is None else game
        from .calling import fights

        return self._play(lambda it: fights.join(it, fighters, initiative or {}), game, save, luck)

    def rearrange(
        self,
        game: Game = ".",
        *,
        move: Mapping[Any, object] | None = None,
        leave: Sequence[object] = (),
        save: bool = False,
        **luck: Unpack[Luck],
    ) -> Run:
        """Takes some out of the fight, and moves others, each to a place from 1."""
        from .calling import fights

        return self._play(lambda it: fights.rearrange(it, move or {}, leave), game, save, luck)

    def next_turn(self, game: Game = ".", *, save: bool = False, **luck: Unpack[Luck]) -> Run:
        from .calling import fights

        return self._play(fights.next_turn, game, save, luck)

    def end_fight(self, game: Game = ".", *, clear: bool = False, save: bool = False, **luck: Unpack[Luck]) -> Run:
        """With `clear`, saving deletes the sheets of the copies in it, but for any that are still linked."""
        from .calling import fights

        return self._play(lambda it: fights.finish(it, clear), game, save, luck)

    def within(self, folder: SheetPath) -> Book:
        """This book, with the paths of sheets starting from a folder, and kept from leaving it or following links."""
        confined = copy(self)
        confined.folder = Path(os.path.realpath(folder))
        return confined

    def odds(
        self,
        name: str,
        arguments: Given | None = None,
        *,
        of: str | Sequence[str] | None = None,
        given: str | None = None,
        causes: bool = False,
        beside: Sequence[Book] = (),
        wait: object = None,
        stop_at_alert: bool = False,
        game: Game = None,
        alone: bool = False,
        trials: int | None = None,
        seed: int | None = None,
        exact: bool = False,
        fractions: bool = False,
        answers: Sequence[str] | Answering = (),
        progress: Progress | None = None,
    ) -> Odds:
        """The odds of the result, or `of` expressions of the arguments and `result`. Raises `OddsError`.

        Only the paths where the test `given` holds count. What only the books `beside` this one know is ignored.
        """
        from .solving.finding import find_odds
        from .solving.questions import NothingToCount

        signature, waiting = self.signature(name), names.WAIT_TO_ALERT if stop_at_alert else names.WAIT
        unshared = Unshared(self.catalogue, [it.catalogue for it in beside])
        plan, _ = self._load(
            lambda it: it.call(signature, arguments or {}, wait, waiting), game, alone, False, unshared
        )
        try:
            question = self.pose(plan, signature.name, list(signature.parameters.values()), of, given, causes)
        except NothingToCount as error:
            owner = next((it.name for it in signature.parameters.values() if it.type is t.CHARACTER), "victim")
            example = f"{owner}.{_changed_field(plan) or next(iter(self.catalogue.fields), 'clock')}"
            raise HouseruleError(f"{error} Say what to find the odds of, as in `--of {example}`.") from None
        return find_odds(plan, question, trials, seed, exact, fractions, progress, answers, list(unshared.ignored))

    def pose(
        self,
        plan: Plan,
        name: str,
        parameters: list[t.Slot],
        of: str | Sequence[str] | None,
        given: str | None,
        causes: bool = False,
    ) -> Question:
        """Ends a plan, which calls `name`, with a question about its arguments and its result."""
        from .solving.questions import pose

        slots = [*parameters, t.Slot("result", plan.type, self.catalogue.time.span)]

        def compile(text: str, wanted: t.Type | None) -> tuple[str, t.Type]:
            return self.compile(text, wanted, slots)[:2]

        return pose(plan, name, of, given, causes, compile)

    def key_odds(self, name: str, arguments: Given | None = None) -> dict[tuple[Value, ...], Fraction]:
        """The chance of each of a table's keys. `table.lookup.row(keys)` is the row that takes them."""
        from .solving.table_keys import key_odds

        signature, given = self.signature(name), arguments or {}
        # An argument that only the cells read needn't be given.
        named = {parts_of(key)[0] for key in given} | {slot.name for slot in signature.key_parameters()}

        def plan(request: Request) -> Plan:
            needed = {name: slot for name, slot in signature.parameters.items() if name in named}
            (read := Arguments(request.cast)).read(attrs.evolve(signature, parameters=needed), given)
            values = dict.fromkeys(signature.parameters.keys() - named) | read.values
            return request.plan("", lambda it: it.make_call(signature, values, names.keys(signature.function)))

        return key_odds(self._load(plan)[0], signature.name)

    def row_chances(self, name: str) -> list[Fraction] | None:
        """Of each row of a rolled table, with default arguments and characters; None if it needs more than those."""
        table = self.signature(name).table
        if not table or not table.rolls:
            return None
        if table.selection in ("lot", "weighted"):
            return table.shares()
        try:
            return table.chances(self.key_odds(name))
        except HouseruleError:
            return None

    @collector_paused()
    def test(self, progress: Progress | None = None) -> list[Tested]:
        """Runs the book's examples; first those of the user's own books that it uses, against those books."""
        from .shelf import is_shipped
        from .solving.examples import run_example

        used = [Book.read(volume.path) for volume in self.checked.volumes[:-1] if not is_shipped(volume.path)]
        examples = [(book, example) for book in (*used, self.whole()) for example in book.checked.examples]
        results: list[Tested] = []
        for book, example in examples:
            if progress:
                progress("Running examples", len(results) / len(examples))
            results.append(run_example(book.catalogue, book.program, example))
        return results

    # Values and expressions from outside

    def _value(self, text: str, type: t.Type) -> Value:
        if (
            isinstance(choice := t.present(type), t.Choice)
            and text.isidentifier()
            and text.lower() not in self.catalogue.constants
        ):
            known_name(text, choice.members, f"`{choice}` has no member")
        try:
            found = self.compile(text, type, [])
        except HouseruleError as error:
            raise HouseruleError(f"It must be {allowed(type)}. {error}") from None
        return Deferred(found.function, text) if found.value is MISSING else found.value

    def compile(self, text: str, wanted: t.Type | None, variables: list[t.Slot]) -> Expression:
        """As a function of the variables."""
        name = names.expression(text, wanted, variables)
        with self._lock:
            if name not in self._expressions:
                self._expressions[name] = self._reading(name, text, wanted, variables) or self._new_expression(
                    text, wanted, variables
                )
            return self._expressions[name]

    def _reading(self, name: str, text: str, wanted: t.Type | None, variables: list[t.Slot]) -> Expression | None:
        """If the text only reads a field, as `victim.hp` does."""
        who, _, field = text.partition(".")
        places = [at for at, slot in enumerate(variables) if slot.name == who]
        reader = self.field_readers.get(field)
        if wanted or not reader or len(places) != 1 or variables[places[0]].type is not t.CHARACTER:
            return None
        from .core import language as c

        parameters = [c.local() for _ in variables]
        value = c.Call(reader.type, reader.function, [parameters[places[0]]])
        self.program.define(name, c.Function(parameters, [c.Leave(value)]))
        return reader._replace(function=name)

    def _new_expression(self, text: str, wanted: t.Type | None, variables: list[t.Slot]) -> Expression:
        return Expression.of(self.checked.expression(text, wanted, variables))

    def compile_field_readers(self) -> None:
        who, readers = t.Slot("someone", t.CHARACTER, self.catalogue.time.span), {}
        for field in self.catalogue.fields:
            with suppress(HouseruleError):
                readers[field] = self.compile(f"{who.name}.{field}", None, [who])
        self.field_readers = readers

    # Loading

    def _load(
        self,
        plan: Callable[[Request], Plan],
        game: Game = None,
        alone: bool = False,
        looks_here: bool = False,
        unshared: Unshared | None = None,
    ) -> tuple[Plan, Store]:
        store = Store(ValueReader(self.catalogue, self._value, unshared) if unshared else self.reader, self.folder)
        return store.load(lambda: plan(Request(Cast(store, game, looks_here), self.program, alone))), store

    def _play(self, plan: Callable[[Request], Plan], game: Game, save: bool, luck: Luck, alone: bool = False) -> Run:
        return play_and_save(lambda: self._load(plan, game, alone, looks_here=True), save, luck)


def _changed_field(plan: Plan) -> str | None:
    """The first that the plan is seen to change, in a few plays."""
    for seed in range(10):
        with suppress(HouseruleError):
            for event in play(plan, {"seed": seed}).events:
                if (
                    isinstance(event, Changed)
                    and event.before != event.after
                    and not isinstance(event.field.type, t.Per)
                ):
                    return event.field.name
    return None
