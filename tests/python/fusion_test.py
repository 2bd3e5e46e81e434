"""`fuse`, against `fractions` and NumPy on small integers, where no operation rounds."""

from fractions import Fraction

import numpy as np
import pytest

import sumac
from kinds import library
from reference import assert_same
from sumac import Symbol, assign, batch_of, dot_of, norm_squared_of


def whole_numbers(dtype, shape, seed):
    rng = np.random.default_rng(seed)
    numbers = rng.integers(-5, 5, shape) + (1j * rng.integers(-5, 5, shape) if np.dtype(dtype).kind == "c" else 0)
    return numbers.astype(dtype)


def refuses_to_write(kind):
    if not kind.is_mutable:
        x = Symbol(kind.put([1.0]))
        with pytest.raises(TypeError, match="cannot be written"):
            sumac.fuse([assign(x, 2 * x)])
    return not kind.is_mutable


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
def test_updates_run_in_order_and_sums_see_them(kind, dtype):
    if refuses_to_write(kind):
        return
    x, r, p, t = (whole_numbers(dtype, (31, 33), seed) for seed in range(4))
    arrays = [kind.put(each) for each in (x, r, p, t)]
    xs, rs, ps, ts = map(Symbol, arrays)
    alpha = 2j if x.dtype.kind == "c" else 2
    resident = kind.put(np.array(3, "float32"))
    sums = sumac.fuse(
        [assign(xs, xs + alpha * ps - ts * resident), assign(rs, -(rs - resident * xs) / 2 * np.float32(4))],
        [
            dot_of(ts, rs),
            norm_squared_of(rs),
            sumac.sum_of(xs),
            sumac.unconjugated_dot_of(ts, rs),
            sumac.real_dot_of(ts, rs),
        ],
    )
    x, r, p, t = (each.astype(np.result_type(dtype, float)) for each in (x, r, p, t))
    x = x + alpha * p - 3 * t
    r = -2 * (r - 3 * x)
    assert_same(kind.get(arrays[0]), x.astype(dtype))
    assert_same(kind.get(arrays[1]), r.astype(dtype))
    assert_same(kind.get(sums), np.array([np.vdot(t, r), np.vdot(r, r), x.sum(), (t * r).sum(), np.vdot(t, r).real]))


def test_a_term_is_one_fused_multiply_add(kind):
    if refuses_to_write(kind):
        return
    y = kind.put([-1.0])
    assert kind.get(sumac.fuse([assign(Symbol(y), Symbol(y) + 0.1 * Symbol(kind.put([10.0])))])).shape == (0,)
    assert kind.get(y)[0] == Fraction(0.1) * 10 - 1 != 0


def test_sums_alone_are_exact(kind):
    x = Symbol(kind.put([1e100, 7.0, 1.0, 7.0, -1e100])[::2])
    assert_same(kind.get(sumac.Reducer().fuse([], [sumac.sum_of(x)]).result()), np.array([1.0]))


@pytest.mark.parametrize("interleaved", [False, True])
def test_each_member_of_a_batch_has_its_own_coefficient_and_sums(kind, interleaved):
    if refuses_to_write(kind):
        return
    y, x, a = whole_numbers(float, (3, 100), 0), whole_numbers(float, 100, 1), np.array([1.0, -2.0, 3.0])
    array = kind.put(y.T).T if interleaved else kind.put(y)
    ys, xs = batch_of(array), Symbol(kind.put(x))
    sums = sumac.fuse([assign(ys, ys + kind.put(a) * xs + a * xs)], [norm_squared_of(ys), dot_of(xs, ys)])
    y = y + 2 * np.outer(a, x)
    assert_same(kind.get(array), y)
    assert_same(kind.get(sums), np.stack([(y * y).sum(1), y @ x], 1))
    sumac.fuse([assign(ys, a)])
    assert_same(kind.get(array), np.outer(a, np.ones(100)))


def test_a_refused_fusion_writes_nothing():
    y = np.ones(4)
    ys, frozen = Symbol(y), np.ones(4)
    frozen.flags.writeable = False
    double = assign(ys, 2 * ys)
    for error, words, updates in [
        (ValueError, "read-only", [double, assign(Symbol(frozen), ys)]),
        (TypeError, "cannot write to a list", [double, assign(Symbol([1.0] * 4), ys)]),
        (ValueError, "elements", [double, assign(ys, Symbol(np.ones(5)))]),
        (ValueError, "overlap", [assign(Symbol(y[1:]), Symbol(y[:3]))]),
        (ValueError, "complex", [double, assign(ys, 1j * ys)]),
        (ValueError, "positive strides", [assign(ys, Symbol(frozen[::-1]))]),
        (ValueError, "contiguous", [assign(ys, Symbol(np.ones((2, 2)).T))]),
        (ValueError, "byte-swapped", [assign(ys, Symbol(np.ones(4, ">f8")))]),
        (ValueError, "coefficient", [assign(ys, frozen * ys)]),
        (TypeError, "floating-point", [assign(ys, Symbol(np.ones(4, int)))]),
        (TypeError, "linear", [assign(ys, ys * ys)]),
        (TypeError, "needs a Symbol", [assign(y, ys)]),
        (ValueError, "8", [double] * 9),
        (ValueError, "no updates", []),
    ]:
        with pytest.raises(error, match=words):
            sumac.fuse(updates)
        assert y.tolist() == [1] * 4


def test_autograd_learns_that_a_saved_tensor_has_changed():
    torch = library("torch")
    weight, x = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weight * x).sum()
    sumac.fuse([assign(Symbol(x), 2)])
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
