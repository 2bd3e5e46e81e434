"""What Sumac needs of each array library. It imports none but NumPy: an array's own library is already there."""

from abc import ABC, abstractmethod
from contextlib import nullcontext
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Array
from ._types import KINDS, PARTS

CPU = -1
LEGACY_STREAM = 1
Shape = tuple[int, ...]
_CONVERTER = _core.Caller(_core.Accuracy.double_precision, 0, None, None)


class Library(ABC):
    # Whether a kernel can leave one number in a new array sooner than the host can.
    takes_scalars_on_gpu = False

    def __init__(self, module: Any) -> None:
        self.xp = module

    @abstractmethod
    def view(self, array: Any) -> Array:
        """The memory of `array`, and the stream on which it is ready."""

    @abstractmethod
    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        """Memory for a result, on the device of `like`."""

    @abstractmethod
    def from_host(self, values: NDArray[Any], dtype: str, like: Array) -> Any:
        """An array with the bits of `values`, on the device of `like`."""

    @abstractmethod
    def cast(self, array: Any, dtype: str) -> Any:
        """`array` with elements of `dtype`, in C's order. It may be `array` itself."""

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array)

    def conditions(self, like: Array) -> object:
        """All else that a result of `empty` depends on."""
        return like.device, like.stream

    def filled(self, result: Array, like: Array) -> Any:
        """The array that `empty` began, once it has been written."""
        return result.source

    def synchronize(self, like: Array) -> None:
        """Waits for the library's own work on the current stream, unless it orders that with all others itself."""

    def representable(self, dtype: str) -> str:
        """The type that a result of `dtype` has."""
        return dtype

    def comparable(self, numbers: Any) -> Any:
        """The same real numbers, in a type that the library can compare and search."""
        return numbers

    def nonzero(self, floats: Any) -> Any:
        return floats != 0

    def prepare_write(self, call: str, array: Any) -> None:
        """Raises unless Sumac may change `array`."""

    def scope(self, like: Array) -> Any:
        """A context in which the library works on the device of `like`, with all the types."""
        return nullcontext()


# For each of NumPy's own types, its name and whether it is byte-swapped.
_BUFFER_TYPES = {np.dtype(name).newbyteorder(): (name, True) for name in KINDS if name != "bfloat16"}
_BUFFER_TYPES |= {np.dtype(name): (name, False) for name in KINDS if name != "bfloat16"}


def _view_buffer(array: Any, library: Library) -> Array:
    try:
        name, is_swapped = _BUFFER_TYPES[array.dtype]
    except KeyError:
        if array.dtype.name != "bfloat16":
            raise TypeError(
                f"sumac: an argument has elements of type {array.dtype}; they must be numbers of up to 64 bits a part"
            ) from None
        return _core.from_buffer(array, library, array.view(np.uint16), "bfloat16", not array.dtype.isnative)
    return _core.from_buffer(array, library, array, name, is_swapped)


class NumPy(Library):
    def view(self, array: Any) -> Array:
        return _view_buffer(np.asarray(array), self)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        return self.view(np.empty(shape, dtype))

    def from_host(self, values: NDArray[Any], dtype: str, like: Array) -> Any:
        return (values.view(dtype) if dtype == "bfloat16" else values)[()]

    def cast(self, array: Any, dtype: str) -> Any:
        return np.require(array, dtype, ["C", "A"])

    def prepare_write(self, call: str, array: Any) -> None:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"sumac.{call}: it cannot write to a {type(array).__name__}")
        if not array.flags.writeable:
            raise ValueError(f"sumac.{call}: the array to be written is read-only")


class Torch(Library):
    takes_scalars_on_gpu = True

    def __init__(self, torch: Any) -> None:
        super().__init__(torch)
        self._types = {name: getattr(torch, name, None) for name in KINDS}
        # Tensor.__dlpack__ and torch.cuda.current_stream each take about as long as a short sum.
        self._export = torch.utils.dlpack.to_dlpack
        self._stream: Any = getattr(torch._C, "_cuda_getCurrentRawStream", None)

    def view(self, array: Any) -> Array:
        if array.requires_grad and self.xp.is_grad_enabled():
            raise ValueError("sumac: the tensor requires gradients, which a sum would lose; detach it first")
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        try:
            capsule = self._export(array)
        except (BufferError, RuntimeError, ValueError) as error:
            raise TypeError(f"sumac: the tensor is not a plain, strided one: {error}") from None
        return _core.from_dlpack(array, self, capsule, self._stream(array.get_device()) if array.is_cuda else 0, None)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        result = self.xp.empty(size=shape, dtype=self._types[dtype], device=like.source.device)
        return _core.from_dlpack(result, self, self._export(result), like.stream, None)

    def conditions(self, like: Array) -> object:
        return like.device, like.stream, self.xp.is_inference_mode_enabled()

    def from_host(self, values: NDArray[Any], dtype: str, like: Array) -> Any:
        result = self.xp.from_numpy(values).view(self._types[dtype])
        if like.device == CPU:
            return result
        if values.ndim == 0 and dtype != "uint64":
            # A copy would wait for all the work on the stream.
            return self.xp.full((), result.item(), dtype=result.dtype, device=like.source.device)
        return result.to(like.source.device)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.to(self._types[dtype]).contiguous()

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.numpy(force=True))

    def synchronize(self, like: Array) -> None:
        if like.device != CPU:
            self.xp.cuda.current_stream(like.device).synchronize()

    def comparable(self, numbers: Any) -> Any:
        if numbers.dtype.is_signed or numbers.dtype.itemsize == 1:
            return numbers
        signed = numbers.to(self.xp.int64)
        if numbers.dtype.itemsize == 8 and bool((signed < 0).any()):
            raise ValueError("sumac: PyTorch cannot compare integers of 2^63 or more")
        return signed

    def prepare_write(self, call: str, array: Any) -> None:
        if array.is_conj() or array.is_neg():
            raise ValueError(f"sumac.{call}: the tensor to be written is a lazy conjugate or negative")
        # Autograd then refuses to use the old values, if it has saved the tensor.
        self.xp.autograd.graph.increment_version(array)


