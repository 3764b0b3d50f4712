"""The functions behind the core language's operations, which core/operations.py lists.

Those whose work grows with a value's size take the run, and count that work against its steps.
"""

from fractions import Fraction
from math import floor, isqrt
from typing import NoReturn

from ...common.problems import HouseruleError, Span
from ..values import limits
from ..values.catalogue import Deck, Signature
from ..values.limits import Failure
from ..values.reading import read_plain_value
from ..values.showing import check_bounds, show, show_number
from ..values.types import Amount, Choice, Slot, Type, Value
from ..values.units import like
from . import world as w
from .events import Stopped
from .runner import Halted, Runner
from .world import World

Items = tuple[Value, ...]
_LARGEST = limits.NUMBER
_TOO_LARGE = "A number has grown past the limit of 100 digits."


def fail(message: str) -> NoReturn:
    raise Failure(message)


def same(value: Value) -> Value:
    return value


def choose(test: bool, then: Value, otherwise: Value) -> Value:
    return then if test else otherwise


def is_none(value: Value) -> bool:
    return value is None


def is_missing(value: Value) -> bool:
    return value is w.MISSING


def whole(number: int) -> int:
    if -_LARGEST < number < _LARGEST:
        return number
    raise Failure(_TOO_LARGE)


def exact(number: Amount) -> Amount:
    top, bottom = number.numerator, number.denominator
    if not -_LARGEST < top < _LARGEST or bottom > _LARGEST:
        raise Failure(_TOO_LARGE if bottom == 1 else f"{_TOO_LARGE} Round it as you go, with `floor` or `round`.")
    return top if bottom == 1 and type(number) is Fraction else number


def divisor(number: Amount) -> Amount:
    if not number:
        raise Failure("This divides by zero.")
    return number


def divide(top: Amount, bottom: Amount) -> Amount:
    return exact(Fraction(top, bottom))


def divide_quantity(top: Amount, bottom: Amount) -> Amount:
    return like(divide(top, bottom), top)


def round_half_up(number: Amount) -> int:
    return floor(2 * number + 1) // 2


def square_root(number: Amount) -> Amount:
    """Exact where the root is a fraction, and otherwise rounded down to twelve decimal places."""
    if number < 0:
        raise Failure(f"{show_number(number)} is below zero, so it has no square root.")
    root = Fraction(isqrt(number.numerator), isqrt(number.denominator))
    return exact(root if root * root == number else Fraction(isqrt(floor(number * 10**24)), 10**12))


def between(value: Amount, low: Amount, high: Amount) -> bool:
    return low <= value <= high


def times(count: int) -> int:
    if count < 0:
        raise Failure(f"Can't repeat {count} times. Write `max(0, ...)` around the number if it may fall below zero.")
    return count


def clamp(value: Amount, low: Amount, high: Amount) -> Amount:
    if low > high:
        raise Failure("`clamp` takes a value, then the least, then the most; here the least is above the most.")
    return low if value < low else high if value > high else value


# Lists and text


def tuple_of(*items: Value) -> Items:
    return items


def each(item: Value, count: int) -> Items:
    return (item,) * count


def is_in(item: Value, items: Items) -> bool:
    return item in items


def sized(run: Runner, items: Items) -> Items:
    """A list that is about to be gone through, or has just been made."""
    run.spend(len(items) >> 2)
    if len(items) > limits.LIST:
        raise Failure(f"A list has grown past the limit of {limits.LIST:,} items.")
    return items


def nested(run: Runner, value: Value) -> Value:
    """A list or record that holds others. Sharing could make it vast at no cost, until it is compared or shown."""
    waiting, count = [value], 0
    for items in waiting:
        count += len(items)
        if count > limits.NESTED_VALUES:
            raise Failure(f"A value has grown past the limit of {limits.NESTED_VALUES:,} parts.")
        for item in items:
            if type(item) is tuple:
                waiting.append(item)
    run.spend(count)
    return value


def item(items: Items, position: int) -> Value:
    if not 1 <= position <= len(items):
        has = f"its items are numbered 1 to {len(items)}" if items else "it is empty"
        raise Failure(f"This list has no item {position}: {has}.")
    return items[position - 1]


def with_item(items: Items, index: int, value: Value) -> Items:
    return (*items[:index], value, *items[index + 1 :])


