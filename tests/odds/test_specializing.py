"""Cutting a book down to what one call can do changes no odds. It proves checks safe, and only those that are."""

import os
from random import Random

import pytest
from generated import QUESTIONS, generate
from generated_games import GAME_QUESTIONS, generate_game
from houserule.interpreter import OddsError, load
from houserule.interpreter.solving import attempts

BOOKS = int(os.environ.get("HOUSERULE_GENERATED_BOOKS", "5"))

# A check on `n` is too much work to follow: it depends on three long sums.
RULES = """
    character
      hp: whole = 10
      a: whole = 0
      b: whole = 0
      c: whole = 0
      spare: number = 0
      level: whole in 0..9 = 0
    table depth(n: whole) -> whole by n
      | n   | depth |
      | 1-3 | 1     |
      | 4-9 | 2     |
    condition ache(victim: character, n: whole) once
      every n minutes
        victim.spare += 1
    rule ambush(victim: character, shift: whole)
      repeat 20 times
        victim.a += d20
        victim.b += d20
        victim.c += d20
      let n = shift + (if victim.a + victim.b + victim.c > 630 then d4 else 2)
      {check}
      victim.hp -= d2
"""
CHECKS = [
    ("victim.spare = 12 / n", -1, "divides by zero"),
    ("start ache(victim, n)", -1, "must be above zero"),
    ("victim.level = n", 6, "`level` must be"),
    ("victim.spare = depth(n)", 6, "no row for 10"),
    ("victim.spare = (n)d6", -2, "Can't roll -1 dice"),
    ("victim.spare = d(n)", -1, "sides, not 0"),
    ("victim.spare = [5, 6, 7, 8][n]", 1, "no item 5"),
    ("victim.spare = sqrt(n)", -2, "no square root"),
    ("victim.spare = clamp(1, 0, n)", -2, "least is above the most"),
    ('require n < 5, "Too many."', 1, "Too many"),
]


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(attempts, "_MANY_STEPS", 0)
    monkeypatch.setattr("houserule.interpreter.solving.finding.USUAL_WORK", 100_000)
    monkeypatch.setattr("houserule.interpreter.solving.sampling.USUAL_TRIALS", 200)


@pytest.mark.parametrize(("check", "unsafe", "message"), CHECKS)
def test_a_check_is_proved_safe_unless_it_can_fail(book, large, check, unsafe, message):
    odds = book(text := RULES.replace("{check}", check)).odds("ambush", {"shift": 0}, of="victim.hp")
    assert (odds.method, odds.caveat, odds.outcomes) == ("exact", "", {8: 0.5, 9: 0.5})
    with pytest.raises(OddsError, match=message):
        book(text).odds("ambush", {"shift": unsafe}, of="victim.hp", seed=1)


def test_a_timer_that_is_due_as_the_wait_ends_still_fires(book, large):
    rules = book("""
        character
          hp: whole = 10
        condition poison(victim: character, delay: time) once
          after delay
            victim.hp -= 1
        rule sting(victim: character, rest: time = 0 minutes)
          start poison(victim, (d2 + 1) minutes)
          if rest > 0 minutes
            wait rest
    """)

    def hurt(wait, **arguments):
        attempts._SHAPES.clear()
        return rules.odds("sting", arguments, of="victim.hp", wait=wait).outcomes.get(9, 0)

    assert [hurt(f"{it} minutes") for it in (1, 2, 3)] == [0, 0.5, 1]
    assert hurt("1 minute", rest="1 minute") == 0.5


def test_a_modifier_with_a_fixed_amount_counts_only_where_its_condition_began(book, large):
    rules = book("""
        character
          move: whole = 6
        condition lame(victim: character) once
          modify victim.move -= 2
        rule trip(victim: character)
          if d4 == 1
            start lame(victim)
    """)
    assert rules.odds("trip", of="victim.move").outcomes == {4: 0.25, 6: 0.75}


def test_an_answer_is_taken_by_a_question_that_is_cut_away(book, large):
    rules = book("""
        character
          hp: whole = 10
        rule jab(victim: character, times: whole) -> whole
          return d2 + (if times > 0 and (ask "Again?" else no) then 1 else 0)
    """)
    assert rules.odds("jab", {"times": 0}, answers=["again=yes"]).outcomes == {1: 0.5, 2: 0.5}
    assert rules.odds("jab", {"times": 1}, answers=["again=yes"]).outcomes == {2: 0.5, 3: 0.5}


def test_a_blow_to_the_head_is_exact_with_every_check():
    # With no armor, each point of the roll costs one hit point.
    odds = load("gurps").odds("hit", {"damage": "2d6", "type": "bullet", "location": "head"}, of="victim.hp")
    assert (odds.method, odds.caveat) == ("exact", "")
    assert odds.outcomes == pytest.approx({10 - total: (6 - abs(total - 7)) / 36 for total in range(2, 13)})


class TooLong(Exception):
    pass


def give_up_early(doing, share):
    if share > 0.005:
        raise TooLong


def found(book, rule, arguments, many_steps, monkeypatch, **options):
    monkeypatch.setattr(attempts, "_MANY_STEPS", many_steps)
    attempts._SHAPES.clear()
    try:
        odds = book.odds(rule, arguments, fractions=True, progress=give_up_early, **options)
    except OddsError as error:
        odds = error.odds
    return [(row.text, row.chance) for row in odds.rows], sum(it.chance for it in odds.errors)


@pytest.mark.parametrize(("text_of", "questions"), [(generate, QUESTIONS), (generate_game, GAME_QUESTIONS)])
def test_random_books_have_the_same_odds(text_of, questions, write, monkeypatch):
    monkeypatch.setattr(attempts, "_FIRST_SHARE", 1)
    compared = 0
    for seed in range(BOOKS):
        book, random = load(write("generated.rules", text_of(seed))), Random(seed)
        calls = [("scene", {})] * 2 + [
            (it, {"n": random.randrange(3)}) for it in ("step_3", "chart") if text_of is generate
        ]
        for rule, arguments in calls:
            question = random.choice([it for it in questions if rule == "scene" or it.startswith("victim")])
            options = {"of": f'"{{{question}}}"', "wait": random.choice([None, "1 minute", "2 minutes"])}
            try:
                plain, specialized = (found(book, rule, arguments, it, monkeypatch, **options) for it in (10**9, 0))
            except TooLong:
                continue
            assert specialized == plain, seed
            compared += 1
    assert compared > BOOKS
