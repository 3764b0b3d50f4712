"""Sums of dice by Kronecker substitution, which leaves the work to Python's long integers.

With each roll's ways laid side by side in one integer, a single product adds every pair of results. In decimal, with
two digits for each, d3 + d2 is 01 01 01 * 01 01 = 01 02 02 01.
"""

from itertools import compress, starmap
from struct import iter_unpack

from .convolution import row_of


def packed_work(size: int) -> int:
    """Of a product of so many bytes, in multiplications of small numbers."""
    return int(size**1.6) // 400


def packed_sum(first: dict[int, int], second: dict[int, int]) -> dict[int, int]:
    width = (sum(first.values()) * sum(second.values())).bit_length() // 8 + 1
    values = range(min(first) + min(second), max(first) + max(second) + 1)
    one, other = (_packed(row_of(it), width) for it in (first, second))
    sums = unpacked(one * other, len(values), width)
    return dict(compress(zip(values, sums, strict=True), sums))


def packed_power(ways: dict[int, int], size: int, stride: int) -> dict[int, int]:
    """Of so many like rolls, whose values are multiples of `stride` apart.

    Packing is working out a polynomial at a large x. Half the width will do, if it is worked out at -x as well: the sum
    of the two powers then has only the even terms, and their difference only the odd ones.
    """
    half = ((max(ways.values()) * sum(ways.values()) ** (size - 1)).bit_length() + 15) // 16
    row = row_of(ways, stride)
    even, odd = _packed(row[::2], 2 * half), _packed(row[1::2], 2 * half) << 8 * half
    plus, minus = (even + odd) ** size, (even - odd) ** size
    values = range(size * min(ways), size * max(ways) + 1, stride)
    sums = [0] * len(values)
    sums[::2] = unpacked(plus + minus >> 1, len(values[::2]), 2 * half)
    sums[1::2] = unpacked(plus - minus >> 1 + 8 * half, len(values[1::2]), 2 * half)
    return dict(compress(zip(values, sums, strict=True), sums))


def _packed(row: list[int], width: int) -> int:
    return int.from_bytes(b"".join([it.to_bytes(width) for it in reversed(row)]))


def unpacked(packed: int, count: int, width: int) -> list[int]:
    """So many numbers of `width` bytes each, from the lowest bits up."""
    return list(starmap(int.from_bytes, iter_unpack(f"{width}s", packed.to_bytes(count * width))))[::-1]
