import csv
from fractions import Fraction

import pytest
from houserule.interpreter import HouseruleError, load
from houserule.interpreter.odds import Estimate, StudyError, study
from houserule.interpreter.odds.sweeps import read_sweep


@pytest.mark.parametrize(
    ("name", "key", "values", "steps"),
    [
        ("drop", "height", "3m..5m", "3 m; 4 m; 5 m"),
        ("drop", "Height", "3 to 10 M by 3", "3 m; 6 m; 9 m"),
        ("drop", "height", "1m..0m:0.5m", "1 m; 0.5 m; 0 m"),
        ("drop", "height", "0.1m..0.3m:0.1m", "0.1 m; 0.2 m; 0.3 m"),
        ("drop", "height", "4ft..2yd", "4 ft; 5 ft; 6 ft"),
        ("drop", "height", "1km, 2..3m,", "1km; 2 m; 3 m"),
        ("hurt", "count", "max(1, 2),5", "max(1, 2); 5"),
        ("hurt", "victim.hp", "-1..1", "-1; 0; 1"),
        ("hurt", "victim.skill[large]", "1..2", "1; 2"),
        ("hurt", "wait", "1..2 turns", "1 turn; 2 turns"),
        ("strike", "damage", "d6+1..5d6+1:2", "1d6+1; 3d6+1; 5d6+1"),
        ("grow", "from_size", "", "small; middling; large"),
        ("grow", "from_size", "large..middling", "large; middling"),
        ("grow", "twice", "", "no; yes"),
    ],
)
def test_values(name, key, values, steps):
    assert "; ".join(step.text for step in read_sweep(load("base"), name, key, values).steps) == steps


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("drop --sweep heigth=1m..2m", "Did you mean `height`?"),
        ("drop --sweep height", "Give its values"),
        ("drop --sweep height=1..3", "`1` must be a `distance`"),
        ("drop --sweep height=1m..3kg", "`3kg` must be a `distance`"),
        ("drop --sweep height=1m..1km:5", "`5` must be a `distance`"),
        ("drop --sweep height=1m..", "both of its ends"),
        ("drop --sweep height=1m..3m:0", "can't be 0"),
        ("drop --sweep height=1m..99999999999999999999999m", "limit of 1,000 values"),
        ("drop height=1m --sweep height=1m..2m", "both given and swept"),
        ("hurt --wait 1turn --sweep wait=1..2turns", "both given and swept"),
        ("hurt --sweep hp=1..2", "Write `victim.hp`"),
        ("hurt --sweep count=1..2:0.5", "For count=1.5"),
        ("hurt --sweep count=1,2 --sweep victim.hp=1,2 --sweep wait=1turn", "At most two"),
        ("hurt --sweep count=1,2 --sweep Count=3", "swept twice"),
        ("hurt --sweep count=1..40 --sweep victim.hp=1..40", "40 by 40 is over the limit"),
        ("strike --sweep damage=d4..d12", "list them"),
    ],
)
def test_mistakes(houserule, words, message):
    result = houserule("odds", "base", *words.split())
    assert result.exit_code and not result.stdout
    assert message in result.stderr


def test_a_chance_at_each_step(rows):
    found = rows("odds", "base", "hurt", "--sweep", "count=2..4", "--of", "victim.hp <= 0")
    assert found == ["count chance", "2 0%", "3 12.50%", "4 68.75%"]


def test_a_mean_at_each_step(rows):
    found = rows("odds", "base", "burning", "--sweep", "wait=1..2 turns", "--of", "victim.hp")
    assert found == ["wait mean 5% median 95%", "1 turn 4.50 4 4 5", "2 turns 3.00 2 3 4"]


def test_each_outcome_at_each_step(rows):
    found = rows("odds", "base", "grow", "--sweep", "twice")
    assert found == ["twice small middling large", "no 50.00% 50.00% 0%", "yes 0% 50.00% 50.00%"]


def test_sheets_in_turn(rows, write):
    write("ada.toml", "hp = 1\n")
    write("bo.toml", "hp = 2\n")
    found = rows("odds", "base", "hurt", "--sweep", "victim=ada.toml,bo.toml", "--of", "victim.hp <= 0")
    assert found[1:] == ["ada.toml 100%", "bo.toml 50.00%"]


