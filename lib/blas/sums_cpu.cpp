// Compiles the sums for the CPU.
#include "blas/sums.hpp"

namespace sumac::detail {

template struct CompiledSums<Cpu, float>;
template struct CompiledSums<Cpu, double>;
template struct CompiledSums<Cpu, std::complex<float>>;
template struct CompiledSums<Cpu, std::complex<double>>;
template struct CompiledSums<Cpu, std::int32_t>;
template struct CompiledSums<Cpu, std::uint32_t>;
template struct CompiledSums<Cpu, std::int64_t>;

}  // namespace sumac::detail
