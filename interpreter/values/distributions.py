"""The exact distribution of dice, worked out whole rather than by listing the rolls.

Weights are integers over one denominator. Exploding dice are followed until under 1e-15 of the chance is left, and
the weights then add up to just under the denominator.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, reduce
from itertools import combinations_with_replacement, count, takewhile
from math import comb, factorial, gcd, lcm, prod
from typing import Generic, NamedTuple, TypeVar

from .convolution import convolve
from .dice import KEEPS, Dice, Group, Pool, Suffix, keep_or_score
from .limits import Failure
from .packing import packed_power, packed_sum, packed_work

_V = TypeVar("_V")
_W = TypeVar("_W")
_TAIL = 10**15
_MOST_WORK = 12_000_000


class TooMuchWork(Exception):
    """There are too many outcomes or states to follow them all."""


class Weights(NamedTuple, Generic[_V]):
    ways: dict[_V, int]
    total: int


class _Work:
    """Counts multiplications, of a size, so that a huge pool is given up within a second or two."""

    def __init__(self, most: int) -> None:
        self.left = most

    def spend(self, multiplications: int, bits: int = 0) -> None:
        self.left -= multiplications * (1 + bits // 1500)
        if self.left < 0:
            raise TooMuchWork


@lru_cache(maxsize=2048)
def totals(dice: Dice, most_work: int = _MOST_WORK) -> Weights[int]:
    return _totals(dice, _Work(most_work))


def _totals(dice: Dice, work: _Work) -> Weights[int]:
    parts = [_certain(dice.bonus)] if dice.bonus or not dice.terms else []
    many: list[tuple[int, Weights[int]]] = []
    for factor, pool in dice.terms:
        if len(dice.terms) > 1 and _is_many_small_dice(pool, factor):
            many.append((pool.size, _map(like_dice(pool, work)[0], factor.__mul__)))
        else:
            own = _pool_totals(pool, work)
            parts.append(own if factor == 1 else _map(own, factor.__mul__))
    parts += [_sum_of_kinds(many, work)] if many else []
    return reduce(lambda first, second: _add(first, second, work), parts)


def _is_many_small_dice(pool: Pool, factor: int) -> bool:
    """Whether the totals of several such pools are quicker found together than apart."""
    if isinstance(pool.sides, Group) or pool.explodes or any(it.name in KEEPS for it in pool.suffixes):
        return False
    return 0 < abs(factor) * (pool.faces[-1] - pool.faces[0]) < 3 * pool.size and pool.size >= 25


@lru_cache(maxsize=256)
def kept_faces(dice: Dice, most_work: int = _MOST_WORK) -> Weights[tuple[int, ...]]:
    work = _Work(most_work)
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


# Arithmetic on weights


def _certain(value: _V) -> Weights[_V]:
    return Weights({value: 1}, 1)


def _given(die: Weights[int], suffix: Suffix, taken: bool) -> Weights[int]:
    """The die, given that the suffix takes its face; or given that it doesn't."""
    ways = {face: weight for face, weight in die.ways.items() if suffix.takes(face) == taken}
    return Weights(ways, sum(ways.values()))


def _map(weights: Weights[_V], change: Callable[[_V], _W]) -> Weights[_W]:
    ways: dict[_W, int] = defaultdict(int)
    for value, weight in weights.ways.items():
        ways[change(value)] += weight
    return Weights(dict(ways), weights.total)


