"""Checks a condition: its heading, timers, modifiers, hooks, and what happens when it starts and stops."""

from typing import assert_never

import attrs

from ....common.problems import listed, nearest
from ....grammar import nodes as n
from ...core import conditions, names
from ...core import language as c
from ...core import operations as o
from ...core.characters import Modifier
from ...core.conditions import TimerParts
from ...core.hooks import Hook
from ...values import types as t
from ..bodies import expressions as e
from ..bodies import operators, references, statements
from ..bodies.coercion import fit
from ..bodies.scope import Scope, Variable
from ..effects import NO_WAITING, WAITS
from ..model import Model
from . import hooks, timers
from .symbols import clauses_of


@attrs.define
class Clauses:
    """What all the conditions add to the rest of the book."""

    timers: list[TimerParts] = attrs.Factory(list)
    modifiers: dict[str, list[Modifier]] = attrs.Factory(dict)
    """By the field's key."""
    hooks: dict[str, list[Hook]] = attrs.Factory(dict)
    labels: list[n.Name] = attrs.Factory(list)


def find_aftermaths(model: Model) -> None:
    """What a `stop` means depends on these, so they are found before any rule is checked."""
    for kind in model.conditions:
        for line in clauses_of(model.definitions[kind.name][-1].version):
            if isinstance(line, n.Hook) and line.rule.name == "stop":
                kind.has_aftermath = True
            elif isinstance(line, n.EndsWith):
                _ends_with(model, kind, line.other)


def _ends_with(model: Model, kind: t.ConditionType, name: n.Name) -> None:
    slot = kind.state.get(name.name)
    if slot and isinstance(other := t.present(slot.type), t.ConditionType):
        model.report.references.append((name.span, slot))
        kind.ends_with.append(name.name)
        other.has_aftermath = True
    elif not slot or slot.type is not t.INVALID:
        held = [it for it, own in kind.state.items() if isinstance(t.present(own.type), t.ConditionType)]
        example = name.name if isinstance(model.types.get(name.name), t.ConditionType) else "concentrating"
        mend = (
            f"It could be {listed(held)}."
            if held
            else f"Give it a parameter such as `source: {example}`, and name that."
        )
        cause = f"`ends with` needs a parameter that holds one condition, and `{name.name}` isn't one."
        model.report.error("type" if slot else "unknown-name", name.span, cause, mend)


def warn_of_like_labels(model: Model, labels: list[n.Name]) -> None:
    """Modifiers with labels that differ by a slip of the pen would stack, and nothing else would show it."""
    earlier: dict[str, None] = {}
    for label in sorted(labels, key=lambda it: (model.report.layer(it.span), it.span)):
        if label.name not in earlier and len(earlier) < 1000 and (meant := nearest(label.name, earlier)):
            cause = f"The label `{label.name}` is spelt nearly like `{meant}`, but the two would stack."
            model.report.warn("similar-label", label.span, cause, "Spell them alike, or less alike.")
        earlier[label.name] = None


