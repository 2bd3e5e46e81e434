// All that the slots, counters and futures need from CUDA.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sumac::detail {

enum class Memory : std::uint8_t { device, mapped };

/// A GPU and one of its streams. The protocol's tests put host threads behind this interface.
class Device {
public:
    using Event = void*;

    Device() = default;
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    virtual ~Device() = default;

    /// Memory aligned to `storage_alignment`. Mapped memory has one address for the host and the device.
    virtual void* allocate(Memory kind, std::size_t bytes) = 0;

    /// Every launch has settled by then, though its kernel may not have ended.
    virtual void release(Memory kind, void* memory) noexcept = 0;

    /// Zeroes device memory, in stream order.
    virtual void clear(void* memory, std::size_t bytes) = 0;

    virtual Event create_event() = 0;
    virtual void destroy_event(Event event) noexcept = 0;

    /// Places `event` behind all the work that is in the stream now. Returns false if that must wait for later.
    virtual bool record(Event event) = 0;

    /// Whether the work ahead of `event` has ended. Never blocks. Throws `CudaError` if the device has faulted.
    virtual bool passed(Event event) = 0;
};

inline constexpr std::size_t storage_alignment = 256;

}  // namespace sumac::detail
