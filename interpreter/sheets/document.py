"""A TOML text as its statements, so that an error can name a line and a save can change one value and no other.

Each statement keeps its text as it was written, so that what isn't edited is saved as the same bytes. tomlkit would do
this job, but it parses nine times slower, and misplaces comments when a table is deleted.
"""

import json
import re
import tomllib
from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from typing import Any, TypeAlias

import attrs

from ...common.problems import HouseruleError, Span, excerpt
from ...common.text import decode_for_editing
from ..values.reading import plain_name
from .errors import about_contents

Key: TypeAlias = tuple[str | int, ...]
"""The way to a value: keys as `plain_name` spells them, and positions among `[[tables]]`."""

_MOST_DEPTH = 100
_TOKEN = re.compile(
    r'''(?P<text>"""(?:[^\\]|\\.)*?(?:"{3,5}|\Z)|\'\'\'.*?(?:'{3,5}|\Z)|'[^'\r\n]*'?'''
    r"""|"(?:[^"\\\r\n]|\\.)*+"?)"""
    r"""|(?P<curly>[“”„"][^“”"\r\n]*+[“”"]?|[‘’][^‘’\r\n]*+[‘’]?)"""
    r"|(?P<comment>#[^\r\n]*)|(?P<newline>\r\n?|\n)|(?P<space>[^\S\r\n]+|[\ufeff\u200b])|(?P<word>[\w+:-]+)|.",
    re.DOTALL,
)
_LINE_END = re.compile(r"\r\n?|\n")
_ODD = re.compile(r"[^\S \t\r\n]|[\ufeff\u200b“”„‘’]")
_BARE = re.compile(r"[A-Za-z0-9_-]+")


@attrs.define
class Statement:
    """`start` is `key = `, or all of a heading; `end` is a comment and the end of the line. Any may be empty."""

    start: str = ""
    value: str = ""
    end: str = ""
    key: Key = ()
    section: Key = ()
    line: int = 0

    @property
    def is_heading(self) -> bool:
        return bool(self.start) and not self.value

    def __str__(self) -> str:
        return self.start + self.value + self.end


