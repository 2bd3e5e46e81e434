// Takes each global call through a `Channel`, in the order of the stream. It makes no CUDA call, so it may run on a
// thread of its own while the caller is blocked in one.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <sumac/communicator.hpp>

#include "runtime/mailbox_reader.hpp"
#include "runtime/ranks/message.hpp"
#include "runtime/ranks/status.hpp"

namespace sumac::detail {

/// One call. From `submit`, or from the ring of the doorbell with its address, it is the queue's until it is `done`.
struct Transfer {
    enum Stage : std::uint8_t { submitted, collected, posted, done };

    /// Where this rank's records come from.
    struct Source {
        bool failed = false;                     // before it had a kernel
        bool is_packed = false;                  // by the caller
        std::optional<MailboxReader> mailbox{};  // none if there was no kernel
        bool reads_early = false;                // before its kernel is known to have ended
        Word marker = 0;                         // the count of markers that shows that it has, or 0
        std::span<Word> wiped{};                 // afterwards, for the next kernel
    };

    std::unique_ptr<Message> message = std::make_unique<Message>();  // null once abandoned to the channel
    Source source;
    std::vector<std::byte> records;
    std::byte* merged = nullptr;  // mapped memory that gets the merged records, for the kernel that waits
    bool has_short_record = false;
    bool rings = false;
    bool is_captured = false;

    std::atomic<Stage> stage = done;
    Verdict verdict;

    /// For another call.
    void clear() {
        if (!message) message = std::make_unique<Message>();
        source = {};
        merged = nullptr;
        has_short_record = false;
    }

private:
    friend class TransferQueue;

    Transfer* next_ = nullptr;
    std::size_t request_ = 0;
    bool awaits_agreement_ = false;  // to post its second collective
    bool is_second_ = false;
    Clock::time_point posted_at_;
};

/// Any thread may call any member.
class TransferQueue {
public:
    /// Mapped memory, each in a cache line of its own. Both are null with no GPU.
    struct Signals {
        Doorbell* doorbell = nullptr;
        Word* markers = nullptr;  // the number that the stream has passed
    };

    TransferQueue(Channel& channel, RankStatus& status, std::chrono::duration<double> deadline, Signals signals);

    /// For a transfer that will not ring.
    void submit(Transfer& transfer) noexcept;

    /// For one that will ring once, because it is not captured. Call it ahead of the kernel's launch.
    void expect_ring(Transfer& transfer) noexcept {
        transfer.stage = Transfer::submitted;
        ++expected_rings_;
    }

    void cancel_ring(Transfer& transfer) noexcept {
        transfer.stage = Transfer::done;
        --expected_rings_;
    }

    [[nodiscard]] bool expects_ring() const { return expected_rings_ != 0; }

    /// Does all that it can without waiting. Without `insist`, it does nothing while another thread is at it.
    void progress(bool insist = false) noexcept;

    /// Whether it has a transfer that is not done.
    [[nodiscard]] bool is_busy() const { return unfinished_.load(std::memory_order_acquire) != 0; }

    /// Whether a kernel waits for an answer.
    [[nodiscard]] bool has_rung() const;

    /// Ends every transfer, and makes no more use of the channel.
    void close(const char* cause) noexcept;

private:
    struct List {
        Transfer* front = nullptr;
        Transfer* back = nullptr;

        void push(Transfer& transfer);
        Transfer& pop();
    };

    [[nodiscard]] std::unique_lock<std::mutex> lock() noexcept;
    void advance() noexcept;
    void collect_in_order();
    bool collect(Transfer& transfer, bool has_ended) const;
    void post_collected();
    bool test_front();
    void finish(Transfer& transfer, Verdict verdict) noexcept;
    void end_all() noexcept;
    void finish_as_lost(List& list) noexcept;

    Channel& channel_;
    RankStatus& status_;
    std::chrono::duration<double> deadline_;
    Signals signals_;
    int rank_;
    int ranks_;
    std::atomic<int> unfinished_ = 0;
    std::atomic<int> expected_rings_ = 0;

    std::mutex mutex_;
    List waiting_;  // for their kernels
    List collected_;
    List posted_;
    bool is_answering_ = false;
    bool is_done_with_channel_ = false;
    bool has_stopped_ = false;
    Transfer stop_;  // which tells the others that this rank's GPU has failed
};

}  // namespace sumac::detail
