"""Turns an mpi4py communicator into the library's."""

import os
import time
from typing import Any

import numpy as np

from ._core import RankError

# The buffers of collectives that were given up, to which MPI may yet write.
_ABANDONED: list[Any] = []


def _wait(request: Any, buffer: Any, deadline: float | None) -> None:
    start = time.monotonic()
    try:
        while not request.Test():
            if deadline is not None and time.monotonic() - start > deadline:
                raise RankError(f"sumac.Reducer: a rank was silent for {deadline} s")
            time.sleep(0)
    except BaseException:
        _ABANDONED.append((request, buffer))
        raise


class Ranks:
    """A copy of `comm`, so that reducers match in the order of their making, and not that of their first calls.

    A rank whose other arguments are bad takes part with that `failure`, and then all raise.
    """

    def __init__(self, comm: Any, deadline: float | None, failure: Exception | None) -> None:
        self._copy: Any = None
        self._process = os.getpid()
        from mpi4py import MPI

        if not isinstance(comm, MPI.Intracomm):
            raise TypeError(f"sumac.Reducer: comm must be an mpi4py Intracomm, and not a {type(comm).__name__}")
        if comm == MPI.COMM_NULL:
            raise ValueError("sumac.Reducer: comm is null, or has been freed")
        try:
            from . import _mpi
        except ImportError as error:
            raise RuntimeError("sumac.Reducer: Sumac has no MPI; install it again with mpicxx on the PATH") from error
        if MPI.Is_finalized() or not _mpi.is_same_library(MPI.COMM_WORLD.handle):
            raise RuntimeError("sumac.Reducer: mpi4py is not running the MPI library that Sumac was built with")

        copy, request = comm.Idup()
        _wait(request, copy, deadline)
        failed = np.array([-1 if failure is None else comm.rank])
        _wait(copy.Iallreduce(MPI.IN_PLACE, failed, MPI.MAX), failed, deadline)
        self._copy = copy
        if failed[0] >= 0:
            raise failure or RankError(f"sumac.Reducer: the call failed on rank {failed[0]}")
        self.communicator = _mpi.communicator(copy.handle)

    def __del__(self) -> None:
        if self._copy is not None and self._process == os.getpid():
            self._copy.free()
