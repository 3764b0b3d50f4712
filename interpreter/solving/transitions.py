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
from typing import NamedTuple

from ..core import places
from ..core.places import Place
from ..runtime import world as w
from ..values.types import Value
from .batches import Batch, Cell, Unsuited, keys_of, packed, same_in_each, within
from .effects import Effects, effects_of
from .regions import Regions

_MOST_ROWS = 2_000
_MOST_SETTINGS = 50


class Transition(NamedTuple):
    """The call's `setting` is all that it could depend on, apart from its arguments and the cells that it `reads`."""

    setting: tuple[Value, ...]
    reads: list[Cell]
    writes: list[Cell]
    """Some of those."""

    def result(self, end: Batch, given: list[Value], cells: Mapping[Cell, Place]) -> Value:
        """What the call gave, and the cells that it writes, in one."""
        if _setting(end, within(end.world, cells), self.reads) != self.setting:
            raise Unsuited  # It has changed something else.
        return packed([*given, *map(end.read, self.writes)])


def _setting(batch: Batch, varying: list[Cell], reads: list[Cell]) -> tuple[Value, ...]:
    world = batch.world_with([(it, None) for it in varying])
    world[w.NOW] = world[w.AGENDA] = None
    return (*world, *reads)


class Transitions:
    def __init__(self, regions: Regions) -> None:
        self._regions = regions
        self._effects: dict[str, Effects | None] = {}
        self._met: dict[object, set[object]] = {}
        """For each call and setting, its rows when it was last made."""

    def suits(self, name: str) -> bool:
        if name not in self._effects:
            found = effects_of(lambda it: self._regions.routines.get(it) or self._regions.pools[it], [name])
            is_timeless = all(it.part in ("field", "state", "kind") or it == places.BUSY for it in found.reads)
            only_sets = all(it.part in ("field", "state") or it == places.BUSY for it in found.writes)
            self._effects[name] = found if is_timeless and only_sets else None
        return self._effects[name] is not None

    def give_up(self, name: str) -> None:
        self._effects[name] = None

    def of(self, name: str, arguments: list[Value], batch: Batch, cells: Mapping[Cell, Place]) -> Transition | None:
        """None unless most of the rows came to it last time too."""
        effects, varying = self._effects[name], within(batch.world, cells)
        assert effects
        writes = [it for it in varying if cells[it] in effects.writes]
        reads = [it for it in varying if cells[it] in effects.writes or cells[it] in effects.reads]
        given = [*arguments, *map(batch.read, reads)]
        setting, rows = _setting(batch, varying, reads), set[object](keys_of(given))
        if not writes or not 1 < len(rows) <= _MOST_ROWS:
            return None
        if len(self._met) > _MOST_SETTINGS:
            self._met.clear()
        key = name, setting, *same_in_each(given)
        before, self._met[key] = self._met.get(key, set()), rows
        return Transition(setting, reads, writes) if 2 * len(rows & before) > len(rows) else None
