// The device memory of a `Buffer`.
#pragma once

#include <cstddef>
#include <utility>

#include <sumac/backend.hpp>
#include <sumac/detail/cuda/driver_context.hpp>

namespace sumac::detail {

/// Returns `bytes` of zeros and their context, and fills in the stream and the GPU of `backend`.
std::pair<void*, DriverContext> allocate_on_device(const char* call, Cuda& backend, std::size_t bytes);

void free_on_device(const DriverContext& context, void* memory) noexcept;

/// Copies in either direction after the stream's earlier work, and waits for that.
void copy_on_stream(const char* call, const DriverContext& context, Cuda backend, void* to, const void* from,
                    std::size_t bytes);

}  // namespace sumac::detail
