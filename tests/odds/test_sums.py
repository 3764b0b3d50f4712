"""Large sums of unlike dice, whose totals are found together."""

from collections import Counter
from fractions import Fraction

import pytest
from houserule.interpreter import dice_odds


def by_adding_each_die(dice):
    ways = Counter({0: 1})
    for faces in dice:
        before, ways = ways, Counter()
        for total, weight in before.items():
            for face in faces:
                ways[total + face] += weight
    return {total: Fraction(weight, ways.total()) for total, weight in ways.items()}


@pytest.mark.parametrize(
    ("text", "dice"),
    [
        ("12d6 + 10d8", [range(1, 7)] * 12 + [range(1, 9)] * 10),
        ("10d4 - 11d6 + d3", [range(1, 5)] * 10 + [range(-6, 0)] * 11 + [range(1, 4)]),
        ("10d{0, 2, 2} + 10d3 * 2 + 10d6cs6", [[0, 2, 2]] * 10 + [[2, 4, 6]] * 10 + [[0, 0, 0, 0, 0, 1]] * 10),
        ("10d4min4 + 10d2ro1", [[4]] * 10 + [[1, 2, 2, 2]] * 10),
        ("26d6 + 25d8", [range(1, 7)] * 26 + [range(1, 9)] * 25),
        ("25d4 - 26d6 + d3", [range(1, 5)] * 25 + [range(-6, 0)] * 26 + [range(1, 4)]),
        ("25d{0, 2, 2} + 25d3 * 2 + 25d6cs6", [[0, 2, 2]] * 25 + [[2, 4, 6]] * 25 + [[0, 0, 0, 0, 0, 1]] * 25),
        ("25d4min4 + 25d2ro1", [[4]] * 25 + [[1, 2, 2, 2]] * 25),
        ("18d{3, 3, 7} - 14d6cs>=5", [[3, 3, 7]] * 18 + [[0, 0, 0, 0, -1, -1]] * 14),
        ("3d6 - 4d{1, 2, 4, 5, 6}", [range(1, 7)] * 3 + [[-1, -2, -4, -5, -6]] * 4),
    ],
)
def test_unlike_dice_equal_plain_counting(text, dice):
    assert dice_odds(text, fractions=True).outcomes == by_adding_each_die(dice)


def test_a_thousand_unlike_dice_are_exact():
    found = dice_odds("500d6 + 500d8", exact=True).outcomes
    assert sum(total * chance for total, chance in found.items()) == pytest.approx(500 * 3.5 + 500 * 4.5)
