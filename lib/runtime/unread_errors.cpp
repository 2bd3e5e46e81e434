// Finds the errors that no future will deliver.
#include "runtime/unread_errors.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "runtime/mailbox_reader.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {

FaultLog UnreadErrors::open_log(void* faults) {
    if (any_fault_ == nullptr) any_fault_ = new (slots_->mapped_memory.take(storage_alignment)) Word{};
    std::fill_n(static_cast<Word*>(faults), fault_words, 0);
    return {static_cast<Word*>(faults), any_fault_};
}

void UnreadErrors::keep(const LaunchRequest& request, FaultReport report) noexcept {
    if (!first_) first_ = {request, report};
}

void UnreadErrors::gather(std::uint64_t serial) {
    if (slots_ == nullptr) return;
    slots_->lock->take_dropped();
    std::list<Slot*>& in_flight = slots_->in_flight;
    const bool has_earlier = !in_flight.empty() && in_flight.front()->serial < serial;
    if ((!has_earlier && any_fault_ == nullptr) || !slots_->device->is_usable()) return;

    for (auto next = in_flight.begin(); next != in_flight.end() && (*next)->serial < serial;) {
        // Settling takes the slot out of the list, and keeps its error if it was dropped.
        Slot& slot = **next++;
        // Once the ranks are lost, the stream may be held up for good by a transfer of the caller's own.
        if (!slot.try_settle() && !slot.held && slot.request.has_side_effects && !(ranks && ranks->is_lost()))
            slot.wait();
    }

    if (any_fault_ == nullptr) return;
    const MappedWord any_fault{*any_fault_};
    if (!std::exchange(read_again_, false) && any_fault.load(cuda::memory_order_acquire) == 0) return;
    // A kernel writes its fault and then `any_fault`, so a fault that the reading below misses sets that again.
    any_fault.store(0, cuda::memory_order_relaxed);
    cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_system);
    if (slots_->window_log) read_log(*slots_->window_log);
    for (const auto& graph : slots_->graphs) {
        for (const LoggedCall& call : graph->logged_calls()) read_log(call);
    }
}

void UnreadErrors::read_log(const LoggedCall& call) noexcept {
    for (std::size_t kind = 0; kind < fault_words; ++kind) {
        const MappedWord entry{call.faults[kind]};
        const Word word = entry.load(cuda::memory_order_relaxed);
        if (word == 0) continue;
        const Slot* const reader = slots_->held_replay(call.place, static_cast<std::uint32_t>(word >> 32U));
        if (reader != nullptr && !reader->error_read) {
            read_again_ = true;
            continue;
        }
        entry.store(0, cuda::memory_order_relaxed);
        if (reader == nullptr) keep(call.request, {static_cast<Fault>(kind), static_cast<std::uint32_t>(word)});
    }
}

void UnreadErrors::throw_first() {
    if (!first_) return;
    const std::exception_ptr error =
        diagnose(first_->request, first_->report, ranks.get(),
                 text(" (in an earlier ", first_->request.call, " with no future to report it)"));
    first_.reset();
    std::rethrow_exception(error);
}

}  // namespace sumac::detail
