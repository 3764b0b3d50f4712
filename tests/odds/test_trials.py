"""However trials are sped up, each ends as playing the rules with its rolls would."""

import os
import sys
from collections import Counter
from random import Random

import pytest
from generated import QUESTIONS, generate
from houserule.interpreter import OddsError, RunError, load
from houserule.interpreter.runtime.runner import Runner, random_throw
from houserule.interpreter.solving import sampling
from houserule.interpreter.solving.trials.cores import shared_out
from houserule.interpreter.solving.trials.remembering import Remembering, Unsuited

forks = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux uses more than one core.")
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


class Following(Runner):
    """Plays the whole of the rules, and makes the rolls of a trail when it comes to them."""

    def __init__(self, trail):
        super().__init__(random_throw(Random(0).random))
        self.trail = trail[::-1]

    def roll(self, world, site, dice):
        return self.trail.pop()[1] if self.trail and self.trail[-1][0] == site else super().roll(world, site, dice)

    def faces(self, world, site, dice):
        return self.trail.pop()[1] if self.trail and self.trail[-1][0] == site else super().faces(world, site, dice)


@pytest.fixture
def sample_of(monkeypatch):
    """What would play a question's trials."""

    def caught(plan, *_):
        raise StopIteration(sampling._Sample(plan, 1000, Random(1), None, None))

    def sample_of(book, *arguments, **options):
        monkeypatch.setattr(sampling, "play_trials", caught)
        with pytest.raises(StopIteration) as stopped:
            book.odds(*arguments, trials=1, **options)
        return stopped.value.value

    return sample_of


def scenes(write, sample_of):
    question = '"' + " ".join(f"{{{part}}}" for part in QUESTIONS) + '"'
    for seed in range(12):
        yield sample_of(load(write("generated.rules", generate(seed))), "scene", of=question, wait="2 minutes")


def ends_as_played(sample, trials):
    for first in range(trials):
        tally, following = sample.batch(first), Following(sample.trial.trail)
        try:
            assert tally.counts == {sample.plan.play(following): 1}
        except RunError as error:
            assert list(tally.failures) == [error.message]
        assert not following.trail


def test_a_trial_ends_as_the_whole_rules_do(write, sample_of):
    for sample in scenes(write, sample_of):
        ends_as_played(sample, 10)


def test_a_trial_of_a_large_book_does_too(sample_of):
    question = '"{victim.hp} {victim.dead} {victim.blood_lost} {victim.penalty} {size(victim.wound)}"'
    blow = {"damage": "2d6", "type": "cutting"}
    ends_as_played(sample_of(load("gurps"), "hit", blow, of=question, wait="1 day"), 40)


def test_remembering_changes_no_trial(write, sample_of):
    compared = 0
    for sample in scenes(write, sample_of):
        sample.size = 60
        played = sample.batch(0)
        sample.random.seed(sample.seed)
        try:
            assert Counter(Remembering(sample.plan, sample.query, sample.random, None).results(60)) == played.counts
            assert not played.failures
            compared += len(played.counts) > 1
        except Unsuited:
            pass
    assert compared >= 3


def test_a_remembered_trial_that_never_ends_is_still_stopped(book, monkeypatch):
    monkeypatch.setattr("houserule.interpreter.values.limits.FIRINGS", 2000)
    rules = book("""
        character
          hp: whole = 5
        condition itching(victim: character) once
          every 1 minute
            victim.hp = d4
        rule itch(victim: character) -> whole
          start itching(victim)
          wait until victim.hp > 4
          return victim.hp
    """)
    with pytest.raises(OddsError, match="Timers have fired more than the limit"):
        rules.odds("itch", {"victim.hp": 1}, trials=100, seed=1)


def test_a_failure_that_ends_the_remembering_is_still_counted(book):
    rules = book("""
        character
          hp: whole = 5
        condition itching(victim: character) once
          after 1 minute
            victim.hp = 1 // (d50 - 1)
    """)
    failures = 0
    for seed in range(100):
        try:
            rules.odds("itching", of="victim.hp", wait="1 minute", trials=50, seed=seed)
        except OddsError as error:
            failures += round(50 * error.odds.errors[0].chance)
    assert 75 < failures < 125  # One in 50 of 5,000, give or take 10.


@forks
def test_a_rare_rule_that_is_written_late_changes_no_figure(book, monkeypatch):
    rules = book("""
        rule heap(size: whole) -> whole
          return (size)d6
        rule windfall(turns: whole) -> whole
          return if turns == 0 then heap(d3) else windfall(turns - 1)
        rule find() -> whole
          return heap(d3) + (if d500 == 1 then windfall(1) else 0)
    """)
    monkeypatch.setattr(sampling, "_BATCH_WORK", 2_000)
    monkeypatch.setattr(sampling, "_WORK_FOR_A_CORE", 1)
    found = []
    for cores in (1, 3):
        monkeypatch.setattr(sampling, "usable_cores", lambda cores=cores: cores)
        found.append(rules.odds("find", trials=2000, seed=1).outcomes)
    assert found[0] == found[1]


@forks
def test_a_seed_gives_the_same_figures_on_any_number_of_cores(book, monkeypatch):
    rules = book("""
        rule heap() -> whole
          require d50 > 1, "Unlucky."
          let total = 0
          repeat 5 times
            total += (min(9, total))d6 + d(d500)
          return total
    """)
    monkeypatch.setattr(sampling, "_BATCH_WORK", 5_000)
    monkeypatch.setattr(sampling, "_WORK_FOR_A_CORE", 1)
    found = []
    for cores in (1, 2, 3):
        monkeypatch.setattr(sampling, "usable_cores", lambda cores=cores: cores)
        with pytest.raises(OddsError) as failed:
            rules.odds("heap", trials=2000, seed=1)
        found.append(failed.value.odds.to_json())
    assert found[0] == found[1] == found[2]
    assert found[0]["trials"] == 2000


@forks
def test_jobs_are_shared_and_those_of_a_worker_that_dies_are_done_anyway():
    own = os.getpid()

    def work(job):
        if job == 3 and os.getpid() != own:
            os._exit(1)
        return job, os.getpid() == own

    assert list(shared_out(work, range(6), 2)) == [(job, job != 1) for job in range(6)]


def test_a_default_is_blind_to_conditions_in_a_trial_too(book, tmp_path):
    rules = book("""
        character
          might: whole = 10
          hp: whole = might + d2
          was_weak: whole = if self has weak then 1 else 0
        condition weak(victim: character) once
          modify victim.might -= 5
        rule look(victim: character) -> whole
          return victim.hp + 100 * victim.was_weak + 1000 * victim.might
    """)
    (sheet := tmp_path / "ada.toml").write_text('[[conditions]]\nname = "weak"\n')
    for how in ({"exact": True}, {"trials": 100, "seed": 1}):
        assert set(rules.odds("look", {"victim": sheet}, **how).outcomes) == {5011, 5012}
