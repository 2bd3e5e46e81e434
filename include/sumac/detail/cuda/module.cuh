// Enters the source file that includes it in the list of modules.
#pragma once

#include <sumac/detail/cuda/modules.hpp>

namespace sumac::detail {

/// It is never launched. The driver finds the file's other kernels from it.
static __global__ void module_member() {}  // NOLINT(misc-use-anonymous-namespace)

static KernelModule this_module{&module_member};  // NOLINT(misc-use-anonymous-namespace)

}  // namespace sumac::detail
