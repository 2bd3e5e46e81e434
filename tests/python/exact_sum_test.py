"""`ExactSum`, against `fractions` and `math.fsum`, and through pickles and Dask."""

import copy
import math
import pickle
import tracemalloc
from fractions import Fraction

import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import strategies as st

from reference import FLOATS, INTEGERS, for_examples, nearest, parts, shapes, stored, values
from sumac import ExactSum

# These must load in every later release.
FORMAT_1 = {
    "finite": (
        "800495ae000000000000008c0573756d6163948c08457861637453756d949394298194284b0189898a8b010000000000000000000000"
        "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
        "000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000"
        "00000000000000686666666666660070d0aff67494622e"
    ),
    "-inf": ("80049523000000000000008c0573756d6163948c08457861637453756d949394298194284b0189884b007494622e"),
    "nan": ("80049523000000000000008c0573756d6163948c08457861637453756d949394298194284b0188884b007494622e"),
}


def test_it_holds_the_true_sum_of_any_arrays(kind):
    @for_examples(kind)
    def check(data):
        total, truth = ExactSum(), Fraction()
        for _ in range(3):
            x = data.draw(values(data.draw(st.sampled_from(FLOATS[:3] + INTEGERS)), data.draw(shapes())))
            array = stored(kind, x, data.draw)
            total = total.add(array) if data.draw(st.booleans()) else ExactSum(array) + total
            total = pickle.loads(pickle.dumps(total, data.draw(st.integers(0, pickle.HIGHEST_PROTOCOL))))
            truth += sum(next(parts(x)).flat)
        assert total.as_integer_ratio() == truth.as_integer_ratio()
        assert float(total) == nearest(truth, float)


def test_it_is_a_value_that_adds_to_numbers():
    one = ExactSum([1e100, 1.0]) - 1e100
    twin = copy.copy(one)
    assert float(sum([one, one])) == float(np.float32(1) + one) == float(3 - one) == 2
    assert float(twin.add(10**400 // 10**100).add(-(10**300))) == 1 and float(twin.add(twin)) == 2
    assert one == ExactSum(1) != ExactSum([1.0, 2.0**-1074]) and -one == ExactSum(-1)
    assert one == 1.0 and one != 2 and one and not ExactSum()
    with pytest.raises(TypeError):
        one + np.ones(3)
    with pytest.raises(TypeError, match="complex"):
        one.add([1j])
    with pytest.raises(OverflowError, match="range"):
        one.add(10**400)
    assert float(one) == 1


def test_infinities_and_sums_beyond_a_double_survive_a_pickle():
    def sent(*terms):
        return pickle.loads(pickle.dumps(ExactSum(terms)))

    assert float(sent(math.inf, 1)) == math.inf and math.isnan(float(sent(math.inf) + sent(-math.inf)))
    assert float(sent(1e308, 1e308)) == math.inf and float(sent(1e308, 1e308) + sent(-1e308)) == 1e308
    with pytest.raises(OverflowError):
        sent(math.inf).as_integer_ratio()


def test_stored_pickles_load():
    finite, infinite, undefined = (pickle.loads(bytes.fromhex(FORMAT_1[name])) for name in ("finite", "-inf", "nan"))
    assert Fraction(*finite.as_integer_ratio()) == Fraction(-1e10) + Fraction(0.1) + Fraction(5e-324)
    assert float(infinite) == -math.inf and math.isnan(float(undefined))


def test_a_pickle_of_a_later_format_is_refused():
    with pytest.raises(ValueError, match="format 2"):
        ExactSum().__setstate__((2, False, False, 0))


def test_a_large_strided_array_goes_in_bounded_pieces():
    x = np.random.default_rng(3).standard_normal((1500, 2000)).astype(">f8")[:, ::2]
    tracemalloc.start()
    total = ExactSum(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4 and float(total) == math.fsum(x.flat)


def test_a_dask_array_is_computed_and_its_mask_is_not_lost():
    assert float(ExactSum(da.ones(5, chunks=2))) == 5
    with pytest.raises(TypeError, match="masked"):
        ExactSum(da.ma.masked_array(da.ones(3), [0, 1, 0]))


@pytest.mark.parametrize("scheduler", ["threads", "processes"])
def test_dask_gives_the_same_bits_with_any_chunks(scheduler):
    rng = np.random.default_rng(4)
    x = rng.standard_normal((300, 200)) * 10.0 ** rng.integers(-12, 12, (300, 200))
    chunkings = [-1, (7, 200), (300, 13), (64, 64), ((1, 0, 299), (150, 50))]
    arrays = [da.from_array(x, chunks=chunks) for chunks in chunkings]
    sums = [dask.delayed(sum)([dask.delayed(ExactSum)(part) for part in each.to_delayed().flat]) for each in arrays]
    totals = dask.compute(*sums, scheduler=scheduler, num_workers=2)
    assert {float(total) for total in totals} == {math.fsum(x.flat)}
    assert len(set(dask.compute(*(each.sum() for each in arrays)))) > 1
