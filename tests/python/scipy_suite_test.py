"""SciPy's own installed tests of the four calls, with Sumac's in their place."""

import inspect
import re

import numpy as np
import pytest
from scipy import ndimage
from scipy.ndimage.tests import test_measurements

import sumac

CALLS = ("label", "find_objects", "sum_labels", "center_of_mass")


def calls_of_test(test):
    # `sum` is SciPy's older name for `sum_labels`, and calls that.
    return re.findall(rf"ndimage\.({'|'.join(CALLS)}|sum)\(", inspect.getsource(test))


TESTS = {
    name: test for name, test in vars(test_measurements).items() if name.startswith("test_") and calls_of_test(test)
}


def test_there_are_tests_of_every_call():
    assert {call for test in TESTS.values() for call in calls_of_test(test)} >= set(CALLS)


@pytest.mark.parametrize("name", TESTS)
def test_scipys(name, monkeypatch):
    used = []

    def counted(call):
        return lambda *arguments, **options: used.append(call) or call(*arguments, **options)

    for call in (*CALLS, "sum"):
        monkeypatch.setattr(ndimage, call, counted(getattr(sumac.ndimage, "sum_labels" if call == "sum" else call)))
    TESTS[name](*([np] if "xp" in inspect.signature(TESTS[name]).parameters else []))
    assert used
