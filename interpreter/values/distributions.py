"""The exact distribution of dice, worked out whole rather than by listing the rolls.

Exploding dice are followed until under 1e-15 of the chance is left, and the weights then add up to just under their
total. weights.py has the arithmetic.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce
from itertools import combinations_with_replacement, count, takewhile
from math import comb, factorial, prod

from .dice import KEEPS, Dice, Group, Pool, Suffix, keep_or_score
from .limits import Failure
from .weights import (
    MOST_WORK,
    TAIL,
    TooMuchWork,
    Weights,
    Work,
    add,
    certain,
    followed_by,
    map_values,
    mixture,
    sum_of_kinds,
    sum_of_like,
)


@lru_cache(maxsize=2048)
def totals(dice: Dice, most_work: int = MOST_WORK) -> Weights[int]:
    return _totals(dice, Work(most_work))


def _totals(dice: Dice, work: Work) -> Weights[int]:
    parts = [certain(dice.bonus)] if dice.bonus or not dice.terms else []
    many: list[tuple[int, Weights[int]]] = []
    for factor, pool in dice.terms:
        if len(dice.terms) > 1 and _is_many_small_dice(pool, factor):
            many.append((pool.size, map_values(like_dice(pool, work)[0], factor.__mul__)))
        else:
            own = _pool_totals(pool, work)
            parts.append(own if factor == 1 else map_values(own, factor.__mul__))
    parts += [sum_of_kinds(many, work)] if many else []
    return reduce(lambda first, second: add(first, second, work), parts)


def _is_many_small_dice(pool: Pool, factor: int) -> bool:
    """Whether the totals of several such pools are quicker found together than apart."""
    if isinstance(pool.sides, Group) or pool.explodes or any(it.name in KEEPS for it in pool.suffixes):
        return False
    return 0 < abs(factor) * (pool.faces[-1] - pool.faces[0]) < 3 * pool.size and pool.size >= 25


@lru_cache(maxsize=256)
def kept_faces(dice: Dice, most_work: int = MOST_WORK) -> Weights[tuple[int, ...]]:
    work = Work(most_work)
    return _join_all((_hands(pool, work) for _, pool in dice.terms), work)


def extreme(dice: Dice, highest: bool) -> int:
    return dice.bonus + sum(factor * _extreme(pool, highest == (factor > 0)) for factor, pool in dice.terms)


def _extreme(pool: Pool, top: bool) -> int:
    if isinstance(pool.sides, Group):
        if all(suffix.name != "cs" for suffix in pool.suffixes):
            ends = [extreme(part, top) for part in pool.sides.parts]  # Fails if one of them has no end.
            if len(ends) > 1:
                return sum(reduce(lambda values, suffix: keep_or_score(suffix, values), pool.suffixes, ends))
    elif not pool.suffixes:
        return pool.size * pool.faces[-1 if top else 0]
    elif pool.explodes and pool.size and (top or _explodes_downwards(pool)):
        raise Failure(f"`{pool}` explodes, so it has no {'highest' if top else 'lowest'} roll.")
    try:
        return (max if top else min)(totals(Dice(((1, pool),))).ways)
    except TooMuchWork:
        raise Failure(f"`{pool}` has too many outcomes to find its highest or lowest.") from None


def _explodes_downwards(pool: Pool) -> bool:
    below_zero = list(takewhile(lambda face: face < 0, pool.faces))
    return any(suffix.name[0] == "!" and any(map(suffix.takes, below_zero)) for suffix in pool.suffixes)


# Pools


def _given(die: Weights[int], suffix: Suffix, taken: bool) -> Weights[int]:
    """The die, given that the suffix takes its face; or given that it doesn't."""
    ways = {face: weight for face, weight in die.ways.items() if suffix.takes(face) == taken}
    return Weights(ways, sum(ways.values()))


def _fresh(pool: Pool, work: Work) -> Weights[int]:
    work.spend(50 * len(pool.faces))
    faces = pool.faces
    return Weights(dict.fromkeys(faces, 1) if type(faces) is range else dict(Counter(faces)), len(faces))


