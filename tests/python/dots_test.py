"""`dot`, `vdot`, `norm`, `block_dot` and `gram`, against `fractions` and NumPy."""

import math

import numpy as np
import pytest
from hypothesis import strategies as st

import sumac
from reference import FLOATS, INTEGERS, assert_same, for_examples, nearest, parts, rounded, shapes, stored, values


def factors(draw, x_shape, y_shape, types=FLOATS + INTEGERS):
    """Two arrays whose products lie within the range of doubles."""
    first = draw(st.sampled_from(types))
    second = draw(st.one_of(st.just(first), st.sampled_from(types)))
    return draw(values(first, x_shape, 400)), draw(values(second, y_shape, 400))


def true_products(product, x, y):
    # NumPy rounds an integer that meets a float.
    dtype = np.result_type(x, y)
    if {x.dtype.kind, y.dtype.kind} & set("fc"):
        x, y = (each if each.dtype.kind in "fc" else each.astype(dtype) for each in (x, y))
    (a, b), (c, d) = parts(x), parts(y)
    return product(a, c) - product(b, d), product(a, d) + product(b, c)


def check_products(kind, call, x, y, truth, draw):
    arrays = stored(kind, x, draw), stored(kind, y, draw)
    try:
        expected = rounded(*truth, np.result_type(x, y))
        if x.dtype.kind + y.dtype.kind in ("iu", "ui") and np.any(np.abs(truth[0]) >= 2**126):
            return
    except OverflowError:
        with pytest.raises(OverflowError):
            call(*arrays)
    else:
        assert_same(kind.get(call(*arrays)), expected)


@pytest.mark.filterwarnings("ignore:numpy.dot received")
def test_dot_is_numpys_with_each_result_rounded_once(kind):
    @for_examples(kind)
    def check(data):
        x_shape, y_shape = data.draw(shapes(max_dims=3)), [min(n, 4) for n in data.draw(shapes(max_dims=3))]
        if x_shape and y_shape:
            y_shape[max(len(y_shape) - 2, 0)] = x_shape[-1]
        x, y = factors(data.draw, x_shape, y_shape)
        product = np.dot if x.size and y.size else lambda a, b: np.zeros(np.dot(x, y).shape, int)
        check_products(kind, sumac.dot, x, y, true_products(product, x, y), data.draw)


def test_vdot_conjugates_and_flattens(kind):
    @for_examples(kind)
    def check(data):
        shape = data.draw(shapes())
        x, y = factors(data.draw, shape, data.draw(st.sampled_from([shape, shape[::-1], (math.prod(shape),)])))
        left = np.asarray(x.conj() if x.dtype.kind == "c" else x)
        truth = true_products(lambda a, b: sum(a.ravel() * b.ravel()), left, y)
        check_products(kind, sumac.vdot, x, y, truth, data.draw)


@pytest.mark.parametrize("accuracy", ["exact", "double_precision"])
def test_a_complex_product_of_matrices_is_not_conjugated(kind, accuracy):
    rng = np.random.default_rng(2)
    x, y = (rng.integers(-9, 9, (60, 60)) + 1j * rng.integers(-9, 9, (60, 60)) for _ in range(2))
    assert_same(kind.get(sumac.dot(kind.put(x), kind.put(y).T, accuracy=accuracy)), x @ y.T)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_that_meet_floats_keep_every_bit_of_a_product_and_of_a_tie(kind, dtype):
    @for_examples(kind)
    def check(data):
        # The large products cancel but for a few bits, which only a superaccumulator can round.
        x = np.repeat(data.draw(values(dtype, (3,), 0)), [2, 2, 1])
        y = np.array([2.0**100, -(2.0**100), 1 + 2.0**-23, -1, 2.0**-100], data.draw(st.sampled_from(["f4", "f8"])))
        check_products(kind, sumac.dot, x, y, true_products(np.dot, x, y), data.draw)


@pytest.mark.parametrize("accuracy", ["exact", "double_double", "double_precision"])
@pytest.mark.parametrize("scale", [2.0**1000, 2.0**-1000])
def test_a_norm_over_an_axis_is_scaled_in_every_accuracy(kind, accuracy, scale):
    for row in ([3, 4], [3j, 4], [0.5] * 100):
        assert kind.get(sumac.norm(kind.put(np.array([row] * 9) * scale), axis=1, accuracy=accuracy))[8] == 5 * scale


def test_norm_is_the_root_of_the_true_sum_of_squares(kind):
    @for_examples(kind)
    def check(data):
        x = data.draw(values(data.draw(st.sampled_from(FLOATS + INTEGERS)), data.draw(shapes(min_dims=1)), 400))
        axes = st.lists(st.sampled_from(range(x.ndim)), min_size=1, max_size=2, unique=True).map(tuple)
        options = {"axis": data.draw(st.one_of(st.none(), axes)), "keepdims": data.draw(st.booleans())}
        real, imag = parts(x if x.dtype.kind in "fc" else x.astype(float))
        roots = np.sqrt(rounded(np.sum(real * real + imag * imag, initial=0, **options), 0, float))
        with np.errstate(over="ignore"):
            expected = np.asarray(roots).astype(np.linalg.norm(np.ones(1, x.dtype)).dtype)
        assert_same(kind.get(sumac.norm(stored(kind, x, data.draw), **options)), expected)


def test_norm_neither_overflows_nor_underflows(kind):
    scales = np.array([2.0**1000, 2.0**-1000, 2.0**-1070, 1, 0])
    x = kind.put(np.outer(scales, [3, 7, 4]))[:, ::2]
    assert_same(kind.get(sumac.norm(x, axis=1)), 5 * scales)
    for row, scale in enumerate(scales):
        assert kind.get(sumac.norm(x[row], 2)) == kind.get(sumac.norm(kind.put([3j * scale, 4 * scale]))) == 5 * scale
    special = kind.put([[np.inf, 1j], [np.nan, 1]])
    assert_same(kind.get(sumac.norm(special, axis=1)), np.array([np.inf, np.nan]))


def test_block_dot_and_gram_hold_every_vdot(kind):
    @for_examples(kind)
    def check(data):
        size, rows, columns = (data.draw(st.integers(*bounds)) for bounds in ((0, 50), (1, 4), (1, 4)))
        xs, ys = factors(data.draw, (rows, size), (columns, size), FLOATS)

        def given(matrix):
            if data.draw(st.booleans()):
                return stored(kind, matrix, data.draw)
            return [stored(kind, row, data.draw) for row in matrix]

        def truth(left, right):
            products = true_products(lambda a, b: np.sum(a[:, None] * b, -1, initial=0), left.conj(), right)
            return rounded(*products, np.result_type(left, right, float))

        assert_same(kind.get(sumac.block_dot(given(xs), given(ys))), truth(xs, ys))
        assert_same(kind.get(sumac.gram(given(xs))), truth(xs, xs))


def test_a_conversion_flushes_no_subnormal(kind):
    tiny, one = kind.put(np.array([[2.0**-140]], np.float32)), kind.put([[1j]])
    assert kind.get(sumac.block_dot(tiny, one)).item() == 2.0**-140 * 1j


def test_the_reference_rounds_as_python_does():
    for number in parts(np.array([0.1, 5e-324, 1.7e308, -3.0])).__next__():
        assert nearest(number / 3, float) == float(number / 3)
