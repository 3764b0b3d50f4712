"""Regions: the parts of a question that can be solved apart, once, and then used like one roll.

A call that changes nothing in the world is such a part. So is a stretch of a loop's body, which is made a routine of
its own. In

    rule volley(archers: whole) -> whole
      let total = 0
      repeat archers times
        if d20 >= 15
          total += d8
      return total

following every path would roll the `d20` and the `d8` afresh from each possible `total`. But the stretch only adds to
`total`, so it is moved into a routine that starts from 0 and gives what it added. That has one distribution, whatever
the total so far. And since that is all that this loop does, its turns are alike and independent: the whole loop
becomes the sum of `archers` of that one roll.

Outside loops, a stretch of several rolls is moved out if it reads nothing that was rolled before it.

A stretch that works on a *hand*, the list that `faces` gives, is moved out too, for pools/ to solve.
"""

from ..compiling import steps as s
from ..compiling.steps import NO_VARIABLES, Routine, Step, Term, Variables
from ..core import language as c
from ..core import operations as o
from ..core.language import Local
from ..values import types as t
from .early_tests import with_early_tests
from .liveness import live, written
from .pools.outlining import Outliner, rolls
from .slicing import ENTRY, Slice

_LONGEST = 60


class Regions:
    def __init__(self, sliced: Slice, apart: bool = True) -> None:
        """Unless `apart`, nothing is set apart, and every roll is left where it is."""
        self.routines = dict(sliced.routines)
        self.rolling = sliced.rolling | {ENTRY}
        self.summed: set[str] = set()
        """Routines whose calls take a number of turns first, and give the sum of that many results."""
        self.reading = set(sliced.reading)
        """Those that read the world."""
        self.pools: dict[str, Routine] = {}
        """The stretches that hold hands. They are not among `routines` unless their hands must be listed."""
        self.circling: set[str] = set()
        """Those with a loop that rolls, and may come back to where it was."""
        self.changing = sliced.changing
        self._dealing: set[str] = set()
        self._joined: set[str] = set()
        self._outliner = Outliner(self._dealing, self.reading, self.rolling, self._is_contained_step)
        self._components = dict(sliced.components)
        self._apart = apart and not sliced.given_dice
        self._name = ""
        for name in sorted(sliced.routines, key=self._components.__getitem__) if sliced.deals else ():
            if self._outliner.gives_hand(self.routines[name].body):
                self._dealing.add(name)
        for name, routine in sliced.routines.items() if self._apart else ():
            if name in sliced.rolling:
                self._name = name
                self._outline(name, self._pooled(routine) if sliced.deals else routine)

    def list_hands(self, pool: str) -> None:
        """Makes one of the `pools` a routine like any other. If it was joined from several, each is tried alone."""
        self._name, routine = pool, self.pools[pool]
        if pool in self._joined:
            self._outliner = self._outliner._replace(joins=False)
            routine = self._pooled(routine)
        self._outline(pool, routine)

    def _pooled(self, routine: Routine) -> Routine:
        return routine.with_body(self._with_pools(routine.body, NO_VARIABLES, NO_VARIABLES))

    def _outline(self, name: str, routine: Routine) -> None:
        if (count := self.rolls(routine.body)) > 1:
            routine = routine.with_body(with_early_tests(routine.body, self.rolls))
        loops = [it for it in routine.steps if type(it) is s.Loop and self.rolls(it.body)]
        if any(it.endless and not _counts_turns(it) for it in loops):
            self.circling.add(name)
        if loops or (count > 2 and list(map(type, routine.body)).count(s.Roll) > 1):
            routine = routine.with_body(self._outlined(routine.body, NO_VARIABLES, NO_VARIABLES, False))
        self.routines[name] = routine

    def is_solved(self, caller: str, callee: str) -> bool:
        apart = self._apart and caller != ENTRY and self._components[caller] != self._components[callee]
        return apart and callee not in self.changing

    def _changes(self, step: Step) -> bool:
        if isinstance(step, s.Set):
            return step.act is not None and step.act != o.FAIL
        return isinstance(step, s.Call) and step.function in self.changing

    def rolls(self, body: list[Step]) -> int:
        return rolls(body, self.rolling)

    def _is_contained_step(self, step: Step, may_return: bool) -> bool:
        return self._is_contained([step], False, may_return)

    def _is_contained(self, body: list[Step], in_own_loop: bool = False, may_return: bool = False) -> bool:
        """Whether the steps change only variables, and always go on to what follows them."""
        for step in body:
            if isinstance(step, s.If):
                contained = self._is_contained(step.then + step.otherwise, in_own_loop, may_return)
            elif isinstance(step, s.Loop):
                contained = self._is_contained(step.body, True, may_return)
            elif isinstance(step, s.Leave):
                contained = may_return if step.value else in_own_loop
            else:
                recurs = isinstance(step, s.Call) and self._components[step.function] == self._components[self._name]
                contained = not recurs and not self._changes(step)
            if not contained:
                return False
        return True

    def _with_pools(self, body: list[Step], after: Variables, exit: Variables) -> list[Step]:
        done: list[Step] = []
        while body:
            step, *rest = body
            if not any(map(self._outliner.deals, s.every_step([step]))):
                done.append(step)
            elif stretch := self._outliner.stretch(body, after, exit):
                rest = stretch.rest
                done += self._region(stretch.steps, live(rest, after, exit), True, stretch.returns)
                if stretch.is_joined:
                    self._joined.add(next(reversed(self.pools)))
            elif isinstance(step, s.If):
                needed = live(rest, after, exit)
                then, otherwise = (self._with_pools(it, needed, exit) for it in (step.then, step.otherwise))
                done.append(s.If(step.test, then, otherwise, step.site))
            elif isinstance(step, s.Loop):
                needed = live(rest, after, exit)
                done.append(step.with_body(self._with_pools(step.body, live([step], needed), needed)))
            else:
                done.append(step)
            body = rest
        return done

    def _outlined(self, body: list[Step], after: Variables, exit: Variables, in_loop: bool) -> list[Step]:
        if not in_loop and not any(isinstance(step, s.If | s.Loop) for step in body):
            return body
        needed = [after]
        for step in reversed(body):
            needed.append(live([step], needed[-1], exit))
        needed.reverse()
        done: list[Step] = []
        position = 0
        while position < len(body):
            step, end = body[position], position + 1
            if not self.rolls([step]):
                done.append(step)
            elif isinstance(step, s.Loop) and (summed := self._summed(step, needed[end])):
                done += summed
            elif last := self._region_end(body, position, needed) if in_loop else self._independent_end(body, position):
                end = last
                done += self._region(body[position:end], needed[end])
            elif isinstance(step, s.If):
                then, otherwise = (self._outlined(it, needed[end], exit, in_loop) for it in (step.then, step.otherwise))
                done.append(s.If(step.test, then, otherwise, step.site))
            elif isinstance(step, s.Loop):
                done.append(step.with_body(self._outlined(step.body, needed[position], needed[end], True)))
            else:
                done.append(step)
            position = end
        return done

    def _region_end(self, body: list[Step], first: int, needed: list[Variables]) -> int | None:
        """The first point at which the stretch's own variables are all done with, or else the last with just one."""
        found = None
        for end in range(first + 1, min(len(body), first + _LONGEST) + 1):
            if not self._is_contained([body[end - 1]]):
                break
            fresh = needed[end] - needed[first]
            found = end if len(fresh) <= 1 else found
            if not fresh:
                break
        region = body[first:found] if found else []
        has_loop = any(isinstance(step, s.Loop) for step in s.every_step(region))
        return found if has_loop or self.rolls(region) > 1 else None

    def _independent_end(self, body: list[Step], first: int) -> int | None:
        """Of a roll and the further rolls that it brings, if they have nothing to do with what was rolled before."""
        if not isinstance(body[first], s.Roll) or not self.rolls(body[:first]):
            return None
        end, earlier = first, written(body[:first])
        for step in body[first : first + _LONGEST]:
            read = live([step])
            is_own = end == first or read & written(body[first:end])
            if read & earlier or not is_own or not self._is_contained([step]):
                break
            end += 1
        return end if self.rolls(body[first:end]) > 1 else None

    def _region(self, region: list[Step], after: Variables, is_pool: bool = False, returns: bool = False) -> list[Step]:
        dice: dict[object, Term] = {}
        region = list(region)
        for position, step in enumerate(region):
            # Many states make the same dice, so the dice are the better thing to solve by.
            if not isinstance(step, s.Roll) or step.dice.variables & written(region[:position]):
                break
            if step.dice.variables or step.dice.places:
                dice[own := c.local()] = step.dice
                region[position] = step.with_dice(s.variable(own))
        if returns:
            call, result = self._called(region, is_pool)
            rest: list[Step] = [s.Leave(result)]
        else:
            outputs, added = s.in_order(written(region) & after), _only_added(region) & after
            call, result = self._routine(region, outputs, added, is_pool)
            parts = [
                s.apply(o.PART, result, Term(c.whole(at))) if outputs[1:] else result for at in range(len(outputs))
            ]
            rest = [_applied(it, part, it in added) for it, part in zip(outputs, parts, strict=True)]
            if len(outputs) == 1 and not added:
                call, rest = s.Call(outputs[0], call.function, call.arguments), []
        return [call.with_arguments([dice.get(it.head, it) for it in call.arguments]), *rest]

    def _summed(self, loop: s.Loop, after: Variables) -> list[Step] | None:
        if not loop.counts:
            return None
        counter, last = loop.counts
        turn = [step for step in loop.body[1:] if not (isinstance(step, s.Set) and step.target == counter)]
        inputs = live(turn)
        carried = written(turn) & (inputs | after)
        if counter in inputs or len(carried) != 1 or not carried <= _only_added(turn) or not self._is_contained(turn):
            return None
        [total] = carried
        call, result = self._routine(turn, (total,), carried)
        self.summed.add(call.function)
        turns = s.apply(o.ADD, s.apply(o.SUBTRACT, last, s.variable(counter)), Term(c.whole(1)))
        return [call.with_arguments((turns, *call.arguments)), _applied(total, result, True)]

    def _routine(
        self, steps: list[Step], outputs: tuple[Local, ...], added: Variables, is_pool: bool = False
    ) -> tuple[s.Call, Term]:
        """A call of a new routine of the steps, and its result: the outputs, or for those only added to, how much."""
        terms = list(map(s.variable, outputs))
        result = s.apply(o.TUPLE, *terms) if terms[1:] else terms[0] if terms else s.NOTHING
        body: list[Step] = [*(s.Set(it, Term(c.whole(0))) for it in s.in_order(added)), *steps, s.Leave(result)]
        return self._called(body, is_pool)

    def _called(self, body: list[Step], is_pool: bool) -> tuple[s.Call, Term]:
        parameters, target, name = s.in_order(live(body)), c.local(), f"region {len(self._components)}"
        self._components[name] = -len(self._components)
        if is_pool:
            self.pools[name] = Routine(parameters, body)
        else:
            self._outline(name, Routine(parameters, body))
        self.rolling.add(name)
        if any(map(self._outliner.reads_world, body)):
            self.reading.add(name)
        return s.Call(target, name, tuple(map(s.variable, parameters))), s.variable(target)


def _counts_turns(loop: s.Loop) -> bool:
    """Whether each turn has a step such as `rounds += 1`, which nothing undoes."""
    for step in loop.body:
        if type(step) is s.Set and step.adds and step.value.variables == {step.target} and not step.value.takes_world:
            if step.target not in written([it for it in loop.body if it is not step]):
                return True
    return False


def _only_added(body: list[Step]) -> Variables:
    added: set[Local] = set()
    touched: set[Local | None] = set()
    for step in s.every_step(body):
        read = NO_VARIABLES.union(*(term.variables for term in s.terms(step)))
        if isinstance(step, s.Set) and step.adds and step.target:
            added.add(step.target)
            touched |= read - {step.target}
        else:
            touched |= {*read, getattr(step, "target", None)}
    return frozenset(added - touched)


def _applied(variable: Local, result: Term, adds: bool) -> s.Set:
    checked = o.WHOLE if variable.type is t.WHOLE else o.EXACT
    return s.Set(variable, s.apply(checked, s.apply(o.ADD, s.variable(variable), result)) if adds else result)
