"""What a fight means, in the core language: its turns, its moments, and waiting in it.

A clause for a moment, such as `at end of victim's turn`, is also a timer that comes round once in a round's time. While
the victim has a place in a fight the timer does nothing, and the moment runs the block. Outside one the timer does.
"""

from collections.abc import Callable, Iterable, Sequence

from ..runtime import events
from ..runtime import turns as f
from ..values import types as t
from ..values.catalogue import Turns
from . import conditions, names, places
from . import language as c
from . import operations as o
from .conditions import TimerParts
from .language import Body, Expr, Function, If, Leave, Loop, Set, Statement
from .places import AGENDA, FIGHT, INITIATIVES, ROUND, Place

_MOMENT, _END_TURN, _NEXT_PLACE, _ROLL, _SKIP = (f"fight: {it}" for it in ("moment", "end", "on", "roll", "skip"))


def _read(function: Callable[..., object], *arguments: Expr, reads: Iterable[Place] = (FIGHT,)) -> Expr:
    return c.Op(t.ANYTHING, o.operation(function, 5, reads=reads), arguments)


def _act(
    function: Callable[..., object],
    *arguments: Expr,
    on: Place = FIGHT,
    reads: Iterable[Place] = (),
    fails: bool = False,
) -> Set:
    """It reads the place that it writes."""
    return c.do(o.operation(function, 8, fails=fails, reads=[on, *reads], writes=[on]), *arguments)


def game_fields() -> dict[str, Function]:
    readers = {"order": _read(f.order), "turn": _read(f.whose_turn), "round": _read(f.round_number, reads=[ROUND])}
    return {names.formula(f"game.{name}"): Function([c.local()], [Leave(it)]) for name, it in readers.items()}


def functions(rounds: Turns, timers: Sequence[TimerParts], initiative: str, may_skip: bool) -> dict[str, Function]:
    """`initiative` names a function, or is empty. Unless it `may_skip` quiet rounds, a wait plays them all."""
    length, place = c.data(rounds.length), _read(f.whose_place)
    fighters, totals, who, total, is_told, most, quiet = (c.local() for _ in range(7))
    running = _act(f.require_running, fails=True)
    rolled = c.Call(t.NUMBER, initiative, [who]) if initiative else c.whole(0)
    roll_unless_given = If(c.test(o.IS_NONE, total), [Set(total, rolled)])
    given, other = c.local(), c.local()
    # `given` has a total or none for each fighter, or is itself none.
    own_total = c.Choose(t.ANYTHING, given, c.op(t.ANYTHING, o.PART, given, c.op(t.WHOLE, o.SIZE, totals)), c.NONE)
    rolling: Body = [
        Set(totals, c.data(())),
        *c.for_each(who, fighters, [Set(total, own_total), roll_unless_given, c.append(totals, total)]),
        _act(f.rank, fighters, totals),
        _act(f.note_initiatives, fighters, totals, on=INITIATIVES),
    ]
    ending_round: Body = [c.call(_MOMENT, c.data("round"), c.NONE)]
    new_round: Body = [
        *ending_round,
        c.call(names.PASS_TIME, length),
        _act(f.add_rounds, c.whole(1), on=ROUND),
        *([c.call(_ROLL, _read(f.contenders), c.NONE)] if rounds.each_round else []),
        _act(f.next_place),
    ]
    telling = c.tell(events.TurnBegan, rounds.span, _read(f.round_number, reads=()), place)
    moving_on: Body = [
        If(c.test(o.NOT, _act(f.next_place).value), new_round),
        If(c.both(is_told, _read(f.whose_turn)), [telling]),
        c.call(_MOMENT, c.data("start"), place),
    ]
    beginning: Body = [
        _act(f.begin, fighters, fails=True),
        _act(f.add_rounds, c.whole(1), on=ROUND),
        c.call(_ROLL, fighters, given),
        c.call(_NEXT_PLACE, c.YES),
    ]
    has_turn = c.Choose(t.YES_NO, _read(f.whose_turn), c.YES, c.test(o.NOT, _read(f.order)))
    entering: Body = [
        If(_act(f.rejoin, who, fails=True).value, [Leave(c.NONE)]),
        roll_unless_given,
        _act(f.enter, who, total, reads=[INITIATIVES]),
        _act(f.note_initiatives, *(c.tuple_of(t.ANYTHING, [it]) for it in (who, total)), on=INITIATIVES),
    ]
    finishing: Body = [
        running,
        c.call(_END_TURN),
        Set(total, _act(f.stop_turns).value),
        *ending_round,
        _act(f.release, c.NO, on=AGENDA),
        c.call(names.PASS_TIME, c.op(t.NUMBER, o.ADD, length, total)),
        c.call(_MOMENT, c.data("fight"), c.NONE),
        _act(f.finish),
        _act(f.add_rounds, c.NONE, on=ROUND),
        _act(f.note_initiatives, c.data(()), c.data(()), on=INITIATIVES),
    ]
    skipping: Body = [
        Set(quiet, _read(f.quiet_rounds, length, most, reads=[AGENDA]) if may_skip else c.whole(0)),
        c.do(o.PASS_TIME, c.op(t.NUMBER, o.MULTIPLY, quiet, length)),
        _act(f.add_rounds, quiet, on=ROUND),
        Leave(quiet),
    ]
    return _moment_functions(timers) | {
        _ROLL: Function([fighters, given], rolling),
        _END_TURN: Function([], [c.call(_MOMENT, c.data("end"), place), _act(f.release, c.YES, on=AGENDA)]),
        _NEXT_PLACE: Function([is_told], moving_on),
        _SKIP: Function([most], skipping),
        names.BEGIN_FIGHT: Function([fighters, given], beginning),
        names.NEXT_TURN: Function([], [running, Loop([*_step(c.YES), If(has_turn, [Leave()])])]),
        names.ENTER_FIGHT: Function([who, total], entering),
        names.LEAVE_FIGHT: Function([who], [_act(f.leave, who)]),
        names.MOVE_IN_FIGHT: Function([who, most], [_act(f.move, who, most, fails=True)]),
        names.MOVE_BEFORE: Function([who, other], [_act(f.move_before, who, other, fails=True)]),
        names.FINISH_FIGHT: Function([], finishing),
    }


