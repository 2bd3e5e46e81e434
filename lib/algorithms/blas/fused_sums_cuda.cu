// Compiles the calls that read several sums for the GPU.
#include "algorithms/blas/fused_sums.hpp"

SUMAC_COMPILE(CompiledGauges, Cuda);
