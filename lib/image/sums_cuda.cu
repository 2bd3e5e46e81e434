// Compiles the image sums for the GPU.
#include "image/sums.hpp"

template struct sumac::detail::CompiledImageSums<sumac::Cuda>;
