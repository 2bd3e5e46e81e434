"""True results from `fractions`, and strategies for arrays that are hard to sum."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

FLOATS = ["float16", "float32", "float64", "complex64", "complex128"]
INTEGERS = ["bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]


def for_examples(kind):
    """Runs a function of Hypothesis's `data` at once."""
    return lambda check: settings(max_examples=kind.examples)(given(st.data())(check))()


def nearest(number, dtype):
    """A `Fraction` rounded once to a real floating-point type, with ties to even."""
    info = np.finfo(dtype)
    if number == 0:
        return 0.0
    exponent = abs(number.numerator).bit_length() - number.denominator.bit_length()
    exponent -= abs(number) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    rounded = round(number / unit) * unit
    return float(rounded) if abs(rounded) < Fraction(2) ** info.maxexp else math.inf if number > 0 else -math.inf


def parts(array):
    """The real and the imaginary parts of a finite array, as `Fraction`s."""
    exact = np.frompyfunc(Fraction, 1, 1)
    return (np.asarray(exact(np.asarray(part).astype(object)), object) for part in (array.real, np.imag(array)))


def rounded(real, imag, dtype):
    """The array of `dtype` that is nearest to `Fraction`s. A signed integer that does not fit raises."""
    dtype, real = np.dtype(dtype), np.asarray(real, object)
    if dtype.kind in "biu":
        whole = [int(x) % 2 ** (8 * dtype.itemsize) if dtype.kind == "u" else int(x) for x in real.flat]
        return np.array(whole, dtype).reshape(real.shape)
    pairs = zip(real.flat, np.broadcast_to(np.asarray(imag, object), real.shape).flat, strict=True)
    numbers = [complex(nearest(Fraction(a), dtype), nearest(Fraction(b), dtype)) for a, b in pairs]
    return np.array(numbers if dtype.kind == "c" else np.real(numbers), dtype).reshape(real.shape)


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


@st.composite
def values(draw, dtype, shape, most_exponent=2000):
    """Finite numbers of widely different sizes, many of which cancel."""
    dtype = np.dtype(dtype)
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    if dtype.kind == "c":
        result = np.empty(shape, dtype)
        result.real, result.imag = (draw(values(result.real.dtype, shape, most_exponent)) for _ in range(2))
        return result
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        info, bound = np.iinfo(dtype), draw(st.sampled_from([3, 100, 2**64]))
        return np.asarray(rng.integers(max(info.min, -bound), min(info.max, bound), shape, dtype, endpoint=True))
    info, spread = np.finfo(dtype), min(draw(st.sampled_from([0, 4, 60, 2000])), most_exponent)
    exponents = rng.integers(max(info.minexp - info.nmant, -spread), min(info.maxexp - 1, spread), shape, endpoint=True)
    numbers = np.ldexp(rng.uniform(-1, 1, shape), exponents).astype(dtype).ravel()
    if draw(st.booleans()):
        half = numbers.size // 2
        numbers[:half] = -rng.permutation(numbers[numbers.size - half :])
    return numbers.reshape(shape)


def shapes(min_dims=0, max_dims=4):
    short = npst.array_shapes(min_dims=min_dims, max_dims=max_dims, min_side=1, max_side=5)
    return st.one_of(
        short, short, npst.array_shapes(min_dims=max(min_dims, 1), max_dims=min(max_dims, 2), max_side=40, min_side=0)
    )


def stored(kind, array, draw):
    """An array of `kind` with the elements of `array`, in any layout that it has."""
    order = draw(st.permutations(range(array.ndim)))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1, -3])) for _ in order]
    spread = array.transpose(order)
    for axis, step in enumerate(steps):
        spread = np.repeat(np.flip(spread, axis) if step < 0 else spread, abs(step), axis)
    if kind.name == "numpy":
        dtype = spread.dtype.newbyteorder(draw(st.sampled_from("==>")))
        before, after = draw(st.sampled_from([(0, 0), (0, 0), (1, 0), (0, 3), (8, 0)]))
        record = np.dtype(
            {"names": ["x"], "formats": [dtype], "offsets": [before], "itemsize": before + dtype.itemsize + after}
        )
        result = np.zeros(spread.shape, record)["x"]
        result[...] = spread
        result.flags.writeable = False
    else:
        result = kind.put(spread)
    if array.ndim == 0:
        return result
    result = result[tuple(slice(None, None, abs(step)) for step in steps)]
    for axis in np.flatnonzero(np.array(steps) < 0):
        result = kind.flip(result, int(axis))
    return kind.transpose(result, tuple(np.argsort(order).tolist()))
