// Functors on the GPU, and `ReduceArg` for a caller's own kernel.
#pragma once

#include <sumac/cuda/engine.cuh>
#include <sumac/cuda/reduce_arg.cuh>
#include <sumac/cuda/table_engine.cuh>
#include <sumac/reduce.hpp>
