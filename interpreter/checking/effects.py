"""Effect analysis: which functions roll, change things or wait, and which mustn't.

While a function is checked, what it does itself and whom it calls go into its `Summary`. At the end each effect is
carried from callee to caller. So `derived luck = fortune()` is refused if `fortune` calls a rule that rolls.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import attrs

from ...common.problems import Span, listed
from ..values.graphs import strong_components
from .report import Report

ROLLS, CHANGES, WAITS = "rolls dice", "changes something", "waits"
SHARES = "reads the game"
ANY = (ROLLS, WAITS, CHANGES)
NO_WAITING = "It happens in an instant. To do something later, start a condition with an `after`."


@attrs.define(eq=False)
class Summary:
    """What one function does itself, and whom it calls. `name` is how an author would refer to it."""

    name: str = ""
    does: dict[str, tuple[Span, str]] = attrs.Factory(dict)
    calls: dict[str, Span] = attrs.Factory(dict)
    reads: list[str] = attrs.Factory(list)
    """Stored fields."""


class _Ban(NamedTuple):
    function: str
    span: Span
    what: str
    effects: tuple[str, ...]
    mend: str
    may_recurse: bool


class Effects:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.summaries: dict[str, Summary] = {}
        self._bans: list[_Ban] = []

    def summary(self, function: str, name: str = "") -> Summary:
        return self.summaries.setdefault(function, Summary(name))

    def called_by(self, function: str) -> list[str]:
        return list(self.summaries[function].calls) if function in self.summaries else []

    def forbid(self, function: str, span: Span, what: str, effects: tuple[str, ...], mend: str) -> None:
        self._bans.append(_Ban(function, span, what, effects, mend, may_recurse=True))

    def require_formula(self, function: str, span: Span, what: str, mend: str) -> None:
        """It may have no effect, and mustn't depend on itself."""
        self._bans.append(_Ban(function, span, what, ANY, mend, may_recurse=False))

    def having(self, effect: str, callers: dict[str, list[str]] | None = None) -> dict[str, str | None]:
        """The functions that have an effect, each with the call through which it does, or None for its own."""
        callers = callers or self._callers()
        through: dict[str, str | None] = {
            function: None for function, summary in self.summaries.items() if effect in summary.does
        }
        waiting = list(through)
        banned = {ban.function for ban in self._bans if effect in ban.effects}
        for function in waiting:
            for caller in () if function in banned else callers.get(function, ()):
                if caller not in through:
                    through[caller] = function
                    waiting.append(caller)
        return through

    def _callers(self) -> dict[str, list[str]]:
        callers: dict[str, list[str]] = {}
        for function, summary in self.summaries.items():
            for callee in summary.calls:
                callers.setdefault(callee, []).append(function)
        return callers

    def check(self) -> None:
        callers = self._callers()
        having = {effect: self.having(effect, callers) for effect in (*ANY, SHARES)}
        for ban in self._bans:
            for effect in ban.effects:
                if ban.function in having[effect] and not self.report.is_full:
                    self._report(ban, effect, having[effect])
                    break
        # In a cycle, the likeliest mistake is in the latest book, and in a `modify`, which has no name.
        formulas = [ban for ban in self._bans if not ban.may_recurse]
        formulas.sort(key=lambda ban: (-self.report.layer(ban.span), bool(self.summaries[ban.function].name)))
        bans = {ban.function: ban for ban in formulas}
        for function, others in self.cycles(list(bans), self.called_by):
            ban, mend = bans[function], "Work it out from other things."
            if not self.summaries[function].name:
                mend = "Write `base(...)` round the field, to read it as it is before any `modify`."
            self.report.error("effect", ban.span, f"{ban.what} depends on itself{others}.", mend)

    def cycles(self, roots: list[str], following: Callable[[str], list[str]]) -> list[tuple[str, str]]:
        """For each cycle of calls that holds a root: its first root, and words such as ", through `a` and `b`"."""
        found, order = [], {root: position for position, root in enumerate(roots)}
        for group in strong_components(roots, following):
            first = min((function for function in group if function in order), key=order.__getitem__, default=None)
            if first and (len(group) > 1 or first in following(first)):
                own = self.summaries[first].name
                others = dict.fromkeys(name for it in group if (name := self.summary(it).name) and name != own)
                found.append((first, f", through {listed(others, 'and')}" if others else ""))
        return found

    def _report(self, ban: _Ban, effect: str, through: dict[str, str | None]) -> None:
        function, chain = ban.function, []
        while callee := through[function]:
            function = callee
            chain.append(callee)
        span, deed = self.summaries[function].does[effect]
        verb = {ROLLS: "roll dice", CHANGES: "change anything", WAITS: "wait", SHARES: "read the game"}[effect]
        cause = f"{ban.what} can't {verb}" + (f", but this {deed}." if deed != effect else ".")
        if chain:
            named = list(dict.fromkeys(name for it in chain if (name := self.summaries[it].name)))
            cause = f"{ban.what} can't {verb}, but {listed(named[:1]) or 'this'} {deed}"
            cause += f", through {listed(named[1:], 'and')}" if named[1:] else ""
            links = [self.summaries[caller].calls[callee] for caller, callee in pairwise([ban.function, *chain])]
            blamed = max([*links, span], key=self.report.layer)
            cause += f" ({span})." if blamed is links[0] else f", and {links[0]} calls it."
            span = blamed
        self.report.error("effect", span, cause, ban.mend)
