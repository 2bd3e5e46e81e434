"""Calls on a GPU are in order with slow producers and with consumers, on any stream."""

import gc
import os
import signal
import threading
import weakref
from contextlib import contextmanager

import numpy as np
import pytest

import sumac
from kinds import library, make_kind

pytestmark = pytest.mark.filterwarnings("ignore:ExternalStream is deprecated")
SIZE = 100_000
WAIT = 'extern "C" __global__ void wait(volatile int* open) { while (*open == 0) {} }'


@pytest.fixture(scope="module")
def cupy():
    return make_kind("cupy").cupy


@contextmanager
def held(cupy, stream):
    """Holds up the stream with that handle until the block ends. It gives a function that ends the hold sooner."""
    memory = cupy.cuda.alloc_pinned_memory(4)
    flag = np.frombuffer(memory, np.int32, 1)
    flag[0] = 0
    with cupy.cuda.ExternalStream(stream) as external:
        cupy.RawKernel(WAIT, "wait")((1,), (1,), (np.uint64(memory.ptr),))
    # This only turns a call that waits too soon into a failure.
    rescue = threading.Timer(30, flag.fill, [1])
    rescue.start()
    try:
        yield lambda: flag.fill(1)
    finally:
        flag[0] = 1
        rescue.cancel()
        external.synchronize()


def streams_of(name, cupy):
    """A context that makes a stream current, and the stream's handle."""
    if name.startswith("torch"):
        torch = library("torch")
        stream = torch.cuda.Stream() if name == "torch" else torch.cuda.default_stream()
        return torch.cuda.stream(stream), stream.cuda_stream
    streams = {"cupy-default": cupy.cuda.Stream.null, "cupy-per-thread": cupy.cuda.Stream.ptds}
    stream = streams.get(name) or cupy.cuda.Stream(non_blocking=True)
    return stream, stream.ptr


def kind_of(name):
    return make_kind("torch-cuda" if name.startswith("torch") else "cupy")


def warm(x, *calls):
    """Loads the kernels, which would otherwise wait for the one that holds the stream."""
    x += 0
    for call in calls:
        call()


