// Compiles the slice sums for the GPU.
#include "slices/slices.hpp"

SUMAC_COMPILE(CompiledSlices, Cuda);
