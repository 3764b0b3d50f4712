"""The options that commands share. Each option that is given has its effect, or is refused."""

import re
from collections import Counter
from collections.abc import Callable

import click

MINUS_SIGNS = {"ignore_unknown_options": True}
"""So that `d6 -1` is dice. What only looks like an option is refused later."""

_CLASHES = {
    ("--json", "--csv"): "Choose --json or --csv, not both.",
    ("--trials", "--exact"): "--trials samples, so it can't go with --exact or --fractions.",
    ("--trials", "--fractions"): "--trials samples, so it can't go with --exact or --fractions.",
    ("--seed", "--exact"): "--seed repeats a sample, and --exact never samples. Leave one of them out.",
    ("--seed", "--fractions"): "--seed repeats a sample, and --fractions never samples. Leave one of them out.",
    ("--seed", "--dice"): "--dice gives every face, so --seed has nothing to roll. Leave one of them out.",
}
_NAME_A_FILE = ("--output", "--plot")


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = _with_dice_filled(args, takes_cards=self.name == "run")
        values, _, order = self.make_parser(ctx).parse_args(list(words))
        rest = super().parse_args(ctx, words)
        if not ctx.resilient_parsing:
            given = Counter(it for it in order if isinstance(it, click.Option))
            for option, times in given.items():
                self._check_value(ctx, option, times, values.get(option.name or ""))
            self._check_together(ctx, {flag for option in given for flag in option.opts})
        return rest

    @property
    def flags(self) -> list[str]:
        return [flag for it in self.params if isinstance(it, click.Option) for flag in it.opts]

    def _check_value(self, ctx: click.Context, option: click.Option, times: int, value: object) -> None:
        """Left to itself, click keeps the last of several values, and takes the next option for a missing one."""
        flag = max(option.opts, key=len)
        if times > 1 and not (option.multiple or option.is_flag):
            ctx.fail(f"{flag} is given {'twice' if times == 2 else f'{times} times'}, and takes one value.")
        if value == "" or any(it in self.flags for it in (value if isinstance(value, list) else [value])):
            ctx.fail(f"{flag} needs a value after it.")

    def _check_together(self, ctx: click.Context, given: set[str]) -> None:
        for pair, message in _CLASHES.items():
            if given.issuperset(pair):
                ctx.fail(message)
        for flag in _NAME_A_FILE:
            if "--force" in given and flag in self.flags and flag not in given:
                ctx.fail(f"--force overwrites a file, and none is named. Add {flag} FILE, or leave out --force.")


def _with_dice_filled(args: list[str], takes_cards: bool) -> list[str]:
    """`--dice` may stand alone, even before an argument. Its faces may start with a minus sign, or name a card."""
    words: list[str] = []
    for word, following in zip(args, [*args[1:], "--"], strict=False):
        stands_alone = word == "--dice" and not re.fullmatch(r"(?!--)[-+\d,\s]*|\d+,.*|ask", following)
        is_past_names = len(words) > 1 and not any(it.startswith("-") for it in words[:2])
        is_card = takes_cards and is_past_names and "=" not in following and not following.startswith("-")
        words.append("--dice=ask" if stands_alone and not is_card else word)
    return words


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option("--seed", type=click.IntRange(min=0), help="Repeat a run.")
dice_option = click.option(
    "--dice", metavar="[FACES]", help="Faces from real dice, as in 6,2,6. With none, you are asked for each roll."
)
answer_option = click.option(
    "--answer",
    "answers",
    multiple=True,
    help="Answer the next question, or with push=yes each that has that word. `else` takes its default.",
)
save_option = click.option("--save", is_flag=True, help="Write the outcome to the sheets.")
why_option = click.option("--why", is_flag=True, help="Show the file and line behind each step.")
game_option = click.option("--game", metavar="FOLDER", help="Where the game is kept, if not beside the first sheet.")
alone_option = click.option(
    "--alone", is_flag=True, help="Let time pass only for those named, and any linked with them."
)
alert_option = click.option("--stop-at-alert", is_flag=True, help="End a wait at an alert.")
skip_option = click.option(
    "--skip-alerts", type=click.IntRange(min=0), default=0, metavar="N", help="Go on past the first N alerts."
)
all_option = click.option("--all", "in_full", is_flag=True, help="Tell every firing of a timer, however routine.")
_Command = Callable[..., None]


def with_options(*options: Callable[[_Command], _Command]) -> Callable[[_Command], _Command]:
    def decorate(command: _Command) -> _Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


play_options = with_options(
    save_option, seed_option, dice_option, answer_option, alert_option, skip_option, all_option, why_option, json_option
)
