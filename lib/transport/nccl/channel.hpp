// A reducer's own NCCL communicator.
#pragma once

#include <memory>
#include <optional>

#include <nccl.h>

#include <sumac/communicator.hpp>

namespace sumac::nccl {

/// Throws `RankError` unless a call on `comm` has succeeded. It waits if `comm` does not block.
void check(const char* what, ncclResult_t status, ncclComm_t comm = nullptr);

/// Makes a GPU current for a scope.
class OnDevice {
public:
    explicit OnDevice(int device);
    OnDevice(const OnDevice&) = delete;
    OnDevice& operator=(const OnDevice&) = delete;
    ~OnDevice();

private:
    int device_;
    int before_ = 0;
};

/// A few words of device memory and a stream, for the collectives that make a reducer. The GPU must be current.
class Staging {
public:
    explicit Staging(std::size_t bytes);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// It waits for the stream.
    void copy(void* to, const void* from, std::size_t bytes) const;

    cudaStream_t stream = nullptr;
    void* memory = nullptr;
};

/// All ranks call it together, with the same `id`. One that is alone passes none, and starts NCCL only if it is used.
std::unique_ptr<Channel> open_channel(const std::optional<ncclUniqueId>& id, int rank, int ranks, int device);

}  // namespace sumac::nccl
