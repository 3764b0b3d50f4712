"""The text that starts a house rule. Until it is edited, it leaves the game as it is.

It is a copy of what the book says, under `replace`, so that every figure is there to be changed. What another
house rule has changed already is built on instead, with `original` or `amend`.
"""

import re

from ...grammar import nodes as n
from ...grammar.formatter import format_text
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
    *earlier, node = analysis.constants[constant.name].nodes
    text = f"replace let {constant.name} = original" if earlier else _copy(analysis, node)
    return "\n".join([*as_comment(constant.description), text])


def changed_callable(analysis: Analysis, signature: Signature) -> str:
    definition = analysis.definitions(signature.name)[-1]
    parts = analysis.declarations(definition)
    is_changed, last = bool(definition.previous or parts[1:]), parts[-1]
    has_keys = signature.table and signature.table.selection in ("by", "grid", "interpolated")
    if is_changed and has_keys and isinstance(last, n.Table) and (rows := _rows_to_repeat(last)):
        return format_text("\n".join([f"amend table {signature.name}", *rows])).rstrip()
    if (is_changed and signature.keyword == "rule") or analysis.originals(signature):
        text = "\n".join(passing_on(signature))
    else:
        text = "\n\n".join([_copy(analysis, parts[0]), *map(analysis.whole_text, parts[1:])])
    return "\n".join([*as_comment(signature.description), text])


def _copy(analysis: Analysis, node: n.Declaration) -> str:
    return "replace " * (node.change != "replace") + analysis.whole_text(node)


def _rows_to_repeat(table: n.Table) -> list[str]:
    """Not those that call `original`, nor an `else`, which in an amendment would take other rows' keys."""
    rows = [it for it in table.cells if not any(re.search(r"^else$|\boriginal\b", cell.text, re.I) for cell in it)]
    lines = [f"  | {' | '.join(cell.text for cell in row)} |" for row in rows]
    return lines if len(lines) > (table.change != "amend") else []
