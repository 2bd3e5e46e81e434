"""`bincount`, as the library's sums by key."""

import operator
from contextlib import suppress
from typing import Any

import numpy as np

from ._arrays import contiguous, require_one_device, take
from ._axes import total
from ._core import Array
from ._results import Context, Pending
from ._types import COMPLEX, KINDS, REAL, SUMS


def extreme(integers: Array, which: str) -> int:
    """The "min" or the "max" of an array that is not empty."""
    library = integers.library
    with library.scope(integers):
        found = take(getattr(library.comparable(integers.source), which)())
    return int(total(found, SUMS[found.dtype]))


def _keys(x: Any) -> Array:
    keys = take(np.empty(0, np.intp) if isinstance(x, list | tuple) and not x else x)
    if keys.ndim != 1:
        raise ValueError(f"sumac.bincount: x has {keys.ndim} axes; it must have 1")
    if KINDS[keys.dtype] >= REAL:
        raise TypeError(f"sumac.bincount: x holds {keys.dtype}; it must hold integers")
    return contiguous(keys, "int32" if keys.itemsize < 4 else None)


def _weights(weights: Any, keys: Array) -> Array:
    values = take(weights)
    if KINDS[values.dtype] == COMPLEX:
        raise TypeError(f"sumac.bincount: weights holds {values.dtype}; it must be real")
    if values.shape != keys.shape:
        raise ValueError(f"sumac.bincount: x has the shape {keys.shape} and weights has {values.shape}")
    require_one_device("bincount", keys, values)
    return contiguous(values, "float32" if values.dtype == "float32" or values.itemsize <= 2 else "float64")


def _counts(keys: Array, length: int) -> Array:
    """A count is exact in any order, so the array's own library makes it."""
    library = keys.library
    if keys.size == 0:
        return take(library.from_host(np.zeros(length, np.int32), "int32", keys))
    if (lowest := extreme(keys, "min")) < 0:
        raise ValueError(f"sumac.bincount: x holds {lowest}; it must hold nothing negative")
    with library.scope(keys):
        signed = contiguous(keys, "int64") if keys.dtype[0] == "u" else keys
        return take(library.xp.bincount(signed.source, minlength=length))


def _start_weighted(context: Context, keys: Array, weights: Array, length: int) -> Pending:
    pending = Pending(context, "bincount", keys, (length,), keys.library.representable("float64"), "float64")
    pending.call = context.caller.keyed_sums(weights, keys, length, pending.into)
    return pending


def start_bincount(context: Context, x: Any, weights: Any, minlength: int) -> Pending:
    keys = _keys(x)
    values = None if weights is None else _weights(weights, keys)
    length = operator.index(minlength)
    if length < 0:
        raise ValueError(f"sumac.bincount: minlength is {length}; it must not be negative")
    if values is not None and context.is_global:
        return _start_weighted(context, keys, values, length)
    if values is not None and length != 0 and not context.deferred:
        # The keys are usually below minlength, which spares a pass to find the largest.
        with suppress(ValueError):
            pending = _start_weighted(context, keys, values, length)
            pending.call.wait()
            return pending

    if keys.size != 0 and (values is not None or context.is_global or keys.dtype == "uint64"):
        needed = extreme(keys, "max") + 1
        if context.is_global and needed > length:
            raise ValueError(f"sumac.bincount: x holds {needed - 1}; over ranks, every key must be below minlength")
        if needed > 2**53:
            raise ValueError(f"sumac.bincount: no memory holds {needed} results")
        length = max(length, needed)
    if values is not None:
        return _start_weighted(context, keys, values, length)
    counts = _counts(keys, length)
    pending = Pending(context, "bincount", keys, counts.shape, keys.library.representable("int64"), "int64")
    pending.call = context.caller.sum_over("bincount", counts, None, None, (), False, True, "int64", pending.into)
    return pending
