// Compiles the image sums for the GPU.
#include "algorithms/image/sums.hpp"

template struct sumac::detail::CompiledImageSums<sumac::Cuda>;
