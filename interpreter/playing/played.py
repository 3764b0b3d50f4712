"""What one path of a plan did: its events, its result, and the state before and after."""

from functools import cached_property
from typing import NamedTuple

from ..calling.plan import Plan
from ..runtime.runner import Runner
from ..runtime.world import World
from ..state.live import LiveState
from ..state.snapshot import Link, Snapshot
from ..values.types import Value


class Beginning(NamedTuple):
    """The state once the characters had their defaults, and how many events that took."""

    state: LiveState
    events: int


class Played:
    beginning: Beginning | None = None
    is_halted = False
    """Whether it was ended at an alert. If that came before its result, it has none."""

    def __init__(self, plan: Plan, world: World, runner: Runner, value: Value, seed: int | None) -> None:
        self.plan, self._world, self._runner, self.value, self.seed = plan, world, runner, value, seed
        self.events = runner.events
        self.pauses: list[int] = []
        """How many events there had been, each time that the story so far was told."""

    @cached_property
    def state(self) -> LiveState:
        return self.plan.state.with_world(self._world)

    @cached_property
    def snapshot(self) -> Snapshot:
        """As the run leaves it."""
        return self.state.snapshot()

    def forget_views(self) -> None:
        """Whatever was worked out while the run was paused is out of date once it goes on."""
        for name in [it for it in vars(self) if isinstance(getattr(type(self), it, None), cached_property)]:
            delattr(self, name)

    def handle(self, identity: str) -> int:
        return self.state.handle(Link(identity))
