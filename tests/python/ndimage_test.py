"""`sumac.ndimage`, against `scipy.ndimage` and `fractions`."""

import numpy as np
import pytest
from hypothesis import strategies as st
from scipy import ndimage

import sumac
from kinds import make_kind
from reference import FLOATS, INTEGERS, assert_same, for_examples, parts, rounded, shapes, stored, values

REALS = FLOATS[:3] + INTEGERS


def draw_rng(draw):
    return np.random.default_rng(draw(st.integers(0, 2**32)))


def draw_shape(draw):
    shape = list(draw(shapes(min_dims=1)))
    for _ in range(draw(st.sampled_from([0, 0, 0, 2]))):
        shape.insert(draw(st.integers(0, len(shape))), 1)
    return shape


def draw_labels(draw, shape):
    """Labels, which may be negative, far apart or fractions, and an index of some that are there and some not."""
    dtype, rng = np.dtype(draw(st.sampled_from(REALS[1:]))), draw_rng(draw)
    far = {"i": [-2, -1, 0, 1, 100, 2**30, 2**40], "f": [-1.5, 0, 0.5, 1, 2.0**40]}.get(dtype.kind, [0, 1, 200, 2**31])
    choices = draw(st.sampled_from([[0, 1, 2, 3], [1, 2, 5], [-1, 0, 1, 2], far]))
    choices = [each for each in choices if each >= 0 or dtype.kind in "if"]
    index = draw(st.lists(st.sampled_from([*choices, 4, 258, -7]), min_size=1, max_size=6))
    return rng.choice(np.array(choices), shape).astype(dtype), index


def test_label_gives_scipys_labels(kind):
    @for_examples(kind)
    def check(data):
        shape, rng = draw_shape(data.draw), draw_rng(data.draw)
        sites = (rng.random(shape) < data.draw(st.sampled_from([0.1, 0.4, 0.7]))) * rng.integers(1, 9, shape)
        x = sites.astype(data.draw(st.sampled_from(REALS)))
        cells = rng.random((3,) * len(shape)) < 0.3
        structure = data.draw(st.sampled_from([None, cells | np.flip(cells), np.ones_like(cells)]))
        output = data.draw(st.sampled_from([None, None, "int64", "uint16", "float32"]))
        expected, count = ndimage.label(sites, structure, output)
        labels, found = sumac.ndimage.label(stored(kind, x, data.draw), structure, output)
        assert found == count and type(found) is int
        assert_same(kind.get(labels), expected)


def test_a_large_lattice_is_labeled_and_measured(kind):
    rng = np.random.default_rng(5)
    sites, field = rng.random((40, 50, 70)) < 0.3, rng.integers(1, 100, (40, 50, 70)).astype(float)
    expected, count = ndimage.label(sites)
    labels, _ = sumac.ndimage.label(kind.put(sites))
    index = np.arange(1, count + 1)
    assert_same(kind.get(labels), expected)
    assert sumac.ndimage.find_objects(labels) == ndimage.find_objects(expected)
    sums = sumac.ndimage.sum_labels(kind.put(field), labels, kind.put(index))
    assert_same(kind.get(sums), ndimage.sum_labels(field, expected, index))
    assert sumac.ndimage.center_of_mass(kind.put(field), labels, index) == ndimage.center_of_mass(
        field, expected, index
    )


@pytest.mark.parametrize("dtype", ["int32", "uint8", "float64"])
def test_label_fills_an_output_even_if_that_is_its_input(kind, dtype):
    sites = np.random.default_rng(6).random((12, 12)) < 0.5
    expected, count = ndimage.label(sites, output=dtype)
    x = kind.put(sites.astype(dtype))
    if not kind.is_mutable:
        with pytest.raises(TypeError, match="cannot be written"):
            sumac.ndimage.label(x, output=x)
        return
    room = kind.put(np.full((12, 30), 9, dtype))
    for output in (room[:, :12], room[:, 12:24].T, x):
        assert sumac.ndimage.label(x, output=output) == count
        assert_same(kind.get(output), expected)
    assert (kind.get(room)[:, 24:] == 9).all()


def test_an_output_that_cannot_hold_the_labels_is_left_as_it_was():
    output = np.full(600, 7, np.uint8)
    with pytest.raises(RuntimeError, match="insufficient bit-depth"):
        sumac.ndimage.label(np.arange(600) % 2, output=output)
    assert (output == 7).all()


def test_find_objects_gives_scipys_boxes(kind):
    @for_examples(kind)
    def check(data):
        dtype = np.dtype(data.draw(st.sampled_from(INTEGERS[1:])))
        shape = [max(n, 1) for n in draw_shape(data.draw)]
        labels = draw_rng(data.draw).integers(-2 if dtype.kind == "i" else 0, 12, shape).astype(dtype)
        labels.flat[0] = 1
        max_label = data.draw(st.sampled_from([0, 0, 3, 300]))
        found = sumac.ndimage.find_objects(stored(kind, labels, data.draw), max_label)
        assert found == ndimage.find_objects(labels, max_label)


