"""The distributions of dice, against playing every sequence of faces and against known values."""

from fractions import Fraction
from itertools import product
from random import Random

import pytest
from brute_force import played
from houserule.interpreter import HouseruleError, dice_odds

ENDING = ["kh2", "kl1", "dh1", "dl1", "kh0", "kh9", "ro1", "ro>2", "min2", "max2"]
ENDLESS = ["!", "!!", "!(<=1)", "!!(>=3)", "rr1"]


@pytest.mark.parametrize("first", ENDING)
def test_suffixes_that_end(first):
    for second, last in product(["", *ENDING], ["", "cs>=2"]):
        text = f"3d3{first}{second}{last}"
        text = (
            f"roll({text})" if first + second in ("kl1kh2", "kl1kh9") else text
        )  # Bare, these are refused as unclear.
        assert dice_odds(text, fractions=True).outcomes == played(text)[0], text


@pytest.mark.parametrize(
    "text", ["3dF", "d66", "2d66kl1", "faces(4d3kh2)", "faces(d3 + 2d2)", "0d6", "(d3)d(d3)", "4d4dl1dh1"]
)
def test_other_dice(text):
    assert dice_odds(text, fractions=True).outcomes == played(text)[0]


@pytest.mark.parametrize("endless", ENDLESS)
def test_suffixes_that_may_go_on(endless):
    random = Random(endless)
    others = [
        ("", ""),
        ("", "kh1"),
        ("", "dl1"),
        ("", "kl2"),
        ("", "cs>=3"),
        ("kh1", ""),
        ("ro1", "kh2"),
        ("min2", "max3"),
    ]
    for before, after in [*others, (random.choice(ENDING), random.choice(ENDING))]:
        text = f"2d3{before}{endless}{after}"
        results, cut = played(text, most_faces=11)
        odds = dice_odds(text, exact=True)
        assert odds.unresolved < 1e-12
        assert cut < 0.002
        for value in {*results, *odds.outcomes}:
            assert -1e-12 < odds.outcomes.get(value, 0) - results.get(value, 0) < cut + 1e-12, (text, value)


def test_known_values():
    assert dice_odds("10d6kh3", fractions=True).outcomes[18] == Fraction(566299, 2519424)
    assert dice_odds("2d6!").mean == pytest.approx(8.4, abs=1e-9)
    assert dice_odds("d6! >= 19").outcomes[True] == pytest.approx(1 / 216, abs=1e-12)
    assert dice_odds("1000d6").mean == pytest.approx(3500)


def test_a_roll_with_no_end_has_no_fractions():
    with pytest.raises(HouseruleError, match="never end"):
        dice_odds("d6!", fractions=True)
    assert 0 < dice_odds("d6!").unresolved < 1e-12


def test_trials_are_played_without_the_solver(monkeypatch):
    """The count of sixes in 60,000 throws has mean 10,000 and a standard deviation of 91."""
    monkeypatch.setattr("houserule.interpreter.solving.attempts.follow", None)
    assert dice_odds("d6", trials=60_000, seed=1).outcomes[6] * 60_000 == pytest.approx(10_000, abs=400)


@pytest.mark.parametrize("text", ["d30 - d25 + d2", "d4 * 2 + max(d3, d2, 2, d3) - d3 * d2", "d2 + 1 - 2d3kh1 + d2"])
def test_sums_of_unlike_dice(text):
    assert dice_odds(text, fractions=True).outcomes == played(text)[0]


def test_long_sums_are_exact():
    assert dice_odds("40d6 + 30d8 - 20d10", exact=True).mean == pytest.approx(140 + 135 - 110)
    assert dice_odds(" + ".join(["max(d6, d6)"] * 20), exact=True).mean == pytest.approx(20 * 161 / 36)
