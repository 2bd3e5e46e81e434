// All of Sumac that the including compiler can use.
#pragma once

#include <sumac/blas.hpp>
#include <sumac/buffer.hpp>
#include <sumac/error.hpp>
#include <sumac/reduce.hpp>
#include <sumac/reducer.hpp>

#ifdef __CUDACC__
#include <sumac/reduce.cuh>
#endif