def _mix(parts: list[tuple[int, Weights[_V]]], total: int, work: _Work) -> Weights[_V]:
    """Each part happens in so many ways out of `total`."""
    scale = lcm(*(part.total for _, part in parts))
    ways: dict[_V, int] = defaultdict(int)
    for weight, part in parts:
        work.spend(len(part.ways), scale.bit_length())
        factor = weight * (scale // part.total)
        for value, inner in part.ways.items():
            ways[value] += factor * inner
    return Weights(dict(ways), total * scale)


def _then(weights: Weights[_V], follow: Callable[[_V], Weights[_W]], work: _Work) -> Weights[_W]:
    work.spend(10 * len(weights.ways))
    return _mix([(weight, follow(value)) for value, weight in weights.ways.items()], weights.total, work)


def _add(first: Weights[int], second: Weights[int], work: _Work) -> Weights[int]:
    if all(len(ways) > 20 and max(ways) - min(ways) < 3 * len(ways) for ways in (first.ways, second.ways)):
        return _add_packed(first, second, work)
    work.spend(len(first.ways) * len(second.ways), (first.total * second.total).bit_length())
    return Weights(convolve(first.ways, second.ways), first.total * second.total)


def _add_packed(first: Weights[int], second: Weights[int], work: _Work) -> Weights[int]:
    total = first.total * second.total
    values = max(first.ways) + max(second.ways) - min(first.ways) - min(second.ways) + 1
    work.spend(packed_work(values * (total.bit_length() // 8 + 1)))
    return Weights(packed_sum(first.ways, second.ways), total)


def sum_of(size: int, ways: dict[int, int]) -> dict[int, int]:
    """The ways to each total of so many rolls."""
    return _sum_of(size, Weights(ways, sum(ways.values())), _Work(_MOST_WORK)).ways


def _sum_of(size: int, die: Weights[int], work: _Work) -> Weights[int]:
    """The total of so many like dice."""
    if size <= 1:
        return die if size else _certain(0)
    lowest, highest = min(die.ways), max(die.ways)
    stride = gcd(*[value - lowest for value in die.ways]) or 1
    steps, width = (highest - lowest) // stride, size * die.total.bit_length() // 8 + 1
    if sum(die.ways.values()) == die.total:
        if steps == 1:
            work.spend(3 * size, size * die.total.bit_length())
            ways = _binomial(size, die.ways[lowest], die.ways[highest])
            return Weights(dict(zip(count(size * lowest, stride), ways)), die.total**size)
        if size * steps < 25 or steps > 100 * (len(die.ways) - 1):  # A small sum; or few faces, far apart.
            return reduce(lambda so_far, _: _add(so_far, die, work), range(1, size), die)
        if (packing := packed_work(size * steps * width)) < size * steps * (8 + len(die.ways)):
            work.spend(packing + 3 * size * steps)
            return Weights(packed_power(die.ways, size, stride), die.total**size)
    return _sum_of_kinds([(size, die)], work)


def _binomial(size: int, misses: int, hits: int) -> list[int]:
    """The ways to each number of hits."""
    ways = [misses**size]
    for done in range(size):
        ways.append(ways[-1] * hits * (size - done) // (misses * (done + 1)))
    return ways


def _sum_of_kinds(kinds: list[tuple[int, Weights[int]]], work: _Work) -> Weights[int]:
    """The total of so many dice of each kind, by J. C. P. Miller's recurrence for the powers of a polynomial.

    A die is a polynomial P, and the total is F, the product of each P to the power of its number n. Then F' Q = F R,
    with Q the product of the Ps, and R / Q the sum of each n P' / P. So each term of F follows from the last few.
    """
    stride = gcd(*(value - low for _, die in kinds for low in [min(die.ways)] for value in die.ways)) or 1
    lowest, last, q, r = 0, 0, {0: 1}, dict[int, int]()  # `r` is R times x.
    for size, die in kinds:
        low = min(die.ways)
        p = {(value - low) // stride: weight for value, weight in die.ways.items()}
        work.spend(3 * (len(q) - 1) * len(p))
        r, more = convolve(r, p), convolve(q, {at: size * at * weight for at, weight in p.items()})
        r, q = {at: r.get(at, 0) + weight for at, weight in more.items()}, convolve(q, p)
        lowest, last = lowest + size * low, last + size * max(p)
    rest = [(at, r[at] + at * weight, weight) for at, weight in sorted(q.items()) if at]
    is_whole = all(sum(die.ways.values()) == die.total for _, die in kinds)
    work.spend(last * len(rest) if is_whole else 0, sum(size * die.total.bit_length() for size, die in kinds))
    total = prod(die.total**size for size, die in kinds)
    whole = prod(sum(die.ways.values()) ** size for size, die in kinds)
    enough = whole if whole == total else whole - total // _TAIL
    ways = [prod(die.ways[min(die.ways)] ** size for size, die in kinds)]
    found = ways[0]
    for power in range(1, last + 1):
        if found >= enough:
            break
        if whole < total:
            work.spend(min(power, len(rest)), total.bit_length())
        terms = [(base - power * weight) * ways[power - at] for at, base, weight in rest if at <= power]
        ways.append(sum(terms) // (power * q[0]))
        found += ways[-1]
    return Weights({lowest + stride * power: weight for power, weight in enumerate(ways) if weight}, total)


# Pools


def _fresh(pool: Pool, work: _Work) -> Weights[int]:
    work.spend(50 * len(pool.faces))
    faces = pool.faces
    return Weights(dict.fromkeys(faces, 1) if type(faces) is range else dict(Counter(faces)), len(faces))


def _one_die(die: Weights[int], suffix: Suffix, fresh: Weights[int], work: _Work) -> Weights[int]:
    """A die after a suffix that treats each die alone."""
    if suffix.name in ("min", "max", "cs"):
        return _map(die, suffix.score)
    if suffix.name == "!!":
        further = _chain(fresh, suffix, _certain, work)
        return _then(die, lambda it: _map(further, it.__add__) if suffix.takes(it) else _certain(it), work)
    again = fresh if suffix.name == "ro" else _given(fresh, suffix, False)
    return _then(die, lambda it: again if suffix.takes(it) else _certain(it), work)


def _chain(fresh: Weights[int], suffix: Suffix, worth: Callable[[int], Weights[int]], work: _Work) -> Weights[int]:
    """The sum of what a further die, and those that it brings in turn, are worth."""
    going, ending = (
        _then(Weights(_given(fresh, suffix, side).ways, fresh.total), worth, work) for side in (True, False)
    )
    parts = []
    so_far = _certain(0)
    while sum(so_far.ways.values()) * _TAIL * 10 > so_far.total:
        parts.append((1, _add(so_far, ending, work)))
        so_far = _add(so_far, going, work)
    return _mix(parts, 1, work)


def _worth(die: Weights[int], suffixes: tuple[Suffix, ...], fresh: Weights[int], work: _Work) -> Weights[int]:
    """What one die adds to the total, with the dice that it brings, where nothing is kept or dropped."""
    for position, suffix in enumerate(suffixes):
        if suffix.name != "!":
            die = _one_die(die, suffix, fresh, work)
            continue

        def worth(value: int, later: tuple[Suffix, ...] = suffixes[position + 1 :]) -> Weights[int]:
            return _worth(_certain(value), later, fresh, work)

        further, takes = _chain(fresh, suffix, worth, work), suffix.takes
        return _then(die, lambda it: _add(worth(it), further, work) if takes(it) else worth(it), work)  # noqa: B023
    return die


def _pool_totals(pool: Pool, work: _Work) -> Weights[int]:
    if isinstance(pool.sides, Group):
        return _group_totals(pool, pool.sides, work)
    fresh = _fresh(pool, work)
    keeps = [position for position, suffix in enumerate(pool.suffixes) if suffix.name in KEEPS]
    if not keeps or not pool.size:
        return _sum_of(pool.size, _worth(fresh, pool.suffixes, fresh, work), work)
    before, after = pool.suffixes[: keeps[0]], pool.suffixes[keeps[0] :]
    if all(suffix.name in (*KEEPS, "min", "max", "cs") for suffix in after):
        score = _scoring(after)
        if all(suffix.name != "!" for suffix in before):
            low, high = _window(pool.size, after)
            return _kept(pool.size, _worth(fresh, before, fresh, work), low, high, score, work)
        going, ending = (_given(fresh, before[0], side) for side in (True, False))
        if len(before) == 1 and going.ways and min(going.ways) > max(ending.ways):
            return _kept_after_exploding(pool.size, ending, going, after, score, work)
    return _map(_hands(pool, work), sum)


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


def _kept(size: int, die: Weights[int], low: int, high: int, score: Callable[[int], int], work: _Work) -> Weights[int]:
    """The score of the dice ranked from `low` up to `high`, by a walk over the faces from the nearer end."""
    if low >= high:
        return _certain(0)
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


def _explosions(size: int, going: int, ending: int, work: _Work) -> Weights[int]:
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
        if (total - found) * _TAIL < total:
            break
    return _mix(parts, 1, work)


def _kept_after_exploding(
    size: int,
    ending: Weights[int],
    going: Weights[int],
    suffixes: tuple[Suffix, ...],
    score: Callable[[int], int],
    work: _Work,
) -> Weights[int]:
    """The pool ends as `size` faces that don't explode, all below any number that do."""

    def given(exploded: int) -> Weights[int]:
        low, high = _window(size + exploded, suffixes)
        lower = _kept(size, ending, low, min(high, size), score, work)
        return _add(lower, _kept(exploded, going, max(0, low - size), high - size, score, work), work)

    return _then(_explosions(size, going.total, ending.total, work), given, work)


# Groups


def _group_totals(pool: Pool, group: Group, work: _Work) -> Weights[int]:
    if len(group.parts) > 1:
        kinds = [(size, _totals(part, work)) for part, size in Counter(group.parts).items()]
    elif any(isinstance(it.sides, Group) or {*KEEPS, "!"} & {s.name for s in it.suffixes} for it in group.pools):
        return _map(_hands(pool, work), sum)
    else:
        kinds = [(it.size, _pool_totals(it._replace(size=1), work)) for it in group.pools]
    size, score = sum(size for size, _ in kinds), _scoring(pool.suffixes)
    work.spend(len(pool.suffixes) * sum(len(die.ways) for _, die in kinds))
    low, high = _window(size, pool.suffixes)
    if high - low < size:
        return _kept_of_unlike(kinds, low, high, score, work)
    sums = (_sum_of(size, _map(die, score), work) for size, die in kinds)
    return reduce(lambda left, right: _add(left, right, work), sums, _certain(0))


def _kept_of_unlike(
    kinds: list[tuple[int, Weights[int]]], low: int, high: int, score: Callable[[int], int], work: _Work
) -> Weights[int]:
    """As `_kept`, for so many dice of each kind. At each face of each kind, some of that kind's free dice show it."""
    if low >= high:
        return _certain(0)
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


def _hand_of(size: int, die: Weights[int], work: _Work) -> Weights[tuple[int, ...]]:
    work.spend(comb(size + len(die.ways) - 1, size) * (30 + size))
    ways, orders = {}, factorial(size)
    for hand in combinations_with_replacement(sorted(die.ways), size):
        weight = orders
        for face in set(hand):
            weight = weight // factorial(times := hand.count(face)) * die.ways[face] ** times
        ways[hand] = weight
    return Weights(ways, die.total**size)


def _join(first: Weights[tuple[int, ...]], second: Weights[tuple[int, ...]], work: _Work) -> Weights[tuple[int, ...]]:
    work.spend(10 * len(first.ways) * len(second.ways))
    return _then(first, lambda left: _map(second, lambda right: tuple(sorted(left + right))), work)


def _join_all(hands: Iterable[Weights[tuple[int, ...]]], work: _Work) -> Weights[tuple[int, ...]]:
    each = list(hands) or [_certain(())]
    return reduce(lambda first, second: _join(first, second, work), each)


def like_dice(pool: Pool, work: _Work | None = None) -> tuple[Weights[int], tuple[Suffix, ...]]:
    """One of a pool's dice, after the first suffixes, which treat each die alone; and the suffixes that are left."""
    work = work or _Work(_MOST_WORK)
    fresh = die = _fresh(pool, work)
    suffixes = list(pool.suffixes)
    while suffixes and suffixes[0].name not in (*KEEPS, "!"):
        die = _one_die(die, suffixes.pop(0), fresh, work)
    return die, tuple(suffixes)


def exploding_dice(pool: Pool) -> tuple[Weights[int], Weights[int], Weights[int]]:
    """For a pool whose first suffix is `!`: a die that doesn't explode, one that does, and how many do."""
    work = _Work(_MOST_WORK)
    ending, going = (_given(_fresh(pool, work), pool.suffixes[0], side) for side in (False, True))
    return ending, going, _explosions(pool.size, going.total, ending.total, work)


def _hands(pool: Pool, work: _Work) -> Weights[tuple[int, ...]]:
    fresh, suffixes = _fresh(pool, work), pool.suffixes
    if not isinstance(pool.sides, Group):
        die, suffixes = like_dice(pool, work)
        hands = _hand_of(pool.size, die, work)
    elif len(pool.sides.parts) == 1:
        hands = _join_all((_hands(inner, work) for inner in pool.sides.pools), work)
    else:
        hands = _join_all((_hand_of(1, _totals(part, work), work) for part in pool.sides.parts), work)
    for suffix in suffixes:
        hands = _then(hands, _hand_after(suffix, fresh, work), work)
    return hands


def _hand_after(
    suffix: Suffix, fresh: Weights[int], work: _Work
) -> Callable[[tuple[int, ...]], Weights[tuple[int, ...]]]:
    going, ending = (_given(fresh, suffix, side) for side in (True, False))

    @cache
    def further(size: int) -> Weights[tuple[int, ...]]:
        exploded = _explosions(size, going.total, ending.total, work)
        return _join(_hand_of(size, ending, work), _then(exploded, lambda it: _hand_of(it, going, work), work), work)

    def after(hand: tuple[int, ...]) -> Weights[tuple[int, ...]]:
        if suffix.name in KEEPS:
            return _certain(hand[slice(*suffix.window(len(hand)))])
        if suffix.name == "!":
            size = sum(map(suffix.takes, hand))
            return _join(_certain(hand), further(size), work) if size else _certain(hand)
        return _join_all((_hand_of(1, _one_die(_certain(it), suffix, fresh, work), work) for it in hand), work)

    return after
