"""Specializing: a large book cut down to what one call can do, with its own arguments and its own characters.

Slicing heeds only who reads and writes what. It must keep all of

    rule hit(victim: character, place: place)
      victim.hp -= d6
      if place == belly and victim.stunned
        victim.hp -= 12 // victim.ht

and all that could stun the victim, for a blow to the head too. But the values that each variable and field can take are
worked out first, without rolling (abstract interpretation). If `place` can only be `head`, the `if` goes. If `ht` can
only be from 8 to 12, the division is proved safe, and needn't be followed for its own sake.

| possible  | the sets of values that stand for one                          |
| transfer  | what an operation can give for such sets, and whether it fails |
| analysis  | follows a plan with them, until none grows                     |
| rewriting | writes the steps again with what was found                     |
"""

from contextlib import suppress
from copy import copy
from typing import NoReturn

from ....common.memory import collector_paused
from ...calling.plan import Plan, make_calls
from ...compiling.program import Program
from ...errors import RunError
from ...runtime import world as w
from ...runtime.runner import NoDice, Runner, no_throw
from .analysis import GivenUp, analyse
from .rewriting import rewritten


@collector_paused()
def specialized(plan: Plan) -> Plan:
    """For the solver alone. It has the same odds, and makes the same rolls on the way."""
    plan = _set_up(plan)
    with suppress(GivenUp):
        facts, program = analyse(plan), plan.program
        routines = {name: rewritten(program.routine(name), facts) for name in facts.called}
        plan.program = Program(program.source, program.names, lowered=routines.__getitem__)
    return plan


def _set_up(plan: Plan) -> Plan:
    """A copy whose characters have taken their defaults already, unless that needs dice or an answer."""

    def no_answer(*_: object) -> NoReturn:
        raise NoDice

    own, state, values = copy(plan), plan.state.copy(), list(plan.values)
    with suppress(NoDice, RunError):
        make_calls(plan.calls[: plan.setup], values, state, Runner(no_throw, no_answer))
        state.kinds = frozenset([it[w.KIND] for it in w.close(state.world)[w.CONDITIONS]])
        own.state, own.values, own.calls, own.setup = state, values, plan.calls[plan.setup :], 0
    return own
