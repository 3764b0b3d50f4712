"""A call made ready for odds, and what finding them gives."""

from collections.abc import Callable, Iterable
from functools import cached_property
from threading import Lock
from types import CodeType
from typing import NamedTuple, cast
from weakref import WeakKeyDictionary, ref

from ...common.problems import Span
from ..calling.plan import Invocation, Plan
from ..compiling import steps as s
from ..compiling.linking import Linker, Names
from ..compiling.program import Program
from ..core import language as c
from ..runtime import world as w
from ..runtime.events import Asking, Event
from ..runtime.runner import Ask, Runner
from ..values.dice import Throw
from ..values.types import Value
from .generating import StageWriter
from .regions import Regions
from .slicing import slice_of

Trail = list[tuple[Span, Value]]
"""Each roll of a path that matters to the question: where it is made, and its total or faces."""

Progress = Callable[[str, float], None]
"""Is told what is being done, and the share of it that has been."""

Generated = Callable[..., Value]
_MOST_QUERIES = 100


class Found(NamedTuple):
    """Chances; or, if there were `trials`, counts. Each failure is by its message, with one path to it."""

    outcomes: dict[Value, Value]
    failures: dict[str, tuple[Value, Trail]]
    unresolved: Value
    assumed: dict[Span, tuple[str, str]]
    trials: int = 0
    cut_short: bool = False
    """Whether sampling gave up, because trials kept running into the limits of a run."""
    unchecked: bool = False
    """Whether some checks, which can't change an outcome, weren't followed."""


class Quiet(Runner):
    """A run with no story, which notes the questions that took their `else`."""

    __slots__ = ("assumed",)

    def __init__(self, throw: Throw, answer: Ask | None) -> None:
        super().__init__(throw, answer)
        self.assumed: dict[Span, tuple[str, str]] = {}

    def tell(self, kind: Callable[..., Event], *facts: object) -> None:
        pass

    def ask(self, world: w.World, asking: Asking, question: str) -> Value:
        answer = super().ask(world, asking, question)
        if answer is w.MISSING:
            self.assumed.setdefault(asking.span, (question, asking.otherwise))
        return answer


class Query:
    """Holds for any values, and any world with the same kinds of condition, so a sweep needs just one."""

    def __init__(self, program: Program, entry: s.Routine, kinds: Iterable[int], every_check: bool = True) -> None:
        self.names, self._asked = program.names, (ref(program), entry, kinds)
        self.slice = slice_of(entry, program.routine, kinds, every_check)

    @cached_property
    def lean(self) -> "Query":
        """The same, without the checks that can't change its result."""
        program, entry, kinds = self._asked
        return Query(cast(Program, program()), entry, kinds, every_check=False)

    @cached_property
    def stages(self) -> "Stages":
        return Stages(self.names, Regions(self.slice))


class Stages:
    """The functions that paths.py runs. A pool's are written only if its hands must be listed."""

    def __init__(self, names: Names, regions: Regions) -> None:
        self.names, self.regions = names, regions
        self.pauses: set[Generated] = set()
        self._linker = Linker(names, {"pause": self._pause})
        self._offered: set[str] = set()
        self._lock = Lock()

    def routine(self, name: str) -> s.Routine:
        with self._lock:
            if name not in self.regions.routines:
                self.regions.list_hands(name)
            return self.regions.routines[name]

    def first(self, routine: str) -> Generated:
        if routine not in self._offered:
            self.routine(routine)
            with self._lock:
                for name in (new := self.regions.routines.keys() - self._offered):
                    self._linker.offer(name, self._written)
                self._offered |= new
        return self._linker.function(routine)

    def _written(self, name: str) -> CodeType:
        return StageWriter(self.names, self.regions).written(name, self.regions.routines[name])

    def _pause(self, stage: Generated) -> Generated:
        self.pauses.add(stage)
        return stage


_QUERIES = WeakKeyDictionary[Program, dict[object, Query]]()


def query_for(plan: Plan) -> Query:
    known, key = (
        _QUERIES.setdefault(plan.program, {}),
        (tuple(plan.calls), len(plan.values), plan.result, plan.state.kinds),
    )
    if (query := known.get(key)) is None:
        if len(known) > _MOST_QUERIES:
            known.clear()
        query = known[key] = Query(plan.program, _entry(plan.calls, len(plan.values), plan.result), plan.state.kinds)
    return query


def _entry(calls: list[Invocation], values: int, result: int) -> s.Routine:
    """A routine that makes a plan's calls, and takes its values."""
    own = tuple(c.local() for _ in range(values))
    steps = [s.Call(own[it.target], it.function, tuple(s.variable(own[at]) for at in it.arguments)) for it in calls]
    return s.Routine(own, [*steps, s.Leave(s.variable(own[result]))])