def _step(is_told: Expr) -> Body:
    return [c.call(_END_TURN), c.call(_NEXT_PLACE, is_told)]


# Moments


def happening(condition: Expr, parts: TimerParts) -> Body:
    """What a timer does, whether its time or its moment has come."""
    facts = c.op(t.ANYTHING, o.NOW), c.op(t.ANYTHING, o.DESCRIBE, condition)
    told = c.tell(events.TimeReached, parts.span, *facts, c.data(parts.timer.keyword in ("every", "at")))
    is_last = parts.timer.keyword == "lasts"
    return [told, *(conditions.run_out(condition, parts) if is_last else [c.call(parts.block, condition)])]


def dispatch(timers: Sequence[TimerParts], function: Callable[[int], str], condition: Expr, number: Expr) -> Body:
    """Calls the function for the timer with this number."""
    body: list[Statement] = []
    condition, number = c.once(condition, body), c.once(number, body)
    cases: list[tuple[int, Body]] = []
    for kind, timer, *_ in timers:
        whose = [places.state(kind.name, timer.moment.who)] if timer.moment else []
        call = conditions.for_kind(kind, function(timer.number), condition, reads=[places.timer(timer.number), *whose])
        cases.append((timer.number, [Set(None, call)]))
    return [*body, *c.switch(number, cases)]


def comes_in_fight(condition: Expr, kind: t.ConditionType, moment: t.Moment) -> Expr:
    return _read(f.has_place, conditions.parameter(condition, kind, moment.who)) if moment.who else _read(f.is_running)


def _moment_functions(timers: Sequence[TimerParts]) -> dict[str, Function]:
    timers, own, watches = sorted(timers, key=lambda it: it.timer.number), {}, dict[int, list[f.Watch]]()
    moment, who, due, condition = (c.local() for _ in range(4))
    for parts in timers:
        kind, timer = parts.kind, parts.timer
        if timer.moment:
            own[f"moment of timer {timer.number}"] = Function([condition], happening(condition, parts))
            slot = conditions.slot_of(kind, timer.moment.who) if timer.moment.who else None
            watches.setdefault(kind.number, []).append(f.Watch(timer.number, timer.moment.kind, slot))

    def function(number: int) -> str:
        return name if (name := f"moment of timer {number}") in own else names.fire(number)

    claiming = _act(f.claim, *(c.part(due, at) for at in range(3)), on=AGENDA).value
    firing = If(claiming, dispatch(timers, function, c.part(due, 0), c.part(due, 1)))
    all_due = _read(f.due_at, c.data(watches), moment, who, reads=[AGENDA])
    return own | {_MOMENT: Function([moment, who], c.for_each(due, all_due, [firing]))}


# Waiting


def _whole_round(pausing: Body) -> Body:
    """From this turn to the same one's next."""
    who = c.local()
    is_back = c.test(o.EQUAL, _read(f.whose_place), who)
    return [Set(who, _read(f.whose_place)), Loop([*pausing, *_step(c.NO), If(is_back, [Leave()])])]


def rounds_instead(rounds: Turns | None, time: Expr, pausing: Statement) -> Body:
    """What `wait` does in a fight. It then leaves the function."""
    if not rounds:
        return []
    count, left = c.local(t.WHOLE), c.local(t.WHOLE)
    one_fewer = c.op(t.WHOLE, o.SUBTRACT, left, c.whole(1))
    playing: Body = [
        If(c.test(o.EQUAL, left, c.whole(0)), [Leave()]),
        pausing,
        Set(left, one_fewer),
        Set(left, c.op(t.WHOLE, o.SUBTRACT, left, c.Call(t.WHOLE, _SKIP, [left]))),
        *_whole_round([pausing]),
    ]
    body: Body = [
        Set(count, _act(f.take_rounds, time, c.data(rounds.length)).value),
        Set(left, count),
        Loop(playing),
        c.tell(events.Alerted, rounds.span, c.Op(t.TEXT, o.operation(f.gone_by), (count,))),
        Leave(c.NONE),
    ]
    return [If(_read(f.is_running), body)]


def round_instead(rounds: Turns | None, kinds: Sequence[t.ConditionType], stuck: str) -> Body:
    """What `wait until` does in a fight, each time that its test fails. It then leaves the function."""
    any_timer = c.Op(t.ANYTHING, o.until_any(kinds, f.until_next), ())
    checking = If(c.test(o.IS_NONE, any_timer), [c.do(o.FAIL, c.data(stuck))])
    body = [checking, c.call(_SKIP, c.NONE), *_whole_round([]), Leave(c.NONE)]
    return [If(_read(f.is_running), body)] if rounds else []
