// Gives each launch its slot and its `LaunchParams`, and collects the slots.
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
FutureHandle take_captured_slot(SlotPool& slots, const LaunchRequest& request, void* place) {
    const auto refusal = std::make_exception_ptr(
        InvalidArgument{request.call, "the call was captured in a graph; read its results through Graph or Replays"});
    auto [handle, slot] = slots.take_slot(0, request.count * request.host_bytes());
    slot.request = request;
    slot.error = refusal;
    slot.captured = {.graph = slots.graphs.back(), .place = place};
    return std::move(handle);
}

}  // namespace

LaunchRequest flagged_request(const char* call, std::size_t bytes, const Delivery& delivery, ScratchSizes scratch) {
    scratch.counters += writer_counters;
    return {.call = call,
            .entry_bytes = bytes,
            .delivery = delivery,
            .scratch = scratch,
            .is_wide = true,
            .shares_entry = true,
            .has_side_effects = !delivery.to_host || delivery.address != nullptr};
}

LaunchRequest wide_request(const char* call, std::int64_t count, std::size_t bytes, const Delivery& delivery,
                           ScratchSizes scratch) {
    LaunchRequest request = flagged_request(call, count * bytes, delivery, scratch);
    if (delivery.to_host && !delivery.records && count != 0 && count * bytes <= most_unshared_bytes) {
        request.count = count;
        request.entry_bytes = bytes;
        request.shares_entry = false;
    }
    return request;
}

LaunchQueue::LaunchQueue() : slots_{std::make_unique<SlotPool>(nullptr, Completion::atomic, 0)} {}

LaunchQueue::LaunchQueue(Device& device, Completion completion, std::uint32_t last_tag)
    : slots_{std::make_unique<SlotPool>(&device, completion, last_tag)} {}

LaunchQueue::~LaunchQueue() {
    SlotPool& slots = *slots_;
    slots.lock->wait_and_lock();
    while (!slots.in_flight.empty()) {
        Slot& slot = *slots.in_flight.front();
        try {
            if (!slot.poll(Clock::now())) std::this_thread::yield();
        } catch (...) {
            SlotPool::settle(slot, std::current_exception());
        }
    }
    if (slots.unread) {
        slots.unread->gather(0);
        slots.unread->detach();
    }
    slots.close([&](Slot& slot) {
        if (slot.event != nullptr) slots.device->destroy_event(slot.event);
        slot.captured = {};
    });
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
    while (!slots_->in_flight.empty() && slots_->in_flight.front()->try_settle()) {
    }
    slots_->unread->gather(0);
    slots_->unread->throw_first();
}

std::pair<FutureHandle, std::byte*> LaunchQueue::finished(std::size_t bytes) {
    auto [handle, slot] = slots_->take_slot(0, bytes);
    slot.results.resize(bytes);
    return {std::move(handle), slot.results.data()};
}

FutureHandle LaunchQueue::nothing(const char* call) {
    GraphStorage* const graph = slots_->graph(call);
    if (graph == nullptr) return finished(0).first;
    return take_captured_slot(*slots_, {.call = call, .count = 0}, graph->persistent(sizeof(Subscription)));
}

std::byte* LaunchQueue::workspace(std::size_t bytes) {
    slots_->workspace.fit(bytes, slots_->storage.memory);
    return static_cast<std::byte*>(slots_->workspace.memory);
}

std::byte* LaunchQueue::graph_workspace(const char* call, std::size_t bytes, bool is_filled) {
    GraphStorage* const graph = slots_->graph(call);
    if (graph == nullptr) return nullptr;
    return static_cast<std::byte*>(is_filled ? graph->persistent(bytes) : graph->workspace(bytes));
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

    GraphStorage* const graph = slots.graph(request.call);
    if (request.delivery.sink != nullptr) [[unlikely]] {
        // With no slot, it leaves its superaccumulators to the next such launch. Those of a graph are never reused.
        const std::size_t depth = slots.open_launches;
        LaunchStorage& storage = graph != nullptr ? graph->storage() : slots.storage;
        SuperaccumulatorStore fresh;
        SuperaccumulatorStore& sums = graph != nullptr ? fresh : storage.scratch_for(request, depth).wide_sums;
        ExactLaunchParams params = storage.params_for(request, depth, sums);
        if (!request.always_delivers) sums.mark_dirty();
        request.delivery.sink->direct(request, params);
        if (const auto failure = start_on(params)) {
            Scratch& scratch = storage.scratch_for(request, depth);
            // The caller's kernel may be running on another stream.
            if (!request.always_delivers) scratch = {};
            scratch.wide_sums.mark_dirty();
            std::rethrow_exception(failure);
        }
        return {};
    }

    if (graph != nullptr) [[unlikely]] {
        const ExactLaunchParams params = graph->params_for(request, slots.open_launches, *slots.unread);
        FutureHandle handle = take_captured_slot(slots, request, params.mailbox);
        if (const auto failure = start_on(params)) std::rethrow_exception(failure);
        return handle;
    }

    auto [handle, slot] = slots.take_slot(MailboxReader::bytes_for(request));
    slots.prepare(slot, request);
    ExactLaunchParams params = slots.storage.params_for(request, slots.open_launches, slot.sums);
    params.mailbox = slot.mailbox;
    params.completion = slots.completion;
    // An event, or the flag of a result that stays on the device, releases the writes anyway.
    if (slots.completion == Completion::atomic && request.delivery.to_host &&
        (request.fences || slots.unfenced_writes || params.destination != nullptr)) {
        params.to_host = ToHost::after_fence;
    }
    slot.reader = MailboxReader{slot.mailbox, params.tag, request};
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
    return std::move(handle);
}

FutureHandle LaunchQueue::launch_wide(LaunchRequest request, std::int64_t writers,
                                      FunctionRef<void(const WideWriter&)> start) {
    request.always_delivers = true;
    const auto sharing_blocks = static_cast<std::uint32_t>(request.shares_entry ? writers : 0);
    return launch(request, [&](const ExactLaunchParams& params) { start({params, sharing_blocks}); });
}

}  // namespace sumac::detail
