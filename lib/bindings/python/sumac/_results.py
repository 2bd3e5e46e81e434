"""Decides where a call's results go, and makes the caller's kind of array of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Array
from ._libraries import CPU, NUMPY, Library, Shape
from ._types import ON_HOST

Accuracy = Literal["exact", "double_double", "double_precision"]


def require_accuracy(accuracy: Accuracy) -> None:
    if accuracy not in get_args(Accuracy):
        raise ValueError(f"sumac: the accuracy is {accuracy!r}; it must be one of {get_args(Accuracy)}")


class Context:
    """The options of a call. If it is `deferred`, its caller gets a future."""

    __slots__ = ("caller", "deferred", "is_global")

    def __init__(
        self,
        accuracy: Accuracy,
        threads: int = 0,
        communicator: Any = None,
        deadline: float | None = None,
        deferred: bool = False,
    ) -> None:
        require_accuracy(accuracy)
        self.caller = _core.Caller(_core.Accuracy[accuracy], threads, communicator, deadline)
        self.deferred = deferred
        self.is_global = communicator is not None

    @contextmanager
    def taking_part(self, name: str) -> Iterator[None]:
        """Spans a call. If that raises before this rank has taken part, the other ranks are told, and do not wait."""
        calls = self.caller.calls
        try:
            yield
        except BaseException:
            if self.is_global and self.caller.calls == calls:
                self.caller.refuse(name)
            raise


class _Contexts(dict[Accuracy, Context]):
    def __missing__(self, accuracy: Accuracy) -> Context:
        return self.setdefault(accuracy, Context(accuracy))


# Those of the calls that wait.
CONTEXTS = _Contexts()
EXACT = CONTEXTS["exact"]


def host_values(call: _core.Future, dtype: Any, shape: Shape = (-1,)) -> NDArray[Any]:
    """Waits for results that go to the host."""
    return np.frombuffer(call.data(), ON_HOST.get(dtype, dtype)).reshape(shape)


def narrowed(name: str, values: NDArray[Any], dtype: str) -> NDArray[Any]:
    """Converts results to `dtype`. Floats round to nearest, unsigned integers wrap, and signed ones must fit."""
    if dtype == "bfloat16":
        # A sum of one term is a conversion.
        call = EXACT.caller.sum_over(name, NUMPY.view(values), None, None, (), False, True, dtype, None)
        return host_values(call, dtype, values.shape)
    with np.errstate(over="ignore"):
        result = values.astype(dtype)
    if result.dtype.kind == "i" and not np.array_equal(result, values):
        raise OverflowError(f"sumac.{name}: a signed total does not fit {dtype}")
    return result


def delivered(name: str, values: NDArray[Any], dtype: str, like: Array) -> Any:
    """An array like `like`, of results that were made on the host."""
    dtype = like.library.representable(dtype)
    result = like.library.from_host(narrowed(name, values, dtype), dtype, like)
    like.library.synchronize(like)
    return result


# Allocating one number on a GPU takes a third as long as a short sum. So a call that waits for its kernel meanwhile
# allocates the next one's. There is one for each library and type, with the conditions under which it was made.
SPARE_SCALARS: dict[tuple[Library, str], tuple[object, Array]] = {}


def _gpu_scalar(dtype: str, like: Array) -> Array:
    library = like.library
    conditions, spare = SPARE_SCALARS.pop((library, dtype), (None, like))
    return spare if conditions == library.conditions(like) else library.empty((), dtype, like)


class Pending:
    """The results of one call: an array like `like`, of `shape` and `dtype`, which the library gives as `computed`.

    The call is started with `into`, and then stored in `call`. With no `into` the results come by way of the host.
    Those of a global call do, so that neither the caller nor its stream waits for the other ranks.
    """

    __slots__ = ("call", "computed", "deferred", "dtype", "into", "like", "name", "shape", "values")
    call: _core.Future

    def __init__(self, context: Context, name: str, like: Array, shape: Shape, dtype: str, computed: str) -> None:
        self.deferred = context.deferred
        self.name = name
        self.like = like
        self.shape = shape
        self.dtype = dtype
        self.computed = computed
        self.values: NDArray[Any] | None = None  # in place of the call's
        self.into: Array | None = None
        if computed == dtype and not context.is_global:
            if shape:
                self.into = like.library.empty(shape, dtype, like)
            elif not context.deferred and like.library.takes_scalars_on_gpu and like.device != CPU:
                self.into = _gpu_scalar(dtype, like)

    def on_host(self) -> NDArray[Any]:
        self.call.wait()
        values = host_values(self.call, self.computed, self.shape) if self.values is None else self.values
        return values if self.computed == self.dtype else narrowed(self.name, values, self.dtype)

    def result(self) -> Any:
        like, library = self.like, self.like.library
        if self.into is not None:
            if not self.shape:
                SPARE_SCALARS[library, self.dtype] = library.conditions(like), library.empty((), self.dtype, like)
            self.call.wait()
            return library.filled(self.into, like)
        if library is NUMPY and self.computed == self.dtype == "float64" and not self.shape and self.values is None:
            return np.float64(self.call.float64())
        result = library.from_host(self.on_host(), self.dtype, like)
        if not self.deferred:
            library.synchronize(like)
        return result

    def item(self) -> Any:
        """The one result, as a Python number."""
        if self.into is not None:
            return self.result().item()
        if self.dtype == self.computed == "float64" and not self.shape and self.values is None:
            return self.call.float64()
        values = self.on_host()
        if self.dtype == "bfloat16":
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.item()
