"""The command line. The commands themselves are in frontends/commands."""

import atexit
import gc
import io
import sys
from collections import UserDict
from importlib import import_module
from typing import Any

import click

_MODULES = {
    "playing": ["roll", "run", "wait"],
    "games": ["game", "fight", "next"],
    "sheets": ["sheet", "log", "undo", "redo"],
    "books": ["check", "test", "show", "fmt", "new"],
    "odds": ["odds", "compare"],
    "exchange": ["import", "export"],
    "serving": ["serve", "lsp", "completion"],
}


class _Commands(UserDict[str, Any]):
    """Holds the name of each command's module, which is imported only if the command is wanted."""

    def __getitem__(self, name: str) -> click.Command:
        module = import_module(f".frontends.commands.{self.data[name]}", __package__)
        return next(it for it in vars(module).values() if isinstance(it, click.Command) and it.name == name)


class _Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and ctx.resilient_parsing:
            from .frontends.terminal.completing import add_completion

            add_completion(name or "", command)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        # Modules and books are a great many objects that live to the end. Searching them took a tenth of a `check`.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
        from .common.problems import HouseruleError
        from .frontends.terminal.output import echo, echo_lines, hanging
        from .interpreter import quoting_sheets

        try:
            with quoting_sheets():
                return super().invoke(ctx)
        except click.UsageError as error:
            raise click.UsageError(hanging(error.format_message()), error.ctx) from None
        except HouseruleError as error:
            from .interpreter import BookError

            if isinstance(error, BookError):  # It is several messages.
                echo_lines(*str(error).split("\n"), err=True)
            else:
                echo(str(error), err=True)
            sys.exit(1)


@click.group(
    cls=_Group,
    commands=_Commands({name: module for module, names in _MODULES.items() for name in names}),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="houserule")
def main() -> None:
    """Check tabletop rules, run them at the table, and get their exact odds.

    \b
    Example:
      houserule run coriolis fall height=8m
    """
    if click.get_current_context().invoked_subcommand in ("serve", "lsp"):
        gc.set_threshold(100_000)  # These outlive the books that they read.
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it would be in a code page with no `→`.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
