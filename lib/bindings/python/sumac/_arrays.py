"""Views a caller's array through its library, and copies one that a kernel cannot take as it is."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Array
from ._libraries import CPU, NUMPY, CuPy, Jax, Library, Torch

_BY_TYPE: dict[type, Library] = {np.ndarray: NUMPY}


def _find_library(array: Any) -> Library | None:
    torch, cupy, jax = (sys.modules.get(name) for name in ("torch", "cupy", "jax"))
    if torch is not None and isinstance(array, torch.Tensor):
        if type(array).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
            raise TypeError(f"sumac: a {type(array).__name__} is not a plain tensor")
        return Torch(torch)
    if cupy is not None and isinstance(array, cupy.ndarray):
        return CuPy(cupy)
    if jax is not None and isinstance(array, jax.Array):
        return Jax(jax)
    return None


def _refuse_hidden_meaning(array: Any) -> None:
    """Raises for what `numpy.asarray` would strip of a mask or of units, even within lists."""
    kinds = set(map(type, array)) if isinstance(array, list | tuple) else {type(array)}
    for kind in kinds:
        if issubclass(kind, np.ndarray) and kind is not np.ndarray:
            if issubclass(kind, np.ma.MaskedArray):
                raise TypeError("sumac: masked arrays are not supported; pass a.data, and where=~a.mask")
            if kind.__array_ufunc__ is not np.ndarray.__array_ufunc__:
                raise TypeError(f"sumac: a {kind.__name__} has arithmetic of its own; pass a plain array")
    if isinstance(array, list | tuple) and any(issubclass(kind, list | tuple) for kind in kinds):
        for item in array:
            _refuse_hidden_meaning(item)


def take(array: Any) -> Array:
    """Views an array of any of the libraries, or whatever else NumPy can make one of."""
    library = _BY_TYPE.get(type(array))
    if library is None:
        library = _find_library(array)
        if library is None:
            if isinstance(array, Array):
                return array
            # Dask's own conversion would drop a mask.
            if hasattr(array, "__dask_graph__"):
                array = array.compute()
            converted = np.asarray(array)
            _refuse_hidden_meaning(array)
            return NUMPY.view(converted)
        _BY_TYPE[type(array)] = library
    return library.view(array)


def contiguous(array: Array, dtype: str | None = None) -> Array:
    """`array` itself if it is aligned, native, in C's order and of `dtype`, and otherwise such a copy."""
    if dtype in (None, array.dtype) and array.is_native and array.is_contiguous:
        return array
    with array.library.scope(array):
        return array.library.view(array.library.cast(array.source, dtype or array.dtype))


def on_host(values: Any) -> NDArray[Any]:
    """A small argument, such as a list of labels, as a NumPy array."""
    array = take(values)
    return array.library.to_host((contiguous(array, "float32") if array.dtype == "bfloat16" else array).source)


def require_one_device(call: str, first: Array, second: Array) -> None:
    if first.device != second.device:
        one, other = ("the CPU" if each.device == CPU else f"GPU {each.device}" for each in (first, second))
        raise ValueError(f"sumac.{call}: one array is on {one} and another on {other}")
