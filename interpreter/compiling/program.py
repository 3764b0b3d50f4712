"""A book's functions, each lowered and compiled when it is first called."""

from __future__ import annotations

import marshal
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from threading import RLock
from types import FrameType, TracebackType
from typing import TYPE_CHECKING, NamedTuple, cast

from ...common.problems import Span
from ..values.types import Value
from .linking import FILE_NAME, Names

if TYPE_CHECKING:
    from ..core.language import Function
    from .python import Writer
    from .steps import Routine

_OWN_ARGUMENTS = 3
"""A compiled function takes the runner, the world and its depth ahead of the book's arguments."""


class Compiled(NamedTuple):
    """`sites` has the place in the book of each line. It and `code` stay marshalled until needed, as most never are.

    For another version of Python, `code` is text.
    """

    code: bytes | str
    callees: list[str]
    label: str
    sites: bytes


class _Unknown(dict[str, object]):
    """Stands in for `__builtins__`, where Python looks for any name that a function's globals don't have yet."""

    def __init__(self, find: Callable[[str], object]) -> None:
        self._find = find

    def __missing__(self, name: str) -> object:
        return self._find(name)


class Program:
    """`source` gives the core functions. With everything `compiled`, as from the cache, playing never asks for them.

    Nor do odds, for those that are `lowered` already.
    """

    def __init__(
        self,
        source: Callable[[], Mapping[str, Function]],
        names: Names | None = None,
        compiled: dict[str, Compiled] | None = None,
        lowered: Callable[[str], Routine | None] = lambda _: None,
    ) -> None:
        self._lowered = lowered
        self.source, self.names, self.compiled = source, names or Names(), compiled or {}
        self._lock = RLock()
        self._routines: dict[str, Routine] = {}
        self._defined: dict[str, Function] = {}
        self._reached: dict[frozenset[str], frozenset[str]] = {}
        self._ready: dict[str, Callable[..., Value]] = {}
        self._scope: dict[str, object] = {"__builtins__": _Unknown(self._find)}

    def routine(self, name: str) -> Routine:
        with self._lock:
            if name not in self._routines:
                self._routines[name] = self._lowered(name) or self._lower(name)
            return self._routines[name]

    def _lower(self, name: str) -> Routine:
        from .lowering import lower

        return lower(self._defined.get(name) or self.source()[name])

    def define(self, name: str, function: Function) -> None:
        """Adds one that needs no checking, unless it is there already."""
        self._defined.setdefault(name, function)

    def function(self, name: str) -> Callable[..., Value]:
        """The function that plays one path."""
        if name not in self._ready:
            with self._lock:
                code = self.compile(name).code
                exec(compile(code, FILE_NAME, "exec") if isinstance(code, str) else marshal.loads(code), self._scope)
                self._ready[name] = cast(Callable[..., Value], self._scope[self.names.function(name)])
        return self._ready[name]

    def _find(self, own: str) -> object:
        """The constant or the function that generated code calls `k0` or `f0`."""
        if own in self.names.globals:
            return self._scope.setdefault(own, self.names.globals[own])
        return self.function(self.names.function_called(own))

    def compile(self, name: str) -> Compiled:
        if (own := self.names.function(name)) not in self.compiled:
            self.compiled[own] = self._written(name, lambda writer: marshal.dumps(writer.compiled()), str)
        return self.compiled[own]

    def as_text(self, name: str, moved: Callable[[str], str]) -> Compiled:
        """`moved` gives the name that a file of the book will have."""
        return self._written(name, lambda writer: "\n".join(writer.lines), moved)

    def _written(self, name: str, code: Callable[[Writer], bytes | str], moved: Callable[[str], str]) -> Compiled:
        from .python import Writer

        routine, writer = self.routine(name), Writer(self.names)
        writer.function(name, routine)
        sites = marshal.dumps([site and (moved(site.file), *site[1:]) for site in writer.sites])
        return Compiled(code(writer), self._callees(name), routine.label, sites)

    def _callees(self, name: str) -> list[str]:
        if compiled := self.compiled.get(self.names.function(name)):
            return compiled.callees
        from .steps import Call

        return list({step.function for step in self.routine(name).steps if type(step) is Call})

    def called_from(self, functions: Iterable[str], not_into: Container[str] = ()) -> set[str]:
        """All that the functions call, however indirectly. What those in `not_into` call is left out."""
        waiting, found = list(functions), set[str]()
        for function in waiting:
            new = set(self._callees(function)) - found
            found |= new
            waiting += [it for it in new if it not in not_into]
        return found

    def reached_from(self, functions: frozenset[str]) -> frozenset[str]:
        """The functions, and all that they call. It is remembered, as each run of a rule asks the same."""
        if functions not in self._reached:
            self._reached[functions] = functions | self.called_from(functions)
        return self._reached[functions]

    def calls_under_way(self, most: int) -> list[tuple[str, FrameType]]:
        """The label and the frame of each that has led to the caller, innermost first."""
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals is not self._scope:
            frame = frame.f_back
        found: list[tuple[str, FrameType]] = []
        while frame and frame.f_globals is self._scope and len(found) < most:
            if label := self.compiled[frame.f_code.co_name].label:
                found.append((label, frame))
            frame = frame.f_back
        return found

    def calls(self, traceback: TracebackType | None) -> Iterator[tuple[str, Span]]:
        """Where in the book each call of a Python traceback had got to, outermost first."""
        while traceback:
            code = traceback.tb_frame.f_code
            if code.co_filename == FILE_NAME and (compiled := self.compiled.get(code.co_name)):
                if compiled.label and (site := marshal.loads(compiled.sites)[traceback.tb_lineno - 1]):
                    yield compiled.label, Span(*site)
            traceback = traceback.tb_next


def argument_in(frame: FrameType, position: int) -> Value:
    """Of a call that is under way; None if it has no such. This is slow."""
    code, position = frame.f_code, position + _OWN_ARGUMENTS
    return frame.f_locals[code.co_varnames[position]] if position < code.co_argcount else None
