// Gives all ranks the identifier of a new NCCL communicator, through the caller's own or through another transport.
//
// ncclCommSplit would do for the first, but a parent with `splitShare` would then be aborted with its child.
#include <sumac/nccl.hpp>

#include <array>
#include <cstring>
#include <exception>
#include <utility>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/error.hpp>

#include "base/keep.hpp"
#include "base/silence.hpp"
#include "transport/nccl/channel.hpp"

namespace sumac::nccl {
namespace {

constexpr const char* call = "nccl::communicator";

/// The first rank's identifier, and the count of ranks that cannot go on. The ranks add these.
class Invitation {
public:
    Invitation(int rank, int device) {
        try {
            const OnDevice current{device};
            ncclUniqueId id{};
            if (rank == 0) check("ncclGetUniqueId", ncclGetUniqueId(&id));
            std::memcpy(words.data(), &id, sizeof(id));
        } catch (const Error&) {
            failure_ = std::current_exception();
            words.back() = 1;
        }
    }

    /// After the sum.
    [[nodiscard]] ncclUniqueId id() const {
        if (failure_) std::rethrow_exception(failure_);
        if (words.back() != 0) throw RankError{"Reducer", "NCCL cannot be started on another rank"};
        ncclUniqueId id;
        std::memcpy(&id, words.data(), sizeof(id));
        return id;
    }

    std::array<std::uint64_t, (sizeof(ncclUniqueId) / sizeof(std::uint64_t)) + 1> words{};

private:
    std::exception_ptr failure_;
};

class OverNccl final : public Communicator {
public:
    explicit OverNccl(ncclComm_t comm) : comm_{comm} {
        check("ncclCommUserRank", ncclCommUserRank(comm, &rank_));
        check("ncclCommCount", ncclCommCount(comm, &ranks_));
        check("ncclCommCuDevice", ncclCommCuDevice(comm, &device_));
    }

    [[nodiscard]] std::unique_ptr<Channel> open() const override { return open_within(Seconds::max()); }

    [[nodiscard]] std::unique_ptr<Channel> open_within(Seconds deadline) const override {
        if (ranks_ == 1) return open_channel({}, 0, 1, device_, deadline);
        Invitation invitation{rank_, device_};
        auto& words = invitation.words;
        const OnDevice current{device_};
        const auto staging = std::make_shared<const Staging>(sizeof(words));
        staging->copy(staging->memory, words.data(), sizeof(words));
        add_staged(staging, words.size(), comm_, device_, deadline);
        const auto test = [&] {
            if (const auto cause = failure_of(comm_)) throw RankError{"Reducer", *cause};
            return !staging->is_busy();
        };
        // Only the caller may abort its communicator, and until then freeing this would wait for the collective.
        detail::wait_for_ranks(deadline, test, [&] { detail::keep_for_ever(staging); });
        staging->copy(words.data(), staging->memory, sizeof(words));
        return open_channel(invitation.id(), rank_, ranks_, device_, deadline);
    }

    [[nodiscard]] void* native_handle() override { return nullptr; }

private:
    ncclComm_t comm_;
    int rank_ = 0;
    int ranks_ = 0;
    int device_ = 0;
};

class OverAnother final : public Communicator {
public:
    explicit OverAnother(std::shared_ptr<Communicator> ranks) : ranks_{std::move(ranks)} {
        // A rank with no GPU says so when the reducer is made, where it can tell the others.
        if (cudaGetDevice(&device_) != cudaSuccess) cudaGetLastError();
    }

    [[nodiscard]] std::unique_ptr<Channel> open() const override { return open_within(Seconds::max()); }

    [[nodiscard]] std::unique_ptr<Channel> open_within(Seconds deadline) const override {
        const std::unique_ptr<Channel> channel = ranks_->open_within(deadline);
        if (channel->ranks() == 1) return open_channel({}, 0, 1, device_, deadline);
        const auto invitation = std::make_shared<Invitation>(channel->rank(), device_);
        const auto add = [](const void* /*closure*/, const std::byte* from, std::byte* into) noexcept {
            detail::add_words(from, into, std::tuple_size_v<decltype(Invitation::words)>);
        };
        const std::size_t request = channel->post({invitation->words, Fold::add_integers, add, nullptr});
        const auto give_up = [&] {
            channel->abandon();
            detail::keep_for_ever(invitation);
        };
        detail::wait_for_ranks(deadline, [&] { return channel->test(request); }, give_up);
        return open_channel(invitation->id(), channel->rank(), channel->ranks(), device_, deadline);
    }

    [[nodiscard]] void* native_handle() override { return ranks_->native_handle(); }

private:
    std::shared_ptr<Communicator> ranks_;
    int device_ = 0;
};

}  // namespace

std::shared_ptr<Communicator> communicator(ncclComm_t comm) {
    if (comm == nullptr) throw InvalidArgument{call, "the communicator is null"};
    return std::make_shared<OverNccl>(comm);
}

std::shared_ptr<Communicator> communicator(std::shared_ptr<Communicator> ranks) {
    if (!ranks) throw InvalidArgument{call, "the communicator is null"};
    return std::make_shared<OverAnother>(std::move(ranks));
}

}  // namespace sumac::nccl
