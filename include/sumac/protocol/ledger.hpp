// A reducer's record of its calls: it gives each launch its storage, keeps them in order, and settles them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <sumac/accumulate/operation.hpp>
#include <sumac/accumulate/record.hpp>
#include <sumac/accumulate/split.hpp>
#include <sumac/completion.hpp>
#include <sumac/protocol/device.hpp>
#include <sumac/protocol/exact_route.hpp>
#include <sumac/protocol/route.hpp>
#include <sumac/protocol/ticket.hpp>

namespace sumac::detail {

/// The device memory that a launch borrows.
struct Storage {
    std::size_t counters = 0;
    std::size_t partial_bytes = 0;
    std::size_t rows = 0;
    std::size_t stage_bytes = 0;
    std::size_t far_column_bytes = 0;
};

/// Words a fault in the caller's input, from its place and the bound that it breaks.
struct Complaint {
    std::string (*words)(std::uint32_t place, std::int64_t bound) = nullptr;
    std::int64_t bound = 0;
};

/// What a launch needs storage for.
struct Demand {
    const char* call;  // a literal, for error messages
    std::int64_t blocks;
    std::int64_t count;
    std::size_t partial_bytes;
    std::size_t result_bytes;
    void* destination;
    std::size_t exact_sums;
    std::uint32_t columns = 0;  // these two are passed on to the `ExactRoute`
    std::uint32_t shared_behind = 0;
    std::optional<Storage> storage{};  // for a wide launch, whose shape alone does not say
    Complaint complaint{};
    bool unfinished = false;  // its results are records

    /// Whether it has one flagged entry however small that is, as the records of a wide launch are.
    [[nodiscard]] bool is_flagged() const { return unfinished && storage; }

    /// The bytes of each result that go to the host.
    [[nodiscard]] std::size_t mailed_bytes() const { return destination == nullptr ? result_bytes : 0; }
};

template <class Op>
Demand demand(const char* call, std::int64_t blocks, std::int64_t count, void* destination = nullptr,
              bool unfinished = false) {
    return {.call = call,
            .blocks = blocks,
            .count = count,
            .partial_bytes = sizeof(Partial<RestValue<Op>>),
            .result_bytes = unfinished ? record_of<Op>().bytes() : sizeof(ResultOf<Op>),
            .destination = destination,
            .exact_sums = Split<Op>::sums,
            .unfinished = unfinished};
}

/// Tags count up from here, far from any everyday integer that an old partial may hold.
inline constexpr std::uint32_t uncommon_tag = 0x9e37'79b9;

class Ledger {
public:
    struct Books;

    /// A ledger with no device, for calls that finish before they return.
    Ledger();

    /// `device` must outlive the ledger. Tags count up from `last_tag`.
    Ledger(Device& device, Completion completion, std::uint32_t last_tag = uncommon_tag);

    Ledger(const Ledger&) = delete;
    Ledger& operator=(const Ledger&) = delete;

    /// Waits for every launch, so that tickets still held keep their results.
    ~Ledger();

    /// Settles every launch. The caller has seen the stream end.
    void settle_all();

    /// A ticket for a result that is already there.
    Ticket finished(std::span<const std::byte> results);

    /// A ticket for a call that has no results, and so needs no launch.
    Ticket nothing(const char* call);

    /// Device memory for the next launch alone. The stream orders its users.
    std::byte* workspace(std::size_t bytes);

    /// If the stream is being captured, device memory that lasts as long as the graph. Otherwise null.
    std::byte* graph_workspace(const char* call, std::size_t bytes);

    /// Calls `start(route)`, which queues the kernel. `start` may call `launch` again, to give one kernel two routes.
    template <class Start>
    Ticket launch(const Demand& demand, const Start& start) {
        return launch(demand, &start, [](const void* closure, const ExactRoute& route) {
            (*static_cast<const Start*>(closure))(route);
        });
    }

private:
    Ticket launch(const Demand& demand, const void* closure, void (*start)(const void*, const ExactRoute&));

    std::unique_ptr<Books> books_;
};

}  // namespace sumac::detail
