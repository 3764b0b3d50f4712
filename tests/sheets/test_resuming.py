"""A game that is saved and read again after every step is the same as one that stays in memory."""

from random import Random

import pytest
from generated_tables import EFFECTS, table_book
from houserule.interpreter import log, undo
from houserule.interpreter.state.snapshot import Character

NAMES = ["Ada", "Bo", "Cy", "Di"]


def step_for(random, game, away):
    """A function of the book, what stands for each name, and the keywords of a run."""
    who, other = random.choice(NAMES), random.choice(NAMES)
    present, time = [it for it in NAMES if it not in away], f"{random.choice([1, 4, 6, 15, 40])} seconds"
    rule = random.choice(["hurt", "hurt", "forget", "read", "summon"])
    joint = random.choice(["befriend", *(f"cast_{n}" for n in range(EFFECTS))])
    steps = [
        lambda book, at, **more: book.run(rule, {"who": at[who]}, **more),
        *[lambda book, at, **more: book.run(joint, {"who": at[who], "other": at[other]}, **more)] * 4,
        lambda book, at, **more: book.run("storm", **more),
        lambda book, at, **more: book.wait(time, **more),
        lambda book, at, **more: book.wait(time, {"it": at[who]}, **more),
        lambda book, at, **more: book.game(**{"back" if who in away else "away": [at[who]]}, **more),
    ]
    if game["round"]:
        steps += [lambda book, at, **more: book.next_turn(**more)] * 6 * bool(game["order"])
        steps += [lambda book, at, **more: book.end_fight(**more)]
        if who in game["order"]:
            steps += [lambda book, at, **more: book.rearrange(leave=[at[who]], **more)] * bool(game["order"][1:])
            steps += [lambda book, at, **more: book.rearrange(move={at[who]: 1}, **more)]
        elif who in present:
            steps += [lambda book, at, **more: book.fight([at[who]], **more)] * 2
    elif present:
        fighters = random.sample(present, min(3, len(present)))
        steps += [lambda book, at, **more: book.fight([at[it] for it in fighters], **more)] * 4
    return random.choice(steps)


@pytest.mark.parametrize("seed", range(4))
def test_a_saved_game_goes_on_as_it_would_in_memory(book, write, files, seed):
    random = Random(seed)
    table = book(table_book(random))
    sheets = {name: write(f"{name.lower()}.toml", "hp = 9\n").name for name in NAMES}
    write("game.toml", 'format = "game 1"\n')
    start = files()
    memory = table.wait(None, {name: Character(name, {"hp": 9}) for name in NAMES}).snapshot
    memory.has_game, game = True, {"round": 0}
    for number in range(25):
        named = {it.name: it for it in memory.characters.values()}
        step = step_for(random, game, [name for name, it in named.items() if it.identity in memory.away])
        kept, saved = step(table, named, game=memory, seed=number), step(table, sheets, game=".", seed=number)
        if saved.files:
            saved.save()
        assert (saved.dice, saved.game) == (kept.dice, kept.game), (number, saved.title)
        memory, game = kept.snapshot, kept.game
        on_disk = table.wait(None, sheets).characters
        assert (
            on_disk
            == table.wait(
                None, {it.name: it for it in memory.characters.values() if it.name in NAMES}, game=memory
            ).characters
        ), (number, saved.title)
    while log(".", last=1):
        undo(".")
    assert files() == start