def without(run: Runner, items: Items, unwanted: Items) -> Items:
    run.spend(len(items) * (1 + len(unwanted)) >> 2)
    left = list(items)
    for one in unwanted:
        if one in left:
            left.remove(one)
    return tuple(left)


def filled(run: Runner, items: Items) -> Items:
    if not items:
        raise Failure("This list is empty, so it has no least or greatest. Add a floor to it: `max([0] + list)`.")
    return sized(run, items)


def total(run: Runner, items: tuple[Amount, ...]) -> Amount:
    run.spend(len(items))
    result: Amount = 0
    for number in items:
        result = result + number if type(number) is int else exact(result + number)
        run.steps -= 0 if type(result) is int else 10
    return exact(result)


def items_between(run: Runner, items: Items, first: int, last: int) -> Items:
    if first < 1:
        raise Failure(f"A list's items are numbered from 1, so a part of it can't start at {first}.")
    return sized(run, items[first - 1 : max(0, last)])


def without_position(run: Runner, items: Items, position: int) -> Items:
    return sized(run, items[: position - 1] + items[position:])


def some(items: Items, purpose: str) -> Items:
    if not items:
        raise Failure(f"This list is empty, so it has no item {purpose}.")
    return items


def backwards(run: Runner, items: Items) -> Items:
    return sized(run, items[::-1])


def sorted_by(run: Runner, items: Items, keys: Items) -> Items:
    run.spend(5 * len(items))
    return tuple([items[at] for at in sorted(range(len(items)), key=keys.__getitem__)])


def row_named(text: str, rows: Choice) -> int:
    try:
        return int(read_plain_value(text, rows))
    except HouseruleError as error:
        raise Failure(f"`{text}` is not a {rows}. {error}") from None


def offer_cards(run: Runner, deck: Deck, left: Items) -> None:
    """So that the face of the next die may be given as the name of its card."""
    run.cards = deck, left


def fill_in(given: Value, default: Items) -> Items:
    """A `per` value with defaults for the members that weren't given."""
    if given is w.MISSING:
        return default
    return tuple([usual if own is w.MISSING else own for own, usual in zip(given, default, strict=True)])


def join_text(run: Runner, *parts: str) -> str:
    text = "".join(parts)
    run.spend(len(text) >> 2)
    if len(text) > limits.TEXT:
        raise Failure(f"A text has grown past the limit of {limits.TEXT:,} characters.")
    return text


def show_in_text(run: Runner, world: World, value: Value, type: Type) -> str:
    text = show(value, type, lambda character: world[character + w.NAME])
    run.spend(6 * len(text))
    return join_text(run, text)


def find_row(signature: Signature, keys: Items) -> int:
    assert signature.table
    row = signature.table.lookup.row(keys)
    if row is None:
        key = ", ".join(map(show, keys, signature.table.key_types))
        raise Failure(f"The table `{signature.name}` has no row for {key}.")
    return row


def may_draw(signature: Signature, count: int) -> None:
    assert signature.table
    most = signature.table.drawable
    if not 0 <= count <= most:
        raise Failure(f"Can't draw {count} different rows from `{signature.name}`, which can give {most}.")


def add_to_field(world: World, owner: int, offset: int, member: int | None, amount: Amount, slot: Slot) -> None:
    """As a GM does by hand, with `hp-=3`."""
    whole = w.field(world, owner, offset)
    if (old := whole if member is None else whole[member]) is None:
        raise Failure(f"`{slot.name}` is `none`, so nothing can be added to it.")
    new = check_bounds(exact(old + amount), slot)
    w.set_field(world, owner, offset, new if member is None else with_item(whole, member, new))


# Conditions and the clock


def borne(run: Runner, world: World, bearer: int) -> tuple[w.Handle, ...]:
    conditions: tuple[w.Handle, ...] = world[bearer + w.BORNE]
    run.steps -= len(conditions)
    return conditions


def borne_among(run: Runner, world: World, bearer: int, kinds: frozenset[int]) -> tuple[w.Handle, ...]:
    conditions, own = world[w.CONDITIONS], world[bearer + w.BORNE]
    run.steps -= len(own)
    found: list[w.Handle] = []
    for condition in own:
        if conditions[condition][w.KIND] in kinds:
            found.append(condition)
    return tuple(found)


