import json
from collections import Counter
from fractions import Fraction as F
from itertools import product

import pytest
from houserule.interpreter import HouseruleError, dice_odds, load, study

MORE = """
use "base.rules"

game
  doom: whole = 0

character
  luck: whole = 0

rule ambush(enemies: list of character) -> whole
  let total = game.doom
  for enemy in enemies
    total += d2
  return total

rule torch(victim: character)
  victim.hp -= d2
  start burning(victim)

condition cursed(victim: character) once
  every 1 hour
    victim.luck -= 1

rule hex(victim: character)
  if d4 == 1
    start burning(victim)
  start cursed(victim)
"""
TORCH = ["more", "torch", "victim.hp=2", "--wait", "1 turn", "--of", "victim.hp <= 0", "--causes"]


@pytest.fixture(autouse=True)
def more(books, write):
    write("more.rules", MORE)


@pytest.fixture
def data(houserule):
    def data(*words):
        result = houserule(*words, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return data


def test_given_counts_only_where_it_holds(data):
    ways = Counter(a + b for a, b in product(range(1, 7), repeat=2) if a + b > 8)
    odds = dice_odds("2d6", given="result > 8", fractions=True)
    assert odds.outcomes == {total: F(count, 10) for total, count in ways.items()}
    assert data("odds", "2d6", "--given", "result > 8")["given"] == pytest.approx(10 / 36)
    assert dice_odds("d3 - 1", of="2 // result", given="result != 0").outcomes == {1: 0.5, 2: 0.5}


def test_a_rare_test_is_still_exact():
    odds = dice_odds("d6!", given="result > 18", of="result == 19")
    assert odds.outcomes[True] == pytest.approx(1 / 6, abs=1e-9)


def test_only_trials_where_it_held_count():
    odds = dice_odds("d10", given="result > 8", trials=2000, seed=1)
    assert odds.given.played == 2000 and 330 < odds.trials < 470
    low, high = odds.interval(odds.outcomes[9])
    assert high - low == pytest.approx(2 * 1.96 * (0.25 / odds.trials) ** 0.5, rel=0.02)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["2d6", "--given", "result > 12"], "never holds"),
        (["2d6", "--given", "result > 12", "--trials", "50"], "never held in 50 trials"),
        (["d6!", "--given", "result > 600"], "too seldom"),
        (["2d6", "--given", "result"], "yes/no"),
        (["2d6", "--sweep", "n=1..2"], "no name `n`"),
        (["base", "hurt", "--causes"], "needs one `--of` that is a `yes/no`"),
        (["base", "hurt", "--causes", "--of", "victim.hp < d6"], "can't roll"),
        (["base", "hurt", "--sweep", "count=1..3", "--given", "result > 2"], "For count=1"),
    ],
)
def test_mistakes(houserule, words, message):
    result = houserule("odds", *words)
    assert result.exit_code == 1 and not result.stdout and message in result.stderr


def test_a_cross_table(rows, data):
    words = ["odds", "base", "hurt", "count=2", "--of", "result", "--of", "victim.hp < 4"]
    assert rows(*words)[1:] == [
        "no yes total",
        "2 25.00% 0% 25.00%",
        "3 0% 50.00% 50.00%",
        "4 0% 25.00% 25.00%",
        "total 25.00% 75.00% 100%",
    ]
    assert [it["value"] for it in data(*words)["outcomes"]] == [[2, False], [3, True], [4, True]]
    assert rows(*words, "--csv") == ["result,victim.hp < 4,chance", "2,no,0.25", "3,yes,0.5", "4,yes,0.25"]


def test_a_grid_of_free_names(rows, data):
    words = ["odds", "(n)d(s) >= 5", "--sweep", "n=1..2", "--sweep", "s=4,6"]
    assert rows(*words)[1:] == ["n 4 6", "1 0% 33.33%", "2 62.50% 83.33%"]
    assert [it["value"] for it in data(*words)["steps"]] == [[1, 4], [1, 6], [2, 4], [2, 6]]
    assert rows(*words, "--csv")[:2] == ["n,s,outcome,chance", "1,4,no,1.0"]


def test_dice_may_begin_with_a_free_name(data):
    assert [it["mean"] for it in data("odds", "bonus + 1", "--sweep", "bonus=d2,d4")["steps"]] == [2.5, 3.5]


def test_sweeps_of_a_list_and_of_the_game(data):
    found = data("odds", "more", "ambush", "--sweep", "enemies=1..2", "--sweep", "game.doom=0..1")
    means = [(it["value"], it["mean"]) for it in found["steps"]]
    assert means == [([1, 0], 1.5), ([1, 1], 2.5), ([2, 0], 3), ([2, 1], 4)]


def test_three_sides(data, rows):
    found = data("compare", "base", "harsh", "more", "hurt")
    assert [it["mean"] for it in found["sides"]] == [1.5, 2.5, 1.5]
    assert [it["mean"] for it in found["differences"]] == [1, 0]
    assert rows("compare", "d2+1", "d2", "d4")[1] == "1 0% 50.00% +50.00% 25.00% +25.00%"


