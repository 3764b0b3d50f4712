"""What a GM asks of a fight: to begin or enter it, to change its order, to go on, and to end it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...common.problems import HouseruleError, listed
from ..core import names
from ..sheets.disk import is_sheet_name
from ..state.given import about
from ..state.snapshot import Character
from ..values import types as t
from ..values.types import Value
from .cast import listed_twice
from .plan import Plan
from .requests import Request, title_of


def _require_turns(request: Request) -> None:
    if not request.catalogue.turns:
        raise HouseruleError("The book has no turns. Add a line such as `turns every 6 seconds` to it.")


def _with_fighters(plan: Plan) -> Plan:
    """A run gives each of them by the stem of their sheet, or by name."""
    for who in plan.snapshot.fight.order if plan.snapshot.fight else ():
        fighter = plan.snapshot.characters[who]
        plan.cast = {**plan.cast, Path(who).stem if is_sheet_name(who) else str(fighter.name): fighter}
    return plan


def _number(request: Request, given: object, type: t.Type) -> Value:
    return request.cast.reader.value(given, t.Slot("it", type, request.catalogue.time.span))


def join(request: Request, fighters: Sequence[object] | None, initiative: Mapping[Any, object]) -> Plan:
    """With None for `fighters`, everyone present who has no place yet."""
    _require_turns(request)
    cast, totals = request.cast, dict[Character, Value]()
    for given in fighters or ():
        for who in cast.several([given], "Fighter"):
            if who in totals:
                raise listed_twice(given)
            with about(f"{given}'s initiative"):
                own = initiative.get(given) if not isinstance(given, Mapping) else None
                totals[who] = None if own is None else _number(request, own, t.NUMBER)
    cast.number_copies()
    fight = cast.game.fight
    if fighters is None:
        totals = dict.fromkeys(it for it in cast.name_everyone() if not fight or it.identity not in fight.order)
        if not totals:
            again = " To bring back one who has left it, name their sheet." * bool(fight and fight.gone)
            raise HouseruleError(
                f"Everyone present has a place in the fight.{again}" if fight else "No one is present."
            )
    request.name_by_stem(totals)
    if already := [str(it.name) for it in totals if fight and it.identity in fight.still_in]:
        raise HouseruleError(f"{listed(already, 'and')} {'are' if already[1:] else 'is'} in the fight already.")

    def add_calls(plan: Plan) -> None:
        if not fight:
            listing = plan.tuple_of([plan.given(it) for it in totals.values()])
            plan.call(names.BEGIN_FIGHT, plan.given(list(totals)), listing)
        for who, total in totals.items() if fight else ():
            plan.call(names.ENTER_FIGHT, plan.given(who), plan.given(total))

    return request.plan(f"fight {', '.join(str(it.name) for it in totals)}", add_calls)


def rearrange(request: Request, move: Mapping[Any, object], leave: Sequence[object]) -> Plan:
    _require_turns(request)
    moving, leaving, fight = request.members(move), request.members(leave), request.cast.game.fight
    with about("move"):
        places = [_number(request, it, t.WHOLE) for it in move.values()]
    if outside := [it for it in leaving + moving if not fight or it.identity not in fight.still_in]:
        raise HouseruleError(f"{outside[0].name} is not in a fight.")

    def add_calls(plan: Plan) -> None:
        for who in leaving:
            plan.call(names.LEAVE_FIGHT, plan.given(who))
        for who, place in zip(moving, places, strict=True):
            plan.call(names.MOVE_IN_FIGHT, plan.given(who), plan.given(place))

    options = {"move": moving, "leave": leaving}
    return request.plan(title_of("fight", {name: it for name, it in options.items() if it}), add_calls)


def next_turn(request: Request) -> Plan:
    _require_turns(request)
    return _with_fighters(request.plan("next", lambda plan: plan.call(names.NEXT_TURN)))


def finish(request: Request, clear: bool) -> Plan:
    """With `clear`, the sheets of the copies in it are to go."""
    _require_turns(request)
    plan, files = request.plan("end the fight", lambda plan: plan.call(names.FINISH_FIGHT)), request.cast.store.files
    fighters = plan.snapshot.fight.order if plan.snapshot.fight else []
    plan.copies = [who for who in fighters if who in files and files[who].sheet.is_copy]
    plan.clears = clear
    return _with_fighters(plan)
