// Compiles the nine-point stencil for the CPU.
#include "algorithms/stencil/nine_point.hpp"

template struct sumac::detail::CompiledNinePoint<sumac::Cpu, float>;
template struct sumac::detail::CompiledNinePoint<sumac::Cpu, double>;
