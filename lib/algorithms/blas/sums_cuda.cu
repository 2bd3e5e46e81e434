// Compiles the sums and dots for the GPU.
#include "algorithms/blas/sums.hpp"

SUMAC_COMPILE(CompiledSums, Cuda);
template struct sumac::detail::CompiledSums<sumac::Cuda, std::int32_t>;
template struct sumac::detail::CompiledSums<sumac::Cuda, std::uint32_t>;
template struct sumac::detail::CompiledSums<sumac::Cuda, std::int64_t>;
template struct sumac::detail::CompiledSums<sumac::Cuda, std::uint64_t>;
