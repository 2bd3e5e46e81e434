// Compiles the slice sums for the CPU.
#include "algorithms/axes/slices.hpp"

SUMAC_COMPILE(CompiledSlices, Cpu);
