// Checked calls of NCCL's and CUDA's, and what those that make a reducer need around them.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <nccl.h>

namespace sumac::nccl {

using Seconds = std::chrono::duration<double>;

/// What has gone wrong with `comm` since its last call, if anything.
std::optional<std::string> failure_of(ncclComm_t comm);

/// Throws `RankError` unless a call on `comm` has succeeded. It waits if `comm` does not block.
void check(const char* what, ncclResult_t status, ncclComm_t comm = nullptr);

/// The same for a `call` that may wait within NCCL for a rank that never comes. It runs on a thread of its own, which
/// is left there for ever at the deadline, so it must own all that it uses. `comm` is read once it has returned.
void check_within(Seconds deadline, const char* what, int device, std::function<ncclResult_t()> call,
                  const ncclComm_t& comm);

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

    [[nodiscard]] bool is_busy() const { return cudaStreamQuery(stream) == cudaErrorNotReady; }

    cudaStream_t stream = nullptr;
    void* memory = nullptr;
};

/// Queues the sum over the ranks of the first `words` of `staging`. It may be the call in which NCCL connects them.
void add_staged(const std::shared_ptr<const Staging>& staging, std::size_t words, ncclComm_t comm, int device,
                Seconds deadline);

}  // namespace sumac::nccl
