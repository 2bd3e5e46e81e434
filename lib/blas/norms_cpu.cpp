// Compiles the norms and extremes for the CPU.
#include "blas/norms.hpp"

SUMAC_COMPILE(CompiledNorms, Cpu);
