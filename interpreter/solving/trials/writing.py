"""Writes sliced steps as Python for trials, where the same lines are run a great many times.

It does what compiling/python.py would, with fewer calls. Small routines are written into their callers; a roll is a
search of a table; and the usual case of an operation is written out, with its function called only for the rest.
"""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import count

from ...compiling import steps as s
from ...compiling.linking import Linker, Names
from ...compiling.python import Writer
from ...compiling.steps import Step, Term
from ...core import operations as o
from ...core import places
from ...core.language import Const, Local
from ...runtime import builtins as b
from ...runtime import turns
from ...runtime import world as w
from ...values import limits, showing
from ...values.dice import REROLLS, Dice
from ..query import Query
from ..slicing import Slice
from .loops import counted_turn, for_each

_CONDITIONS, _AGENDA, _NOW = f"W[{w.CONDITIONS}]", f"W[{w.AGENDA}]", f"W[{w.NOW}]"
_NEXT = f"{_AGENDA}[0]"
_SMALL = 2**30 - 1
"""Python compares numbers of this size most quickly."""

_QUICKER: dict[Callable[..., object], str] = {
    b.whole: f"({{0}} if {{first}} < {_SMALL} and {{0}} > -{_SMALL} else {{call}})",
    b.exact: f"({{0}} if {{first}}.__class__ is int and {{0}} < {_SMALL} and {{0}} > -{_SMALL} else {{call}})",
    b.divisor: "({first} or {call})",
    b.between: "({1} <= {0} <= {2})",
    b.item: "({0}[{1} - 1] if 0 < {1} <= len({0}) else {call})",
    b.sized: "({0} if len({first}) < 16 else {call})",
    b.delay: "({0} if {first} is None or {0} > 0 else {call})",
    b.modified: "({call} if {1} else {0})",
    min: "({1} if {1} < {0} else {0})",
    max: "({1} if {1} > {0} else {0})",
    b.borne: f"W[{{0}} + {w.BORNE}]",
    b.all_among: "(() if {0}.isdisjoint(living_kinds) else X.among({0}))",
    b.borne_among: f"({{call}} if W[{{first}} + {w.BORNE}] and not {{1}}.isdisjoint(living_kinds) else ())",
    b.of_kind: "index[{0}][{1}]",
    turns.due_at: f"({{call}} if W[{w.HELD}] or not {{0}}.keys().isdisjoint(living_kinds) else ())",
    turns.release: f"(W[{w.HELD}] and {{call}})",
    b.is_unset: f"(not W[{w.RESTARTED}] or {{call}})",
    w.until_next: f"({_NEXT}[0] - {_NOW} if {_AGENDA} and {_CONDITIONS}[{_NEXT}[1]][{w.ALIVE}] else {{call}})",
    w.begin: "X.begin(W, {0}, {1}, {2})",
    w.end: "X.end(W, {0})",
    w.revive: "X.revive(W, {0})",
    w.set_state: f"{_CONDITIONS}[{{0}}][{{1}}] = {{2}}",
}
"""By an operation's function. `{call}` is the call of that, for the cases that aren't written out. `{first}` is `{0}`,
where that is the first thing to be worked out."""
_MAKE_DICE = (o.DICE.function, o.ADD_DICE.function, o.SCALE_DICE.function, o.FIXED_DICE.function)

_FEW_STEPS = 10
_DEEPEST = 17
"""Python allows 20 loops, one within another."""
_UNCHARGED = 20
_ROLL_COST, _TURN_COST = 5, 3
_FEW_WAYS = 2_000


def linked(query: Query, start: w.World, names: Mapping[str, object]) -> Linker:
    """The routines of the query's slice, each to be written when it is first called."""
    inlining, linker = Inlining(query.slice, start), Linker(query.names, names)
    for name in query.slice.routines:
        linker.offer(name, lambda it: TrialWriter(query.names, inlining).written(it, query.slice.routines[it]))
    return linker


