"""Houserule against icepool, plain Python loops and d20. Every pair of answers must agree."""

import json
from itertools import accumulate
from math import hypot, sqrt
from statistics import geometric_mean
from typing import Any, NamedTuple

from measuring import HERE, Bench, Failed, tries
from tables import duration, table, times

FIRST = ("long_fall", "best_five", "roll_and_keep", "drown", "bleed", "duel")
FURTHER = ("opposed", "abilities", "volley", "siege", "matches", "chase", "hoard", "fever")
ENDLESS = ("roll_and_keep", "drown")
"""These have paths that never end, and so no fractions."""
MERGING = ("long_fall", "drown", "bleed", "duel", "volley", "siege", "chase", "fever")
SPREADING = ("melee", "voyage")
ROLLS = {
    "1d20": "1d20",
    "1d20 + 5": "1d20 + 5",
    "3d6": "3d6",
    "4d6kh3": "4d6kh3",
    "2d20kl1 + 7": "2d20kl1 + 7",
    "8d6": "8d6",
    "2d6ro<3 + 1d8 + 4": "2d6ro<3 + 1d8 + 4",
    "3d6!": "3d6e6",
}
"""Each as we spell it and as d20 does."""

TRIALS = 20_000
_ENOUGH_SECONDS = 2.5
"""For five tries on each side, though ours must load a book each time."""
_EXACTLY = 1e-9
_KOLMOGOROV = 2.5
"""Two samples of one distribution differ by more than this, scaled, less than once in 100,000 times."""


class Answer(NamedTuple):
    call: float
    outcomes: dict[float, float]


def answer(bench: Bench, environment: str, script: str, *arguments: object) -> Answer:
    found = tries(lambda: bench.script(environment, script, *arguments), _ENOUGH_SECONDS)
    return Answer(min(it.output["seconds"] for it in found), dict(found[0].output["outcomes"]))


def our_answer(bench: Bench, name: str, book: str = "workloads", **options: Any) -> Answer:
    return answer(bench, "houserule", "with_houserule", HERE / f"{book}.rules", name, json.dumps(options))


def agree(name: str, first: dict[float, float], second: dict[float, float], allowed: float) -> None:
    """Compares the chances of each value or less."""
    gap = max(map(abs, accumulate(first.get(it, 0) - second.get(it, 0) for it in sorted(first | second))))
    if gap > allowed:
        raise Failed(f"The answers for {name} differ by {gap:.3g}, and only {allowed:.3g} is allowed.")


def exact(bench: Bench) -> str:
    rows = []
    for group, names in (("the first six", FIRST), ("the other eight", FURTHER)):
        ratios = []
        for name in names:
            theirs, ours = answer(bench, "icepool", "with_icepool", name), our_answer(bench, name, exact=True)
            fractions = None if name in ENDLESS else our_answer(bench, name, fractions=True)
            for found in filter(None, (ours, fractions)):
                agree(name, theirs.outcomes, found.outcomes, _EXACTLY)
            ratios.append(theirs.call / ours.call)
            speed = [duration(theirs.call), duration(ours.call), times(ratios[-1])]
            rows.append([f"`{name}`", *speed, duration(fractions.call) if fractions else "endless"])
        rows.append([f"geometric mean of {group}", "", "", times(geometric_mean(ratios)), ""])
    return table(["workload", "icepool", "Houserule", "faster by", "with `fractions`"], rows)


def sampled(bench: Bench) -> str:
    rows = []
    for name in (*MERGING, *SPREADING):
        loop, ours = (
            answer(bench, "houserule", "with_loops", name, TRIALS),
            our_answer(bench, name, trials=TRIALS, seed=1),
        )
        agree(name, loop.outcomes, ours.outcomes, _KOLMOGOROV * sqrt(2 / TRIALS))
        ratio = loop.call / ours.call
        rows.append([f"`{name}`", duration(loop.call), duration(ours.call), times(ratio)])
    return table([f"{TRIALS:,} trials of", "plain loop", "Houserule", "faster by"], rows)


def rolls(bench: Bench) -> str:
    ours = bench.script("houserule", "rolls", "houserule", *ROLLS).output
    theirs = bench.script("d20", "rolls", "d20", *ROLLS.values()).output
    rows = []
    for text, own, other in zip(ROLLS, ours, theirs, strict=True):
        if abs(own["mean"] - other["mean"]) > 5 * hypot(own["error"], other["error"]):
            raise Failed(f"The mean of {text} is {own['mean']} for us and {other['mean']} for d20.")
        ratio = other["seconds"] / own["seconds"]
        speed = [duration(other["seconds"]), duration(own["seconds"]), times(ratio)]
        rows.append([f"`{text}`", *speed])
    return table(["expression", "`d20.roll(text).total`", "`roll(text).result`", "faster by"], rows)
