// Functors on the GPU, and `ReduceArg` for a caller's own kernel.
#pragma once

#include <sumac/detail/cuda/engine.cuh>
#include <sumac/detail/cuda/reduce_arg.cuh>
#include <sumac/detail/cuda/table_engine.cuh>
#include <sumac/reduce.hpp>
