"""Tracing: running a stretch of steps once, on dice that are unknown. This is symbolic execution.

What doesn't depend on the dice is simply worked out, so loops are unrolled and calls are followed. Where a test does
depend on them, both sides are run, and each variable becomes a choice between its two values. After

    let bonus = 0
    if count(hand, 6) > 1
      bonus = max(hand) + level

with `level` 2, `bonus` is the formula `if 5 - U(5) > 1 then max(hand) + 2 else 0`. A `return`, a `break` or a failure
is noted with its *guard*: the tests that lead to it.

`for face in hand` takes a turn for each face, not for each die. If a turn only adds to totals and lists, what it adds
is multiplied by the number of dice that show that face. Otherwise it is run for a first such die, then for a second,
and so on; and each variable becomes a choice among its values after those turns.
"""

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

from ....common.problems import Span
from ...compiling import steps as s
from ...compiling.steps import Routine, Step, Term
from ...core.language import Const, Local
from ...runtime import builtins as b
from ...runtime.world import World
from ...values.limits import Failure
from ...values.types import Value
from .formulas import Formula, Formulas, Unsuited, bounds, is_whole
from .hands import Dealer
from .lists import Lists, Run, Runs, is_list, runs_of
from .loops import LoopFacts, loop_facts
from .operating import PLAIN, Operator

_MOST_STEPS = 100_000
_MOST_EXITS = 200
_DEEPEST_CALLS = 20

Guard: TypeAlias = "tuple[Guard, Value, bool] | None"
"""The guard before, a test, and how that came out. Few guards are ever needed as a formula."""
Values: TypeAlias = dict[Local, Value]


class Rolled(NamedTuple):
    site: Span
    guard: Value
    value: Value


class Path:
    """The variables at one point, for the hands that come there."""

    __slots__ = ("guard", "values")

    def __init__(self, values: Values, guard: Guard) -> None:
        self.values, self.guard = values, guard

    def given(self, test: Value, holds: bool) -> "Path":
        return Path(self.values.copy(), (self.guard, test, holds))


