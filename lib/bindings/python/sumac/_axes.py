"""Turns NumPy's sums, means, dots and norms into the library's sums over axes."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import NDArray

from ._arrays import contiguous, take
from ._core import Array
from ._libraries import CPU, Shape
from ._results import EXACT, Context, Pending, host_values
from ._types import COMPLEX, KINDS, MEANS, PARTS, REAL, SUMS, computed_type, promoted, type_name

Axis = int | tuple[int, ...] | None


def _summed(x: Array, axis: Axis, keepdims: bool) -> tuple[Shape | None, Shape]:
    """The axes to sum over, or None for all, and the shape of the results."""
    if axis is None:
        return None, (1,) * x.ndim if keepdims else ()
    if isinstance(axis, bool):
        raise TypeError("sumac: an axis is an integer, and not a bool")
    shape = x.shape
    if isinstance(axis, int):
        k = normalize_axis_index(axis, len(shape))
        return (k,), shape[:k] + ((1,) if keepdims else ()) + shape[k + 1 :]
    axes = normalize_axis_tuple(axis, len(shape))
    return axes, tuple([1 if k in axes else n for k, n in enumerate(shape) if keepdims or k not in axes])


def _mask(name: str, where: Any, x: Array) -> Array:
    if isinstance(where, bool | np.bool_):
        where = x.library.from_host(np.array(where), "bool", x)
    mask = take(np.asarray(where, bool) if isinstance(where, list | tuple | int) else where)
    if mask.dtype != "bool":
        raise TypeError(f"sumac.{name}: where holds {mask.dtype}; it must hold bool")
    extra = x.ndim - mask.ndim
    if extra < 0 or any(m not in (1, n) for m, n in zip(mask.shape, x.shape[extra:], strict=True)):
        raise ValueError(f"sumac.{name}: where has the shape {mask.shape}, which does not broadcast to {x.shape}")
    return mask.arranged([-1] * extra + list(range(mask.ndim)))


def start_sum(context: Context, name: str, a: Any, axis: Axis, dtype: Any, keepdims: bool, where: Any) -> Pending:
    """`name` is "sum" or "mean"."""
    x = take(a)
    terms = x.dtype
    is_mean = name == "mean"
    if axis is not None and not is_mean and x.ndim == 0 and axis in (0, -1):
        axis = None
    axes, shape = _summed(x, axis, keepdims)
    mask = None if where is True else _mask(name, where, x)
    result = x.library.representable((MEANS if is_mean else SUMS)[terms] if dtype is None else type_name(name, dtype))
    if is_mean:
        if KINDS[result] < REAL:
            raise TypeError(f"sumac.mean: the result must be floating-point, and not {result}")
        if x.size == 0 and 0 not in shape and not context.is_global:
            warnings.warn("Mean of empty slice", RuntimeWarning, stacklevel=3)
    computed = computed_type(name, terms, result)
    pending = Pending(context, name, x, shape, result, computed)
    pending.call = context.caller.sum_over(name, x, None, mask, axes, is_mean, True, computed, pending.into)
    return pending


def total(integers: Array, dtype: str) -> Any:
    """The sum of an array of integers as a Python number, after a wait that Ctrl-C can end."""
    call = EXACT.caller.sum_over("sum", integers, None, None, None, False, True, dtype, None)
    return host_values(call, dtype).item()


def _factors(a: Any, b: Any) -> tuple[Array, Array, str]:
    """The two arrays, and the type of their product."""
    x, y = take(a), take(b)
    return x, y, promoted(x.dtype, y.dtype)


def _start_products(
    context: Context, name: str, x: Array, y: Array, axes: Shape | None, shape: Shape, terms: str
) -> Pending:
    result = x.library.representable(terms)
    computed = computed_type(name, terms, result)
    pending = Pending(context, name, x, shape, result, computed)
    pending.call = context.caller.sum_over(name, x, y, None, axes, False, name == "vdot", computed, pending.into)
    return pending


def start_dot(context: Context, a: Any, b: Any) -> Pending:
    x, y, terms = _factors(a, b)
    x_shape, y_shape = x.shape, y.shape
    x_kept, y_kept = list(range(len(x_shape))), list(range(len(y_shape)))
    x_summed, y_summed = [], []
    if x_shape and y_shape:
        x_summed, y_summed = [x_kept.pop()], [y_kept.pop(max(len(y_kept) - 2, 0))]
        if x_shape[-1] != y_shape[y_summed[0]]:
            raise ValueError(f"sumac.dot: the shapes {x_shape} and {y_shape} are not aligned")
    shape = tuple([x_shape[k] for k in x_kept] + [y_shape[k] for k in y_kept])
    if shape:
        x = x.arranged(x_kept + [-1] * len(y_kept) + x_summed)
        y = y.arranged([-1] * len(x_kept) + y_kept + y_summed)
    return _start_products(context, "dot", x, y, (len(shape),) if x_summed else (), shape, terms)


def _reshaped(x: Array, shape: Shape) -> Array:
    with x.library.scope(x):
        return x.library.view(x.library.xp.reshape(x.source, shape))


def start_vdot(context: Context, a: Any, b: Any) -> Pending:
    x, y, terms = _factors(a, b)
    if x.shape != y.shape:
        if x.size != y.size:
            raise ValueError(f"sumac.vdot: a has {x.size} elements and b has {y.size}")
        x, y = (_reshaped(x, y.shape), y) if x.is_contiguous else (x, _reshaped(y, x.shape))
    return _start_products(context, "vdot", x, y, None, (), terms)


def start_norm(context: Context, a: Any, order: Any, axis: Axis, keepdims: bool) -> Pending:
    x = take(a)
    axes, shape = _summed(x, axis, keepdims)
    count = x.ndim if axes is None else len(axes)
    if axes is not None and count not in (1, 2):
        raise ValueError(f"sumac.norm: a norm is over one axis, two or all, and not {count}")
    if order is not None and (order, count) not in ((2, 1), ("fro", 2)):
        raise ValueError(f"sumac.norm: ord is {order!r}; it must be None, 2 for a vector, or 'fro' for a matrix")
    result = x.library.representable(PARTS.get(x.dtype) or MEANS[x.dtype])

    # Ranks must take the same way, whatever their layouts.
    is_vector = count == x.ndim and KINDS[x.dtype] >= REAL and (context.is_global or (x.is_dense and x.is_native))

    def start_scaled() -> Pending:
        pending = Pending(context, "norm", x, shape, result, "float64")
        pending.call = context.caller.norm(x if x.is_dense and x.is_native else contiguous(x), pending.into)
        return pending

    # The scaled norm is right at any size, so the host need not wait and check it. A local call on the CPU has its
    # result at once, so it first tries a dot, which is several times faster there.
    if is_vector and (context.is_global or x.device != CPU):
        return start_scaled()

    pending = Pending(context, "norm", x, (), result, "")
    wide = "complex128" if KINDS[x.dtype] == COMPLEX else "float64"

    def roots(name: str, scaling: int) -> NDArray[np.float64]:
        pending.call = context.caller.squares(name, x, axes, scaling)
        return np.asarray(np.sqrt(host_values(pending.call, wide, shape).real))

    norms = roots("norm", 0)
    if x.dtype == wide:
        # Where the squares have left the range of doubles, a power of two brings them back. Each pass has a name of its
        # own, so that a rank which has dropped out cannot pair another call with it.
        passes = ("norm, scaled up", norms < 2.0**-450, 1), ("norm, scaled down", norms == math.inf, -1)
        for name, is_lost, scaling in passes:
            if is_lost.any():
                if is_vector:
                    return start_scaled()
                with np.errstate(all="ignore"), context.taking_part(name):
                    again = np.ldexp(roots(name, scaling), -600 * scaling)
                norms = np.where(is_lost & ~np.isnan(again), again, norms)
    pending.values = norms
    return pending
