"""One rank's part of the tests of `Reducer(comm)`. The arguments name each rank's kind of array."""

import math
import os
import signal
import sys
import threading
from contextlib import nullcontext

import numpy as np
import pytest
from mpi4py import MPI

import sumac
from kinds import make_kind
from reference import assert_same, parts, rounded
from sumac._core import Caller

world = MPI.COMM_WORLD
kind = make_kind(sys.argv[1 + world.rank])
rng = np.random.default_rng(7)
whole = rng.standard_normal((50, 6)) * 10.0 ** rng.integers(-20, 20, (50, 6))
exact = next(parts(whole))


def own(array):
    """This rank's rows. The second rank has none, and the first has a layout of its own."""
    rows = array[:0] if world.rank == 1 else np.array_split(array, max(world.size - 1, 1))[max(world.rank - 1, 0)]
    return kind.put(np.repeat(rows, 2, 0))[::2] if world.rank == 0 else kind.put(rows)


def check_results():
    reducer, x, keys = sumac.Reducer(comm=world), own(whole), np.arange(50) % 4
    single, column = whole.astype(np.float32), own(whole[:, 0])
    cases = [
        (reducer.sum(x), math.fsum(whole.flat)),
        (reducer.sum(own(single), axis=0), rounded(next(parts(single)).sum(0), 0, np.float32)),
        (reducer.sum(own(keys)), keys.sum()),
        (
            reducer.mean(x, axis=0, where=own(whole > 0)),
            rounded((exact * (whole > 0)).sum(0) / (whole > 0).sum(0), 0, float),
        ),
        (reducer.vdot(x, x), float((exact * exact).sum())),
        (reducer.dot(x.T, x), rounded(exact.T.dot(exact), 0, float)),
        (reducer.gram(x.T), rounded(exact.T.dot(exact), 0, float)),
        (reducer.norm(x), math.sqrt((exact * exact).sum())),
        (reducer.norm(x, axis=0), np.sqrt(rounded((exact * exact).sum(0), 0, float))),
        *(
            (reducer.norm(own(np.full((49, 2), term)), axis=0), [7.0 * abs(term)] * 2)
            for term in (2.0**900, 2.0**-900 * 1j, -(2**60))
        ),
        (reducer.dot(own(keys.astype(np.int16) - 2), column), float(((keys - 2) * exact[:, 0]).sum())),
        (reducer.bincount(own(keys), minlength=5), np.bincount(keys, minlength=5)),
        (reducer.bincount(own(keys), column, 4), [math.fsum(whole[keys == key, 0]) for key in range(4)]),
        (reducer.fuse([], [sumac.sum_of(sumac.Symbol(column))]), [math.fsum(whole[:, 0])]),
    ]
    for future, expected in reversed(cases):
        assert_same(kind.get(future.result()), np.asarray(expected))
    assert float(world.allreduce(sumac.ExactSum(x))) == math.fsum(whole.flat)


def check_a_refusal_on_one_rank():
    reducer, x = sumac.Reducer(world), kind.put([1.0])
    # The first call also connects the ranks.
    for _ in range(2):
        with pytest.raises(TypeError if world.rank == 0 else sumac.RankError):
            reducer.sum(["text"] if world.rank == 0 else x).result()
        assert reducer.sum(x).item() == world.size
    if any(name != "numpy" for name in sys.argv[1:]):
        with pytest.raises(ValueError if kind.is_gpu else sumac.RankError):
            reducer.sum(np.ones(1)).result()


def check_that_ranks_stay_in_step():
    class Interrupted:
        def __array__(self, *arguments, **options):
            raise KeyboardInterrupt

    with pytest.raises(ValueError if world.rank == 0 else sumac.RankError):
        sumac.Reducer(world, threads=-1 if world.rank == 0 else 1)
    reducer, x = sumac.Reducer(world), kind.put([1.0])
    if world.rank == 0 and kind.name == "numpy":
        if (child := os.fork()) == 0:
            try:
                reducer.sum(x)
            except RuntimeError:
                os._exit(0)
            os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
    assert reducer.sum(x).item() == world.size
    if world.rank == 0:
        y = sumac.Symbol(kind.put([1.0]))
        reducer.fuse([sumac.assign(y, 2 * y)]).result()
    with pytest.raises(KeyboardInterrupt if world.rank == 0 else sumac.RankError):
        reducer.sum(Interrupted() if world.rank == 0 else x).result()
    assert reducer.sum(x).item() == world.size

    # A norm of zeros has a second pass, which one rank fails to start.
    def no_memory(caller, name, array, axes, scaling, squares=Caller.squares):
        if scaling != 0:
            raise MemoryError
        return squares(caller, name, array, axes, scaling)

    zeros = kind.put(np.zeros((2, 2)))
    with pytest.MonkeyPatch.context() as patch, pytest.raises(MemoryError if world.rank == 0 else sumac.RankError):
        if world.rank == 0:
            patch.setattr(Caller, "squares", no_memory)
        reducer.norm(zeros, axis=0)
    assert kind.get(reducer.norm(zeros, axis=0).result()).tolist() == [0, 0]


def check_streams():
    """The reducer keeps to the stream of its first call, and is ordered with the others."""
    reducer, x = sumac.Reducer(world), kind.put(np.zeros(10**7))
    assert reducer.sum(x).item() == 0
    with kind.cupy.cuda.Stream(non_blocking=True) if kind.name == "cupy" else nullcontext():
        for _ in range(200 if kind.name == "cupy" else 0):
            x += 1
        future = reducer.sum(x)
        x += 1
        assert future.item() == 200 * 10**7 * sys.argv.count("cupy")


def check_disagreement():
    reducer, x = sumac.Reducer(world), kind.put([1.0])
    with pytest.raises(sumac.RankError, match="disagree"):
        (reducer.sum(x) if world.rank == 0 else reducer.vdot(x, x)).result()


def check_ctrl_c_and_a_silent_rank():
    reducer, x = sumac.Reducer(world, deadline=5), kind.put([1.0])
    world.Barrier()
    assert reducer.sum(x).item() == world.size
    if world.rank == 0:
        future = reducer.sum(x)
        assert not future.ready()
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            future.result()
    world.Barrier()
    assert (future if world.rank == 0 else reducer.sum(x)).item() == world.size
    if world.rank == 0:
        with pytest.raises(sumac.RankError):
            reducer.sum(x).result()
    world.Barrier()


def check_communicators():
    half = world.Split(world.rank % 2)
    reducer, size = sumac.Reducer(half), half.size
    half.Free()
    assert reducer.sum(kind.put([1.0])).item() == size
    with pytest.raises(ValueError, match="freed"):
        sumac.Reducer(half)
    with pytest.raises(TypeError, match="Intracomm"):
        sumac.Reducer(0)


check_results()
check_a_refusal_on_one_rank()
check_that_ranks_stay_in_step()
check_streams()
check_communicators()
if world.size > 1:
    check_disagreement()
    check_ctrl_c_and_a_silent_rank()
# A reducer with a call in flight may outlast the program.
left = sumac.Reducer(world).sum(kind.put([1.0]))
print("passed")
