// Calls the peers.
#include "benchmarks/gpu_peers.hpp"

#include <benchmark/benchmark.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>
#include <cub/device/device_reduce.cuh>

namespace {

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

/// Gives each of Thrust's algorithms the same memory, so that it allocates none.
struct Lender {
    using value_type = char;  // NOLINT(readability-identifier-naming)

    sumac::Buffer<char>* memory;
    bool lent = false;

    char* allocate(std::ptrdiff_t bytes) {
        require(!lent && bytes <= memory->size());
        lent = true;
        return memory->data();
    }

    void deallocate(char* /*piece*/, std::size_t /*bytes*/) { lent = false; }
};

}  // namespace

sumac::Cuda start_on_gpu() {
    sumac::Cuda backend;
    cudaDeviceProp gpu{};
    if (!sumac::cuda_available()) throw std::runtime_error{"there is no GPU"};
    require(cudaGetDeviceProperties(&gpu, 0) == cudaSuccess);
    require(cudaStreamCreateWithFlags(&backend.stream, cudaStreamNonBlocking) == cudaSuccess);
    benchmark::AddCustomContext("gpu", gpu.name);
    return backend;
}

GpuPeers::GpuPeers(sumac::Cuda backend)
    : stream_{backend.stream}, scratch_{backend, 1 << 28}, result_{backend, most_results} {
    require(cudaHostAlloc(&pinned_, most_results * sizeof(double), cudaHostAllocMapped) == cudaSuccess);
    require(cublasCreate(&cublas_) == CUBLAS_STATUS_SUCCESS &&
            cublasSetStream(cublas_, stream_) == CUBLAS_STATUS_SUCCESS);
}

GpuPeers::~GpuPeers() {
    cublasDestroy(cublas_);
    cudaFreeHost(pinned_);
}

template <class T>
void GpuPeers::cub_sum(const T* x, int n, T* result) {
    std::size_t bytes = scratch_.size();
    require(cub::DeviceReduce::Sum(scratch_.data(), bytes, x, result, n, stream_) == cudaSuccess);
}

template <class Start>
double GpuPeers::polled(const Start& start) {
    constexpr double pending = 1e300;
    volatile double* const flag = pinned_;
    *flag = pending;
    start();
    while (*flag == pending) {
    }
    return *flag;
}

const double* GpuPeers::fetch(std::size_t bytes) {
    if (bytes != 0)
        require(cudaMemcpyAsync(pinned_, result_.data(), bytes, cudaMemcpyDeviceToHost, stream_) == cudaSuccess);
    require(cudaStreamSynchronize(stream_) == cudaSuccess);
    return pinned_;
}

double GpuPeers::launch_floor() {
    return polled([&] { store_flag<double><<<1, 1, 0, stream_>>>(pinned_); });
}

template <class T>
double GpuPeers::cub_copy(const T* x, int n) {
    cub_sum(x, n, reinterpret_cast<T*>(result_.data()));
    return *reinterpret_cast<const T*>(fetch(sizeof(T)));
}

template double GpuPeers::cub_copy(const float*, int);
template double GpuPeers::cub_copy(const double*, int);

double GpuPeers::cub_mapped(const double* x, int n) {
    return polled([&] { cub_sum(x, n, pinned_); });
}

double GpuPeers::cublas_dot(const double* x, const double* y, int n) {
    require(cublasDdot(cublas_, n, x, 1, y, 1, pinned_) == CUBLAS_STATUS_SUCCESS);
    return *pinned_;
}

double GpuPeers::cublas_dot(const float* x, const float* y, int n) {
    auto* const result = reinterpret_cast<float*>(pinned_);
    require(cublasSdot(cublas_, n, x, 1, y, 1, result) == CUBLAS_STATUS_SUCCESS);
    return *result;
}

void GpuPeers::cublas_axpy(double a, const double* x, double* y, int n) {
    require(cublasDaxpy(cublas_, n, &a, x, 1, y, 1) == CUBLAS_STATUS_SUCCESS);
}

void GpuPeers::cublas_scale(double a, double* x, int n) {
    require(cublasDscal(cublas_, n, &a, x, 1) == CUBLAS_STATUS_SUCCESS);
}

const double* GpuPeers::cublas_block_dot(const double* x, int xs, const double* y, int ys, int n, bool mapped) {
    constexpr double one = 1;
    constexpr double zero = 0;
    double* const dots = mapped ? pinned_ : result_.data();
    require(CUBLAS_STATUS_SUCCESS ==
            (xs == 1 ? cublasDgemv(cublas_, CUBLAS_OP_T, n, ys, &one, y, n, x, 1, &zero, dots, 1)
                     : cublasDgemm(cublas_, CUBLAS_OP_T, CUBLAS_OP_N, ys, xs, n, &one, y, n, x, n, &zero, dots, ys)));
    return fetch(mapped ? 0 : sizeof(double) * xs * ys);
}

const double* GpuPeers::thrust_keyed(double* values, std::int32_t* keys, int n, int count) {
    Lender lender{&scratch_};
    const auto policy = thrust::cuda::par_nosync(lender).on(stream_);
    thrust::sort_by_key(policy, keys, keys + n, values);
    thrust::reduce_by_key(policy, keys, keys + n, values, thrust::make_discard_iterator(), result_.data());
    return fetch(sizeof(double) * count);
}

double GpuPeers::read(const void* data, std::int64_t bytes) {
    constexpr int threads = 512;
    constexpr int depth = 2;
    const std::int64_t packs = bytes / static_cast<int>(sizeof(uint4));
    only_read<threads, depth><<<packs / threads / depth, threads, 0, stream_>>>(
        static_cast<const uint4*>(data), packs, 0, reinterpret_cast<unsigned*>(result_.data()));
    return cudaStreamSynchronize(stream_) == cudaSuccess && cudaGetLastError() == cudaSuccess ? 1 : 0;
}

void GpuPeers::queue_copy(void* to, const void* from, std::size_t bytes) {
    require(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_) == cudaSuccess);
}

double GpuPeers::copy(void* to, const void* from, std::size_t bytes) {
    queue_copy(to, from, bytes);
    return cudaStreamSynchronize(stream_) == cudaSuccess ? 1 : 0;
}
