"""Runs the examples of the docstrings, the guide and the README, and checks the stub of the extension."""

import ast
import doctest
from pathlib import Path

import numpy as np
import pytest

import sumac

ROOT = Path(__file__).parents[2]


def test_the_docstrings_examples_run():
    runner, names = doctest.DocTestRunner(), {"sumac": sumac, "np": np}
    public = [getattr(module, name) for module in (sumac, sumac.ndimage) for name in module.__all__]
    assert all(each.__doc__ for each in public)
    for each in [sumac, *filter(callable, public)]:
        for test in doctest.DocTestFinder().find(
            each, each.__name__, module=None if each is sumac else False, globs=names
        ):
            runner.run(test)
    assert runner.failures == 0 and runner.tries > 20


def test_the_extension_has_all_that_its_stub_declares():
    def check(nodes, owner):
        for node in nodes:
            if isinstance(node, ast.ClassDef):
                check(node.body, getattr(owner, node.name))
            elif isinstance(node, ast.FunctionDef) and (node.name != "device_array" or sumac.cuda_available()):
                assert hasattr(owner, node.name), node.name

    check(ast.parse(Path(sumac.__file__).with_name("_core.pyi").read_text()).body, sumac._core)


@pytest.mark.parametrize("page", ["docs/guides/python.md", "README.md"])
def test_the_manuals_examples_run(page):
    text = (ROOT / page).read_text().replace("```", "")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, page, page, 0))
    assert results.failed == 0 and results.attempted > 0
