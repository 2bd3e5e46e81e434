// The partials and counters in device memory, which successive launches on one stream share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <sumac/protocol/device.hpp>
#include <sumac/protocol/route.hpp>

#include "core/arena.hpp"

namespace sumac::detail {

/// The size in which storage for `bytes` is taken. Doubling keeps all outgrown pieces smaller than the newest.
inline std::size_t rounded_size(std::size_t bytes) {
    return std::bit_ceil(std::max(bytes, storage_alignment));
}

class Scratch {
public:
    /// Makes room for the launch that `route` describes, and fills in its partials and counters.
    void lend(Route& route, std::size_t partial_bytes, Arena& arena, Device& device) {
        if (route.blocks == 1) return;
        partials_.fit(std::size_t{route.blocks} * route.count * partial_bytes, arena);
        if (counters_.fit(route.count * sizeof(Word), arena)) highest_tag_ = UINT32_MAX;
        // A counter must hold a lower tag than the launch's, which fails in new memory and when tags wrap around.
        if (route.tag <= highest_tag_) device.clear(counters_.memory, counters_.bytes);
        highest_tag_ = route.tag;
        route.partials = partials_.memory;
        route.counters = static_cast<Word*>(counters_.memory);
    }

private:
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

    Piece partials_;
    Piece counters_;
    std::uint32_t highest_tag_ = 0;
};

}  // namespace sumac::detail
