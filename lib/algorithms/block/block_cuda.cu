// Compiles the block dots and updates for the GPU.
#include "algorithms/block/axpy.hpp"
#include "algorithms/block/dot.hpp"

SUMAC_COMPILE(CompiledBlockAxpy, Cuda);
SUMAC_COMPILE(CompiledBlockDot, Cuda);
