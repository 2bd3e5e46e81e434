// What Sumac is measured against on the GPU, each with its memory allocated ahead.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>

#include <cublas_v2.h>
#include <cub/device/device_reduce.cuh>

#include <sumac/buffer.hpp>

inline void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error{"a peer's CUDA call failed"};
}

template <class T>
__global__ void store_flag(volatile T* flag) {
    *flag = 1;
}

/// Loads `packs` pieces of 16 bytes and nothing more. The store keeps the loads alive, and never happens.
template <int Threads, int Depth>
__global__ void __launch_bounds__(Threads)
    only_read(const uint4* data, std::int64_t packs, unsigned never, unsigned* sink) {
    unsigned seen = 0;
    for (std::int64_t i = (std::int64_t{blockIdx.x} * Threads * Depth) + threadIdx.x; i < packs;
         i += std::int64_t{gridDim.x} * Threads * Depth) {
        for (std::int64_t step = 0; step < Depth; ++step) {
            const uint4 pack = data[i + (step * Threads)];
            seen |= pack.x ^ pack.y ^ pack.z ^ pack.w;
        }
    }
    if (seen == never) *sink = 1;
}

class GpuPeers {
public:
    explicit GpuPeers(sumac::Cuda backend) : stream_{backend.stream}, scratch_{backend, 1 << 20}, result_{backend, 1} {
        require(cudaHostAlloc(&pinned_, sizeof(double), cudaHostAllocMapped) == cudaSuccess);
        require(cublasCreate(&cublas_) == CUBLAS_STATUS_SUCCESS &&
                cublasSetStream(cublas_, stream_) == CUBLAS_STATUS_SUCCESS);
    }
    GpuPeers(const GpuPeers&) = delete;
    GpuPeers& operator=(const GpuPeers&) = delete;

    ~GpuPeers() {
        cublasDestroy(cublas_);
        cudaFreeHost(pinned_);
    }

    /// Returns 1.
    double launch_floor() {
        return polled([&] { store_flag<double><<<1, 1, 0, stream_>>>(pinned_); });
    }

    /// It sums in `T`, which is how CUB is fastest on floats.
    template <class T>
    double cub_copy(const T* x, int n) {
        cub_sum(x, n, reinterpret_cast<T*>(result_.data()));
        require(cudaMemcpyAsync(pinned_, result_.data(), sizeof(T), cudaMemcpyDeviceToHost, stream_) == cudaSuccess);
        require(cudaStreamSynchronize(stream_) == cudaSuccess);
        return *reinterpret_cast<const T*>(pinned_);
    }

    double cub_mapped(const double* x, int n) {
        return polled([&] { cub_sum(x, n, pinned_); });
    }

    double cublas_dot(const double* x, const double* y, int n) {
        require(cublasDdot(cublas_, n, x, 1, y, 1, pinned_) == CUBLAS_STATUS_SUCCESS);
        return *pinned_;
    }

    /// Reads `bytes`, a multiple of 16 KiB, and waits for the stream. Returns 1.
    double read(const void* data, std::int64_t bytes) {
        constexpr int threads = 512;
        constexpr int depth = 2;
        const std::int64_t packs = bytes / static_cast<int>(sizeof(uint4));
        only_read<threads, depth><<<packs / threads / depth, threads, 0, stream_>>>(
            static_cast<const uint4*>(data), packs, 0, reinterpret_cast<unsigned*>(result_.data()));
        return cudaStreamSynchronize(stream_) == cudaSuccess && cudaGetLastError() == cudaSuccess ? 1 : 0;
    }

private:
    template <class T>
    void cub_sum(const T* x, int n, T* result) {
        std::size_t bytes = scratch_.size();
        require(cub::DeviceReduce::Sum(scratch_.data(), bytes, x, result, n, stream_) == cudaSuccess);
    }

    template <class Start>
    double polled(const Start& start) {
        constexpr double pending = 1e300;
        volatile double* const flag = pinned_;
        *flag = pending;
        start();
        while (*flag == pending) {
        }
        return *flag;
    }

    cudaStream_t stream_;
    sumac::Buffer<char> scratch_;
    sumac::Buffer<double> result_;
    double* pinned_ = nullptr;
    cublasHandle_t cublas_ = nullptr;
};
