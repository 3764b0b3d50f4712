"""What the page sends with each request."""

import attrs
from attrs.validators import deep_iterable, deep_mapping, instance_of

from ...interpreter import new_seed

_TEXT = instance_of(str)
_TEXTS = deep_iterable(_TEXT, instance_of(list))
_TEXT_BY_NAME = deep_mapping(_TEXT, _TEXT, instance_of(dict))
_VALUE = instance_of((str, list))


@attrs.frozen
class Action:
    """`name` is a rule, a sheet or some dice, and `seen` has the versions of what it shows.

    An empty one of `answers` or `faces` leaves it to the book or to chance. When they run out the GM is asked for
    more, if `asking` or `real_dice`. `decisions` are the GM's alone, such as whether to go on after an alert.

    From the editor, `name` is a rule file and `drafts` has the unsaved text of each. `start` and `stop` are the ends
    of the selection, in JavaScript's units. `text` and `html` are what was pasted, or `text` a name to look for.
    """

    do: str = attrs.field(default="", validator=_TEXT)
    name: str = attrs.field(default="", validator=_TEXT)
    values: dict[str, str | list[str]] = attrs.field(
        factory=dict, validator=deep_mapping(_TEXT, _VALUE, instance_of(dict))
    )
    wait: str = attrs.field(default="", validator=_TEXT)
    end: list[str] = attrs.field(factory=list, validator=_TEXTS)
    seen: dict[str, str] = attrs.field(factory=dict, validator=_TEXT_BY_NAME)
    entry: str = attrs.field(default="", validator=_TEXT)
    of: str = attrs.field(default="", validator=_TEXT)
    also: str = attrs.field(default="", validator=_TEXT)
    given: str = attrs.field(default="", validator=_TEXT)
    causes: bool = False
    sweep: list[str] = attrs.field(factory=list, validator=_TEXTS)
    compare: bool = False
    rough: bool = False
    seed: int = attrs.field(factory=new_seed, validator=instance_of(int))
    answers: list[str] = attrs.field(factory=list, validator=_TEXTS)
    faces: list[str] = attrs.field(factory=list, validator=_TEXTS)
    decisions: list[str] = attrs.field(factory=list, validator=_TEXTS)
    asking: bool = True
    real_dice: bool = False
    drafts: dict[str, str] = attrs.field(factory=dict, validator=_TEXT_BY_NAME)
    start: int = attrs.field(default=0, validator=instance_of(int))
    stop: int = attrs.field(default=0, validator=instance_of(int))
    text: str = attrs.field(default="", validator=_TEXT)
    html: str = attrs.field(default="", validator=_TEXT)