def _one_die(die: Weights[int], suffix: Suffix, fresh: Weights[int], work: Work) -> Weights[int]:
    """A die after a suffix that treats each die alone."""
    if suffix.name in ("min", "max", "cs"):
        return map_values(die, suffix.score)
    if suffix.name == "!!":
        further = _chain(fresh, suffix, certain, work)
        return followed_by(die, lambda it: map_values(further, it.__add__) if suffix.takes(it) else certain(it), work)
    again = fresh if suffix.name == "ro" else _given(fresh, suffix, False)
    return followed_by(die, lambda it: again if suffix.takes(it) else certain(it), work)


def _chain(fresh: Weights[int], suffix: Suffix, worth: Callable[[int], Weights[int]], work: Work) -> Weights[int]:
    """The sum of what a further die, and those that it brings in turn, are worth."""
    going, ending = (
        followed_by(Weights(_given(fresh, suffix, side).ways, fresh.total), worth, work) for side in (True, False)
    )
    parts = []
    so_far = certain(0)
    while sum(so_far.ways.values()) * TAIL * 10 > so_far.total:
        parts.append((1, add(so_far, ending, work)))
        so_far = add(so_far, going, work)
    return mixture(parts, 1, work)


def _worth(die: Weights[int], suffixes: tuple[Suffix, ...], fresh: Weights[int], work: Work) -> Weights[int]:
    """What one die adds to the total, with the dice that it brings, where nothing is kept or dropped."""
    for position, suffix in enumerate(suffixes):
        if suffix.name != "!":
            die = _one_die(die, suffix, fresh, work)
            continue

        def worth(value: int, later: tuple[Suffix, ...] = suffixes[position + 1 :]) -> Weights[int]:
            return _worth(certain(value), later, fresh, work)

        further, takes = _chain(fresh, suffix, worth, work), suffix.takes
        return followed_by(die, lambda it: add(worth(it), further, work) if takes(it) else worth(it), work)  # noqa: B023
    return die


def _pool_totals(pool: Pool, work: Work) -> Weights[int]:
    if isinstance(pool.sides, Group):
        return _group_totals(pool, pool.sides, work)
    fresh = _fresh(pool, work)
    keeps = [position for position, suffix in enumerate(pool.suffixes) if suffix.name in KEEPS]
    if not keeps or not pool.size:
        return sum_of_like(pool.size, _worth(fresh, pool.suffixes, fresh, work), work)
    before, after = pool.suffixes[: keeps[0]], pool.suffixes[keeps[0] :]
    if all(suffix.name in (*KEEPS, "min", "max", "cs") for suffix in after):
        score = _scoring(after)
        if all(suffix.name != "!" for suffix in before):
            low, high = _window(pool.size, after)
            return _kept(pool.size, _worth(fresh, before, fresh, work), low, high, score, work)
        going, ending = (_given(fresh, before[0], side) for side in (True, False))
        if len(before) == 1 and going.ways and min(going.ways) > max(ending.ways):
            return _kept_after_exploding(pool.size, ending, going, after, score, work)
    return map_values(_hands(pool, work), sum)


def _scoring(suffixes: tuple[Suffix, ...]) -> Callable[[int], int]:
    """What a die that is kept counts for. `min` and `max` leave the dice in their order, so they can come last."""
    scores = [suffix for suffix in suffixes if suffix.name not in KEEPS]

    def score(value: int) -> int:
        for suffix in scores:
            value = suffix.score(value)
        return value

    return score


def _window(size: int, suffixes: tuple[Suffix, ...]) -> tuple[int, int]:
    low, high = 0, size
    for suffix in suffixes:
        if suffix.name in KEEPS:
            first, last = suffix.window(high - low)
            low, high = low + first, low + last
    return low, high


def _kept(size: int, die: Weights[int], low: int, high: int, score: Callable[[int], int], work: Work) -> Weights[int]:
    """The score of the dice ranked from `low` up to `high`, by a walk over the faces from the nearer end."""
    if low >= high:
        return certain(0)
    faces = sorted(die.ways.items())
    if size - low < high:
        faces.reverse()
        low, high = size - high, size - low
    beyond = sum(die.ways.values())
    total = die.total**size
    least = min(score(face) for face, _ in faces)
    # For each number of dice placed so far, short of the window's end: the ways to each score.
    walking: list[dict[int, int]] = [{0: 1}, *({} for _ in range(high - 1))]
    done: dict[int, int] = defaultdict(int)
    for face, weight in faces:
        worth = score(face) - least
        beyond -= weight
        for placed in range(high - 1, -1, -1):
            sums, free = walking[placed], size - placed
            if not sums:
                continue
            work.spend((high - placed + 1) * (len(sums) + 10), total.bit_length())
            finishing = (beyond + weight) ** free
            for showing in range(high - placed):
                ways = comb(free, showing) * weight**showing
                finishing -= ways * beyond ** (free - showing)
                if showing:
                    gain = worth * max(0, placed + showing - max(low, placed))
                    _accumulate(walking[placed + showing], sums, gain, ways)
            _accumulate(done, sums, worth * (high - max(low, placed)), finishing)
    return Weights({value + least * (high - low): ways for value, ways in done.items() if ways}, total)