def test_json_and_csv(houserule):
    words = "odds", "base", "drop", "--sweep", "height=1km,2m"
    found = houserule(*words, "--json").json
    assert found["sweep"] == "height"
    assert [(it["value"]["amount"], it["mean"]) for it in found["steps"]] == [(1000, 1000), (2, 2)]
    table = [row[:3] for row in csv.reader(houserule(*words, "--csv").stdout.splitlines())]
    assert table == [["height (m)", "outcome (m)", "chance"], ["1000", "1000", "1.0"], ["2", "2", "1.0"]]


def test_steps_that_fail_are_shown_with_the_rest(houserule):
    result = houserule("odds", "base", "drop", "--sweep", "height=-3m..1m")
    lines = [line.split() for line in result.stdout.splitlines()]
    assert result.exit_code == 1
    assert lines[1] == ["-3", "m", "100%"] and lines[5][:3] == ["1", "m", "1.00"]
    assert result.stderr.startswith("For height=-3 m:") and "2 more" in result.stderr


def test_csv_keeps_its_columns_where_a_step_has_only_errors(houserule):
    result = houserule("odds", "base", "drop", "--sweep", "height=-1m,2m", "--csv", "--fractions")
    assert result.stdout.splitlines()[1:] == ["-1,(error),1.0,1,1,,", "2,2,1.0,1,1,1.0,1.0"]


def test_compare(rows):
    assert rows("compare", "base", "harsh", "hurt")[:7] == [
        "base harsh difference",
        "1 50.00% 0% -50.00%",
        "2 50.00% 50.00% 0",
        "3 0% 50.00% +50.00%",
        "",
        "base harsh difference",
        "mean 1.50 2.50 +1.00",
    ]


def test_compare_on_a_sweep(rows):
    found = rows("compare", "base", "harsh", "hurt", "--sweep", "count=2,3", "--of", "victim.hp <= 0")
    assert found[1:] == ["2 0% 0% 0", "3 12.50% 50.00% +37.50%"]


def test_each_book_has_its_own_turn(rows):
    words = "compare", "base", "harsh", "burning", "--of", "victim.hp", "--sweep"
    assert rows(*words, "wait=2..2 turns")[1] == "2 turns 3.00 3.00 0"
    assert rows(*words, "wait=10 seconds")[1] == "10 seconds 4.50 3.00 -1.50"


def test_compare_as_json_and_csv(houserule):
    found = houserule("compare", "d2", "d4", "--json").json
    assert [(side["name"], side["mean"]) for side in found["sides"]] == [("d2", 1.5), ("d4", 2.5)]
    assert [it["p"] for it in found["difference"]["outcomes"]] == [-0.25, -0.25, 0.25, 0.25]
    assert found["difference"]["mean"] == 1
    lines = houserule("compare", "d2", "d4", "--csv").stdout.splitlines()
    assert lines[:2] == ["outcome,d2,d4,difference", "1,0.5,0.25,-0.25"]


def test_unlike_things_are_not_compared(houserule):
    assert "can't be compared" in houserule("compare", "d2", "d2 == 1").stderr
    assert "For coriolis: The book has no rule" in houserule("compare", "base", "coriolis", "price").stderr


def test_the_interval_of_a_difference():
    difference = Estimate(0.5, (0.47, 0.56)) - Estimate(0.2, (0.12, 0.24))
    assert difference.interval == pytest.approx((0.3 - 0.05, 0.3 + 0.1))


def test_from_python():
    shares = []
    found = study(
        load("base"), "hurt", sweep=("count", range(3)), fractions=True, progress=lambda _, it: shares.append(it)
    )
    assert [odds.mean for [odds] in found.odds] == [0, Fraction(3, 2), 3]
    assert shares == sorted(shares) and shares[-1] >= 2 / 3
    with pytest.raises(StudyError) as failure:
        study(load("base"), "share", sweep=("parts", [0, 1]))
    assert [len(odds.errors) for [odds] in failure.value.study.odds] == [0, 1]
    with pytest.raises(HouseruleError, match="one book, or two"):
        study([], "hurt")


def test_study_is_where_the_released_manual_imports_it_from():
    from houserule.interpreter.odds.sweeps import study as released

    assert released is study
