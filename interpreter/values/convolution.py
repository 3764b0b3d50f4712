"""Convolution: the distribution of a sum, from those of its parts. Each is a dict from a value to its weight."""

from collections.abc import Callable, Mapping
from itertools import compress, repeat
from math import gcd
from operator import mul

from .types import Value

Weighted = dict[Value, Value]


def convolve(first: Mapping[Value, Value], second: Mapping[Value, Value]) -> Weighted:
    if len(first) > 12 < len(second) and _is_dense(first) and _is_dense(second):
        one, other = row_of(first), row_of(second)[::-1]
        last = len(other) - 1
        row = [sum(map(mul, one, other[last - at :])) for at in range(last)]
        row += [sum(map(mul, one[at : at + last + 1], other)) for at in range(len(one))]
        return dict(compress(enumerate(row, min(first) + min(second)), row))
    sums: Weighted = {}
    known = sums.get
    for left, left_weight in first.items():
        for right, right_weight in second.items():
            sums[left + right] = known(left + right, 0) + left_weight * right_weight
    return sums


def extreme_of(first: Weighted, second: Weighted, highest: bool) -> Weighted:
    """Of the higher of two, or the lower. One has that value, and the other has it too or is beaten by it."""
    found, passed, others_passed = {}, 0, 0
    for value in sorted(first.keys() | second.keys(), reverse=not highest):
        one, other = first.get(value, 0), second.get(value, 0)
        others_passed += other
        if weight := one * others_passed + passed * other:
            found[value] = weight
        passed += one
    return found


def _is_dense(weights: Mapping[Value, Value]) -> bool:
    """Whether its values are whole numbers with few gaps, and so are quicker laid out in a row."""
    return set(map(type, weights)) == {int} and max(weights) - min(weights) < 1.5 * len(weights)


def row_of(weights: Mapping[int, Value], stride: int = 1) -> list[Value]:
    """The weights from the lowest value to the highest, with 0 in the gaps."""
    return list(map(weights.get, range(min(weights), max(weights) + 1, stride), repeat(0)))


def repeated_sum(weights: Weighted, times: int, spend: Callable[[int], None]) -> Weighted:
    """Of one or more independent rolls. Evenly spaced whole numbers are laid out in a list, which is quicker."""
    least, are_whole = min(weights), all(type(value) is int for value in weights)
    stride = (are_whole and gcd(*[value - least for value in weights])) or 1
    width = (max(weights) - least) // stride
    if not are_whole or width >= 8 * len(weights):
        sums = weights
        for _ in range(times - 1):
            spend(3 * len(sums) * len(weights))
            sums = convolve(weights, sums)
        return sums
    row = row_of(weights, stride)
    for digit in bin(times)[3:]:  # For 6, or 0b110: double one roll, add another, and double those three.
        spend(len(row) * (10 + len(row) // 3))
        row = _doubled(row)
        if digit == "1":
            spend(len(row) * len(weights))
            before, size, row = row, len(row), [0.0] * (len(row) + width)
            for value, weight in weights.items():
                at = (value - least) // stride
                row[at : at + size] = [old + weight * earlier for old, earlier in zip(row[at : at + size], before)]  # noqa: B905
    return {times * least + stride * at: weight for at, weight in enumerate(row) if weight}


def _doubled(row: list[Value]) -> list[Value]:
    """The sum of two like rolls. Each pair of unequal values is multiplied once, and counts twice."""
    last, backwards = len(row) - 1, row[::-1]
    sums = [2 * sum(map(mul, row, backwards[last - at : last - at // 2])) for at in range(last)]
    sums += [2 * sum(map(mul, row[at : (last + at + 1) // 2], backwards)) for at in range(last + 1)]
    sums[::2] = [unequal + weight * weight for unequal, weight in zip(sums[::2], row, strict=True)]
    return sums
