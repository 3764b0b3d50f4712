"""What can be asked of a book at the table, each made into a plan."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from ...common.problems import HouseruleError, listed
from ..compiling.program import Program
from ..core import names
from ..sheets.disk import GAME_FILE, SheetPath, locate
from ..state.given import about
from ..state.snapshot import GAME, Character, Link
from ..values import types as t
from ..values.catalogue import Signature
from ..values.showing import Quantity
from .arguments import Arguments, Given, require_fields
from .cast import Cast
from .plan import Plan

_PASSING_TIME = (names.WAIT, names.WAIT_TO_ALERT, names.PASS_TIME, names.FIRE_INSTANT)


class Request:
    """With `alone`, time passes only for those named, and those linked with them."""

    def __init__(self, cast: Cast, program: Program, alone: bool = False) -> None:
        self.cast, self.catalogue, self.program, self.alone = cast, cast.catalogue, program, alone

    def plan(self, title: str, add_calls: Callable[[Plan], object]) -> Plan:
        """It has everyone present only if its calls concern them, as a folder may hold very many."""
        cast = self.cast
        plan = self._plan(title, add_calls, ())
        concerning = [names.EVERYONE] * (self.catalogue.reads_everyone and bool(cast.knows_everyone or cast.sheets))
        concerning += _PASSING_TIME * (cast.game.has_game and not self.alone)
        if concerning and plan.reaches(concerning):
            if others := [it for it in cast.everyone() if it.identity not in plan.snapshot.characters]:
                plan = self._plan(title, add_calls, [*others, *plan.snapshot.characters.values()])
        away = [str(it.name) for it in cast.named if it.identity in plan.snapshot.away]
        if away and plan.reaches(_PASSING_TIME):
            plan.notes.append(f"No time passes for {listed(away, 'and')}, who {'are' if away[1:] else 'is'} away")
        if cast.unmarked_blocks() and (cast.game.has_game or plan.reaches([names.BEGIN_FIGHT])):
            self._put_blocks_away(plan)
        return plan

    def _put_blocks_away(self, plan: Plan) -> None:
        """Otherwise the game's time would pass for them, and their rolls would be fixed for every later copy."""
        for file in self.cast.unmarked_blocks():
            if (who := file.sheet.character.identity) not in plan.snapshot.characters:
                plan.away, plan.named = plan.away | {who}, plan.named | {GAME}
                plan.notes.append(f"{file.name} is only copied, so it is listed as away")

    def _plan(self, title: str, add_calls: Callable[[Plan], object], more: Iterable[Character]) -> Plan:
        cast = self.cast
        require_fields(cast, snapshot := cast.snapshot(more, self.alone))
        plan = Plan(self.catalogue, self.program, snapshot)
        plan.title, plan.cast, plan.away = title, cast.by_argument, cast.game.away
        plan.named = {it.identity for it in cast.named}
        if file := cast.store.files.get(GAME):
            plan.game_file = file.name
            plan.named |= {GAME} if snapshot.game.fields != file.sheet.character.fields else set()
        add_calls(plan)
        return plan

    def add_wait(self, plan: Plan, wait: object, function: str = names.WAIT) -> None:
        if wait is not None:
            time = self.catalogue.time
            with about("wait"):
                waiting = self.cast.reader.value(wait, t.Slot("wait", time, time.span, bounds=(0, None)))
            plan.call(function, plan.given(waiting))

    def call(self, signature: Signature, given: Given, wait: object, waiting: str = names.WAIT) -> Plan:
        (arguments := Arguments(self.cast)).read(signature, given)

        def add_calls(plan: Plan) -> None:
            plan.make_call(signature, arguments.values)
            self.add_wait(plan, wait, waiting)

        return self.plan(title_of(signature.name, given) + ("" if wait is None else f", then wait {wait}"), add_calls)

    def wait(self, time: object, characters: Given | Sequence[SheetPath] | None) -> Plan:
        cast = self.cast
        if isinstance(characters, Mapping):
            cast.by_argument.update({name: cast.one(it, name) for name, it in characters.items()})
            cast.number_copies()
        else:
            self.name_by_stem(cast.name_everyone() if characters is None else cast.each(characters))
        self.alone = self.alone or (characters is not None and cast.game.has_game)
        return self.plan(f"wait {time}", lambda plan: self.add_wait(plan, time))

    def name_by_stem(self, characters: Iterable[Character]) -> None:
        """Or by the whole path, for a second sheet with the same stem."""
        self.cast.number_copies()
        for it in characters:
            stem = Path(it.identity).stem if it in self.cast.sheets else str(it.name)
            if self.cast.by_argument.setdefault(stem, it) is not it:
                self.cast.by_argument[self.cast.sheets.get(it, it.identity)] = it

    def sheet(self, path: SheetPath, fields: Given, end: Sequence[str], new: bool) -> Plan:
        from .editing import Edit

        cast = self.cast
        character = cast.by_argument["sheet"] = cast.of_file(cast.store.new(path) if new else cast.store.open(path))
        edit = Edit(cast.reader, character, fields, end)
        if cast.store.is_stat_block(character.identity):
            edit.require_plain()
        edit.notes = [f"{character.name} is new"] if new else edit.notes
        return self.plan(
            title_of("new sheet" if new else "sheet", {**fields, **({"end": end} if end else {})}), edit.add_to
        )

    def game(self, fields: Given, end: Sequence[str], away: Sequence[SheetPath], back: Sequence[SheetPath]) -> Plan:
        from .editing import Edit

        cast, game = self.cast, self.cast.game
        unread = [self._unreadable(it) for it in away]
        going, coming = self.members(it for it, path in zip(away, unread, strict=True) if not path), self.members(back)
        game.away -= {it.identity for it in coming}
        game.away |= {it.identity for it in going} | {str(it) for it in unread if it}
        self.name_by_stem(cast.name_everyone())
        edit = Edit(cast.reader, game.game, {key.removeprefix("game."): it for key, it in fields.items()}, end)
        edit.notes += [f"{it.name} is away" for it in going] + [f"{it.name} is back" for it in coming]
        edit.notes += [f"{it.name} is away" for it in unread if it]
        game.has_game |= bool(edit.notes)

        def add_calls(plan: Plan) -> None:
            edit.add_to(plan)
            plan.named = {GAME}
            for character in going if game.fight else ():
                plan.call(names.LEAVE_FIGHT, plan.given(Link(character.identity)))

        options = {"end": end, "away": away, "back": back}
        return self.plan(title_of("game", {**fields, **{name: it for name, it in options.items() if it}}), add_calls)

    def members(self, given: Iterable[object]) -> list[Character]:
        """Characters of the game. A bare name, or one that isn't where it says, starts from the game's folder."""
        folder = self.cast.folder
        return [
            self._member(it, folder) if folder and isinstance(it, str | Path) else self.cast.one(it, "Someone")
            for it in given
        ]

    def _named_from(self, folder: Path, given: str | Path) -> str | Path:
        store = self.cast.store
        path = locate(given, store.root)[0]
        is_where_it_says = path.parent == folder or (Path(given).parent.parts and path.is_file())
        return given if is_where_it_says else store.called(folder / given)

    def _unreadable(self, given: object) -> Path | None:
        """A sheet of the game's folder that has a mistake. It can still be sent away, so that the rest play on."""
        if not (folder := self.cast.folder) or not isinstance(given, str | Path):
            return None
        path = locate(name := self._named_from(folder, given), self.cast.store.root)[0]
        with suppress(HouseruleError):
            self.cast.store.open(name)
            return None
        return path if path.parent == folder and path.is_file() and path.name != GAME_FILE else None

    def _member(self, given: str | Path, folder: Path) -> Character:
        file = self.cast.store.open(self._named_from(folder, given))
        if file.path.parent != folder:
            raise HouseruleError(f"{file.name} is not in the game's folder.")
        if file.sheet.is_stat_block:
            raise HouseruleError(f"{file.name} is a stat block, which is never present. Name one of its copies.")
        return self.cast.of_file(file)


def title_of(name: str, given: Given) -> str:
    def word(value: object) -> str:
        if isinstance(value, list | tuple) and not isinstance(value, Quantity):
            return ",".join(map(word, value))
        return str(value.name if isinstance(value, Character) else value)

    return " ".join([name, *(f"{key}={word(value)}" for key, value in given.items())])
