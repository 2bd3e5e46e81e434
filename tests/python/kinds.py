"""The kinds of array that the tests run on: a library and a device."""

import importlib.util
import os

import numpy as np
import pytest

import sumac

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def skip_unless(condition, reason):
    if condition:
        return
    if os.environ.get("SUMAC_REQUIRE_GPU"):
        pytest.fail(f"SUMAC_REQUIRE_GPU is set, and there is {reason}")
    pytest.skip(reason)


def library(name):
    skip_unless(importlib.util.find_spec(name), f"no {name}")
    return importlib.import_module(name)


class NumPy:
    name = "numpy"
    is_gpu = False
    is_mutable = True
    examples = 300

    def put(self, values):
        return np.array(values, order="C")

    def get(self, array):
        """Also checks that it is of this kind."""
        assert isinstance(array, np.ndarray | np.generic)
        return np.asarray(array)

    def transpose(self, array, order):
        return array.transpose(order)

    def flip(self, array, axis):
        return array[(slice(None),) * axis + (slice(None, None, -1),)]


class Torch(NumPy):
    examples = 100

    def __init__(self, device):
        self.name, self.is_gpu = f"torch-{device}", device == "cuda"
        self.torch, self.device = library("torch"), device

    def put(self, values):
        return self.torch.from_numpy(np.array(values, order="C")).to(self.device)

    def get(self, array):
        assert type(array) is self.torch.Tensor and array.device.type == self.device
        return array.cpu().numpy()

    def transpose(self, array, order):
        return array.permute(order)

    def flip(self, array, axis):
        return self.put(np.flip(self.get(array), axis))


class CuPy(NumPy):
    name = "cupy"
    is_gpu = True
    examples = 100

    def __init__(self):
        self.cupy = library("cupy")

    def put(self, values):
        return self.cupy.asarray(np.array(values, order="C"))

    def get(self, array):
        assert isinstance(array, self.cupy.ndarray)
        return array.get()


class Jax(NumPy):
    is_mutable = False
    examples = 15  # It compiles for every shape.

    def __init__(self, platform):
        self.name, self.is_gpu = f"jax-{platform}", platform == "gpu"
        self.jax = library("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.device = self.jax.devices(platform)[0]

    def put(self, values):
        return self.jax.device_put(np.array(values, order="C"), self.device)

    def get(self, array):
        assert isinstance(array, self.jax.Array) and array.devices() == {self.device}
        return np.asarray(array)


HOST_KINDS = {"numpy": NumPy, "torch-cpu": lambda: Torch("cpu"), "jax-cpu": lambda: Jax("cpu")}
GPU_KINDS = {"torch-cuda": lambda: Torch("cuda"), "cupy": CuPy, "jax-gpu": lambda: Jax("gpu")}


def make_kind(name):
    skip_unless(name in HOST_KINDS or sumac.cuda_available(), "no GPU")
    return (HOST_KINDS | GPU_KINDS)[name]()
