// The case that times SUNDIALS's operations, for the CPU's benchmarks.
#pragma once

/// Registers it. Its vectors last as long as the registry.
void add_nvector_cases();