def _accumulate(into: dict[int, int], sums: dict[int, int], gain: int, ways: int) -> None:
    known = into.get
    for value, weight in sums.items():
        value += gain
        into[value] = known(value, 0) + weight * ways


def _explosions(size: int, going: int, ending: int, work: Work) -> Weights[int]:
    """How many exploding faces come up before so many dice have ended."""
    parts = []
    found = 0
    for number in count():
        ways, total = (
            comb(size + number - 1, number) * going**number * ending**size,
            (going + ending) ** (size + number),
        )
        work.spend(50, total.bit_length())
        parts.append((1, Weights({number: ways}, total)))
        found = found * (going + ending) + ways
        if (total - found) * TAIL < total:
            break
    return mixture(parts, 1, work)


def _kept_after_exploding(
    size: int,
    ending: Weights[int],
    going: Weights[int],
    suffixes: tuple[Suffix, ...],
    score: Callable[[int], int],
    work: Work,
) -> Weights[int]:
    """The pool ends as `size` faces that don't explode, all below any number that do."""

    def given(exploded: int) -> Weights[int]:
        low, high = _window(size + exploded, suffixes)
        lower = _kept(size, ending, low, min(high, size), score, work)
        return add(lower, _kept(exploded, going, max(0, low - size), high - size, score, work), work)

    return followed_by(_explosions(size, going.total, ending.total, work), given, work)


# Groups


def _group_totals(pool: Pool, group: Group, work: Work) -> Weights[int]:
    if len(group.parts) > 1:
        kinds = [(size, _totals(part, work)) for part, size in Counter(group.parts).items()]
    elif any(isinstance(it.sides, Group) or {*KEEPS, "!"} & {s.name for s in it.suffixes} for it in group.pools):
        return map_values(_hands(pool, work), sum)
    else:
        kinds = [(it.size, _pool_totals(it._replace(size=1), work)) for it in group.pools]
    size, score = sum(size for size, _ in kinds), _scoring(pool.suffixes)
    work.spend(len(pool.suffixes) * sum(len(die.ways) for _, die in kinds))
    low, high = _window(size, pool.suffixes)
    if high - low < size:
        return _kept_of_unlike(kinds, low, high, score, work)
    sums = (sum_of_like(size, map_values(die, score), work) for size, die in kinds)
    return reduce(lambda left, right: add(left, right, work), sums, certain(0))


