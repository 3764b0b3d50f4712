"""The tree that a file is read into. It says what was written, and nothing about what it means."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import TypeAlias

import attrs

from ..common.problems import Problem, Span


# Slots, and a `repr` for each class, would add half to the time that this module takes to import.
@attrs.define(eq=False, repr=False, slots=False)
class Node:
    span: Span

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


# Expressions


class Expr(Node):
    """Anything that has a value."""


class Unreadable(Expr):
    """Stands in for a cell with a mistake in it, which has been reported."""


@attrs.define(eq=False, repr=False, slots=False)
class Number(Expr):
    value: int | Fraction
    written: str


@attrs.define(eq=False, repr=False, slots=False)
class Name(Expr):
    """A name in lower case; also `yes`, `no` and `none`."""

    name: str


@attrs.define(eq=False, repr=False, slots=False)
class Text(Expr):
    parts: list[str | Expr]


@attrs.define(eq=False, repr=False, slots=False)
class Suffix(Node):
    name: str
    test: str | None
    amount: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Faces(Expr):
    """The braces of `3d{0, 0, 1}`. It is only ever the `sides` of dice."""

    items: list[Expr]


@attrs.define(eq=False, repr=False, slots=False)
class Group(Expr):
    """The braces of `{d6, d8}kh1`. It is only ever the `sides` of dice that have no count."""

    items: list[Expr]


@attrs.define(eq=False, repr=False, slots=False)
class Dice(Expr):
    """`sides` is a number's expression, `Faces`, a `Group`, or a spelling of its own: `F`, `66`, `666`."""

    count: Expr | None
    sides: Expr | str
    suffixes: list[Suffix]


@attrs.define(eq=False, repr=False, slots=False)
class Quantity(Expr):
    amount: Expr
    unit: Name


@attrs.define(eq=False, repr=False, slots=False)
class Unary(Expr):
    operator: str
    operand: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Binary(Expr):
    operator: str
    left: Expr
    right: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Conditional(Expr):
    test: Expr
    then: Expr
    otherwise: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Ask(Expr):
    question: Text
    otherwise: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Call(Expr):
    """Each argument comes with its name, if it was given by name."""

    callee: Name
    arguments: list[tuple[Name | None, Expr]]


@attrs.define(eq=False, repr=False, slots=False)
class Start(Expr):
    call: Call


@attrs.define(eq=False, repr=False, slots=False)
class Draw(Expr):
    count: Expr
    call: Call


@attrs.define(eq=False, repr=False, slots=False)
class Member(Expr):
    owner: Expr
    name: Name


@attrs.define(eq=False, repr=False, slots=False)
class Index(Expr):
    owner: Expr
    index: Expr


@attrs.define(eq=False, repr=False, slots=False)
class List(Expr):
    items: list[Expr]


@attrs.define(eq=False, repr=False, slots=False)
class Comprehension(Expr):
    """`order` is what follows `by`."""

    item: Expr
    sources: list[Source]
    order: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Source(Node):
    """`for VARIABLE in ITEMS if TEST`."""

    variable: Name
    items: Expr
    test: Expr | None


class Etcetera(Expr):
    """The `...` that stands for the parameters of what is being replaced."""


@attrs.define(eq=False, repr=False, slots=False)
class TypeExpr(Node):
    """`form` is `name`, `row`, `list`, `optional`, `per` or `bounded`. All but the first two wrap `inner`."""

    form: str
    inner: TypeExpr | None = None
    name: Name | None = None
    low: Expr | None = None
    high: Expr | None = None


# Statements and clauses. Each has its fields in the order of its line in the grammar, which is how it is built.


class BodyLine(Node):
    """A line in a body: a statement, or a clause of a condition."""


@attrs.define(eq=False, repr=False, slots=False)
class Block(BodyLine):
    """A line that heads a block. The reader gives it its `body`."""

    body: list[Statement] = attrs.field(factory=list, kw_only=True)


@attrs.define(eq=False, repr=False, slots=False)
class UnreadableLine(Block):
    """Stands in for a line with a mistake, which has been reported. `declares` is what it may be the `let` of."""

    declares: Name | None = None
    names: list[Name] = attrs.Factory(list)


@attrs.define(eq=False, repr=False, slots=False)
class Let(BodyLine):
    name: Name
    type: TypeExpr | None
    value: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Assign(BodyLine):
    target: Expr
    sign: str
    value: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Do(BodyLine):
    """A call or a `start` on a line of its own."""

    value: Expr


