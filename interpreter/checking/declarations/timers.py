"""A condition's timers: their order, and their times. `time_left` may need a time's type before anything else does."""

from ....grammar import nodes as n
from ...core import language as c
from ...core import names
from ...core import operations as o
from ...values import types as t
from ..bodies import expressions as e
from ..bodies.fights import require_turns
from ..bodies.narrowing import is_there
from ..bodies.scope import Scope
from ..effects import NO_WAITING, WAITS
from ..model import Model
from .definitions import Definition
from .symbols import clauses_of


def number_timers(model: Model) -> None:
    """Numbers each condition's timers in the order in which they fire at one instant: as written, with `lasts` last."""
    count = 0
    for kind in model.conditions:
        for line in lines_of(model.definitions[kind.name][-1]):
            block = "\n".join(
                model.report.text(inner) for inner in sorted(n.every_line(line.body), key=lambda it: it.span)
            )
            when = line.time
            moment = (
                t.Moment(when.kind, when.who.name if when.who else "", when.is_next)
                if isinstance(when, n.Moment)
                else None
            )
            kind.timers.append(t.Timer(count, line.keyword, model.report.text(line), block, moment))
            count += 1


def lines_of(definition: Definition) -> list[n.Timer]:
    lines = [line for line in clauses_of(definition.version) if isinstance(line, n.Timer)]
    return sorted(lines, key=lambda line: line.keyword == "lasts")


def may_be_none(model: Model, kind: t.ConditionType, lasts: t.Timer) -> bool:
    return check_time(model, kind, lasts, lines_of(model.definitions[kind.name][-1])[-1])


def check_time(model: Model, kind: t.ConditionType, timer: t.Timer, line: n.Timer) -> bool:
    """Defines the function for a timer's time, and gives whether that may be `none`."""

    def work_out() -> bool:
        scope = Scope(model, names.timer_time(timer.number))
        scope.advice = "Make it a parameter of the condition, as in `{name}: {type}`."
        parameters = scope.parameters(list(model.definitions[kind.name][-1].signature.parameters.values()))
        if isinstance(line.time, n.Moment):
            scope.define(parameters, [c.Leave(_first_time(scope, line, line.time))])
            return False
        time = e.check_as(scope, line.time, t.OrNone(model.time), f"`{line.keyword}`")
        checked = c.op(time.type, o.DELAY, time, c.data(line.keyword), c.data(model.time))
        if isinstance(time, c.Const) and isinstance(checked, c.Op) and isinstance(line.time, n.Quantity | n.Unary):
            least = "above zero" if line.keyword == "every" else "zero or more"
            scope.error("type", line.time, f"The time after `{line.keyword}` must be {least}.", "Give a longer one.")
        scope.define(parameters, [c.At(line.span, [c.Leave(checked)])], f"condition {kind.name}")
        model.effects.forbid(scope.function, line.span, "A timer", (WAITS,), NO_WAITING)
        return not is_there(time) and time.type is not t.INVALID

    return model.lazily(timer, work_out, lambda: True)


def fixed_time(model: Model, timer: t.Timer) -> c.Const | None:
    """Of one that has been checked."""
    match model.functions[names.timer_time(timer.number)].body:
        case [c.At(body=[c.Leave(c.Const() as time)])] | [c.Leave(c.Const() as time)]:
            return time
    return None


def _first_time(scope: Scope, line: n.Timer, moment: n.Moment) -> c.Expr:
    """When a moment first comes, if that isn't in a fight."""
    turns = require_turns(scope, moment)
    if moment.who:
        bearer_or_state = scope.variables.get(moment.who.name)
        who = e.check(scope, moment.who) if bearer_or_state else None
        if who is None:
            known = [name for name, it in scope.variables.items() if t.present(it.slot.type) is t.CHARACTER]
            scope.unknown(moment.who, f"`{moment.who.name}` is not one of this condition's characters.", known)
        elif t.present(who.type) not in (t.CHARACTER, t.INVALID):
            scope.error(
                "type", moment.who, f"`{moment.who.name}` is {t.a(who.type)}, which has no turn.", "Name a character."
            )
    if moment.is_next and line.keyword == "at":
        scope.error("syntax", moment, "`at` runs its block every time, so it has no `next`.", "Take out `next`.")
    if moment.kind == "fight":
        return c.whole(0) if line.keyword == "lasts" else c.NONE
    return c.data(turns.length) if turns else c.INVALID
