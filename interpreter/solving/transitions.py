"""Transitions: what a call does to fields, worked out once for each value that they come to it with.

    condition feverish(victim: character)
      every 2 hours
        if 3d6 > victim.health
          victim.hp = max(0, victim.hp - d4)

In a week this block runs 84 times, on the same thirty values of `victim.hp`. It reads no clock and sets no timer, so it
does the same each time. Once most rows are ones that it has met before, it is solved for each as a *case*, and from
then on is just one roll, whose results are new values for those fields.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import repeat

from ..compiling.steps import Call
from ..core import places
from ..core.places import Place
from ..runtime import world as w
from ..values.types import Value
from .batches import Batch, Cell, Unsuited, keys_of, packed, same_in_each, within
from .distributions import Ways
from .effects import Effects, effects_of
from .regions import Regions

_MOST_SETTINGS = 50


class Transition:
    """Of one call in one `setting`: all that it could depend on, but for its arguments and the cells it reads."""

    def __init__(self, setting: tuple[Value, ...], varying: list[Cell], cells: Mapping[Cell, Place], effects: Effects):
        self.setting = setting
        self.writes = [it for it in varying if _is_among(cells[it], effects.writes)]
        self.reads = [it for it in varying if it in self.writes or _is_among(cells[it], effects.reads)]
        self.known: dict[object, Ways] = {}
        """For each case, the ways to each `result`."""
        self._last: set[object] = set()

    def pays(self, given: list[Value]) -> bool:
        """Whether most of the rows came to it last time too."""
        before, self._last = self._last, set(keys_of(given))
        return bool(self.writes) and 2 * len(self._last & before) > len(self._last) > 1

    def result(self, end: Batch, given: list[Value], cells: Mapping[Cell, Place]) -> Value:
        """What the call gave, and the cells that it writes, in one."""
        if _setting(end, within(end.world, cells)) != self.setting:
            raise Unsuited  # It has changed something else.
        return packed([*given, *map(end.read, self.writes)])


def _is_among(place: Place, touched: set[Place]) -> bool:
    """A condition's number may be another kind's on another path, so any state may be the one that is meant."""
    return any(it.part == "state" for it in touched) if place.part == "state" else place in touched


def _setting(batch: Batch, varying: list[Cell]) -> tuple[Value, ...]:
    world = batch.world_with(zip(varying, repeat(None)))
    world[w.NOW] = world[w.AGENDA] = None
    return (*world, len(varying))


class Transitions:
    def __init__(self, regions: Regions) -> None:
        self._regions = regions
        self._effects: dict[str, Effects | None] = {}
        self._made: dict[object, Transition] = {}

    def suits(self, name: str) -> bool:
        if name not in self._effects:
            found = effects_of(lambda it: self._regions.routines.get(it) or self._regions.pools[it], [name])
            is_timeless = all(it.part in ("field", "state", "kind") or it == places.BUSY for it in found.reads)
            only_sets = all(it.part in ("field", "state") or it == places.BUSY for it in found.writes)
            self._effects[name] = found if is_timeless and only_sets else None
        return self._effects[name] is not None

    def give_up(self, name: str) -> None:
        self._effects[name] = None

    def of(self, call: Call, arguments: list[Value], batch: Batch, cells: Mapping[Cell, Place]) -> Transition:
        setting = _setting(batch, varying := within(batch.world, cells))
        key = call, setting, *same_in_each(arguments)
        if not (found := self._made.get(key)):
            if len(self._made) > _MOST_SETTINGS:
                self._made.clear()
            effects = self._effects[call.function]
            assert effects
            found = self._made[key] = Transition(setting, varying, cells, effects)
        return found
