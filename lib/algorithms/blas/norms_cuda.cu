// Compiles the norms and extremes for the GPU.
#include "algorithms/blas/norms.hpp"

SUMAC_COMPILE(CompiledNorms, Cuda);