class Document:
    """`data` is the text as it was read: edits show only in `to_bytes`."""

    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        self._text, self._encoding = text, _ = decode_for_editing(content, name)
        self._newline = found[0] if (found := _LINE_END.search(text)) else "\n"
        # Splitting is what refuses deep nesting. With too few signs for that, it can wait until it is wanted.
        self._unkeyed = list(self._split(text)) if sum(map(text.count, "[{.")) > _MOST_DEPTH else None
        self.data = self._parse(straightened(text))

    @cached_property
    def statements(self) -> list[Statement]:
        return _with_keys(self._unkeyed or list(self._split(self._text)))

    def copy(self) -> "Document":
        """To edit."""
        other = copy(self)
        other.statements = [attrs.evolve(it) for it in self.statements]
        return other

    def _split(self, text: str) -> Iterator[Statement]:
        parts: list[list[str]] = [[], [], []]
        part = depth = dots = 0
        first = line = 1
        for match in _TOKEN.finditer(text):
            token, kind = match[0], match.lastgroup
            if kind is None:
                depth += (token in "[{") - (token in "]}")
            dots = dots + (token == ".") if token == "." or kind not in (None, "newline") else 0
            if max(depth, dots) > _MOST_DEPTH:
                raise HouseruleError(f"{self.name}:{line}: This is nested past the limit of {_MOST_DEPTH} deep.")
            if not depth and kind in ("comment", "newline"):
                part = 2
            parts[part].append(token)
            if kind in ("text", "newline"):
                line += len(_LINE_END.findall(token))
            if part == 0 and token == "=":
                part = 1
            elif not depth and kind == "newline":
                yield _statement(parts, first)
                parts, part, first = [[], [], []], 0, line
        if any(parts):
            yield _statement(parts, first)

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            return tomllib.loads(f"{text}\n")
        except ValueError as error:
            cause, _, place = str(error).partition(" (at ")
            found = re.match(r"line (\d+), column (\d+)", place)
            line, column = map(int, found.groups()) if found else (list(self._split(self._text))[-1].line, 1)
            source = f"{text}\n".split("\n")[line - 1]
            if re.match("Cannot (overwrite|declare)|Duplicate", cause):
                cause = "This is given twice. Keep one of them."
            elif isinstance(error, tomllib.TOMLDecodeError):
                cause += '. A line is `key = value`, with quotes around all but a number, `true` or `false`: "1.7 m".'
            else:
                raise HouseruleError(f"{self.name}: A number in it has too many digits.") from None
            shown = excerpt(Span(self.name, line, column, line, column), source)
            raise about_contents(self.name, line, f"{cause}\n{shown}".strip(), "This is not valid TOML.") from None

    def line(self, key: Key) -> int:
        """Of the statement that comes nearest to the key."""
        return max(self.statements, key=lambda it: shared_start(it.key, key), default=Statement(line=1)).line

    def to_bytes(self) -> bytes:
        lines = [str(it) for it in self.statements]
        # What was the last line may have had no end.
        text = "".join([it if it.endswith(("\r", "\n")) else it + self._newline for it in lines[:-1]] + lines[-1:])
        if re.search("[\ud800-\udfff]", text):
            raise HouseruleError(f"Can't save {self.name}: a text that was given is not valid Unicode.")
        # Only a new text can have a letter that the encoding lacks, and there `\u0416` is TOML for it.
        return self._encoding.encode(text, errors="backslashreplace")

    def _spell(self, value: Any) -> str:
        return spell(value, lines=True).replace("\n", self._newline)

    def _assignment(self, name: str, value: Any, key: Key, section: Key) -> Statement:
        return Statement(f"{name} = ", self._spell(value), self._newline, key, section)

    def _own_lines(self, comments: list[str], section: Key = ()) -> list[Statement]:
        return [Statement(end=it + self._newline, section=section) for it in comments]

    # Editing. Only the last of these drops a comment.

    def set(self, key: Key, value: Any) -> None:
        """A table's other keys are left as they are."""
        for at, statement in enumerate(self.statements):
            if statement.value and statement.key == key[: len(statement.key)]:
                old = tomllib.loads(f"it = {straightened(statement.value)}")["it"]
                for name in reversed(key[len(statement.key) :]):
                    value = {name: value}
                self.statements[at:at] = self._own_lines(_comments(statement.value), statement.section)
                statement.value = self._spell(_merged(old, value))
                return
        if isinstance(value, dict) and self.has(key):
            for name, item in value.items():
                self.set((*key, name), item)
        else:
            self.remove(key)
            self._add(key, value)

    def gave(self, name: str) -> bool:
        """Whether it had that key, outside any table, when it was read."""
        return name in map(plain_name, self.data)

    def has(self, key: Key) -> bool:
        return any(it.key[: len(key)] == key for it in self.statements)

    def _add(self, key: Key, value: Any) -> None:
        """After the last of the statements that share the most of its key."""
        near = [
            (shared_start(it.key, key), at)
            for at, it in enumerate(self.statements)
            if it.key and it.section == key[: len(it.section)]
        ]
        at = max(near)[1] + 1 if near else self._after_title()
        section = self.statements[at - 1].section if near else ()
        name = ".".join(_spell_key(str(part)) for part in key[len(section) :])
        self.statements.insert(at, self._assignment(name, value, key, section))

    def _after_title(self) -> int:
        """Before the first heading, and the comments right above it."""
        at = next((at for at, it in enumerate(self.statements) if it.key), None)
        if at is None:
            return len(self.statements)
        while at and self.statements[at - 1].end.strip():
            at -= 1
        return at

    def add_table(self, key: Key, values: dict[str, Any]) -> None:
        """At the end. A key of two parts is one of several `[[tables]]`."""
        name = _spell_key(str(key[0]))
        if self.statements and (self.statements[-1].key or self.statements[-1].end.strip()):
            self.statements.append(Statement(end=self._newline))
        self.statements.append(Statement(f"[[{name}]]" if key[1:] else f"[{name}]", "", self._newline, key, key))
        self.statements += [self._assignment(_spell_key(name), it, (*key, name), key) for name, it in values.items()]

    def remove(self, key: Key) -> None:
        kept: list[Statement] = []
        for statement in self.statements:
            if statement.key[: len(key)] != key:
                kept.append(statement)
            elif comments := _comments(statement.value + statement.end):
                kept += self._own_lines(comments)
            elif statement.is_heading and kept and not kept[-1].key and not kept[-1].end.strip():
                kept.pop()
        self.statements = kept

    def remove_comments(self) -> None:
        self.statements = [it for it in self.statements if it.key or not it.end.strip()]
        for it in self.statements:
            it.value = _TOKEN.sub(lambda token: "" if token.lastgroup == "comment" else token[0], it.value)
            it.start, it.end = it.start if it.value else it.start.rstrip(), self._newline


