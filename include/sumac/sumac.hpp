// All of Sumac that the including compiler can use.
#pragma once

#include <sumac/version.h>
#include <sumac/axes.hpp>
#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/buffer.hpp>
#include <sumac/clusters.hpp>
#include <sumac/error.hpp>
#include <sumac/fuse.hpp>
#include <sumac/graph.hpp>
#include <sumac/image.hpp>
#include <sumac/label.hpp>
#include <sumac/nine_point.hpp>
#include <sumac/reduce.hpp>
#include <sumac/reducer.hpp>
#include <sumac/slices.hpp>
#include <sumac/stencil.hpp>

#ifdef __CUDACC__
#include <sumac/group.cuh>
#include <sumac/reduce.cuh>
#include <sumac/stencil.cuh>
#endif
