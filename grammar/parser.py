"""Runs one line's tokens through the Lark grammar, deciding for each word whether it is a keyword there."""

import io
from contextlib import suppress
from functools import cache
from typing import Any, cast

import lark
from lark.parsers.lalr_interactive_parser import InteractiveParser

from ..common.cache import cache_file, read_cache, write_cache
from ..common.problems import Mistake, Span
from . import nodes as n
from .builder import Builder
from .misfit import Misfit
from .mistakes import explain
from .openers import OPENERS
from .patterns import grammar_text
from .tokens import RESERVED, Lexer, Token

_STARTS = ["declaration", "field", "clause", "statement", "keys", "type", "expr"]
APOSTROPHES = ("'", "’")
_AFTER_A_NAME = frozenset(["=", "+=", "-=", "*=", "//=", ".", ":"])
_NOT_TAKEN = frozenset(word for word, opener in OPENERS["statement"].items() if not opener.taken)
_BEFORE_A_VALUE = frozenset(["NAME", "NUMBER", "DIE", "TEXT", "(", "{", "-"])


class _Builder(Builder):
    """It is pickled with the parser, as no more than its name."""

    def __init__(self) -> None:
        super().__init__(lambda tokens: parse("expr", tokens))

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Builder, ()


def _cached_parser() -> lark.Lark:
    """Lark's own `cache` option would unpickle a file whoever wrote it."""
    key = _cache_key()
    with suppress(Exception):  # Whatever is wrong with the cache, the parser is made afresh.
        saved = io.BytesIO(next(read_cache("parser", key)))
        if saved.read(len(key.encode())) == key.encode():
            return lark.Lark.load(saved)
    parser = lark.Lark(grammar_text(), parser="lalr", lexer="basic", start=_STARTS, transformer=cast(Any, _Builder()))
    write_cache("parser", key, _saved(parser))
    return parser


def _cache_key() -> str:
    return f"{lark.__version__} {_STARTS} {grammar_text()}"


def _saved(parser: lark.Lark) -> bytes:
    parser.save(saved := io.BytesIO())
    return _cache_key().encode() + saved.getvalue()


def parser_file() -> tuple[str, bytes]:
    """The name and the content of its file in the cache, for another computer's."""
    return cache_file("parser", _cache_key(), _saved(_grammar()[0]))


@cache
def _grammar() -> tuple[lark.Lark, dict[str, str]]:
    """The parser, and the terminal for each keyword and sign."""
    parser = _cached_parser()
    return parser, {it.pattern.value: it.name for it in parser.terminals if it.pattern.type == "str"}


@cache
def keywords() -> frozenset[str]:
    return frozenset(word for word in _grammar()[1] if word.isalpha())


def parse(start: str, tokens: list[Token]) -> Any:
    """The node for a line, or part of one. Raises `Mistake`."""
    parser = _grammar()[0].parse_interactive(start=start)
    position = _feed(parser, tokens, len(tokens))
    if position == len(tokens):
        try:
            node = parser.feed_eof()
        except lark.UnexpectedToken:
            pass
        else:
            if isinstance(node, n.BodyLine | n.Declaration):
                node.span = tokens[0].span.to(tokens[-1].span)
            return node
    raise explain(Misfit(start, tokens, position, _expected(start, tokens, position)))


def _feed(parser: InteractiveParser, tokens: list[Token], end: int) -> int:
    """Gives how many tokens were taken before `end`, or before one that doesn't fit."""
    terminals, feed = _grammar()[1], parser.parser_state.feed_token
    for position in range(end):
        token = tokens[position]
        kind = token.type
        if token.text in APOSTROPHES and "APOSTROPHE" in parser.choices():
            token.type = "APOSTROPHE"
        elif kind != "NAME":
            token.type = terminals.get(kind, kind)
        elif keyword := terminals.get(token.text):
            if token.text in RESERVED or _is_keyword(tokens, position, keyword, parser.choices()):
                token.type = keyword
        try:
            feed(cast(lark.Token, token))
        except lark.UnexpectedToken:
            return position
        finally:
            token.type = kind
    return end


def _expected(start: str, tokens: list[Token], position: int) -> set[str]:
    """What would fit at a position. The parser that failed there can't say, as it has already closed its options."""
    grammar, terminals = _grammar()
    parser = grammar.parse_interactive(start=start)
    _feed(parser, tokens, position)
    spelling = {name: text for text, name in terminals.items()}
    return {spelling.get(name, name) for name in parser.accepts()}


def parse_expression(text: str, file: str = "") -> n.Expr:
    """An expression on its own, as typed on a command line. Raises `Mistake`."""
    lexer = Lexer(file)
    lexer.read(text, 1)
    if not lexer.tokens:
        raise Mistake(Span(file, 1, 1, 1, 1), "There is nothing here to work out.", "Give a value, such as `2d6 + 1`.")
    return cast(n.Expr, parse("expr", lexer.tokens))


def _is_keyword(tokens: list[Token], position: int, keyword: str, choices: dict[str, Any]) -> bool:
    if keyword not in choices or "NAME" not in choices:
        return keyword in choices
    word = tokens[position]
    after = tokens[position + 1] if position + 1 < len(tokens) else None
    following = after.type if after else ""
    match word.text:
        case "ask" | "error":
            return following == "TEXT"
        case "start" if position:
            return following == "NAME" and position + 2 < len(tokens) and tokens[position + 2].type == "("
        case "draw":
            return following in _BEFORE_A_VALUE and any(token.text == "from" for token in tokens[position:])
        case "list" | "up" | "row" | "each" | "at":
            return after is not None and after.text in ("of", "to", "round", "least", "most")
        case "reshuffles" if position > 1 and tokens[position - 1].text not in ("deck", "->"):
            return True
        case text if following == "(" and text in _NOT_TAKEN:  # A book may have a rule of that name.
            return False
        case "round" | "fight":
            return after is None
        case "until" if tokens[0].text == "lasts":
            return [token.text for token in tokens[position + 1 : position + 3]] in (["start", "of"], ["end", "of"])
        case "until":
            return following in _BEFORE_A_VALUE
    indexed = after is not None and following == "[" and after.span.column == word.span.end_column
    return following not in _AFTER_A_NAME and not indexed