def _with_keys(statements: list[Statement]) -> list[Statement]:
    section: Key = ()
    counts: dict[Key, int] = {}
    for statement in statements:
        start = straightened(statement.start).strip()
        if statement.is_heading:
            section, path = (), _path(start.strip("[]"))
            for at, name in enumerate(path, 1):
                section += (name,)
                if at == len(path) and start.startswith("[["):
                    counts[section] = counts.get(section, -1) + 1
                if section in counts:
                    section += (counts[section],)
            statement.key = section
        elif statement.value:
            statement.key = section + _path(start.removesuffix("="))
        statement.section = section
    return statements


def _statement(parts: list[list[str]], line: int) -> Statement:
    start, value, end = map("".join, parts)
    spaced = value.replace("\ufeff", " ").replace("\u200b", " ")
    if not value and not straightened(start).strip():
        return Statement(end=start + end, line=line)
    first, last = len(spaced) - len(spaced.lstrip()), len(spaced.rstrip())
    return Statement(start + value[:first], value[first:last], value[max(first, last) :] + end, line=line)


def straightened(text: str) -> str:
    """With TOML's line ends, and without the quotes and spaces that a word processor puts around values."""

    def straight(match: re.Match[str]) -> str:
        token = match[0]
        if match.lastgroup == "curly" and len(token) > 1 and token[-1] in '“”"‘’':
            return spell(token[1:-1])
        return re.sub(r"[^\t]", " ", token) if match.lastgroup == "space" else token

    return _LINE_END.sub("\n", _TOKEN.sub(straight, text) if _ODD.search(text) else text)


def _path(text: str) -> Key:
    if _BARE.fullmatch(text.strip()):
        return (plain_name(text),)
    found, path = tomllib.loads(f"{text} = 0"), []
    while found:
        [(name, found)] = found.items()
        path.append(plain_name(name))
    return tuple(path)


def shared_start(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def comments_in(text: str) -> dict[int, str]:
    """By their offsets."""
    return {it.start(): it[0] for it in _TOKEN.finditer(text) if it.lastgroup == "comment"}


def _comments(text: str) -> list[str]:
    return list(comments_in(text).values())


def _merged(old: Any, new: Any) -> Any:
    if not isinstance(old, dict) or not isinstance(new, dict):
        return new
    spelt = {plain_name(key): key for key in old}
    return old | {spelt.get(key, key): _merged(old.get(spelt.get(key)), value) for key, value in new.items()}


def _spell_key(key: str) -> str:
    return key if _BARE.fullmatch(key) else spell(key)


def spell(value: Any, lines: bool = False) -> str:
    """A value in TOML. With `lines`, a list of tables has a line for each."""
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{_spell_key(key)} = {spell(item)}' for key, item in value.items())} }}"
    if isinstance(value, list):
        if lines and value and isinstance(value[0], dict):
            return "[\n" + "".join(f"  {spell(item)},\n" for item in value) + "]"
        return f"[{', '.join(map(spell, value))}]"
    # TOML's numbers, booleans and escapes include JSON's, but it also bars DEL.
    return re.sub("[\x7f-\x9f]", lambda it: f"\\u{ord(it[0]):04x}", json.dumps(value, ensure_ascii=False))