def test_a_book_ignores_what_only_the_other_knows(houserule, write):
    write("ada.toml", 'hp = 4\nluck = 2\n[[conditions]]\nname = "cursed"\n')
    words = ["compare", "base", "more", "hurt", "victim=ada.toml", "game.doom=1", "--of", "victim.hp"]
    sides = json.loads(houserule(*words, "--json").stdout)["sides"]
    assert [it["mean"] for it in sides] == [2.5, 2.5] and "ignored" not in sides[1]
    assert sides[0]["ignored"] == ["the field `luck`", "the condition `cursed`", "the field `game.doom`"]
    assert "Ignored for base" in houserule(*words).stdout
    assert "no field `lukc`" in houserule(*words, "victim.lukc=1").stderr


def test_a_book_ignores_the_timers_state_and_decks_that_only_the_other_knows(houserule, write):
    plain = 'character\n  hp: whole = 9\nrule rest(who: character)\n  say "Zzz."\n'
    write("plain.rules", plain + "condition sick(who: character) once\n  every 1 hour\n    who.hp -= 1\n")
    write(
        "house.rules",
        """
        use "plain.rules"
        deck omens = [3, 3]
        replace condition sick(who: character, harm: whole = 1) once
          every 1 hour
            who.hp -= 1
          after 30 minutes
            who.hp -= harm
        rule catch(who: character)
          start sick(who, harm: omens())
        """,
    )
    write("ada.toml", "")
    load("house.rules").run("catch", {"who": "ada.toml"}, save=True)
    words = ["compare", "plain", "house", "rest", "who=ada.toml", "--wait", "1 hour", "--of", "who.hp", "--json"]
    plain, house = houserule(*words).json["sides"]
    assert (plain["mean"], house["mean"]) == (9 - 1, 9 - 1 - 3) and "ignored" not in house
    assert set(plain["ignored"]) == {"`harm` of `sick`", "the timer `after 30 minutes` of `sick`", "the deck `omens`"}


def test_ignoring_an_argument_is_an_option(write):
    write("one.rules", "rule hit() -> whole\n  return d2\n")
    write("two.rules", "rule hit(bonus: whole = 0) -> whole\n  return d2 + bonus\n")
    books = [(name, load(name)) for name in ("one", "two")]
    found = study(books, "hit", sweep=("bonus", "0..1"), ignore_unshared=True)
    assert [[it.mean for it in row] for row in found.odds] == [[1.5, 1.5], [1.5, 2.5]]
    with pytest.raises(HouseruleError, match="bonus"):
        study(books, "hit", {"bonus": 1})


def causes(name, arguments, **options):
    odds = load("more").odds(name, arguments, causes=True, **{"of": "victim.hp <= 0", "fractions": True, **options})
    return {it.name: (it.chance, {when.amount: p for when, p in it.when.outcomes.items()}) for it in odds.causes}


def test_causes_and_their_times():
    assert causes("torch", {"victim.hp": 2}, wait="1 turn") == {"torch": (0.5, {0: 1}), "burning": (0.5, {10: 1})}
    # From 3, only 1 and then 1 lasts to the second turn.
    assert causes("torch", {"victim.hp": 3}, wait="5 turns") == {"burning": (1, {10: F(3, 4), 20: F(1, 4)})}
    assert causes("torch", {"victim.hp": 0}) == {"(already so)": (1, {0: 1})}
    assert causes("hurt", {}, of="result == 2") == {"hurt": (0.5, {0: 1})}
    assert causes("torch", {"victim.hp": 2}, wait="1 turn", given="victim.hp < 0") == {
        "torch": (F(2, 3), {0: 1}),
        "burning": (F(1, 3), {10: 1}),
    }


def test_causes_sampled_and_as_csv(data, rows):
    found = data("odds", *TORCH, "--trials", "400", "--seed", "1")["causes"]
    assert {it["cause"] for it in found} == {"torch", "burning"}
    assert all(it["low"] < it["p"] < it["high"] and abs(it["p"] - 0.5) < 0.1 for it in found)
    assert rows("odds", *TORCH, "--csv")[1:] == ["yes,burning,10,0.5", "yes,torch,0,0.5"]


def test_a_clock_that_is_still_running(rows):
    [running] = load("more").odds("hex", of="victim.hp").running
    assert running.condition == "burning" and abs(running.share - 1 / 4) < 0.07
    assert rows("odds", "more", "hex", "--of", "victim.luck < 0")[-1].endswith(
        "trials: cursed (100%). More --wait may change these odds."
    )
    assert not load("more").odds("hurt", of="victim.hp").running


@pytest.mark.parametrize(
    ("words", "text"),
    [
        (["odds", *TORCH], "burning"),
        (["odds", *TORCH[:2], *TORCH[3:], "--sweep", "victim.hp=1..3"], "burning"),
        (["odds", "(n)d(s)", "--sweep", "n=1..3", "--sweep", "s=4,6"], "s=6"),
        (["compare", "base", "harsh", "more", "hurt", "--of", "result", "--of", "victim.hp"], "50.00%"),
    ],
)
def test_pictures(rows, words, text):
    rows(*words, "--plot", "it.svg")
    with open("it.svg", encoding="utf-8") as picture:
        assert f">{text}<" in picture.read()
