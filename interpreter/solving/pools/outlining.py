"""Outlining: finding the stretch of a block in which hands are held.

It begins at a `faces`, and must go on until no hand is read again. It changes nothing in the world, so what a later
step wants to know of a hand is brought forward into it:

    let hand = faces(9d10)                      let hand = faces(9d10)      the stretch,
    victim.hp -= count(hand, 1)         →       a = count(hand, 1)          which gives
    return largest_set(hand)                    b = largest_set(hand)       a and b
                                                victim.hp -= a
                                                return b
"""

from collections.abc import Callable, Container, Sequence
from math import comb, prod
from typing import NamedTuple

import attrs

from ...compiling import steps as s
from ...compiling.steps import NO_VARIABLES, Step, Term, Variables
from ...core import language as c
from ...core import operations as o
from ...core.language import Const, Local
from ...values.dice import Dice
from ...values.types import ListOf, Value
from ..liveness import live, written
from ..slicing import Slice

FEW_HANDS = 200
"""Up to this many, listing them is quicker. Each way to combine hands counts for a tenth of one."""
_SUMMARIES = {o.COUNT, o.SIZE, o.IN, o.SUM, o.LARGEST_SET, o.LONGEST_RUN, o.MIN, o.MAX, o.ITEM}


class Stretch(NamedTuple):
    """If it `returns`, it goes to the end of its routine."""

    steps: list[Step]
    rest: list[Step]
    returns: bool = False
    is_joined: bool = False


def is_one_pool(sliced: Slice) -> bool:
    """Whether a whole question just deals hands, once, and changes nothing. Then it is all one stretch."""
    if sliced.endless or not sliced.deals:
        return False
    for routine in sliced.routines.values():
        calls = 0
        for step in routine.steps:
            calls += type(step) is s.Call and step.function in sliced.rolling
            if (type(step) is s.Roll and not step.faces) or (type(step) is s.Set and step.act not in (None, o.FAIL)):
                return False
            if calls > 1 or (type(step) is s.Loop and rolls(step.body, sliced.rolling)):
                return False
    return True


def has_few_hands(routine: s.Routine, arguments: Sequence[Value]) -> bool:
    """As far as can be seen without running it."""
    given, listed, combined = dict(zip(routine.parameters, arguments, strict=True)), 0, 1
    for step in routine.steps:
        if isinstance(step, s.Roll) and step.faces:
            head = step.dice.head
            dice = head.value if isinstance(head, Const) else given.get(head) if isinstance(head, Local) else None
            if not isinstance(dice, Dice) or any(pool.explodes or not pool.faces for _, pool in dice.terms):
                return False
            hands = prod(
                comb(min(pool.size, FEW_HANDS + 1) + len(pool.faces) - 1, len(pool.faces) - 1) for _, pool in dice.terms
            )
            listed, combined = listed + hands, combined * hands
    return combined > 1 and listed + combined // 10 <= FEW_HANDS


def rolls(body: list[Step], rolling: Container[str]) -> int:
    """How many of the steps roll, themselves or through a call."""
    return sum([type(it) is s.Roll or (type(it) is s.Call and it.function in rolling) for it in s.every_step(body)])


