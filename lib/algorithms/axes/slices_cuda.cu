// Compiles the slice sums for the GPU.
#include "algorithms/axes/slices.hpp"

SUMAC_COMPILE(CompiledSlices, Cuda);