def all_among(run: Runner, world: World, kinds: frozenset[int]) -> tuple[w.Handle, ...]:
    """Those of these kinds that go on, on anyone, oldest first."""
    run.steps -= len(world[w.CONDITIONS])
    found: list[w.Handle] = []
    for at, own in enumerate(world[w.CONDITIONS]):
        if own[w.KIND] in kinds and own[w.ALIVE]:
            found.append(w.Handle(at))
    return tuple(found)


def of_kind(run: Runner, world: World, bearer: int, kind: int) -> tuple[w.Handle, ...]:
    conditions, own, found = world[w.CONDITIONS], world[bearer + w.BORNE], []
    run.steps -= len(own) >> 1
    for condition in own:
        if conditions[condition][w.KIND] == kind:
            found.append(condition)
    return tuple(found)


def stop(run: Runner, world: World, site: Span, conditions: tuple[w.Handle, ...], alive: bool | None = False) -> None:
    for condition in conditions:
        if world[w.CONDITIONS][condition][w.ALIVE]:
            run.spend(10 + (len(world[world[w.CONDITIONS][condition][w.BEARER] + w.BORNE]) >> 1))
            run.tell(Stopped, site, w.describe(world, condition))
            w.end(world, condition, alive)


def disarm(run: Runner, world: World, condition: int) -> None:
    run.steps -= len(world[w.AGENDA]) >> 2
    w.disarm(world, condition)


def time_left(run: Runner, world: World, condition: int, timer: int) -> Value:
    run.steps -= len(world[w.AGENDA]) >> 2
    return w.time_left(world, condition, timer)


def is_unset(run: Runner, world: World, condition: int, timer: int) -> bool:
    """Whether a timer that has just fired is still to be set again: its block may have done that, with `restart`."""
    return not world[w.RESTARTED] or time_left(run, world, condition, timer) is None


def fire_next(run: Runner, world: World, timers: list[str]) -> tuple[Amount, w.Handle, int]:
    run.firings += 1
    if run.firings > limits.FIRINGS:
        raise Failure(
            f"Timers have fired more than the limit of {limits.FIRINGS:,} times, "
            f"last of all {timers[world[w.AGENDA][0][2]]}. "
            "Wait for a shorter time, or `stop` the condition once it has nothing left to do."
        )
    return w.take_next(world)


def pause(run: Runner, world: World) -> None:
    """Where time is about to move: after an alert, whoever is playing may end the run here."""
    if world[w.ALERTED]:
        world[w.ALERTED] = False
        if run.goes_on and not run.goes_on():
            raise Halted


def delay(time: Amount | None, keyword: str, type: Type) -> Amount | None:
    if time is not None and (time <= 0 if keyword == "every" else time < 0):
        least = "above zero" if keyword == "every" else "zero or more"
        raise Failure(f"The time after `{keyword}` must be {least}, not {show(time, type)}.")
    return time


Change = tuple[str, Value, w.Handle, str]
"""A `modify` that holds: its sign, its amount, its condition, and its label or nothing."""


def counting(changes: tuple[Change, ...]) -> tuple[Change, ...]:
    """Of those with one label, only the largest bonus and the largest penalty. Of two alike, the older."""
    strongest: dict[object, tuple[Amount, int]] = {}
    for position, (sign, amount, _, label) in enumerate(changes):
        if label:
            scales = sign in ("*=", "//=")
            factor = divide(1, divisor(amount)) if sign == "//=" else amount
            effect = factor - 1 if scales else amount if sign == "+=" else -amount
            key, size = (label, scales, effect > 0), max(effect, -effect)
            strongest[key] = max(strongest.get(key, (-1, 0)), (size, -position))
    kept = {-position for _, position in strongest.values()}
    return tuple([it for position, it in enumerate(changes) if not it[3] or position in kept])


def modified(value: Value, changes: tuple[Change, ...]) -> Value:
    """What a field reads as: `+=` and `-=`, then `*=` and `//=`, `at least`, `at most`, and last the newest `=`."""
    for sign, amount, _, _ in reversed(changes):
        if sign == "=":
            return amount
    if value is None or not changes:
        return value
    for sign, amount, _, _ in changes:
        if sign in ("+=", "-="):
            value = value + amount if sign == "+=" else value - amount
    ends = []
    for sign, amount, _, _ in changes:
        if sign in ("*=", "//="):
            value = exact(value * amount if sign == "*=" else value // divisor(amount))
        elif sign in ("at least", "at most"):
            ends.append((sign, amount))
    for sign, amount in sorted(ends):
        value = max(value, amount) if sign == "at least" else min(value, amount)
    return value
