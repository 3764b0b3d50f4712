"""Values given from outside a book: typed on a command line or a sheet, or passed from Python.

Plain spellings are read here, which keeps the parser and checker out of the commonest commands. Anything else is an
expression, for them.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from math import isfinite
from typing import Any

from ...common.problems import HouseruleError, listed, nearest
from ...common.text import as_name
from . import limits
from . import types as t
from .dice import Dice, make_dice
from .showing import QUOTED_NONE, Quantity, check_bounds, show, simplest
from .types import Type

_NUMBER = re.compile(r"([-+]?\d{1,100}(?:\.\d{1,100}|/[1-9]\d{0,100})?)\s*([^\s\d]\S*)?")
_NEXT_PART = re.compile(r"(?<=[^\W\d])\s+(?=\d)")
_PLAIN_LIST = re.compile(r'([^(\["]*)|\[((?:(?! for )[^(\[\]"])*)\]')
_GAP = re.compile(r"[\s-]+")
_YES_NO = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


class NotPlain(Exception):
    """The text is not a plain spelling of the type, though it may be an expression of it."""


def read_value(given: Any, type: Type, expression: Callable[[Any, Type], Any]) -> Any:
    """The value that `given` stands for. `expression` works out text that isn't plain, and reads links."""
    inner = t.present(type)
    if isinstance(type, t.OrNone) and (given is None or (isinstance(given, str) and as_name(given) == "none")):
        return None
    if inner is t.TEXT and type is not inner and isinstance(given, str) and (quoted := QUOTED_NONE.fullmatch(given)):
        given = quoted[0][1:-1]
    if inner is t.CHARACTER or isinstance(inner, t.ConditionType):
        return expression(given, inner)
    if isinstance(inner, t.Per):
        members = inner.choice.members
        if not isinstance(given, Mapping):
            return (read_value(given, inner.inner, expression),) * len(members)
        return tuple(read_value(it, inner.inner, expression) for it in _by_name(given, members, str(inner), {}))
    if isinstance(inner, t.Record) and isinstance(given, Mapping):
        usual = {name: ... for name, slot in inner.fields.items() if slot.default is not None}
        pairs = zip(_by_name(given, list(inner.fields), inner.name, usual), inner.fields.values(), strict=True)
        return tuple(
            bounded(
                expression(str(slot.default), slot.type) if it is ... else read_value(it, slot.type, expression), slot
            )
            for it, slot in pairs
        )
    if isinstance(inner, t.ListOf):
        if isinstance(given, str) and (items := _PLAIN_LIST.fullmatch(given.strip())):
            given = _items(items[1] or items[2] or "", t.innermost(inner) is t.TEXT)
        if isinstance(given, list | tuple) and len(given) <= limits.LIST:
            return tuple(read_value(item, inner.inner, expression) for item in given)
    if isinstance(given, int) and abs(given) >= limits.NUMBER:
        raise HouseruleError("This number is over the limit of 100 digits.")
    if isinstance(given, bool):
        if inner is t.YES_NO:
            return given
    elif isinstance(given, str | int | Fraction | Quantity) or (isinstance(given, float) and isfinite(given)):
        text = str(Fraction(repr(given)) if isinstance(given, float) and inner is not t.TEXT else given)
        try:
            return read_plain(text, inner)
        except NotPlain:
            return expression(text, type)
    what = "a table" if isinstance(given, Mapping) else "a list" if isinstance(given, list) else f"`{given}`".lower()
    raise HouseruleError(f"It must be {allowed(type)}, not {what}.")


def _items(text: str, is_text: bool) -> list[str]:
    """What the commas separate. Those in the braces of dice, as in `d6, 2d{0, 1}`, don't count."""
    items: list[list[str]] = []
    depth = 0
    for piece in text.split(","):
        if depth <= 0 or is_text:
            items.append([])
        items[-1].append(piece)
        depth += piece.count("{") - piece.count("}")
    return [item for pieces in items if (item := ",".join(pieces).strip())]


