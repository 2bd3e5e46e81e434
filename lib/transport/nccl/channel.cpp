// Queues a reducer's collectives with NCCL, and ends its communicator without waiting for a rank that is lost.
#include "transport/nccl/channel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <span>
#include <thread>

#include <sumac/detail/runtime/stream_channel.hpp>
#include <sumac/detail/runtime/stream_message.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::nccl {
namespace {

using namespace std::chrono_literals;
using detail::text;

/// NCCL is slow to start on many ranks, which a short deadline must not take for silence.
constexpr auto least_time_to_start = 10min;

/// It is a blocking communicator: one that is not hands each call to a new thread, which costs some 40 µs.
class NcclChannel final : public detail::StreamChannel {
public:
    NcclChannel(const std::optional<ncclUniqueId>& id, int rank, int ranks, int device, Seconds deadline)
        : rank_{rank},
          ranks_{ranks},
          device_{device},
          time_to_start_{std::max<Seconds>(deadline, least_time_to_start)} {
        if (id) connect(*id);
    }

    NcclChannel(const NcclChannel&) = delete;
    NcclChannel& operator=(const NcclChannel&) = delete;

    /// NCCL frees a communicator only once its graphs are gone, and the other ranks of this machine have let go too.
    ~NcclChannel() override {
        if (!is_left_to_graphs_) end(ncclCommDestroy);
        if (ended_.valid() && !is_left_to_graphs_) ended_.wait_for(10s);
    }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int ranks() const override { return ranks_; }

    /// It has the length of a call's first message, so that NCCL connects now what that will use.
    std::size_t post(const Allreduce& allreduce) override {
        const OnDevice current{device_};
        if (comm_ == nullptr) {
            ncclUniqueId id;
            check("ncclGetUniqueId", ncclGetUniqueId(&id));
            connect(id);
        }
        posted_ = allreduce.words;
        const std::size_t words = detail::StreamMessage::words(ranks_);
        staging_ = std::make_shared<const Staging>(words * sizeof(std::uint64_t));
        staging_->copy(staging_->memory, posted_.data(), posted_.size_bytes());
        try {
            add_staged(staging_, words, comm_, device_, time_to_start_);
        } catch (...) {
            abandon();
            throw;
        }
        return 0;
    }

    bool test(std::size_t /*request*/) override {
        if (const auto cause = failure()) throw RankError{"Reducer", *cause};
        if (staging_->is_busy()) return false;
        staging_->copy(posted_.data(), staging_->memory, posted_.size_bytes());
        staging_.reset();
        return true;
    }

    void attach(const detail::AnyBackend& backend) override {
        const auto* const gpu = std::get_if<Cuda>(&backend);
        if (gpu == nullptr) throw InvalidArgument{"Reducer", "NCCL serves only the Cuda back end; use MPI for Cpu"};
        if (gpu->device != device_) {
            throw InvalidArgument{"Reducer", text("the reducer is on GPU ", gpu->device.value_or(-1),
                                                  ", and its NCCL communicator is on GPU ", device_)};
        }
        stream_ = gpu->stream;
    }

    void add(std::uint64_t* words, std::size_t count) override {
        use("ncclAllReduce", [&] { return ncclAllReduce(words, words, count, ncclUint64, ncclSum, comm_, stream_); });
    }

    void gather(std::byte* pieces, std::size_t bytes) override {
        use("ncclAllGather",
            [&] { return ncclAllGather(pieces + (rank_ * bytes), pieces, bytes, ncclUint8, comm_, stream_); });
    }

    void transpose(const std::byte* out, std::byte* in, std::size_t bytes) override {
        use("ncclSend and ncclRecv", [&] {
            // A group keeps the first error of its calls, and returns it at its end.
            ncclGroupStart();
            for (int other = 0; other < ranks_; ++other) {
                ncclSend(out + (other * bytes), bytes, ncclUint8, other, comm_, stream_);
                ncclRecv(in + (other * bytes), bytes, ncclUint8, other, comm_, stream_);
            }
            return ncclGroupEnd();
        });
    }

    [[nodiscard]] std::optional<std::string> failure() override {
        return is_ending_ || comm_ == nullptr ? std::nullopt : failure_of(comm_);
    }

    void abandon() noexcept override { end(ncclCommAbort); }
    void leave_to_graphs() noexcept override { is_left_to_graphs_ = true; }

private:
    void connect(const ncclUniqueId& id) {
        const auto made = std::make_shared<ncclComm_t>();
        const auto start = [made, id, rank = rank_, ranks = ranks_] {
            return ncclCommInitRank(made.get(), ranks, id, rank);
        };
        check_within(time_to_start_, "ncclCommInitRank", device_, start, *made);
        comm_ = *made;
    }

    template <class Call>
    void use(const char* what, const Call& call) {
        const std::scoped_lock lock{in_use_};
        if (is_ending_) throw RankError{"nccl", "the communicator has been aborted"};
        const ncclResult_t status = call();
        check(what, status, is_ending_ ? nullptr : comm_);
    }

    /// Calls `finish` on a thread of its own, since it may wait for ever.
    void end(ncclResult_t (*finish)(ncclComm_t)) noexcept {
        if (comm_ == nullptr || is_ending_.exchange(true)) return;
        // No call may be in NCCL by then. But one that is connecting to a silent rank leaves only on an abort.
        for (int tries = 0; tries < 1000 && !std::unique_lock{in_use_, std::try_to_lock}; ++tries)
            std::this_thread::sleep_for(1ms);
        try {
            std::packaged_task<void()> task{[finish, comm = comm_] { finish(comm); }};
            ended_ = task.get_future();
            std::thread{std::move(task)}.detach();
        } catch (...) {
            finish(comm_);
        }
    }

    int rank_;
    int ranks_;
    int device_;
    Seconds time_to_start_;
    ncclComm_t comm_ = nullptr;
    cudaStream_t stream_ = nullptr;
    std::shared_ptr<const Staging> staging_;
    std::span<std::uint64_t> posted_;

    std::mutex in_use_;
    std::atomic<bool> is_ending_ = false;
    std::future<void> ended_;
    bool is_left_to_graphs_ = false;
};

}  // namespace

std::unique_ptr<Channel> open_channel(const std::optional<ncclUniqueId>& id, int rank, int ranks, int device,
                                      Seconds deadline) {
    return std::make_unique<NcclChannel>(id, rank, ranks, device, deadline);
}

}  // namespace sumac::nccl
