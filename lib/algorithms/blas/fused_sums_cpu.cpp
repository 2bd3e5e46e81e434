// Compiles the calls that read several sums for the CPU.
#include "algorithms/blas/fused_sums.hpp"

SUMAC_COMPILE(CompiledGauges, Cpu);
