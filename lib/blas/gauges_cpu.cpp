// Compiles the calls that read several sums for the CPU.
#include "blas/gauges.hpp"

SUMAC_COMPILE(CompiledGauges, Cpu);
