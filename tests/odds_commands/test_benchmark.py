"""The benchmark is too slow for the suite, so this keeps its inputs and its comparison in working order."""

from importlib import import_module
from pathlib import Path

import pytest
from houserule.interpreter import load

FOLDER = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return import_module


def test_the_workloads_are_a_book(benchmark_module):
    peers = benchmark_module("peers")
    assert {*peers.FIRST, *peers.FURTHER, *peers.SPREADING} <= set(load(FOLDER / "workloads.rules").catalogue.callables)


def test_the_further_books_have_their_workloads(benchmark_module):
    for book, names in benchmark_module("books").WORKLOADS.items():
        assert set(names) <= set(load(FOLDER / f"{book}.rules").catalogue.callables)


def test_answers_that_differ_stop_it(benchmark_module):
    peers = benchmark_module("peers")
    peers.agree("coin", {0: 0.5, 1: 0.5}, {1: 0.505, 0: 0.495}, 0.01)
    with pytest.raises(peers.Failed, match=r"differ by 0\.5"):
        peers.agree("coin", {0: 0.5, 1: 0.5}, {0: 0.5, 2: 0.5}, 0.01)


def test_the_page_has_a_place_for_each_table_that_is_written_to_it(benchmark_module):
    run = benchmark_module("run")
    page = run.PAGE.read_text(encoding="utf-8")
    for section in ("machine", *run.ON_THE_PAGE):
        assert f"<!-- {section} -->\nnew\n<!-- /{section} -->" in run.rewritten(page, section, "new")
