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
#include <sumac/detail/runtime/mailbox_writer.hpp>

#include "runtime/arena.hpp"
#include "runtime/scratch.hpp"
#include "runtime/unread_errors.hpp"

namespace sumac::detail {

/// The graph itself clears the counters, partials and rows, so each replay starts as the first did, even after one
/// that failed. No other launch shares them.
class Recording {
public:
    explicit Recording(Device& device)
        : device_{&device},
          stores_{{&device, Memory::device, true}},
          lasting_{&device, Memory::device},
          mapped_{&device, Memory::mapped} {}

    /// Starts on a new graph, ahead of the first launch in it. Any earlier graph must be gone.
    void open(std::uint64_t capture) {
        stores_.scratch.clear();
        logged_calls_.clear();
        stores_.last_tag = uncommon_tag;
        for (Arena* arena : {&stores_.memory, &lasting_, &mapped_}) arena->rewind();
        replays_ = lasting_copy(Word{});
        announced_ = static_cast<Word*>(mapped_.take(storage_alignment));
        *announced_ = 0;
        const auto token = std::make_shared<char>();
        device_->give_to_graph(token);
        graph_ = token;
        device_->count_replay(replays_, announced_);
        capture_ = capture;
    }

    [[nodiscard]] bool is_of(std::uint64_t capture) const { return capture_ == capture; }
    [[nodiscard]] bool has_graph() const { return !graph_.expired(); }

    /// Device memory that no replay clears.
    void* lasting(std::size_t bytes) { return lasting_.take(rounded_size(bytes)); }

    ExactRoute route_for(const Demand& demand, std::size_t earlier_routes, UnreadErrors& unread) {
        RowStore rows;
        ExactRoute route = stores_.route_for(demand, earlier_routes, rows);
        const FaultLog log = demand.has_effects ? unread.open_log(mapped_.take(storage_alignment)) : FaultLog{};
        route.mailbox = lasting_copy(CapturedLaunch{.log = log, .replays = replays_});
        route.captured = true;
        route.fences = demand.destination == nullptr;
        if (demand.has_effects) logged_calls_.push_back({demand, log.faults, route.mailbox});
        return route;
    }

    [[nodiscard]] const std::vector<LoggedCall>& logged_calls() const { return logged_calls_; }

    /// Empties the log of a launch whose error the caller is about to get.
    void clear_log(const void* place) const {
        const auto call = std::ranges::find(logged_calls_, place, &LoggedCall::place);
        if (call != logged_calls_.end()) Inbox{call->faults, 0, 0, 0}.wipe();
    }

    /// Makes mailboxes for a launch, and tells it of them through its route's `place`.
    Subscription subscribe(void* place, const Demand& demand) {
        const auto count = static_cast<std::size_t>(demand.count);
        const std::size_t bytes = rounded_size(entry_offset(demand.mailed_bytes(), count) * sizeof(Word));
        const Subscription wish{replays_, static_cast<Word*>(mapped_.take(kept_replays * bytes)), bytes / sizeof(Word)};
        for (Word replay = 0; replay < kept_replays; ++replay) {
            Inbox{wish.of(replay).words, 0, count, demand.mailed_bytes()}.wipe();
        }
        // A launch that is already running must never find half of it.
        for (const Subscription step : {Subscription{nullptr, wish.mailboxes, wish.words}, wish}) {
            device_->write_now(place, std::as_bytes(std::span{&step, 1}));
        }
        return wish;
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
    T* lasting_copy(const T& value) {
        void* const memory = lasting(sizeof(T));
        device_->write_now(memory, std::as_bytes(std::span{&value, 1}));
        return static_cast<T*>(memory);
    }

    Device* device_;
    Stores stores_;
    Arena lasting_;
    Arena mapped_;
    std::optional<std::uint64_t> capture_;
    std::weak_ptr<void> graph_;
    Word* replays_ = nullptr;
    Word* announced_ = nullptr;
    std::vector<LoggedCall> logged_calls_;
};

}  // namespace sumac::detail
