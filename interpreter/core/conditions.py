"""What conditions mean, in the core language: how they start, end and set their timers."""

from collections.abc import Sequence
from typing import NamedTuple

from ...common.problems import Span
from ..runtime import events
from ..runtime import world as w
from ..values import types as t
from ..values.catalogue import Turns
from . import language as c
from . import names, places
from . import operations as o
from .language import Body, Expr, Function, If, Leave, Set, Statement


class TimerParts(NamedTuple):
    """`block` names a function of the condition. A timer whose `time` is fixed needs no call to find it."""

    kind: t.ConditionType
    timer: t.Timer
    span: Span
    block: str
    time: c.Const | None


def of_kind(bearer: Expr, kind: t.ConditionType) -> Expr:
    return c.Op(t.ListOf(kind), o.of_kind(kind), (bearer, c.whole(kind.number)))


def bearer_of(condition: Expr) -> Expr:
    return c.Op(t.CHARACTER, o.FIXED_STATE, (condition, c.whole(w.BEARER)))


def kind_of(condition: Expr) -> Expr:
    return c.Op(t.WHOLE, o.FIXED_STATE, (condition, c.whole(w.KIND)))


def alive(condition: Expr, kind: t.ConditionType) -> Expr:
    return c.Op(t.YES_NO, o.is_alive(kind), (condition, c.whole(w.ALIVE)))


def _slot(kind: t.ConditionType, name: str) -> c.Const:
    return c.whole(w.STATE + list(kind.state).index(name))


def read_state(condition: Expr, kind: t.ConditionType, name: str) -> Expr:
    return c.Op(kind.state[name].type, o.read_state(kind, name), (condition, _slot(kind, name)))


def store_state(condition: Expr, kind: t.ConditionType, name: str, value: Expr) -> Statement:
    return c.do(o.store_state(kind, name), condition, _slot(kind, name), value)


def slot_of(kind: t.ConditionType, parameter: str) -> int:
    """Where a condition holds one of its parameters: its bearer, or a part of its state."""
    return int(_slot(kind, parameter).value) if parameter in kind.state else w.BEARER


def parameter(condition: Expr, kind: t.ConditionType, name: str) -> Expr:
    return read_state(condition, kind, name) if name in kind.state else bearer_of(condition)


def for_kind(kind: t.ConditionType, function: str, *arguments: Expr, reads: Sequence[places.Place] = ()) -> c.Call:
    """A call that is made only for a condition of this kind, so that odds can leave it out if there is none."""
    return c.Call(t.ANYTHING, function, arguments, kind.number, (places.kind(kind.name), *reads))


def among(cases: Sequence[tuple[t.ConditionType, Body]], bearer: Expr | None = None) -> Expr:
    """The conditions that there is a case for, oldest first: one bearer's, or everyone's."""
    kinds = c.data(frozenset(kind.number for kind, _ in cases))
    return c.Op(t.ANYTHING, o.BORNE_AMONG, (bearer, kinds)) if bearer else c.Op(t.ANYTHING, o.ALL_AMONG, (kinds,))


def by_kind(condition: Expr, cases: Sequence[tuple[t.ConditionType, Body]]) -> Body:
    """Runs the cases for the condition's kind."""
    bodies: dict[int, list[Statement]] = {}
    for kind, body in cases:
        bodies.setdefault(kind.number, []).extend(body)
    return switch_on_kind(condition, bodies)


def switch_on_kind(condition: Expr, bodies: dict[int, list[Statement]]) -> Body:
    kind = c.local(t.WHOLE)
    return [Set(kind, kind_of(condition)), *c.switch(kind, sorted(bodies.items()), complete=False)]


def stop(conditions: Expr, kinds: Sequence[t.ConditionType], span: Span) -> Body:
    if not any(kind.has_aftermath for kind in kinds):
        return [c.do(o.stop(kinds), c.data(span), conditions)]
    one = c.local()
    return c.for_each(one, conditions, by_kind(one, [(kind, _stop_one(one, kind, span)) for kind in kinds]))


def _stop_one(condition: Expr, kind: t.ConditionType, span: Span) -> Body:
    stopping = c.do(o.stop([kind]), c.data(span), c.tuple_of(t.ANYTHING, [condition]))
    return [If(alive(condition, kind), [stopping, *_aftermath(condition, kind)])]


def _aftermath(condition: Expr, kind: t.ConditionType) -> Body:
    return [Set(None, for_kind(kind, names.aftermath(kind.name), condition))] if kind.has_aftermath else []


def has_ended(condition: Expr, kind: t.ConditionType) -> Expr:
    return c.test(o.EQUAL, alive(condition, kind), c.NO)


