// Compiles the norms and extremes for the CPU.
#include "algorithms/blas/norms.hpp"

SUMAC_COMPILE(CompiledNorms, Cpu);
