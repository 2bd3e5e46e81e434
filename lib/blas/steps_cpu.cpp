// Compiles the updates, with and without sums, for the CPU.
#include "blas/steps.hpp"
#include "blas/updates.hpp"

SUMAC_COMPILE(CompiledUpdates, Cpu);
SUMAC_COMPILE(CompiledSteps, Cpu);
