"""Arithmetic on exact distributions, whose weights are integers over one denominator."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from itertools import count
from math import gcd, lcm, prod
from typing import Generic, NamedTuple, TypeVar

from .convolution import convolve
from .packing import packed_power, packed_sum, packed_work

_V = TypeVar("_V")
_W = TypeVar("_W")
TAIL = 10**15
"""A roll with no highest result is followed until one part in so many is left."""
MOST_WORK = 12_000_000


class TooMuchWork(Exception):
    """There are too many outcomes or states to follow them all."""


class Weights(NamedTuple, Generic[_V]):
    ways: dict[_V, int]
    total: int


class Work:
    """Counts multiplications, of a size, so that a huge pool is given up within a second or two."""

    def __init__(self, most: int) -> None:
        self.left = most

    def spend(self, multiplications: int, bits: int = 0) -> None:
        self.left -= multiplications * (1 + bits // 1500)
        if self.left < 0:
            raise TooMuchWork


def certain(value: _V) -> Weights[_V]:
    return Weights({value: 1}, 1)


def map_values(weights: Weights[_V], change: Callable[[_V], _W]) -> Weights[_W]:
    ways: dict[_W, int] = defaultdict(int)
    for value, weight in weights.ways.items():
        ways[change(value)] += weight
    return Weights(dict(ways), weights.total)


def mixture(parts: list[tuple[int, Weights[_V]]], total: int, work: Work) -> Weights[_V]:
    """Each part happens in so many ways out of `total`."""
    scale = lcm(*(part.total for _, part in parts))
    ways: dict[_V, int] = defaultdict(int)
    for weight, part in parts:
        work.spend(len(part.ways), scale.bit_length())
        factor = weight * (scale // part.total)
        for value, inner in part.ways.items():
            ways[value] += factor * inner
    return Weights(dict(ways), total * scale)


def followed_by(weights: Weights[_V], follow: Callable[[_V], Weights[_W]], work: Work) -> Weights[_W]:
    work.spend(10 * len(weights.ways))
    return mixture([(weight, follow(value)) for value, weight in weights.ways.items()], weights.total, work)


def add(first: Weights[int], second: Weights[int], work: Work) -> Weights[int]:
    if all(len(ways) > 20 and max(ways) - min(ways) < 3 * len(ways) for ways in (first.ways, second.ways)):
        return _add_packed(first, second, work)
    work.spend(len(first.ways) * len(second.ways), (first.total * second.total).bit_length())
    return Weights(convolve(first.ways, second.ways), first.total * second.total)


def _add_packed(first: Weights[int], second: Weights[int], work: Work) -> Weights[int]:
    total = first.total * second.total
    values = max(first.ways) + max(second.ways) - min(first.ways) - min(second.ways) + 1
    work.spend(packed_work(values * (total.bit_length() // 8 + 1)))
    return Weights(packed_sum(first.ways, second.ways), total)


def sum_of(size: int, ways: dict[int, int]) -> dict[int, int]:
    """The ways to each total of so many rolls."""
    return sum_of_like(size, Weights(ways, sum(ways.values())), Work(MOST_WORK)).ways


def sum_of_like(size: int, die: Weights[int], work: Work) -> Weights[int]:
    """The total of so many like dice."""
    if size <= 1:
        return die if size else certain(0)
    lowest, highest = min(die.ways), max(die.ways)
    stride = gcd(*[value - lowest for value in die.ways]) or 1
    steps, width = (highest - lowest) // stride, size * die.total.bit_length() // 8 + 1
    if sum(die.ways.values()) == die.total:
        if steps == 1:
            work.spend(3 * size, size * die.total.bit_length())
            ways = _binomial(size, die.ways[lowest], die.ways[highest])
            return Weights(dict(zip(count(size * lowest, stride), ways)), die.total**size)
        if size * steps < 25 or steps > 100 * (len(die.ways) - 1):  # A small sum; or few faces, far apart.
            return reduce(lambda so_far, _: add(so_far, die, work), range(1, size), die)
        if (packing := packed_work(size * steps * width)) < size * steps * (8 + len(die.ways)):
            work.spend(packing + 3 * size * steps)
            return Weights(packed_power(die.ways, size, stride), die.total**size)
    return sum_of_kinds([(size, die)], work)


def _binomial(size: int, misses: int, hits: int) -> list[int]:
    """The ways to each number of hits."""
    ways = [misses**size]
    for done in range(size):
        ways.append(ways[-1] * hits * (size - done) // (misses * (done + 1)))
    return ways


def sum_of_kinds(kinds: list[tuple[int, Weights[int]]], work: Work) -> Weights[int]:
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
    enough = whole if whole == total else whole - total // TAIL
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
