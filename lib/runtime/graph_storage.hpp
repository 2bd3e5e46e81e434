// The storage of a reducer's launches in one captured graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <sumac/detail/runtime/device.hpp>

#include "runtime/arena.hpp"
#include "runtime/mailbox_reader.hpp"
#include "runtime/scratch.hpp"
#include "runtime/unread_errors.hpp"

namespace sumac::detail {

/// The graph itself clears the counters, partials and superaccumulators, so each replay starts as the first did, even
/// after one that failed. No other launch shares them.
class GraphStorage {
public:
    explicit GraphStorage(Device& device)
        : device_{&device},
          storage_{{&device, Memory::device, true}},
          persistent_{&device, Memory::device},
          mapped_{&device, Memory::mapped} {}

    /// Starts on a new graph, ahead of the first launch in it. Any earlier graph must be gone.
    void open(std::uint64_t capture) {
        storage_.scratch.clear();
        workspace_ = {};
        logged_calls_.clear();
        storage_.last_tag = uncommon_tag;
        for (Arena* arena : {&storage_.memory, &persistent_, &mapped_}) arena->rewind();
        replays_ = persistent_copy(Word{});
        announced_ = mapped_word();
        has_global_calls = false;
        const auto token = std::make_shared<char>();
        device_->give_to_graph(token);
        graph_ = token;
        device_->count_replay(replays_, announced_);
        capture_ = capture;
    }

    [[nodiscard]] bool is_of(std::uint64_t capture) const { return capture_ == capture; }
    [[nodiscard]] bool has_graph() const { return !graph_.expired(); }

    [[nodiscard]] LaunchStorage& storage() { return storage_; }
    [[nodiscard]] const Word* replays() const { return replays_; }
    [[nodiscard]] Word* announced() const { return announced_; }

    /// It expires once the graph can no longer be replayed. While it is locked, this storage serves no other graph.
    [[nodiscard]] const std::weak_ptr<void>& token() const { return graph_; }

    /// A word of mapped memory that starts as zero.
    Word* mapped_word() { return new (mapped_.take(storage_alignment)) Word{}; }

    bool has_global_calls = false;

    /// Device memory that no replay clears.
    void* persistent(std::size_t bytes) { return persistent_.take(rounded_size(bytes)); }

    /// The same for the next launch alone. The graph orders its users, as a stream would.
    void* workspace(std::size_t bytes) {
        workspace_.fit(std::max<std::size_t>(bytes, 1), persistent_);
        return workspace_.memory;
    }

    ExactLaunchParams params_for(const LaunchRequest& request, std::size_t enclosing_launches, UnreadErrors& unread) {
        SuperaccumulatorStore sums;
        ExactLaunchParams params = storage_.params_for(request, enclosing_launches, sums);
        const FaultLog log = request.has_side_effects ? unread.open_log(mapped_.take(storage_alignment)) : FaultLog{};
        params.mailbox = persistent_copy(CapturedLaunch{.log = log, .replays = replays_});
        params.captured = true;
        if (request.delivery.to_host) params.to_host = ToHost::after_fence;
        if (request.has_side_effects) logged_calls_.push_back({request, log.faults, params.mailbox});
        return params;
    }

    [[nodiscard]] const std::vector<LoggedCall>& logged_calls() const { return logged_calls_; }

    /// Empties the log of a launch whose error the caller is about to get.
    void clear_log(const void* place) const {
        const auto call = std::ranges::find(logged_calls_, place, &LoggedCall::place);
        if (call != logged_calls_.end()) MailboxReader{call->faults, 0, {.call = "", .count = 0}}.wipe();
    }

    /// Makes mailboxes for a launch, and writes their address to its `CapturedLaunch`, which is at `place`.
    Subscription subscribe(void* place, const LaunchRequest& request) {
        const std::size_t bytes = rounded_size(MailboxReader::bytes_for(request));
        const Subscription subscription{replays_, static_cast<Word*>(mapped_.take(kept_replays * bytes)),
                                        bytes / sizeof(Word)};
        for (Word replay = 0; replay < kept_replays; ++replay) {
            MailboxReader{subscription.of(replay).words, 0, request}.wipe();
        }
        // Two steps, with `replays` last, so that a launch that is already running never uses half of it.
        for (const Subscription step :
             {Subscription{nullptr, subscription.mailboxes, subscription.words}, subscription}) {
            device_->write_now(place, std::as_bytes(std::span{&step, 1}));
        }
        return subscription;
    }

    /// The replays that have begun. It counts every one whose writes this thread has read.
    [[nodiscard]] std::int64_t begun() const {
        cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_system);
        return static_cast<std::int64_t>(MappedWord{*announced_}.load(cuda::memory_order_acquire));
    }

    /// Whether a later replay may have written over what has been read of replay `number`.
    [[nodiscard]] bool has_overtaken(std::int64_t number) const { return begun() - kept_replays >= number; }

private:
    template <class T>
    T* persistent_copy(const T& value) {
        void* const memory = persistent(sizeof(T));
        device_->write_now(memory, std::as_bytes(std::span{&value, 1}));
        return static_cast<T*>(memory);
    }

    Device* device_;
    LaunchStorage storage_;
    Arena persistent_;
    Arena mapped_;
    GrowingBuffer workspace_;
    std::optional<std::uint64_t> capture_;
    std::weak_ptr<void> graph_;
    Word* replays_ = nullptr;
    Word* announced_ = nullptr;
    std::vector<LoggedCall> logged_calls_;
};

}  // namespace sumac::detail
