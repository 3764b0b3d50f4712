"""Plays a plan with the dice and answers that the caller brings."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypedDict, TypeVar

from ...common.problems import HouseruleError
from ..calling.plan import Plan, make_calls
from ..errors import SheetChanged
from ..runtime.runner import Ask, Halted, Runner, give_answers, give_dice, new_seed, random_throw
from ..sheets.store import Store
from ..values.dice import Throw
from ..values.limits import Failure
from .played import Beginning
from .purposes import purpose_finder
from .run import Run, nothing_to_save

_P = ParamSpec("_P")
_T = TypeVar("_T")
_MOST_TRIES = 500


class Luck(TypedDict, total=False):
    """Faces come from `dice`, or else `throw`, or else the seed. Questions take `answers`, then go to `ask`, and
    otherwise take their `else`. After an alert, time passes only if `go_on` says yes; otherwise the run ends there.
    `tell` gets the run so far before each call of `ask`, `throw` or `go_on`.
    """

    seed: int | None
    dice: Sequence[int | str] | None
    answers: Sequence[str]
    ask: Ask | None
    throw: Throw | None
    go_on: Callable[[], bool] | None
    tell: Callable[[Run], None] | None


def play(plan: Plan, luck: Luck, store: Store | None = None) -> Run:
    if unknown := luck.keys() - Luck.__optional_keys__:
        raise TypeError(f"There is no keyword {min(unknown)!r}.")
    seed, dice, throw, ask, tell = (
        luck.get("seed"),
        luck.get("dice"),
        luck.get("throw"),
        luck.get("ask"),
        luck.get("tell"),
    )

    def after_telling(call: Callable[_P, _T]) -> Callable[_P, _T]:
        def told_first(*arguments: _P.args, **keywords: _P.kwargs) -> _T:
            if tell:
                run.pauses.append(len(runner.events))
                tell(run)
                run.forget_views()
            return call(*arguments, **keywords)

        return told_first

    if seed is None and dice is None and throw is None:
        seed = new_seed()
    runner = Runner(
        after_telling(throw) if throw else random_throw(random.Random(seed).random), ask and after_telling(ask)
    )
    if go_on := luck.get("go_on"):
        runner.goes_on = after_telling(go_on)
    state, values = plan.state.copy(), list(plan.values)
    run = Run(plan, state.world, runner, None, seed)
    run.store, runner.find_purpose = store, purpose_finder(state)
    give_dice(state.world, None if dice is None else tuple(dice))
    give_answers(state.world, tuple(luck.get("answers", ())))
    make_calls(plan.calls[: plan.setup], values, state, runner)
    run.beginning = Beginning(state.copy(), len(runner.events))
    try:
        make_calls(plan.calls[plan.setup :], values, state, runner)
    except Halted:
        run.is_halted, run.value = True, values[plan.result]
        return run
    try:
        give_dice(state.world, None)
        give_answers(state.world, ())
    except Failure as failure:
        raise HouseruleError(str(failure)) from None
    run.value = values[plan.result]
    return run


def play_and_save(load: Callable[[], tuple[Plan, Store]], save: bool, luck: Luck) -> Run:
    """Loads, plays and saves.

    No lock is held while a run plays, as it may wait on a person. If another save comes first it plays again, on the
    sheets as that left them; unless a person has had a say in it.
    """
    tries = _MOST_TRIES
    while True:
        plan, store = load()
        if save and not (store.files or store.folder):
            raise nothing_to_save()
        run = play(plan, luck, store)
        try:
            if save:
                run.save()
            return run
        except SheetChanged:
            tries -= 1
            asked = luck.get("ask") and len(run.answers) > sum("=" not in it for it in luck.get("answers", ()))
            if not tries or asked or (luck.get("throw") and run.dice):
                raise
