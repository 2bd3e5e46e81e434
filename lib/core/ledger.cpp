// The life of a slot: taken for a call, queued in launch order, settled, and reused.
#include <sumac/protocol/ledger.hpp>

#include <array>
#include <bit>
#include <new>
#include <thread>

#include <sumac/error.hpp>

#include "core/arena.hpp"
#include "core/scratch.hpp"
#include "core/slot.hpp"
#include "core/text.hpp"

namespace sumac::detail {
namespace {

constexpr std::chrono::microseconds patience{50};
constexpr std::int64_t most_partials = INT32_MAX;

void require_shape(const Demand& demand) {
    if (demand.blocks < 1 || demand.count < 1 || demand.blocks > most_partials / demand.count) {
        throw InvalidArgument{demand.call,
                              text("blocks is ", demand.blocks, " and count is ", demand.count,
                                   "; each must be at least 1, and their product at most ", most_partials)};
    }
}

}  // namespace

struct Ledger::Books {
    Device* device = nullptr;
    Completion completion = Completion::atomic;
    std::uint32_t last_tag = 0;

    Arena device_memory{device, Memory::device};
    Arena mapped_memory{device, Memory::mapped};
    std::vector<Scratch> scratch{};  // one for each route that a single kernel has had
    std::size_t open_routes = 0;
    Piece workspace{};

    // Every slot is in one of these.
    std::array<std::list<Slot*>, 64> idle{};  // by the logarithm of the mailbox's size
    std::list<Slot*> in_flight{};             // in launch order
    std::list<Slot*> held{};                  // being launched, or settled and still claimed by a ticket

    // One event stands in for every slot without its own. A query of the stream itself would never see a failed
    // launch end while the caller keeps queueing work behind it.
    Device::Event marker = nullptr;
    std::uint64_t launched = 0;
    std::uint64_t marked = 0;
    std::uint64_t ended = 0;

    Slot& take_slot(std::size_t mailbox_bytes) {
        const std::size_t size_class = mailbox_bytes == 0 ? 0 : std::countr_zero(rounded_size(mailbox_bytes));
        std::list<Slot*>& stock = idle[size_class];
        // Nobody else polls the launches whose tickets were dropped.
        while (stock.empty() && !in_flight.empty() && poll(*in_flight.front(), Clock::now())) {
        }
        if (stock.empty()) {
            auto slot = std::make_unique<Slot>();
            slot->books = this;
            slot->size_class = size_class;
            if (mailbox_bytes != 0) slot->mailbox = static_cast<Word*>(mapped_memory.take(rounded_size(mailbox_bytes)));
            slot->entry = stock.insert(stock.begin(), slot.get());
            static_cast<void>(slot.release());
        }
        Slot& slot = *stock.front();
        held.splice(held.end(), stock, slot.entry);
        slot.held = true;
        slot.settled = true;
        slot.error = nullptr;
        return slot;
    }

    ExactRoute prepare(Slot& slot, const Demand& demand, std::size_t mailed_bytes) {
        if (marker == nullptr) marker = device->create_event();
        if (completion == Completion::event && slot.event == nullptr) slot.event = device->create_event();
        last_tag = last_tag == UINT32_MAX ? 1 : last_tag + 1;
        ExactRoute route{};
        route.mailbox = slot.mailbox;
        route.destination = demand.destination;
        route.tag = last_tag;
        route.blocks = static_cast<std::uint32_t>(demand.blocks);
        route.count = static_cast<std::uint32_t>(demand.count);
        route.completion = completion;
        if (open_routes == scratch.size()) scratch.emplace_back();
        route.columns = demand.columns;
        route.shared_behind = demand.shared_behind;
        const Storage storage = storage_for(demand);
        scratch[open_routes].lend(route, storage, device_memory, *device);
        (demand.storage ? scratch[open_routes].wide_rows : slot.rows).lend(route, storage.rows, device_memory, *device);
        slot.results.resize(route.count * mailed_bytes);
        slot.demand = demand;
        slot.inbox = Inbox{slot.mailbox, route.tag, route.count, mailed_bytes};
        return route;
    }

    void enqueue(Slot& slot) noexcept {
        slot.serial = ++launched;
        slot.ask_at = {};
        slot.has_event = false;
        slot.settled = false;
        in_flight.splice(in_flight.end(), held, slot.entry);
    }

    void shelve(Slot& slot, std::list<Slot*>& from) noexcept {
        std::list<Slot*>& to = slot.held ? held : idle[slot.size_class];
        to.splice(to.begin(), from, slot.entry);
    }