def read_plain_value(given: Any, type: Type) -> Any:
    """As `read_value`, where an expression won't do."""

    def refuse(text: str, type: Type) -> Any:
        raise HouseruleError(f"It must be {allowed(type)}.")

    return read_value(given, type, refuse)


def bounded(value: Any, slot: t.Slot) -> Any:
    try:
        return check_bounds(value, slot)
    except limits.Failure as failure:
        raise HouseruleError(str(failure)) from None


def _by_name(given: Mapping[Any, Any], names: list[str], owner: str, usual: dict[str, Any]) -> list[Any]:
    values = usual | {known_name(str(key), names, f"`{owner}` has no"): value for key, value in given.items()}
    if missing := [name for name in names if name not in values]:
        raise HouseruleError(f"`{owner}` needs a value for {listed(missing, 'and')}.")
    return [values[name] for name in names]


def plain_name(given: str) -> str:
    """A name may be given in any letter case, and with spaces or hyphens for underscores."""
    return as_name(given if given.isidentifier() else _GAP.sub("_", given.strip()))


def known_name(given: str, names: Any, lacking: str) -> str:
    """One of `names`. `lacking` begins the error."""
    name = plain_name(given)
    if name in names:
        return name
    meant = nearest(name, names)
    mend = f"Did you mean `{meant}`?" if meant else f"It has {listed(names, 'and', 30)}." if names else ""
    raise HouseruleError(f"{lacking} `{given}`. {mend}".strip())


def read_plain(text: str, type: Type) -> Any:
    if type is t.TEXT:
        if len(text) > limits.TEXT:
            raise HouseruleError(f"This text is over the limit of {limits.TEXT:,} characters.")
        return text
    word = as_name(text.strip()).replace("−", "-").replace("–", "-")
    if type is t.YES_NO and word in _YES_NO:
        return _YES_NO[word]
    if isinstance(type, t.Choice) and text in type.texts:
        return type.texts.index(text)
    if isinstance(type, t.Choice) and (member := plain_name(word)) in type.members:
        return type.members.index(member)
    if type is t.DICE and (dice := _plain_dice(word)):
        return dice
    if match := _NUMBER.fullmatch(word):
        number, unit = Fraction(match[1]), match[2]
        if isinstance(type, t.Measure) and unit in type.units:
            return simplest(number * type.units[unit])
        if not unit and (type is t.NUMBER or (type is t.WHOLE and number.denominator == 1)):
            return simplest(number)
        if not unit and type is t.DICE and number.denominator == 1:
            return Dice((), number.numerator)
    if isinstance(type, t.Measure) and word[:1].isdigit() and len(parts := _NEXT_PART.split(word)) > 1:
        return simplest(sum(read_plain(part, type) for part in parts))  # As a time is shown: `1 hour 20 minutes`.
    raise NotPlain


def _plain_dice(text: str) -> Dice | None:
    """Dice with no suffix and perhaps a bonus, such as `2d6 + 1`."""
    from ...grammar.dice import leading_die

    die = leading_die(text)
    if die and die.sides and (bonus := re.fullmatch(r"(?:\s*([-+])\s*(\d{1,9}))?", die.rest)):
        with suppress(limits.Failure):  # The checker says what is wrong, and where.
            pool = make_dice(1 if die.size is None else die.size, die.sides, ())
            return Dice(pool.terms, int(bonus[1] + bonus[2]) if bonus[1] else 0)
    return None


def allowed(type: Type) -> str:
    """What may be given for a type, in a sentence."""
    match type:
        case t.OrNone():
            return f"{allowed(type.inner)}, or `none`"
        case t.Choice():
            return f"one of {listed(type.members, most=40)}"
        case t.Measure():
            return f"{t.a(type)} such as `{show(3, type)}`"
    spellings: dict[Type, str] = {
        t.WHOLE: "a whole number",
        t.NUMBER: "a number",
        t.YES_NO: "`yes` or `no`",
        t.DICE: "dice such as `2d6 + 1`",
    }
    return spellings.get(type, t.a(type))
