"""What some functions may read and write, through all that they call."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from ..compiling import steps as s
from ..core.places import Place


class Effects(NamedTuple):
    reads: set[Place]
    writes: set[Place]
    starts: set[int]
    """Kinds of condition."""
    rolls: bool


def effects_of(
    routines: Callable[[str], s.Routine], functions: Iterable[str], kinds: Collection[int] | None = None
) -> Effects:
    """With `kinds`, the blocks of other kinds of condition are left out, but for those that the functions start."""
    reads, writes, starts, rolls = set[Place](), set[Place](), set[int](), False
    seen = set(waiting := list(functions))
    guarded: dict[int, list[str]] = {}
    for name in waiting:
        routine, callees = routines(name), []
        if routine.starts is not None:
            starts.add(routine.starts)
            callees += guarded.pop(routine.starts, [])
        for step in routine.steps:
            for term in s.terms(step):
                reads |= term.places
            rolls |= isinstance(step, s.Roll)
            if isinstance(step, s.Set) and step.act:
                writes.update(step.act.writes)
            elif isinstance(step, s.Call):
                reads.update(step.reads)
                if step.guard is None or kinds is None or step.guard in kinds or step.guard in starts:
                    callees.append(step.function)
                else:
                    guarded.setdefault(step.guard, []).append(step.function)
        waiting += (new := set(callees) - seen)
        seen |= new
    return Effects(reads, writes, starts, rolls)
