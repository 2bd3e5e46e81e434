// NCCL as the transport. The halos use this communicator, and each reducer makes its own through it.
#include <stdexcept>
#include <string>

#include <nccl.h>

#include <sumac/nccl.hpp>

#include "common/ranks.hpp"
#include "common/transport.hpp"

namespace program {
namespace {

void require(const char* step, ncclResult_t result) {
    if (result == ncclSuccess) return;
    // The last error names the cause, such as two ranks on one GPU, where the result gives only its kind.
    const std::string cause = ncclGetLastError(nullptr);
    throw std::runtime_error{std::string{"NCCL failed to "} + step + ": " +
                             (cause.empty() ? ncclGetErrorString(result) : cause)};
}

class Nccl final : public DeviceTransport {
public:
    explicit Nccl(Ranks& ranks) {
        ncclUniqueId id{};
        ranks.together([&] {
            if (ranks.is_first()) require("start", ncclGetUniqueId(&id));
        });
        ranks.broadcast(std::as_writable_bytes(std::span{&id, 1}));
        require("start", ncclCommInitRank(&comm_, ranks.count(), id, ranks.rank()));
    }

    Nccl(const Nccl&) = delete;
    Nccl& operator=(const Nccl&) = delete;

    /// It waits until every graph that holds a halo is gone.
    ~Nccl() override { ncclCommDestroy(comm_); }

    [[nodiscard]] std::shared_ptr<sumac::Communicator> communicator() const override {
        return sumac::nccl::communicator(comm_);
    }

    void queue(std::span<const Shift> shifts, sumac::Cuda where) override {
        constexpr const char* step = "queue a halo";
        require(step, ncclGroupStart());
        // The group must be closed even if one of its calls fails.
        ncclResult_t result = ncclSuccess;
        for (const Shift& shift : shifts) {
            if (result == ncclSuccess && shift.sends())
                result = ncclSend(shift.out.data(), shift.out.size(), ncclUint8, shift.to, comm_, where.stream);
            if (result == ncclSuccess && shift.receives())
                result = ncclRecv(shift.in.data(), shift.in.size(), ncclUint8, shift.from, comm_, where.stream);
        }
        const ncclResult_t closed = ncclGroupEnd();
        require(step, result);
        require(step, closed);
    }

private:
    ncclComm_t comm_ = nullptr;
};

}  // namespace

std::unique_ptr<DeviceTransport> open_nccl(Ranks& ranks) {
    return ranks.count() == 1 ? nullptr : std::make_unique<Nccl>(ranks);
}

}  // namespace program
