"""Flow: where the chance that has entered a graph of states ends up, however often it goes round.

In `while d6 != 6`, the state at the top of the loop leads back to itself five times in six. Pushing chance round that
circle would never finish. But chance that enters it visits it 1 + 5/6 + (5/6)² + ... = 6 times in all, and a sixth of
each visit leaves. So all of it leaves, exactly.

The graph is split into strongly connected components, and those are settled in order, each before those that it
leads to. In one with several states, the states are eliminated one by one: whatever led to a state is led straight on
to its targets instead. The last then leads only to itself, as in the loop above. Its visits give those of the others.

States are numbers. `targets` and `chances` have each one's ways out, and `mass` the chance that is resting on it.
"""

from collections.abc import Callable, Iterable

from ..values.graphs import strong_components
from .distributions import Weight

_SETTLED = 1e-17


def settle(
    starts: Iterable[int],
    targets: list[list[int]],
    chances: list[list[Weight]],
    mass: list[Weight],
    spend: Callable[[int], None],
) -> list[list[int]]:
    """Moves the mass of the states reached from `starts` on to states with no ways out.

    Gives the circles that nothing ever leaves, which keep theirs.
    """
    traps = []
    for group in reversed(strong_components(starts, targets.__getitem__)):
        state = group[0]
        if len(group) == 1 and state not in targets[state]:
            if targets[state]:
                amount, mass[state] = mass[state], 0
                for target, chance in zip(targets[state], chances[state]):  # noqa: B905
                    mass[target] += amount * chance
                spend(10 + 2 * len(targets[state]))
            continue
        inside = set(group)
        if all(target in inside for state in group for target in targets[state]):
            traps.append(group)
        elif visits := _visits(group, inside, targets, chances, mass, spend):
            for state, amount in visits.items():
                mass[state] = 0
                for target, chance in zip(targets[state], chances[state]):  # noqa: B905
                    if target not in inside:
                        mass[target] += amount * chance
        else:
            _go_round(group, targets, chances, mass, spend)
    return traps


def _visits(
    group: list[int],
    inside: set[int],
    targets: list[list[int]],
    chances: list[list[Weight]],
    mass: list[Weight],
    spend: Callable[[int], None],
) -> dict[int, Weight] | None:
    """How much mass passes through each state of a circle, by taking the states out one at a time.

    Only sums and products of chances are formed, so floats lose nothing to cancellation. Gives None if the circle
    is so tangled that going round it is quicker.
    """
    onward: dict[int, dict[int, Weight]] = {state: {} for state in group}
    sources: dict[int, set[int]] = {state: set() for state in group}
    leaving: dict[int, Weight] = dict.fromkeys(group, 0)
    for state, own in onward.items():
        for target, chance in zip(targets[state], chances[state]):  # noqa: B905
            if target not in inside:
                leaving[state] += chance
            elif target in own:
                own[target] += chance
            elif target != state:
                own[target] = chance
                sources[target].add(state)
    entering = {state: mass[state] for state in group}
    in_floats = isinstance(chances[group[0]][0], float)
    allowance = 300 * sum(len(targets[state]) for state in group)
    order = sorted(group, key=lambda state: len(sources[state]) * len(onward[state])) if len(group) > 8 else group
    removed = []
    for state in order:
        row = onward.pop(state)
        away = leaving[state] + sum(row.values())
        work = (1 + len(row)) * (1 + len(sources[state]))
        allowance -= work
        spend(30 + 2 * work)
        if allowance < 0 and in_floats:
            return None
        feeders = sources.pop(state)
        feeding = [(source, onward[source].pop(state)) for source in feeders]
        shares, leaves = [(target, chance / away) for target, chance in row.items()], leaving[state] / away
        for target, share in shares:
            entering[target] += entering[state] * share
            sources[target].update(feeders)
            sources[target].discard(state)
            sources[target].discard(target)
        for source, arriving in feeding:
            own = onward[source]
            for target, share in shares:
                own[target] = own[target] + arriving * share if target in own else arriving * share
            own.pop(source, None)
            leaving[source] += arriving * leaves
        removed.append((state, away, feeding))
    visits: dict[int, Weight] = {}
    for state, away, feeding in reversed(removed):
        visits[state] = (entering[state] + sum([visits[source] * arriving for source, arriving in feeding])) / away
    return visits


def _go_round(
    group: list[int],
    targets: list[list[int]],
    chances: list[list[Weight]],
    mass: list[Weight],
    spend: Callable[[int], None],
) -> None:
    work = sum(2 + len(targets[state]) for state in group)
    while sum([mass[state] for state in group]) > _SETTLED:
        spend(work)
        for state in group:
            amount, mass[state] = mass[state], 0
            for target, chance in zip(targets[state], chances[state]):  # noqa: B905
                mass[target] += amount * chance
