// Compiles the image sums for the CPU.
#include "image/sums.hpp"

template struct sumac::detail::CompiledImageSums<sumac::Cpu>;
