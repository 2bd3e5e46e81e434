// Compiles the block dots and updates for the CPU.
#include "algorithms/block/axpy.hpp"
#include "algorithms/block/dot.hpp"

SUMAC_COMPILE(CompiledBlockAxpy, Cpu);
SUMAC_COMPILE(CompiledBlockDot, Cpu);
