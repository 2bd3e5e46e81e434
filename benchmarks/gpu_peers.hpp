// What Sumac is measured against on the GPU, each with its memory allocated ahead.
#pragma once

#include <cstdint>
#include <stdexcept>

#include <cublas_v2.h>

#include <sumac/buffer.hpp>

inline void require(bool succeeded) {
    if (!succeeded) throw std::runtime_error{"a peer's CUDA call failed"};
}

/// Names the GPU in the results, and returns a stream on it.
sumac::Cuda start_on_gpu();

class GpuPeers {
public:
    explicit GpuPeers(sumac::Cuda backend);
    GpuPeers(const GpuPeers&) = delete;
    GpuPeers& operator=(const GpuPeers&) = delete;
    ~GpuPeers();

    /// Returns 1.
    double launch_floor();

    /// It sums in `T`, which is how CUB is fastest on floats.
    template <class T>
    double cub_copy(const T* x, int n);

    double cub_mapped(const double* x, int n);
    double cublas_dot(const double* x, const double* y, int n);
    double cublas_dot(const float* x, const float* y, int n);
    void cublas_axpy(double a, const double* x, double* y, int n);
    void cublas_scale(double a, double* x, int n);

    /// The dots of `xs` and `ys` contiguous columns of `n`, row after row in pinned memory, by gemv or gemm.
    /// They get there by a copy, or straight from the kernel if `mapped`.
    const double* cublas_block_dot(const double* x, int xs, const double* y, int ys, int n, bool mapped);

    /// `sort_by_key`, which reorders both arrays, and `reduce_by_key`. The `count` sums arrive in pinned memory.
    const double* thrust_keyed(double* values, std::int32_t* keys, int n, int count);

    /// Reads `bytes`, a multiple of 16 KiB, and waits for the stream. Returns 1.
    double read(const void* data, std::int64_t bytes);

    void queue_copy(void* to, const void* from, std::size_t bytes);

    /// `queue_copy`, and a wait for the stream. Returns 1.
    double copy(void* to, const void* from, std::size_t bytes);

private:
    static constexpr int most_results = 1 << 12;

    template <class T>
    void cub_sum(const T* x, int n, T* result);

    template <class Start>
    double polled(const Start& start);

    const double* fetch(std::size_t bytes);

    cudaStream_t stream_;
    sumac::Buffer<char> scratch_;
    sumac::Buffer<double> result_;
    double* pinned_ = nullptr;
    cublasHandle_t cublas_ = nullptr;
};
