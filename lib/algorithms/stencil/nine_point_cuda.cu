// Compiles the nine-point stencil for the GPU.
#include <sumac/stencil.cuh>

#include "algorithms/stencil/nine_point.hpp"

template struct sumac::detail::CompiledNinePoint<sumac::Cuda, float>;
template struct sumac::detail::CompiledNinePoint<sumac::Cuda, double>;
