"""`block_dot` and `gram`, on lists of vectors."""

from functools import reduce
from typing import Any

from ._arrays import contiguous, take
from ._core import Array
from ._results import Context, Pending
from ._types import COMPLEX, KINDS, REAL, promoted


def _vectors(name: str, label: str, given: Any) -> list[Array]:
    """One matrix whose rows are the vectors, or else the vectors."""
    is_sequence = isinstance(given, list | tuple)
    arrays = [take(each) for each in given] if is_sequence else [take(given)]
    if not arrays or any(each.ndim != (1 if is_sequence else 2) for each in arrays):
        raise ValueError(f"sumac.{name}: {label} must be a matrix, or a list of one or more vectors")
    return arrays


def _with_rows(array: Array, dtype: str) -> Array:
    has_rows = array.shape[-1] <= 1 or array.strides[-1] == array.itemsize
    return array if array.dtype == dtype and array.is_native and has_rows else contiguous(array, dtype)


def start_block_dot(context: Context, name: str, xs: Any, ys: Any) -> Pending:
    """`name` is "block_dot", or "gram", which has no `ys`."""
    left = _vectors(name, "xs", xs)
    right = [] if name == "gram" else _vectors(name, "ys", ys)
    dtype = reduce(promoted, {each.dtype for each in left + right})
    if KINDS[dtype] < REAL:
        raise TypeError(f"sumac.{name}: the vectors hold {dtype}; they must be floating-point")
    dtype = promoted(dtype, "float32")
    left, right = ([_with_rows(each, dtype) for each in arrays] for arrays in (left, right))
    shape = tuple(arrays[0].shape[0] if arrays[0].ndim == 2 else len(arrays) for arrays in (left, right or left))
    computed = "complex128" if KINDS[dtype] == COMPLEX else "float64"
    pending = Pending(context, name, left[0], shape, left[0].library.representable(computed), computed)
    pending.call = context.caller.block_dot(left, right, pending.into)
    return pending
