// Compiles the updates, with and without sums, for the GPU.
#include "blas/steps.hpp"
#include "blas/updates.hpp"

SUMAC_COMPILE(CompiledUpdates, Cuda);
SUMAC_COMPILE(CompiledSteps, Cuda);
