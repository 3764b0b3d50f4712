"""The last pass: writes a routine as a Python function that follows one path.

In the Python, `X` is the run, `W` the world and `D` the depth of calls. Variables are `v0`, `v1` and so on; functions
are `f0`; and `k0` is a constant, or the function behind an operation.
"""

import operator
from collections.abc import Callable
from functools import lru_cache
from types import CodeType

from ...common.problems import HouseruleError, Span
from ..core.language import Const, Local
from ..core.operations import Operation
from ..runtime import builtins as b
from ..runtime import runner
from ..runtime import world as w
from ..values import limits
from . import steps as s
from .linking import FILE_NAME, Names
from .steps import Step, Term

_INLINE: dict[Callable[..., object], str] = {
    **{
        getattr(operator, name): f"({{0}} {sign} {{1}})"
        for name, sign in zip(
            ("add", "sub", "mul", "floordiv", "mod", "eq", "ne", "lt", "le", "gt", "ge"),
            ("+", "-", "*", "//", "%", "==", "!=", "<", "<=", ">", ">="),
            strict=True,
        )
    },
    operator.neg: "(-{0})",
    operator.not_: "(not {0})",
    operator.getitem: "{0}[{1}]",
    b.same: "{0}",
    b.choose: "({1} if {0} else {2})",
    b.is_none: "({0} is None)",
    b.is_missing: "({0} is ...)",
    b.is_in: "({0} in {1})",
    b.tuple_of: "({all},)",
    w.field: "W[{0} + {1}]",
    w.set_field: "W[{0} + {1}] = {2}",
    w.state: f"W[{w.CONDITIONS}][{{0}}][{{1}}]",
    w.busy: f"W[{w.BUSY}]",
    w.set_busy: f"W[{w.BUSY}] = {{0}}",
    runner.tell: "X.tell({all})",
}
"""The commonest operations are written out, which is quicker than calling their functions."""

_SHORTCUTS: dict[Callable[..., object], str] = {
    b.sized: "({call} if (t := {0})[3:4] else t)",
    b.whole: "(t if -1000000 < (t := {0}) < 1000000 else {call})",
    **dict.fromkeys((b.of_kind, b.borne_among), f"({{call}} if W[(t := {{0}}) + {w.BORNE}] else ())"),
}
"""These are called only where they have work to do. `t` is the first argument, and any others are constants."""


class Writer:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.variables: dict[Local, str] = {}
        self.lines: list[str] = []
        self.sites: list[Span | None] = []

    def line(self, depth: int, text: str, site: Span | None = None) -> None:
        self.lines.append(" " * depth + text)
        self.sites.append(site)

    def variable(self, local: Local) -> str:
        return self.variables.get(local) or self.variables.setdefault(local, f"v{len(self.variables)}")

    def term(self, term: Term) -> str:
        head = term.head
        if isinstance(head, Local):
            return self.variable(head)
        if isinstance(head, Const):
            is_plain = head.value is None or type(head.value) in (int, bool)
            return repr(head.value) if is_plain else self.names.constant(head.value)
        parts, function = [self.term(part) for part in term.parts], head.function
        if function in _INLINE:
            return _INLINE[function].format(*parts, all=", ".join(parts))
        if function in (min, max) and len(parts) == 2 and any(map(str.isdigit, parts)):
            # Rules are full of `max(0, ...)`, and a test is several times quicker than the call.
            value, bound = sorted(parts, key=str.isdigit)
            return f"(t if (t := {value}) {'<' if function is min else '>'} {bound} else {bound})"
        if function in _SHORTCUTS:
            return _SHORTCUTS[function].format(parts[0], call=self.called(head, ["t", *parts[1:]]))
        return self.called(head, parts)

    def called(self, operation: Operation, parts: list[str]) -> str:
        arguments = ["X"] * operation.takes_run + ["W"] * operation.takes_world + parts
        return f"{self.names.constant(operation.function)}({', '.join(arguments)})"

    def heading(self, name: str, third: str, parameters: tuple[Local, ...]) -> None:
        self.line(
            0, f"def {self.names.function(name)}({', '.join(['X', 'W', third, *map(self.variable, parameters)])}):"
        )

    def function(self, name: str, routine: s.Routine) -> None:
        self.heading(name, "D", routine.parameters)
        if any(type(step) is s.Call for step in routine.steps):
            self.check_depth()
        self.charge(1, self.cost(routine.body))
        self.steps(1, routine.body)

    def cost(self, body: list[Step]) -> int:
        return s.cost(body)

    def check_depth(self) -> None:
        self.line(1, f"if D > {limits.CALL_DEPTH}: X.too_deep()")

    def charge(self, depth: int, cost: int, site: Span | None = None) -> None:
        self.line(depth, f"X.steps -= {cost}")
        self.line(depth, "if X.steps < 0: X.exhausted()", site)

    def steps(self, depth: int, body: list[Step]) -> None:
        if not body:
            self.line(depth, "pass")
        for step in body:
            self.step(depth, step)

    def step(self, depth: int, step: Step) -> None:
        if isinstance(step, s.If):
            return self.branches(depth, step)
        if isinstance(step, s.Loop):
            return self.loop(depth, step)
        if isinstance(step, s.Leave):
            return self.leave(depth, step)
        if isinstance(step, s.Set):
            value = self.term(step.value)
        elif isinstance(step, s.Roll):
            value = (
                f"X.{'faces' if step.faces else 'roll'}(W, {self.names.constant(step.site)}, {self.term(step.dice)})"
            )
        else:
            value = self.call(step, "D + 1")
        self.line(depth, f"{self.variable(step.target)} = {value}" if step.target else value, step.site)

    def call(self, step: s.Call, third: str) -> str:
        return f"{self.names.function(step.function)}({', '.join(['X', 'W', third, *map(self.term, step.arguments)])})"

    def branches(self, depth: int, step: s.If, keyword: str = "if") -> None:
        self.line(depth, f"{keyword} {self.term(step.test)}:", step.site)
        self.steps(depth + 1, step.then)
        if len(step.otherwise) == 1 and isinstance(step.otherwise[0], s.If):
            self.branches(depth, step.otherwise[0], "elif")
        elif step.otherwise:
            self.line(depth, "else:")
            self.steps(depth + 1, step.otherwise)

    def loop(self, depth: int, step: s.Loop) -> None:
        self.line(depth, "while True:")
        self.charge(depth + 1, self.cost(step.body), step.site)
        self.steps(depth + 1, step.body)

    def leave(self, depth: int, step: s.Leave) -> None:
        self.line(depth, f"return {self.term(step.value)}" if step.value else "break", step.site)

    def written(self, name: str, routine: s.Routine) -> CodeType:
        self.function(name, routine)
        return self.compiled()

    def compiled(self) -> CodeType:
        try:
            return _compile("\n".join(self.lines))
        except (SyntaxError, MemoryError, RecursionError):
            # Python has limits of its own on nesting, which blocks and expressions can reach between them.
            site = max(
                zip(self.lines, self.sites, strict=True), key=lambda it: it[0].find(it[0].strip()) if it[1] else -1
            )[1]
            raise HouseruleError(
                f"{site}: This is nested too deeply to run. Move a part into a rule of its own."
            ) from None


@lru_cache(maxsize=4096)
def _compile(source: str) -> CodeType:
    return compile(source, FILE_NAME, "exec")
