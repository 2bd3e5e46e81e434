// Compiles the updates, with and without sums, for the GPU.
#include "algorithms/blas/fused_updates.hpp"
#include "algorithms/blas/updates.hpp"

SUMAC_COMPILE(CompiledUpdates, Cuda);
SUMAC_COMPILE(CompiledSteps, Cuda);
