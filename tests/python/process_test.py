"""Threads, `fork`, futures and the end of the interpreter."""

import asyncio
import gc
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sumac
from kinds import GPU_KINDS, make_kind


def run_python(program, *arguments):
    done = subprocess.run(
        [sys.executable, "-B", "-c", program, *arguments],
        capture_output=True,
        text=True,
        timeout=200,
        cwd=Path(__file__).parent,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_many_threads_share_the_functions_and_a_reducer(kind):
    reducer = sumac.Reducer()

    def work(seed):
        x = np.random.default_rng(seed).integers(0, 100, (50, 300)).astype(float)
        array = kind.put(x)
        for _ in range(20):
            future = reducer.vdot(array, array)
            assert kind.get(sumac.sum(array)) == x.sum()
            assert (kind.get(sumac.sum(array, axis=0)) == x.sum(0)).all()
            assert future.item() == (x * x).sum()
        return reducer.sum(array), x.sum()

    with ThreadPoolExecutor(8) as pool:
        for future, expected in pool.map(work, range(24)):
            assert kind.get(future.result()) == expected


def test_a_call_releases_the_gil():
    x, inside, seen = np.broadcast_to(np.ones(1000), (100_000, 1000)), [], []
    go = threading.Event()
    other = threading.Thread(target=lambda: go.wait() and seen.append(bool(inside)))
    other.start()
    interval = sys.getswitchinterval()
    # The other thread now runs only when this one lets it.
    sys.setswitchinterval(1000)
    try:
        inside.append(True)
        go.set()
        for _ in range(100):
            assert seen or sumac.sum(x) == x.size
        inside.clear()
    finally:
        sys.setswitchinterval(interval)
    other.join()
    assert seen == [True]


def test_a_future_is_awaited_and_read_again(kind):
    async def both(reducer, x):
        return await asyncio.gather(reducer.sum(x), reducer.norm(x), reducer.mean(x, axis=0, keepdims=True))

    reducer, x = sumac.Reducer(threads=1), kind.put([3.0, 4.0])
    assert [kind.get(each).tolist() for each in asyncio.run(both(reducer, x))] == [7, 5, [3.5]]
    future = reducer.dot(x, x)
    assert future.result(timeout=100) is future.result() and future.ready() and future.item() == 25


def test_a_dropped_error_is_no_other_calls(kind):
    huge, reducer = kind.put(np.full((2, 3), 2**62)), sumac.Reducer()
    with pytest.raises(OverflowError):
        reducer.sum(huge, axis=1).result()
    if kind.is_gpu:
        reducer.sum(huge, axis=1)
    assert kind.get(sumac.sum(huge[:, :1], axis=1)).tolist() == [2**62] * 2


def test_no_array_outlives_its_calls():
    x = np.ones((4, 4))
    alive = weakref.ref(x)
    sumac.sum(x, axis=0), sumac.Reducer().vdot(x, x), sumac.ndimage.label(x), sumac.ExactSum(x), sumac.gram(x)
    del x
    gc.collect()
    assert alive() is None
    sumac.release_memory()
    assert sumac.sum([1.0, 2.0]) == 3


def test_it_imports_numpy_alone():
    program = "import sys; before = set(sys.modules); import sumac; sumac.sum([1]); print(*set(sys.modules) - before)"
    assert {name.split(".")[0] for name in run_python(program)} - sys.stdlib_module_names == {"numpy", "sumac"}


BUSY_THREADS = """
import os, threading, numpy as np, sumac
x, reducer, begun = np.ones(10**6), sumac.Reducer(), threading.Barrier(3)
def work():
    begun.wait()
    while True:
        reducer.sum(x).item()
for _ in range(2):
    threading.Thread(target=work, daemon=True).start()
begun.wait()
"""


def test_a_child_forked_among_calls_makes_its_own():
    program = """
earlier = reducer.sum(x)
for _ in range(20):
    if (child := os.fork()) == 0:
        os._exit(0 if sumac.sum(x) == reducer.sum(x).item() == earlier.item() == 10**6 else 1)
    print(os.waitpid(child, 0)[1])
"""
    assert run_python(BUSY_THREADS + program) == ["0"] * 20


def test_the_interpreter_ends_cleanly_among_calls():
    for _ in range(3):
        assert run_python(BUSY_THREADS + "print(sumac.sum(x))") == ["1000000.0"]


@pytest.mark.parametrize("name", GPU_KINDS)
def test_a_forked_child_is_refused_the_gpu_and_keeps_the_cpu(name):
    make_kind(name)
    program = """
import os, sys, kinds, sumac
x = kinds.make_kind(sys.argv[1]).put([1.0, 2.0])
print(float(sumac.sum(x)), flush=True)
unread = sumac.Reducer().sum(x)
if (child := os.fork()) == 0:
    for call in (lambda: sumac.sum(x), lambda: sumac.Reducer().vdot(x, x), lambda: sumac.ndimage.label(x), unread.item):
        try:
            call()
        except RuntimeError:
            print("refused", flush=True)
    print(sumac.cuda_available(), sumac.sum([1.0, 4.0]), flush=True)
    os._exit(0)
print(os.waitpid(child, 0)[1], unread.item())
"""
    assert run_python(program, name) == ["3.0", *["refused"] * 4, "False", "5.0", "0", "3.0"]


def test_a_cpu_call_leaves_the_gpu_to_forked_children():
    make_kind("cupy")
    program = """
import os, sumac
sumac.sum([1.0, 2.0])
if (child := os.fork()) == 0:
    import cupy
    print(sumac.sum(cupy.asarray([1.0, 2.0])), flush=True)
    os._exit(0)
print(os.waitpid(child, 0)[1])
"""
    assert run_python(program) == ["3.0", "0"]


def test_tensors_may_span_the_pages_of_expandable_segments():
    make_kind("torch-cuda")
    program = """
import os
os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"
import torch, sumac
print(sumac.sum(torch.ones(3 * 10**7, dtype=torch.float64, device="cuda")).item())
"""
    assert run_python(program) == ["30000000.0"]
