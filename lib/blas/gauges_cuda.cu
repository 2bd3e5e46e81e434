// Compiles the calls that read several sums for the GPU.
#include "blas/gauges.hpp"

SUMAC_COMPILE(CompiledGauges, Cuda);
