"""The end of a story: what has changed for each character, what goes on, and the result."""

from collections.abc import Iterator

from ..errors import RunError
from ..state.live import LiveState
from ..state.snapshot import GAME, Condition
from ..values import types as t
from ..values.catalogue import Catalogue
from ..values.showing import in_words, show
from .lines import Line, changes, first_few, is_hidden, label, tally, when
from .played import Played

_MOST_CONDITIONS = 30
_MOST_TIMED = 5


def summary(run: Played, why: bool) -> Iterator[Line]:
    plan, catalogue = run.plan, run.plan.catalogue
    before = run.beginning.state if run.beginning else run.state
    for identity in (*plan.snapshot.characters, GAME):
        handle, character = run.handle(identity), run.snapshot.bearers[identity]
        shown = [it for it in character.conditions if why or not is_hidden(run, it.name)]
        changed = [
            text
            for slot in catalogue.fields_of(identity == GAME).values()
            if slot.derived or slot.modified or before.stored(handle, slot) != run.state.stored(handle, slot)
            for text in _changes(before, run.state, handle, slot)
        ]
        changed += _state_changes(catalogue, old := before.conditions_of(handle), shown)
        if changed:
            yield Line("sheet", f"{run.state.name_of(handle)}: {', '.join(changed)}")
        is_up = run.snapshot.fight and run.snapshot.fight.turn == identity and plan.snapshot.fight != run.snapshot.fight
        is_other = [it.order for it in character.conditions] != [it.order for it in old]
        if shown and (identity in plan.named or is_up or is_other):
            yield Line("ongoing", f"{run.state.name_of(handle)}'s conditions: {_ongoing(catalogue, shown)}")
    yield from _fight(run)
    yield from _still_running(run)
    if run.is_halted:
        yield Line("result", f"Stopped at the alert, after {show(run.state.elapsed, catalogue.time)}.")
        if run.value is None:
            return
    is_row = plan.signature and plan.signature.table and isinstance(plan.type, t.Record)  # It has been told already.
    if plan.type is not t.NOTHING and not isinstance(plan.type, t.ConditionType) and not is_row:
        is_bare = plan.signature and t.present(plan.type) in (t.WHOLE, t.NUMBER, t.YES_NO)
        what = f" ({in_words(plan.signature.result_name or plan.signature.name)})" if plan.signature and is_bare else ""
        yield Line("result", f"Result{what}: {run.state.show(run.value, plan.type)}")


def _still_running(run: Played) -> Iterator[Line]:
    catalogue = run.plan.catalogue
    for who in run.snapshot.bearers.values():
        urgent = [it for it in who.conditions if catalogue.callables[it.name].urgent and it.timers]
        if urgent and who.identity not in run.snapshot.away:
            name = run.state.name_of(run.handle(who.identity))
            yield Line(
                "alert",
                f"The clock is still running for {name}: {_ongoing(catalogue, urgent)}.",
            )


def _fight(run: Played) -> Iterator[Line]:
    """The order, if it is new."""
    before, after = run.plan.snapshot.fight, run.snapshot.fight
    if before and not after:
        yield Line("turn", "The fight is over.")
    elif after and (not before or before.still_in != after.still_in):
        yield Line("turn", f"Order: {describe_order(run)}")


def describe_order(run: Played) -> str:
    """As in `Cy (18), Bo (12, up now), Ada (5)`."""
    fight, entries = run.snapshot.fight, []
    assert fight
    has_totals = any(fight.initiatives.values())
    for who in fight.still_in:
        notes = [show(fight.initiatives.get(who, 0), t.NUMBER)] * has_totals + ["up now"] * (who == fight.turn)
        entries.append(run.state.name_of(run.handle(who)) + (f" ({', '.join(notes)})" if notes else ""))
    return ", ".join(entries) or "nobody"


def _changes(before: LiveState, after: LiveState, character: int, slot: t.Slot) -> Iterator[str]:
    try:
        yield from changes(slot, before.read(character, slot), after.read(character, slot))
    except RunError as error:
        yield f"{slot.name} can't be worked out ({error.message})"


def _state_changes(catalogue: Catalogue, before: list[Condition], after: list[Condition]) -> Iterator[str]:
    """In the conditions that were there at the beginning, and go on."""
    olds = {it.order: it for it in before}
    for new in after:
        for name, slot in catalogue.condition(new.name).state.items() if new.order in olds else ():
            yield from (f"{text} ({new.name})" for text in changes(slot, olds[new.order].state[name], new.state[name]))


def _ongoing(catalogue: Catalogue, conditions: list[Condition]) -> str:
    """Of many, only the times of the one that is due soonest; `sheet` has the rest."""
    soonest = min((it for it in conditions if it.timers), key=lambda it: min(it.timers.values()), default=None)
    labels = tally(
        label(
            catalogue.condition(it.name),
            it.state.values(),
            _times(catalogue, it) if len(conditions) <= _MOST_TIMED or it is soonest else (),
        )
        for it in conditions
    )
    return first_few(labels, _MOST_CONDITIONS)


def _times(catalogue: Catalogue, condition: Condition) -> list[str]:
    due = condition.due(catalogue.condition(condition.name))
    timers = [(timer, left) for timer, left in due if not timer.moment]
    ending = [left for timer, left in timers if timer.keyword == "lasts"]
    coming = [left for timer, left in timers if timer.keyword != "lasts" and (not ending or left <= ending[0])]
    notes = [f"next in {show(left, catalogue.time)}" if left else "due now" for left in coming[:1]]
    moments = [when(timer, condition) for timer, _ in due if timer.moment]
    return notes + [f"{show(left, catalogue.time)} left" for left in ending] + moments
