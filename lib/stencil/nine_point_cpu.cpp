// Compiles the nine-point stencil for the CPU.
#include "stencil/nine_point.hpp"

template struct sumac::detail::CompiledNinePoint<sumac::Cpu, float>;
template struct sumac::detail::CompiledNinePoint<sumac::Cpu, double>;