class CuPy(Library):
    takes_scalars_on_gpu = True

    def view(self, array: Any) -> Array:
        # DLPack has no byte order, and counts strides in elements.
        if not array.dtype.isnative:
            raise TypeError("sumac: a byte-swapped array on a GPU is not supported")
        if not array.flags.c_contiguous and any(stride % array.itemsize for stride in array.strides):
            raise ValueError("sumac: the strides of an array on a GPU must be whole elements")
        stream = self.xp.cuda.get_current_stream(array.device.id)
        try:
            capsule = array.__dlpack__(stream=-1)
        except BufferError:
            raise TypeError(f"sumac: elements of type {array.dtype} are not supported") from None
        return _core.from_dlpack(array, self, capsule, stream.ptr, stream)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        with self.scope(like):
            result = self.xp.empty(shape, dtype)
            return _core.from_dlpack(result, self, result.__dlpack__(stream=-1), like.stream, None)

    def from_host(self, values: NDArray[Any], dtype: str, like: Array) -> Any:
        with self.scope(like):
            return self.xp.asarray(values.view(dtype))

    def cast(self, array: Any, dtype: str) -> Any:
        source = self.view(array)
        if source.dtype in ("bfloat16", "float32", "complex64") and dtype != source.dtype:
            # CuPy would flush their subnormals. A sum of one term is a conversion too.
            wide = self.empty(source.shape, dtype if source.dtype in PARTS else PARTS.get(dtype, dtype), source)
            _CONVERTER.sum_over("cast", source, None, None, (), False, True, wide.dtype, wide)
            array = wide.source
        return array.astype(dtype, order="C", copy=False)

    def nonzero(self, floats: Any) -> Any:
        # By their bits, for the same reason.
        return floats.view(f"u{floats.itemsize}") << 1 != 0

    def comparable(self, numbers: Any) -> Any:
        return self.cast(numbers, "float64") if numbers.dtype.name in ("bfloat16", "float32") else numbers

    def to_host(self, array: Any) -> NDArray[Any]:
        return np.asarray(array.get())

    def synchronize(self, like: Array) -> None:
        self.xp.cuda.get_current_stream(like.device).synchronize()

    def scope(self, like: Array) -> Any:
        return self.xp.cuda.Device(like.device)


class Jax(Library):
    def __init__(self, jax: Any) -> None:
        super().__init__(jax.numpy)
        self._jax = jax
        self._on_host = cache(lambda device: JaxOnHost(jax, device))

    def view(self, array: Any) -> Array:
        if isinstance(array, self._jax.core.Tracer):
            raise TypeError("sumac: a traced value has no elements; call Sumac outside jit, vmap and grad")
        if str(array.dtype) not in KINDS:
            raise TypeError(f"sumac: elements of type {array.dtype} are not supported")
        if len(array.devices()) != 1:
            raise ValueError("sumac: the array is on several devices")
        (device,) = array.devices()
        if device.platform == "cpu":
            return self._on_host(device).view(array)
        # In a forked child, JAX itself could hang.
        _core.require_gpu(device.local_hardware_id)
        return _core.from_dlpack(array, self, array.__dlpack__(stream=LEGACY_STREAM), LEGACY_STREAM, None)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        # JAX's own arrays must never change.
        result = _core.device_array(like.device, shape, dtype)
        return _core.from_dlpack(result, self, result.__dlpack__(), LEGACY_STREAM, None)

    def filled(self, result: Array, like: Array) -> Any:
        if result.size == 0:
            return self.from_host(np.empty(result.shape, result.dtype), result.dtype, like)
        is_own = isinstance(result.source, self._jax.Array)
        return result.source if is_own else self._jax.dlpack.from_dlpack(result.source)

    def from_host(self, values: NDArray[Any], dtype: str, like: Array) -> Any:
        return self._jax.device_put(values.view(dtype), like.source.device)

    def cast(self, array: Any, dtype: str) -> Any:
        return array.astype(dtype)

    def representable(self, dtype: str) -> str:
        return str(self._jax.dtypes.canonicalize_dtype(dtype))

    def prepare_write(self, call: str, array: Any) -> None:
        raise TypeError(f"sumac.{call}: a JAX array cannot be written")

    def scope(self, like: Array) -> Any:
        return self._jax.enable_x64(True)


class JaxOnHost(Jax):
    """Until a result is made, its arrays are NumPy's views of them. JAX's arithmetic here would flush subnormals."""

    def __init__(self, jax: Any, device: Any) -> None:
        super().__init__(jax)
        self.xp = np
        self._device = device

    def view(self, array: Any) -> Array:
        return _view_buffer(np.asarray(array), self)

    def empty(self, shape: Shape, dtype: str, like: Array) -> Array:
        return self.view(np.empty(shape, dtype))

    def filled(self, result: Array, like: Array) -> Any:
        return self.from_host(result.source, result.dtype, like)

    def from_host(self, values: NDArray[Any], dtype: str, like: Array) -> Any:
        return self._jax.device_put(values.view(dtype), self._device)

    def cast(self, array: Any, dtype: str) -> Any:
        return NUMPY.cast(array, dtype)


NUMPY = NumPy(np)
