"""Dice and other expressions on their own, with no book."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from random import Random
from typing import TYPE_CHECKING

from ..common.problems import HouseruleError
from ..common.text import as_name
from .book import Book, Expression
from .calling.plan import Plan
from .playing.chance import Luck, play
from .playing.run import Run
from .runtime.runner import Runner, random_throw
from .runtime.world import MISSING
from .state.given import about
from .values.dice import Throw
from .values.limits import Failure
from .values.types import Slot, Value

if TYPE_CHECKING:
    from .solving.query import Progress
    from .solving.results import Odds

_ANY_THROW = random_throw(Random().random)
_MOST_EXPRESSIONS = 2048


@lru_cache(maxsize=1)
def _empty_book() -> Book:
    return Book.read(None)


def bookless(cached: bool = False) -> Book:
    """A book with only what is built in."""
    if cached:
        return _cached_empty_book()
    if len(_empty_book().program.source()) > _MOST_EXPRESSIONS:
        _empty_book.cache_clear()  # A book remembers every expression, and a chat bot may roll for years.
    return _empty_book()


@lru_cache(maxsize=1)
def _cached_empty_book() -> Book:
    from .caching import cached

    return cached("book", "", lambda: (Book.read(None), None))[0]


def _plan(book: Book, expression: Expression) -> Plan:
    plan = Plan(book.catalogue, book.program)
    plan.result, plan.type = plan.call(expression.function), expression.type
    return plan


@lru_cache(maxsize=_MOST_EXPRESSIONS)
def _compiled(text: str) -> tuple[Plan, Callable[..., Value]]:
    plan = _plan(book := bookless(), book.compile(text, None, []))
    return plan, plan.program.function(plan.calls[0].function)


def roll(text: str, *, seed: int | None = None, dice: Sequence[int] | None = None, throw: Throw | None = None) -> Run:
    """Rolls an expression such as `4d6kh3`. Unless it is given a seed, its `seed` is None; its `dice` repeat it."""
    plan, function = _compiled(text)
    if seed is not None or dice is not None or throw is not None:
        return play(plan, {"seed": seed, "dice": dice, "throw": throw})
    runner, world = Runner(_ANY_THROW), plan.state.world.copy()
    try:
        return Run(plan, world, runner, function(runner, world, 0), None)
    except Failure as failure:
        raise plan.state.error(failure, runner) from None


def roll_cached(text: str, luck: Luck) -> Run:
    """As `roll`, for a short-lived process. The compiled roll is kept in the user's cache folder."""
    from .caching import cached

    def make() -> tuple[Book, Expression]:
        return (book := Book.read(None)), book.compile(text, None, [])

    return play(_plan(*cached("roll", text, make)), luck)


def dice_odds(
    text: str,
    values: Mapping[str, object] | None = None,
    *,
    of: str | Sequence[str] | None = None,
    given: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    exact: bool = False,
    fractions: bool = False,
    progress: Progress | None = None,
    cached: bool = False,
) -> Odds:
    """The odds of an expression such as `4d6kh3`; or of `(n)d6`, with `values` for its free names.

    `cached` is for a short-lived process: each expression is checked once, and kept in the user's cache folder.
    """
    from .solving.finding import find_odds
    from .solving.questions import Question

    book, slots = bookless(cached), []
    if not values and of in (None, (), []) and given is None:
        plan = _plan(book, book.compile(text, None, []))
        return find_odds(plan, Question(), trials, seed, exact, fractions, progress)
    plan = Plan(book.catalogue, book.program)
    for name, value in (values or {}).items():
        with about(name):
            own = book.compile(("yes" if value else "no") if isinstance(value, bool) else str(value), None, [])
        slots.append(Slot(free_name(name), own.type, book.catalogue.time.span))
        plan.arguments.append(plan.call(own.function) if own.value is MISSING else plan.given(own.value))
    expression = book.compile(text, None, slots)
    plan.result, plan.type = plan.call(expression.function, *plan.arguments), expression.type
    return find_odds(plan, book.pose(plan, text, slots, of, given), trials, seed, exact, fractions, progress)


def free_name(given: str) -> str:
    if not (name := as_name(given.strip())).isidentifier() or name == "result":
        raise HouseruleError(f"`{given}` can't be a name in dice. Choose a plain one, such as `n` in `(n)d6`.")
    return name