class ConditionChecker:
    def __init__(self, model: Model, kind: t.ConditionType, clauses: Clauses) -> None:
        self.model, self.kind, self.clauses = model, kind, clauses
        self.definition = model.definitions[kind.name][-1]
        self.slots = list(self.definition.signature.parameters.values())
        self.label = f"condition {kind.name}"
        self.blocks: dict[str, list[str]] = {"start": [], "stop": []}

    def check(self) -> None:
        model, kind, node = self.model, self.kind, self.definition.node
        if isinstance(node, n.Condition) and not node.stacking:
            mend = "End this line with `stacks` (one more), `restarts` (a fresh one) or `once` (it does nothing)."
            cause = f"`{kind}` doesn't say what starting it a second time does."
            model.report.error("stacking", node.span, cause, mend)
        lines = timers.lines_of(self.definition)
        for extra in [line for line in lines if line.keyword == "lasts"][1:]:
            model.report.error(
                "duplicate-name", extra.span, "A condition has one `lasts`.", "Use `after` for other times."
            )
        parts = [self.timer(timer, line) for timer, line in zip(kind.timers, lines, strict=True)]
        self.clauses.timers += parts
        parts.sort(key=lambda it: (model.report.layer(it.span), it.span))
        for line in clauses_of(self.definition.version):
            match line:
                case n.Hook():
                    self.hook(line)
                case n.Modify():
                    self.modify(line)
                case n.Timer() | n.EndsWith() | n.UnreadableLine():
                    pass  # These have been checked already.
                case _:
                    assert_never(line)
        start, restart = self.definition.signature.function, names.restart(kind.name)
        model.functions[start] = conditions.start_function(kind, parts, self.blocks["start"], model.turns)
        model.functions[restart] = conditions.restart_function(kind, parts, model.turns)
        if kind.has_aftermath:
            aftermath = conditions.aftermath_function(kind, self.blocks["stop"], model.conditions)
            model.functions[names.aftermath(kind.name)] = aftermath
        if kind.ends_with:
            model.functions[names.end_if_orphaned(kind.name)] = conditions.orphan_function(kind)
        for function in (start, restart):
            times = {names.timer_time(it.timer.number): it.span for it in parts}
            model.effects.summary(function, kind.name).calls.update(times)

    def scope(self, function: str) -> tuple[Scope, c.Local, list[c.Statement]]:
        """For a function of the condition; with the statement that finds its bearer."""
        scope = Scope(self.model, function)
        self.model.report.spend(len(self.slots), self.kind.span)
        scope.condition = c.local(self.kind)
        scope.variables |= {name: Variable(slot, None) for name, slot in self.kind.state.items()}
        if self.kind.of_game:
            return scope, scope.condition, []
        bearer = scope.declare(self.slots[0], "the bearer")
        return scope, scope.condition, [c.Set(bearer, conditions.bearer_of(scope.condition))]

    def block(self, function: str, line: n.Timer | n.Hook, what: str) -> str:
        scope, condition, body = self.scope(function)
        scope.ending = line.keyword == "lasts"
        scope.define([condition], [*body, *statements.block(scope, line.body).body], self.label)
        self.model.effects.forbid(function, line.span, what, (WAITS,), NO_WAITING)
        return function

    def timer(self, timer: t.Timer, line: n.Timer) -> TimerParts:
        block = self.block(f"block of timer {timer.number}", line, "A timer")
        timers.check_time(self.model, self.kind, timer, line)
        return TimerParts(self.kind, timer, line.span, block, timers.fixed_time(self.model, timer))

    def hook(self, line: n.Hook) -> None:
        function, name = f"hook at {line.span}", line.rule.name
        if name in self.blocks and line.keyword == "on" and not line.parameter and not line.alias:
            self.blocks[name].append(self.block(function, line, "An `on` block"))
        elif hook := hooks.check_hook(self.kind, line, *self.scope(function)):
            self.clauses.hooks.setdefault(name, []).append(hook)

    def modify(self, line: n.Modify) -> None:
        scope, condition, body = self.scope(f"modifier at {line.span}")
        member = c.local()
        target, index = (line.target.owner, line.target) if isinstance(line.target, n.Index) else (line.target, None)
        slot = self.modified_field(scope, target)
        if slot is None:
            return
        applies = self.members(scope, index, slot, member) if index else c.YES
        holds: c.Expr = c.YES
        if line.test:
            holds, scope.not_none, _ = operators.check_test(scope, line.test)
        amount = self.amount(scope, line, slot)
        change = c.choose(t.ANYTHING, holds, c.tuple_of(t.ANYTHING, [amount]), c.NONE)
        change = scope.quiet(change)
        leaving = c.Leave(c.choose(t.ANYTHING, applies, change, c.NONE))
        scope.define([condition, member], [*body, c.At(line.span, [leaving])], self.label)
        mend = "It is worked out each time the field is read. Roll or change things in a timer, or when it starts."
        self.model.effects.require_formula(scope.function, line.span, "This `modify`", mend)
        self.model.effects.summary(names.modifiers(slot.key), slot.name).calls[scope.function] = line.span
        if line.label and line.sign not in ("+=", "-=", "*=", "//="):
            scope.error(
                "syntax",
                line.label,
                f"`{line.sign}` doesn't stack, so it needs no label.",
                f"Take out `as {line.label.name}`.",
            )
        self.clauses.labels += [line.label] if line.label else []
        modifier = Modifier(self.kind, line.sign, scope.function, line.label.name if line.label else "")
        self.clauses.modifiers.setdefault(slot.key, []).append(modifier)

    def modified_field(self, scope: Scope, target: n.Expr) -> t.Slot | None:
        bearer, owner = ("game", t.GAME) if self.kind.of_game else (self.slots[0].name, t.CHARACTER)
        if not (isinstance(target, n.Member) and isinstance(target.owner, n.Name) and target.owner.name == bearer):
            field = target.name if isinstance(target, n.Member) else target
            mend = f"Write `modify {bearer}.{field.name if isinstance(field, n.Name) else 'field'} ...`."
            if self.kind.of_game:
                mend = "For a character to bear it, make that its first parameter."
            elif isinstance(target, n.Member) and isinstance(target.owner, n.Name) and target.owner.name == "game":
                mend = "For the game to bear it, take out its first parameter."
            scope.error(
                "type",
                target,
                "`modify` works on a field of the condition's bearer" + ", here the game" * self.kind.of_game + ".",
                mend,
            )
            return None
        slot = references.field_named(scope, target.name, owner)
        if slot and slot not in self.model.syntax:
            scope.error("type", target, f"`{slot.name}` can't be modified.", "Modify one of the book's own fields.")
            return None
        if slot:
            scope.report.references.append((target.name.span, slot))
        return slot

    def members(self, scope: Scope, node: n.Index, slot: t.Slot, member: c.Expr) -> c.Expr:
        if not isinstance(slot.type, t.Per):
            if slot.type is not t.INVALID:
                scope.error(
                    "type", node, f"`{slot.name}` is {t.a(slot.type)}, with no members.", "Take out the brackets."
                )
            return c.INVALID
        choice = slot.type.choice
        chosen = e.check(scope, node.index, t.ListOf(choice))
        is_list = isinstance(chosen.type, t.ListOf)
        return c.test(
            o.IN if is_list else o.EQUAL,
            member,
            fit(scope, node.index, chosen, t.ListOf(choice) if is_list else choice),
        )

    def amount(self, scope: Scope, line: n.Modify, slot: t.Slot) -> c.Expr:
        sign, type = line.sign, slot.type.inner if isinstance(slot.type, t.Per) else slot.type
        if sign == "=":
            return e.check_as(scope, line.value, type, f"`{slot.name}`")
        type = t.present(type)
        if sign.startswith("at ") and t.is_ordered(type):
            return e.check_as(scope, line.value, type, f"`{slot.name}`")
        if type is not t.INVALID and (not t.is_numeric(type) or (sign == "//=" and isinstance(type, t.Measure))):
            mend = "Use `*=` with a fraction." if t.is_numeric(type) else "Use `=`."
            return scope.error("type", line, f"`{slot.name}` is {t.a(type)}, so `{sign}` doesn't work on it.", mend)
        wanted = t.NUMBER if sign == "//=" or (sign == "*=" and type is not t.WHOLE) else type
        value = e.check(scope, line.value, wanted)
        if value.type is t.NUMBER and wanted is t.WHOLE:
            cause = f"`{slot.name}` is a `whole`, but this could leave a fraction in it."
            return scope.error("type", line.value, cause, f"Round down with `//=`, or declare `{slot.name}: number`.")
        return fit(scope, line.value, value, wanted, f"`{slot.name}`")
