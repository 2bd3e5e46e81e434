// Compiles the updates, with and without sums, for the CPU.
#include "algorithms/blas/fused_updates.hpp"
#include "algorithms/blas/updates.hpp"

SUMAC_COMPILE(CompiledUpdates, Cpu);
SUMAC_COMPILE(CompiledSteps, Cpu);
