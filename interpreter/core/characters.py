"""What reading, storing and modifying the fields of a character or of the game mean, in the core language."""

from collections.abc import Sequence
from typing import NamedTuple

from ...common.problems import Span
from ..runtime import events
from ..runtime import world as w
from ..values import types as t
from . import language as c
from . import names, places
from . import operations as o
from .conditions import switch_on_kind
from .language import Body, Expr, Function, If, Leave, Set, Statement


class Modifier(NamedTuple):
    """`function` takes the condition and a member, and gives the amount in a tuple, or none if it doesn't hold."""

    kind: t.ConditionType
    sign: str
    function: str
    label: str


class Fields:
    """Where each stored field lies in its owner."""

    def __init__(self, own: Sequence[t.Slot], games: Sequence[t.Slot]) -> None:
        self.offsets = {"name": w.NAME} | {it.key: at for all in (own, games) for at, it in enumerate(all, w.FIELDS)}
        self.count, self.game_count = len(own), len(games)

    def everyone(self) -> Function:
        return Function(
            [c.local()], [Leave(c.Op(t.ANYTHING, o.EVERYONE, (c.whole(self.game_count), c.whole(self.count))))]
        )

    def base(self, character: Expr, slot: t.Slot) -> Expr:
        """The field before any `modify`."""
        if slot.name == "clock":
            return c.Op(slot.type, o.CLOCK, (character,))
        if slot.derived:
            return c.Call(slot.type, names.formula(slot.key), [character])
        return c.Op(slot.type, o.read_field(slot), (character, c.whole(self.offsets[slot.key])))

    def read(self, character: Expr, slot: t.Slot) -> Expr:
        if not slot.modified:
            return self.base(character, slot)
        if not isinstance(slot.type, t.Per):
            return c.Call(slot.type, names.read(slot.key), [character, c.NONE])
        setup: list[Statement] = []
        held = c.once(character, setup)
        members = len(slot.type.choice.members)
        return c.after(setup, c.collect(slot.type, members, lambda member: self.read_member(held, slot, member)))

    def read_member(self, character: Expr, slot: t.Slot, member: Expr) -> Expr:
        assert isinstance(slot.type, t.Per)
        if slot.modified:
            return c.Call(slot.type.inner, names.read(slot.key), [character, member])
        return c.op(slot.type.inner, o.PART, self.base(character, slot), member)

    def store(self, character: Expr, slot: t.Slot, value: Expr, span: Span | None = None) -> list[Statement]:
        """With a span, the change is told."""
        body: list[Statement] = []
        value = c.once(value, body)
        body += c.within_bounds([slot], [value])
        if span:
            body.append(c.tell(events.Changed, span, character, c.data(slot), self.base(character, slot), value))
        offset = c.whole(self.offsets[slot.key])
        return [*body, c.do(o.store_field(slot), character, offset, value)]

    def new_character(self, given: Sequence[tuple[t.Slot, Expr]]) -> Expr:
        body: list[Statement] = []
        values = [(slot, c.once(value, body)) for slot, value in given]
        character = c.once(c.Op(t.CHARACTER, o.NEW_CHARACTER, (c.data("Someone"), c.whole(self.count))), body)
        for slot, value in values:
            body += self.store(character, slot, value)
        return c.Block(t.CHARACTER, [*body, Set(None, c.Call(t.NOTHING, names.COMPLETE, [character]))], character)

    def default(self, character: Expr, slot: t.Slot, value: Expr) -> Body:
        """Stores the value unless the field was given; of a `per` field, the members that weren't."""
        stored = self.base(character, slot)
        missing = c.test(o.IS_MISSING, stored)
        if isinstance(slot.type, t.Per):
            missing = c.Choose(t.YES_NO, missing, c.YES, c.test(o.IN, c.data(w.MISSING), stored))
        body: list[Statement] = []
        if not isinstance(value, c.Const):
            value = c.once(value, body)
            body += c.within_bounds([slot], [value])
        if isinstance(slot.type, t.Per):
            value = c.op(slot.type, o.FILL_IN, stored, value)
        offset = c.whole(self.offsets[slot.key])
        return [If(missing, [*body, c.do(o.store_field(slot), character, offset, value)])]

    def modifying_functions(self, slot: t.Slot, modifiers: list[Modifier]) -> dict[str, Function]:
        character, member, condition, found, amount = (c.local() for _ in range(5))
        cases: dict[int, list[Statement]] = {}
        for kind, sign, function, label in modifiers:
            call = c.Call(t.ANYTHING, function, [condition, member], kind.number, (places.kind(kind.name),))
            change = c.tuple_of(
                t.ANYTHING, [c.data(sign), c.op(t.ANYTHING, o.PART, amount, c.whole(0)), condition, c.data(label)]
            )
            cases.setdefault(kind.number, []).extend([Set(amount, call), If(amount, [c.append(found, change)])])
        borne = c.op(t.ANYTHING, o.BORNE_AMONG, character, c.data(frozenset(cases)))
        loop = c.for_each(condition, borne, switch_on_kind(condition, cases))
        divides = any(modifier.sign == "//=" for modifier in modifiers)
        counting = c.op(t.ANYTHING, o.COUNTING if divides else o.proven(o.COUNTING), found)
        result = counting if any(modifier.label for modifier in modifiers) else found
        collecting = Function([character, member], [Set(found, c.data(())), *loop, Leave(result)])

        body: list[Statement] = []
        base = self.base(character, slot)
        base = c.once(c.op(t.ANYTHING, o.PART, base, member) if isinstance(slot.type, t.Per) else base, body)
        changes = c.Call(t.ANYTHING, names.modifiers(slot.key), [character, member])
        operation = o.MODIFIED if divides else o.proven(o.MODIFIED)
        body.append(Leave(c.Choose(t.ANYTHING, borne, c.op(t.ANYTHING, operation, base, changes), base)))
        return {names.modifiers(slot.key): collecting, names.read(slot.key): Function([character, member], body)}
