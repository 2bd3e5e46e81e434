"""Gives labels and fields the ranks, layouts and numbers that the library's labeling and measures take."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import contiguous, on_host, take
from ._core import Array
from ._keys import extreme
from ._libraries import Shape
from ._types import COMPLEX, KINDS, REAL

MOST_AXES = 4


def lattice_axes(call: str, shape: Shape) -> list[int]:
    """The 1 to 4 axes that the library sees. It may leave out those of extent 1, and -1 is a new one."""
    axes = [k for k, n in enumerate(shape) if n != 1 or len(shape) <= MOST_AXES]
    if len(axes) > MOST_AXES:
        raise ValueError(f"sumac.ndimage.{call}: the shape is {shape}; at most {MOST_AXES} axes may be longer than 1")
    return axes or [-1]


def lattice(array: Array, axes: list[int], dtype: str | None = None) -> Array:
    """`array` along `axes`, with its rows in order. It is copied only if it has another layout or type."""
    view = array.arranged(axes)
    if dtype in (None, array.dtype) and array.is_native and view.has_ordered_rows:
        return view
    return contiguous(array, dtype).arranged(axes)


def field_type(array: Array) -> str:
    """A type that the measures take, and that holds the elements of `array` as well as SciPy's doubles do."""
    if KINDS[array.dtype] >= REAL:
        return "float32" if array.itemsize == 2 else array.dtype
    return "float64" if array.itemsize == 8 else "uint8" if array.dtype == "bool" else array.dtype


def broadcast(first: Array, second: Array) -> tuple[Array, Array]:
    shape = np.broadcast_shapes(first.shape, second.shape)

    def spread(x: Array) -> Array:
        with x.library.scope(x):
            return x if x.shape == shape else x.library.view(x.library.xp.broadcast_to(x.source, shape))

    return spread(first), spread(second)


class Clusters(NamedTuple):
    numbers: Array  # from 0 to `highest` for each site, where 0 is in no cluster
    highest: int
    wanted: NDArray[np.intp]  # the number for each label of an index, or 0 if no site can have it


def _held_by(dtype: str, index: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """The labels of `index` in `dtype`, and which of them that can hold."""
    with np.errstate(all="ignore"):
        held = index.astype(dtype)
        return held, np.asarray(held == index)


def number_clusters(call: str, labels: Array, index: Any) -> Clusters:
    """Numbers the sites that have the labels of `index`, which may be any numbers at all."""
    index = on_host(index)
    if index.dtype.kind not in "biuf" or KINDS[labels.dtype] == COMPLEX:
        raise TypeError(f"sumac.ndimage.{call}: the labels and the index must be real")
    library, xp = labels.library, labels.library.xp
    if labels.size == 0 or index.size == 0:
        return Clusters(labels, 0, np.zeros(index.shape, np.intp))
    if labels.itemsize < 4:
        labels = contiguous(labels, "int32" if KINDS[labels.dtype] < REAL else "float32")
    labels = take(library.comparable(labels.source))
    held, fits = _held_by(labels.dtype, index)

    if KINDS[labels.dtype] < REAL:
        low, high = extreme(labels, "min"), extreme(labels, "max")
        # Labels that lie close together need no search, and those from `label` need no change.
        if high - low <= min(labels.size + index.size, 2**30):
            fits = fits & (held >= low) & (held <= high)
            if low in (0, 1) and not (fits & (held == 0)).any():
                return Clusters(labels, high, np.where(fits, held, 0).astype(np.intp))
            places = np.where(fits, held, low) - held.dtype.type(low)
            numbers = take(labels.source - low + 1)
            return Clusters(numbers, high - low + 1, np.where(fits, places.astype(np.intp) + 1, 0))

    distinct = np.unique(held[fits])
    if distinct.size == 0:
        return Clusters(labels, 0, np.zeros(index.shape, np.intp))
    table, sites = take(library.from_host(distinct, labels.dtype, labels)).source, contiguous(labels).source
    places = xp.clip(xp.searchsorted(table, sites), 0, distinct.size - 1)
    numbers = take(xp.where(table[places] == sites, places + 1, 0))
    return Clusters(numbers, distinct.size, np.where(fits, np.searchsorted(distinct, held) + 1, 0))
