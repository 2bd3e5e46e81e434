// The choice of what carries sums and halos between the ranks.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <sumac/backend.hpp>
#include <sumac/communicator.hpp>

#include "common/program.hpp"
#include "common/shift.hpp"

namespace program {

enum class Transport : std::uint8_t { mpi, nccl };

/// The flag `--transport`, and its lines of `--help`.
Flag transport_flag(Transport& transport);
extern const char* const transport_flag_help;

/// Carries messages from GPU to GPU in a stream's order, so that a graph can hold them.
class DeviceTransport {
public:
    DeviceTransport() = default;
    DeviceTransport(const DeviceTransport&) = delete;
    DeviceTransport& operator=(const DeviceTransport&) = delete;
    virtual ~DeviceTransport() = default;

    /// For a reducer's options.
    [[nodiscard]] virtual std::shared_ptr<sumac::Communicator> communicator() const = 0;

    /// Queues `shifts` of device memory on the stream of `where`.
    virtual void queue(std::span<const Shift> shifts, sumac::Cuda where) = 0;
};

class Ranks;

/// NCCL on each rank's current GPU, or null on one rank. All ranks call it together.
/// Throws `std::runtime_error` if NCCL fails, or the build has none.
std::unique_ptr<DeviceTransport> open_nccl(Ranks& ranks);

}  // namespace program
