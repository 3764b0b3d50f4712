"""Hands that are revealed a face at a time give the odds that playing every sequence of faces does."""

import os
from fractions import Fraction
from math import comb, factorial
from random import Random

import pytest
from brute_force import TooManyPaths, every_path
from houserule.interpreter import RunError
from houserule.interpreter.solving import paths
from houserule.interpreter.solving.pools import outlining, revealing, solving
from houserule.interpreter.solving.results import OddsError

PROGRAMS = int(os.environ.get("HOUSERULE_GENERATED_POOLS", "160"))
DICE = [
    *("2d3", "3d3", "2d4", "3d2", "d4", "0d6", "2dF", "2d{1, 1, 3}", "d2 + d4", "2d2 + d3", "3d3kh2", "3d3dh1"),
    *("3d3kl2dl1", "2d3ro1", "2d4min2", "2d4max3", "{d2, d3, d2 + 1}kh2", "{2d2 + d3}kl2"),
]
LARGER_DICE = [
    "2d6",
    "2d8",
    "3d4",
    "d6 + d4",
    "2d5",
    "d7",
    "3d5kh2",
    "2d{1, 4, 4, 9}",
    "4d6",
    "2d4 + 2d6",
    "3d7",
    "5d4dl1",
]
HELPERS = """
character
  hp: whole = 3

table worth(number: whole) by number
  | key | worth: whole |
  |-----|--------------|
  | 0-1 | 2            |
  | 2   | 7            |
  | 3   | d2           |

rule pairs(hand: list of whole) -> whole
  return size([face for face in 1..4 if count(hand, face) >= 2])

rule first_over(hand: list of whole, bar: whole) -> whole
  for face in hand
    if face > bar
      return face
  return 0

rule deal(number: whole) -> list of whole
  return faces((number)d3)

rule hurt(who: character, hand: list of whole)
  who.hp -= size(hand)
"""


class Program:
    """A random rule about one or two small hands."""

    def __init__(self, seed, dice=DICE):
        self.random = Random(seed)
        self.lists, self.wholes, self.rolls = ["ours"], ["a", "b"], 2
        lines = [f"let ours = faces({self.random.choice(dice)})", "let a = 0", "let b = 1"]
        if self.random.random() < 0.6:
            other = self.pick(lambda: f"faces({self.random.choice(dice[:8])})", lambda: "deal(2)", self.again)
            lines.append(f"let theirs = {other}")
            self.lists.append("theirs")
        lines += self.block(2, False)
        lines.append(self.pick(lambda: "return a", lambda: "return 10 * a + b", lambda: f"return a + {self.whole(2)}"))
        self.text = HELPERS + "\nrule play(who: character) -> whole\n" + "".join(f"  {it}\n" for it in lines)

    def pick(self, *makers):
        return self.random.choice(makers)()

    def small(self):
        return self.random.randint(1, 3)

    def again(self):
        fewer, kept = self.random.choice(["", "", " - 1"]), self.random.choice(["", "kh1"])
        return f"faces((count(ours, {self.small()}){fewer})d2{kept})"

    def roll(self):
        self.rolls -= 1
        return self.pick(lambda: "d2", lambda: "(count(ours, 1))d2") if self.rolls > 0 else "2"

    def within(self, make, *deeper):
        self.wholes.append(name := f"x{len(self.wholes)}")
        made = make(name, *deeper)
        self.wholes.pop()
        return made

    def list(self, depth):
        if depth <= 0 or self.random.random() < 0.5:
            return self.random.choice(self.lists)
        one, source = self.list(depth - 1), self.random.choice([*self.lists, "1..3"])
        return self.pick(
            lambda: f"({one} + {self.list(depth - 1)})",
            lambda: f"({one} - {self.list(depth - 1)})",
            lambda: f"({one} + [{self.whole(depth - 1)}])",
            lambda: f"({one} - [{self.whole(depth - 1)}])",
            lambda: f"(if {self.test(depth - 1)} then {one} else {self.list(depth - 1)})",
            lambda: self.within(lambda x: f"[{x} for {x} in {source} if {self.test(depth - 1, x)}]"),
            lambda: self.within(lambda x: f"[{x} + {self.whole(depth - 1)} for {x} in {source}]"),
        )

    def whole(self, depth):
        if depth <= 0:
            return str(self.random.choice([*self.wholes, self.wholes[-1], 1, 2, 3]))
        depth -= 1
        return self.pick(
            lambda: self.whole(0),
            lambda: f"count({self.list(depth)}, {self.whole(depth)})",
            lambda: f"{self.random.choice(['size', 'sum', 'largest_set', 'longest_run', 'pairs'])}({self.list(depth)})",
            lambda: f"{self.random.choice(['min', 'max'])}({self.list(depth)})",
            lambda: f"{self.random.choice(self.lists)}[{self.random.choice([1, 1, 2, self.whole(0)])}]",
            lambda: f"({self.whole(depth)} {self.random.choice('+-*')} {self.whole(depth)})",
            lambda: f"{self.random.choice(['min', 'max'])}({self.whole(depth)}, {self.whole(depth)})",
            lambda: f"(if {self.test(depth)} then {self.whole(depth)} else {self.whole(depth)})",
            lambda: self.pick(
                lambda: f"first_over({self.list(depth)}, {self.whole(depth)})",
                lambda: f"({self.whole(depth)} // {self.random.choice([2, self.random.choice(self.wholes)])})",
                lambda: f"abs(mod({self.whole(depth)}, 3) - 1)",
                lambda: f"worth(count(ours, {self.whole(0)}))",
                lambda: "who.hp",
                self.roll,
            ),
        )

    def test(self, depth, subject=None):
        left = subject or self.whole(depth + 1)
        return self.pick(
            *[lambda: f"{left} {self.random.choice(['<', '<=', '==', '!=', '>', '>='])} {self.whole(depth)}"] * 4,
            lambda: f"{left} {self.random.choice(['in', 'not in'])} {self.random.choice([*self.lists, '1..2'])}",
            lambda: f"({left} > 1 {self.random.choice(['and', 'or'])} {self.whole(depth + 1)} < 3)",
        )

    def block(self, depth, in_loop):
        return [line for _ in range(self.small()) for line in self.statement(depth, in_loop)]

    def under(self, heading, lines):
        return [heading, *(f"  {line}" for line in lines)]

    def statement(self, depth, in_loop):
        name = self.random.choice("ab")
        if depth <= 0 or self.random.random() < 0.3:
            return self.pick(
                *[lambda: [f"{name} {self.random.choice(['=', '+=', '+=', '-='])} {self.whole(2)}"]] * 6,
                lambda: [f"ours = {self.list(1)}"],
                lambda: self.pick(lambda: [f"who.hp -= {self.whole(1)}"], lambda: ["hurt(who, ours)"]),
                lambda: self.under(f"if {self.test(0)}", ["break" if in_loop else f"return {self.whole(1)}"]),
                lambda: self.under(f"if {self.test(0)}", [f"return {self.whole(1)}"]),
            )
        source = self.random.choice([*self.lists, *self.lists, "1..2", "1..size(ours)"])
        return self.pick(
            lambda: self.under(f"if {self.test(1)}", self.block(depth - 1, in_loop)),
            lambda: [
                *self.under(f"if {self.test(1)}", self.block(depth - 1, in_loop)),
                *self.under("else", self.block(depth - 1, in_loop)),
            ],
            *[lambda: self.within(lambda x: self.under(f"for {x} in {source}", self.block(depth - 1, True)))] * 2,
        )


