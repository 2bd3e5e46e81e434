// The floor's kernel.
#include "benchmarks/survey/floor.hpp"

#include <algorithm>
#include <stdexcept>

#include <cuda/atomic>

#include "benchmarks/survey/survey.hpp"

namespace {

constexpr int threads = 512;
constexpr int depth = 4;

using Flag = cuda::atomic_ref<unsigned, cuda::thread_scope_system>;

void require(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

__global__ void __launch_bounds__(threads)
    move_bytes(const uint4* from, std::int64_t reads, uint4* to, std::int64_t writes, unsigned* arrivals,
               unsigned* flag, unsigned call) {
    unsigned seen = 0;
    for (std::int64_t first = (std::int64_t{blockIdx.x} * threads * depth) + threadIdx.x; first < ::max(reads, writes);
         first += std::int64_t{gridDim.x} * threads * depth) {
        uint4 packs[depth];
        for (std::int64_t k = 0; k < depth; ++k) packs[k] = from[::min(first + (k * threads), reads - 1)];
        for (std::int64_t k = 0; k < depth; ++k) {
            seen |= packs[k].x ^ packs[k].y ^ packs[k].z ^ packs[k].w;
            if (first + (k * threads) < writes) to[first + (k * threads)] = packs[k];
        }
    }
    // The barrier takes `seen`, which keeps the loads alive.
    const bool any = __syncthreads_or(static_cast<int>(seen)) != 0;
    if (threadIdx.x != 0) return;
    __threadfence();
    if (atomicInc(arrivals, gridDim.x - 1) != gridDim.x - 1) return;
    Flag{*flag}.store((2 * call) + (any ? 1 : 0), cuda::memory_order_relaxed);
}

}  // namespace

Floor& Survey::floor() {
    if (!floor_) floor_ = std::make_shared<Floor>(std::get<sumac::Reducer<sumac::Cuda>*>(reducer_)->backend());
    return *floor_;
}

Floor::Floor(sumac::Cuda backend) : backend_{backend}, arrivals_{backend, 1} {
    require(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, 0));
    unsigned* flag = nullptr;
    require(cudaHostAlloc(&flag, sizeof(*flag), cudaHostAllocMapped));
    flag_.reset(flag, cudaFreeHost);
    *flag = 0;
}

void Floor::move(const void* from, std::int64_t read, void* to, std::int64_t written) {
    const std::int64_t reads = std::max<std::int64_t>((read + 15) / 16, 1);
    const std::int64_t writes = (written + 15) / 16;
    const std::int64_t blocks =
        std::min<std::int64_t>((std::max(reads, writes) / threads / depth) + 1, 4L * multiprocessors_);
    move_bytes<<<blocks, threads, 0, backend_.stream>>>(static_cast<const uint4*>(from), reads, static_cast<uint4*>(to),
                                                        writes, arrivals_.data(), flag_.get(), ++calls_);
    require(cudaGetLastError());
    for (unsigned polls = 1; Flag{*flag_}.load(cuda::memory_order_relaxed) / 2 != calls_; ++polls) {
        if (polls % (1U << 24U) != 0) continue;
        if (const cudaError_t status = cudaStreamQuery(backend_.stream); status != cudaErrorNotReady) require(status);
    }
}
