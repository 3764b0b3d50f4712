"""Paths that are taken in lockstep give the odds that plain counting does."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb

import pytest
from brute_force import every_path
from houserule.interpreter import RunError
from houserule.interpreter.solving import paths
from houserule.interpreter.solving.results import OddsError
from houserule.interpreter.solving.transitions import Transition

RULES = """
    character
      hp: whole = 4
      luck: whole = 1
    condition sick(victim: character, bouts: whole = 0) once
      every 2 minutes
        if d3 > victim.luck
          bouts += 1
          victim.hp -= bouts
        if bouts == 2
          stop
    condition nursed(victim: character) once
      every 3 minutes
        victim.hp = min(4, victim.hp + d2)
    rule ill(victim: character, other: character) -> whole
      start sick(victim)
      start nursed(victim)
      wait 7 minutes
      return victim.hp
    rule either(victim: character, other: character) -> whole
      repeat 3 times
        let target = if d2 == 1 then victim else other
        target.hp -= d2 + target.hp // 4
      return 10 * victim.hp + other.hp
    rule share(victim: character, other: character) -> whole
      let parts = d3 - 1
      victim.hp = if parts == 0 then 9 else 6 // parts
      return soaked(victim) + soaked(other)
    rule soaked(who: character) -> whole
      let total = 0
      repeat 2 times
        if d2 + who.hp > 5
          total += 1
      return total
    rule search(victim: character, other: character) -> whole
      let found = 0
      for room in 1..d3
        if d3 == room
          return 100 + found
        if d2 == 1
          break
        found += room
      return found
    rule delayed(victim: character, other: character) -> whole
      start sick(victim)
      wait d3 minutes
      start sick(other)
      wait 2 minutes
      return 10 * victim.hp + other.hp
    rule climb(victim: character, other: character) -> whole
      let height = 1
      repeat 3 times
        if d2 == 1
          height += (height // 3 + 1)d2
        else
          height = max(0, height - d2)
      return height
    rule tries(victim: character, other: character) -> whole
      let count = 0
      while victim.hp > 0
        count += 1
        victim.hp -= d2
      return count
"""


@pytest.fixture
def no_graph(monkeypatch):
    monkeypatch.delattr(paths, "_Graph")


@pytest.mark.parametrize("rule", ["ill", "either", "share", "search", "delayed", "climb", "tries"])
def test_lockstep_equals_brute_force(rule, book, no_graph):
    rules = book(RULES)
    results, _, _ = every_path(lambda throw: rules.run(rule, throw=throw).result, 600)
    assert rules.odds(rule, fractions=True).outcomes == results
    assert rules.odds(rule).outcomes == pytest.approx({value: float(it) for value, it in results.items()}, rel=1e-13)


WIDE = """
    character
      hp: whole = 4
    rule summed(victim: character) -> whole
      let total = d20
      total += d20
      return total
    rule soaked(victim: character) -> whole
      let damage = 3 * d20
      return max(0, min(50, damage - d20)) // 2
    rule twice(victim: character) -> whole
      let damage = d20
      return damage * (damage - d20)
    rule apart(victim: character) -> whole
      let first = d20
      let second = d20
      return if mod(first, 3) == second // 7 then first // 5 else mod(second, 4)
    rule better(victim: character) -> whole
      let first = d20 - 3
      return max(first, d20, 2)
    rule worse(victim: character) -> whole
      let first = 2 * d20
      return min(d20, first)
    rule kept(victim: character) -> whole
      let first = d20
      let second = d20
      if first - second > 3
        return first
      return 0
    rule again(victim: character) -> whole
      let attack = d20
      let defence = d10
      if defence == 10
        defence += d4
      if attack == 1
        return d2
      return attack + 2 - defence
    rule open(victim: character) -> whole
      let attack = d20
      let defence = d10
      if defence == 10
        defence += d4
      return max(0, attack + 2 - defence)
    rule critical(victim: character) -> whole
      let attack = d10
      let damage = d4
      if attack >= victim.hp + 4
        damage += d4
      if attack == 10
        damage += 10
      return damage
    rule guarded(victim: character) -> whole
      let bonus = if d2 == 1 then none else d4
      let damage = d6
      if bonus == none
        return damage
      if bonus > 2
        damage += d2
      return damage
    rule changed(victim: character) -> whole
      let attack = d10
      let damage = d4
      victim.hp -= damage
      if attack > victim.hp + 4
        attack = 0
      let more = d3
      attack -= 2
      if attack > 0
        return more
      return -more
"""


@pytest.mark.parametrize(
    "rule",
    [
        "summed",
        "soaked",
        "twice",
        "apart",
        "better",
        "worse",
        "kept",
        "again",
        "open",
        "critical",
        "guarded",
        "changed",
    ],
)
def test_rolls_that_make_many_rows_equal_brute_force(rule, book, no_graph):
    """In `critical` the tests can be made before the damage is rolled, and in `changed` they can't."""
    rules = book(WIDE)
    results, _, _ = every_path(lambda throw: rules.run(rule, throw=throw).result, 600)
    assert rules.odds(rule, fractions=True).outcomes == results


def test_a_wide_roll_is_forgotten_before_the_next(book):
    """Held together, the two would make a hundred million states."""
    rules = book("""
        rule swing() -> whole
          let attack = d10000
          let damage = d10000
          if attack > 7500
            damage = 0
          return damage
    """)
    assert rules.odds("swing", fractions=True).outcomes[1000] == Fraction(3, 4) / 10_000


def test_a_loop_of_exploding_dice_loses_next_to_nothing(book, no_graph):
    """A `d2!` is 2n + 1 after n explosions. So ten of them have a negative binomial distribution."""
    odds = book("""
        character
          hp: whole = 0
        rule burn(victim: character) -> whole
          repeat 10 times
            victim.hp -= d2!
          return victim.hp
    """).odds("burn")
    for n in range(40):
        assert odds.outcomes[-10 - 2 * n] == pytest.approx(comb(n + 9, n) / 2 ** (n + 10), rel=1e-9)
    assert 0 < odds.unresolved < 1e-12


def test_long_weights_become_floats(book, no_graph):
    """Each toss is even, but out of so many ways that no float could hold their product."""
    odds = book("""
        rule coins() -> whole
          let heads = 0
          for turn in 1..120
            let toss = mod((turn)d10cs>5, 2)
            heads = min(999, heads + toss)
          return heads + mod(d(2 * heads + 2), 2)
    """).odds("coins", exact=True)
    assert odds.outcomes[60] == pytest.approx(comb(121, 60) / 2**121, rel=1e-11)


@pytest.mark.parametrize("turns", [1, 2, 7, 500])
@pytest.mark.parametrize("fractions", [False, True])
def test_repeated_sums_are_binomial(turns, fractions, book, no_graph):
    rules = book("""
        rule hits(turns: whole) -> whole
          let total = 0
          repeat turns times
            total += if d3 == 1 then 5 else -2
          return total
    """)
    expected = {7 * n - 2 * turns: Fraction(comb(turns, n) * 2 ** (turns - n), 3**turns) for n in range(turns + 1)}
    found = rules.odds("hits", {"turns": turns}, fractions=fractions).outcomes
    assert found == (expected if fractions else pytest.approx({n: float(it) for n, it in expected.items()}, rel=1e-11))


def test_a_sum_of_uneven_turns_in_floats(book):
    """Each turn is solved as a graph, and gives 0, 1 or 3 evenly."""
    rules = book("""
        rule prize() -> whole
          let face = 4
          while face == 4
            face = d4
          return if face == 3 then 3 else face - 1
        rule total() -> whole
          let sum = 0
          repeat 7 times
            sum += prize()
          return sum
    """)
    ways = Counter(map(sum, product([0, 1, 3], repeat=7)))
    assert rules.odds("total").outcomes == pytest.approx({total: it / 3**7 for total, it in ways.items()}, rel=1e-12)


def test_a_failure_has_its_dice_though_an_earlier_call_of_its_rule_is_dropped(book):
    rules = book("""
        character
          gold: whole = 0
        rule luck() -> whole
          return d1000
        rule ratio(victim: character) -> whole
          victim.gold += luck()
          return 60 // (luck() - 777)
    """)
    with pytest.raises(OddsError) as caught:
        rules.odds("ratio")
    [(_, error)] = caught.value.odds.errors
    assert error.dice[1:] == [777]


def test_a_failure_after_lockstep_has_its_dice(book):
    rules = book("""
        rule best() -> whole
          return max(d6, d6) + d4
        rule ratio() -> whole
          return 60 // (best() - 2)
    """)
    with pytest.raises(OddsError) as caught:
        rules.odds("ratio", fractions=True)
    [(chance, error)] = caught.value.odds.errors
    assert (chance, error.dice) == (Fraction(1, 144), [1, 1, 1])
    with pytest.raises(RunError, match="divides by zero"):
        rules.run("ratio", dice=error.dice)


REPEATED = """
    character
      hp: whole = 5
      luck: whole = 1
      scars: whole = 0
    condition sick(victim: character, bouts: whole = 0) once
      every 1 minute
        if d2 > victim.luck - bouts
          victim.hp = max(0, victim.hp - 1)
        bouts = mod(bouts + victim.hp, 2)
    condition lucky(victim: character) once
      after 4 minutes
        victim.luck = 2
    condition frail(victim: character) once
      every 1 minute
        victim.hp = max(0, victim.hp - d2 + 1)
        if victim.hp == 0
          victim.scars = 1
    rule ill(victim: character, other: character) -> whole
      start sick(victim)
      wait 8 minutes
      return victim.hp
    rule relieved(victim: character, other: character) -> whole
      start sick(victim)
      start lucky(victim)
      wait 8 minutes
      return victim.hp
    rule scarred(victim: character, other: character) -> whole
      start frail(victim)
      wait 8 minutes
      return victim.hp + 10 * victim.scars
    condition dizzy(victim: character, turns: whole = 0) once
      every 1 minute
        turns = mod(turns + d2, 3)
        victim.hp = mod(victim.hp + turns, 2)
    rule either_first(victim: character, other: character) -> whole
      if d2 == 1
        start dizzy(victim)
      start sick(victim)
      start dizzy(victim)
      wait 4 minutes
      return victim.hp
    rule shared(victim: character, other: character) -> whole
      let worst = 0
      repeat 4 times
        worst = max(worst, hurt(victim) + hurt(other))
      return 100 * worst + 10 * victim.hp + other.hp
    rule hurt(who: character) -> whole
      who.hp = clamp(who.hp - d2 + 1, 3, 5)
      return 5 - who.hp
    rule swapped(victim: character, other: character) -> whole
      let high = 0
      let low = 0
      repeat 4 times
        let face = d3
        if face > high
          let gain = face - high
          low = high
          high += gain
        else
          low = max(low, face)
      return 10 * high + low
"""


@pytest.mark.parametrize("rule", ["ill", "relieved", "scarred", "either_first", "shared", "swapped"])
def test_a_call_that_is_repeated_equals_brute_force(rule, book, no_graph, monkeypatch):
    """`relieved` changes a field that the block reads, and `scarred` comes late to a field that it writes.

    In `either_first`, a condition's number is one kind's on some paths and another's on the rest.
    """
    rules, taken, result = book(REPEATED), [], Transition.result
    monkeypatch.setattr(Transition, "result", lambda *given: taken.append(rule) or result(*given))
    results, _, _ = every_path(lambda throw: rules.run(rule, throw=throw).result, 600)
    assert rules.odds(rule, fractions=True).outcomes == results
    assert rules.odds(rule).outcomes == pytest.approx({value: float(it) for value, it in results.items()}, rel=1e-13)
    assert bool(taken) == (rule != "swapped")