@pytest.fixture
def revealed(monkeypatch):
    """Has even the smallest hands revealed, and gains an item for each stretch that is."""
    solved, solve = [], solving.Pooled.distribution
    monkeypatch.setattr(outlining, "FEW_HANDS", 0)
    monkeypatch.setattr(solving.Pooled, "distribution", lambda *given: solved.append(solve(*given)) or solved[-1])
    return solved


def odds_with_errors(book, *arguments, **options):
    try:
        return book.odds(*arguments, **options)
    except OddsError as error:
        return error.odds


@pytest.mark.parametrize("batch", range(4))
def test_generated_pools_equal_brute_force(batch, book, revealed, monkeypatch):
    orders, compared = revealing.orders, 0
    # Small hands never need a second order, so each batch is given another to begin with.
    monkeypatch.setattr(revealing, "orders", lambda it: iter([(found := list(orders(it)))[-batch % len(found)]]))
    for seed in range(batch, PROGRAMS, 4):
        rules = book(Program(seed).text)

        def play(throw, rules=rules):
            run = rules.run("play", throw=throw)
            return f"{run.result} {run.characters['who']['hp']}"

        try:
            results, errors, _ = every_path(play, 450)
        except TooManyPaths:
            continue
        revealed.clear()
        odds = odds_with_errors(rules, "play", of='"{result} {who.hp}"', fractions=True)
        assert odds.outcomes == results, seed
        assert sum(it.chance for it in odds.errors) == sum(errors.values()), seed
        for chance, error in odds.errors[:5]:
            assert chance == errors[error.message], seed
            with pytest.raises(RunError) as replayed:
                rules.run("play", dice=error.dice)
            assert replayed.value.message == error.message, seed
        compared += bool(revealed)
    assert compared >= PROGRAMS // 16


