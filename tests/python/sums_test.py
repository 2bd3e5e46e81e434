"""`sum`, `mean` and `bincount`, against `fractions`, `math.fsum` and NumPy."""

import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import strategies as st

import sumac
from kinds import library, make_kind
from reference import FLOATS, INTEGERS, assert_same, for_examples, parts, rounded, shapes, stored, values


def draw_call(kind, draw):
    """An array, and the options of a sum of it, as NumPy and as Sumac get them."""
    x = draw(values(draw(st.sampled_from(FLOATS + INTEGERS)), draw(shapes())))
    axes = st.lists(st.sampled_from(range(x.ndim)), unique=True).map(tuple) if x.ndim else st.just(())
    options = {"axis": draw(st.one_of(st.none(), axes, st.integers(-x.ndim, x.ndim - 1) if x.ndim else st.none()))}
    options["keepdims"] = draw(st.booleans())
    given = dict(options)
    if draw(st.booleans()):
        shape = [draw(st.sampled_from([1, n, n])) for n in x.shape[draw(st.integers(0, x.ndim)) :]]
        options["where"] = draw(values("bool", shape))
        given["where"] = stored(kind, options["where"], draw)
    return x, options, given


def test_a_sum_is_the_true_one_rounded_once_to_numpys_type(kind):
    @for_examples(kind)
    def check(data):
        x, options, given = draw_call(kind, data.draw)
        wider = {"f": FLOATS, "c": FLOATS[3:]}.get(x.dtype.kind, FLOATS + INTEGERS[1:])
        dtype = data.draw(st.one_of(st.none(), st.sampled_from(wider)))
        array = stored(kind, x, data.draw)
        truth = [np.sum(part, initial=0, **options) for part in parts(x)]
        try:
            expected = rounded(*truth, dtype or np.sum(x[:0] if x.ndim else x).dtype)
        except OverflowError:
            with pytest.raises(OverflowError, match="does not fit"):
                sumac.sum(array, dtype=dtype, **given)
        else:
            assert_same(kind.get(sumac.sum(array, dtype=dtype, **given)), expected)


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
def test_a_mean_is_the_true_quotient_rounded_once(kind):
    @for_examples(kind)
    def check(data):
        x, options, given = draw_call(kind, data.draw)
        counts = np.asarray(np.sum(np.ones(x.shape, int), **options))
        truth = [np.sum(part, initial=0, **options) for part in parts(x)]
        divisors = next(parts(np.maximum(counts, 1)))
        expected = rounded(*(part / divisors for part in truth), np.mean(np.ones(1, x.dtype)).dtype)
        expected[counts == 0] = np.nan
        assert_same(kind.get(sumac.mean(stored(kind, x, data.draw), **given)), expected)


@pytest.mark.parametrize("accuracy", ["exact", "double_double", "double_precision"])
def test_long_sums_agree_with_fsum(kind, accuracy):
    x = np.random.default_rng(1).standard_normal((301, 1001)) * np.logspace(-8, 8, 1001)
    bound = 0 if accuracy == "exact" else 1e-13 * np.abs(x).sum()
    assert abs(kind.get(sumac.sum(kind.put(x), accuracy=accuracy)) - math.fsum(x.flat)) <= bound
    rows = kind.get(sumac.sum(kind.put(x), 1, accuracy=accuracy))
    assert np.abs(rows - [math.fsum(row) for row in x]).max() <= bound


def test_a_float32_sum_is_not_rounded_twice(kind):
    # The nearest double is a tie between two floats.
    x = kind.put(np.array([1, 2.0**-24, 2.0**-80], np.float32))
    assert_same(kind.get(sumac.sum(x)), np.array(1 + 2.0**-23, np.float32))


def test_infinities_and_nans_are_numpys(kind):
    x = np.array([[np.inf, 1], [-np.inf, 1], [np.inf, -np.inf], [np.nan, 1], [1e308, 1e308]])
    assert_same(kind.get(sumac.sum(kind.put(x), axis=1)), np.array([np.inf, -np.inf, np.nan, np.nan, np.inf]))
    assert kind.get(sumac.sum(kind.put(x), where=kind.put(x == 1))) == 3
    assert kind.get(sumac.sum(kind.put(x), where=False)) == 0


def test_any_byte_but_zero_is_true():
    # Pillow's images of one bit are so.
    flags = np.array([255, 0, 2, 1], np.uint8).view(bool)
    assert sumac.sum(flags) == sumac.dot(flags, np.ones(4, int)) == float(sumac.ExactSum(flags)) == 3
    assert sumac.mean(flags) == 0.75
    assert sumac.bincount(flags, weights=flags).tolist() == [0, 3]


def test_any_byte_but_zero_is_true_on_a_gpu():
    flags = make_kind("cupy").put(np.array([255, 0, 2, 1], np.uint8)).view(bool)
    assert sumac.sum(flags) == 3


