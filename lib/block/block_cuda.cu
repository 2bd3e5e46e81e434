// Compiles the block dots and updates for the GPU.
#include "block/axpy.hpp"
#include "block/dot.hpp"

SUMAC_COMPILE(CompiledBlockAxpy, Cuda);
SUMAC_COMPILE(CompiledBlockDot, Cuda);
