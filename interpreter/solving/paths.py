"""Paths: following every way that a call can go, without following any of it twice.

    rule fight(victim: character) -> whole
      let rounds = 0
      while victim.hp > 0
        victim.hp -= d2
        rounds += 1
      return rounds

Rolling 1 then 2 leaves the same hit points and the same `rounds` as rolling 2 then 1. A run that is paused at a roll
is only a tuple (stages.py), so those two are equal, and are one *state* of a graph. Each state is run on once for each
result of its roll, as far as the next pause. With 20 hit points that makes about 100 states, for 17,711 paths.

Chance is pushed along as the graph is found, which shows the states that are too unlikely to be worth going on from.
Chance that reaches a state which has been run on already is moved at the end, all at once, by flow.py. So a loop that
comes back to a state is solved exactly. Each part that regions.py set apart is solved by itself; and any that has
no such loop is first tried in lockstep.py, which needs no graph.

This is the solver's inner loop, so a state is a bare tuple: a stage, where its calls return to, its variables and the
frozen world. A path that has ended has a mark in place of the stage, and then its result or its message.
"""

import operator
from collections import deque
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from itertools import islice

from ...common.memory import collector_paused
from ...common.problems import Span
from ..calling.plan import Plan
from ..compiling.steps import Call, Leave, Routine, Term
from ..runtime import world as w
from ..runtime.runner import Ask, no_throw
from ..values import limits
from ..values.dice import Dice
from ..values.distributions import kept_faces, totals
from ..values.limits import Failure
from ..values.types import Value
from ..values.weights import TooMuchWork
from .distributions import Counted, Distribution, Divide, Route, Ways, Weight, summed, trail_of
from .flow import settle
from .lockstep import Lockstep
from .pools.outlining import has_few_hands, is_one_pool
from .query import Found, Generated, Progress, Query, Quiet, Trail, query_for
from .slicing import ENTRY, Slice

USUAL_WORK = 40_000_000
"""In steps, as a run counts them: about two seconds."""
_USUAL_BYTES, _MOST_BYTES = 300_000_000, 600_000_000
_MANY_STATES, _LONG = 30_000, 2_000_000
_MOST_TRAILS = 20
_NEVER_ENDS = "This loop never ends."
_NO_WORLD = tuple(w.new_world())
_NO_ROLLS: Route = (list, ())

_ENDINGS = _RESULT, _FAILURE, _LOST = "result", "failure", "lost"

State = tuple[Value, ...]


@collector_paused()
def follow(
    plan: Plan,
    fractions: bool = False,
    work: int = USUAL_WORK,
    progress: Progress | None = None,
    floor: float = 1e-16,
    answer: Ask | None = None,
    query: Query | None = None,
) -> Found:
    """States whose chance is under `floor` are left, while they add up to little enough. Raises `TooMuchWork`."""
    query = query or query_for(plan)
    solver = Solver(query, fractions, work, progress, floor, answer)
    solver.links = bool(plan.catalogue.linking)
    (name, values, depth), world = _first_call(query.slice, tuple(plan.values)), tuple(plan.state.world)
    found = solver.revealed(query.slice.routines[name], values, world) if is_one_pool(query.slice) else None
    if found is None:
        solve = solver.as_graph if query.stages.regions.circling or query.slice.given_dice else solver.solved
        found = solve(name, values, world, depth, floor)
    ranked = enumerate(sorted(found.failures, key=lambda it: -it[1]))
    failures = {text: (chance, trail_of(route) if at < _MOST_TRAILS else []) for at, (text, chance, route) in ranked}
    solver.forget()
    return Found(found.chances(), failures, found.lost, solver.assumed)


def _first_call(sliced: Slice, values: State) -> tuple[str, State, int]:
    """With its arguments and depth. An entry that only passes on to one rule needn't be solved itself."""
    entry = sliced.routines[ENTRY]
    match entry.body:
        case [Call(target, name, arguments), Leave(Term(result))] if result is target and name in sliced.rolling:
            given: dict[object, Value] = dict(zip(entry.parameters, values, strict=True))
            return name, tuple([given.get(it.head) for it in arguments]), 1
    return ENTRY, values, 0


