"""The names that generated Python uses, and what they stand for."""

from collections.abc import Callable, Mapping
from threading import Lock, RLock
from types import CodeType

from ..values.types import Value

FILE_NAME = "<rules>"


class Names:
    def __init__(self, constants: list[object] | None = None, functions: dict[str, str] | None = None) -> None:
        self.constants, self.functions = constants or [], functions or {}
        self.globals: dict[str, object] = {f"k{number}": it for number, it in enumerate(self.constants)}
        self.globals["__builtins__"] = {}
        self._numbered = list(self.functions)
        self._known: dict[int, str] = {}
        self._lock = Lock()

    def constant(self, value: object) -> str:
        if id(value) not in self._known:
            with self._lock:
                self.globals[name := f"k{len(self.constants)}"] = value
                self.constants.append(value)
                self._known[id(value)] = name
        return self._known[id(value)]

    def function(self, name: str) -> str:
        with self._lock:
            if name not in self.functions:
                self.functions[name] = f"f{len(self._numbered)}"
                self._numbered.append(name)
            return self.functions[name]

    def function_called(self, own: str) -> str:
        """The inverse of `function`."""
        return self._numbered[int(own[1:])]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Names, (self.constants, self.functions)


class Linker:
    """Functions that stand in for a book's own, as its sliced ones do. Each is compiled when it is first called."""

    def __init__(self, names: Names, own: Mapping[str, object]) -> None:
        self.names = names
        # Python looks in `__builtins__` for any name that isn't here, so the book's constants needn't be copied.
        self.scope: dict[str, Value] = {**own, "__builtins__": names.globals}
        self._waiting: dict[str, Callable[[str], CodeType]] = {}
        self._lock = RLock()

    def offer(self, name: str, code: Callable[[str], CodeType]) -> None:
        def first_call(*arguments: Value) -> Value:
            return self.function(name)(*arguments)

        self._waiting[name] = code
        self.scope[self.names.function(name)] = first_call

    def function(self, name: str) -> Callable[..., Value]:
        with self._lock:
            if name in self._waiting:
                exec(self._waiting[name](name), self.scope)
                del self._waiting[name]
            found: Callable[..., Value] = self.scope[self.names.function(name)]
            return found