class Inlining:
    """Which routines are written into their callers: the small, and those with one caller, if they don't recur."""

    def __init__(self, sliced: Slice, start: w.World) -> None:
        self.sliced, self.serial = sliced, count()
        acts = [step.act for it in sliced.routines.values() for step in it.steps if type(step) is s.Set]
        self.holds_timers = bool(start[w.AWAY] or start[w.FIGHT]) or any(
            it and places.FIGHT in it.writes for it in acts
        )
        """Whether a timer may have to wait for more than time."""
        self._calls = Counter(
            step.function for it in sliced.routines.values() for step in it.steps if type(step) is s.Call
        )
        self._sizes = Counter(sliced.components.values())
        self._depths: dict[str, int | None] = {}

    def depth(self, name: str) -> int | None:
        """How far the routine's own lines are indented; or None, if it is to be called."""
        if name not in self._depths:
            body = self.sliced.routines[name].body
            steps = s.every_step(body)
            calls = [it.function for it in steps if type(it) is s.Call]
            recurs = name in calls or self._sizes[self.sliced.components[name]] > 1
            in_loops = [it for loop in steps if type(loop) is s.Loop for it in s.every_step(loop.body)]
            returns_from_loop = any(type(it) is s.Leave and it.value for it in in_loops)
            is_worth_it = self._calls[name] == 1 or (len(steps) <= _FEW_STEPS and len(calls) <= 1)
            self._depths[name] = _depth(body) if is_worth_it and not recurs and not returns_from_loop else None
        return self._depths[name]


def _depth(body: list[Step]) -> int:
    inner = (
        it.body if isinstance(it, s.Loop) else it.then + it.otherwise for it in body if isinstance(it, s.If | s.Loop)
    )
    return 1 + max(map(_depth, inner), default=0)


