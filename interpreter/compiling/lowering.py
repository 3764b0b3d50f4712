"""Lowering: from a core function, whose expressions nest freely, to flat steps.

Odds must be able to pause a rule at any roll, and to drop a call that doesn't matter. Neither can be done in the
middle of an expression. So each roll, call and change to the world is lifted onto a line of its own, with a new
variable for its result. The rule

    rule blow(victim: character) -> whole
      return victim.might + (if victim.armed then d6 else 0)

becomes

    a = victim.might
    if victim.armed
      b = roll d6
      c = b
    else
      c = 0
    leave a + c

What is left on a line, such as `a + c`, is a `Term`: it changes nothing and rolls nothing. An `if ... then ... else`
stays a term unless a side needs steps. `victim.might` is read first, since a step that comes later could change it.
"""

from collections.abc import Sequence

from ...common.problems import Span
from ..core import language as c
from ..core import operations as o
from . import steps as s
from .steps import Step, Term

_DEEPEST_TERM = 24
"""Python refuses an expression with too many brackets in it, so a deep one is worked out in parts."""


def lower(function: c.Function) -> s.Routine:
    body = _Lowering().body(function.body)
    if not body or not isinstance(body[-1], s.Leave):
        body.append(s.Leave(s.NOTHING))
    return s.Routine(tuple(function.parameters), body, function.label, function.starts)


class _Lowering:
    def __init__(self) -> None:
        self.out: list[Step] = []
        self.site: Span | None = None
        self.variables: dict[c.Local, Term] = {}

    def body(self, statements: c.Body) -> list[Step]:
        outer, self.out = self.out, []
        self.statements(statements)
        inner, self.out = self.out, outer
        return inner

    def statements(self, statements: c.Body) -> None:
        for statement in statements:
            if isinstance(statement, c.Set):
                self.into(statement.variable, statement.value)
            elif isinstance(statement, c.At):
                outer, self.site = self.site, statement.span
                self.statements(statement.body)
                self.site = outer
            elif isinstance(statement, c.If):
                test = self.term(statement.test)
                self.out.append(s.If(test, self.body(statement.then), self.body(statement.otherwise), self.site))
            elif isinstance(statement, c.Leave):
                self.out.append(s.Leave(self.term(statement.value) if statement.value else None, self.site))
            else:
                counts = statement.counts and (statement.counts[0], self.term(statement.counts[1]))
                self.out.append(s.Loop(self.body(statement.body), statement.endless, self.site, counts))

    def into(self, target: c.Local | None, value: c.Expr) -> None:
        step: Step
        if type(value) is c.Op:
            step = s.Set(target, s.apply(value.operation, *self.terms(value.arguments)), self.site)
        elif type(value) is c.Call:
            step = s.Call(target, value.function, self.terms(value.arguments), self.site, value.guard, value.reads)
        elif type(value) is c.Roll:
            step = s.Roll(target or c.local(), self.term(value.dice), value.span, value.faces)
        elif type(value) is c.Block:
            self.statements(value.body)
            return self.into(target, value.value)
        else:
            step = s.Set(target, self.term(value), self.site)
        self.out.append(step)

    def term(self, value: c.Expr) -> Term:
        if type(value) is c.Local:
            return self.variables.get(value) or self.variables.setdefault(value, s.variable(value))
        if type(value) is c.Const:
            return Term(value)
        if type(value) is c.Op and not value.operation.acts:
            return self.shallow(s.apply(value.operation, *self.terms(value.arguments)))
        if type(value) is c.Choose:
            return self.choice(value)
        if type(value) is c.Block:
            self.statements(value.body)
            return self.term(value.value)
        self.into(target := c.local(), value)
        return s.variable(target)

    def shallow(self, term: Term) -> Term:
        return term if term.depth < _DEEPEST_TERM else self.lifted(term, len(self.out))

    def lifted(self, term: Term, position: int) -> Term:
        self.out.insert(position, s.Set(target := c.local(), term, self.site))
        return s.variable(target)

    def terms(self, values: Sequence[c.Expr]) -> tuple[Term, ...]:
        """An operation that is written before a later value's steps is lifted ahead of them."""
        terms: list[Term] = []
        done = 0
        for value in values:
            end, term = len(self.out), self.term(value)
            if len(self.out) > end:
                terms[done:] = reversed([self.lifted(it, end) if it.depth else it for it in reversed(terms[done:])])
                done = len(terms)
            terms.append(term)
        return tuple(terms)

    def choice(self, value: c.Choose) -> Term:
        test = self.term(value.test)
        outer, sides, terms = self.out, [], []
        for side in (value.then, value.otherwise):
            self.out = []
            terms.append(self.term(side))
            sides.append(self.out)
        self.out = outer
        if not any(sides):
            return self.shallow(s.apply(o.CHOOSE, test, *terms))
        target = c.local()
        then, otherwise = ([*side, s.Set(target, term, self.site)] for side, term in zip(sides, terms, strict=True))
        self.out.append(s.If(test, then, otherwise, self.site))
        return s.variable(target)
