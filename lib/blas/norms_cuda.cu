// Compiles the norms and extremes for the GPU.
#include "blas/norms.hpp"

SUMAC_COMPILE(CompiledNorms, Cuda);
