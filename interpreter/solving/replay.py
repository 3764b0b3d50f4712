"""Plays a path that was found as totals with real faces, so that its failure can be shown and repeated."""

from collections.abc import Callable
from random import Random

from ...common.problems import Span
from ..runtime.runner import Ask, Runner, random_throw
from ..runtime.world import GIVEN_DICE, World, new_world
from ..values.dice import Dice, dice_count
from .query import Trail

_Rolled = int | tuple[int, ...]
_REUSE = (0, 0.2, 0.4, 0.6)
"""For each attempt in turn, the chance that a roll stays on the trail after it is used."""


class Replay(Runner):
    """The trail lacks the rolls of calls that can't matter, though one of those may be of a rule that does elsewhere.

    It then takes a roll that was meant for a later call. So, after a first `attempt`, some rolls are used twice.
    """

    __slots__ = ("random", "reuse", "trail")

    def __init__(self, trail: Trail, answer: Ask | None, attempt: int) -> None:
        self.random, self.reuse = Random(attempt), _REUSE[attempt % len(_REUSE)]
        super().__init__(random_throw(self.random.random), answer)
        self.trail = trail[::-1]

    def roll(self, world: World, site: Span, dice: Dice) -> int:
        self._steer(world, site, dice, Runner.roll)
        return super().roll(world, site, dice)

    def faces(self, world: World, site: Span, dice: Dice) -> tuple[int, ...]:
        self._steer(world, site, dice, Runner.faces)
        return super().faces(world, site, dice)

    def _steer(
        self, world: World, site: Span, dice: Dice, rolling: Callable[[Runner, World, Span, Dice], _Rolled]
    ) -> None:
        """Finds random numbers that make the wanted roll, by changing one at a time and keeping what is no worse."""
        self.throw = random_throw(self.random.random)
        if world[GIVEN_DICE] is not None or not self.trail or self.trail[-1][0] != site:
            return
        _, wanted = self.trail[-1] if self.reuse and self.random.random() < self.reuse else self.trail.pop()

        def tried(numbers: list[float]) -> tuple[int, list[float]]:
            used: list[float] = []

            def number() -> float:
                used.append(numbers[len(used)] if len(used) < len(numbers) else self.random.random())
                return used[-1]

            return _distance(rolling(Runner(random_throw(number)), new_world(), site, dice), wanted), used

        best, numbers = tried([])
        for _ in range(1_000_000 // (20 + dice_count(dice))):
            if not best or not numbers or self.steps < 0:
                break
            changed = list(numbers)
            for _ in range(self.random.choice((1, 1, 2))):
                changed[self.random.randrange(len(changed))] = self.random.choice(
                    (0, 0.999999999999, self.random.random())
                )
            self.steps -= 50 + 5 * len(changed)
            best, numbers = min(tried(changed), (best, numbers), key=lambda it: it[0])
        self.throw = random_throw(iter(numbers).__next__)


def _distance(found: _Rolled, wanted: _Rolled) -> int:
    found, wanted = ((it,) if isinstance(it, int) else it for it in (found, wanted))
    return 1000 * abs(len(found) - len(wanted)) + sum(abs(a - b) for a, b in zip(found, wanted, strict=False))
