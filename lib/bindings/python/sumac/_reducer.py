"""The calls that return futures, on one rank or over many."""

import math
import operator
import time
from collections.abc import Callable, Generator, Iterable
from typing import Any

from ._axes import Axis, start_dot, start_norm, start_sum, start_vdot
from ._blocks import start_block_dot
from ._fusion import Assignment, Summation, start_fuse
from ._keys import start_bincount
from ._ranks import Ranks
from ._results import Accuracy, Context, Pending, require_accuracy

_DEADLINE = 1800.0


class Future:
    """A result that may still be on its way. It keeps its arrays alive, and may be dropped unread."""

    __slots__ = ("_pending", "_result")

    def __init__(self, pending: Pending) -> None:
        self._pending = pending
        self._result: Any = None

    def ready(self) -> bool:
        """Whether the call has ended. It does not wait."""
        return self._pending.call.wait_for(0)

    def result(self, timeout: float | None = None) -> Any:
        """Waits, and returns the array or raises the call's error. After `timeout` seconds it raises `TimeoutError`."""
        if timeout is not None and not self._pending.call.wait_for(timeout):
            raise TimeoutError(f"sumac.{self._pending.name}: the result was not ready within {timeout} s")
        if self._result is None:
            self._result = self._pending.result()
        return self._result

    def item(self) -> Any:
        """Waits, and returns the one result as a Python number. From a GPU, this is the fastest way to it."""
        return self._pending.item()

    def __await__(self) -> Generator[Any, None, Any]:
        import asyncio  # which takes longer to import than Sumac

        start = time.monotonic()
        while not self.ready():
            yield from asyncio.sleep(0 if time.monotonic() - start < 0.002 else 0.001).__await__()
        return self.result()


def _check_options(accuracy: Accuracy, threads: int, deadline: float | None) -> None:
    require_accuracy(accuracy)
    if not 0 <= operator.index(threads) <= 1024:
        raise ValueError(f"sumac.Reducer: threads is {threads}; it must be from 0 to 1024")
    if deadline is not None and not 0 < deadline < math.inf:
        raise ValueError(f"sumac.Reducer: the deadline is {deadline}; it must be above 0 and finite, or None")


class Reducer:
    """Has the calls of the package, each of which returns a `Future` and does not wait for the GPU.

    With an mpi4py communicator in `comm`, every sum is over all its ranks. They make the reducer together, and then
    the same calls in the same order. A rank that is silent for `deadline` seconds is a `RankError` on the others.
    `threads` bounds the threads of a call on the CPU, and 0 leaves that to `OMP_NUM_THREADS` or the number of cores.

    >>> future = sumac.Reducer().vdot([1.0, 2.0], [3.0, 4.0])
    >>> future.ready(), future.item()
    (True, 11.0)
    """

    __slots__ = ("__weakref__", "_context", "_local", "_ranks")

    def __init__(
        self, comm: Any = None, *, accuracy: Accuracy = "exact", threads: int = 0, deadline: float | None = _DEADLINE
    ) -> None:
        try:
            _check_options(accuracy, threads, deadline)
        except (TypeError, ValueError) as error:
            if comm is not None:
                Ranks(comm, _DEADLINE, error)
            raise
        self._local = self._context = Context(accuracy, threads, deferred=True)
        if comm is not None:
            self._ranks = Ranks(comm, deadline, None)
            self._context = Context(accuracy, threads, self._ranks.communicator, deadline, deferred=True)

    def __reduce__(self) -> Any:
        raise TypeError("sumac: a Reducer cannot be pickled or copied; make one in each process")

    def _start(self, name: str, start: Callable[..., Pending], *arguments: Any) -> Future:
        context = self._context
        if not context.is_global:
            return Future(start(context, *arguments))
        with context.taking_part(name):
            return Future(start(context, *arguments))

    def sum(self, a: Any, axis: Axis = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True) -> Future:
        """Starts `sumac.sum`."""
        return self._start("sum", start_sum, "sum", a, axis, dtype, keepdims, where)

    def mean(
        self, a: Any, axis: Axis = None, dtype: Any = None, *, keepdims: bool = False, where: Any = True
    ) -> Future:
        """Starts `sumac.mean`."""
        return self._start("mean", start_sum, "mean", a, axis, dtype, keepdims, where)

    def dot(self, a: Any, b: Any) -> Future:
        """Starts `sumac.dot`."""
        return self._start("dot", start_dot, a, b)

    def vdot(self, a: Any, b: Any) -> Future:
        """Starts `sumac.vdot`."""
        return self._start("vdot", start_vdot, a, b)

    def norm(self, x: Any, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> Future:
        """Starts `sumac.norm`. It waits unless that is of a whole, contiguous array of floats."""
        return self._start("norm", start_norm, x, ord, axis, keepdims)

    def bincount(self, x: Any, /, weights: Any = None, minlength: int = 0) -> Future:
        """Starts `sumac.bincount`, once it knows the largest key. Over ranks, that must be below `minlength`."""
        return self._start("bincount", start_bincount, x, weights, minlength)

    def block_dot(self, xs: Any, ys: Any) -> Future:
        """Starts `sumac.block_dot`."""
        return self._start("block_dot", start_block_dot, "block_dot", xs, ys)

    def gram(self, xs: Any) -> Future:
        """Starts `sumac.gram`."""
        return self._start("gram", start_block_dot, "gram", xs, None)

    def fuse(self, updates: Iterable[Assignment], sums: Iterable[Summation] = ()) -> Future:
        """Starts `sumac.fuse`. With no sums it stays on this rank."""
        if not (sums := list(sums)):
            return Future(start_fuse(self._local, updates, sums))
        return self._start("fuse", start_fuse, updates, sums)
