"""Causes: what turned a `yes/no` to yes, and when.

The program is rewritten to keep the answer in the world, so that following paths and sampling both find it. Each block
of a condition that could change the test becomes

    look; outer = who is acting; the condition is acting
    the block
    look; outer is acting

To *look* is to work out the test. If it has turned to yes, whoever is acting and the time are kept; if it is no, they
are forgotten. There is a look whenever the clock is about to move too, and one after each of the plan's calls.
"""

from copy import copy
from typing import NamedTuple

from ...common.problems import HouseruleError
from ..calling.plan import Plan
from ..compiling import steps as s
from ..compiling.program import Program
from ..core import language as c
from ..core import names, places
from ..core import operations as o
from ..runtime import world as w
from ..runtime.runner import Runner
from ..values import types as t
from ..values.limits import Failure
from ..values.types import Value
from .effects import effects_of
from .questions import Question, cross_type

ALREADY = "(already so)"
_UNWATCHED = "unwatched "
_BEGIN, _LOOK, _FINISH = (f"causes: {it}" for it in ("begin", "look", "finish"))
_CONDITION = "condition "
"""How the label of a condition's block begins."""


def _begin(world: w.World, inputs: tuple[Value, ...]) -> None:
    """The watch is a bare tuple: the test's inputs, who is acting, and the cause and its time or None."""
    world[w.WATCH] = inputs, *(world[w.WATCH] or (None, ALREADY, None))[1:]


def _finish(world: w.World, acting: str, answer: Value, is_given: bool) -> Value:
    """The plan's result, with the cause and the time beside the `yes/no`."""
    if is_given and answer is None:
        return None
    turned = world[w.WATCH][2] or (acting, world[w.NOW])
    outcome = (True, *turned) if (answer[0] if is_given else answer) else (False, None, None)
    return (outcome,) if is_given else outcome


def _step(operation: o.Operation, *parts: c.Local | c.Const, target: c.Local | None = None) -> s.Set:
    terms = (s.variable(it) if isinstance(it, c.Local) else s.Term(it) for it in parts)
    return s.Set(target, s.apply(operation, *terms))


class _Watched(Program):
    """The steps of a program, with looks at a test. Whatever is played from it is the program's own."""

    def __init__(self, plan: Plan, test: str) -> None:
        super().__init__(plan.program.source, plan.program.names)
        self.plain, self._changed = plan.program, dict[str, s.Routine]()
        self._reads = effects_of(self.plain.routine, [test]).reads
        self._firing = {names.fire(timer.number): it.name for it in plan.catalogue.conditions for timer in it.timers}
        holds = self.plain.function(test)

        def look(run: Runner, world: w.World, next_to_act: str) -> str | None:
            """Gives who was acting."""
            if not world[w.WATCH]:
                return None
            inputs, acting, turned = world[w.WATCH]
            try:
                if inputs is not None:
                    turned = (turned or (acting, world[w.NOW])) if holds(run, world, 0, *inputs) else None
            except Failure:
                turned = None  # The test need only make sense at the end.
            world[w.WATCH] = inputs, next_to_act or acting, turned
            return str(acting)

        watch = [places.WATCH, places.CLOCK]
        self._look = o.operation(look, 20, reads=[*self._reads, *watch], writes=[places.WATCH])
        for name, operation, count in (
            (_BEGIN, o.operation(_begin, reads=watch, writes=[places.WATCH]), 1),
            (_LOOK, self._look, 1),
            (_FINISH, o.operation(_finish, reads=watch), 3),
        ):
            parameters, result = tuple(c.local() for _ in range(count)), c.local()
            body: list[s.Step] = [_step(operation, *parameters, target=result), s.Leave(s.variable(result))]
            self._changed[name] = s.Routine(parameters, body)

    def routine(self, name: str) -> s.Routine:
        if name not in self._changed:
            plain = self.plain.routine(name)
            self._changed[name] = own = plain.with_body(self._looking(plain.body))
            owner = plain.label.removeprefix(_CONDITION) if plain.label.startswith(_CONDITION) else None
            owner = self._firing.get(name, owner)
            if owner and not effects_of(self.plain.routine, [name]).writes.isdisjoint(self._reads):
                self._changed[_UNWATCHED + name], self._changed[name] = own, self._acting(owner, name, plain)
        return self._changed[name]

    def _acting(self, owner: str, name: str, block: s.Routine) -> s.Routine:
        parameters, outer, result = tuple(c.local() for _ in block.parameters), c.local(), c.local()
        body: list[s.Step] = [
            _step(self._look, c.data(owner), target=outer),
            s.Call(result, _UNWATCHED + name, tuple(map(s.variable, parameters))),
            _step(self._look, outer),
            s.Leave(s.variable(result)),
        ]
        return s.Routine(parameters, body)

    def _looking(self, body: list[s.Step]) -> list[s.Step]:
        """With a look before each step that moves the clock."""
        steps: list[s.Step] = []
        for step in body:
            if isinstance(step, s.If):
                step = s.If(step.test, self._looking(step.then), self._looking(step.otherwise), step.site)
            elif isinstance(step, s.Loop):
                step = step.with_body(self._looking(step.body))
            elif isinstance(step, s.Set) and step.act and places.CLOCK in step.act.writes:
                steps.append(_step(self._look, c.NONE))
            steps.append(step)
        return steps


class Watch(NamedTuple):
    """A plan for the solver alone, and the type of its results: the `yes/no`, its cause and its time."""

    plan: Plan
    type: t.Type


def watching(plan: Plan, question: Question, rule: str) -> Watch:
    [test], [text] = question.functions, question.of
    effects, routine = effects_of(plan.program.routine, [test]), plan.program.routine(test)
    if effects.rolls or effects.writes:
        raise HouseruleError(f"`--causes` looks at `{text}` again and again, so it can't roll, ask or change anything.")
    read = {it for step in routine.steps for term in s.terms(step) for it in term.variables}
    inputs = [at if it in read else 0 for at, it in zip(question.inputs, routine.parameters, strict=True)]
    types = [it.type for it in plan.signature.parameters.values()] + [plan.signature.returns] if plan.signature else []
    if any(at and isinstance(t.innermost(it), t.ConditionType) for at, it in zip(inputs, types, strict=True)):
        raise HouseruleError(f"`--causes` can't follow a condition in `{text}`. Ask about whoever has it instead.")

    own = copy(plan)
    own.program, own.values, own.calls = _Watched(plan, test), list(plan.values), []
    acting = own.given(rule)
    # Until the call has given its result, a test that reads that can't be worked out.
    call = next(it for it in plan.calls if it.target == question.inputs[-1])
    for it in plan.calls:
        if it is call:
            own.call(_BEGIN, 0 if inputs[-1] else own.tuple_of(inputs))
            own.call(_LOOK, acting)
        own.calls.append(it)
        if it is call:
            own.call(_BEGIN, own.tuple_of(inputs))
            own.call(_LOOK, acting)
    own.call(_LOOK, acting)
    own.result = own.call(_FINISH, acting, plan.result, own.given(question.given is not None))
    parts: list[t.Type] = [t.YES_NO, t.OrNone(t.TEXT), t.OrNone(plan.catalogue.time)]
    return Watch(own, cross_type([text, "cause", "time"], parts))
