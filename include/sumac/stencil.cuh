// Stencil functors on the GPU.
#pragma once

#include <sumac/detail/cuda/stencil_engine.cuh>
#include <sumac/reduce.cuh>
#include <sumac/stencil.hpp>
