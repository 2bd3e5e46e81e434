// Turns NCCL's and CUDA's status codes into exceptions, and bounds the calls that wait for other ranks.
#include "transport/nccl/calls.hpp"

#include <future>
#include <memory>
#include <string_view>
#include <thread>
#include <utility>

#include <sumac/error.hpp>

#include "base/keep.hpp"
#include "base/silence.hpp"
#include "base/text.hpp"

namespace sumac::nccl {
namespace {

using namespace std::chrono_literals;
using detail::text;

void check_cuda(const char* what, cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw CudaError{"nccl", text(what, " failed: ", cudaGetErrorString(status)), status};
}

}  // namespace

std::optional<std::string> failure_of(ncclComm_t comm) {
    ncclResult_t state = ncclSuccess;
    ncclCommGetAsyncError(comm, &state);
    if (state == ncclSuccess || state == ncclInProgress) return std::nullopt;
    return text("NCCL has failed: ", ncclGetErrorString(state));
}

void check(const char* what, ncclResult_t status, ncclComm_t comm) {
    while (status == ncclInProgress && comm != nullptr) {
        if (const ncclResult_t asked = ncclCommGetAsyncError(comm, &status); asked != ncclSuccess) status = asked;
    }
    if (status == ncclSuccess) return;
    const std::string_view detail = ncclGetLastError(nullptr);
    throw RankError{"nccl", text(what, " failed: ", ncclGetErrorString(status), detail.empty() ? "" : ": ", detail)};
}

void check_within(Seconds deadline, const char* what, int device, std::function<ncclResult_t()> call,
                  const ncclComm_t& comm) {
    std::promise<ncclResult_t> promise;
    std::future<ncclResult_t> returned = promise.get_future();
    // A communicator that does not block may go on with the calling thread's state, so that lives as long as this.
    const auto hold = std::make_shared<std::promise<void>>();
    std::thread thread{
        [device, call = std::move(call), promise = std::move(promise), held = hold->get_future()]() mutable {
            promise.set_value(cudaSetDevice(device) == cudaSuccess ? call() : ncclUnhandledCudaError);
            held.wait();
        }};
    ncclResult_t status = ncclInProgress;
    const auto test = [&] {
        if (returned.valid()) {
            if (returned.wait_for(1ms) == std::future_status::ready) status = returned.get();
            return status != ncclInProgress;
        }
        check(what, ncclCommGetAsyncError(comm, &status));
        if (status == ncclInProgress) return false;
        check(what, status);
        // NCCL lets go of the thread's state at the next call on the communicator.
        int size = 0;
        check(what, ncclCommCount(comm, &size));
        return true;
    };
    detail::wait_for_ranks(deadline, test, [&] {
        thread.detach();
        detail::keep_for_ever(hold);
    });
    hold->set_value();
    thread.join();
    check(what, status);
}

OnDevice::OnDevice(int device) : device_{device} {
    check_cuda("cudaGetDevice", cudaGetDevice(&before_));
    if (before_ != device_) check_cuda("cudaSetDevice", cudaSetDevice(device_));
}

OnDevice::~OnDevice() {
    if (before_ != device_) cudaSetDevice(before_);
}

Staging::Staging(std::size_t bytes) {
    check_cuda("making a stream", cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaSuccess) status = cudaMemsetAsync(memory, 0, bytes, stream);
    if (status == cudaSuccess) return;
    cudaFree(memory);
    cudaStreamDestroy(stream);
    check_cuda("an allocation", status);
}

Staging::~Staging() {
    cudaFree(memory);
    cudaStreamDestroy(stream);
}

void Staging::copy(void* to, const void* from, std::size_t bytes) const {
    check_cuda("a copy", cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
    check_cuda("a copy", cudaStreamSynchronize(stream));
}

void add_staged(const std::shared_ptr<const Staging>& staging, std::size_t words, ncclComm_t comm, int device,
                Seconds deadline) {
    const auto add = [=] {
        return ncclAllReduce(staging->memory, staging->memory, words, ncclUint64, ncclSum, comm, staging->stream);
    };
    check_within(deadline, "ncclAllReduce", device, add, comm);
}

}  // namespace sumac::nccl
