"""The results of `check` and `test` on the terminal."""

from collections.abc import Sequence

from ...common.problems import Problem, counted
from ...interpreter import check
from .output import echo, echo_json, echo_lines


def check_books(books: Sequence[str], as_json: bool) -> bool:
    """Whether they have no errors."""
    problems = list(dict.fromkeys(problem for book in books for problem in check(book)))
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        echo_json({"problems": [problem.to_json() for problem in problems]})
    else:
        show_problems(problems)
        counts = [
            counted(count, noun) for count, noun in ((errors, "error"), (len(problems) - errors, "warning")) if count
        ]
        echo(f"{', '.join(counts) or 'No problems'}.", err=bool(errors))
    return not errors


def show_problems(problems: Sequence[Problem]) -> None:
    for problem in problems:
        heading, *rest = str(problem).split("\n")
        echo_lines(heading, err=True, fg="red" if problem.severity == "error" else "yellow")
        echo_lines(*rest, "", err=True)


def test_books(books: Sequence[str], as_json: bool) -> bool:
    """Whether all their examples pass."""
    from ...interpreter import load

    results = list({it.span: it for book in books for it in load(book).test()}.values())
    failed = [result for result in results if result.error]
    passed = len(results) - len(failed)
    if as_json:
        echo_json({"passed": passed, "failed": len(failed), "failures": [result.to_json() for result in failed]})
    else:
        for result in failed:
            echo_lines(str(result).removesuffix(f"\n{result.error}"), err=True)
            echo(f"{result.error}\n", err=True)
        echo(f"{passed} passed, {len(failed)} failed" if results else "There are no examples to run.")
    return not failed
