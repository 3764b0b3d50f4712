"""Measures Houserule, and prints Markdown tables. docs/speed.md gives the method."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
from pathlib import Path

import books
import commands
import game
import peers
from measuring import HERE, Bench, Failed

ON_THE_PAGE = {
    "exact": peers.exact,
    "pools": books.pools,
    "assorted": books.assorted,
    "sampled": peers.sampled,
    "fights": commands.fights,
    "rolls": peers.rolls,
    "start": commands.start,
    "questions": commands.questions,
    "fight": commands.fight,
    "game": game.game,
}
SECTIONS = ON_THE_PAGE | {"commands": commands.commands, "rows": commands.rows, "party": commands.party}
PAGE = HERE.parent / "docs" / "speed.md"


def rewritten(page: str, section: str, text: str) -> str:
    opening, closing = f"<!-- {section} -->", f"<!-- /{section} -->"
    page, count = re.subn(f"{opening}.*?{closing}", lambda _: f"{opening}\n{text}\n{closing}", page, flags=re.S)
    if count != 1:
        raise Failed(f"{PAGE} should have {opening} and {closing} once each.")
    return page


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser = argparse.ArgumentParser(description=__doc__, epilog="Example: python3.12 benchmarks/run.py exact rolls")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; all, if none is named")
    parser.add_argument("--python", default=sys.executable, help="the Python to measure on; icepool needs 3.12")
    parser.add_argument("--home", type=Path, default=cache / "houserule-benchmark", help="where to keep environments")
    parser.add_argument("--write", action="store_true", help=f"also put {', '.join(ON_THE_PAGE)} in docs/speed.md")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.python, options.home.resolve(), Path(scratch))
        sections = options.sections or list(SECTIONS)
        version = tuple(map(int, re.findall(r"\d+", bench.version)[:2]))
        if {"exact", *books.WORKLOADS} & set(sections) and version < (3, 12):
            parser.error(f"icepool needs Python 3.12, and this is {bench.version}: name another with --python")
        machine = f"{bench.version} on {platform.system()} {platform.machine()}, {os.cpu_count()} cores."
        for section in sections:
            began, tables = time.monotonic(), SECTIONS[section](bench)
            print(f"## {section}\n\n{tables}\n", flush=True)
            print(f"({section} took {time.monotonic() - began:.0f} s)", file=sys.stderr)
            if options.write and section in ON_THE_PAGE:
                page = rewritten(PAGE.read_text(encoding="utf-8"), section, tables)
                PAGE.write_text(rewritten(page, "machine", machine), encoding="utf-8")
        print(machine)


if __name__ == "__main__":
    try:
        main()
    except Failed as failure:
        sys.exit(str(failure))
