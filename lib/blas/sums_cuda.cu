// Compiles the sums for the GPU.
#include <sumac/reduce.cuh>

#include "blas/sums.hpp"

namespace sumac::detail {

template struct CompiledSums<Cuda, float>;
template struct CompiledSums<Cuda, double>;
template struct CompiledSums<Cuda, std::complex<float>>;
template struct CompiledSums<Cuda, std::complex<double>>;
template struct CompiledSums<Cuda, std::int32_t>;
template struct CompiledSums<Cuda, std::uint32_t>;
template struct CompiledSums<Cuda, std::int64_t>;

}  // namespace sumac::detail
