"""The lines of a story, and the words that its parts share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...common.problems import Span, one_line
from ..state.snapshot import Condition
from ..values import types as t
from ..values.catalogue import Catalogue
from ..values.showing import in_words, show
from ..values.types import Value
from .played import Played

_MOST_DETAIL = 30
_JOINED_NAME = re.compile(r"(?<![\w./`])[^\W_]+(?:_[^\W_]+)+(?!\w|\.\w)")
_LONG_FIGURE = re.compile(r"(?<![\w.])([1-9][0-9]*\.[0-9]{3,}) (\w+)")
_MARGINS = {"alert": "!! ", "row": "  ▸ ", **dict.fromkeys(["roll", "start", "stop", "change"], "  ")}


class Line(NamedTuple):
    """`kind` is roll, row, say, alert, ask, start, stop, change, turn, time, fold, cut, sheet, ongoing or result."""

    kind: str
    text: str
    span: Span | None = None

    def __str__(self) -> str:
        return _MARGINS.get(self.kind, "") + one_line(self.text)


def in_plain_words(lines: Iterable[Line], catalogue: Catalogue) -> list[Line]:
    """For reading out: the book's `whole_body` is `whole body`, and `55.2386 kph` is said as `55.2 kph`."""

    def name(word: str, line: Line) -> str:
        # A rule that the book names in what it says is one for the GM to type.
        called = line.kind in ("say", "alert", "ask") and catalogue.callables.get(word)
        return in_words(word) if word in catalogue.names and not (called and called.kind != "condition") else word

    def figure(found: re.Match[str]) -> str:
        return f"{float(found[1]):.1f} {found[2]}" if found[2] in catalogue.names else found[0]

    def plain(line: Line) -> Line:
        text = _JOINED_NAME.sub(lambda it: name(it[0], line), line.text) if "_" in line.text else line.text
        if line.kind in ("say", "alert", "row"):
            text = _LONG_FIGURE.sub(figure, text)
        return line if text == line.text else Line(line.kind, text, line.span)

    return list(map(plain, lines))


def is_hidden(run: Played, name: str) -> bool:
    """Whether a table or a condition is one of the book's inner workings, and not what was asked for."""
    called = run.plan.signature
    return run.plan.catalogue.callables[name].inner and not (called and called.name == name)


def tally(names: Iterable[str]) -> list[str]:
    counts: dict[str, int] = {}
    for name in names:
        counts[name] = counts.get(name, 0) + 1
    return [name if count == 1 else f"{name} ×{count}" for name, count in counts.items()]


def first_few(items: Sequence[str], most: int) -> str:
    return ", ".join(items[:most]) + (f", and {len(items) - most} more" if len(items) > most else "")


def label(kind: t.ConditionType, state: Iterable[Value], notes: Sequence[str] = ()) -> str:
    """A condition, with up to two things that set it apart from others of its kind: `wound (cutting, leg)`."""
    pairs = zip(kind.state.values(), state, strict=True)
    telling = [(slot, _detail(it, slot.type)) for slot, it in pairs if kind.stacking == "stacks" or not slot.default]
    details = [text for slot, text in telling if text and text != slot.default]
    return f"{kind} ({', '.join([*details[:2], *notes])})" if details or notes else kind.name


def _detail(value: Value, type: t.Type) -> str:
    """A member, a character or a short text; of a row, the first such."""
    if isinstance(type := t.present(type), t.Record) and value:
        return next(filter(None, map(_detail, value, (it.type for it in type.fields.values()))), "")
    if value is None or not (
        type is t.CHARACTER or isinstance(type, t.Choice) or (type is t.TEXT and len(value) <= _MOST_DETAIL)
    ):
        return ""
    return show(value, type)


def changes(slot: t.Slot, before: Value, after: Value) -> Iterator[str]:
    """What is different in a field."""
    if before == after:
        return
    if not isinstance(slot.type, t.Per):
        yield " ".join(filter(None, [slot.name, show(before, slot.type), "→", show(after, slot.type) or "nothing"]))
        return
    alike: dict[tuple[Value, Value], list[str]] = {}
    for member, old, new in zip(slot.type.choice.members, before, after, strict=True):
        if old != new:
            alike.setdefault((old, new), []).append(member)
    for (old, new), members in alike.items():
        which = "" if len(members) == len(before) > 1 else f"[{', '.join(members)}]"
        yield f"{slot.name}{which} {show(old, slot.type.inner)} → {show(new, slot.type.inner)}"


def when(timer: t.Timer, condition: Condition) -> str:
    """A timer's moment, as in `until start of Bo's turn`."""
    assert timer.moment
    kind, who, is_next = timer.moment
    whose = f"{condition.state[who] or 'nobody'}'s" if who in condition.state else "their"
    moment = f"{kind} of {whose} {'next ' * is_next}turn" if who else f"end of {kind}"
    return f"{'until' if timer.keyword == 'lasts' else 'at'} {moment}"
