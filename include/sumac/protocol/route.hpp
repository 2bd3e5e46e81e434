// What one launch hands to its blocks: where to meet, and where to deliver.
#pragma once

#include <cstdint>

#include <sumac/completion.hpp>

namespace sumac::detail {

/// A counter or a mailbox entry: a launch's tag in the high half, and 32 bits of content in the low half.
using Word = std::uint64_t;

/// A block's joined value. The tag lets the last block see that it is this launch's.
template <class Value>
struct Partial {
    Value value;
    std::uint32_t tag;
};

struct Route {
    Word* counters;     // device memory, one for each reduction
    void* partials;     // device memory, `blocks` partials for each reduction
    Word* mailbox;      // mapped memory
    void* destination;  // the caller's array for results that stay on the device, or null
    std::uint32_t tag;  // new for this launch, and never 0
    std::uint32_t blocks;
    std::uint32_t count;
    Completion completion;
};

}  // namespace sumac::detail
