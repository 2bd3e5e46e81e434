// Gives each launch its slot and its route, and settles the slots.
#include <sumac/detail/runtime/launch_queue.hpp>

#include <thread>

#include <sumac/error.hpp>

#include "base/text.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

constexpr std::int64_t most_partials = INT32_MAX;

void require_shape(const LaunchRequest& request) {
    if (request.blocks < 1 || request.count < 1 || request.blocks > most_partials / request.count) {
        throw InvalidArgument{request.call,
                              text("blocks is ", request.blocks, " and count is ", request.count,
                                   "; each must be at least 1, and their product at most ", most_partials)};
    }
}

/// The slot of a captured call is never in flight. It only says where the replays' results will be.
Slot& take_captured_slot(LaunchQueue::SlotPool& slots, const LaunchRequest& request, void* place) {
    const auto refusal = std::make_exception_ptr(
        InvalidArgument{request.call, "the call was captured in a graph; read its results through Graph or Replays"});
    Slot& slot = slots.take_slot(0);
    slot.request = request;
    slot.error = refusal;
    slot.captured = {.graph = slots.graphs.back(), .place = place};
    return slot;
}

}  // namespace

LaunchQueue::LaunchQueue() : slots_{new SlotPool{.storage = {{nullptr, Memory::device}}}} {}

LaunchQueue::LaunchQueue(Device& device, Completion completion, std::uint32_t last_tag)
    : slots_{new SlotPool{
          .device = &device, .completion = completion, .storage = {{&device, Memory::device}, last_tag}}} {}

LaunchQueue::~LaunchQueue() {
    SlotPool& slots = *slots_;
    slots.lock->wait_and_lock();
    while (!slots.in_flight.empty()) {
        Slot& slot = *slots.in_flight.front();
        try {
            if (!slot.poll(Clock::now())) std::this_thread::yield();
        } catch (...) {
            slots.settle(slot, std::current_exception());
        }
    }
    if (slots.unread) {
        slots.unread->gather(0);
        slots.unread->detach();
    }
    const auto detach = [&](Slot* slot) {
        if (slot->event != nullptr) slots.device->destroy_event(slot->event);
        slot->slots = nullptr;
        slot->captured = {};
        if (!slot->held) delete slot;
    };
    for (Slot* slot : slots.held) detach(slot);
    for (const auto& stock : slots.idle) {
        for (Slot* slot : stock) detach(slot);
    }
    if (slots.fault_probe != nullptr) slots.device->destroy_event(slots.fault_probe);
    slots.lock->close();
    slots.lock->unlock();
}

LaunchQueue::Use::Use(LaunchQueue& queue, const char* call) : lock_{*queue.slots_->lock} {
    if (const Device* const device = queue.slots_->device; device != nullptr && !device->is_usable())
        device->refuse(call);
    lock_.hold(call).release();
}

LaunchQueue::Use::~Use() {
    lock_.unlock();
}

const std::shared_ptr<ReducerLock>& LaunchQueue::lock() const {
    return slots_->lock;
}

const std::shared_ptr<UnreadErrors>& LaunchQueue::unread_errors() const {
    return slots_->unread;
}

void LaunchQueue::expect_host_visible_writes() const {
    slots_->unfenced_writes = true;
}

FaultLog LaunchQueue::window_log(const char* call, InputError input_error) {
    SlotPool& slots = *slots_;
    if (!slots.window_log) {
        Word* const faults = slots.unread->open_log(slots.mapped_memory.take(storage_alignment)).faults;
        slots.window_log = {{.call = call, .input_error = input_error}, faults, nullptr};
    }
    return {slots.window_log->faults, slots.unread->any_fault()};
}

void LaunchQueue::settle_all() {
    slots_->ended = slots_->launched;
    while (!slots_->in_flight.empty() && slots_->in_flight.front()->look()) {
    }
    slots_->unread->gather(0);
    slots_->unread->throw_first();
}

FutureHandle LaunchQueue::finished(std::span<const std::byte> results) {
    Slot& slot = slots_->take_slot(0);
    FutureHandle handle{&slot};
    slot.results.assign(results.begin(), results.end());
    return handle;
}

FutureHandle LaunchQueue::nothing(const char* call) {
    GraphStorage* const graph = slots_->graph(call);
    if (graph == nullptr) return finished({});
    return FutureHandle{
        &take_captured_slot(*slots_, {.call = call, .count = 0}, graph->persistent(sizeof(Subscription)))};
}

std::byte* LaunchQueue::workspace(std::size_t bytes) {
    slots_->workspace.fit(bytes, slots_->storage.memory);
    return static_cast<std::byte*>(slots_->workspace.memory);
}

std::byte* LaunchQueue::graph_workspace(const char* call, std::size_t bytes) {
    GraphStorage* const graph = slots_->graph(call);
    return graph == nullptr ? nullptr : static_cast<std::byte*>(graph->persistent(bytes));
}

FutureHandle LaunchQueue::launch(const LaunchRequest& request, FunctionRef<void(const ExactLaunchParams&)> start) {
    require_shape(request);
    SlotPool& slots = *slots_;
    const auto start_on = [&](const ExactLaunchParams& params) {
        std::exception_ptr failure;
        ++slots.open_launches;
        try {
            start(params);
        } catch (...) {
            failure = std::current_exception();
        }
        --slots.open_launches;
        return failure;
    };

    if (GraphStorage* const graph = slots.graph(request.call)) [[unlikely]] {
        const ExactLaunchParams params = graph->params_for(request, slots.open_launches, *slots.unread);
        FutureHandle handle{&take_captured_slot(slots, request, params.mailbox)};
        if (const auto failure = start_on(params)) std::rethrow_exception(failure);
        return handle;
    }

    const std::size_t words = entry_offset(request.host_bytes(), request.count) + (request.is_flagged() ? 1 : 0);
    Slot& slot = slots.take_slot(words * sizeof(Word));
    FutureHandle handle{&slot};
    slots.prepare(slot, request);
    ExactLaunchParams params = slots.storage.params_for(request, slots.open_launches, slot.rows);
    params.mailbox = slot.mailbox;
    params.completion = slots.completion;
    // An event, or the flag of a result that stays on the device, releases the writes anyway.
    params.fences = slots.completion == Completion::atomic && request.destination == nullptr &&
                    (request.fences || slots.unfenced_writes);
    slot.reader = MailboxReader{slot.mailbox, params.tag, params.count, request.host_bytes(), request.is_flagged()};
    slot.reader.wipe();

    if (const std::exception_ptr failure = start_on(params)) {
        slot.error_read = true;
        if (request.always_delivers) {
            slots.storage.scratch.front().wide_sums.mark_dirty();
        } else {
            // The caller may have launched a kernel before throwing.
            slots.enqueue(slot);
        }
        std::rethrow_exception(failure);
    }
    slots.unfenced_writes = false;
    slots.enqueue(slot);
    return handle;
}

}  // namespace sumac::detail
