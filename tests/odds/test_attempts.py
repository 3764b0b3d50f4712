"""In a large book, checks that can't change the odds are left aside only if they must be, and that is said.

An attempt that is hopeless is given up early.
"""

import pytest
from houserule.interpreter import OddsError
from houserule.interpreter.solving import attempts
from houserule.interpreter.values.weights import TooMuchWork

RULES = """
    character
      hp: whole in 0..10 = 10
      a: whole = 0
      b: whole = 0
      c: whole = 0
      luck: number = 0
    rule ambush(victim: character, turns: whole, unlucky: whole = -1, harm: dice = d4)
      repeat turns times
        victim.a += d20
        victim.b += d20
        victim.c += d20
      victim.luck = 1 / (if victim.a + victim.b + victim.c > unlucky then 1 else 0)
      victim.hp -= roll(harm)
"""


@pytest.fixture
def rules(book, monkeypatch):
    monkeypatch.setattr(attempts, "_MANY_STEPS", 0)
    return book(RULES)


def test_checks_are_followed_where_that_is_little_work(rules):
    assert rules.odds("ambush", {"turns": 0}, of="victim.hp").caveat == ""


def test_otherwise_the_odds_are_exact_and_say_so(rules):
    odds = rules.odds("ambush", {"turns": 20, "unlucky": 60}, of="victim.hp")
    assert odds.outcomes == {6: 0.25, 7: 0.25, 8: 0.25, 9: 0.25}
    assert odds.method == "exact" and "weren't followed" in odds.caveat


def test_a_check_of_what_is_asked_about_is_always_followed(rules):
    with pytest.raises(OddsError, match="`hp` must be") as failed:
        rules.odds("ambush", {"turns": 20, "harm": "d11"}, of="victim.hp")
    assert failed.value.odds.errors[0].chance == pytest.approx(1 / 11)


def test_a_check_that_often_fails_is_not_passed_over(rules, monkeypatch):
    monkeypatch.setattr("houserule.interpreter.solving.finding.USUAL_WORK", 400_000)
    monkeypatch.setattr("houserule.interpreter.solving.sampling.USUAL_TRIALS", 100)
    with pytest.raises(OddsError, match="divides by zero"):
        rules.odds("ambush", {"turns": 20, "unlucky": 630}, of="victim.hp", seed=1)


WOUNDS = """
    character
      hp: whole = 0
    condition wound(victim: character, depth: whole) stacks
      every d100 seconds
        victim.hp -= depth
    rule maul(victim: character, wounds: whole)
      repeat wounds times
        start wound(victim, d100)
"""


def test_a_hopeless_attempt_is_given_up_early(book, monkeypatch):
    monkeypatch.setattr("houserule.interpreter.solving.sampling.USUAL_TRIALS", 10)
    monkeypatch.setattr(attempts, "follow", endless_work(shares := []))
    assert book(WOUNDS).odds("maul", {"wounds": 5}, of="victim.hp", wait="2 minutes").method == "sampled"
    assert shares[-1] < 0.1


def test_one_with_few_states_is_not(book, monkeypatch):
    monkeypatch.setattr("houserule.interpreter.solving.sampling.USUAL_TRIALS", 10)
    monkeypatch.setattr(attempts, "follow", endless_work(shares := []))
    book(WOUNDS.replace("d100 seconds", "d2 minutes")).odds("maul", {"wounds": 1}, of="victim.hp", wait="2 minutes")
    assert shares[-1] == 1


def endless_work(shares):
    """Stands in for the solver, and notes how far it is let go."""

    def follow(plan, fractions, work, progress, *_):
        for percent in range(101):
            shares.append(percent / 100)
            progress("Following every path", shares[-1])
        raise TooMuchWork

    return follow
