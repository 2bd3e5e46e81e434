// Compiles the kernels of SUNDIALS's operations for the CPU.
#include "bindings/sundials/functors.hpp"

template struct sumac::detail::nvector::Kernels<sumac::Cpu>;
