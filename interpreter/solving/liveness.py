"""Live variables: those whose present value some later step may read."""

from ..compiling import steps as s
from ..compiling.steps import NO_VARIABLES, Step, Variables


def live(body: list[Step], after: Variables = NO_VARIABLES, exit: Variables = NO_VARIABLES) -> Variables:
    """Those live before the body, given those live `after` it, and at the `exit` of the loop that it is in."""
    needed = after
    for step in reversed(body):
        if type(step) is s.Set:
            if step.target in needed:
                needed = needed - {step.target}
            needed = needed | step.value.variables
        elif type(step) is s.If:
            needed = live(step.then, needed, exit) | live(step.otherwise, needed, exit) | step.test.variables
        elif type(step) is s.Loop:
            needed = live(step.body, NO_VARIABLES, needed)
        elif type(step) is s.Leave:
            needed = step.value.variables if step.value else exit
        else:
            assert isinstance(step, (s.Roll, s.Call))
            needed = (needed - {step.target}).union(*[term.variables for term in s.terms(step)])
    return needed


def written(body: list[Step]) -> Variables:
    return frozenset([target for it in s.every_step(body) if (target := getattr(it, "target", None))])
