// The cases that time Sumac's threads beside OpenMP's, for the CPU's benchmarks.
#pragma once

/// Registers them. Their vectors last as long as the registry.
void add_openmp_cases();