def test_larger_generated_pools_equal_their_hands_listed(book, revealed, monkeypatch):
    """These have faces enough for reveals to repeat, but too many sequences of them to play."""
    compared = 0
    for seed in range(PROGRAMS // 4):
        text, question = Program(-seed, LARGER_DICE).text, ["result", "result > who.hp"][seed % 2]
        with monkeypatch.context() as patch:
            patch.setattr(paths, "is_one_pool", lambda sliced: False)
            patch.setattr(outlining.Outliner, "stretch", lambda *arguments: None)
            listed = odds_with_errors(book(text), "play", of=question)
        revealed.clear()
        found = odds_with_errors(rules := book(text), "play", of=question)
        if not listed.trials:
            assert found.outcomes == pytest.approx(listed.outcomes, abs=1e-12), seed
            assert set(map(type, found.outcomes)) == set(map(type, listed.outcomes)), seed
            for _, error in found.errors[:5]:
                with pytest.raises(RunError) as replayed:
                    rules.run("play", dice=error.dice)
                assert replayed.value.message == error.message, seed
            compared += bool(revealed)
    assert compared >= PROGRAMS // 10


def chances(book, body, **options):
    lines = "".join(f"  {line}\n" for line in body)
    return book(f"{HELPERS}\nrule play(who: character) -> whole\n{lines}").odds("play", **options).outcomes


@pytest.mark.parametrize("start", ["2", "count(hand, 2) + 1"])
@pytest.mark.parametrize(
    "turn",
    [
        ["best = max(best, length)"],
        ["best = min(3 - length, best)"],
        ["best = max(face, best, length + count(hand, 1))"],
        ["if length > 1", "  best = max(best, face)"],
        ["best = min(max(best, length), 3)"],
        ["best = max(best, length)", "best = min(best, face)"],
        ["best = max(best, length)", "length += best"],
        ["best = max(best, best + 1)"],
    ],
)
def test_the_best_so_far_in_a_loop(start, turn, book, revealed):
    lines = ["let hand = faces(4d3)", f"let best = {start}", "let length = 0", "let last = 0", "for face in hand"]
    lines += [f"  {it}" for it in ("length = if face == last then length + 1 else 1", *turn, "last = face")]
    rules = book("rule play() -> whole\n" + "".join(f"  {it}\n" for it in (*lines, "return 100 * best + length")))
    results, _, _ = every_path(lambda throw: rules.run("play", throw=throw).result, 450)
    assert rules.odds("play", fractions=True).outcomes == results
    assert revealed


def test_a_hand_far_too_large_to_list(book):
    """A set of 3 is avoided only by two of every face."""
    found = chances(book, ["return largest_set(faces(24d12))"], fractions=True)
    assert (found[2], found[24]) == (Fraction(factorial(24), 2**12 * 12**24), Fraction(12, 12**24))


def test_a_straight_of_every_face(book):
    found = chances(book, ["return longest_run(faces(20d20))"], fractions=True)
    assert found[20] == Fraction(factorial(20), 20**20)


def test_rolling_the_failures_again(book):
    """Each die has two tries at a six."""
    body = ["let sixes = faces(25d6) - []", "return count(sixes + faces((25 - count(sixes, 6))d6), 6)"]
    six = Fraction(11, 36)
    assert chances(book, body, fractions=True) == {n: comb(25, n) * six**n * (1 - six) ** (25 - n) for n in range(26)}


def test_dice_that_score_alone_are_summed(book):
    """A d4 is as likely to score 1 as -1, and so is a d6."""
    body = ["let hand = faces(200d4) + faces(100d6)", "return abs(count(hand, 2) - count(hand, 1))"]
    found = chances(book, body, fractions=True)
    assert found[300] == Fraction(2, 4**200 * 6**100)
    assert sum(score**2 * chance for score, chance in found.items()) == Fraction(200, 2) + Fraction(100, 3)


def test_a_hand_is_read_after_the_world_has_changed(book):
    body = ["let hand = faces(30d10)", "who.hp -= count(hand, 1)", "return size([it for it in hand if it >= 7])"]
    found = chances(book, body, of="who.hp == 3 and result == 0", fractions=True)
    assert found[True] == Fraction(1, 2**30)


@pytest.mark.parametrize("dice", ["3d4!", "3d4!kh3", "3d4!!", "2d4!(>=3)dl1", "4d4rr1"])
def test_endless_dice_add_up_as_their_totals_do(dice, book, revealed):
    found, expected = chances(book, [f"return sum(faces({dice}))"], exact=True), chances(book, [f"return {dice}"])
    assert revealed
    assert all(abs(found.get(it, 0) - expected.get(it, 0)) < 1e-13 for it in found | expected)


def test_a_rare_failure_after_a_large_hand_has_its_dice(book):
    rules = book("rule play() -> whole\n  let best = largest_set(faces(14d10))\n  return d2 // (best - 9)\n")
    [(chance, error)] = odds_with_errors(rules, "play", fractions=True).errors
    assert chance == Fraction(10 * comb(14, 9) * 9**5, 10**14)
    with pytest.raises(RunError, match="divides by zero"):
        rules.run("play", dice=error.dice)


def test_hands_are_listed_where_they_cannot_be_revealed(book, revealed):
    """The second die's sides depend on the hand."""
    found = chances(book, ["let hand = faces(2d2)", "return d(max(hand)) + min(hand)"], fractions=True)
    assert not revealed
    assert found == {2: Fraction(1, 2), 3: Fraction(3, 8), 4: Fraction(1, 8)}