    void settle(Slot& slot, std::exception_ptr error) noexcept {
        if (error) slot.rows.spoil();
        slot.error = std::move(error);
        slot.settled = true;
        shelve(slot, in_flight);
    }

    bool has_ended(const Slot& slot, bool ask) {
        if (slot.has_event) return device->passed(slot.event);
        if (ask && slot.serial > ended) {
            if (marked > ended && device->passed(marker)) ended = marked;
            if (marked <= ended && slot.serial > ended && device->record(marker)) marked = launched;
        }
        return slot.serial <= ended;
    }

    bool advance(Slot& slot, bool ask) {
        // Asked before the mailbox is read, so that a result missing afterwards is missing for good.
        bool over = false;
        try {
            over = has_ended(slot, ask);
        } catch (const CudaError&) {
            const bool arrived = completion == Completion::atomic && slot.inbox.collect(slot.results.data());
            settle(slot, arrived ? diagnose(slot, true) : std::current_exception());
            return true;
        }
        if (!over && completion == Completion::event) return false;
        const bool complete = slot.inbox.collect(slot.results.data());
        // A launch that lacks a result stays until it has ended, because its blocks may still write to the mailbox.
        if (complete || over) settle(slot, diagnose(slot, complete));
        return slot.settled;
    }
};

bool look(Slot& slot) {
    return slot.settled || slot.books->advance(slot, false);
}

bool poll(Slot& slot, Clock::time_point now) {
    if (look(slot)) return true;
    if (slot.ask_at == Clock::time_point{}) slot.ask_at = now + patience;
    if (now < slot.ask_at) return false;
    slot.ask_at = now + patience;
    return slot.books->advance(slot, true);
}

void drop(Slot& slot) noexcept {
    slot.held = false;
    if (slot.books == nullptr) {
        delete &slot;
    } else if (slot.settled) {
        slot.books->shelve(slot, slot.books->held);
    }
}

Ledger::Ledger() : books_{new Books{}} {}

Ledger::Ledger(Device& device, Completion completion, std::uint32_t last_tag)
    : books_{new Books{.device = &device, .completion = completion, .last_tag = last_tag}} {}

Ledger::~Ledger() {
    Books& books = *books_;
    while (!books.in_flight.empty()) {
        Slot& slot = *books.in_flight.front();
        try {
            if (!poll(slot, Clock::now())) std::this_thread::yield();
        } catch (...) {
            books.settle(slot, std::current_exception());
        }
    }
    const auto detach = [&](Slot* slot) {
        if (slot->event != nullptr) books.device->destroy_event(slot->event);
        slot->books = nullptr;
        if (!slot->held) delete slot;
    };
    for (Slot* slot : books.held) detach(slot);
    for (const auto& stock : books.idle) {
        for (Slot* slot : stock) detach(slot);
    }
    if (books.marker != nullptr) books.device->destroy_event(books.marker);
}

void Ledger::settle_all() {
    books_->ended = books_->launched;
    while (!books_->in_flight.empty() && look(*books_->in_flight.front())) {
    }
}

Ticket Ledger::finished(std::span<const std::byte> results) {
    Slot& slot = books_->take_slot(0);
    Ticket ticket{&slot};
    slot.results.assign(results.begin(), results.end());
    return ticket;
}

std::byte* Ledger::workspace(std::size_t bytes) {
    books_->workspace.fit(bytes, books_->device_memory);
    return static_cast<std::byte*>(books_->workspace.memory);
}

Ticket Ledger::launch(const Demand& demand, const void* closure, void (*start)(const void*, const ExactRoute&)) {
    require_shape(demand);
    Books& books = *books_;
    const std::size_t mailed_bytes = demand.destination == nullptr ? demand.result_bytes : 0;
    Slot& slot = books.take_slot(entry_offset(mailed_bytes, demand.count) * sizeof(Word));
    Ticket ticket{&slot};
    const ExactRoute route = books.prepare(slot, demand, mailed_bytes);

    // The slot is queued even if `start` throws, since it may have launched its kernel first.
    std::exception_ptr failure;
    ++books.open_routes;
    try {
        start(closure, route);
    } catch (...) {
        failure = std::current_exception();
    }
    --books.open_routes;
    books.enqueue(slot);
    if (failure) {
        books.scratch[books.open_routes].wide_rows.spoil();
        std::rethrow_exception(failure);
    }

    if (books.completion == Completion::event) slot.has_event = books.device->record(slot.event);
    return ticket;
}

}  // namespace sumac::detail
