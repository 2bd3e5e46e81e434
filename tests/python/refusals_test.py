"""What cannot be served is an error that names the cause."""

import pickle

import numpy as np
import pytest

import sumac
from kinds import library
from sumac import ndimage

X = np.ones((2, 3))
MASKED = np.ma.array([1.0, 2.0], mask=[False, True])


class Quantity(np.ndarray):
    def __array_ufunc__(self, *arguments, **options):
        return NotImplemented


REFUSALS = [
    (TypeError, "masked", lambda: sumac.sum(MASKED)),
    (TypeError, "masked", lambda: sumac.sum([[MASKED], [MASKED]])),
    (TypeError, "masked", lambda: sumac.sum(X[0, :2], where=MASKED > 0)),
    (TypeError, "masked", lambda: sumac.ExactSum(MASKED)),
    (TypeError, "Quantity", lambda: sumac.sum(X.view(Quantity))),
    (TypeError, "object", lambda: sumac.sum([2**70, 1])),
    (TypeError, "object", lambda: sumac.sum(each for each in [1.0])),
    (TypeError, "object", lambda: sumac.sum(None)),
    (TypeError, "<U1", lambda: sumac.sum(["a"])),
    (TypeError, "float128", lambda: sumac.sum(np.ones(2, np.longdouble))),
    (TypeError, "timedelta64", lambda: sumac.sum(np.ones(2, "m8[s]"))),
    (ValueError, "inhomogeneous", lambda: sumac.sum([[1], [1, 2]])),
    (TypeError, "out", lambda: sumac.sum(X, out=X)),
    (TypeError, "initial", lambda: sumac.sum(X, initial=1)),
    (TypeError, "positional", lambda: sumac.sum(X, None, None, X)),
    (TypeError, "float64 cannot give a result of int64", lambda: sumac.sum(X, dtype=int)),
    (TypeError, "complex128 cannot give", lambda: sumac.sum(X + 1j, dtype=float)),
    (TypeError, "type object", lambda: sumac.sum(X, dtype=object)),
    (TypeError, "floating-point", lambda: sumac.mean([1, 2], dtype=int)),
    (np.exceptions.AxisError, "axis 2", lambda: sumac.sum(X, axis=2)),
    (ValueError, "repeated", lambda: sumac.sum(X, axis=(0, -2))),
    (TypeError, "bool", lambda: sumac.sum(X, True)),
    (TypeError, "must hold bool", lambda: sumac.sum(X, where=X)),
    (ValueError, "broadcast", lambda: sumac.sum(X[:1], where=X > 0)),
    (ValueError, "accuracy is 'fast'", lambda: sumac.sum(X, accuracy="fast")),
    (OverflowError, "sumac.sum: .* 64 bits", lambda: sumac.sum([2**62] * 3)),
    (OverflowError, "int8", lambda: sumac.dot(np.int8([100]), np.int8([2]))),
    (ValueError, "not aligned", lambda: sumac.dot(X, X[:1].T[:1])),
    (ValueError, "6 elements and b has 1", lambda: sumac.vdot(X, [1.0])),
    (ValueError, "ord is 1", lambda: sumac.norm(X[0], 1)),
    (ValueError, "ord is 2", lambda: sumac.norm(X, 2)),
    (TypeError, "integers", lambda: sumac.bincount([0.5])),
    (ValueError, "2 axes", lambda: sumac.bincount([[1]])),
    (ValueError, "weights has", lambda: sumac.bincount([1], [1.0, 2.0])),
    (TypeError, "real", lambda: sumac.bincount([1], [1j])),
    (ValueError, "minlength", lambda: sumac.bincount([1], minlength=-1)),
    (MemoryError, "allocate", lambda: sumac.bincount([2**50], [1.0])),
    (ValueError, "matrix", lambda: sumac.gram(X[0])),
    (ValueError, "elements", lambda: sumac.block_dot(X, X.T)),
    (ValueError, "4096", lambda: sumac.gram(np.ones((4097, 1)))),
    (TypeError, "floating-point", lambda: sumac.gram([[1, 2]])),
    (ValueError, "4 axes", lambda: ndimage.label(np.ones((2,) * 5))),
    (ValueError, "2\\^31", lambda: ndimage.label(np.broadcast_to(1.0, (2**16, 2**15)))),
    (ValueError, "symmetric", lambda: ndimage.label(X, np.tri(3))),
    (ValueError, "read-only", lambda: ndimage.label(X, output=np.broadcast_to(np.int32(0), X.shape))),
    (TypeError, "integers", lambda: ndimage.find_objects(X)),
    (ValueError, "broadcast", lambda: ndimage.sum_labels(X, [1, 2], [1])),
    (ValueError, "threads", lambda: sumac.Reducer(threads=-1)),
    (ValueError, "deadline", lambda: sumac.Reducer(deadline=0)),
    (TypeError, "pickled", lambda: pickle.dumps(sumac.Reducer())),
]


@pytest.mark.parametrize(("error", "words", "call"), REFUSALS, ids=[f"{k}-{row[1]}" for k, row in enumerate(REFUSALS)])
def test_refusal(error, words, call):
    with pytest.raises(error, match=words):
        call()


def test_tensors_that_need_gradients_or_have_no_plain_elements_are_refused():
    torch = library("torch")
    weight = torch.nn.Parameter(torch.ones(3))
    with pytest.raises(ValueError, match="detach"):
        sumac.sum(weight)
    with torch.no_grad():
        assert sumac.sum(weight) == 3
    for tensor in (torch.ones(3).to_sparse(), torch.ones(3, device="meta"), torch.ones(3).to(torch.float8_e5m2)):
        with pytest.raises(TypeError, match="sumac"):
            sumac.sum(tensor)
    with pytest.raises(TypeError, match="plain"):
        torch.vmap(sumac.sum)(torch.ones(2, 3))


def test_a_traced_value_is_refused():
    jax = library("jax")
    with pytest.raises(TypeError, match="outside jit"):
        jax.jit(sumac.sum)(np.ones(3))


def test_arrays_on_different_devices_are_refused(gpu):
    x, keys = gpu.put(np.ones(3)), gpu.put(np.ones(3, int))
    for call in (
        lambda: sumac.vdot(x, np.ones(3)),
        lambda: sumac.dot([1.0] * 3, x),
        lambda: sumac.sum(x, where=np.ones(3, bool)),
        lambda: sumac.bincount(keys, np.ones(3)),
        lambda: sumac.gram([x, np.ones(3)]),
        lambda: sumac.fuse([], [sumac.dot_of(sumac.Symbol(x), sumac.Symbol(np.ones(3)))]),
        lambda: ndimage.label(x, output=np.ones(3, np.int32)),
        lambda: ndimage.sum_labels(np.ones(3), keys, [1]),
    ):
        with pytest.raises(ValueError, match="(GPU 0 and another on the CPU|the CPU and another on GPU 0)"):
            call()
