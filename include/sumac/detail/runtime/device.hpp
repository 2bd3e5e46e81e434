// The interface through which the launch queue and the futures use CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <sumac/detail/runtime/launch_params.hpp>

namespace sumac::detail {

struct Agreement;
struct PackStep;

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

    /// Every launch has delivered or failed by then, though its kernel may not have ended.
    virtual void release(Memory kind, void* memory) noexcept = 0;

    /// False after a reset, a shutdown or a fork, which take the mapped memory away too.
    [[nodiscard]] virtual bool is_usable() const noexcept = 0;

    /// Throws the `CudaError` that says why it is not usable.
    [[noreturn]] virtual void refuse(const char* call) const = 0;

    /// Zeroes device memory, in stream order.
    virtual void clear(void* memory, std::size_t bytes) = 0;

    virtual Event create_event() = 0;
    virtual void destroy_event(Event event) noexcept = 0;

    /// Places `event` behind all the work that is in the stream now.
    virtual void record(Event event) = 0;

    /// Whether the work ahead of `event`, if any, has ended. It never blocks, and does not need the stream to exist.
    /// Throws `CudaError` if the device has faulted.
    virtual bool passed(Event event) = 0;

    /// The number of the capture into which the stream's work goes now, if any. No two captures have the same.
    virtual std::optional<std::uint64_t> capture(const char* call) = 0;

    /// Makes the graph under capture hold `token` for as long as it can be replayed.
    virtual void give_to_graph(std::shared_ptr<void> token) = 0;

    /// Queues `begin_replay`.
    virtual void count_replay(Word* replays, Word* announced) = 0;

    /// These two queue the kernels of a global call that are the same for every operation.
    virtual void pack_records(const PackStep& step, std::int64_t blocks) = 0;
    virtual void agree(const Agreement& agreement) = 0;

    /// Waits for all the device's work, on any stream.
    virtual void wait_until_idle() noexcept = 0;

    /// Copies `bytes` to device memory before it returns, whatever the stream is doing.
    virtual void write_now(void* memory, std::span<const std::byte> bytes) = 0;
};

inline constexpr std::size_t storage_alignment = 256;

}  // namespace sumac::detail