def _kept_of_unlike(
    kinds: list[tuple[int, Weights[int]]], low: int, high: int, score: Callable[[int], int], work: Work
) -> Weights[int]:
    """As `_kept`, for so many dice of each kind. At each face of each kind, some of that kind's free dice show it."""
    if low >= high:
        return certain(0)
    size = sum(number for number, _ in kinds)
    faces = sorted((face, kind, weight) for kind, (_, die) in enumerate(kinds) for face, weight in die.ways.items())
    if size - low < high:
        faces.reverse()
        low, high = size - high, size - low
    beyond = [sum(die.ways.values()) for _, die in kinds]
    total = prod(die.total**number for number, die in kinds)
    # For each number of dice of each kind that have no face yet, short of the window's end: the ways to each score.
    walking: dict[tuple[int, ...], dict[int, int]] = {tuple(number for number, _ in kinds): {0: 1}}
    done: dict[int, int] = {}
    powers = 10 + len(kinds) * (2 + total.bit_length() // 200)  # The work of counting one split's ways.
    for face, kind, weight in faces:
        beyond[kind] -= weight
        worth = score(face)
        following: dict[tuple[int, ...], dict[int, int]] = defaultdict(dict)
        for free, sums in walking.items():
            work.spend((free[kind] + 1) * (len(sums) + powers), total.bit_length())
            placed = size - sum(free)
            # At a kind's last face, all that are left of it must show that.
            for showing in range(0 if beyond[kind] else free[kind], free[kind] + 1):
                left = (*free[:kind], free[kind] - showing, *free[kind + 1 :])
                ways = comb(free[kind], showing) * weight**showing
                gain = worth * max(0, min(high, placed + showing) - max(low, placed))
                if placed + showing < high:
                    _accumulate(following[left], sums, gain, ways)
                else:
                    _accumulate(done, sums, gain, ways * prod(map(pow, beyond, left)))
        walking = following
    return Weights({value: ways for value, ways in done.items() if ways}, total)


# Whole hands, for `faces` and for the orders of suffixes that have no shorter way


def _hand_of(size: int, die: Weights[int], work: Work) -> Weights[tuple[int, ...]]:
    work.spend(comb(size + len(die.ways) - 1, size) * (30 + size))
    ways, orders = {}, factorial(size)
    for hand in combinations_with_replacement(sorted(die.ways), size):
        weight = orders
        for face in set(hand):
            weight = weight // factorial(times := hand.count(face)) * die.ways[face] ** times
        ways[hand] = weight
    return Weights(ways, die.total**size)


def _join(first: Weights[tuple[int, ...]], second: Weights[tuple[int, ...]], work: Work) -> Weights[tuple[int, ...]]:
    work.spend(10 * len(first.ways) * len(second.ways))
    return followed_by(first, lambda left: map_values(second, lambda right: tuple(sorted(left + right))), work)


def _join_all(hands: Iterable[Weights[tuple[int, ...]]], work: Work) -> Weights[tuple[int, ...]]:
    each = list(hands) or [certain(())]
    return reduce(lambda first, second: _join(first, second, work), each)


def like_dice(pool: Pool, work: Work | None = None) -> tuple[Weights[int], tuple[Suffix, ...]]:
    """One of a pool's dice, after the first suffixes, which treat each die alone; and the suffixes that are left."""
    work = work or Work(MOST_WORK)
    fresh = die = _fresh(pool, work)
    suffixes = list(pool.suffixes)
    while suffixes and suffixes[0].name not in (*KEEPS, "!"):
        die = _one_die(die, suffixes.pop(0), fresh, work)
    return die, tuple(suffixes)


def exploding_dice(pool: Pool) -> tuple[Weights[int], Weights[int], Weights[int]]:
    """For a pool whose first suffix is `!`: a die that doesn't explode, one that does, and how many do."""
    work = Work(MOST_WORK)
    ending, going = (_given(_fresh(pool, work), pool.suffixes[0], side) for side in (False, True))
    return ending, going, _explosions(pool.size, going.total, ending.total, work)


def _hands(pool: Pool, work: Work) -> Weights[tuple[int, ...]]:
    fresh, suffixes = _fresh(pool, work), pool.suffixes
    if not isinstance(pool.sides, Group):
        die, suffixes = like_dice(pool, work)
        hands = _hand_of(pool.size, die, work)
    elif len(pool.sides.parts) == 1:
        hands = _join_all((_hands(inner, work) for inner in pool.sides.pools), work)
    else:
        hands = _join_all((_hand_of(1, _totals(part, work), work) for part in pool.sides.parts), work)
    for suffix in suffixes:
        hands = followed_by(hands, _hand_after(suffix, fresh, work), work)
    return hands


def _hand_after(
    suffix: Suffix, fresh: Weights[int], work: Work
) -> Callable[[tuple[int, ...]], Weights[tuple[int, ...]]]:
    going, ending = (_given(fresh, suffix, side) for side in (True, False))

    @cache
    def further(size: int) -> Weights[tuple[int, ...]]:
        exploded = _explosions(size, going.total, ending.total, work)
        return _join(
            _hand_of(size, ending, work), followed_by(exploded, lambda it: _hand_of(it, going, work), work), work
        )

    def after(hand: tuple[int, ...]) -> Weights[tuple[int, ...]]:
        if suffix.name in KEEPS:
            return certain(hand[slice(*suffix.window(len(hand)))])
        if suffix.name == "!":
            size = sum(map(suffix.takes, hand))
            return _join(certain(hand), further(size), work) if size else certain(hand)
        return _join_all((_hand_of(1, _one_die(certain(it), suffix, fresh, work), work) for it in hand), work)

    return after
