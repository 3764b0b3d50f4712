"""`assorted_with_icepool.py NAME` finds the odds of one of assorted.rules as a practised user of icepool would."""

import sys
from functools import cache
from itertools import pairwise

from icepool import Die, MultisetEvaluator, Order, Pool, UnsupportedOrder, Vector, d, d4, d6, d8, d10, d12, d20, highest
from icepool import map as step
from report import report


def contest():
    hit, armour = Die({0: 3, 1: 2}), 2 @ d6
    return ((14 @ hit - 9 @ hit).clip(0, None) @ d8 - armour).clip(0, None)


def point_buy():
    return 30 @ d6.highest(4, 3).map(lambda score: score - 8 if score <= 13 else 5 + 2 * (score - 13))


def barrage():
    shot = ((d6 >= 3) & (d6 >= 4) & (d6 < 5)).if_else(d(3), 0).simplify()

    def take(state, damage):
        kills, wounds = state
        return (kills + 1, 0) if wounds + damage >= 3 else (kills, wounds + damage)

    return step(take, Die([(0, 0)]), shot, star=False, repeat=30).marginals[0]


def heist():
    def scene(state, best):
        progress, alarm = state
        if progress >= 12 or alarm >= 8:
            return state
        if best == 6:
            return progress + 2, max(0, alarm - 1)
        return (progress + 1, alarm + 1) if best >= 4 else (max(0, progress - 2), alarm + 2)

    best = d6.highest(3, 1).map({1: 3, 2: 3, 5: 4}).simplify()
    return step(scene, Die([(0, 0)]), best, star=False, repeat="inf").marginals[0]


def plunder():
    return (2 @ d4) @ Die([d10, 3 @ d6 + 5, 4 * d12, 100], times=[9, 7, 3, 1]).simplify()


def venom():
    mended = 2 @ d4

    @cache
    def worsen(hp, poisoned):
        hurt = (hp - d6).clip(0, None).map(lambda left: (left, True))
        return Die([(hp, False), hurt], times=[3, 17]) if poisoned else (hp, False)

    @cache
    def mend(hp, poisoned):
        return (hp + mended).clip(None, 40).map(lambda left: (left, poisoned)) if hp else (hp, poisoned)

    state = Die([(40, True)])
    for doses in (4, 5, 4, 5):
        state = state.map(worsen, star=True, repeat=doses).map(mend, star=True)
    return state.marginals[0]


class Gaps(MultisetEvaluator):
    def initial_state(self, order, *_, **__):
        if order != Order.Ascending:
            raise UnsupportedOrder
        return 0, 0

    def next_state(self, state, order, face, count):
        widest, last = state
        return (max(widest, face - last) if last else 0, face) if count else state

    def final_outcome(self, state, *_, **__):
        return state[0]


def gaps():
    return Gaps().evaluate(d12.pool(8))


def wild_swing():
    ace = {die: die.explode(depth=12) for die in (d6, d8, d10)}
    plain = ace[d10] + ace[d8]
    hit, raised = (((damage - 7) // 4).clip(0, 4) for damage in (plain, plain + ace[d6]))
    return highest(ace[d8], ace[d6]).map(lambda attack: 0 if attack < 5 else hit if attack < 9 else raised)


def trek():
    def day(state, change):
        weather = max(1, min(5, state[0] + change))
        return weather, state[1] + 5 - weather

    return step(day, Die([(3, 0)]), d(3) - 2, star=False, repeat=60).marginals[1]


def twenty_one():
    hand = Die([0]).map(lambda total: total + d10 if total < 17 else total, repeat=17)
    hand = hand.map(lambda total: 0 if total > 21 else total).simplify()
    return hand - hand


def paragon():
    def add(state, score):
        return max(state[0], score), state[1] + score

    scores = step(add, Die([(0, 0)]), d6.highest(4, 3), star=False, repeat=6)
    return scores.map(lambda best, total: best if total >= 70 else 0, star=True)


def dwindle():
    kept = Die({0: 1, 1: 2})
    left = cache(lambda dice: dice @ kept)
    dice, ended = Die([25]), [0]
    for _ in range(39):
        dice = dice.map(left, star=False)
        ended.append(dice.probability(0))
    return {rounds: now - before for rounds, (before, now) in enumerate(pairwise([*ended, 1]), 1)}


def iaijutsu():
    die = d10.explode(depth=12)
    return (die.highest(6, 3) - die.highest(5, 3)).map(lambda lead: max(0, lead) // 5)


def open_ended():
    roll = d(100).explode(range(96, 101), depth=1)
    return ((roll + 40 - roll) // 10).map(lambda tens: 0 if tens < 0 else tens + d10)


def all_at_once():
    plain = 8 @ d6
    damage = Die([0, plain, plain + plain], times=[1, 18, 1])
    return Die([damage // 2, damage], times=[9, 11])


def product():
    return (4 @ d10) * (3 @ d8) // (2 @ d4)


def three_sums():
    return Pool([10 @ d10, 8 @ d12, 5 @ d20]).keep([-1, 0, 1]).sum()


def outpaced():
    return (d20 + 3).map(lambda mine: 8 @ (d20 + 1 > mine))


def burn():
    return 40 - 10 @ ((2 @ d6.explode(depth=14) - 2).clip(0, None) // 3)


def held_set():
    return d6.pool(5).largest_count().map(lambda held: held + (5 - held) @ (d6 == 6), repeat=2)


def mixed_pools():
    return Pool([d6, d8, d8, d10, d12]).highest(2).sum() - Pool([d8, d8, d10, d10]).highest(2).sum()


def many_pairs():
    return (d10.pool(20) // 2).size()


def hand_range():
    return d20.pool(10).keep([-1, ..., 1]).sum()


def middle_die():
    return d20.pool(11).middle().sum()


def glitch():
    die = d6.map(lambda face: Vector([int(face >= 5), int(face == 1)]))
    return (24 @ die).map(lambda hits, ones: -1 - hits if ones > 6 else hits, star=True)


def marked_tens():
    def die(is_marked):
        return d10.map(lambda face: Vector([int(face >= 6), int(face == 10), int(is_marked and face == 10)]))

    def result(hits, tens, marked):
        return hits + 2 * (tens // 2) + (100 if tens >= 2 and marked else 0)

    return (8 @ die(False) + 3 @ die(True)).map(result, star=True)


def usage_die():
    uses = Die([0])
    for sides in (12, 10, 8, 6, 4):
        uses = (uses + (d(sides) > 2).explode([True], depth=100) + 1).clip(None, 100)
    return uses


def levels():
    hp = Die([10])
    for level in range(2, 21):
        hp = highest(hp + 1, level @ d10)
    return hp


report(lambda: dict(globals()[sys.argv[1]]().items()))
