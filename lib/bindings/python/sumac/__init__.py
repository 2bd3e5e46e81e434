"""Exact, fast sums and cluster labeling for NumPy, CuPy, PyTorch and JAX arrays.

A call gives an array of its argument's library, on the same device. A sum is the true sum, rounded once, so it has the
same bits in any order, on any hardware.

>>> import sumac
>>> float(sumac.sum([1e100, 1.0, -1e100]))
1.0
"""

from . import _core, ndimage
from ._core import RankError, cuda_available
from ._exact_sum import ExactSum
from ._functions import bincount, block_dot, dot, fuse, gram, mean, norm, release_memory, sum, vdot
from ._fusion import (
    Assignment,
    Combination,
    Summation,
    Symbol,
    assign,
    batch_of,
    dot_of,
    norm_squared_of,
    real_dot_of,
    sum_of,
    unconjugated_dot_of,
)
from ._reducer import Future, Reducer

__version__ = ".".join(map(str, _core.VERSION))

__all__ = [
    "Assignment",
    "Combination",
    "ExactSum",
    "Future",
    "RankError",
    "Reducer",
    "Summation",
    "Symbol",
    "assign",
    "batch_of",
    "bincount",
    "block_dot",
    "cuda_available",
    "dot",
    "dot_of",
    "fuse",
    "gram",
    "mean",
    "ndimage",
    "norm",
    "norm_squared_of",
    "real_dot_of",
    "release_memory",
    "sum",
    "sum_of",
    "unconjugated_dot_of",
    "vdot",
]
