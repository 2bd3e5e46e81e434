"""Labels the clusters of an array, and measures them. The calls follow those of `scipy.ndimage`.

An array may have at most 4 axes that are longer than 1, and fewer than 2^31 elements.
"""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import contiguous, on_host, require_one_device, take
from ._axes import start_sum
from ._core import Array
from ._keys import extreme
from ._lattices import MOST_AXES, broadcast, field_type, lattice, lattice_axes, number_clusters
from ._results import EXACT, delivered, host_values
from ._types import COMPLEX, KINDS, REAL, type_name

__all__ = ["center_of_mass", "find_objects", "label", "sum_labels"]


def _structure(structure: Any, ndim: int, axes: list[int]) -> bytes | None:
    if structure is None:
        return None
    cells = on_host(structure).astype(bool)
    if cells.ndim != ndim:
        raise RuntimeError(f"sumac.ndimage.label: structure has {cells.ndim} axes and input has {ndim}")
    if any(n != 3 for n in cells.shape):
        raise ValueError(f"sumac.ndimage.label: structure has the shape {cells.shape}; each extent must be 3")
    if not np.array_equal(cells, np.flip(cells)):
        raise ValueError("sumac.ndimage.label: structure is not symmetric through its centre")
    return None if axes == [-1] else cells[tuple(slice(None) if k in axes else 1 for k in range(ndim))].tobytes()


def _most_labels(dtype: str) -> int:
    if KINDS[dtype] < REAL:
        return 1 if dtype == "bool" else int(np.iinfo(dtype).max)
    return 2**8 if dtype == "bfloat16" else 2 << int(np.finfo(dtype).nmant)


def label(input: Any, structure: Any = None, output: Any = None) -> Any:
    """Numbers the clusters of non-zero elements from 1, in the order of their first elements.

    `structure` has extents of 3, and says which neighbours are joined; by default, those that share a face.
    It returns the labels and their count. `output` is their type, which is int32 by default; or it is an array to
    hold them, and then the count alone is returned.

    >>> labels, count = sumac.ndimage.label([[1, 1, 0], [0, 0, 1]])
    >>> labels.tolist(), count
    ([[1, 1, 0], [0, 0, 2]], 2)
    >>> sumac.ndimage.label([[1, 1, 0], [0, 0, 1]], np.ones((3, 3)))[1]
    1
    """
    like = sites = take(input)
    library, shape = like.library, like.shape
    if KINDS[sites.dtype] == COMPLEX:
        raise TypeError("sumac.ndimage.label: Complex type not supported")
    if sites.size >= 2**31:
        raise ValueError(f"sumac.ndimage.label: input has {sites.size} elements; it must have fewer than 2^31")
    axes = lattice_axes("label", shape) if sites.size != 0 else [-1]
    cells = _structure(structure, len(shape), axes)

    given = take(output) if hasattr(output, "__dlpack__") and not isinstance(output, type) else None
    if given is None:
        dtype = "int32" if output is None else library.representable(type_name("ndimage.label", output))
    else:
        dtype = given.dtype
        given.library.prepare_write("ndimage.label", output)
        require_one_device("ndimage.label", sites, given)
        if given.shape != shape:
            raise ValueError(f"sumac.ndimage.label: output has the shape {given.shape} and input has {shape}")
        like, library = given, given.library

    with library.scope(like):
        is_direct = given is not None and dtype in ("int32", "uint32") and given.is_native
        is_direct = is_direct and like.arranged(axes).has_ordered_rows and not like.may_overlap(sites)
        labels = like if is_direct else library.empty(shape, "int32", like)
        count = 0
        if sites.size != 0:
            if KINDS[sites.dtype] == REAL:
                sites = take(sites.library.nonzero(sites.source))
            count = EXACT.caller.label(lattice(sites, axes), labels.arranged(axes), cells).int64()
        if is_direct:
            return count
        if count > _most_labels(dtype):
            raise RuntimeError(f"sumac.ndimage.label: insufficient bit-depth in {dtype} for {count} labels")
        if given is None:
            result = library.filled(labels, like)
            if dtype != "int32":
                result = library.filled(contiguous(take(result), dtype), like)
        else:
            output[...] = labels.source
        if given is not None or dtype != "int32":
            library.synchronize(like)
        return (result, count) if given is None else count


