"""The names of the functions that a book compiles to."""

from ..values import types as t

COMPLETE = "complete a character"
"""Gives each field of a new character that wasn't given its default."""
COMPLETE_GAME = "complete the game"
WAIT = "wait"
WAIT_TO_ALERT = "wait until an alert"
"""As WAIT, but it is over at the first alert. It is for odds; in play, the whole run halts."""
PASS_TIME = "pass time"
"""As WAIT, whether or not there is a fight, and never pausing."""
END_BY_HAND = "end a condition by hand"
EVERYONE = "derive game.everyone"
MOVE_BEFORE = "fight: move before"
BEGIN_FIGHT, NEXT_TURN, ENTER_FIGHT, LEAVE_FIGHT, FINISH_FIGHT, MOVE_IN_FIGHT = (
    f"fight: {name}" for name in ("begin", "next", "enter", "leave", "finish", "move")
)
FIRE_INSTANT = "fire an instant"
FIRE = "fire a timer"
SET_FIELD, ADD_TO_FIELD, SET_STATE, SET_TIMER, COMPLETE_GIVEN, APPEND = (
    f"setup: {name}" for name in ("field", "sum", "state", "timer", "defaults", "append")
)
"""These ready what is given from outside the book; see setup.py."""


def default(function: str, parameter: str) -> str:
    """Takes the parameters before this one."""
    return f"{function} default {parameter}"


def keyed(table: str) -> str:
    """Takes the table's parameters, then a tuple of keys."""
    return f"{table} keyed"


def keys(table: str) -> str:
    """Takes the table's parameters, and gives a tuple of keys."""
    return f"{table} keys"


def read(field: str) -> str:
    """Takes a character and, for a `per` field, a member."""
    return f"read {field}"


def field_default(field: str) -> str:
    return f"default of {field}"


def formula(field: str) -> str:
    """A derived field before any `modify`. Takes a character."""
    return f"derive {field}"


def modifiers(field: str) -> str:
    """As `read`, but gives the sign, amount and condition of each `modify` that holds."""
    return f"modifiers of {field}"


def timer_time(number: int) -> str:
    """Takes the parameters of the timer's condition."""
    return f"time of timer {number}"


def restart(condition: str) -> str:
    return f"restart {condition}"


def fire(timer: int) -> str:
    """Takes the condition, when its timer's time has come."""
    return f"fire timer {timer}"


def aftermath(condition: str) -> str:
    """Takes one that has just ended."""
    return f"aftermath of {condition}"


def end_if_orphaned(condition: str) -> str:
    """Takes one that `ends with` another, which may have ended already."""
    return f"end {condition} if orphaned"


def full_deck(function: str) -> str:
    return f"{function} cards"


def expression(text: str, wanted: t.Type | None, variables: list[t.Slot]) -> str:
    """One from outside the book. A choice and a table's row may be called the same, so each type's kind is named."""
    types = [(type(t.innermost(it)).__name__, str(it)) for it in (wanted or t.ANYTHING, *(it.type for it in variables))]
    return f"expression {text!r} of {[it.name for it in variables]} with {types}"