class Tracer:
    """A method that runs steps gives the path that goes on after them, or None if none does."""

    def __init__(self, routines: Mapping[str, Routine], world: World) -> None:
        self.routines, self.f = routines, Formulas()
        self.lists = Lists(self.f)
        self.dealer, self.operator = Dealer(self.lists), Operator(self.lists, world, self._may_fail)
        self.rolls: list[Rolled] = []
        self.failures: list[tuple[Value, Value]] = []
        """In the order that they would happen: a guard, and a message or None."""
        self.steps = 0
        self._guard: Guard = None
        self._loops: dict[int, LoopFacts] = {}
        self._studied: set[int] = set()
        self._returns: list[list[tuple[Guard, Value]]] = []
        self._breaks: list[list[Path]] = []

    def call(self, routine: Routine, arguments: Sequence[Value], guard: Guard = None) -> Value:
        if len(self._returns) > _DEEPEST_CALLS:
            raise Unsuited
        if id(routine) not in self._studied:
            self._studied.add(id(routine))
            self._loops |= loop_facts(routine.body)
        self._returns.append([])
        self.body(routine.body, Path(dict(zip(routine.parameters, arguments, strict=True)), guard))
        returns = self._returns.pop()
        if not returns:
            raise _AlwaysFails
        result = returns[0][1]
        for own, value in returns[1:]:
            result = self._choose(self.test_of(own, guard), value, result)
        return result

    def result(self, routine: Routine, arguments: Sequence[Value]) -> Value:
        try:
            return self.lists.spelled(self.call(routine, arguments))
        except _AlwaysFails:
            return None
        finally:
            del self.operator  # It refers back, which would leave every formula to the garbage collector.

    def test_of(self, guard: Guard, since: Guard = None) -> Value:
        tests = []
        while guard is not since and guard:
            guard, test, holds = guard
            tests.append(test if holds else self.f.negation(test))
        return self.f.extreme(min, tests) if tests else True

    def _choose(self, test: Value, then: Value, otherwise: Value) -> Value:
        return self.lists.choose(test, then, otherwise) if isinstance(test, Formula) else then if test else otherwise

    def _may_fail(self, test: Value, message: Value) -> None:
        if test is not False:
            self.failures.append((self.f.both(self.test_of(self._guard), test), message))

    # Steps

    def body(self, steps: Sequence[Step], path: Path | None) -> Path | None:
        self.steps += len(steps) + 1
        if self.steps > _MOST_STEPS:
            raise Unsuited
        try:
            for step in steps:
                if path is None:
                    break
                self._guard, values = path.guard, path.values
                if type(step) is s.Set:
                    value = self.term(step.value, values)
                    if step.target:
                        values[step.target] = value
                elif type(step) is s.If:
                    path = self._branch(step, path)
                elif type(step) is s.Loop:
                    path = self._loop(step, path)
                elif type(step) is s.Roll:
                    values[step.target] = self._roll(step, path)
                elif type(step) is s.Call:
                    arguments = [self.term(it, values) for it in step.arguments]
                    value = self.call(self.routines[step.function], arguments, path.guard)
                    if step.target:
                        values[step.target] = value
                elif type(step) is s.Leave and step.value:
                    self._returns[-1].append((path.guard, self.term(step.value, values)))
                    return None
                elif type(step) is s.Leave:
                    self._breaks[-1].append(path)
                    return None
                else:
                    raise Unsuited
        except _AlwaysFails:
            return None
        return path

    def _roll(self, step: s.Roll, path: Path) -> Value:
        dice = self.term(step.dice, path.values)
        value = self.dealer.faces(dice) if step.faces else self.dealer.total(dice)
        self.rolls.append(Rolled(step.site, self.test_of(path.guard), value))
        return value

    def _branch(self, step: s.If, path: Path) -> Path | None:
        test = self._test(step.test, path.values)
        if type(test) is bool:
            steps = step.then if test else step.otherwise
            return self.body(steps, path) if steps else path
        then, otherwise = (
            self.body(step.then, path.given(test, True)),
            self.body(step.otherwise, path.given(test, False)),
        )
        return self._joined(path.guard, test, then, otherwise)

    def _joined(self, before: Guard, test: Value, then: Path | None, otherwise: Path | None) -> Path | None:
        """Two paths that parted at a test."""
        if then is None or otherwise is None:
            return then or otherwise
        guard = before
        if not all(it.guard and it.guard[0] is before and it.guard[1] is test for it in (then, otherwise)):
            guard = before, self.f.either(self.test_of(then.guard, before), self.test_of(otherwise.guard, before)), True
        return Path(self._merged(test, then.values, otherwise.values), guard)

    def _merged(self, test: Value, then: Values, otherwise: Values) -> Values:
        for variable, value in then.items():
            other = otherwise.get(variable, value)
            otherwise[variable] = value if other is value else self._choose(test, value, other)
        return otherwise

    # Loops

    def _loop(self, loop: s.Loop, path: Path) -> Path | None:
        facts, before, returns = self._loops[id(loop)], path.guard, len(self._returns[-1])
        exits: list[Path] = []
        self._breaks.append(exits)
        going: Path | None = path
        if items := self._gone_through(facts, path):
            is_done = self._gathered(facts, items.runs, path)
            for run in () if is_done else items.runs:
                going = going and self._run(facts, run, going)
            exits += [going] if going else []
        else:
            while going := self._turn(facts, loop.body, going):
                if len(exits) + len(self._returns[-1]) - returns > _MOST_EXITS:
                    raise Unsuited
        self._breaks.pop()
        if len(exits) <= 1:
            return exits[0] if exits else None
        values, tests = exits[0].values, [self.test_of(it.guard, before) for it in exits]
        for test, exit in zip(tests[1:], exits[1:], strict=True):
            values = self._merged(test, {it: exit.values[it] for it in facts.after if it in exit.values}, values)
        return Path(values, before if len(self._returns[-1]) == returns else (before, self.f.extreme(max, tests), True))

    def _gone_through(self, facts: LoopFacts, path: Path) -> Runs | None:
        each, values = facts.each, path.values
        if not each or not isinstance(items := values.get(each.items), Runs) or values[each.counter] != 0:
            return None
        return items if self.term(each.last, values) == self.f.subtract(self.lists.size(items), 1) else None

    def _turn(self, facts: LoopFacts, steps: Sequence[Step], path: Path | None) -> Path | None:
        if path := self.body(steps, path):
            for variable in facts.temporary:
                path.values.pop(variable, None)
        return path

    def _run(self, facts: LoopFacts, run: Run, path: Path) -> Path | None:
        """The turns of a `for` for one run of its list."""
        assert facts.each
        if run.times != 1 and not facts.each.leaves:
            if self._gathered(facts, [run], path) or self._counted(facts, run, path):
                return path
        going: Path | None = path
        skipping: list[tuple[Value, Path]] = []
        for turn in range(bounds(run.times)[1]):
            if going is None:
                break
            if isinstance(test := self.f.compare(operator.gt, run.times, turn), Formula):
                skipping.append((test, going))
                going = going.given(test, True)
            going.values[facts.each.item] = run.item
            going = self._turn(facts, facts.each.body, going)
        for test, before in reversed(skipping):
            going = self._joined(before.guard, test, going, Path(before.values, (before.guard, test, False)))
        return going

    def _plain_turn(self, facts: LoopFacts, values: Values, item: Value, guard: Guard) -> Values | None:
        """The variables after a turn, if it neither rolls nor fails. Such a turn needs no guard of its own."""
        assert facts.each
        failures, rolls, guesses = len(self.failures), len(self.rolls), len(self.dealer.guesses)
        end = self._turn(facts, facts.each.body, Path({**values, facts.each.item: item}, guard))
        if end and len(self.failures) == failures and len(self.rolls) == rolls:
            return end.values
        del self.failures[failures:], self.rolls[rolls:], self.dealer.guesses[guesses:]
        return None

    def _counted(self, facts: LoopFacts, run: Run, path: Path) -> bool:
        """Takes as many plain turns as there may be. Then each variable is picked by how many there are.

        A record, as in `best = max(best, length)`, begins at its worst, so that the turns needn't carry its formula.
        """
        assert facts.each
        records = {it: operation for it, operation in facts.each.records.items() if is_whole(path.values.get(it))}
        worst = {it: bounds(path.values[it])[operation.function is min] for it, operation in records.items()}
        states, most = [path.values | worst], bounds(run.times)[1]
        while len(states) <= most:
            if (values := self._plain_turn(facts, states[-1], run.item, path.guard)) is None:
                return False
            states += [values] * (most + 1 - len(states) if values == states[-1] else 1)
        for variable in facts.each.carried & states[-1].keys():
            value = self._picked(run.times, [it.get(variable, states[-1][variable]) for it in states])
            if variable in records:
                value = self.operator.apply(records[variable], [path.values[variable], value])
            path.values[variable] = value
        return True

    def _picked(self, number: Value, options: list[Value]) -> Value:
        """The option at that position, from 0."""
        found, least = options[-1], max(0, bounds(number)[0])
        # The first turn is often unlike the rest.
        is_apart = type(options[least]) is not int and all(type(it) is int for it in options[least + 1 :])
        for start in range(least + is_apart, min(least + 2, len(options))):
            if (table := self.f.tabulated(number, start, options[start:])) is not None:
                found, options = table, options[: start + 1]
                break
        for position in reversed(range(least, len(options) - 1)):
            found = self._choose(self.f.compare(operator.gt, number, position), found, options[position])
        return found

    def _gathered(self, facts: LoopFacts, runs: Sequence[Run], path: Path) -> bool:
        """Takes the turns of those runs at once, if each is plain, and what it adds can be multiplied."""
        each, f, values = facts.each, self.f, path.values
        assert each
        if not each.gathers or not all(is_whole(values[it]) or is_list(values[it]) for it in each.carried):
            return False
        start = values | {it: () if is_list(values[it]) else 0 for it in each.carried}
        turns: dict[Value, Values] = {}
        for item in dict.fromkeys([run.item for run in runs]):
            if (once := self._plain_turn(facts, start, item, path.guard)) is None:
                return False
            turns[item] = once
        totals = {}
        for variable in each.carried:
            added = [(turns[item][variable], times) for item, times in runs]
            if is_whole(values[variable]) and all(is_whole(more) for more, _ in added):
                scaled = [(times, more) if type(more) is int else (f.multiply(more, times), 1) for more, times in added]
                totals[variable] = f.total([(values[variable], 1), *scaled])
            elif all(is_list(more) and len(runs_of(more)) <= 1 for more, _ in added):
                more = [Run(item, f.multiply(own, times)) for more, times in added for item, own in runs_of(more)]
                totals[variable] = self.lists.joined(values[variable], Runs(more))
            else:
                return False
        values.update({variable: self.operator.within_limit(it) for variable, it in totals.items()})
        return True

    # Terms

    def term(self, term: Term, values: Values) -> Value:
        head: Value = term.head
        if type(head) is Local:
            return values.get(head)
        if type(head) is Const:
            return head.value
        if head.function is b.choose:
            return self._choice(term, values)
        parts, are_whole = [], True
        for part in term.parts:  # Most are leaves, which aren't worth a call.
            leaf: Value = part.head
            kind = type(leaf)
            value = leaf.value if kind is Const else values.get(leaf) if kind is Local else self.term(part, values)
            parts.append(value)
            if type(value) is not int:
                are_whole = False
        try:
            return head.function(*parts) if are_whole and head.function in PLAIN else self.operator.apply(head, parts)
        except Failure as failure:
            self._may_fail(True, str(failure))
            raise _AlwaysFails from None

    def _test(self, term: Term, values: Values) -> Value:
        test = self.term(term, values)
        return test if type(test) is bool else self.f.truth(self.lists.spelled(test))

    def _choice(self, term: Term, values: Values) -> Value:
        test, guard, sides = self._test(term.parts[0], values), self._guard, []
        if type(test) is bool:
            return self.term(term.parts[1 if test else 2], values)
        for side, holds in zip(term.parts[1:], (True, False), strict=True):
            self._guard = guard, test, holds
            with suppress(_AlwaysFails):
                sides.append(self.term(side, values))
        self._guard = guard
        if not sides:
            raise _AlwaysFails
        return self.lists.choose(test, sides[0], sides[-1])


class _AlwaysFails(Exception):
    """Every hand that comes to this point fails, and that has been noted."""