@attrs.define(eq=False, repr=False, slots=False)
class If(Block):
    test: Expr
    branches: list[Else] = attrs.Factory(list)


@attrs.define(eq=False, repr=False, slots=False)
class Else(Block):
    """With a test, it is `else if`. The reader puts it among the `branches` of the `if` before it."""

    test: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Repeat(Block):
    count: Expr


@attrs.define(eq=False, repr=False, slots=False)
class While(Block):
    test: Expr


@attrs.define(eq=False, repr=False, slots=False)
class For(Block):
    variable: Name
    source: Expr


class Break(BodyLine):
    """Leaves the innermost loop."""


class Continue(BodyLine):
    """Goes on to the innermost loop's next turn."""


@attrs.define(eq=False, repr=False, slots=False)
class Cancel(BodyLine):
    value: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Alert(BodyLine):
    value: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Return(BodyLine):
    value: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Say(BodyLine):
    value: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Require(BodyLine):
    test: Expr
    message: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Stop(BodyLine):
    conditions: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Restart(BodyLine):
    conditions: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Wait(BodyLine):
    time: Expr


@attrs.define(eq=False, repr=False, slots=False)
class WaitUntil(BodyLine):
    test: Expr


@attrs.define(eq=False, repr=False, slots=False)
class GivenDice(BodyLine):
    faces: list[Expr] | None
    then: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Answers(BodyLine):
    answers: list[Expr]


@attrs.define(eq=False, repr=False, slots=False)
class Expect(BodyLine):
    test: Expr


@attrs.define(eq=False, repr=False, slots=False)
class ExpectError(Block):
    words: Name


@attrs.define(eq=False, repr=False, slots=False)
class Moment(Node):
    """`kind` is `start` or `end`, of `who`'s turn; or `round` or `fight`, for the end of that."""

    kind: str
    who: Name | None = None
    is_next: bool = False


@attrs.define(eq=False, repr=False, slots=False)
class EndsWith(BodyLine):
    other: Name


@attrs.define(eq=False, repr=False, slots=False)
class Timer(Block):
    """`keyword` is `lasts`, `every`, `after` or `at`."""

    keyword: str
    time: Expr | Moment


@attrs.define(eq=False, repr=False, slots=False)
class Modify(BodyLine):
    target: Expr
    sign: str
    value: Expr
    label: Name | None
    test: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Hook(Block):
    """`on RULE(PARAMETER: WHO) as ALIAS`, or the same with `before` as its `keyword`."""

    keyword: str
    rule: Name
    parameter: Name | None
    who: Name | None
    alias: Name | None


Loop: TypeAlias = Repeat | While | For
ExampleStatement: TypeAlias = GivenDice | Answers | Expect | ExpectError
_Simple: TypeAlias = Let | Assign | Do | Break | Return | Say | Require | Stop | Restart | Wait | WaitUntil
Statement: TypeAlias = _Simple | Continue | Cancel | Alert | If | Loop | ExampleStatement | UnreadableLine
Clause: TypeAlias = Timer | Modify | Hook | EndsWith | UnreadableLine


def every_line(body: Iterable[BodyLine]) -> list[BodyLine]:
    """These lines, and all those in the blocks under them."""
    found = list(body)
    for line in found:
        found += line.body if isinstance(line, Block) else []
        found += line.branches if isinstance(line, If) else []
    return found


def assigned(line: BodyLine) -> list[Expr]:
    """What a line gives new values to."""
    return [line.target] if isinstance(line, Assign) else []


def leading_call(statement: Statement) -> Call | None:
    """The call that is the whole of a statement's value or test, as in `let x = f()` and `if f()`."""
    value: Expr | None = None
    match statement:
        case Let() | Assign() | Do() | Return() | Say() | Alert() | Cancel():
            value = statement.value
        case If() | While() | Require() | WaitUntil() | Expect():
            value = statement.test
        case Repeat(count=value) | For(source=value) | Wait(time=value):
            pass
        case Stop() | Restart():
            value = statement.conditions
    return value if isinstance(value, Call) else None


# Declarations


@attrs.define(eq=False, repr=False, slots=False)
class Declaration(Node):
    name: Name
    description: str = attrs.field(default="", kw_only=True)
    change: str = attrs.field(default="", kw_only=True)
    """`replace`, `amend`, or nothing."""


