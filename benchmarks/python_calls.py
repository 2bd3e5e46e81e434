#!/usr/bin/env python3
"""Times the Python package beside PyTorch, CuPy, NumPy and cc3d, and writes Google Benchmark's JSON.

A time runs from the call until its result is ready. The contenders of a case take turns on the same data.
"""

import argparse
import json
import math
import os
import statistics
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import sumac

Contenders = dict[str, Callable[[], Any]]
Cases = Iterator[tuple[str, Contenders]]
ROUNDS = 15


def require(condition: Any, case: str) -> None:
    if not condition:
        raise SystemExit(f"{case}: the contenders' results differ")


def torch_cases() -> Cases:
    import torch

    torch.manual_seed(1)
    wait, reducer = torch.cuda.current_stream().synchronize, sumac.Reducer()

    def normal(*shape: int, dtype: Any = torch.float64) -> Any:
        return torch.randn(shape, dtype=dtype, device="cuda")

    def case(name: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> tuple[str, Contenders]:
        require(torch.allclose(ours(), theirs(), rtol=1e-4, atol=1e-4), name)
        return name, {"sumac": ours, "torch": lambda: (theirs(), wait())}

    def total(name: str, x: Any) -> tuple[str, Contenders]:
        """To a number on the host, and to a tensor on the GPU."""
        tensors = case(name, lambda: sumac.sum(x), lambda: x.sum())[1]
        require(reducer.sum(x).item() == sumac.sum(x).item(), name)
        numbers = {"sumac": lambda: reducer.sum(x).item(), "torch": lambda: x.sum().item()}
        return name, numbers | {f"{contender}_tensor": call for contender, call in tensors.items()}

    yield total("py_sum_2p17", normal(2**17))
    yield total("py_sum_2p28", normal(2**28))
    yield total("py_sum_floats_2p17", normal(2**17, dtype=torch.float32))
    yield total("py_sum_floats_2p28", normal(2**28, dtype=torch.float32))
    x, y = normal(2**17), normal(2**17)
    yield case("py_vdot_2p17", lambda: sumac.vdot(x, y), lambda: torch.vdot(x, y))
    rows = normal(2**20, 16)
    yield case("py_row_sums_2p20x16", lambda: sumac.sum(rows, axis=1), lambda: rows.sum(1))
    yield case("py_column_means_2p20x16", lambda: sumac.mean(rows, axis=0), lambda: rows.mean(0))
    keys, weights = torch.randint(1000, (2**24,), device="cuda"), normal(2**24)
    yield case(
        "py_bincount_1000", lambda: sumac.bincount(keys, weights, 1000), lambda: torch.bincount(keys, weights, 1000)
    )


def cupy_cases() -> Cases:
    import cupy
    from cupyx.scipy import ndimage

    wait = cupy.cuda.get_current_stream().synchronize
    sites = cupy.asarray(np.random.default_rng(1).random((8192, 8192), np.float32) < 0.6)
    (ours, count), (theirs, their_count) = sumac.ndimage.label(sites), ndimage.label(sites)
    require(count == their_count and (ours == theirs).all(), "py_label_8192_p60")
    yield (
        "py_label_8192_p60",
        {"sumac": lambda: sumac.ndimage.label(sites), "cupy": lambda: (ndimage.label(sites), wait())},
    )


def cpu_cases() -> Cases:
    import cc3d
    from scipy import ndimage

    rng = np.random.default_rng(1)

    def total(name: str, x: Any) -> tuple[str, Contenders]:
        require(sumac.sum(x) == math.fsum(x) and math.isclose(np.sum(x), math.fsum(x)), name)
        return name, {"sumac": lambda: sumac.sum(x), "numpy": lambda: np.sum(x)}

    yield total("cpu_py_sum_100", rng.standard_normal(100))
    yield total("cpu_py_sum_2p24", rng.standard_normal(2**24))
    noise = ndimage.uniform_filter(ndimage.uniform_filter(rng.standard_normal((512,) * 3, np.float32), 5), 5)
    blobs = noise > 0
    (ours, count), theirs = sumac.ndimage.label(blobs), cc3d.connected_components(blobs, connectivity=6)
    require(count == theirs.max() and np.array_equal(ours, theirs), "cpu_py_label_blobs")
    yield (
        "cpu_py_label_blobs",
        {"sumac": lambda: sumac.ndimage.label(blobs), "cc3d": lambda: cc3d.connected_components(blobs, connectivity=6)},
    )


def medians(contenders: Contenders) -> dict[str, float]:
    """In microseconds, over rounds in which each contender runs for about 10 ms."""
    once = {name: min(timeit.repeat(call, number=1, repeat=3)) for name, call in contenders.items()}
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS if max(once.values()) < 0.1 else 5):
        for name, call in contenders.items():
            calls = math.ceil(0.01 / once[name])
            samples[name].append(timeit.timeit(call, number=calls) / calls * 1e6)
    return {name: statistics.median(times) for name, times in samples.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("out", type=Path, help="the file for the JSON")
    options = parser.parse_args()
    context = {}
    if options.device == "gpu":
        import torch

        context["gpu"] = torch.cuda.get_device_name()
    elif os.environ.get("OMP_NUM_THREADS") != "1":
        parser.error("the peers use one thread, so set OMP_NUM_THREADS=1")
    rows = []
    for cases in (torch_cases, cupy_cases) if options.device == "gpu" else (cpu_cases,):
        for case, contenders in cases():
            for name, time in medians(contenders).items():
                print(f"{case}/{name}: {time:.2f} µs", flush=True)
                rows.append(
                    {"name": f"{case}/{name}", "run_name": f"{case}/{name}", "real_time": time, "time_unit": "us"}
                )
    options.out.write_text(json.dumps({"context": context, "benchmarks": rows}, indent=1))


if __name__ == "__main__":
    main()
