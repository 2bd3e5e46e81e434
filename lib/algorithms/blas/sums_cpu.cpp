// Compiles the sums and dots for the CPU.
#include "algorithms/blas/sums.hpp"

SUMAC_COMPILE(CompiledSums, Cpu);
template struct sumac::detail::CompiledSums<sumac::Cpu, std::int32_t>;
template struct sumac::detail::CompiledSums<sumac::Cpu, std::uint32_t>;
template struct sumac::detail::CompiledSums<sumac::Cpu, std::int64_t>;
template struct sumac::detail::CompiledSums<sumac::Cpu, std::uint64_t>;
