// Compiles the image sums for the CPU.
#include "algorithms/image/sums.hpp"

template struct sumac::detail::CompiledImageSums<sumac::Cpu>;
