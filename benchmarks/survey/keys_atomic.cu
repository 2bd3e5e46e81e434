// The kernel of one `atomicAdd` for each term.
#include <stdexcept>

#include "benchmarks/survey/keys.hpp"

namespace {

constexpr int threads = 256;

template <class T>
__global__ void add_each(const T* values, const std::int32_t* keys, std::int64_t reals, int shift, double* results) {
    const std::int64_t i = (std::int64_t{blockIdx.x} * threads) + threadIdx.x;
    if (i < reals)
        atomicAdd(results + (std::int64_t{__ldcs(keys + (i >> shift))} << shift) + (i & shift),
                  double{__ldcs(values + i)});
}

}  // namespace

template <class T>
void sum_by_atomic_add(sumac::Cuda backend, const T* values, const std::int32_t* keys, std::int64_t n, int parts,
                       double* results, std::int64_t count) {
    cudaMemsetAsync(results, 0, count * parts * sizeof(double), backend.stream);
    add_each<<<(n * parts / threads) + 1, threads, 0, backend.stream>>>(values, keys, n * parts, parts - 1, results);
    if (cudaStreamSynchronize(backend.stream) != cudaSuccess) throw std::runtime_error{"the GPU's work failed"};
}

template void sum_by_atomic_add(sumac::Cuda, const float*, const std::int32_t*, std::int64_t, int, double*,
                                std::int64_t);
template void sum_by_atomic_add(sumac::Cuda, const double*, const std::int32_t*, std::int64_t, int, double*,
                                std::int64_t);
