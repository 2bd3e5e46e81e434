// Records which GPU a run used, for publish.py.
#pragma once

#include <stdexcept>

#include <benchmark/benchmark.h>

#ifdef SUMAC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

inline void name_the_gpu() {
#ifdef SUMAC_WITH_CUDA
    cudaDeviceProp gpu{};
    if (cudaGetDeviceProperties(&gpu, 0) != cudaSuccess) throw std::runtime_error{"cannot ask the GPU its name"};
    benchmark::AddCustomContext("gpu", gpu.name);
#endif
}
