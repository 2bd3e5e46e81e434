// Stands between the library and the CUDA runtime, to make memory run out and to pretend that there is another GPU.
#pragma once

#include <set>
#include <string>

struct CUctx_st;

namespace spy {

/// A context on GPU 0, which is not current.
CUctx_st* new_context();

/// The number of the GPU that does not exist. `cudaSetDevice` takes it, and `cudaGetDeviceCount` counts it.
int phantom_gpu();

/// The calls that were meant for the current GPU while that was the phantom.
std::set<std::string>& strays();

/// Device and mapped allocations, events and graphs that have been made and not destroyed.
#ifdef SUMAC_WITH_CUDA
long live_objects();
#else
inline long live_objects() {
    return 0;
}
#endif

}  // namespace spy
