// Gives each launch its slot and its route, and settles the slots.
#include <sumac/detail/runtime/launch_queue.hpp>

#include <thread>

#include <sumac/error.hpp>

#include "base/text.hpp"
#include "runtime/slot_pool.hpp"

namespace sumac::detail {
namespace {

constexpr std::int64_t most_partials = INT32_MAX;

void require_shape(const Demand& demand) {
    if (demand.blocks < 1 || demand.count < 1 || demand.blocks > most_partials / demand.count) {
        throw InvalidArgument{demand.call,
                              text("blocks is ", demand.blocks, " and count is ", demand.count,
                                   "; each must be at least 1, and their product at most ", most_partials)};
    }
}

/// The slot of a captured call is never in flight. It only says where the replays' results will be.
Slot& take_captured_slot(Ledger::Books& books, const Demand& demand, void* place) {
    const auto refusal = std::make_exception_ptr(
        InvalidArgument{demand.call, "the call was captured in a graph; read its results through Graph or Replays"});
    Slot& slot = books.take_slot(0);
    slot.demand = demand;
    slot.error = refusal;
    slot.captured = {.recording = books.recordings.back(), .place = place};
    return slot;
}

}  // namespace

Ledger::Ledger() : books_{new Books{.stores = {{nullptr, Memory::device}}}} {}

Ledger::Ledger(Device& device, Completion completion, std::uint32_t last_tag)
    : books_{new Books{.device = &device, .completion = completion, .stores = {{&device, Memory::device}, last_tag}}} {}

Ledger::~Ledger() {
    Books& books = *books_;
    books.lock->wait_and_lock();
    while (!books.in_flight.empty()) {
        Slot& slot = *books.in_flight.front();
        try {
            if (!slot.poll(Clock::now())) std::this_thread::yield();
        } catch (...) {
            books.settle(slot, std::current_exception());
        }
    }
    if (books.unread) {
        books.unread->gather(0);
        books.unread->detach();
    }
    const auto detach = [&](Slot* slot) {
        if (slot->event != nullptr) books.device->destroy_event(slot->event);
        slot->books = nullptr;
        slot->captured = {};
        if (!slot->held) delete slot;
    };
    for (Slot* slot : books.held) detach(slot);
    for (const auto& stock : books.idle) {
        for (Slot* slot : stock) detach(slot);
    }
    if (books.fault_probe != nullptr) books.device->destroy_event(books.fault_probe);
    books.lock->close();
    books.lock->unlock();
}

Ledger::Use::Use(Ledger& ledger, const char* call) : lock_{*ledger.books_->lock} {
    if (const Device* const device = ledger.books_->device; device != nullptr && !device->is_usable())
        device->refuse(call);
    lock_.hold(call).release();
}

Ledger::Use::~Use() {
    lock_.unlock();
}

const std::shared_ptr<ReducerLock>& Ledger::lock() const {
    return books_->lock;
}

const std::shared_ptr<UnreadErrors>& Ledger::unread_errors() const {
    return books_->unread;
}

void Ledger::expect_host_visible_writes() const {
    books_->unfenced_writes = true;
}

FaultLog Ledger::window_log(const char* call, Complaint complaint) {
    Books& books = *books_;
    if (!books.window_log) {
        Word* const faults = books.unread->open_log(books.mapped_memory.take(storage_alignment)).faults;
        books.window_log = {{.call = call, .complaint = complaint}, faults, nullptr};
    }
    return {books.window_log->faults, books.unread->alarm()};
}

void Ledger::settle_all() {
    books_->ended = books_->launched;
    while (!books_->in_flight.empty() && books_->in_flight.front()->look()) {
    }
    books_->unread->gather(0);
    books_->unread->throw_first();
}

Ticket Ledger::finished(std::span<const std::byte> results) {
    Slot& slot = books_->take_slot(0);
    Ticket ticket{&slot};
    slot.results.assign(results.begin(), results.end());
    return ticket;
}

Ticket Ledger::nothing(const char* call) {
    Recording* const recording = books_->recording(call);
    if (recording == nullptr) return finished({});
    return Ticket{&take_captured_slot(*books_, {.call = call, .count = 0}, recording->lasting(sizeof(Subscription)))};
}

std::byte* Ledger::workspace(std::size_t bytes) {
    books_->workspace.fit(bytes, books_->stores.memory);
    return static_cast<std::byte*>(books_->workspace.memory);
}

std::byte* Ledger::graph_workspace(const char* call, std::size_t bytes) {
    Recording* const recording = books_->recording(call);
    return recording == nullptr ? nullptr : static_cast<std::byte*>(recording->lasting(bytes));
}

Ticket Ledger::launch(const Demand& demand, FunctionRef<void(const ExactRoute&)> start) {
    require_shape(demand);
    Books& books = *books_;
    const auto start_on = [&](const ExactRoute& route) {
        std::exception_ptr failure;
        ++books.open_routes;
        try {
            start(route);
        } catch (...) {
            failure = std::current_exception();
        }
        --books.open_routes;
        return failure;
    };

    if (Recording* const recording = books.recording(demand.call)) [[unlikely]] {
        const ExactRoute route = recording->route_for(demand, books.open_routes, *books.unread);
        Ticket ticket{&take_captured_slot(books, demand, route.mailbox)};
        if (const auto failure = start_on(route)) std::rethrow_exception(failure);
        return ticket;
    }

    const std::size_t words = entry_offset(demand.mailed_bytes(), demand.count) + (demand.is_flagged() ? 1 : 0);
    Slot& slot = books.take_slot(words * sizeof(Word));
    Ticket ticket{&slot};
    books.equip(slot, demand);
    ExactRoute route = books.stores.route_for(demand, books.open_routes, slot.rows);
    route.mailbox = slot.mailbox;
    route.completion = books.completion;
    // An event, or the flag of a result that stays on the device, releases the writes anyway.
    route.fences = books.completion == Completion::atomic && demand.destination == nullptr &&
                   (demand.fences || books.unfenced_writes);
    slot.inbox = Inbox{slot.mailbox, route.tag, route.count, demand.mailed_bytes(), demand.is_flagged()};
    slot.inbox.wipe();

    if (const std::exception_ptr failure = start_on(route)) {
        slot.error_read = true;
        if (demand.always_delivers) {
            books.stores.scratch.front().wide_rows.spoil();
        } else {
            // The caller may have launched a kernel before throwing.
            books.enqueue(slot);
        }
        std::rethrow_exception(failure);
    }
    books.unfenced_writes = false;
    books.enqueue(slot);
    return ticket;
}

}  // namespace sumac::detail