class Solver(Quiet):
    """The run that stages see. It remembers each distribution, and counts the work and memory of all the graphs."""

    def __init__(
        self,
        query: Query,
        fractions: bool,
        work: int,
        progress: Progress | None,
        floor: float,
        answer: Ask | None,
    ) -> None:
        super().__init__(no_throw, answer)
        self.query, self.pauses = query, set[Generated]()
        self.forget_time, self.endless = not query.slice.reads_clock, query.slice.endless
        self.fractions = fractions
        self.divide: Divide = Fraction if fractions else operator.truediv
        self.links = False
        self.certain = self.divide(1, 1)
        self.slowness = 6 if fractions else 1
        self.floor, self.progress = floor, progress
        self.budget, self.work, self.next_report, self.bytes = work, 0, 0, 0
        self.room = _USUAL_BYTES if work <= USUAL_WORK else _MOST_BYTES
        self.known: dict[object, Distribution] = {}
        self.unsuited: set[str] = set()
        """The pools whose hands must be listed."""
        self.solutions: dict[object, Distribution] = {}

    @cached_property
    def lockstep(self) -> Lockstep:
        return Lockstep(self)

    def forget(self) -> None:
        """What it knows refers back to it, and so would wait for the garbage collector."""
        for name in ("known", "solutions", "lockstep"):
            vars(self).pop(name, None)

    def count(self, work: int) -> None:
        self.work += work * self.slowness
        if self.work > self.next_report:
            self.next_report = self.work + 500_000
            if self.work > self.budget or self.bytes > self.room:
                raise TooMuchWork
            if self.progress:
                self.progress("Following every path", max(self.work / self.budget, self.bytes / self.room))

    def rolled(self, world: w.World, site: Span, dice: Dice, faces: bool) -> Distribution:
        if world[w.GIVEN_DICE] is not None:
            return Distribution([((self.faces if faces else self.roll)(world, site, dice), self.certain, _NO_ROLLS)])
        key = site, dice, faces
        if key not in self.known:
            ways, total = kept_faces(dice) if faces else totals(dice)
            self.count(len(ways) * (20 + (total.bit_length() >> 4)))
            self.bytes += 250 * len(ways)
            found = Ways(list(ways), list(ways.values()), total, self.divide(total - sum(ways.values()), total))
            self.known[key] = Counted(found, self.divide, partial(_one_roll, site))
        return self.known[key]

    def apart(self, name: str, arguments: State, world: w.World | None, depth: int) -> Distribution:
        """Of a call that regions.py set apart. `world` is None if it reads none of it."""
        if (found := self.known.get(key := (name, arguments, world and tuple(world)))) is None:
            regions, steps, frozen = self.query.stages.regions, self.steps, tuple(world) if world else _NO_WORLD
            # It may be used many times along one path, so less of it is left unfollowed.
            floor = self.floor / 1000
            if name in regions.summed:
                turns = max(0, arguments[0])
                turn = self.solved(name, arguments[1:], frozen, depth, floor) if turns else Distribution([])
                found = summed(turn, turns, self.divide, self.count)
            elif (
                name in regions.pools
                and name not in self.unsuited
                and not has_few_hands(regions.pools[name], arguments)
            ):
                if (found := self.revealed(regions.pools[name], arguments, frozen)) is None:
                    self.unsuited.add(name)
            found = self.known[key] = found or self.solved(name, arguments, frozen, depth, floor)
            self.steps = steps
        return found

    def solved(self, name: str, arguments: State, frozen: State, depth: int, floor: float) -> Distribution:
        """In lockstep if that suits it, and otherwise as a graph."""
        if (found := self.solutions.get(key := (name, arguments, frozen))) is None:
            if ways := self.lockstep.solve(name, arguments, frozen, depth, floor):
                found = Counted(ways, self.divide, _LateTrails(partial(self.as_graph, *key, depth, floor)))
            found = self.solutions[key] = found or self.as_graph(name, arguments, frozen, depth, floor)
        return found

    def as_graph(self, name: str, arguments: State, frozen: State, depth: int, floor: float) -> Distribution:
        self.pauses = self.query.stages.pauses
        graph = _Graph(self, None if name in self.query.slice.changing else list(frozen))
        return graph.solve(self.query.stages.first(name), arguments, frozen, depth, floor)

    def revealed(self, routine: Routine, arguments: State, world: State) -> Distribution | None:
        """None if the hands must be listed instead. Some of the work that is allowed is left for that."""
        # Most questions have no hands, and needn't wait for these.
        from .pools.formulas import Unsuited
        from .pools.revealing import Budget
        from .pools.solving import Pooled

        # It counts ways in whole numbers, so it is no slower for fractions.
        budget = Budget((self.budget - self.work) * 3 // 4, lambda work: self.count(work // self.slowness))
        try:
            return Pooled(routine, self.query.slice.routines, arguments, list(world)).distribution(self.divide, budget)
        except Unsuited:
            return None

    def used(self, found: Distribution, use: Callable[[Value], Value]) -> Distribution:
        """The distribution of what is made of each result, with the equal ones merged."""
        # Unless it reads a variable besides those that it was given, it gives the same every time.
        key = None if use.__closure__ else (id(use.__code__), use.__defaults__)
        if key in found.used:
            return found.used[key]
        merged: dict[Value, Value] = {}
        failures = list(found.failures)
        for result, chance, route in found.results:
            try:
                value = use(result)
            except Failure as failure:
                failures.append((str(failure), chance, route))
                continue
            if value in merged:
                merged[value][1] += chance
            else:
                merged[value] = [value, chance, route]
        slow = any(type(value) is Fraction for value in islice(merged, 3))
        self.work += (150 if slow else 3) * len(found.results) * self.slowness
        used = Distribution(list(merged.values()), failures, found.lost)
        if key:
            found.used[key] = used
            self.bytes += 300 + 120 * len(merged)
        return used


class _LateTrails:
    """Lockstep keeps no dice. So if one of its results leads to a failure, the routine is solved again as a graph."""

    def __init__(self, as_graph: Callable[[], Distribution]) -> None:
        self._as_graph = as_graph

    @cached_property
    def _routes(self) -> dict[Value, Route]:
        try:
            return {value: route for value, _, route in self._as_graph().results}
        except TooMuchWork:
            return {}

    def __call__(self, value: Value) -> Trail:
        return trail_of(self._routes.get(value, _NO_ROLLS))


def _one_roll(site: Span, value: Value) -> Trail:
    return [(site, value)]


class _Graph:
    """The states of one routine, by number. If it can't change the world, all share that, and have () in its place."""

    def __init__(self, solver: Solver, shared: w.World | None) -> None:
        self.solver, self.shared = solver, shared
        self.numbers: dict[State, int] = {}
        """Of each state; and, for a run paused just after a roll, of the state that it runs on to."""
        self.states: list[State] = []
        self.targets: list[Value] = []
        self.chances: list[Value] = []
        self.mass: list[Weight] = []
        self.arrivals: list[tuple[int, Route]] = []
        """For each state, one that leads to it, and how."""

    def solve(self, routine: Generated, arguments: State, frozen: State, depth: int, floor: float) -> Distribution:
        solver, world, mass = self.solver, list(frozen), self.mass
        solver.steps, solver.firings, enough = limits.STEPS, 0, 1000 * floor
        try:
            first = self.run_on(world, *routine(solver, world, (None, (), None, depth), *arguments))
        except Failure as failure:
            first = _FAILURE, str(failure)
        solver.count(100 + (limits.STEPS - solver.steps) // solver.slowness)
        self.number(first, -1, _NO_ROLLS)
        mass[0], traps = solver.certain, []
        unexplored = [0] if first[0] not in _ENDINGS else []
        while unexplored:
            unexplored, late = self.explore(unexplored, floor)
            traps += settle(late, self.targets, self.chances, mass, solver.count) if late else []
            if unexplored and max(mass[state] for state in unexplored) < floor:
                if sum(mass[state] for state in unexplored) < enough:
                    break
                floor /= 1000
        return self.distribution({state for trap in traps for state in trap})

    def explore(self, starts: list[int], floor: float) -> tuple[list[int], set[int]]:
        """Gives the states that were left as too unlikely, and those at which mass arrived after they were done."""
        solver, states, targets, mass = self.solver, self.states, self.targets, self.mass
        queue, late, unlikely = deque(starts), set(), []
        done, work = 0, solver.work
        while queue:
            done += 1
            if done == 2000 or (done > 50 and work + solver.budget // 10 < solver.work < solver.budget // 2):
                # At this rate, the states that are waiting already would take far too long.
                waiting = sum(mass[state] >= floor for state in islice(queue, 0, None, 50)) * 50
                if (solver.work - work) * waiting // done > 2 * solver.budget:
                    raise TooMuchWork
                done, work = 0, solver.work
            state = queue.popleft()
            amount, known = mass[state], len(states)
            if amount < floor and (solver.endless or known > _MANY_STATES or solver.work > _LONG * solver.slowness):
                unlikely.append(state)
                continue
            self.expand(state)
            mass[state] = 0
            for target, chance in zip(targets[state], self.chances[state]):  # noqa: B905
                mass[target] += amount * chance
                if targets[target]:
                    late.add(target)
            for new in range(known, len(states)):
                if type(states[new][0]) is not str:
                    queue.append(new)
            if solver.slowness > 1:
                solver.count(amount.denominator.bit_length() * len(targets[state]) >> 6)
        return unlikely, late

    def number(self, state: State, source: int, route: Route) -> int:
        count = len(self.states)
        number = self.numbers.setdefault(state, count)
        if number == count:
            self.states.append(state)
            self.targets.append(())
            self.chances.append(())
            self.mass.append(0)
            self.arrivals.append((source, route))
        return number

    def paused(self, world: w.World, stage: Generated | None, frame: Value, values: State) -> State:
        if stage is None:
            return _RESULT, values[0]
        if self.shared:
            return stage, frame, values, ()
        if not world[w.OPEN]:
            return stage, frame, values, tuple(world)
        solver, size = self.solver, len(world[w.CONDITIONS]) + len(world[w.AGENDA])
        solver.work += 20 + 6 * size
        solver.bytes += 100 + 50 * size
        frozen, (frame, values) = w.freeze(world, (frame, values), solver.forget_time, solver.links)
        return stage, frame, values, frozen

    def run_on(self, world: w.World, stage: Generated | None, frame: Value, values: State) -> State:
        solver, pauses = self.solver, self.solver.pauses
        while stage is not None and stage not in pauses:
            stage, frame, values = stage(solver, world, frame, values)
        return self.paused(world, stage, frame, values)

    def expand(self, state: int) -> None:
        stage, frame, values, frozen = self.states[state]
        solver, numbers, pauses, shared = self.solver, self.numbers, self.solver.pauses, self.shared
        world = shared or list(frozen)
        solver.steps, solver.firings, known = limits.STEPS, 0, len(numbers)
        try:
            found, use, then, kept = stage(solver, world, frame, values)
        except Failure as failure:
            found, use = Distribution([], [(str(failure), solver.certain, _NO_ROLLS)], 0), None
        found = solver.used(found, use) if use else found
        results, failures, lost = found.results, found.failures, found.lost
        targets, often = [], limits.STEPS - 10_000
        for value, _, route in results:
            own = shared or world.copy()
            try:
                stage, back, held = then(solver, own, frame, kept + (value,))  # noqa: RUF005
                if stage is None:
                    number = self.number((_RESULT, held[0]), state, route)
                else:
                    if own[w.OPEN]:
                        paused = self.paused(own, stage, back, held)
                    else:
                        paused = stage, back, held, () if shared else tuple(own)
                    if stage in pauses:
                        number = self.number(paused, state, route)
                    elif (number := numbers.get(paused, -1)) < 0:
                        onward = self.run_on(own, stage, paused[1], paused[2])
                        number = numbers[paused] = self.number(onward, state, route)
            except Failure as failure:
                number = self.number((_FAILURE, str(failure)), state, route)
            targets.append(number)
            if solver.steps < often:
                solver.count((limits.STEPS - solver.steps) // solver.slowness)
                solver.steps, solver.firings = limits.STEPS, 0
        chances = found.each_chance
        if failures or lost:
            chances = chances.copy()
            endings = [((_FAILURE, message), chance, route) for message, chance, route in failures]
            for ending, chance, route in [*endings, ((_LOST, ""), lost, _NO_ROLLS)] if lost else endings:
                targets.append(self.number(ending, state, route))
                chances.append(chance)
        self.targets[state], self.chances[state] = targets, chances
        size = len(frozen) + len(values) + 8 * frame[3]
        solver.bytes += 50 * len(targets) + (len(numbers) - known) * (450 + 8 * size)
        solver.count(60 + len(targets) * (20 + (size >> 2)) + (limits.STEPS - solver.steps) // solver.slowness)

    def distribution(self, trapped: set[int]) -> Distribution:
        results, failures, lost = [], [], self.solver.certain - 1
        route = partial(_trail, self.arrivals)
        if trapped:
            failures.append((_NEVER_ENDS, sum(self.mass[state] for state in trapped), (route, min(trapped))))
        for number, (state, mass) in enumerate(zip(self.states, self.mass, strict=True)):
            if state[0] is _RESULT:
                results.append((state[1], mass, (route, number)))
            elif state[0] is _FAILURE:
                failures.append((state[1], mass, (route, number)))
            elif mass and number not in trapped:
                lost += mass
        return Distribution(results, failures, lost)


def _trail(arrivals: list[tuple[int, Route]], state: int) -> Trail:
    routes = []
    while state >= 0:
        state, route = arrivals[state]
        routes.append(route)
    return [roll for route in reversed(routes) for roll in trail_of(route)]