@attrs.define(eq=False, repr=False, slots=False)
class Broken(Declaration):
    """A declaration with a mistake in its heading. Its names are kept, so that uses of them aren't reported too."""

    names: list[str]


class Title(Declaration):
    """`rulebook "..."`. The name is the title as written."""


@attrs.define(eq=False, repr=False, slots=False)
class Use(Declaration):
    is_path: bool


@attrs.define(eq=False, repr=False, slots=False)
class Slot(Declaration):
    """A parameter, a field or a constant."""

    type: TypeExpr | None
    value: Expr | None
    derived: bool = False


@attrs.define(eq=False, repr=False, slots=False)
class Unit(Declaration):
    names: list[Name]
    value: Expr


@attrs.define(eq=False, repr=False, slots=False)
class Measure(Declaration):
    names: list[Name]


@attrs.define(eq=False, repr=False, slots=False)
class Choice(Declaration):
    members: list[Name]


@attrs.define(eq=False, repr=False, slots=False)
class Record(Declaration):
    """A record; or, with the name `character`, fields of the sheet."""

    fields: list[Slot | Broken] = attrs.Factory(list)


class Game(Record):
    """Fields of the game."""


@attrs.define(eq=False, repr=False, slots=False)
class Turns(Declaration):
    length: Expr
    initiative: Name | None
    each_round: bool


@attrs.define(eq=False, repr=False, slots=False)
class Deck:
    """What makes a table a deck. A deck that lists its `cards` in an expression is a rule with no body."""

    reshuffles: bool
    cards: Expr | None


@attrs.define(eq=False, repr=False, slots=False)
class Callable(Declaration):
    parameters: list[Slot]
    returns: TypeExpr | None = None
    inner: bool = attrs.field(default=False, kw_only=True)
    """Whether it is marked as part of the book's workings, rather than for a GM to call."""
    urgent: bool = attrs.field(default=False, kw_only=True)
    etcetera: Etcetera | None = attrs.field(default=None, kw_only=True)
    """If its parameters begin with `...`."""
    deck: Deck | None = attrs.field(default=None, kw_only=True)


@attrs.define(eq=False, repr=False, slots=False)
class Rule(Callable):
    body: list[Statement] = attrs.Factory(list)


@attrs.define(eq=False, repr=False, slots=False)
class Condition(Callable):
    stacking: str = ""
    body: list[Clause] = attrs.Factory(list)


@attrs.define(eq=False, repr=False, slots=False)
class Key(Node):
    """`form` is `any`, `else`, `one`, `range`, `up to`, `<`, `<=`, `>` or `>=`."""

    form: str
    value: Expr | None = None
    high: Expr | None = None


@attrs.define(eq=False, repr=False, slots=False)
class Cell(Node):
    text: str


@attrs.define(eq=False, repr=False, slots=False)
class Column(Node):
    name: str
    heading: str
    type: TypeExpr | None


@attrs.define(eq=False, repr=False, slots=False)
class Row(Node):
    """`keys` has a list for each key column, and `values` an expression for each other column, or None if empty."""

    keys: list[list[Key]]
    values: list[Expr | None]
    do: list[Statement]
    cells: tuple[str, ...] = ()
    """As written."""
    keeps: Kept | None = None


@attrs.define(eq=False, repr=False, slots=False)
class Kept:
    """The columns that an amendment leaves as they were: their positions among a row's `cells` and its `values`."""

    cells: list[int]
    values: list[int]
    do: bool


@attrs.define(eq=False, repr=False, slots=False)
class Table(Callable):
    """`selection` is `by`, `interpolated`, `grid`, `weighted` or `lot`. A grid has a row for each of its cells.

    The rows of an amendment can't be read without the table that it amends, so the reader leaves every table's
    rows as `cells`, for rows.py.
    """

    selection: str = "lot"
    by: list[Expr] = attrs.Factory(list)
    cells: list[list[Cell]] = attrs.Factory(list)
    complete: bool = True
    """False if a row was left out for a mistake in it."""


@attrs.define(eq=False, repr=False, slots=False)
class Example(Declaration):
    body: list[Statement] = attrs.Factory(list)


@attrs.define(eq=False, repr=False, slots=False)
class File:
    path: str
    lines: list[str]
    declarations: list[Declaration]
    problems: list[Problem]
