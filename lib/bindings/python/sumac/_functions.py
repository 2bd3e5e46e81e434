"""The calls that wait for their results.

Each takes `accuracy`: "exact", or "double_double" or "double_precision", which can be faster.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _core
from ._axes import Axis, start_dot, start_norm, start_sum, start_vdot
from ._blocks import start_block_dot
from ._fusion import Assignment, Summation, start_fuse
from ._keys import start_bincount
from ._results import CONTEXTS, EXACT, SPARE_SCALARS, Accuracy

_DOUBLE = np.dtype(float)


def sum(
    a: Any,
    axis: Axis = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    accuracy: Accuracy = "exact",
) -> Any:
    """The true sum over `axis`, rounded once to `dtype`. It follows `numpy.sum`.

    A signed total that does not fit its type is an `OverflowError`.

    >>> sumac.sum([[1e100, 1.0, -1e100], [0.1, 0.2, 0.3]], axis=1)
    array([1. , 0.6])
    >>> sumac.sum([1, 2, 4], where=[True, False, True])
    np.int64(5)
    """
    if type(a) is np.ndarray and a.dtype is _DOUBLE and axis is dtype is None and where is True and not keepdims:
        return np.float64(CONTEXTS[accuracy].caller.total(a))
    return start_sum(CONTEXTS[accuracy], "sum", a, axis, dtype, keepdims, where).result()


def mean(
    a: Any,
    axis: Axis = None,
    dtype: Any = None,
    *,
    keepdims: bool = False,
    where: Any = True,
    accuracy: Accuracy = "exact",
) -> Any:
    """The true mean over `axis`, rounded once to `dtype`. It follows `numpy.mean`.

    >>> sumac.mean([1e308, 1e308, 1e308])
    np.float64(1e+308)
    """
    return start_sum(CONTEXTS[accuracy], "mean", a, axis, dtype, keepdims, where).result()


def dot(a: Any, b: Any, *, accuracy: Accuracy = "exact") -> Any:
    """The true products of vectors, matrices or more axes, each rounded once. It follows `numpy.dot`.

    >>> sumac.dot([2.0**30 + 1, -(2.0**60)], [2.0**30 - 1, 1.0])
    np.float64(-1.0)
    """
    return start_dot(CONTEXTS[accuracy], a, b).result()


def vdot(a: Any, b: Any, *, accuracy: Accuracy = "exact") -> Any:
    """The true sum of `conj(a) * b` over all elements, rounded once. It follows `numpy.vdot`.

    >>> sumac.vdot([1j, 2], [1j, 1j])
    np.complex128(1+2j)
    """
    return start_vdot(CONTEXTS[accuracy], a, b).result()


def norm(x: Any, ord: Any = None, axis: Axis = None, keepdims: bool = False, *, accuracy: Accuracy = "exact") -> Any:
    """The root of the true sum of squares, which neither overflows nor underflows. It follows `numpy.linalg.norm`.

    `ord` is None, 2 for a vector, or "fro" for a matrix.

    >>> sumac.norm([[3.0, 4.0], [3e-200, 4e-200]], axis=1)
    array([5.e+000, 5.e-200])
    """
    return start_norm(CONTEXTS[accuracy], x, ord, axis, keepdims).result()


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    """The true sum of the `weights` for each key in `x`, or the keys' counts. It follows `numpy.bincount`.

    >>> sumac.bincount([0, 2, 0, 0], weights=[1e100, 5.0, 1.0, -1e100])
    array([1., 0., 5.])
    """
    return start_bincount(EXACT, x, weights, minlength).result()


def block_dot(xs: Any, ys: Any, *, accuracy: Accuracy = "exact") -> Any:
    """The matrix of `vdot(xs[i], ys[j])` in double precision, from one pass over the vectors.

    Each argument is a list of vectors, or a matrix whose rows they are.

    >>> sumac.block_dot([[1.0, 2.0], [3.0, 4.0]], [[1.0, 1.0]])
    array([[3.],
           [7.]])
    """
    return start_block_dot(CONTEXTS[accuracy], "block_dot", xs, ys).result()


def gram(xs: Any, *, accuracy: Accuracy = "exact") -> Any:
    """`block_dot(xs, xs)`, from one triangle, so that it is exactly Hermitian.

    >>> sumac.gram([[1.0, 2.0], [3.0, 4.0]])
    array([[ 5., 11.],
           [11., 25.]])
    """
    return start_block_dot(CONTEXTS[accuracy], "gram", xs, None).result()


def fuse(updates: Iterable[Assignment], sums: Iterable[Summation] = (), *, accuracy: Accuracy = "exact") -> Any:
    """Makes up to 8 `updates` in order, and then up to 8 `sums` of the values as stored, in one pass.

    It returns the sums in double precision, with a row for each member if there is a batch.

    >>> y = np.array([1.0, 2.0])
    >>> xs, ys = sumac.Symbol(np.array([1.0, 1.0])), sumac.Symbol(y)
    >>> sumac.fuse([sumac.assign(ys, ys + 2 * xs)], [sumac.norm_squared_of(ys)])
    array([25.])
    >>> y
    array([3., 4.])
    """
    return start_fuse(CONTEXTS[accuracy], updates, sums).result()


def release_memory() -> None:
    """Frees the workspaces that earlier calls have left for later ones."""
    SPARE_SCALARS.clear()
    _core.release_reducers()
