"""Whose a roll is, and what it is for. Both are read off the calls that are under way when it is made."""

from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..compiling.program import argument_in
from ..runtime.events import Purpose
from ..runtime.world import Handle
from ..state.live import LiveState
from ..values import types as t
from ..values.catalogue import Catalogue
from ..values.showing import in_words

_MOST_CALLS = 12
_PURPOSE = "purpose"
"""A rule that rolls for others can have a text parameter of this name."""


class _Caller(NamedTuple):
    """What a call of one rule, table or condition can tell. `character` and `purpose` are positions of arguments."""

    words: str
    is_telling: bool
    """The name of an inner rule, or of one that rolls for others, would tell a reader nothing."""
    is_condition: bool
    character: int | None
    purpose: int | None
    usual_purpose: str | None


_CALLERS: WeakKeyDictionary[Catalogue, dict[str, _Caller | None]] = WeakKeyDictionary()
"""By label."""


def purpose_finder(state: LiveState) -> Callable[[], Purpose]:
    callers, calls_under_way = _CALLERS.setdefault(state.catalogue, {}), state.program.calls_under_way

    def find() -> Purpose:
        who = given = nearest = outermost = ""
        for label, frame in calls_under_way(_MOST_CALLS):
            if label not in callers:
                callers[label] = _caller(state.catalogue, label)
            if not (caller := callers[label]):
                continue
            outermost, is_telling, is_condition, character, purpose, usual_purpose = caller
            if not who and character is not None:
                if is_condition and isinstance(own := argument_in(frame, 0), Handle):
                    who = state.bearer_of(own)
                elif (handle := argument_in(frame, character)) is not None:
                    who = state.name_of(handle)
            if not given and purpose is not None:
                text = argument_in(frame, purpose)
                given = text if isinstance(text, str) and f'"{text}"' != usual_purpose else ""
            if is_telling and not nearest:
                nearest = outermost
            if who and given:
                break
        return Purpose(who, given or nearest or outermost)

    return find


def _caller(catalogue: Catalogue, label: str) -> _Caller | None:
    kind, _, name = label.partition(" ")
    if kind not in ("rule", "table", "condition") or not (signature := catalogue.callables.get(name)):
        return None
    slots = list(signature.parameters.values())
    purpose = None if kind == "condition" else signature.parameters.get(_PURPOSE)
    return _Caller(
        in_words(name),
        is_telling=kind != "rule" or not (signature.inner or purpose),
        is_condition=signature.kind == "condition",
        character=next((at for at, slot in enumerate(slots) if slot.type is t.CHARACTER), None),
        purpose=slots.index(purpose) if purpose else None,
        usual_purpose=purpose.default if purpose else None,
    )
