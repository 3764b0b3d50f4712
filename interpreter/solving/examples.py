"""Runs a book's examples: along the dice that they give, or else down every path."""

from fractions import Fraction
from typing import NamedTuple

from ...common.problems import Span, one_line
from ..calling.plan import Plan
from ..checking.declarations.examples import Example
from ..compiling.program import Program
from ..errors import RunError
from ..runtime.runner import NoDice, Runner, no_throw
from ..values.catalogue import Catalogue
from ..values.showing import Json, simplest
from ..values.types import Value
from ..values.weights import TooMuchWork
from .finding import failures
from .paths import USUAL_WORK, follow
from .results import Failed


class Tested(NamedTuple):
    """An example, with its `error` if it failed, and the `chance` of that."""

    title: str
    span: Span
    error: RunError | None = None
    chance: float = 1.0

    def __str__(self) -> str:
        how = (
            "passed"
            if self.error is None
            else "failed" + (f" with chance {self.chance:.4g}" if self.chance < 1 - 1e-9 else "")
        )
        return one_line(f'{self.span}: "{self.title}" {how}') + (f"\n{self.error}" if self.error else "")

    def to_json(self) -> Json:
        error = self.error.to_json() if self.error else {}
        return {"example": self.title, "file": self.span.file, "line": self.span.line, "p": self.chance, **error}


def run_example(catalogue: Catalogue, program: Program, example: Example) -> Tested:
    def outcomes(function: str, fractions: bool) -> tuple[dict[Value, Value], list[Failed], bool]:
        plan = Plan(catalogue, program)
        plan.result = plan.call(function, *map(plan.given, measures))
        try:
            return {plan.play(Runner(no_throw)): 1}, [], True
        except RunError as error:
            return {}, [Failed(1, error)], True
        except NoDice:
            found = follow(plan, fractions, 4 * USUAL_WORK, floor=1e-18)
            return found.outcomes, failures(plan, found), not found.unresolved

    measures: list[Value] = []
    try:
        for function in example.measures:
            values, failed, complete = outcomes(function, fractions=True)
            if failed:
                return Tested(example.title, example.span, failed[0].error, float(failed[0].chance))
            measures.append(_mean(values, complete))
        values, failed, _ = outcomes(example.function, fractions=False)
    except TooMuchWork:
        error = RunError("It has too many paths to follow them all. Give it `dice`, or make it smaller.")
        return Tested(example.title, example.span, error)
    if example.error:
        words, line = example.error
        failed = [it for it in failed if not _is_expected(it.error, words, line)]
        if values and not failed:
            failed = [Failed(sum(values.values()), RunError(f'An error with "{words}" was expected, but none came.'))]
    return (
        Tested(example.title, example.span, failed[0].error, float(failed[0].chance))
        if failed
        else Tested(example.title, example.span)
    )


def _is_expected(error: RunError, words: str, line: Span) -> bool:
    return words.lower() in error.message.lower() and (not error.calls or error.calls[-1].span.line > line.line)


def _mean(values: dict[Value, Value], complete: bool) -> Value:
    """Where endless paths were cut short, the simple fraction that it all but equals, so that `== 1/216` can hold."""
    mean = Fraction(sum(value * chance for value, chance in values.items()))
    simple = mean if complete else mean.limit_denominator(10**6)
    return simplest((simple if abs(simple - mean) < 1e-12 else mean).limit_denominator(10**80))
