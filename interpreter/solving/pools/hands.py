"""Dice as unknowns.

Like dice are a `Hand`, whose unknowns are how many of them show each face or less. Mixed pools, keeping and dropping
are arithmetic on those.

The number of dice may itself depend on dice, as when the failures are rolled again. Then it is *guessed*: every
possible number is followed, and a wrong guess is dropped once the true number is known. So both hands can still be
revealed side by side.
"""

import operator
from functools import lru_cache
from math import lcm, prod

from ...values.dice import KEEPS, Dice, Group, Pool, Suffix, make_dice
from ...values.distributions import exploding_dice, like_dice, totals
from ...values.limits import Failure
from ...values.types import Value
from ...values.weights import Weights
from .formulas import Draw, Formula, Unsuited, UpTo, bounds, is_whole
from .lists import Lists, Run, Runs

_MOST_FACES = 1_000
_MOST_GUESSES = 100

Span = tuple[tuple[int, int], ...]
"""Some faces, from the top down, in stretches: how many dice are too small for a stretch, and the ways to show it."""


class Hand:
    """`size` dice, which is a number or a draw. Each shows `faces[n]` in `ways[n]`; `total` is for them all."""

    def __init__(self, size: int | Draw, die: Weights[int]) -> None:
        self.size, self.most, self.die = size, bounds(size)[1], die
        self.faces = sorted(die.ways)
        self.ways = [die.ways[face] for face in self.faces]
        self.unknowns: list[UpTo] = []
        self.parts: list[Hand] = []
        """The hands that it was merged from, smallest dice first."""
        self.smaller = [0] * len(self.faces)
        """For each face, how many of its dice are too small to show it."""
        self.total = die.total**self.most

    def with_dice_of(self, others: list["Hand"]) -> "Hand":
        """Their dice must be the lower faces of its own."""
        merged = Hand(self.most + sum(it.most for it in others), self.die)
        merged.parts = sorted([self, *others], key=lambda it: len(it.faces))
        merged.smaller = [sum(it.most for it in others if len(it.faces) <= at) for at in range(len(self.faces))]
        merged.total = prod(it.total for it in merged.parts)
        return merged

    def span(self, low: int, high: int) -> Span:
        """Its faces from number `low` up to, but not with, `high`."""
        if not self.parts:
            return ((0, sum(self.ways[low:high])),)
        ways: dict[int, int] = {}
        for at in reversed(range(low, high)):
            ways[self.smaller[at]] = ways.get(self.smaller[at], 0) + self.ways[at]
        return tuple(ways.items())


@lru_cache(maxsize=1024)
def ways_below(span: Span, dice: int) -> dict[int, int]:
    """Of so many dice that show nothing above the span: the ways for each number of them to be left below it."""
    left = {dice: 1}
    for smaller, ways in span:
        before, left = left, {}
        for number, weight in before.items():
            free = number - smaller
            for some in range(free + 1):
                left[number - some] = left.get(number - some, 0) + weight
                weight = weight * ways * (free - some) // (some + 1)  # The next term of the binomial.
    return left


class Dealer:
    def __init__(self, lists: Lists) -> None:
        self.lists, self.f = lists, lists.f
        self.guesses: list[Value] = []
        """For each guess, the test that it was right."""

    def total(self, dice: Dice | Formula) -> Value:
        if isinstance(dice, Dice):
            ways, total = totals(dice)
            return self.f.new(Draw({0: ways}, total))
        size, each = self._guessed(dice)
        found = {number: totals(it) for number, it in each.items()}
        total = lcm(*(it.total for it in found.values()))
        scaled = {
            number: {value: weight * (total // it.total) for value, weight in it.ways.items()}
            for number, it in found.items()
        }
        return self.f.new(Draw(scaled, total, size))

    def faces(self, dice: Dice | Formula) -> Runs:
        if isinstance(dice, Dice):
            return self._merged([self._pool(pool, pool.size) for _, pool in dice.terms])
        size, each = self._guessed(dice)
        [(_, pool)] = each[max(each)].terms
        return self._pool(pool, size)

    def _guessed(self, dice: Formula) -> tuple[Draw, dict[int, Dice]]:
        """The number of dice, and the dice for each number."""
        f, (size, *rest) = self.f, dice.parts or (None,)
        if dice.function is not make_dice or not is_whole(size) or any(isinstance(it, Formula) for it in rest):
            raise Unsuited
        low, high = (max(0, end) for end in bounds(size))
        if high - low > _MOST_GUESSES:
            raise Unsuited
        try:
            each = {number: make_dice(number, *rest) for number in range(low, high + 1)}
        except Failure:
            raise Unsuited from None
        guess = f.new(Draw({0: dict.fromkeys(each, 1)}, 1))
        # One guess must be right even on a path that fails, or doesn't make this roll.
        within = f.apply(min, (f.apply(max, (size, low), bounds(size)), high), (low, high))
        self.guesses.append(f.apply(operator.eq, (within, guess), test=True))
        return guess, each

    def _merged(self, hands: list[Runs]) -> Runs:
        return hands[0] if len(hands) == 1 else self.lists.in_order(Runs([run for it in hands for run in it.runs]))

    def _pool(self, pool: Pool, size: int | Draw) -> Runs:
        suffixes = pool.suffixes
        if isinstance(group := pool.sides, Group):
            if len(group.parts) == 1:
                hand = self._merged([self._pool(it, it.size) for it in group.pools])
            else:
                hand = self._merged([self._hand(1, totals(part)) for part in group.parts])
        elif len(pool.faces) > _MOST_FACES:
            raise Unsuited
        elif suffixes and suffixes[0].name == "!" and isinstance(size, int) and size:
            ending, going, exploded = exploding_dice(pool)
            further = self.f.new(Draw({0: exploded.ways}, exploded.total))
            hand, suffixes = self._merged([self._hand(size, ending), self._hand(further, going)]), suffixes[1:]
        else:
            die, suffixes = like_dice(pool)
            hand = self._hand(size, die)
        for suffix in suffixes:
            hand = self._after(hand, suffix)
        return hand

    def _hand(self, size: int | Draw, die: Weights[int]) -> Runs:
        if len(die.ways) > _MOST_FACES:
            raise Unsuited
        hand = Hand(size, die)
        if not hand.most or not hand.faces:
            return Runs([])
        cuts = hand.unknowns = [self.f.new(UpTo(hand, cut)) for cut in range(len(hand.faces) - 1)]
        counts = [*cuts[:1], *map(self.f.between, cuts, cuts[1:]), self.f.subtract(size, cuts[-1] if cuts else 0)]
        return Runs(list(map(Run, hand.faces, counts)), hand.most, size)

    def _after(self, hand: Runs, suffix: Suffix) -> Runs:
        f = self.f
        if suffix.name in ("min", "max", "cs"):
            return self._merged([Runs([Run(suffix.score(face), times)]) for face, times in hand.runs])
        if suffix.name not in KEEPS:
            raise Unsuited
        size = self.lists.size(hand)
        edge = f.extreme(min, (suffix.amount, size))
        if suffix.name in ("kh", "dh"):
            edge = f.subtract(size, edge)
        up_to, so_far = [], 0
        for _, times in hand.runs:
            so_far = f.add(so_far, times)
            is_top = suffix.name in ("kh", "dl")
            up_to.append(f.extreme(max, (f.subtract(so_far, edge), 0)) if is_top else f.extreme(min, (so_far, edge)))
        counts = zip(hand.runs, map(f.subtract, up_to, [0, *up_to]), strict=True)
        return Runs([Run(run.item, times) for run, times in counts if times != 0])
