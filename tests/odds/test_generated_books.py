"""On random books, following every path, playing every sequence of faces and sampling all agree."""

import os
from random import Random

import pytest
from brute_force import TooManyPaths, every_path
from generated import QUESTIONS, generate
from generated_games import GAME_QUESTIONS, generate_game
from houserule.interpreter import RunError, load
from houserule.interpreter.solving.lockstep import Lockstep
from houserule.interpreter.solving.results import OddsError

BOOKS = int(os.environ.get("HOUSERULE_GENERATED_BOOKS", "24"))
KINDS = {"characters": (generate, QUESTIONS), "game": (generate_game, GAME_QUESTIONS)}
# Books with a fight take longer to play.
EXACT_BOOKS = {"characters": BOOKS, "game": BOOKS // 3}
SAMPLED_BOOKS = {"characters": 2 * BOOKS, "game": BOOKS // 5}


def odds_with_errors(book, *arguments, **options):
    try:
        return book.odds(*arguments, **options)
    except OddsError as error:
        return error.odds


def with_question(kind, seed, write):
    """The book, with a rule that plays the scene and gives the question as text, for brute force."""
    text_of, questions = KINDS[kind]
    parts = Random(seed).sample(questions, 1 + seed % 5)
    question = '"' + " ".join(f"{{{part}}}" for part in parts) + '"'
    asking = f"""
rule asked(victim: character, other: character) -> text
  let result = scene(victim, other)
  wait 2 minutes
  return {question}
"""
    return load(write("generated.rules", text_of(seed) + asking)), question


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.parametrize("kind", KINDS)
def test_exact_odds_equal_brute_force(kind, batch, write, monkeypatch):
    if batch == 3:  # Most would otherwise never come to a graph.
        monkeypatch.setattr(Lockstep, "solve", lambda *arguments: None)
    compared = 0
    for seed in range(batch, EXACT_BOOKS[kind], 4):
        book, question = with_question(kind, seed, write)
        try:
            results, errors, _ = every_path(lambda throw, book=book: book.run("asked", throw=throw).result, 600)
        except TooManyPaths:
            continue
        odds = odds_with_errors(book, "scene", of=question, wait="2 minutes", fractions=True)
        found = {}
        for row in odds.rows:
            found[row.text] = found.get(row.text, 0) + row.chance
        assert found == results, seed
        assert sum(failed.chance for failed in odds.errors) == sum(errors.values()), seed
        for _, error in odds.errors[:5]:
            with pytest.raises(RunError) as replayed:
                book.run("asked", dice=error.dice)
            assert replayed.value.message == error.message, seed
        compared += 1
    assert compared >= EXACT_BOOKS[kind] // 24


def give_up_early(doing, share):
    if share > 0.02:
        raise TooManyPaths


@pytest.mark.parametrize("kind", KINDS)
def test_sampling_agrees_within_its_interval(kind, write):
    inside = total = 0
    for seed in range(SAMPLED_BOOKS[kind]):
        book, question = with_question(kind, seed, write)
        try:
            exact = odds_with_errors(book, "scene", of=question, wait="2 minutes", progress=give_up_early)
        except TooManyPaths:
            continue
        likely = {value: chance for value, chance in exact.outcomes.items() if 0.01 < chance < 0.99}
        if likely:
            sampled = odds_with_errors(book, "scene", of=question, wait="2 minutes", trials=1000, seed=seed)
            assert set(sampled.outcomes) <= set(exact.outcomes), seed
            for value, chance in likely.items():
                low, high = sampled.interval(sampled.outcomes.get(value, 0))
                inside, total = inside + (low <= chance <= high), total + 1
                assert abs(sampled.outcomes.get(value, 0) - chance) < 0.07, seed
    assert total > SAMPLED_BOOKS[kind] * 5 // 12
    assert inside / total > 0.88


@pytest.mark.parametrize("rule", ["maybe", "again", "step_1"])
def test_one_rule_equals_brute_force(rule, write):
    """A whole scene often has too many paths to play; one rule seldom has."""
    compared = 0
    for seed in range(BOOKS):
        book = load(write("generated.rules", generate(seed)))

        def play(throw, book=book):
            run = book.run(rule, {"n": 2}, throw=throw)
            return f"{'none' if run.result is None else run.result} {run.characters['victim']['hp']}"

        try:
            results, _, _ = every_path(play, 200)
        except TooManyPaths:
            continue
        assert (
            odds_with_errors(book, rule, {"n": 2}, of='"{result} {victim.hp}"', fractions=True).outcomes == results
        ), seed
        compared += 1
    assert compared >= BOOKS // 3