def test_sum_labels_gives_true_sums_in_scipys_types(kind):
    @for_examples(kind)
    def check(data):
        shape = draw_shape(data.draw)
        x = data.draw(values(data.draw(st.sampled_from(REALS)), shape))
        x = x // 2**20 if x.dtype.kind in "iu" and x.itemsize == 8 else x
        labels, index = draw_labels(data.draw, shape[data.draw(st.sampled_from([0, 0, 1])) :])
        arrays = stored(kind, x, data.draw), stored(kind, np.asarray(labels), data.draw)
        terms, sites = next(parts(x)), np.broadcast_to(labels, shape).astype(object)
        expected = rounded([sum(terms[sites == each]) for each in index], 0, float)
        assert_same(kind.get(sumac.ndimage.sum_labels(*arrays, index)), expected)
        dtype = np.sum(x[:0]).dtype
        assert_same(
            kind.get(sumac.ndimage.sum_labels(*arrays, index[0])), rounded(sum(terms[sites == index[0]]), 0, dtype)
        )
        assert_same(kind.get(sumac.ndimage.sum_labels(*arrays)), rounded(sum(terms[sites > 0]), 0, dtype))


def test_center_of_mass_is_scipys_where_its_sums_are_exact(kind):
    @for_examples(kind)
    def check(data):
        shape = [max(n, 1) for n in draw_shape(data.draw)]
        x = draw_rng(data.draw).integers(0, 5, shape).astype(data.draw(st.sampled_from(REALS)))
        labels, index = draw_labels(data.draw, shape)
        arrays = stored(kind, x, data.draw), stored(kind, labels, data.draw)
        for rest in ([index], [index[0]], []):
            with np.errstate(all="ignore"):
                expected = ndimage.center_of_mass(x.astype(float), labels.astype(float), *rest)
            found = sumac.ndimage.center_of_mass(*arrays, *rest)
            assert type(found) is type(expected)
            assert_same(np.array(found), np.array(expected))
        if x.any():
            assert sumac.ndimage.center_of_mass(arrays[0]) == ndimage.center_of_mass(x.astype(float))


def test_labels_beyond_a_double_are_told_apart():
    labels = np.array([2**63, 2**63 + 1, 2**63 + 1, 5], np.uint64)
    assert sumac.ndimage.sum_labels([1, 2, 4, 8], labels, labels[:2]).tolist() == [1, 6]
    assert sumac.ndimage.sum_labels([1, 2, 4], labels[:3], labels[:2]).tolist() == [1, 6]
    assert sumac.ndimage.sum_labels([1, 2, 4, 8], labels, 2**63 + 1) == 6


def test_no_library_rounds_a_label_or_flushes_a_site(kind):
    for tiny in (np.float32(1e-40), 1e-310):
        assert sumac.ndimage.label(kind.put(np.array([tiny, -0.0, -tiny], type(tiny))))[1] == 2
        field, labels = kind.put([1.0, 2.0, 4.0]), kind.put(np.array([tiny, 0, 0.1], type(tiny)))
        indices = (None, float(tiny), 0.1, [0, float(tiny)])
        assert [kind.get(sumac.ndimage.sum_labels(field, labels, k)).tolist() for k in indices] == [5, 1, 4, [2, 1]]
    ones, labels = kind.put(np.ones(3)), kind.put(np.array([2**24, 2**24 + 1, 2**31], np.uint32))
    sums = [kind.get(sumac.ndimage.sum_labels(ones, labels, index)) for index in (2.0**24, 2**31, 0.5, np.nan, -1)]
    assert sums == [1, 1, 0, 0, 0]
    assert_same(kind.get(sumac.ndimage.sum_labels(ones * 1j, labels, [7])), np.array([0j]))


@pytest.mark.parametrize("name", ["jax-cpu", "jax-gpu"])
def test_jax_arrays_keep_their_64_bits_where_jax_has_none(name):
    kind = make_kind(name)
    labels, sites = kind.put([2**32 + 1, 1, 0]), kind.put([1e-60, 0, 1])
    with kind.jax.enable_x64(False):
        ones = kind.put(np.ones(3, np.float32))
        assert_same(kind.get(sumac.ndimage.sum_labels(ones, labels, 1)), np.array(1, np.float32))
        assert_same(kind.get(sumac.ndimage.sum_labels(ones, labels, [1, 2**32 + 1])), np.ones(2, np.float32))
        assert sumac.ndimage.find_objects(labels, 1) == [(slice(1, 2),)]
        assert_same(kind.get(sumac.ndimage.label(sites, output=int)[0]), np.array([1, 0, 2], np.int32))
        assert sumac.ndimage.center_of_mass(ones) == (1,)
