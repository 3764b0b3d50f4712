"""Formulas that go to Foundry, or come from it, have the same odds on both sides."""

import json
import re
from collections import Counter
from random import Random

import foundry_model
import pytest
from houserule.frontends.importing.dialects import Dialect, translate
from houserule.interpreter import HouseruleError, dice_odds

OURS = ["kh1", "kh2", "kl1", "kh0", "dl0", "dl1", "dh1", "dl2", "!", "!(<2)", "!!", "ro1", "ro>2", "ro-1", "rr1", "rr2"]
OURS += ["min2", "min3", "max1", "max3"]
THEIRS = [
    "kh",
    "k2",
    "kl1",
    "kh0",
    "dl0",
    "d",
    "dh1",
    "dl2",
    "x",
    "x4",
    "x<2",
    "r1",
    "r>2",
    "rr1",
    "rr2",
    "min2",
    "max3",
]


def generated(random, suffixes):
    def pool(most):
        chosen = random.sample(suffixes, random.randint(0, most))
        chosen = chosen[:1] if sum(it[0] in "!x" or it[:2] == "rr" for it in chosen) > 2 else chosen
        dice = random.choice(["1d4", "2d4", "2d4", "2dF"] + ["3d4", "5d2"] * (not re.search("[!xr]", "".join(chosen))))
        return dice + "".join(chosen) + random.choice(["", "", "", "cs>=3", "cs1"])

    form = random.choice(["{0}"] * 5 + ["2 - {0}", "{0} * 2 - 3", "{{{1}, {2}, 2}}{3}", "{{2d4 + 1d2}}{3}"])
    return form.format(pool(2), pool(1), pool(1), random.choice(["kh1", "kl2", "dl1", "dh3", "cs>=2", "min2"]))


def assert_same(ours, theirs, about):
    missing = 1 - sum(theirs.values())
    assert missing < 0.005, about
    for value in {*ours, *theirs}:
        assert -1e-6 < ours.get(value, 0) - theirs.get(value, 0) < missing + 1e-6, (about, value)


def our_odds(dice):
    try:
        return dice_odds(f"roll({dice})", exact=True).outcomes
    except HouseruleError:  # Such as dice that would never stop.
        return None


@pytest.fixture
def exported(houserule, write):
    def export(text):
        write("t.rules", text)
        result = houserule("export", "t.rules", "--to", "foundry")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout), result.stderr

    return export


@pytest.mark.parametrize(
    ("formula", "totals"),
    [
        ("2d2xkh3", {2: 3 / 4, 1: 1 / 4}),
        ("2d4xcs>=3", {0: 1}),
        ("2d2dl0", {2: 3 / 4, 1: 1 / 4}),
        ("1d4min3cs3", {0: 3 / 4, 1: 1 / 4}),
        ("1dFmin0", {-1: 1 / 3, 0: 1 / 3, 1: 1 / 3}),
        ("1d3rr1rr2", {1: 1 / 4, 3: 3 / 4}),
    ],
)
def test_the_model_has_foundrys_quirks(formula, totals):
    assert_same(totals, foundry_model.odds(formula), formula)


@pytest.mark.parametrize("seed", range(6))
def test_exported_tables_and_rows_keep_their_odds(exported, seed):
    random, kept = Random(seed), 0
    for dice in (generated(random, OURS) for _ in range(25)):
        if not (odds := our_odds(dice)):
            continue
        listed = sorted(odds, key=odds.get)[-12:]
        rows = "".join(f"  | {total} | is {total} |\n" for total in listed)
        table, losses = exported(f"table t by {dice}\n  | roll | x |\n{rows}  | else | other |\n")
        assert foundry_model.will_roll(table), (dice, table["formula"])
        ours, theirs = Counter(), Counter()
        for total, chance in odds.items():
            ours[f"is {total}" if total in listed else "other"] += chance
        if "one die" in losses:
            sides = int(table["formula"].removeprefix("1d"))
            for row in table["results"]:
                theirs[row["text"]] += (row["range"][1] - row["range"][0] + 1) / sides
        else:
            kept += 1
            for total, chance in foundry_model.odds(table["formula"]).items():
                [text] = [row["text"] for row in table["results"] if row["range"][0] <= total <= row["range"][1]]
                theirs[text] += chance
        assert_same(ours, theirs, (dice, table["formula"]))

        table, losses = exported(f"table t\n  | x |\n  | {{{dice}}} |\n")
        if inline := re.fullmatch(r"\[\[(.*)\]\]", table["results"][0]["text"]):
            assert_same(odds, foundry_model.odds(inline[1]), (dice, inline[1]))
        else:
            assert f"`{dice}` stays as text" in losses
    assert kept >= 5


@pytest.mark.parametrize(
    ("dice", "formula"),
    [
        ("4d6!kh3", "4d6x6kh3"),
        ("5d6!cs>=5", "5d6x6cs>=5"),
        ("2d20kh1min10", "2d20kh1min10"),
        ("{d6, d8 + 1}kh1", "{1d6, 1d8 + 1}kh1"),
        ("2 - d2", "2 - 1d2"),
        ("7d6kh1", None),
        ("3d4kh2ro1", None),
        ("1000d2", None),
        ("3d{0, 0, 1}", None),
    ],
)
def test_spellings(exported, dice, formula):
    table, losses = exported(f"table t by {dice}\n  | roll | x |\n  | <= 0 | a |\n  | else | b |\n")
    assert foundry_model.will_roll(table)
    assert table["formula"] == formula if formula else "one die" in losses


@pytest.mark.parametrize("seed", range(6))
def test_imported_formulas_keep_their_odds(seed):
    random, read = Random(seed), 0
    for formula in (generated(random, THEIRS) for _ in range(30)):
        if (dice := translate(formula, Dialect.FOUNDRY)) and (odds := our_odds(dice)):
            read += 1
            assert_same(odds, foundry_model.odds(formula), (formula, dice))
    assert read >= 8


@pytest.mark.parametrize(
    ("dialect", "formula", "dice"),
    [
        (Dialect.FOUNDRY, "4d6xkh3", None),
        (Dialect.FOUNDRY, "4d6x6kh3", "4d6!(=6)kh3"),
        (Dialect.FOUNDRY, "4d6xkh", "4d6!kh1"),
        (Dialect.FOUNDRY, "4d6dl0", "4d6dl1"),
        (Dialect.FOUNDRY, "{1d6,1d8x}kh", "{d6, d8!}kh1"),
        (Dialect.FOUNDRY, "{4d6+3d8}kh4", None),
        (Dialect.ROLL20, "{4d6+3d8}k4", "{4d6 + 3d8}kh4"),
        (Dialect.ROLL20, "1d6r1r2", "d6rr1rr2"),
        (Dialect.ROLL20, "1d6ro1ro2", None),
        (Dialect.BOOK, "2d{0,-1}", "2d{0, -1}"),
        (Dialect.BOOK, "{d6}", None),
        (Dialect.BOOK, "{d6, d8)", None),
    ],
)
def test_imported_spellings(dialect, formula, dice):
    assert translate(formula, dialect) == dice
