// The device memory that launches borrow: what successive ones on a stream share, and the rows of each slot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/exact_launch_params.hpp>
#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/detail/runtime/mailbox.hpp>

#include "runtime/arena.hpp"

namespace sumac::detail {

/// Storage that is replaced by a larger piece when it is outgrown.
struct Piece {
    void* memory = nullptr;
    std::size_t bytes = 0;

    /// Returns whether it had to take new memory.
    bool fit(std::size_t needed, Arena& arena) {
        if (needed <= bytes) return false;
        memory = arena.take(rounded_size(needed));
        bytes = rounded_size(needed);
        return true;
    }
};

/// The rows of exact sums, which a launch that ends well leaves zero. A caller's kernel may fail and leave them spoilt,
/// so a scalar launch has its slot's, which are not lent again before the host knows. A wide launch always leaves its
/// rows zero, so successive ones share theirs.
class RowStore {
public:
    void lend(ExactRoute& route, std::size_t rows, Arena& arena) {
        if (rows == 0) return;
        if (rows_.fit(rows * limb_count * sizeof(Limb), arena)) spoilt_ = true;
        if (spoilt_) arena.clear(rows_.memory, rows_.bytes);
        spoilt_ = false;
        route.rows = static_cast<Limb*>(rows_.memory);
    }

    void spoil() { spoilt_ = true; }

private:
    Piece rows_;
    bool spoilt_ = false;
};

/// What a launch of that shape borrows.
inline Storage storage_for(const Demand& demand) {
    if (demand.storage) return *demand.storage;
    const auto count = static_cast<std::size_t>(demand.count);
    const std::size_t blocks = demand.blocks * count;
    Storage storage;
    if (demand.blocks > 1) storage = {.counters = count, .partial_bytes = blocks * demand.partial_bytes};
    if (demand.exact_sums == 0) return storage;
    storage.rows = count * demand.exact_sums;
    if (!travels_tagged(demand.stage_bytes)) storage.stage_bytes = count * demand.stage_bytes;
    if (demand.columns == 0) storage.far_column_bytes = blocks * column_bytes(demand.exact_sums, 1);
    return storage;
}

class Scratch {
public:
    /// Makes room for all of `storage` but its rows, and tells `route` where it is.
    void lend(ExactRoute& route, const Storage& storage, Arena& arena) {
        partials_.fit(storage.partial_bytes, arena);
        stages_.fit(storage.stage_bytes, arena);
        columns_.fit(storage.far_column_bytes, arena);
        if (counters_.fit(storage.counters * sizeof(Word), arena)) highest_tag_ = UINT32_MAX;
        if (storage.counters != 0) {
            // A counter must hold a lower tag than the launch's, which fails in new memory and when tags wrap around.
            if (route.tag <= highest_tag_) arena.clear(counters_.memory, counters_.bytes);
            highest_tag_ = route.tag;
        }
        route.partials = partials_.memory;
        route.counters = static_cast<Word*>(counters_.memory);
        route.stages = static_cast<std::byte*>(stages_.memory);
        route.far_columns = static_cast<std::uint32_t*>(columns_.memory);
    }

    RowStore wide_rows;

private:
    Piece partials_;
    Piece counters_;
    Piece stages_;
    Piece columns_;
    std::uint32_t highest_tag_ = 0;
};

/// The tags and device memory of launches that run one after another.
struct Stores {
    Arena memory;
    std::uint32_t last_tag = 0;
    std::vector<Scratch> scratch{};  // that of Sumac's kernels, then one for each route of a caller's kernel

    /// All of a route but its way to the host. The kernel already has `earlier_routes`.
    ExactRoute route_for(const Demand& demand, std::size_t earlier_routes, RowStore& own_rows) {
        last_tag = last_tag == UINT32_MAX ? 1 : last_tag + 1;
        ExactRoute route{};
        route.destination = demand.destination;
        route.tag = last_tag;
        route.blocks = static_cast<std::uint32_t>(demand.blocks);
        route.count = static_cast<std::uint32_t>(demand.count);
        route.unfinished = demand.unfinished;
        route.columns = demand.columns;
        route.shared_behind = demand.shared_behind;
        // A caller's kernel on the wrong stream could otherwise keep one of Sumac's from delivering.
        const std::size_t index = demand.always_delivers ? 0 : 1 + earlier_routes;
        if (index >= scratch.size()) scratch.resize(index + 1);
        Scratch& shared = scratch[index];
        const Storage storage = storage_for(demand);
        shared.lend(route, storage, memory);
        (demand.storage ? shared.wide_rows : own_rows).lend(route, storage.rows, memory);
        return route;
    }
};

}  // namespace sumac::detail
