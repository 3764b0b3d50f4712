"""The text that starts a house rule. Until it is edited, it leaves the game as it is.

It is a copy of what the book says, under `replace`, so that every figure is there to be changed. A copy of something
that itself calls `original` would make its change twice, so that is only passed on to.
"""

from ...grammar import nodes as n
from ...grammar.formatter import nodes_in
from ...interpreter.analysis import Analysis
from ...interpreter.values import Signature
from ...interpreter.values import types as t


def as_comment(description: str) -> list[str]:
    return [f"# {line}".rstrip() for line in description.splitlines()]


def passing_on(rule: Signature) -> list[str]:
    call = f"original({', '.join(rule.parameters)})"
    body = call if rule.returns is t.NOTHING else f"return {call}"
    return [f"replace {'inner ' * rule.inner}rule {rule}", f"  {body}"]


def changed_constant(analysis: Analysis, constant: t.Slot) -> str:
    node = analysis.constants[constant.name].nodes[-1]
    builds_on = any(isinstance(it, n.Name) and it.name == "original" for it in nodes_in([node.value]))
    text = f"replace let {constant.name} = original" if builds_on else _copy(analysis, node)
    return "\n".join([*as_comment(constant.description), text])


def changed_callable(analysis: Analysis, signature: Signature) -> str:
    definition = analysis.definitions(signature.name)[-1]
    own, *amendments = analysis.declarations(definition)
    if not analysis.originals(signature):
        text = "\n\n".join([_copy(analysis, own), *map(analysis.whole_text, amendments)])
    elif (
        isinstance(own, n.Table) and own.selection in ("by", "grid", "interpolated") and (keyed := _one_row(signature))
    ):
        text = keyed
    else:
        text = "\n".join(passing_on(signature))
    return "\n".join([*as_comment(signature.description), text])


def _copy(analysis: Analysis, node: n.Declaration) -> str:
    return "replace " * (node.change != "replace") + analysis.whole_text(node)


def _one_row(signature: Signature) -> str:
    """An amendment that repeats a row, if one stands alone. A rule in the table's place could not be given a `key`."""
    table = signature.table
    if not table or table.selection == "grid":
        return ""
    rows = (" | ".join(it.cells) for it in table.rows if "else" not in it.cells[: table.key_columns])
    row = next((it for it in rows if "original" not in it.lower()), None)
    return f"amend table {signature.name}\n  | {row} |" if row else ""
