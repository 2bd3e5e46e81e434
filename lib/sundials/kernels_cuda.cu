// Compiles the kernels of SUNDIALS's operations for the GPU.
#include "sundials/functors.hpp"

template struct sumac::detail::nvector::Kernels<sumac::Cuda>;
