// What the caller's OpenMP settings ask of Sumac's threads. Sumac itself does not link OpenMP.
#pragma once

#include <thread>

namespace sumac::detail {

/// The threads that a parallel region would get here: `OMP_NUM_THREADS`, or else the cores that the process may use.
int default_threads() noexcept;

/// The most threads that any call may use here: 1 within the caller's parallel region, and else `OMP_THREAD_LIMIT`.
int thread_limit() noexcept;

/// Under `OMP_PROC_BIND`, a new thread inherits the one place of its maker. This gives it all the places.
void spread_over_openmp_places(std::thread& thread) noexcept;

}  // namespace sumac::detail