def run_out(condition: Expr, parts: TimerParts) -> Body:
    """The end of a `lasts`. Its block runs once the condition is off, and may bring it back."""
    kind, block = parts.kind, c.call(parts.block, condition)
    stopping = [c.data(parts.span), c.tuple_of(t.ANYTHING, [condition])]
    ending = [c.do(o.end(kind), condition), *_aftermath(condition, kind)]
    if not kind.has_aftermath:
        return [c.do(o.stop([kind]), *stopping), block]
    return [c.do(o.stop([kind]), *stopping, c.NONE), block, If(c.test(o.IS_NONE, alive(condition, kind)), ending)]


def aftermath_function(kind: t.ConditionType, blocks: Sequence[str], kinds: Sequence[t.ConditionType]) -> Function:
    """The `on stop` blocks, and then the end of each condition that ends with this one."""
    ended, other = c.local(), c.local()
    cases = [
        (it, [If(c.test(o.EQUAL, read_state(other, it, name), ended), _stop_one(other, it, it.span))])
        for it in kinds
        for name in it.ends_with
        if t.present(it.state[name].type) is kind
    ]
    others = c.for_each(other, among(cases), by_kind(other, cases)) if cases else []
    return Function([ended], [*(c.call(block, ended) for block in blocks), *others])


def orphan_function(kind: t.ConditionType) -> Function:
    condition, body = c.local(), list[Statement]()
    for name in kind.ends_with:
        other = c.once(read_state(condition, kind, name), body)
        own = t.present(other.type)
        assert isinstance(own, t.ConditionType)
        is_gone = c.both(c.test(o.NOT, c.test(o.IS_NONE, other)), has_ended(other, own))
        body.append(If(is_gone, _stop_one(condition, kind, kind.span)))
    return Function([condition], body)


def ending_by_hand(kinds: Sequence[t.ConditionType]) -> Function:
    one = c.local()
    cases = [(it, [If(alive(one, it), [c.do(o.end(it), one), *_aftermath(one, it)])]) for it in kinds]
    return Function([one], by_kind(one, cases))


def time_left(condition: Expr, kind: t.ConditionType, timer: t.Timer, time: t.Type) -> Expr:
    return c.Op(t.OrNone(time), o.time_left(kind, timer), (condition, c.whole(timer.number)))


def revive(condition: Expr, kind: t.ConditionType) -> Statement:
    return c.do(o.revive(kind), condition)


def arm(condition: Expr, parts: TimerParts, rounds: Turns | None) -> Statement:
    """Works out a timer's time from the condition as it is now, and sets it."""
    kind, timer = parts.kind, parts.timer
    own = [*([] if kind.of_game else [bearer_of(condition)]), *(read_state(condition, kind, it) for it in kind.state)]
    time = parts.time or c.quietly(c.Call(t.ANYTHING, names.timer_time(timer.number), own))
    arguments = condition, c.whole(timer.number), time
    if rounds and not timer.moment:
        return c.At(parts.span, [c.do(o.arm_in_fight(timer), *arguments, c.data(rounds.length))])
    body = [c.do(o.arm(timer), *arguments)]
    if timer.moment and timer.moment.kind == "end" and timer.moment.is_next:
        who = parameter(condition, kind, timer.moment.who)
        body.append(c.do(o.pass_over_turn(timer), *arguments[:2], who))
    return c.At(parts.span, body)


def start_function(
    kind: t.ConditionType, timers: list[TimerParts], on_start: list[str], rounds: Turns | None
) -> Function:
    """Takes the bearer, unless that is the game, and the state. Gives the condition."""
    given, condition, state = c.local(), c.local(kind), [c.local() for _ in kind.state]
    bearer = c.GAME if kind.of_game else given
    body = c.within_bounds(list(kind.state.values()), state)
    if kind.stacking == "once":
        others = c.once(of_kind(bearer, kind), body)
        body.append(If(others, [Leave(c.part(others, 0))]))
    elif kind.stacking == "restarts":
        # Twice, as an `on stop` block may start another.
        body += [step for _ in range(1 + kind.has_aftermath) for step in stop(of_kind(bearer, kind), [kind], kind.span)]
    body += [
        Set(condition, c.Op(kind, o.begin(kind), (bearer, c.whole(kind.number), c.whole(len(state))))),
        c.do(o.NOTE_START, condition),
        *(store_state(condition, kind, name, value) for name, value in zip(kind.state, state, strict=True)),
        *(arm(condition, parts, rounds) for parts in timers),
        c.tell(events.Started, kind.span, c.op(t.ANYTHING, o.DESCRIBE, condition)),
        *(If(alive(condition, kind), [c.call(block, condition)]) for block in on_start),
        *([c.call(names.end_if_orphaned(kind.name), condition)] if kind.ends_with else []),
        Leave(condition),
    ]
    return Function(state if kind.of_game else [given, *state], body, starts=kind.number)


def restart_function(kind: t.ConditionType, timers: list[TimerParts], rounds: Turns | None) -> Function:
    condition = c.local()
    arming = [arm(condition, parts, rounds) for parts in timers]
    return Function([condition], [If(alive(condition, kind), [c.do(o.disarm(kind), condition), *arming])])
