"""The last pass for exact odds: writes stages as Python functions, which paths.py runs.

A stage takes the run `X`, the world `W`, the frame `K` of the call that it is in, and its variables `L`. It gives the
next stage, with the `K` and `L` for that. A frame is the stage to go back to, that stage's other variables, the frame
before, and the depth of calls.

A stage marked `@pause` gives instead the distribution of its result, a function for the use made of that or None, the
stage that goes on, and that stage's other variables.
"""

from collections.abc import Iterable

from ..compiling import steps as s
from ..compiling.linking import Names
from ..compiling.python import Writer
from ..compiling.steps import Term
from ..core.language import Local
from .regions import Regions
from .stages import Branch, Enter, Flow, Pause, Stage, first_stage
from .uses import with_names


class StageWriter(Writer):
    def __init__(self, names: Names, regions: Regions) -> None:
        super().__init__(names)
        self.regions = regions
        self._name = ""
        self._stages: list[Stage] = []
        """Those to be written. Each is added when it is first named."""
        self._names: dict[Stage, str] = {}
        self._exit: Stage | None = None

    def function(self, name: str, routine: s.Routine) -> None:
        if name not in self.regions.rolling:
            return super().function(name, routine)
        self._name, self._stages = self.names.function(name), [first_stage(name, self.regions)]
        stages = self._stages
        calls = s.Call in map(type, routine.steps)
        for stage in stages:
            if stage is stages[0]:
                self.heading(name, "K", routine.parameters)
                if unset := [self.variable(it) for it in stage.variables if it not in routine.parameters]:
                    self.line(1, " = ".join([*unset, "None"]))
            else:
                if isinstance(stage.work, Pause):
                    self.line(0, "@pause")
                self.line(0, f"def {self._named(stage)}(X, W, K, L):")
                if stage.variables:
                    self.line(1, f"{_tuple(map(self.variable, stage.variables))} = L")
            if isinstance(stage.work, Pause):
                self._pause(stage.work)
                continue
            if calls:
                self.line(1, "D = K[3]")
                if stage is stages[0]:
                    self.check_depth()
            if stage.cost:
                self.charge(1, stage.cost)
            self._exit = stage.exit
            self._flow(1, stage.work)

    def _named(self, stage: Stage) -> str:
        if stage not in self._names:
            self._names[stage] = f"{self._name}_{len(self._stages)}"
            self._stages.append(stage)
        return self._names[stage]

    def _kept(self, stage: Stage) -> str:
        """Its variables but the last, which is a result to come."""
        return _tuple(map(self.variable, stage.variables[:-1]))

    def _jump(self, depth: int, stage: Stage) -> None:
        match stage.work:
            case Flow([s.Leave(Term()) as leave], None) if not stage.cost:
                self.leave(depth, leave)
            case _:
                self.line(depth, f"return {self._named(stage)}, K, {_tuple(map(self.variable, stage.variables))}")

    def _flow(self, depth: int, flow: Flow) -> None:
        for step in flow.steps:
            self.step(depth, step)
        if isinstance(end := flow.end, Stage):
            self._jump(depth, end)
        elif isinstance(end, Enter):
            back = f"{self._named(end.back)}, {self._kept(end.back)}, K" if end.back else "K[0], K[1], K[2]"
            self.line(depth, f"return {self.call(end.call, f'({back}, D + 1)')}", end.call.site)
        elif isinstance(end, Branch):
            self.line(depth, f"if {self.term(end.step.test)}:", end.step.site)
            self._flow(depth + 1, end.then)
            self._flow(depth, end.otherwise)

    def _pause(self, pause: Pause) -> None:
        step, then = pause.step, pause.then
        if isinstance(step, s.Roll):
            found = f"X.rolled(W, {self.names.constant(step.site)}, {self.term(step.dice)}, {step.faces})"
        else:
            world = "W" if step.function in self.regions.reading else "None"
            arguments = _tuple(map(self.term, step.arguments))
            found = f"X.apart({self.names.constant(step.function)}, {arguments}, {world}, K[3] + 1)"
        use = self._use(pause.use, then.variables[-1]) if pause.use else "None"
        self.line(1, f"return {found}, {use}, {self._named(then)}, {self._kept(then)}")

    def _use(self, use: Term, result: Local) -> str:
        """`d20 > victim.skill` is written `lambda roll, a=victim.skill: roll > a`, and solved once for each skill."""
        fixed: dict[Local, Term] = {}
        body = self.term(with_names(use, result, fixed))
        given = "".join(f", {self.variable(name)}={self.term(term)}" for name, term in fixed.items())
        return f"(lambda {self.variable(result)}{given}: {body})"

    def loop(self, depth: int, step: s.Loop) -> None:
        outer, self._exit = self._exit, None
        super().loop(depth, step)
        self._exit = outer

    def leave(self, depth: int, step: s.Leave) -> None:
        if self._stages and step.value:
            self.line(depth, f"return K[0], K[2], K[1] + ({self.term(step.value)},)", step.site)
        elif self._exit and not step.value:
            self._jump(depth, self._exit)
        else:
            super().leave(depth, step)


def _tuple(parts: Iterable[str]) -> str:
    return f"({''.join([f'{part},' for part in parts])})"
