// The peer for sums by key on a GPU.
#pragma once

#include <cstdint>

#include <sumac/backend.hpp>

/// Clears `results`, adds each real of `values` to its key's with one `atomicAdd`, and waits for that.
template <class T>
void sum_by_atomic_add(sumac::Cuda backend, const T* values, const std::int32_t* keys, std::int64_t n, int parts,
                       double* results, std::int64_t count);
