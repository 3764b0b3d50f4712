"""What Tab offers in a shell: books, their rules, those rules' arguments, and values for them."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

import click
from click.shell_completion import CompletionItem, get_completion_class

from ...common.problems import HouseruleError, one_line
from ...interpreter import shipped_books
from ...interpreter.values import Catalogue
from ...interpreter.values import types as t

_NAMES_A_RULE = ("run", "odds", "compare", "show")
_TAKE_A_BOOK = (*_NAMES_A_RULE, "wait", "sheet", "game", "fight", "next", "check", "test", "export", "serve")

# click's scripts end every word with a space, which would part `height=` from its value. Nor does bash's quote one.
_NO_SPACE = {
    "bash": (
        "COMPREPLY+=($value)",
        'COMPREPLY+=("$(printf %q "$value")"); [[ $value == *[=./] ]] && compopt -o nospace',
    ),
    "zsh": (
        "-V unsorted -a completions",
        "-V unsorted -S ' ' -- ${completions:#*[=./]}; compadd -U -V unsorted -S '' -- ${(M)completions:#*[=./]}",
    ),
}


def script(main: click.Command, shell: str) -> str:
    kind = get_completion_class(shell)
    assert kind
    return kind(main, {}, "houserule", "_HOUSERULE_COMPLETE").source().replace(*_NO_SPACE.get(shell, ("", "")))


def add_completion(name: str, command: click.Command) -> None:
    """To each argument of a command that starts with a book."""
    for parameter in command.params if name in _TAKE_A_BOOK else ():
        if isinstance(parameter, click.Argument):
            parameter.shell_complete = _complete  # type: ignore[method-assign]


def _complete(ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    given = [ctx.params.get(it.name or "") for it in ctx.command.params if isinstance(it, click.Argument)]
    words = [str(word) for it in given for word in (it if isinstance(it, tuple) else [it]) if isinstance(word, str)]
    found: list[str] = []
    with suppress(HouseruleError):
        found += _offers(ctx.info_name or "", words, incomplete)
    return [CompletionItem(it) for it in found if it.lower().startswith(incomplete.lower()) and it == one_line(it)]


def _files(start: str, ending: str) -> list[str]:
    paths = sorted(glob.glob(f"{glob.escape(start)}*"))
    return [f"{it}/" if os.path.isdir(it) else it for it in paths if os.path.isdir(it) or it.lower().endswith(ending)]


def _offers(command: str, words: list[str], incomplete: str) -> Iterator[str]:
    from .playing import leading_books

    fewest = 2 if command == "compare" else 1
    if len(words) < fewest or command in ("check", "test"):
        yield from shipped_books() + _files(incomplete, ".rules")
        return
    books = leading_books([*words, ""], fewest)  # Some word is yet to come.
    catalogue, rest = books[-1][1].catalogue, words[len(books) :]
    if command in ("serve", "next") or (command == "game" and not rest):
        yield from _files(incomplete, "/")
    elif command == "game":
        yield from _settings(_fields(catalogue.stored_fields(True), ""), rest[1:], incomplete)
    elif command == "fight" or (command == "wait" and rest) or (command == "sheet" and not rest):
        yield from _files(incomplete, ".toml")
    elif command == "sheet":
        yield from _settings(_character_fields(catalogue, ""), rest[1:], incomplete)
    elif command in _NAMES_A_RULE and not rest:
        names = sorted(name for name in catalogue.callables if name.startswith(incomplete.lower()))
        yield from [name for name in names if not catalogue.callables[name].inner] or names
        yield from shipped_books() + _files(incomplete, ".rules") if command == "compare" else ()
    elif command in _NAMES_A_RULE and command != "show" and (signature := catalogue.callables.get(rest[0].lower())):
        types = {name: slot.type for name, slot in signature.parameters.items()}
        if signature.table and len(signature.table.key_types) == 1:
            types.setdefault("key", signature.table.key_types[0])
        for name in [name for name, type in types.items() if t.innermost(type) is t.CHARACTER]:
            types |= _character_fields(catalogue, f"{name}.")
        types |= _fields(catalogue.stored_fields(True), "game.")
        yield from _settings(types, rest[1:], incomplete)


def _character_fields(catalogue: Catalogue, prefix: str) -> dict[str, t.Type]:
    return {f"{prefix}name": t.TEXT} | _fields(catalogue.stored_fields(), prefix)


def _fields(slots: Iterable[t.Slot], prefix: str) -> dict[str, t.Type]:
    types: dict[str, t.Type] = {}
    for slot in slots:
        if isinstance(slot.type, t.Per):
            types |= {f"{prefix}{slot.name}.{member}": slot.type.inner for member in slot.type.choice.members}
        else:
            types[prefix + slot.name] = slot.type
    return types


def _settings(types: dict[str, t.Type], words: list[str], incomplete: str) -> Iterator[str]:
    """bash makes three words of `name=value`, and completes only the last; click drops a final `=`."""
    key, equals, value = incomplete.partition("=")
    start = key + equals
    if not equals and words[-1:] == ["="] and len(words) > 1:
        key, equals, value, start = words[-2], "=", incomplete, ""
    elif not incomplete and words and words[-1] in types and words[-2:-1] != ["="]:
        key, equals, start = words[-1], "=", ""
    if equals:
        earlier, comma, last = value.rpartition(",")
        yield from (start + earlier + comma + it for it in _values(types.get(key.lower(), t.TEXT), last))
        return
    taken, depth = {word.partition("=")[0] for word in words}, incomplete.count(".") + 1
    parts = [name.split(".") for name in types if name not in taken]
    yield from dict.fromkeys(".".join(it[:depth]) + ("." if it[depth:] else "=") for it in parts)


def _values(type: t.Type, start: str) -> list[str]:
    core = t.innermost(type)
    if core is t.CHARACTER:
        return _files(start, ".toml")
    values = core.members if isinstance(core, t.Choice) else ["yes", "no"] if core is t.YES_NO else []
    return [*values, "none"] if isinstance(type, t.OrNone) else values