class Outliner(NamedTuple):
    """Its first three are routines: those that give a hand, that read the world, and that roll."""

    dealing: Container[str]
    reading: Container[str]
    rolling: Container[str]
    is_contained: Callable[[Step, bool], bool]
    """Whether a step changes only variables, and goes on to the next or, if that is allowed, returns."""
    joins: bool = True
    """Whether a stretch takes in the next, if that uses its results. Apart, the next is solved once for each result."""

    def deals(self, step: Step) -> bool:
        return (type(step) is s.Roll and step.faces) or (type(step) is s.Call and step.function in self.dealing)

    def hands(self, steps: list[Step], known: Variables = NO_VARIABLES) -> Variables:
        """The variables that the steps give a hand, or a list that is joined from hands."""
        found = set(known)
        for step in s.every_step(steps):
            is_hand = self.deals(step) or (type(step) is s.Set and _is_hand(step.value, found))
            if is_hand and isinstance(step, s.Set | s.Roll | s.Call) and step.target:
                found.add(step.target)
        return frozenset(found)

    def gives_hand(self, body: list[Step]) -> bool:
        steps = s.every_step(body)
        if not any(map(self.deals, steps)):
            return False
        lists = self.hands(body) | _lists(body)
        return any(type(it) is s.Leave and it.value and _is_hand(it.value, lists) for it in steps)

    def stretch(self, body: list[Step], after: Variables, exit: Variables) -> Stretch | None:
        """The one that begins with the body's first step, if that deals a hand."""
        needed = [after]
        for step in reversed(body[1:]):
            needed.append(live([step], needed[-1], exit))
        needed.reverse()
        hands = self.hands(body[:1])
        if not hands & needed[0]:
            return None
        lists, found, end = hands, None, 0
        while end < len(body) and self.is_contained(body[end], False):
            hands, lists = self.hands([body[end]], hands), lists | _lists([body[end]])
            end += 1
            found = found if hands & needed[end - 1] else end
            if not (hands | lists) & needed[end - 1]:
                return self._extended(body, end, after, exit)
        if end and self._is_tail(body[end:]) and not self.gives_hand(body):
            return Stretch(body, [], True)
        brought = self._brought_forward(body[:end], body[end:], hands | lists, after, exit) if end else None
        return brought or (Stretch(body[:found], body[found:]) if found else None)

    def _is_tail(self, steps: list[Step]) -> bool:
        """Whether they return, and change nothing first."""
        if not steps or type(last := steps[-1]) is not s.Leave or not last.value:
            return False
        return all(self.is_contained(it, True) for it in steps)

    def _extended(self, body: list[Step], end: int, after: Variables, exit: Variables) -> Stretch:
        """With the steps after it that only work on what it gave, since that leaves fewer results."""
        own = written(body[:end])
        for step in body[end:]:
            is_last = type(step) is s.Leave
            if self.joins and self.deals(step) and (second := self.stretch(body[end:], after, exit)):
                if (read := live(second.steps)) and read <= own and not any(map(self.reads_world, second.steps)):
                    return second._replace(steps=body[:end] + second.steps, is_joined=True)
            if rolls([step], self.rolling) or not self.is_contained(step, is_last) or self.reads_world(step):
                break
            if not live([step]) <= own:
                break
            end, own = end + 1, own | written([step])
            if is_last:
                return Stretch(body[:end], [], True)
        return Stretch(body[:end], body[end:])

    def reads_world(self, step: Step) -> bool:
        return any(
            (type(it) is s.Call and it.function in self.reading) or any(term.takes_world for term in s.terms(it))
            for it in s.every_step([step])
        )

    def _brought_forward(
        self, steps: list[Step], later: list[Step], hands: Variables, after: Variables, exit: Variables
    ) -> Stretch | None:
        steps, passed = list(steps), list[Step]()
        for position, step in enumerate(later):
            if not hands & live(later[position:], after, exit):
                passed += later[position:]
                break
            if passed and self._may_pass(step, passed):
                steps.append(step)
                hands = self.hands([step], hands) | _lists([step])
            else:
                passed.append(_Summariser(hands - written([*passed, step]), steps).step(step, not passed))
        return None if hands & live(passed, after, exit) else Stretch(steps, passed)

    def _may_pass(self, step: Step, passed: list[Step]) -> bool:
        """Whether it does the same if it is run before them."""
        if not self.is_contained(step, False) or self.reads_world(step):
            return False
        every = s.every_step(passed)
        if any(type(it) is s.Leave or (type(it) is s.Set and it.act == o.FAIL) for it in every):
            return False
        is_apart = not written(passed) & (live([step]) | written([step])) and not written([step]) & live(passed)
        return is_apart and (_is_plain(every) or _is_plain(s.every_step([step])))


class _Summariser(NamedTuple):
    """Replaces what terms make of the `hands` alone with new variables, which are set at the end of `out`."""

    hands: Variables
    out: list[Step]

    def step(self, step: Step, is_next: bool) -> Step:
        """Only what is sure to be worked out next may be something that can fail."""
        if isinstance(step, s.If):
            test = self.term(step.test, is_next)
            then, otherwise = ([self.step(it, False) for it in side] for side in (step.then, step.otherwise))
            return s.If(test, then, otherwise, step.site)
        if isinstance(step, s.Loop):
            counts = step.counts and (step.counts[0], self.term(step.counts[1], False))
            return s.Loop([self.step(it, False) for it in step.body], step.endless, step.site, counts)
        if isinstance(step, s.Call):
            return step.with_arguments(self.term(it, is_next) for it in step.arguments)
        if isinstance(step, s.Roll):
            return step.with_dice(self.term(step.dice, is_next))
        return attrs.evolve(step, value=self.term(step.value, is_next)) if step.value else step

    def term(self, term: Term, may_fail: bool) -> Term:
        if not term.variables & self.hands or not isinstance(head := term.head, o.Operation):
            return term
        is_safe = not head.acts and not term.takes_world and (may_fail or not term.fails)
        if is_safe and term.variables <= self.hands and _is_summary(term):
            self.out.append(s.Set(target := c.local(), term))
            return s.variable(target)
        is_sure = [may_fail and (at == 0 or head != o.CHOOSE) for at in range(len(term.parts))]
        return s.apply(head, *map(self.term, term.parts, is_sure))


def _is_summary(term: Term) -> bool:
    return term.head in _SUMMARIES or (not isinstance(term.head, Local) and all(map(_is_summary, term.parts)))


def _is_hand(term: Term, hands: Container[Local]) -> bool:
    if isinstance(term.head, Local):
        return term.head in hands
    if term.head == o.CHOOSE:
        return any(_is_hand(it, hands) for it in term.parts[1:])
    return term.head in (o.SIZED, o.ADD, o.WITHOUT, o.SAME) and any(_is_hand(it, hands) for it in term.parts)


def _lists(steps: list[Step]) -> Variables:
    return frozenset(it for it in written(steps) if isinstance(it.type, ListOf))


def _is_plain(steps: list[Step]) -> bool:
    """Whether they are sure to end, without rolling or failing."""
    return not any(
        isinstance(it, s.Roll | s.Call) or (type(it) is s.Loop and it.endless) or any(t.fails for t in s.terms(it))
        for it in steps
    )
