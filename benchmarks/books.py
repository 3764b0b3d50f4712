"""Whole books of questions against icepool. Every pair of answers must agree."""

import sys
from statistics import geometric_mean
from typing import NamedTuple

from measuring import Bench
from peers import agree, answer, our_answer
from tables import duration, table, times

_POOLS = (
    *("widest", "variety", "survivors", "assault", "botch", "over_the_top", "straight", "mixed_straight"),
    *("lucky_set", "best_triple", "more_pairs", "margins", "second_chance", "last_standing"),
)
_ASSORTED = (
    *("contest", "point_buy", "barrage", "heist", "plunder", "venom", "gaps", "wild_swing", "trek", "twenty_one"),
    *("paragon", "dwindle", "iaijutsu", "open_ended", "all_at_once", "product", "three_sums", "outpaced", "burn"),
    *("held_set", "mixed_pools", "many_pairs", "hand_range", "middle_die", "glitch", "marked_tens", "usage_die"),
    "levels",
)
WORKLOADS = {"pools": _POOLS, "assorted": _ASSORTED}
_HEADINGS = ["workload", "icepool", "Houserule", "faster by"]


class Timed(NamedTuple):
    name: str
    theirs: float
    ours: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def row(self) -> list[str]:
        return [f"`{self.name}`", duration(self.theirs), duration(self.ours), times(self.ratio)]


def timed(bench: Bench, book: str) -> list[Timed]:
    found = []
    for name in WORKLOADS[book]:
        theirs, ours = answer(bench, "icepool", f"{book}_with_icepool", name), our_answer(bench, name, book, exact=True)
        agree(name, theirs.outcomes, ours.outcomes, 1e-9)
        found.append(Timed(name, theirs.call, ours.call))
    return found


def _mean(label: str, found: list[Timed]) -> list[str]:
    return [label, "", "", times(geometric_mean(it.ratio for it in found))]


def pools(bench: Bench) -> str:
    found = timed(bench, "pools")
    return table(_HEADINGS, [*(it.row() for it in found), _mean("geometric mean", found)])


def assorted(bench: Bench) -> str:
    """The page has only the best and the worst."""
    found = sorted(timed(bench, "assorted"), key=lambda it: -it.ratio)
    print(table(_HEADINGS, [it.row() for it in found]), file=sys.stderr)
    ends = [it.row() for it in (*found[:2], *found[-4:])]
    return table(_HEADINGS, [*ends, _mean(f"geometric mean of all {len(found)}", found)])