def find_objects(input: Any, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """The slices of the smallest box round each label from 1 to `max_label`, or None for one that is absent.

    By default `max_label` is the largest label.

    >>> sumac.ndimage.find_objects([[1, 1, 0], [0, 0, 3]])
    [(slice(0, 1, None), slice(0, 2, None)), None, (slice(1, 2, None), slice(2, 3, None))]
    """
    labels = take(input)
    if KINDS[labels.dtype] >= REAL:
        raise TypeError(f"sumac.ndimage.find_objects: input holds {labels.dtype}; it must hold integers")
    count = operator.index(max_label)
    if labels.size == 0:
        if count < 1:
            raise ValueError("sumac.ndimage.find_objects: an empty input has no largest label")
        return [None] * count
    axes = lattice_axes("find_objects", labels.shape)
    with labels.library.scope(labels):
        low, high = extreme(labels, "min"), extreme(labels, "max")
        count = count if count >= 1 else max(high, 0)
        present = max(min(count, high), 0)
        if present >= 2**31:
            raise ValueError(f"sumac.ndimage.find_objects: the label {present} is not below 2^31")
        if low < 0 or high > present:
            values = labels.library.comparable(labels.source)
            labels = take(labels.library.xp.where((values > 0) & (values <= present), values, 0))
        call = EXACT.caller.measure("ndimage.find_objects", lattice(labels, axes, "int32"), present, None, False)

    rank = (len(axes),)
    record = np.dtype([("size", "i8"), ("begin", "i4", rank), ("end", "i4", rank), ("centroid", "f8", rank)])
    shapes = host_values(call, record)
    places = np.flatnonzero(shapes["size"])
    begins, ends = (shapes[name][places].T.tolist() for name in ("begin", "end"))
    slices = {k: map(slice, begin, end) for k, begin, end in zip(axes, begins, ends, strict=True)}
    columns = [slices.get(k, [slice(0, 1)] * places.size) for k in range(labels.ndim)]
    boxes: list[tuple[slice, ...] | None] = [None] * count
    for place, *box in zip(places.tolist(), *columns, strict=True):
        boxes[place] = tuple(box)
    return boxes


def _operands(call: str, input: Any, labels: Any) -> tuple[Array, Array]:
    field, sites = take(input), take(labels)
    require_one_device(f"ndimage.{call}", field, sites)
    return broadcast(field, sites)


def _chosen(labels: Array, index: Any) -> Array:
    """The mask of one label, or with no index of all that are positive."""
    with labels.library.scope(labels):
        values = labels.library.comparable(labels.source)
        if index is None:
            return take(values > 0)
        wanted, dtype = on_host(index).item(), take(values).dtype
        if KINDS[dtype] >= REAL:
            # As in NumPy, the label is rounded to the array's own type, even where that has been widened.
            return take(values == (np.float32(wanted).item() if labels.dtype == "float32" else wanted))
        # PyTorch and JAX would wrap a label that the type cannot hold, and compare with a float in 32 bits.
        low, high = (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        return take(values == int(wanted) if low <= wanted <= high and wanted % 1 == 0 else (values > 0) & (values < 0))


def _centroid(field: Array, mask: Array | None) -> tuple[float, ...]:
    """That of one cluster, from a sum of the weights and a dot with the coordinates along each axis."""
    name, dtype = "ndimage.center_of_mass", "float64" if KINDS[field.dtype] == REAL else "int64"
    factors: list[Array | None] = [None]
    with field.library.scope(field):
        for k, extent in enumerate(field.shape):
            coordinates = take(field.library.from_host(np.arange(extent, dtype=dtype), dtype, field))
            factors.append(coordinates.arranged([0 if axis == k else -1 for axis in range(field.ndim)]))
    calls = [EXACT.caller.sum_over(name, field, y, mask, None, False, True, "float64", None) for y in factors]
    weight, *moments = (call.float64() for call in calls)
    with np.errstate(all="ignore"):
        return tuple(np.divide(moments, weight).tolist())


def _measured(call: str, field: Array, labels: Array, index: Any, weighs: bool) -> NDArray[Any]:
    """The sum of `field` for each label of `index`, or if it `weighs` the centroid, along one more axis."""
    shape = field.shape
    clusters = number_clusters(call, labels, index)
    numbers = clusters.numbers
    if clusters.highest == 0:
        width = (len(shape),) if weighs else ()
        return np.full(
            clusters.wanted.shape + width, np.nan if weighs else 0j if KINDS[field.dtype] == COMPLEX else 0.0
        )
    if not weighs and len(shape) > MOST_AXES:
        field, numbers = (take(contiguous(each).source.reshape(-1)) for each in (field, numbers))
    axes = lattice_axes(call, field.shape)
    field = lattice(field, axes, field_type(field))
    started = EXACT.caller.measure(f"ndimage.{call}", lattice(numbers, axes, "int32"), clusters.highest, field, weighs)
    if weighs:
        found = host_values(started, "float64", (clusters.highest, len(axes)))
        # Along an axis of extent 1 a centroid is 0, unless there is none.
        rows = np.where(np.isfinite(found[:, :1]), np.zeros((1, len(shape))), np.nan)
        if shape and axes != [-1]:
            rows[:, axes] = found
        return np.asarray(np.concatenate([np.full((1, len(shape)), np.nan), rows])[clusters.wanted])
    kind = KINDS[field.dtype]
    sums = host_values(started, "complex128" if kind == COMPLEX else "float64" if kind == REAL else "int64")
    return np.asarray(np.concatenate([[0.0], sums])[clusters.wanted])


def sum_labels(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The true sum of `input` over each label of `index`, rounded once to a double.

    With one label, or with no `index` and so over all that are positive, the sum has the type of `sumac.sum`'s.

    >>> sumac.ndimage.sum_labels([1e100, 1.0, -1e100, 7.0], [1, 1, 1, 2], [1, 2, 3])
    array([1., 7., 0.])
    """
    if labels is None:
        return start_sum(EXACT, "sum", input, None, None, False, True).result()
    field, sites = _operands("sum_labels", input, labels)
    if index is None or on_host(index).ndim == 0:
        return start_sum(EXACT, "sum", field, None, None, False, _chosen(sites, index)).result()
    with sites.library.scope(sites):
        sums = _measured("sum_labels", field, sites, index, False)
    return delivered("ndimage.sum_labels", sums, sums.dtype.name, field)


def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The centroid of each label of `index`, with `input` as the weights, as a list of tuples of floats.

    With one label, or with no `index` and so for all that are positive, it is one tuple. The sums behind it are exact.

    >>> sumac.ndimage.center_of_mass([[1, 3], [0, 2]], [[1, 1], [0, 2]], [1, 2])
    [(0.0, 0.75), (1.0, 1.0)]
    """
    field = take(input)
    if KINDS[field.dtype] == COMPLEX:
        raise TypeError("sumac.ndimage.center_of_mass: Complex type not supported")
    if labels is None:
        return _centroid(field, None)
    field, sites = _operands("center_of_mass", field, labels)
    if index is None or on_host(index).ndim == 0:
        return _centroid(field, _chosen(sites, index))
    with field.library.scope(field):
        centroids = _measured("center_of_mass", field, sites, index, True)
    if centroids.ndim != 2:
        raise ValueError("sumac.ndimage.center_of_mass: index must be one label, or a list of them")
    return [tuple(row) for row in centroids.tolist()]
