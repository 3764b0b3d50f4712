"""Checks a whole book, and gives what it declares and the functions that it compiles to."""

from collections.abc import Mapping
from pathlib import Path

from ...common.memory import collector_paused
from ...common.problems import Span
from ...grammar import nodes as n
from ..core import language as c
from ..values import types as t
from ..values.catalogue import Catalogue
from .bodies.assignments import refuse_plain_sets
from .declarations import constants, passes
from .declarations.examples import Example, check_example
from .lints import lint
from .model import Model
from .outside import CheckedExpression, check_expression
from .report import Meaning, Report
from .sources import built_in, read_volumes
from .tables import entries


class Checked:
    """A book that has been checked. Only if it has no errors can its functions be run."""

    def __init__(self, path: Path | None, texts: Mapping[Path, str]) -> None:
        with collector_paused():
            report, own = Report(), built_in()
            report.add_file(own.files[0])
            self.volumes = read_volumes(path, texts, report) if path else []
            self.model = model = Model([own, *self.volumes], report)
            passes.check_values(model)
            passes.check_bodies(model)
            nodes = self.volumes[-1].declarations if self.volumes else []
            self.examples: list[Example] = [check_example(model, it) for it in nodes if isinstance(it, n.Example)]
            refuse_plain_sets(model)
            model.effects.check()
            entries.mark_rolled(model)
            lint(model)
            self.problems = report.problems()
            self.references: list[tuple[Span, Meaning]] = report.references
            """What each name that was written refers to."""
            self.catalogue = self._catalogue()

    def functions(self) -> dict[str, c.Function]:
        return self.model.functions

    def _catalogue(self) -> Catalogue:
        model = self.model
        root = self.volumes[-1] if self.volumes else None
        title = next((it for it in root.declarations if isinstance(it, n.Title)), None) if root else None
        callables = {}
        for name, definitions in model.definitions.items():
            callables[name] = signature = definitions[-1].signature
            signature.entry = signature.function if signature.kind == "condition" else model.entry(name)
            signature.text = as_written(definitions[-1].node, model.report.files)
        return Catalogue(
            title.name.name if title else root.path.stem if root else "",
            (title and title.description) or (_header(root.files[0].lines) if root else ""),
            model.time,
            model.fields,
            model.layout.offsets,
            callables,
            model.types,
            {name: slot for name in model.symbols.constants if (slot := constants.slot(model, name))},
            model.conditions,
            model.report.files,
            model.game_fields,
            model.decks,
            model.turns,
            model.layout.game_count,
            any(slot is model.own_game_fields["everyone"] for _, slot in model.report.references),
            {str(volume.path): [file.path for file in volume.files] for volume in self.volumes},
        )

    def expression(self, text: str, wanted: t.Type | None, variables: list[t.Slot]) -> CheckedExpression:
        return check_expression(self.model, text, wanted, variables)


def as_written(node: n.Declaration, files: dict[str, list[str]]) -> str:
    lines = files[node.span.file]
    last = node.span.end_line
    while last < len(lines) and lines[last][:1] in " \t|":
        last += 1
    return "\n".join(lines[node.span.line - 1 : last]).rstrip()


def _header(lines: list[str]) -> str:
    """The first comment of a file, if only its title comes before it and a blank line after."""
    rest = [line.strip() for line in lines[:200] if not line.lower().startswith("rulebook")]
    first, _, _ = "\n".join(rest).strip().partition("\n\n")
    comment = first.splitlines()
    return "\n".join(line.lstrip("#").strip() for line in comment) if all(it.startswith("#") for it in comment) else ""
