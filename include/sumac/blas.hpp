// BLAS level 1 and its fusions, which are compiled into the library, so that a caller needs no nvcc.
//
// A vector is a contiguous range, or a pointer and a size, in memory that the back end can address. It must stay
// there, unchanged, until the call has run. A call throws `InvalidArgument`, before any work, if it cannot run.
#pragma once

#include <sumac/batch.hpp>
#include <sumac/blas/fused.hpp>
#include <sumac/blas/norms.hpp>
#include <sumac/blas/pointers.hpp>
#include <sumac/blas/refusals.hpp>
#include <sumac/blas/sums.hpp>
#include <sumac/blas/updates.hpp>