def test_lists_numbers_and_subclasses_are_summed_as_by_numpy(tmp_path):
    mapped = np.memmap(tmp_path / "field", ">f4", "w+", offset=3, shape=(5, 7))
    mapped[:] = np.arange(35).reshape(5, 7)
    many_axes = np.arange(8.0).reshape((1,) * 61 + (2, 2, 2))
    repeated = np.broadcast_to(np.int8(3), (10**4, 10**3))
    for x in (
        [],
        2.5,
        3,
        True,
        [[1, 2], [3, 4]],
        (1j, 2),
        range(5),
        np.float32(2),
        bytearray(b"ab"),
        mapped,
        many_axes,
        repeated,
    ):
        assert_same(np.asarray(sumac.sum(x)), np.asarray(np.sum(x)).view(np.ndarray))
        assert type(sumac.sum(x)) is np.sum(x).dtype.type
    assert sumac.sum(np.float64(2), axis=0) == 2


def test_a_mean_of_nothing_warns():
    with pytest.warns(RuntimeWarning, match="Mean of empty slice"):
        assert math.isnan(sumac.mean([]))


def test_no_layout_or_type_is_copied():
    x = np.ones((1024, 1024))
    packed = np.ones(2**20, [("flag", "u1"), ("x", "<f8")])["x"].reshape(x.shape)
    for array in (x, x.T, x[1:-1, ::-2], packed, *(x.astype(name) for name in (">f8", "i4", "i8", "?"))):
        tracemalloc.start()
        ones = np.broadcast_to(np.float32(1), array.shape)
        found = sumac.sum(array), sumac.vdot(array, ones), sumac.mean(array), sumac.norm(array)
        sumac.vdot(array, array)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 50_000
        assert found == (array.size, array.size, 1, math.sqrt(array.size))


@pytest.mark.parametrize("scale", [0, 2.0**-1000, 2.0**1000])
def test_a_norm_of_any_size_copies_nothing(scale):
    x = np.full((256, 4096), scale)
    tracemalloc.start()
    rows, whole = sumac.norm(x, axis=1), sumac.norm(x[:, ::4])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000
    assert (rows.tolist(), whole) == ([64 * scale] * 256, 512 * scale)


def test_bfloat16_is_summed_and_rounded_once():
    torch = library("torch")
    for device in ("cpu", "cuda")[: 1 + sumac.cuda_available()]:
        x = torch.tensor([[256, 1, 2.0**-60], [3, 4, 0]], dtype=torch.bfloat16, device=device)
        assert sumac.sum(x, axis=1).tolist() == [258, 7]
        assert sumac.sum(x[0]).dtype == sumac.norm(x[1]).dtype == torch.bfloat16
        assert sumac.norm(x[1]).item() == 5 and sumac.Reducer().sum(x[0]).item() == 258
        assert sumac.sum(x[0], dtype=torch.float64).item() == 257


def test_lazy_conjugates_and_negatives_count():
    z = library("torch").tensor([1 + 2j, 3 + 4j])
    assert sumac.sum(z.conj()).item() == 4 - 6j
    assert sumac.sum(z.conj().imag).item() == -6


@pytest.mark.parametrize("name", ["jax-cpu", "jax-gpu"])
def test_jax_without_64_bits_gets_its_own_types_and_no_wrapped_total(name):
    kind = make_kind(name)
    with kind.jax.enable_x64(False):
        keys = kind.put(np.array([2**24 + 1, 0, 2], np.int32))
        assert_same(kind.get(sumac.sum(keys)), np.array(2**24 + 3, np.int32))
        assert_same(kind.get(sumac.mean(keys[1:])), np.array(1, np.float32))
        assert_same(kind.get(sumac.bincount(keys[1:], keys[1:])), np.array([0, 0, 2], np.float32))
        assert_same(kind.get(sumac.sum(kind.put([[1.0, 2.0]]).astype("bfloat16"), 1)).astype(float), np.array([3.0]))
        with pytest.raises(OverflowError, match="int32"):
            sumac.sum(kind.put(np.full(3, 2**30, np.int32)))


def test_bincount_gives_each_keys_true_sum(kind):
    @for_examples(kind)
    def check(data):
        size, bins = data.draw(st.integers(0, 200)), data.draw(st.sampled_from([1, 3, 100]))
        keys = np.random.default_rng(size).integers(0, bins, size).astype(data.draw(st.sampled_from(INTEGERS)))
        minlength = data.draw(st.sampled_from([0, 2, 150]))
        counts = np.bincount(keys.astype(int), minlength=minlength)
        assert_same(kind.get(sumac.bincount(stored(kind, keys, data.draw), minlength=minlength)), counts)

        weights = data.draw(values(data.draw(st.sampled_from(FLOATS[:3] + INTEGERS)), size))
        terms = next(parts(weights.astype(float)))
        expected = rounded([sum(terms[keys == key]) for key in range(counts.size)], 0, float)
        found = sumac.bincount(stored(kind, keys, data.draw), stored(kind, weights, data.draw), minlength)
        assert_same(kind.get(found), expected)


def test_bincount_refuses_a_negative_key(kind):
    for keys in ([1, -1], [-2, -3]):
        for weights in (None, kind.put([1.0, 1.0])):
            with pytest.raises(ValueError, match="bincount"):
                sumac.bincount(kind.put(keys), weights)
    assert kind.get(sumac.sum(kind.put([1.0, 2.0]))) == 3