@pytest.mark.parametrize("name", ["torch", "torch-default", "cupy", "cupy-default", "cupy-per-thread"])
def test_a_future_follows_a_held_producer_and_precedes_later_writes(cupy, name):
    kind, (current, handle), reducer = kind_of(name), streams_of(name, cupy), sumac.Reducer()
    with current:
        x = kind.put(np.zeros((100, SIZE // 100)))
        calls = (lambda: reducer.sum(x), lambda: reducer.sum(x, axis=1), lambda: reducer.norm(x))
        warm(x, lambda: [future.result() for future in [call() for call in calls]])
        with held(cupy, handle):
            x += 2
            futures = [call() for call in calls]
            x += 5
            assert not any(future.ready() for future in futures)
            with pytest.raises(TimeoutError):
                futures[0].result(timeout=0.01)
    with streams_of(name.split("-")[0], cupy)[0]:
        assert futures[0].item() == 2 * SIZE and futures[2].item() == np.sqrt(4 * SIZE)
        assert (kind.get(futures[1].result() + 1) == SIZE // 50 + 1).all()


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_the_functions_wait_for_a_held_producer_without_the_gil(cupy, name):
    kind, (current, handle) = kind_of(name), streams_of(name, cupy)
    keys = kind.put(np.zeros(SIZE, np.int32))
    for call, expected in [
        (lambda x: sumac.sum(x), SIZE),
        (lambda x: float(sumac.ExactSum(x)), SIZE),
        (lambda x: sumac.bincount(keys, x), SIZE),
        (lambda x: sumac.gram([x]), SIZE),
        (lambda x: sumac.ndimage.label(x)[1], 1),
    ]:
        with current:
            x = kind.put(np.zeros(SIZE))
            warm(x, lambda: call(x))  # noqa: B023
            with held(cupy, handle) as release:
                x += 1
                threading.Timer(0.05, release).start()
                found = call(x)
        # The consumer is another stream.
        with streams_of(name, cupy)[0]:
            assert (found * 1 == expected) if np.isscalar(found) else kind.get(found * 1).item() == expected


@pytest.mark.parametrize("held_name", ["torch", "cupy"])
def test_arrays_of_two_libraries_are_in_order_with_both_streams(cupy, held_name):
    scopes = {name: streams_of(name, cupy) for name in ("torch", "cupy")}
    with scopes["torch"][0], scopes["cupy"][0]:
        arrays = {name: kind_of(name).put(np.ones(SIZE)) for name in scopes}
        for array in arrays.values():
            warm(array, lambda: sumac.vdot(*arrays.values()))
        with held(cupy, scopes[held_name][1]):
            arrays[held_name] += 1
            future = sumac.Reducer().vdot(*arrays.values())
            for array in arrays.values():
                array += 10
            assert not future.ready()
        assert future.item() == 2 * SIZE


def test_a_slow_jax_producer_is_waited_for():
    kind = make_kind("jax-gpu")
    jax = kind.jax

    @jax.jit
    def slow(matrix, x):
        for _ in range(40):
            matrix = jax.numpy.minimum(matrix @ matrix, 1)
        return x + matrix[0, 0]

    matrix, x = kind.put(np.ones((4096, 4096))), kind.put(np.zeros((100, 100)))
    slow(matrix, x).block_until_ready()
    for call, expected in [
        (sumac.sum, 10**4),
        (lambda y: sumac.sum(y, 0), 100),
        (lambda y: sumac.ndimage.label(y)[0], 1),
    ]:
        call(x)
        y = slow(matrix, x)
        assert not y.is_ready()
        assert (kind.get(call(y) + 0) == expected).all()


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_ctrl_c_ends_a_wait_and_the_arrays_outlive_the_kernel(cupy, name):
    kind, (current, handle) = kind_of(name), streams_of(name, cupy)
    with current:
        x = kind.put(np.ones(SIZE))
        warm(x, lambda: sumac.sum(x))  # noqa: F821
        with held(cupy, handle):
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
            with pytest.raises(KeyboardInterrupt):
                sumac.sum(x)
            assert not cupy.cuda.ExternalStream(handle).done
            alive = weakref.ref(x if name == "cupy" else x.untyped_storage())
            del x
            gc.collect()
            assert alive() is not None
        assert kind.get(sumac.sum(kind.put([1.0, 2.0]))) == 3
        assert alive() is None


def test_streams_may_come_and_go(cupy):
    futures = []
    for k in range(40):
        with cupy.cuda.Stream(non_blocking=True):
            futures.append(sumac.Reducer().sum(cupy.full(SIZE, float(k))))
    assert [future.item() for future in futures] == [k * SIZE for k in range(40)]
    sumac.release_memory()


def test_a_captured_stream_is_refused_and_its_capture_goes_on():
    torch = make_kind("torch-cuda").torch
    x, graph = torch.ones(SIZE, dtype=torch.float64, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x += 1
        with pytest.raises(ValueError, match="captured"):
            sumac.sum(x)
        with pytest.raises(ValueError, match="captured"):
            sumac.fuse([sumac.assign(sumac.Symbol(x), 7)])
    graph.replay()
    assert sumac.sum(x).item() == 2 * SIZE


def test_each_result_is_a_tensor_of_its_own_in_the_callers_mode():
    torch = make_kind("torch-cuda").torch
    results = []
    for k in range(8):
        with torch.inference_mode(k % 4 >= 2):
            results.append(sumac.sum(torch.full((3,), float(k), device="cuda")))
    assert [(each.item(), each.is_inference()) for each in results] == [(3 * k, k % 4 >= 2) for k in range(8)]
    del results
    before = torch.cuda.memory_allocated()
    sumac.release_memory()
    assert torch.cuda.memory_allocated() < before
