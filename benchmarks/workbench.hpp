// What all the GPU's cases share: a reducer, the peers, and some long vectors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <cuda_runtime_api.h>

#include <sumac/sumac.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/gpu_peers.hpp"
#include "benchmarks/harness.hpp"

inline constexpr int longest = 1 << 28;

template <class T = double>
sumac::Buffer<T> drawn_on_gpu(sumac::Reducer<sumac::Cuda>& reducer, std::int64_t n, Source source);

struct Workbench {
    sumac::Cuda backend;
    sumac::Reducer<sumac::Cuda> reducer{backend};
    GpuPeers peers{backend};
    sumac::Buffer<double> x = drawn_on_gpu(reducer, longest, narrow_x);
    sumac::Buffer<double> y = drawn_on_gpu(reducer, longest, narrow_y);
    sumac::Buffer<float> floats = drawn_on_gpu<float>(reducer, longest, narrow_x);
    sumac::Buffer<double> spare{backend, longest};  // for any case to write

    /// A case that moves `bytes` in each call.
    template <class Expected>
    Case make_case(const std::string& name, std::int64_t bytes, const Expected& expected) {
        const auto calls = static_cast<int>(std::clamp<std::int64_t>((std::int64_t{1} << 33) / bytes, 5, 401) | 1);
        return {name, calls, once(expected), [this] { cudaStreamSynchronize(backend.stream); }};
    }

    void add_read(const Case& to, const void* data, std::int64_t bytes) {
        to.add("read", [this, data, bytes] { return peers.read(data, bytes); }, [] { return 1; });
    }

    void add_copy(const Case& to, const void* data, std::int64_t bytes) {
        to.add("copy", [this, data, bytes] { return peers.copy(spare.data(), data, bytes); }, [] { return 1; });
    }
};

void add_fused_cases(Workbench& bench);
void add_fusion_cases(Workbench& bench);
void add_batch_cases(Workbench& bench);
void add_named_cases(Workbench& bench);
void add_block_cases(Workbench& bench);
void add_many_sum_cases(Workbench& bench);
void add_stencil_cases(Workbench& bench);
void add_solver_cases(Workbench& bench);
void add_label_cases(Workbench& bench);
