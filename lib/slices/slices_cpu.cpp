// Compiles the slice sums for the CPU.
#include "slices/slices.hpp"

SUMAC_COMPILE(CompiledSlices, Cpu);
