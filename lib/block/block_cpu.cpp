// Compiles the block dots and updates for the CPU.
#include "block/axpy.hpp"
#include "block/dot.hpp"

SUMAC_COMPILE(CompiledBlockAxpy, Cpu);
SUMAC_COMPILE(CompiledBlockDot, Cpu);
