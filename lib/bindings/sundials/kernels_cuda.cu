// Compiles the kernels of SUNDIALS's operations for the GPU.
#include "bindings/sundials/functors.hpp"

template struct sumac::detail::nvector::Kernels<sumac::Cuda>;
