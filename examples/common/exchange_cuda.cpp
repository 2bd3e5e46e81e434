// The exchanges of device memory. Each runs on a stream of its own, beside the reducer's.
#include <cstddef>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include <cuda_runtime_api.h>

#include "common/exchange.hpp"

namespace program {
namespace {

void require(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error{std::string{"a halo exchange failed: "} + cudaGetErrorString(status)};
}

template <auto Destroy>
struct Release {
    void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<Destroy>>;

/// A stream that forks from the main one and joins it again. A capture follows it there and back.
class SideStream {
public:
    explicit SideStream(cudaStream_t main) : main_{main} {
        // With the highest priority, NCCL's blocks do not queue behind those of the interior.
        int lowest = 0;
        int highest = 0;
        require(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
        cudaStream_t side = nullptr;
        require(cudaStreamCreateWithPriority(&side, cudaStreamNonBlocking, highest));
        side_.reset(side);
        cudaEvent_t event = nullptr;
        require(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        event_.reset(event);
    }

    [[nodiscard]] cudaStream_t get() const { return side_.get(); }
    void fork() const { order(main_, get()); }
    void join() const { order(get(), main_); }

private:
    /// A wait is for the record before it, so one event serves them all.
    void order(cudaStream_t first, cudaStream_t second) const {
        require(cudaEventRecord(event_.get(), first));
        require(cudaStreamWaitEvent(second, event_.get(), 0));
    }

    cudaStream_t main_;
    Owned<cudaStream_t, cudaStreamDestroy> side_;
    Owned<cudaEvent_t, cudaEventDestroy> event_;
};

/// From GPU to GPU. The host waits for nothing.
class DirectExchange final : public Exchange {
public:
    DirectExchange(sumac::Cuda backend, DeviceTransport& transport) : side_{backend.stream}, transport_{&transport} {}

    void start(std::span<const Shift> shifts) override {
        side_.fork();
        transport_->queue(shifts, sumac::Cuda{side_.get()});
    }

    void finish() override { side_.join(); }
    void connect(std::span<const Shift> shifts) override { run(shifts); }

private:
    SideStream side_;
    DeviceTransport* transport_;
};

/// Through pinned memory, so that MPI need not be CUDA-aware. The host waits for the messages, and not for the work
/// that was queued after `start`.
class StagedExchange final : public Exchange {
public:
    StagedExchange(sumac::Cuda backend, Ranks& ranks) : side_{backend.stream}, ranks_{&ranks} {}
    StagedExchange(const StagedExchange&) = delete;
    StagedExchange& operator=(const StagedExchange&) = delete;

    /// The last copies may still be reading the pinned memory.
    ~StagedExchange() override { cudaStreamSynchronize(side_.get()); }

    void start(std::span<const Shift> shifts) override {
        std::size_t bytes = 0;
        for (const Shift& shift : shifts) bytes += shift.out.size() + shift.in.size();
        std::span<std::byte> room = reserve(bytes);
        side_.fork();
        shifts_ = shifts;
        staged_.clear();
        for (const Shift& shift : shifts) {
            const std::span<std::byte> out = room.first(shift.out.size());
            const std::span<std::byte> in = room.subspan(out.size(), shift.in.size());
            room = room.subspan(out.size() + in.size());
            if (shift.sends()) copy(shift.out, out);
            staged_.push_back({out, shift.to, in, shift.from});
        }
    }

    void finish() override {
        require(cudaStreamSynchronize(side_.get()));
        ranks_->exchange(staged_);
        for (std::size_t i = 0; i < shifts_.size(); ++i) {
            if (shifts_[i].receives()) copy(staged_[i].in, shifts_[i].in);
        }
        side_.join();
    }

private:
    void copy(std::span<const std::byte> from, std::span<std::byte> to) const {
        require(cudaMemcpyAsync(to.data(), from.data(), from.size(), cudaMemcpyDefault, side_.get()));
    }

    std::span<std::byte> reserve(std::size_t bytes) {
        if (bytes > capacity_) {
            // The last exchange may still be copying from the old memory.
            require(cudaStreamSynchronize(side_.get()));
            void* memory = nullptr;
            require(cudaMallocHost(&memory, bytes));
            pinned_.reset(static_cast<std::byte*>(memory));
            capacity_ = bytes;
        }
        return {pinned_.get(), bytes};
    }

    SideStream side_;
    Ranks* ranks_;
    Owned<std::byte*, cudaFreeHost> pinned_;
    std::size_t capacity_ = 0;
    std::span<const Shift> shifts_;
    std::vector<Shift> staged_;
};

}  // namespace

std::unique_ptr<Exchange> make_exchange(sumac::Cuda backend, Ranks& ranks) {
    if (DeviceTransport* const transport = ranks.device_transport())
        return std::make_unique<DirectExchange>(backend, *transport);
    return std::make_unique<StagedExchange>(backend, ranks);
}

}  // namespace program