class TrialWriter(Writer):
    def __init__(self, names: Names, inlining: Inlining) -> None:
        super().__init__(names)
        self.inlining = inlining
        self._targets: list[str | None] = []
        """For each call whose routine is being written out, the variable that takes its result."""
        self._tables: list[str] = []
        """Lines that make the tables of rolls and rows, to go after the function."""
        self._temporaries = 0

    def cost(self, body: list[Step]) -> int:
        return s.cost(body) + _ROLL_COST * sum(type(step) is s.Roll for step in s.every_step(body))

    def function(self, name: str, routine: s.Routine) -> None:
        super().function(name, routine)
        for line in self._tables:
            self.line(0, line)

    def variable(self, local: Local) -> str:
        return self.variables.setdefault(local, f"v{len(self._targets)}_{len(self.variables)}")

    def term(self, term: Term) -> str:
        head, parts = term.head, term.parts
        if not isinstance(head, o.Operation):
            return super().term(term)
        if head.function is b.stop:
            return f"X.stop(W, {', '.join(map(self.term, parts[1:]))})"
        if head.function is b.borne_among and isinstance(kinds := parts[1].head, Const) and len(kinds.value) == 1:
            return f"index[{self.term(parts[0])}][{min(kinds.value)}]"
        if head == o.UNEQUAL and getattr(parts[0].head, "function", None) is b.of_kind and _is_empty(parts[1]):
            return f"(not not {self.term(parts[0])})"
        if head.function is b.find_row and isinstance(parts[0].head, Const):
            return f"{self._table(f'row_finder({self.term(parts[0])})')}({self.term(parts[1])})"
        template = _QUICKER.get(head.function) if head.function not in (min, max) or len(parts) == 2 else None
        if head.function is showing.check_bounds and isinstance(slot := parts[1].head, Const) and slot.value.bounds:
            low, high = slot.value.bounds
            if type(low) is int and (high is None or type(high) is int):
                within = f"{low} <= {{0}}" + f" <= {high}" * (high is not None)
                template = f"({{0}} if {{first}}.__class__ is int and {within} else {{call}})"
        if template is None:
            return super().term(term)
        texts, settings = [self.term(part) for part in parts], {}
        for at, text in enumerate(texts) if _repeats(template) else ():
            if parts[at].depth or (at == 0 and not text.isidentifier() and head.function not in (min, max)):
                texts[at] = self._temporary()
                settings[at] = f"({texts[at]} := {text})"
        first = settings.pop(0) if "{first}" in template and list(settings) == [0] else "".join(texts[:1])
        written = template.format(*texts, first=first, call=self.called(head, texts))
        # No value is the run, so the tests are all false. They are there to work out each part once, in its turn.
        return f"({' is X or '.join([*settings.values(), written])})" if settings else written

    def _table(self, making: str) -> str:
        """A routine may be written more than once, and each copy has tables of its own.

        If they shared one, writing a later copy would empty it, at a moment that differs from core to core.
        """
        self._tables.append(f"{(name := f'table{next(self.inlining.serial)}')} = {making}")
        return name

    def _temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def step(self, depth: int, step: Step) -> None:
        act = step.act if isinstance(step, s.Set) else None
        if isinstance(step, s.Roll) and not self.inlining.sliced.given_dice:
            self._roll(depth, step)
        elif isinstance(step, s.Call) and self._fits(depth, step):
            self._inline(depth, step)
        elif isinstance(step, s.Set) and act and act.function in (w.arm, turns.arm):
            self._arm(depth, step, act)
        elif isinstance(step, s.Set) and act and act.function is b.stop and _may_be_empty(step.value.parts[1]):
            stopped, *rest = map(self.term, step.value.parts[1:])
            self.line(depth, f"if t := {stopped}: X.stop({', '.join(['W', 't', *rest])})", step.site)
        elif isinstance(step, s.Set) and act and act.function is b.fire_next and step.target:
            self._fire(depth, step, self.variable(step.target))
        else:
            super().step(depth, step)
            if isinstance(step, s.Set) and act and act.function is w.set_field and _is_borne(step.value.parts[1]):
                self.line(depth, f"if {_CONDITIONS}: X.reindex(W, {self.term(step.value.parts[0])})")

    def _roll(self, depth: int, step: s.Roll) -> None:
        roll = f"{self.names.constant(step.site)}, {self.term(step.dice)}, {step.faces}"
        if isinstance(dice := step.dice.head, Const) and (ways := _few_ways(dice.value)):
            self.line(depth, f"note(t := {self._table(f'every_way({roll})')}[floor(random() * {ways}.0)])")
        else:
            table, key = self._table("{}"), f"({', '.join(map(self.term, _varying(step.dice))) or None})"
            self.line(depth, f"results, bounds = {table}.get({key}) or X.table({table}, {key}, {roll})", step.site)
            self.line(depth, f"note(t := results[bisect(bounds, random())] or X.thrown(W, {roll}))", step.site)
        self.line(depth, f"{self.variable(step.target)} = t[1]")

    def _arm(self, depth: int, step: s.Set, act: o.Operation) -> None:
        condition, timer, _, *rest = map(self.term, step.value.parts)
        self.line(depth, f"t = {self.term(step.value.parts[2])}", step.site)
        is_due = f"t is not None and {_CONDITIONS}[{condition}][{w.ALIVE}]"
        setting = f"if {is_due}: insort({_AGENDA}, ({_NOW} + t, {condition}, {timer}))"
        if self.inlining.holds_timers:
            self.line(depth, f"if W[{w.AWAY}] or W[{w.FIGHT}]: {self.called(act, [condition, timer, 't', *rest])}")
        self.line(depth, "el" * self.inlining.holds_timers + setting)

    def _fire(self, depth: int, step: s.Set, entry: str) -> None:
        self.line(depth, f"if X.firings >= {limits.FIRINGS}: {self.term(step.value)}")
        self.line(depth, f"X.firings += 1; {entry} = {_AGENDA}.pop(0); {_NOW} = {entry}[0]; W[{w.RESTARTED}] = False")

    # Loops. Only what may go on for long need test whether the steps have run out.

    def steps(self, depth: int, body: list[Step]) -> None:
        at = 0
        while at < len(body):
            if each := for_each(body[at : at + 3]):
                self.line(depth, f"for {self.variable(each.item)} in {self.term(each.items)}:")
                self.line(depth + 1, f"X.steps -= {_TURN_COST + self.cost(each.body)}")
                if any(type(step) in (s.Loop, s.Call) for step in s.every_step(each.body)):
                    self.line(depth + 1, "if X.steps < 0: X.exhausted()")
                self.steps(depth + 1, each.body)
            else:
                self.step(depth, body[at])
            at += 3 if each else 1
        if not body:
            self.line(depth, "pass")

    def loop(self, depth: int, step: s.Loop) -> None:
        if not step.counts:
            return super().loop(depth, step)
        counter, last = self.variable(step.counts[0]), self.term(step.counts[1])
        self.line(depth, f"for {counter} in range({counter}, {last} + 1):")
        self.charge(depth + 1, self.cost(step.body), step.site)
        self.steps(depth + 1, counted_turn(step, step.counts[0]))

    # Routines within their callers

    def _fits(self, depth: int, call: s.Call) -> bool:
        own = self.inlining.depth(call.function)
        return own is not None and depth + own + len(self._targets) < _DEEPEST

    def _inline(self, depth: int, call: s.Call) -> None:
        routine = self.inlining.sliced.routines[call.function]
        steps = routine.steps
        changed = {step.target for step in steps if isinstance(step, s.Set | s.Roll | s.Call)}
        read = {variable for step in steps for term in s.terms(step) for variable in term.variables}
        arguments, outer = [self.term(it) for it in call.arguments], self.variables
        self._targets.append(self.variable(call.target) if call.target else None)
        self.variables = {}
        for parameter, argument, text in zip(routine.parameters, call.arguments, arguments, strict=True):
            if isinstance(argument.head, Local) and parameter not in changed:
                self.variables[parameter] = text
            elif argument.depth or parameter in read:
                self.line(depth, f"{self.variable(parameter)} = {text}", call.site)
        if (cost := self.cost(routine.body)) > _UNCHARGED:
            self.line(depth, f"X.steps -= {cost}")
        # A `return` becomes a `break`, from a loop that never goes round.
        *first, last = routine.body
        if isinstance(last, s.Leave) and sum(type(step) is s.Leave and bool(step.value) for step in steps) == 1:
            self.steps(depth, first)
            self._give(depth, last)
        else:
            self.line(depth, "while True:")
            self.steps(depth + 1, routine.body)
        self._targets.pop()
        self.variables = outer

    def _give(self, depth: int, step: s.Leave) -> None:
        value = self.term(step.value or s.NOTHING)
        self.line(depth, f"{self._targets[-1]} = {value}" if self._targets[-1] else value, step.site)

    def leave(self, depth: int, step: s.Leave) -> None:
        if self._targets and step.value:
            self._give(depth, step)
            step = s.Leave(None, step.site)
        super().leave(depth, step)

    def call(self, step: s.Call, third: str) -> str:
        return super().call(step, f"D + {1 + len(self._targets)}")


def _repeats(template: str) -> bool:
    """Whether it may work out a part more than once, or not at all."""
    return " if " in template or " or " in template or " and " in template or " <= " in template


def _is_empty(term: Term) -> bool:
    return isinstance(term.head, Const) and term.head.value == ()


def _may_be_empty(items: Term) -> bool:
    return items.head != o.TUPLE


def _is_borne(offset: Term) -> bool:
    """A character's conditions are set aside while its defaults are worked out."""
    return isinstance(offset.head, Const) and offset.head.value == w.BORNE


def _few_ways(dice: Dice) -> int:
    """The number of ways that the dice can fall, if those are few and equally likely; or else 0."""
    ways = 1
    for _, (size, sides, suffixes) in dice.terms:
        if type(sides) is not int or size > 12 or any(suffix.name in REROLLS for suffix in suffixes):
            return 0
        ways *= sides**size
    return ways if ways <= _FEW_WAYS else 0


def _varying(dice: Term) -> list[Term]:
    """The parts that tell which dice these are. They are quicker to look up than the dice are to make."""
    if isinstance(dice.head, o.Operation) and dice.head.function in _MAKE_DICE:
        return [it for part in dice.parts for it in _varying(part)]
    return [] if isinstance(dice.head, Const) else [dice]
