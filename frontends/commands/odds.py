"""Commands that find odds."""

from pathlib import Path
from typing import Any

import click

from .options import MINUS_SIGNS, Command, alert_option, alone_option, game_option, json_option, with_options

odds_options = with_options(
    click.option(
        "--of",
        multiple=True,
        metavar="EXPRESSION",
        help="What to find the odds of, as in victim.hp. Else, the result. Twice or more makes a cross-table.",
    ),
    click.option("--given", "tests", multiple=True, metavar="TEST", help="Count only the paths where this holds."),
    click.option("--causes", is_flag=True, help="Show what turned a yes/no --of to yes, and when."),
    click.option("--wait", metavar="TIME", help='Let time pass first, as in "3 turns".'),
    alert_option,
    game_option,
    alone_option,
    click.option(
        "--answer",
        "answers",
        multiple=True,
        help="Answer every question that can take this, as in yes. Of several, each takes the first that fits.",
    ),
    click.option(
        "--sweep",
        "sweeps",
        multiple=True,
        metavar="NAME=VALUES",
        help="Ask for each value of an argument, a field, `wait` or a name in dice: height=3m..30m, with a step "
        "height=3m..30m:3m, or a list victim.armor=0,2,5. Twice makes a grid.",
    ),
    click.option("--fractions", is_flag=True, help="Give the chances as fractions too."),
    click.option("--exact", is_flag=True, help="Work longer at following every path, and never sample."),
    click.option("--trials", type=click.IntRange(min=1), metavar="N", help="Sample this many trials."),
    click.option("--seed", type=click.IntRange(min=0), metavar="N", help="Repeat a sample."),
    click.option("--all", "every_row", is_flag=True, help="Give each outcome a row, however many there are."),
    json_option,
    click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet."),
    click.option("--plot", type=click.Path(path_type=Path), metavar="FILE", help="Also draw a .svg or .png picture."),
    click.option("--force", is_flag=True, help="Overwrite the picture if it is there."),
)


@click.command(cls=Command, context_settings=MINUS_SIGNS)
@click.argument("words", metavar="DICE | BOOK NAME [ARGUMENT=VALUE]...", nargs=-1, required=True)
@odds_options
def odds(words: tuple[str, ...], **options: Any) -> None:
    """Find the odds of dice, a rule, a table or a condition.

    Every path is followed, so the odds are exact. Where there are too many states they are sampled, and the first
    line says so.

    \b
    Examples:
      houserule odds 4d6kh3
      houserule odds "(n)d6cs6" --sweep n=1..5
      houserule odds coriolis fall height=12m --of victim.hp
      houserule odds coriolis drown --wait "5 turns" --of victim.dead
      houserule odds coriolis fall --sweep height=3m..30m --of victim.broken --plot falls.svg
    """
    from ..odds.asking import answer

    answer(words, 1, **options)


@click.command(cls=Command, context_settings=MINUS_SIGNS)
@click.argument("words", metavar="BOOK OTHER... NAME [ARGUMENT=VALUE]... | DICE OTHER...", nargs=-1, required=True)
@odds_options
def compare(words: tuple[str, ...], **options: Any) -> None:
    """Set the odds of two or more books, or rolls, side by side.

    Each difference is from the first. A book ignores the fields, conditions and arguments that only the others have.

    \b
    Examples:
      houserule compare coriolis gritty.rules fall height=12m --of victim.dead
      houserule compare coriolis gritty.rules fall --sweep height=3m..30m:3m --of victim.dead
      houserule compare 3d6 4d6kh3
    """
    from ..odds.asking import answer

    answer(words, 2, **options)
