"""Chooses between following every path and sampling, and reports the paths that fail."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from random import Random

from ...common.problems import HouseruleError, counted
from ..calling.plan import Plan
from ..errors import RunError
from ..runtime.runner import Ask, new_seed
from ..values import limits
from ..values import types as t
from ..values.weights import TooMuchWork
from .answering import Answering
from .attempts import Attempts
from .paths import USUAL_WORK
from .pending import still_running
from .query import Found, Progress, Trail, query_for
from .questions import NeverHolds, Question, where_held
from .replay import Replay
from .results import Cause, Failed, Odds, OddsError, Share, merged
from .statistics import chance_interval

MOST_TRIALS = 100_000_000
_SHOWN_FAILURES = 5
_MOST_REPLAYS = 200
_MOST_UNRESOLVED = 1e-9
"""Of the paths where a test holds: any more, and their odds would not be exact."""


def find_odds(
    plan: Plan,
    question: Question,
    trials: int | None,
    seed: int | None,
    exact: bool,
    fractions: bool,
    progress: Progress | None,
    answers: Sequence[str] | Answering = (),
    ignored: Sequence[str] = (),
) -> Odds:
    if trials is not None and (exact or fractions):
        raise HouseruleError("Trials are sampled, so they can't be exact or give fractions. Ask for one or the other.")
    if trials is not None and not 1 <= trials <= MOST_TRIALS:
        raise HouseruleError(f"The number of trials must be from 1 to {MOST_TRIALS:,}.")
    answering = answers if isinstance(answers, Answering) else Answering(answers)
    found, answer = None, answering if answering.answers else None
    watch = None
    if question.cause:
        from .causes import watching

        watch = watching(plan, question, question.cause)
    attempts = Attempts(watch.plan if watch else plan, plan, progress, answer)
    try:
        if trials is None:
            work, floor = USUAL_WORK * (10 if exact or fractions else 1), 1e-60 if fractions else 1e-16
            found = attempts.follow(fractions, work, floor)
            if question.given is not None and _is_blurred(found):
                found = attempts.follow(fractions, work, floor * 1e-30)
    except TooMuchWork:
        if exact or fractions:
            mend = "Ask about less, such as one field or a shorter wait; or let it be sampled."
            raise HouseruleError(f"There are too many states to follow every path. {mend}") from None
    if found and fractions and found.unresolved:
        cause = "Some paths never end, as with exploding dice, so the chances can't all be given as fractions."
        raise HouseruleError(f"{cause} Ask without fractions.")
    too_many_states = found is None and trials is None
    if found is None:
        from .sampling import play_trials

        seed = new_seed() if seed is None else seed
        found = play_trials(attempts.narrowest, trials, Random(seed), progress, answer)
    if answer:
        unmet = [it for it in query_for(attempts.plan).slice.asks if found.trials or not attempts.asks.get(it)]
        answer.offer((it.question, it.type) for it in unmet)
    if answering is not answers and not found.failures:
        answering.require_taken()
    share = None
    if question.given is not None:
        share, found = _share(question.given, found), where_held(found)
    errors = failures(plan, found, answer)
    if watch:
        odds = Odds(merged(found, itemgetter(0)), plan.type, errors, seed, too_many_states)
        odds.by_cause = Odds(found, watch.type, errors, seed, too_many_states, [*question.of, "cause", "time"])
        odds.by_cause.given, odds.causes = share, _causes(found, odds, plan.catalogue.time)
    else:
        odds = Odds(found, plan.type, errors, seed, too_many_states, question.of)
    odds.game, odds.given, odds.ignored = plan.game_file, share, list(ignored)
    if question.functions and any(it is t.YES_NO or t.is_numeric(t.present(it)) for it in odds.types):
        odds.find_running = partial(still_running, plan, question, Answering([it.written for it in answering.answers]))
    if odds.errors:
        raise OddsError(odds)
    return odds


def _causes(found: Found, odds: Odds, time: t.Type) -> list[Cause]:
    times: dict[str, dict[t.Amount, t.Value]] = {}
    for (is_yes, cause, when), weight in found.outcomes.items():
        if is_yes:
            times.setdefault(cause, {})[when] = weight
    causes = []
    for cause, weights in times.items():
        total = sum(weights.values())
        shares = weights if found.trials else {when: weight / total for when, weight in weights.items()}
        own = Found(shares, {}, 0, {}, found.trials and total, found.cut_short)
        chance = odds.exactly(total / (found.trials or 1), len(times) == 1)
        causes.append(Cause(cause, chance, Odds(own, time, [], odds.seed, False)))
    return sorted(causes, key=lambda it: (-it.chance, it.name))


def _is_blurred(found: Found) -> bool:
    """Whether a test holds so seldom that the paths left unfollowed could matter."""
    return bool(where_held(found).unresolved > _MOST_UNRESOLVED)


def _share(test: str, found: Found) -> Share:
    held = sum(weight for value, weight in found.outcomes.items() if value is not None)
    if _is_blurred(found):
        chance = f"its chance is under {float(held + found.unresolved) * 1.1:.1e}"
        raise NeverHolds(f"`{test}` holds too seldom, if ever, to give the odds where it does: {chance}.")
    if not held and not found.failures:
        if found.trials:
            trials = counted(found.trials, "trial")
            raise NeverHolds(f"`{test}` never held in {trials}, so none of them counts. Try more, with --trials.")
        raise NeverHolds(f"`{test}` never holds, so there are no paths to give the odds among.")
    if found.trials:
        interval = None if found.cut_short else chance_interval(held, found.trials)
        return Share(test, held / found.trials, interval, found.trials)
    is_certain = None not in found.outcomes and not found.failures and isinstance(held, float)
    return Share(test, 1.0 if is_certain else held, None, None)


def failures(plan: Plan, found: Found, answer: Ask | None = None) -> list[Failed]:
    """The likeliest failures, each with its place and dice, and then the rest as one."""
    ranked = sorted(found.failures.items(), key=lambda it: -it[1][0])
    scale = found.trials or 1
    shown = [
        Failed(weight / scale, _replayed(plan, message, trail, answer))
        for message, (weight, trail) in ranked[:_SHOWN_FAILURES]
    ]
    if rest := ranked[_SHOWN_FAILURES:]:
        shown.append(
            Failed(sum(it[1][0] for it in rest) / scale, RunError(f"{len(rest)} other errors, such as: {rest[0][0]}"))
        )
    return shown


def _replayed(plan: Plan, message: str, trail: Trail, answer: Ask | None) -> RunError:
    steps = 0
    for attempt in range(_MOST_REPLAYS):
        try:
            plan.play(replay := Replay(trail, answer, attempt))
        except RunError as error:
            if error.message == message or "past the limit" in error.message:
                return error
        if (steps := steps + limits.STEPS - replay.steps) > limits.STEPS // 10:
            break
    return RunError(message)
